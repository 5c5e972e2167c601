"""One table of operators, through one set of checks."""

import string

import jax
import numpy as np
import pytest

import jax_dali
from jax_dali import DataNode, fn
from jax_dali._task import Work

from cases import IMAGE, all_cases
from support import (
    assert_matches_dali,
    assert_same,
    pipeline,
    pipeline_of,
    run_dali,
    run_ours,
    samples,
    within_one_level,
)

CASES = all_cases()


def named(cases):
    return [pytest.param(case, id=case.operator) for case in cases]


def extents_within(low, high):
    drawn = np.random.default_rng(low).integers(low, high, 52, endpoint=True)
    return dict(zip(string.ascii_letters, drawn.tolist(), strict=True))


def batches(inputs, extents):
    """A batch for each input, with a sample for each choice of the free extents."""
    rng = np.random.default_rng(0)
    return [[each.draw(rng, sample) for sample in extents] for each in inputs]


def fixed_batches(inputs, least):
    return batches(inputs, [extents_within(least + 3, least + 7)] * 3)


def check(case, inputs, data):
    options = {
        "layout": [each.layout for each in inputs],
        "batch_size": len(data[0]) if data else 3,
    }
    if case.reference is None:
        return assert_matches_dali(case.body, *data, compare=case.compare, **options)
    outputs = map(samples, run_ours(case.body, *data, **options))
    for index, actual in enumerate(zip(*outputs, strict=True)):
        expected = case.reference(*(batch[index] for batch in data))
        for pair in zip(
            actual, expected if isinstance(expected, tuple) else [expected], strict=True
        ):
            assert pair[0].shape == pair[1].shape
            case.compare(*pair)


def has_free_extent(case):
    return any(isinstance(extent, str) for each in case.inputs for extent in each.shape)


@pytest.mark.parametrize("case", named(CASES))
def test_fixed_size(case):
    check(case, case.inputs, fixed_batches(case.inputs, case.smallest))


@pytest.mark.parametrize("case", named(filter(has_free_extent, CASES)))
def test_ragged_with_an_empty_and_a_one_element_sample(case):
    least = case.smallest
    sizes = [
        (least + 2, least + 6),
        (least, least),
        (least + 7, least + 12),
        (least or 1, least or 1),
    ]
    check(case, case.inputs, batches(case.inputs, [extents_within(*size) for size in sizes]))


@pytest.mark.parametrize("case", named(x for x in CASES if x.alone and x.inputs))
def test_alone_under_jit_and_vmap(case):
    data = fixed_batches(case.inputs, case.smallest)
    layouts = [each.layout for each in case.inputs]

    def alone(*arrays):
        results = case.body(jax_dali, *map(DataNode, arrays, layouts))
        return [x.array() for x in (results if isinstance(results, tuple) else [results])]

    arrays = [np.stack(batch) for batch in data]
    mapped = jax.jit(jax.vmap(alone))(*arrays)
    for actual, expected in zip(mapped, run_ours(case.body, *data, layout=layouts), strict=True):
        expected = expected.as_array()
        assert actual.dtype == jax.dtypes.canonicalize_dtype(expected.dtype)
        assert actual.shape == expected.shape
        case.compare(np.asarray(actual), expected.astype(actual.dtype))


def claims(trait):
    names = jax_dali.schema.names(hidden=True)
    return [x.name for x in map(jax_dali.schema.get, names) if x.is_built_in and trait(x)]


def cases_of(name):
    cases = [case for case in CASES if case.operator == name]
    assert cases, f"{name} has no case in tests/cases"
    return cases


def check_extra_axis(name, axis):
    if any(axis in each.layout for case in cases_of(name) for each in case.inputs):
        return  # The checks above ran that case.
    case = cases_of(name)[0]
    inputs = [each.after(axis) for each in case.inputs]
    assert inputs != list(case.inputs), f"{name} has no case whose input has a layout"
    check(case, inputs, fixed_batches(inputs, case.smallest))


@pytest.mark.parametrize("name", claims(lambda schema: schema.sequences))
def test_claimed_sequences(name):
    check_extra_axis(name, "F")


@pytest.mark.parametrize("name", claims(lambda schema: schema.volumes))
def test_claimed_volumes(name):
    check_extra_axis(name, "D")


@pytest.mark.parametrize("name", claims(lambda schema: "gpu" in schema.backends))
def test_claimed_gpu_runs_in_the_device_stage(name):
    case = cases_of(name)[0]
    data = fixed_batches(case.inputs, case.smallest)
    options = {"layout": [each.layout for each in case.inputs], "batch_size": 3}
    pipe = pipeline_of(jax_dali, case.body, *data, **options)
    host, _ = pipe.program.traced.graph.split(device_runs_kernels=True)
    assert all(step.action.supply for step in host.steps)
    with jax.default_device(jax.devices("cpu")[1]):
        on_device = pipe(0)
    for actual, expected in zip(*map(jax.tree.leaves, (on_device, pipe(0))), strict=True):
        assert actual.devices() == {jax.devices("cpu")[1]}
        np.testing.assert_array_equal(actual, expected)


READING = {
    "readers.file": lambda jpeg: fn.to_ragged(jpeg, max_shape=[1 << 16]),
    "peek_image_shape": fn.peek_image_shape,
}
DECODING = {
    "decoders.image": {},
    "decoders.image_crop": {"crop": (9, 9)},
    "decoders.image_random_crop": {},
    "decoders.image_slice": {"shape": (9, 9)},
}


def reading(name, photos):
    def body():
        jpeg, _ = fn.readers.file(file_root=photos)
        if name in READING:
            return READING[name](jpeg)
        decode = getattr(fn.decoders, name.removeprefix("decoders."))
        return fn.to_ragged(decode(jpeg, device="mixed", **DECODING[name]), max_shape=(130, 130, 3))

    return pipeline(body)


@pytest.mark.parametrize("name", claims(lambda schema: "mixed" in schema.backends))
def test_claimed_mixed_hands_its_result_to_the_device(name, photos):
    pipe = reading(name, photos)
    with jax.default_device(jax.devices("cpu")[1]):
        on_device = pipe(0)
    assert on_device.data.devices() == {jax.devices("cpu")[1]} and on_device.data.any()
    assert_same(on_device, pipe(0))


@pytest.mark.parametrize("name", claims(lambda schema: schema.native))
def test_claimed_native_has_a_native_task(name, photos):
    if name in READING or name in DECODING:
        pipe = reading(name, photos)
    else:
        case = cases_of(name)[0]
        layouts = [each.layout for each in case.inputs]
        data = fixed_batches(case.inputs, case.smallest)
        pipe = pipeline_of(jax_dali, case.body, *data, layout=layouts, batch_size=3)
    assert any(x.work is not Work.JNP and not x.supply for x in pipe.program.traced.tasks)


def test_resize_crop_mirror_flips_a_sequence_as_dalis_separate_operators_do():
    def fused(d, x):
        return d.fn.resize_crop_mirror(x, resize_shorter=8, crop=(4, 4), mirror=3)

    def separate(d, x):
        return d.fn.flip(d.fn.crop(d.fn.resize(x, resize_shorter=8), crop=(4, 4)), vertical=1)

    (clips,) = fixed_batches([IMAGE.after("F")], 1)
    (actual,), (expected,) = (
        run_ours(fused, clips, layout="FHWC"),
        run_dali(separate, clips, layout="FHWC"),
    )
    within_one_level(actual.as_array(), expected.as_array())
