"""Constants: the types that Python's and NumPy's numbers take, and `types.Constant`."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._arithmetic import Arithmetic
from jax_dali._constants import (
    ENUM_TYPES,
    DALIDataType,
    DType,
    DTypeLike,
    to_dali_type,
    to_numpy_type,
)
from jax_dali._convert import check_enum_cast, is_float, saturate_cast
from jax_dali._enum import Enum
from jax_dali._node import DataNode, plain_array
from jax_dali._operations import Operation
from jax_dali._operator import for_caller
from jax_dali._padded import Padded, compute
from jax_dali._spec import Spec
from jax_dali.schema import BACKENDS


class ScalarConstant(Arithmetic):
    """A number with a stated type, for arithmetic, inputs and arguments. `Constant` makes one.

    >>> types.Constant(100).uint8() + types.Constant(200, types.UINT8)
    ScalarConstant(44, dtype=DALIDataType.UINT8)
    """

    shape = ()

    def __init__(self, value: Any, dtype: DTypeLike | None = None) -> None:
        if not _is_scalar(value):
            raise TypeError(f"expected a bool, an int or a float, but got {value!r:.80}")
        self.dtype = to_dali_type(_own_type(value) if dtype is None else to_numpy_type(dtype))
        self.value: Any = _scalar(np.asarray(value).item(), to_numpy_type(self.dtype))

    def _apply(self, operation: Operation, *operands: Any) -> Any:
        if not all(map(_is_scalar, operands)):
            from jax_dali._elementwise import apply, is_operand

            known = all(map(is_operand, operands))
            return for_caller(apply(operation, *operands), operands) if known else NotImplemented
        arrays = list(map(literal_array, operands))
        if operation.divides and arrays[1] == 0:
            raise ZeroDivisionError(f"{operation.name}: division by zero")
        with jax.core.eval_context(), jax.enable_x64(True):
            result = np.asarray(operation(*arrays))
        return ScalarConstant(result, result.dtype)

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray[Any, Any]:
        return np.array(np.array(self.value, to_numpy_type(self.dtype)), dtype)

    def to_node(self) -> DataNode:
        """It keeps a 64-bit type, which an array would lose."""
        return Constant(self.value, self.dtype, shape=())

    def __jax_array__(self) -> jax.Array:
        return jnp.asarray(plain_array(self))

    def __bool__(self) -> Any:
        return self.value != 0

    def __int__(self) -> int:
        return int(self.value)

    def __index__(self) -> int:
        return operator.index(self.value)

    def __float__(self) -> float:
        return float(self.value)

    def __hash__(self) -> int:
        return hash(self.value)

    def __repr__(self) -> str:
        return f"ScalarConstant({self.value}, dtype={self.dtype})"

    def bool(self) -> ScalarConstant:
        return ScalarConstant(self.value, np.bool)

    def int8(self) -> ScalarConstant:
        return ScalarConstant(self.value, np.int8)

    def int16(self) -> ScalarConstant:
        return ScalarConstant(self.value, np.int16)

    def int32(self) -> ScalarConstant:
        return ScalarConstant(self.value, np.int32)

    def int64(self) -> ScalarConstant:
        return ScalarConstant(self.value, np.int64)

    def uint8(self) -> ScalarConstant:
        return ScalarConstant(self.value, np.uint8)

    def uint16(self) -> ScalarConstant:
        return ScalarConstant(self.value, np.uint16)

    def uint32(self) -> ScalarConstant:
        return ScalarConstant(self.value, np.uint32)

    def uint64(self) -> ScalarConstant:
        return ScalarConstant(self.value, np.uint64)

    def float16(self) -> ScalarConstant:
        return ScalarConstant(self.value, np.float16)

    def float32(self) -> ScalarConstant:
        return ScalarConstant(self.value, np.float32)

    def float64(self) -> ScalarConstant:
        return ScalarConstant(self.value, np.float64)


def Constant(
    value: Any,
    dtype: DTypeLike | None = None,
    shape: int | Sequence[int] | None = None,
    layout: str | None = None,
    device: str | None = None,
    *,
    name: str | None = None,
) -> Any:
    """A value that is the same for every sample.

    A plain scalar gives a `ScalarConstant`. An array, a list or an enum gives a node, as does any
    value with a shape, a layout, a device or a name.

    >>> types.Constant([1, 2, 3, 4], types.UINT8, shape=(2, 2), layout="HW")
    DataNode(uint8[2,2] HW)

    Args:
        value: Numbers, or members of one enum.
        dtype: A node's values are converted to it as by `fn.cast`. The default for Python's
            numbers is int32 or float32.
        shape: One value fills it, and several are reshaped to it.
        layout: The names of the axes.
        device: "cpu" or "gpu". Either means wherever the value is needed.
        name: Has no other effect.
    """
    if device not in (None, *BACKENDS):
        raise ValueError(f"device must be one of {BACKENDS}, but got {device!r}")
    enum = ENUM_TYPES.get(dtype) if isinstance(dtype, DALIDataType) else None
    if _is_scalar(value) and all(x is None for x in (shape, layout, device, name, enum)):
        return ScalarConstant(value, dtype)
    array, enum = _elements(value, dtype, enum)
    array = array if shape is None else _shaped(array, tuple(np.ravel(shape).astype(int).tolist()))
    spec = Spec(array.shape, array.dtype, layout or "", enum)
    if not spec.is_wide:
        return DataNode.of(array, spec)
    return compute(lambda: Padded.whole(jnp.asarray(array), spec.layout), wide=True)


def is_literal(value: Any) -> bool:
    """Whether it is a number, a NumPy array or nested lists of those."""
    if isinstance(value, list | tuple):
        return all(map(is_literal, value))
    return isinstance(value, int | float | np.generic | np.ndarray | ScalarConstant)


def literal_array(value: Any) -> Any:
    """Python's numbers are 32-bit, scalars keep a stated type, and arrays are as JAX takes them."""
    if _is_scalar(value):
        return np.asarray(ScalarConstant(value))
    array = plain_array(value)
    if isinstance(value, list | tuple) and array.dtype.itemsize == 8:
        with jax.enable_x64(False):
            return plain_array(array)
    return array


