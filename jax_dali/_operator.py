"""The decorator under which an operator is declared, once, as a typed function."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, Protocol, TypeAlias, TypeVar, cast, overload

import jax
import numpy as np

from jax_dali._errors import suggestion
from jax_dali._node import DataNode, narrowed
from jax_dali._ragged import Ragged, unpadded
from jax_dali._sample import current_sample, is_tracing, needs_bound
from jax_dali._task import as_node, is_recording
from jax_dali._tuning import OPERATOR_TUNING

P = ParamSpec("P")
R = TypeVar("R", covariant=True)
T = TypeVar("T")

# An argument that may also be another operator's output, or a traced array.
PerSample: TypeAlias = T | DataNode | jax.Array | np.ndarray[Any, Any]

DEVICES = ("cpu", "gpu", "mixed")

_NAMED = (inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


class Operator(Protocol[P, R]):
    """The declared function, which also takes DALI's `device` and `name`."""

    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...
    @overload
    def __call__(self, *args: Any, device: str, **kwargs: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, name: str, **kwargs: Any) -> R: ...


def operator(function: Callable[P, R]) -> Operator[P, R]:
    """Declares an operator: inputs are positional-only, and arguments are keyword-only."""
    name = _public_name(function)
    signature = inspect.signature(function)
    arguments = {n: p for n, p in signature.parameters.items() if p.kind in _NAMED}
    by_position = [n for n, p in arguments.items() if p.kind is p.POSITIONAL_OR_KEYWORD]

    @functools.wraps(function)
    def call(*inputs: Any, **given: Any) -> Any:
        try:
            if by_position:  # Such an operator has no inputs.
                inputs, given = (), dict(zip(by_position, inputs, strict=False), **given)
            kept = _checked_arguments(arguments, given)
            signature.bind(*inputs, **kept)
            results = function(*map(as_node, inputs), **kept)  # type: ignore[arg-type]
            in_body = is_recording() or current_sample().place is not None
            if in_body or any(isinstance(value, DataNode) for value in inputs):
                return results
            return jax.tree.map(_plain, results, is_leaf=lambda x: isinstance(x, DataNode))
        except (TypeError, ValueError) as error:
            if type(error) in (TypeError, ValueError) and not str(error).startswith("fn."):
                error.args = (f"{name}: {error}",)
            raise

    return cast(Operator[P, R], call)


def _public_name(function: Callable[..., Any]) -> str:
    path = [*function.__module__.split(".")[1:], function.__name__]
    return ".".join(part for part in path if not part.startswith("_"))


def _checked_arguments(declared: dict[str, inspect.Parameter], given: dict[str, Any]) -> Any:
    if (device := given.pop("device", "cpu")) not in DEVICES:
        raise ValueError(f"device must be one of {DEVICES}, but got {device!r}")
    kept = {}
    for name, value in given.items():
        if name not in declared:
            if name in OPERATOR_TUNING:
                continue
            raise TypeError(f"there is no argument {name!r}{suggestion(name, declared)}")
        if "PerSample" not in str(declared[name].annotation) and _varies(value):
            raise TypeError(f"{name} must be a constant, but got the traced value {value!r}")
        if value is not None:  # As in DALI, None stands for the default.
            kept[name] = value
    return kept


def _varies(value: Any) -> bool:
    leaves = jax.tree.leaves(value, lambda x: isinstance(x, DataNode))
    return any(isinstance(leaf, DataNode | jax.core.Tracer) for leaf in leaves)


def _plain(result: Any) -> Any:
    if not isinstance(result, DataNode):
        return result
    spec = result.spec
    if spec.is_fixed:
        return spec.enum.wrap(result.array()) if spec.enum else result.array()
    if not is_tracing():
        return narrowed(unpadded(*result.padded()))
    if not isinstance(result.value, Ragged):
        raise needs_bound(spec)
    return result.value.zeroed()
