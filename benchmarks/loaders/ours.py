"""jax_dali, with the jobs spelled in the plainest way."""

import itertools

import jax

import jax_dali
from jax_dali import fn

from . import AREA, MEAN, SHORTER, SIZE, STD


def pipeline(job):
    @jax_dali.pipeline_def(batch_size=job.batch_size)
    def body():
        jpeg, label = fn.readers.file(files=job.files, random_shuffle=job.train)
        image = fn.decoders.image(jpeg)
        if job.train:
            image = fn.random_resized_crop(image, size=(SIZE, SIZE), random_area=AREA)
            last = {"mirror": fn.random.coin_flip()}
        else:
            image = fn.resize(image, resize_shorter=SHORTER)
            last = {"crop": (SIZE, SIZE)}
        image = fn.crop_mirror_normalize(image, mean=MEAN, std=STD, output_layout="HWC", **last)
        return image, label

    return body()


def iterator(job):
    return jax_dali.iterator(pipeline(job))


def eager(job):
    return map(pipeline(job), itertools.count())


def jitted(job):
    return map(jax.jit(pipeline(job)), itertools.count())


def run(job):
    pipe = pipeline(job)
    while True:
        yield [jax.device_put(output.as_array()) for output in pipe.run()]
