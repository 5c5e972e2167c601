"""However image operators are spelled, they give one result, and usually one native call."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from PIL import Image

import jax_dali
from jax_dali import fn, pipeline_def, types

from support import photo, run_ours, samples

FILTERS = [types.INTERP_NN, types.INTERP_LINEAR, types.INTERP_CUBIC, types.INTERP_LANCZOS3]


def random_step(rng):
    def ints(low, high, count=None):
        return rng.integers(low, high, count).tolist()

    window = {"crop": ints(4, 40, 2), "crop_pos_x": rng.random(), "crop_pos_y": rng.random()}
    pad = {**window, "out_of_bounds_policy": "pad", "fill_values": ints(0, 256)}
    terms = {"mean": ints(0, 20), "std": rng.uniform(1, 1.3), "mirror": ints(0, 2)}
    terms["dtype"] = [types.FLOAT, types.UINT8, types.FLOAT16][ints(0, 3)]
    terms["output_layout"] = ["HWC", "CHW"][ints(0, 2)]
    kind = {"interp_type": FILTERS[ints(0, 4)]}
    operator, arguments = [
        (fn.crop, {**window, "out_of_bounds_policy": "trim_to_shape"}),
        (fn.crop, pad),
        (fn.flip, {"horizontal": ints(0, 2), "vertical": 1}),
        (fn.resize, {"size": ints(4, 40, 2), **kind}),
        (fn.resize, {"resize_longer": -rng.uniform(8, 40), **kind}),
        (fn.resize_crop_mirror, {"size": ints(8, 40, 2), **window, "mirror": ints(0, 4)}),
        (fn.random_resized_crop, {"size": ints(4, 30, 2), "key": jax.random.key(ints(0, 99))}),
        (fn.crop_mirror_normalize, terms),
        (fn.crop_mirror_normalize, {**terms, **pad, "pad_output": True}),
    ][ints(0, 9)]
    return functools.partial(operator, **arguments)


def random_steps(seed):
    rng = np.random.default_rng(seed)
    return [random_step(rng) for _ in range(rng.integers(2, 7))]


@pytest.mark.parametrize("seed", range(12))
def test_any_steps_give_what_they_give_one_at_a_time(seed, photos):
    path, steps = photos / "0" / f"0{seed % 4}.jpg", random_steps(seed)

    def body(_):
        image = fn.decoders.image(fn.readers.file(files=path)[0])
        return functools.reduce(lambda image, step: step(image), steps, image)

    expected = jax_dali.DataNode(np.asarray(Image.open(path)), layout="HWC")
    for step in steps:
        result = step(expected)
        expected = jax_dali.DataNode(np.asarray(result.padded()[0]), layout=result.layout)
    (fused,) = run_ours(body, batch_size=1)
    assert fused.layout() == expected.layout
    np.testing.assert_allclose(samples(fused)[0].astype(float), np.asarray(expected), atol=1)


def normalize(image, **options):
    return fn.crop_mirror_normalize(image, mean=[120, 115, 100], std=58, **options)


def decoded_and_resized(file):
    return fn.resize(fn.decoders.image(file), size=20)


SPELLINGS = {
    "training": lambda file: normalize(
        fn.random_resized_crop(fn.decoders.image(file), size=16), mirror=fn.random.coin_flip()
    ),
    "cropping decoder": lambda file: normalize(
        fn.resize(fn.decoders.image_random_crop(file, device="mixed"), size=16).gpu()
    ),
    "evaluation": lambda file: normalize(
        fn.resize(fn.decoders.image(file), resize_shorter=20), crop=(16, 16)
    ),
    "separate steps": lambda file: normalize(
        fn.crop(
            fn.flip(fn.resize(fn.flip(fn.decoders.image_crop(file, crop=50)), size=20)), crop=16
        )
    ),
    "resize_crop_mirror": lambda file: normalize(
        fn.resize_crop_mirror(fn.decoders.image(file), resize_shorter=20, crop=16, mirror=1)
    ),
    "plain array": lambda file: normalize(jnp.asarray(decoded_and_resized(file)), crop=16),
    "jitted helpers": lambda file: jax.jit(normalize)(jax.jit(decoded_and_resized)(file)),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_usual_spellings_are_one_native_call(name, photos):
    pipe = pipeline_def(lambda: SPELLINGS[name](fn.readers.file(file_root=photos)[0]))(batch_size=2)
    assert jax.jit(pipe).lower(0).as_text().count("@jax_dali_image_chain") == 1


def test_plain_arrays_and_jitted_helpers_change_no_result(photos):
    def body(_):
        file, _ = fn.readers.file(file_root=photos)
        return (
            normalize(decoded_and_resized(file)),
            normalize(jnp.asarray(decoded_and_resized(file))),
            normalize(jnp.asarray(decoded_and_resized(file)) + np.uint8(0)),
            SPELLINGS["jitted helpers"](file),
        )

    first, *others = (x.as_array() for x in run_ours(body, batch_size=3))
    np.testing.assert_array_equal(others, [first] * 3)


def test_padding_pixels_and_channels_is_one_pass():
    pad = functools.partial(normalize, crop=12, out_of_bounds_policy="pad", pad_output=True)
    assert jax.jit(pad).lower(photo(8, 8)).as_text().count("@jax_dali_image_chain") == 1


def test_a_crop_at_the_right_edge_is_the_right_hand_colour(tmp_path):
    stripes = np.repeat(255 * np.eye(3, dtype=np.uint8), 100, axis=0)[None].repeat(100, axis=0)
    Image.fromarray(stripes).save(tmp_path / "stripes.png")
    window = {"crop": (100, 100), "crop_pos_x": 1.0}

    def body(_):
        file, _ = fn.readers.file(file_root=tmp_path)
        return (
            fn.decoders.image_crop(file, **window),
            fn.crop(fn.decoders.image(file), **window),
            fn.crop_mirror_normalize(fn.decoders.image(file), **window, output_layout="HWC"),
            fn.resize_crop_mirror(fn.decoders.image(file), resize_shorter=100, **window),
            fn.crop(stripes, **window),
        )

    for result in run_ours(body, batch_size=1):
        np.testing.assert_array_equal(result.as_array()[0], stripes[:, 200:])


def test_a_crop_larger_than_a_resized_image_is_padded(photos):
    def body(_):
        file, _ = fn.readers.file(file_root=photos)
        window = {"crop": (24, 30), "out_of_bounds_policy": "pad", "fill_values": 9}
        return decoded_and_resized(file), fn.crop(decoded_and_resized(file), **window)

    resized, padded = (x.as_array() for x in run_ours(body, batch_size=3))
    expected = np.pad(resized, [(0, 0), (2, 2), (5, 5), (0, 0)], constant_values=9)
    np.testing.assert_array_equal(padded, expected)


def test_an_overhanging_window_survives_the_move_to_another_device(photos):
    @pipeline_def(batch_size=2)
    def pipeline():
        image = fn.decoders.image(fn.readers.file(file_root=photos)[0])
        options = {"size": (16, 16), "interp_type": types.INTERP_NN}
        enlarged = fn.resize_crop_mirror(fn.resize(image, size=8), **options, crop=(24, 40))
        return fn.resize(enlarged, size=12), fn.resize_crop_mirror(image, size=200, crop=(204, 8))

    pipe = pipeline()
    with jax.default_device(jax.devices("cpu")[1]):
        moved = pipe(0)
    for actual, expected in zip(moved, pipe(0), strict=True):
        np.testing.assert_allclose(np.asarray(actual, int), expected, atol=1)
