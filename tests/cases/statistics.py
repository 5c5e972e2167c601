import numpy as np

from cases import IMAGE, Case, In, close

FLOATS = In("HW", layout="HW", low=-100)
SIGNED = In("N", np.int32, low=-(2**20), high=2**20)
ROWS = In(("H", 1), low=1)


def reduction(name, *more):
    def body(d, image, floats):
        reduce = getattr(d.fn.reductions, name)
        return (
            reduce(image, axis_names="WH"),
            reduce(floats, axes=[-1], keep_dims=True),
            *(reduce(image, **options(d.types)) for options in more),
        )

    return Case(f"reductions.{name}", body, (IMAGE, FLOATS), roughly)


def variance(d, x, rows):
    reduce = d.fn.reductions.variance
    return reduce(x, rows, axis_names="W", keep_dims=True), reduce(x, 9.0, ddof=1)


def std_dev(d, x):
    return d.fn.reductions.std_dev(x, d.fn.reductions.mean(x, axes=[0]), axes=[0])


def roughly(actual, expected):
    """Sums of both signs cancel, so their error follows the size of the terms."""
    if expected.dtype.kind != "f":
        return close(actual, expected)
    np.testing.assert_allclose(actual, expected, rtol=2e-5, atol=2e-4)


def normalize(d, x):
    return d.fn.normalize(x, axis_names="HW", ddof=1, epsilon=2.0, scale=3.0)


def normalize_with_given(d, x, mean, stddev):
    return (
        d.fn.normalize(x, mean=mean),
        d.fn.normalize(x, stddev=stddev, epsilon=9.0, shift=5.0),
        d.fn.normalize(x, mean=0.5, stddev=0.25, shift=9.0, dtype=d.types.INT8),
    )


def normalize_batch(d, x):
    return d.fn.normalize(x, batch=True), d.fn.normalize(x, batch=True, axes=[0, 1], mean=9.0)


def one_hot(d, label, mask, floats):
    return (
        d.fn.one_hot(label, num_classes=5, axis_name="C"),
        d.fn.one_hot(label, num_classes=5, axis=0, dtype=d.types.INT64),
        d.fn.one_hot(mask, num_classes=4, axis=1, axis_name="C", on_value=0.9, off_value=0.1),
        d.fn.one_hot(floats, num_classes=3, on_value=7.7, off_value=-1.5, dtype=d.types.INT8),
    )


def lookup_table(d, image, signed):
    many = {"keys": [*range(0, 200, 2), 8, 65535], "values": np.linspace(-9, 300, 102).tolist()}
    few = {"keys": [0, 3, 3], "values": [2.5, 1.0, 300.0], "default_value": -1.5}
    return (
        d.fn.lookup_table(image, **many, default_value=0.5),
        d.fn.lookup_table(signed, **many, dtype=d.types.UINT8),
        d.fn.lookup_table(signed, **few, dtype=d.types.INT8),
    )


CLASSES = In("HW", np.int16, "HW", low=-2, high=9)

CASES = [
    reduction("max", lambda types: {}),
    reduction("min", lambda types: {"axes": []}),
    reduction("sum", lambda types: {}, lambda types: {"axes": 2, "dtype": types.UINT8}),
    Case("reductions.sum", lambda d, x: d.fn.reductions.sum(x), (SIGNED,)),
    reduction("mean"),
    Case(
        "reductions.mean",
        lambda d, x: d.fn.reductions.mean(x, dtype=d.types.INT32),
        (SIGNED,),
        smallest=1,
    ),
    Case("reductions.mean_square", lambda d, x: d.fn.reductions.mean_square(x), (SIGNED,)),
    Case("reductions.rms", lambda d, x: d.fn.reductions.rms(x, axes=[1]), (FLOATS,)),
    Case("reductions.variance", variance, (FLOATS, ROWS), smallest=1),
    Case("reductions.std_dev", std_dev, (In("HW", np.uint8),), smallest=1),
    Case("normalize", normalize, (IMAGE,), smallest=1),
    Case("normalize", normalize_with_given, (FLOATS, ROWS, In((1, "W"), low=1)), smallest=2),
    Case("normalize", normalize_batch, (IMAGE,), smallest=1, alone=False),
    Case("one_hot", one_hot, (In((1,), np.int32, high=6), CLASSES, In("N", low=-2, high=4))),
    Case("lookup_table", lookup_table, (IMAGE, CLASSES)),
]
