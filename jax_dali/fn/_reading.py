"""What every reader shares: the order of its records, and reading them by index."""

from __future__ import annotations

import numpy as np

from jax_dali._call import Call
from jax_dali._chain import BYTES_LAYOUT, NO_EXTENTS, Chain
from jax_dali._dataset import Dataset
from jax_dali._keys import DEFAULT_SEED, checked_seed, stream_words
from jax_dali._node import DataNode
from jax_dali._order import Order
from jax_dali._sample import current_sample
from jax_dali._spec import Spec
from jax_dali._task import Task, Work

_INDEX = Spec((), np.dtype(np.int32))
_BYTES = Spec((None,), np.dtype(np.uint8))


def record_index(
    dataset: Dataset,
    order: Order,
    *,
    random_shuffle: bool,
    shuffle_after_epoch: bool,
    shuffle_after_epoch_seed: int | None,
    pad_last_batch: bool,
    seed: int | None,
) -> DataNode:
    """The index of the current sample's record."""
    seed = checked_seed(seed)
    if shuffle_after_epoch:
        if random_shuffle or order.stick_to_shard:
            raise ValueError("shuffle_after_epoch excludes random_shuffle and stick_to_shard")
        seed = DEFAULT_SEED if shuffle_after_epoch_seed is None else int(shuffle_after_epoch_seed)

    def locate() -> list[DataNode]:
        sample = current_sample()
        epoch, position = sample.placed().readers[order]
        if not (random_shuffle or shuffle_after_epoch):
            return [DataNode(position)]
        words = stream_words("shuffle", sample.placed().seed if seed is None else seed)
        call = Call("shuffle", (_INDEX,), (order.length, *words[:2]))
        return [DataNode(sample.call(call, epoch, position)[0])]

    return Task(
        "index",
        locate,
        (_INDEX,),
        Work.HOST,
        order=order,
        dataset=dataset,
        pads_last_batch=pad_last_batch,
    )()[0]


def read_bytes(dataset: Dataset, index: DataNode) -> DataNode:
    """A record, which stays out of XLA unless something other than a decoder needs it."""

    def read(index: DataNode) -> list[DataNode]:
        live = current_sample().live
        return [
            DataNode.of(Chain(index.value, NO_EXTENTS, live, BYTES_LAYOUT, _BYTES, dataset), _BYTES)
        ]

    return Task("read", read, (_BYTES,), Work.HOST)(index)[0]


def read_row(table: Dataset, spec: Spec, index: DataNode) -> DataNode:
    call = Call("read_record", (spec,), dataset=table)

    def read(index: DataNode) -> list[DataNode]:
        return [DataNode(current_sample().call(call, index.value)[0])]

    return Task("look up", read, (spec,), Work.HOST)(index)[0]
