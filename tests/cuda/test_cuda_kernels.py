"""The CUDA kernels give the CPU's results exactly."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jax_dali import DataNode, Ragged, fn, types

from fusing import fused

pytestmark = pytest.mark.gpu

FILTERS = np.array(list(types.DALIInterpType.names), np.int32)
NARROW = [np.uint8, np.int8, np.uint16, np.int16, np.uint32, np.int32, np.float16, np.float32]
NARROW += [jnp.bfloat16]
FLOAT = {"dtype": np.float32}
MEAN, STD = (120.0, 110.0, 100.5), (58.0, 57.5, 61.0)


def noise(*shape, dtype=np.uint8):
    rng = np.random.default_rng(shape)
    if np.issubdtype(dtype, np.integer):
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    return rng.random(shape) < 0.5 if dtype is bool else rng.uniform(-9, 300, shape).astype(dtype)


def batched(body):
    return jax.jit(jax.vmap(fused(body)))


def as_filter(number):
    return types.DALIInterpType.wrap(number)


@pytest.mark.parametrize("layout", ["HWC", "CHW"])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float16, jnp.bfloat16])
def test_crop_mirror_normalize(gpu, layout, dtype):
    def body(image, position, mirror):
        window = {"crop_pos_x": position[0], "crop_pos_y": position[1], "mirror": mirror}
        return {
            f"{output} {size}": fn.crop_mirror_normalize(
                DataNode(image, layout), crop=size, output_layout=output, **window, **terms
            )
            for output in ("HWC", "CHW")
            for size in [(35, 40), (18, 37), (1, 1)]  # With and without vector stores.
        }

    terms = {"mean": MEAN, "std": STD, "scale": 70.0, "shift": 90.0, "dtype": dtype}
    images = noise(3, 41, 53, 3) if layout == "HWC" else noise(3, 3, 41, 53)
    positions = np.array([[0, 1], [1, 0], [0.3, 0.6]], np.float32)
    gpu.compare(batched(body), images, positions, np.array([0, 1, 1]), routes="streaming")


@pytest.mark.parametrize("resizes", [False, True])
def test_padding(gpu, resizes):
    def body(image, position):
        def source():
            return fn.resize(image, size=(22, 15)) if resizes else image

        def padded():
            return fn.flip(fn.crop(source(), **window), vertical=1)

        window = {"crop": (90, 28), "crop_pos_x": position, "crop_pos_y": 1 - position}
        window |= {"out_of_bounds_policy": "pad", "fill_values": (1.0, 2.0, 200.0)}
        return (
            padded(),
            fn.crop_mirror_normalize(padded(), mean=MEAN, std=STD),
            fn.crop_mirror_normalize(source(), mean=MEAN, std=STD, **window),
            fn.crop_mirror_normalize(source(), std=STD, pad_output=True, fill_values=7.0),
            fn.crop_mirror_normalize(source(), mean=MEAN, pad_output=True, output_layout="HWC"),
        )

    positions = np.array([0, 0.4, 1], np.float32)
    routes = "tiled" if resizes else "streaming"
    gpu.compare(batched(body), noise(3, 13, 17, 3), positions, routes=routes)


@pytest.mark.parametrize(
    ("source", "size"),
    [
        ((150, 211, 3), (67, 90)),  # Several tiles, of which the last ones are partial.
        ((9, 31, 3), (70, 401)),
        ((280, 12, 1), (7, 29)),
        ((10, 900, 4), (5, 23)),  # A thinner band.
        ((6, 40, 19), (5, 21)),
        ((1, 1, 3), (3, 2)),
        ((7, 5, 2), (1, 1)),
    ],
)
def test_resize_with_each_filter(gpu, source, size):
    def body(image, number):
        options = {"size": size, "interp_type": as_filter(number)}
        return fn.resize(image, **options), fn.resize(image, antialias=False, **options, **FLOAT)

    gpu.compare(batched(body), noise(len(FILTERS), *source), FILTERS, routes="tiled")


@pytest.mark.parametrize("layout", ["HW", "CHW", "WHC", "HCW", "FHWC", "CFHW"])
@pytest.mark.parametrize("resizes", [False, True])
def test_layouts(gpu, layout, resizes):
    def body(image, mirror):
        def source():
            node = DataNode(image, layout)
            return fn.resize(node, size=(9, 20)) if resizes else node

        outputs = layout, layout[::-1], "C" + layout.replace("C", "")
        return [
            fn.crop_mirror_normalize(source(), mirror=mirror, std=3.0, output_layout=output)
            for output in outputs
        ]

    extents = {"F": 2, "H": 20, "W": 12, "C": 3}
    images = noise(2, *(extents[axis] for axis in layout))
    gpu.compare(batched(body), images, np.array([0, 1]), routes="tiled" if resizes else "streaming")


def test_resize_of_each_type(gpu):
    def body(images):
        cubic = {"size": (11, 6), "interp_type": types.INTERP_CUBIC}  # It overshoots the range.
        return [(fn.resize(x, **cubic), fn.resize(x, **cubic, **FLOAT)) for x in images]

    images = [noise(2, 7, 9, 2, dtype=dtype) for dtype in NARROW]
    gpu.compare(batched(body), images, routes="tiled")


def test_conversion_from_each_type(gpu):
    convert = batched(lambda images: [fn.crop_mirror_normalize(x, std=0.7) for x in images])
    images = [noise(2, 5, 6, 2, dtype=dtype) for dtype in NARROW]
    gpu.compare(convert, images, routes="streaming general")


@pytest.mark.parametrize("resizes", [False, True])
def test_conversion_to_each_type(gpu, resizes):
    def body(image):
        sources = [fn.resize(image, size=(3, 4)) if resizes else image for _ in NARROW]
        pairs = zip(sources, NARROW, strict=True)
        return [fn.crop_mirror_normalize(x, std=0.003, dtype=dtype) for x, dtype in pairs]

    routes = "tiled" if resizes else "streaming general"
    gpu.compare(batched(body), noise(2, 5, 6, 2, dtype=np.float32), routes=routes)


def test_moved_elements_keep_their_bits(gpu):
    dtypes = [*NARROW, np.int64, np.uint64, np.float64]
    images = [noise(2, 5, 6, 4 * np.dtype(t).itemsize).view(t) for t in dtypes]
    images.append(noise(2, 5, 6, 4, dtype=bool))
    images[NARROW.index(np.float32)].view(np.uint32)[:, 0, :2, 0] = 0x7F800123, 1
    with jax.enable_x64(True):
        flip = batched(lambda images: [fn.flip(x, vertical=1) for x in images])
        flipped = gpu.compare(flip, images, routes="streaming general")
    for actual, image in zip(flipped, images, strict=True):
        assert actual.tobytes() == image[:, ::-1, ::-1].tobytes()


def test_volumes(gpu):
    def cropped(volume, flags):
        window = {"crop": (7, 5, 8), "out_of_bounds_policy": "pad", "fill_values": 9.0}
        node = fn.crop(DataNode(volume, "FDHWC"), **window)
        return fn.flip(node, depthwise=flags[0], vertical=flags[1], horizontal=flags[2])

    def resized(volume, number):
        node = DataNode(volume, "FDHWC")
        node = fn.resize(node, size=(3, 9, -4), interp_type=as_filter(number))
        window = {"crop": (5, 5, 5), "out_of_bounds_policy": "pad", "fill_values": 9.0}
        return fn.crop_mirror_normalize(node, std=2.0, output_layout="CFDHW", **window)

    volumes = noise(len(FILTERS), 2, 4, 6, 7, 2)
    flags = noise(len(FILTERS), 3, dtype=bool).astype(np.int32)
    gpu.compare(batched(cropped), volumes, flags, routes="streaming")
    gpu.compare(batched(resized), volumes, FILTERS, routes="general")


@pytest.mark.parametrize(
    ("source", "options", "route"),
    [
        ((128, 3, 1), {}, "tiled"),  # The most taps that fit, along each axis.
        ((129, 3, 1), {}, "general"),
        ((2, 340, 3), {}, "tiled"),
        ((2, 341, 3), {}, "general"),
        ((2, 512, 1), {}, "tiled"),
        ((2, 513, 1), {}, "general"),
        ((2, 2, 600), {}, "general"),
        ((4, 4, 1), {"roi_start": (0, 1e8), "roi_end": (4, 1e8 + 64)}, "general"),
    ],
)
def test_limits_of_a_tile(gpu, source, options, route):
    resize = batched(lambda image: fn.resize(image, size=(1, 1), **options, **FLOAT))
    gpu.compare(resize, noise(2, *source), routes=route)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("resizes", [False, True])
def test_random_geometry(gpu, resizes, seed):
    """Padded inputs and results, with every argument different for each sample."""
    rng, count = np.random.default_rng(seed), 40
    extents = rng.integers(1, [81, 301], (count, 2), np.int32)
    sizes = np.exp(rng.uniform(0, np.log([80, 120]), (count, 2))) * rng.choice([-1, 1], (count, 2))
    corners = rng.uniform(-0.2, 1.2, (count, 2, 2))
    shares, windows = rng.random((count, 2)), rng.integers(1, [70, 100], (count, 2))
    flags = rng.integers(0, 2, (count, 4), np.int32)
    arguments = extents, sizes, corners, shares, windows, flags, rng.choice(FILTERS, count)
    run = batched(functools.partial(any_geometry, resizes))
    routes = "tiled" if resizes else "streaming"
    gpu.compare(run, noise(count, 80, 300, 3), *arguments, routes=routes)


def any_geometry(resizes, image, extents, size, corners, share, window, flags, number):
    ragged = Ragged(image, jnp.append(extents, 3), "HWC", (None, None, 3))
    node = fn.flip(ragged, horizontal=flags[0], vertical=flags[1])
    if resizes:
        region = {"roi_start": corners[0], "roi_end": corners[1], "roi_relative": True}
        node = fn.resize(node, size=size, interp_type=as_filter(number), **region)
    place = {"crop": window, "crop_pos_x": share[0], "crop_pos_y": share[1]}
    node = fn.crop(node, out_of_bounds_policy="pad", fill_values=5.0, **place)
    node = fn.flip(node, horizontal=flags[2], vertical=flags[3])
    node = fn.crop_mirror_normalize(node, mean=MEAN, std=STD, output_layout="HWC")
    return fn.to_ragged(node, max_shape=(70, 100, 3))


def test_a_crop_that_overhangs_its_resize(gpu):
    def body(volume, mirror):
        nearest = {"interp_type": types.INTERP_NN, "mirror": mirror}  # It leaves the depth alone.
        return (
            fn.resize_crop_mirror(volume[0], size=(8, 9), crop=(21, 30), mirror=mirror),
            fn.resize_crop_mirror(DataNode(volume, "DHWC"), size=3, crop=(6, 5, 4), **nearest),
        )

    gpu.compare(batched(body), noise(2, 3, 11, 6, 3), np.array([0, 7]), routes="tiled")


def test_random_resized_crop(gpu):
    def body(image, seed):
        return fn.random_resized_crop(image, size=(12, 16), key=jax.random.key(seed))

    gpu.compare(batched(body), noise(33, 30, 41, 3), np.arange(33), routes="tiled")
