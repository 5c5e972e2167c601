"""Cutting a window out of a padded sample, by each policy for what lies out of bounds."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp

from jax_dali._constants import DType
from jax_dali._convert import is_float, saturate_cast
from jax_dali._padded import Padded, require, room_for
from jax_dali._printing import show_shape
from jax_dali._ragged import selected
from jax_dali.fn._array_windows import resized, window
from jax_dali.fn._extents import all_of, at_least, at_most, fill_as

POLICIES = {
    **{name: name for name in ("error", "trim_to_shape", "pad", "edge", "reflect", "reflect_101")},
    "wrap": "wrap",
    "constant": "pad",
    "clamp": "edge",
    "reflect_1001": "reflect",
}


def _mirrored(index: jax.Array, period: Any, turn: Any) -> jax.Array:
    index %= period
    return jnp.minimum(index, turn - index)


# For each border, the element that stands at an index along an axis of extent n.
_BORDERS: dict[str, Callable[[jax.Array, Any], jax.Array]] = {
    "edge": lambda index, n: jnp.clip(index, 0, n - 1),
    "reflect": lambda index, n: _mirrored(index, 2 * n, 2 * n - 1),
    "reflect_101": lambda index, n: _mirrored(index, at_least(2 * n - 2, 1), 2 * n - 2),
    "wrap": lambda index, n: index % n,
}


def cut(
    x: Padded, starts: list[Any], lengths: list[Any], policy: str, fill: Any, dtype: DType
) -> Padded:
    """`policy` is one of the values of `POLICIES`."""
    lengths = [n if n is own else at_least(n, 0) for n, own in zip(lengths, x.extents, strict=True)]
    if policy == "error":
        data = _within(x, starts, lengths)
    elif policy == "trim_to_shape":
        starts, lengths = trimmed(x.extents, starts, lengths)
        data = window(x.data, starts, _room(x, lengths))
    elif policy == "pad":
        data = _padded(x.replace(data=as_type(x.data, dtype)), starts, lengths, fill)
    else:
        data = _bordered(x, starts, lengths, _BORDERS[policy])
    return x.replace(data=as_type(data, dtype), extents=tuple(lengths))


def _room(x: Padded, lengths: Sequence[Any]) -> list[int]:
    """For a window that lies within the input."""
    return [
        n if isinstance(n, int) else room for n, room in zip(lengths, x.data.shape, strict=True)
    ]


def _free_room(x: Padded, lengths: Sequence[Any]) -> Sequence[int]:
    pairs = zip(lengths, x.extents, strict=True)
    if all(isinstance(length, int) or length is extent for length, extent in pairs):
        return _room(x, lengths)
    return room_for(lengths, x.data.dtype)


def _within(x: Padded, starts: list[Any], lengths: list[Any]) -> jax.Array:
    spans = zip(starts, lengths, x.extents, strict=True)
    fits = all_of((start >= 0) & (start + length <= extent) for start, length, extent in spans)
    message = (
        f"the slice at {show_shape(starts)} of shape {show_shape(lengths)} is out of bounds "
        f"for {show_shape(x.extents)}; choose another out_of_bounds_policy"
    )
    room, pairs = _room(x, lengths), zip(starts, lengths, strict=True)
    # Where the room is the length, XLA can clamp only a start that is out of bounds anyway.
    if all(isinstance(n, int) or (isinstance(start, int) and not start) for start, n in pairs):
        data = resized(x.data, list(map(max, x.data.shape, room)))
        data = jax.lax.dynamic_slice(data, list(map(jnp.int32, starts)), room)
    else:
        data = window(x.data, starts, room)
    return require(fits, message, data)


def trimmed(
    extents: Sequence[Any], starts: list[Any], lengths: list[Any]
) -> tuple[list[Any], list[Any]]:
    firsts, kept = [], []
    for extent, start, length in zip(extents, starts, lengths, strict=True):
        firsts.append(first := at_most(at_least(start, 0), extent))
        kept.append(at_least(at_most(start + length, extent) - first, 0))
    return firsts, kept


def _padded(x: Padded, starts: list[Any], lengths: list[Any], fill: Any) -> jax.Array:
    room, data = _free_room(x, lengths), x.data
    fill = fill_as(fill, data.dtype)
    if fill.ndim:
        axis = fill.shape.index(fill.size)
        message = f"fill_values has {fill.size} values, which is not the slice's number of channels"
        data = require(lengths[axis] == fill.size, message, data)
        fill = resized(fill, [n if other == axis else 1 for other, n in enumerate(room)])
    elif x.is_fixed and all(isinstance(start, int) for start in starts):
        return window(data, starts, room, fill)
    spans = [(-start, extent - start) for start, extent in zip(starts, x.extents, strict=True)]
    return selected(spans, window(data, starts, room), fill)


def _bordered(
    x: Padded, starts: list[Any], lengths: list[Any], border: Callable[..., jax.Array]
) -> jax.Array:
    has_source = (math.prod(x.extents) > 0) | (math.prod(lengths) == 0)
    data = require(has_source, "an empty input has no border to repeat", x.data)
    room = _free_room(x, lengths)
    if not data.size:
        return resized(data, room)
    for axis in reversed(range(data.ndim)):
        start, extent = starts[axis], x.extents[axis]
        if not (isinstance(start, int) and start == 0 and lengths[axis] is extent):
            index = border(start + jnp.arange(room[axis], dtype=jnp.int32), at_least(extent, 1))
            data = jnp.take(data, index, axis, mode="clip")
    return resized(data, room)


def as_type(data: jax.Array, dtype: DType) -> jax.Array:
    """Unlike `cast`, DALI's slice rounds towards zero, and saturates floats too."""
    if data.dtype == dtype:
        return data
    if is_float(dtype):
        limit = jnp.finfo(dtype).max
        return jnp.clip(data.astype(dtype), -limit, limit)
    return saturate_cast(jnp.trunc(data) if is_float(data.dtype) else data, dtype)
