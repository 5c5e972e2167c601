"""Errors about data, and about what users type."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterable
from typing import Any

import jax
import numpy as np

from jax_dali import _native


class BadSampleError(RuntimeError):
    """A sample could not be read or processed. The message names its file and the cause."""


def raise_if_failed(statuses: Any) -> None:
    """Takes the status of each sample of a batch."""
    statuses = np.asarray(jax.block_until_ready(statuses))  # Ctrl-C can end this kind of wait.
    if not statuses.any():
        return
    distinct = dict.fromkeys(statuses[statuses != 0].tolist())
    first, *others = (os.fsdecode(_native.message_of(status)) for status in distinct)
    error = BadSampleError(first)
    for other in others[:10]:
        error.add_note(f"also in this batch: {other}")
    raise error


def suggestion(name: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(name, list(known), n=1)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""