def _is_scalar(value: Any) -> bool:
    if isinstance(value, np.generic | np.ndarray):
        return value.ndim == 0 and (value.dtype.kind in "biu" or is_float(value.dtype))
    return isinstance(value, int | float | ScalarConstant)


def _own_type(scalar: Any) -> DType:
    dtype = np.asarray(scalar).dtype
    if type(scalar) is not bool and isinstance(scalar, int):
        return np.dtype(np.int32)
    stated = dtype != np.float64 or isinstance(scalar, ScalarConstant)
    return dtype if stated else np.dtype(np.float32)


def _scalar(value: float, dtype: DType) -> float:
    if is_float(dtype):
        return float(value)
    if dtype.kind == "b":
        return bool(value)
    if not np.iinfo(dtype).min <= int(value) <= np.iinfo(dtype).max:
        raise OverflowError(
            f"the constant {value} does not fit in {dtype}; state a wider type, as in "
            f"types.Constant({value}, types.INT64)"
        )
    return int(value)


def _elements(
    value: Any, dtype: DTypeLike | None, enum: type[Enum] | None
) -> tuple[np.ndarray[Any, Any], type[Enum] | None]:
    if any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(value)):
        raise TypeError("a Constant cannot hold a traced value; use that value as it is")
    with jax.core.eval_context(), jax.enable_x64(True):
        node = DataNode(value)
    if dtype is None:
        array = literal_array(value) if is_literal(value) else plain_array(node.value)
        return np.array(array), node.spec.enum
    target = np.dtype(np.int32) if enum else to_numpy_type(dtype)
    check_enum_cast(node.spec, node.spec.replace(dtype=target, enum=enum))
    with jax.core.eval_context(), jax.enable_x64(True):
        array = np.asarray(saturate_cast(node.value, target))
    if enum:
        enum.check(array)
    return array, enum


def _shaped(array: np.ndarray[Any, Any], shape: tuple[int, ...]) -> np.ndarray[Any, Any]:
    if array.size == 1:
        return np.full(shape, array.reshape(()))
    if array.size != math.prod(shape):
        raise ValueError(
            f"shape={shape} needs 1 or {math.prod(shape)} values, but got {array.size}"
        )
    return array.reshape(shape)
