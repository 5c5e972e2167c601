import jax.numpy as jnp
import numpy as np
import pytest
from PIL import Image

import jax_dali
from jax_dali import fn, types
from jax_dali._errors import BadSampleError

from support import assert_matches_dali, photo, run_dali, run_ours, samples, within_one_level

RAGGED = [photo(h, w, seed=h) for h, w in [(37, 52), (62, 31), (24, 24), (45, 64)]]
FIXED = [photo(37, 52, seed=seed) for seed in range(4)]
both_kinds = pytest.mark.parametrize("images", [RAGGED, FIXED], ids=["ragged", "fixed"])


def per_sample(*values, dtype=np.float32):
    return [np.array(value, dtype) for value in values]


def assert_resizes_like_dali(body, images, *arguments, layout="HWC"):
    assert_matches_dali(body, images, *arguments, layout=layout, compare=within_one_level)


def each_of(operator, cases):
    return lambda lib, image: tuple(getattr(lib.fn, operator)(image, **case) for case in cases)


@pytest.mark.parametrize("name", ["NN", "LINEAR", "CUBIC", "LANCZOS3", "TRIANGULAR", "GAUSSIAN"])
def test_filters_shrinking_growing_and_both(name):
    def body(lib, image):
        kind = getattr(lib.types, f"INTERP_{name}")
        return tuple(
            lib.fn.resize(image, size=size, interp_type=kind, antialias=antialias)
            for size in [(8, 16), (64, 128), (16, 128)]
            for antialias in (True, False)
        )

    assert_resizes_like_dali(body, RAGGED)


def test_min_and_mag_filters_override_interp_type():
    def body(lib, image):
        nearest, cubic = lib.types.INTERP_NN, lib.types.INTERP_CUBIC
        return (
            lib.fn.resize(image, size=(16, 128), min_filter=nearest, mag_filter=cubic),
            lib.fn.resize(image, size=(16, 128), interp_type=nearest, min_filter=cubic),
            lib.fn.resize(image, size=(16, 128), interp_type=nearest, mag_filter=cubic),
            lib.fn.resize(image, size=24, min_filter=cubic, mag_filter=lib.types.INTERP_GAUSSIAN),
        )

    assert_resizes_like_dali(body, RAGGED)


def test_each_sample_has_its_own_filter():
    def body(lib, image, kind):
        if lib is not jax_dali:  # DALI takes no plain integers.
            kind = lib.fn.cast(kind, dtype=lib.types.INTERP_TYPE)
        return tuple(
            lib.fn.resize(image, size=(16, 128), **{name: kind})
            for name in ("interp_type", "min_filter", "mag_filter")
        )

    assert_resizes_like_dali(body, RAGGED, per_sample(0, 2, 3, 5, dtype=np.int32))


def test_a_traced_enum_chooses_the_filter():
    kinds = [types.INTERP_NN, types.INTERP_CUBIC, types.INTERP_LANCZOS3, types.INTERP_GAUSSIAN]

    def body(lib, image, number):
        return fn.resize(image, size=16, interp_type=types.DALIInterpType.wrap(jnp.asarray(number)))

    (results,) = run_ours(body, FIXED, per_sample(*map(int, kinds), dtype=np.int32))
    for result, image, kind in zip(samples(results), FIXED, kinds, strict=True):
        np.testing.assert_array_equal(result, fn.resize(image, size=16, interp_type=kind))


def test_nearest_differs_from_dali_only_between_two_equally_near_pixels():
    rows = np.arange(20, dtype=np.uint8).reshape(20, 1, 1)

    def body(lib, image):
        return lib.fn.resize(image, size=(70, 1), interp_type=lib.types.INTERP_NN)

    ours, theirs = (samples(run(body, [rows])[0])[0].ravel() for run in (run_ours, run_dali))
    index, rest = np.divmod((2 * np.arange(70) + 1) * 20, 2 * 70)
    np.testing.assert_array_equal(ours[rest > 0], theirs[rest > 0])
    assert set((index - ours)[rest == 0]) <= {0, 1}


