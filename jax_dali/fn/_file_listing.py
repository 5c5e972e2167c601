"""Finds the files of `readers.file`, and their labels."""

from __future__ import annotations

import codecs
import fnmatch
import os
import re
import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

Matcher = Callable[[str], object]
Patterns = str | Sequence[str]

_DEFAULT_TYPES = "jpg jpeg png bmp tif tiff pnm ppm pgm pbm jp2 webp flac ogg wav"
_OTHER_IMAGE_TYPES = "avif gif heic heif j2k jfif jpe jxl tga"

_LABEL = re.compile(rb"[-+]?[0-9]{1,18}")


class Listing(NamedTuple):
    root: str
    names: Sequence[str]
    labels: Sequence[int]


def scan_folder(
    root: str, file_filters: Patterns | None, dir_filters: Patterns, case_sensitive: bool
) -> Listing:
    """Each folder in `root` is a class, however deep its files lie. A flat `root` is one class."""
    patterns = _of_types(_DEFAULT_TYPES) if file_filters is None else file_filters
    scan = _Scan(root, _matcher(patterns, case_sensitive))
    folders, loose = scan.entries("")
    classes = list(filter(_matcher(dir_filters, case_sensitive), folders))
    if folders and not classes:
        raise ValueError(f"no folder in {root} matches dir_filters={dir_filters!r}")
    names: list[str] = []
    labels: list[int] = []
    for label, folder in enumerate(classes):
        found = scan.files_under(f"{folder}/", frozenset({os.path.realpath(root)}))
        names += found
        labels += [label] * len(found)
    if not names and not loose:
        raise ValueError(f"no file in {root} matches file_filters={patterns!r}")
    if names:
        _report(root, loose, "they lie beside the class folders, so they have no label")
    if file_filters is None:
        is_image = _matcher(_of_types(f"{_DEFAULT_TYPES} {_OTHER_IMAGE_TYPES}"), False)
        _report(root, list(filter(is_image, scan.others)), "the default file_filters omit them")
    return Listing(root, names or loose, labels or [0] * len(loose))


def _of_types(extensions: str) -> list[str]:
    return [f"*.{extension}" for extension in extensions.split()]


def _matcher(patterns: Patterns, case_sensitive: bool) -> Matcher:
    patterns = [patterns] if isinstance(patterns, str) else patterns
    # Unlike the shell and DALI, `fnmatch` negates a set with "!" alone.
    expression = "|".join(fnmatch.translate(x.replace("[^", "[!")) for x in patterns) or "(?!)"
    return re.compile(expression, 0 if case_sensitive else re.IGNORECASE).match


def _report(root: str, names: Sequence[str], reason: str) -> None:
    """A warning and not an error, as DALI reads such folders."""
    if names:
        warnings.warn(
            f"fn.readers.file leaves out {len(names)} file(s), such as "
            f"{os.path.join(root, names[0])}: {reason}. Move them, or choose the files with "
            "file_filters, files or file_list",
            stacklevel=1,
        )


class _Scan:
    """Names are relative to the root, and a folder's ends in a slash."""

    def __init__(self, root: str, is_sample: Matcher) -> None:
        self._root, self._is_sample = root, is_sample
        self.others: list[str] = []

    def entries(self, folder: str) -> tuple[list[str], list[str]]:
        """Sorted folders and files. A broken link counts as a file, so that reading reports it."""
        folders, files = [], []
        with os.scandir(os.path.join(self._root, folder)) as entries:
            for entry in entries:
                if (name := entry.name).startswith(".") or name == "__MACOSX":
                    continue
                if entry.is_dir():
                    folders.append(name)
                elif self._is_sample(name):
                    files.append(folder + name)
                else:
                    self.others.append(folder + name)
        return sorted(folders, key=os.fsencode), sorted(files)

    def files_under(self, folder: str, above: frozenset[str]) -> list[str]:
        path = os.path.join(self._root, folder)
        if (identity := os.path.realpath(path)) in above:
            raise ValueError(f"{path} links to a folder that contains it")
        folders, files = self.entries(folder)
        for inner in folders:
            files += self.files_under(f"{folder}{inner}/", above | {identity})
        return files


def read_list(path: str, root: str | None) -> Listing:
    """Each line is a file's name, which may hold spaces, then white space and an integer."""
    names, labels = [], []
    # As bytes, the names are the file system's own whatever the locale is.
    with open(path, "rb") as file:
        text = file.read().removeprefix(codecs.BOM_UTF8)
    if b"\0" in text:
        raise ValueError(f"{path} is UTF-16 or not text at all; save it as UTF-8")
    for number, line in enumerate(text.splitlines(), 1):
        if not (words := line.strip().rsplit(None, 1)):
            continue
        if len(words) < 2 or not _LABEL.fullmatch(words[1]):
            raise ValueError(
                f"{path}, line {number}: expected a file name, a space and an integer label, "
                f"but got {os.fsdecode(line.strip()[:200])!r}"
            )
        names.append(os.fsdecode(words[0]))
        labels.append(int(words[1]))
    if not names:
        raise ValueError(f"{path} lists no files")
    return Listing(os.path.dirname(path) if root is None else root, names, labels)
