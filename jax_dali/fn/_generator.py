"""Random numbers as a pure function of a key and of an element's index.

`jax.random` will not do: its values change with an array's padded size and with JAX's flags, and on
the CPU it compiles four times slower and runs six times slower than this, the same cipher unrolled.
"""

from __future__ import annotations

import dataclasses
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from jax_dali._node import Extents
from jax_dali.fn._rounding import unfused

_ROTATIONS = 13, 15, 26, 6, 17, 29, 16, 24
_PARITY = np.uint32(0x1BD11BDA)


@jax.jit
def threefry(key: jax.Array, left: jax.Array, right: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Threefry-2x32 with 20 rounds (Salmon, Moraes, Dror and Shaw, 2011)."""
    schedule = key[0], key[1], key[0] ^ key[1] ^ _PARITY
    left, right = left + schedule[0], right + schedule[1]
    for group in range(1, 6):
        for turn in _ROTATIONS[:4] if group % 2 else _ROTATIONS[4:]:
            left = left + right
            right = (right << turn | right >> 32 - turn) ^ left
        left, right = left + schedule[group % 3], right + (schedule[(group + 1) % 3] + group)
    return left, right


@dataclasses.dataclass(frozen=True)
class Generator:
    """One draw for each element of a sample. Different streams are independent."""

    key: jax.Array  # Two uint32 words.
    index: jax.Array  # Each element's place in the sample without its padding.
    stream: jax.Array

    @staticmethod
    def over(key: jax.Array, extents: Extents, room: tuple[int, ...]) -> Generator:
        index = jnp.zeros(room, jnp.uint32)
        for axis, extent in enumerate(extents):
            index = index * jnp.uint32(extent) + lax.broadcasted_iota(jnp.uint32, room, axis)
        return Generator(key, index, jnp.uint32(0))

    def on(self, stream: Any) -> Generator:
        return dataclasses.replace(self, stream=jnp.asarray(stream, jnp.uint32))

    def words(self) -> tuple[jax.Array, jax.Array]:
        return threefry(self.key, self.index, self.stream)

    def unit(self, dtype: Any) -> jax.Array:
        """Uniform from 0 to just below 1, in float32 or float64."""
        digits = np.finfo(dtype).nmant + 1
        if digits > 32:
            whole = (self._long_word() >> 64 - digits).astype(jnp.int64)
        else:  # Through a signed type, which converts in one instruction.
            whole = (self.words()[0] >> 32 - digits).astype(jnp.int32)
        return whole.astype(dtype) * 2.0**-digits

    def normal(self, dtype: Any, stddev: Any = 1) -> jax.Array:
        # Half a step more makes the values symmetric, and keeps them off the pole at -1.
        signed = self.unit(dtype) * 2 - 1
        return lax.erf_inv(unfused(signed) + np.finfo(dtype).epsneg) * (
            stddev * np.sqrt(2, dtype=dtype)
        )

    def below(self, limit: jax.Array) -> jax.Array:
        """Integers from 0 to `limit` - 1, in its type: `limit` times a fraction of 64 bits."""
        if limit.dtype.itemsize == 8:
            return _high_product(self._long_word(), limit.astype(jnp.uint64)).astype(limit.dtype)
        (high, low), count = self.words(), limit.astype(jnp.uint32)
        carry = high * count > ~_high_product(low, count)
        return (_high_product(high, count) + carry).astype(limit.dtype)

    def beta(self, shapes: jax.Array) -> jax.Array:
        """The share of the first of two gamma variates in their sum."""
        # A bad sample must not keep the loop running.
        shapes = jnp.where(shapes > 0, jnp.clip(shapes, 1e-30, 1e30), 1)
        first, second = jax.vmap(self._log_gamma)(shapes, jnp.arange(2, dtype=jnp.uint32))
        return 1 / (1 + jnp.exp(second - first))

    def _log_gamma(self, shape: jax.Array, first_stream: jax.Array) -> jax.Array:
        """By rejection (Marsaglia and Tsang, 2000), on every other stream."""
        dtype = shape.dtype
        mode = jnp.where(shape < 1, shape + 1, shape) - 1 / 3

        def attempt(state: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
            stream, found = state
            normal = self.on(stream).normal(dtype)
            step = normal / (3 * jnp.sqrt(mode))
            log_cube = 3 * jnp.log1p(step)
            # Expanded around 0, as the terms of a large shape would cancel.
            bound = normal * normal / 2 + mode * (log_cube - step * (3 + step * (3 + step)))
            accepted = jnp.log(1 - self.on(stream + 2).unit(dtype)) <= bound
            return stream + 4, jnp.where(jnp.isnan(found) & accepted, log_cube, found)

        start = first_stream + 2, jnp.full(self.index.shape, np.nan, dtype)
        _, log_cube = lax.while_loop(lambda state: jnp.isnan(state[1]).any(), attempt, start)
        boost = jnp.log(1 - self.on(first_stream).unit(dtype)) / shape
        return jnp.log(mode) + unfused(log_cube) + jnp.where(shape < 1, boost, 0)

    def _long_word(self) -> jax.Array:
        high, low = (word.astype(jnp.uint64) for word in self.words())
        return high << 32 | low


def _high_product(words: jax.Array, factor: jax.Array) -> jax.Array:
    return lax.mulhi(words, jnp.broadcast_to(factor, words.shape))