SIZES = {
    "modes": [
        {"size": (20, 30), "mode": "not_larger"},
        {"size": (20, 30), "mode": "not_smaller"},
        {"size": (20, 0), "mode": "not_smaller"},
        {"size": (20, 0), "mode": "stretch"},
        {"size": (0, 0)},
        {"resize_x": 21},
        {"resize_longer": 33},
    ],
    "max_size": [
        {"resize_x": 30, "max_size": (20, 25)},
        {"resize_x": 30, "max_size": (20, 25), "mode": "stretch"},
        {"size": (30, 40), "max_size": 25.5},
        {"size": (30, 40), "max_size": 35, "mode": "not_larger"},
        {"resize_shorter": 30, "max_size": (40, 35)},
    ],
    "fractions and signs": [
        {"size": (10.4, 20.5)},
        {"size": (10.4, 20.5), "subpixel_scale": False},
        {"resize_shorter": 20, "subpixel_scale": False},
        {"size": (0.3, 0.01)},
        {"size": (-10.4, 0)},
        {"size": (-10, -20), "mode": "not_smaller"},
        {"size": (-30, 20), "max_size": 15},
    ],
    "regions": [
        {"resize_x": 20.3, "roi_start": (3, 4), "roi_end": (20, 17.5)},
        {"size": (-20.4, 9), "roi_start": (20, 4), "roi_end": (3, 17.5)},
        {"resize_shorter": 20, "roi_start": (20, 17), "roi_end": (3, 4)},
        {"size": 20, "roi_start": (-10, -4), "roi_end": (80, 90)},
        {"size": 3, "roi_start": (-500, -400), "roi_end": (600, 500)},
        {"size": 20, "roi_start": (5, 5), "roi_end": (5, 5)},
        {"size": 20, "roi_start": (0.1, 0.9), "roi_end": (0.8, 0.2), "roi_relative": True},
    ],
}


@both_kinds
@pytest.mark.parametrize("group", SIZES)
def test_sizes(images, group):
    assert_resizes_like_dali(each_of("resize", SIZES[group]), images)


def test_extents_round_as_dalis_do():
    images = [np.zeros((h, w, 1), np.uint8) for h in range(2, 24, 2) for w in range(1, 60)]
    cases = [{"resize_y": 10.5}, {"resize_y": 7}, {"resize_shorter": 7}, {"resize_longer": 13}]
    cases += [{"resize_shorter": 9, "max_size": 15}]
    ours, theirs = (run(each_of("resize", cases), images) for run in (run_ours, run_dali))
    for actual, expected in zip(ours, theirs, strict=True):
        assert actual.shape() == list(map(tuple, expected.shape()))


@both_kinds
def test_per_sample_sizes_and_regions(images):
    def body(lib, image, size, side, start, end):
        region = {"roi_start": start, "roi_end": end}
        return (
            lib.fn.resize(image, size=size),
            lib.fn.resize(image, resize_x=side, resize_y=12),
            lib.fn.resize(image, resize_shorter=side, max_size=40),
            lib.fn.resize(image, size=(9, 14), **region, roi_relative=True),
            lib.fn.resize(image, resize_longer=15, **region, roi_relative=True),
        )

    assert_resizes_like_dali(
        body,
        images,
        per_sample((10, 20), (-7.5, 31), (0, 12), (50, 3)),
        per_sample(10, 25.4, 33, 1),
        per_sample((0, 0), (0.2, 0.9), (0.5, 0.1), (-0.1, 0.3)),
        per_sample((1, 1), (0.7, 0.1), (0.9, 0.6), (1.2, 0.5)),
    )


@pytest.mark.parametrize(("axis", "flipped"), [(0, (20, 4)), (1, (3, 17))])
def test_a_reversed_region_flips_an_axis_whose_extent_is_inferred(axis, flipped):
    opposite = (23 - flipped[0], 21 - flipped[1])
    size = (0, 26) if axis == 0 else (34, 0)
    forwards = fn.resize(FIXED[0], size=size, roi_start=(3, 4), roi_end=(20, 17))
    backwards = fn.resize(FIXED[0], size=size, roi_start=flipped, roi_end=opposite)
    within_one_level(np.asarray(backwards), np.flip(forwards, axis))


