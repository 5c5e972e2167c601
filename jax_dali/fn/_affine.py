"""Affine matrices, of n rows and n + 1 columns."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._node import DataNode
from jax_dali._padded import Padded, compute
from jax_dali._rounding import unfused
from jax_dali.fn._frames import for_each_frame, frame_shape
from jax_dali.fn._node_arguments import float_node

# Up to here, a product is faster written out than through XLA's matrix routines.
_SHORT = 8


def product(left: jax.Array, right: jax.Array) -> jax.Array:
    """`left @ right` in full float32, which is not the default on accelerators."""
    if not 0 < len(right) <= _SHORT:
        return jnp.matmul(left, right, precision="highest")
    terms = (unfused(left[..., k, None] * right[k]) for k in range(len(right)))
    return functools.reduce(jnp.add, terms)


def affine(linear: jax.Array, offset: jax.Array) -> jax.Array:
    return jnp.column_stack([linear, offset])


def around(linear: jax.Array, center: jax.Array) -> jax.Array:
    """The map that leaves `center` where it is."""
    return affine(linear, center - product(center, linear.T))


def chained(matrices: Sequence[jax.Array], reverse: bool) -> jax.Array:
    """The map that applies them in turn."""

    def then(first: jax.Array, second: jax.Array) -> jax.Array:
        is_offset = np.arange(len(first) + 1) == len(first)
        return product(second[:, :-1], first) + jnp.where(is_offset, second, 0)

    return functools.reduce(then, matrices[::-1] if reverse else matrices)


def dimensions_of(matrix: DataNode) -> int:
    shape = frame_shape("a matrix", matrix)
    if len(shape) != 2 or not 0 < shape[0] == shape[1] - 1:
        raise ValueError(
            f"expected a matrix of n rows and n + 1 columns, but got {matrix.spec}; a sequence of "
            "them needs a layout that starts with F"
        )
    return shape[0]


def size_of(name: str, value: Any) -> int:
    """How many numbers an argument has for each frame."""
    return int(np.prod(frame_shape(name, float_node(name, value))))


def transform(
    build: Callable[..., jax.Array],
    dimensions: int,
    arguments: dict[str, tuple[Any, int]],
    matrix: DataNode | None,
    reverse: bool,
) -> DataNode:
    """`matrix`, and then `build(*vectors)`. Each argument comes with its vector's length."""
    if dimensions < 1:
        raise ValueError(f"a transform has at least one dimension, but this has {dimensions}")
    if matrix is not None and dimensions_of(matrix) != dimensions:
        raise ValueError(
            f"the input is a {dimensions_of(matrix)}D transform, but the arguments describe a "
            f"{dimensions}D one"
        )
    for name, (value, length) in arguments.items():
        if (size := size_of(name, value)) not in (1, length):
            expected = "one number" if length == 1 else f"one number or {length}"
            raise ValueError(f"{name} must be {expected}, but got {size}")

    def one_frame(*arrays: jax.Array) -> jax.Array:
        lengths = (length for _, length in arguments.values())
        vectors = (jnp.broadcast_to(x.ravel(), n) for x, n in zip(arrays, lengths, strict=False))
        return chained([*arrays[len(arguments) :], build(*vectors)], reverse)

    nodes = [float_node(name, value) for name, (value, _) in arguments.items()]
    return matrices_from(one_frame, *nodes, *([] if matrix is None else [matrix]))


def matrices_from(one_frame: Callable[..., jax.Array], *inputs: DataNode) -> DataNode:
    def transforms(*operands: Padded) -> Padded:
        floats = [x.replace(data=x.data.astype(jnp.float32)) for x in operands]
        data, frames = for_each_frame(one_frame, floats)
        return Padded(data, (*frames, *data.shape[-2:]), "F**" if frames else "**")

    return compute(transforms, *inputs)
