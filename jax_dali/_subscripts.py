"""Reading the key of `node[key]`, and Python's rules for slices, for traced numbers too."""

from __future__ import annotations

import dataclasses
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._convert import saturate_cast
from jax_dali._node import DataNode
from jax_dali._padded import require
from jax_dali._spec import Spec
from jax_dali._task import as_node

WHOLE = slice(None, None, 1)

# No axis is longer, and a number within it can be negated in int32.
_LIMIT = 2**31 - 1


@dataclasses.dataclass(frozen=True)
class NewAxis:
    """In an index, `newaxis` adds an axis of extent 1, and `newaxis("C")` also names it."""

    name: str = ""

    def __call__(self, name: str | None = None) -> NewAxis:
        if name is not None and not (isinstance(name, str) and len(name) == 1):
            raise ValueError(f"an axis's name must be one character, but got {name!r}")
        return NewAxis(name or "")


newaxis = NewAxis()


def parse_key(spec: Spec, key: Sequence[Any]) -> list[Any]:
    """New axes, and an index or a slice for each axis of the input. Numbers are ints or nodes."""
    items = [_item(item) for item in key]
    ellipses = [i for i, item in enumerate(items) if item is ...]
    if len(ellipses) > 1:
        raise IndexError("an index can have only one ellipsis")
    count = sum(not isinstance(item, NewAxis) for item in items) - len(ellipses)
    if count > len(spec.shape):
        raise IndexError(f"{count} indices are too many for {spec}")
    at = ellipses[0] if ellipses else len(items)
    return [*items[:at], *[WHOLE] * (len(spec.shape) - count), *items[at + 1 :]]


def _item(item: Any) -> Any:
    if item is None:
        return newaxis
    if item is ... or isinstance(item, NewAxis):
        return item
    if not isinstance(item, slice):
        return _number(item)
    start, stop, step = (x if x is None else _number(x) for x in parts(item))
    if isinstance(step, int) and step == 0:
        raise ValueError("a slice's step must not be zero")
    return slice(start, stop, 1 if step is None else step)


def _number(value: Any) -> int | DataNode:
    if isinstance(value, DataNode | jax.core.Tracer):
        node = as_node(value)
        if node.ndim or node.dtype.kind not in "iu" or node.spec.enum:
            raise TypeError(f"an index must be one integer, but got {node.spec}")
        return node
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"an index must be an integer, a slice, ... or newaxis, but got {value!r}")
    return max(-_LIMIT, min(operator.index(value), _LIMIT))


def parts(item: Any) -> tuple[Any, ...]:
    return (item.start, item.stop, item.step) if isinstance(item, slice) else (item,)


def nodes_in(items: Sequence[Any]) -> list[DataNode]:
    return [x for item in items for x in parts(item) if isinstance(x, DataNode)]


def with_arrays(items: Sequence[Any], arrays: Sequence[jax.Array]) -> list[Any]:
    """The items, with int32 scalars in place of `nodes_in(items)`."""
    scalars = (jnp.maximum(saturate_cast(x, np.int32), -_LIMIT) for x in arrays)

    def fill(item: Any) -> Any:
        if isinstance(item, slice):
            return slice(*map(fill, parts(item)))
        return next(scalars) if isinstance(item, DataNode) else item

    return list(map(fill, items))


def is_static(*numbers: Any) -> bool:
    return all(x is None or isinstance(x, int) for x in numbers)


class Run(NamedTuple):
    """The positions `start + step * i` for `i` below `length`."""

    start: Any
    step: Any
    length: Any


def run_of(item: slice, extent: Any) -> Run:
    if is_static(*parts(item), extent):
        kept = range(extent)[item]
        return Run(kept.start, kept.step, len(kept))
    step = item.step
    if not is_static(step):
        step = require(step != 0, "a slice's step must not be zero", jnp.where(step == 0, 1, step))
    backwards = jnp.asarray(step < 0, np.int32)
    first, last = -backwards, extent - backwards

    def position(bound: Any, is_start: bool) -> Any:
        if bound is None:
            return jnp.where(backwards == is_start, last, first)
        return jnp.clip(jnp.where(bound < 0, bound + extent, bound), first, last)

    start = position(item.start, True)
    distance = (position(item.stop, False) - start) * (1 - 2 * backwards)
    length = jnp.maximum((distance - 1) // abs(step) + 1, 0)
    return Run(start.astype(np.int32), step, length.astype(np.int32))