def test_a_region_outside_the_image_repeats_the_nearest_pixel():
    result = fn.resize(FIXED[0], size=4, roi_start=(100, 100), roi_end=(120, 190))
    np.testing.assert_array_equal(result, np.broadcast_to(FIXED[0][-1, -1], (4, 4, 3)))


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.uint16, np.float32])
def test_types_saturate_or_become_float(dtype):
    def body(lib, image):
        options = {"size": (20, 70), "interp_type": lib.types.INTERP_CUBIC}
        return lib.fn.resize(image, **options), lib.fn.resize(
            image, **options, dtype=lib.types.FLOAT
        )

    assert_resizes_like_dali(body, [np.where(x > 128, 255, 0).astype(dtype) for x in RAGGED])


@pytest.mark.parametrize("dtype", [np.int8, np.int32, np.float16, jnp.bfloat16])
def test_types_that_dali_lacks(dtype):
    image = FIXED[0] // 2
    result = fn.resize(image.astype(dtype), size=(9, 60))
    assert result.dtype == dtype
    expected = fn.resize(image, size=(9, 60), dtype=types.FLOAT)
    np.testing.assert_allclose(result.astype(np.float32), expected, atol=0.501)


@pytest.mark.parametrize("layout", ["CHW", "FHWC", "CFHW", "DHWC", "CDHW", "FDHWC"])
def test_layouts(layout):
    rng = np.random.default_rng(0)
    extents = [{"C": 3, "F": 2, "D": 9 + k, "H": 14 - k, "W": 11 + k} for k in (0, 3)]
    inputs = [rng.integers(256, size=[x[a] for a in layout], dtype=np.uint8) for x in extents]
    cases = [{"size": 7}, {"resize_x": 15.5}, {"resize_x": 15, "resize_y": 6}]
    if "D" in layout:
        cases += [{"size": (-4, 5, 6), "roi_start": (1, 2, 3), "roi_end": (8, 9, 10)}]
    assert_resizes_like_dali(each_of("resize", cases), inputs, layout=layout)


@pytest.mark.parametrize(
    ("kind", "pillows"),
    [
        (types.INTERP_LINEAR, Image.Resampling.BILINEAR),
        (types.INTERP_CUBIC, Image.Resampling.BICUBIC),
        (types.INTERP_LANCZOS3, Image.Resampling.LANCZOS),
    ],
)
def test_grey_images_match_pillow_away_from_the_edges(kind, pillows):
    """At an edge Pillow drops the taps that lie outside, where DALI repeats the last pixel."""
    image = photo(90, 120, channels=1)[..., 0]
    for height, width in [(40, 37), (130, 150)]:
        expected = np.asarray(Image.fromarray(image).resize((width, height), pillows))
        result = np.asarray(fn.resize(image, size=(height, width), interp_type=kind))
        within_one_level(result[4:-4, 4:-4], expected[4:-4, 4:-4])


@both_kinds
def test_resize_crop_mirror(images):
    cases = [
        {"resize_shorter": 20, "mirror": 1},
        {"resize_shorter": 20, "crop": (10, 13), "mirror": 2, "crop_pos_x": 0.3, "crop_pos_y": 1},
        {"resize_shorter": 70, "crop_h": 11, "crop_w": 13, "mirror": 3, "rounding": "truncate"},
        {"size": (-20, 30), "crop": (10, 12), "crop_pos_y": 0},
        {"size": 20, "crop": (10, 12), "roi_start": (20, 4), "roi_end": (3, 17), "mirror": 1},
        {"resize_shorter": 20, "crop": (30, 31)},
    ]
    assert_resizes_like_dali(each_of("resize_crop_mirror", cases), images)


def test_resize_crop_mirror_with_per_sample_arguments():
    def body(lib, image, side, crop, position, mirror):
        window = {"crop": crop, "crop_pos_x": position, "mirror": mirror}
        return lib.fn.resize_crop_mirror(image, resize_shorter=side, **window)

    assert_resizes_like_dali(
        body,
        RAGGED,
        per_sample(20, 25.5, 40, 12),
        per_sample((10, 20), (7, 8), (40, 3), (12, 12)),
        per_sample(0, 0.3, 0.5, 1),
        per_sample(0, 1, 2, 3, dtype=np.int32),
    )


