"""The sample for which operators are running: its place in the stream, and what went wrong."""

from __future__ import annotations

import contextlib
import contextvars
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import get_opaque_trace_state

from jax_dali import _native
from jax_dali._call import Call
from jax_dali._errors import raise_if_failed
from jax_dali._place import Numbering, Place
from jax_dali._ragged import padded_shape
from jax_dali._spec import Spec

T = TypeVar("T")


@dataclasses.dataclass(frozen=True)
class Debugger:
    """What a body that runs many times must remember."""

    numbering: Numbering
    tasks: list[Any]
    resources: dict[tuple[int, ...], Any]
    explores: bool  # It goes through the branches that the sample does not take, too.


@dataclasses.dataclass(frozen=True)
class Sample:
    """The default is an operator that runs alone."""

    place: Place | None = None
    # False in a branch that the sample does not take, and for the filler of a partial batch.
    live: Any = True
    in_branch: bool = False
    draw_number: tuple[int, ...] = ()
    threads: int = 0
    # Gathers the statuses. Without it, a bad sample fails the whole computation.
    statuses: list[jax.Array] | None = None
    # The padded shape of each ragged value that enters XLA, in order, as far as it is known.
    bounds: Sequence[tuple[int, ...]] = ()
    # Gathers the true extents of those values. Without it, nothing can be padded.
    padded: list[tuple[Spec, jax.Array]] | None = None
    # Only in debug mode, where the body itself runs for each sample.
    debugger: Debugger | None = None

    @contextlib.contextmanager
    def running(self, **changes: Any) -> Iterator[None]:
        token = _current.set(dataclasses.replace(self, **changes))
        try:
            yield
        finally:
            _current.reset(token)

    def placed(self) -> Place:
        if self.place is None:
            raise needs_place()
        return self.place

    def call(self, call: Call, *operands: Any, live: Any = None) -> list[jax.Array]:
        call = dataclasses.replace(call, threads=self.threads, raises=not self._sees_statuses)
        *results, status = call(self.live if live is None else live, *operands)
        if self._sees_statuses:
            self._report(status)
        return results

    def require(self, condition: Any, message: str, value: jax.Array) -> jax.Array:
        """Makes this a bad sample unless `condition` holds. Use the `value` that it returns."""
        failed = self.live & ~jnp.all(condition)
        status = jnp.where(failed, np.int32(_native.status_of(message)), np.int32(0))
        if self._sees_statuses:
            self._report(status)
            return value
        # XLA would drop a check on which nothing depends.
        (passed,) = self.call(Call("check_status", (Spec((), np.dtype(bool)),)), status)
        return jnp.where(passed, value, jnp.zeros_like(value))

    @property
    def _sees_statuses(self) -> bool:
        return self.statuses is not None or not is_tracing()

    def _report(self, status: jax.Array) -> None:
        if self.statuses is None:
            raise_if_failed(status)
        else:
            self.statuses.append(status)

    def largest(self, extents: Any) -> jax.Array:
        """The maximum over the batch."""
        if self.place is None:
            return jnp.asarray(extents)
        return self.place.peers.gather(jnp.where(self.live, extents, 0)).max(axis=0)

    def total(self, array: jax.Array) -> jax.Array:
        """The sum over the batch, without its filler."""
        if self.place is None:
            return array
        counted = jnp.where(self.live & self.place.valid, array, jnp.zeros_like(array))
        return self.place.peers.gather(counted).sum(axis=0, dtype=array.dtype)

    def bound(self, spec: Spec, extents: jax.Array) -> tuple[int, ...]:
        """The shape to which a ragged value with these true extents is padded."""
        if not is_tracing():
            return tuple(extents.tolist())
        if self.padded is None:
            raise needs_bound(spec)
        self.padded.append((spec, extents))
        if len(self.padded) <= len(self.bounds):
            return self.bounds[len(self.padded) - 1]
        return padded_shape(spec, [0] * len(spec.shape), 1)


_ALONE = Sample()
_current = contextvars.ContextVar("sample", default=_ALONE)


def current_sample() -> Sample:
    return _current.get()


def once(make: Callable[[], T]) -> T:
    """For scanning a folder, say: debug mode does it for the first sample only."""
    debugger = current_sample().debugger
    if debugger is None:
        return make()
    number = debugger.numbering.next("resource")
    if number not in debugger.resources:
        debugger.resources[number] = make()
    return debugger.resources[number]


def alone() -> contextlib.AbstractContextManager[None]:
    return _ALONE.running()


with jax.core.eval_context():
    _NOT_TRACING = get_opaque_trace_state()


def is_tracing() -> bool:
    return bool(get_opaque_trace_state() != _NOT_TRACING)


def needs_bound(spec: Spec) -> TypeError:
    return TypeError(
        f"the size of a value of {spec} depends on the data, so it cannot be an array inside "
        "jax.jit. Resize or crop it to a constant size, or pad it with "
        "fn.to_ragged(x, max_shape=...)"
    )


def needs_place() -> ValueError:
    return ValueError(
        "a sample's place in the stream is known only in a pipeline's body, outside jax.vmap and "
        "loops such as lax.scan. Elsewhere, give random operators a key=; in a body, "
        "fn.random.key() makes one"
    )
