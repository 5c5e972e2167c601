"""What is known of a value before any sample exists."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any, TypeAlias, cast

import jax
import numpy as np

from jax_dali._constants import ENUM_TYPES, DALIDataType, DType, to_dali_type
from jax_dali._enum import Enum

Shape: TypeAlias = tuple[int | None, ...]

# Marks a field of a dataclass that is a pytree as part of its structure.
STATIC = {"static": True}


@dataclasses.dataclass(frozen=True)
class Spec:
    """One sample's shape, with `None` where it varies, its type and the names of its axes."""

    shape: Shape
    dtype: DType
    layout: str = ""
    enum: type[Enum] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "dtype", np.dtype(self.dtype))
        if self.layout and len(self.layout) != len(self.shape):
            raise ValueError(
                f"the layout {self.layout!r} names {len(self.layout)} axes, "
                f"but the shape {self.shape} has {len(self.shape)}"
            )

    @property
    def is_fixed(self) -> bool:
        return None not in self.shape

    @property
    def is_wide(self) -> bool:
        """Whether JAX needs its 64-bit mode to hold the elements."""
        return self.dtype.itemsize == 8

    @property
    def fixed_shape(self) -> tuple[int, ...]:
        assert self.is_fixed
        return cast(tuple[int, ...], self.shape)

    @property
    def dali_type(self) -> DALIDataType:
        enums = (dali for dali, enum in ENUM_TYPES.items() if enum is self.enum)
        return next(enums, None) or to_dali_type(self.dtype)

    def replace(self, **changes: Any) -> Spec:
        return dataclasses.replace(self, **changes)

    def __str__(self) -> str:
        kind = self.enum.__name__ if self.enum else self.dtype.name
        extents = ",".join("?" if extent is None else str(extent) for extent in self.shape)
        return f"{kind}[{extents}] {self.layout}".rstrip()


def common_spec(specs: Sequence[Spec]) -> Spec:
    """What describes all the values, with `None` for the extents in which they differ."""
    layouts = {spec.layout for spec in specs} - {""}
    if len({(spec.dtype, spec.enum, len(spec.shape)) for spec in specs}) > 1 or len(layouts) > 1:
        raise TypeError(
            "the values must agree in type, rank and layout, but are "
            + " and ".join(map(str, dict.fromkeys(specs)))
        )
    axes = zip(*(spec.shape for spec in specs), strict=True)
    shape = tuple(extents[0] if len(set(extents)) == 1 else None for extents in axes)
    return specs[0].replace(shape=shape, layout=min(layouts, default=""))


def plain_dtype(dtype: DType) -> DType:
    """The type of a plain JAX array of such elements: 32-bit, unless 64-bit mode is on."""
    return np.dtype(jax.dtypes.canonicalize_dtype(dtype))
