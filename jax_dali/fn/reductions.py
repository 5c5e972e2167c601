"""Reductions over some or all of a sample's axes. No result depends on the padded size."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from jax_dali._constants import DALIDataType, DType, DTypeLike, to_numpy_type
from jax_dali._convert import is_float, saturate_cast
from jax_dali._node import DataNode, Tensor
from jax_dali._operator import operator
from jax_dali._padded import Padded, compute
from jax_dali._rounding import quotient
from jax_dali.fn._folding import Axes, Term, beside, chosen_axes, count, fold, square, total

__all__ = ["max", "mean", "mean_square", "min", "rms", "std_dev", "sum", "variance"]

# `axes`, `axis_names` and `keep_dims`.
Selection = tuple[int | Sequence[int] | None, str | None, bool]


@operator
def max(
    tensor: Tensor,
    /,
    *,
    axes: int | Sequence[int] | None = None,
    axis_names: str | None = None,
    keep_dims: bool = False,
) -> Tensor:
    """The largest element. As in DALI, NaN is skipped, and the type's lowest number is the floor.

    >>> fn.reductions.max(jnp.array([[1, 5], [3, 2]]), axes=0).tolist()
    [3, 5]

    Args:
        axes: The axes to reduce; all by default. Negative ones count from the end.
        axis_names: The same, as letters of the input's layout.
        keep_dims: Whether the reduced axes stay, with the extent 1.
    """
    return _extreme(tensor, lax.gt, _limits(tensor.dtype)[0], (axes, axis_names, keep_dims))


@operator
def min(
    tensor: Tensor,
    /,
    *,
    axes: int | Sequence[int] | None = None,
    axis_names: str | None = None,
    keep_dims: bool = False,
) -> Tensor:
    """The smallest element. As in DALI, NaN is skipped, and the type's highest number is the cap.

    >>> fn.reductions.min(jnp.array([[1, 5], [3, 2]])).tolist()
    1

    Other arguments are as in `reductions.max`.
    """
    return _extreme(tensor, lax.lt, _limits(tensor.dtype)[1], (axes, axis_names, keep_dims))


@operator
def sum(
    tensor: Tensor,
    /,
    *,
    axes: int | Sequence[int] | None = None,
    axis_names: str | None = None,
    keep_dims: bool = False,
    dtype: DTypeLike | None = None,
) -> Tensor:
    """The sum. That of integers is exact, unless it overflows `dtype` and wraps around.

    >>> fn.reductions.sum(jnp.array([200, 200], jnp.uint8)).tolist()
    400

    Other arguments are as in `reductions.max`.

    Args:
        dtype: The result's type. By default, floats keep theirs and integers become 64-bit.
    """
    source = tensor.dtype
    widest = source if is_float(source) else np.dtype("u8" if source.kind in "ub" else "i8")
    target = widest if dtype is None else to_numpy_type(dtype)
    exact = not is_float(source) and target.kind in "iu"
    work = target if exact else _work_type(source, target)

    def add(x: Padded, axes: Axes) -> Padded:
        # Narrower sums fill a vector register with twice as many.
        bits = 8 * source.itemsize + math.prod(x.data.shape[a] for a in axes).bit_length()
        result = total(x, axes, lambda data: data.astype(np.int32 if exact and bits < 32 else work))
        data = result.data.astype(target) if exact else saturate_cast(result.data, target)
        return result.replace(data=data)

    return _reduced(add, [tensor], (axes, axis_names, keep_dims), wide=work.itemsize == 8)


@operator
def mean(
    tensor: Tensor,
    /,
    *,
    axes: int | Sequence[int] | None = None,
    axis_names: str | None = None,
    keep_dims: bool = False,
    dtype: DTypeLike = DALIDataType.FLOAT,
) -> Tensor:
    """The mean, or NaN if there are no elements.

    >>> fn.reductions.mean(jnp.array([1, 2])).tolist()
    1.5

    Other arguments are as in `reductions.max`.

    Args:
        dtype: The result's type. An integer is truncated; unlike in DALI, the sum cannot overflow.
    """
    return _average(lambda data: data, [tensor], (axes, axis_names, keep_dims), dtype)


@operator
def mean_square(
    tensor: Tensor,
    /,
    *,
    axes: int | Sequence[int] | None = None,
    axis_names: str | None = None,
    keep_dims: bool = False,
    dtype: DTypeLike = DALIDataType.FLOAT,
) -> Tensor:
    """The mean of the squares.

    >>> fn.reductions.mean_square(jnp.array([1, 7])).tolist()
    25.0

    Other arguments are as in `reductions.mean`.
    """
    return _average(square, [tensor], (axes, axis_names, keep_dims), dtype)


@operator
def rms(
    tensor: Tensor,
    /,
    *,
    axes: int | Sequence[int] | None = None,
    axis_names: str | None = None,
    keep_dims: bool = False,
    dtype: DTypeLike = DALIDataType.FLOAT,
) -> Tensor:
    """The square root of the mean of the squares.

    >>> fn.reductions.rms(jnp.array([1, 7])).tolist()
    5.0

    Other arguments are as in `reductions.mean`.
    """
    return _average(square, [tensor], (axes, axis_names, keep_dims), dtype, root=True)


@operator
def variance(
    tensor: Tensor,
    mean: Tensor,
    /,
    *,
    axes: int | Sequence[int] | None = None,
    axis_names: str | None = None,
    keep_dims: bool = False,
    ddof: int = 0,
) -> Tensor:
    """The mean squared distance from the second input, as float32.

    The second input is a scalar, or has the result's shape, with or without the reduced axes.

    >>> fn.reductions.variance(jnp.array([1, 5]), 3.0).tolist()
    4.0

    Other arguments are as in `reductions.max`.

    Args:
        ddof: The sum is divided by the number of elements less this.
    """
    return _average(square, [tensor, mean], (axes, axis_names, keep_dims), np.float32, ddof)


@operator
def std_dev(
    tensor: Tensor,
    mean: Tensor,
    /,
    *,
    axes: int | Sequence[int] | None = None,
    axis_names: str | None = None,
    keep_dims: bool = False,
    ddof: int = 0,
) -> Tensor:
    """The square root of `variance`.

    >>> fn.reductions.std_dev(jnp.array([1, 5]), 3.0).tolist()
    2.0

    Other arguments are as in `reductions.variance`.
    """
    selection = axes, axis_names, keep_dims
    return _average(square, [tensor, mean], selection, np.float32, ddof, root=True)


def _reduced(
    reduce: Callable[..., Padded], inputs: list[DataNode], selection: Selection, wide: bool = False
) -> DataNode:
    """`reduce(x, axes, *others)` keeps the axes."""
    numbers, names, keep_dims = selection
    chosen = chosen_axes(inputs[0].spec, numbers, names)
    axes = tuple(range(inputs[0].ndim)) if chosen is None else chosen

    def reduction(x: Padded, *others: Padded) -> Padded:
        result = reduce(x, axes, *others)
        if keep_dims:
            return result
        extents = tuple(n for axis, n in enumerate(result.extents) if axis not in axes)
        layout = "".join(name for axis, name in enumerate(x.layout) if axis not in axes)
        return Padded(result.data.squeeze(axes), extents, layout)

    return compute(reduction, *inputs, wide=wide)


def _extreme(tensor: DataNode, beats: Any, worst: Any, selection: Selection) -> DataNode:
    def better(left: jax.Array, right: jax.Array) -> jax.Array:
        return jnp.where(beats(left, right), left, right)

    def bounded(data: jax.Array) -> jax.Array:
        return better(data, worst) if is_float(data.dtype) else data

    return _reduced(lambda x, axes: fold(x, axes, bounded, better, worst), [tensor], selection)


def _limits(dtype: DType) -> np.ndarray[Any, Any]:
    if dtype.kind == "b":
        return np.array([False, True])
    info: Any = jnp.finfo(dtype) if is_float(dtype) else np.iinfo(dtype)
    return np.array([info.min, info.max], dtype)


def _average(
    term: Term,
    inputs: list[DataNode],
    selection: Selection,
    dtype: DTypeLike,
    ddof: int = 0,
    root: bool = False,
) -> DataNode:
    """The mean term of the first input, less the second if there is one."""
    target = to_numpy_type(dtype)
    work = _work_type(inputs[0].dtype, target)

    def average(x: Padded, axes: Axes, mean: Padded | None = None) -> Padded:
        x, centre = (x, np.zeros(())) if mean is None else _beside_mean(x, mean, axes)
        result = total(x, axes, lambda data: term(data.astype(work) - centre.astype(work)))
        data = quotient(result.data, count(x, axes, work) - ddof)
        return result.replace(data=(jnp.sqrt(data) if root else data).astype(target))

    return _reduced(average, inputs, selection, wide=work.itemsize == 8)


def _work_type(source: DType, target: DType) -> DType:
    single = is_float(target) and np.float64 not in (source, target)
    return np.dtype(np.float32 if single else np.float64)


def _beside_mean(x: Padded, mean: Padded, axes: Axes) -> tuple[Padded, Any]:
    if mean.data.ndim == x.data.ndim - len(axes):
        kept = iter(mean.extents)
        extents = tuple(1 if axis in axes else next(kept) for axis in range(x.data.ndim))
        mean = Padded(jnp.expand_dims(mean.data, axes), extents)
    return beside(x, mean, "the mean", axes)
