"""Enums that are pytrees with one int32 leaf, so that changing a member never retraces."""

from __future__ import annotations

from typing import Any, ClassVar, NoReturn, Self, TypeVar

import jax
import numpy as np

E = TypeVar("E", bound="Enum")


class member:
    """Declares a member of an `Enum`."""

    def __init__(self, number: int) -> None:
        self.number = number

    def __get__(self, instance: object, owner: type[E]) -> E:
        return owner.wrap(np.int32(self.number))


class Enum:
    """A member, a traced member, or an array of members. `value` holds the numbers."""

    names: ClassVar[dict[int, str]]
    __members__: ClassVar[dict[str, Any]]
    value: Any

    __array_ufunc__ = None

    def __init_subclass__(cls) -> None:
        members = {name: m for name, m in vars(cls).items() if isinstance(m, member)}
        cls.names = {m.number: name for name, m in members.items()}
        cls.__members__ = {name: getattr(cls, name) for name in members}
        jax.tree_util.register_pytree_node(
            cls, lambda enum: ((enum.value,), None), lambda _, leaves: cls.wrap(*leaves)
        )

    def __init__(self, number: int | Self) -> None:
        given = number.value if isinstance(number, type(self)) else number
        self.check(given)
        self.value = np.int32(given)

    @classmethod
    def check(cls, numbers: Any) -> None:
        for number in np.ravel(numbers).tolist():
            if number not in cls.names:
                raise ValueError(f"{number!r} is not a member of {cls.__name__}")

    @classmethod
    def wrap(cls, value: Any) -> Self:
        """Wraps anything unchecked, as JAX unflattens pytrees around placeholders too."""
        enum = object.__new__(cls)
        enum.value = value
        return enum

    @property
    def name(self) -> str:
        return self.names[int(self)]

    def _is_concrete(self) -> bool:
        is_array = isinstance(self.value, np.integer | np.ndarray | jax.Array)
        return is_array and not isinstance(self.value, jax.core.Tracer)

    def _is_constant(self) -> bool:
        return self._is_concrete() and self.value.ndim == 0

    def __int__(self) -> int:
        if not self._is_constant():
            raise TypeError(
                f"expected one constant {type(self).__name__}, but got {self!r}. Under jax.jit, "
                "make it a static argument; to choose per sample, use jax_dali.switch"
            )
        return int(self.value)

    def __bool__(self) -> bool:
        if isinstance(self.value, jax.core.Tracer):
            raise TypeError(f"a Python `if` cannot test a traced {type(self).__name__}")
        return True

    def __hash__(self) -> int:
        return hash((type(self), int(self)))

    def __eq__(self, other: object) -> Any:
        if type(other) is not type(self):
            return NotImplemented
        if self._is_constant() and other._is_constant():
            return int(self) == int(other)
        return self.value == other.value

    def __ne__(self, other: object) -> Any:
        equal = self.__eq__(other)
        if equal is NotImplemented:
            return NotImplemented
        return not equal if isinstance(equal, bool) else ~equal

    def __repr__(self) -> str:
        if self._is_constant() and int(self) in self.names:
            return f"{type(self).__name__}.{self.name}"
        return f"{type(self).__name__}({self.value!r})"

    def __str__(self) -> str:
        """An array of members, such as a batch, shows them by name."""
        from jax_dali._printing import show

        if not self._is_concrete() or self._is_constant():
            return repr(self)
        return f"{type(self).__name__}({show(self.value, type(self))})"

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise no_numpy_form(type(self))

    def _no_arithmetic(self, *_: object) -> NoReturn:
        raise no_arithmetic(type(self))

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __neg__ = _no_arithmetic
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = _no_arithmetic
    __mod__ = __rmod__ = __pow__ = __rpow__ = __lt__ = __le__ = __gt__ = __ge__ = _no_arithmetic
    __and__ = __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = _no_arithmetic
    __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = __abs__ = __invert__ = _no_arithmetic


_REMEDY = "get its numbers with fn.cast(x, dtype=types.INT32)"


def no_arithmetic(enum: type[Enum]) -> TypeError:
    return TypeError(f"{enum.__name__} is an enum and has no arithmetic but == and !=; {_REMEDY}")


def no_numpy_form(enum: type[Enum]) -> TypeError:
    return TypeError(f"{enum.__name__} is an enum and cannot become a plain array; {_REMEDY}")
