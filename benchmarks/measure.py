"""One measurement for end_to_end.py, in a process of its own. `in_new_process` starts it."""

import importlib
import itertools
import os
import pickle
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from loaders import SIZE

KEPT_IMAGES = 16


class Timeline(NamedTuple):
    import_seconds: float
    ready: list[float]  # When each batch was, in seconds since the loader was first called.
    resident: list[int]  # The process's megabytes at those times.
    peak: int
    images: np.ndarray  # The first few, as HWC.
    labels: np.ndarray


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) >> 10


def measure(module, form, job, count):
    """Takes `count` batches without pause, so that no prefetch queue ever fills."""
    start = time.perf_counter()
    jax = importlib.import_module("jax")
    loader = getattr(importlib.import_module(f"loaders.{module}"), form)
    imported = time.perf_counter()
    jax.devices()
    ready, resident = [], []
    for images, labels in map(jax.block_until_ready, itertools.islice(loader(job), count)):
        ready.append(time.perf_counter() - imported)
        resident.append(megabytes("VmRSS"))
        if len(ready) == 1:
            kept = first_images(images, labels, job.batch_size)
        if not isinstance(images, jax.Array):
            raise TypeError(f"{module}.{form} gave a {type(images)} instead of a jax.Array")
    return Timeline(imported - start, ready, resident, megabytes("VmHWM"), *kept)


def first_images(images, labels, batch_size):
    images = np.asarray(images)
    images = images.transpose(0, 2, 3, 1) if images.shape[1] == 3 else images
    if (images.shape, images.dtype) != ((batch_size, SIZE, SIZE, 3), np.float32):
        raise ValueError(f"the batch is {images.dtype}{list(images.shape)}")
    return images[:KEPT_IMAGES].copy(), np.ravel(np.asarray(labels))[:KEPT_IMAGES].copy()


def in_new_process(module, form, job, count):
    """`measure`, with no threads, caches or compiled code left over from other measurements."""
    settings = {"JAX_PLATFORMS": "cpu", "JAX_ENABLE_COMPILATION_CACHE": "false"}
    with tempfile.NamedTemporaryFile() as answer:
        done = subprocess.run(
            [sys.executable, __file__, answer.name],
            input=pickle.dumps((module, form, job, count)),
            env=os.environ | settings,
            capture_output=True,
        )
        if done.returncode:
            sys.exit(f"{done.stderr.decode()}\n{module}.{form} ended with status {done.returncode}")
        return Timeline(*pickle.load(answer))


if __name__ == "__main__":
    timeline = measure(*pickle.load(sys.stdin.buffer))
    Path(sys.argv[1]).write_bytes(pickle.dumps(tuple(timeline)))
