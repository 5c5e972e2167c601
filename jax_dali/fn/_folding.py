"""Reducing a sample in an order that its padding cannot change.

An axis is folded in half, from the next power of two down. More padding only adds folds that
combine each element with the neutral value, so even float sums keep their bits. On the CPU this is
also faster than XLA's own reduction, unless the last axis is long and reduced.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from jax_dali._broadcast import aligned
from jax_dali._padded import Padded, require
from jax_dali._spec import Spec
from jax_dali.fn._arguments import at_most_one
from jax_dali.fn._rounding import quotient, unfused
from jax_dali.fn._slice_bounds import named_axes, numbered_axes

Axes = tuple[int, ...]
Combine = Callable[[jax.Array, jax.Array], jax.Array]

# The parts that one kernel combines. With more, XLA stores the terms instead of fusing them in.
_PARTS = 8


def chosen_axes(spec: Spec, axes: int | Sequence[int] | None, names: str | None) -> Axes | None:
    """In rising order, or None if neither argument is given."""
    at_most_one(axes=axes, axis_names=names)
    if names is not None:
        return tuple(sorted(named_axes(spec, names)))
    return None if axes is None else tuple(sorted(numbered_axes(len(spec.shape), axes)))


def fold(x: Padded, axes: Axes, combine: Combine, neutral: Any) -> Padded:
    """Each of `axes` is left with the extent 1."""
    data, neutral = x.filled(neutral), jnp.asarray(neutral, x.data.dtype)
    extents = tuple(1 if axis in axes else n for axis, n in enumerate(x.extents))
    if not data.size:
        data = jnp.full([1 if axis in axes else n for axis, n in enumerate(data.shape)], neutral)
    for axis in axes:
        while data.shape[axis] > 1:
            data = _fold_parts(data, axis, combine, neutral)
    return Padded(data, extents, x.layout)


def total(x: Padded, axes: Axes) -> Padded:
    return fold(x, axes, lax.add, 0)


def count(x: Padded, axes: Axes, dtype: Any) -> jax.Array:
    """How many elements go into each result."""
    return jnp.asarray(math.prod(x.extents[axis] for axis in axes), jnp.uint32).astype(dtype)


def average(x: Padded, axes: Axes, ddof: int = 0) -> Padded:
    result = total(x, axes)
    return result.replace(data=quotient(result.data, count(x, axes, x.data.dtype) - ddof))


def squared(x: Padded) -> Padded:
    return x.replace(data=unfused(x.data * x.data))


def as_type(x: Padded, dtype: Any) -> Padded:
    return x.replace(data=x.data.astype(dtype))


def beside(x: Padded, statistic: Padded, name: str, axes: Axes) -> tuple[Padded, jax.Array]:
    """The input, and a statistic over its `axes` as an array that broadcasts to its data."""
    (data, other), extents = aligned([x, as_type(statistic, x.data.dtype)], name)
    own = (1,) * (len(extents) - statistic.data.ndim) + tuple(statistic.extents)
    message = f"{name} must have the extent 1 on the axes {list(axes)}, and elsewhere the input's"
    other = require(len(extents) == x.data.ndim, message, other)
    for axis, (extent, wanted) in enumerate(zip(own, x.extents, strict=True)):
        if not (isinstance(extent, int) and extent == 1):
            other = require((extent == 1) | (extent == wanted) & (axis not in axes), message, other)
    return x.replace(data=data, extents=extents), other


def _fold_parts(data: jax.Array, axis: int, combine: Combine, neutral: jax.Array) -> jax.Array:
    size = data.shape[axis]
    step = max((1 << (size - 1).bit_length()) // _PARTS, 1)
    parts = [
        lax.slice_in_dim(data, start, min(start + step, size), axis=axis)
        for start in range(0, size, step)
    ]
    if short := -size % step:
        ends = [(0, short * (each == axis), 0) for each in range(data.ndim)]
        parts[-1] = lax.pad(parts[-1], neutral, ends)
    while len(parts) > 1:
        half = 1 << (len(parts) - 1).bit_length() - 1
        parts = [*map(combine, parts, parts[half:]), *parts[len(parts) - half : half]]
    return parts[0]
