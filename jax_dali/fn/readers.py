"""Readers. Each has random access, so shuffles are full and epochs are exact."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, TypeAlias, cast

import numpy as np

from jax_dali._dataset import Dataset
from jax_dali._node import Tensor
from jax_dali._operator import operator
from jax_dali._order import Order
from jax_dali._sample import once
from jax_dali._spec import Spec
from jax_dali.fn._arguments import at_most_one
from jax_dali.fn._file_listing import Listing, read_list, scan_folder
from jax_dali.fn._reading import read_bytes, read_row, record_index

__all__ = ["file"]

Path: TypeAlias = str | os.PathLike[str]

_LABEL = Spec((1,), np.dtype(np.int32))


@operator(backends=("cpu",), native=True)
def file(
    *,
    file_root: Path | None = None,
    files: Path | Sequence[Path] | None = None,
    labels: int | Sequence[int] | None = None,
    file_list: Path | None = None,
    file_filters: str | Sequence[str] | None = None,
    dir_filters: str | Sequence[str] = "*",
    case_sensitive_filter: bool = False,
    random_shuffle: bool = False,
    shuffle_after_epoch: bool = False,
    shuffle_after_epoch_seed: int | None = None,
    shard_id: int = 0,
    num_shards: int = 1,
    stick_to_shard: bool = False,
    pad_last_batch: bool = False,
    seed: int | None = None,
) -> tuple[Tensor, Tensor]:
    """Reads files. Returns a file's bytes, and its int32 label with shape (1,).

    With `file_root` alone, each folder in it is a class, numbered in sorted order. Unlike DALI, it
    also finds files in nested folders, skips hidden ones, and reads a flat folder as class 0. It
    warns of images that it leaves out, such as those that lie beside the class folders.

    Args:
        file_root: The folder to scan, or the one to which `files` or `file_list` are relative.
        files: The files to read.
        labels: A label for each of `files`. The default is its index.
        file_list: A text file with a name and a label on each line. Without `file_root`, the names
            are relative to it.
        file_filters: Glob patterns for the files to find. The default is image and audio files.
        dir_filters: Glob patterns for the class folders to scan.
        case_sensitive_filter: Whether the patterns tell upper case from lower.
        random_shuffle: Whether each epoch is a fresh permutation of the whole data set.
        shuffle_after_epoch: The same, but with a seed that does not depend on the pipeline's.
        shuffle_after_epoch_seed: That seed.
        shard_id: Which slice of each epoch's order to read first.
        num_shards: Into how many slices to cut each epoch's order. All shards need the same seed.
        stick_to_shard: Whether to read the same slice in every epoch, instead of the next one.
        pad_last_batch: Whether `run()` fills each epoch's last batch with its last sample.
        seed: Replaces the pipeline's seed for the shuffle.
    """
    at_most_one(files=files, file_list=file_list)
    root = None if file_root is None else os.fsdecode(file_root)
    if labels is not None and files is None:
        raise ValueError("labels needs files")
    for name, count in {"shard_id": shard_id, "num_shards": num_shards}.items():
        if not isinstance(count, int | np.integer):
            raise TypeError(f"{name} must be an integer, but got {count!r}")

    def find() -> Listing:
        if files is not None:
            return _given(root or "", files, labels)
        if file_list is not None:
            return read_list(os.fsdecode(file_list), root)
        if root:
            return scan_folder(root, file_filters, dir_filters, case_sensitive_filter)
        raise ValueError("give file_root, files or file_list")

    contents, label_table = once(lambda: _datasets(find()))
    index = record_index(
        contents,
        Order(contents.length, int(shard_id), int(num_shards), stick_to_shard),
        random_shuffle=random_shuffle,
        shuffle_after_epoch=shuffle_after_epoch,
        shuffle_after_epoch_seed=shuffle_after_epoch_seed,
        pad_last_batch=pad_last_batch,
        seed=seed,
    )
    index.origin = lambda: read_bytes(contents.names(), index)
    return read_bytes(contents, index), read_row(label_table, _LABEL, index)


def _datasets(listing: Listing) -> tuple[Dataset, Dataset]:
    return Dataset.of_files(listing.root, listing.names), Dataset.of_rows(_label_table(listing))


def _given(root: str, files: Path | Sequence[Path], labels: Any) -> Listing:
    if isinstance(files, set | frozenset):
        raise TypeError("files is a set, whose order differs from run to run; use sorted(files)")
    is_one = isinstance(files, str | bytes | os.PathLike)
    names = list(map(os.fsdecode, cast(Sequence[Path], [files] if is_one else files)))
    if not names:
        raise ValueError("files is empty")
    return Listing(root, names, range(len(names)) if labels is None else labels)


def _label_table(listing: Listing) -> np.ndarray[Any, Any]:
    labels = np.asarray(listing.labels).reshape(-1, 1)
    if len(labels) != len(listing.names):
        raise ValueError(f"there are {len(listing.names)} files, but {len(labels)} labels")
    if labels.dtype.kind not in "iub" or (labels.astype(np.int32) != labels).any():
        raise ValueError("labels must be integers that fit in 32 bits")
    return labels.astype(np.int32)
