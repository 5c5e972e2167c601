from cases import IMAGE, Case, In, same_shape
from support import within_one_level

CASES = [
    Case(
        "resize", lambda d, x: d.fn.resize(x, resize_x=7, resize_y=5), (IMAGE,), within_one_level, 1
    ),
    Case("crop", lambda d, x: d.fn.crop(x, crop=(4, 3), out_of_bounds_policy="pad"), (IMAGE,)),
    Case("flip", lambda d, x: d.fn.flip(x, vertical=1), (IMAGE,)),
    Case(
        "crop_mirror_normalize",
        lambda d, x: d.fn.crop_mirror_normalize(x, mirror=1, mean=9.0, std=7.0, output_layout=""),
        (IMAGE,),
    ),
    Case(
        "resize_crop_mirror",
        lambda d, x: d.fn.resize_crop_mirror(x, resize_shorter=8, crop=(4, 4), mirror=3),
        (IMAGE,),
        within_one_level,
        smallest=1,
    ),
    # Without `mirror`, which DALI applies to the wrong axes of a sequence.
    Case(
        "resize_crop_mirror",
        lambda d, x: d.fn.resize_crop_mirror(x, resize_shorter=8, crop=(4, 4)),
        (IMAGE.after("F"),),
        within_one_level,
        smallest=1,
    ),
    Case(
        "random_resized_crop",
        lambda d, x: d.fn.random_resized_crop(x, size=(4, 6)),
        (IMAGE,),
        same_shape,
        smallest=1,
        alone=False,
    ),
    Case(
        "random_crop_generator",
        lambda d, shape: tuple(d.fn.random_crop_generator(shape)),
        (In((2,), int, low=1),),
        same_shape,
        alone=False,
    ),
]
