"""Random numbers. A draw depends only on the seed, the operator, the epoch and the position."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._constants import DALIDataType, DType, DTypeLike, to_numpy_type
from jax_dali._convert import is_float, saturate_cast
from jax_dali._node import DataNode, Tensor
from jax_dali._operator import PerSample, operator
from jax_dali._padded import Padded
from jax_dali._rounding import unfused
from jax_dali.fn._arguments import at_most_one, number, numbers
from jax_dali.fn._beta import beta_variates
from jax_dali.fn._draw import draw_key
from jax_dali.fn._generator import Generator
from jax_dali.fn._node_arguments import checked, float_node
from jax_dali.fn._random_choice import pick, weights_of, with_options
from jax_dali.fn._random_shape import drawn

__all__ = ["beta", "choice", "coin_flip", "key", "normal", "uniform"]


@operator
def uniform(
    shape_like: Tensor | None = None,
    /,
    *,
    range: PerSample[Sequence[Any]] | None = None,
    values: PerSample[Sequence[Any]] | None = None,
    shape: PerSample[int | Sequence[Any]] | None = None,
    dtype: DTypeLike = DALIDataType.FLOAT,
    seed: int | None = None,
    key: PerSample[jax.Array] | None = None,
) -> Tensor:
    """Draws evenly from a range, or from a list of values.

    The result has the shape of the input, or `shape`, and is a scalar if there is neither.

    >>> fn.random.uniform(range=(5, 6), shape=2, key=jax.random.key(0)).astype(int).tolist()
    [5, 5]

    Args:
        range: The lower end, and the upper end, which is left out; -1 and 1 by default. For an
            integer `dtype` the ends are truncated and the draws rounded, as in DALI, so both ends
            occur, half as often as the numbers between them. `choice` draws integers evenly.
        values: The values to draw from, instead of a range.
        shape: The shape of the result, if there is no input.
        dtype: The type of the result. Integers are rounded, and clamped to the type's range.
        seed: Replaces the pipeline's seed and this operator's number, so operators with equal
            seeds make equal draws.
        key: A JAX key to draw from instead. It is required outside a pipeline's body.
    """
    target, wanted = to_numpy_type(dtype), (shape_like, shape, seed, key)
    if at_most_one(range=range, values=values) == "values":

        def one_of(generator: Generator, options: Padded) -> jax.Array:
            return saturate_cast(pick(generator, options).data, target)

        options = with_options("values", _vector("values", values))
        return drawn(one_of, [options], *wanted, wide=target.itemsize == 8)

    # A float32 cannot reach every integer of a 32-bit type.
    wide = target.itemsize >= (8 if is_float(target) else 4)
    work = np.dtype(np.float64 if wide else np.float32)

    def between(generator: Generator, ends: Padded) -> jax.Array:
        low, high = (ends.data if is_float(target) else jnp.trunc(ends.data)).astype(work)
        # In halves, as the width of a range may overflow.
        half = unfused(generator.unit(work) * (high / 2 - low / 2))
        result = saturate_cast((low / 2 + half) * 2, target)
        return jnp.minimum(result, _last_before(high, target)) if is_float(target) else result

    ends = numbers("range", (-1, 1) if range is None else range, 2)
    expected = "two finite numbers in rising order"
    ends = checked("range", ends, lambda x: (x[0] < x[1]) & (abs(x) < np.inf), expected)
    return drawn(between, [ends], *wanted, wide=wide)


@operator
def coin_flip(
    shape_like: Tensor | None = None,
    /,
    *,
    probability: PerSample[float] = 0.5,
    shape: PerSample[int | Sequence[Any]] | None = None,
    dtype: DTypeLike = DALIDataType.INT32,
    seed: int | None = None,
    key: PerSample[jax.Array] | None = None,
) -> Tensor:
    """Draws 1 or 0.

    >>> fn.random.coin_flip(probability=1, shape=2, key=jax.random.key(0)).tolist()
    [1, 1]

    Other arguments are as in `random.uniform`.

    Args:
        probability: The chance of a 1. As in DALI, above 1 is always and below 0 is never.
    """
    target = to_numpy_type(dtype)

    def flip(generator: Generator, chance: Padded) -> jax.Array:
        return (generator.unit(np.float32) < chance.data).astype(target)

    chance = DataNode(number("probability", probability))
    return drawn(flip, [chance], shape_like, shape, seed, key, wide=target.itemsize == 8)


@operator
def normal(
    shape_like: Tensor | None = None,
    /,
    *,
    mean: PerSample[float] = 0.0,
    stddev: PerSample[float] = 1.0,
    shape: PerSample[int | Sequence[Any]] | None = None,
    dtype: DTypeLike = DALIDataType.FLOAT,
    seed: int | None = None,
    key: PerSample[jax.Array] | None = None,
) -> Tensor:
    """Draws from a normal distribution, out to 5.4 standard deviations, or 8.3 for 64-bit types.

    >>> fn.random.normal(mean=7, stddev=0.01, dtype=types.UINT8, key=jax.random.key(0)).tolist()
    7

    Other arguments are as in `random.uniform`.

    Args:
        mean: The centre of the distribution.
        stddev: Its standard deviation.
    """
    target = to_numpy_type(dtype)

    def draw(generator: Generator, mean: Padded, stddev: Padded) -> jax.Array:
        offset = generator.normal(_work_type(target), stddev.data)
        return saturate_cast(mean.data + unfused(offset), target)

    parameters = DataNode(number("mean", mean)), DataNode(number("stddev", stddev))
    wide = target.itemsize == 8
    return drawn(draw, parameters, shape_like, shape, seed, key, wide=wide, costly=True)


@operator
def beta(
    shape_like: Tensor | None = None,
    /,
    *,
    alpha: PerSample[float] = 1.0,
    beta: PerSample[float] = 1.0,
    shape: PerSample[int | Sequence[Any]] | None = None,
    dtype: DTypeLike = DALIDataType.FLOAT,
    seed: int | None = None,
    key: PerSample[jax.Array] | None = None,
) -> Tensor:
    """Draws from a beta distribution, which lies between 0 and 1.

    >>> round(float(fn.random.beta(alpha=3e6, beta=1e6, key=jax.random.key(0))), 2)
    0.75

    Other arguments are as in `random.uniform`.

    Args:
        alpha: Positive. The larger it is, the nearer the draws are to 1.
        beta: Positive. The larger it is, the nearer the draws are to 0.
        dtype: The type of the result, a floating one.
    """
    target = to_numpy_type(dtype)
    if not is_float(target):
        raise TypeError(f"dtype must be a floating type such as types.FLOAT, but got {target}")

    def draw(generator: Generator, alpha: Padded, beta: Padded) -> jax.Array:
        shapes = jnp.stack([alpha.data, beta.data]).astype(_work_type(target))
        return beta_variates(generator, shapes).astype(target)

    parameters = [
        checked(name, number(name, value), lambda x: (x > 0) & (x < np.inf), "positive and finite")
        for name, value in {"alpha": alpha, "beta": beta}.items()
    ]
    wide = target.itemsize == 8
    return drawn(draw, parameters, shape_like, shape, seed, key, wide=wide, costly=True)


@operator(enums=True)
def choice(
    options: Tensor,
    shape_like: Tensor | None = None,
    /,
    *,
    p: PerSample[Sequence[Any]] | None = None,
    shape: PerSample[int | Sequence[Any]] | None = None,
    seed: int | None = None,
    key: PerSample[jax.Array] | None = None,
) -> Tensor:
    """Draws, with replacement, along the first axis of an array or from a list of numbers or enums.

    An integer n stands for the numbers from 0 to n - 1. The result has the type of the options, and
    their further axes after the shape that was asked for.

    >>> fn.random.choice([types.RGB, types.GRAY], p=[0, 1], key=jax.random.key(0))
    DALIImageType.GRAY

    Other arguments are as in `random.uniform`.

    Args:
        p: The probability of each option. They add up to 1, and are equal by default.
    """
    inputs = [with_options("the input", options)]
    if p is not None:
        inputs.append(weights_of(_vector("p", p), options))
    return drawn(pick, inputs, shape_like, shape, seed, key)


@operator
def key(*, seed: int | None = None) -> jax.Array:
    """A fresh JAX key for each sample, for `jax.random` and for the `key` of any random operator.

    Use it to draw inside `jax.vmap` and loops. DALI has no such operator.

    >>> @jax_dali.pipeline_def(batch_size=2)
    ... def orders():
    ...     return jax.random.permutation(fn.random.key(), 5)
    >>> orders()(0).shape
    (2, 5)

    Other arguments are as in `random.uniform`.
    """
    return draw_key(seed, None)


def _work_type(target: DType) -> DType:
    return np.dtype(np.float64 if target.itemsize == 8 else np.float32)


def _last_before(limit: jax.Array, dtype: DType) -> jax.Array:
    nearest = limit.astype(dtype)
    return jnp.where(nearest < limit, nearest, jnp.nextafter(nearest, np.array(-np.inf, dtype)))


def _vector(name: str, value: Any) -> DataNode:
    node = float_node(name, value)
    if node.spec.is_fixed:
        return DataNode(numbers(name, node))
    if node.ndim != 1:
        raise ValueError(f"{name} must be a vector, but got {node.spec}")
    return node
