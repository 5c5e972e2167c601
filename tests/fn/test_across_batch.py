import collections

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats

import jax_dali
from jax_dali import BadSampleError, fn

from support import assert_same, numbered, pipeline, samples


@pytest.mark.parametrize(
    ("options", "outcomes"),
    [
        ({}, 24),
        ({"no_fixed_points": True}, 9),
        ({"allow_repetitions": True}, 4**4),
        ({"allow_repetitions": True, "no_fixed_points": True}, 3**4),
    ],
)
def test_every_allowed_outcome_is_equally_likely(options, outcomes):
    pipe = pipeline(lambda: fn.batch_permutation(**options))
    drawn = np.asarray(jax.lax.map(pipe, jnp.arange(8000)))
    counts = collections.Counter(map(bytes, drawn))
    assert len(counts) == outcomes
    assert stats.chisquare(list(counts.values())).pvalue > 1e-3
    assert (drawn == np.arange(4)).any() != options.get("no_fixed_points", False)


@pytest.mark.parametrize(("length", "last_batch"), [(9, "partial"), (11, "partial"), (10, "pad")])
def test_a_short_batch_mixes_only_its_own_samples(length, last_batch):
    def body():
        partner = fn.batch_permutation(no_fixed_points=True)
        return fn.permute_batch(numbered(length), indices=partner), fn.valid()

    *_, (last, valid) = jax_dali.iterator(pipeline(body), epochs=1, last_batch=last_batch)
    assert sorted(last[valid].tolist()) == list(range(8, length))


def test_decoded_images_move_with_their_file_names(photos):
    def body():
        image = fn.decoders.image(fn.readers.file(file_root=photos)[0])
        moved = fn.permute_batch(image, indices=[3, 0, 0, 1])
        return image, moved, image.source_info(), moved.source_info()

    images, moved, names, moved_names = map(samples, pipeline(body).run())
    assert_same([moved, moved_names], [[x[i] for i in (3, 0, 0, 1)] for x in (images, names)])


def test_an_index_outside_the_batch():
    pipe = pipeline(lambda: fn.permute_batch(numbered(9), indices=numbered(9)))
    assert pipe(0).tolist() == [0, 1, 2, 3]
    with pytest.raises(BadSampleError, match="outside the batch"):
        pipe(1)
    with pytest.raises(jax.errors.JaxRuntimeError, match="outside the batch"):
        jax.jit(pipe)(1).block_until_ready()


def test_sample_info():
    info = pipeline(lambda: (numbered(5), fn.sample_info())[1])(3)
    assert [x.tolist() for x in info] == [[2, 2, 2, 3], [2, 3, 4, 0], [3] * 4]
