"""A trace of the statements in a `with` block."""

from __future__ import annotations

import contextlib
import queue
import threading
import weakref
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

import jax
from jax.extend import core

from jax_dali._task import recording
from jax_dali._tracing import Traced, no_mesh, trace


class OpenTrace:
    """JAX traces only functions, so a thread waits inside one while the block uses its trace."""

    def __init__(self) -> None:
        self._outputs: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._traced: Future[Traced] = Future()
        opened: Future[Any] = Future()
        arguments = opened, self._outputs, self._traced, jax.enable_x64.value
        threading.Thread(target=_hold, args=arguments, name="jax_dali trace", daemon=True).start()
        weakref.finalize(self, self._outputs.put, ()).atexit = False
        self._trace = opened.result()

    @contextlib.contextmanager
    def resumed(self) -> Iterator[None]:
        with core.set_current_trace(self._trace), recording(), no_mesh():
            yield

    def close(self, outputs: Any) -> Traced:
        self._outputs.put(outputs)
        return self._traced.result()


def _hold(
    opened: Future[Any], outputs: queue.SimpleQueue[Any], traced: Future[Traced], x64: bool
) -> None:
    def body() -> Any:
        with core.take_current_trace() as current:
            opened.set_result(current)
        return outputs.get()

    try:
        with jax.enable_x64(x64):
            traced.set_result(trace(body))
    except Exception as error:
        traced.set_exception(error)
