"""Making image files, and decoding them with jax_dali and with Pillow."""

import io
import struct
import zlib

import numpy as np
from PIL import Image, ImageOps

from jax_dali import fn, pipeline_def

from support import samples

# The first row and column of each pass over an interlaced PNG, and the steps between them.
_PASSES = [
    (0, 0, 8, 8),
    (0, 4, 8, 8),
    (4, 0, 8, 4),
    (0, 2, 4, 4),
    (2, 0, 4, 2),
    (0, 1, 2, 2),
    (1, 0, 2, 1),
]


def encode(image, format="JPEG", **options):
    file = io.BytesIO()
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    image.save(file, format, **options)
    return file.getvalue()


def png(values, interlaced=False, claimed_size=None):
    """A 16-bit RGB PNG. Pillow writes neither those nor interlaced ones."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    parts = [values[y::dy, x::dx] for y, x, dy, dx in _PASSES] if interlaced else [values]
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for part in parts for row in part)
    height, width = claimed_size or values.shape[:2]
    header = b"IHDR" + struct.pack(">II5B", width, height, 16, 2, 0, 0, interlaced)
    chunks = header, b"IDAT" + zlib.compress(rows), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


def pillow_rgb(file):
    image = ImageOps.exif_transpose(Image.open(io.BytesIO(file)))
    if image.mode == "I;16":  # Pillow would clip it.
        return np.dstack([np.rint(np.asarray(image) / 257)] * 3)
    image.info.pop("transparency", None)
    return np.asarray(image.convert("RGB"))


def _once(batch):
    def source(step):
        if step > 0:
            raise StopIteration
        return batch

    return source


def run_once(body, *batches):
    """The sources end after one batch, or prefetching would go on decoding during the next test."""

    @pipeline_def(batch_size=len(batches[0]), num_threads=2)
    def pipeline():
        return body(*(fn.external_source(source=_once(batch)) for batch in batches))

    return samples(pipeline().run()[0])


def decode(file, **options):
    def body(encoded):
        return fn.decoders.image(encoded, **options)

    return run_once(body, [np.frombuffer(file, np.uint8)])[0]


def decode_regions(files, regions, **options):
    """Each region is (top, left, height, width). There is one file for each, or one for all."""

    def body(encoded, start, shape):
        return fn.decoders.image_slice(
            encoded, start=start, shape=shape, axis_names="HW", **options
        )

    regions = np.array(regions, np.int32)
    files = [files] * len(regions) if isinstance(files, bytes) else files
    files = [np.frombuffer(file, np.uint8) for file in files]
    return run_once(body, files, list(regions[:, :2]), list(regions[:, 2:]))
