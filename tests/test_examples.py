import importlib
import re
import sys
from pathlib import Path

import pytest
from PIL import Image

from support import photo

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def train(monkeypatch, capsys):
    """Runs examples/train.py with some arguments, and returns what it printed."""
    monkeypatch.syspath_prepend(EXAMPLES)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["train.py", *map(str, arguments)])
        importlib.import_module("train").main()
        return capsys.readouterr().out

    return run


def accuracies(output):
    return [float(x) for x in re.findall(r"held-out accuracy +([\d.]+)%", output)]


def make_files(root, *names):
    for seed, name in enumerate(names):
        (root / name).parent.mkdir(exist_ok=True)
        Image.fromarray(photo(40, 50, seed=seed)).save(root / name, "JPEG")


def test_held_out_accuracy_rises(train):
    output = train("--steps", 200)
    first, *_, last = accuracies(output)
    assert first < 30
    assert last > 50
    assert "images/s" in output


def test_one_file_in_each_class_trains_and_explains_its_score(train, tmp_path):
    make_files(tmp_path, "a/1.JPEG", "b/1.jpg", "c/1.jpg", "c/._1.jpg", ".cache/1.jpg")
    output = train("--data", tmp_path, "--steps", 2)
    assert "3 classes, 2 training images, 1 held out" in output
    assert "no training image" in output
    assert len(accuracies(output)) == 2


@pytest.mark.parametrize(
    ("names", "folder", "message"),
    [
        ([], "absent", "absent is not a folder"),
        (["1.jpg", "2.jpg"], "", "at least 2 class folders .* but has 0"),
        (["a/1.jpg", "b/notes.txt"], "", "at least 2 class folders .* but has 1"),
    ],
)
def test_a_bad_folder_is_explained(train, tmp_path, capsys, names, folder, message):
    make_files(tmp_path, *names)
    with pytest.raises(SystemExit):
        train("--data", tmp_path / folder)
    assert re.search(message, capsys.readouterr().err)
