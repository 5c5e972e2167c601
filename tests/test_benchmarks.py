"""The benchmarks run, and their checks work. Nothing here depends on a timing."""

import importlib
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import jax_dali

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks need Linux")


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return importlib.import_module


def run(script, *arguments):
    path = os.pathsep.join([str(BENCHMARKS), str(Path(jax_dali.__file__).parents[1])])
    command = [sys.executable, BENCHMARKS / script, *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": path}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def first_batch(load, form, files, train):
    job = load("loaders").Job(train, files, batch_size=4)
    return load("measure").measure("ours", form, job, count=1)


def test_end_to_end_prints_its_tables(photos):
    sizes = "--rounds 1 --batch-size 2 --batches 2 --epochs 2 --memory-epochs 1".split()
    output = run("end_to_end.py", "--data", photos, "--loaders", "iterator", "DALI", *sizes)
    for title in ("iterator, first epoch", "iterator, later epochs", "DALI CPU, threads"):
        assert len(re.findall(rf"{title} \| [\d,]+ \| .* \| [\d.]+x \|", output)) == 2
    assert "| and one of 50 MP |" in output


def test_our_loaders_give_the_same_batch(load, photos):
    files = sorted(map(str, photos.glob("*/*")))
    forms = [form for x in load("loaders").LOADERS if x.is_ours for form in x.forms]
    first, *others = (first_batch(load, form, files, train=True) for form in forms)
    assert others
    for other in others:
        np.testing.assert_array_equal(other.images, first.images)
        np.testing.assert_array_equal(other.labels, first.labels)


def test_the_reference_accepts_only_the_eval_job(load, photos):
    reference, files = load("reference"), sorted(map(str, photos.glob("*/*")))[:4]
    images = first_batch(load, "eager", files, train=False).images
    assert reference.error(images, files) < 1
    for wrong in (images[:, :, ::-1], images[..., ::-1], np.roll(images, 4, axis=1), images * 1.1):
        assert reference.error(wrong, files) > reference.TOLERANCE


def test_copies_differ_in_their_bytes_but_not_their_pixels(load, photos, tmp_path):
    original = photos / "0" / "00.jpg"
    copies = load("end_to_end").distinct_copies([original], 3, tmp_path)
    contents = {Path(file).read_bytes() for file in [original, *copies]}
    assert len(contents) == 4
    assert len({Image.open(io.BytesIO(content)).tobytes() for content in contents}) == 1


def test_operators_prints_the_chosen_rows():
    names = ["random_resized_crop", "decoders.image JPEG", "random.uniform"]
    output = run("operators.py", *names, "--sizes", 32, "--rounds", 1, "--seconds", 0)
    assert set(names) <= set(re.findall(r"^\| (.+?) \| 32 \|", output, re.MULTILINE))
    assert "flip" not in output
    assert re.search(r"^\| Images, ragged \| With the feeds \| 1 \| [\d.]+x \|", output, re.M)


def test_ragged_samples_differ_only_in_their_outer_extents(load):
    rows = load("rows")
    shapes = np.array([x.shape for x in rows.cut_unevenly(rows.images(20, 200))])
    assert (shapes.min(0).tolist(), shapes.max(0).tolist()) == ([12, 12, 3], [20, 20, 3])
