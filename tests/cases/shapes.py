import numpy as np

from cases import IMAGE, Case, In

TABLE = In(("N", "M"), np.float32, "AB")
WIDE = In(("N", 2), np.int64, low=-(2**30), high=2**30)
VIDEO = In(("F", "H", "W", 2), np.uint8, "FHWC")
PAIR = In((2,), np.int32, low=0, high=4)
BORDERS = ["edge", "clamp", "reflect", "reflect_1001", "reflect_101", "wrap"]


def cat(d, x, taller, wider, fixed, wide):
    return (
        d.fn.cat(x, taller, x),
        d.fn.cat(x, wider, axis_name="W"),
        d.fn.cat(x, x, axis=-1),
        d.fn.cat(fixed, wide, fixed, wide),
        d.fn.cat(x),
    )


def stack(d, x, wide, scalar):
    return (
        d.fn.stack(x, x, axis_name="F"),
        d.fn.stack(x, x, x, axis=-1),
        d.fn.stack(wide, wide, axis=1),
        d.fn.stack(scalar, scalar, axis_name="T"),
    )


def reshape(d, x, wide):
    return (
        d.fn.reshape(x, shape=[-1]),
        d.fn.reshape(x, shape=[3, -1]),
        d.fn.reshape(x, shape=[-1, 1, 3], layout="ABC"),
        d.fn.reshape(x, layout=""),
        d.fn.reshape(wide, shape=[2, -1]),
    )


def reshape_relatively(d, x, table):
    return (
        d.fn.reshape(x, rel_shape=[1, -1]),
        d.fn.reshape(x, rel_shape=[3, 1, 1 / 3]),
        d.fn.reshape(x, src_dims=[1, 2, 0]),
        d.fn.reshape(x, src_dims=[-1, 1, 0], rel_shape=[3, 1, -1]),
        d.fn.reshape(table, rel_shape=[1, 1, -1]),
    )


def reinterpret(d, x, table):
    return (
        d.fn.reinterpret(x, dtype=d.types.INT8),
        d.fn.reinterpret(table, dtype=d.types.UINT8),
        d.fn.reinterpret(table, dtype=d.types.UINT16, shape=[2, -1]),
        d.fn.reinterpret(d.fn.reinterpret(table, dtype=d.types.UINT8), dtype=d.types.INT32),
    )


def transpose(d, x, wide):
    return (
        d.fn.transpose(x),
        d.fn.transpose(wide, output_layout="XY"),
        d.fn.transpose(x, transpose_layout=False),
    )


def slice_within(d, x, table, anchor):
    return (
        d.fn.slice(x, start=[1, 2], shape=[3, 2]),
        d.fn.slice(x, rel_start=[0.1, 0.3], rel_end=[0.9, 0.75], axis_names="HW"),
        d.fn.slice(x, start=[1, 1], axis_names="WC"),
        d.fn.slice(table, rel_start=[0.25, 0.3], rel_shape=[0.5, 0.45], axes=[0, -1]),
        d.fn.slice(table, rel_start=0.125, shape=2, axes=0, dtype=d.types.UINT8),
        d.fn.slice(table, start=anchor, shape=[2, 1], axes=[0, 1]),
        d.fn.slice(x, start=1, end=3, axes=0, dtype=d.types.FLOAT),
    )


def slice_per_sample(d, x, table, start, size, share):
    return (
        d.fn.slice(x, start, size),
        d.fn.slice(x, share, share),
        d.fn.slice(table, start, size, axes=[1, 0]),
        d.fn.slice(table, share, share, axis_names="AB"),
        d.fn.slice(table, start=start, rel_end=[1.0, 1.0], axes=[0, 1]),
    )


def slice_beyond(d, x, wide, start):
    pad, trim = ({"out_of_bounds_policy": name} for name in ("pad", "trim_to_shape"))
    return (
        d.fn.slice(x, start=[-1, 2], end=[9, 12], fill_values=[1, 2, 3], **pad),
        d.fn.slice(x, start=start, shape=[7, 6], fill_values=7.9, **pad),
        d.fn.slice(x, start=-1, end=4, axis_names="C", fill_values=[1, 2, 3, 4, 5], **pad),
        d.fn.slice(wide, start=-2, end=6, axes=0, fill_values=-1, **pad),
        d.fn.slice(x, start=[-1, 2], end=[3, 12], **trim),
        d.fn.slice(d.fn.reshape(x, layout=""), start=-1, end=4, fill_values=[1, 2, 3], **pad),
        d.fn.slice(wide, end=2, axes=0, dtype=d.types.FLOAT16, **trim),
    )


def slice_to_varying_sizes(d, x, start):
    return (
        d.fn.slice(x, start=start, shape=[4, 6], out_of_bounds_policy="trim_to_shape"),
        d.fn.slice(x, start=start, end=[9, 7], out_of_bounds_policy="constant"),
        d.fn.slice(x, rel_start=[-0.3, 0.2], rel_end=[1.4, 2.0], out_of_bounds_policy="pad"),
    )


