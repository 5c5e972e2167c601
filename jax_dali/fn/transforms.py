"""Affine matrices for `coord_transform`: float32, with n rows and n + 1 columns for n dimensions.

Each operator's own transform follows that of its input, if it has one. An input or argument whose
layout starts with F holds a value for each frame, and makes the result a sequence of matrices.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._node import Tensor
from jax_dali._operator import PerSample, operator
from jax_dali._rounding import quotient, unfused
from jax_dali.fn._affine import (
    affine,
    around,
    chained,
    dimensions_of,
    matrices_from,
    product,
    size_of,
    transform,
)
from jax_dali.fn._arguments import at_most_one
from jax_dali.fn._node_arguments import checked, float_node

__all__ = ["combine", "crop", "rotation", "scale", "shear", "translation"]


@operator(sequences=True)
def translation(
    matrix: Tensor | None = None,
    /,
    *,
    offset: PerSample[float | Sequence[Any]],
    reverse_order: bool = False,
) -> Tensor:
    """A shift.

    >>> fn.transforms.translation(offset=[2, 3]).tolist()
    [[1.0, 0.0, 2.0], [0.0, 1.0, 3.0]]

    Args:
        offset: The shift along each axis.
        reverse_order: Whether this transform comes before the input's instead of after it.
    """
    n = size_of("offset", offset)

    def build(offset: jax.Array) -> jax.Array:
        return affine(jnp.eye(n, dtype=jnp.float32), offset)

    return transform(build, n, {"offset": (offset, n)}, matrix, reverse_order)


@operator(sequences=True)
def scale(
    matrix: Tensor | None = None,
    /,
    *,
    scale: PerSample[float | Sequence[Any]],
    center: PerSample[float | Sequence[Any]] = 0.0,
    ndim: int | None = None,
    reverse_order: bool = False,
) -> Tensor:
    """A stretch along the axes.

    >>> fn.transforms.scale(scale=2, center=[1, 0], ndim=2).tolist()
    [[2.0, 0.0, -1.0], [0.0, 2.0, 0.0]]

    Other arguments are as in `transforms.translation`.

    Args:
        scale: The factor for each axis, or one for all.
        center: The point that stays in place.
        ndim: The number of dimensions; by default that of the factors or of the input.
    """
    n = size_of("scale", scale) if ndim is None else ndim
    if n == 1 and matrix is not None and ndim is None:
        n = dimensions_of(matrix)

    def build(factors: jax.Array, center: jax.Array) -> jax.Array:
        return around(_diagonal(factors), center)

    return transform(build, n, {"scale": (scale, n), "center": (center, n)}, matrix, reverse_order)


@operator(sequences=True)
def rotation(
    matrix: Tensor | None = None,
    /,
    *,
    angle: PerSample[float],
    axis: PerSample[float | Sequence[Any]] | None = None,
    center: PerSample[float | Sequence[Any]] = 0.0,
    reverse_order: bool = False,
) -> Tensor:
    """A rotation: in 2D from the x axis towards the y axis, or in 3D by the right-hand rule.

    >>> fn.transforms.rotation(angle=90).round().astype(int).tolist()
    [[0, -1, 0], [1, 0, 0]]

    Other arguments are as in `transforms.scale`.

    Args:
        angle: In degrees.
        axis: The direction to rotate about, of any length but 0. It makes the transform 3D.
    """
    n = 2 if axis is None else 3
    arguments: dict[str, tuple[Any, int]] = {"angle": (angle, 1), "center": (center, n)}
    if axis is not None:
        if size_of("axis", axis) != 3:
            raise ValueError(f"axis must be 3 numbers, but got {size_of('axis', axis)}")
        node = float_node("axis", axis)
        node = checked("axis", node, lambda x: x.reshape(-1, 3).any(axis=1), "nonzero", filler=1)
        arguments["axis"] = node, 3

    def build(angle: jax.Array, center: jax.Array, *axis: jax.Array) -> jax.Array:
        radians = jnp.deg2rad(angle[0])
        return around(_rotation(jnp.cos(radians), jnp.sin(radians), *axis), center)

    return transform(build, n, arguments, matrix, reverse_order)


@operator(sequences=True)
def shear(
    matrix: Tensor | None = None,
    /,
    *,
    shear: PerSample[float | Sequence[Any]] | None = None,
    angles: PerSample[float | Sequence[Any]] | None = None,
    center: PerSample[float | Sequence[Any]] = 0.0,
    reverse_order: bool = False,
) -> Tensor:
    """A shear, in 2D or 3D.

    >>> fn.transforms.shear(shear=[2, 3]).tolist()
    [[1.0, 2.0, 0.0], [3.0, 1.0, 0.0]]

    Other arguments are as in `transforms.scale`.

    Args:
        shear: The entries off the diagonal, row by row: two for 2D, or six for 3D.
        angles: The angles whose tangents they are instead, from -90 to 90 degrees.
    """
    name = at_most_one(shear=shear, angles=angles)
    if name is None:
        raise TypeError("either shear or angles is required")
    value = float_node(name, shear if angles is None else angles)
    if (size := size_of(name, value)) not in (2, 6):
        raise ValueError(f"{name} must be 2 numbers for 2D or 6 for 3D, but got {size}")
    if name == "angles":
        value = checked(name, value, lambda x: abs(x) <= 90, "from -90 to 90 degrees")
    n = 2 if size == 2 else 3

    def build(entries: jax.Array, center: jax.Array) -> jax.Array:
        factors = iter(jnp.tan(jnp.deg2rad(entries)) if name == "angles" else entries)
        rows = [[1 if i == j else next(factors) for j in range(n)] for i in range(n)]
        return around(jnp.array(rows, jnp.float32), center)

    return transform(build, n, {name: (value, size), "center": (center, n)}, matrix, reverse_order)


@operator(sequences=True)
def crop(
    matrix: Tensor | None = None,
    /,
    *,
    from_start: PerSample[float | Sequence[Any]] = 0.0,
    from_end: PerSample[float | Sequence[Any]] = 1.0,
    to_start: PerSample[float | Sequence[Any]] = 0.0,
    to_end: PerSample[float | Sequence[Any]] = 1.0,
    absolute: bool = False,
    reverse_order: bool = False,
) -> Tensor:
    """The map from one box to another, which takes coordinates into those of a crop.

    >>> fn.transforms.crop(from_start=[1, 2], from_end=[3, 6]).tolist()
    [[0.5, 0.0, -0.5], [0.0, 0.25, -0.5]]

    Other arguments are as in `transforms.translation`.

    Args:
        from_start: The corner that goes to `to_start`. One number stands for every axis.
        from_end: The corner that goes to `to_end`.
        to_start: Where `from_start` goes.
        to_end: Where `from_end` goes.
        absolute: Whether a start and an end that are out of order swap, so that nothing flips.
    """
    corners = {"from_start": from_start, "from_end": from_end}
    corners |= {"to_start": to_start, "to_end": to_end}
    n = max(size_of(name, corner) for name, corner in corners.items())
    n = dimensions_of(matrix) if n == 1 and matrix is not None else n

    def span(start: jax.Array, end: jax.Array) -> tuple[jax.Array, jax.Array]:
        return (jnp.minimum(start, end), abs(end - start)) if absolute else (start, end - start)

    def build(*corners: jax.Array) -> jax.Array:
        (source, source_size), (target, target_size) = span(*corners[:2]), span(*corners[2:])
        factors = quotient(target_size, source_size)
        return affine(_diagonal(factors), target - unfused(factors * source))

    arguments = {name: (corner, n) for name, corner in corners.items()}
    return transform(build, n, arguments, matrix, reverse_order)


@operator(sequences=True)
def combine(first: Tensor, second: Tensor, /, *more: Tensor, reverse_order: bool = False) -> Tensor:
    """The transform that applies the inputs in turn.

    >>> fn.transforms.combine(jnp.array([[1.0, 3.0]]), jnp.array([[2.0, 0.0]])).tolist()
    [[2.0, 6.0]]

    Args:
        reverse_order: Whether the last input is applied first.
    """
    inputs = first, second, *more
    if len(set(dimensions := [dimensions_of(matrix) for matrix in inputs])) > 1:
        raise ValueError(f"the inputs must have one number of dimensions, but have {dimensions}")
    return matrices_from(lambda *matrices: chained(matrices, reverse_order), *inputs)


def _diagonal(entries: jax.Array) -> jax.Array:
    return jnp.where(np.eye(len(entries), dtype=bool), entries, 0)


def _rotation(cos: jax.Array, sin: jax.Array, axis: jax.Array | None = None) -> jax.Array:
    if axis is None:
        return jnp.array([[cos, -sin], [sin, cos]])
    unit = quotient(axis, jnp.sqrt(product(axis, axis[:, None])))
    x, y, z = unfused(unit * sin)
    turn = jnp.array([[cos, -z, y], [z, cos, -x], [-y, x, cos]])
    return turn + unfused(jnp.outer(unit, unit) * (1 - cos))
