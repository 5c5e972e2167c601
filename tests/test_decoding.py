"""Every format, colour space and orientation, against Pillow and DALI."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps
from test_decoding_support import decode, decode_regions, encode, pillow_rgb, png, run_once

from jax_dali import fn, types

from support import assert_matches_dali, photo, run_ours, samples

assert_equal = np.testing.assert_array_equal

PHOTO = photo(75, 131)


def in_mode(mode):
    if mode in ("RGBA", "CMYK", "LA"):
        return Image.frombytes(mode, (131, 75), photo(75, 131, channels=len(mode)).tobytes())
    return Image.fromarray(PHOTO).convert(mode)


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("RGB", {"subsampling": "4:4:4"}),
        ("RGB", {"subsampling": "4:2:2"}),
        ("RGB", {"subsampling": "4:2:0"}),
        ("RGB", {"keep_rgb": True}),
        ("L", {}),
        ("CMYK", {}),
    ],
    ids=str,
)
def test_a_jpeg_equals_pillows(mode, options, progressive):
    file = encode(in_mode(mode), progressive=progressive, **options)
    assert_equal(decode(file), pillow_rgb(file))


def test_a_ycck_jpeg_equals_pillows():
    cmyk = encode(in_mode("CMYK"))
    transform = cmyk.index(b"Adobe") + 11
    ycck = cmyk[:transform] + b"\2" + cmyk[transform + 1 :]
    assert (pillow_rgb(ycck) != pillow_rgb(cmyk)).any()
    assert_equal(decode(ycck), pillow_rgb(ycck))


@pytest.mark.parametrize(
    ("format", "modes"),
    [
        ("PNG", "1 L LA P RGB RGBA"),
        ("BMP", "1 L P RGB"),
        ("PPM", "1 L RGB"),
        ("TIFF", "1 L LA P RGB RGBA CMYK"),
        ("WEBP", "RGB RGBA"),
        ("JPEG2000", "L RGB RGBA"),
        ("GIF", "P"),
    ],
)
def test_other_formats_give_their_true_colours(format, modes):
    for mode in modes.split():
        file = encode(in_mode(mode), format)
        assert_equal(decode(file), pillow_rgb(file), err_msg=mode)


@pytest.mark.parametrize("format", ["PNG", "GIF"])
def test_a_transparent_palette_entry_keeps_its_colour(format):
    file = encode(in_mode("P"), format, transparency=100)
    assert_equal(decode(file, output_type=types.ANY_DATA), pillow_rgb(file))


@pytest.mark.parametrize("interlaced", [False, True])
def test_a_16_bit_png_keeps_its_depth(interlaced):
    values = np.random.default_rng(0).integers(0, 2**16, (13, 21, 3), np.uint16)
    file = png(values, interlaced)
    assert_equal(decode(file, dtype=types.UINT16), values)
    assert_equal(decode(file), np.rint(values / 257))
    assert_equal(decode_regions(file, [(3, 5, 7, 9)])[0], np.rint(values / 257)[3:10, 5:14])


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PPM", "JPEG2000"])
def test_16_bit_grey_is_scaled_not_clipped(format):
    values = np.random.default_rng(0).integers(0, 2**16, (13, 21), np.uint16)
    file = encode(values, format)
    assert_equal(decode(file, dtype=types.UINT16, output_type=types.GRAY)[..., 0], values)
    assert_equal(decode(file), np.rint(np.dstack([values] * 3) / 257))


def test_a_float_tiff_keeps_its_values():
    values = np.linspace(-1, 2, 35, dtype=np.float32).reshape(5, 7)
    image = decode(encode(values, "TIFF"), dtype=types.FLOAT, output_type=types.ANY_DATA)
    assert_equal(image[..., 0], values)


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_any_data_keeps_the_channels(format, mode):
    image = decode(encode(in_mode(mode), format), output_type=types.ANY_DATA)
    assert_equal(image, np.atleast_3d(in_mode(mode)))


def test_any_data_keeps_a_grey_jpeg_grey():
    file = encode(in_mode("L"))
    assert_equal(decode(file, output_type=types.ANY_DATA), pillow_rgb(file)[..., :1])


@pytest.mark.parametrize("dtype", ["UINT8", "UINT16", "INT8", "INT16", "FLOAT"])
@pytest.mark.parametrize("color", ["RGB", "BGR", "GRAY", "YCbCr", "ANY_DATA"])
def test_colour_spaces_and_types_match_dali(color, dtype):
    def body(library, file):
        return library.fn.decoders.image(
            file,
            output_type=getattr(library.types.DALIImageType, color),
            dtype=getattr(library.types, dtype),
        )

    def compare(ours, theirs):
        exact = dtype == "UINT8" and color != "YCbCr"
        tolerance = 0 if exact else 1e-6 if dtype == "FLOAT" else 1
        np.testing.assert_allclose(ours.astype(float), theirs, rtol=0, atol=tolerance)

    files = [encode(PHOTO), encode(in_mode("L"), "PNG")]
    if color != "ANY_DATA":  # DALI would write three channels into a buffer for one.
        files += [encode(in_mode("L"))]
    if color != "GRAY":  # DALI's grey from RGB is rounded differently for each format.
        files += [encode(PHOTO, "BMP"), encode(in_mode("RGBA"), "PNG")]
    assert_matches_dali(body, [np.frombuffer(file, np.uint8) for file in files], compare=compare)


@pytest.mark.parametrize("format", ["PNG", "BMP"])
def test_grey_is_the_rounded_luma(format):
    grey = decode(encode(PHOTO, format), output_type=types.GRAY)[..., 0]
    assert np.abs(grey - PHOTO @ [0.299, 0.587, 0.114]).max() < 0.5001


def test_the_fast_idct_matches_dali():
    file = encode(PHOTO)
    assert (decode(file, use_fast_idct=True) != decode(file)).any()
    assert_matches_dali(
        lambda library, file: library.fn.decoders.image(file, use_fast_idct=True),
        [np.frombuffer(file, np.uint8)],
    )


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_orientation(format, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    file = encode(PHOTO, format, exif=exif)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(file))))
    assert_equal(decode(file), upright)
    assert_equal(decode_regions(file, [(5, 19, 33, 42)])[0], upright[5:38, 19:61])
    assert_equal(decode(file, adjust_orientation=False), pillow_rgb(encode(PHOTO, format)))
    [shape] = run_once(fn.peek_image_shape, [np.frombuffer(file, np.uint8)])
    assert tuple(shape) == upright.shape


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("exif", [b"nonsense", b"MM\0*\xff\xff\xff\xff"])
@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_malformed_exif_is_ignored(format, exif):
    file = encode(PHOTO, format, exif=b"Exif\0\0" + exif)
    assert_equal(decode(file), pillow_rgb(encode(PHOTO, format)))


def read_and_decode(paths):
    def body(library):
        file, _ = library.fn.readers.file(files=[str(path) for path in paths])
        return library.fn.decoders.image(file)

    return samples(run_ours(body, batch_size=len(paths))[0])


def test_the_format_comes_from_the_content(tmp_path):
    paths = [tmp_path / "bmp.jpg", tmp_path / "png.jpg"]
    for path in paths:
        path.write_bytes(encode(PHOTO, path.stem))
    assert_equal(read_and_decode(paths), [PHOTO, PHOTO])


@pytest.mark.parametrize("pattern", ["pngsuite/*.png", "exif/*.jpg", "formats/*.*"])
def test_public_files_decode_as_in_pillow(data, pattern):
    paths = sorted(data.glob(pattern))
    for path, image in zip(paths, read_and_decode(paths), strict=True):
        # Pillow drops the low byte of 16-bit colour, where we round.
        tolerance = 1 if path.name.endswith("16.png") else 0
        difference = image.astype(int) - pillow_rgb(path.read_bytes())
        assert np.abs(difference).max() <= tolerance, path.name
