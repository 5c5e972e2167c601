"""Finds the files of `readers.file`, and their labels."""

from __future__ import annotations

import fnmatch
import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

Matcher = Callable[[str], object]


class Listing(NamedTuple):
    root: str
    names: Sequence[str]
    labels: Sequence[int]


def matcher(patterns: str | Sequence[str], case_sensitive: bool) -> Matcher:
    patterns = [patterns] if isinstance(patterns, str) else patterns
    expression = "|".join(map(fnmatch.translate, patterns)) or "(?!)"
    return re.compile(expression, 0 if case_sensitive else re.IGNORECASE).match


def scan_folder(root: str, is_sample: Matcher, is_class: Matcher) -> Listing:
    """Each folder in `root` is a class, however deep its files lie. A flat `root` is one class."""
    folders, loose = _entries(root, is_sample)
    names: list[str] = []
    labels: list[int] = []
    for label, folder in enumerate(filter(is_class, folders)):
        found = list(_walk(root, folder, is_sample, frozenset()))
        names += found
        labels += [label] * len(found)
    if names and loose:
        raise ValueError(
            f"{os.path.join(root, loose[0])} lies beside the class folders, so it has no label; "
            "move it into one, or choose the files with file_filters, files or file_list"
        )
    return Listing(root, names or loose, labels or [0] * len(loose))


def _entries(path: str, is_sample: Matcher) -> tuple[list[str], list[str]]:
    """Sorted folders and files. A broken link counts as a file, so that reading reports it."""
    folders, files = [], []
    with os.scandir(path) as entries:
        for entry in entries:
            if entry.name.startswith(".") or entry.name == "__MACOSX":
                continue
            if entry.is_dir():
                folders.append(entry.name)
            elif is_sample(entry.name):
                files.append(entry.name)
    return sorted(folders), sorted(files)


def _walk(root: str, folder: str, is_sample: Matcher, above: frozenset[str]) -> Iterator[str]:
    path = os.path.realpath(os.path.join(root, folder))
    if path in above or path == os.path.realpath(root):
        raise ValueError(f"{os.path.join(root, folder)} links to a folder that contains it")
    folders, files = _entries(path, is_sample)
    yield from (f"{folder}/{name}" for name in files)
    for inner in folders:
        yield from _walk(root, f"{folder}/{inner}", is_sample, above | {path})


def read_list(path: str, root: str | None) -> Listing:
    """Each line is a file's name, which may hold spaces, then white space and an integer."""
    names, labels = [], []
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as lines:
        for number, line in enumerate(lines, 1):
            if not (words := line.strip().rsplit(None, 1)):
                continue
            if len(words) < 2 or not _LABEL.fullmatch(words[1]):
                raise ValueError(
                    f"{path}, line {number}: expected a file name, a space and an integer label, "
                    f"in UTF-8, but got {line.strip()[:200]!r}"
                )
            names.append(words[0])
            labels.append(int(words[1]))
    return Listing(os.path.dirname(path) if root is None else root, names, labels)


_LABEL = re.compile(r"[-+]?[0-9]{1,18}")
