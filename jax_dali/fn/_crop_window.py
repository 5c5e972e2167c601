"""The window that all cropping operators share, and its padding."""

from __future__ import annotations

import dataclasses
import enum
from collections.abc import Callable
from typing import Any

import numpy as np

from jax_dali._constants import DType
from jax_dali._layout import image_layout
from jax_dali._node import DataNode
from jax_dali._spec import Spec
from jax_dali._stages import Effect, Kind, group
from jax_dali._task import Task
from jax_dali.fn._arguments import at_most_one, choice, is_constant, number, numbers
from jax_dali.fn._native_stage import MAX_EXTENT, apply_stage, in_range


class Overhang(enum.IntEnum):
    """What becomes of the part of a window that lies outside the image. See `stages.h`."""

    ERROR = 0
    PAD = 1
    TRIM = 2
    EXTEND = 3

    @classmethod
    def of(cls, policy: str) -> Overhang:
        names = {"error": cls.ERROR, "pad": cls.PAD, "constant": cls.PAD, "trim_to_shape": cls.TRIM}
        return choice("out_of_bounds_policy", str(policy).lower(), names)


@dataclasses.dataclass(frozen=True)
class CropWindow:
    """Triples are depth, height, width."""

    size: Any
    extents: tuple[Any, Any, Any]
    position: tuple[Any, Any, Any]
    rounding: str
    overhang: Overhang = Overhang.ERROR
    fill_values: Any = 0.0

    def apply(self, image: DataNode, *, fill_is_set: bool = False) -> DataNode:
        """With `fill_is_set`, the last stage pads with the same values, so both share a pass."""
        layout, sizes = image_layout(image.spec), self._sizes()
        depth_is_free = is_constant(sizes[0]) and sizes[0] < (1 if "F" in layout else 2)
        if "D" in layout or depth_is_free:
            return self._cropped(image, sizes, fill_is_set)
        if "F" not in layout or self.overhang is Overhang.EXTEND:
            raise ValueError(f"the crop has a depth, but {image.spec} is not a volume")
        volume = _relabelled(image, layout.replace("F", "D"))
        return _relabelled(self._cropped(volume, sizes, fill_is_set=False), layout)

    def apply_with(
        self, image: DataNode, convert: Callable[[DataNode], DataNode], *, sets_fill: bool = False
    ) -> DataNode:
        """Cropping first lets the host hand a device few bytes, but padding is not converted."""
        if self.overhang is Overhang.PAD:
            return self.apply(convert(image), fill_is_set=sets_fill)
        return convert(self.apply(image))

    def _cropped(self, image: DataNode, sizes: list[Any], fill_is_set: bool) -> DataNode:
        fields = [self.overhang, choice("rounding", self.rounding, {"round": 0, "truncate": 1})]
        extents: dict[str, int | None] = {}
        for axis, letter, size, position in zip("DHW", "zyx", sizes, self.position, strict=True):
            name = f"crop_pos_{letter}"
            fields += [size, in_range(name, number(name, position), 0, 1)]
            if not is_constant(size) or (size >= 1 and self.overhang is Overhang.TRIM):
                extents[axis] = None
            elif size >= 1:
                extents[axis] = int(size)
        if not extents:
            return image
        if self.overhang is Overhang.PAD:
            fields += fill_fields(self.fill_values, channel_count(image.spec), image.dtype)
        # A later resize must start a new pass, as it cannot read a window that overhangs.
        pads = self.overhang in (Overhang.PAD, Overhang.EXTEND)
        effects = Effect.PADS if pads and not fill_is_set else Effect.NONE
        traced = not is_constant(*sizes)
        return apply_stage(
            image, Kind.CROP, fields, extents, size_is_traced=traced, effects=effects
        )

    def _sizes(self) -> list[Any]:
        named = dict(zip(("crop_d", "crop_h", "crop_w"), self.extents, strict=True))
        for name, extent in named.items():
            at_most_one(crop=self.size, **{name: extent})
        if self.size is None:
            given = [(name, number(name, 0 if x is None else x)) for name, x in named.items()]
        else:
            vector = numbers("crop", self.size)
            sizes = vector if len(vector) == 3 else [0, *numbers("crop", vector, 2)]
            given = [("crop", size) for size in sizes]
        return [_extent(name, size) for name, size in given]


def _extent(name: str, size: Any) -> Any:
    if is_constant(size) and 0 < size < 1:
        raise ValueError(f"{name} counts pixels, not shares of the image, but got {size!s}")
    return in_range(name, size, -MAX_EXTENT, MAX_EXTENT)


def _relabelled(image: DataNode, layout: str) -> DataNode:
    def relabel(image: DataNode) -> list[DataNode]:
        return [DataNode.from_padded(*image.padded(), layout)]

    return Task("relabel", relabel, (image.spec.replace(layout=layout),))(image)[0]


def channel_count(spec: Spec) -> int | None:
    return dict(zip(image_layout(spec), spec.shape, strict=True)).get("C", 1)


def per_channel(name: str, values: Any, *channels: int | None) -> Any:
    """One number, or as many as one of `channels`."""
    vector = numbers(name, values)
    if None not in channels and len(vector) not in (1, *channels):
        raise ValueError(
            f"{name} must have one value, or one for each of {channels[0]} channels, "
            f"but has {len(vector)}"
        )
    return vector


def fill_fields(values: Any, channels: int | None, dtype: DType) -> list[Any]:
    fill = per_channel("fill_values", values if np.size(values) else 0, channels)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        fill = np.trunc(in_range(f"fill_values for {dtype}", fill, limits.min, limits.max))
    return group(fill)
