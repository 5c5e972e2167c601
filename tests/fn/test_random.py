import jax
import jax.extend.random
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import jax_dali
from jax_dali import BadSampleError, Ragged, fn, pipeline_def, types
from jax_dali.fn._generator import Generator, threefry

from support import photo, pipeline_of, run_dali, run_ours, samples

KEY = jax.random.key(1)
UNLIKELY = 1e-4  # A p-value. The draws are fixed, so a test that passes always will.
WORD = st.integers(0, 2**32 - 1)


def arrays(outputs):
    return [np.asarray(output.as_array()) for output in outputs]


def draws(body, batch_size=4, **options):
    return arrays(run_ours(lambda d: body(), batch_size=batch_size, **options))


def every_operator(like=None, **given):
    inputs = () if like is None else (like,)
    return (
        fn.random.uniform(*inputs, range=(0.3, 7), **given),
        fn.random.coin_flip(*inputs, **given),
        fn.random.normal(*inputs, mean=0.7, stddev=3, **given),
        fn.random.beta(*inputs, alpha=0.6, beta=2.5, **given),
        fn.random.choice(1000, *inputs, **given),
        fn.random.choice([3, 5, 7], *inputs, p=[0.2, 0.5, 0.3], **given),
    )


@given(st.lists(WORD, min_size=4, max_size=4))
def test_the_cipher_is_threefry(words):
    key, counter = np.array(words, np.uint32).reshape(2, 2)
    expected = jax.extend.random.threefry_2x32(key, counter)
    np.testing.assert_array_equal(threefry(key, *counter), expected)


@given(WORD, st.integers(1, 2**32 - 1))
def test_integers_scale_all_64_bits(word, limit):
    generator = Generator.over(np.array([word, 1], np.uint32), (8,), (8,))
    pairs = zip(*(x.tolist() for x in generator.words()), strict=True)
    expected = [(high << 32 | low) * limit >> 64 for high, low in pairs]
    assert generator.below(jnp.uint32(limit)).tolist() == expected


def test_uniform_rounds_each_step_as_numpy_does():
    low, high = np.float32([0.3, 7])
    draw = jax.jit(lambda ends: fn.random.uniform(range=ends, shape=999, key=KEY))
    fixed = jax.jit(lambda key: fn.random.uniform(range=(low, high), shape=999, key=key))
    counters = np.stack([np.arange(999), np.zeros(999)]).astype(np.uint32)
    words = np.asarray(jax.extend.random.threefry_2x32(jax.random.key_data(KEY), counters))[0]
    expected = low + np.float32(words >> 8) / 2**24 * (high - low)
    np.testing.assert_array_equal([draw((low, high)), fixed(KEY)], [expected, expected])


def test_continuous_distributions():
    cases = [
        (fn.random.uniform, {}, stats.uniform(-1, 2)),
        (fn.random.uniform, {"range": (3, 8), "dtype": types.FLOAT64}, stats.uniform(3, 5)),
        (fn.random.normal, {"mean": 4, "stddev": 0.5}, stats.norm(4, 0.5)),
        (fn.random.normal, {"dtype": types.FLOAT64}, stats.norm()),
        (fn.random.beta, {"alpha": 0.2, "beta": 0.2, "dtype": types.FLOAT64}, stats.beta(0.2, 0.2)),
    ]
    results = draws(lambda: tuple(draw(shape=[20, 25], **more) for draw, more, _ in cases), 200)
    for result, (_, arguments, expected) in zip(results, cases, strict=True):
        assert stats.kstest(result.ravel(), expected.cdf).pvalue > UNLIKELY, arguments


def test_beta_with_parameters_for_each_sample():
    shapes = np.float32([[1, 1], [0.05, 3], [0.7, 0.9], [2, 5], [40, 1.5], [3e6, 1e6]])

    def body(d, alpha, beta):
        return d.fn.random.beta(alpha=alpha, beta=beta, shape=20_000)

    (results,) = arrays(run_ours(body, *([np.array(x) for x in column] for column in shapes.T)))
    for result, pair in zip(results, shapes.tolist(), strict=True):
        # Much of the second distribution lies below the smallest float32.
        least = stats.beta(*pair).cdf(1e-30)
        rest = (stats.beta(*pair).cdf(result[result > 1e-30].astype(float)) - least) / (1 - least)
        assert stats.kstest(rest, "uniform").pvalue > UNLIKELY, pair


def test_discrete_distributions_are_those_of_dali():
    def body(d):
        random, size = d.fn.random, {"shape": [5000]}
        return (
            random.uniform(range=[0, 3], dtype=d.types.INT32, **size),
            random.uniform(range=[-1.3, 2.6], dtype=d.types.INT8, **size),
            random.uniform(values=[0.5, 1.5, 1.5, 300], dtype=d.types.UINT8, **size),
            random.coin_flip(probability=0.2, **size),
            random.normal(mean=0.3, stddev=0.2, dtype=d.types.UINT8, **size),
            random.choice(7, **size),
            random.choice([4, 6, 8, 9], p=[0.1, 0, 0.6, 0.3], **size),
            random.choice(20, p=[0, 0.1] * 10, **size),
        )

    ours, theirs = (arrays(run(body, batch_size=4, seed=1)) for run in (run_ours, run_dali))
    for index, pair in enumerate(zip(ours, theirs, strict=True)):
        (values, counts), (expected, their_counts) = (np.unique_counts(x) for x in pair)
        np.testing.assert_array_equal(np.sort(values), np.sort(expected))
        table = counts[np.argsort(values)], their_counts[np.argsort(expected)]
        assert stats.chi2_contingency(table).pvalue > UNLIKELY, index


