"""The shape of a random operator's result, and filling it with draws."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from jax_dali._node import DataNode, Extents
from jax_dali._padded import Padded, compute, room_for
from jax_dali._ragged import Ragged
from jax_dali._spec import Shape
from jax_dali.fn._arguments import as_array, is_constant
from jax_dali.fn._draw import draw_key
from jax_dali.fn._encoded import shape_of
from jax_dali.fn._generator import Generator
from jax_dali.fn._node_arguments import checked

# On the CPU, XLA does not vectorise a costly formula along rows as short as an image's channels,
# which makes it five times slower. For few elements, that costs less than compiling the remedy.
_SHORT_ROW, _MANY = 16, 1024


def drawn(
    draw: Callable[..., jax.Array | Padded],
    parameters: Sequence[DataNode],
    shape_like: DataNode | None,
    shape: Any,
    seed: int | None,
    key: Any,
    *,
    wide: bool = False,
    costly: bool = False,
) -> DataNode:
    """Calls `draw(generator, *parameters)`. A `Padded` result describes only the axes it adds."""
    if shape_like is not None and shape is not None:
        raise ValueError("shape and an input to take the shape from exclude each other")
    if shape_like is None:
        known, sizes = _parsed(shape)
    else:  # An image that is used only for its shape is never decoded.
        known, sizes = shape_like.spec.shape, shape_of(shape_like, np.int32)
    # Inside a user's `jit`, only the input's own padding can tell how much room to make.
    padded = getattr(shape_like, "value", None)
    given_room = padded.data.shape if isinstance(padded, Ragged) else None

    def random(words: Padded, sizes: Padded, *parameters: Padded) -> Padded:
        extents = tuple(
            jnp.maximum(sizes.data[axis], 0) if n is None else n for axis, n in enumerate(known)
        )
        room = given_room or room_for(extents, np.float32)
        if costly and math.prod(room) >= _MANY and room[-1] < _SHORT_ROW:
            rows = Generator.over(words.data, *_with_long_rows(extents, room))
            return Padded(_stored(draw(rows, *parameters)).reshape(room), extents)
        result = draw(Generator.over(words.data, extents, room), *parameters)
        if isinstance(result, Padded):
            return result.replace(extents=(*extents, *result.extents))
        return Padded(result, extents)

    return compute(random, _key_words(draw_key(seed, key)), sizes, *parameters, wide=wide)


def _with_long_rows(extents: Extents, room: tuple[int, ...]) -> tuple[Extents, tuple[int, ...]]:
    """Merges the last axis that varies with all after it, which changes no element's index."""
    axis = max((i for i, n in enumerate(extents) if not isinstance(n, int)), default=0)
    return (*extents[:axis], math.prod(extents[axis:])), (*room[:axis], math.prod(room[axis:]))


def _stored(array: Any) -> jax.Array:
    """Keeps XLA from fusing the array into its users. JAX 0.10 drops a plain barrier too early."""

    def behind_a_branch(array: jax.Array) -> jax.Array:
        return lax.cond(lax.optimization_barrier(True), lambda x: x, jnp.zeros_like, array)

    return lax.platform_dependent(array, cpu=behind_a_branch, default=lambda x: x)


def _key_words(key: jax.Array) -> DataNode:
    if key.shape:
        raise ValueError(
            f"key must be one key, but got an array of shape {key.shape}; use jax.vmap"
        )
    return DataNode(jax.random.key_data(key)[-2:])


def _parsed(shape: Any) -> tuple[Shape, DataNode]:
    """The extents that are constant, and a vector of them all."""
    parts = shape if isinstance(shape, list | tuple) else () if shape is None else [shape]
    vectors = [as_array("shape", part).ravel() for part in parts]
    for vector in vectors:
        if vector.size and vector.dtype.kind not in "iu":
            raise TypeError(f"shape must hold integers, but got {shape!r}")
    known = tuple(n for v in vectors for n in (v.tolist() if is_constant(v) else [None] * len(v)))
    join = np.concatenate if is_constant(*vectors) else jnp.concatenate
    sizes = join([np.zeros(0, np.int32), *(vector.astype(np.int32) for vector in vectors)])
    return known, checked("shape", sizes, lambda n: n >= 0, "free of negative extents")
