import itertools

import jax
import numpy as np
import pytest

import jax_dali
from jax_dali import fn, types

from support import assert_same, pipeline


def test_a_stateful_source_may_reuse_its_buffer_and_fails_at_its_own_batch():
    steps, buffer = itertools.count(), np.zeros((4, 2), np.int32)

    def source():
        buffer[:] = step = next(steps)
        if step == 3:
            raise KeyError(step)
        return buffer

    pipe = pipeline(lambda: fn.external_source(source))
    batches = jax_dali.iterator(pipe, prefetch=4)
    taken = [next(batches) for _ in range(3)]
    with pytest.raises(KeyError):
        next(batches)
    assert [int(batch[0, 0]) for batch in (*taken, next(batches))] == [0, 1, 2, 4]
    with pytest.raises(ValueError, match="already given step 1"):
        pipe(1)


def test_a_source_of_the_step_is_pure_and_may_give_encoded_files(photos):
    files = [path.read_bytes() for path in sorted(photos.glob("*/*"))]

    def source(step):
        return files[4 * step :][:4], np.full((4, 1), step, np.int32)

    def body(jpeg, label):
        return fn.resize(fn.decoders.image(jpeg), size=(8, 8)), label

    ours = pipeline(lambda: body(*fn.external_source(source, 2, dtype=[types.UINT8, types.INT32])))
    reader = pipeline(lambda: body(*fn.readers.file(file_root=photos)))
    assert_same(list(map(ours, (1, 0, 1, 0))), list(map(reader, (1, 0, 1, 0))))


def test_an_extent_that_starts_to_vary_must_be_declared():
    def source(step):
        return [np.ones(2 + step, np.uint8)] * 4

    with pytest.raises(ValueError, match=r"'audio' gave a sample of uint8\[3\].*sample_shape"):
        pipeline(lambda: fn.external_source(source, name="audio"))(1)
    declared = pipeline(lambda: fn.external_source(source, sample_shape=[None]))
    assert declared(1).shapes.tolist() == [[3]] * 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dtype": types.UINT8}, "gave float32 samples"),
        ({"ndim": 2}, "ndim is 2"),
        ({"layout": "HW"}, "names 2 axes"),
        ({"num_outputs": 2}, "gave 3 outputs"),
        ({"batch": False}, "whole batches"),
        ({}, "gave 3 samples, but batch_size is 4"),
    ],
)
def test_refusals(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        pipeline(lambda: fn.external_source(lambda: np.ones((3, 5), np.float32), **options))(0)


def test_it_refuses_jit():
    with pytest.raises(TypeError, match="external_source"):
        jax.jit(pipeline(lambda: fn.external_source(lambda: np.ones(4))))(0)


def test_a_source_may_use_jax():
    def source(step):
        return fn.flip(jax.numpy.arange(8).reshape(4, 2) + step)

    assert pipeline(lambda: fn.external_source(source))(0)[0].tolist() == [1, 0]
