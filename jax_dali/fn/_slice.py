"""Slicing any axes, with a policy for what lies out of bounds."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._constants import DType, DTypeLike, to_numpy_type
from jax_dali._convert import saturate_cast
from jax_dali._layout import is_stated_image
from jax_dali._node import DataNode, Tensor
from jax_dali._operator import PerSample, operator
from jax_dali._padded import Padded, compute, require
from jax_dali._spec import Spec
from jax_dali._task import in_body
from jax_dali.fn._arguments import as_array, choice, is_constant
from jax_dali.fn._extents import (
    all_of,
    at_most,
    checked_axes,
    compute_with,
    extents_of,
    integers,
    where,
)
from jax_dali.fn._native_stage import apply_slice
from jax_dali.fn._slice_bounds import Bound, Slice, parse_slice
from jax_dali.fn._slice_policies import POLICIES, as_type, cut, trimmed

# Coordinates are clamped to this, so that no sum of two overflows int32.
_FAR = 1e9


@operator(volumes=True, enums=True)
def slice(
    data: Tensor,
    anchor: Tensor | None = None,
    size: Tensor | None = None,
    /,
    *,
    start: PerSample[int | Sequence[Any]] | None = None,
    rel_start: PerSample[float | Sequence[Any]] | None = None,
    end: PerSample[int | Sequence[Any]] | None = None,
    rel_end: PerSample[float | Sequence[Any]] | None = None,
    shape: PerSample[int | Sequence[Any]] | None = None,
    rel_shape: PerSample[float | Sequence[Any]] | None = None,
    axes: PerSample[int | Sequence[int]] | None = None,
    axis_names: str | None = None,
    normalized_anchor: bool = True,
    normalized_shape: bool = True,
    out_of_bounds_policy: str = "error",
    fill_values: float | Sequence[float] = 0.0,
    dtype: DTypeLike | None = None,
) -> Tensor:
    """Cuts out a window, given by the `anchor` and `size` inputs or by named arguments.

    A negative start lies before the first element; it does not count from the back. On an
    image, a window of height and width joins the native chain.

    >>> x = jnp.array([1, 2, 3])
    >>> fn.slice(x, start=-2, end=2, axes=0, out_of_bounds_policy="reflect_101").tolist()
    [3, 2, 1, 2]

    Other arguments are as in `decoders.image_slice`.

    Args:
        axes: The sliced axes, by number. A negative one counts from the back.
        out_of_bounds_policy: "error"; "trim_to_shape"; "pad" (or "constant"); or to continue `abc`
            as `abc|cc` with "edge" (or "clamp"), `abc|cb` with "reflect" (or "reflect_1001"),
            `abc|ba` with "reflect_101", or `abc|ab` with "wrap".
        fill_values: The padding, for all of the result's channels or for each.
        dtype: The result's type. Values saturate, and integers are rounded towards zero.
    """
    policy = choice("out_of_bounds_policy", out_of_bounds_policy, POLICIES)
    target = data.dtype if dtype is None else to_numpy_type(dtype)
    if data.spec.enum and (policy == "pad" or dtype is not None):
        raise TypeError(f"{data.spec} is an enum, so it cannot be padded or converted")
    named: dict[str, Any] = {"start": start, "rel_start": rel_start, "end": end}
    named |= {"rel_end": rel_end, "shape": shape, "rel_shape": rel_shape}
    if anchor is None and all(value is None for value in named.values()):
        raise ValueError(f"give the anchor and the shape as inputs, or some of {', '.join(named)}")
    named |= {"inputs": (anchor, size), "normalized": (normalized_anchor, normalized_shape)}

    listed = None if axes is None else integers("axes", axes) or list(range(data.ndim))
    if listed is None or is_constant(*listed):
        bounds = parse_slice(data.spec, axes=listed, axis_names=axis_names, **named)
        listed = list(bounds.bounds)
    else:
        stand_in = Spec((None,) * len(listed), data.dtype)
        bounds = parse_slice(stand_in, axes=range(len(listed)), axis_names=axis_names, **named)
    fill = _fill(fill_values, data.spec) if policy == "pad" else None
    return _sliced(data, bounds, listed, policy, fill, target)


def _sliced(
    data: DataNode, bounds: Slice, axes: list[Any], policy: str, fill: Any, dtype: DType
) -> DataNode:
    """Native stages do what they can of an image's slice, so that only the window is decoded."""
    is_spatial = is_stated_image(data.spec) and is_constant(*axes)
    is_spatial = is_spatial and all(data.layout[axis] in "DHW" for axis in axes)
    if is_spatial and policy == "error":
        return _converted(apply_slice(data, bounds), dtype)
    request = _Request(axes, bounds._replace(bounds=dict(enumerate(bounds.bounds.values()))))
    varies = is_spatial and in_body() and all(data.spec.shape[axis] is None for axis in axes)
    whole = None
    if varies and policy in ("trim_to_shape", "pad"):
        whole = extents_of(data)
        spans = compute_with(_overlap, request=request, extents=whole, wide=True).array()
        overlap = {axis: (Bound(spans[0, axis]), Bound(spans[1, axis])) for axis in axes}
        data = apply_slice(data, Slice(overlap, stop_is_length=True))
        if policy == "trim_to_shape":
            return _converted(data, dtype)
        whole = [n if axis in axes else None for axis, n in enumerate(whole)]
    options = {"policy": policy, "fill": fill, "dtype": dtype}
    return compute_with(_slice, data, request=request, whole=whole, wide=True, **options)


