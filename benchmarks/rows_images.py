"""Rows for operators.py: decoding, resizing and cropping."""

import functools
import io

import numpy as np
from PIL import Image
from rows import Row, images


def encoded(format_name, side, count):
    """Decoders ignore what follows the end of a file, so zeros bring all to one length."""
    files = [io.BytesIO() for _ in range(count)]
    for image, file in zip(images(side, count), files, strict=True):
        Image.fromarray(image).save(file, format_name, quality=90)
    length = max(file.tell() for file in files)
    return np.stack([np.frombuffer(f.getvalue().ljust(length, b"\0"), np.uint8) for f in files])


jpegs, pngs = functools.partial(encoded, "JPEG"), functools.partial(encoded, "PNG")


def decoding(name, data):
    return Row(name, lambda lib, x: lib.fn.decoders.image(x), data, lone=False, ragged=False)


NORMALIZE = {"mean": [124.0, 116.0, 104.0], "std": [58.0, 57.0, 57.0], "mirror": 1}

# fmt: off
ROWS = [
    Row("resize down", lambda lib, x, n: lib.fn.resize(x, size=[n * 5 // 8] * 2)),
    Row("resize up", lambda lib, x, n: lib.fn.resize(x, size=[n * 3 // 2] * 2)),
    Row("random_resized_crop", lambda lib, x, n: lib.fn.random_resized_crop(x, size=[n // 2] * 2)),
    Row("crop", lambda lib, x, n: lib.fn.crop(x, crop=[n * 7 // 8] * 2)),
    Row("flip", lambda lib, x: lib.fn.flip(x)),
    Row("crop_mirror_normalize", lambda lib, x: lib.fn.crop_mirror_normalize(x, **NORMALIZE)),
    decoding("decoders.image JPEG", jpegs),
    decoding("decoders.image PNG", pngs),
]
# fmt: on
