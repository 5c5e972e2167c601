"""Encoding and mapping integers such as class numbers."""

from __future__ import annotations

from collections.abc import Sequence

import jax.numpy as jnp
import numpy as np
from jax import lax

from jax_dali._constants import DALIDataType, DTypeLike, to_numpy_type
from jax_dali._convert import is_float, saturate_cast
from jax_dali._node import Tensor
from jax_dali._operator import operator
from jax_dali._padded import Padded, compute
from jax_dali.fn._arguments import as_array, numbers

_LARGEST_KEY = 65535
# Up to here, comparing with each key is faster than XLA's gather.
_FEW_KEYS = 8


@operator
def one_hot(
    classes: Tensor,
    /,
    *,
    num_classes: int = 0,
    axis: int | None = None,
    axis_name: str | None = None,
    on_value: float = 1.0,
    off_value: float = 0.0,
    dtype: DTypeLike = DALIDataType.FLOAT,
) -> Tensor:
    """Adds an axis that is on at each element's class. A class out of range is off everywhere.

    >>> fn.one_hot(jnp.array([2]), num_classes=3).tolist()
    [0.0, 0.0, 1.0]

    Args:
        num_classes: The extent of the new axis.
        axis: Where it goes. By default it goes last, and as in DALI, an input whose extents are
            all 1, such as a reader's label, counts as a scalar.
        axis_name: Its letter in the layout. Without one, the result has no layout.
        on_value: The value at the class. An integer `dtype` truncates it.
        off_value: The value everywhere else.
        dtype: The result's type.
    """
    if not isinstance(num_classes, int | np.integer) or num_classes < 0:
        raise ValueError(f"num_classes must be a whole number from 0, but got {num_classes!r}")
    is_scalar = axis is None and all(extent == 1 for extent in classes.spec.shape)
    rank, target = 0 if is_scalar else classes.ndim, to_numpy_type(dtype)
    if axis is not None and not -rank - 1 <= axis <= rank:
        raise ValueError(f"axis must be from {-rank - 1} to {rank}, but got {axis}")
    place = rank if axis is None else axis % (rank + 1)
    layout = _with_axis(classes.layout[:rank], rank, place, axis_name)

    def encode(x: Padded) -> Padded:
        data = jnp.expand_dims(x.data.reshape(x.data.shape[:rank]), place)
        if is_float(data.dtype):
            data = jnp.where(jnp.isnan(data), -1, jnp.trunc(data))
        shape = (*data.shape[:place], int(num_classes), *data.shape[place + 1 :])
        is_on = saturate_cast(data, np.int32) == lax.broadcasted_iota(jnp.int32, shape, place)
        on, off = jnp.asarray([on_value, off_value], np.float32).astype(target)
        extents = (*x.extents[:place], int(num_classes), *x.extents[place:rank])
        return Padded(jnp.where(is_on, on, off), extents, layout)

    return compute(encode, classes, wide=target.itemsize == 8)


@operator(sequences=True, volumes=True)
def lookup_table(
    tensor: Tensor,
    /,
    *,
    keys: Sequence[int] = (),
    values: Sequence[float] = (),
    default_value: float = 0.0,
    dtype: DTypeLike = DALIDataType.FLOAT,
) -> Tensor:
    """Replaces each integer by its value in a table.

    >>> fn.lookup_table(jnp.array([1, 4]), keys=[4], values=[0.5], default_value=-1).tolist()
    [-1.0, 0.5]

    Args:
        keys: Integers from 0 to 65535. Of equal keys, the last counts.
        values: One for each key.
        default_value: The value of every other integer.
        dtype: The result's type. Integers are rounded, and clamped to the type's range.
    """
    if is_float(tensor.dtype):
        raise TypeError(f"expected integers, but got {tensor.spec}; convert them with fn.cast")
    entries, target = _entries(keys, values), to_numpy_type(dtype)
    # The last entry stands for every integer that is out of range, which a byte never is.
    table = np.full(max([*entries, 255]) + 2, default_value, np.float32)
    table[list(entries)] = list(entries.values())

    def look_up(x: Padded) -> Padded:
        index, results = saturate_cast(x.data, np.int32), saturate_cast(table, target)
        if len(entries) > _FEW_KEYS:
            index = jnp.minimum(index.astype(jnp.uint32), len(table) - 1)
            return x.replace(data=results.at[index].get(mode="promise_in_bounds"))
        data = jnp.full(index.shape, results[-1])
        for key in entries:
            data = jnp.where(index == key, results[key], data)
        return x.replace(data=data)

    return compute(look_up, tensor, wide=target.itemsize == 8)


def _with_axis(layout: str, rank: int, place: int, name: str | None) -> str:
    if name is None:
        return ""
    if len(name) != 1:
        raise ValueError(f"axis_name must be one letter, but got {name!r}")
    if len(layout) != rank:
        raise ValueError("axis_name needs an input with a layout; give it one with fn.reshape")
    return layout[:place] + name + layout[place:]


def _entries(keys: Sequence[int], values: Sequence[float]) -> dict[int, float]:
    listed, mapped = as_array("keys", keys).ravel().tolist(), numbers("values", values).tolist()
    if len(listed) != len(mapped):
        raise ValueError(f"there are {len(listed)} keys, but {len(mapped)} values")
    for key in listed:
        if key % 1 or not 0 <= key <= _LARGEST_KEY:
            raise ValueError(f"keys must be integers from 0 to {_LARGEST_KEY}, but one is {key}")
    return dict(zip(map(int, listed), mapped, strict=True))
