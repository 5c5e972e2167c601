"""What surrounds the CUDA kernels: batches, faults, and pipelines in two stages."""

import jax
import numpy as np
import pytest

import jax_dali
from jax_dali import DataNode, fn
from jax_dali._errors import raise_if_failed
from jax_dali._sample import Sample

from fusing import fused
from support import photo

pytestmark = pytest.mark.gpu

IMAGES = np.stack([photo(20, 24, seed=seed) for seed in range(6)])


def cropped(image, position):
    return fn.crop_mirror_normalize(image, crop=(8, 8), crop_pos_x=position, std=2.0)


@fused
def resized(image, position):
    return cropped(fn.resize(image, size=(9, 14)), position)


def converted(image, position):
    return cropped(image.astype(np.int16), position)


each_route = pytest.mark.parametrize(
    ("function", "route"), [(cropped, "streaming"), (resized, "tiled"), (converted, "general")]
)


@each_route
def test_shared_operands_and_nested_batches(gpu, function, route):
    @jax.jit
    def run(images, positions):
        over_positions = jax.vmap(function, (None, 0))
        return (
            function(images[0], positions[0]),
            over_positions(images[0], positions),
            jax.vmap(function, (0, None))(images, positions[1]),
            jax.vmap(over_positions, (0, None))(images, positions),
            jax.vmap(function)(images[:0], positions[:0]),
        )

    gpu.compare(run, IMAGES, np.array([1, 0.5, 0], np.float32), routes=route)


def test_eagerly_and_in_a_loop(gpu):
    gpu.compare(resized, IMAGES[0], 0.2, routes="tiled")
    scan = jax.jit(lambda images: jax.lax.map(lambda image: resized(image, 0.2), images))
    gpu.compare(scan, IMAGES, routes="tiled")


@pytest.mark.parametrize(
    ("shape", "function", "route"),
    [
        ((1, 70, 5000, 3), lambda x: fn.flip(x), "streaming"),
        ((600, 20, 30, 1), lambda x: fn.flip(x.astype(np.int16)), "general"),
        ((2, 20, 900, 1), lambda x: fn.resize(x, size=(70, 600)), "tiled"),
    ],
)
def test_large_grids(gpu, shape, function, route):
    images = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    gpu.compare(jax.jit(jax.vmap(function)), images, routes=route)


def test_threads_take_several_strips(gpu):
    """The grid is capped, so in so large a batch one block must loop over a whole sample."""
    image, flags = photo(1, 1100, channels=1), np.arange(2049) % 2
    flip = jax.vmap(lambda image, flag: fn.flip(image, horizontal=flag), (None, 0))
    gpu.compare(jax.jit(flip), image, flags, routes="streaming")


def test_empty_images(gpu):
    @jax.jit
    def run(image):
        padded = fn.crop(image, crop=(3, 4), out_of_bounds_policy="pad", fill_values=7.0)
        return fn.flip(image), padded

    _, padded = gpu.compare(run, np.zeros((0, 5, 3), np.uint8), routes="streaming")
    assert (padded == 7).all()


GOOD = {"live": True, "extents": (20, 24, 3), "size": (9.0, 9.0), "start": (0.0, 0.0)}
GOOD |= {"filter": 1, "crop": (4.0, 5.0), "position": 0.5}
FAULTS = {
    "between 0 and 1": {"position": np.nan},
    "out of bounds": {"crop": (4.0, 10.0)},
    "a size must be": {"size": (9.0, 1e30)},
    "must be finite": {"start": (np.inf, 0.0)},
    "DALIInterpType": {"filter": 99},
    "one for each channel": {"extents": (20, 24, 2)},
    "empty image": {"extents": (-5, 24, 3)},
    "max_shape": {"crop": (7.0, 5.0)},
}


