"""Picking among options, evenly or by weight."""

from __future__ import annotations

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._node import DataNode
from jax_dali._padded import Padded, compute, require
from jax_dali.fn._generator import Generator
from jax_dali.fn._node_arguments import checked, constant_of

# Integer weights add up exactly, in whatever order the padded size makes XLA add them.
_TOTAL_WEIGHT = 2.0**31


def with_options(name: str, options: DataNode) -> DataNode:
    """Checks that there is something to pick."""
    if not options.ndim:
        if options.spec.enum or options.dtype.kind not in "iu":
            raise TypeError(f"{name} must be an integer or a list, but got {options.spec}")
        return checked(name, options, lambda count: count > 0, "positive")

    def check(x: Padded) -> Padded:
        return x.replace(data=require(x.extents[0] > 0, f"{name} must not be empty", x.data))

    return options if options.spec.shape[0] else compute(check, options)


def weights_of(chances: DataNode, options: DataNode) -> DataNode:
    """The running totals of the probabilities, as integers."""
    message = "p must have one probability for each option"
    count = options.spec.shape[0] if options.ndim else constant_of(options)
    if count is not None and chances.spec.shape[0] not in (None, count):
        raise ValueError(f"{message}, but has {chances.spec.shape[0]} for {count}")

    def accumulate(p: Padded, options: Padded) -> Padded:
        weights = jnp.round(p.filled(0) * _TOTAL_WEIGHT).astype(jnp.uint32)
        totals = jnp.cumsum(weights, dtype=jnp.uint32)
        return p.replace(data=require(p.extents[0] == _count(options), message, totals))

    expected = "probabilities that add up to 1"
    chances = checked("p", chances, lambda p: (p >= 0).all() & (abs(p.sum() - 1) < 1e-4), expected)
    return compute(accumulate, chances, options)


def pick(generator: Generator, options: Padded, totals: Padded | None = None) -> Padded:
    """The result's extents are those of one option."""
    if totals is None:
        index = generator.below(jnp.asarray(_count(options), _index_type(options)))
    else:
        index = _search(totals.data, generator.below(totals.data[-1]))
    if not options.extents:
        return Padded(index.astype(options.data.dtype), ())
    layout = options.layout[1 - index.ndim :] if index.ndim <= 1 else ""
    if not len(options.data):  # Every sample is bad, but must have a result.
        options = options.replace(data=jnp.zeros((1, *options.data.shape[1:]), options.data.dtype))
    data = jnp.take(options.data, index, axis=0, mode="clip")
    return Padded(data, options.extents[1:], layout, options.enum)


def _count(options: Padded) -> Any:
    return options.extents[0] if options.extents else options.data


def _index_type(options: Padded) -> Any:
    return np.int32 if options.extents else options.data.dtype


def _search(totals: jax.Array, drawn: jax.Array) -> jax.Array:
    """How many totals each draw has reached."""
    if len(totals) > 16:
        return jnp.searchsorted(totals, drawn, side="right", method="scan_unrolled")
    return sum((drawn >= total for total in totals[:-1]), jnp.zeros(drawn.shape, jnp.int32))
