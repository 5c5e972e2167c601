import itertools

import jax
import numpy as np
import pytest

import jax_dali
from jax_dali import BadSampleError, DataNode, fn
from jax_dali._subscripts import newaxis

from support import run_ours, samples

IMAGE = DataNode(np.arange(24, dtype=np.uint8).reshape(2, 4, 3), "HWC")


def assert_like_numpy(body, *batches, layout=""):
    outputs = map(samples, run_ours(lambda _, *x: body(*x), *batches, layout=layout))
    for actual, inputs in zip(zip(*outputs, strict=True), zip(*batches, strict=True), strict=True):
        for pair in zip(actual, body(*inputs), strict=True):
            np.testing.assert_array_equal(*pair, strict=True)


@pytest.mark.parametrize("layout", ["", "HW"])
def test_every_small_slice_with_bounds_from_nodes(layout):
    bounds = [-(2**40), -6, -5, -2, -1, 0, 1, 4, 5, 2**40]
    rows = list(itertools.product([0, 1, 5], bounds, bounds, [-(2**40), -2, -1, 1, 3]))
    data = [np.arange(2 * row[0]).reshape(-1, 2) + 2**60 for row in rows]
    numbers = [list(map(np.array, column)) for column in list(zip(*rows, strict=True))[1:]]

    def body(x, i, j, k):
        return x[i:j:k], x[i::k], x[:j:k], x[i:j], x[i:j:-1], x[-2:j:2]

    assert_like_numpy(body, data, *numbers, layout=layout)


@pytest.mark.parametrize("layout", ["", "DHW"])
def test_random_constant_slices_of_ragged_samples(layout):
    rng = np.random.default_rng(len(layout))

    def draw():
        start, stop = rng.choice([None, None, None, *range(-7, 8)], 2)
        return slice(start, stop, rng.choice([None, 1, -1, 2, -3]))

    keys = [(draw(), draw(), draw()) for _ in range(8)]
    data = [rng.random((*rng.integers(0, 9, 2), 6)) for _ in range(40)]
    assert_like_numpy(lambda x: tuple(x[key] for key in keys), data, layout=layout)


def test_a_slice_of_a_decoded_image_joins_its_chain(photos):
    @jax_dali.pipeline_def(batch_size=4)
    def pipeline():
        image = fn.decoders.image(fn.readers.file(file_root=photos)[0])
        return image, image[10:-20, 999:30:-1], image[image.shape()[0] // 2 :]

    pipe = pipeline()
    assert not any(step.pads for step in pipe.program.traced.graph.steps)
    for image, window, lower in zip(*map(samples, pipe.run()), strict=True):
        np.testing.assert_array_equal(window, image[10:-20, 999:30:-1])
        np.testing.assert_array_equal(lower, image[len(image) // 2 :])


def test_debug_mode_gives_the_same_samples():
    def body(_, x, i):
        return x[i, -3::2] * x.shape()[0], fn.cast(x[i:, ::-1], dtype=np.float32)

    data = [np.arange(n * 4, dtype=np.uint8).reshape(n, 4) for n in (2, 5)]
    inputs = data, [np.array(1), np.array(-2)]
    runs = (run_ours(body, *inputs, layout="HW", debug=debug) for debug in (False, True))
    for compiled, eager in zip(*runs, strict=True):
        assert compiled.layout() == eager.layout()
        for pair in zip(samples(compiled), samples(eager), strict=True):
            np.testing.assert_array_equal(*pair, strict=True)


@pytest.mark.parametrize(
    ("key", "spec"),
    [
        ((..., 0), "uint8[2,4] HW"),
        ((0, ..., slice(1, None)), "uint8[4,2] WC"),
        ((newaxis("F"), ..., -1), "uint8[1,2,4] FHW"),
        ((..., None), "uint8[2,4,3,1]"),
        (newaxis, "uint8[1,2,4,3]"),
        ((np.int8(1), jax_dali.types.Constant(2)), "uint8[3] C"),
    ],
)
def test_shapes_and_layouts(key, spec):
    assert str(IMAGE[key].spec) == spec


def test_unpacking():
    height, width, channels = IMAGE.shape()
    assert [np.asarray(x).item() for x in (height, width, channels)] == [2, 4, 3]
    with pytest.raises(TypeError, match="need a first axis of fixed size"):
        run_ours(lambda _, x: tuple(x), [np.ones(1), np.ones(2)])


def test_a_traced_index_works_alone():
    rows = jax.jit(jax.vmap(lambda i: IMAGE[i, 0].array()))(np.array([-1, 0]))
    assert rows.tolist() == [[12, 13, 14], [0, 1, 2]]


@pytest.mark.parametrize(
    ("key", "error", "text"),
    [
        (2, IndexError, "the index 2 is out of range for axis 0 of extent 2"),
        ((0, -5), IndexError, "the index -5 is out of range for axis 1 of extent 4"),
        ((0, 0, 0, 0), IndexError, "4 indices are too many"),
        ((..., ...), IndexError, "only one ellipsis"),
        (slice(0, 1, 0), ValueError, "step must not be zero"),
        (1.0, TypeError, "an index must be an integer"),
        (DataNode(1.0), TypeError, "must be one integer, but got float32"),
        ((newaxis("F"), None), ValueError, "name every new axis, or none"),
    ],
)
def test_errors(key, error, text):
    with pytest.raises(error, match=text):
        IMAGE[key]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (lambda _, x, i: x[2], "the index 2 is out of range for axis 0"),
        (lambda _, x, i: x[i - 3], "an index is out of range for axis 0"),
        (lambda _, x, i: x[::i], "step must not be zero"),
    ],
)
def test_faults_in_the_data_are_bad_samples(body, text):
    with pytest.raises(BadSampleError, match=text):
        run_ours(body, [np.ones(3), np.ones(2)], [np.array(1), np.array(0)])
