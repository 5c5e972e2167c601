"""What derives from an operator's one declaration."""

import inspect
import runpy
import traceback
import warnings
from pathlib import Path

import numpy as np
import pytest

import jax_dali
from jax_dali import DataNode, PerSample, fn, ops, schema, types
from jax_dali._tuning import OLD_NAMES, OPERATOR_TUNING

from support import assert_matches_dali, photo, pipeline

ROOT = Path(__file__).parents[1]
GENERATOR = runpy.run_path(str(ROOT / "scripts/generate.py"))
OPERATORS = GENERATOR["built_in"](hidden=True)
OURS_ALONE = {"random.key", "sample_info", "to_ragged", "valid"}


def find(module, path):
    for name in path.split("."):
        module = getattr(module, name)
    return module


@pytest.fixture(scope="module")
def dali():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return pytest.importorskip("nvidia.dali")


def test_generated_files_are_current():
    files = GENERATOR["files"]()
    stale = [path for path, text in files.items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "run scripts/generate.py"
    assert set((ROOT / "jax_dali/ops").glob("*.py")) <= set(files)


@pytest.mark.parametrize("operator", OPERATORS, ids=lambda operator: operator.name)
def test_an_operator_is_exported_and_documented(operator):
    function = find(fn, operator.name)
    assert schema.get(function) is schema.get(operator.name) is operator
    assert inspect.signature(function) == inspect.signature(operator.function)
    assert operator.doc
    assert [name for name, argument in operator.arguments.items() if not argument.doc] == []


def test_classes_have_dalis_names(dali):
    ours = {"random__Key", "SampleInfo", "ToRagged", "Valid"}
    assert ops.cpu_ops() - dali.ops.cpu_ops() == ours
    assert ops.mixed_ops() <= dali.ops.mixed_ops()
    assert "Resize" in ops.gpu_ops() and "readers__File" not in ops.gpu_ops()


def test_every_argument_of_dalis_is_declared_or_only_tunes(dali):
    missing = {}
    for operator in OPERATORS:
        if operator.name not in {*OURS_ALONE, "external_source"}:
            theirs = dali.backend.GetSchema(find(dali.fn, operator.name)._schema_name)
            names = set(theirs.GetArgumentNames()) - {
                *operator.arguments,
                *OPERATOR_TUNING,
                *OLD_NAMES,
            }
            missing.update({operator.name: names} if names else {})
    assert missing == {"resize": {"save_attrs"}}


def test_queries():
    resize, joining = schema.get("resize"), schema.get("cat")
    assert (resize.min_inputs, resize.max_inputs, joining.max_inputs) == (1, 1, None)
    assert schema.get("decoders.image_slice").max_inputs == 3
    assert resize.sequences and resize.volumes and resize.native and not joining.native
    filter_ = resize.arguments["interp_type"]
    assert (filter_.type, filter_.default) == ("DALIInterpType", types.INTERP_LINEAR)
    assert filter_.per_sample and not resize.arguments["dtype"].per_sample
    assert schema.get("resize_crop_mirror").arguments["size"].doc == resize.arguments["size"].doc
    assert "shapes" in set(schema.names(hidden=True)) - set(schema.names())
    assert "readers.file" in set(schema.names("cpu")) - set(schema.names("gpu"))
    with pytest.raises(KeyError, match="did you mean 'resize'"):
        schema.get("resise")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda x: fn.resize(size=4), "fn.resize: expected 1 input, but got 0"),
        (lambda x: fn.resize(x, (4, 4)), "but got 2; arguments are passed by name"),
        (lambda x: fn.cat(), "fn.cat: expected at least 1 input"),
        (lambda x: fn.resize(x, resize_shoter=4), "did you mean 'resize_shorter'"),
        (lambda x: ops.Resize(sise=4), "did you mean 'size'"),
        (lambda x: ops.Resize(x), "give the inputs to the instance"),
        (lambda x: fn.random_resized_crop(x), "the argument size is required"),
        (lambda x: fn.resize(DataNode(x, "ABC"), size=4), "expected a layout with H and W"),
        (lambda x: fn.decoders.image(x), r"uint8 vector, but got uint8\[4,5,3\]"),
        (lambda x: fn.flip(x, device="tpu"), "device must be one of"),
        (lambda x: fn.resize(x, size=4, antialias=fn.random.coin_flip()), "must be a constant"),
        (lambda x: fn.resize(x, size=types.BGR), "size must be numeric, but got a DALIImageType"),
        (lambda x: fn.flip("photo.jpg"), "expected an array, but got str"),
    ],
)
def test_a_mistake_is_reported_at_its_own_line(mistake, message):
    with pytest.raises((TypeError, ValueError), match=message) as caught:
        pipeline(lambda: mistake(photo(4, 5)))
    lines = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(caught.tb)]
    assert (__file__, mistake.__code__.co_firstlineno) in lines


def test_tuning_arguments_and_old_names_are_accepted():
    options = {"device": "gpu", "name": "x", "preserve": True, "output_dtype": types.FLOAT16}
    assert fn.crop_mirror_normalize(photo(4, 5), **options).dtype == np.float16


def test_a_users_operator_gets_the_same_checks():
    @jax_dali.operator(backends=("cpu",), hidden=True)
    def shift(value, /, *, by: PerSample[float] = 1.0, times: int = 1):
        return value + by * times

    assert shift(np.float32(1), by=2.0).tolist() == 3
    drawn, shifted = pipeline(lambda: (x := fn.random.uniform(), shift(0.0, by=x, times=2)))(0)
    np.testing.assert_array_equal(shifted, 2 * drawn)
    with pytest.raises(TypeError, match="shift: times must be a constant"):
        pipeline(lambda: shift(0.0, times=fn.random.coin_flip()))
    assert schema.get(shift).name not in schema.names("cpu")


def test_the_example_of_a_users_operator(capsys):
    runpy.run_path(str(ROOT / "examples/custom_operator.py"), run_name="__main__")
    assert "alone: [[  0  51 102 102  51   0]]" in capsys.readouterr().out


def test_a_declaration_must_tell_inputs_from_arguments():
    with pytest.raises(TypeError, match="is image an input or an argument"):
        jax_dali.operator(lambda image, white=255: white - image)


def test_a_list_of_nodes_gets_the_operator_one_by_one():
    def body(library, image, mask):
        return tuple(library.fn.flip([image, mask]))

    assert_matches_dali(body, [photo(3, 4)], [photo(5, 2, 1)], layout=["HWC", "HWC"])
