"""The vectorised CPU loops, at the sizes, types and layouts where they change their course."""

import functools
import hashlib
import os
import subprocess
import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import jax_dali
from jax_dali import fn, types

from support import run_ours, samples

# Around the lengths of vectors, bands and strips.
HEIGHTS = [1, 2, 3, 7, 8, 15, 16, 17, 33, 48]
WIDTHS = [1, 2, 3, 5, 6, 15, 16, 17, 21, 22, 31, 32, 33, 63, 64, 65, 130, 257, 300]

# Input layout, output layout, channels, input type, normalised type.
# The first few reach all the code that differs between instruction sets.
DISTINCT_FORMATS = [
    ("HWC", "HWC", 3, np.uint8, np.float32),
    ("HWC", "CHW", 4, np.uint8, jnp.bfloat16),
    ("HWC", "CHW", 3, np.float32, np.float16),
    ("HWC", "WHC", 3, np.int16, np.uint8),
    ("CHW", "HWC", 3, np.float16, np.float32),
]
FORMATS = [
    *DISTINCT_FORMATS,
    ("HWC", "CHW", 3, np.uint8, np.float16),
    ("HWC", "HWC", 1, np.uint8, np.uint8),
    ("HWC", "HWC", 19, np.uint8, np.int8),
    ("CHW", "CHW", 2, np.float32, np.float32),
    ("HWC", "CHW", 5, np.int32, np.float32),
    ("DHWC", "CDHW", 3, np.uint8, np.float32),
    ("CDHW", "CDHW", 1, np.float32, np.float32),
    ("FHWC", "FCHW", 3, np.uint16, np.float32),
]


def cubic(x):
    return np.where(x < 1, 1.5 * x**3 - 2.5 * x**2 + 1, -0.5 * (x - 1) * (x - 2) ** 2)


# The radius and the curve.
FILTERS = {
    types.INTERP_NN: (0, None),
    types.INTERP_LINEAR: (1, lambda x: 1 - x),
    types.INTERP_CUBIC: (2, cubic),
    types.INTERP_LANCZOS3: (3, lambda x: np.sinc(x) * np.sinc(x / 3)),
}


def resize_matrix(old, new, kind):
    radius, curve = FILTERS[kind]
    centres = (np.arange(new)[:, None] + 0.5) * old / new
    if curve is None:
        return np.arange(old) == np.floor(centres)
    stretch = max(1, old / new)
    margin = int(radius * stretch) + 1
    inputs = np.arange(-margin, old + margin)
    distances = np.abs(inputs + 0.5 - centres) / stretch
    weights = np.where(distances < radius, curve(distances), 0)
    matrix = np.zeros((old, new))
    np.add.at(matrix, inputs.clip(0, old - 1), weights.T)
    return matrix.T / weights.sum(1, keepdims=True)


def spatial_axes(layout):
    return [layout.index(name) for name in "DHW" if name in layout]


def resized(image, layout, size, kind):
    for axis, new in zip(spatial_axes(layout), size, strict=True):
        matrix = resize_matrix(image.shape[axis], int(new), kind).astype(float)
        image = np.moveaxis(np.tensordot(matrix, image.astype(float), (1, axis)), 0, axis)
    return image


def converted(values, dtype):
    if np.issubdtype(dtype, np.integer):
        values = np.rint(values).clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    return values.astype(dtype)


def window(image, layout, size, fill):
    """The corner of `image`, padded to `size` where it is smaller."""
    shape = list(image.shape)
    for axis, extent in zip(spatial_axes(layout), size, strict=True):
        shape[axis] = int(extent)
    result = np.full(shape, fill, image.dtype)
    shared = tuple(slice(extent) for extent in np.minimum(shape, image.shape))
    result[shared] = image[shared]
    return result