def slice_borders(d, x, start):
    return tuple(
        d.fn.slice(x, start=first, shape=[19, 6], out_of_bounds_policy=policy)
        for policy, first in zip(BORDERS, [start, [-7, -2]] * 3, strict=True)
    )


def pad(d, x, wide, fill):
    return (
        d.fn.pad(x),
        d.fn.pad(x, axis_names="CW", shape=[4, -1], fill_value=-1),
        d.fn.pad(x, axes=[0, -2], shape=[5, 1], align=[1, 4], fill_value=fill),
        d.fn.pad(wide, align=3, fill_value=-2.7),
    )


def pad_per_sample(d, table, shape, align, axes):
    return (
        d.fn.pad(table, shape=shape),
        d.fn.pad(table, shape=shape, align=align, fill_value=0.5),
        d.fn.pad(table, axes=axes, shape=9),
    )


def full(d, row, scalar):
    return (
        d.fn.full(row, shape=[3, 2], layout="AB"),
        d.fn.full(scalar, shape=4),
        d.fn.full(scalar),
    )


def constants(name):
    def fixed(d):
        make = getattr(d.fn, name)
        return make(), make(shape=3, layout="W"), make(shape=[2, 0], dtype=d.types.FLOAT64)

    def per_sample(d, shape):
        return getattr(d.fn, name)(shape=shape, dtype=d.types.UINT8)

    return Case(name, fixed), Case(name, per_sample, (PAIR,), alone=False)


def constants_like(name):
    def body(d, x, wide):
        make = getattr(d.fn, name)
        return make(x), make(wide), make(x, dtype=d.types.FLOAT16)

    return Case(name, body, (IMAGE, WIDE))


def sequence_rearrange(d, video, order):
    return tuple(d.fn.sequence_rearrange(video, new_order=x) for x in ([1, 1, 0], 1, order))


CASES = [
    Case(
        "cat",
        cat,
        (
            IMAGE,
            In(("h", "W", 3), np.uint8),
            In(("H", "w", 3), np.uint8),
            In((3, 2), np.int64),
            WIDE,
        ),
    ),
    Case("stack", stack, (IMAGE, WIDE, In((), bool))),
    Case("reshape", reshape, (IMAGE, WIDE)),
    Case("reshape", reshape_relatively, (IMAGE, TABLE), smallest=1),
    Case("reinterpret", reinterpret, (IMAGE, TABLE)),
    Case(
        "squeeze",
        lambda d, x: (d.fn.squeeze(x, axis_names="CA"), d.fn.squeeze(x, axes=[])),
        (In((1, "H", "W", 1), np.int16, "AHWC"),),
    ),
    Case(
        "expand_dims",
        lambda d, x: (
            d.fn.expand_dims(x, axes=[4, 0], new_axis_names="AB"),
            d.fn.expand_dims(x, axes=1),
        ),
        (IMAGE,),
    ),
    Case("transpose", transpose, (IMAGE, WIDE)),
    Case("transpose", lambda d, x: d.fn.transpose(x, perm=[0, 3, 1, 2]), (VIDEO,)),
    Case("slice", slice_within, (IMAGE, TABLE, In((2,), np.int32, high=3)), smallest=4),
    Case(
        "slice",
        slice_per_sample,
        (IMAGE, TABLE, PAIR, PAIR, In((2,), high=0.5)),
        smallest=6,
        alone=False,
    ),
    Case("slice", slice_beyond, (IMAGE, WIDE, In((2,), np.int32, low=-9, high=9))),
    Case("slice", slice_to_varying_sizes, (IMAGE, In((2,), np.int32, low=-7, high=7)), alone=False),
    Case("slice", slice_borders, (IMAGE, In((2,), np.int32, low=-30, high=30)), smallest=1),
    Case("pad", pad, (IMAGE, WIDE, In(()))),
    Case(
        "pad",
        pad_per_sample,
        (
            TABLE,
            In((2,), np.int32, low=-6, high=20),
            In((2,), np.int32, low=1, high=6),
            In((1,), np.int32, high=2),
        ),
        alone=False,
    ),
    Case("full", full, (In((2,), np.int64), In(()))),
    Case("full", lambda d, x, shape: d.fn.full(x, shape=shape), (In(()), PAIR), alone=False),
    *constants("zeros"),
    *constants("ones"),
    Case(
        "full_like",
        lambda d, x, *fills: tuple(d.fn.full_like(x, fill) for fill in fills),
        (IMAGE, In((3,), np.uint8), In((), low=-100, high=400), In(("W", 1), np.int32, high=400)),
    ),
    constants_like("zeros_like"),
    constants_like("ones_like"),
    Case(
        "element_extract",
        lambda d, x: (
            d.fn.element_extract(x, element_map=1),
            *d.fn.element_extract(x, element_map=[1, 0, 1]),
        ),
        (VIDEO,),
        smallest=2,
    ),
    Case("sequence_rearrange", sequence_rearrange, (VIDEO, In("N", np.int32, high=2)), smallest=2),
    Case(
        "per_frame",
        lambda d, x, wide: (d.fn.per_frame(x, replace=True), d.fn.per_frame(wide)),
        (IMAGE, WIDE),
    ),
]
