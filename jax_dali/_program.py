"""The pure core: a traced body, as a host stage and a device stage."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali import _cuda
from jax_dali._chain import Chain
from jax_dali._compiled import Compiled, map_over_batch
from jax_dali._graph import Graph, Step, Value
from jax_dali._node import Batched, DataNode
from jax_dali._process import about_to_run
from jax_dali._ragged import Ragged
from jax_dali._sample import needs_bound
from jax_dali._schedule import Span
from jax_dali._spec import Spec
from jax_dali._task import Task, Work
from jax_dali._tracing import Traced
from jax_dali._window import Settings, Window

Device = Any


class Program:
    """An output's value is a batched array, a `Ragged`, or a `Launch` that is still to be run."""

    def __init__(self, traced: Traced, settings: Settings) -> None:
        self.traced, self.settings = traced, settings
        self._plans: dict[tuple[bool, ...], tuple[tuple[Value, ...], list[Compiled]]] = {}
        steps = traced.graph.steps
        wide = any(isinstance(x.action, Task) and x.action.needs_x64(x.specs) for x in steps)
        self._x64 = wide or settings.x64

    def inline(self, step: jax.Array) -> list[Batched]:
        """A batch's outputs, as part of the caller's own trace."""
        for spec in self.traced.specs:
            if not spec.is_fixed:
                raise needs_bound(spec)
        if self.settings.supplies:
            raise TypeError("a pipeline with an external_source cannot be called inside jax.jit")
        size = self.settings.batch_size
        cursors = jnp.stack([order.traced_cursor(step, size) for order in self.settings.walks])
        counts = jnp.stack([step, jnp.int32(size), jnp.int32(size)])
        window = Window(cursors, counts, jnp.arange(size, dtype=jnp.int32))
        return self._with_specs(
            map_over_batch(self._finished(for_run=False), self.settings, window, {}, None).outputs
        )

    def start(self, span: Span, device: Device, for_run: bool) -> tuple[list[Batched], list[Any]]:
        """Dispatches a batch. Returns its outputs as batched nodes, and each stage's statuses.

        With `for_run`, 64-bit values stay so, and padding may hold anything.
        """
        about_to_run()
        host = _host()
        outputs, stages = self._plan(device != host, _cuda.runs_kernels(device), for_run)
        window, statuses = Window.of(span, self.settings), []
        values: dict[Value, Any] = {}
        for stage, place in zip(stages, (host, device), strict=False):
            with jax.enable_x64(self._x64), jax.default_device(place), jax.set_mesh(None):
                inputs = jax.tree.map(_uncommitted, [values[value] for value in stage.inputs])
                result = stage.run(window, inputs, on_cpu=place.platform == "cpu")
            values.update(zip(stage.graph.outputs, result.outputs, strict=True))
            result.statuses.copy_to_host_async()
            statuses.append(result.statuses)
            window = window._replace(supplied=())
        return self._with_specs([values[value] for value in outputs]), statuses

    def files_of(self, span: Span, index: int) -> list[str]:
        """The names of the records that the readers gave one sample."""
        settings = dataclasses.replace(self.settings, supplies=())
        with Window.of(span, settings).sample(jnp.int32(index), settings).running():
            readers = dict.fromkeys(
                (x.dataset, int(x.run()[0].value)) for x in self.traced.tasks if x.dataset
            )
        return [dataset.name(record) for dataset, record in readers]

    def _with_specs(self, outputs: Sequence[Any]) -> list[Batched]:
        pairs = zip(outputs, self.traced.specs, strict=True)
        return [x if isinstance(x, Batched) else Batched(x, spec) for x, spec in pairs]

    def _plan(
        self, splits: bool, device_runs_kernels: bool, for_run: bool
    ) -> tuple[tuple[Value, ...], list[Compiled]]:
        key = splits, device_runs_kernels, for_run
        if key not in self._plans:
            graph = self._finished(for_run)
            first, *rest = graph.split(device_runs_kernels) if splits else [graph]
            stages = [Compiled(first, (), self.settings)]
            for second in rest:
                inputs = tuple(filter(set(second.reads).__contains__, first.outputs))
                stages.append(Compiled(second, inputs, self.settings))
            self._plans.setdefault(key, (graph.outputs, stages))
        return self._plans[key]

    def _finished(self, for_run: bool) -> Graph:
        """The graph, with a last step for each output."""
        graph = self.traced.graph
        last = [
            Step((value,), (Value(),), _finisher(spec, for_run), (spec,))
            for value, spec in zip(graph.outputs, self.traced.specs, strict=True)
        ]
        return Graph((*graph.steps, *last), tuple(step.outputs[0] for step in last))


def _host() -> Device:
    try:
        return jax.local_devices(backend="cpu")[0]
    except RuntimeError as error:
        raise RuntimeError("pipelines need JAX's CPU backend; add cpu to JAX_PLATFORMS") from error


def _uncommitted(array: Any) -> Any:
    """Through NumPy, which shares its memory, an array is free to go to the default device."""
    if not jnp.issubdtype(array.dtype, jax.dtypes.prng_key):
        return np.asarray(array)
    data = jnp.asarray(np.asarray(jax.random.key_data(array)))
    return jax.random.wrap_key_data(data, impl=jax.random.key_impl(array))


def _finisher(spec: Spec, for_run: bool) -> Any:
    if not spec.is_fixed:
        return Task(
            "output", functools.partial(_finish_ragged, zeroes=not for_run), (spec,), Work.HOST
        )
    if for_run:
        return Task("output", lambda node: [node.computed()], (spec,))
    return lambda array: [jnp.asarray(array)]


def _finish_ragged(node: DataNode, zeroes: bool) -> list[DataNode]:
    if isinstance(node.value, Chain):
        return [DataNode.of(node.value.launch(), node.spec)]
    ragged = Ragged(node.value.data, node.value.shapes, node.layout, node.spec.shape)
    return [DataNode.of(ragged.zeroed() if zeroes else ragged, node.spec)]
