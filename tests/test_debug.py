import itertools
import os

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import jax_dali
from jax_dali import BadSampleError, fn, types

from support import assert_same, numbered, photo, pipeline, thumbnails


def augmented(photos):
    early = fn.random.uniform()  # Before the reader, which gives it its epoch.
    jpeg, label = fn.readers.file(file_root=photos, random_shuffle=True)
    image = fn.decoders.image(jpeg)
    image = jax_dali.cond(
        fn.random.coin_flip(),
        lambda x: fn.flip(x, vertical=fn.random.coin_flip()),
        lambda x: x,
        image,
    )
    small = jax.jit(lambda x: fn.random_resized_crop(x, size=(8, 8)))(image)
    partner = fn.batch_permutation(no_fixed_points=True)
    return {
        "ragged": fn.permute_batch(image, indices=partner),
        "mixed": jnp.maximum(small, fn.permute_batch(small, indices=partner)),
        "numbers": (early, label, image.shape(), fn.valid(), fn.sample_info().epoch),
        "filter": fn.random.choice([types.INTERP_NN, types.INTERP_CUBIC]),
    }


def test_it_gives_the_compiled_pipelines_samples(photos):
    compiled, debug = (pipeline(lambda: augmented(photos), 3, debug=flag) for flag in (False, True))
    assert_same(debug(4), compiled(4))
    assert debug.run()["numbers"][2].as_array().dtype == np.int64


@pytest.mark.parametrize("last_batch", ["partial", "pad"])
def test_the_iterator(photos, last_batch):
    def body():
        return thumbnails(photos), fn.valid()

    compiled, debug = (
        list(jax_dali.iterator(pipeline(body, 8, debug=flag), epochs=1, last_batch=last_batch))
        for flag in (False, True)
    )
    assert_same(debug, compiled)


def test_the_body_sees_data_and_its_source_advances_once_a_batch(capsys):
    steps, seen = itertools.count(), []

    def source():
        step = next(steps)
        return [np.arange(step, step + size) for size in (2, 3)]

    def body():
        value = fn.external_source(source)
        seen.append(np.asarray(value).tolist())
        print(value, types.Constant(types.RGB))
        return value * 2

    pipe = pipeline(body, 2, debug=True)
    assert [pipe.run()[0].at(1).tolist() for _ in range(2)] == [[0, 2, 4], [2, 4, 6]]
    assert seen[1:] == [[0, 1], [0, 1, 2], [1, 2], [1, 2, 3]]
    printed = capsys.readouterr().out
    assert "[1, 2, 3]" in printed and "RGB" in printed


def test_a_folder_is_scanned_once(photos, monkeypatch):
    pipe = pipeline(lambda: thumbnails(photos), debug=True)
    monkeypatch.delattr(os, "scandir")
    assert pipe(1)["label"].tolist() == [1] * 4


def test_a_bad_sample_fails_at_the_users_line():
    def body():
        return fn.crop(photo(4, 4), crop=(2, 2), crop_pos_x=fn.sample_info().position / 2)

    with pytest.raises(ValueError, match=r"from 0 to 1, but got 1\.5") as caught:
        pipeline(body, debug=True)(0)
    assert "body" in [entry.name for entry in caught.traceback]


def test_it_refuses_jit():
    with pytest.raises(TypeError, match="debug=True"):
        jax.jit(pipeline(fn.random.uniform, debug=True))(0)


def test_readers_and_batch_statistics_in_branches():
    def body():
        odd = fn.sample_info().position % 2
        label = jax_dali.cond(odd, lambda: numbered(5) + 100, lambda: numbered(3))
        value = fn.full(label, shape=[2])
        scaled = jax_dali.cond(odd, lambda: fn.normalize(value, batch=True), lambda: value / 1)
        return label, fn.random.uniform(), scaled

    (*exact, scaled), (*expected, compiled) = (pipeline(body, 6, debug=x)(2) for x in (True, False))
    assert_same(exact, expected)
    np.testing.assert_allclose(scaled, compiled, rtol=1e-5)


def test_a_bad_first_file_fails_only_its_own_batch(photos):
    files = ["missing.jpg", *sorted(photos.glob("*/*"))]
    pipe = pipeline(lambda: fn.peek_image_shape(fn.readers.file(files=files)[0]), debug=True)
    assert pipe(1).shape == (4, 3)
    with pytest.raises(BadSampleError, match="missing"):
        pipe(0)