def test_resize_crop_mirror_of_a_volume():
    volume = photo(9 * 14, 11).reshape(9, 14, 11, 3)
    cases = [{"size": (6, 8, 15), "crop": (3, 4, 5), "crop_pos_z": 0.2, "mirror": 5}]
    assert_resizes_like_dali(each_of("resize_crop_mirror", cases), [volume], layout="DHWC")


def test_a_window_past_an_unscaled_image_repeats_its_edges():
    options = {"size": (37, 52), "interp_type": types.INTERP_NN, "crop": (41, 60)}
    expected = np.pad(FIXED[0], [(2, 2), (4, 4), (0, 0)], "edge")
    np.testing.assert_array_equal(fn.resize_crop_mirror(FIXED[0], **options), expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "give size, resize_shorter"),
        ({"size": 8, "resize_x": 8}, "size and resize_x exclude each other"),
        ({"resize_shorter": 8, "mode": "stretch"}, "mode and resize_shorter exclude"),
        ({"size": 8, "mode": "fit"}, "mode must be one of .*'fit'"),
        ({"size": (3, 4, 5)}, "size must be 2 numbers, but got 3"),
        ({"size": "8"}, "size must be numeric"),
        ({"resize_z": 8}, "resize_z needs a volume"),
        ({"size": (8, np.nan)}, "size must be from .* but got nan"),
        ({"resize_shorter": np.inf}, "resize_shorter must be from .* but got inf"),
        ({"size": 1e6}, r"would be uint8\[1000000,1000000,3\] HWC, but the limit"),
        ({"size": 8, "max_size": np.nan}, "max_size must be a number"),
        ({"size": 8, "roi_start": (0, 0)}, "must be given together"),
        ({"size": 8, "roi_start": (0, 0), "roi_end": (1, np.nan)}, "roi_end must be finite"),
        ({"size": 8, "interp_type": 6}, "interp_type must be a member of DALIInterpType"),
        ({"size": 8, "min_filter": types.RGB}, "min_filter must be a DALIInterpType"),
        ({"size": 8, "dtype": types.INT16}, "cannot resize uint8 to int16"),
        ({"size": 8, "save_attrs": True}, "no argument 'save_attrs'"),
    ],
)
def test_bad_constants_are_refused_while_tracing(arguments, message):
    with pytest.raises((TypeError, ValueError), match=f"fn.resize: .*{message}"):
        run_ours(each_of("resize", [arguments]), RAGGED)


@pytest.mark.parametrize(
    ("arguments", "value", "message"),
    [
        (lambda x: {"resize_x": x}, np.nan, "a size must be a number.* nan for the width"),
        (lambda x: {"resize_shorter": x}, 1e9, "no larger than 16777216"),
        (lambda x: {"size": x}, 1e6, "the limit is 2147483647"),
        (lambda x: {"size": 8, "roi_start": 0, "roi_end": x}, 1e8, "not far larger than the image"),
        (lambda x: {"size": 8, "interp_type": x}, 7, "DALIInterpType, but got 7"),
        (lambda x: {"size": 8, "roi_start": 0, "roi_end": x}, np.inf, "region of interest"),
    ],
)
def test_a_bad_traced_value_is_a_bad_sample(arguments, value, message):
    with pytest.raises(BadSampleError, match=message):
        run_ours(lambda _, x, v: fn.resize(x, **arguments(v)), RAGGED, per_sample(1, 1, value, 1))


def test_a_setting_cannot_be_traced():
    with pytest.raises(TypeError, match="max_size must be a constant"):
        run_ours(lambda _, x, v: fn.resize(x, size=8, max_size=v), RAGGED, per_sample(1, 2, 3, 4))


def test_an_empty_image_is_refused():
    with pytest.raises(ValueError, match="empty image cannot be resized, and its height is 0"):
        fn.resize(np.zeros((0, 5, 3), np.uint8), size=4)
