"""`DataNode`: one sample's value in a pipeline's body."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._chain import NO_EXTENTS, Chain
from jax_dali._constants import DType
from jax_dali._enum import Enum, no_numpy_form
from jax_dali._node_operators import NodeOperators
from jax_dali._printing import show
from jax_dali._ragged import Ragged, unpadded
from jax_dali._sample import current_sample, is_tracing
from jax_dali._spec import STATIC, Spec, plain_dtype

# An int where all samples agree, else an int32 scalar.
Extents: TypeAlias = tuple[Any, ...]


@jax.tree_util.register_pytree_node_class
class DataNode(NodeOperators):
    """One sample's value, with its layout. Its size may differ from sample to sample.

    `jnp` functions take a node of fixed size directly, and `jnp.asarray(node)` gives its array.
    Outside a pipeline, `DataNode(array, layout="DHWC")` tells operators what an array's axes are.
    """

    # While a body is traced, `value` is an array of the plain type, or a token if the size varies.
    # When the pipeline runs, it is an array of the true type, a Ragged or a Chain.
    value: Any
    spec: Spec
    # Gives the name of the file that the value came from, as a node of bytes.
    origin: Callable[[], DataNode] | None = None

    def __init__(self, value: Any, layout: str = "") -> None:
        value, enum = _without_enum(value)
        self.value = plain_array(value)
        self.spec = Spec(self.value.shape, self.value.dtype, layout, enum)

    @staticmethod
    def of(value: Any, spec: Spec) -> DataNode:
        node = object.__new__(DataNode)
        node.value, node.spec = value, spec
        return node

    @staticmethod
    def from_padded(data: jax.Array, extents: Sequence[Any], layout: str = "") -> DataNode:
        """The inverse of `padded`. What lies past the extents may be anything."""
        shape = tuple(extent if isinstance(extent, int) else None for extent in extents)
        spec = Spec(shape, data.dtype, layout)
        if spec.is_fixed:
            return DataNode.of(data, spec)
        shapes = jnp.stack([jnp.asarray(extent, jnp.int32) for extent in extents])
        return DataNode.of(Ragged(data, shapes, layout, shape), spec)

    def tree_flatten(self) -> tuple[tuple[Any], Spec]:
        return (self.value,), self.spec

    @classmethod
    def tree_unflatten(cls, spec: Spec, leaves: tuple[Any]) -> DataNode:
        (value,) = leaves
        if spec.is_fixed and isinstance(value, jax.Array) and value.shape != spec.shape:
            layout = spec.layout if value.ndim == len(spec.shape) else ""
            spec = spec.replace(shape=value.shape, layout=layout)  # As `vmap` and `scan` do.
        return cls.of(value, spec)

    @property
    def dtype(self) -> DType:
        return self.spec.dtype

    @property
    def ndim(self) -> int:
        return len(self.spec.shape)

    @property
    def layout(self) -> str:
        return self.spec.layout

    def gpu(self) -> DataNode:
        """Does nothing: what can run on JAX's default device does."""
        return self

    def cpu(self) -> DataNode:
        """Does nothing: what must run on the host does."""
        return self

    def computed(self) -> DataNode:
        """The same value, with any pending native stages applied."""
        if not isinstance(self.value, Chain):
            return self
        if self.spec.is_fixed:
            return DataNode.of(self.value.compute(self.spec.fixed_shape).data, self.spec)
        bound = current_sample().bound(self.spec, self.value.measure())
        return DataNode.of(self.value.compute(bound), self.spec)

    def padded(self) -> tuple[jax.Array, Extents]:
        """An array that holds the value at the start of each axis, and the value's extents."""
        value = self.computed().value
        if not isinstance(value, Ragged):
            return jnp.asarray(value), self.spec.shape
        return value.data, self._extents_from(value.shapes)

    def extents(self) -> Extents:
        """As in `padded`, without computing the value."""
        if self.spec.is_fixed:
            return self.spec.shape
        chain = isinstance(self.value, Chain)
        return self._extents_from(self.value.measure() if chain else self.value.shapes)

    def _extents_from(self, shapes: jax.Array) -> Extents:
        return tuple(shapes[i] if n is None else n for i, n in enumerate(self.spec.shape))

    def as_chain(self, layout: str) -> Chain:
        value = self.value
        if isinstance(value, Chain):
            return value
        data, extents = (
            (value.data, value.shapes) if isinstance(value, Ragged) else (value, NO_EXTENTS)
        )
        return Chain(data, extents, current_sample().live, layout, self.spec.replace(layout=layout))

    def array(self) -> jax.Array:
        """The value as a plain array. For an enum, that is its numbers."""
        if not self.spec.is_fixed:
            raise TypeError(
                f"jnp needs a fixed size, but this value of {self.spec} varies from sample to "
                "sample. Resize or crop it first, use the operators of fn, or pad it with "
                "fn.to_ragged(x, max_shape=...). In arithmetic with a JAX array, put it on the left"
            )
        return narrowed(self.computed().value)

    def __jax_array__(self) -> jax.Array:
        if self.spec.enum:
            raise no_numpy_form(self.spec.enum)
        return self.array()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        return np.array(self.exact().__jax_array__(), dtype, copy=copy)

    def exact(self) -> DataNode:
        """Where nothing is traced, as in debug mode, even a ragged value has one size."""
        if self.spec.is_fixed or is_tracing():
            return self
        with jax.enable_x64(True):
            data = unpadded(*self.padded())
        return DataNode.of(data, self.spec.replace(shape=data.shape))

    def __int__(self) -> int:
        return int(np.asarray(self).item())

    def __float__(self) -> float:
        return float(np.asarray(self).item())

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a Python `if`, `and`, `or` or `not` cannot test a value that differs from sample to "
            "sample; use jax_dali.cond(condition, if_true, if_false, *operands)"
        )

    def __repr__(self) -> str:
        return f"DataNode({self.spec})"

    def __str__(self) -> str:
        """With the data, if there is any yet."""
        if is_tracing():
            return repr(self)
        node = self.exact().computed()
        return f"DataNode({node.spec},\n{show(node.value, node.spec.enum)})"


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True, eq=False)
class Batched:
    """A node's value with a batch axis on each of its arrays, and the spec of one sample."""

    value: Any
    spec: Spec = dataclasses.field(metadata=STATIC)


