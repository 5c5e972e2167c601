"""Times single operators beside DALI's, on the same cores. It needs Linux.

On samples of one size, each row's body runs in three ways: in a DALI pipeline, in a jax_dali
pipeline, and as a lone jax_dali operator under `jit` and `vmap`. On ragged samples, of 0.6 to 1
times the side, it runs in both pipelines, which take lists and give tensor lists from `run()`.
Each call finishes before the next starts. The ways take turns, and each figure is a median over
the rounds. Ratios are DALI's time over ours.

The lone operator reads an array that JAX already holds, so its time is the whole call's. Pipelines
are fed by `external_source`, which copies in jax_dali but not in DALI, and a copy can cost more
than the operator. So each is also timed with a body that only looks at its input. That time is
subtracted, and shown as the feed. Nothing is prefetched, so the two add up. What is left is mostly
noise if it is under a fifth of the feed: ours then counts as that fifth, and DALI's is not shown.
The last ratio subtracts nothing.
"""

import argparse
import functools
import inspect
import itertools
import os
import time
from statistics import geometric_mean, median
from unittest import mock

import jax
import report
import rows_elementwise
import rows_images
import rows_numeric
import rows_shapes
from nvidia import dali
from rows import SHORTEST, cut_unevenly

import jax_dali
from jax_dali._prefetch import Prefetcher

# Pixels along a side, and a batch size that makes a call far dearer than its dispatch.
BATCH_SIZES = {32: 1024, 224: 64, 1024: 8}
FAMILIES = {
    "images": rows_images.ROWS,
    "elementwise": rows_elementwise.ROWS,
    "numeric": rows_numeric.ROWS,
    "shapes": rows_shapes.ROWS,
}
TIMES = "DALI", "Lone", "Pipeline", "DALI's feed", "Our feed"
RATIOS = "Lone against DALI", "Pipeline against DALI", "With the feeds"
NOISE = 0.2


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
        layout = "HWC" if batch[0].ndim == 3 else ""
        options = {"no_copy": True} if lib is dali else {}
        return body(lib, lib.fn.external_source(lambda: batch, layout=layout, **options))

    pipe, steps = define(), itertools.count()
    if lib is dali:
        return pipe.run
    if not isinstance(batch, list):
        return lambda: jax.block_until_ready(pipe(next(steps)))
    # Our `run()` would work ahead, during the others' turns.
    with mock.patch("jax_dali.pipeline.Prefetcher", lambda *job, depth: Prefetcher(*job, 0)):
        pipe.run()
    return pipe.run


def glance(lib, x):
    """The least work that keeps the input from being pruned."""
    return x.shape() if lib is dali or not x.spec.is_fixed else jax.numpy.asarray(x).ravel()[0]


@functools.lru_cache(maxsize=4)
def batch_of(data, side, ragged):
    batch = data and data(side, BATCH_SIZES[side])
    return cut_unevenly(batch) if ragged else batch


@functools.lru_cache(maxsize=8)
def feed(lib, data, side, ragged):
    return pipeline(lib, glance, batch_of(data, side, ragged), BATCH_SIZES[side])


def seconds_per_call(call, duration):
    call()
    start = time.perf_counter()
    for calls in itertools.count(1):
        call()
        if (elapsed := time.perf_counter() - start) >= duration:
            return elapsed / calls


def microseconds_per_sample(row, side, ragged, args):
    def body(lib, x):
        least = int(side * SHORTEST) if ragged else side
        return row.body(*(lib, x, least)[: len(inspect.signature(row.body).parameters)])

    count, batch = BATCH_SIZES[side], batch_of(row.data, side, ragged)
    calls = {"lone": lone(body, batch, count)} if row.lone and not ragged else {}
    for name, lib in {"theirs": dali, "ours": jax_dali}.items():
        calls[name] = pipeline(lib, body, batch, count)
        if row.data:
            calls[f"{name} fed"] = feed(lib, row.data, side, ragged)
    seconds = {name: [] for name in calls}
    for _, name in itertools.product(range(args.rounds), calls):
        seconds[name].append(seconds_per_call(calls[name], args.seconds))
    return {name: median(each) / count * 1e6 for name, each in seconds.items()}


def figures(times):
    """As in TIMES and RATIOS, with None for those that were not measured."""
    their_feed, our_feed = times.get("theirs fed", 0), times.get("ours fed", 0)
    theirs = times["theirs"] - their_feed if times["theirs"] > (1 + NOISE) * their_feed else None
    ours, alone = max(times["ours"] - our_feed, NOISE * our_feed), times.get("lone")
    ratios = [theirs / x if theirs and x else None for x in (alone, ours)]
    return [theirs, alone, ours, their_feed, our_feed], [*ratios, times["theirs"] / times["ours"]]


def table(title, rows, ragged, args):
    """Prints it, and returns the ratios under each row's name and size."""
    report.heading(f"{title}: microseconds for each sample", "Operator", "Pixels", *TIMES, *RATIOS)
    results = {}
    for side, row in itertools.product(args.sizes, rows):
        times, ratios = figures(microseconds_per_sample(row, side, ragged, args))
        cells = [f"{x:,.2f}" if x else "-" for x in times]
        report.row(row.name, side, *cells, *(f"{x:.2f}x" if x else "-" for x in ratios))
        results[f"{row.name}, {side}"] = ratios
    return results


def summarise(tables):
    columns = "Family", "Ratio", "Rows", "Geometric mean", "Slowest row", "Its ratio"
    report.heading("Summary", *columns)
    for (title, results), (column, kind) in itertools.product(tables.items(), enumerate(RATIOS)):
        if ratios := {name: each[column] for name, each in results.items() if each[column]}:
            mean, worst = geometric_mean(ratios.values()), min(ratios, key=ratios.get)
            report.row(title, kind, len(ratios), f"{mean:.2f}x", worst, f"{ratios[worst]:.2f}x")


def arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add, inputs = parser.add_argument, ["fixed", "ragged"]
    add("names", nargs="*", default=[""], help="only the rows with one of these in their names")
    add("--families", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    add("--inputs", nargs="+", choices=inputs, default=inputs)
    add("--sizes", nargs="+", type=int, choices=BATCH_SIZES, default=[224], help="default: 224")
    add("--rounds", type=int, default=3, help="turns for each way (default: %(default)s)")
    add("--seconds", type=float, default=0.02, help="the length of a turn (default: %(default)s)")
    args = parser.parse_args()
    if not any(chosen(family, kind, args.names) for family, kind in selection(args)):
        known = [row.name for family, kind in selection(args) for row in chosen(family, kind, [""])]
        parser.error(f"{args.names} matches none of {list(dict.fromkeys(known))}")
    return args


def selection(args):
    return itertools.product(args.families, args.inputs)


def chosen(family, kind, names):
    rows = [row for row in FAMILIES[family] if any(word in row.name for word in names)]
    return [row for row in rows if kind == "fixed" or (row.ragged and row.data)]


def main():
    args, tables = arguments(), {}
    jax.config.update("jax_platforms", "cpu")
    report.machine()
    for family, kind in selection(args):
        if rows := chosen(family, kind, args.names):
            title = f"{family.capitalize()}, {kind}"
            tables[title] = table(title, rows, kind == "ragged", args)
    summarise(tables)


if __name__ == "__main__":
    main()
