"""Batches that Python code supplies, addressed by step."""

from __future__ import annotations

import inspect
import threading
from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np

from jax_dali._node import DataNode
from jax_dali._ragged import Ragged, padded_shape, unpadded
from jax_dali._spec import Spec

Samples = Sequence[np.ndarray[Any, Any]] | np.ndarray[Any, Any]


class Source:
    """A function that returns a batch for each of its outputs, given the step or nothing."""

    def __init__(self, name: str, function: Callable[..., Any], outputs: int | None) -> None:
        self.name, self._function, self._outputs = name, function, outputs
        parameters = inspect.signature(function).parameters.values()
        self._takes_step = any(
            p.default is p.empty and p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)
            for p in parameters
        )
        self._lock = threading.Lock()
        # Threads may ask out of order, but a function that keeps state is called in order.
        self._unread: dict[int, list[Samples] | Exception] = {0: self._call(0)}
        self._calls = 1

    def peek(self) -> list[Samples]:
        """The first batch, before it is taken."""
        return cast(list[Samples], self._unread[0])

    def take(self, step: int) -> list[Samples]:
        with self._lock:
            if self._takes_step and step not in self._unread:
                return self._call(step)
            while self._calls <= step:
                try:
                    self._unread[self._calls] = self._call(self._calls)
                except Exception as error:
                    self._unread[self._calls] = error
                self._calls += 1
            if step not in self._unread:
                raise ValueError(
                    f"{self.name} has already given step {step}; to repeat a step, "
                    "the source must take the step as its argument"
                )
            taken = self._unread.pop(step)
        if isinstance(taken, Exception):
            raise taken
        return taken

    def _call(self, step: int) -> list[Samples]:
        returned = self._function(step) if self._takes_step else self._function()
        batches = [returned] if self._outputs is None else list(returned)
        if len(batches) != (self._outputs or 1):
            raise ValueError(f"{self.name} gave {len(batches)} outputs instead of {self._outputs}")
        return [_copied(batch) for batch in batches]


def _copied(batch: Any) -> Samples:
    """A source may reuse its buffers."""
    if not isinstance(batch, list | tuple):
        return np.array(batch, order="C")
    return [np.frombuffer(x, np.uint8) if isinstance(x, bytes) else np.array(x) for x in batch]


def batched_node(name: str, samples: Samples, spec: Spec, batch_size: int) -> DataNode:
    """A node whose arrays have a batch axis."""
    if len(samples) != batch_size:
        raise ValueError(f"{name} gave {len(samples)} samples, but batch_size is {batch_size}")
    for sample in samples[:1] if isinstance(samples, np.ndarray) else samples:
        fits = all(n in (None, m) for n, m in zip(spec.shape, sample.shape, strict=False))
        if not fits or sample.dtype != spec.dtype or sample.ndim != len(spec.shape):
            raise ValueError(
                f"{name} gave a sample of {Spec(sample.shape, sample.dtype)}, but its samples are "
                f"{spec}; if an extent varies, put None for it in sample_shape"
            )
    if spec.is_fixed:
        return DataNode.of(np.asarray(samples), spec)
    shapes = np.array([sample.shape for sample in samples], np.int32)
    data = np.zeros((batch_size, *padded_shape(spec, shapes.max(axis=0), batch_size)), spec.dtype)
    for padded, sample in zip(data, samples, strict=True):
        unpadded(padded, sample.shape)[...] = sample
    return DataNode.of(Ragged(data, shapes, spec.layout, spec.shape), spec)
