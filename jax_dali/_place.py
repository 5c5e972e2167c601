"""Where a sample stands in its pipeline, and how it sees the rest of its batch."""

from __future__ import annotations

import collections
import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp

from jax_dali._order import Order

# The name of the `vmap` axis along which a pipeline runs its samples.
BATCH_AXIS = "jax_dali_batch"


class Peers:
    """The samples of a batch. Every one of them must make the same calls, in the same order."""

    exchanges = 0

    def gather(self, array: Any) -> jax.Array:
        """Each sample's `array`, stacked."""
        self.exchanges += 1
        return jax.lax.all_gather(array, BATCH_AXIS)

    def pick(self, value: Any, index: jax.Array) -> Any:
        """The `value`, a pytree, of the sample at `index`."""
        return jax.tree.map(lambda x: jnp.take(self.gather(x), index, 0, mode="clip"), value)


@dataclasses.dataclass(frozen=True)
class Place:
    seed: int
    step: jax.Array
    index: jax.Array  # In the batch.
    batch_size: jax.Array  # Smaller than `max_batch_size` for a partial batch.
    max_batch_size: int
    valid_samples: jax.Array  # The rest of the batch is filler.
    # The epoch and position for each reader. The first also keys the random draws.
    readers: Mapping[Order, tuple[jax.Array, jax.Array]]
    # This sample's share of each `Task.supply`.
    supplied: Mapping[Any, Sequence[Any]]
    peers: Peers = dataclasses.field(default_factory=Peers)

    @property
    def valid(self) -> jax.Array:
        return self.index < self.valid_samples

    @property
    def epoch_and_position(self) -> tuple[jax.Array, jax.Array]:
        return next(iter(self.readers.values()))


class Numbering:
    """Numbers what a body does, so that no number depends on which branches a sample takes."""

    def __init__(self, path: tuple[int, ...] = ()) -> None:
        self._path = path
        self._counts: collections.Counter[str] = collections.Counter()

    def next(self, kind: str) -> tuple[int, ...]:
        self._counts[kind] += 1
        return *self._path, self._counts[kind] - 1

    def fork(self, branches: int) -> list[Numbering]:
        path = self.next("fork")
        return [Numbering((*path, branch)) for branch in range(branches)]
