"""Python's arithmetic operators, for nodes and scalar constants."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self

from jax_dali import _operations as operations
from jax_dali._operations import Operation


def _method(operation: Operation) -> Callable[..., Any]:
    return lambda self, *other: self._apply(operation, self, *other)


def _methods(operation: Operation) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return _method(operation), lambda self, other: self._apply(operation, other, self)


class Arithmetic:
    """Types are promoted as in DALI: a Python int is an int32 and a Python float a float32.

    As there, `//` and `%` round towards zero, and `//` of floats is `/`.
    """

    __array_priority__ = 1000  # NumPy's operators then defer to these.

    def _apply(self, operation: Operation, *operands: Any) -> Any:
        raise NotImplementedError

    __add__, __radd__ = _methods(operations.ADD)
    __sub__, __rsub__ = _methods(operations.SUBTRACT)
    __mul__, __rmul__ = _methods(operations.MULTIPLY)
    __truediv__, __rtruediv__ = _methods(operations.DIVIDE)
    __floordiv__, __rfloordiv__ = _methods(operations.QUOTIENT)
    __mod__, __rmod__ = _methods(operations.REMAINDER)
    __pow__, __rpow__ = _methods(operations.POWER)
    __and__, __rand__ = _methods(operations.AND)
    __or__, __ror__ = _methods(operations.OR)
    __xor__, __rxor__ = _methods(operations.XOR)
    __lshift__, __rlshift__ = _methods(operations.SHIFT_LEFT)
    __rshift__, __rrshift__ = _methods(operations.SHIFT_RIGHT)

    __eq__ = _method(operations.EQUAL)
    __ne__ = _method(operations.UNEQUAL)
    __lt__ = _method(operations.LESS)
    __le__ = _method(operations.AT_MOST)
    __gt__ = _method(operations.GREATER)
    __ge__ = _method(operations.AT_LEAST)

    __neg__ = _method(operations.NEGATE)
    __abs__ = _method(operations.ABSOLUTE)
    __invert__ = _method(operations.INVERT)

    def __pos__(self) -> Self:
        return self
