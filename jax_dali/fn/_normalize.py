"""Removing a mean and a standard deviation, given or measured."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._constants import DALIDataType, DTypeLike, to_numpy_type
from jax_dali._convert import saturate_cast
from jax_dali._node import DataNode, Tensor
from jax_dali._operator import PerSample, operator
from jax_dali._padded import Padded, compute, require
from jax_dali._rounding import quotient, unfused
from jax_dali._sample import current_sample
from jax_dali.fn._folding import Axes, beside, chosen_axes, count, square, total
from jax_dali.fn._node_arguments import constant_of, float_node


@operator(sequences=True, volumes=True)
def normalize(
    tensor: Tensor,
    /,
    *,
    axes: int | Sequence[int] | None = None,
    axis_names: str | None = None,
    batch: bool = False,
    mean: PerSample[float | Sequence[Any]] | None = None,
    stddev: PerSample[float | Sequence[Any]] | None = None,
    ddof: int = 0,
    epsilon: float = 0.0,
    scale: float = 1.0,
    shift: float = 0.0,
    dtype: DTypeLike = DALIDataType.FLOAT,
) -> Tensor:
    """Computes `scale * (x - mean) / stddev + shift`, or `shift` where `stddev` is 0.

    A statistic that is not given is measured. One that is given broadcasts as in NumPy.

    >>> fn.normalize(jnp.array([[1, 10], [3, 10]]), axes=0).tolist()
    [[-1.0, 0.0], [1.0, 0.0]]

    Args:
        axes: The axes to measure over. By default, those along which `mean` or `stddev` is
            broadcast, or else all.
        axis_names: The same, as letters of the input's layout.
        batch: Whether to measure over the whole batch, whose samples must then agree on the other
            axes. Outside a pipeline, there is only the one sample.
        mean: What to subtract.
        stddev: What to divide by.
        ddof: The measured variance is a sum divided by the number of elements less this.
        epsilon: Added to the variance, whether given or measured.
        scale: The result's standard deviation.
        shift: The result's mean.
        dtype: The result's type. Integers are rounded, and clamped to the type's range.
    """
    named = {"mean": mean, "stddev": stddev}
    given = {name: float_node(name, value) for name, value in named.items() if value is not None}
    if not epsilon >= 0:
        raise ValueError(f"epsilon must not be negative, but got {epsilon}")
    if batch and any(constant_of(node) is None for node in given.values()):
        raise ValueError("with batch=True, mean and stddev must be constants")
    over = _Over(_axes(tensor, chosen_axes(tensor.spec, axes, axis_names), given), batch)
    target = to_numpy_type(dtype)
    work = np.float64 if np.float64 in (tensor.dtype, target) else np.float32

    def normalized(x: Padded, *inputs: Padded) -> Padded:
        x, known = over.checked(x), {}
        for name, statistic in zip(given, inputs, strict=True):
            x, known[name] = beside(x, statistic, name, over.axes)
        centre = known["mean"].astype(work) if "mean" in known else over.mean(x, work)
        deviation = known["stddev"].astype(work) if "stddev" in known else None
        if deviation is None or epsilon:
            variance = over.variance(x, centre, ddof) if deviation is None else square(deviation)
            deviation = jnp.sqrt(variance + epsilon)
        result = (x.data.astype(work) - centre) * jnp.where(deviation == 0, 0, scale / deviation)
        return x.replace(data=saturate_cast(unfused(result) + shift if shift else result, target))

    return compute(normalized, tensor, *given.values(), wide=target.itemsize == 8)


def _axes(tensor: DataNode, chosen: Axes | None, given: dict[str, DataNode]) -> Axes:
    if chosen == ():
        raise ValueError("axes and axis_names must name at least one axis")
    if chosen:
        return chosen
    shapes = [(1,) * tensor.ndim + node.spec.shape for node in given.values()]
    return tuple(i for i in range(tensor.ndim) if all(s[i - tensor.ndim] == 1 for s in shapes))


@dataclasses.dataclass(frozen=True)
class _Over:
    """What a statistic is measured over."""

    axes: Axes
    batch: bool

    def checked(self, x: Padded) -> Padded:
        varying = [n for i, n in enumerate(x.extents) if not (i in self.axes or isinstance(n, int))]
        if not (self.batch and varying):
            return x
        extents = jnp.stack(varying)
        agree = self._pooled(extents) == extents * self._pooled(jnp.int32(1))
        message = "fn.normalize: with batch=True, the samples must agree on the axes not measured"
        return x.replace(data=require(agree, message, x.data))

    def mean(self, x: Padded, dtype: Any) -> jax.Array:
        """Measured from a guess, so that equal elements leave no rounding error to magnify."""
        if not x.data.size:
            return jnp.zeros((), dtype)
        first = tuple(slice(1 if axis in self.axes else None) for axis in range(x.data.ndim))
        size = count(x, self.axes, dtype)
        guess = jnp.where(size > 0, x.data[first].astype(dtype), 0)
        rest = total(x, self.axes, lambda data: data.astype(dtype) - guess).data
        own = guess + quotient(rest, jnp.maximum(size, 1))
        if not self.batch:
            return own
        share = size / self._pooled(size)
        guess = self._pooled(share * own)
        return guess + self._pooled(share * (own - guess))

    def variance(self, x: Padded, mean: jax.Array, ddof: int) -> jax.Array:
        own = total(x, self.axes, lambda data: square(data.astype(mean.dtype) - mean))
        squares, freedom = self._pooled(own.data), self._pooled(count(x, self.axes, mean.dtype))
        freedom -= ddof
        return jnp.where(freedom > 0, quotient(squares, freedom), 0)

    def _pooled(self, array: jax.Array) -> jax.Array:
        return current_sample().total(array) if self.batch else array