def test_ranges_at_the_limits_of_their_types():
    narrow, half, widest, integers = draws(
        lambda: (
            fn.random.uniform(range=(2**24 - 2, 2**24), shape=500),
            fn.random.uniform(range=(0, 1), shape=5000, dtype=types.FLOAT16),
            fn.random.uniform(range=(-3e38, 3e38), shape=500),
            fn.random.uniform(range=(0, 2**31), shape=500, dtype=types.INT32),
        )
    )
    assert set(narrow.ravel().tolist()) == {2**24 - 2, 2**24 - 1}
    assert half.max() < 1
    assert stats.kstest(widest.ravel() / 3e38, stats.uniform(-1, 2).cdf).pvalue > UNLIKELY
    assert stats.chisquare(np.bincount(integers.ravel() % 8)).pvalue > UNLIKELY


def test_operators_samples_elements_and_epochs_are_independent(photos):
    @pipeline_def(batch_size=11 * 2000)
    def pipeline():
        fn.readers.file(file_root=photos)
        return fn.random.uniform(range=(0, 1), shape=2), fn.random.uniform(range=(0, 1))

    pairs, other = (np.asarray(x) for x in pipeline()(0))
    first = pairs[:, 0]
    neighbours = {
        "element": (first, pairs[:, 1]),
        "operator": (first, other),
        "sample": (first[::2], first[1::2]),
        "epoch": tuple(first.reshape(-1, 2, 11).swapaxes(0, 1).reshape(2, -1)),
    }
    for name, pair in neighbours.items():
        counts = np.histogram2d(*pair, bins=12, range=[(0, 1)] * 2)[0]
        assert stats.chisquare(counts.ravel()).pvalue > UNLIKELY, name


def test_equal_seeds_give_equal_draws():
    def body():
        seeds = 5, 5, 6, None, None
        keyed = fn.random.uniform(shape=4, key=fn.random.key(seed=5))
        return keyed, *(fn.random.uniform(shape=4, seed=seed) for seed in seeds)

    keyed, five, same, *others = draws(body)
    np.testing.assert_array_equal([keyed, same], [five, five])
    assert len(np.unique([five, *others])) == 4 * five.size
    reseeded = draws(body, seed=9)
    np.testing.assert_array_equal(reseeded[1], five)
    assert (reseeded[-1] != others[-1]).all()


@pytest.fixture(scope="module")
def plain_draws():
    return draws(lambda: every_operator(shape=(30, 19)), batch_size=2)


def test_draws_depend_on_neither_padding_nor_batch_nor_flags(plain_draws):
    batch = [np.zeros(shape, np.uint8) for shape in [(30, 19), (40, 2), (0, 5)]]
    with jax.enable_x64(), jax.threefry_partitionable(False), jax.default_prng_impl("rbg"):
        ragged = run_ours(lambda d, x: every_operator(x), batch)
    for actual, wanted in zip(ragged, plain_draws, strict=True):
        np.testing.assert_array_equal(samples(actual)[0], wanted[0])


def test_draws_stay_the_same_from_release_to_release(plain_draws):
    uniform, coins, normal, beta, integers, weighted = (x[1, 0, :3].tolist() for x in plain_draws)
    assert uniform == [6.127701282501221, 4.057329177856445, 0.5338643789291382]
    assert [coins, integers, weighted] == [[1, 0, 1], [255, 77, 424], [5, 3, 3]]
    # These go through XLA's logarithm, whose last bit may differ from one chip to another.
    np.testing.assert_allclose(normal, [2.7717624, 1.6123285, 0.5843429], rtol=2e-6)
    np.testing.assert_allclose(beta, [0.26497483, 0.0082243243, 0.06478246], rtol=2e-6)


def test_an_image_gets_the_same_draws_as_a_vector_of_its_size():
    like = Ragged(np.zeros((32, 32, 3)), np.int32([20, 25, 3]), "HWC", (None, None, 3))
    draw = jax.jit(lambda x: fn.random.normal(x, key=KEY))
    np.testing.assert_array_equal(draw(like).data[:20, :25].ravel(), draw(np.zeros(1500)))


