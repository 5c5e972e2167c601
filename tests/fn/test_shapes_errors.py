"""What the operators that move elements refuse: at the user's line, or as a bad sample."""

import re

import numpy as np
import pytest

from jax_dali import BadSampleError, DataNode, fn, pipeline_def, types

X = DataNode(np.zeros((4, 6, 3), np.uint8), "HWC")
PLAIN = np.ones((4, 6), np.float32)
ENUMS = [types.RGB, types.BGR]

REFUSED = [
    (lambda: fn.cat(X, PLAIN), "one type and number of axes, but got uint8[4,6,3] HWC, float32"),
    (lambda: fn.cat(PLAIN, PLAIN.T), "match except along axis 0, but got [4, 6], [6, 4]"),
    (lambda: fn.cat(X, axis=3), "axis=3 is out of range for a result of 3 axes"),
    (lambda: fn.cat(X, axis=0, axis_name="H"), "axis and axis_name exclude each other"),
    (lambda: fn.cat(X, axis_name="HW"), "axis_name='HW' is not an axis of the layout 'HWC'"),
    (lambda: fn.stack(PLAIN, PLAIN.T), "the shapes must match, but got [4, 6], [6, 4]"),
    (lambda: fn.stack(PLAIN, axis_name="C"), "axis_name needs inputs of one layout"),
    (lambda: fn.stack(X, axis_name="AB"), "axis_name must be one letter"),
    (lambda: fn.reshape(X), "nothing is to change"),
    (lambda: fn.reshape(X, shape=[5, -1]), "of uint8[4, 6, 3] do not fill uint8[5, -1]"),
    (lambda: fn.reshape(X, shape=[-1, -1]), "only one extent may be negative"),
    (lambda: fn.reshape(X, shape=[7.5, -1]), "shape must hold integers that fit in int32"),
    (lambda: fn.reshape(X, shape=72, rel_shape=-1), "shape and rel_shape exclude each other"),
    (lambda: fn.reshape(X, rel_shape=[1] * 4), "add axes with src_dims"),
    (lambda: fn.reshape(X, rel_shape=[np.nan]), "rel_shape must be finite"),
    (lambda: fn.reshape(X, rel_shape=[1], src_dims=[0, 1]), "but src_dims has 2"),
    (lambda: fn.reshape(X, src_dims=[0, 1, 3]), "src_dims must be from -1 to 2"),
    (lambda: fn.reshape(X, layout="HW"), "layout must name the result's 3 axes, but got 'HW'"),
    (lambda: fn.reinterpret(X, dtype=types.INT16), "of uint8[4, 6, 3] do not fill int16"),
    (lambda: fn.reinterpret(np.int32(1), dtype=types.UINT8), "of int32[] do not fill uint8[]"),
    (lambda: fn.squeeze(X), "give the axes to remove"),
    (lambda: fn.squeeze(X, axis_names="C"), "the axes [2] of [4, 6, 3] must have the extent 1"),
    (lambda: fn.expand_dims(X, axes=4), "the axes [4] are out of range"),
    (lambda: fn.expand_dims(X, axes=0, new_axis_names="AB"), "must name 1 axes"),
    (lambda: fn.expand_dims(PLAIN, axes=0, new_axis_names="F"), "needs an input with a layout"),
    (lambda: fn.transpose(X, perm=[0, 1, 1]), "perm must list each axis"),
    (lambda: fn.transpose(X, output_layout="HW"), "output_layout must name the result's 3 axes"),
    (lambda: fn.slice(X), "give the anchor and the shape"),
    (lambda: fn.slice(PLAIN, start=2, shape=3, axes=0), "[2, 0] of shape [3, 6] is out of bounds"),
    (lambda: fn.slice(PLAIN, start=5, axes=0), "the slice ends before it starts"),
    (lambda: fn.slice(X, start=0, out_of_bounds_policy="mirror"), "must be one of 'error'"),
    (lambda: fn.slice(ENUMS, end=3, axes=0, out_of_bounds_policy="pad"), "cannot be padded"),
    (lambda: fn.slice(PLAIN[:0], end=1, out_of_bounds_policy="edge"), "no border to repeat"),
    (
        lambda: fn.slice(X, start=-1, out_of_bounds_policy="pad", fill_values=[1, 2]),
        "fill_values has 2 values, which is not the slice's number of channels",
    ),
    (
        lambda: fn.slice(PLAIN, start=-1, out_of_bounds_policy="pad", fill_values=[1, 2]),
        "has no channel axis",
    ),
    (lambda: fn.pad(X, align=0), "align must be positive"),
    (lambda: fn.pad(X, shape=[1, 2]), "shape must have 3 numbers or one, but has 2"),
    (lambda: fn.pad(X, fill_value=[1, 2]), "fill_value must be one number"),
    (lambda: fn.pad(ENUMS), "is an enum"),
    (lambda: fn.zeros(shape=[2, -1]), "shape must not be negative, but got [2, -1]"),
    (lambda: fn.full(PLAIN, shape=[4, 3]), "of shape [4, 6] does not broadcast to [4, 3]"),
    (lambda: fn.full(PLAIN), "of shape [4, 6] does not broadcast to []"),
    (lambda: fn.full_like(X, types.RGB), "cannot fill uint8[4,6,3]"),
    (lambda: fn.element_extract(X, element_map=0), "expected a sequence, whose first axis is F"),
    (lambda: fn.element_extract(PLAIN, element_map=-1), "must list indices from 0 up"),
    (lambda: fn.element_extract(PLAIN, element_map=4), "index 4, but the sequence [4, 6] is too"),
    (lambda: fn.sequence_rearrange(PLAIN, new_order=[0, 4]), "new_order has the index 4"),
    (lambda: fn.sequence_rearrange(PLAIN, new_order=[]), "must list indices from 0 up"),
    (lambda: fn.sequence_rearrange(PLAIN, new_order=X), "must be a vector of integers"),
    (lambda: fn.per_frame(X), "pass replace=True"),
    (lambda: fn.per_frame(1.0), "a scalar cannot be a sequence"),
]


