"""Debug mode: the body itself runs for each sample, on concrete values."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, cast

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._errors import BadSampleError
from jax_dali._graph import Graph
from jax_dali._node import Batched, DataNode
from jax_dali._order import Order
from jax_dali._place import Numbering, Peers
from jax_dali._program import Device, Program
from jax_dali._sample import Debugger, current_sample
from jax_dali._schedule import Span
from jax_dali._source import batched
from jax_dali._spec import common_spec
from jax_dali._task import Task
from jax_dali._tracing import Traced, output_nodes
from jax_dali._window import Settings, Window

Number = tuple[int, ...]


class DebugProgram(Program):
    """When it is made, it runs one sample through every branch, to find readers and outputs."""

    def __init__(self, body: Callable[[], Any], settings: Settings) -> None:
        self.body, self.settings = body, settings
        self.resources: dict[tuple[int, ...], Any] = {}
        batch = _Batch(self, Span.of_step(0, settings.batch_size), {}, explores=True)
        nodes, tree = batch.run_first_good_sample()
        # A source may not be able to give the first batch twice.
        self._supplied = {0: batch.supplied}
        traced = Traced(Graph((), ()), tuple(x.spec for x in nodes), tree, tuple(batch.tasks))
        super().__init__(traced, dataclasses.replace(settings, orders=traced.orders))

    def inline(self, step: jax.Array) -> NoReturn:
        raise TypeError("a pipeline with debug=True runs eagerly, so not inside jax.jit")

    def start(self, span: Span, device: Device, for_run: bool) -> tuple[list[Batched], list[Any]]:
        batch = _Batch(self, span, self._supplied.pop(span.step, {}))
        with jax.default_device(device):
            rows = [batch.run(index)[0] for index in range(span.size)]
            return [_stacked(column) for column in zip(*rows, strict=True)], [0]


def _stacked(nodes: Sequence[DataNode]) -> Batched:
    samples = [np.asarray(node.exact().computed().value) for node in nodes]
    return batched("the body", samples, common_spec([x.spec for x in nodes]), len(nodes))


class _Lazy(dict[Any, Any]):
    def __init__(self, make: Callable[[Any], Any], known: Any = ()) -> None:
        super().__init__(known)
        self._make = make

    def __missing__(self, key: Any) -> Any:
        return self.setdefault(key, self._make(key))


class _Offered(BaseException):
    """Stops a sample that has reached the point where another needs its value."""


class _Batch:
    def __init__(
        self, program: DebugProgram, span: Span, supplied: dict[Any, Any], explores: bool = False
    ) -> None:
        self._program, self.span, self._explores = program, span, explores
        self.tasks: list[Task] = []
        self.supplied = _Lazy(
            lambda supply: supply(span.step, program.settings.batch_size), supplied
        )
        # By sample, and by the number of the exchange between samples.
        self.offers: dict[tuple[int, Number], Any] = {}

    def run_first_good_sample(self) -> tuple[list[DataNode], Any]:
        for index in range(self.span.size - 1):
            with contextlib.suppress(BadSampleError):
                return self.run(index)
        return self.run(self.span.size - 1)

    def run(self, index: int, until: Number | None = None) -> tuple[list[DataNode], Any]:
        settings = self._program.settings

        def locate(order: Order) -> Any:
            alone = dataclasses.replace(settings, orders=(order,))
            return (
                Window.of(self.span, alone).sample(jnp.int32(index), alone).placed().readers[order]
            )

        def receive(supply: Any) -> Any:
            return jax.tree.map(lambda array: array[index], self.supplied[supply])

        sample = Window.of(self.span, settings).sample(jnp.int32(index), settings)
        place = dataclasses.replace(
            sample.placed(),
            readers=_Lazy(locate, sample.placed().readers),
            supplied=_Lazy(receive),
            peers=_Replayed(self, index, until),
        )
        debugger = Debugger(Numbering(), self.tasks, self._program.resources, self._explores)
        with sample.running(place=place, debugger=debugger), jax.enable_x64(settings.x64):
            with jax.disable_jit():  # So that jitted helpers see concrete values too.
                outputs = self._program.body()
            return output_nodes(outputs)


class _Replayed(Peers):
    """To learn another sample's value, runs that sample's body as far as the same call."""

    def __init__(self, batch: _Batch, index: int, until: Number | None) -> None:
        self._batch, self._index, self._until = batch, index, until

    def gather(self, array: Any) -> jax.Array:
        """A sample that takes another branch adds zeros, as it does when compiled."""
        offers = self._exchange(array, range(self._batch.span.size))
        return jnp.stack([jnp.zeros_like(array) if x is None else x for x in offers])

    def pick(self, value: Any, index: jax.Array) -> Any:
        return self._exchange(value, [int(index)])[0]

    def _exchange(self, value: Any, samples: Sequence[int]) -> list[Any]:
        offers = self._batch.offers
        number = cast(Debugger, current_sample().debugger).numbering.next("exchange")
        offers[self._index, number] = value
        if number == self._until:
            raise _Offered
        for other in samples:
            if (other, number) not in offers:
                with contextlib.suppress(_Offered):
                    self._batch.run(other, until=number)
        return [offers.setdefault((other, number), None) for other in samples]
