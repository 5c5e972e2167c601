import gc
import os
import signal
import subprocess
import sys
import threading

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from jax_dali import fn, iterator
from jax_dali._order import Order
from jax_dali._schedule import Epochs

from support import assert_same, compilations, joined, numbered, pipeline, thumbnails


@pytest.fixture(scope="module")
def pipe(photos):
    return pipeline(lambda: {**thumbnails(photos, random_shuffle=True), "valid": fn.valid()})


@pytest.mark.parametrize("prefetch", [0, 1, 5])
def test_it_yields_the_pipelines_steps(pipe, prefetch):
    with iterator(pipe, prefetch=prefetch) as batches:
        assert_same([next(batches) for _ in range(7)], list(map(pipe, range(7))))


@pytest.mark.parametrize(
    ("last_batch", "sizes", "kept"),
    [("partial", [4, 4, 3], 11), ("drop", [4, 4], 8), ("pad", [4, 4, 4], 11)],
)
def test_epochs_hold_the_streams_own_samples(pipe, last_batch, sizes, kept):
    stream = joined(map(pipe, range(6)))
    batches = iterator(pipe, epochs=2, last_batch=last_batch)
    assert len(batches) == 2 * len(sizes)
    with compilations() as compiled:
        taken = list(batches)
    assert not compiled
    assert [len(batch["label"]) for batch in taken] == sizes * 2
    real = jax.tree.map(lambda x: x[joined(taken)["valid"]], joined(taken))
    assert_same(real, jax.tree.map(lambda x: np.concatenate([x[:kept], x[11 : 11 + kept]]), stream))
    assert list(batches) == []


@given(st.integers(5, 60), st.integers(1, 9), st.integers(1, 5), st.booleans(), st.integers(0, 7))
def test_shards_cover_each_epoch_once_in_equal_steps(length, batch_size, shards, stick, epochs):
    orders = [Order(length, shard, shards, stick) for shard in range(shards)]
    for last_batch in ("partial", "pad", "drop"):
        plans = [Epochs(order, batch_size, last_batch, epochs) for order in orders]
        assert [len(plan) for plan in plans] == [len(list(iter(plan))) for plan in plans]
        assert last_batch == "partial" or len(set(map(len, plans))) == 1
        if last_batch != "drop":
            assert sum(span.valid for plan in plans for span in plan) == length * epochs


def test_peeking_takes_nothing(pipe):
    batches = iterator(pipe, epochs=1)
    for step in range(3):
        future = batches.peek_async()
        assert_same(batches.peek(), future.result())
        assert_same(next(batches), future.result())
        assert step == 2 or np.array_equal(future.result()["image"], pipe(step)["image"])
    with pytest.raises(StopIteration):
        batches.peek()


def test_element_spec(pipe):
    spec = jax.tree.map(lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype), pipe(0))
    assert iterator(pipe, prefetch=0).element_spec == spec


def test_a_delivered_batch_never_changes(pipe):
    slow = jax.jit(lambda x: jax.lax.fori_loop(0, 2000, lambda _, y: jnp.maximum(y, x), x - 1))
    donating = jax.jit(lambda x: x + 0, donate_argnums=0)
    seen = [donating(slow(batch["image"])) for batch in iterator(pipe, epochs=6)]
    donated = [donating(batch["image"]) for batch in iterator(pipe, epochs=6)]
    expected = [np.array(batch["image"]) for batch in iterator(pipe, epochs=6, prefetch=0)]
    assert_same([seen, donated], [expected, expected])


def test_it_keeps_the_device_that_was_the_default(pipe):
    with jax.default_device(device := jax.devices("cpu")[2]):
        batches = iterator(pipe, epochs=1)
    assert all(x.devices() == {device} for x in jax.tree.leaves(list(batches)))


def test_closing_or_dropping_it_ends_its_threads(pipe):
    before = set(threading.enumerate())
    closed, dropped = iterator(pipe), iterator(pipe)
    threads = set(threading.enumerate()) - before
    next(closed), next(dropped)
    closed.close()
    closed.close()
    with pytest.raises(ValueError, match="closed"):
        next(closed)
    del dropped
    gc.collect()
    for thread in threads:
        thread.join(60)
    assert threads and not any(thread.is_alive() for thread in threads)


def by_batch(ways):
    return jax.NamedSharding(jax.sharding.Mesh(jax.devices("cpu")[:ways], ["data"]), jax.P("data"))


