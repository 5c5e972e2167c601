"""Turns a program's raw outputs into what users get: JAX arrays, or DALI's tensor lists."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np

from jax_dali._chain import Launch
from jax_dali._errors import raise_if_failed
from jax_dali._node import plain_array
from jax_dali._program import Device, Program
from jax_dali._ragged import Ragged, unpadded
from jax_dali._schedule import Span
from jax_dali._spec import Spec, plain_dtype
from jax_dali.tensors import TensorList


@dataclasses.dataclass(frozen=True)
class Unchecked:
    """A batch whose device stage may still be running."""

    batch: Any
    statuses: Sequence[Any] = ()

    def checked(self) -> Any:
        for statuses in self.statuses:
            raise_if_failed(statuses)
        return self.batch


def default_device() -> Device:
    chosen = jax.default_device.value
    if chosen is None or isinstance(chosen, str):
        return jax.local_devices(backend=chosen)[0]
    return chosen


def as_arrays(program: Program, span: Span, device: Device, sharding: Any = None) -> Unchecked:
    outputs, (host_statuses, *statuses) = program.start(span, device, wide=False)
    raise_if_failed(host_statuses)
    with jax.default_device(device), jax.enable_x64(program.settings.x64):
        batch = assemble(program, [_array(output, program, span) for output in outputs])
        return Unchecked(batch if sharding is None else jax.device_put(batch, sharding), statuses)


def assemble(program: Program, outputs: Sequence[Any]) -> Any:
    pairs = zip(outputs, program.traced.specs, strict=True)
    return program.traced.tree.unflatten([s.enum.wrap(x) if s.enum else x for x, s in pairs])


def element_spec(program: Program) -> Any:
    size = program.settings.batch_size

    def describe(spec: Spec) -> Any:
        data = jax.ShapeDtypeStruct((size, *spec.shape), plain_dtype(spec.dtype))
        shapes = jax.ShapeDtypeStruct((size, len(spec.shape)), np.int32)
        return data if spec.is_fixed else Ragged(data, shapes, spec.layout, spec.shape)

    with jax.enable_x64(program.settings.x64):
        return assemble(program, list(map(describe, program.traced.specs)))


def _array(output: Any, program: Program, span: Span) -> Any:
    if isinstance(output, Launch):
        output = output.to_ragged(span.size, program.settings.threads)
    if isinstance(output, Ragged):
        return jax.tree.map(
            lambda x: jax.device_put(plain_array(np.asarray(x)[: span.size])), output
        )
    return output if span.size == len(output) else first_samples(output, span.size)


@functools.partial(jax.jit, static_argnums=1)
def first_samples(array: jax.Array, count: int) -> jax.Array:
    return array[:count]


def as_tensor_lists(program: Program, span: Span, device: Device) -> Unchecked:
    outputs, statuses = program.start(span, device, wide=True)
    Unchecked(None, statuses).checked()
    pairs = zip(outputs, program.traced.specs, strict=True)
    lists = program.traced.tree.unflatten([_tensor_list(x, s, program, span) for x, s in pairs])
    lists = jax.tree.map(_from_bounded, lists, is_leaf=lambda x: isinstance(x, Ragged))
    if isinstance(lists, TensorList):
        return Unchecked((lists,))
    return Unchecked(tuple(lists) if isinstance(lists, list) else lists)


def _tensor_list(output: Any, spec: Spec, program: Program, span: Span) -> TensorList:
    if isinstance(output, Launch):
        return TensorList(output.to_list(span.size, program.settings.threads), spec)
    if isinstance(output, Ragged):
        return TensorList(_unpadded(output.data, output.shapes), spec)
    return TensorList(np.asarray(output), spec)


def _from_bounded(output: Any) -> Any:
    """The result of `fn.to_ragged` is two outputs of fixed size, but one tensor list."""
    if not isinstance(output, Ragged):
        return output
    data, shapes = output.data.as_array(), output.shapes.as_array()
    return TensorList(_unpadded(data, shapes), Spec(data.shape[1:], data.dtype, output.layout))


def _unpadded(data: Any, shapes: Any) -> list[Any]:
    pairs = zip(np.asarray(data), np.asarray(shapes).tolist(), strict=True)
    return [unpadded(sample, shape) for sample, shape in pairs]