def _converted(data: DataNode, dtype: DType) -> DataNode:
    if dtype == data.dtype:
        return data
    return compute(lambda x: x.replace(data=as_type(x.data, dtype)), data, wide=dtype.itemsize == 8)


def _fill(values: Any, spec: Spec) -> Any:
    """A scalar, or values along the channel axis."""
    fill = as_array("fill_values", values).ravel()
    if len(fill) == 1:
        return fill.reshape(())
    # Without a layout, DALI takes three or four axes to end in channels.
    layout = spec.layout or {3: "HWC", 4: "DHWC"}.get(len(spec.shape), "")
    if "C" not in layout:
        raise ValueError(f"fill_values has {len(fill)} values, but {spec} has no channel axis, C")
    return fill.reshape(
        [len(fill) if axis == layout.index("C") else 1 for axis in range(len(layout))]
    )


class _Request(NamedTuple):
    axes: list[Any]
    bounds: Slice  # Its keys are places in `axes`, which may be traced.

    def spans(self, extents: Sequence[Any], value: jax.Array) -> tuple[list[Any], list[Any], Any]:
        """The start and the length along every axis, and `value` as `require` returns it."""
        axes, value = checked_axes(self.axes, len(extents), value)
        starts, lengths = [0] * len(extents), list(extents)
        for axis, extent in enumerate(extents):
            for place, chosen in enumerate(axes):
                if not isinstance(chosen, int) or chosen == axis:
                    start, length = _span(self.bounds, place, extent)
                    starts[axis] = where(chosen == axis, start, starts[axis])
                    lengths[axis] = where(chosen == axis, length, lengths[axis])
        value = require(all_of(n >= 0 for n in lengths), "the slice ends before it starts", value)
        return starts, lengths, value


def _overlap(request: _Request, extents: list[Any]) -> Padded:
    """The starts and the lengths of the part that is within bounds."""
    starts, lengths, zero = request.spans(extents, jnp.int32(0))
    return Padded.whole(jnp.array(trimmed(extents, starts, lengths), jnp.int32) + zero)


def _slice(x: Padded, request: _Request, whole: list[Any] | None, **options: Any) -> Padded:
    """If `x` is already cut to its overlap with the window, `whole` has the cut axes' extents."""
    before = zip(whole or x.extents, x.extents, strict=True)
    starts, lengths, data = request.spans([own if n is None else n for n, own in before], x.data)
    if whole:
        starts = [at_most(start, 0) for start in starts]
    return cut(x.replace(data=data), starts, lengths, **options)


def _span(bounds: Slice, number: int, extent: Any) -> tuple[Any, Any]:
    """The start and the length. It rounds as `slice` in `native/image/stages.h` does."""
    pairs = zip(bounds.bounds[number], bounds.rounds_to_float32, strict=True)
    start, stop = (_coordinate(bound, extent, narrow) for bound, narrow in pairs)
    length = bounds.fixed_extent(number)
    if length is None:
        length = _nearest(stop + start if bounds.stop_is_length else stop) - _nearest(start)
    return _nearest(start), length


def _coordinate(bound: Bound, extent: Any, narrow: bool) -> Any:
    if is_constant(bound.share) and not bound.share:
        return _as_float(bound.pixels)
    product = _as_float(bound.share) * _as_float(extent)
    # All of an extent stays exact, also where float32 cannot hold it.
    is_whole = is_constant(bound.share) and bound.share == 1
    return _as_float(product.astype(np.float32)) if narrow and not is_whole else product


def _as_float(value: Any) -> Any:
    return np.float64(value) if is_constant(value) else value.astype(jnp.float64)


def _nearest(at: Any) -> Any:
    if is_constant(at):
        return int(math.copysign(math.floor(min(abs(at), _FAR) + 0.5), at))
    return saturate_cast(jnp.clip(jnp.nan_to_num(at, nan=-_FAR), -_FAR, _FAR), jnp.int32)
