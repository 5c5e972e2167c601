"""Grain with OpenCV, whose antialiasing filter is INTER_AREA."""

import functools
import math
import random

import cv2
import grain
import jax
import numpy as np
from absl import flags

from . import CORES, MEAN, SIZE, STD, central_window, random_window

# Grain supplies the parallelism.
cv2.setNumThreads(0)
flags.FLAGS.mark_as_parsed()

NORMALIZED = (np.arange(256, dtype=np.float32).reshape(256, 1, 1) - MEAN) / STD


def load(job, index):
    image = cv2.imdecode(np.fromfile(job.files[index], np.uint8), cv2.IMREAD_COLOR_RGB)
    top, left, rows, columns = (random_window if job.train else central_window)(*image.shape[:2])
    method = cv2.INTER_AREA if max(rows, columns) > SIZE else cv2.INTER_LINEAR
    window = image[top : top + rows, left : left + columns]
    image = cv2.resize(window, (SIZE, SIZE), interpolation=method)
    return cv2.flip(image, 1) if job.train and random.getrandbits(1) else image, np.int32(index)


def normalized(images):
    """Normalises and stacks in one pass, into memory so aligned that JAX need not copy it."""
    shape = (len(images), SIZE, SIZE, 3)
    spare = np.empty(math.prod(shape) + 16, np.float32)
    batch = spare[-spare.ctypes.data % 64 // 4 :][: math.prod(shape)].reshape(shape)
    for image, place in zip(images, batch, strict=True):
        cv2.LUT(image, NORMALIZED, dst=place)
    return batch


def samples(job):
    indices = grain.MapDataset.range(len(job.files))
    indices = indices.shuffle(seed=0) if job.train else indices
    return indices.repeat().map(functools.partial(load, job))


def threads(job):
    def collate(pairs):
        images, labels = zip(*pairs, strict=True)
        return normalized(images), np.array(labels)

    batches = samples(job).batch(job.batch_size, batch_fn=collate)
    return map(jax.device_put, batches.to_iter_dataset(grain.ReadOptions(CORES, CORES)))


def processes(job):
    """Pixels cross between the processes as uint8, a quarter of the bytes."""
    batches = samples(job).batch(job.batch_size).to_iter_dataset(grain.ReadOptions(0, 0))
    for images, labels in batches.mp_prefetch(grain.MultiprocessingOptions(CORES)):
        yield jax.device_put((normalized(images), np.array(labels)))
