"""Chains: a source and the native stages still to be applied to it, in one call."""

from __future__ import annotations

import dataclasses
from typing import Any, NamedTuple

import jax
import numpy as np

from jax_dali._call import Call
from jax_dali._constants import DALIDataType, DALIImageType
from jax_dali._dataset import Dataset
from jax_dali._errors import raise_if_failed
from jax_dali._layout import native_positions
from jax_dali._ragged import Ragged, aligned_zeros, padded_shape, unpadded
from jax_dali._sample import current_sample
from jax_dali._spec import STATIC, Spec
from jax_dali._stages import Stage, Stages

NO_EXTENTS = np.zeros(0, np.int32)

# Undecoded bytes pass for one row of pixels.
BYTES_LAYOUT = "W"


class Decoding(NamedTuple):
    color: DALIImageType
    dtype: DALIDataType
    upright: bool
    fast_idct: bool


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True, eq=False)
class Chain:
    """A value that has not been computed yet. See `native/image/chain_config.h`."""

    data: Any  # An array, or the index of a record of `dataset`.
    extents: Any  # Of the array, if it is padded.
    live: Any
    source_layout: str = dataclasses.field(metadata=STATIC)
    spec: Spec = dataclasses.field(metadata=STATIC)
    dataset: Dataset | None = dataclasses.field(default=None, metadata=STATIC)
    decoding: Decoding | None = dataclasses.field(default=None, metadata=STATIC)
    stages: Stages = dataclasses.field(default_factory=Stages)

    def changed(self, **changes: Any) -> Chain:
        return dataclasses.replace(self, live=current_sample().live, **changes)

    def then(self, stage: Stage, spec: Spec) -> Chain:
        stages = self.stages.then(stage)
        if self._reads_array and self.spec.is_fixed and not stages.one_pass:
            # A CUDA call is one pass, as its intermediates would need buffers from XLA.
            data = self.compute(self.spec.fixed_shape).data
            fresh = Chain(data, NO_EXTENTS, self.live, self.spec.layout, spec)
            return fresh.changed(stages=Stages().then(stage))
        return self.changed(stages=stages, spec=spec)

    def shares_source(self, other: Chain) -> bool:
        same = self.data is other.data and self.extents is other.extents
        return same and all(
            getattr(self, name) == getattr(other, name)
            for name in ("source_layout", "dataset", "decoding")
        )

    def measure(self) -> jax.Array:
        """The true extents. It reads headers, and decodes nothing."""
        return current_sample().call(self._call(None), *self._operands(), live=self.live)[1]

    def compute(self, shape: tuple[int, ...]) -> Ragged:
        """The value, padded to `shape`."""
        data, extents = current_sample().call(self._call(shape), *self._operands(), live=self.live)
        return Ragged(data, extents, self.spec.layout, self.spec.shape)

    @property
    def _reads_array(self) -> bool:
        return self.dataset is None and self.decoding is None

    def _operands(self) -> tuple[Any, ...]:
        return self.stages.program(), self.data, self.extents

    def _call(self, shape: tuple[int, ...] | None) -> Call:
        config = (
            *native_positions(self.source_layout),
            *native_positions(self.spec.layout or BYTES_LAYOUT),
            shape is None,
            self.decoding is not None,
            *(self.decoding or (0, 0, 0, 0)),
        )
        rank = len(self.spec.shape)
        results = Spec(shape or (0,) * rank, self.spec.dtype), Spec((rank,), np.dtype(np.int32))
        on_cuda = self._reads_array and shape is not None and self.stages.one_pass
        return Call("image_chain", results, tuple(map(int, config)), self.dataset, on_cuda)

    def launch(self) -> Launch:
        return Launch((self.live, *self._operands()), self._call(None), self._call(()), self.spec)


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True, eq=False)
class Launch:
    """A ragged chain that leaves XLA unfinished, so that no size of its result is ever compiled.

    Its methods take the first `count` samples of a batch.
    """

    operands: tuple[Any, ...]
    measuring: Call = dataclasses.field(metadata=STATIC)
    computing: Call = dataclasses.field(metadata=STATIC)
    spec: Spec = dataclasses.field(metadata=STATIC)

    def to_list(self, count: int, threads: int) -> list[np.ndarray[Any, Any]]:
        shapes = self._measure(count, threads)
        samples = [np.empty(shape, self.spec.dtype) for shape in shapes.tolist()]
        self._fill(samples, threads)
        return samples

    def to_ragged(self, count: int, threads: int) -> Ragged:
        shapes = self._measure(count, threads)
        shape = (count, *padded_shape(self.spec, shapes.max(axis=0), count))
        data = aligned_zeros(shape, self.spec.dtype)
        self._fill([unpadded(*pair) for pair in zip(data, shapes.tolist(), strict=True)], threads)
        return Ragged(data, shapes, self.spec.layout, self.spec.shape)

    def _first(self, count: int) -> list[Any]:
        return [np.asarray(operand)[:count] for operand in self.operands]

    def _measure(self, count: int, threads: int) -> Any:
        call = dataclasses.replace(self.measuring, threads=threads, raises=False)
        _, shapes, statuses = call.run(*self._first(count))
        raise_if_failed(statuses)
        return shapes

    def _fill(self, samples: list[Any], threads: int) -> None:
        shapes = np.empty((len(samples), len(self.spec.shape)), np.int32)
        statuses = np.empty(len(samples), np.int32)
        call = dataclasses.replace(self.computing, threads=threads, raises=False)
        call.fill(self._first(len(samples)), [samples, shapes, statuses])
        raise_if_failed(statuses)
