"""DALI's three enums, with its numbers, and how data types map to NumPy's."""

from __future__ import annotations

from typing import Any, TypeAlias

import jax.numpy as jnp
import numpy as np

from jax_dali._enum import Enum, member


class DALIDataType(Enum):
    """An element type. `BFLOAT16` is an addition to DALI's."""

    NO_TYPE = member(-1)
    UINT8 = member(0)
    UINT16 = member(1)
    UINT32 = member(2)
    UINT64 = member(3)
    INT8 = member(4)
    INT16 = member(5)
    INT32 = member(6)
    INT64 = member(7)
    FLOAT16 = member(8)
    FLOAT = member(9)
    FLOAT64 = member(10)
    BOOL = member(11)
    STRING = member(12)
    FEATURE = member(17)
    IMAGE_TYPE = member(20)
    DATA_TYPE = member(21)
    INTERP_TYPE = member(22)
    TENSOR_LAYOUT = member(23)
    PYTHON_OBJECT = member(24)
    BFLOAT16 = member(100)


class DALIImageType(Enum):
    """A colour space. `ANY_DATA` keeps the channels that a file has."""

    RGB = member(0)
    BGR = member(1)
    GRAY = member(2)
    YCbCr = member(3)
    ANY_DATA = member(4)


class DALIInterpType(Enum):
    """A resampling filter."""

    INTERP_NN = member(0)
    INTERP_LINEAR = member(1)
    INTERP_CUBIC = member(2)
    INTERP_LANCZOS3 = member(3)
    INTERP_TRIANGULAR = member(4)
    INTERP_GAUSSIAN = member(5)


DType: TypeAlias = np.dtype[Any]
DTypeLike: TypeAlias = DALIDataType | np.dtype[Any] | type | str

_NUMPY_TYPES: dict[DALIDataType, DType] = {
    DALIDataType.UINT8: np.dtype(np.uint8),
    DALIDataType.UINT16: np.dtype(np.uint16),
    DALIDataType.UINT32: np.dtype(np.uint32),
    DALIDataType.UINT64: np.dtype(np.uint64),
    DALIDataType.INT8: np.dtype(np.int8),
    DALIDataType.INT16: np.dtype(np.int16),
    DALIDataType.INT32: np.dtype(np.int32),
    DALIDataType.INT64: np.dtype(np.int64),
    DALIDataType.FLOAT16: np.dtype(np.float16),
    DALIDataType.FLOAT: np.dtype(np.float32),
    DALIDataType.FLOAT64: np.dtype(np.float64),
    DALIDataType.BOOL: np.dtype(np.bool_),
    DALIDataType.BFLOAT16: np.dtype(jnp.bfloat16),
}
_DALI_TYPES = {numpy: dali for dali, numpy in _NUMPY_TYPES.items()}

ENUM_TYPES: dict[DALIDataType, type[Enum]] = {
    DALIDataType.DATA_TYPE: DALIDataType,
    DALIDataType.IMAGE_TYPE: DALIImageType,
    DALIDataType.INTERP_TYPE: DALIInterpType,
}


def to_numpy_type(dtype: DTypeLike) -> DType:
    """The NumPy type for a `DALIDataType`, or for a NumPy or JAX type."""
    if not isinstance(dtype, Enum):
        dtype = to_dali_type(dtype)
    if dtype not in _NUMPY_TYPES:
        raise TypeError(f"expected a numeric data type such as types.FLOAT, but got {dtype}")
    return _NUMPY_TYPES[dtype]


def to_dali_type(dtype: DType | type | str) -> DALIDataType:
    """The `DALIDataType` for a NumPy or JAX type."""
    if np.dtype(dtype) not in _DALI_TYPES:
        raise TypeError(f"the data type {np.dtype(dtype)} is not supported")
    return _DALI_TYPES[np.dtype(dtype)]
