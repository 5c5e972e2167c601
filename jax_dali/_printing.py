"""Data as text."""

from __future__ import annotations

from typing import Any

import numpy as np

from jax_dali._enum import Enum


def show(data: Any, enum: type[Enum] | None) -> str:
    """Enums appear by name."""
    formatter: Any = enum and {"int": lambda number: enum.names.get(number, str(number))}
    return np.array2string(np.asarray(data), separator=", ", formatter=formatter)
