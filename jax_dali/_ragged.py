"""Samples of different sizes, in arrays of one size."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Iterable, Sequence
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
        return self._zeroed(jnp.ones(self.data.shape, bool))

    def zeroed(self) -> Ragged:
        """With zeros in the padding, whatever was there."""
        return dataclasses.replace(self, data=self._zeroed(self.data))

    def _zeroed(self, data: Any) -> jax.Array:
        shared = self.sample_shape or ()

        def one_sample(data: jax.Array, shapes: jax.Array) -> jax.Array:
            # A masked bad sample is empty even if no extent is meant to vary.
            fixed = shared if None in shared else (None,) * data.ndim
            return filled([shapes[i] if n is None else n for i, n in enumerate(fixed)], data, 0)

        function: Callable[..., jax.Array] = one_sample
        for _ in self.shapes.shape[:-1]:
            function = jax.vmap(function)
        return function(jnp.asarray(data), self.shapes)


def filled(extents: Sequence[Any], data: jax.Array, fill: Any) -> jax.Array:
    """`data` within the extents, and `fill`, which broadcasts, beyond them."""
    return selected([(0, extent) for extent in extents], data, fill)


def selected(spans: Sequence[tuple[Any, Any]], data: jax.Array, fill: Any) -> jax.Array:
    """`data` from each axis's start to its stop, and `fill`, which broadcasts, around that."""
    partial = [
        axis
        for axis, (start, stop) in enumerate(spans)
        if not (isinstance(start + stop, int) and start <= 0 and stop >= data.shape[axis])
    ]
    if not partial or not data.size:
        return data
    rows = as_rows(data, partial[-1])
    mask = jnp.ones(rows.shape, bool)
    for axis in partial:
        room, block = data.shape[axis], rows.shape[axis] // data.shape[axis]
        start, stop = (jnp.clip(jnp.int32(x), 0, room) * block for x in spans[axis])
        index = jax.lax.broadcasted_iota(jnp.int32, rows.shape, axis)
        mask &= (start <= index) & (index < stop)
    around = jnp.broadcast_to(jnp.asarray(fill, data.dtype), data.shape)
    return jnp.where(mask, rows, as_rows(around, partial[-1])).reshape(data.shape)


def as_rows(data: jax.Array, axis: int) -> jax.Array:
    """Merges the axes from `axis` on. XLA's loops are four times slower over a short last axis."""
    return data.reshape(*data.shape[:axis], math.prod(data.shape[axis:]))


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