class Case:
    """A batch of random images, and random arguments for each."""

    def __init__(self, layout, output_layout, channels, dtype, normalized_type):
        count = 40
        self.layout, self.output_layout = layout, output_layout
        self.channels, self.dtype, self.normalized_type = channels, dtype, normalized_type
        self.rng = rng = np.random.default_rng([channels, *layout.encode()])
        self.kinds = [list(FILTERS)[index % len(FILTERS)] for index in range(count)]
        self.images = [self.image(odd=kind == types.INTERP_NN) for kind in self.kinds]
        self.sizes = [self.size() for _ in range(count)]
        self.windows = [self.size() for _ in range(count)]
        self.flips = rng.integers(0, 2, (count, 3), np.int32)
        self.mean = rng.uniform(50, 150, channels).astype(np.float32)
        self.std = rng.uniform(0.5, 3, channels).astype(np.float32)

    def size(self):
        choices = {"D": [1, 2, 5], "H": HEIGHTS, "W": WIDTHS}
        return np.float32([self.rng.choice(choices[a]) for a in self.layout if a in choices])

    def image(self, odd):
        """With odd extents, no output is centred on the edge between two pixels."""
        size = iter(self.size().astype(int) | odd)
        fixed = {"C": self.channels, "F": 2}
        shape = [fixed.get(name) or next(size) for name in self.layout]
        return converted(self.rng.uniform(-60, 300, shape), self.dtype)

    def finish(self, image, size, flips):
        """A flip, a padded crop, and then its normalised form."""
        depthwise = {"depthwise": flips[0]} if "D" in self.layout else {}
        corner = {"crop_pos_x": 0.0, "crop_pos_y": 0.0, "crop_pos_z": 0.0}
        image = fn.flip(image, vertical=flips[1], horizontal=flips[2], **depthwise)
        image = fn.crop(image, crop=size, out_of_bounds_policy="pad", fill_values=7, **corner)
        return image, fn.crop_mirror_normalize(
            image,
            mean=self.mean,
            std=self.std,
            dtype=self.normalized_type,
            output_layout=self.output_layout,
            pad_output=self.pads_channels,
        )

    @property
    def pads_channels(self):
        return self.layout == "CHW" or self.dtype == np.int16

    def expected_finish(self, image, size, flips):
        axes = spatial_axes(self.layout)
        image = np.flip(image, [a for a, on in zip(axes, flips[-len(axes) :], strict=True) if on])
        image = window(image, self.layout, size, 7)
        channel = self.layout.index("C")
        values = (np.moveaxis(image, channel, -1).astype(np.float32) - self.mean) * (1 / self.std)
        added = 2 ** (self.channels - 1).bit_length() - self.channels if self.pads_channels else 0
        values = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(0, added)])
        order = [self.layout.index(name) for name in self.output_layout]
        values = np.moveaxis(values, -1, channel).transpose(order)
        return image, converted(values, self.normalized_type)

    @functools.cached_property
    def outputs(self):
        """For each image: itself finished, resized, and resized and finished."""

        def body(_, image, size, kind, crop, flips):
            small = fn.resize(image, size=size, interp_type=kind)
            return *self.finish(image, crop, flips), small, *self.finish(small, crop, flips)

        kinds = [np.int32(int(kind)) for kind in self.kinds]
        inputs = self.images, self.sizes, kinds, self.windows, list(self.flips)
        outputs = run_ours(body, *inputs, layout=self.layout)
        return list(zip(*map(samples, outputs), strict=True))


@functools.cache
def case_of(form):
    return Case(*form)


def assert_same(actual, expected):
    for pair in zip(actual, expected, strict=True):
        np.testing.assert_array_equal(*pair, strict=True)


def assert_rounds_from(actual, exact):
    """The allowance is for centres and weights in float32, on pure noise."""
    if np.issubdtype(actual.dtype, np.integer):
        limits = np.iinfo(actual.dtype)
        np.testing.assert_allclose(actual, exact.clip(limits.min, limits.max), rtol=0, atol=0.55)
    else:
        np.testing.assert_allclose(actual, exact, rtol=np.finfo(actual.dtype).eps, atol=0.05)


