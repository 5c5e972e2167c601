import inspect
import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import jax_dali
from jax_dali import BadSampleError, DataNode, fn, math, types

from support import assert_matches_dali, run_dali, run_ours, samples

TYPES = "bool uint8 int8 uint16 int16 uint32 int32 uint64 int64 float32 float64".split()


def node(values, dtype=None, layout=""):
    return DataNode(np.array(values, dtype), layout)


def test_promotion_of_every_pair_of_types_is_dalis():
    def products(_, *inputs):
        return tuple(x * y for x, y in itertools.product(inputs, repeat=2))

    theirs = run_dali(products, *([np.ones((), dtype)] for dtype in TYPES))
    inputs = [types.Constant([1], dtype) for dtype in TYPES]
    with jax.enable_x64(True):
        ours = jax.eval_shape(products, None, *inputs)
    assert [x.dtype for x in ours] == [x.at(0).dtype for x in theirs]


@pytest.mark.parametrize(
    ("left", "right", "result"),
    [("float16", "int32", "float16"), ("float16", "bfloat16", "float32")],
)
def test_promotion_of_half_floats(left, right, result):
    assert (node(1, left) + node(1, right)).dtype == result


def test_corner_values_are_dalis():
    def body(d, huge, signed, base, exponent, x, y):
        compared = huge < signed, signed <= huge, huge == signed, huge + signed
        powers = base**exponent, base // exponent, base % exponent, abs(base), -base
        floats = d.math.min(x, y), d.math.max(x, y), d.math.clamp(x, 5, 2), x // y, x != y
        return *compared, *powers, *floats, x / 41

    inputs = [
        np.array([7, 2**64 - 1, 2**63, 0], np.uint64),
        np.array([-2, -1, 2**63 - 1, 0], np.int64),
        np.array([7, -7, 1, -1, 2, 3, -128], np.int8),
        np.array([2, 3, -1, -3, 64, 77, 5], np.int8),
        np.array([np.nan, 1, 41, 7.5, -0.0], np.float32),
        np.array([1, np.nan, 0, 2, 3], np.float32),
    ]
    assert_matches_dali(body, *([x] for x in inputs))


def test_each_sample_broadcasts_by_its_own_extents():
    rng = np.random.default_rng(0)
    pairs = [((1, 9), (3, 1)), ((2, 5), (2, 5)), ((17, 1), (1, 1)), ((0, 1), (1, 4))]
    x, y = ([rng.random(pair[i], np.float32) for pair in pairs] for i in range(2))
    columns = [rng.random((n, 2), np.float32) for n in (1, 6, 1, 6)]

    def body(_, x, y, columns):
        return x - y, columns + np.arange(12, dtype=np.float32).reshape(6, 2)

    assert_matches_dali(body, x, y, columns)


def test_faults_in_the_data_are_bad_samples():
    twos, threes = (
        [np.ones(2, np.int32), np.ones(1, np.int32)],
        [np.int32([1, 0, 1]), np.int32([1])],
    )
    with pytest.raises(BadSampleError, match=r"\+: the shapes \[\?\] and \[\?\] do not broadcast"):
        run_ours(lambda _, x, y: x + y, twos, threes)
    with pytest.raises(BadSampleError, match="%: integer division by zero"):
        run_ours(lambda _, x: 5 % x, threes)


