"""Applies an element-wise operation to nodes, arrays and constants."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax

from jax_dali._broadcast import aligned, common_layout
from jax_dali._convert import is_float
from jax_dali._enum import Enum, no_arithmetic
from jax_dali._literals import is_literal, literal_array
from jax_dali._node import DataNode
from jax_dali._operations import EQUAL, UNEQUAL, Operation
from jax_dali._padded import Padded, compute, require
from jax_dali._ragged import Ragged
from jax_dali._task import as_node


def is_operand(value: Any) -> bool:
    return is_literal(value) or isinstance(
        value, DataNode | jax.Array | Ragged | Enum | list | tuple
    )


def apply(operation: Operation, *values: Any) -> DataNode:
    # Constants stay out of the graph, where a 64-bit one would be narrowed.
    operands = [literal_array(x).copy() if is_literal(x) else as_node(x) for x in values]
    _check_enums(operation, operands)
    dtype = operation.working_type([x.dtype for x in operands])
    layouts = [x.layout if isinstance(x, DataNode) else "" for x in operands]
    layout = common_layout(layouts, max(x.ndim for x in operands))
    constants = [None if isinstance(x, DataNode) else x for x in operands]  # No tracer is kept.

    def elementwise(*inputs: Padded) -> Padded:
        nodes = iter(inputs)
        parts = [next(nodes) if x is None else Padded.whole(x) for x in constants]
        if operation.divides and not is_float(dtype) and not _is_nonzero_constant(constants[1]):
            parts[1] = _checked_divisor(parts[1], operation.name)
        arrays, extents = aligned(parts, operation.name)
        return Padded(operation(*arrays), extents, layout)

    wide = any(x.itemsize == 8 for x in (dtype, *(x.dtype for x in operands)))
    return compute(elementwise, *(x for x in operands if isinstance(x, DataNode)), wide=wide)


def _check_enums(operation: Operation, operands: Sequence[Any]) -> None:
    enums = [x.spec.enum if isinstance(x, DataNode) else None for x in operands]
    enum = next(filter(None, enums), None)
    if enum and operation not in (EQUAL, UNEQUAL):
        raise no_arithmetic(enum)
    if enum and len(set(enums)) > 1:
        left, right = (each.__name__ if each else "number" for each in enums)
        raise TypeError(
            f"{operation.name} compares members of one enum, but got a {left} and a {right}"
        )


def _is_nonzero_constant(operand: Any) -> bool:
    """A check would hide the constant from XLA, which divides by one many times faster."""
    return operand is not None and bool(operand.all())


def _checked_divisor(divisor: Padded, name: str) -> Padded:
    nonzero = (divisor.filled(1) != 0).all()
    return divisor.replace(data=require(nonzero, f"{name}: integer division by zero", divisor.data))
