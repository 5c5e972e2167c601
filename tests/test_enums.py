import copy
import pickle

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import jax_dali
from jax_dali import BadSampleError, fn, types
from jax_dali.types import DALIDataType, DALIImageType, DALIInterpType

from support import run_ours

ENUMS = [DALIDataType, DALIImageType, DALIInterpType]


@pytest.mark.parametrize("enum", ENUMS)
def test_values_and_short_names_are_dalis(enum):
    theirs = pytest.importorskip("nvidia.dali").types
    members = getattr(theirs, enum.__name__).__members__
    expected = {name: int(x) for name, x in members.items() if not name.startswith("_")}
    assert {n: int(x) for n, x in enum.__members__.items() if n != "BFLOAT16"} == expected
    for name in expected:
        assert str(getattr(types, name)) == str(getattr(theirs, name))


def test_members_pass_through_transformations_without_retracing():
    traces = []

    @jax.jit
    def function(first, second):
        traces.append(first)
        chosen = jax.lax.cond(first == types.RGB, lambda: second, lambda: types.YCbCr)
        last, seen = jax.lax.scan(lambda now, _: (chosen, now), first, length=2)
        return last, seen, jax.vmap(lambda x: x != first)(seen)

    last, seen, changed = function(types.RGB, types.GRAY)
    assert (last, str(seen)) == (types.GRAY, "DALIImageType([RGB, GRAY])")
    assert changed.tolist() == [False, True]
    assert function(last, types.BGR)[0] == types.YCbCr
    assert len(traces) == 1


def test_members_are_equal_only_within_their_enum():
    assert types.RGB == DALIImageType(0) == DALIImageType(types.RGB) != types.BGR
    assert len({types.RGB, DALIImageType(0), types.UINT8, types.INTERP_NN, 0}) == 4


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_copying(clone):
    assert clone({types.FLOAT: types.GRAY}) == {types.FLOAT: types.GRAY}
    assert repr(clone(types.INTERP_NN)) == "DALIInterpType.INTERP_NN"


def test_enums_in_a_pipeline():
    @jax_dali.pipeline_def(batch_size=2)
    def pipeline():
        colors = types.Constant([types.GRAY, types.BGR])
        return {
            "promoted": types.INTERP_CUBIC,
            "copied": fn.copy([types.FLOAT, types.BOOL]),
            "indexed": colors[::-1],
            "filled": types.Constant(3, types.IMAGE_TYPE, shape=1),
            "from integers": fn.cast(np.uint8([0, 5]), dtype=types.INTERP_TYPE),
            "like": fn.cast_like(True, colors),
            "to integers": fn.cast(colors, dtype=types.INT8),
            "equal": colors == types.GRAY,
            "unequal": types.GRAY != colors,  # noqa: SIM300
        }

    batch = pipeline()(0)
    first = jax.tree.map(lambda x: x[0], batch)
    assert {name: str(value) for name, value in first.items()} == {
        "promoted": "DALIInterpType.INTERP_CUBIC",
        "copied": "DALIDataType([FLOAT, BOOL])",
        "indexed": "DALIImageType([BGR, GRAY])",
        "filled": "DALIImageType([YCbCr])",
        "from integers": "DALIInterpType([INTERP_NN, INTERP_GAUSSIAN])",
        "like": "DALIImageType.BGR",
        "to integers": "[2 1]",
        "equal": "[ True False]",
        "unequal": "[False  True]",
    }


def test_a_number_that_is_no_member_is_a_bad_sample():
    def body(_, x):
        return fn.cast(x - 9, dtype=types.IMAGE_TYPE)

    (colors,) = run_ours(body, [np.array([9, 13]), np.array([10])])
    assert (colors.dtype, colors.shape()) == (types.IMAGE_TYPE, [(2,), (1,)])
    with pytest.raises(BadSampleError, match="not a member of DALIImageType"):
        run_ours(body, [np.array([9, 9]), np.array([2**32 + 9])])


GRAY = types.Constant(types.GRAY)


@pytest.mark.parametrize(
    ("expression", "error", "text"),
    [
        (lambda: DALIImageType(5), ValueError, "5 is not a member of DALIImageType"),
        (lambda: types.Constant(5, types.IMAGE_TYPE), ValueError, "5 is not a member"),
        (lambda: fn.cast(5, dtype=types.IMAGE_TYPE), ValueError, "not a member"),
        (lambda: fn.cast(GRAY, dtype=types.FLOAT), TypeError, "only to and from integers"),
        (lambda: fn.cast(1.0, dtype=types.DATA_TYPE), TypeError, "only to and from integers"),
        (lambda: fn.cast(GRAY, dtype=types.DATA_TYPE), TypeError, "only to and from integers"),
        (lambda: types.Constant([types.RGB, 1]), TypeError, "cannot mix an enum"),
        (lambda: types.GRAY + 1, TypeError, "no arithmetic but == and !="),
        (lambda: np.ones(2) * types.GRAY, TypeError, "no arithmetic"),
        (lambda: jnp.ones(2) * types.GRAY, TypeError, "no arithmetic"),
        (lambda: GRAY < GRAY, TypeError, "no arithmetic"),
        (lambda: jax_dali.math.sqrt(types.GRAY), TypeError, "no arithmetic"),
        (lambda: fn.flip(GRAY), TypeError, "no arithmetic"),
        (lambda: fn.copy(GRAY) == 2, TypeError, "got a DALIImageType and a number"),
        (lambda: fn.copy(GRAY) != types.UINT32, TypeError, "compares members of one enum"),
        (lambda: np.asarray(types.GRAY), TypeError, "cannot become a plain array"),
        (lambda: np.asarray(GRAY), TypeError, "cannot become a plain array"),
        (lambda: jnp.asarray(GRAY), TypeError, "cannot become a plain array"),
        (
            lambda: jax.jit(lambda dtype: fn.cast(1, dtype=dtype))(types.FLOAT),
            TypeError,
            "fn.cast: dtype must be a constant",
        ),
        (
            lambda: jax.jit(lambda dtype: types.Constant(1, dtype))(types.FLOAT),
            TypeError,
            "expected one constant DALIDataType",
        ),
    ],
)
def test_errors(expression, error, text):
    with pytest.raises(error, match=text):
        expression()
