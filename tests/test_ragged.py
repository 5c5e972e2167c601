import jax
import jax.numpy as jnp
import numpy as np
import pytest
from PIL import Image

import jax_dali
from jax_dali import BadSampleError, Ragged, fn, types

from support import assert_same, compilations, photo, pipeline, samples


def decoded(root):
    return fn.decoders.image(fn.readers.file(file_root=root)[0])


@pytest.fixture(scope="module")
def images(photos):
    return [np.asarray(Image.open(path).convert("RGB")) for path in sorted(photos.glob("*/*"))]


def assert_holds(ragged, expected):
    assert ragged.shapes.tolist() == [list(image.shape) for image in expected]
    mask = np.asarray(ragged.mask())
    np.testing.assert_array_equal(ragged.data[mask], np.concatenate([x.ravel() for x in expected]))
    assert not ragged.data[~mask].any()


def test_images_come_out_padded_to_a_short_ladder_without_compiling(photos, images):
    pipe = pipeline(lambda: decoded(photos), 2)
    pipe(0)
    with compilations() as compiled:
        batches = list(map(pipe, range(5)))
    assert not compiled
    assert [batch.data.shape for batch in batches[:2]] == [(2, 128, 256, 3), (2, 128, 128, 3)]
    for step, batch in enumerate(batches):
        assert_holds(batch, images[2 * step : 2 * step + 2])
    spec = jax_dali.iterator(pipe, prefetch=0).element_spec
    assert spec.data.shape == (2, None, None, 3)
    assert jax.tree.structure(spec) == jax.tree.structure(batches[0])


def test_a_ragged_value_passes_through_jnp_and_back_into_native_code(photos, images):
    def body():
        floats = fn.cast(fn.flip(decoded(photos)), dtype=types.FLOAT)
        return fn.cast(fn.crop(floats, crop_h=floats.ndim * 10), dtype=types.INT16), fn.flip(floats)

    pipe = pipeline(body, 3)
    for step in range(3):
        cropped, restored = pipe(step)
        expected = images[3 * step : 3 * step + 3]
        assert_holds(restored, expected)
        assert_holds(cropped, [x[(len(x) - 29) // 2 :][:30, ::-1] for x in expected])


def test_padding_follows_each_batch_alone():
    def batch(step):
        return [np.ones(1000 if step == 1 else 3, np.uint8), np.ones(2, np.uint8)]

    pipe = pipeline(lambda: fn.cast(fn.external_source(batch), dtype=types.FLOAT), 2)
    assert [pipe(step).data.shape for step in range(3)] == [(2, 4), (2, 1024), (2, 4)]


@pytest.mark.parametrize("through_jnp", [False, True])
def test_to_ragged_bounds_a_value_and_cuts_nothing_off(photos, images, through_jnp):
    def body(width):
        image = fn.cast(decoded(photos), dtype=types.INT32) if through_jnp else decoded(photos)
        return fn.to_ragged(image, max_shape=(120, width, 3))

    pipe = pipeline(lambda: body(130))
    assert pipe(0).data.shape == (4, 120, 130, 3)
    assert_holds(pipe(0), images[:4])
    assert_same(samples(pipe.run()[0]), [x.astype(pipe(0).data.dtype) for x in images[:4]])
    with pytest.raises(BadSampleError, match="larger than max_shape"):
        pipeline(lambda: body(129))(0)


def test_a_users_jit_needs_a_bound(photos, images):
    with pytest.raises(TypeError, match="to_ragged"):
        jax.jit(pipeline(lambda: decoded(photos)))(0)

    def body():
        bounded = fn.to_ragged(decoded(photos), max_shape=(120, 130, 3))
        return bounded, fn.resize(fn.cast(bounded, dtype=types.FLOAT), size=(4, 4))

    pipe = pipeline(body)
    assert_same(jax.jit(pipe)(1), pipe(1))
    assert_holds(pipe(1)[0], images[4:8])


def test_jnp_refuses_a_ragged_value(photos):
    with pytest.raises(TypeError, match=r"uint8\[\?,\?,3\] HWC varies"):
        pipeline(lambda: jnp.mean(decoded(photos)))


def test_a_batch_too_large_to_pad_is_refused_but_run_needs_no_padding(tmp_path):
    Image.fromarray(photo(9000, 8)).save(tmp_path / "tall.png")
    Image.fromarray(photo(8, 9000)).save(tmp_path / "wide.png")
    pipe = pipeline(lambda: decoded(tmp_path), 16)
    with pytest.raises(MemoryError, match="the limit is 8 GiB"):
        pipe(0)
    assert pipe.run()[0].shape()[:2] == [(9000, 8, 3), (8, 9000, 3)]


def test_mask_of_one_sample_and_of_a_batch():
    sample = Ragged(np.zeros((2, 3)), np.array([1, 2]))
    assert sample.mask().tolist() == [[True, True, False], [False] * 3]
    batch = Ragged(np.zeros((2, 3)), np.array([[1], [3]]))
    assert batch.mask().tolist() == [[True, False, False], [True] * 3]


def test_outliers_run_alone_instead_of_padding_the_batch(tmp_path):
    for name, size in {"a": (5, 7), "b": (3000, 8), "c": (8, 3000), "d": (9, 6)}.items():
        Image.fromarray(photo(*size)).save(tmp_path / f"{name}.png")
    files = [tmp_path / f"{name}.png" for name in "ab" + "ad" * 126 + "cd"]

    def body():
        image = fn.decoders.image(fn.readers.file(files=files)[0])
        return fn.resize(255 - image, size=(4, 4)), fn.reductions.sum(image), fn.random.uniform()

    # Padded together, these would pass the limit.
    together = pipeline(body, 256)(0)
    small = pipeline(body, 2)
    for step in (0, 1, 127):
        assert_same(jax.tree.map(lambda x, step=step: x[2 * step :][:2], together), small(step))
