"""Tensors that repeat a value."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp

from jax_dali._constants import DALIDataType, DType, DTypeLike, to_numpy_type
from jax_dali._convert import saturate_cast
from jax_dali._node import DataNode, Tensor
from jax_dali._operator import PerSample, operator
from jax_dali._padded import Padded, require, room_for
from jax_dali._printing import show_shape
from jax_dali._ragged import Ragged
from jax_dali.fn._array_windows import resized
from jax_dali.fn._extents import (
    all_of,
    at_least,
    checked_layout,
    compute_with,
    extents_of,
    integers,
)


@operator(enums=True)
def full(
    fill_value: Tensor, /, *, shape: PerSample[int | Sequence[Any]] = (), layout: str = ""
) -> Tensor:
    """Repeats `fill_value`, which broadcasts as in NumPy and gives the result its type.

    >>> fn.full(jnp.array([1, 2]), shape=(2, 2)).tolist()
    [[1, 2], [1, 2]]

    Args:
        shape: The result's extents. The default is a scalar.
        layout: The names of the result's axes.
    """
    return _filled(fill_value, integers("shape", shape), layout, fill_value.dtype)


@operator
def zeros(
    *,
    shape: PerSample[int | Sequence[Any]] = (),
    dtype: DTypeLike = DALIDataType.INT32,
    layout: str = "",
) -> Tensor:
    """A tensor of zeros.

    >>> fn.zeros(shape=2).tolist()
    [0, 0]

    Other arguments are as in `full`.

    Args:
        dtype: The result's type.
    """
    return _filled(DataNode(0), integers("shape", shape), layout, to_numpy_type(dtype))


@operator
def ones(
    *,
    shape: PerSample[int | Sequence[Any]] = (),
    dtype: DTypeLike = DALIDataType.INT32,
    layout: str = "",
) -> Tensor:
    """A tensor of ones.

    >>> fn.ones(shape=2, dtype=types.FLOAT).tolist()
    [1.0, 1.0]

    Other arguments are as in `zeros`.
    """
    return _filled(DataNode(1), integers("shape", shape), layout, to_numpy_type(dtype))


@operator(enums=True)
def full_like(data: Tensor, fill_value: Tensor, /) -> Tensor:
    """Repeats `fill_value`, with the shape, type and layout of `data`, which is not computed.

    `fill_value` broadcasts as in NumPy, and is converted as by `cast`.

    >>> fn.full_like(jnp.zeros(2, jnp.uint8), 300).tolist()
    [255, 255]
    """
    if data.spec.enum is not fill_value.spec.enum:
        raise TypeError(f"{fill_value.spec} cannot fill {data.spec}; use fn.cast")
    return _filled_like(data, fill_value, data.dtype)


@operator
def zeros_like(data: Tensor, /, *, dtype: DTypeLike | None = None) -> Tensor:
    """Zeros, with the shape and layout of `data`, which is not computed.

    >>> fn.zeros_like(jnp.ones(2)).tolist()
    [0.0, 0.0]

    Args:
        dtype: The result's type. The default is the input's.
    """
    return _filled_like(data, DataNode(0), to_numpy_type(data.dtype if dtype is None else dtype))


@operator
def ones_like(data: Tensor, /, *, dtype: DTypeLike | None = None) -> Tensor:
    """Ones, with the shape and layout of `data`, which is not computed.

    >>> fn.ones_like(jnp.zeros(2), dtype=types.BOOL).tolist()
    [True, True]

    Other arguments are as in `zeros_like`.
    """
    return _filled_like(data, DataNode(1), to_numpy_type(data.dtype if dtype is None else dtype))


def _filled_like(data: DataNode, fill: DataNode, dtype: DType) -> DataNode:
    extents = extents_of(data)
    # Outside a pipeline, only the input can bound a ragged result.
    is_padded = isinstance(data.value, Ragged) and not all(isinstance(n, int) for n in extents)
    return _filled(fill, extents, data.layout, dtype, data.value.data.shape if is_padded else None)


def _filled(
    fill: DataNode, extents: list[Any], layout: str, dtype: DType, room: Any = None
) -> DataNode:
    arguments = {"layout": checked_layout("layout", layout, len(extents)), "room": room}
    wide = dtype.itemsize == 8
    return compute_with(_full, fill, extents=extents, dtype=dtype, wide=wide, **arguments)


def _full(fill: Padded, extents: list[Any], layout: str, dtype: DType, room: Any) -> Padded:
    data = fill.data if fill.data.dtype == dtype else saturate_cast(fill.data, dtype)
    message = f"shape must not be negative, but got {show_shape(extents)}"
    data = require(all_of(n >= 0 for n in extents), message, data)
    extents = [at_least(n, 0) for n in extents]
    room = room or room_for(extents, dtype)

    # Axes are matched from the back. The fill's surplus ones must have the extent 1.
    rank = max(data.ndim, len(extents))
    given, wanted, sizes = (_with_rank(x, rank) for x in (fill.extents, extents, room))
    fits = all_of((n == 1) | (n == extent) for n, extent in zip(given, wanted, strict=True))
    source, target = show_shape(fill.extents), show_shape(extents)
    message = f"fill_value of shape {source} does not broadcast to {target}"
    data = require(fits, message, data).reshape(_with_rank(data.shape, rank))
    data = resized(data, [1 if n == 1 else size for n, size in zip(data.shape, sizes, strict=True)])
    for axis, n in enumerate(given):
        if not isinstance(n, int):
            data = jnp.where(n == 1, data[*[slice(None)] * axis, :1], data)
    return Padded(jnp.broadcast_to(data, sizes).reshape(room), tuple(extents), layout, fill.enum)


def _with_rank(extents: Sequence[Any], rank: int) -> tuple[Any, ...]:
    return (*[1] * (rank - len(extents)), *extents)
