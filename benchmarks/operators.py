"""Times single operators beside DALI's, on the same cores. It needs Linux.

Each row's body runs in three ways: in a DALI pipeline, in a jax_dali pipeline, and as a lone
jax_dali operator under `jit` and `vmap`. Each call finishes before the next starts. The ways take
turns, and each figure is a median over the rounds.

The lone operator reads an array that JAX already holds, so its time is the whole call's. Pipelines
are fed by `external_source`, which may copy, and a copy can cost more than the operator. So each
is also timed with a body that only looks at its input. That time is subtracted, and shown as the
feed. Nothing is prefetched, so the two add up. What is left is not shown if it is under a fifth
of the feed.
"""

import argparse
import functools
import inspect
import io
import itertools
import os
import time
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

import jax
import numpy as np
import report
from nvidia import dali
from PIL import Image

import jax_dali

# Pixels along a side, and a batch size that makes a call far dearer than its dispatch.
BATCH_SIZES = {32: 1024, 224: 64, 1024: 8}


def images(side, count):
    """Waves with some grain, which compress about as well as photographs do."""
    rng = np.random.default_rng(0)
    y, x = np.mgrid[:side, :side].astype(np.float32)[..., None]
    fy, fx = rng.uniform(0.02, 0.3, (2, count, 1, 1, 3)).astype(np.float32)
    grain = rng.integers(0, 24, (count, side, side, 1), np.uint8)
    return (116 + 100 * np.sin(fy * y) * np.cos(fx * x)).astype(np.uint8) + grain


def floats(side, count):
    return images(side, count) / np.float32(255)


def encoded(format_name, side, count):
    """Decoders ignore what follows the end of a file, so zeros bring all to one length."""
    files = [io.BytesIO() for _ in range(count)]
    for image, file in zip(images(side, count), files, strict=True):
        Image.fromarray(image).save(file, format_name, quality=90)
    length = max(file.tell() for file in files)
    return np.stack([np.frombuffer(f.getvalue().ljust(length, b"\0"), np.uint8) for f in files])


jpegs, pngs = functools.partial(encoded, "JPEG"), functools.partial(encoded, "PNG")


class Row(NamedTuple):
    name: str
    # Takes the library, a sample and, if it has a third parameter, the pixels along a side.
    body: Callable
    # Makes a batch from the side and the batch size. None stands for no input.
    data: Callable | None = images
    # False if the result's size depends on the data, which `jit` does not allow.
    lone: bool = True


NORMALIZE = {"mean": [124.0, 116.0, 104.0], "std": [58.0, 57.0, 57.0], "mirror": 1}