@pytest.mark.parametrize("form", FORMATS, ids=lambda f: f"{f[0]}-{f[1]}-{f[2]}-{f[3].__name__}")
def test_matches_numpy(form):
    case = case_of(form)
    for index, outputs in enumerate(case.outputs):
        image, arguments = case.images[index], (case.windows[index], case.flips[index])
        small = outputs[2]
        assert_same(outputs[:2], case.expected_finish(image, *arguments))
        assert_rounds_from(small, resized(image, case.layout, case.sizes[index], case.kinds[index]))
        assert_same(outputs[3:], case.expected_finish(small, *arguments))


@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ((1501, 1201, 3), (1, 1)),
        ((1501, 1201, 1), (37, 20)),
        ((1, 1, 3), (700, 1100)),
        ((1, 20001, 1), (40, 3)),
        ((9, 7, 700), (5, 18)),
    ],
)
def test_extreme_scales(shape, size):
    image = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert_rounds_from(
        np.asarray(fn.resize(image, size=size)), resized(image, "HWC", size, types.INTERP_LINEAR)
    )


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("size", [80, 10])
def test_a_non_finite_pixel_spreads_no_further_than_the_filter(value, size):
    image = np.ones((100, 100, 3), np.float32)
    image[41, 58, 1] = value
    y, x, channel = np.nonzero(~np.isfinite(fn.resize(image, size=(size, size))))
    scale = 100 / size
    assert set(channel) == {1}
    assert np.abs((y + 0.5) * scale - 41.5).max() <= scale + 1
    assert np.abs((x + 0.5) * scale - 58.5).max() <= scale + 1


@pytest.mark.parametrize("dtype", [np.int64, np.uint32, np.float64, np.bool_])
def test_moves_keep_values_that_a_float_cannot_hold(dtype):
    image = np.random.default_rng(0).integers(0, 2**62, (5, 70, 3))
    image = (image % 2 if dtype == np.bool_ else image).astype(dtype)
    with jax.enable_x64():
        assert_same([np.asarray(fn.flip(image, vertical=1))], [image[::-1, ::-1]])


def test_a_large_image_is_the_same_on_any_number_of_threads():
    image = np.random.default_rng(0).integers(0, 256, (1500, 1301, 3), np.uint8)

    def outputs(threads):
        @jax_dali.pipeline_def(batch_size=1, num_threads=threads)
        def pipeline():
            x = fn.external_source(source=lambda: [image], layout="HWC")
            return (
                fn.resize(x, size=(701, 900)),
                fn.resize(x, size=(701, 900), interp_type=types.INTERP_NN),
                fn.crop_mirror_normalize(x, mirror=1),
            )

        return [samples(output)[0] for output in pipeline().run()]

    alone = outputs(1)
    assert_same(alone[2:], [image[:, ::-1].transpose(2, 0, 1).astype(np.float32)])
    assert_same(outputs(5), alone)


def digests():
    for form in DISTINCT_FORMATS:
        arrays = [array for outputs in case_of(form).outputs for array in outputs]
        yield hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()


def run_with(instruction_set, code):
    folders = [Path(__file__).parent, Path(jax_dali.__file__).parent.parent]
    variables = {"JAX_DALI_ISA": instruction_set, "PYTHONPATH": os.pathsep.join(map(str, folders))}
    command = [sys.executable, "-c", f"from test_cpu_pass import *; {code}"]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


@pytest.mark.parametrize("instruction_set", ["baseline", "avx2"])
def test_instruction_sets_give_the_same_bytes(instruction_set):
    run = run_with(instruction_set, "print(*digests())")
    assert run.stdout.split() == list(digests()), run.stderr


def test_an_unknown_instruction_set_is_refused():
    run = run_with("sse9", "print(fn.flip(np.zeros((2, 2, 3), np.uint8)))")
    assert "JAX_DALI_ISA is 'sse9'; set it to baseline, avx2 or avx512" in run.stderr
