"""A body as a flat list of steps: tasks and plain JAX equations."""

from __future__ import annotations

import collections
import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import jax.numpy as jnp

from jax_dali._layout import DEFAULT_LAYOUTS
from jax_dali._node import DataNode
from jax_dali._sample import current_sample
from jax_dali._spec import Spec
from jax_dali._task import Task, Work


@dataclasses.dataclass(frozen=True, eq=False)
class Value:
    """Names a step's result, or holds a constant."""

    constant: Any = None


@dataclasses.dataclass(frozen=True, eq=False)
class Step:
    inputs: tuple[Value, ...]
    outputs: tuple[Value, ...]
    # A task and how the body saw its inputs, or a function of plain arrays.
    action: Task | Callable[..., Sequence[Any]]
    specs: tuple[Spec, ...] = ()
    draw_number: tuple[int, ...] = ()
    # The bool that says whether a sample takes the branch that holds this step.
    condition: Value | None = None
    has_effects: bool = False

    @property
    def reads(self) -> tuple[Value, ...]:
        return (*self.inputs, self.condition) if self.condition else self.inputs

    @property
    def all_specs(self) -> tuple[Spec, ...]:
        return (*self.specs, *self.action.outputs) if isinstance(self.action, Task) else ()

    @property
    def pads(self) -> bool:
        """Whether it may bring a ragged value into XLA."""
        jnp_task = isinstance(self.action, Task) and self.action.work is Work.JNP
        return jnp_task and not all(spec.is_fixed for spec in self.all_specs)

    def needs_host(self, device_runs_kernels: bool) -> bool:
        if not isinstance(self.action, Task):
            return False
        if self.action.work is Work.HOST or not all(spec.is_fixed for spec in self.all_specs):
            return True
        return self.action.work is Work.NATIVE and not device_runs_kernels


@dataclasses.dataclass(frozen=True)
class Graph:
    steps: tuple[Step, ...]
    outputs: tuple[Value, ...]

    @property
    def reads(self) -> list[Value]:
        return [value for step in self.steps for value in step.reads]

    def pruned(self) -> Graph:
        needed = self._with_ancestors(lambda step: step.has_effects, self.outputs)
        return Graph(needed, self.outputs)

    def split(self, device_runs_kernels: bool) -> tuple[Graph, Graph]:
        """What must run on the host, with outputs for all that needs it, and the rest."""
        host = self._with_ancestors(lambda step: step.needs_host(device_runs_kernels), ())
        on_host = set(host)
        device = tuple(step for step in self.steps if step not in on_host)
        wanted = {*self.outputs, *Graph(device, ()).reads}
        return Graph(host, _among(host, wanted)), Graph(device, _among(device, {*self.outputs}))

    def _with_ancestors(
        self, is_root: Callable[[Step], bool], values: Iterable[Value]
    ) -> tuple[Step, ...]:
        wanted, kept = set(values), []
        for step in reversed(self.steps):
            if is_root(step) or not wanted.isdisjoint(step.outputs):
                kept.append(step)
                wanted.update(step.reads)
        return tuple(reversed(kept))

    def evaluate(self, known: Mapping[Value, Any]) -> list[Any]:
        """Runs the steps for the current sample. Outputs are plain arrays or nodes."""
        results = dict(known)
        uses = collections.Counter([*self.reads, *self.outputs])
        padded = {value for step in self.steps if step.pads for value in step.inputs}

        def read(value: Value) -> Any:
            return results.get(value, value.constant)

        for step in self.steps:
            live = current_sample().live
            live = live & read(step.condition) if step.condition else live
            with current_sample().running(
                live=live, draw_number=step.draw_number, in_branch=bool(step.condition)
            ):
                outputs = _run(step, map(read, step.inputs))
                for value, output in zip(step.outputs, outputs, strict=True):
                    # A chain grows as long as nothing else needs what it has so far.
                    shared = uses[value] > 1
                    results[value] = _settled(output, value in padded) if shared else output
        return [_settled(read(value), False) for value in self.outputs]


def _among(steps: Sequence[Step], wanted: set[Value]) -> tuple[Value, ...]:
    return tuple(value for step in steps for value in step.outputs if value in wanted)


def _run(step: Step, inputs: Iterable[Any]) -> Sequence[Any]:
    if isinstance(step.action, Task):
        return step.action.run(*map(_seen_as, inputs, step.specs))
    return step.action(*map(_plain, inputs))


def _settled(value: Any, may_pad: bool) -> Any:
    ready = isinstance(value, DataNode) and (may_pad or value.spec.is_fixed)
    return value.computed() if ready else value


def _plain(value: Any) -> Any:
    return value.array() if isinstance(value, DataNode) else value


def _seen_as(value: Any, spec: Spec) -> DataNode:
    """A body may take a node's plain array and hand it back under another layout or type."""
    if isinstance(value, DataNode):
        implied = spec.replace(layout=spec.layout or DEFAULT_LAYOUTS.get(len(spec.shape), ""))
        if value.spec in (spec, implied):
            return DataNode.of(value.value, spec)
    return DataNode.of(jnp.asarray(_plain(value)), spec)
