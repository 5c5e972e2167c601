"""Arguments that may differ from frame to frame, as those whose layout starts with F do."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import jax
import jax.numpy as jnp

from jax_dali._broadcast import aligned
from jax_dali._node import DataNode, Extents
from jax_dali._padded import Padded


def has_frames(value: DataNode | Padded) -> bool:
    return value.layout.startswith("F")


def frame_shape(name: str, node: DataNode) -> tuple[int, ...]:
    """The shape of an argument's value for one frame."""
    spec = node.spec.replace(shape=node.spec.shape[has_frames(node) :], layout="")
    if not spec.is_fixed:
        raise ValueError(f"{name} must have the same size in every sample, but got {node.spec}")
    return spec.fixed_shape


def for_each_frame(
    function: Callable[..., jax.Array], operands: Sequence[Padded]
) -> tuple[jax.Array, Extents]:
    """The result, and the extent of its frame axis if it has one. One frame stands for any."""
    arrays = [x.data for x in operands]
    framed = {i: x for i, x in enumerate(operands) if has_frames(x)}
    if not framed:
        return function(*arrays), ()
    numbers = [
        Padded(jnp.arange(len(x.data), dtype=jnp.int32), x.extents[:1]) for x in framed.values()
    ]
    indices, extents = aligned(numbers, "the numbers of frames")
    for i, index in zip(framed, jnp.broadcast_arrays(*indices), strict=True):
        arrays[i] = arrays[i] if len(framed) == 1 else _frames_at(arrays[i], index)
    axes = [0 if i in framed else None for i in range(len(arrays))]
    return jax.vmap(function, axes)(*arrays), extents


def _frames_at(data: jax.Array, index: jax.Array) -> jax.Array:
    if not len(data):  # A bad sample, unless `index` is empty too.
        return jnp.zeros(index.shape + data.shape[1:], data.dtype)
    return jnp.take(data, index, axis=0, mode="clip")
