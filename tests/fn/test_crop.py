import functools

import jax.numpy as jnp
import numpy as np
import pytest

from jax_dali import fn, types
from jax_dali._errors import BadSampleError

from support import assert_matches_dali, photo, run_ours

RAGGED = [photo(h, w, seed=h) for h, w in [(37, 52), (60, 31), (24, 24), (45, 64)]]
FIXED = [photo(37, 52, seed=seed) for seed in range(4)]
both_kinds = pytest.mark.parametrize("images", [RAGGED, FIXED], ids=["ragged", "fixed"])

MEAN, STD = [123.7, 116.3, 103.5], [58.4, 57.1, 57.4]
PAD = {"crop": (40, 41), "out_of_bounds_policy": "pad"}

close = functools.partial(np.testing.assert_allclose, rtol=1e-5, atol=1e-5)


def per_sample(*values, dtype=np.float32):
    return [np.array(value, dtype) for value in values]


def each_of(operator, cases):
    return lambda lib, image: tuple(getattr(lib.fn, operator)(image, **case) for case in cases)


def noise(layout):
    rng = np.random.default_rng(0)
    extents = [{"C": 3, "F": 5 + k, "D": 9 + k, "H": 14 - k, "W": 11 + k} for k in (0, 3)]
    return [rng.integers(256, size=[x[a] for a in layout], dtype=np.uint8) for x in extents]


@both_kinds
def test_crop(images):
    cases = [
        {},
        {"crop": (10.7, 13.2)},
        {"crop": (0, 13), "crop_pos_x": 1.0},
        {"crop_h": 11, "crop_w": 13, "crop_pos_y": 0.3, "rounding": "truncate"},
        {**PAD, "fill_values": (1, 2, 3)},
        {**PAD, "fill_values": 7.6, "crop_pos_x": 0.2, "crop_pos_y": 1.0, "rounding": "truncate"},
        {**PAD, "out_of_bounds_policy": "constant", "fill_values": []},
        {**PAD, "out_of_bounds_policy": "trim_to_shape"},
    ]
    assert_matches_dali(each_of("crop", cases), images, layout="HWC")


def test_crop_converts_the_image_but_not_the_padding():
    def body(lib, image):
        return (
            lib.fn.crop(image, crop=(10, 13), dtype=lib.types.FLOAT16),
            lib.fn.crop(image, **PAD, fill_values=-7.5, dtype=lib.types.FLOAT),
        )

    assert_matches_dali(body, RAGGED, layout="HWC")


def test_positions_round_as_dalis_do():
    def body(lib, row, position):
        window = {"crop_pos_x": position, "out_of_bounds_policy": "pad"}
        return tuple(
            lib.fn.crop(row, crop=(1, width), rounding=rounding, **window)
            for width in (5, 45)
            for rounding in ("round", "truncate")
        )

    cases = [(width, step / 20) for width in (10, 15, 30, 55) for step in range(21)]
    rows = [np.arange(1, width + 1, dtype=np.uint8).reshape(1, -1, 1) for width, _ in cases]
    assert_matches_dali(body, rows, per_sample(*(x for _, x in cases)), layout="HWC")


@both_kinds
def test_per_sample_windows_and_flips(images):
    def body(lib, image, size, side, position, flag):
        return (
            lib.fn.crop(image, crop=size, crop_pos_y=position),
            lib.fn.crop(image, crop_h=side, crop_w=9, out_of_bounds_policy="pad"),
            lib.fn.crop(image, crop=(8, 9), crop_pos_x=position),
            lib.fn.flip(image, horizontal=flag, vertical=1),
            lib.fn.flip(image, horizontal=0, vertical=flag),
            lib.fn.flip(image),
        )

    assert_matches_dali(
        body,
        images,
        per_sample((5, 6), (7, 0), (24, 3), (1, 1)),
        per_sample(70, 3, 25, 1),
        per_sample(0, 0.3, 0.5, 1),
        per_sample(0, 1, 2, 0, dtype=np.int32),
        layout="HWC",
    )


