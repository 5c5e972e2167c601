"""Batches that Python code supplies, addressed by step."""

from __future__ import annotations

import copy
import inspect
import threading
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np

from jax_dali._node import Batched
from jax_dali._ragged import Ragged, aligned_zeros, padded_shape, unpadded
from jax_dali._sample import alone
from jax_dali._spec import Spec
from jax_dali._task import recording

Samples = Sequence[np.ndarray[Any, Any]] | np.ndarray[Any, Any]
Pack = Callable[[Sequence[Samples]], list[Batched]]


class Source:
    """A function that returns a batch for each of its outputs, given the step or nothing.

    The function may reuse its buffers, so each batch is copied before the next call.
    """

    def __init__(self, name: str, function: Callable[..., Any], outputs: int | None) -> None:
        self.name, self._function, self._outputs = name, function, outputs
        parameters = inspect.signature(function).parameters.values()
        self._takes_step = any(
            p.default is p.empty and p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)
            for p in parameters
        )
        self._lock = threading.Lock()
        self.first = copy.deepcopy(self._call(0))
        # Threads may ask out of order, but a function that keeps state is called in order.
        self._unread: dict[int, list[Batched] | Exception] = {}
        self._next_step = 0

    def take(self, step: int, pack: Pack) -> list[Batched]:
        with self._lock:
            while self._next_step <= step and (not self._takes_step or self._next_step == step):
                self._advance(pack)
            if self._takes_step and step not in self._unread:
                return pack(self._call(step))
            if step not in self._unread:
                raise ValueError(
                    f"{self.name} has already given step {step}; to repeat a step, "
                    "the source must take the step as its argument"
                )
            taken = self._unread.pop(step)
        if isinstance(taken, Exception):
            raise taken
        return taken

    def _advance(self, pack: Pack) -> None:
        step, outputs, self.first = self._next_step, self.first, []
        try:
            self._unread[step] = pack(outputs or self._call(step))
        except Exception as error:
            self._unread[step] = error
        self._next_step += 1

    def _call(self, step: int) -> list[Samples]:
        with jax.core.eval_context(), recording(False), alone():  # It may use JAX itself.
            returned = self._function(step) if self._takes_step else self._function()
        batches = [returned] if self._outputs is None else list(returned)
        if len(batches) != (self._outputs or 1):
            raise ValueError(f"{self.name} gave {len(batches)} outputs instead of {self._outputs}")
        return [_as_samples(batch) for batch in batches]


def _as_samples(batch: Any) -> Samples:
    if not isinstance(batch, list | tuple):
        return np.asarray(batch)
    return [np.frombuffer(x, np.uint8) if isinstance(x, bytes) else np.asarray(x) for x in batch]


def kinds_of(samples: Samples) -> list[Spec]:
    """The distinct shapes and types."""
    some = samples[:1] if isinstance(samples, np.ndarray) else samples
    return [Spec(*kind) for kind in dict.fromkeys((x.shape, x.dtype) for x in some)]


def batched(name: str, samples: Samples, spec: Spec, batch_size: int) -> Batched:
    """A copy of the samples, padded if they are ragged."""
    if len(samples) != batch_size:
        raise ValueError(f"{name} gave {len(samples)} samples, but batch_size is {batch_size}")
    for kind in kinds_of(samples):
        fits = all(n in (None, m) for n, m in zip(spec.shape, kind.shape, strict=False))
        if not fits or kind.dtype != spec.dtype or len(kind.shape) != len(spec.shape):
            raise ValueError(
                f"{name} gave a sample of {kind}, but its samples are {spec}; "
                "if an extent varies, put None for it in sample_shape"
            )
    if spec.is_fixed:
        data = aligned_zeros((batch_size, *spec.fixed_shape), spec.dtype)
        data[...] = samples
        return Batched(data, spec)
    shapes = np.array([sample.shape for sample in samples], np.int32)
    data = aligned_zeros((batch_size, *padded_shape(spec, shapes.max(0), batch_size)), spec.dtype)
    for padded, sample in zip(data, samples, strict=True):
        unpadded(padded, sample.shape)[...] = sample
    return Batched(Ragged(data, shapes, spec.layout, spec.shape), spec)
