"""Decoders. Whatever crop or resize follows one, it decodes only the part that is needed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax

from jax_dali._constants import DALIDataType, DALIImageType, DTypeLike
from jax_dali._node import Tensor
from jax_dali._operator import PerSample, operator
from jax_dali._spec import Spec
from jax_dali._stages import Kind
from jax_dali.fn._crop_window import CropWindow
from jax_dali.fn._draw import draw_key, random_window_fields
from jax_dali.fn._encoded import decoded
from jax_dali.fn._native_stage import apply_slice, apply_stage
from jax_dali.fn._slice_bounds import parse_slice

__all__ = ["image", "image_crop", "image_random_crop", "image_slice"]


@operator(backends=("cpu", "mixed"), native=True)
def image(
    encoded: Tensor,
    /,
    *,
    output_type: DALIImageType = DALIImageType.RGB,
    dtype: DTypeLike = DALIDataType.UINT8,
    adjust_orientation: bool = True,
    use_fast_idct: bool = False,
) -> Tensor:
    """Decodes JPEG, PNG, BMP, PNM, TIFF, WebP or JPEG 2000 to an HWC image.

    Args:
        output_type: The colour space.
        dtype: The result's type. Values are scaled to its range, which for floats is 0 to 1.
        adjust_orientation: Whether to turn the image upright, as its EXIF data says.
        use_fast_idct: Whether to decode JPEGs with libjpeg's less accurate transform.
    """
    return decoded(encoded, output_type, dtype, adjust_orientation, use_fast_idct)


@operator(backends=("cpu", "mixed"), native=True)
def image_crop(
    encoded: Tensor,
    /,
    *,
    crop: PerSample[float | Sequence[float]] | None = None,
    crop_d: PerSample[float] | None = None,
    crop_h: PerSample[float] | None = None,
    crop_w: PerSample[float] | None = None,
    crop_pos_x: PerSample[float] = 0.5,
    crop_pos_y: PerSample[float] = 0.5,
    crop_pos_z: PerSample[float] = 0.5,
    rounding: str = "round",
    output_type: DALIImageType = DALIImageType.RGB,
    dtype: DTypeLike = DALIDataType.UINT8,
    adjust_orientation: bool = True,
    use_fast_idct: bool = False,
) -> Tensor:
    """Decodes a window of an image. It equals `decoders.image`, then `crop`.

    Other arguments are as in `crop` and `decoders.image`.
    """
    whole = decoded(encoded, output_type, dtype, adjust_orientation, use_fast_idct)
    extents, position = (crop_d, crop_h, crop_w), (crop_pos_z, crop_pos_y, crop_pos_x)
    return CropWindow(crop, extents, position, rounding).apply(whole)


@operator(backends=("cpu", "mixed"), native=True)
def image_random_crop(
    encoded: Tensor,
    /,
    *,
    random_area: Sequence[float] = (0.08, 1.0),
    random_aspect_ratio: Sequence[float] = (3 / 4, 4 / 3),
    num_attempts: int = 10,
    output_type: DALIImageType = DALIImageType.RGB,
    dtype: DTypeLike = DALIDataType.UINT8,
    adjust_orientation: bool = True,
    use_fast_idct: bool = False,
    seed: int | None = None,
    key: PerSample[jax.Array] | None = None,
) -> Tensor:
    """Decodes a window of random size, shape and position.

    Other arguments are as in `random_crop_generator` and `decoders.image`.
    """
    whole = decoded(encoded, output_type, dtype, adjust_orientation, use_fast_idct)
    window = random_window_fields(
        random_area, random_aspect_ratio, num_attempts, draw_key(seed, key)
    )
    return apply_stage(whole, Kind.RANDOM_CROP, window, {"H": None, "W": None}, size_is_traced=True)


@operator(backends=("cpu", "mixed"), native=True)
def image_slice(
    encoded: Tensor,
    anchor: Tensor | None = None,
    size: Tensor | None = None,
    /,
    *,
    start: PerSample[Sequence[Any]] | None = None,
    rel_start: PerSample[Sequence[Any]] | None = None,
    end: PerSample[Sequence[Any]] | None = None,
    rel_end: PerSample[Sequence[Any]] | None = None,
    shape: PerSample[Sequence[Any]] | None = None,
    rel_shape: PerSample[Sequence[Any]] | None = None,
    axes: Sequence[int] | None = None,
    axis_names: str | None = None,
    normalized_anchor: bool = True,
    normalized_shape: bool = True,
    output_type: DALIImageType = DALIImageType.RGB,
    dtype: DTypeLike = DALIDataType.UINT8,
    adjust_orientation: bool = True,
    use_fast_idct: bool = False,
) -> Tensor:
    """Decodes a window, given by the `anchor` and `size` inputs or by named arguments.

    Other arguments are as in `decoders.image`.

    Args:
        start: Where the slice starts along each sliced axis.
        rel_start: The same, from 0 to 1.
        end: Where it ends.
        rel_end: The same, from 0 to 1.
        shape: Its extents, instead of its end.
        rel_shape: The same, from 0 to 1.
        axes: The sliced axes, by number. Channels are not sliced, so -1 is the width.
        axis_names: The sliced axes, by name. The default is "WH".
        normalized_anchor: Whether a floating-point `anchor` input runs from 0 to 1.
        normalized_shape: Whether a floating-point `size` input runs from 0 to 1.
    """
    whole = decoded(encoded, output_type, dtype, adjust_orientation, use_fast_idct)
    starts = {"start": start, "rel_start": rel_start}
    stops = {"end": end, "rel_end": rel_end, "shape": shape, "rel_shape": rel_shape}
    normalized = normalized_anchor, normalized_shape
    plane = Spec((None, None), whole.dtype, "HW")
    window = parse_slice(plane, (anchor, size), normalized, axes, axis_names, **starts, **stops)
    return apply_slice(whole, window)
