"""Changing a value's element type, copying it and measuring it."""

from __future__ import annotations

import jax.numpy as jnp
import numpy as np

from jax_dali._chain import Chain
from jax_dali._constants import ENUM_TYPES, DALIDataType, DType, DTypeLike, to_numpy_type
from jax_dali._convert import check_enum_cast, saturate_cast
from jax_dali._enum import Enum
from jax_dali._layout import is_stated_image
from jax_dali._node import DataNode, Tensor
from jax_dali._operator import operator
from jax_dali._padded import Padded, compute, require
from jax_dali._spec import Spec
from jax_dali._task import Task, Work
from jax_dali.fn._crop import crop_mirror_normalize
from jax_dali.fn._encoded import shape_of


@operator(sequences=True, volumes=True, enums=True)
def cast(tensor: Tensor, /, *, dtype: DTypeLike) -> Tensor:
    """Converts to another type. Integer results are rounded, and saturate; NaN becomes 0.

    An enum converts to and from integers and bools, and a number that is no member is an error.

    >>> fn.cast(jnp.array([-3.0, 2.5, 300.0]), dtype=types.UINT8).tolist()
    [0, 3, 255]

    Args:
        dtype: The result's type. `types.DATA_TYPE`, `IMAGE_TYPE` and `INTERP_TYPE` are the enums.
    """
    if isinstance(dtype, DALIDataType) and dtype in ENUM_TYPES:
        return _converted(tensor, np.dtype(np.int32), ENUM_TYPES[dtype])
    return _converted(tensor, to_numpy_type(dtype), None)


@operator(sequences=True, volumes=True, enums=True)
def cast_like(tensor: Tensor, like: Tensor, /) -> Tensor:
    """Converts the first input to the type of the second, as `cast` does.

    >>> fn.cast_like(jnp.array([1.5]), jnp.zeros(3, jnp.int8)).tolist()
    [2]
    """
    return _converted(tensor, like.dtype, like.spec.enum)


@operator(sequences=True, volumes=True, enums=True)
def copy(tensor: Tensor, /) -> Tensor:
    """Returns its input, as values never change in JAX.

    >>> fn.copy(types.RGB)
    DALIImageType.RGB
    """
    return tensor


@operator(sequences=True, volumes=True, enums=True, hidden=True)
def shapes(tensor: Tensor, /, *, dtype: DTypeLike = DALIDataType.INT64) -> Tensor:
    """The sample's extents, as `tensor.shape()` gives them. An image is not decoded for this.

    >>> fn.shapes(jnp.zeros((4, 6))).tolist()
    [4, 6]

    Args:
        dtype: The result's type.
    """
    return shape_of(tensor, dtype)


def _converted(tensor: DataNode, dtype: DType, enum: type[Enum] | None) -> DataNode:
    source, target = tensor.spec, tensor.spec.replace(dtype=dtype, enum=enum)
    if source == target:
        return tensor
    check_enum_cast(source, target)
    if enum and isinstance(tensor.value, np.ndarray):
        enum.check(tensor.value)

    def convert(x: Padded) -> Padded:
        result = x.replace(data=saturate_cast(x.data, dtype), enum=enum)
        return _checked_members(result, enum) if enum else result

    if source.is_fixed or not _is_exact_natively(source, dtype):
        return compute(convert, tensor, wide=target.is_wide)

    def convert_unpadded(image: DataNode) -> list[DataNode]:
        if isinstance(image.value, Chain):
            return [crop_mirror_normalize(image, dtype=dtype, output_layout="")]
        return [compute(convert, image)]

    return Task("cast", convert_unpadded, (target,), Work.NATIVE)(tensor)[0]


def _is_exact_natively(source: Spec, dtype: DType) -> bool:
    """Native stages compute in float32, and round halves another way."""
    small_integers = source.dtype.kind in "iu" and source.dtype.itemsize <= 2
    return small_integers and dtype == np.float32 and is_stated_image(source)


def _checked_members(x: Padded, enum: type[Enum]) -> Padded:
    members = np.array(list(enum.names), np.int32)
    known = jnp.isin(x.filled(members[0]), members)
    message = f"fn.cast: a number is not a member of {enum.__name__}, which has {members.tolist()}"
    return x.replace(data=require(known, message, x.data))
