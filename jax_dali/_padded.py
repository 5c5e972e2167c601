"""`compute`: one function of `jnp` arrays serves fixed-size, ragged and 64-bit values."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._enum import Enum
from jax_dali._node import DataNode, Extents
from jax_dali._ragged import Ragged, filled, padded_shape
from jax_dali._sample import Sample, current_sample
from jax_dali._spec import Spec
from jax_dali._task import Task, is_recording


@dataclasses.dataclass(frozen=True)
class Padded:
    """One sample. It lies at the start of each axis of `data`; the rest may hold anything.

    An extent is a Python int, equal to `data`'s, where all samples agree, and else an int32 scalar.
    """

    data: jax.Array
    extents: Extents
    layout: str = ""
    enum: type[Enum] | None = None

    @staticmethod
    def whole(data: jax.Array, layout: str = "") -> Padded:
        return Padded(data, data.shape, layout)

    @property
    def is_fixed(self) -> bool:
        return all(isinstance(extent, int) for extent in self.extents)

    def filled(self, value: Any) -> jax.Array:
        """The data, with `value` in the padding."""
        return filled(self.extents, self.data, value)

    def replace(self, **changes: Any) -> Padded:
        return dataclasses.replace(self, **changes)


def compute(function: Callable[..., Padded], *inputs: DataNode, wide: bool = False) -> DataNode:
    """Applies `function` to the inputs as `Padded`s. Traced values must be inputs, not captured.

    It runs in 64-bit mode if an input is 64-bit or `wide` is set, so it must state every dtype.
    """

    def run(*nodes: DataNode) -> list[DataNode]:
        result = function(*(Padded(*x.padded(), x.layout, x.spec.enum) for x in nodes))
        node = DataNode.from_padded(result.data, result.extents, result.layout)
        return [DataNode.of(node.value, node.spec.replace(enum=result.enum))]

    name = function.__qualname__.partition(".")[0].lstrip("_")
    task = Task(name, run, (), wide=wide)
    if is_recording():
        task = dataclasses.replace(task, outputs=_result_specs(task, [x.spec for x in inputs]))
    return task(*inputs)[0]


def require(condition: Any, message: str, value: jax.Array) -> jax.Array:
    """Within `compute`: an error now if `condition` is a false bool, else a check on each sample.

    Go on with the `value` that it returns, or XLA may drop the check.
    """
    if not isinstance(condition, bool | np.bool_):
        return current_sample().require(condition, message, value)
    if not condition:
        raise ValueError(message)
    return value


def room_for(extents: Sequence[Any], dtype: Any) -> tuple[int, ...]:
    """Within `compute`: the shape for the `data` of a result whose inputs do not bound its size."""
    spec = Spec(tuple(n if isinstance(n, int) else None for n in extents), dtype)
    if spec.is_fixed:
        return spec.fixed_shape
    return current_sample().bound(spec, jnp.maximum(jnp.array(extents, jnp.int32), 0))


def _result_specs(task: Task, inputs: Sequence[Spec]) -> tuple[Spec, ...]:
    def probe() -> list[DataNode]:
        with Sample().running(statuses=[], padded=[]):
            return task.run(*map(_placeholder, inputs))

    return tuple(node.spec for node in jax.eval_shape(probe))


def _placeholder(spec: Spec) -> DataNode:
    with jax.enable_x64(True):
        data = jnp.zeros(padded_shape(spec, [0] * len(spec.shape), 0), spec.dtype)
    shapes = jnp.zeros(len(spec.shape), jnp.int32)
    return DataNode.of(data if spec.is_fixed else Ragged(data, shapes), spec)
