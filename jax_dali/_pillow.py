"""Decodes the formats other than JPEG and PNG. Native worker threads import and call this."""

import contextlib
import ctypes
import io
from collections.abc import Iterator

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError, _imaging

# Pillow knows many more, and some of them, such as EPS, run programs.
_FORMATS = ("BMP", "PPM", "TIFF", "WEBP", "JPEG2000", "GIF")

# Pillow's modes with more than 8 bits. It holds 16-bit PNM in 32-bit integers.
_DEEP_DTYPES: dict[str, type[np.generic]] = {
    **dict.fromkeys(("I", "I;16", "I;16L", "I;16B", "I;16N"), np.uint16),
    "F": np.float32,
}

# What takes an upright image back to the way it was stored, by EXIF orientation.
_UNDO_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}

# libtiff prints each error, besides making Pillow raise it. A build without libtiff has no handler.
with contextlib.suppress(OSError, AttributeError):
    ctypes.CDLL(_imaging.__file__).TIFFSetErrorHandler(None)


class StoredImage:
    """An image as its file stores it: grey, grey and alpha, RGB or RGBA, and not yet upright."""

    def __init__(self, data: bytes) -> None:
        with _explained("image"):
            self._image = image = Image.open(io.BytesIO(data), formats=_FORMATS)
        self.orientation = _orientation(image)
        # Pillow turns a TIFF upright unasked, and no other format.
        self._is_turned = image.format == "TIFF" and self.orientation != 1
        swapped = self._is_turned and self.orientation >= 5
        self.width, self.height = image.size[::-1] if swapped else image.size
        self._mode = _plain_mode(image)
        self._dtype = np.dtype(_DEEP_DTYPES.get(self._mode, np.uint8))
        self.channels = Image.getmodebands(self._mode)
        self.bytes_per_value = self._dtype.itemsize

    def read(self, top: int, left: int, height: int, width: int) -> bytes:
        """Returns a region's interleaved values, in the machine's byte order."""
        with _explained(self._image.format or "image"):
            self._image.load()
            self._image.info.pop("transparency", None)  # Dropping it later would warn.
            image: Image.Image = self._image
            if self._mode == "I" and (np.asarray(image) >> 16).any():
                raise ValueError("its values do not fit in 16 unsigned bits")
            if self._is_turned:
                image = image.transpose(_UNDO_ORIENTATION[self.orientation])
            image = image.crop((left, top, left + width, top + height))
            values = np.asarray(image if image.mode == self._mode else image.convert(self._mode))
            return values.astype(self._dtype, copy=False).tobytes()


def _orientation(image: Image.Image) -> int:
    with contextlib.suppress(Exception):  # Bad metadata does not spoil a picture.
        if (number := image.getexif()[ExifTags.Base.Orientation]) in _UNDO_ORIENTATION:
            return int(number)
    return 1


def _plain_mode(image: Image.Image) -> str:
    if image.mode in _DEEP_DTYPES or image.mode in ("L", "LA", "RGBA"):
        return image.mode
    return {"1": "L", "PA": "RGBA"}.get(image.mode, "RGB")


@contextlib.contextmanager
def _explained(subject: str) -> Iterator[None]:
    """Words any failure for the user: Pillow's parsers raise exceptions of many types."""
    try:
        yield
    except UnidentifiedImageError:
        raise ValueError(
            "the data is not an image, or its header is damaged "
            "(the formats are JPEG, PNG, BMP, PNM, TIFF, WebP, JPEG 2000 and GIF)"
        ) from None
    except Exception as error:
        raise ValueError(f"cannot decode the {subject}: {error}") from error
