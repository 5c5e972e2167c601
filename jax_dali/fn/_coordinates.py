"""Moving points, whose coordinates lie along the last axis."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._constants import DALIDataType, DTypeLike, to_numpy_type
from jax_dali._convert import is_float, saturate_cast
from jax_dali._node import DataNode, Tensor
from jax_dali._operator import PerSample, operator
from jax_dali._padded import Padded, compute
from jax_dali.fn._affine import product, size_of
from jax_dali.fn._arguments import as_array, at_most_one, number
from jax_dali.fn._frames import for_each_frame, frame_shape, has_frames
from jax_dali.fn._node_arguments import float_node


@operator
def coord_flip(
    points: Tensor,
    /,
    *,
    flip_x: PerSample[int] = 1,
    flip_y: PerSample[int] = 0,
    flip_z: PerSample[int] = 0,
    center_x: PerSample[float] = 0.5,
    center_y: PerSample[float] = 0.5,
    center_z: PerSample[float] = 0.5,
    layout: str = "",
) -> Tensor:
    """Mirrors points of up to three coordinates.

    >>> fn.coord_flip(jnp.array([[0.25, 0.25]])).tolist()
    [[0.75, 0.25]]

    Args:
        flip_x: Whether to mirror x.
        flip_y: Whether to mirror y.
        flip_z: Whether to mirror z.
        center_x: The x that stays in place.
        center_y: The y that stays in place.
        center_z: The z that stays in place.
        layout: The order of the coordinates, "xyz" by default.
    """
    size, names = _coordinates(points), layout or "xyz"
    if not is_float(points.dtype):
        raise TypeError(f"expected floats, but got {points.spec}; convert them with fn.cast")
    if len(set(names) & set("xyz")) != len(names) or len(names) < size:
        raise ValueError(
            f"layout must name each of the {size} coordinates x, y or z, but got {names!r}"
        )
    flips = {"x": flip_x, "y": flip_y, "z": flip_z}
    centers = {"x": center_x, "y": center_y, "z": center_z}

    def in_order(prefix: str, values: dict[str, Any]) -> DataNode:
        return DataNode(as_array(prefix, [number(prefix + x, values[x]) for x in names[:size]]))

    def mirror(x: Padded, flip: Padded, center: Padded) -> Padded:
        mirrored = (2 * center.data - x.data).astype(x.data.dtype)
        return x.replace(data=jnp.where(flip.data != 0, mirrored, x.data))

    return compute(mirror, points, in_order("flip_", flips), in_order("center_", centers))


@operator(sequences=True)
def coord_transform(
    points: Tensor,
    /,
    *,
    M: PerSample[float | Sequence[Any]] | None = None,
    T: PerSample[float | Sequence[Any]] | None = None,
    MT: PerSample[float | Sequence[Any]] | None = None,
    dtype: DTypeLike = DALIDataType.FLOAT,
) -> Tensor:
    """Computes `M @ point + T` for each point, or for each pixel's channels.

    An argument whose layout starts with F holds a value for each frame.

    >>> fn.coord_transform(jnp.array([[1, 2]]), M=[[0, 1], [1, 0]], T=10).tolist()
    [[12.0, 11.0]]

    Args:
        M: A matrix with a column for each coordinate, perhaps flattened, or one factor for all.
        T: A shift for each of the result's coordinates, or one for all.
        MT: `M` with `T` as a further column, as `transforms` makes it, instead of both.
        dtype: The result's type. Integers are rounded, and clamped to the type's range.
    """
    name = at_most_one(M=M, MT=MT) or "M"
    at_most_one(T=T, MT=MT)
    size, target = _coordinates(points), to_numpy_type(dtype)
    matrix = float_node(name, next(x for x in (M, MT, 1.0) if x is not None))
    offset = float_node("T", 0.0 if T is None else T)
    rows = _rows(name, frame_shape(name, matrix), size + (name == "MT"))
    width = size if rows is None else rows
    if size_of("T", offset) not in (1, width):
        raise ValueError(f"T must be one number or {width}, but got {size_of('T', offset)}")
    work = np.float64 if np.float64 in (points.dtype, target) else np.float32

    def one_frame(*arrays: jax.Array) -> jax.Array:
        points, matrix, offset = (array.astype(work) for array in arrays)
        if rows is None:
            matrix = matrix.reshape(()) * jnp.eye(size, dtype=work)
        matrix = matrix.reshape(width, -1)
        offset = matrix[:, size] if matrix.shape[1] > size else offset.ravel()
        return saturate_cast(product(points, matrix[:, :size].T) + offset, target)

    def move(x: Padded, *arguments: Padded) -> Padded:
        data, frames = for_each_frame(one_frame, [x, *arguments])
        added = "F" if frames and x.layout and not has_frames(x) else ""
        return Padded(data, (*frames, *x.extents[has_frames(x) : -1], width), added + x.layout)

    return compute(move, points, matrix, offset, wide=target.itemsize == 8)


def _coordinates(points: DataNode) -> int:
    if points.ndim <= has_frames(points) or not points.spec.shape[-1]:
        raise ValueError(
            "expected points with the same number of coordinates in every sample, along the last "
            f"axis, but got {points.spec}"
        )
    return points.spec.shape[-1]


def _rows(name: str, shape: tuple[int, ...], columns: int) -> int | None:
    """None for a single factor."""
    size = math.prod(shape)
    if size == 1 and len(shape) < 2:
        return None
    if not size or size % columns or shape[1:] not in ((), (columns,)):
        raise ValueError(f"{name} must be a matrix of {columns} columns, but has the shape {shape}")
    return size // columns
