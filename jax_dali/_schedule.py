"""Which places of the stream make up each batch."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from jax_dali._order import Order

LastBatch: TypeAlias = Literal["partial", "drop", "pad"]


class Span(NamedTuple):
    """A batch of `size` samples: `valid` of them from place `first` on, then the last again."""

    step: int
    first: int
    valid: int
    size: int

    @staticmethod
    def of_step(step: int, batch_size: int) -> Span:
        return Span(step, step * batch_size, batch_size, batch_size)


def endless(batch_size: int) -> Iterator[Span]:
    return (Span.of_step(step, batch_size) for step in itertools.count())


@dataclasses.dataclass(frozen=True)
class Epochs:
    """Batches that never span two epochs. `count=None` has no end."""

    order: Order
    batch_size: int
    last_batch: LastBatch
    count: int | None

    def batches_in(self, epoch: int) -> int:
        """With "drop" and "pad", all shards agree on it, so that no host waits for another."""
        length, shards = self.order.length, self.order.num_shards
        if self.last_batch == "drop":
            return length // shards // self.batch_size
        size = -(-length // shards) if self.last_batch == "pad" else len(self.order.epoch(epoch))
        return -(-size // self.batch_size)

    def partial_sizes(self) -> set[int]:
        if self.last_batch != "partial":
            return set()
        epochs = range(min(self.order.num_shards, self.count or self.order.num_shards))
        return {len(self.order.epoch(epoch)) % self.batch_size for epoch in epochs} - {0}

    def __len__(self) -> int:
        assert self.count is not None
        one_round = [self.batches_in(epoch) for epoch in range(self.order.num_shards)]
        rounds, rest = divmod(self.count, len(one_round))
        return rounds * sum(one_round) + sum(one_round[:rest])

    def __iter__(self) -> Iterator[Span]:
        steps = itertools.count()
        for epoch in itertools.islice(itertools.count(), self.count):
            places = self.order.epoch(epoch)
            for batch in range(self.batches_in(epoch)):
                taken = places[batch * self.batch_size :][: self.batch_size]
                size = len(taken) if self.last_batch == "partial" else self.batch_size
                yield Span(next(steps), taken[0] if taken else places[-1], len(taken), size)
