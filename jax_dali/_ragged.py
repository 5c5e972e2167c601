"""Samples of different sizes, in arrays of one size."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._constants import DType
from jax_dali._spec import STATIC, Shape, Spec

MAX_PADDED_BYTES = 1 << 33


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True, eq=False)
class Ragged:
    """Zero-padded `data` and the true `shapes`, of one sample or of a batch.

    Attributes:
        data: The samples, each at the start of every axis.
        shapes: int32, with one entry for each axis of a sample.
        layout: The names of a sample's axes, if it has any.
        sample_shape: The extents that all samples share, with `None` for those that vary.
    """

    data: Any
    shapes: Any
    layout: str = dataclasses.field(default="", metadata=STATIC)
    sample_shape: Shape | None = dataclasses.field(default=None, metadata=STATIC)

    def mask(self) -> jax.Array:
        """True where `data` is real, False where it is padding."""
        rank = self.shapes.shape[-1]
        shapes = jnp.expand_dims(self.shapes, range(-rank - 1, -1))
        return inside([shapes[..., axis] for axis in range(rank)], self.data.shape)

    def zeroed(self) -> Ragged:
        """With zeros in the padding, whatever was there."""
        zero = jnp.zeros((), self.data.dtype)
        return dataclasses.replace(self, data=jnp.where(self.mask(), self.data, zero))


def inside(extents: Sequence[Any], shape: tuple[int, ...]) -> jax.Array:
    """Which elements of an array of `shape` lie within `extents` along its last axes."""
    mask = jnp.ones(shape, bool)
    for axis, extent in enumerate(extents, len(shape) - len(extents)):
        mask &= jax.lax.broadcasted_iota(jnp.int32, shape, axis) < extent
    return mask


def unpadded(data: Any, extents: Iterable[Any]) -> Any:
    return data[tuple(map(slice, extents))]


def padded_shape(spec: Spec, largest: Iterable[int], batch_size: int) -> tuple[int, ...]:
    """Rounds the varying extents up to powers of two, so that few sizes are ever compiled."""
    largest = tuple(map(int, largest))
    shape = tuple(
        max(4, 1 << (extent - 1).bit_length()) if fixed is None else fixed
        for fixed, extent in zip(spec.shape, largest, strict=True)
    )
    size = batch_size * math.prod(shape) * spec.dtype.itemsize
    if size > MAX_PADDED_BYTES:
        raise MemoryError(
            f"padding {batch_size} samples to hold the extents {largest} takes "
            f"{size / 2**30:.0f} GiB, and the limit is {MAX_PADDED_BYTES >> 30} GiB; "
            "resize or crop them first, or use a smaller batch"
        )
    return shape


def aligned_zeros(shape: tuple[int, ...], dtype: DType) -> np.ndarray[Any, Any]:
    """JAX adopts an aligned array instead of copying it, so the padding is never touched."""
    size = math.prod(shape) * dtype.itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)
