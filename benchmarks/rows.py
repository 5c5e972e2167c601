"""What a row of operators.py is, and the batches that rows share."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

# The least extent of a ragged sample, as a share of the greatest.
SHORTEST = 0.6


def images(side, count):
    """Waves with some grain, which compress about as well as photographs do."""
    rng = np.random.default_rng(0)
    y, x = np.mgrid[:side, :side].astype(np.float32)[..., None]
    fy, fx = rng.uniform(0.02, 0.3, (2, count, 1, 1, 3)).astype(np.float32)
    grain = rng.integers(0, 24, (count, side, side, 1), np.uint8)
    return (116 + 100 * np.sin(fy * y) * np.cos(fx * x)).astype(np.uint8) + grain


def floats(side, count):
    return images(side, count) / np.float32(255)


def cut_unevenly(batch):
    """A list of samples, each with extents of its own on the first two axes, or on the first."""
    rng, shape = np.random.default_rng(0), batch.shape[1:]
    whole = np.array(shape[:2] if shape[0] == shape[1] else shape[:1])
    extents = rng.integers((whole * SHORTEST).astype(int), whole + 1, (len(batch), len(whole)))
    return [x[tuple(map(slice, own))].copy() for x, own in zip(batch, extents, strict=True)]


class Row(NamedTuple):
    name: str
    # Takes the library, a sample and, if it has a third parameter, the least pixels along a side.
    body: Callable
    # Makes a batch from the side and the batch size. None stands for no input.
    data: Callable | None = images
    # False if the result's size depends on the data, which `jit` does not allow.
    lone: bool = True
    # False if the samples cannot be cut to different sizes.
    ragged: bool = True
