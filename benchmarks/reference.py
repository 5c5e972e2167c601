"""The eval job in Pillow, which shows whether every loader does the same work."""

import itertools
import math

import numpy as np
from loaders import MEAN, SHORTER, SIZE, STD, central_window
from PIL import Image

# In grey levels. On ImageNet, OpenCV's antialiasing is 1.0 from Pillow's, and none at all is 2.3.
TOLERANCE = 2


def roundings(value):
    return {math.floor(value), math.ceil(value)}


def acceptable_results(file):
    """Libraries round sizes and offsets differently, and may crop before they resize."""
    with Image.open(file) as opened:
        image = opened.convert("RGB")
    top, left, side, _ = central_window(image.height, image.width)
    yield image.crop((left, top, left + side, top + side)).resize((SIZE, SIZE), Image.BILINEAR)
    for size in itertools.product(*(roundings(n * SHORTER / min(image.size)) for n in image.size)):
        resized = image.resize(size, Image.BILINEAR)
        for left, top in itertools.product(*(roundings((n - SIZE) / 2) for n in size)):
            yield resized.crop((left, top, left + SIZE, top + SIZE))


def error(images, files):
    """The mean distance in grey levels of normalised images from their nearest references."""

    def distance(image, file):
        return min(np.abs(image - np.asarray(x)).mean() for x in acceptable_results(file))

    return np.mean(list(map(distance, images * STD + MEAN, files)))
