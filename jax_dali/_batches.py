"""Turns a program's outputs into what users get: JAX arrays, or DALI's tensor lists."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
import numpy as np

from jax_dali._chain import Launch
from jax_dali._errors import raise_if_failed
from jax_dali._node import Batched, plain_array
from jax_dali._program import Device, Program
from jax_dali._ragged import Ragged, unpadded
from jax_dali._schedule import Span
from jax_dali._spec import Spec, plain_dtype
from jax_dali.tensors import TensorList


@dataclasses.dataclass(frozen=True)
class Unchecked:
    """A batch whose device stage may still be running."""

    batch: Any
    statuses: Sequence[Any]
    files_of: Callable[[int], Sequence[str]]

    def checked(self) -> Any:
        for statuses in self.statuses:
            raise_if_failed(statuses, self.files_of)
        return self.batch


def default_device() -> Device:
    chosen = jax.default_device.value
    if chosen is None or isinstance(chosen, str):
        return jax.local_devices(backend=chosen)[0]
    return chosen


@contextlib.contextmanager
def _unguarded(program: Program, span: Span) -> Iterator[None]:
    """Moving data is a pipeline's job, and the filler of a partial batch may be anything."""
    check_nans = jax.debug_nans.value and span.size == program.settings.batch_size
    with jax.transfer_guard("allow"), jax.debug_nans(check_nans):
        yield


def as_arrays(program: Program, span: Span, device: Device, sharding: Any = None) -> Unchecked:
    files_of = functools.partial(program.files_of, span)
    with (
        _unguarded(program, span),
        jax.default_device(device),
        jax.enable_x64(program.settings.x64),
    ):
        nodes, (host_statuses, *statuses) = program.start(span, device, for_run=False)
        raise_if_failed(host_statuses, files_of)
        batch = assemble(program, [Batched(_array(x.value, program, span), x.spec) for x in nodes])
        return Unchecked(
            batch if sharding is None else jax.device_put(batch, sharding), statuses, files_of
        )


def assemble(program: Program, nodes: Sequence[Batched]) -> Any:
    """The structure that the body returned."""
    leaves = [x.spec.enum.wrap(x.value) if x.spec.enum else x.value for x in nodes]
    return program.traced.tree.unflatten(leaves)


def element_spec(program: Program) -> Any:
    size = program.settings.batch_size

    def describe(spec: Spec) -> Batched:
        shape, dtype = (size, *spec.shape), plain_dtype(spec.dtype)
        if spec.is_fixed:
            return Batched(jax.ShapeDtypeStruct(shape, dtype), spec)
        # JAX's own class has no place for an extent that varies.
        shapes = jax.ShapeDtypeStruct((size, len(spec.shape)), np.int32)
        return Batched(Ragged(Spec(shape, dtype), shapes, spec.layout, spec.shape), spec)

    with jax.enable_x64(program.settings.x64):
        return assemble(program, list(map(describe, program.traced.specs)))


def _array(value: Any, program: Program, span: Span) -> Any:
    if isinstance(value, Launch):
        value = value.to_ragged(span.size, program.settings.threads)
    if isinstance(value, jax.Array) and len(value) == span.size:
        return value
    # NumPy cuts a partial batch short without compiling anything.
    return jax.tree.map(lambda x: jax.device_put(plain_array(np.asarray(x)[: span.size])), value)


def as_tensor_lists(program: Program, span: Span, device: Device) -> Any:
    with _unguarded(program, span):
        nodes, statuses = program.start(span, device, for_run=True)
        Unchecked(None, statuses, functools.partial(program.files_of, span)).checked()
        lists = [TensorList(_samples(node.value, program, span), node.spec) for node in nodes]
    batch = program.traced.tree.unflatten(lists)
    batch = jax.tree.map(_from_bounded, batch, is_leaf=lambda x: isinstance(x, Ragged))
    if isinstance(batch, TensorList):
        return (batch,)
    return tuple(batch) if isinstance(batch, list) else batch


def _samples(value: Any, program: Program, span: Span) -> Any:
    if isinstance(value, Launch):
        return value.to_list(span.size, program.settings.threads)
    return _unpadded(value.data, value.shapes) if isinstance(value, Ragged) else np.asarray(value)


def _from_bounded(output: Any) -> Any:
    """The result of `fn.to_ragged` is two outputs of fixed size, but one tensor list."""
    if not isinstance(output, Ragged):
        return output
    data, shapes = output.data.as_array(), output.shapes.as_array()
    return TensorList(_unpadded(data, shapes), Spec(data.shape[1:], data.dtype, output.layout))


def _unpadded(data: Any, shapes: Any) -> list[Any]:
    return list(map(unpadded, np.asarray(data), np.asarray(shapes).tolist()))
