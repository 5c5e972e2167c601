"""Where a random operator's key comes from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._keys import checked_seed, key_data, stream_words
from jax_dali._node import DataNode
from jax_dali._sample import current_sample
from jax_dali._spec import Spec
from jax_dali._task import Task
from jax_dali.fn._arguments import numbers

_KEY_DATA = Spec((2,), np.dtype(np.uint32))
_IMPLS = {(2,): "threefry2x32"}  # Other raw keys are of JAX's default kind.


def operator_stream(seed: int | None) -> tuple[int, ...]:
    """Within a task: the words that set its draws apart from every other operator's."""
    sample = current_sample()
    if seed is not None:
        return stream_words("operator", seed)
    return stream_words(sample.placed().seed, *sample.draw_number)


def draw_key(seed: int | None, key: Any) -> jax.Array:
    """The given key, or else this operator's key for the current sample."""
    seed = checked_seed(seed)
    if key is not None:
        if seed is not None:
            raise ValueError("seed and key exclude each other")
        key = jnp.asarray(key)
        typed = jnp.issubdtype(key.dtype, jax.dtypes.prng_key)
        key = key if typed else jax.random.wrap_key_data(key, impl=_IMPLS.get(key.shape))
        if key.shape:
            raise ValueError(f"key must be one key, but got {key.shape} of them; use jax.vmap")
        return key

    def derive() -> list[DataNode]:
        place = current_sample().placed()
        return [DataNode(key_data(operator_stream(seed), *place.epoch_and_position))]

    (data,) = Task("key", derive, (_KEY_DATA,), draws=seed is None)()
    return jax.random.wrap_key_data(data.array(), impl="threefry2x32")


def random_window_fields(
    area: Sequence[float], aspect_ratio: Sequence[float], attempts: int, key: jax.Array
) -> list[Any]:
    """As `native/image/random_window.h` reads them."""
    areas, ratios = numbers("random_area", area, 2), numbers("random_aspect_ratio", aspect_ratio, 2)
    for name, (low, high) in {"random_area": areas, "random_aspect_ratio": ratios}.items():
        if not (0 <= low <= high < np.inf and (low > 0 or name == "random_area")):
            raise ValueError(f"{name} must be a positive range, but got [{low}, {high}]")
    if attempts not in range(10_001):
        raise ValueError(f"num_attempts must be an integer from 0 to 10000, but got {attempts}")
    # The low bits, as `jax.random.key(n)` puts a small n there.
    return [areas, ratios, attempts, jax.random.key_data(key)[-2:] & np.uint32(0xFFFFFF)]
