import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from jax_dali import BadSampleError, fn
from jax_dali.fn import transforms

from support import run_ours

POINTS = np.random.default_rng(0).uniform(-1, 1, (5, 3)).astype(np.float32)
IDENTITY = np.eye(2, 3, dtype=np.float32)
VECTOR = st.lists(st.integers(-9, 9), min_size=3, max_size=3).map(np.float32)


@jax.jit
def turned_and_moved(angle, axis, center, offset):
    turn = transforms.rotation(angle=angle, axis=axis, center=center)
    return fn.coord_transform(POINTS, MT=transforms.translation(turn, offset=offset))


@given(st.floats(-360, 360, width=32), VECTOR.filter(np.any), VECTOR, VECTOR)
def test_rotation_equals_scipy(angle, axis, center, offset):
    turn = Rotation.from_rotvec(angle * axis / np.linalg.norm(axis), degrees=True)
    expected = turn.apply(POINTS - center) + center + offset
    np.testing.assert_allclose(turned_and_moved(angle, axis, center, offset), expected, atol=2e-5)


def test_products_do_not_use_the_default_precision():
    matrix = np.random.default_rng(0).random((12, 12), np.float32)
    long = jax.jit(lambda x: fn.coord_transform(x, M=matrix))
    np.testing.assert_allclose(long(matrix), matrix.astype(float) @ matrix.T, rtol=1e-6)
    assert "precision = [HIGHEST, HIGHEST]" in long.lower(matrix).as_text()
    assert "dot_general" not in turned_and_moved.lower(1.0, *POINTS[:3]).as_text()


@pytest.mark.parametrize(
    ("operator", "inputs", "arguments", "message"),
    [
        (transforms.translation, [IDENTITY], {"offset": [1, 2, 3]}, "a 2D transform, but .* 3D"),
        (transforms.translation, [POINTS], {"offset": 1}, r"n rows and n \+ 1 columns"),
        (transforms.translation, [], {"offset": []}, "at least one dimension"),
        (
            transforms.scale,
            [],
            {"scale": [1, 2], "center": [1, 2, 3]},
            "one number or 2, but got 3",
        ),
        (transforms.scale, [], {"scale": [1, 2], "ndim": 3}, "one number or 3, but got 2"),
        (transforms.rotation, [], {"angle": [1, 2]}, "angle must be one number, but got 2"),
        (transforms.rotation, [], {"angle": 1, "axis": [0, 0, 0]}, "axis must be nonzero"),
        (transforms.rotation, [], {"angle": 1, "axis": [0, 1]}, "axis must be 3 numbers"),
        (transforms.shear, [], {}, "either shear or angles is required"),
        (transforms.shear, [], {"shear": [1, 2, 3]}, "2 numbers for 2D or 6 for 3D, but got 3"),
        (transforms.shear, [], {"angles": [0, 91]}, "angles must be from -90 to 90 degrees"),
        (transforms.combine, [IDENTITY, np.eye(3, 4)], {}, r"but have \[2, 3\]"),
        (fn.coord_flip, [POINTS], {"layout": "xy"}, "name each of the 3 coordinates"),
        (fn.coord_flip, [POINTS], {"layout": "xxy"}, "but got 'xxy'"),
        (fn.coord_flip, [np.int32([[1]])], {}, "expected floats"),
        (fn.coord_transform, [1.0], {}, "expected points"),
        (fn.coord_transform, [POINTS], {"MT": IDENTITY}, "MT must be a matrix of 4 columns"),
        (fn.coord_transform, [POINTS], {"T": [1, 2]}, "T must be one number or 3, but got 2"),
        (fn.coord_transform, [POINTS], {"T": 1, "MT": 1}, "T and MT exclude each other"),
    ],
)
def test_bad_arguments(operator, inputs, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        operator(*inputs, **arguments)


def test_numbers_of_frames_must_agree():
    def body(d, angles, factors):
        return transforms.rotation(transforms.scale(scale=factors, ndim=2), angle=angles)

    angles, factors = ([np.ones(n, np.float32) for n in sizes] for sizes in [(2, 3), (1, 2)])
    with pytest.raises(BadSampleError, match="the numbers of frames"):
        run_ours(body, angles, factors, layout=["F", "F"])


def test_an_argument_varies_in_size_only_by_frame():
    with pytest.raises(ValueError, match="offset must have the same size in every sample"):
        run_ours(lambda d, x: transforms.translation(offset=x), [POINTS[0], POINTS[0, :2]])