@pytest.mark.parametrize("dtype", [np.int8, np.uint32, np.int64, np.float32, np.float64])
def test_crop_and_flip_keep_every_bit(dtype):
    rng = np.random.default_rng(0)
    if np.issubdtype(dtype, np.integer):
        image = rng.integers(np.iinfo(dtype).max, size=(9, 11, 2), dtype=dtype)
    else:
        image = rng.normal(size=(9, 11, 2)).astype(dtype)
    assert_matches_dali(
        lambda lib, x: lib.fn.flip(lib.fn.crop(x, crop=(4, 5))), [image], layout="HWC"
    )


@pytest.mark.parametrize("layout", ["CHW", "FHWC", "FCHW", "DHWC", "CDHW"])
def test_sequences_and_volumes(layout):
    def body(lib, x):
        depth = {} if layout == "CHW" else {"crop_d": 3, "crop_pos_z": 0.2}
        window = {"crop_h": 4, "crop_w": 5, **depth}
        terms = {"mean": MEAN, "std": STD, "mirror": 1}
        return (
            lib.fn.crop(x, crop=(8, 9)),
            lib.fn.crop(x, **window),
            lib.fn.flip(x, vertical=1, depthwise=1),
            lib.fn.crop_mirror_normalize(x, **window, **terms, output_layout=""),
            lib.fn.crop_mirror_normalize(x, **terms, output_layout=layout[::-1]),
        )

    assert_matches_dali(body, noise(layout), layout=layout, compare=close)


def test_a_crop_of_one_frame():
    cases = [{"crop": (1, 4, 5), "crop_pos_z": 1.0}]
    assert_matches_dali(each_of("crop", cases), noise("FHWC"), layout="FHWC")


@both_kinds
def test_crop_mirror_normalize(images):
    terms = {"mean": MEAN, "std": STD}
    cases = [
        {},
        {**terms, "crop": (10, 11), "mirror": 1, "crop_pos_x": 0.2, "output_layout": "HWC"},
        {**terms, "scale": 2.0, "shift": -3.0, "output_layout": "WHC"},
        {**terms, **PAD, "fill_values": [5, 6, 7], "mirror": 1, "crop_pos_x": 0.1},
        {**terms, **PAD, "out_of_bounds_policy": "trim_to_shape", "mirror": 1},
    ]
    assert_matches_dali(
        each_of("crop_mirror_normalize", cases), images, layout="HWC", compare=close
    )


def test_pad_output():
    cases = [
        {"mean": MEAN, "output_layout": "HWC"},
        {"mean": [*MEAN, 0], "fill_values": 5},
        {"mean": 9, **PAD, "fill_values": 5, "mirror": 1},
        {"mean": [*MEAN, 0], **PAD, "fill_values": [5, 6, 7, 8], "output_layout": "HWC"},
    ]
    body = each_of("crop_mirror_normalize", [{**case, "pad_output": True} for case in cases])
    assert_matches_dali(body, RAGGED, layout="HWC", compare=close)


def test_one_mean_with_a_fill_for_each_channel():
    """DALI zeroes all channels but the first here."""
    options = {"crop": (37, 54), "out_of_bounds_policy": "pad", "output_layout": "HWC"}
    result = fn.crop_mirror_normalize(FIXED[0], mean=9, fill_values=[5, 6, 7], **options)
    np.testing.assert_array_equal(result[:, 1:-1], FIXED[0] - 9.0)
    assert (result[:, (0, -1)] == np.array([5, 6, 7])).all()


def test_per_sample_mean_std_and_mirror():
    def body(lib, image, mean, std, mirror):
        return lib.fn.crop_mirror_normalize(image, crop=(9, 9), mean=mean, std=std, mirror=mirror)

    means = per_sample(MEAN, (0, 0, 0), (1, 2, 3), (-5, 9, 200))
    arguments = means, per_sample(1, 2, 57.5, -3), per_sample(1, 0, 0, 1, dtype=np.int32)
    assert_matches_dali(body, RAGGED, *arguments, layout="HWC", compare=close)


@pytest.mark.parametrize("source", [np.uint8, np.int16, np.float16, np.float32])
def test_narrow_results_round_and_saturate(source):
    def body(lib, image):
        return tuple(
            lib.fn.crop_mirror_normalize(image, mean=128.1, std=0.5, shift=3.0, dtype=dtype)
            for dtype in (lib.types.UINT8, lib.types.INT8, lib.types.FLOAT16)
        )

    compare = functools.partial(np.testing.assert_allclose, rtol=2**-10)
    assert_matches_dali(body, [x.astype(source) for x in RAGGED], layout="HWC", compare=compare)


