"""Errors about data, and about what users type."""

from __future__ import annotations

import difflib
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import jax
import numpy as np

from jax_dali import _native


class BadSampleError(RuntimeError):
    """A sample could not be read or processed. The message names its file and the cause."""


def raise_if_failed(statuses: Any, files_of: Callable[[int], Sequence[str]] = lambda _: ()) -> None:
    """Takes the status of each sample of a batch, and what names a sample's files."""
    statuses = np.asarray(jax.device_get(jax.block_until_ready(statuses)))  # Ctrl-C ends this wait.
    if not statuses.any():
        return
    distinct = dict.fromkeys(statuses[statuses != 0].tolist())
    first, *others = (os.fsdecode(_native.message_of(status)) for status in distinct)
    files = files_of(int(np.flatnonzero(statuses)[0]))
    named = not files or any(name in first for name in files)
    error = BadSampleError(first if named else f"{', '.join(files)}: {first}")
    for other in others[:10]:
        error.add_note(f"also in this batch: {other}")
    raise error


def suggestion(name: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(name, list(known), n=1)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""
