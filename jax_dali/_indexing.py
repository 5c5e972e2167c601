"""`node[key]`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._layout import is_stated_image
from jax_dali._node import DataNode
from jax_dali._padded import Padded, compute, require
from jax_dali._spec import Spec
from jax_dali._subscripts import (
    WHOLE,
    NewAxis,
    is_static,
    nodes_in,
    parse_key,
    parts,
    run_of,
    with_arrays,
)
from jax_dali._task import Task, Work
from jax_dali.fn._crop import flipped
from jax_dali.fn._native_stage import apply_slice
from jax_dali.fn._slice_bounds import Bound, Slice


def index(node: DataNode, key: Any) -> Any:
    key = key if isinstance(key, tuple) else (key,)
    if any(isinstance(x, list | tuple) or getattr(x, "ndim", 0) for x in key):
        return _by_arrays(node, key)
    items = parse_key(node.spec, key)
    layout = _result_layout(node.spec, items)
    axes = [item for item in items if not isinstance(item, NewAxis)]
    if windows := _native_windows(node.spec, axes):
        node = _cut_natively(node, windows)
        axes = [WHOLE if axis in windows else item for axis, item in enumerate(axes)]
    if len(axes) == len(items) and all(map(_is_whole, axes)):
        return node
    kept = [item for item in items if isinstance(item, slice | NewAxis)]
    added = [axis for axis, item in enumerate(kept) if isinstance(item, NewAxis)]

    def subscript(x: Padded, *numbers: Padded) -> Padded:
        filled = list(enumerate(with_arrays(axes, [number.data for number in numbers])))
        for axis, item in reversed(filled):
            x = _sliced(x, axis, item) if isinstance(item, slice) else _picked(x, axis, item)
        extents = list(x.extents)
        for axis in added:
            extents.insert(axis, 1)
        return Padded(jnp.expand_dims(x.data, added), tuple(extents), layout, x.enum)

    return compute(subscript, node, *nodes_in(axes))


def _by_arrays(node: DataNode, key: tuple[Any, ...]) -> jax.Array:
    def plain(item: Any) -> Any:
        if isinstance(item, slice):
            return slice(*map(plain, parts(item)))
        if isinstance(item, DataNode | list | tuple):
            return DataNode(item).value
        return None if isinstance(item, NewAxis) else item

    return jnp.asarray(node)[tuple(map(plain, key))]


def _result_layout(spec: Spec, items: Sequence[Any]) -> str:
    names = [item.name for item in items if isinstance(item, NewAxis)]
    if any(names) and not all(names):
        raise ValueError("name every new axis, or none")
    if any(names) and spec.shape and not spec.layout:
        raise ValueError(f"a named new axis needs an input with a layout, but got {spec}")
    if not all(names):
        return ""
    own, layout = iter(spec.layout), ""
    for item in items:
        name = item.name if isinstance(item, NewAxis) else next(own, "")
        layout += name if isinstance(item, slice | NewAxis) else ""
    return layout


def _is_whole(item: Any, step: int = 1) -> bool:
    return is_static(*parts(item)) and item == slice(None, None, step)


def _picked(x: Padded, axis: int, at: Any) -> Padded:
    extent, room = x.extents[axis], x.data.shape[axis]
    within = (-extent <= at) & (at < extent)
    which = f"the index {at}" if is_static(at) else "an index"
    size = f" of extent {extent}" if is_static(extent) else ""
    message = f"{which} is out of range for axis {axis}{size}"
    if within is False or (is_static(extent) and not extent):
        raise IndexError(message)
    data = x.data if room else _resized(x.data, axis, 1)
    if is_static(at) and (at >= 0 or is_static(extent)):
        data = jax.lax.index_in_dim(data, min(at, data.shape[axis] - 1), axis, keepdims=False)
    else:
        data = jax.lax.dynamic_index_in_dim(data, at + extent * (at < 0), axis, keepdims=False)
    extents = (*x.extents[:axis], *x.extents[axis + 1 :])
    return x.replace(data=require(within, message, data), extents=extents)


def _sliced(x: Padded, axis: int, item: slice) -> Padded:
    if _is_whole(item):
        return x
    extent, room = x.extents[axis], x.data.shape[axis]
    run = run_of(item, extent)
    if is_static(*run):
        data = x.data[(*[slice(None)] * axis, item)]
    elif is_static(*parts(item)) and item.step > 0 and (item.start or 0) >= 0:
        # Counted from the front, the positions are the same in every sample.
        stop = item.stop if (item.stop or 0) >= 0 else None
        data = x.data[(*[slice(None)] * axis, slice(item.start, stop, item.step))]
    elif room:
        positions = run.start + run.step * jnp.arange(_most(item, room), dtype=np.int32)
        data = jnp.take(x.data, positions, axis, mode="clip")
    else:
        data = x.data
    if not is_static(run.length) and not data.shape[axis]:
        data = _resized(data, axis, 1)  # Operators may look at a ragged axis's first element.
    return x.replace(data=data, extents=(*x.extents[:axis], run.length, *x.extents[axis + 1 :]))


def _most(item: slice, room: int) -> int:
    """A bound on the slice's length, for any extent up to `room`."""
    if not is_static(item.step):
        return room
    if is_static(item.start) and item.start and item.start < 0 < item.step:
        room = min(room, -item.start)
    return -(-room // abs(item.step))


def _resized(data: jax.Array, axis: int, room: int) -> jax.Array:
    return jnp.zeros((*data.shape[:axis], room, *data.shape[axis + 1 :]), data.dtype)


def _native_windows(spec: Spec, axes: Sequence[Any]) -> dict[int, slice]:
    """The spatial slices that a native stage should cut, as it pads and decodes nothing more."""
    if not is_stated_image(spec):
        return {}
    windows = {
        axis: item
        for axis, (name, item) in enumerate(zip(spec.layout, axes, strict=True))
        if name in "DHW" and isinstance(item, slice) and not _is_whole(item)
        if is_static(item.step) and abs(item.step) == 1
    }
    return {} if spec.is_fixed and not nodes_in(list(windows.values())) else windows


def _cut_natively(image: DataNode, windows: dict[int, slice]) -> DataNode:
    cuts = {axis: item for axis, item in windows.items() if not _is_whole(item, step=-1)}
    if cuts:
        image = _cropped(image, cuts)
    reversed_axes = [image.layout[axis] for axis, item in windows.items() if item.step < 0]
    return flipped(image, *(name in reversed_axes for name in "DHW"))


def _cropped(image: DataNode, cuts: dict[int, slice]) -> DataNode:
    shape = list(image.spec.shape)
    for axis, item in cuts.items():
        fixed = shape[axis] is not None and is_static(*parts(item))
        shape[axis] = run_of(item, shape[axis]).length if fixed else None
    spec = image.spec.replace(shape=tuple(shape))

    def crop(image: DataNode, *numbers: DataNode) -> list[DataNode]:
        items = with_arrays(list(cuts.values()), [number.padded()[0] for number in numbers])
        extents, bounds = image.extents(), {}
        for axis, item in zip(cuts, items, strict=True):
            start, step, length = run_of(item, extents[axis])
            lowest = start if step > 0 else start + 1 - length
            bounds[axis] = Bound(lowest), Bound(length)
        chain = apply_slice(image, Slice(bounds, stop_is_length=True)).value
        return [DataNode.of(chain.changed(spec=spec), spec)]

    return Task("subscript", crop, (spec,), Work.NATIVE)(image, *nodes_in(list(cuts.values())))[0]
