"""The decorator under which an operator is declared, once, as a typed function."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, Protocol, TypeAlias, TypedDict, TypeVar, Unpack, overload

import jax
import numpy as np

from jax_dali._enum import no_arithmetic
from jax_dali._errors import suggestion
from jax_dali._node import DataNode, narrowed
from jax_dali._ragged import Ragged
from jax_dali._sample import is_tracing, needs_bound
from jax_dali._task import as_node, in_body, is_recording
from jax_dali._tuning import OLD_NAMES, OPERATOR_TUNING
from jax_dali.schema import BACKENDS, Schema, register

P = ParamSpec("P")
R = TypeVar("R", covariant=True)
T = TypeVar("T")

# An argument that may also be another operator's output, or a traced array.
PerSample: TypeAlias = T | DataNode | jax.Array | np.ndarray[Any, Any]


class Operator(Protocol[P, R]):
    """The declared function, which also takes DALI's `device` and `name`."""

    schema: Schema

    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...
    @overload
    def __call__(self, *args: Any, device: str, **kwargs: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, name: str, **kwargs: Any) -> R: ...


class Traits(TypedDict, total=False):
    """See `Schema`."""

    backends: tuple[str, ...]
    sequences: bool
    volumes: bool
    native: bool
    hidden: bool
    enums: bool


@overload
def operator(function: Callable[P, R], /) -> Operator[P, R]: ...
@overload
def operator(**traits: Unpack[Traits]) -> Callable[[Callable[P, R]], Operator[P, R]]: ...
def operator(function: Callable[..., Any] | None = None, /, **traits: Unpack[Traits]) -> Any:
    """Declares an operator, and registers its `jax_dali.schema.Schema`, whose traits it takes.

    The function's inputs are positional-only, and arrive as `DataNode`s. Its other parameters are
    arguments, which must be constants unless they are annotated `PerSample[...]`. Outside a
    pipeline's body, plain arrays in give plain arrays out.

    >>> @jax_dali.operator
    ... def invert(image, /, *, white: int = 255):
    ...     return white - image
    >>> invert(jnp.array([0, 55])).tolist()
    [255, 200]
    """
    if function is None:
        return functools.partial(operator, **traits)
    path = [*function.__module__.split("."), function.__name__]
    built_in = path[:2] == ["jax_dali", "fn"]
    name = ".".join([part for part in path[2:] if not part.startswith("_")] if built_in else path)
    schema = Schema(name, function, **traits)
    if not built_in:
        _check_declaration(schema)
    register(schema)

    @functools.wraps(function)
    def call(*inputs: Any, **arguments: Any) -> Any:
        try:
            return _call(schema, inputs, arguments)
        except (TypeError, ValueError) as error:
            if type(error) in (TypeError, ValueError) and not hasattr(error, "operator"):
                error.args = (f"{'fn.' * built_in}{name}: {error}",)
                vars(error)["operator"] = name
            raise

    vars(call)["schema"] = schema
    return call


def _check_declaration(schema: Schema) -> None:
    for parameter in schema.parameters.values():
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.VAR_KEYWORD):
            raise TypeError(
                f"{schema.name}: is {parameter.name} an input or an argument? Put inputs before "
                "a / and arguments after a *, as in def shift(image, /, *, by=1)"
            )


def _call(schema: Schema, inputs: tuple[Any, ...], arguments: dict[str, Any]) -> Any:
    if not schema.inputs:
        by_position = [n for n, p in schema.parameters.items() if p.kind is p.POSITIONAL_OR_KEYWORD]
        arguments = dict(zip(by_position, inputs, strict=False), **arguments)
        inputs = inputs[len(by_position) :]
    if sets := [x for x in inputs if _is_input_set(x)]:
        # As in DALI, a list of nodes applies the operator to each.
        columns = [x if _is_input_set(x) else [x] * len(sets[0]) for x in inputs]
        results = [_call(schema, each, arguments) for each in zip(*columns, strict=True)]
        return (
            list(map(list, zip(*results, strict=True)))
            if isinstance(results[0], tuple)
            else results
        )
    nodes = _checked_inputs(schema, inputs)
    return for_caller(
        schema.function(*nodes, **_checked_arguments(schema, arguments)),
        (*inputs, *arguments.values()),
    )


