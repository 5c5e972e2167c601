"""The two jobs, and each library's ways of doing them.

A loader is a function from a `Job` to an endless iterator of (images, labels) as `jax.Array`s.
Images are float32, in HWC or CHW as suits the library. A label is its file's index.

The peers get every advantage that leaves the pictures the same. In particular they do the eval job
by cutting out the central square first, so they resize, and if they can decode, only what is kept.
"""

import dataclasses
import importlib.util
import math
import os
import random

import numpy as np

SIZE, SHORTER = 224, 256
AREA, ASPECT = (0.08, 1.0), (3 / 4, 4 / 3)
MEAN = np.float32([0.485, 0.456, 0.406]) * 255
STD = np.float32([0.229, 0.224, 0.225]) * 255
CORES = len(os.sched_getaffinity(0))


@dataclasses.dataclass(frozen=True)
class Job:
    train: bool
    files: list[str]
    batch_size: int


@dataclasses.dataclass(frozen=True)
class Loader:
    name: str
    module: str
    forms: tuple[str, ...]  # The module's functions, of which the fastest counts.
    needs: tuple[str, ...] = ()

    @property
    def is_ours(self):
        return self.module == "ours"

    @property
    def is_installed(self):
        try:
            return all(map(importlib.util.find_spec, self.needs))
        except ModuleNotFoundError:
            return False


LOADERS = [
    Loader("jax_dali iterator", "ours", ("iterator",)),
    Loader("jax_dali pipe(step)", "ours", ("eager",)),
    Loader("jax_dali pipe(step) in jit", "ours", ("jitted",)),
    Loader("jax_dali run()", "ours", ("run",)),
    Loader("DALI CPU", "dali", ("threads",), ("nvidia.dali",)),
    Loader("Grain + OpenCV", "grain_opencv", ("threads", "processes"), ("grain", "cv2")),
    Loader("torchvision", "pytorch", ("threads", "processes"), ("torchvision",)),
    Loader("tf.data", "tf_data", ("threads",), ("tensorflow",)),
]


def random_window(height, width):
    """The top, left, height and width of the train job's crop."""
    for _ in range(10):
        area = height * width * random.uniform(*AREA)
        aspect = math.exp(random.uniform(*map(math.log, ASPECT)))
        rows, columns = round(math.sqrt(area / aspect)), round(math.sqrt(area * aspect))
        if 0 < rows <= height and 0 < columns <= width:
            top, left = random.randint(0, height - rows), random.randint(0, width - columns)
            return top, left, rows, columns
    return central_window(height, width, share=1)


def central_window(height, width, share=SIZE / SHORTER):
    """The same for the eval job."""
    side = int(min(height, width) * share + 0.5)
    return (height - side) // 2, (width - side) // 2, side, side
