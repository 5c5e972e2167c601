"""torchvision, on its vectorised path for channels-last uint8."""

import collections
import functools
import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import jax
import torch
from torchvision import io
from torchvision.transforms.v2 import functional

from . import CORES, MEAN, SIZE, STD, central_window, random_window

# The loader supplies the parallelism.
torch.set_num_threads(1)

SCALE, SHIFT = (torch.tensor(x).reshape(3, 1, 1) for x in (1 / STD, -MEAN / STD))


class Images(torch.utils.data.Dataset):
    def __init__(self, job):
        self.job = job

    def __getitem__(self, index):
        image = io.decode_image(self.job.files[index], io.ImageReadMode.RGB)
        window = (random_window if self.job.train else central_window)(*image.shape[1:])
        image = functional.resized_crop(image, *window, [SIZE, SIZE], antialias=True).contiguous()
        return image.flip(-1) if self.job.train and random.getrandbits(1) else image, index


def index_batches(job):
    """Endless, so that the workers never drain between epochs."""
    count = len(job.files)
    epochs = (
        random.sample(range(count), count) if job.train else range(count) for _ in itertools.count()
    )
    indices = itertools.chain.from_iterable(epochs)
    while True:
        yield list(itertools.islice(indices, job.batch_size))


def to_jax(images, labels):
    """Normalises and stacks each image while it is in cache. JAX does not copy the result."""
    batch = torch.empty(len(labels), 3, SIZE, SIZE)
    for image, place in zip(images, batch, strict=True):
        place.copy_(image).mul_(SCALE).add_(SHIFT)
    return jax.dlpack.from_dlpack(batch), jax.device_put(labels.int().numpy())


def threads(job):
    def make(indices):
        return to_jax((images[index][0] for index in indices), torch.tensor(indices))

    images = Images(job)
    with ThreadPoolExecutor(CORES) as pool:
        started = map(functools.partial(pool.submit, make), index_batches(job))
        ahead = collections.deque(itertools.islice(started, CORES))
        for future in started:
            ahead.append(future)
            yield ahead.popleft().result()


def processes(job):
    """Pixels cross between the processes as uint8, a quarter of the bytes."""
    batches = torch.utils.data.DataLoader(
        Images(job), batch_sampler=index_batches(job), num_workers=CORES
    )
    return itertools.starmap(to_jax, batches)
