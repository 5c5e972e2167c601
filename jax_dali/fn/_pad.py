"""Padding samples at their ends."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from jax_dali._node import Tensor
from jax_dali._operator import PerSample, operator
from jax_dali._padded import Padded, require, room_for
from jax_dali._ragged import filled
from jax_dali._sample import current_sample, is_tracing
from jax_dali.fn._arguments import as_array, at_most_one, is_constant
from jax_dali.fn._array_windows import resized
from jax_dali.fn._extents import (
    all_of,
    at_least,
    checked_axes,
    compute_with,
    fill_as,
    integers,
    where,
)
from jax_dali.fn._slice_bounds import named_axes, numbered_axes


@operator
def pad(
    data: Tensor,
    /,
    *,
    axes: PerSample[int | Sequence[int]] | None = None,
    axis_names: str | None = None,
    shape: PerSample[int | Sequence[Any]] = -1,
    align: PerSample[int | Sequence[Any]] = 1,
    fill_value: PerSample[float] = 0.0,
) -> Tensor:
    """Pads the ends of axes, by default to match the largest sample of the batch.

    Nothing is cut off, so the result is ragged if the input is. For a fixed size, use `to_ragged`,
    or `slice` with `out_of_bounds_policy="pad"`.

    >>> fn.pad(jnp.array([1, 2, 3]), align=4, fill_value=-1).tolist()
    [1, 2, 3, -1]

    Args:
        axes: The axes to pad. The default is all.
        axis_names: The same, by name.
        shape: The least extent, for all those axes or for each. If it is not positive, it is the
            batch's largest, and the result depends on the other samples.
        align: What the extent is then rounded up to a multiple of, for all those axes or for each.
        fill_value: The padding.
    """
    at_most_one(axes=axes, axis_names=axis_names)
    listed = named_axes(data.spec, axis_names or "") if axes is None else integers("axes", axes)
    if is_constant(*listed):
        listed = numbered_axes(data.ndim, listed or range(data.ndim))
    fill = as_array("fill_value", fill_value)
    if fill.size != 1:
        raise ValueError(f"fill_value must be one number, but got {fill.size}")
    least = integers("shape", shape, len(listed))
    multiples = integers("align", align, len(listed))
    return compute_with(
        _pad, data, axes=listed, least=least, align=multiples, fill=fill.reshape(())
    )


def _pad(x: Padded, axes: list[Any], least: list[Any], align: list[Any], fill: Any) -> Padded:
    axes, data = checked_axes(axes, x.data.ndim, x.data)
    data = require(all_of(n > 0 for n in align), "align must be positive", data)

    def padded(extents: Sequence[Any], largest: Sequence[Any]) -> list[Any]:
        results = list(extents)
        for axis, own in enumerate(extents):
            for chosen, size, step in zip(axes, least, align, strict=True):
                size, step = where(size > 0, at_least(own, size), largest[axis]), at_least(step, 1)
                results[axis] = where(
                    chosen == axis, (size + step - 1) // step * step, results[axis]
                )
        return results

    largest = [n if isinstance(n, int) else current_sample().largest(n) for n in x.extents]
    extents = padded(x.extents, largest)
    data = require(all_of(n >= 0 for n in extents), "the padded size is too large", data)
    room = padded(data.shape, data.shape)
    # In debug mode, each sample's array has a size of its own, which says nothing of the largest.
    if not (is_tracing() and all(isinstance(n, int) for n in room)):
        room = list(room_for(extents, data.dtype))
    # The padding of an axis that keeps its extent stays padding, and needs no fill.
    grows = [new is not old for old, new in zip(x.extents, extents, strict=True)]
    own = [n if grown else size for n, grown, size in zip(x.extents, grows, room, strict=True)]
    if is_constant(fill) and all(isinstance(n, int) for n in own):
        data = resized(data, room, fill_as(fill, data.dtype))
    else:
        data = filled(own, resized(data, room), fill_as(fill, data.dtype))
    return x.replace(data=data, extents=tuple(extents))
