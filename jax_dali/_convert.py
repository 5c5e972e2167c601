"""Conversion between element types, and the type that mixed operands share, as in DALI."""

from __future__ import annotations

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._constants import DType
from jax_dali._spec import Spec


def is_float(dtype: DType) -> bool:
    """Unlike NumPy's `kind`, it knows bfloat16."""
    return bool(jnp.issubdtype(dtype, jnp.floating))


def saturate_cast(array: Any, dtype: Any) -> jax.Array:
    """Converts without wrapping around. 64-bit types need 64-bit mode, as within `compute`.

    A float becomes the nearest integer, halves going away from zero, and NaN becomes 0. A bool is
    whether the rounded value is nonzero.
    """
    array, dtype = jnp.asarray(array), np.dtype(dtype)
    if is_float(dtype) or array.dtype == bool:
        return array.astype(dtype)
    if is_float(array.dtype):
        # XLA's own conversion from floats saturates.
        return jax.lax.round(array, jax.lax.RoundingMethod.AWAY_FROM_ZERO).astype(dtype)
    if dtype.kind != "b":
        source, target = np.iinfo(array.dtype), np.iinfo(dtype)
        limits = max(source.min, target.min), min(source.max, target.max)
        array = jnp.clip(array, *np.array(limits, array.dtype))
    return array.astype(dtype)


def check_enum_cast(source: Spec, target: Spec) -> None:
    if source.enum is target.enum:
        return
    if (source.enum and target.enum) or is_float(source.dtype) or is_float(target.dtype):
        raise TypeError(
            "an enum converts only to and from integers and bools, "
            f"but this is a cast from {source} to {target}"
        )


def promoted(*dtypes: DType) -> DType:
    """The widest float if there is one, and else an integer that holds all, up to int64."""
    floats = [dtype for dtype in dtypes if is_float(dtype)]
    return functools.reduce(_promoted_pair, floats or dtypes)


def _promoted_pair(left: DType, right: DType) -> DType:
    if not is_float(left):
        common = np.promote_types(left, right)
        return np.dtype(np.int64) if is_float(common) else common
    if left != right and left.itemsize == right.itemsize:
        return np.dtype(np.float32)  # Neither of float16 and bfloat16 holds the other.
    return max(left, right, key=lambda dtype: dtype.itemsize)
