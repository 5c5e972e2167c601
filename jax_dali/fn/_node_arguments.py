"""Arguments, constant or per sample, as checked nodes for `compute`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._node import DataNode
from jax_dali._padded import Padded, compute, require
from jax_dali._ragged import Ragged
from jax_dali._task import as_node
from jax_dali.fn._arguments import as_array, is_constant


def float_node(name: str, value: Any) -> DataNode:
    """An argument as an input for `compute`. A node keeps its type, its layout and its sizes."""
    if not isinstance(value, DataNode | Ragged):
        return DataNode(as_array(name, value, np.float32))
    node = as_node(value)
    if node.spec.enum:
        raise TypeError(f"{name} must be numeric, but got {node.spec}")
    return node


def constant_of(node: DataNode) -> np.ndarray[Any, Any] | None:
    known = isinstance(node.value, np.ndarray | jax.Array) and is_constant(node.value)
    return np.asarray(node.value) if known else None


def checked(
    name: str, value: Any, holds: Callable[[Any], Any], expected: str, filler: float = 0
) -> DataNode:
    """A constant that fails is an error now, and any other value that fails is a bad sample.

    `holds` must take NumPy and JAX arrays. It sees `filler` in the padding.
    """
    node = as_node(value)
    if (constant := constant_of(node)) is not None:
        if not np.all(holds(constant)):
            raise ValueError(f"{name} must be {expected}, but got {constant.tolist()!s:.200}")
        return node

    def check(x: Padded) -> Padded:
        passed = jnp.all(holds(x.filled(filler)))
        return x.replace(data=require(passed, f"{name} must be {expected}", x.data))

    return compute(check, node)
