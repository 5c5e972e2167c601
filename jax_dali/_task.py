"""Tasks: an operator's work, which a traced body records and the pipeline does later.

Deferring lets a pipeline see every use of a value before it fuses stages or pads anything, and lets
it number random draws after JAX's trace caches have had their say. Outside a body, a task runs at
once.
"""

from __future__ import annotations

import contextlib
import dataclasses
import enum
import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir

from jax_dali._dataset import Dataset
from jax_dali._node import Batched, DataNode
from jax_dali._order import Order
from jax_dali._ragged import Ragged
from jax_dali._sample import alone, current_sample, is_tracing, needs_bound
from jax_dali._spec import Spec, plain_dtype

# Part of the key of JAX's trace caches, so a jitted helper is traced anew outside a body.
_recording = jax.make_user_context(False)


def recording(on: bool = True) -> contextlib.AbstractContextManager[None]:
    return _recording(on)


def is_recording() -> bool:
    return bool(_recording.value)


def in_body() -> bool:
    return is_recording() or current_sample().place is not None


class Work(enum.Enum):
    JNP = enum.auto()  # Runs anywhere, and pads its ragged inputs.
    NATIVE = enum.auto()  # Takes chains as they are. Runs where native kernels do.
    HOST = enum.auto()  # The same, on the host alone.


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Task:
    """A function from nodes to nodes. It may use `current_sample()`."""

    name: str
    function: Callable[..., Sequence[DataNode]]
    outputs: tuple[Spec, ...]
    work: Work = Work.JNP
    wide: bool = False  # It needs 64-bit mode even if no input or output does.
    draws: bool = False  # It needs a `draw_number` of its own.
    order: Order | None = None  # It is a reader, and gives the index of a record of `dataset`.
    dataset: Dataset | None = None
    pads_last_batch: bool = False
    # It takes data from Python: given a step and a batch size, this returns its outputs.
    supply: Callable[[int, int], list[Batched]] | None = None

    def __call__(self, *inputs: DataNode) -> list[DataNode]:
        outputs = self._record(inputs) if is_recording() else self._run_now(inputs)
        for node in outputs:
            node.origin = inputs[0].origin if inputs else None
        return outputs

    def _run_now(self, inputs: Sequence[DataNode]) -> list[DataNode]:
        sample = current_sample()
        if sample.debugger is None:
            return self.run(*inputs)
        if is_tracing():  # Under `vmap` or in a loop, as when the body is traced.
            with alone():
                return self.run(*inputs)
        sample.debugger.tasks.append(self)
        number = sample.debugger.numbering.next("draw") if self.draws else ()
        # With `jit` off, XLA would round differently than in the compiled pipeline.
        with sample.running(draw_number=number), jax.disable_jit(False):
            return self.run(*inputs)

    def _record(self, inputs: Sequence[DataNode]) -> list[DataNode]:
        specs = tuple(node.spec for node in inputs)
        values = task_p.bind(*(node.value for node in inputs), task=self, inputs=specs)
        return list(map(DataNode.of, values, self.outputs))

    def run(self, *inputs: DataNode) -> list[DataNode]:
        wide = self.needs_x64([node.spec for node in inputs])
        with _recording(False), jax.enable_x64(wide or jax.enable_x64.value):
            return list(self.function(*inputs))

    def needs_x64(self, inputs: Sequence[Spec]) -> bool:
        return self.wide or any(spec.is_wide for spec in (*inputs, *self.outputs))

    def __repr__(self) -> str:
        return self.name


def as_node(value: Any) -> DataNode:
    if isinstance(value, DataNode):
        return value
    if hasattr(value, "to_node"):
        return value.to_node()
    if not isinstance(value, Ragged):
        # As in DALI, Python's own numbers have 32 bits, in 64-bit mode too.
        small = all(_has_32_bits(leaf) for leaf in jax.tree.leaves(value))
        with jax.enable_x64(jax.enable_x64.value and not small):
            return DataNode(value)
    data, shapes = DataNode(value.data), DataNode(value.shapes)
    if shapes.shape != (data.ndim,):
        raise ValueError("expected one sample, but got a Ragged batch; use jax.vmap")
    spec = Spec(value.sample_shape or (None,) * data.ndim, data.dtype, value.layout)

    def adopt(data: DataNode, shapes: DataNode) -> list[DataNode]:
        extents = [shapes.value[i] if n is None else n for i, n in enumerate(spec.shape)]
        return [DataNode.from_padded(data.padded()[0], extents, spec.layout)]

    return Task("ragged", adopt, (spec,))(data, shapes)[0]


def _has_32_bits(number: object) -> bool:
    return type(number) is float or (type(number) is int and -(2**31) <= number < 2**31)


task_p = Primitive("task")
task_p.multiple_results = True


@task_p.def_abstract_eval  # type: ignore[untyped-decorator]
def _stand_ins(*_: Any, task: Task, inputs: tuple[Spec, ...]) -> list[Any]:
    token = jax.core.ShapedArray((), np.uint8)
    return [
        jax.core.ShapedArray(spec.shape, plain_dtype(spec.dtype)) if spec.is_fixed else token
        for spec in task.outputs
    ]


def _run_alone(*values: Any, task: Task, inputs: tuple[Spec, ...]) -> list[jax.Array]:
    """For a task under a `vmap` or in a loop within a body, where only plain arrays can pass."""
    for spec in (*inputs, *task.outputs):
        if not spec.is_fixed:
            raise needs_bound(spec)
    with alone():
        with jax.enable_x64(True):
            nodes = [DataNode.of(x.astype(s.dtype), s) for x, s in zip(values, inputs, strict=True)]
        return [node.array() for node in task.run(*nodes)]


def _batch(values: Sequence[Any], axes: Sequence[int | None], **params: Any) -> tuple[Any, Any]:
    results = jax.vmap(functools.partial(_run_alone, **params), tuple(axes))(*values)
    return results, [0] * len(results)


# Marks where a branch of `jax_dali.switch` starts or ends. It takes the index.
branch_p = Primitive("branch")
branch_p.multiple_results = True
branch_p.def_abstract_eval(lambda *_, **__: [])
branch_p.def_impl(lambda *_, **__: [])
batching.primitive_batchers[branch_p] = lambda *_, **__: ([], [])
mlir.register_lowering(branch_p, lambda *_, **__: [])

task_p.def_impl(_run_alone)
batching.primitive_batchers[task_p] = _batch
mlir.register_lowering(task_p, mlir.lower_fun(_run_alone, multiple_results=True), cacheable=False)
