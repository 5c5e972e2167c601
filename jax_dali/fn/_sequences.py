"""Picking the frames of a sequence, which lie along its first axis."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp

from jax_dali._convert import is_float, saturate_cast
from jax_dali._node import DataNode, Tensor
from jax_dali._operator import PerSample, operator
from jax_dali._padded import Padded, compute, require
from jax_dali._printing import show_shape
from jax_dali._ragged import Ragged
from jax_dali._task import as_node
from jax_dali.fn._arguments import is_constant
from jax_dali.fn._array_windows import resized
from jax_dali.fn._extents import compute_with, integers


@operator(sequences=True, enums=True)
def element_extract(sequence: Tensor, /, *, element_map: int | Sequence[int]) -> Tensor:
    """Returns one frame of a sequence, or a list of several.

    >>> fn.element_extract(jnp.array([[1, 2], [3, 4]]), element_map=1).tolist()
    [3, 4]

    Args:
        element_map: The index of each frame to return.
    """
    _check_sequence(sequence)
    indices = integers("element_map", element_map)
    if not indices or min(indices) < 0:
        raise ValueError(f"element_map must list indices from 0 up, but got {indices}")
    frames = [compute_with(_element_extract, sequence, index=index) for index in indices]
    return frames if len(frames) > 1 else frames[0]


@operator(sequences=True, enums=True)
def sequence_rearrange(sequence: Tensor, /, *, new_order: PerSample[int | Sequence[Any]]) -> Tensor:
    """Reorders, repeats or drops the frames of a sequence.

    >>> fn.sequence_rearrange(jnp.array([[1], [2]]), new_order=[1, 1, 0]).tolist()
    [[2], [2], [1]]

    Args:
        new_order: For each frame of the result, its index in the input. Its length may differ from
            sample to sample, but may not be 0.
    """
    _check_sequence(sequence)
    if isinstance(new_order, DataNode | Ragged) or not is_constant(new_order):
        order = as_node(new_order)
    else:
        order = DataNode(indices := integers("new_order", new_order))
        if not indices or (is_constant(*indices) and min(indices) < 0):
            raise ValueError(f"new_order must list indices from 0 up, but got {indices}")
        if is_constant(*indices):
            sequence = compute_with(_with_frame, sequence, index=max(indices), name="new_order")
    if order.ndim > 1 or is_float(order.dtype) or order.spec.enum:
        raise TypeError(f"new_order must be a vector of integers, but got {order.spec}")
    return compute(_sequence_rearrange, sequence, order)


@operator(enums=True)
def per_frame(data: Tensor, /, *, replace: bool = False) -> Tensor:
    """Names the first axis F, which marks the value as a sequence. Unnamed axes become `*`.

    >>> fn.per_frame(jax_dali.DataNode(jnp.zeros((5, 2)))).layout
    'F*'

    Args:
        replace: Whether to rename a first axis that has another name, instead of refusing it.
    """
    if not data.ndim:
        raise ValueError(f"a scalar cannot be a sequence, but got {data.spec}")
    if data.layout.startswith("F"):
        return data
    if data.layout and not replace:
        raise ValueError(f"the layout {data.layout!r} does not start with F; pass replace=True")
    layout = "F" + (data.layout or "*" * data.ndim)[1:]
    return compute(lambda x: x.replace(layout=layout), data)


def _check_sequence(sequence: DataNode) -> None:
    if not sequence.ndim or sequence.layout[:1] not in ("", "F"):
        raise ValueError(f"expected a sequence, whose first axis is F, but got {sequence.spec}")


def _with_frame(x: Padded, index: int, name: str) -> Padded:
    message = f"{name} has the index {index}, but the sequence {show_shape(x.extents)} is too short"
    return x.replace(data=require(index < x.extents[0], message, x.data))


def _element_extract(x: Padded, index: int) -> Padded:
    data = _with_frame(x, index, "element_map").data
    frame = data[index] if index < len(data) else jnp.zeros(data.shape[1:], data.dtype)
    return Padded(frame, x.extents[1:], x.layout[1:], x.enum)


def _sequence_rearrange(x: Padded, order: Padded) -> Padded:
    indices = saturate_cast(order.filled(0), jnp.int32).ravel()
    length = order.extents[0] if order.extents else 1
    frames = resized(x.data, (max(len(x.data), 1), *x.data.shape[1:]))
    data = jnp.take(frames, indices, axis=0, mode="clip")
    data = require(length > 0, "new_order must not be empty", data)
    within = (indices >= 0) & (indices < x.extents[0])
    data = require(within, "new_order has an index that is not a frame's", data)
    return x.replace(data=data, extents=(length, *x.extents[1:]))
