"""Data from Python."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from jax_dali._constants import DTypeLike, to_dali_type, to_numpy_type
from jax_dali._node import Batched, DataNode, Tensor
from jax_dali._operator import operator
from jax_dali._sample import current_sample, once
from jax_dali._source import Samples, Source, batched, kinds_of
from jax_dali._spec import Spec, common_spec
from jax_dali._task import Task, Work


@operator(backends=("cpu",))
def external_source(
    source: Callable[..., Any] | None = None,
    num_outputs: int | None = None,
    *,
    layout: str | Sequence[str] = "",
    dtype: DTypeLike | Sequence[DTypeLike] | None = None,
    ndim: int | Sequence[int] | None = None,
    sample_shape: Sequence[Any] | None = None,
    batch: bool = True,
    name: str | None = None,
) -> Tensor:
    """Takes batches from a Python function, in `pipe(step)`, `run()` and the iterator.

    Args:
        source: Takes the step, or nothing. Returns a batch: an array, or a list of arrays or bytes.
        num_outputs: If given, the source returns a sequence of that many batches.
        layout: The names of a sample's axes. This and the next three may be given for each output.
        dtype: The type that the samples must have.
        ndim: The number of axes that the samples must have.
        sample_shape: A sample's shape, with `None` for the extents that vary. By default, those
            that vary within the first batch do.
        batch: Must be True.
        name: What errors call this input.
    """
    label = f"external_source {name!r}" if name else "external_source"
    if not callable(source) or not batch:
        raise ValueError("source must be a function that returns whole batches")
    declared = layout, sample_shape, dtype, ndim
    nodes = once(lambda: _receiver(Source(label, source, num_outputs), num_outputs, declared))()
    return nodes[0] if num_outputs is None else nodes


def _receiver(source: Source, num_outputs: int | None, declared: Sequence[Any]) -> Task:
    def for_output(value: Any, output: int) -> Any:
        if not (num_outputs and isinstance(value, list | tuple)):
            return value
        if len(value) != num_outputs:
            raise ValueError(
                f"expected an entry for each of {num_outputs} outputs, but got {value}"
            )
        return value[output]

    specs = [
        _spec(source.name, samples, *(for_output(value, output) for value in declared))
        for output, samples in enumerate(source.first)
    ]

    def supply(step: int, batch_size: int) -> list[Batched]:
        def pack(outputs: Sequence[Samples]) -> list[Batched]:
            pairs = zip(outputs, specs, strict=True)
            return [batched(source.name, samples, spec, batch_size) for samples, spec in pairs]

        return source.take(step, pack)

    def receive() -> Sequence[DataNode]:
        return [DataNode.of(x.value, x.spec) for x in current_sample().placed().supplied[supply]]

    return Task("external_source", receive, tuple(specs), Work.HOST, supply=supply)


def _spec(
    label: str, samples: Samples, layout: str | None, shape: Any, dtype: Any, ndim: Any
) -> Spec:
    if not len(samples):
        raise ValueError(f"{label} gave an empty batch")
    spec = common_spec(kinds_of(samples))
    to_dali_type(spec.dtype)  # Refuses text and objects.
    if dtype is not None and to_numpy_type(dtype) != spec.dtype:
        raise TypeError(f"{label} gave {spec.dtype} samples, but dtype is {dtype}")
    if ndim not in (None, len(spec.shape)):
        raise ValueError(f"{label} gave samples of {spec}, but ndim is {ndim}")
    return Spec(spec.shape if shape is None else tuple(shape), spec.dtype, layout or "")
