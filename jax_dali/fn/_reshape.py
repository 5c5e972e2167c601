"""Reading the same elements, or the same bytes, under another shape."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._constants import DType, DTypeLike, to_numpy_type
from jax_dali._node import DataNode, Extents, Tensor
from jax_dali._operator import PerSample, operator
from jax_dali._padded import Padded, require
from jax_dali._printing import show_shape
from jax_dali.fn._arguments import at_most_one, is_constant, number, numbers
from jax_dali.fn._extents import (
    all_of,
    at_least,
    checked_layout,
    compute_with,
    integers,
    where,
)
from jax_dali.fn._repack import repacked


@operator(sequences=True, volumes=True, enums=True)
def reshape(
    data: Tensor,
    shape_input: Tensor | None = None,
    /,
    *,
    shape: PerSample[int | Sequence[Any]] | None = None,
    rel_shape: PerSample[float | Sequence[Any]] | None = None,
    src_dims: PerSample[int | Sequence[Any]] | None = None,
    layout: str | None = None,
) -> Tensor:
    """Gives the same elements, in the same order, another shape or layout.

    >>> fn.reshape(jnp.arange(6), shape=(-1, 2)).tolist()
    [[0, 1], [2, 3], [4, 5]]

    Args:
        shape: The new extents, which may be the second input instead. One may be negative, and
            takes what the others leave.
        rel_shape: The new extents, as multiples of the old. One may be negative, as in `shape`.
        src_dims: For each new axis, the old axis whose extent it takes, or -1 for an extent of 1.
            `rel_shape` then multiplies those extents.
        layout: The names of the new axes. By default, the old ones stay if their number does.
    """
    request = _Request.of(data, shape_input, shape, rel_shape, src_dims)
    if request.is_empty and layout is None:
        raise ValueError("nothing is to change; give shape, rel_shape, src_dims or layout")
    return _reshaped(data, request, layout, data.dtype)


@operator(sequences=True, volumes=True)
def reinterpret(
    data: Tensor,
    shape_input: Tensor | None = None,
    /,
    *,
    dtype: DTypeLike | None = None,
    shape: PerSample[int | Sequence[Any]] | None = None,
    rel_shape: PerSample[float | Sequence[Any]] | None = None,
    src_dims: PerSample[int | Sequence[Any]] | None = None,
    layout: str | None = None,
) -> Tensor:
    """Reads the same bytes as another type, and under another shape or layout.

    Unless `shape` or `rel_shape` is given, the last extent makes up for the change in size.

    >>> fn.reinterpret(jnp.array([1, 2], jnp.uint8), dtype=types.UINT16).tolist()
    [513]

    Other arguments are as in `reshape`.

    Args:
        dtype: The result's type. The default is the input's.
    """
    request = _Request.of(data, shape_input, shape, rel_shape, src_dims)
    if request.is_empty and layout is None and dtype is None:
        raise ValueError("nothing is to change; give dtype, shape, rel_shape, src_dims or layout")
    return _reshaped(data, request, layout, data.dtype if dtype is None else to_numpy_type(dtype))


class _Request(NamedTuple):
    """Lists of constants and traced scalars."""

    shape: list[Any] | None
    factors: list[Any] | None
    sources: list[Any] | None

    @staticmethod
    def of(data: DataNode, shape_input: Any, shape: Any, rel_shape: Any, src_dims: Any) -> _Request:
        at_most_one(**{"the shape input": shape_input}, shape=shape, rel_shape=rel_shape)
        if (shape := shape if shape_input is None else shape_input) is not None:
            at_most_one(shape=shape, src_dims=src_dims)
            return _Request(integers("shape", shape), None, None)
        sources = None if src_dims is None else integers("src_dims", src_dims)
        if rel_shape is None:
            return _Request(None, None, sources)
        factors = _factors(rel_shape)
        if sources is None:
            spare = len(factors) - data.ndim
            if spare > 1 or (spare == 1 and is_constant(factors[-1]) and factors[-1] >= 0):
                raise ValueError(
                    f"rel_shape has {len(factors)} numbers, but the input has {data.ndim} axes; "
                    "add axes with src_dims"
                )
            sources = [axis if axis < data.ndim else -1 for axis in range(len(factors))]
        if len(sources) != len(factors):
            raise ValueError(
                f"rel_shape has {len(factors)} numbers, but src_dims has {len(sources)}"
            )
        return _Request(None, factors, sources)

    @property
    def is_empty(self) -> bool:
        return self.shape is None and self.sources is None

    def extents(self, old: Extents) -> list[Any]:
        """One of them may be negative."""
        if self.sources is None:
            return list(old if self.shape is None else self.shape)
        taken = [_extent_at(old, source) for source in self.sources]
        return taken if self.factors is None else list(map(_scaled, taken, self.factors))


def _factors(rel_shape: Any) -> list[Any]:
    if isinstance(rel_shape, list | tuple):
        factors = [number("rel_shape", each) for each in rel_shape]  # Constants stay constants.
    else:
        factors = list(numbers("rel_shape", rel_shape))
    if not all(np.isfinite(factor) for factor in factors if is_constant(factor)):
        raise ValueError(f"rel_shape must be finite, but got {rel_shape}")
    return factors


def _extent_at(extents: Extents, source: Any) -> Any:
    extent = 1
    for axis, candidate in enumerate(extents):
        extent = where(source == axis, candidate, extent)
    return extent


def _scaled(extent: Any, factor: Any) -> Any:
    if is_constant(factor) and (factor < 0 or factor == 1):
        return extent if factor == 1 else -1
    if isinstance(extent, int) and is_constant(factor):
        return math.floor(float(np.float32(extent) * factor) + 0.5)
    return where(factor < 0, -1, jax.lax.round(jnp.float32(extent) * factor).astype(jnp.int32))


def _reshaped(data: DataNode, request: _Request, layout: str | None, dtype: DType) -> DataNode:
    rank = data.ndim if request.is_empty else len(request.shape or request.sources or ())
    if layout is None:
        layout = data.layout if rank == data.ndim else ""
    if request.is_empty and (layout, dtype) == (data.layout, data.dtype):
        return data  # So that native stages on either side still fuse.
    layout, wide = checked_layout("layout", layout, rank), dtype.itemsize == 8
    return compute_with(_reshape, data, request=request, layout=layout, dtype=dtype, wide=wide)


def _reshape(x: Padded, request: _Request, layout: str, dtype: DType) -> Padded:
    extents, data = request.extents(x.extents), x.data
    known = all_of((source >= -1) & (source < data.ndim) for source in request.sources or ())
    data = require(known, f"src_dims must be from -1 to {data.ndim - 1}", data)
    old, new = show_shape(x.extents), show_shape(extents)
    failure = f"the elements of {data.dtype}{old} do not fill {dtype}{new}"

    # Sizes are counted in elements of the narrower type.
    split = max(data.dtype.itemsize // dtype.itemsize, 1)
    merged = max(dtype.itemsize // data.dtype.itemsize, 1)
    volume = math.prod(x.extents) * split
    if request.shape is not None or request.factors is not None:
        one = sum(where(extent < 0, 1, 0) for extent in extents) <= 1
        data = require(one, f"only one extent may be negative, but got {show_shape(extents)}", data)
        extents = _completed(extents, volume // merged, request)
    elif extents and split != merged:
        extents[-1] = extents[-1] * split // merged
    x = x.replace(data=require(math.prod(extents) * merged == volume, failure, data))
    return _converted(x, tuple(extents), dtype).replace(layout=layout)


def _completed(extents: list[Any], volume: Any, request: _Request) -> list[Any]:
    """A negative extent takes what the others leave."""
    given = request.factors if request.shape is None else request.shape
    flags = [x < 0 for x in given or ()]  # Unlike the extents, these are often constant.
    others = math.prod(where(flag, 1, n) for flag, n in zip(flags, extents, strict=True))
    rest = volume // at_least(others, 1)
    return [where(flag, rest, n) for flag, n in zip(flags, extents, strict=True)]


def _bitcast(data: jax.Array, dtype: DType) -> jax.Array:
    """XLA has no bits for a bool, which is a byte of 0 or 1 here."""
    data = data.astype(jnp.uint8) if data.dtype == bool else data
    cast = jax.lax.bitcast_convert_type(data, jnp.uint8 if dtype.kind == "b" else dtype)
    return cast.astype(dtype)


def _converted(x: Padded, extents: Extents, dtype: DType) -> Padded:
    if dtype.itemsize > x.data.dtype.itemsize:
        count = dtype.itemsize // x.data.dtype.itemsize
        return Padded(_bitcast(repacked(x, (*extents, count)).data, dtype), extents)
    if dtype != x.data.dtype:
        data = _bitcast(x.data, dtype)  # It has one more axis if the type is narrower.
        x = Padded(data, (*x.extents, *data.shape[x.data.ndim :]))
    return repacked(x, extents)
