"""Gives a padded sample's elements, in their order, other extents."""

from __future__ import annotations

import functools
import math
from typing import Any

import jax
import jax.numpy as jnp

from jax_dali._node import Extents
from jax_dali._padded import Padded, room_for
from jax_dali._ragged import filled
from jax_dali.fn._array_windows import resized, runs


def repacked(x: Padded, extents: Extents) -> Padded:
    """The volumes must agree. Only padding between the elements makes this a copy."""
    source = [axis for axis, extent in enumerate(x.extents) if not _same(extent, 1)]
    target = [axis for axis, extent in enumerate(extents) if not _same(extent, 1)]
    data = x.data.reshape([x.data.shape[axis] for axis in source])
    old, new = (tuple(x.extents[a] for a in source), tuple(extents[a] for a in target))
    shared = 0
    while shared < min(len(old), len(new)) and _same(old[shared], new[shared]):
        shared += 1
    outer, old, new = data.shape[:shared], old[shared:], new[shared:]

    if all(isinstance(extent, int) for extent in new[1:]):
        size, block = math.prod(data.shape[shared:]), max(math.prod(new[1:]), 1)
        room = (*(n if isinstance(n, int) else size // block for n in new[:1]), *new[1:])
    else:
        room = room_for(new, data.dtype)
    if data.size and 0 not in room:
        inner = functools.partial(_repacked, old=old, new=new, room=room)
        data = jax.vmap(inner)(data.reshape(-1, *data.shape[shared:]))
    else:
        data = jnp.zeros((*outer, *room), data.dtype)
    sizes = dict(zip(target, (*outer, *room), strict=True))
    data = data.reshape([sizes.get(axis, 1) for axis in range(len(extents))])
    return x.replace(data=data, extents=extents)


def _same(a: Any, b: Any) -> bool:
    return a is b or (isinstance(a, int) and isinstance(b, int) and a == b)


def _repacked(data: jax.Array, old: Extents, new: Extents, room: tuple[int, ...]) -> jax.Array:
    return _unflattened(_flattened(data, old), new, room)


def _last_varying(extents: Extents) -> int:
    return max((axis for axis, n in enumerate(extents) if not isinstance(n, int)), default=0)


def _flattened(data: jax.Array, extents: Extents) -> jax.Array:
    """A vector that starts with the sample's elements."""
    last = _last_varying(extents)
    if last == 0:
        return data.ravel()
    # Rows are written whole, which is up to 30 times faster than gathering elements. They overlap,
    # so their bits are added, with zeros for padding: that is exact in any order.
    bits = data.view(f"uint{8 * data.dtype.itemsize}")
    rows = filled(extents, bits, 0).reshape(math.prod(data.shape[:last]), -1)
    starts = _row_starts(extents, data.shape[:last]).reshape(-1, 1)
    numbers = jax.lax.ScatterDimensionNumbers((1,), (), (0,))
    flat = jax.lax.scatter_add(jnp.zeros(data.size, bits.dtype), starts, rows, numbers, mode="clip")
    return flat.view(data.dtype)


def _unflattened(flat: jax.Array, extents: Extents, room: tuple[int, ...]) -> jax.Array:
    last = _last_varying(extents)
    if last == 0:
        return resized(flat, [math.prod(room)]).reshape(room)
    return runs(flat, _row_starts(extents, room[:last]), math.prod(room[last:])).reshape(room)


def _row_starts(extents: Extents, outer: tuple[int, ...]) -> jax.Array:
    """For each index into the `outer` axes, how many of the sample's elements come before it."""
    steps = (
        jax.lax.broadcasted_iota(jnp.int32, outer, axis) * math.prod(extents[axis + 1 :])
        for axis in range(len(outer))
    )
    return jnp.asarray(sum(steps))
