import jax
import numpy as np

from cases import IMAGE, Case, In, same_shape

SHAPE = In((2,), np.int32, high=6)
CHANCE = In((), high=1)


def shapes_of(draw, image, shape):
    return draw(), draw(image), draw(shape=shape), draw(shape=0)


def uniform(d, image, shape, values):
    draw = d.fn.random.uniform
    return (
        *shapes_of(draw, image, shape),
        draw(values=values, dtype=d.types.UINT8),
        draw(range=[0, 9], dtype=d.types.INT64),
    )


def choice(d, rows, image):
    draw = d.fn.random.choice
    return draw(rows), draw(rows, shape=[3]), draw(5, image), draw([1.0, 2.0], p=[0.5, 0.5])


def random_case(name, body, *inputs, **options):
    return Case(f"random.{name}", body, inputs, same_shape, alone=False, **options)


def key_data(d):
    return jax.random.key_data(d.fn.random.key())


CASES = [
    random_case("uniform", lambda d: d.fn.random.uniform(dtype=d.types.INT16, shape=2)),
    random_case("uniform", uniform, IMAGE, SHAPE, In("N"), smallest=1),
    random_case(
        "coin_flip",
        lambda d, x, p: d.fn.random.coin_flip(x, probability=p, dtype=d.types.BOOL),
        IMAGE,
        CHANCE,
    ),
    random_case("normal", lambda d, x, m: d.fn.random.normal(x, mean=m), IMAGE, CHANCE),
    random_case("beta", lambda d, a: d.fn.random.beta(alpha=a), CHANCE),
    random_case("choice", lambda d: d.fn.random.choice(9)),
    random_case("choice", choice, In("NM", np.int16, "AB"), IMAGE, smallest=1),
    random_case("key", key_data, reference=lambda: np.zeros(2, np.uint32)),
]
