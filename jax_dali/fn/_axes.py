"""Removing, adding and reordering axes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp

from jax_dali._chain import Chain
from jax_dali._layout import is_stated_image
from jax_dali._node import DataNode, Tensor
from jax_dali._operator import PerSample, operator
from jax_dali._padded import Padded, require
from jax_dali._printing import show_shape
from jax_dali._task import Task, in_body
from jax_dali.fn._arguments import at_most_one, is_constant
from jax_dali.fn._array_windows import resized
from jax_dali.fn._extents import checked_axes, checked_layout, compute_with, integers
from jax_dali.fn._repack import repacked
from jax_dali.fn._slice_bounds import named_axes, numbered_axes


@operator(sequences=True, volumes=True, enums=True)
def squeeze(
    data: Tensor,
    /,
    *,
    axes: PerSample[int | Sequence[int]] | None = None,
    axis_names: str | None = None,
) -> Tensor:
    """Removes axes of extent 1, or of any extent if the result is empty anyway.

    >>> fn.squeeze(jnp.zeros((1, 4, 1)), axes=-1).shape
    (1, 4)

    Args:
        axes: The axes to remove. Unlike DALI's, negative ones count from the back. If they differ
            from sample to sample, the result has no layout.
        axis_names: The same, by name.
    """
    if not at_most_one(axes=axes, axis_names=axis_names):
        raise ValueError("give the axes to remove, as axes or axis_names")
    listed = integers("axes", axes) if axis_names is None else named_axes(data.spec, axis_names)
    if not is_constant(*listed):
        return compute_with(_squeeze_per_sample, data, axes=listed)
    dropped = numbered_axes(data.ndim, listed)
    if any(data.spec.shape[axis] != 1 for axis in dropped):
        data = compute_with(_squeezable, data, axes=dropped)
    kept = [axis for axis in range(data.ndim) if axis not in dropped]
    return _rearranged(data, kept, _names(data.layout, kept))


@operator(sequences=True, volumes=True, enums=True)
def expand_dims(data: Tensor, /, *, axes: int | Sequence[int], new_axis_names: str = "") -> Tensor:
    """Adds axes of extent 1.

    >>> fn.expand_dims(jnp.zeros(4), axes=(0, 2)).shape
    (1, 4, 1)

    Args:
        axes: The new axes' places in the result. Unlike DALI's, they may count from the back.
        new_axis_names: A name for each. Without them, the result has no layout.
    """
    listed = integers("axes", axes)
    rank = data.ndim + len(listed)
    added = numbered_axes(rank, listed)
    if new_axis_names and len(new_axis_names) != len(added):
        raise ValueError(f"new_axis_names must name {len(added)} axes, but got {new_axis_names!r}")
    if new_axis_names and data.ndim and not data.layout:
        raise ValueError(
            f"new_axis_names needs an input with a layout, but got {data.spec}; "
            "state it with fn.reshape(x, layout=...)"
        )
    old = [axis for axis in range(rank) if axis not in added]
    names = dict(zip([*added, *old], new_axis_names + data.layout, strict=False))
    layout = "".join(names[axis] for axis in range(rank)) if len(names) == rank else ""
    return _rearranged(data, [old.index(a) if a in old else None for a in range(rank)], layout)


@operator(sequences=True, volumes=True, enums=True)
def transpose(
    data: Tensor,
    /,
    *,
    perm: Sequence[int] | None = None,
    transpose_layout: bool = True,
    output_layout: str | None = None,
) -> Tensor:
    """Reorders the axes.

    >>> fn.transpose(jnp.zeros((4, 6, 3)), perm=(2, 0, 1)).shape
    (3, 4, 6)

    Args:
        perm: For each axis of the result, the input's. The default reverses them.
        transpose_layout: Whether the names move with the axes, or stay in their places.
        output_layout: The names of the result's axes, instead.
    """
    order = list(reversed(range(data.ndim))) if perm is None else integers("perm", perm)
    if sorted(order) != list(range(data.ndim)):
        raise ValueError(f"perm must list each axis of {data.spec} once, but got {order}")
    if output_layout is None:
        output_layout = _names(data.layout, order) if transpose_layout else data.layout
    return _rearranged(data, order, checked_layout("output_layout", output_layout, data.ndim))


def _names(layout: str, axes: Sequence[int]) -> str:
    return layout and "".join(layout[axis] for axis in axes)


def _rearranged(data: DataNode, sources: Sequence[int | None], layout: str) -> DataNode:
    """`None` is a new axis, and an axis that is not among the sources has the extent 1."""
    old = data.spec
    spec = old.replace(shape=_taken(old.shape, sources), layout=layout)
    keeps_names = is_stated_image(old) and is_stated_image(spec)
    keeps_names = keeps_names and [old.layout.find(name) for name in layout] == [
        -1 if axis is None else axis for axis in sources
    ]
    in_pipeline = in_body() and not old.enum

    def rearrange(node: DataNode) -> list[DataNode]:
        # A chain writes any layout at no extra cost, and skips the padding of a ragged value.
        if keeps_names and (isinstance(node.value, Chain) or (in_pipeline and not old.is_fixed)):
            return [DataNode.of(node.as_chain(old.layout).changed(spec=spec), spec)]
        array, extents = node.padded()
        order = [axis for axis in sources if axis is not None]
        order += [axis for axis in range(node.ndim) if axis not in order]
        array = array.transpose(order).reshape(_taken(array.shape, sources))
        result = DataNode.from_padded(array, _taken(extents, sources), layout)
        return [DataNode.of(result.value, spec)]

    return Task("rearrange", rearrange, (spec,))(data)[0]


def _taken(extents: Sequence[Any], sources: Sequence[int | None]) -> tuple[Any, ...]:
    return tuple(1 if axis is None else extents[axis] for axis in sources)


def _squeezable(x: Padded, axes: Sequence[int]) -> Padded:
    extents = tuple(1 if axis in axes else n for axis, n in enumerate(x.extents))
    data = resized(x.data, [1 if axis in axes else n for axis, n in enumerate(x.data.shape)])
    message = f"the axes {list(axes)} of {show_shape(x.extents)} must have the extent 1"
    data = require(math.prod(extents) == math.prod(x.extents), message, data)
    return x.replace(data=data, extents=extents)


def _squeeze_per_sample(x: Padded, axes: Sequence[Any]) -> Padded:
    rank = x.data.ndim
    if len(axes) > rank:
        raise ValueError(f"axes has {len(axes)} numbers, but the input has {rank} axes")
    axes, data = checked_axes(axes, rank, x.data)
    dropped = jnp.isin(jnp.arange(rank, dtype=jnp.int32), jnp.array(axes, jnp.int32))
    kept = jnp.argsort(dropped, stable=True)[: rank - len(axes)].astype(jnp.int32)
    extents = tuple(jnp.array(x.extents, jnp.int32)[kept])
    message = "the axes to remove must have the extent 1"
    data = require(math.prod(extents) == math.prod(x.extents), message, data)
    return repacked(x.replace(data=data, layout=""), extents)
