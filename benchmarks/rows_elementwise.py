"""Rows for operators.py: arithmetic, mathematical functions, casts and indexing."""

import numpy as np
from rows import Row, floats

import jax_dali

MEAN, STD = np.float32([124, 116, 104]), np.float32([58, 57, 57])


def on_node(body):
    """A plain array would get jnp's operators instead of DALI's."""

    def row(lib, x):
        return body(jax_dali.DataNode(x, "HWC") if hasattr(x, "aval") else x)

    return row


ROWS = [
    Row("cast to float", lambda lib, x: lib.fn.cast(x, dtype=lib.types.FLOAT)),
    Row("cast to uint8", lambda lib, x: lib.fn.cast(x, dtype=lib.types.UINT8), floats),
    Row("x / 255", on_node(lambda x: x / 255)),
    Row("(x - mean) / std", on_node(lambda x: (x - MEAN) / STD)),
    Row("x * x + x", on_node(lambda x: x * x + x), floats),
    Row("x > 128", on_node(lambda x: x > 128)),
    Row("x // 7", on_node(lambda x: x // 7)),
    Row("x ** 2.2", on_node(lambda x: x**2.2), floats),
    Row("math.clamp", lambda lib, x: lib.math.clamp(x, 0.2, 0.8), floats),
    Row("math.exp", lambda lib, x: lib.math.exp(x), floats),
    Row("math.sin", lambda lib, x: lib.math.sin(x), floats),
    Row("x[4:-4, 4:-4]", on_node(lambda x: x[4:-4, 4:-4])),
    Row("x[:, ::-1]", on_node(lambda x: x[:, ::-1])),
    Row("x[::2, ::2]", on_node(lambda x: x[::2, ::2])),
    Row("x[:, :, ::-1]", on_node(lambda x: x[:, :, ::-1])),
    Row("x[:, :, 0]", on_node(lambda x: x[:, :, 0])),
]
