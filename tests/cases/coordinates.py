import numpy as np

from cases import IMAGE, Case, In

NUMBER = In((), low=-4, high=4)
PAIR = In((2,), low=1, high=4)
MATRIX = In((2, 3), layout="**", low=-2, high=2)
POINTS = In(("N", 2), low=-1, high=1)


def per_frame(*shape):
    return In(("F", *shape), layout="F" + "*" * len(shape), low=1, high=3)


def translation(d, matrix, offset):
    move = d.fn.transforms.translation
    return move(matrix, offset=offset), move(matrix, offset=[1, 2], reverse_order=True)


def scale(d, matrix, factor, center):
    return d.fn.transforms.scale(matrix, scale=factor, center=center)


def rotation(d, matrix, angle, center):
    return d.fn.transforms.rotation(matrix, angle=angle, center=center)


def shear(d, matrix, angles):
    return d.fn.transforms.shear(matrix, angles=angles, center=[1, 2])


def crop(d, matrix, corner):
    boxes = {"from_start": corner, "from_end": [0, 9], "to_start": [5], "to_end": [7, 1]}
    return tuple(d.fn.transforms.crop(matrix, **boxes, absolute=x) for x in (False, True))


def without_input(d, angle, axis):
    transforms = d.fn.transforms
    return (
        transforms.scale(scale=2.0, ndim=3),
        transforms.scale(scale=axis, center=[1]),
        transforms.rotation(angle=angle, axis=axis, center=[1, 2, 3]),
        transforms.shear(shear=[1, 2, 3, 4, 5, 6]),
        transforms.crop(),
    )


def combine(d, first, second):
    chain = d.fn.transforms.combine
    return chain(first, second), chain(first, second, second, reverse_order=True)


def coord_flip(d, points, triples, flip, center):
    return (
        d.fn.coord_flip(points),
        d.fn.coord_flip(points, layout="yx", flip_x=flip, center_x=center),
        d.fn.coord_flip(triples, flip_x=0, flip_y=flip, flip_z=1, center_z=2.0),
    )


def coord_transform(d, points, matrix, offset):
    move = d.fn.coord_transform
    return (
        move(points, MT=matrix),
        move(points, M=2.0, T=offset),
        move(points, M=[1, 2, 3, 4, 5, 6], T=1.0),
        move(points, MT=3.0),
    )


def colours(d, image):
    mixture = [0.5, 0.25, 0.75, -1, 0.5, 1]
    return d.fn.coord_transform(image, M=mixture, T=[0.5, 9], dtype=d.types.UINT8)


def frames(d, sequence, points, matrices, offset):
    move = d.fn.coord_transform
    return move(sequence, MT=matrices), move(sequence, M=2.0, T=offset), move(points, MT=matrices)


ONE_FRAME = In((1, 2), layout="F*")
SEQUENCE = In(("F", "N", 2), layout="FNC", high=1)

CASES = [
    Case("transforms.translation", translation, (per_frame(2, 3), ONE_FRAME), smallest=1),
    Case("transforms.scale", scale, (MATRIX, per_frame(), PAIR), smallest=1),
    Case("transforms.rotation", rotation, (MATRIX, per_frame(), per_frame(2)), smallest=1),
    Case("transforms.shear", shear, (per_frame(2, 3), PAIR), smallest=1),
    Case("transforms.crop", crop, (per_frame(2, 3), PAIR), smallest=1),
    Case("transforms", without_input, (NUMBER, per_frame(3)), smallest=1, alone=False),
    Case("transforms.combine", combine, (MATRIX, per_frame(2, 3)), smallest=1),
    Case("coord_flip", coord_flip, (POINTS, In(("N", 3)), In((), np.int32, high=2), NUMBER)),
    Case("coord_transform", coord_transform, (POINTS, MATRIX, PAIR)),
    Case("coord_transform", colours, (IMAGE,)),
    Case(
        "coord_transform",
        frames,
        (SEQUENCE, In(("N", 2), layout="NC", high=1), per_frame(2, 3), ONE_FRAME),
        smallest=1,
    ),
]
