"""The table of operator cases. Each module here lists one family's in `CASES`."""

import dataclasses
import importlib
import pkgutil
from collections.abc import Callable

import numpy as np


@dataclasses.dataclass(frozen=True)
class In:
    """An input. A letter in `shape` is an extent that the checks choose, alike for all inputs."""

    shape: tuple | str
    dtype: type = np.float32
    layout: str = ""
    low: float = 0
    high: float = 100

    def draw(self, rng, extents):
        shape = [extents.get(extent, extent) for extent in self.shape]
        if self.dtype is bool:
            return np.asarray(rng.random(shape) < 0.5)
        return np.asarray(rng.uniform(self.low, self.high, shape)).astype(self.dtype)

    def after(self, axis):
        """With a new outermost axis, if the axes have names."""
        if not self.layout:
            return self
        return dataclasses.replace(self, shape=(axis, *self.shape), layout=axis + self.layout)


IMAGE = In(("H", "W", 3), np.uint8, "HWC", high=256)


def close(actual, expected):
    if expected.dtype.kind in "iub":
        np.testing.assert_array_equal(actual, expected)
    else:
        tolerance = 2e-3 if expected.dtype == np.float16 else 2e-5
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)


def same_shape(actual, expected):
    """For random results, whose distributions have tests of their own."""
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)


@dataclasses.dataclass(frozen=True)
class Case:
    """`body(library, *inputs)` returns one value or a tuple, under jax_dali and under DALI.

    An operator's first case also proves its support for sequences and volumes, unless a later one
    has an input with that axis.
    """

    operator: str  # Its name below `fn`, or a name for a family of Python or `math` operators.
    body: Callable
    inputs: tuple[In, ...] = ()
    compare: Callable = close
    smallest: int = 0  # The smallest extent that a letter may stand for.
    alone: bool = True  # Whether it works outside a pipeline, under `jit`.
    reference: Callable | None = None  # Of NumPy samples, for what DALI lacks on the CPU.


def all_cases():
    modules = (f"{__name__}.{module.name}" for module in pkgutil.iter_modules(__path__))
    return [case for name in modules for case in importlib.import_module(name).CASES]
