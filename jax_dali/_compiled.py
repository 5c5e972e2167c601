"""A graph for one sample, mapped over a batch and compiled."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._call import reserve
from jax_dali._graph import Graph, Value
from jax_dali._node import Batched, DataNode
from jax_dali._outliers import outliers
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
    padded: list[Batched]  # For each value that was padded: its spec, and each sample's extents.
    exchanges: list[None]  # One for each time that a sample looked at the others.


class Compiled:
    """The host stage or the device stage."""

    def __init__(self, graph: Graph, inputs: tuple[Value, ...], settings: Settings) -> None:
        self.graph, self.inputs, self._settings = graph, inputs, settings

        @functools.partial(jax.jit, static_argnums=2)
        def mapped(window: Window, arrays: Sequence[Any], bounds: Bounds) -> Result:
            known = dict(zip(inputs, arrays, strict=True))
            return map_over_batch(graph, settings, window, known, bounds)

        def jax_dali_stage(window: Window, arrays: Any, bounds: Bounds, memory: Any) -> Result:
            return mapped(window, arrays, bounds)

        def measure(window: Window, arrays: Any) -> Result:
            return mapped(window, arrays, ())._replace(outputs=[], statuses=None)

        self._mapped, self._measure = mapped, jax.jit(measure)
        self._run = jax.jit(jax_dali_stage, static_argnums=2, donate_argnums=3, keep_unused=True)
        self._large_results: dict[Any, list[Any]] = {}
        self._pads = any(step.pads for step in graph.steps)
        self._has_ragged_output = any(
            value in graph.outputs and not spec.is_fixed
            for step in graph.steps
            for value, spec in zip(step.outputs, getattr(step.action, "outputs", ()), strict=False)
        )

    def run(self, window: Window, arrays: Sequence[Any], on_cpu: bool) -> Result:
        """Padding follows this batch alone, so one huge sample slows no other batch."""
        if not self._pads:
            result = self._attempt(window, arrays, (), on_cpu)
            if not result.padded:
                return result
            self._pads = True
        measured: Result = self._measure(window, arrays)
        sizes = jax.tree.map(np.asarray, measured.padded)
        entangled = measured.exchanges or window.supplied or arrays or self._has_ragged_output
        apart = [] if entangled else outliers(sizes)

        def run_samples(indices: Any) -> Result:
            own = jax.tree.map(lambda x: x[indices[indices < len(x)]], sizes)
            part = window._replace(indices=indices)
            return self._until_it_fits(part, arrays, _bounds(own, len(indices)), on_cpu)

        # An index past the batch's end is skipped.
        rest = np.where(np.isin(window.indices, apart), len(window.indices), window.indices)
        result = run_samples(rest.astype(np.int32))._replace(padded=[])
        for index in apart:
            lone = run_samples(np.array([index], np.int32))._replace(padded=[])
            result = _with_sample(result, lone, np.int32(index))
        return result

    def _until_it_fits(self, window: Window, arrays: Any, bounds: Bounds, on_cpu: bool) -> Result:
        """A size that depends on a padded value is known only once that value fits."""
        while True:
            result = self._attempt(window, arrays, bounds, on_cpu)
            tried, bounds = bounds, _bounds(result.padded, len(window.indices))
            if tried == bounds:
                return result

    def _attempt(self, window: Window, arrays: Any, bounds: Bounds, on_cpu: bool) -> Result:
        return self._run(
            window, arrays, bounds, self._memory(window, arrays, bounds) if on_cpu else []
        )

    def _memory(self, window: Window, arrays: Sequence[Any], bounds: Bounds) -> list[jax.Array]:
        """Huge pages for XLA to write large results to. Faulting in small ones is 7x slower."""
        key = bounds, *(x.shape for x in jax.tree.leaves((window, arrays)))
        if key not in self._large_results:
            results = jax.tree.leaves(self._mapped.eval_shape(window, arrays, bounds))
            large = [x for x in results if x.size * x.dtype.itemsize >= _LARGE_BYTES]
            self._large_results[key] = large
        return [reserve(Spec(x.shape, x.dtype)) for x in self._large_results[key]]


def _bounds(padded: Sequence[Batched], samples: int) -> Bounds:
    largest = (np.asarray(x.value).max(axis=0, initial=0) for x in padded)
    return tuple(padded_shape(x.spec, n, samples) for x, n in zip(padded, largest, strict=True))


@functools.partial(jax.jit, donate_argnums=0)
def _with_sample(batch: Result, sample: Result, index: Any) -> Result:
    return jax.tree.map(lambda rows, row: rows.at[index].set(row[0]), batch, sample)


def map_over_batch(
    graph: Graph, settings: Settings, window: Window, known: dict[Value, Any], bounds: Bounds | None
) -> Result:
    """Without `bounds`, nothing is padded and a bad sample fails the computation."""

    def one_sample(window: Window, arrays: Sequence[Any]) -> Result:
        statuses: list[jax.Array] = []
        padded: list[tuple[Spec, jax.Array]] = []
        gathering = {"statuses": statuses, "padded": padded, "bounds": bounds}
        sample = window.sample(window.indices, settings)
        with sample.running(**({} if bounds is None else gathering)):
            inputs = [DataNode.of(x.value, x.spec) if isinstance(x, Batched) else x for x in arrays]
            outputs = graph.evaluate(dict(zip(known, inputs, strict=True)))
        return Result(
            [Batched(x.value, x.spec) if isinstance(x, DataNode) else x for x in outputs],
            functools.reduce(lambda a, b: jnp.where(a, a, b), statuses, jnp.int32(0)),
            [Batched(jnp.where(sample.live, extents, 0), spec) for spec, extents in padded],
            [None] * sample.placed().peers.exchanges,
        )

    with jax.enable_x64(settings.x64), no_mesh():
        mapped = jax.vmap(one_sample, (Window(None, None, 0, 0), 0), axis_name=BATCH_AXIS)
        return mapped(window, list(known.values()))