@pytest.mark.parametrize(("call", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_an_error_comes_while_the_body_is_traced(call, message):
    with pytest.raises((TypeError, ValueError), match=r"^fn\.\w+: .*" + re.escape(message)):
        pipeline_def(call, batch_size=1)().build()


# Each takes a 2 x n matrix and a number. It accepts n = 2 with 1, but not its own pair.
FAULTS = [
    (lambda x, k: fn.cat(x, PLAIN[:, :2]), 3, 1, "must match except along axis 0"),
    (lambda x, k: fn.stack(x, fn.transpose(x)), 3, 1, "the shapes must match"),
    (lambda x, k: fn.reshape(x, shape=[4 * k, -1]), 3, 1, "do not fill"),
    (lambda x, k: fn.squeeze(fn.reshape(x, shape=[4, -1]), axes=1), 4, 1, "have the extent 1"),
    (lambda x, k: fn.slice(x, start=k, shape=1, axes=1), 2, 2, "is out of bounds"),
    (lambda x, k: fn.slice(x, start=1, end=k, axes=1), 2, 0, "ends before it starts"),
    (lambda x, k: fn.pad(x, align=k), 2, 0, "align must be positive"),
    (lambda x, k: fn.pad(x, axes=k), 2, 2, "axes must be distinct, and from -2 to 1"),
    (lambda x, k: fn.ones(shape=k), 2, -1, "shape must not be negative"),
    (lambda x, k: fn.full(x, shape=[2, 2]), 3, 1, "does not broadcast"),
    (lambda x, k: fn.element_extract(fn.transpose(x), element_map=1), 1, 1, "is too short"),
    (lambda x, k: fn.sequence_rearrange(x, new_order=k), 2, 2, "that is not a frame's"),
]


@pytest.mark.parametrize(("call", "width", "number", "message"), FAULTS, ids=[x[3] for x in FAULTS])
def test_a_fault_in_the_data_fails_only_its_batch(call, width, number, message):
    def source(step):
        n, k = (width, number) if step == 0 else (2, 1)
        return [np.ones((2, n), np.float32)], np.int32([k])

    @pipeline_def(batch_size=1)
    def pipeline():
        return call(*fn.external_source(source, 2, sample_shape=[(2, None), ()]))

    pipe = pipeline()
    with pytest.raises(BadSampleError, match=re.escape(message)):
        pipe.run()
    assert pipe.run()[0].at(0).all()
