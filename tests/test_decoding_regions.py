"""A region of a JPEG is a crop of Pillow's whole, in the first epoch and in later ones."""

import os
import subprocess
import sys

import numpy as np
import pytest
from test_decoding_support import decode, decode_regions, encode, pillow_rgb

from jax_dali import _native, types

from support import photo

assert_equal = np.testing.assert_array_equal


def pick_regions(height, width, count, seed=0):
    """The whole, two corner pixels, and random regions."""
    rng = np.random.default_rng(seed)
    regions = [(0, 0, height, width), (0, 0, 1, 1), (height - 1, width - 1, 1, 1)]
    for top, left in rng.integers((height, width), size=(count, 2)):
        regions.append((top, left, *rng.integers(1, (height - top + 1, width - left + 1))))
    return regions


def crop(image, top, left, height, width):
    return image[top : top + height, left : left + width]


def assert_crops(file, whole, regions, **options):
    for region, part in zip(regions, decode_regions(file, regions, **options), strict=True):
        assert_equal(part, crop(whole, *region), err_msg=str(region))


@pytest.mark.parametrize("subsampling", ["4:4:4", "4:2:2", "4:2:0"])
@pytest.mark.parametrize(
    "options",
    [
        {"quality": 30},
        {"quality": 100, "optimize": True},
        {"restart_marker_blocks": 5},
        {"restart_marker_rows": 3},
        {"progressive": True},
    ],
    ids=str,
)
def test_a_region_is_a_crop_of_the_whole(subsampling, options):
    file = encode(photo(141, 203), subsampling=subsampling, **options)
    whole, regions = pillow_rgb(file), pick_regions(141, 203, count=40)
    _native.forget_jpeg_rows()
    assert_crops(file, whole, regions[-1:])
    assert_crops(file, whole, regions)
    # Had the library decoded it, nothing would have been remembered.
    assert _native.forget_jpeg_rows() == (0 if "progressive" in options else 1)


@pytest.mark.parametrize("size", [(1, 1), (1, 3000), (3000, 1), (900, 4), (900, 5), (17, 257)])
def test_extreme_shapes(size):
    file = encode(photo(*size), quality=100, subsampling="4:2:0")
    assert_crops(file, pillow_rgb(file), pick_regions(*size, count=8))


@pytest.mark.parametrize("color", [types.GRAY, types.BGR, types.YCbCr], ids=str)
def test_regions_in_other_colour_spaces(color):
    file = encode(photo(141, 203))
    whole = decode(file, output_type=color)
    assert_crops(file, whole, pick_regions(141, 203, count=8), output_type=color)


def test_a_file_of_the_same_size_and_header_is_not_taken_for_another():
    image = photo(128, 128)
    file = encode(image, restart_marker_rows=2)
    # Two restart intervals trade places, so only the order of the bytes differs.
    a, b, c = (file.rindex(bytes([0xFF, 0xD0 + number])) for number in range(3))
    other = file[: a + 2] + file[b + 2 : c] + file[b : b + 2] + file[a + 2 : b] + file[c:]
    assert sorted(other) == sorted(file)
    _native.forget_jpeg_rows()
    for version in (file, other, file):
        assert_crops(version, pillow_rgb(version), [(50, 9, 40, 40)])
    assert _native.forget_jpeg_rows() == 2


@pytest.mark.parametrize(
    ("budget", "output"), [("0", "remembered 0"), ("lots", "whole number of MiB, not 'lots'")]
)
def test_the_row_memory_has_a_budget(photos, budget, output):
    program = f"""
from jax_dali import _native, fn, pipeline_def
body = lambda: fn.decoders.image(fn.readers.file(file_root={str(photos)!r})[0])
pipeline_def(batch_size=4)(body)().run()
print("remembered", _native.forget_jpeg_rows())
"""
    environment = {**os.environ, "JAX_DALI_JPEG_ROWS_MIB": budget}
    result = subprocess.run(
        [sys.executable, "-c", program], env=environment, capture_output=True, text=True
    )
    assert output in result.stdout + result.stderr


def test_imagenet_equals_pillow(data):
    files = [path.read_bytes() for path in sorted(data.glob("imagenet/*/*"))]
    wholes = [pillow_rgb(file) for file in files]
    _native.forget_jpeg_rows()
    for epoch in range(2):
        regions = [pick_regions(*whole.shape[:2], count=1, seed=epoch)[-1] for whole in wholes]
        for whole, region, part in zip(
            wholes, regions, decode_regions(files, regions), strict=True
        ):
            assert_equal(part, crop(whole, *region))
