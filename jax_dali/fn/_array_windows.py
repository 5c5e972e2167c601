"""Windows of padded arrays, cut and joined in the forms that XLA runs fastest on a CPU."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp

from jax_dali._ragged import as_rows

_SHORT_ROW = 8


def resized(data: jax.Array, shape: Sequence[int], fill: Any = 0) -> jax.Array:
    """Cuts or pads the end of each axis."""
    return window(data, [0] * data.ndim, shape, fill)


def window(
    data: jax.Array, starts: Sequence[Any], shape: Sequence[int], fill: Any = 0
) -> jax.Array:
    """What lies outside `data` is `fill` if all starts are constant, and otherwise anything."""
    if not data.size or 0 in shape:
        return jnp.full(shape, fill, data.dtype)
    if not all(isinstance(start, int) for start in starts):
        return _shifted(data, starts, shape)
    boxes = zip(starts, shape, data.shape, strict=True)
    edges = [(-start, start + size - room) for start, size, room in boxes]
    return _repadded(data, edges, jnp.asarray(fill, data.dtype))


def _repadded(data: jax.Array, edges: list[tuple[int, int]], fill: jax.Array) -> jax.Array:
    """A negative edge cuts."""
    shape = [low + room + high for room, (low, high) in zip(data.shape, edges, strict=True)]
    kept = [slice(max(-low, 0), high if high < 0 else None) for low, high in edges]
    data = data[*kept]
    if not data.size:
        return jnp.full(shape, fill)
    grown = [axis for axis, pair in enumerate(edges) if max(pair) > 0]
    if not grown:
        return data
    last, block = grown[-1], math.prod(shape[grown[-1] + 1 :])
    widths = [(max(low, 0), max(high, 0), 0) for low, high in edges[: last + 1]]
    widths[last] = widths[last][0] * block, widths[last][1] * block, 0
    return jax.lax.pad(as_rows(data, last), fill, widths).reshape(shape)


def _shifted(data: jax.Array, starts: Sequence[Any], shape: Sequence[int]) -> jax.Array:
    """Copies whole rows. One gather for each axis is up to 30 times slower."""
    last = max(
        axis
        for axis, start in enumerate(starts)
        if not (isinstance(start, int) and start == 0 and shape[axis] == data.shape[axis])
    )
    offsets = jnp.clip(jnp.int32(starts[last]), -shape[last], data.shape[last])
    offsets = jnp.full(shape[:last], offsets * math.prod(data.shape[last + 1 :]))
    for axis in range(last):
        index = starts[axis] + jax.lax.broadcasted_iota(jnp.int32, offsets.shape, axis)
        offsets += jnp.clip(index, 0, data.shape[axis] - 1) * math.prod(data.shape[axis + 1 :])
    return runs(data.ravel(), offsets, math.prod(shape[last:])).reshape(shape)


def runs(vector: jax.Array, offsets: jax.Array, length: int) -> jax.Array:
    """A row of `length` elements from each offset on. It may overhang by as many."""
    # XLA would move a slice that overhangs. Margins of zeros would become a `pad`, which it fuses
    # with the gather into a loop that is six times slower.
    margin = jnp.broadcast_to(vector[0], [length])
    vector = jnp.concatenate([margin, vector, margin])
    cut = jax.vmap(lambda offset: jax.lax.dynamic_slice(vector, [offset + length], [length]))
    return cut(offsets.ravel())


def joined(arrays: Sequence[jax.Array], axis: int) -> jax.Array:
    """Concatenates. For short rows, as of channels, padding and selecting is ten times faster."""
    sizes = [array.shape[axis] for array in arrays]
    shape = [*arrays[0].shape[:axis], sum(sizes), *arrays[0].shape[axis + 1 :]]
    if math.prod(shape[axis:]) > _SHORT_ROW:
        return jnp.concatenate(arrays, axis)
    result = resized(arrays[0], shape)
    index = jax.lax.broadcasted_iota(jnp.int32, shape, axis)
    for array, offset in zip(arrays[1:], itertools.accumulate(sizes), strict=False):
        starts = [-offset if other == axis else 0 for other in range(len(shape))]
        result = jnp.where(index < offset, result, window(array, starts, shape))
    return result