def test_alone_with_a_key():
    keys = jax.random.split(KEY, 3)

    def draw(key):
        return fn.random.uniform(range=(0, 9), dtype=types.INT32, shape=5, key=key)

    mapped = jax.jit(jax.vmap(draw))(keys)
    assert mapped.dtype == np.int32
    np.testing.assert_array_equal(mapped[2], jax.jit(draw)(jax.random.key_data(keys[2])))
    like = Ragged(jnp.ones(8), jnp.array([5]))
    padded = jax.jit(lambda x: fn.random.uniform(x, key=KEY))(like)
    np.testing.assert_array_equal(
        padded.data, [*fn.random.uniform(shape=5, key=KEY).tolist(), 0, 0, 0]
    )


def test_keys_differ_and_serve_loops():
    def body():
        keys = jax.random.split(fn.random.key(), 3)
        return jax.lax.map(lambda key: fn.random.normal(key=key), keys)

    assert len(np.unique(draws(body))) == 12


def test_a_constant_extent_stays_fixed_beside_one_that_varies():
    pipe = pipeline_of(
        jax_dali, lambda d: fn.random.normal(shape=[fn.random.choice(5), 2]), batch_size=4
    )
    assert pipe(0).sample_shape == (None, 2)


def test_ragged_options_never_yield_padding():
    options = [np.float32([7]), np.float32([1, 2, 3, 4, 5]), np.float32([8, 9])]
    chances = [np.full(len(x), 1 / len(x), np.float32) for x in options]

    def body(d, x, p):
        even = fn.random.choice(x, shape=99), fn.random.uniform(values=x, shape=99)
        return *even, fn.random.choice(x, p=p, shape=99)

    for result in arrays(run_ours(body, options, chances)):
        assert [set(row) for row in result] == [set(x) for x in options]


def test_choice_picks_a_filter_for_each_sample():
    filters = [types.INTERP_LINEAR, types.INTERP_NN]

    def body(d, image):
        chosen = fn.random.choice(filters)
        resized = [fn.resize(image, size=(9, 9), interp_type=x) for x in (chosen, *filters)]
        return *resized, chosen

    actual, linear, nearest, chosen = run_ours(body, [photo(20, 30)] * 16, layout="HWC")
    assert chosen.dtype == types.INTERP_TYPE
    is_linear = (actual.as_array() == linear.as_array()).all(axis=(1, 2, 3))
    is_nearest = (actual.as_array() == nearest.as_array()).all(axis=(1, 2, 3))
    assert (is_linear != is_nearest).all() and is_linear.any() and is_nearest.any()


@pytest.mark.parametrize(
    ("draw", "inputs", "arguments", "message"),
    [
        ("uniform", [], {"range": (2, 1)}, r"range must be .* rising order, but got \[2.0, 1.0\]"),
        ("uniform", [], {"range": (0, 1), "values": [1]}, "range and values exclude each other"),
        ("uniform", [], {"values": []}, "values must not be empty"),
        ("uniform", [np.ones(2)], {"shape": 2}, "shape and an input .* exclude each other"),
        ("normal", [], {"shape": [2, -1]}, r"negative extents, but got \[2, -1\]"),
        ("normal", [], {"shape": [2.5]}, "shape must hold integers"),
        ("normal", [], {"key": jax.random.split(KEY)}, "key must be one key"),
        ("normal", [], {"key": None}, "give random operators a key="),
        ("beta", [], {"alpha": 0}, "alpha must be positive and finite, but got 0.0"),
        ("beta", [], {"dtype": types.INT32}, "dtype must be a floating type"),
        ("choice", [0], {}, "the input must be positive, but got 0"),
        ("choice", [2.0], {}, "must be an integer or a list"),
        ("choice", [types.RGB], {}, "must be an integer or a list"),
        ("choice", [2], {"p": [0.5, 0.6]}, "p must be probabilities that add up to 1"),
        ("choice", [[1, 2]], {"p": [1]}, "one probability for each option, but has 1 for 2"),
        ("choice", [2], {"p": [1]}, "one probability for each option, but has 1 for 2"),
    ],
)
def test_bad_arguments(draw, inputs, arguments, message):
    with pytest.raises((TypeError, ValueError), match=f"fn.random.{draw}: .*{message}"):
        getattr(fn.random, draw)(*inputs, **{"key": KEY, **arguments})


@pytest.mark.parametrize(
    ("body", "batch", "message"),
    [
        (lambda d, x: fn.random.beta(alpha=x), [[1], [np.nan]], "alpha must be positive"),
        (lambda d, x: fn.random.choice(x), [[1], []], "must not be empty"),
        (lambda d, x: fn.random.choice(2, p=x), [[0.5, 0.5], [1]], "for each option"),
    ],
)
def test_bad_samples(body, batch, message):
    with pytest.raises(BadSampleError, match=message):
        run_ours(body, [np.float32(x) for x in batch])


def test_debug_mode_draws_the_same_for_a_ragged_input():
    data = [np.zeros(shape, np.uint8) for shape in [(2, 5), (9, 1)]]
    (compiled,), (eager,) = (
        run_ours(lambda _, x: fn.random.uniform(x), data, debug=debug) for debug in (False, True)
    )
    assert eager.shape() == [x.shape for x in data]
    assert [x.tolist() for x in samples(eager)] == [x.tolist() for x in samples(compiled)]
