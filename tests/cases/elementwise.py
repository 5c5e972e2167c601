import operator

import numpy as np

import jax_dali
from jax_dali._subscripts import newaxis

from cases import IMAGE, Case, In

SIGNED = In(("H", "W", 3), np.float32, "HWC", low=-400, high=400)
INTEGERS = In(("N",), np.int32, low=-1000, high=1000)
INDEX = In((), np.int64, low=-9, high=9)


def casts(d, x, n):
    names = "BOOL UINT8 INT8 UINT32 INT64 FLOAT16 FLOAT64".split()
    return tuple(d.fn.cast(y, dtype=getattr(d.types, name)) for name in names for y in (x, n))


def applying(names):
    return lambda d, x, y: tuple(getattr(operator, name)(x, y) for name in names.split())


def with_constants(d, x):
    rgb, three = np.array([0.5, 2, 3]), d.types.Constant(3)
    left = 255 - x, 2.5 * x, 7 / (x + 1), 1000 // (x + 1), 2 ** (x % 9), 1 << (x & 7), x > 9
    right = x + True, x / 41, x * rgb, x - [1, 2, 3], x * np.uint8(3), x + np.int64(1), x**2
    return *left, *right, x * three.uint8(), x // three.int8(), x * three.float64(), -x, ~x, +x


def broadcasts(d, image, row, column, gain):
    return image * row, column + image, row - column, gain * row, abs(gain - column)


def real_functions(d, x, n):
    names = """sqrt rsqrt cbrt exp log log2 log10 fabs floor ceil sin cos tan asin acos atan sinh
        cosh tanh asinh atanh""".split()
    results = [getattr(d.math, name)(x) for name in names]
    return *results, d.math.acosh(x + 1), d.math.sqrt(n), d.math.fabs(n), d.math.floor(n)


def other_functions(d, x, n):
    m = d.math
    extremes = m.abs(n), m.min(x, n), m.max(n, 0), m.clamp(n, -5, 90), m.clamp(n, x, 50.5)
    return *extremes, m.pow(x, 1.5), m.pow(n, 3), m.fpow(n, 2), m.atan2(x, n)


def slices(d, x):
    axis = newaxis if d is jax_dali else d.newaxis
    unit = x[1:], x[:-1, 2:5], x[-3:, ::-1], x[4:1:-1, -9:99], x[7:3], x[:, :, 1:]
    strided = x[::2, 1::3], x[::-2, -4::2], x[50::2], x[:, 1:-1, ::-1]
    return *unit, *strided, x[axis("F"), 1:], x[:, axis], x[:, :, 0], x[:2, :, -1, axis("C")]


def traced_slices(d, x, i, j):
    return x[i:], x[:, i:j], x[i:j:-1, :j], x[:: j | 1], x[:, i :: i | 1], x[:, :, i % 3]


def constants(d):
    constant, types = d.types.Constant, d.types
    return (
        constant(1.5, shape=(2, 3), layout="HW"),
        constant([1, 2, 3, 4], shape=(2, 2)),
        constant(np.array([1.5, 2.5, 300, -4]), types.UINT8),
        constant([2**40], types.INT64),
        constant([True, False]),
        constant(7, device="cpu"),
        constant(7, types.UINT8),
        d.fn.cast(constant([types.GRAY, types.BGR]), dtype=types.UINT8),
    )


CASES = [
    Case("cast", casts, (SIGNED, In(("W",), np.int32, low=-60000, high=60000))),
    Case("cast_like", lambda d, x, y: d.fn.cast_like(x, y), (SIGNED, In((2,), np.uint8))),
    Case("copy", lambda d, x: d.fn.copy(x), (IMAGE,)),
    Case("shapes", lambda d, x: (x.shape(), x.shape(dtype=d.types.FLOAT)), (IMAGE,)),
    Case(
        "arithmetic on integers",
        applying("add sub mul truediv floordiv mod and_ or_ xor lshift rshift lt le gt ge eq ne"),
        (INTEGERS, In(("N",), np.uint8, low=1, high=20)),
    ),
    Case(
        "arithmetic on floats",
        applying("add sub mul truediv floordiv mod pow lt ge"),
        (In(("N",), low=0.5), In(("N",), low=-3, high=3)),
    ),
    Case(
        "arithmetic on bools",
        applying("mul and_ or_ xor lshift rshift lt eq"),
        (In(("N",), bool), In(("N",), bool)),
    ),
    Case("arithmetic with constants", with_constants, (IMAGE,)),
    Case(
        "arithmetic that broadcasts",
        broadcasts,
        (IMAGE, In(("W", 1), layout="WC"), In(("H", 1, 1)), In((3,), np.int16)),
    ),
    Case("math of reals", real_functions, (In(("N",), low=0.01, high=0.99), In(("N",), np.uint8))),
    Case("math of any type", other_functions, (In(("N",)), INTEGERS)),
    Case("slices of images", slices, (IMAGE,)),
    Case("slices", lambda d, x: (x[1:], x[-3:, ::-1], x[4:1:-1, :-2]), (In(("M", "N"), int),)),
    Case(
        "slices by nodes",
        traced_slices,
        (IMAGE, INDEX, In((), np.int8, low=-9, high=9)),
        alone=False,
    ),
    Case(
        "indices",
        lambda d, x, i: (x[0], x[-1], x[:, -1], x[i], x[0, i], x[1:, i]),
        (In(("M", "N"), layout="AB"), In((), np.int32, low=-1.9, high=1)),
        smallest=1,
    ),
    Case("constants", constants),
]
