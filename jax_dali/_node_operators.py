"""Python's operators on a `DataNode`, and what it has in common with an array."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

import jax
import jax.numpy as jnp

from jax_dali._arithmetic import Arithmetic
from jax_dali._constants import DTypeLike
from jax_dali._operations import Operation
from jax_dali._spec import Spec

if TYPE_CHECKING:
    from jax_dali._node import DataNode


class NodeShape(tuple[Any, ...]):
    """A node's extents, with `None` where they vary. Call it for each sample's, as a node."""

    _node: DataNode

    def __call__(self, *, dtype: DTypeLike | None = None, device: str = "cpu") -> Any:
        from jax_dali.fn._cast import shapes

        return shapes(self._node, dtype=dtype, device=device)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)


# JAX takes a subclass of tuple for a leaf.
jax.tree_util.register_pytree_node(
    NodeShape, lambda shape: (tuple(shape), None), lambda _, extents: cast(Any, tuple(extents))
)


class _OfArray:
    """The attribute of the same name of `jnp.asarray(node)`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, node: Any, owner: type) -> Any:
        return self if node is None else getattr(node.__jax_array__(), self._name)


class NodeOperators(Arithmetic):
    """The operators are built on nodes, so these methods import them late."""

    spec: Spec

    __hash__ = object.__hash__

    def _apply(self, operation: Operation, *operands: Any) -> Any:
        from jax_dali._elementwise import apply, is_operand

        return apply(operation, *operands) if all(map(is_operand, operands)) else NotImplemented

    def __getitem__(self, key: Any) -> Any:
        """NumPy's basic indexing, where any integer may differ from sample to sample.

        An index that is out of range is an error, while a slice's bounds are clamped. For a node
        of fixed size, arrays of indices work as in `jnp`, and give a plain array.
        """
        from jax_dali._indexing import index

        return index(cast("DataNode", self), key)

    def __len__(self) -> int:
        if not self.spec.shape or self.spec.shape[0] is None:
            raise TypeError(
                f"len() and iteration need a first axis of fixed size, but got {self.spec}; "
                "x.shape() gives each sample's extents"
            )
        return self.spec.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    @property
    def shape(self) -> NodeShape:
        shape = NodeShape(self.spec.shape)
        shape._node = cast("DataNode", self)
        return shape

    def source_info(self, *, device: str = "cpu") -> Any:
        """The path of the file that the value came from, as a uint8 vector."""
        return self.property("source_info", device=device)

    def property(self, key: str, *, device: str = "cpu") -> Any:
        """As `fn.get_property`."""
        from jax_dali.fn import get_property

        return get_property(self, key=key, device=device)

    # DALI has none of the following. They are jnp's: for a fixed size, and giving plain arrays.

    def __matmul__(self, other: Any) -> Any:
        return jnp.asarray(self) @ jnp.asarray(other)

    def __rmatmul__(self, other: Any) -> Any:
        return jnp.asarray(other) @ jnp.asarray(self)

    T = _OfArray()
    all = _OfArray()
    any = _OfArray()
    argmax = _OfArray()
    argmin = _OfArray()
    astype = _OfArray()
    at = _OfArray()
    clip = _OfArray()
    flatten = _OfArray()
    max = _OfArray()
    mean = _OfArray()
    min = _OfArray()
    prod = _OfArray()
    ravel = _OfArray()
    reshape = _OfArray()
    round = _OfArray()
    size = _OfArray()
    squeeze = _OfArray()
    std = _OfArray()
    sum = _OfArray()
    swapaxes = _OfArray()
    transpose = _OfArray()
    var = _OfArray()
