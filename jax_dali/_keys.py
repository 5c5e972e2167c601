"""Random keys as a function of a stream's name, an epoch and a position."""

from __future__ import annotations

import hashlib

import jax
import jax.numpy as jnp
import numpy as np

DEFAULT_SEED = 0


def stream_words(*name: object) -> tuple[int, ...]:
    """Four uint32 words that have nothing in common with those of any other name."""
    return tuple(np.frombuffer(hashlib.sha256(repr(name).encode()).digest()[:16], "<u4").tolist())


def key_data(words: tuple[int, ...], epoch: jax.Array, position: jax.Array) -> jax.Array:
    """A Feistel network, so no two samples share a key. `fold_in` compiles ten times slower."""
    left, right = epoch, position.astype(jnp.uint32)
    for word in words:
        left, right = right, left ^ _mix(right ^ np.uint32(word))
    return jnp.stack([left, right])


def _mix(bits: jax.Array) -> jax.Array:
    bits = (bits ^ bits >> 16) * np.uint32(0x7FEB352D)
    bits = (bits ^ bits >> 15) * np.uint32(0x846CA68B)
    return bits ^ bits >> 16


def checked_seed(seed: int | None) -> int | None:
    """DALI spells "no seed" as -1."""
    if seed is not None and not isinstance(seed, int | np.integer):
        raise TypeError(f"seed must be an integer, but got {seed!r}")
    return None if seed is None or seed == -1 else int(seed)