@pytest.mark.parametrize(
    ("expression", "error", "text"),
    [
        (lambda: node(True) + node(True), TypeError, r"\+ needs a number, but got only bools"),
        (lambda: node(1.0) & 1, TypeError, "& takes integers and bools, but got float32"),
        (lambda: node(1) + 2**31, OverflowError, r"types.Constant\(2147483648, types.INT64\)"),
        (lambda: node(1) // 0, ValueError, "integer division by zero"),
        (lambda: node([1, 2]) * [1, 2, 3], ValueError, r"\[2\] and \[3\] do not broadcast"),
        (lambda: node([1], layout="A") * node([1], layout="B"), ValueError, "'A' and 'B'"),
        (lambda: node(1) + "1", TypeError, "unsupported operand"),
        (lambda: math.sqrt(None), TypeError, "expected an array, but got NoneType"),
        (lambda: types.Constant(300).uint8(), OverflowError, "300 does not fit in uint8"),
        (lambda: types.Constant(1) % 0, ZeroDivisionError, "division by zero"),
        (lambda: types.Constant([1, 2], shape=3), ValueError, "needs 1 or 3 values, but got 2"),
        (lambda: types.Constant(1, device="tpu"), ValueError, "device must be one of"),
        (lambda: jax.jit(types.Constant)(1), TypeError, "cannot hold a traced value"),
    ],
)
def test_errors(expression, error, text):
    with pytest.raises(error, match=text):
        expression()


def test_nodes_stay_hashable_by_identity():
    x, y = node(1), node(1)
    assert len({x, y, x}) == 2
    assert x not in (None, "text")


def test_arrays_on_either_side():
    x = node([1, 2], np.uint8, "C")
    for result in (np.int16([3, 4]) - x, -(x - jnp.int16([3, 4])), [3, 4] - x):
        assert (result.layout, np.asarray(result).tolist()) == ("C", [2, 2])
    assert (jnp.int16([3, 4]) - x).tolist() == [2, 2]


def test_math_has_all_of_dalis_functions():
    theirs = pytest.importorskip("nvidia.dali").math
    names = [name for name, _ in inspect.getmembers(theirs, inspect.isfunction) if name[0] != "_"]
    assert len(names) == 29
    assert all(getattr(math, name).__module__ == "jax_dali.math" for name in names)


def test_math_alone_takes_and_gives_plain_arrays():
    roots = jax.jit(jax.vmap(math.sqrt))(jnp.array([4, 9]))
    assert (roots.dtype, roots.tolist()) == (np.float32, [2, 3])
    assert math.max(2, 2.5).tolist() == 2.5


@pytest.mark.parametrize("x64", [False, True])
def test_python_numbers_are_32_bit_in_either_mode(x64):
    with jax.enable_x64(x64):
        x = node([1, 2], np.uint8)
        results = x + 1, x + 0.5, x + [1, 2], x * [0.5, 1], x + types.Constant(1).int64()  # noqa: RUF005
    assert [y.dtype for y in results] == ["int32", "float32", "int32", "float32", "int64"]


def test_a_64_bit_intermediate_is_exact_inside_jit():
    big = types.Constant(2**40, types.INT64)
    assert jax.jit(lambda x: ((DataNode(x) * big + 5) // big).array())(7).tolist() == 7


def test_scalar_constants():
    three = types.Constant(3)
    assert isinstance(three, types.ScalarConstant)
    assert (three.dtype, types.Constant(0.5).dtype) == (types.INT32, types.FLOAT)
    assert (types.Constant(2.7).uint8().value, three.bool().value) == (2, True)
    assert (int(-7 // three), float(three / 2), "abcd"[three]) == (-2, 1.5, "d")
    assert three == 3 and not three < 3
    assert (three.uint8() * np.uint8([100])).tolist() == [44]


def test_constants_serve_as_inputs_and_arguments():
    def body(d, image):
        constant = d.types.Constant
        cropped = d.fn.crop(image, crop_h=constant(2.0), crop_w=constant(3.0, device="cpu"))
        return cropped, d.fn.cast(constant(2.5), dtype=d.types.INT8)

    assert_matches_dali(body, [np.arange(60, dtype=np.uint8).reshape(4, 5, 3)], layout="HWC")


def test_casts_round_and_saturate_as_dalis_do():
    floats = np.array([0.5, 1.5, 2.5, -0.5, -1.5, 0.49999997, 8388609, 3e9, -3e9, np.inf, -np.inf])
    integers = np.array([-1, 200, 70000, 2**31, 2**63 - 1, -(2**63)])

    def body(d, *inputs):
        dtypes = "BOOL UINT8 INT16 UINT32 INT32 UINT64 INT64".split()
        return tuple(d.fn.cast(x, dtype=getattr(d.types, name)) for x in inputs for name in dtypes)

    assert_matches_dali(body, [floats.astype(np.float32)], [integers])
    assert fn.cast(np.nan, dtype=types.INT32) == 0


def test_casting_a_decoded_image_pads_nothing(photos):
    @jax_dali.pipeline_def(batch_size=3)
    def pipeline():
        image = fn.decoders.image(fn.readers.file(file_root=photos)[0])
        return image, fn.cast(image, dtype=types.FLOAT)

    pipe = pipeline()
    assert not any(step.pads for step in pipe.program.traced.graph.steps)
    for image, floats in zip(*map(samples, pipe.run()), strict=True):
        np.testing.assert_array_equal(floats, image.astype(np.float32), strict=True)


JNP_CALLS = [
    lambda x, i: (jnp.squeeze(x[None]), jnp.reshape(x, -1), jnp.pad(x, 1), jnp.moveaxis(x, 0, 1)),
    lambda x, i: (jnp.stack([x, x]), jnp.concatenate([x, x]), jnp.array([i[0], i[1]])),
    lambda x, i: (jnp.where(x > 2, x, 0), jnp.mean(x), jnp.std(x), jnp.clip(x, 1, 3)),
    lambda x, i: (jnp.take(x, i, axis=0), jnp.einsum("ij,kj", x, x), jax.nn.one_hot(i, 3)),
    lambda x, i: (jnp.zeros(x.shape, x.dtype), jnp.ones_like(x), jax.nn.softmax(x)),
    lambda x, i: (x @ x.T, np.ones(3) @ x, x.reshape(-1).size, x.astype(int), x.at[0].set(1)),
    lambda x, i: (x[i], x[:, [0, 1]], x.sum(0), x.shape, len(x)),
]


def test_jnp_takes_nodes_as_it_takes_arrays():
    def results(x, i):
        return [call(x, i) for call in JNP_CALLS]

    arrays = np.arange(12, dtype=np.float32).reshape(3, 4), np.int32([2, 0, 1])
    actual = jax.jit(lambda x, i: results(DataNode(x, "HW"), DataNode(i)))(*arrays)
    jax.tree.map(np.testing.assert_array_equal, actual, jax.jit(results)(*arrays))


def test_shape_is_a_tuple_that_can_be_called():
    x = node(np.zeros((2, 3)))
    assert x.shape == (2, 3)
    assert (x.shape().dtype, np.asarray(x.shape()).tolist()) == (np.int64, [2, 3])


def test_properties():
    x = node([[1]], layout="HW")
    assert np.asarray(x.property("layout")).tobytes() == b"HW"
    with pytest.raises(ValueError, match="has no source_info"):
        x.source_info()


@pytest.mark.parametrize(("ours", "exact"), [(math.sin, np.sin), (math.cos, np.cos)])
def test_sines_are_rounded_well_at_every_magnitude(ours, exact):
    anything = np.random.default_rng(0).integers(0, 2**32, 50_000, np.uint32).view(np.float32)
    # The last is the float32 that is nearest to a multiple of a right angle.
    near_zeros = np.float32([*np.arange(1, 5000) * np.pi / 2, 16367173 * 2.0**72])
    angles = np.concatenate([anything[np.isfinite(anything)], near_zeros])
    expected = exact(angles.astype(np.float64))
    errors = abs(np.asarray(jax.jit(ours)(angles), np.float64) - expected)
    assert (errors <= 0.51 * np.spacing(abs(expected).astype(np.float32))).all()
    special = np.float32([-0.0, np.inf, np.nan])
    with np.errstate(invalid="ignore"):
        assert str(ours(special).tolist()) == str(exact(special).tolist())


def test_a_list_of_constants_keeps_the_bits_of_its_stated_type():
    def constants(*_):
        return types.Constant([0.1], types.FLOAT64), types.Constant([2**40 + 1], types.INT64)

    assert [x.at(0).tolist() for x in run_ours(constants, [np.zeros(1)])] == [[0.1], [2**40 + 1]]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_each_step_of_a_formula_is_rounded(dtype):
    def formulas(x):
        return (x + 2.0**60) - 2.0**60, x * x - 0.5, x * 3.0 * 7.0, x * x + x

    data = np.random.default_rng(0).normal(size=99).astype(dtype)
    data[:4] = np.inf, -np.inf, np.nan, -0.0
    with np.errstate(invalid="ignore"):
        expected = formulas(data)
    outputs = run_ours(lambda _, x: formulas(x), [data])
    for output, wanted in zip(outputs, expected, strict=True):
        np.testing.assert_array_equal(output.at(0), wanted, strict=True)
