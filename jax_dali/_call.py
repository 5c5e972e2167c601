"""Native calls: one JAX primitive, written for one sample, that is one custom call per batch."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from jax_dali import _cuda, _native
from jax_dali._constants import to_dali_type
from jax_dali._dataset import Dataset
from jax_dali._spec import Spec

_STATUS = Spec((), np.dtype(np.int32))

# Work that a user's `jit` has queued can outlive the pipeline and the compiled function alike, so
# these data sets stay until the process ends.
_in_users_programs: set[Dataset] = set()


@dataclasses.dataclass(frozen=True)
class Call:
    """A kernel of `native/kernels/kernels.h` and its static arguments.

    The first operand is False to skip a sample, and a status follows the `results`.
    """

    kernel: str
    results: tuple[Spec, ...]
    config: tuple[int, ...] = ()
    dataset: Dataset | None = None
    has_cuda_kernel: bool = False
    threads: int = 0
    raises: bool = True

    def __call__(self, *operands: Any) -> list[jax.Array]:
        with self.precision(operands):
            return list(call_p.bind(*map(jnp.asarray, operands), call=self, batch=()))

    def precision(self, operands: Sequence[Any]) -> Any:
        types = [np.dtype(getattr(array, "dtype", bool)) for array in (*operands, *self.results)]
        return jax.enable_x64(any(t.itemsize == 8 for t in types) or jax.enable_x64.value)

    def fill(self, operands: Sequence[Any], results: Sequence[Any]) -> None:
        """Runs a batch without XLA. Each result is a NumPy array, or a list of zeroed samples."""
        arrays = [*map(np.ascontiguousarray, operands), *results]
        dtypes = [(array[0] if isinstance(array, list) else array).dtype for array in arrays]
        _native.call(
            self.kernel,
            [_as_buffer(array) for array in arrays],
            [int(to_dali_type(dtype)) for dtype in dtypes],
            len(operands),
            np.array(self.config, np.int64).astype(np.int32).tolist(),
            self.dataset.hash if self.dataset else 0,
            self.threads,
            self.raises,
        )

    def run(self, *operands: Any) -> list[Any]:
        """Runs a batch without XLA."""
        batch = max(map(len, operands))
        results = [np.empty(shape.shape, shape.dtype) for shape in self.result_shapes((batch,))]
        self.fill(operands, results)
        return results

    def result_shapes(self, batch: tuple[int, ...]) -> list[jax.ShapeDtypeStruct]:
        specs = (*self.results, _STATUS)
        return [jax.ShapeDtypeStruct(batch + spec.fixed_shape, spec.dtype) for spec in specs]


def reserve(spec: Spec) -> jax.Array:
    """An uninitialised array on the host, which every native call gives huge pages if it can."""
    with jax.debug_nans(False), jax.debug_infs(False):
        return Call("reserve", (spec,))(np.True_)[0]


def _as_buffer(array: Any) -> Any:
    if isinstance(array, list):
        return [_as_buffer(sample) for sample in array]
    return array.view(np.uint16) if array.dtype == jnp.bfloat16 else array


# Every operand has the leading axes of `batch`; one of extent 1 is shared by the samples.
call_p = Primitive("native_call")
call_p.multiple_results = True


@call_p.def_abstract_eval  # type: ignore[untyped-decorator]
def _abstract_eval(*_: Any, call: Call, batch: tuple[int, ...]) -> list[Any]:
    return [jax.core.ShapedArray(shape.shape, shape.dtype) for shape in call.result_shapes(batch)]


_compiled = jax.jit(
    lambda *operands, call, batch: call_p.bind(*operands, call=call, batch=batch),
    static_argnames=("call", "batch"),
)


@call_p.def_impl  # type: ignore[untyped-decorator]
def _run_eagerly(*operands: Any, **params: Any) -> Any:
    with jax.disable_jit(False):
        return _compiled(*operands, **params)


def _batch(
    operands: Sequence[Any], axes: Sequence[int | None], *, call: Call, batch: tuple[int, ...]
) -> tuple[list[Any], list[int]]:
    operands = [
        jnp.expand_dims(x, 0) if axis is None else jnp.moveaxis(x, axis, 0)
        for x, axis in zip(operands, axes, strict=True)
    ]
    size = next(len(x) for x, axis in zip(operands, axes, strict=True) if axis is not None)
    results = call_p.bind(*operands, call=call, batch=(size, *batch))
    return results, [0] * len(results)


def _no_derivative(*_: Any, **__: Any) -> NoReturn:
    raise TypeError("native operators have no derivative; use jax.lax.stop_gradient on their input")


def _with_one_batch_axis(operand: jax.Array, batch: tuple[int, ...]) -> jax.Array:
    leading, sample = operand.shape[: len(batch)], operand.shape[len(batch) :]
    if math.prod(leading) == 1:
        return operand.reshape(1, *sample)
    return jnp.broadcast_to(operand, batch + sample).reshape(math.prod(batch), *sample)


# Takes a call, its result shapes and its operands, all with one batch axis.
Backend = Callable[[Call, Sequence[jax.ShapeDtypeStruct], Sequence[jax.Array]], Sequence[jax.Array]]


def lowering(backend: Backend) -> Any:
    def lower(*operands: jax.Array, call: Call, batch: tuple[int, ...]) -> list[jax.Array]:
        with call.precision(operands):
            flat = [_with_one_batch_axis(operand, batch) for operand in operands]
            results = backend(call, call.result_shapes((math.prod(batch),)), flat)
            return [result.reshape(batch + result.shape[1:]) for result in results]

    def rule(context: Any, *operands: Any, call: Call, batch: tuple[int, ...]) -> Any:
        if call.dataset and call.raises:
            _in_users_programs.add(call.dataset)
        bound = functools.partial(lower, call=call, batch=batch)
        return mlir.lower_fun(bound, multiple_results=True)(context, *operands)

    return rule


def on_cpu(call: Call, shapes: Any, operands: Sequence[jax.Array]) -> Sequence[jax.Array]:
    return jax.ffi.ffi_call(f"jax_dali_{call.kernel}", shapes)(
        *operands,
        config=np.array(call.config, np.int64).astype(np.int32),
        dataset=np.uint64(call.dataset.hash if call.dataset else 0),
        threads=np.int32(call.threads),
        raises=call.raises,
    )


def on_cuda(call: Call, shapes: Any, operands: Sequence[jax.Array]) -> Sequence[jax.Array]:
    if not (call.has_cuda_kernel and _cuda.is_available_or_warn()):
        return by_callback(call, shapes, operands)
    workspace = _cuda.workspace(samples=shapes[-1].size)
    *results, _ = jax.ffi.ffi_call(_cuda.target(call.kernel), [*shapes, workspace])(
        *operands, config=np.array(call.config, np.int32), raises=call.raises
    )
    return results


def by_callback(call: Call, shapes: Any, operands: Sequence[jax.Array]) -> Sequence[jax.Array]:
    results: Sequence[jax.Array] = jax.pure_callback(call.run, shapes, *operands)
    return results


batching.primitive_batchers[call_p] = _batch
ad.primitive_jvps[call_p] = _no_derivative
mlir.register_lowering(call_p, lowering(on_cpu), platform="cpu")
mlir.register_lowering(call_p, lowering(on_cuda), platform="cuda")
mlir.register_lowering(call_p, lowering(by_callback), cacheable=False)

for _kernel, _handler in _native.handlers().items():
    jax.ffi.register_ffi_target(f"jax_dali_{_kernel}", _handler, platform="cpu")
