"""Broadcasting, where each sample's extents may be its own."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp

from jax_dali._node import Extents
from jax_dali._padded import Padded, require
from jax_dali._printing import show_shape


def common_layout(layouts: Sequence[str], rank: int) -> str:
    longest = max(layouts, key=len)
    for layout in layouts:
        if not longest.endswith(layout):
            raise ValueError(
                f"the layouts {longest!r} and {layout!r} do not match; they must be equal, or one "
                "must be the end of the other"
            )
    return longest if len(longest) == rank else ""


def aligned(operands: Sequence[Padded], name: str) -> tuple[list[jax.Array], Extents]:
    """Arrays that `jnp` broadcasts as the samples should be, and the result's extents."""
    rank = max(x.data.ndim for x in operands)
    arrays = [x.data.reshape((1,) * (rank - x.data.ndim) + x.data.shape) for x in operands]
    shapes = [(1,) * (rank - x.data.ndim) + tuple(x.extents) for x in operands]
    listed = " and ".join(show_shape(x.extents) for x in operands)
    message = f"{name}: the shapes {listed} do not broadcast"
    result = []
    for axis, extents in enumerate(zip(*shapes, strict=True)):
        rivals = {i: n for i, n in enumerate(extents) if not (isinstance(n, int) and n == 1)}
        extent = _common_extent(list(rivals.values()))
        result.append(extent)
        if len(rivals) < 2:
            continue
        room = extent if isinstance(extent, int) else max(arrays[i].shape[axis] for i in rivals)
        for i, own in rivals.items():
            data = require((own == extent) | (own == 1), message, arrays[i])
            arrays[i] = data if isinstance(own, int) else _stretched(data, axis, own, room)
    return arrays, tuple(result)


def _common_extent(extents: Sequence[Any]) -> Any:
    fixed = [n for n in extents if isinstance(n, int)]
    if fixed or not extents:
        return max(fixed, default=1)
    return functools.reduce(lambda left, right: jnp.where(left == 1, right, left), extents)


def _stretched(data: jax.Array, axis: int, extent: jax.Array, room: int) -> jax.Array:
    """With `room` along `axis`, all of it filled if the sample's extent is 1."""
    changes = [(0, room - n if i == axis else 0, 0) for i, n in enumerate(data.shape)]
    data = jax.lax.pad(data, jnp.zeros((), data.dtype), changes)
    return jnp.where(extent == 1, jax.lax.slice_in_dim(data, 0, min(room, 1), axis=axis), data)