# An operator's input or output: a node in a pipeline's body, and a plain array outside.
Tensor: TypeAlias = DataNode | Any


def narrowed(array: Any) -> jax.Array:
    """A 64-bit array as 32-bit, unless 64-bit mode is on. An integer must fit."""
    target = plain_dtype(array.dtype)
    if target == array.dtype:
        return jnp.asarray(array)
    with jax.enable_x64(True):
        narrow = jnp.asarray(array).astype(target)
        fits = narrow.astype(array.dtype) == array
    if target.kind == "f":
        return narrow
    return current_sample().require(fits, _too_wide(array.dtype, target), narrow)


def _too_wide(dtype: DType, target: DType) -> str:
    return f"an {dtype} value does not fit in {target}; turn on jax_enable_x64, or use run()"


def _without_enum(value: Any) -> tuple[Any, type[Enum] | None]:
    """Nested lists of enums become lists of numbers."""
    if isinstance(value, Enum):
        return value.value, type(value)
    if isinstance(value, DataNode):
        return value.array(), value.spec.enum
    if not isinstance(value, list | tuple) or all(isinstance(x, int | float) for x in value):
        return value, None
    parts, enums = zip(*map(_without_enum, value), strict=True)
    if len(set(enums)) > 1:
        raise TypeError(f"a list cannot mix an enum with anything else, but got {value!r:.200}")
    return list(parts), enums[0]


def plain_array(value: Any) -> Any:
    """A JAX array, or a NumPy array that JAX takes without loss of integers."""
    if isinstance(value, bytes):
        return np.frombuffer(value, np.uint8)
    if isinstance(value, jax.Array):
        return value
    if any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(value)):
        return jnp.asarray(value)
    array = np.asarray(value)
    if not (jnp.issubdtype(array.dtype, jnp.number) or array.dtype == bool):
        raise TypeError(f"expected an array, but got {type(value).__name__} {value!r:.80}")
    plain = array.astype(plain_dtype(array.dtype.newbyteorder("=")), copy=False)
    if array.dtype.kind in "iu" and plain.dtype != array.dtype and (plain != array).any():
        raise OverflowError(_too_wide(array.dtype, plain.dtype))
    return plain
