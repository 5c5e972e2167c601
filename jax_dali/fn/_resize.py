"""Resizing."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np

from jax_dali._constants import DALIInterpType, DTypeLike, to_dali_type, to_numpy_type
from jax_dali._layout import spatial_axes
from jax_dali._node import DataNode, Tensor
from jax_dali._operator import PerSample, operator
from jax_dali._stages import Effect, Kind
from jax_dali.fn._arguments import at_most_one, choice, enum_number, is_constant, number, numbers
from jax_dali.fn._crop import flipped
from jax_dali.fn._crop_window import CropWindow, Overhang
from jax_dali.fn._draw import draw_key, random_window_fields
from jax_dali.fn._native_stage import MAX_EXTENT, apply_stage, in_range

_DEFAULT, _STRETCH, _NOT_LARGER, _NOT_SMALLER = range(4)
_MODES = {
    "default": _DEFAULT,
    "stretch": _STRETCH,
    "not_larger": _NOT_LARGER,
    "not_smaller": _NOT_SMALLER,
}
_WHOLE, _ABSOLUTE, _RELATIVE, _RANDOM = range(4)


@dataclasses.dataclass(frozen=True)
class _Target:
    """The size that a resize aims for. An extent of 0 follows from the others."""

    sizes: list[Any]
    mode: int = _DEFAULT
    max_size: Any = 0.0
    subpixel_scale: bool = True

    def fixed_extent(self, axis: int, limit: float) -> int | None:
        size = self.sizes[axis]
        if not is_constant(size) or size == 0 or self.mode not in (_DEFAULT, _STRETCH):
            return None
        return max(1, int(min(abs(float(size)), limit if limit > 0 else np.inf) + 0.5))


def _resized(
    image: DataNode,
    target: _Target,
    region: Sequence[Any],
    filters: tuple[Any, Any, Any],
    antialias: bool,
    dtype: DTypeLike | None,
) -> DataNode:
    result_type = image.dtype if dtype is None else to_numpy_type(dtype)
    if image.spec.is_wide or result_type not in (image.dtype, np.float32):
        raise TypeError(
            f"cannot resize {image.dtype} to {result_type}: the input has at most 32 bits, "
            "and the result has its type or is float32"
        )
    axes = spatial_axes(image.spec)
    limits = numbers("max_size", target.max_size, len(axes))
    if np.isnan(limits).any():
        raise ValueError(f"max_size must be a number, or 0 for none, but got {target.max_size}")
    settings = [int(to_dali_type(result_type)), target.mode, antialias, target.subpixel_scale]
    extents = {name: target.fixed_extent(axis, limits[axis]) for axis, name in enumerate(axes)}
    region_matters = None in extents.values() and not is_constant(*region)
    return apply_stage(
        image,
        Kind.RESIZE,
        [len(axes), *settings, *_filters(*filters), *target.sizes, limits, *region],
        extents,
        size_is_traced=region_matters or not is_constant(*target.sizes),
        effects=Effect.RESAMPLES,
        dtype=result_type,
    )


def _filters(interp_type: Any, min_filter: Any, mag_filter: Any) -> list[Any]:
    both = enum_number("interp_type", interp_type, DALIInterpType)
    given = {"min_filter": min_filter, "mag_filter": mag_filter}
    return [
        both if x is None else enum_number(name, x, DALIInterpType) for name, x in given.items()
    ]


def _sizes_and_mode(
    axes: str, size: Any, zyx: tuple[Any, Any, Any], shorter: Any, longer: Any, mode: str | None
) -> tuple[list[Any], int]:
    per_axis = dict(zip(("resize_z", "resize_y", "resize_x"), zyx, strict=True))
    first = next((name for name, x in per_axis.items() if x is not None), "resize_x")
    whole = {"size": size, "resize_shorter": shorter, "resize_longer": longer}
    given = at_most_one(**whole, **{first: per_axis[first]})
    if given is None:
        raise ValueError("give size, resize_shorter, resize_longer, or resize_x and resize_y")
    if given == "resize_z" and len(axes) == 2:
        raise ValueError("resize_z needs a volume, whose layout has a D axis")
    if given in ("resize_shorter", "resize_longer"):
        at_most_one(mode=mode, **{given: whole[given]})
        side = _extent(given, whole[given])
        return [side] * len(axes), _NOT_SMALLER if given == "resize_shorter" else _NOT_LARGER
    chosen = choice("mode", mode or "default", _MODES)
    if given != "size":
        sizes = [_extent(name, 0 if x is None else x) for name, x in per_axis.items()]
        return sizes[-len(axes) :], chosen
    # Taken one by one, a constant beside a traced extent stays a constant.
    is_listed = isinstance(size, list | tuple) and len(size) == len(axes)
    extents = size if is_listed else numbers("size", size, len(axes))
    return [_extent("size", extent) for extent in extents], chosen


def _extent(name: str, value: Any) -> Any:
    return in_range(name, number(name, value), -MAX_EXTENT, MAX_EXTENT)


def _region(axes: str, start: Any, end: Any, relative: bool) -> list[Any]:
    if (start is None) != (end is None):
        raise ValueError("roi_start and roi_end must be given together")
    if start is None:
        return [_WHOLE]
    given = {"roi_start": start, "roi_end": end}
    corners = [in_range(name, numbers(name, x, len(axes))) for name, x in given.items()]
    return [_RELATIVE if relative else _ABSOLUTE, *corners]


@operator(native=True, sequences=True, volumes=True)
def resize(
    image: Tensor,
    /,
    *,
    size: PerSample[float | Sequence[Any]] | None = None,
    resize_x: PerSample[float] | None = None,
    resize_y: PerSample[float] | None = None,
    resize_z: PerSample[float] | None = None,
    resize_shorter: PerSample[float] | None = None,
    resize_longer: PerSample[float] | None = None,
    mode: str | None = None,
    max_size: float | Sequence[float] = 0.0,
    subpixel_scale: bool = True,
    roi_start: PerSample[Sequence[Any]] | None = None,
    roi_end: PerSample[Sequence[Any]] | None = None,
    roi_relative: bool = False,
    interp_type: PerSample[DALIInterpType] = DALIInterpType.INTERP_LINEAR,
    min_filter: PerSample[DALIInterpType] | None = None,
    mag_filter: PerSample[DALIInterpType] | None = None,
    antialias: bool = True,
    dtype: DTypeLike | None = None,
) -> Tensor:
    """Resizes an image, a sequence or a volume. The arithmetic is float32.

    >>> fn.resize(jnp.zeros((30, 40, 3), jnp.uint8), resize_shorter=15).shape
    (15, 20, 3)

    Args:
        size: The height and width, after the depth for a volume. An extent of 0 follows from the
            others, and a negative one flips its axis.
        resize_x: The width, instead of `size`.
        resize_y: The height, instead of `size`.
        resize_z: The depth, instead of `size`.
        resize_shorter: The shorter side, with the aspect ratio kept.
        resize_longer: The longer side, with the aspect ratio kept.
        mode: "default" scales missing extents like the given ones, and "stretch" leaves them.
            "not_larger" and "not_smaller" keep the aspect ratio, with the size as a bound.
        max_size: An upper bound for all extents, or for each.
        subpixel_scale: Whether a fractional size keeps its exact scale, by adjusting the region.
        roi_start: The first corner of the region to resize, in the order of `size`.
        roi_end: Its far corner. An axis along which it comes before `roi_start` is flipped.
        roi_relative: Whether the corners run from 0 to 1, instead of counting pixels.
        interp_type: The filter.
        min_filter: The filter for axes that shrink, instead of `interp_type`.
        mag_filter: The filter for axes that grow, instead of `interp_type`.
        antialias: Whether to widen the filter when shrinking. `INTERP_NN` never is.
        dtype: The input's type, which is the default, or float32.
    """
    axes, zyx = spatial_axes(image.spec), (resize_z, resize_y, resize_x)
    sizes, how = _sizes_and_mode(axes, size, zyx, resize_shorter, resize_longer, mode)
    target = _Target(sizes, how, max_size, subpixel_scale)
    region = _region(axes, roi_start, roi_end, roi_relative)
    return _resized(image, target, region, (interp_type, min_filter, mag_filter), antialias, dtype)


@operator(native=True, sequences=True)
def random_resized_crop(
    image: Tensor,
    /,
    *,
    size: int | Sequence[int],
    random_area: Sequence[float] = (0.08, 1.0),
    random_aspect_ratio: Sequence[float] = (3 / 4, 4 / 3),
    num_attempts: int = 10,
    interp_type: PerSample[DALIInterpType] = DALIInterpType.INTERP_LINEAR,
    min_filter: PerSample[DALIInterpType] | None = None,
    mag_filter: PerSample[DALIInterpType] | None = None,
    antialias: bool = True,
    dtype: DTypeLike | None = None,
    seed: int | None = None,
    key: PerSample[jax.Array] | None = None,
) -> Tensor:
    """Resizes a random window of an image. All frames of a sequence share the window.

    >>> fn.random_resized_crop(jnp.zeros((30, 40, 3)), size=8, key=jax.random.key(0)).shape
    (8, 8, 3)

    Other arguments are as in `random_crop_generator` and `resize`.

    Args:
        size: The result's height and width.
    """
    if spatial_axes(image.spec) != "HW":
        raise ValueError(f"expected an image or a sequence, but got the volume {image.spec}")
    sizes = np.trunc(in_range("size", numbers("size", size, 2), 1, MAX_EXTENT))
    window = random_window_fields(
        random_area, random_aspect_ratio, num_attempts, draw_key(seed, key)
    )
    filters = interp_type, min_filter, mag_filter
    return _resized(image, _Target(list(sizes)), [_RANDOM, *window], filters, antialias, dtype)


@operator(native=True, sequences=True, volumes=True)
def resize_crop_mirror(
    image: Tensor,
    /,
    *,
    size: PerSample[float | Sequence[Any]] | None = None,
    resize_x: PerSample[float] | None = None,
    resize_y: PerSample[float] | None = None,
    resize_z: PerSample[float] | None = None,
    resize_shorter: PerSample[float] | None = None,
    resize_longer: PerSample[float] | None = None,
    mode: str | None = None,
    max_size: float | Sequence[float] = 0.0,
    subpixel_scale: bool = True,
    roi_start: PerSample[Sequence[Any]] | None = None,
    roi_end: PerSample[Sequence[Any]] | None = None,
    roi_relative: bool = False,
    interp_type: PerSample[DALIInterpType] = DALIInterpType.INTERP_LINEAR,
    min_filter: PerSample[DALIInterpType] | None = None,
    mag_filter: PerSample[DALIInterpType] | None = None,
    antialias: bool = True,
    dtype: DTypeLike | None = None,
    crop: PerSample[float | Sequence[float]] | None = None,
    crop_d: PerSample[float] | None = None,
    crop_h: PerSample[float] | None = None,
    crop_w: PerSample[float] | None = None,
    crop_pos_x: PerSample[float] = 0.5,
    crop_pos_y: PerSample[float] = 0.5,
    crop_pos_z: PerSample[float] = 0.5,
    rounding: str = "round",
    mirror: PerSample[int] = 0,
) -> Tensor:
    """Resizes, crops and flips. Separate operators fuse into the same single pass.

    Where the window is larger than the resized image, the edge pixels repeat.

    >>> fn.resize_crop_mirror(jnp.zeros((30, 40, 3)), resize_shorter=15, crop=(8, 8)).shape
    (8, 8, 3)

    Other arguments are as in `resize` and `crop`.

    Args:
        mirror: The sum of 1 to flip horizontally, 2 vertically and 4 depthwise.
    """
    axes, zyx = spatial_axes(image.spec), (resize_z, resize_y, resize_x)
    sizes, how = _sizes_and_mode(axes, size, zyx, resize_shorter, resize_longer, mode)
    target = _Target(sizes, how, max_size, subpixel_scale)
    region = _region(axes, roi_start, roi_end, roi_relative)
    image = _resized(image, target, region, (interp_type, min_filter, mag_filter), antialias, dtype)
    extents, position = (crop_d, crop_h, crop_w), (crop_pos_z, crop_pos_y, crop_pos_x)
    image = CropWindow(crop, extents, position, rounding, Overhang.EXTEND).apply(image)
    mask = in_range("mirror", number("mirror", mirror), 0, 7).astype(np.int32)
    return flipped(image, mask & 4, mask & 2, mask & 1)
