"""Beta variates, from gamma variates drawn by rejection (Marsaglia and Tsang, 2000)."""

from __future__ import annotations

import dataclasses
import functools

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from jax_dali._rounding import quotient
from jax_dali.fn._generator import Generator, normal_quantile

# A large sample retries one element in this many at a time, as few are rejected.
_GROUP = 32


def beta_variates(generator: Generator, shapes: jax.Array) -> jax.Array:
    """The share of the first of two gamma variates in their sum."""
    # A bad sample must not keep the loops running.
    shapes = jnp.where(shapes > 0, jnp.clip(shapes, 1e-30, 1e30), 1)
    log_gammas = jax.vmap(lambda stream, shape: _log_gamma(generator.on(stream), shape))
    first, second = log_gammas(np.arange(2, dtype=np.uint32), shapes)
    return 1 / (1 + jnp.exp(second - first))


def _log_gamma(generator: Generator, shape: jax.Array) -> jax.Array:
    """Draws for `shape` + 2, where under 2% are rejected, and scales down by two uniforms."""
    mode = shape + (2 - 1 / 3)
    accepted = _accepted_by_groups if generator.index.size >= _GROUP**2 else _accepted
    first, second = (jnp.log(1 - unit) for unit in generator.two_units(shape.dtype))
    log_scale = jnp.log(mode) + quotient(first, shape) + quotient(second, shape + 1)
    return log_scale + accepted(_next(generator), mode)


def _next(generator: Generator) -> Generator:
    """The two variates take turns at the streams, and an attempt may need two."""
    return generator.on(generator.stream + 4)


def _attempt(generator: Generator, mode: jax.Array) -> jax.Array:
    """The logarithm of a variate over `mode`, or NaN if it is rejected."""
    proposal, test = generator.two_units(mode.dtype)
    normal = normal_quantile(proposal, 1)
    step = normal * quotient(jnp.ones_like(mode), 3 * jnp.sqrt(mode))
    log_cube = 3 * jnp.log1p(step)
    # Expanded around 0, as the terms of a large shape would cancel.
    bound = normal * normal / 2 + mode * (log_cube - step * (3 + step * (3 + step)))
    return jnp.where(test < jnp.exp(bound), log_cube, np.nan)


def _accepted(generator: Generator, mode: jax.Array) -> jax.Array:
    def retry(state: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        current, found = generator.on(state[0]), state[1]
        return _next(current).stream, jnp.where(jnp.isnan(found), _attempt(current, mode), found)

    start = generator.stream, jnp.full(generator.index.shape, np.nan, mode.dtype)
    return lax.while_loop(lambda state: jnp.isnan(state[1]).any(), retry, start)[1]


def _accepted_by_groups(generator: Generator, mode: jax.Array) -> jax.Array:
    """The same values as `_accepted`."""
    flat = generator.index.ravel()
    index = jnp.pad(flat, (0, -len(flat) % _GROUP)).reshape(_GROUP, -1)

    def last_rejected(found: jax.Array) -> jax.Array:
        """In each group, its index plus 1, or else 0."""
        rows = (jnp.where(jnp.isnan(x), i + 1, 0) for x, i in zip(found, index, strict=True))
        return functools.reduce(jnp.maximum, rows)

    def retry(state: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        found, rejected = state
        redrawn = _accepted(dataclasses.replace(_next(generator), index=rejected - 1), mode)
        found = jnp.where(index + 1 == rejected, redrawn, found)
        return found, last_rejected(found)

    found = _attempt(dataclasses.replace(generator, index=index), mode)
    found, _ = lax.while_loop(lambda state: state[1].any(), retry, (found, last_rejected(found)))
    return found.ravel()[: len(flat)].reshape(generator.index.shape)
