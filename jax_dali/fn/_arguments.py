"""Reading arguments that may be constants or other operators' outputs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._enum import Enum
from jax_dali._node import DataNode

T = TypeVar("T")


def is_constant(*values: Any) -> bool:
    return not any(isinstance(value, jax.core.Tracer) for value in values)


def as_array(name: str, value: Any, dtype: Any = None) -> Any:
    """A NumPy array if the argument is constant, and otherwise a traced one."""
    if isinstance(value, list | tuple | range):
        parts = [as_array(name, part, dtype) for part in value]
        return (np if is_constant(*parts) else jnp).asarray(parts, dtype)
    if enum := _enum_of(value):
        raise TypeError(f"{name} must be numeric, but got a {enum.__name__}")
    if isinstance(value, DataNode) and value.spec.is_fixed:
        value = value.value if isinstance(value.value, np.ndarray) else value.array()
    elif isinstance(value, DataNode):
        raise ValueError(f"{name} must have the same size in every sample, but got {value.spec}")
    if not is_constant(value):
        return jnp.asarray(value, dtype)
    array = np.asarray(value)
    if not (jnp.issubdtype(array.dtype, jnp.number) or array.dtype == bool):
        raise TypeError(f"{name} must be numeric, but got {value!r}")
    return array if dtype is None else array.astype(dtype)


def _enum_of(value: Any) -> type[Enum] | None:
    if isinstance(value, DataNode):
        return value.spec.enum
    return type(value) if isinstance(value, Enum) else None


def numbers(name: str, value: Any, count: int | None = None) -> Any:
    """A float32 vector. If `count` is given, one number stands for that many."""
    vector = as_array(name, value, np.float32).ravel()
    if count is None or len(vector) == count:
        return vector
    if len(vector) != 1:
        expected = "one number" if count == 1 else f"{count} numbers"
        raise ValueError(f"{name} must be {expected}, but got {len(vector)}")
    return vector.repeat(count)


def number(name: str, value: Any) -> Any:
    """A float32 scalar."""
    return numbers(name, value, 1).reshape(())


def enum_number(name: str, value: Any, enum: type[Enum]) -> Any:
    """A member's number, from the member or from an integer."""
    given = _enum_of(value)
    if given and given is not enum:
        raise TypeError(f"{name} must be a {enum.__name__}, but got a {given.__name__}")
    result = number(name, DataNode(value).value if given else value)
    if is_constant(result) and float(result) not in enum.names:
        raise ValueError(f"{name} must be a member of {enum.__name__}, but got {value!r}")
    return result


def choice(name: str, value: str, options: Mapping[str, T]) -> T:
    if value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
    return options[value]


def at_most_one(**arguments: Any) -> str | None:
    """The name of the one argument that is not None."""
    given = [name for name, value in arguments.items() if value is not None]
    if len(given) > 1:
        raise ValueError(f"{given[0]} and {given[1]} exclude each other")
    return given[0] if given else None
