"""The image operators on plain arrays, outside any pipeline."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import jax_dali
from jax_dali import fn

from support import photo, run_ours, samples

IMAGES = np.stack([photo(14, 18, seed=seed) for seed in range(4)])
KEYS = jax.random.split(jax.random.key(0), 4)

# Each takes an image and a key, from which it may draw an argument.
OPERATORS = {
    "resize": lambda x, key: fn.resize(x, size=(7, 20), interp_type=jax.random.choice(key, 6)),
    "crop": lambda x, key: fn.crop(x, crop=(5, 6), crop_pos_x=jax.random.uniform(key)),
    "flip": lambda x, key: fn.flip(x, vertical=jax.random.bernoulli(key)),
    "normalize": lambda x, key: fn.crop_mirror_normalize(x, mean=jax.random.uniform(key, (3,))),
    "resize_crop_mirror": lambda x, _: fn.resize_crop_mirror(x, size=9, crop=5, mirror=3),
    "random_resized_crop": lambda x, key: fn.random_resized_crop(x, size=6, key=key),
}


@pytest.mark.parametrize("name", OPERATORS)
def test_eager_jit_and_vmap_agree(name):
    operator = OPERATORS[name]
    eager = [operator(image, key) for image, key in zip(IMAGES, KEYS, strict=True)]
    assert all(isinstance(result, jax.Array) for result in eager)
    np.testing.assert_array_equal(jax.jit(operator)(IMAGES[1], KEYS[1]), eager[1])
    np.testing.assert_array_equal(jax.vmap(operator)(IMAGES, KEYS), eager)

    # Every image meets every key, and the images' batch axis is not the first.
    nested = jax.jit(jax.vmap(jax.vmap(operator, (None, 0)), (2, None)))
    table = np.asarray(nested(np.moveaxis(IMAGES, 0, 2), KEYS))
    np.testing.assert_array_equal(table[range(4), range(4)], eager)
    np.testing.assert_array_equal(table[1, 2], operator(IMAGES[1], KEYS[2]))


def test_a_key_gives_the_same_window_to_every_operator():
    anchor, size = fn.random_crop_generator(jnp.array([14, 18]), key=KEYS[0])
    expected = fn.resize(IMAGES[0], size=6, roi_start=anchor, roi_end=anchor + size)
    np.testing.assert_array_equal(fn.random_resized_crop(IMAGES[0], size=6, key=KEYS[0]), expected)


def test_ragged_samples_under_vmap_never_show_their_padding():
    shapes = np.array([(14, 18, 3), (9, 18, 3), (14, 6, 3), (5, 7, 3)], np.int32)
    batch = jax_dali.Ragged(IMAGES, shapes, "HWC", (None, None, 3))
    images = [image[:h, :w] for image, (h, w, _) in zip(IMAGES, shapes, strict=True)]

    def steps(image):
        return fn.resize(image, size=8), fn.crop_mirror_normalize(image, crop=4, mirror=1)

    expected = run_ours(lambda _, image: steps(image), images)
    for actual, wanted in zip(jax.jit(jax.vmap(steps))(batch), expected, strict=True):
        np.testing.assert_array_equal(actual, samples(wanted))
    with pytest.raises(ValueError, match=r"Ragged batch; use jax\.vmap"):
        steps(batch)


@pytest.mark.parametrize("name", OPERATORS)
def test_a_batch_without_vmap_is_refused(name):
    with pytest.raises(ValueError, match=r"If it is a batch, use jax\.vmap"):
        OPERATORS[name](IMAGES, KEYS[0])


def test_a_stated_layout_makes_a_volume_or_a_sequence():
    @jax.jit
    def halved(array):
        nodes = [jax_dali.DataNode(array, layout=layout) for layout in ("DHWC", "FHWC")]
        return [jnp.asarray(fn.resize(node, resize_x=9)) for node in nodes]

    volume, sequence = halved(IMAGES)
    assert volume.shape == (2, 7, 9, 3)
    np.testing.assert_array_equal(sequence, [fn.resize(x, size=(7, 9)) for x in IMAGES])


def test_a_traced_size_under_jit_says_what_to_do():
    with pytest.raises(TypeError, match=r"depends on the data.*to_ragged"):
        jax.jit(lambda image, side: fn.resize(image, resize_x=side))(IMAGES[0], 5)
