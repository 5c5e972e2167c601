"""Operators about a sample's place in its pipeline, and about its form."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np

from jax_dali._chain import Chain
from jax_dali._node import DataNode, Tensor
from jax_dali._operator import operator
from jax_dali._ragged import Ragged
from jax_dali._sample import current_sample
from jax_dali._spec import Spec
from jax_dali._task import Task, Work


@operator
def valid() -> Tensor:
    """False for the filler that `last_batch="pad"` adds, and otherwise True."""
    spec = Spec((), np.dtype(bool))
    return Task("valid", lambda: [DataNode(current_sample().placed().valid)], (spec,))()[0]


class SampleInfo(NamedTuple):
    """int32 scalars. Without a reader, an epoch has 2^31 - 1 samples."""

    epoch: Tensor
    position: Tensor
    step: Tensor


@operator
def sample_info() -> SampleInfo:
    """The sample's `epoch`, its `position` in that epoch, and its batch's `step`.

    A strength can follow a schedule with them, without recompiling.

    >>> @jax_dali.pipeline_def(batch_size=2)
    ... def warm_up():
    ...     return jnp.minimum(1, jnp.asarray(fn.sample_info().step) / 8)
    >>> warm_up()(2).tolist()
    [0.25, 0.25]
    """

    def read() -> list[DataNode]:
        place = current_sample().placed()
        return [DataNode(x.astype(np.int32)) for x in (*place.epoch_and_position, place.step)]

    return SampleInfo(*Task("sample_info", read, (Spec((), np.dtype(np.int32)),) * 3)())


@operator(backends=("cpu",), enums=True)
def get_property(value: Tensor, /, *, key: str) -> Tensor:
    """A text about the value, as a uint8 vector.

    Args:
        key: "layout", or "source_info" for the path of the file that the value came from.
    """
    if key == "layout":
        return DataNode(value.layout.encode())
    if key != "source_info":
        raise ValueError(f'key must be "layout" or "source_info", not {key!r}')
    if value.origin is None:
        raise ValueError(
            "the value has no source_info; it must come from a reader through operators of fn alone"
        )
    return value.origin()


@operator
def to_ragged(value: Tensor, /, *, max_shape: Sequence[int]) -> Ragged:
    """Pads a value with zeros to a fixed size, so that it can be an array inside `jax.jit`.

    A larger sample is a bad sample; nothing is cut off.

    >>> fn.to_ragged(jnp.ones(2), max_shape=[3]).data.tolist()
    [1.0, 1.0, 0.0]

    Args:
        max_shape: The padded size of one sample.
    """
    bound, spec = tuple(int(extent) for extent in np.ravel(max_shape)), value.spec
    if len(bound) != value.ndim or any(
        (n or 0) > b for n, b in zip(spec.shape, bound, strict=True)
    ):
        raise ValueError(f"max_shape={bound} cannot hold a value of {spec}")

    def pad(value: DataNode) -> list[DataNode]:
        ragged = (
            value.value.compute(bound) if isinstance(value.value, Chain) else _repad(value, bound)
        )
        return [DataNode(ragged.data), DataNode(ragged.shapes)]

    outputs = Spec(bound, spec.dtype), Spec((value.ndim,), np.dtype(np.int32))
    data, shapes = Task("to_ragged", pad, outputs, Work.NATIVE)(value)
    shared = tuple(n if n == b else None for n, b in zip(spec.shape, bound, strict=True))
    return Ragged(data.array(), shapes.array(), spec.layout, shared)


def _repad(value: DataNode, bound: tuple[int, ...]) -> Ragged:
    data, extents = value.padded()
    data = data[*map(slice, bound)]
    data = jnp.pad(data, [(0, b - n) for n, b in zip(data.shape, bound, strict=True)])
    shapes = jnp.array(extents, jnp.int32)
    message = f"the sample is larger than max_shape={bound}"
    fits = shapes <= np.array(bound, np.int32)
    return Ragged(data, current_sample().require(fits, message, shapes)).zeroed()