# fmt: off
ROWS = [
    Row("resize down", lambda lib, x, n: lib.fn.resize(x, size=[n * 5 // 8] * 2)),
    Row("resize up", lambda lib, x, n: lib.fn.resize(x, size=[n * 3 // 2] * 2)),
    Row("random_resized_crop", lambda lib, x, n: lib.fn.random_resized_crop(x, size=[n // 2] * 2)),
    Row("crop", lambda lib, x, n: lib.fn.crop(x, crop=[n * 7 // 8] * 2)),
    Row("flip", lambda lib, x: lib.fn.flip(x)),
    Row("crop_mirror_normalize", lambda lib, x: lib.fn.crop_mirror_normalize(x, **NORMALIZE)),
    Row("decoders.image JPEG", lambda lib, x: lib.fn.decoders.image(x), jpegs, lone=False),
    Row("decoders.image PNG", lambda lib, x: lib.fn.decoders.image(x), pngs, lone=False),
    Row("random.uniform", lambda lib, x, n: lib.fn.random.uniform(shape=[n, n, 3]), None),
]
# fmt: on


class WithKey:
    """Stands for jax_dali, and passes a key to each operator that takes one."""

    def __init__(self, module, key):
        self._module, self._key = module, key

    def __getattr__(self, name):
        found = getattr(self._module, name)
        if inspect.ismodule(found):
            return WithKey(found, self._key)
        if inspect.isfunction(found) and "key" in inspect.signature(found).parameters:
            return functools.partial(found, key=self._key)
        return found


def lone(body, batch, count):
    function = jax.jit(jax.vmap(lambda x, key: body(WithKey(jax_dali, key), x)))
    arguments = jax.device_put(batch), jax.random.split(jax.random.key(0), count)
    return lambda: jax.block_until_ready(function(*arguments))


def pipeline(lib, body, batch, count):
    threads = len(os.sched_getaffinity(0))

    @lib.pipeline_def(batch_size=count, num_threads=threads, device_id=None, prefetch_queue_depth=1)
    def define():
        if batch is None:
            return body(lib, None)
        layout = "HWC" if batch.ndim == 4 else ""
        options = {"no_copy": True} if lib is dali else {}
        return body(lib, lib.fn.external_source(lambda: batch, layout=layout, **options))

    pipe, steps = define(), itertools.count()
    return pipe.run if lib is dali else lambda: jax.block_until_ready(pipe(next(steps)))


def glance(lib, x):
    """The least work that keeps the input from being pruned."""
    return x.shape() if lib is dali else jax.numpy.asarray(x).ravel()[0]


def seconds_per_call(call, duration):
    call()
    start = time.perf_counter()
    for calls in itertools.count(1):
        call()
        if (elapsed := time.perf_counter() - start) >= duration:
            return elapsed / calls


def microseconds_per_sample(row, side, args):
    def body(lib, x):
        return row.body(*(lib, x, side)[: len(inspect.signature(row.body).parameters)])

    count = BATCH_SIZES[side]
    batch = row.data and row.data(side, count)
    calls = {"lone": lone(body, batch, count)} if row.lone else {}
    for name, lib in {"theirs": dali, "ours": jax_dali}.items():
        calls[name] = pipeline(lib, body, batch, count)
        if row.data:
            calls[f"{name} fed"] = pipeline(lib, glance, batch, count)
    seconds = {name: [] for name in calls}
    for _, name in itertools.product(range(args.rounds), calls):
        seconds[name].append(seconds_per_call(calls[name], args.seconds))
    return {name: median(each) / count * 1e6 for name, each in seconds.items()}


def cells(times):
    feeds = [times.get(f"{name} fed", 0) for name in ("theirs", "ours")]
    # A small difference between two large times is mostly noise.
    theirs, ours = (
        times[name] - feed if times[name] > 1.2 * feed else None
        for name, feed in zip(("theirs", "ours"), feeds, strict=True)
    )
    alone = times.get("lone")
    figures = [f"{x:,.2f}" if x else "-" for x in (theirs, alone, ours, *feeds)]
    return figures + [f"{theirs / x:.1f}x" if theirs and x else "-" for x in (alone, ours)]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="*", default=[""], help="only the rows with one of these in their names")
    add("--sizes", nargs="+", type=int, choices=BATCH_SIZES, default=list(BATCH_SIZES))
    add("--rounds", type=int, default=5, help="turns for each way (default: %(default)s)")
    add("--seconds", type=float, default=0.05, help="the length of a turn (default: %(default)s)")
    args = parser.parse_args()
    rows = [row for row in ROWS if any(word in row.name for word in args.names)]
    if not rows:
        parser.error(f"{args.names} matches none of {[row.name for row in ROWS]}")

    jax.config.update("jax_platforms", "cpu")
    report.machine()
    times = "DALI", "Lone", "Pipeline", "DALI's feed", "Our feed"
    ratios = "Lone against DALI", "Pipeline against DALI"
    report.heading("Microseconds for each sample", "Operator", "Pixels", *times, *ratios)
    for row, side in itertools.product(rows, args.sizes):
        report.row(row.name, side, *cells(microseconds_per_sample(row, side, args)))


if __name__ == "__main__":
    main()
