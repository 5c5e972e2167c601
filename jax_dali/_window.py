"""A pipeline's settings, and how a batch's place in the stream reaches its samples."""

from __future__ import annotations

import dataclasses
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np

from jax_dali._order import ENDLESS, Order
from jax_dali._place import Place
from jax_dali._sample import Sample
from jax_dali._schedule import Span


@dataclasses.dataclass(frozen=True)
class Settings:
    batch_size: int
    seed: int
    threads: int
    orders: tuple[Order, ...]
    supplies: tuple[Any, ...]
    x64: bool  # JAX's mode when the body was traced; a prefetching thread would not inherit it.

    @property
    def walks(self) -> tuple[Order, ...]:
        return self.orders or (ENDLESS,)

    def epoch_order(self) -> Order:
        """The order that gives "an epoch" its meaning."""
        if not self.orders:
            raise ValueError("a pipeline without a reader has no epochs")
        if len(self.orders) > 1:
            raise ValueError(f"epochs need readers of one length and shard, but got {self.orders}")
        return self.orders[0]


class Window(NamedTuple):
    """A `Span`, as compiled code takes it."""

    cursors: Any  # One for each of `Settings.walks`.
    counts: Any  # int32: the step, the valid samples and the size.
    indices: Any  # int32: the samples of the batch to compute.
    supplied: Any = ()  # A list of `Batched` from each of `Settings.supplies`.

    @staticmethod
    def of(span: Span, settings: Settings) -> Window:
        cursors = np.stack([order.cursor(span.first) for order in settings.walks])
        counts = np.array([span.step, span.valid, span.size]).astype(np.int32)
        supplied = [supply(span.step, settings.batch_size) for supply in settings.supplies]
        return Window(cursors, counts, np.arange(settings.batch_size, dtype=np.int32), supplied)

    def sample(self, index: Any, settings: Settings) -> Sample:
        step, valid, size = self.counts
        ahead = jnp.clip(index, 0, jnp.maximum(valid - 1, 0))
        walks = zip(settings.walks, self.cursors, strict=True)
        readers = {order: order.locate(cursor, ahead) for order, cursor in walks}
        supplied = dict(zip(settings.supplies, self.supplied, strict=False))
        place = Place(
            settings.seed, step, index, size, settings.batch_size, valid, readers, supplied
        )
        return Sample(place, live=index < size, threads=settings.threads)
