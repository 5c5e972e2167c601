import numpy as np

from cases import IMAGE, Case, In

SIGNED = In(("H", "W", 3), np.float32, "HWC", low=-400, high=400)


def casts(d, x, n):
    names = "BOOL UINT8 INT8 UINT32 INT64 FLOAT16 FLOAT64".split()
    return tuple(d.fn.cast(y, dtype=getattr(d.types, name)) for name in names for y in (x, n))


CASES = [
    Case("cast", casts, (SIGNED, In(("W",), np.int32, low=-60000, high=60000))),
    Case("cast_like", lambda d, x, y: d.fn.cast_like(x, y), (SIGNED, In((2,), np.uint8))),
    Case("copy", lambda d, x: d.fn.copy(x), (IMAGE,)),
]
