"""Joining tensors along an axis."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp

from jax_dali._node import DataNode, Tensor
from jax_dali._operator import operator
from jax_dali._padded import Padded, require
from jax_dali._printing import show_shape
from jax_dali.fn._arguments import at_most_one
from jax_dali.fn._array_windows import joined, resized
from jax_dali.fn._extents import all_of, axis_number, compute_with, where


@operator(enums=True)
def cat(
    first: Tensor, /, *others: Tensor, axis: int | None = None, axis_name: str | None = None
) -> Tensor:
    """Joins tensors of one type end to end. Their other extents must match.

    An input that is empty along the axis is skipped. The layout is the first input's.

    >>> fn.cat(jnp.array([1, 2]), jnp.array([3])).tolist()
    [1, 2, 3]

    Args:
        axis: The axis to join along. The default is 0.
        axis_name: The same, by its name in the inputs' layout.
    """
    inputs = _alike(first, *others)
    if at_most_one(axis=axis, axis_name=axis_name) == "axis_name":
        layout = _shared_layout(inputs)
        if len(axis_name or "") != 1 or axis_name not in list(layout):
            raise ValueError(f"axis_name={axis_name!r} is not an axis of the layout {layout!r}")
        axis = layout.index(axis_name)
    return compute_with(_cat, *inputs, axis=axis_number(axis or 0, first.ndim))


@operator(enums=True)
def stack(first: Tensor, /, *others: Tensor, axis: int = 0, axis_name: str | None = None) -> Tensor:
    """Joins tensors of one type and shape along a new axis.

    >>> fn.stack(jnp.array([1, 2]), jnp.array([3, 4]), axis=1).tolist()
    [[1, 3], [2, 4]]

    Args:
        axis: The new axis's place in the result.
        axis_name: The new axis's name. Without it, the result has no layout.
    """
    inputs, axis, layout = _alike(first, *others), axis_number(axis, first.ndim + 1), ""
    if axis_name is not None:
        layout = _shared_layout(inputs)
        if len(axis_name) != 1:
            raise ValueError(f"axis_name must be one letter, but got {axis_name!r}")
        layout = layout[:axis] + axis_name + layout[axis:]
    return compute_with(_stack, *inputs, axis=axis, layout=layout)


def _alike(*inputs: DataNode) -> tuple[DataNode, ...]:
    if len({(x.dtype, x.spec.enum, x.ndim) for x in inputs}) > 1:
        raise TypeError(
            "the inputs must have one type and number of axes, but got "
            f"{', '.join(str(x.spec) for x in inputs)}; use fn.cast or fn.expand_dims"
        )
    return inputs


def _shared_layout(inputs: Sequence[DataNode]) -> str:
    layouts = {x.layout for x in inputs} - {""}
    if len(layouts) != 1 and inputs[0].ndim:
        raise ValueError(
            f"axis_name needs inputs of one layout, but got {[x.layout for x in inputs]}; "
            "state it with fn.reshape(x, layout=...)"
        )
    return "".join(layouts)


def _stack(*parts: Padded, axis: int, layout: str) -> Padded:
    def expanded(x: Padded) -> Padded:
        extents = (*x.extents[:axis], 1, *x.extents[axis:])
        return Padded(jnp.expand_dims(x.data, axis), extents, layout, x.enum)

    shapes = ", ".join(show_shape(x.extents) for x in parts)
    return _matched(list(map(expanded, parts)), axis, f"the shapes must match, but got {shapes}")


def _cat(*parts: Padded, axis: int) -> Padded:
    shapes = ", ".join(show_shape(x.extents) for x in parts)
    message = f"the shapes must match except along axis {axis}, but got {shapes}"
    kept = [x for x in parts if not isinstance(x.extents[axis], int) or x.extents[axis]]
    return _matched(kept or parts[:1], axis, message).replace(layout=parts[0].layout)


def _matched(parts: Sequence[Padded], axis: int, mismatch: str) -> Padded:
    lengths = [x.extents[axis] for x in parts]
    extents, room, matches = [], [], True
    for other in range(parts[0].data.ndim):
        given = [x.extents[other] for x in parts]
        if other == axis:
            extents.append(sum(lengths))
            room.append(sum(x.data.shape[axis] for x in parts))
            continue
        common = _common_extent(given, lengths, mismatch)
        pairs = zip(given, lengths, strict=True)
        matches &= all_of((n == common) | (length == 0) for n, length in pairs)
        extents.append(common)
        room.append(common if isinstance(common, int) else max(x.data.shape[other] for x in parts))
    data = _end_to_end(parts, axis, room)
    return parts[0].replace(data=require(matches, mismatch, data), extents=tuple(extents))


def _common_extent(given: Sequence[Any], lengths: Sequence[Any], mismatch: str) -> Any:
    """A fixed one if there is any, and else that of the first input that is not skipped."""
    fixed = {n for n in given if isinstance(n, int)}
    if len(fixed) > 1:
        raise ValueError(mismatch)
    if fixed:
        return fixed.pop()
    pairs = reversed(list(zip(given, lengths, strict=True)))
    return functools.reduce(lambda later, x: where(x[1] > 0, x[0], later), pairs, given[0])


def _end_to_end(parts: Sequence[Padded], axis: int, room: Sequence[int]) -> Any:
    """Joins the padded arrays, and then closes the gaps that their padding leaves."""
    arrays = [resized(x.data, [*room[:axis], x.data.shape[axis], *room[axis + 1 :]]) for x in parts]
    data = joined(arrays, axis)
    if not data.size or all(isinstance(x.extents[axis], int) for x in parts[:-1]):
        return data
    sources = jnp.arange(room[axis], dtype=jnp.int32)
    start = 0
    for part in parts[:-1]:
        length, size = part.extents[axis], part.data.shape[axis]
        sources += jnp.where(sources >= start + length, jnp.int32(size - length), 0)
        start += size
    return jnp.take(data, sources, axis, mode="clip")
