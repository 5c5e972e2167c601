"""Mathematical functions, element by element.

They take nodes, arrays and numbers, which broadcast and are promoted as in arithmetic. All but
`abs`, `min`, `max`, `clamp` and `pow` give floats: float32 for integers. Outside a pipeline's body,
plain arrays in give a plain array out.

>>> jax_dali.math.clamp(jnp.array([-5, 3, 300]), 0, 255).tolist()
[0, 3, 255]
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from jax_dali import _operations, _sine
from jax_dali._elementwise import apply
from jax_dali._node import Tensor
from jax_dali._operations import Operation
from jax_dali._operator import for_caller

__all__ = [
    "abs",
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cbrt",
    "ceil",
    "clamp",
    "cos",
    "cosh",
    "exp",
    "fabs",
    "floor",
    "fpow",
    "log",
    "log2",
    "log10",
    "max",
    "min",
    "pow",
    "rsqrt",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
]


def _call(operation: Operation, *inputs: Tensor) -> Tensor:
    return for_caller(apply(operation, *inputs), inputs)


def _real(name: str, function: Callable[..., Any], *inputs: Tensor) -> Tensor:
    return _call(Operation(name, function, real=True), *inputs)


def abs(input: Tensor) -> Tensor:
    """The absolute value, in the input's type."""
    return _call(_operations.ABSOLUTE, input)


def min(left: Tensor, right: Tensor) -> Tensor:
    """The lesser of the two, or `right` if either is NaN."""
    return _call(_operations.MINIMUM, left, right)


def max(left: Tensor, right: Tensor) -> Tensor:
    """The greater of the two, or `right` if either is NaN."""
    return _call(_operations.MAXIMUM, left, right)


def clamp(value: Tensor, lo: Tensor, hi: Tensor) -> Tensor:
    """Raises `value` to at least `lo`, and then lowers it to at most `hi`."""
    return _call(_operations.CLAMP, value, lo, hi)


def pow(base: Tensor, exponent: Tensor) -> Tensor:
    """`base ** exponent`. For integers, a negative exponent gives 0."""
    return _call(_operations.POWER, base, exponent)


def fpow(base: Tensor, exponent: Tensor) -> Tensor:
    """`base ** exponent`, computed in floats."""
    return _real("fpow", jnp.power, base, exponent)


def atan2(x: Tensor, y: Tensor) -> Tensor:
    """The angle whose tangent is `x / y`, in the quadrant that their signs choose."""
    return _real("atan2", jnp.atan2, x, y)


def sqrt(input: Tensor) -> Tensor:
    """The square root."""
    return _real("sqrt", jnp.sqrt, input)


def rsqrt(input: Tensor) -> Tensor:
    """The reciprocal of the square root."""
    return _real("rsqrt", jax.lax.rsqrt, input)


def cbrt(input: Tensor) -> Tensor:
    """The cube root."""
    return _real("cbrt", jnp.cbrt, input)


def exp(input: Tensor) -> Tensor:
    """e to the power of the input."""
    return _real("exp", jnp.exp, input)


def log(input: Tensor) -> Tensor:
    """The natural logarithm."""
    return _real("log", jnp.log, input)


def log2(input: Tensor) -> Tensor:
    """The logarithm to base 2."""
    return _real("log2", jnp.log2, input)


def log10(input: Tensor) -> Tensor:
    """The logarithm to base 10."""
    return _real("log10", jnp.log10, input)


def fabs(input: Tensor) -> Tensor:
    """The absolute value, as a float."""
    return _real("fabs", jnp.fabs, input)


def floor(input: Tensor) -> Tensor:
    """Rounds down, to a float."""
    return _real("floor", jnp.floor, input)


def ceil(input: Tensor) -> Tensor:
    """Rounds up, to a float."""
    return _real("ceil", jnp.ceil, input)


def sin(input: Tensor) -> Tensor:
    """The sine of an angle in radians."""
    return _real("sin", _sine.sin, input)


def cos(input: Tensor) -> Tensor:
    """The cosine of an angle in radians."""
    return _real("cos", _sine.cos, input)


def tan(input: Tensor) -> Tensor:
    """The tangent of an angle in radians."""
    return _real("tan", jnp.tan, input)


def asin(input: Tensor) -> Tensor:
    """The inverse sine, in radians."""
    return _real("asin", jnp.asin, input)


def acos(input: Tensor) -> Tensor:
    """The inverse cosine, in radians."""
    return _real("acos", jnp.acos, input)


def atan(input: Tensor) -> Tensor:
    """The inverse tangent, in radians."""
    return _real("atan", jnp.atan, input)


def sinh(input: Tensor) -> Tensor:
    """The hyperbolic sine."""
    return _real("sinh", jnp.sinh, input)


def cosh(input: Tensor) -> Tensor:
    """The hyperbolic cosine."""
    return _real("cosh", jnp.cosh, input)


def tanh(input: Tensor) -> Tensor:
    """The hyperbolic tangent."""
    return _real("tanh", jnp.tanh, input)


def asinh(input: Tensor) -> Tensor:
    """The inverse hyperbolic sine."""
    return _real("asinh", jnp.asinh, input)


def acosh(input: Tensor) -> Tensor:
    """The inverse hyperbolic cosine."""
    return _real("acosh", jnp.acosh, input)


def atanh(input: Tensor) -> Tensor:
    """The inverse hyperbolic tangent."""
    return _real("atanh", jnp.atanh, input)
