"""Traces a body once, and flattens its jaxpr into a graph."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jax.extend import core

from jax_dali._enum import Enum
from jax_dali._graph import Graph, Step, Value
from jax_dali._node import DataNode
from jax_dali._order import Order
from jax_dali._place import Numbering
from jax_dali._sample import needs_place
from jax_dali._spec import Spec
from jax_dali._task import Task, as_node, branch_p, recording, task_p


@dataclasses.dataclass(frozen=True)
class Traced:
    graph: Graph
    specs: tuple[Spec, ...]
    tree: Any
    tasks: tuple[Task, ...]  # Unused ones too, so that dropping an output changes no other.

    @property
    def orders(self) -> tuple[Order, ...]:
        return tuple(dict.fromkeys(task.order for task in self.tasks if task.order))

    @property
    def supplies(self) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(task.supply for task in self.tasks if task.supply))


def output_nodes(outputs: Any) -> tuple[list[DataNode], Any]:
    leaves, tree = jax.tree.flatten(outputs, lambda x: isinstance(x, DataNode | Enum))
    if not leaves:
        raise ValueError("a pipeline's body must return at least one value")
    return [as_node(leaf) for leaf in leaves], tree


def no_mesh() -> Any:
    """A body describes one sample, which no mesh that the caller has set applies to."""
    return jax.sharding.use_abstract_mesh(jax.sharding.AbstractMesh((), ()))


def trace(body: Callable[[], Any]) -> Traced:
    specs: tuple[Spec, ...] = ()
    tree = None

    def values() -> list[Any]:
        nonlocal specs, tree
        nodes, tree = output_nodes(body())
        specs = tuple(node.spec for node in nodes)
        return [node.value for node in nodes]

    with recording(), no_mesh():
        jaxpr = jax.make_jaxpr(values)()
    flattener = _Flattener()
    outputs = flattener.inline(jaxpr, [])
    tasks = tuple(step.action for step in flattener.steps if isinstance(step.action, Task))
    return Traced(Graph(tuple(flattener.steps), tuple(outputs)).pruned(), specs, tree, tasks)


def _nested_tasks(equation: core.JaxprEqn) -> Iterator[Task]:
    for jaxpr in core.jaxprs_in_params(equation.params):
        for inner in jaxpr.eqns:
            if inner.primitive is task_p:
                yield inner.params["task"]
            yield from _nested_tasks(inner)


class _Scope(NamedTuple):
    """The branch that is being flattened."""

    condition: Value | None
    numbering: Numbering


class _Flattener:
    """Every sample goes through every branch, as under `vmap`, but skips its native work."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._scopes = [_Scope(None, Numbering())]
        self._forks: dict[int, list[Numbering]] = {}  # The latest, at each depth.

    def inline(self, closed: Any, inputs: Sequence[Value]) -> list[Value]:
        jaxpr = closed.jaxpr
        values = dict(zip(jaxpr.constvars, map(_constant, closed.consts), strict=True))
        values.update(zip(jaxpr.invars, inputs, strict=True))

        def read(atom: Any) -> Value:
            return _constant(atom.val) if isinstance(atom, core.Literal) else values[atom]

        for equation in jaxpr.eqns:
            outputs = self._equation(equation, tuple(map(read, equation.invars)))
            values.update(zip(equation.outvars, outputs, strict=True))
        return list(map(read, jaxpr.outvars))

    def _equation(self, equation: core.JaxprEqn, inputs: tuple[Value, ...]) -> Sequence[Value]:
        primitive, params, count = equation.primitive, equation.params, len(equation.outvars)
        if primitive is task_p:
            task, (condition, numbering) = params["task"], self._scopes[-1]
            number = numbering.next("draw") if task.draws else ()
            details = {"specs": params["inputs"], "draw_number": number, "condition": condition}
            return self._add(task, inputs, count, **details)
        if primitive is branch_p:
            self._enter(*inputs, **params) if params else self._leave()
            return []
        if primitive is core.primitives.jit_p:
            return self.inline(params["jaxpr"], inputs)
        tasks = list(_nested_tasks(equation))
        if primitive is core.primitives.cond_p and tasks:
            return self._lax_cond(params["branches"], *inputs)
        if any(task.draws or task.order for task in tasks):
            raise needs_place()
        return self._add(_binder(equation), inputs, count, has_effects=bool(equation.effects))

    def _enter(self, index: Value, *, branch: int, branches: int) -> None:
        outer, depth = self._scopes[-1], len(self._scopes)
        if branch == 0:
            self._forks[depth] = outer.numbering.fork(branches)
        operands = outer.condition or Value(np.True_), index, Value(np.int32(branch))
        (taken,) = self._add(lambda outer, index, n: [outer & (index == n)], operands, 1)
        self._scopes.append(_Scope(taken, self._forks[depth][branch]))

    def _leave(self) -> None:
        self._scopes.pop()

    def _lax_cond(self, branches: Sequence[Any], index: Value, *operands: Value) -> list[Value]:
        results = []
        for number, branch in enumerate(branches):
            self._enter(index, branch=number, branches=len(branches))
            results.append(self.inline(branch, operands))
            self._leave()
        return [self._add(_select, (index, *cases), 1)[0] for cases in zip(*results, strict=True)]

    def _add(self, action: Any, inputs: Sequence[Value], count: int, **details: Any) -> list[Value]:
        outputs = [Value() for _ in range(count)]
        self.steps.append(Step(tuple(inputs), tuple(outputs), action, **details))
        return outputs


def _constant(value: Any) -> Value:
    """The body's caller may change a NumPy array before the pipeline is compiled."""
    return Value(np.array(value) if isinstance(value, np.ndarray) and value.ndim else value)


def _select(index: Any, *cases: Any) -> list[Any]:
    return [jax.lax.select_n(index, *cases)]


def _binder(equation: core.JaxprEqn) -> Callable[..., Sequence[Any]]:
    primitive = equation.primitive

    def bind(*inputs: Any) -> Any:
        with equation.ctx.manager:
            outputs = primitive.bind(*inputs, **primitive.get_bind_params(equation.params))
        return outputs if primitive.multiple_results else [outputs]

    return bind
