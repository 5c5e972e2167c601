"""Rows for operators.py: random numbers, statistics, classes and coordinates."""

import numpy as np
from rows import Row, floats, images

TABLE = {"keys": list(range(256)), "values": np.sqrt(np.arange(256) * 255.0).tolist()}
COLOURS = np.linspace(-0.5, 1, 12).tolist()


def masks(side, count):
    return images(side, count)[..., 0] // 32


def labels(side, count):
    return np.arange(count, dtype=np.int32)[:, None] % 1000


def points(side, count):
    return floats(side, count)[:, : side // 8].reshape(count, -1, 2).copy()


def random(name, *inputs, **arguments):
    return lambda lib, x, n: getattr(lib.fn.random, name)(*inputs, shape=[n, n], **arguments)


def reduction(name, **arguments):
    return lambda lib, x: getattr(lib.fn.reductions, name)(x, **arguments)


def deviation(lib, x):
    return lib.fn.reductions.std_dev(x, lib.fn.reductions.mean(x, axes=[0, 1]), axes=[0, 1])


def random_matrix(lib, x):
    transforms = lib.fn.transforms
    turn = transforms.rotation(angle=lib.fn.random.uniform(range=[-30, 30]), center=[0.5, 0.5])
    return transforms.scale(turn, scale=lib.fn.random.uniform(range=[1, 2], shape=[2]))


# fmt: off
ROWS = [
    Row("random.uniform", lambda lib, x, n: lib.fn.random.uniform(shape=[n, n, 3]), None),
    Row("random.coin_flip scalar", lambda lib, x: lib.fn.random.coin_flip(), None),
    Row("random.coin_flip", random("coin_flip"), None),
    Row("random.normal", random("normal"), None),
    Row("random.normal like an image", lambda lib, x: lib.fn.random.normal(x)),
    Row("random.beta", random("beta", alpha=0.4, beta=2.0), None),
    Row("random.choice", random("choice", 1000), None),
    Row("random.choice weighted", random("choice", [1, 2, 3], p=[0.2, 0.3, 0.5]), None),
    Row("reductions.max", reduction("max")),
    Row("reductions.max float", reduction("max"), floats),
    Row("reductions.sum", reduction("sum")),
    Row("reductions.sum float", reduction("sum"), floats),
    Row("reductions.mean HW", reduction("mean", axes=[0, 1])),
    Row("reductions.mean C", reduction("mean", axes=[2])),
    Row("reductions.rms W", reduction("rms", axes=[1]), floats),
    Row("reductions.std_dev HW", deviation),
    Row("normalize", lambda lib, x: lib.fn.normalize(x)),
    Row("normalize HW", lambda lib, x: lib.fn.normalize(x, axes=[0, 1])),
    Row("normalize given", lambda lib, x: lib.fn.normalize(x, mean=128.0, stddev=60.0)),
    Row("one_hot label", lambda lib, x: lib.fn.one_hot(x, num_classes=1000), labels, ragged=False),
    Row("one_hot mask", lambda lib, x: lib.fn.one_hot(x, num_classes=8), masks),
    Row("lookup_table", lambda lib, x: lib.fn.lookup_table(x, **TABLE, dtype=lib.types.UINT8)),
    Row("lookup_table few", lambda lib, x: lib.fn.lookup_table(x, keys=[1], values=[2.0]), masks),
    Row("transforms", random_matrix, None),
    Row("coord_flip", lambda lib, x: lib.fn.coord_flip(x), points),
    Row("coord_transform", lambda lib, x: lib.fn.coord_transform(x, MT=COLOURS[:6]), points),
    Row("coord_transform colours", lambda lib, x: lib.fn.coord_transform(x, MT=COLOURS)),
]
# fmt: on
