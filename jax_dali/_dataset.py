"""Native data sets: records that kernels read by index."""

from __future__ import annotations

import dataclasses
import hashlib
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from jax_dali import _native


@dataclasses.dataclass(frozen=True)
class Dataset:
    """Compiled programs refer to it by `hash`, which depends on its content alone."""

    hash: int
    length: int
    records: _native.Dataset = dataclasses.field(compare=False, repr=False)

    @staticmethod
    def of_files(root: str, names: Sequence[str]) -> Dataset:
        """One record per file. Names are absolute, or relative to `root`."""
        folder, listing = os.fsencode(os.path.abspath(root)), os.fsencode("\0".join(names) + "\0")
        if listing.count(b"\0") != len(names):
            culprit = next(name for name in names if "\0" in name)
            raise ValueError(f"the file name {culprit!r} holds a zero byte")
        digest = _hash(b"files", folder, listing)
        return Dataset(digest, len(names), _native.files(digest, folder, listing))

    @staticmethod
    def of_rows(table: np.ndarray[Any, Any]) -> Dataset:
        """One record per row."""
        data = table.tobytes()
        digest = _hash(b"rows", b"%d" % len(table), data)
        return Dataset(digest, len(table), _native.table(digest, data, len(table)))

    def name(self, index: int) -> str:
        return os.fsdecode(self.records.name(index))

    def names(self) -> Dataset:
        """Its records' names, as records."""
        digest = _hash(b"names", b"%d" % self.hash)
        return Dataset(digest, self.length, _native.names(digest, self.records))


def _hash(*parts: bytes) -> int:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
        digest.update(b"\0")
    return int.from_bytes(digest.digest()[:8]) >> 1 | 1  # MLIR takes 63 bits; zero means none.
