"""The many ways to spell a slice, reduced to one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np

from jax_dali._node import DataNode
from jax_dali._spec import Spec
from jax_dali.fn._arguments import as_array, at_most_one, is_constant, numbers


class Bound(NamedTuple):
    """The coordinate `pixels + share * extent`."""

    pixels: Any = 0.0
    share: Any = 0.0


class Slice(NamedTuple):
    """For each sliced axis, a start, and a stop that is an end or a length."""

    bounds: dict[int, tuple[Bound, Bound]]
    stop_is_length: bool
    # For the start and the stop: whether DALI rounds `share * extent` to float32 before it rounds
    # to a pixel. That decides for shares such as 0.9 of 45.
    rounds_to_float32: tuple[bool, bool] = (False, False)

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
    if len(set(axis_names)) < len(axis_names):
        raise ValueError(f"axis_names={axis_names!r} names an axis twice")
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
    sliced = _sliced_axes(spec, axes, axis_names)
    by_name = all(node is None for node in inputs)
    if not by_name:
        named = _from_inputs(inputs, normalized, named)
    start = at_most_one(**{name: named.get(name) for name in ("start", "rel_start")})
    stop = at_most_one(
        **{name: named.get(name) for name in ("end", "rel_end", "shape", "rel_shape")}
    )
    count = len(sliced)
    starts = _bounds(start, named[start], count, by_name) if start else [Bound()] * count
    stops = _bounds(stop, named[stop], count, by_name) if stop else [Bound(share=1.0)] * count
    bounds = dict(zip(sliced, zip(starts, stops, strict=True), strict=True))
    in_float32 = by_name, by_name and (start, stop) != ("rel_start", "rel_shape")
    return Slice(bounds, stop in ("shape", "rel_shape"), in_float32)


def _sliced_axes(spec: Spec, axes: int | Sequence[int] | None, names: str | None) -> list[int]:
    at_most_one(axes=axes, axis_names=names or None)
    if names or (axes is None and spec.layout):
        return named_axes(spec, names or "WH")
    # Without a layout, DALI's default of "WH" stands for the axes (1, 0).
    return numbered_axes(len(spec.shape), (1, 0) if axes is None else axes)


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


def _bounds(name: str, value: Any, count: int, by_name: bool) -> list[Bound]:
    parts = value if isinstance(value, list | tuple) else [value]  # Constants stay constants.
    values = [x for part in parts for x in _coordinates(name, part)]
    if by_name and len(values) == 1:
        values *= count
    if len(values) != count:
        raise ValueError(f"{name} must have {count} numbers, one per axis, but has {len(values)}")
    for x in filter(is_constant, values):
        if not abs(x) < 1e9:
            raise ValueError(f"{name} must be from -1e9 to 1e9, but got {x!s}")
    if name.startswith("rel_"):
        return [Bound(share=x) for x in values]
    # DALI's named arguments are integers, to which it truncates a constant.
    return [Bound(np.trunc(x) if by_name and is_constant(x) else x) for x in values]


def _coordinates(name: str, value: Any) -> Any:
    """Integers stay so, as float32 skips some beyond 2**24, which is minutes of sound."""
    vector = as_array(name, value).ravel()
    if vector.dtype.kind not in "iu" or name.startswith("rel_"):
        return vector.astype(np.float32)
    return vector.astype(np.float64) if is_constant(vector) else vector
