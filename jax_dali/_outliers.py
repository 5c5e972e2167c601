"""Finds the samples that are better run alone than with their batch padded to their size."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from jax_dali._node import Batched

# Padding is tolerated up to this many bytes, or this many times what the samples themselves take.
_HARMLESS_BYTES = 256 << 20
_HARMLESS_RATIO = 8


def outliers(extents: Sequence[Batched]) -> list[int]:
    """Takes each sample's extents, for each value that is to be padded."""
    if not extents:
        return []

    def size(rows: slice | np.ndarray, padded: bool) -> np.ndarray:
        shapes = (x.value[rows].max(0, keepdims=True) if padded else x.value[rows] for x in extents)
        sizes = (
            s.prod(1, float) * x.spec.dtype.itemsize for s, x in zip(shapes, extents, strict=True)
        )
        return np.sum(list(sizes), axis=0)

    own = size(slice(None), padded=False)
    largest_first = np.argsort(-own, kind="stable")
    for count in range(len(own)):
        rest = largest_first[count:]
        if len(own) * size(rest, padded=True)[0] <= max(
            _HARMLESS_BYTES, _HARMLESS_RATIO * own[rest].sum()
        ):
            return largest_first[:count].tolist()
    return largest_first.tolist()
