"""Leaving a process, and forking one, while threads are at work."""

from __future__ import annotations

import atexit
import os

import jax

from jax_dali import _native

_has_run = False
_was_forked = False


def about_to_run() -> None:
    """Refuses to wait for threads that a fork left behind."""
    global _has_run
    if _was_forked:
        raise RuntimeError(
            "this process was forked from one that had run a pipeline, and has none of its "
            'threads; start it with multiprocessing\'s "spawn" method'
        )
    _has_run = True


def _note_fork() -> None:
    global _was_forked
    _was_forked = _has_run


@atexit.register
def shut_down() -> None:
    """Ends native calls early, after the effects that JAX's own exit handler would wait for."""
    try:
        if not _was_forked:
            jax.effects_barrier()
    finally:
        _native.shut_down()


os.register_at_fork(after_in_child=_note_fork)
