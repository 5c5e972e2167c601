"""What each element-wise operation computes, and in which type. They follow C, as DALI's do."""

from __future__ import annotations

import dataclasses
import operator
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._constants import DType
from jax_dali._convert import is_float, promoted
from jax_dali._rounding import quotient, unfused


@dataclasses.dataclass(frozen=True)
class Operation:
    """`function` takes arrays of one type, the promoted one, that broadcast together."""

    name: str
    function: Callable[..., Any]
    real: bool = False  # Integers become float32.
    bools: bool = False  # All operands may be bools.
    floats: bool = True  # Operands may be floats.
    divides: bool = False  # An integer second operand must not be zero.

    def working_type(self, dtypes: Sequence[DType]) -> DType:
        dtype = promoted(*dtypes)
        if dtype.kind == "b" and not self.bools:
            raise TypeError(
                f"{self.name} needs a number, but got only bools; use &, |, ^ and ~, or fn.cast"
            )
        if is_float(dtype) and not self.floats:
            raise TypeError(f"{self.name} takes integers and bools, but got {dtype}")
        return np.dtype(np.float32) if self.real and not is_float(dtype) else dtype

    def __call__(self, *operands: Any) -> jax.Array:
        dtype = self.working_type([x.dtype for x in operands])
        return self.function(*(jnp.asarray(x).astype(dtype) for x in operands))


@dataclasses.dataclass(frozen=True)
class Comparison(Operation):
    bools: bool = True

    def __call__(self, *operands: Any) -> jax.Array:
        result = super().__call__(*operands)
        if any(x.dtype == np.uint64 for x in operands) and any(
            x.dtype.kind == "i" for x in operands
        ):
            # What int64 cannot hold is greater than any signed number.
            huge = [(x.astype(np.int64) < 0) & (x.dtype == np.uint64) for x in operands]
            return jnp.where(huge[0] | huge[1], self.function(*huge), result)
        return result


def _divide(dividend: jax.Array, divisor: jax.Array) -> jax.Array:
    if not is_float(dividend.dtype):
        return jax.lax.div(*jnp.broadcast_arrays(dividend, divisor))
    return quotient(dividend, divisor)


def _rounding(function: Callable[..., Any]) -> Callable[..., Any]:
    """XLA would fuse a product with a sum, and merge the constants of `(x + a) - b`."""

    def rounded(left: jax.Array, right: jax.Array) -> Any:
        return unfused(function(left, right)) if is_float(left.dtype) else function(left, right)

    return rounded


def _power(base: jax.Array, exponent: jax.Array) -> jax.Array:
    if is_float(base.dtype):
        return jnp.power(base, exponent)
    # jnp.power reads only the six lowest bits of an integer exponent.
    result = (exponent >= 0).astype(base.dtype)
    for bit in range(np.iinfo(base.dtype).max.bit_length()):
        result = jnp.where((exponent >> bit) & 1, result * base, result)
        base = base * base
    return result


def _shift(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda value, count: function(value, count).astype(value.dtype)


# Unlike jnp's, these give their second operand if either is NaN.
def _lesser(left: jax.Array, right: jax.Array) -> jax.Array:
    return jnp.where(left < right, left, right)


def _greater(left: jax.Array, right: jax.Array) -> jax.Array:
    return jnp.where(left > right, left, right)


ADD = Operation("+", _rounding(jnp.add))
SUBTRACT = Operation("-", _rounding(jnp.subtract))
MULTIPLY = Operation("*", _rounding(jnp.multiply), bools=True)
DIVIDE = Operation("/", _divide, real=True)
QUOTIENT = Operation("//", _divide, divides=True)
REMAINDER = Operation("%", lambda x, y: jax.lax.rem(*jnp.broadcast_arrays(x, y)), divides=True)
POWER = Operation("pow", _power)
NEGATE = Operation("-", jnp.negative)
ABSOLUTE = Operation("abs", jnp.abs)

MINIMUM = Operation("min", _lesser)
MAXIMUM = Operation("max", _greater)
CLAMP = Operation("clamp", lambda value, low, high: _lesser(high, _greater(low, value)))

AND = Operation("&", jnp.bitwise_and, bools=True, floats=False)
OR = Operation("|", jnp.bitwise_or, bools=True, floats=False)
XOR = Operation("^", jnp.bitwise_xor, bools=True, floats=False)
INVERT = Operation("~", jnp.invert, bools=True, floats=False)
SHIFT_LEFT = Operation("<<", _shift(jnp.left_shift), bools=True, floats=False)
SHIFT_RIGHT = Operation(">>", _shift(jnp.right_shift), bools=True, floats=False)

EQUAL = Comparison("==", operator.eq)
UNEQUAL = Comparison("!=", operator.ne)
LESS = Comparison("<", operator.lt)
AT_MOST = Comparison("<=", operator.le)
GREATER = Comparison(">", operator.gt)
AT_LEAST = Comparison(">=", operator.ge)
