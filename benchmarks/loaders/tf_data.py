"""tf.data, decoding only the crop."""

import jax
import numpy as np
import tensorflow as tf

from . import AREA, ASPECT, CORES, MEAN, SHORTER, SIZE, STD

tf.config.set_visible_devices([], "GPU")
# The map supplies the parallelism.
tf.config.threading.set_intra_op_parallelism_threads(1)

# Whole images, as broadcasting over three channels does not vectorise.
SCALE, SHIFT = (np.tile(x, (SIZE, SIZE, 1)) for x in (1 / STD, -MEAN / STD))


def random_window(shape):
    start, size, _ = tf.image.sample_distorted_bounding_box(
        shape,
        tf.zeros([1, 0, 4]),
        min_object_covered=0,
        aspect_ratio_range=ASPECT,
        area_range=AREA,
        max_attempts=10,
        use_image_if_no_bounding_boxes=True,
    )
    return tf.concat([start[:2], size[:2]], 0)


def central_window(shape):
    side = (tf.reduce_min(shape[:2]) * SIZE + SHORTER // 2) // SHORTER
    return tf.concat([(shape[:2] - side) // 2, [side, side]], 0)


def threads(job):
    def load(file, label):
        jpeg = tf.io.read_file(file)
        window = (random_window if job.train else central_window)(tf.io.extract_jpeg_shape(jpeg))
        image = tf.io.decode_and_crop_jpeg(jpeg, window, channels=3, dct_method="INTEGER_ACCURATE")
        if job.train:
            image = tf.image.random_flip_left_right(image)
        return tf.image.resize(image, (SIZE, SIZE), antialias=True) * SCALE + SHIFT, label

    files = tf.data.Dataset.from_tensor_slices((job.files, tf.range(len(job.files))))
    files = files.shuffle(len(job.files)) if job.train else files
    samples = files.repeat().map(load, num_parallel_calls=2 * CORES, deterministic=False)
    for batch in samples.batch(job.batch_size, drop_remainder=True).prefetch(2):
        yield [jax.dlpack.from_dlpack(tensor) for tensor in batch]
