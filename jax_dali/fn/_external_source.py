"""Data from Python."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from jax_dali._constants import DTypeLike, to_numpy_type
from jax_dali._node import DataNode, Tensor
from jax_dali._operator import operator
from jax_dali._sample import current_sample
from jax_dali._source import Source, batched_node, common_spec
from jax_dali._task import Task, Work


@operator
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
    feed = Source(label, source, num_outputs)

    def for_output(value: Any, output: int) -> Any:
        return value[output] if num_outputs and isinstance(value, list | tuple) else value

    specs = []
    for output, samples in enumerate(feed.first):
        spec = common_spec(samples, for_output(layout, output) or "")
        if (shape := for_output(sample_shape, output)) is not None:
            spec = spec.replace(shape=tuple(shape))
        if (wanted := for_output(dtype, output)) is not None and to_numpy_type(
            wanted
        ) != spec.dtype:
            raise TypeError(f"{label} gave {spec.dtype} samples, but dtype is {wanted}")
        if (rank := for_output(ndim, output)) not in (None, len(spec.shape)):
            raise ValueError(f"{label} gave samples of {spec}, but ndim is {rank}")
        specs.append(spec)

    def supply(step: int, batch_size: int) -> list[DataNode]:
        pairs = zip(feed.take(step), specs, strict=True)
        return [batched_node(label, samples, spec, batch_size) for samples, spec in pairs]

    def receive() -> Sequence[DataNode]:
        return current_sample().placed().supplied[supply]

    nodes = Task("external_source", receive, tuple(specs), Work.HOST, supply=supply)()
    return nodes[0] if num_outputs is None else nodes
