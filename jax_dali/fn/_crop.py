"""Cropping, flipping and normalising."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._call import Call
from jax_dali._constants import DALIDataType, DTypeLike, to_numpy_type
from jax_dali._layout import image_layout
from jax_dali._node import DataNode, Tensor
from jax_dali._operator import PerSample, operator
from jax_dali._sample import current_sample
from jax_dali._spec import Spec
from jax_dali._stages import Effect, Kind, group, join
from jax_dali._task import Task, Work
from jax_dali.fn._arguments import is_constant, number
from jax_dali.fn._crop_window import CropWindow, Overhang, channel_count, fill_fields, per_channel
from jax_dali.fn._draw import draw_key, random_window_fields
from jax_dali.fn._native_stage import MAX_EXTENT, apply_stage, in_range


def flipped(image: DataNode, depthwise: Any, vertical: Any, horizontal: Any) -> DataNode:
    flags = [in_range("a flip's flag", flag) for flag in (depthwise, vertical, horizontal)]
    if is_constant(*flags) and not any(flags):
        return image
    return apply_stage(image, Kind.FLIP, flags, {})


def _normalized(
    image: DataNode,
    dtype: Any,
    layout: str,
    *,
    mean: Any = 0.0,
    std: Any = 1.0,
    scale: float = 1.0,
    shift: float = 0.0,
    channel_fill: Any = None,
) -> DataNode:
    channels = padded = channel_count(image.spec)
    if channel_fill is not None and channels:
        padded = 1 << (channels - 1).bit_length()
    mean, std = (
        in_range(name, per_channel(name, values, channels, padded)[:channels])
        for name, values in {"mean": mean, "std": std}.items()
    )
    scale, shift = (in_range(n, number(n, x)) for n, x in {"scale": scale, "shift": shift}.items())
    if scale == 0 or (is_constant(std) and not std.all()):
        raise ValueError("std and scale must not be zero")
    fields = [int(Spec((), dtype).dali_type), scale, shift, *group(mean), *group(std)]
    effects = Effect.NORMALIZES
    if channel_fill is not None:
        fields += fill_fields(channel_fill, padded, dtype)
        effects |= Effect.PADS
    extents = {"C": padded}
    return apply_stage(
        image, Kind.NORMALIZE, fields, extents, effects=effects, dtype=dtype, layout=layout
    )


@operator(native=True, sequences=True, volumes=True)
def crop(
    image: Tensor,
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
    out_of_bounds_policy: str = "error",
    fill_values: float | Sequence[float] = 0.0,
    dtype: DTypeLike | None = None,
) -> Tensor:
    """Cuts a window out of an image, a sequence or a volume.

    >>> fn.crop(jnp.zeros((30, 40, 3)), crop=(8, 16)).shape
    (8, 16, 3)

    Args:
        crop: The window's height and width, after its depth for a volume, or after its number of
            frames for a sequence.
        crop_d: The window's depth, instead of `crop`. An extent of 0 keeps the whole axis.
        crop_h: The window's height, instead of `crop`.
        crop_w: The window's width, instead of `crop`.
        crop_pos_x: Where the window sits, from 0 (the left edge) to 1 (the right edge).
        crop_pos_y: Where the window sits, from 0 (the top) to 1 (the bottom).
        crop_pos_z: Where the window sits, from 0 (the front) to 1 (the back).
        rounding: How a position becomes a whole pixel: "round" or "truncate".
        out_of_bounds_policy: For a window larger than the image: "error", "pad" (or "constant"),
            or "trim_to_shape".
        fill_values: The padding, for all channels or for each.
        dtype: The result's type. The default is the input's.
    """
    extents, position = (crop_d, crop_h, crop_w), (crop_pos_z, crop_pos_y, crop_pos_x)
    overhang = Overhang.of(out_of_bounds_policy)
    window = CropWindow(crop, extents, position, rounding, overhang, fill_values)
    result_type = image.dtype if dtype is None else to_numpy_type(dtype)
    if result_type == image.dtype:
        return window.apply(image)
    if not any(np.can_cast(each, np.float32) for each in (image.dtype, result_type)):
        raise TypeError(
            f"dtype converts through float32, which would lose digits from {image.dtype} to "
            f"{result_type}; use fn.cast"
        )
    return window.apply_with(image, lambda x: _normalized(x, result_type, image_layout(x.spec)))


@operator(native=True, sequences=True, volumes=True)
def flip(
    image: Tensor,
    /,
    *,
    horizontal: PerSample[int] = 1,
    vertical: PerSample[int] = 0,
    depthwise: PerSample[int] = 0,
) -> Tensor:
    """Reverses an image, a sequence or a volume along any of its spatial axes.

    >>> fn.flip(jnp.array([[1, 2, 3]])).tolist()
    [[3, 2, 1]]

    Args:
        horizontal: Nonzero to swap left and right.
        vertical: Nonzero to swap top and bottom.
        depthwise: Nonzero to swap front and back.
    """
    image_layout(image.spec)
    flags = {"depthwise": depthwise, "vertical": vertical, "horizontal": horizontal}
    return flipped(image, *map(number, flags, flags.values()))


@operator(native=True, sequences=True, volumes=True)
def crop_mirror_normalize(
    image: Tensor,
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
    out_of_bounds_policy: str = "error",
    fill_values: float | Sequence[float] = 0.0,
    mirror: PerSample[int] = 0,
    mean: PerSample[float | Sequence[float]] = 0.0,
    std: PerSample[float | Sequence[float]] = 1.0,
    scale: float = 1.0,
    shift: float = 0.0,
    dtype: DTypeLike = DALIDataType.FLOAT,
    output_layout: str = "CHW",
    pad_output: bool = False,
) -> Tensor:
    """Crops, mirrors, and computes `scale * (image - mean) / std + shift`, in one pass.

    Padding is not normalised. Unlike DALI's, it can also write bfloat16.

    >>> fn.crop_mirror_normalize(jnp.ones((4, 6, 3), jnp.uint8), crop=(2, 2), std=2).shape
    (3, 2, 2)

    Other arguments are as in `crop`.

    Args:
        mirror: Nonzero to swap left and right.
        mean: For all channels or for each, in the input's units.
        std: For all channels or for each, in the input's units.
        scale: Multiplies the normalised value.
        shift: Is added last.
        dtype: The result's type. Integers are rounded, and saturate.
        output_layout: The order of the result's axes; "" keeps the input's.
        pad_output: Adds channels, up to a power of two. They hold `fill_values` if
            `out_of_bounds_policy` pads, and otherwise zeros.
    """
    extents, position = (crop_d, crop_h, crop_w), (crop_pos_z, crop_pos_y, crop_pos_x)
    overhang = Overhang.of(out_of_bounds_policy)
    window = CropWindow(crop, extents, position, rounding, overhang, fill_values)
    layout = output_layout or image_layout(image.spec)
    if sorted(layout) not in (sorted(own := image_layout(image.spec)), sorted({*own, "C"})):
        raise ValueError(f"output_layout={layout!r} does not reorder the input's axes, {own!r}")
    if pad_output and "C" not in layout:
        raise ValueError(f"pad_output needs a channel axis, but the layout is {layout!r}")

    def normalize(image: DataNode) -> DataNode:
        terms: dict[str, Any] = {"mean": mean, "std": std, "scale": scale, "shift": shift}
        fill = (fill_values if overhang is Overhang.PAD else 0) if pad_output else None
        return _normalized(image, to_numpy_type(dtype), layout, channel_fill=fill, **terms)

    image = window.apply_with(image, normalize, sets_fill=pad_output)
    return flipped(image, 0, 0, number("mirror", mirror))


@operator(backends=("cpu",), native=True)
def random_crop_generator(
    shape: Tensor,
    /,
    *,
    random_area: Sequence[float] = (0.08, 1.0),
    random_aspect_ratio: Sequence[float] = (3 / 4, 4 / 3),
    num_attempts: int = 10,
    seed: int | None = None,
    key: PerSample[jax.Array] | None = None,
) -> tuple[Tensor, Tensor]:
    """Draws a window for an image of the given HW or HWC shape: its (y, x) and its (height, width).

    With an equal seed, it is the window of `random_resized_crop` and `decoders.image_random_crop`.

    >>> anchor, size = fn.random_crop_generator(jnp.array([60, 80]), key=jax.random.key(0))
    >>> bool((anchor + size <= jnp.array([60, 80])).all())
    True

    Args:
        random_area: The range of the window's share of the image's area.
        random_aspect_ratio: The range of the window's width over its height.
        num_attempts: How many windows to try before taking the largest one that fits.
        seed: Replaces the pipeline's seed and this operator's number, so equal seeds draw alike.
        key: A JAX random key to draw with instead. It is needed outside a pipeline.
    """
    if shape.spec.shape not in [(2,), (3,)]:
        raise ValueError(f"expected a shape of 2 or 3 numbers, but got {shape.spec}")
    fields = random_window_fields(
        random_area, random_aspect_ratio, num_attempts, draw_key(seed, key)
    )
    call = Call("random_window", (Spec((2,), np.dtype(np.int32)),) * 2)

    def draw(shape: DataNode, fields: DataNode) -> list[DataNode]:
        extents = jnp.asarray(shape.value)[:2]
        is_valid = (extents >= 0) & (extents.astype(np.float32) <= MAX_EXTENT)
        message = f"random_crop_generator needs extents from 0 to {MAX_EXTENT}"
        extents = current_sample().require(is_valid, message, extents.astype(np.int32))
        return [DataNode(x) for x in current_sample().call(call, extents, fields.value)]

    anchor, size = Task("random_window", draw, call.results, Work.HOST)(
        shape, DataNode(join(fields))
    )
    return anchor, size
