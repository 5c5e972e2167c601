import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes

from jax_dali import BadSampleError, DataNode, Ragged, fn, pipeline_def, types
from jax_dali.fn import reductions

from support import run_ours, samples

IMAGE = DataNode(np.ones((2, 4, 3), np.float32), "HWC")


@pytest.mark.parametrize(("dtype", "filler"), [(np.float32, np.nan), (np.uint8, 255)])
def test_padding_changes_no_bit(dtype, filler):
    @jax.jit
    def statistics(x):
        mean = reductions.mean(x)
        return reductions.std_dev(x, mean, axes=0), fn.normalize(x, shift=0.3)

    sample = np.random.default_rng(0).uniform(0, 200, (37, 13)).astype(dtype)
    deviations, normalized = statistics(sample)
    data = np.pad(sample, [(0, 263), (0, 3)], constant_values=filler)
    ragged = statistics(Ragged(data, np.int32(sample.shape)))
    np.testing.assert_array_equal(ragged[0].data[:13], deviations)
    np.testing.assert_array_equal(ragged[1].data[:37, :13], normalized)


@settings(max_examples=8)
@given(array_shapes(max_dims=3, min_side=0, max_side=70), st.sets(st.integers(0, 2)))
def test_integer_sums_equal_numpy(shape, chosen):
    axes = tuple(axis for axis in chosen if axis < len(shape))
    x = np.random.default_rng(0).integers(-128, 128, shape, np.int8)
    actual = jax.jit(lambda x: reductions.sum(x, axes=axes, dtype=types.INT32))(x)
    np.testing.assert_array_equal(actual, x.sum(axes))


def test_large_sums_are_exact_and_means_do_not_overflow():
    def body(d, x, bytes_):
        return reductions.sum(x), reductions.mean(bytes_, dtype=types.UINT8)

    large = np.array([2**62, 1, 2**40], np.int64)
    total, mean = run_ours(body, [large], [np.full(49, 201, np.uint8)])
    assert (samples(total), samples(mean)) == ([2**62 + 1 + 2**40], [201])


def test_a_long_float_sum_stays_accurate():
    x = np.random.default_rng(0).random(1 << 20, np.float32)
    np.testing.assert_allclose(jax.jit(reductions.sum)(x), x.sum(dtype=float), rtol=2e-7)


def test_a_64_bit_sum_inside_jit_with_and_without_that_mode():
    @pipeline_def(batch_size=2)
    def pipeline():
        return reductions.sum(fn.random.coin_flip(probability=1, shape=300, dtype=types.UINT8))

    assert jax.jit(pipeline())(0).tolist() == [300, 300]
    with jax.enable_x64():
        assert jax.jit(reductions.sum)(jnp.full(4, 2**30, jnp.int32)).tolist() == 2**32


def test_extremes_skip_nan_and_take_bools():
    extremes = jax.jit(lambda x: (reductions.min(x), reductions.max(x), reductions.max(x > 2)))
    assert [x.tolist() for x in extremes(np.float32([1, np.nan, 3, np.nan]))] == [1, 3, True]


def test_a_constant_channel_normalizes_to_the_shift():
    batch = [np.full((n, 2), [0.1, 201.7], np.float32) for n in (7, 1001, 93)]

    def body(d, x):
        return tuple(fn.normalize(x, axes=0, shift=4, batch=pooled) for pooled in (False, True))

    for output in run_ours(body, batch):
        assert (np.concatenate(samples(output)) == 4).all()


def test_given_statistics_broadcast_as_in_numpy():
    x, mean = np.random.default_rng(0).random((5, 4, 3), np.float32), np.float32([1, 2, 3])
    expected = (x - mean) / np.sqrt(((x - mean) ** 2).mean((0, 1)))
    np.testing.assert_allclose(jax.jit(lambda x: fn.normalize(x, mean=mean))(x), expected, 1e-6)


def test_one_hot_of_odd_classes():
    encode = jax.jit(lambda x: fn.one_hot(x, num_classes=2, axis=-2))
    assert encode(np.float32([np.nan, 1, 1e20])).tolist() == [[0, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize(
    ("operator", "arguments", "message"),
    [
        (reductions.sum, {"axes": 3}, r"axes \[3\] are out of range for an input of 3 axes"),
        (reductions.sum, {"axes": [0, -3]}, "name an axis twice"),
        (reductions.max, {"axis_names": "D"}, "has 'D', but the input's layout is 'HWC'"),
        (reductions.max, {"axes": 0, "axis_names": "H"}, "exclude each other"),
        (lambda x: reductions.variance(x, x, axes=0), {}, r"extent 1 on the axes \[0\]"),
        (lambda x: reductions.variance(x, np.ones(3), axes=[1, 2]), {}, "do not broadcast"),
        (fn.normalize, {"axes": []}, "at least one axis"),
        (fn.normalize, {"epsilon": -1}, "epsilon must not be negative, but got -1"),
        (fn.normalize, {"mean": [1, 2, 3], "axes": 2}, r"mean must have the extent 1 on .*\[2\]"),
        (fn.normalize, {"stddev": np.ones((1, 1, 1, 1))}, "stddev must have"),
        (fn.one_hot, {"num_classes": -1}, "num_classes must be a whole number from 0"),
        (fn.one_hot, {"axis": 4}, "axis must be from -4 to 3, but got 4"),
        (fn.one_hot, {"axis_name": "AB"}, "axis_name must be one letter"),
        (lambda x: fn.one_hot(x.array(), axis_name="A"), {}, "needs an input with a layout"),
        (fn.lookup_table, {}, "expected integers"),
        (lambda x: fn.lookup_table(1, keys=[1]), {}, "there are 1 keys, but 0 values"),
        (lambda x: fn.lookup_table(1, keys=[65536], values=[1]), {}, "but one is 65536"),
    ],
)
def test_bad_arguments(operator, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        jax.eval_shape(lambda: operator(IMAGE, **arguments))


def test_a_batch_statistic_refuses_one_that_is_given_for_each_sample():
    with pytest.raises(ValueError, match="with batch=True, mean and stddev must be constants"):
        run_ours(lambda d, x: fn.normalize(x, mean=x, batch=True), [np.float32([1])])


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda d, x: fn.normalize(x, axes=1, batch=True), "must agree on the axes not measured"),
        (lambda d, x: reductions.variance(x, np.ones(2), axes=1), "the mean"),
    ],
)
def test_bad_samples(body, message):
    with pytest.raises(BadSampleError, match=message):
        run_ours(body, [np.ones((n, 2), np.float32) for n in (2, 3)])
