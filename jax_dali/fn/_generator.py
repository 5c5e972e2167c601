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
        return _fraction(self._long_word() if dtype == np.float64 else self.words()[0], dtype)

    def normal(self, dtype: Any, stddev: Any) -> jax.Array:
        return normal_quantile(self.unit(dtype), stddev)

    def below(self, limit: jax.Array) -> jax.Array:
        """Integers from 0 to `limit` - 1, in its type: `limit` times a fraction of 64 bits."""
        if limit.dtype.itemsize == 8:
            return _high_product(self._long_word(), limit.astype(jnp.uint64)).astype(limit.dtype)
        (high, low), count = self.words(), limit.astype(jnp.uint32)
        carry = high * count > ~_high_product(low, count)
        return (_high_product(high, count) + carry.astype(jnp.uint32)).astype(limit.dtype)

    def two_units(self, dtype: Any) -> list[jax.Array]:
        """Also uses the next stream but one."""
        if dtype == np.float64:
            return [self.unit(dtype), self.on(self.stream + 2).unit(dtype)]
        return [_fraction(word, dtype) for word in self.words()]

    def _long_word(self) -> jax.Array:
        high, low = (word.astype(jnp.uint64) for word in self.words())
        return high << 32 | low


def _fraction(word: jax.Array, dtype: Any) -> jax.Array:
    """The top bits, through a signed type, which converts in one instruction."""
    digits, size = np.finfo(dtype).nmant + 1, word.dtype.itemsize
    return (word >> 8 * size - digits).astype(f"i{size}").astype(dtype) * 2.0**-digits


def normal_quantile(unit: jax.Array, stddev: Any) -> jax.Array:
    # Half a step more makes the values symmetric, and keeps them off the pole at -1.
    signed = unit * 2 - (1 - np.finfo(unit.dtype).epsneg)
    return lax.erf_inv(signed) * (stddev * np.sqrt(2, dtype=unit.dtype))


def _high_product(words: jax.Array, factor: jax.Array) -> jax.Array:
    return lax.mulhi(words, jnp.broadcast_to(factor, words.shape))
