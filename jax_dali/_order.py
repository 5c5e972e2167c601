"""Which sample of which epoch stands at each place in a pipeline's endless stream."""

from __future__ import annotations

import dataclasses
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

MAX_LENGTH = 2**31 - 1


@dataclasses.dataclass(frozen=True)
class Order:
    """A reader's walk through its epochs, before any shuffle.

    A place in the stream can pass 2^32, which JAX's default integers cannot hold, so it travels as
    a cursor: uint32 `divmod(place, period)`.
    """

    length: int
    shard_id: int = 0
    num_shards: int = 1
    stick_to_shard: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.shard_id < self.num_shards:
            raise ValueError(
                f"shard_id must be from 0 to num_shards - 1, "
                f"but got shard_id={self.shard_id} and num_shards={self.num_shards}"
            )
        if self.length < self.num_shards:
            raise ValueError(f"{self.length} samples cannot fill num_shards={self.num_shards}")

    def _start(self, shard: int) -> int:
        """Counts on past the last shard, into the next round of shards."""
        return self.length * shard // self.num_shards

    @property
    def period(self) -> int:
        return len(self.epoch(0)) if self.stick_to_shard else self.length

    def epoch(self, number: int) -> range:
        """The places in the stream that this epoch takes."""
        origin = self._start(self.shard_id)
        if self.stick_to_shard:
            size = self._start(self.shard_id + 1) - origin
            return range(number * size, (number + 1) * size)
        shard = self.shard_id + number
        return range(self._start(shard) - origin, self._start(shard + 1) - origin)

    def cursor(self, place: int) -> np.ndarray[Any, Any]:
        cycle, offset = divmod(place, self.period)
        return np.array([cycle % 2**32, offset], np.uint32)

    def traced_cursor(self, step: jax.Array, batch_size: int) -> jax.Array:
        """`cursor(step * batch_size)`, by doubling and adding."""
        whole, rest = (part.astype(jnp.uint32) for part in jnp.divmod(step, np.int32(self.period)))
        cycle = offset = jnp.uint32(0)
        for bit in f"{batch_size:b}":
            cycle, offset = self._carry(cycle + cycle, offset + offset)
            if bit == "1":
                cycle, offset = self._carry(cycle + whole, offset + rest)
        return jnp.stack([cycle, offset])

    def locate(self, cursor: jax.Array, ahead: jax.Array) -> tuple[jax.Array, jax.Array]:
        """The uint32 epoch and int32 position of the sample `ahead` places past `cursor`."""
        cycle, offset = self._carry(cursor[0], cursor[1] + ahead.astype(jnp.uint32))
        offset += np.uint32(self._start(self.shard_id))
        if self.num_shards > 1 and not self.stick_to_shard:
            cycle, offset = self._carry(cycle, offset)
            ends = np.array([self._start(shard + 1) for shard in range(self.num_shards)], np.uint32)
            shard = jnp.sum(ends <= offset, dtype=jnp.uint32)
            cycle = cycle * np.uint32(self.num_shards) + shard - np.uint32(self.shard_id)
        return cycle, offset.astype(jnp.int32)

    def _carry(self, cycle: jax.Array, offset: jax.Array) -> tuple[jax.Array, jax.Array]:
        period = np.uint32(self.period)
        return cycle + jax.lax.div(offset, period), jax.lax.rem(offset, period)


# For the random draws of a pipeline that has no reader.
ENDLESS = Order(MAX_LENGTH)
