"""Adds a native stage to an image."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from jax_dali import _native
from jax_dali._layout import NATIVE_AXES, image_layout
from jax_dali._node import DataNode
from jax_dali._spec import Spec
from jax_dali._stages import Effect, Kind, Stage, group, join
from jax_dali._task import Task, Work
from jax_dali.fn._arguments import is_constant
from jax_dali.fn._slice_bounds import Bound, Slice

T = TypeVar("T")

MAX_EXTENT = 2**24
_MAX_ELEMENTS = 2**31 - 1


def in_range(name: str, value: T, low: float = -np.inf, high: float = np.inf) -> T:
    """Checks a constant at the user's line. Native code checks a traced value for each sample."""
    if is_constant(value):
        array = np.asarray(value)
        if not (np.isfinite(array) & (low <= array) & (array <= high)).all():
            expected = f"from {low} to {high}" if np.isfinite(high) else "finite"
            raise ValueError(f"{name} must be {expected}, but got {value!s}")
    return value


def apply_stage(
    image: DataNode,
    kind: Kind,
    fields: Sequence[Any],
    extents: Mapping[str, int | None],
    *,
    size_is_traced: bool = False,
    effects: Effect = Effect.NONE,
    dtype: Any = None,
    layout: str | None = None,
) -> DataNode:
    """`extents` holds, for each axis that the stage changes, its size whatever the input's is.

    Where that is None, but the input's size and the arguments that matter are constant, native code
    works it out. It also checks the stage then, so that errors come at the user's line.
    """
    source_layout = image_layout(image.spec)
    known = dict(zip(source_layout, image.spec.shape, strict=True))
    code = [kind, *group(*fields)]
    if image.spec.is_fixed and not size_is_traced:
        # Zero is a valid value of every traced field that leaves the size alone.
        constants = join(x if is_constant(x) else np.zeros(np.shape(x)) for x in code).tolist()
        shape = _native.shape_after(constants, [known.get(axis, 1) or 0 for axis in NATIVE_AXES])
        extents = dict(zip(NATIVE_AXES, shape, strict=True))
    layout = layout or source_layout
    result = {"C": 1, **known, **extents}
    spec = Spec(tuple(result[axis] for axis in layout), dtype or image.dtype, layout)
    if math.prod(extent or 1 for extent in spec.shape) > _MAX_ELEMENTS:
        raise ValueError(f"the result would be {spec}, but the limit is {_MAX_ELEMENTS} elements")

    def extend(image: DataNode, code: DataNode) -> list[DataNode]:
        chain = image.as_chain(source_layout).then(Stage(code.value, effects), spec)
        return [DataNode.of(chain, spec)]

    return Task(kind.name.lower(), extend, (spec,), Work.NATIVE)(image, DataNode(join(code)))[0]


def apply_slice(image: DataNode, window: Slice) -> DataNode:
    """Slices spatial axes, within their bounds."""
    layout = image_layout(image.spec)
    bounds = {layout[axis]: pair for axis, pair in window.bounds.items()}
    whole = Bound(), Bound(share=1.0)
    fields = [x for axis in "DHW" for bound in bounds.get(axis, whole) for x in bound]
    extents = {layout[axis]: window.fixed_extent(axis) for axis in window.bounds}
    fields = [window.stop_is_length, *window.rounds_to_float32, *fields]
    return apply_stage(image, Kind.SLICE, fields, extents, size_is_traced=not window.is_constant)
