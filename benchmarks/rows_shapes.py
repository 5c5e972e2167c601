"""Rows for operators.py: the operators that move, repeat or relabel elements."""

from rows import Row, floats, images


def planes(side, count):
    return floats(side, count)[..., 0].copy()


def anchor(lib, low, high):
    return lib.fn.random.uniform(range=(low, high), shape=[2], dtype=lib.types.INT32)


def window(lib, x, n, **options):
    return lib.fn.slice(x, start=anchor(lib, 0, n // 8), shape=[n * 7 // 8] * 2, **options)


def shifted(lib, x, n, policy):
    start = anchor(lib, -n // 8, n // 8)
    return lib.fn.slice(x, start=start, shape=[n, n], out_of_bounds_policy=policy)


def frames(lib, x):
    return lib.fn.per_frame(x, replace=True)


def reversed_frames(lib, x, n):
    return lib.fn.sequence_rearrange(frames(lib, x), new_order=list(reversed(range(n))))


# fmt: off
ROWS = [
    Row("cat rows", lambda lib, x: lib.fn.cat(x, x), images),
    Row("cat channels", lambda lib, x: lib.fn.cat(x, x, axis=2)),
    Row("stack first", lambda lib, x: lib.fn.stack(x, x)),
    Row("stack last", lambda lib, x: lib.fn.stack(x, x, x, axis=2), planes),
    Row("reshape", lambda lib, x: lib.fn.reshape(x, shape=[-1, 3])),
    Row("reinterpret", lambda lib, x: lib.fn.reinterpret(x, dtype=lib.types.UINT8), floats),
    Row("transpose to CHW", lambda lib, x: lib.fn.transpose(x, perm=[2, 0, 1])),
    Row("transpose to CHW, float", lambda lib, x: lib.fn.transpose(x, perm=[2, 0, 1]), floats),
    Row("transpose to WHC", lambda lib, x: lib.fn.transpose(x, perm=[1, 0, 2])),
    Row("transpose a matrix", lambda lib, x: lib.fn.transpose(x, perm=[1, 0]), planes),
    Row("slice an image", window),
    Row("slice a matrix", window, planes),
    Row("slice channels", lambda lib, x: lib.fn.slice(x, start=[1], end=[3], axes=[2])),
    Row("slice with padding", lambda lib, x, n: shifted(lib, x, n, "pad")),
    Row("slice with reflection", lambda lib, x, n: shifted(lib, x, n, "reflect")),
    Row("pad", lambda lib, x: lib.fn.pad(x, axes=[0, 1], align=[48, 48])),
    Row("pad channels", lambda lib, x: lib.fn.pad(x, axes=[2], shape=[4])),
    Row("zeros_like", lambda lib, x: lib.fn.zeros_like(x)),
    Row("full", lambda lib, x, n: lib.fn.full(lib.fn.random.uniform(), shape=[n, n, 3]), None),
    Row("element_extract", lambda lib, x: lib.fn.element_extract(frames(lib, x), element_map=[1])),
    Row("sequence_rearrange", reversed_frames),
]
# fmt: on
