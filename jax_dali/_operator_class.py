"""The base of `jax_dali.ops`: an operator with some of its arguments given early."""

from __future__ import annotations

from typing import Any, ClassVar

from jax_dali._operator import Operator, meaningful
from jax_dali.schema import Schema


class Op:
    """`Op(**arguments)(*inputs, **more)` is `function(*inputs, **arguments, **more)`."""

    schema: ClassVar[Schema]
    _function: ClassVar[Any]

    def __init_subclass__(cls, *, function: Operator[..., Any]) -> None:
        cls.schema, cls.__doc__ = function.schema, function.__doc__
        cls._function = staticmethod(function)

    def __init__(self, *first: Any, **arguments: Any) -> None:
        if first and self.schema.inputs:
            raise TypeError(f"give the inputs to the instance: {type(self).__name__}(...)(inputs)")
        meaningful(self.schema, arguments)
        self._first, self._arguments = first, arguments

    def __call__(self, *inputs: Any, **arguments: Any) -> Any:
        return self._function(*self._first, *inputs, **self._arguments, **arguments)


def class_names(backend: str) -> set[str]:
    """As DALI spells them, such as "decoders__Image"."""
    return {
        "__".join([*cls.schema.name.split(".")[:-1], cls.__name__])
        for cls in Op.__subclasses__()
        if backend in cls.schema.backends
    }
