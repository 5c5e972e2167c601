"""Floating-point steps that round alike whatever XLA fuses, folds or finds in the chip."""

from __future__ import annotations

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np


def unfused(product: jax.Array) -> jax.Array:
    """The same value, kept out of a fused multiply-add. LLVM sees through a `where` alone."""
    return jnp.where(product == np.inf, np.inf, jnp.minimum(product, jnp.finfo(product.dtype).max))


def quotient(dividend: jax.Array, divisor: Any) -> jax.Array:
    """XLA would multiply by the reciprocal of a constant, and find 49 / 49 to be below 1."""
    return dividend / jnp.where(jnp.isnan(dividend), 1, jnp.asarray(divisor, dividend.dtype))
