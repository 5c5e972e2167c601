"""A graph for one sample, mapped over a batch and compiled."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from jax_dali._call import reserve
from jax_dali._graph import Graph, Value
from jax_dali._node import Batched, DataNode
from jax_dali._place import BATCH_AXIS
from jax_dali._ragged import padded_shape
from jax_dali._spec import Spec
from jax_dali._tracing import no_mesh
from jax_dali._window import Settings, Window

Bounds = tuple[tuple[int, ...], ...]

# From about this size, malloc maps fresh pages for every array.
_LARGE_BYTES = 16 << 20


class Result(NamedTuple):
    outputs: list[Any]
    statuses: Any  # Each sample's first failure.
    padded: list[Batched]  # For each value that was padded: its spec, and its largest extents.


class Compiled:
    """The host stage or the device stage."""

    def __init__(self, graph: Graph, inputs: tuple[Value, ...], settings: Settings) -> None:
        self.graph, self.inputs, self._batch_size = graph, inputs, settings.batch_size

        @functools.partial(jax.jit, static_argnums=2)
        def mapped(window: Window, arrays: Sequence[Any], bounds: Bounds) -> Result:
            return map_over_batch(
                graph, settings, window, dict(zip(inputs, arrays, strict=True)), bounds
            )

        def jax_dali_stage(window: Window, arrays: Any, bounds: Bounds, memory: Any) -> Result:
            return mapped(window, arrays, bounds)

        self._mapped = mapped
        self._run = jax.jit(jax_dali_stage, static_argnums=2, donate_argnums=3, keep_unused=True)
        self._measure = jax.jit(lambda window, arrays: mapped(window, arrays, ()).padded)
        self._large_results: dict[Any, list[Any]] = {}
        self._pads = any(step.pads for step in graph.steps)

    def run(self, window: Window, arrays: Sequence[Any], on_cpu: bool) -> Result:
        """Padding follows this batch alone, so one huge sample slows no other batch."""
        bounds = self._bounds(self._measure(window, arrays)) if self._pads else ()
        while True:
            memory = self._memory(window, arrays, bounds) if on_cpu else []
            result: Result = self._run(window, arrays, bounds, memory)
            # A size that depends on a padded value is known only once that value fits.
            tried, bounds = bounds, self._bounds(result.padded)
            if tried == bounds:
                return result
            self._pads = True

    def _memory(self, window: Window, arrays: Sequence[Any], bounds: Bounds) -> list[jax.Array]:
        """Huge pages for XLA to write large results to. Faulting in small ones is 7x slower."""
        key = bounds, *(x.shape for x in jax.tree.leaves((window.supplied, arrays)))
        if key not in self._large_results:
            results = jax.tree.leaves(self._mapped.eval_shape(window, arrays, bounds))
            self._large_results[key] = [
                x for x in results if x.size * x.dtype.itemsize >= _LARGE_BYTES
            ]
        return [reserve(Spec(x.shape, x.dtype)) for x in self._large_results[key]]

    def _bounds(self, padded: Sequence[Batched]) -> Bounds:
        return tuple(padded_shape(x.spec, x.value.tolist(), self._batch_size) for x in padded)


def map_over_batch(
    graph: Graph, settings: Settings, window: Window, known: dict[Value, Any], bounds: Bounds | None
) -> Result:
    """Without `bounds`, nothing is padded and a bad sample fails the computation."""

    def one_sample(index: Any, window: Window, arrays: Sequence[Any]) -> Result:
        statuses: list[jax.Array] = []
        padded: list[tuple[Spec, jax.Array]] = []
        gathering = {"statuses": statuses, "padded": padded, "bounds": bounds}
        with window.sample(index, settings).running(**({} if bounds is None else gathering)):
            inputs = [DataNode.of(x.value, x.spec) if isinstance(x, Batched) else x for x in arrays]
            outputs = graph.evaluate(dict(zip(known, inputs, strict=True)))
        outputs = [Batched(x.value, x.spec) if isinstance(x, DataNode) else x for x in outputs]
        status = functools.reduce(lambda a, b: jnp.where(a, a, b), statuses, jnp.int32(0))
        return Result(outputs, status, [Batched(extents, spec) for spec, extents in padded])

    with jax.enable_x64(settings.x64), no_mesh():
        indices = jnp.arange(settings.batch_size, dtype=jnp.int32)
        mapped = jax.vmap(one_sample, (0, Window(None, None, 0), 0), axis_name=BATCH_AXIS)
        result = mapped(indices, window, list(known.values()))
        return result._replace(padded=jax.tree.map(lambda x: x.max(axis=0), result.padded))