def _is_input_set(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(x, DataNode) for x in value)


def for_caller(results: Any, inputs: tuple[Any, ...]) -> Any:
    """Nodes in a body, or if a node was given; otherwise plain arrays."""
    if is_recording():
        return results
    keeps_nodes = in_body() or any(isinstance(value, DataNode) for value in inputs)
    finish = _settled if keeps_nodes else _plain
    return jax.tree.map(
        lambda x: finish(x) if isinstance(x, DataNode) else x,
        results,
        is_leaf=lambda x: isinstance(x, DataNode),
    )


def _checked_inputs(schema: Schema, inputs: tuple[Any, ...]) -> list[DataNode | None]:
    least, most = schema.min_inputs, schema.max_inputs
    if len(inputs) < least or (most is not None and len(inputs) > most):
        expected = {least: f"{least}", None: f"at least {least}"}.get(most, f"{least} to {most}")
        hint = "; arguments are passed by name" if len(inputs) > least else ""
        noun = "input" if expected.split()[-1] == "1" else "inputs"
        raise TypeError(f"expected {expected} {noun}, but got {len(inputs)}{hint}")
    nodes = [
        None if x is None and i >= least and most else as_node(x) for i, x in enumerate(inputs)
    ]
    for node in nodes:
        if node is not None and node.spec.enum and not schema.enums:
            raise no_arithmetic(node.spec.enum)
    return nodes


def meaningful(schema: Schema, given: dict[str, Any]) -> dict[str, Any]:
    """The arguments that the operator declares. Refuses any other that DALI's tuning lacks."""
    if (device := given.get("device")) not in (None, *BACKENDS):
        raise ValueError(f"device must be one of {BACKENDS}, but got {device!r}")
    declared = schema.arguments
    renamed = {old: new for old, new in OLD_NAMES.items() if new in declared.keys() - given}
    given = {renamed.get(name, name): value for name, value in given.items()}
    ignored = OPERATOR_TUNING if schema.is_built_in else {"name"}
    for name in sorted(given.keys() - declared.keys() - ignored - {"device"}):
        raise TypeError(f"there is no argument {name!r}{suggestion(name, declared)}")
    return {name: value for name, value in given.items() if name in declared}


def _checked_arguments(schema: Schema, given: dict[str, Any]) -> dict[str, Any]:
    kept = {}
    for name, value in meaningful(schema, given).items():
        if not schema.arguments[name].per_sample and _varies(value):
            raise TypeError(
                f"{name} must be a constant, but got the traced or per-sample value {value!r}"
            )
        if value is not None:  # As in DALI, None stands for the default.
            kept[name] = value
    for argument in schema.arguments.values():
        if argument.required and argument.name not in kept:
            raise TypeError(f"the argument {argument.name} is required")
    return kept


def _varies(value: Any) -> bool:
    leaves = jax.tree.leaves(value, lambda x: isinstance(x, DataNode))
    return any(issubclass(kind, DataNode | jax.core.Tracer) for kind in set(map(type, leaves)))


def _settled(result: DataNode) -> DataNode:
    """A node of fixed size holds an array, so that it can leave a `vmap`."""
    node = result.computed() if result.spec.is_fixed else result
    node.origin = result.origin
    return node


def _plain(result: DataNode) -> Any:
    spec = result.spec
    if spec.is_fixed:
        return spec.enum.wrap(result.array()) if spec.enum else result.array()
    if not is_tracing():
        return result.exact().array()
    if not isinstance(result.value, Ragged):
        raise needs_bound(spec)
    return Ragged(
        narrowed(result.value.data), result.value.shapes, spec.layout, spec.shape
    ).zeroed()
