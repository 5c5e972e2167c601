"""Branching per sample."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._chain import Chain
from jax_dali._enum import Enum
from jax_dali._layout import DEFAULT_LAYOUTS
from jax_dali._node import DataNode, plain_array
from jax_dali._operator import for_caller
from jax_dali._sample import current_sample, is_tracing
from jax_dali._spec import Spec, common_spec
from jax_dali._stages import Stages
from jax_dali._task import Task, Work, as_node, branch_p, is_recording


def cond(
    condition: Any, if_true: Callable[..., Any], if_false: Callable[..., Any], *operands: Any
) -> Any:
    """For each sample, `if_true(*operands)` if `condition` is nonzero, or `if_false(*operands)`.

    The branches return the same structure, types and ranks; their sizes may differ. A sample
    neither pays for, nor fails in, the native stages of the branch that it does not take.

    >>> jax_dali.cond(1, fn.flip, lambda x: x, jnp.array([[1, 2]])).tolist()
    [[2, 1]]
    """
    return _switch(_scalar("condition", condition) != 0, [if_false, if_true], operands)


def switch(index: Any, branches: Sequence[Callable[..., Any]], *operands: Any) -> Any:
    """`branches[index](*operands)` for each sample, as `cond` does. The index is clamped."""
    index = _scalar("index", index)
    if not branches or jnp.issubdtype(index.dtype, jnp.floating):
        raise TypeError(
            f"expected an integer index and a branch, but got {index.dtype} and {branches}"
        )
    return _switch(jnp.clip(index.astype(jnp.int32), 0, len(branches) - 1), branches, operands)


def _scalar(name: str, value: Any) -> jax.Array:
    node = as_node(value)
    if not node.spec.is_fixed or np.prod(node.spec.fixed_shape) != 1:
        raise TypeError(f"{name} must be one number for each sample, but got {node.spec}")
    return node.array().reshape(())


def _switch(index: jax.Array, branches: Sequence[Callable[..., Any]], operands: Any) -> Any:
    index = index.astype(jnp.int32)
    if not is_tracing():
        return _take(int(index), branches, operands)
    results = [_branch(index, n, len(branches), f, operands) for n, f in enumerate(branches)]
    structures = [jax.tree.structure(result, _is_value) for result in results]
    if len(set(structures)) > 1:
        raise TypeError(f"the branches must return the same structure, but got {structures}")
    selected = jax.tree.map(lambda *cases: _select(index, cases), *results, is_leaf=_is_value)
    return for_caller(selected, tuple(jax.tree.leaves(results, _is_value)))


def _take(index: int, branches: Sequence[Callable[..., Any]], operands: Any) -> Any:
    sample = current_sample()
    if sample.debugger is None:
        return branches[index](*operands)
    results = {}
    for number, numbering in enumerate(sample.debugger.numbering.fork(len(branches))):
        if number == index or sample.debugger.explores:
            debugger, taken = (
                dataclasses.replace(sample.debugger, numbering=numbering),
                number == index,
            )
            # A branch that is not taken sees filler, and is run only to find its readers.
            faults = contextlib.suppress(*[] if taken else [Exception])
            with (
                sample.running(debugger=debugger, live=sample.live & taken, in_branch=True),
                faults,
            ):
                results[number] = branches[number](*operands)
    return results[index]


def _branch(
    index: jax.Array, number: int, count: int, function: Callable[..., Any], operands: Any
) -> Any:
    if not is_recording():
        sample = current_sample()
        with sample.running(live=sample.live & (index == number)):
            return function(*operands)
    branch_p.bind(index, branch=number, branches=count)
    result = function(*operands)
    branch_p.bind(index)
    return result


def _is_value(value: Any) -> bool:
    return isinstance(value, DataNode | Enum)


def _select(index: jax.Array, cases: Sequence[Any]) -> Any:
    if all(case is cases[0] for case in cases):
        return cases[0]
    if (
        all(isinstance(case, int | float | np.generic | np.ndarray | jax.Array) for case in cases)
        and len(set(map(jnp.shape, cases))) == 1
    ):
        dtype = jnp.result_type(*cases)
        return jax.lax.select_n(index, *(jnp.asarray(plain_array(x), dtype) for x in cases))
    nodes = list(map(as_node, cases))
    spec = common_spec([node.spec for node in nodes])

    def select(index: DataNode, *nodes: DataNode) -> list[DataNode]:
        merged = _one_chain(index.value, nodes, spec)
        return [DataNode.of(merged or _one_array(index.value, nodes, spec), spec)]

    work = Work.JNP if spec.is_fixed else Work.NATIVE
    (result,) = Task("select", select, (spec,), work)(DataNode(index), *nodes)
    result.origin = nodes[0].origin if len({node.origin for node in nodes}) == 1 else None
    return result


def _one_chain(index: jax.Array, nodes: Sequence[DataNode], spec: Spec) -> Chain | None:
    """Branches that only add native stages to one value need no selection of pixels."""
    if not any(isinstance(node.value, Chain) for node in nodes):
        return None
    layouts = [x.layout or DEFAULT_LAYOUTS.get(x.ndim, "") for x in nodes]
    chains = list(map(DataNode.as_chain, nodes, layouts))
    if set(layouts) != {spec.layout} or not all(map(chains[0].shares_source, chains)):
        return None
    return chains[0].changed(stages=Stages.select(index, [x.stages for x in chains]), spec=spec)


def _one_array(index: jax.Array, nodes: Sequence[DataNode], spec: Spec) -> Any:
    arrays, extents = zip(*(node.padded() for node in nodes), strict=True)
    shape = np.max([array.shape for array in arrays], axis=0)
    grown = [jnp.pad(x, [(0, n) for n in shape - x.shape]) if x.ndim else x for x in arrays]
    own = [
        jax.lax.select_n(index, *map(jnp.int32, axis)) if shared is None else shared
        for shared, *axis in zip(spec.shape, *extents, strict=True)
    ]
    return DataNode.from_padded(jax.lax.select_n(index, *grown), own, spec.layout).value
