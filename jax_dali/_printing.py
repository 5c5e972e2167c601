"""Data as text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from jax_dali._enum import Enum


def show(data: Any, enum: type[Enum] | None) -> str:
    """Enums appear by name."""
    formatter: Any = enum and {"int": lambda number: enum.names.get(number, str(number))}
    return np.array2string(np.asarray(data), separator=", ", formatter=formatter)


def show_shape(extents: Sequence[Any]) -> str:
    """An extent that differs from sample to sample appears as a question mark."""
    return f"[{', '.join(str(n) if isinstance(n, int) else '?' for n in extents)}]"
