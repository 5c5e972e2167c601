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
from jax_dali._ragged import as_rows, filled
from jax_dali._spec import Spec
from jax_dali.fn._arguments import at_most_one
from jax_dali.fn._slice_bounds import named_axes, numbered_axes

Axes = tuple[int, ...]
Term = Callable[[jax.Array], jax.Array]
Combine = Callable[[jax.Array, jax.Array], jax.Array]

# The parts that one kernel combines. It changes no result; 8 measured half as fast.
_PARTS = 16


def chosen_axes(spec: Spec, axes: int | Sequence[int] | None, names: str | None) -> Axes | None:
    """In rising order, or None if neither argument is given."""
    at_most_one(axes=axes, axis_names=names)
    if names is not None:
        return tuple(sorted(named_axes(spec, names)))
    return None if axes is None else tuple(sorted(numbered_axes(len(spec.shape), axes)))


def fold(x: Padded, axes: Axes, term: Term, combine: Combine, neutral: Any) -> Padded:
    """Combines the elements' terms. Each of `axes` is left with the extent 1."""
    data = x.data
    if not (axes and data.size):
        shape = [1 if axis in axes else n for axis, n in enumerate(data.shape)]
        data = jnp.full(shape, neutral, term(data).dtype) if axes else term(data)
    else:
        for axis in axes:
            data = _fold_axis(data, axis, x.extents[axis], term, combine, neutral)
            term = _unchanged
    return Padded(data, tuple(1 if i in axes else n for i, n in enumerate(x.extents)), x.layout)


def total(x: Padded, axes: Axes, term: Term) -> Padded:
    return fold(x, axes, term, lax.add, 0)


def count(x: Padded, axes: Axes, dtype: Any) -> jax.Array:
    """How many elements go into each result."""
    return jnp.asarray(math.prod(x.extents[axis] for axis in axes), jnp.uint32).astype(dtype)


def square(array: jax.Array) -> jax.Array:
    # Like `unfused`, but cheaper.
    return jnp.maximum(array * array, 0)


def beside(x: Padded, statistic: Padded, name: str, axes: Axes) -> tuple[Padded, jax.Array]:
    """The input, and a statistic over its `axes` as an array that broadcasts to its data."""
    (data, other), extents = aligned([x, statistic], name)
    own = (1,) * (len(extents) - statistic.data.ndim) + tuple(statistic.extents)
    message = f"{name} must have the extent 1 on the axes {list(axes)}, and elsewhere the input's"
    other = require(len(extents) == x.data.ndim, message, other)
    for axis, (extent, wanted) in enumerate(zip(own, x.extents, strict=True)):
        if not (isinstance(extent, int) and extent == 1):
            other = require((extent == 1) | (extent == wanted) & (axis not in axes), message, other)
    return x.replace(data=data, extents=extents), other


def _unchanged(array: jax.Array) -> jax.Array:
    return array


def _fold_axis(
    data: jax.Array, axis: int, extent: Any, term: Term, combine: Combine, neutral: Any
) -> jax.Array:
    """Only this axis's padding is masked. That of the others stays padding."""
    before, after = data.shape[:axis], data.shape[axis + 1 :]
    # As one long axis, those that follow fill a vector register even if the last is short.
    block = math.prod(after)

    def masked_terms(start: int, part: jax.Array) -> jax.Array:
        terms = as_rows(term(part.reshape(*before, -1, *after)), axis)
        return filled((*before, (extent - start) * block), terms, neutral)

    # The terms are made part by part, or XLA would store them all.
    parts = [masked_terms(*each) for each in _parts(as_rows(data, axis), block).items()]
    while (data := _combined(parts, axis, combine, neutral)).shape[axis] > block:
        parts = list(_parts(data, block).values())
    return data.reshape(*before, 1, *after)


def _parts(rows: jax.Array, block: int) -> dict[int, jax.Array]:
    """Cuts a last axis that is made of blocks. The keys number each part's first block."""
    size = rows.shape[-1] // block
    step = max((1 << (size - 1).bit_length()) // _PARTS, 1)
    return {i: rows[..., i * block : (i + step) * block] for i in range(0, size, step)}


def _combined(parts: list[jax.Array], axis: int, combine: Combine, neutral: Any) -> jax.Array:
    first, last = parts[0], parts[-1]
    if short := first.shape[axis] - last.shape[axis]:
        ends = [(0, short * (each == axis), 0) for each in range(last.ndim)]
        parts = [*parts[:-1], lax.pad(last, jnp.asarray(neutral, last.dtype), ends)]
    while len(parts) > 1:
        half = 1 << (len(parts) - 1).bit_length() - 1
        parts = [*map(combine, parts, parts[half:]), *parts[len(parts) - half : half]]
    return parts[0]
