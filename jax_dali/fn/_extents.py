"""Extents, axes and other integer arguments, each a Python int or a traced scalar."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._convert import is_float, saturate_cast
from jax_dali._node import DataNode
from jax_dali._padded import Padded, compute, require
from jax_dali.fn._arguments import as_array, is_constant
from jax_dali.fn._encoded import shape_of

_LARGEST = 2**31 - 1


def compute_with(
    function: Callable[..., Padded], *inputs: DataNode, wide: bool = False, **arguments: Any
) -> DataNode:
    """`compute`, with arguments that are pytrees of constants and traced values."""
    leaves, tree = jax.tree.flatten(arguments)
    traced = {place: leaf for place, leaf in enumerate(leaves) if not is_constant(leaf)}
    constants = {place: leaf for place, leaf in enumerate(leaves) if place not in traced}
    places, count = list(traced), len(inputs)

    @functools.wraps(function)
    def call(*values: Padded) -> Padded:
        given = constants | {n: x.data for n, x in zip(places, values[count:], strict=True)}
        return function(
            *values[:count], **jax.tree.unflatten(tree, [given[n] for n in sorted(given)])
        )

    return compute(call, *inputs, *map(DataNode, traced.values()), wide=wide)


def integers(name: str, value: Any, count: int | None = None) -> list[Any]:
    """Python ints and traced int32 scalars. If `count` is given, one stands for that many."""
    parts = value if isinstance(value, list | tuple) else [value]
    listed = [_integer(name, x) for part in parts for x in as_array(name, part).ravel()]
    if count is None or len(listed) == count:
        return listed
    if len(listed) != 1:
        raise ValueError(f"{name} must have {count} numbers or one, but has {len(listed)}")
    return listed * count


def _integer(name: str, value: Any) -> Any:
    if is_constant(value):
        if not abs(float(value)) <= _LARGEST or value != int(value):
            raise ValueError(f"{name} must hold integers that fit in int32, but got {value!s}")
        return int(value)
    if is_float(value.dtype):
        raise TypeError(f"{name} must hold integers, but got {value.dtype}; use fn.cast")
    return saturate_cast(value, jnp.int32)


def extents_of(node: DataNode) -> list[Any]:
    """As `integers` gives them. The value itself is neither decoded nor padded."""
    measured = (
        node.spec.shape if node.spec.is_fixed else integers("shape", shape_of(node, np.int32))
    )
    return [measured[axis] if n is None else n for axis, n in enumerate(node.spec.shape)]


def axis_number(axis: int, rank: int) -> int:
    (number,) = integers("axis", axis, 1)
    if not -rank <= number < rank:
        raise ValueError(f"axis={axis} is out of range for a result of {rank} axes")
    return number % rank


def checked_layout(name: str, layout: str, rank: int) -> str:
    if not isinstance(layout, str) or len(layout) not in (0, rank):
        raise ValueError(f"{name} must name the result's {rank} axes, but got {layout!r}")
    return layout


def checked_axes(axes: Sequence[Any], rank: int, value: jax.Array) -> tuple[list[Any], jax.Array]:
    """Within `compute`: per-sample axes, counted from the front, and `value` as `require` does."""
    counted = [axis % max(rank, 1) for axis in axes]
    in_range = all_of((-rank <= axis) & (axis < rank) for axis in axes)
    distinct = all_of(a != b for place, a in enumerate(counted) for b in counted[:place])
    message = f"axes must be distinct, and from {-rank} to {rank - 1}"
    return counted, require(in_range & distinct, message, value)


def all_of(conditions: Iterable[Any]) -> Any:
    return functools.reduce(lambda a, b: a & b, conditions, True)


def where(condition: Any, if_true: Any, if_false: Any) -> Any:
    """Keeps an extent a Python int if the condition is known."""
    if isinstance(condition, bool | np.bool_):
        return if_true if condition else if_false
    return jnp.where(condition, jnp.int32(if_true), jnp.int32(if_false))


def at_least(extent: Any, least: Any) -> Any:
    return where(extent < least, least, extent)


def at_most(extent: Any, most: Any) -> Any:
    return where(extent > most, most, extent)


def fill_as(values: Any, dtype: Any) -> jax.Array:
    """Converts as DALI does for padding: towards zero, and wrapping, so that -1 is uint8's 255."""
    if is_float(values.dtype) and dtype.kind in "iu":
        fill = jnp.asarray(values)
        wrapped = fill.astype(jnp.int32).astype(dtype)
        return jnp.where(abs(fill) < 2.0**31, wrapped, fill.astype(dtype))
    with np.errstate(over="ignore"):  # NumPy converts a constant, which JAX would narrow first.
        return jnp.asarray(values.astype(dtype))
