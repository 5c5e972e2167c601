"""`jax_dali.iterator`: a pipeline's batches, made ahead of the training loop."""

from __future__ import annotations

import functools
from concurrent.futures import Future
from typing import Any, Self, get_args

import jax
import jax.numpy as jnp

from jax_dali import _batches, _schedule
from jax_dali._prefetch import Prefetcher
from jax_dali._program import Program
from jax_dali._schedule import Epochs, LastBatch
from jax_dali.pipeline import Pipeline


class Iterator:
    """See `jax_dali.iterator`."""

    def __init__(self, program: Program, epochs: Epochs | None, sharding: Any, depth: int) -> None:
        self._program, self._epochs = program, epochs
        device = _batches.default_device()
        make = functools.partial(_batches.as_arrays, program, device=device, sharding=sharding)
        spans = _schedule.endless(program.settings.batch_size) if epochs is None else iter(epochs)
        self._batches = Prefetcher(make, spans, depth)
        if depth:
            self._batches.front()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        return self._batches.take().checked()

    def __len__(self) -> int:
        """The batches of all epochs, those already taken too."""
        if self._epochs is None:
            raise TypeError("an iterator has a length only if it is given epochs=")
        return len(self._epochs)

    def __bool__(self) -> bool:
        return True

    def peek(self) -> Any:
        """A copy of the batch that `next` will return."""
        return self.peek_async().result()

    def peek_async(self) -> Future[Any]:
        """A future of the batch that `next` will return. It fails as `next` would."""
        front = self._batches.front()
        peeked: Future[Any] = Future()
        peeked.set_running_or_notify_cancel()
        if front is None:
            peeked.set_exception(StopIteration())
        else:
            front.add_done_callback(functools.partial(_forward, peeked, self._program.settings.x64))
        return peeked

    @property
    def element_spec(self) -> Any:
        """The shapes and types of a full batch, with `None` for the axes that vary."""
        return _batches.element_spec(self._program)

    def close(self) -> None:
        """Ends the background work. Dropping the iterator does so too."""
        self._batches.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def iterator(
    pipe: Pipeline,
    *,
    epochs: int | None = None,
    last_batch: LastBatch = "partial",
    sharding: Any = None,
    prefetch: int = 2,
) -> Iterator:
    """Iterates over a pipeline's batches, which background threads make ahead of time.

    A bad sample raises `BadSampleError` at its own batch, and the next call gives the next batch.

    Args:
        pipe: What a `pipeline_def` function returned.
        epochs: How often to yield each sample; no batch then spans two epochs. With `None`, the
            batches are `pipe(0)`, `pipe(1)` and so on, without end.
        last_batch: Whether an epoch's last few samples make a smaller batch ("partial"), are left
            out ("drop"), or are followed by filler for which `fn.valid()` is False ("pad").
        sharding: Where to put each batch: a `jax.sharding.Sharding`, or a pytree of them.
        prefetch: How many batches to make ahead.
    """
    if not isinstance(pipe, Pipeline):
        raise TypeError(f"expected a Pipeline, but got {pipe!r}; call the pipeline_def function")
    if last_batch not in get_args(LastBatch):
        raise ValueError(f"last_batch must be one of {get_args(LastBatch)}, not {last_batch!r}")
    if not isinstance(prefetch, int) or prefetch < 0:
        raise ValueError(f"prefetch must be an integer of at least 0, but got {prefetch!r}")
    if epochs is None and last_batch != "partial":
        raise ValueError(
            f"last_batch={last_batch!r} needs epochs=, as otherwise batches span epochs"
        )
    plan = None if epochs is None else _plan(pipe.program, epochs, last_batch)
    _check_sharding(pipe.program, plan, sharding)
    return Iterator(pipe.program, plan, sharding, 0 if pipe.debug else prefetch)


def _plan(program: Program, epochs: int, last_batch: LastBatch) -> Epochs:
    if not hasattr(epochs, "__index__") or epochs < 0:
        raise ValueError(f"epochs must be None or an integer of at least 0, but got {epochs!r}")
    if last_batch == "pad" and not any(task.name == "valid" for task in program.traced.tasks):
        raise ValueError(
            'last_batch="pad" adds filler, so the pipeline must call fn.valid() to tell it apart'
        )
    plan = Epochs(
        program.settings.epoch_order(), program.settings.batch_size, last_batch, int(epochs)
    )
    if not plan.batches_in(0):
        raise ValueError(
            f'last_batch="drop" leaves nothing: an epoch has {len(plan.order.epoch(0))} samples, '
            f"and batch_size is {plan.batch_size}"
        )
    return plan


def _check_sharding(program: Program, plan: Epochs | None, sharding: Any) -> None:
    reader_shards = any(order.num_shards > 1 for order in program.settings.orders)
    if sharding is not None and reader_shards:
        raise ValueError("sharding= would shard the data twice; remove the reader's num_shards")
    if sharding is None and not reader_shards and jax.process_count() > 1:
        raise ValueError(
            "every process would get the same data; pass sharding=, or give the reader "
            "shard_id=jax.process_index() and num_shards=jax.process_count()"
        )
    partial = plan.partial_sizes() if plan is not None else set()
    for each in jax.tree.leaves(sharding):
        if not isinstance(each, jax.sharding.Sharding):
            raise TypeError(f"sharding must be such as jax.NamedSharding(mesh, spec), not {each!r}")
        ways = _batch_shards(each)
        if program.settings.batch_size % ways:
            raise ValueError(f"batch_size={program.settings.batch_size} does not divide by {ways}")
        if odd := [size for size in partial if size % ways]:
            raise ValueError(
                f"an epoch's last batch has {odd[0]} samples, which cannot be sharded {ways} ways; "
                'use last_batch="pad" or "drop"'
            )


def _batch_shards(sharding: jax.sharding.Sharding) -> int:
    """Into how many parts it cuts the batch axis."""
    count = sharding.num_devices
    rank = max(1, len(getattr(sharding, "spec", ())))
    return count // sharding.shard_shape((count,) * rank)[0]


def _forward(peeked: Future[Any], x64: bool, made: Future[_batches.Unchecked]) -> None:
    try:
        with jax.enable_x64(x64):  # The caller may donate or edit what it peeks at.
            peeked.set_result(jax.tree.map(jnp.copy, made.result().checked()))
    except BaseException as error:
        peeked.set_exception(error)
