"""Sines and cosines of float32 that vectorise. On a CPU, XLA calls libm for each element."""

from __future__ import annotations

import math
from collections.abc import Callable

import jax
import jax.numpy as jnp

# 2**196 / tau. A piece of 28 bits times a float32 is exact in float64, so even the largest angle
# loses its whole turns without error.
_BITS = 0x28BE60DB9391054A7F09D5F47D4D377036D8A5664F10E4107
_PIECES = [math.ldexp((_BITS >> low) % 2**28, low - 196) for low in range(168, -1, -28)]
# Taylor's series, in turns. Within a quarter of a turn, it is off by less than 1e-11.
_SERIES = [(-1) ** (n // 2) * math.tau**n / math.factorial(n) for n in range(15, 0, -2)]
# Below this, an angle is its own sine in float32, and -0 keeps its sign.
_TINY = 1e-4


def sin(angle: jax.Array) -> jax.Array:
    return _on_cpu(lambda x: jnp.where(abs(x) < _TINY, x, _wave(x, 0.0)), jnp.sin, angle)


def cos(angle: jax.Array) -> jax.Array:
    return _on_cpu(lambda x: _wave(x, 0.25), jnp.cos, angle)


def _on_cpu(
    ours: Callable[..., jax.Array], theirs: Callable[..., jax.Array], angle: jax.Array
) -> jax.Array:
    if angle.dtype != jnp.float32:
        return theirs(angle)
    return jax.lax.platform_dependent(angle, cpu=ours, default=theirs)


def _wave(angle: jax.Array, phase: float) -> jax.Array:
    """The sine of the angle and `phase` more turns."""
    with jax.enable_x64(True):
        wide = angle.astype(jnp.float64)
        parts = [_fraction(wide * piece) for piece in _PIECES]
        nearest_zero = _rounded(2 * sum(parts[1:], parts[0] + phase)) / 2
        # Summed again from there, the large parts cancel before the small ones can be lost.
        turns = sum(parts, phase - nearest_zero)
        turns = jnp.where(_fraction(nearest_zero) == 0, turns, -turns)
        square, result = turns * turns, _SERIES[0]
        for coefficient in _SERIES[1:]:
            result = result * square + coefficient
        return (turns * result).astype(jnp.float32)


def _fraction(turns: jax.Array) -> jax.Array:
    return turns - _rounded(turns)


def _rounded(value: jax.Array) -> jax.Array:
    return jax.lax.round(value, jax.lax.RoundingMethod.TO_NEAREST_EVEN)