def test_statuses(gpu):
    def one_sample(image, given):
        statuses = []
        with Sample(live=given["live"], statuses=statuses).running():
            node = DataNode.from_padded(image, list(given["extents"]), "HWC")
            node = fn.resize(
                node,
                size=given["size"],
                roi_start=given["start"],
                roi_end=(20, 24),
                interp_type=jax_dali.types.DALIInterpType.wrap(given["filter"]),
            )
            window = {"crop": given["crop"], "crop_pos_x": given["position"]}
            node = fn.crop_mirror_normalize(node, mean=(1.0, 2.0, 3.0), **window)
            return fn.to_ragged(node, max_shape=(4, 6, 6)), *statuses

    changes = [*FAULTS.values(), {"live": False, "filter": 99}, {}, {"extents": (999, 999, 999)}]
    given = {name: np.array([(GOOD | change)[name] for change in changes]) for name in GOOD}
    run = jax.jit(jax.vmap(one_sample, (None, 0)))
    with gpu.as_default(), gpu.taking("tiled"):
        result, statuses = jax.device_get(run(IMAGES[0], given))
    with gpu.reference():
        expected, _ = jax.device_get(run(IMAGES[0], given))

    np.testing.assert_array_equal(result.data, expected.data)
    assert result.shapes.tolist() == [[0, 0, 0]] * (len(FAULTS) + 1) + [[3, 4, 5]] * 2
    assert not statuses[len(FAULTS) :].any()
    for cause, status in zip(FAULTS, statuses, strict=False):
        with pytest.raises(jax_dali.BadSampleError, match=cause):
            raise_if_failed([status])


@each_route
def test_a_fault_that_nobody_reads_is_nan(gpu, function, route):
    positions = np.array([0.5, 7, 0.5], np.float32)
    with gpu.as_default(), gpu.taking(route):
        result = np.asarray(jax.jit(jax.vmap(function))(IMAGES[:3], positions))
    assert np.isnan(result[1]).all()
    assert np.isfinite(result[::2]).all()


def test_a_fault_that_nobody_reads_is_printed(gpu, capfd):
    with gpu.as_default():
        crop = jax.jit(jax.vmap(lambda image, x: fn.crop(image, crop=(2, 2), crop_pos_x=x)))
        assert not np.asarray(crop(IMAGES[:2], np.array([0, -1], np.float32)))[1].any()
        crop(IMAGES[:2], np.zeros(2, np.float32)).block_until_ready()  # A launch flushes printf.
    message = "sample 1 failed on the GPU: a crop position must be between 0 and 1"
    assert message in capfd.readouterr().out


@jax_dali.pipeline_def(batch_size=4, seed=3)
def training(root):
    jpeg, label = fn.readers.file(file_root=root, random_shuffle=True)
    image = fn.random_resized_crop(fn.decoders.image(jpeg), size=(40, 40))
    mirror = fn.random.coin_flip()
    small = fn.resize(image, size=(9, 9))
    return fn.crop_mirror_normalize(image, mirror=mirror, mean=120.0, std=60.0), small, label


def test_a_pipeline_finishes_on_the_device(gpu, photos):
    gpu.compare(training(photos), 5, routes="streaming tiled")


def test_a_pipeline_inside_jit(gpu, photos):
    pipe = training(photos)
    gpu.compare(jax.jit(lambda step: pipe(step)), 5, routes="streaming tiled")


def test_the_iterator_with_a_partial_batch(gpu, photos):
    with gpu.as_default(), gpu.taking("streaming tiled"):
        batches = jax.device_get(list(jax_dali.iterator(training(photos), epochs=1)))
    with gpu.reference():
        whole = jax.device_get(training(photos, batch_size=11)(0))
    for parts, expected in zip(zip(*batches, strict=True), whole, strict=True):
        np.testing.assert_array_equal(np.concatenate(parts), expected)


def test_a_fault_on_the_device_is_raised_at_its_own_batch(gpu):
    @jax_dali.pipeline_def(batch_size=6)
    def pipeline():
        position = fn.external_source(lambda step: np.full(6, 2 * (step == 1), np.float32))
        return cropped(fn.external_source(lambda step: IMAGES, layout="HWC"), position)

    # A batch that was made ahead could still be running during the next test.
    with gpu.as_default(), gpu.taking("streaming"):
        batches = jax_dali.iterator(pipeline(), prefetch=0)
        first = next(batches)
        with pytest.raises(jax_dali.BadSampleError, match="between 0 and 1"):
            next(batches)
        np.testing.assert_array_equal(next(batches), first)
