"""NVIDIA DALI on the CPU, decoding only the crop."""

import jax
from nvidia import dali
from nvidia.dali import fn, types

from . import AREA, ASPECT, CORES, MEAN, SHORTER, SIZE, STD


def central_square(jpeg):
    shape = fn.peek_image_shape(jpeg, dtype=types.FLOAT)
    side = dali.math.floor(dali.math.min(shape[0], shape[1]) * (SIZE / SHORTER) + 0.5)
    return fn.decoders.image_crop(jpeg, crop_h=side, crop_w=side, rounding="truncate")


def threads(job):
    @dali.pipeline_def(batch_size=job.batch_size, num_threads=CORES, device_id=None)
    def body():
        jpeg, label = fn.readers.file(files=job.files, random_shuffle=job.train)
        if job.train:
            image = fn.decoders.image_random_crop(
                jpeg, random_area=AREA, random_aspect_ratio=ASPECT
            )
        else:
            image = central_square(jpeg)
        image = fn.resize(image, size=(SIZE, SIZE), antialias=True)
        mirror = fn.random.coin_flip() if job.train else 0
        return fn.crop_mirror_normalize(
            image, mean=MEAN, std=STD, mirror=mirror, output_layout="CHW"
        ), label

    # The dynamic executor gives its outputs away, so JAX can keep them without a copy.
    pipe = body(exec_dynamic=True)
    while True:
        yield [jax.dlpack.from_dlpack(output.as_tensor()) for output in pipe.run()]
