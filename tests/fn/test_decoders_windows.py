import io

import numpy as np
import pytest
from PIL import Image

from jax_dali import fn
from jax_dali._errors import BadSampleError

from support import assert_matches_dali, photo, run_ours


def encode(image, format, **options):
    file = io.BytesIO()
    Image.fromarray(image).save(file, format, **options)
    return np.frombuffer(file.getvalue(), np.uint8)


FILES = [
    encode(photo(37, 52), "JPEG", subsampling=2),
    encode(photo(60, 31), "JPEG", subsampling=0),
    encode(photo(24, 24, channels=1)[..., 0], "JPEG"),
    encode(photo(45, 64), "PNG"),
]


def per_sample(*values, dtype=np.float32):
    return [np.array(value, dtype) for value in values]


def test_image_crop():
    def body(lib, file, size, position):
        return (
            lib.fn.decoders.image_crop(file),
            lib.fn.decoders.image_crop(file, crop=(10, 13), output_type=lib.types.BGR),
            lib.fn.decoders.image_crop(file, crop_h=11, crop_w=13, rounding="truncate"),
            lib.fn.decoders.image_crop(file, crop=size, crop_pos_x=position, crop_pos_y=1.0),
        )

    sizes = per_sample((5, 6), (17, 31), (24, 3), (1, 1))
    assert_matches_dali(body, FILES, sizes, per_sample(1, 0.3, 0.5, 0))


STARTS = [{}, {"start": [2, 3]}, {"rel_start": [0.1, 0.25]}]
STOPS = [
    {"end": [12, 20]},
    {"rel_end": [0.77, 0.9]},
    {"shape": [5, 7]},
    {"rel_shape": [0.55, 0.45]},
]
AXES = [
    {"start": [2, 3], "axes": [0, 1]},
    {"start": [2.5, 3], "shape": [12, 20], "axes": [-1, -2]},
    {"start": [2], "shape": [12], "axes": [0]},
    {"start": 2, "shape": 12, "axis_names": "W"},
    {"rel_start": [0.5, 0.2], "axis_names": "HW"},
]


@pytest.mark.parametrize("cases", [*([{**a, **b} for b in STOPS] for a in STARTS), AXES])
def test_image_slice_by_name(cases):
    assert_matches_dali(
        lambda lib, x: tuple(lib.fn.decoders.image_slice(x, **c) for c in cases), FILES
    )


def test_image_slice_by_inputs():
    def body(lib, file, share, pixels, whole):
        image_slice = lib.fn.decoders.image_slice
        return (
            image_slice(file, share, share),
            image_slice(file, pixels, share, normalized_anchor=False),
            image_slice(file, share, pixels, normalized_shape=False, axis_names="HW"),
            image_slice(file, pixels, pixels, normalized_anchor=False, normalized_shape=False),
            image_slice(file, whole, whole),
            image_slice(file, start=whole, rel_shape=share),
        )

    shares = per_sample((0.1, 0.2), (0.33, 0.41), (0.5, 0.5), (0.27, 0.05))
    wholes = per_sample((2, 3), (9, 1), (12, 12), (5, 20), dtype=np.int32)
    assert_matches_dali(body, FILES, shares, [x * 21 for x in shares], wholes)


def test_shares_that_land_on_half_a_pixel_round_as_dalis_do():
    def body(lib, file, start, size, end):
        return (
            lib.fn.decoders.image_slice(file, start, size, axes=[1]),
            lib.fn.decoders.image_slice(file, rel_start=start, rel_shape=size, axes=[1]),
            lib.fn.decoders.image_slice(file, rel_start=start, rel_end=end, axes=[1]),
            lib.fn.decoders.image_slice(file, rel_shape=size, axes=[1]),
        )

    rng = np.random.default_rng(0)
    files = [encode(photo(1, width), "PNG") for width in (10, 30, 45, 50)] * 30
    start, size = (rng.integers(*ends, (120, 1)) / np.float32(20) for ends in [(0, 10), (5, 11)])
    assert_matches_dali(body, files, *(per_sample(*x) for x in (start, size, start + size)))


def test_peek_image_shape():
    def body(lib, file):
        return (
            lib.fn.peek_image_shape(file),
            lib.fn.peek_image_shape(file, dtype=lib.types.FLOAT, image_type=lib.types.GRAY),
            lib.fn.peek_image_shape(file, dtype=lib.types.INT32, image_type=lib.types.ANY_DATA),
        )

    assert_matches_dali(body, FILES)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"start": [1, 1], "rel_start": [0, 0]}, "start and rel_start exclude each other"),
        ({"end": [1, 1], "shape": [1, 1]}, "end and shape exclude each other"),
        ({"axes": [0], "axis_names": "H"}, "axes and axis_names exclude each other"),
        ({"start": [1, 2, 3]}, "start must have 2 numbers"),
        ({"axis_names": "HWC"}, "axis_names has 'C'"),
        ({"axis_names": "HH"}, "names an axis twice"),
        ({"axes": [1, -1]}, "name an axis twice"),
        ({"axes": [2]}, "out of range"),
        ({"start": [12, 3], "end": [4, 20]}, "negative length -8"),
        ({"rel_end": [1, np.nan]}, "rel_end must be from .* but got nan"),
    ],
)
def test_bad_slices_are_refused_while_tracing(arguments, message):
    with pytest.raises(ValueError, match=f"fn.decoders.image_slice: .*{message}"):
        run_ours(lambda _, file: fn.decoders.image_slice(file, **arguments), FILES)


def test_an_anchor_needs_a_size():
    with pytest.raises(ValueError, match="give both the anchor and the shape"):
        fn.decoders.image_slice(FILES[0], np.zeros(2))


@pytest.mark.parametrize(
    ("size", "message"),
    [((25, 5), "spans 0 to 25, but the image's width is 24"), ((np.nan, 5), "0 to nan in width")],
)
def test_a_slice_outside_the_image_is_a_bad_sample(size, message):
    sizes = per_sample((1, 1), (1, 1), size, (1, 1))
    with pytest.raises(BadSampleError, match=message):
        run_ours(lambda _, file, size: fn.decoders.image_slice(file, shape=size), FILES, sizes)


def test_a_decoded_image_cannot_be_decoded_again_nor_a_file_cropped():
    with pytest.raises(TypeError, match="expected a file's bytes"):
        fn.decoders.image(photo(4, 4))
    with pytest.raises(ValueError, match="is it decoded"):
        fn.crop(FILES[0], crop=2)
