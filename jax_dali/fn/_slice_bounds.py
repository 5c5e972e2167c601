"""The many ways to spell a slice, reduced to one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax.numpy as jnp

from jax_dali._node import DataNode
from jax_dali._spec import Spec
from jax_dali.fn._arguments import at_most_one, is_constant, number, numbers


class Bound(NamedTuple):
    """The coordinate `pixels + share * extent`."""

    pixels: Any = 0.0
    share: Any = 0.0


class Slice(NamedTuple):
    """For each sliced axis, a start, and a stop that is an end or a length."""

    bounds: dict[int, tuple[Bound, Bound]]
    stop_is_length: bool

    @property
    def is_constant(self) -> bool:
        return is_constant(*(x for pair in self.bounds.values() for bound in pair for x in bound))

    def fixed_extent(self, axis: int) -> int | None:
        """The result's extent, if neither the input's size nor a traced value changes it."""
        start, stop = self.bounds[axis]
        terms = [*stop] if self.stop_is_length else [*stop, *start]
        if not is_constant(*terms) or any(terms[1::2]) or any(x % 1 for x in terms):
            return None
        length = int(stop.pixels if self.stop_is_length else stop.pixels - start.pixels)
        if length < 0:
            raise ValueError(f"the slice of axis {axis} has the negative length {length}")
        return length


def named_axes(spec: Spec, axis_names: str) -> list[int]:
    for name in axis_names:
        if name not in spec.layout:
            raise ValueError(f"axis_names has {name!r}, but the input's layout is {spec.layout!r}")
    return [spec.layout.index(name) for name in axis_names]


def numbered_axes(rank: int, axes: int | Sequence[int]) -> list[int]:
    listed = [int(axis) for axis in numbers("axes", axes)]
    if not all(-rank <= axis < rank for axis in listed):
        raise ValueError(f"the axes {listed} are out of range for an input of {rank} axes")
    if len({axis % rank for axis in listed}) < len(listed):
        raise ValueError(f"the axes {listed} name an axis twice")
    return [axis % rank for axis in listed]


def parse_slice(
    spec: Spec,
    inputs: Sequence[DataNode | None],
    normalized: tuple[bool, bool],
    axes: int | Sequence[int] | None,
    axis_names: str | None,
    **named: Any,
) -> Slice:
    """`inputs` and `normalized` are about the positional anchor and shape."""
    if axis_names or axes is None:
        # Without a layout, DALI's default of "WH" stands for the axes (1, 0).
        by_name = axis_names or spec.layout
        sliced = (
            named_axes(spec, axis_names or "WH")
            if by_name
            else numbered_axes(len(spec.shape), (1, 0))
        )
    else:
        sliced = numbered_axes(len(spec.shape), axes)
    if any(node is not None for node in inputs):
        named = _from_inputs(inputs, normalized, named)
    start = at_most_one(**{name: named.get(name) for name in ("start", "rel_start")})
    stop = at_most_one(
        **{name: named.get(name) for name in ("end", "rel_end", "shape", "rel_shape")}
    )
    starts = _bounds(start, named[start], len(sliced)) if start else [Bound()] * len(sliced)
    stops = _bounds(stop, named[stop], len(sliced)) if stop else [Bound(share=1.0)] * len(sliced)
    bounds = dict(zip(sliced, zip(starts, stops, strict=True), strict=True))
    return Slice(bounds, stop in ("shape", "rel_shape"))


def _from_inputs(
    inputs: Sequence[DataNode | None], normalized: tuple[bool, bool], named: dict[str, Any]
) -> dict[str, Any]:
    if any(node is None for node in inputs) or any(x is not None for x in named.values()):
        raise ValueError(
            "give both the anchor and the shape as inputs, or use named arguments only"
        )
    return {
        f"rel_{name}" if relative and jnp.issubdtype(node.dtype, jnp.floating) else name: node
        for name, node, relative in zip(("start", "shape"), inputs, normalized, strict=True)
        if node is not None
    }


def _bounds(name: str, value: Any, count: int) -> list[Bound]:
    if isinstance(value, list | tuple):
        values = [number(name, each) for each in value]  # Constants stay constants.
    else:
        values = list(numbers(name, value))
    if len(values) != count:
        raise ValueError(f"{name} must have {count} numbers, one per axis, but has {len(values)}")
    return [Bound(share=x) if name.startswith("rel_") else Bound(pixels=x) for x in values]
