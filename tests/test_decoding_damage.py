"""Damage is an error that gives its cause, for any region; harmless oddities are not."""

import struct

import numpy as np
import pytest
from test_decoding_support import decode, decode_regions, encode, pillow_rgb, png

import jax_dali
from jax_dali import BadSampleError, fn

from support import photo

PHOTO = photo(96, 128)
JPEG = encode(PHOTO, quality=90)
PROGRESSIVE = encode(PHOTO, quality=90, progressive=True)
END_MARKER, SCAN_MARKER = b"\xff\xd9", b"\xff\xda"


def overwrite(file, at, data):
    return file[:at] + data + file[at + len(data) :]


def with_jpeg_size(height, width):
    return overwrite(JPEG, JPEG.index(b"\xff\xc0") + 5, struct.pack(">HH", height, width))


def with_many_scans():
    """Repeats a scan of a flat picture, which is valid as long as it leaves no bits to refine."""
    file = encode(np.zeros((8, 8), np.uint8), progressive=True)
    start = file.index(SCAN_MARKER)
    scan = overwrite(file[start : file.index(b"\xff\xc4", start)], 9, b"\0")
    return file[:start] + scan * 1000 + END_MARKER


DAMAGED = {
    "empty": (b"", "the file is empty"),
    "text": (b"<html>404</html>", "not an image"),
    "EPS": (encode(PHOTO, "EPS"), "not an image"),
    "JPEG cut in its header": (JPEG[:200], "truncated"),
    "JPEG cut in its last row": (JPEG[:-40], "truncated"),
    "JPEG cut and closed": (JPEG[:-400] + END_MARKER, "premature end"),
    "JPEG with a bad code": (overwrite(JPEG, len(JPEG) // 2, b"\xff\0" * 8), "bad Huffman code"),
    "JPEG with a stray marker": (overwrite(JPEG, len(JPEG) // 2, b"\xff\xd3"), "premature end"),
    "JPEG with a wrong restart": (
        encode(PHOTO, restart_marker_rows=1).replace(b"\xff\xd3", b"\xff\xd5"),
        "instead of RST3",
    ),
    "JPEG taller than its data": (with_jpeg_size(2000, 128), "premature end"),
    "progressive cut between scans": (PROGRESSIVE[: PROGRESSIVE.rindex(SCAN_MARKER)], "truncated"),
    "progressive with 1000 scans": (with_many_scans(), "too many scans"),
    "huge JPEG": (with_jpeg_size(60000, 50000), "50000 x 60000 pixels, and the limit is 268435456"),
    "huge PNG": (png(PHOTO, claimed_size=(60000, 50000)), "the limit is 268435456"),
    "huge PNM": (b"P6 50000 60000 255 ", "exceeds limit"),
    "cut PNG": (png(PHOTO)[:-100], "truncated"),
    "PNG with a bad checksum": (png(PHOTO)[:-16] + bytes(4) + png(PHOTO)[-12:], "CRC error"),
    "cut BMP": (encode(PHOTO, "BMP")[:-100], "truncated"),
    "cut TIFF": (encode(PHOTO, "TIFF")[:-100], "truncated"),
    "corrupt TIFF": (
        overwrite(encode(PHOTO, "TIFF", compression="tiff_lzw"), 1000, b"\xff" * 99),
        "cannot decode the TIFF",
    ),
    "32-bit TIFF": (encode(np.arange(90000, dtype=np.int32).reshape(300, 300), "TIFF"), "16"),
    "cut WebP": (encode(PHOTO, "WEBP")[:-100], "cannot decode"),
    "cut JPEG 2000": (encode(PHOTO, "JPEG2000")[:-100], "cannot decode"),
}


@pytest.mark.parametrize("case", DAMAGED)
def test_damage_fails_quietly_even_outside_the_region(case, capfd):
    file, cause = DAMAGED[case]
    with pytest.raises(BadSampleError, match=cause):
        decode_regions(file, [(0, 0, 2, 2)])
    assert capfd.readouterr() == ("", "")


HARMLESS = {
    "stray bytes before the end marker": JPEG[:-2] + b"\x12\x34" + END_MARKER,
    "fill bytes before the end marker": JPEG[:-2] + b"\xff\xff" + END_MARKER,
    "bytes after the end marker": JPEG + bytes(range(256)),
    "no end marker": JPEG[:-2],
    "stray bytes between segments": JPEG.replace(b"\xff\xdb", b"\0\0\xff\xdb", 1),
    "unknown JFIF version": JPEG.replace(b"JFIF\0\1", b"JFIF\0\7", 1),
    "no Huffman tables, as in video": JPEG[: JPEG.index(b"\xff\xc4")]
    + JPEG[JPEG.index(SCAN_MARKER) :],
}


@pytest.mark.parametrize("case", HARMLESS)
def test_a_harmless_oddity_changes_nothing(case, capfd):
    np.testing.assert_array_equal(decode(HARMLESS[case]), pillow_rgb(JPEG))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("bad", [b"", JPEG[:-400]], ids=["empty", "truncated"])
def test_a_bad_file_is_named_and_the_next_batch_works(tmp_path, bad):
    for index, file in enumerate([JPEG, bad, JPEG, JPEG]):
        (tmp_path / f"{index}.jpg").write_bytes(file)

    @jax_dali.pipeline_def(batch_size=2)
    def pipeline():
        file, _ = fn.readers.file(file_root=tmp_path)
        return fn.decoders.image_crop(file, crop=(8, 8), crop_pos_x=0.0, crop_pos_y=0.0)

    with jax_dali.iterator(pipeline()) as batches:
        with pytest.raises(BadSampleError, match=r"1\.jpg"):
            next(batches)
        np.testing.assert_array_equal(next(batches), [pillow_rgb(JPEG)[:8, :8]] * 2)
