import jax
import numpy as np
import pytest
from scipy import stats

from jax_dali import fn, types
from jax_dali._errors import BadSampleError

from support import photo, run_dali, run_ours, samples, within_one_level

SHAPES = [(375, 500), (30, 200), (10, 300), (300, 10), (3, 4), (1, 1)]
DRAWS = 1000


def features(anchor, size):
    height, width = size.T
    return [*anchor.T, height, width, height * width, width / height]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"random_area": [0.9, 1.0], "random_aspect_ratio": [2.0, 3.0]},
        {"random_area": [0.1, 0.9], "random_aspect_ratio": [0.1, 10.0]},
        {"random_area": [0.4, 0.6], "random_aspect_ratio": [1.2, 3.0], "num_attempts": 1},
        {"random_area": [0.1, 0.2], "num_attempts": 0},
    ],
)
def test_windows_are_distributed_as_dalis(options):
    def body(lib, shape):
        return tuple(lib.fn.random_crop_generator(shape, **options))

    shapes = np.repeat(SHAPES, DRAWS, axis=0)
    ours, theirs = (
        [np.asarray(x.as_array()).reshape(-1, DRAWS, 2) for x in run(body, shapes, seed=1)]
        for run in (run_ours, run_dali)
    )
    assert [x.dtype for x in ours] == [x.dtype for x in theirs]
    for shape, anchor, size, *expected in zip(SHAPES, *ours, *theirs, strict=True):
        assert (anchor >= 0).all() and (size >= 1).all() and (anchor + size <= shape).all()
        for pair in zip(features(anchor, size), features(*expected), strict=True):
            assert stats.ks_2samp(*pair, method="asymp").pvalue > 1e-4, shape


def windows(root):
    def body(lib):
        file, _ = lib.fn.readers.file(file_root=str(root))
        image = lib.fn.decoders.image(file)
        return (
            image,
            *lib.fn.random_crop_generator(lib.fn.peek_image_shape(file), seed=7),
            lib.fn.decoders.image_random_crop(file, seed=7),
            lib.fn.random_resized_crop(image, size=(16, 20), seed=7),
        )

    return body


@pytest.mark.parametrize("run", [run_ours, run_dali])
def test_equal_seeds_give_one_window_and_the_filter_reads_past_it(run, photos):
    outputs = map(samples, run(windows(photos), batch_size=4))
    for image, anchor, size, cropped, resized in zip(*outputs, strict=True):
        (top, left), (bottom, right) = anchor, anchor + size
        np.testing.assert_array_equal(cropped, image[top:bottom, left:right])
        region = fn.resize(image, size=(16, 20), roi_start=anchor, roi_end=anchor + size)
        within_one_level(resized, np.asarray(region))
        assert np.abs(resized.astype(int) - fn.resize(cropped, size=(16, 20))).max() > 1


def test_samples_and_operators_draw_their_own_windows():
    def body(_, shape):
        return tuple(fn.random_crop_generator(shape)[1] for _ in range(2))

    sizes = np.concatenate([x.as_array() for x in run_ours(body, np.full((8, 2), 5000))])
    assert len(np.unique(sizes, axis=0)) == 16


def test_an_image_its_mask_and_all_frames_share_a_window():
    mask = (photo(40, 50, channels=1) // 64 * 7).astype(np.uint8)

    def body(_, mask, frames):
        options = {"size": 16, "interp_type": types.INTERP_NN, "seed": 3}
        return fn.random_resized_crop(mask, **options), fn.random_resized_crop(frames, **options)

    masks, sequences = run_ours(body, [mask] * 4, [np.stack([mask] * 2)] * 4, layout=["", "FHWC"])
    for result, frames in zip(samples(masks), samples(sequences), strict=True):
        assert set(result.flat) <= set(mask.flat)
        np.testing.assert_array_equal(frames, [result, result])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"size": 0}, "size must be from 1 to"),
        ({"size": np.nan}, "size must be from 1 to"),
        ({"random_area": (0.5, 0.1)}, "random_area must be a positive range"),
        ({"random_aspect_ratio": (0, 1)}, "random_aspect_ratio must be a positive range"),
        ({"random_aspect_ratio": (1, np.nan)}, "random_aspect_ratio must be a positive range"),
        ({"num_attempts": 10**9}, "num_attempts must be an integer from 0 to"),
        ({"seed": 1}, "seed and key exclude each other"),
        ({"key": None}, "give random operators a key="),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        fn.random_resized_crop(photo(9, 9), **{"size": 4, "key": jax.random.key(0), **arguments})


def test_bad_shapes():
    with pytest.raises(ValueError, match="expected a shape of 2 or 3 numbers"):
        fn.random_crop_generator(photo(9, 9), key=jax.random.key(0))
    for extent in (-1, 2**32 + 5):
        with pytest.raises(BadSampleError, match="needs extents from 0 to"):
            run_ours(lambda _, shape: fn.random_crop_generator(shape), [np.array([9, extent])])
