"""Axis names. Native code sees images, sequences and volumes through the same five axes."""

from __future__ import annotations

from jax_dali._spec import Spec

NATIVE_AXES = "DHWCF"

DEFAULT_LAYOUTS = {2: "HW", 3: "HWC"}


def image_layout(spec: Spec) -> str:
    """The layout by which an image operator reads its input."""
    layout = spec.layout or DEFAULT_LAYOUTS.get(len(spec.shape))
    if spec.enum or len(spec.shape) < 2:
        raise ValueError(f"expected an image, but got {spec}; is it decoded?")
    if layout is None:
        raise ValueError(
            f"cannot tell what the axes of {spec} are. If it is a batch, use jax.vmap. If it is a "
            'sequence or a volume, state its layout, as in jax_dali.DataNode(x, layout="FHWC")'
        )
    if not _names_an_image(layout):
        raise ValueError(
            f"expected a layout with H and W, and optionally C, D and F, but got {layout!r}"
        )
    return layout


def is_stated_image(spec: Spec) -> bool:
    """Whether it has a layout, and native stages take that."""
    return _names_an_image(spec.layout) and not spec.enum


def _names_an_image(layout: str) -> bool:
    return {"H", "W"} <= set(layout) <= set(NATIVE_AXES) and len(set(layout)) == len(layout)


def spatial_axes(spec: Spec) -> str:
    return "DHW" if "D" in image_layout(spec) else "HW"


def native_positions(layout: str) -> tuple[int, ...]:
    return tuple(layout.find(name) for name in NATIVE_AXES)
