"""Operators that look at other samples of the batch."""

from __future__ import annotations

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._keys import checked_seed, key_data
from jax_dali._node import DataNode, Tensor
from jax_dali._operator import PerSample, operator
from jax_dali._sample import current_sample
from jax_dali._spec import Spec
from jax_dali._task import Task, Work, as_node
from jax_dali.fn._draw import operator_stream


@operator
def batch_permutation(
    *, allow_repetitions: bool = False, no_fixed_points: bool = False, seed: int | None = None
) -> Tensor:
    """A random int32 index into the batch, for `permute_batch`. No valid sample draws filler.

    Args:
        allow_repetitions: Whether samples draw independently, instead of making a permutation.
        no_fixed_points: Whether a sample never draws its own index, unless it is alone.
        seed: Replaces the pipeline's seed and this operator's number, so equal seeds draw alike.
    """
    seed = checked_seed(seed)

    def draw() -> list[DataNode]:
        place = current_sample().placed()
        slots, size = (
            jnp.arange(place.max_batch_size, dtype=jnp.int32),
            jnp.maximum(place.valid_samples, 1),
        )
        avoids_self = no_fixed_points & (size > 1)

        def bits(attempt: jax.Array) -> jax.Array:
            counter = attempt * np.uint32(len(slots)) + slots.astype(jnp.uint32)
            return key_data(operator_stream(seed), place.step.astype(jnp.uint32), counter)[1]

        if allow_repetitions:
            drawn = (bits(jnp.uint32(0)) % (size - avoids_self).astype(jnp.uint32)).astype(
                jnp.int32
            )
            return [DataNode((drawn + (avoids_self & (drawn >= slots)))[place.index])]

        def shuffle(state: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
            return state[0] + 1, jax.lax.sort((slots >= size, bits(state[0]), slots), num_keys=2)[2]

        def is_refused(state: tuple[jax.Array, jax.Array]) -> jax.Array:
            return (state[0] == 0) | (avoids_self & ((state[1] == slots) & (slots < size)).any())

        _, permutation = jax.lax.while_loop(is_refused, shuffle, (jnp.uint32(0), slots))
        return [DataNode(permutation[place.index])]

    return Task("batch_permutation", draw, (Spec((), np.dtype(np.int32)),), draws=seed is None)()[0]


@operator(enums=True)
def permute_batch(value: Tensor, /, *, indices: PerSample[Sequence[int]]) -> Tensor:
    """The value of another sample of the batch. It cannot be inside a branch.

    Args:
        indices: Which sample: a number for each sample, or a constant list of them all.
    """
    chosen = as_node(indices)
    if not chosen.spec.is_fixed or chosen.ndim > 1 or chosen.dtype.kind not in "iu":
        raise TypeError(f"indices must be an integer for each sample, but got {chosen.spec}")

    def permute(value: DataNode, chosen: DataNode) -> list[DataNode]:
        sample, index = current_sample(), chosen.value.ravel()
        place = sample.placed()
        if sample.in_branch:
            raise ValueError(
                "fn.permute_batch cannot be in a branch, which the other sample may not take; "
                "permute before the branch"
            )
        if len(index) not in (1, place.max_batch_size):
            raise ValueError(f"{len(index)} indices do not suit batch_size={place.max_batch_size}")
        index = index[place.index % len(index)]
        in_batch = (index >= 0) & (index < place.batch_size)
        index = sample.require(in_batch, "fn.permute_batch: an index is outside the batch", index)
        # A ragged image moves as its file's number and its stages, and is never padded.
        moved = value.computed() if value.spec.is_fixed else value
        return [place.peers.pick(moved, index.astype(jnp.int32))]

    work = Work.JNP if value.spec.is_fixed else Work.NATIVE
    (result,) = Task("permute_batch", permute, (value.spec,), work)(value, chosen)
    if origin := value.origin:
        result.origin = lambda: permute_batch(origin(), indices=chosen)
    return result
