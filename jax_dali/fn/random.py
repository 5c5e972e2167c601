"""Random numbers. A draw depends only on the seed, the operator, the epoch and the position."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp

from jax_dali._constants import DALIDataType, DTypeLike, to_numpy_type
from jax_dali._node import DataNode, Tensor
from jax_dali._operator import PerSample, operator
from jax_dali.fn._arguments import as_array, at_most_one, number, numbers
from jax_dali.fn._draw import draw_key

__all__ = ["coin_flip", "uniform"]


def _shape(shape_like: Any, shape: Any) -> tuple[int, ...]:
    if shape_like is not None:
        return shape_like.spec.fixed_shape
    return () if shape is None else tuple(as_array("shape", shape).ravel().tolist())


@operator
def uniform(
    shape_like: Tensor | None = None,
    /,
    *,
    range: PerSample[Sequence[Any]] | None = None,
    values: PerSample[Sequence[Any]] | None = None,
    shape: Sequence[int] | None = None,
    dtype: DTypeLike = DALIDataType.FLOAT,
    seed: int | None = None,
    key: PerSample[jax.Array] | None = None,
) -> Tensor:
    """Uniform."""
    at_most_one(range=range, values=values)
    key, size = draw_key(seed, key), _shape(shape_like, shape)
    if values is not None:
        drawn = jax.random.choice(key, jnp.asarray(numbers("values", values)), size)
    else:
        low, high = numbers("range", (-1, 1) if range is None else range, 2)
        drawn = jax.random.uniform(key, size, jnp.float32, low, high)
    target = to_numpy_type(dtype)
    return DataNode((drawn if target.kind == "f" else jnp.round(drawn)).astype(target))


@operator
def coin_flip(
    shape_like: Tensor | None = None,
    /,
    *,
    probability: PerSample[float] = 0.5,
    shape: Sequence[int] | None = None,
    dtype: DTypeLike = DALIDataType.INT32,
    seed: int | None = None,
    key: PerSample[jax.Array] | None = None,
) -> Tensor:
    """Coin."""
    drawn = jax.random.uniform(draw_key(seed, key), _shape(shape_like, shape), jnp.float32)
    return DataNode((drawn < number("probability", probability)).astype(to_numpy_type(dtype)))