@pytest.mark.parametrize("dtype", [types.BFLOAT16, jnp.bfloat16, types.FLOAT16])
def test_half_types_are_the_rounded_float(dtype):
    normalize = functools.partial(fn.crop_mirror_normalize, FIXED[0], mean=MEAN, std=STD)
    result = normalize(dtype=dtype)
    assert result.dtype == types.to_numpy_type(dtype)
    np.testing.assert_array_equal(result, normalize().astype(result.dtype))


def test_an_image_without_channels():
    grey = FIXED[0][..., 0]
    np.testing.assert_array_equal(fn.flip(fn.crop(grey, crop=(5, 6))), grey[16:21, 28:22:-1])
    np.testing.assert_array_equal(fn.crop_mirror_normalize(grey, std=2), grey[None] / 2)


@pytest.mark.parametrize(
    ("operator", "arguments", "message"),
    [
        ("crop", {"crop": (4, 4), "crop_h": 4}, "crop and crop_h exclude each other"),
        ("crop", {"crop": (1, 2, 3, 4)}, "crop must be 2 numbers, but got 4"),
        ("crop", {"crop": (2, 4, 4)}, "has a depth, but .* is not a volume"),
        ("crop", {"crop": (4, np.nan)}, "crop must be from .* but got nan"),
        ("crop", {"crop": (0.5, 0.5)}, "crop counts pixels"),
        ("flip", {"vertical": np.nan}, "flag must be finite"),
        ("crop", {"crop_h": 1e10}, "crop_h must be from"),
        ("crop", {**PAD, "crop": (1e6, 1e6)}, "the limit is 2147483647 elements"),
        ("crop", {"crop": 4, "crop_pos_x": 1.5}, "crop_pos_x must be from 0 to 1, but got 1.5"),
        ("crop", {"crop": 4, "rounding": "up"}, "rounding must be one of"),
        ("crop", {"out_of_bounds_policy": "reflect"}, "out_of_bounds_policy must be one of"),
        ("crop", {**PAD, "fill_values": (1, 2)}, "one for each of 3 channels, but has 2"),
        ("crop", {**PAD, "fill_values": -1}, "fill_values for uint8 must be from 0 to 255"),
        ("flip", {"horizontal": (1, 0)}, "horizontal must be one number"),
        ("crop_mirror_normalize", {"mean": (1, 2)}, "mean must have one value, or one for each"),
        ("crop_mirror_normalize", {"mean": np.nan}, "mean must be finite"),
        ("crop_mirror_normalize", {"std": (1, 0, 1)}, "must not be zero"),
        ("crop_mirror_normalize", {"scale": np.inf}, "scale must be finite"),
        ("crop_mirror_normalize", {"output_layout": "HW"}, "'HW' does not reorder"),
        ("resize_crop_mirror", {"size": 8, "mirror": 8}, "mirror must be from 0 to 7"),
    ],
)
def test_bad_constants_are_refused_while_tracing(operator, arguments, message):
    with pytest.raises(ValueError, match=f"fn.{operator}: .*{message}"):
        run_ours(each_of(operator, [arguments]), RAGGED)


def test_a_conversion_that_would_lose_digits_is_refused():
    with pytest.raises(TypeError, match="lose digits from int32 to uint32"):
        fn.crop(np.zeros((4, 4), np.int32), crop=2, dtype=types.UINT32)


def test_a_window_too_large_for_a_fixed_size_is_refused_while_tracing():
    with pytest.raises(ValueError, match="spans -2 to 38, but the image's height is 37"):
        fn.crop(FIXED[0], crop=(40, 41))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("crop_h", 30, "spans -3 to 27, but the image's height is 24"),
        ("crop_h", np.nan, "a size must be a number.* nan for the height"),
        ("crop_pos_x", -0.5, "between 0 and 1, but got -0.5 for the width"),
        ("crop_pos_y", np.nan, "between 0 and 1, but got nan for the height"),
    ],
)
def test_a_bad_traced_value_is_a_bad_sample(name, value, message):
    with pytest.raises(BadSampleError, match=message):
        values = per_sample(1, 1, value, 1)
        run_ours(lambda _, x, v: fn.crop(x, crop_w=4, **{name: v}), RAGGED, values)