def test_sharding(pipe):
    batch = next(iterator(pipe, sharding=by_batch(4), epochs=1, last_batch="pad"))
    assert all(x.sharding == by_batch(4) for x in batch.values())
    assert_same(batch, pipe(0))


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        (lambda: numbered(9), {"epochs": 1, "last_batch": "pad"}, r"fn\.valid\(\)"),
        (lambda: numbered(3), {"epochs": 1, "last_batch": "drop"}, "leaves nothing"),
        (lambda: numbered(9), {"last_batch": "fill"}, "last_batch must be one of"),
        (lambda: numbered(9), {"last_batch": "drop"}, "needs epochs="),
        (lambda: numbered(9), {"epochs": -1}, "epochs must be"),
        (lambda: numbered(9), {"prefetch": -1}, "prefetch must be"),
        (lambda: (numbered(9), numbered(8)), {"epochs": 1}, "readers of one length"),
        (lambda: fn.random.uniform(), {"epochs": 1}, "no epochs"),
        (lambda: numbered(9, num_shards=2), {"sharding": 2}, "twice"),
        (lambda: numbered(9), {"sharding": 2, "epochs": 1}, '"pad" or "drop"'),
        (lambda: numbered(9), {"sharding": 3}, "does not divide by 3"),
    ],
)
def test_refusals(body, options, message):
    if "sharding" in options:
        options = {**options, "sharding": by_batch(options["sharding"])}
    with pytest.raises(ValueError, match=message):
        iterator(pipeline(body), **options)


def test_an_endless_iterator_has_no_length(pipe):
    with pytest.raises(TypeError, match="epochs="):
        len(iterator(pipe, prefetch=0))


# Each batch would take many minutes, and Pillow needs the GIL on the worker threads.
SCRIPT = """
import sys, threading
import jax_dali
from jax_dali import fn

@jax_dali.pipeline_def(batch_size=200_000)
def slow():
    return fn.resize(fn.decoders.image(fn.readers.file(files=sys.argv[1:])[0]), size=(1, 1))

batches = jax_dali.iterator(slow())
threading.Event().wait(1.5)
print("running", flush=True)
"""


@pytest.mark.parametrize(
    ("ending", "code", "error"),
    [
        ("", 0, ""),
        ("raise KeyError('in the loop')", 1, "KeyError: 'in the loop'"),
        ("next(batches)", -signal.SIGINT, "KeyboardInterrupt"),
        ("with batches: next(batches)", -signal.SIGINT, "KeyboardInterrupt"),
        ("slow()(0)", -signal.SIGINT, "KeyboardInterrupt"),
    ],
)
def test_the_process_ends_cleanly_in_mid_batch(tmp_path, ending, code, error):
    Image.new("RGB", (1500, 1500)).save(path := tmp_path / "large.tiff", compression="tiff_lzw")
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", SCRIPT + ending, path]
    with subprocess.Popen(command, env=environment, **pipes) as process:
        try:
            assert process.stdout.readline() == "running\n"
            if code < 0:
                threading.Event().wait(1)
                process.send_signal(signal.SIGINT)
            _, stderr = process.communicate(timeout=40)
        finally:
            process.kill()
    assert process.returncode == code
    assert stderr.strip().split("\n")[-1] == error


def test_what_was_peeked_may_be_edited_and_donated(pipe):
    batches = iterator(pipe)
    jax.jit(lambda x: x + 1, donate_argnums=0)(batches.peek().pop("image"))
    assert_same(next(batches), pipe(0))


def test_an_interrupt_without_prefetching_loses_no_batch():
    interrupts = [KeyboardInterrupt]

    def source(step):
        if step == 1 and interrupts:
            raise interrupts.pop()
        return np.full(4, step, np.int32)

    batches = iterator(pipeline(lambda: fn.external_source(source)), prefetch=0)
    next(batches)
    with pytest.raises(KeyboardInterrupt):
        next(batches)
    assert [int(next(batches)[0]) for _ in range(2)] == [1, 2]


def test_a_forked_child_gets_an_error_and_exits(tmp_path):
    Image.new("RGB", (500, 500)).save(path := tmp_path / "a.png")
    ending = "import os\nif os.fork() == 0: next(batches)\nelse: print(os.wait()[1] >> 8)"
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", SCRIPT + ending, path]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert "spawn" in done.stderr and done.returncode == 0
