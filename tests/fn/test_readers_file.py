import os
from pathlib import Path

import numpy as np
import pytest

import jax_dali
from jax_dali import fn
from jax_dali._errors import BadSampleError


def make(root, *names):
    """Each file holds its own name. A name that ends in a slash is an empty folder."""
    for name in names:
        path = root / name
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            path.write_bytes(os.fsencode(name))
    return str(root)


def read(count, library=jax_dali, steps=1, **options):
    """The names and labels in the first batches."""

    @library.pipeline_def(batch_size=count, num_threads=1, device_id=None)
    def pipeline():
        return tuple(library.fn.readers.file(**options))

    pipe, records = pipeline(), []
    for _ in range(steps):
        files, labels = pipe.run()
        assert labels.as_array().dtype == np.int32
        names = [os.fsdecode(files.at(i).tobytes()) for i in range(count)]
        records += zip(names, labels.as_array().reshape(count).tolist(), strict=True)
    return records


@pytest.fixture(scope="module")
def dali():
    return pytest.importorskip("nvidia.dali")


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    names = "b/2.jpg b/10.JPG B/x.png a/ 10/a.jpg 9/a.wav c/notes.txt é/猫.jpg".split()
    odd = ["two words/a b.jpeg", os.fsdecode(b"\xff/\xfe.jpg"), "\U0001f600/[1].jpg"]
    return make(tmp_path_factory.mktemp("classes"), *names, *odd)


@pytest.fixture(scope="module")
def digits(tmp_path_factory):
    names = list("0123456789")
    return {"file_root": make(tmp_path_factory.mktemp("digits"), *names), "files": names}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"file_filters": ["*.jpg", "*.txt"], "case_sensitive_filter": True},
        {"file_filters": "[^2].*"},
        {"dir_filters": ["b", "1?"]},
    ],
)
def test_class_folders(dali, classes, options):
    assert read(12, file_root=classes, **options) == read(12, dali, file_root=classes, **options)


@pytest.mark.parametrize("labels", [None, [-1, 5, 5, 2**31 - 1]])
def test_files_and_labels(dali, digits, labels):
    options = {**digits, "files": ["3", "1", "3", "0"], "labels": labels}
    assert read(6, **options) == read(6, dali, **options)


def test_file_list(dali, digits, tmp_path):
    make(tmp_path, "1", "2", "a b/c d")
    (tmp_path / "list").write_bytes(b"1 4\n2\t5\r\n\n1   6  \na b/c d 7")
    beside = {"file_list": str(tmp_path / "list")}
    assert read(5, **beside) == read(5, dali, **beside)
    rooted = {**beside, "file_root": digits["file_root"]}
    assert read(3, **rooted) == [("1", 4), ("2", 5), ("1", 6)]


@pytest.mark.parametrize("pad_last_batch", [False, True])
@pytest.mark.parametrize(
    "shard",
    [
        {},
        {"num_shards": 3, "shard_id": 1},
        {"num_shards": 3, "shard_id": 0, "stick_to_shard": True},
        {"num_shards": 3, "shard_id": 2, "stick_to_shard": True},
    ],
)
def test_shards_and_padding(dali, digits, shard, pad_last_batch):
    options = {**digits, **shard, "pad_last_batch": pad_last_batch, "steps": 9}
    assert read(3, **options) == read(3, dali, **options)


@pytest.mark.parametrize("shuffle", ["random_shuffle", "shuffle_after_epoch"])
def test_shuffled_shards_share_out_each_epoch_afresh(digits, shuffle):
    options = {**digits, shuffle: True, "num_shards": 2, "steps": 2}
    first, second = (read(5, shard_id=shard, **options) for shard in (0, 1))
    epochs = first[:5] + second[:5], second[5:] + first[5:]
    assert epochs[0] != epochs[1]
    assert sorted(epochs[0]) == sorted(epochs[1]) == [(str(n), n) for n in range(10)]


def test_the_first_shuffled_batch_holds_every_class():
    @jax_dali.pipeline_def(batch_size=256)
    def labels():
        files = {"files": [f"{n}.jpg" for n in range(20_000)], "labels": np.arange(20_000) // 1000}
        return fn.readers.file(**files, random_shuffle=True)[1]

    assert len(np.unique(labels()(0))) == 20


def test_a_flat_folder_is_one_class(tmp_path):
    make(tmp_path, "b.jpg", "a.png", "notes.txt", "empty/")
    assert read(3, file_root=tmp_path) == [("a.png", 0), ("b.jpg", 0), ("a.png", 0)]


def test_nested_files_are_read_and_hidden_ones_are_not(tmp_path):
    make(tmp_path, "a/z.jpg", "a/day 1/x.jpg", "b/y.jpg")
    make(tmp_path, ".git/1.jpg", "a/._z.jpg", "a/.cache/1.jpg", "__MACOSX/a/1.jpg")
    expected = [("a/z.jpg", 0), ("a/day 1/x.jpg", 0), ("b/y.jpg", 1)]
    assert read(6, file_root=tmp_path) == expected * 2


def test_images_beside_class_folders_are_left_out_with_a_warning(dali, tmp_path):
    root = make(tmp_path, "preview.jpg", "a/1.jpg", "b/2.jpg")
    with pytest.warns(UserWarning, match=r"1 file.*preview\.jpg.*no label"):
        assert read(4, file_root=root) == read(4, dali, file_root=root)


def test_images_that_the_default_filters_omit_get_a_warning(tmp_path):
    make(tmp_path, "a/1.jpg", "a/2.HEIC", "a/3.gif", "a/labels.csv")
    with pytest.warns(UserWarning, match="2 file.*default file_filters"):
        assert read(2, file_root=tmp_path) == [("a/1.jpg", 0)] * 2
    assert read(1, file_root=tmp_path, file_filters="*.gif") == [("a/3.gif", 0)]


def test_links(tmp_path):
    make(tmp_path, "store/1.jpg", "root/")
    (tmp_path / "root" / "a").symlink_to(tmp_path / "store")
    assert read(1, file_root=tmp_path / "root") == [("store/1.jpg", 0)]
    (tmp_path / "store" / "2.jpg").symlink_to("gone")
    with pytest.raises(BadSampleError, match=r"a/2\.jpg: cannot open"):
        read(2, file_root=tmp_path / "root")
    (tmp_path / "store" / "loop").symlink_to(tmp_path / "root")
    with pytest.raises(ValueError, match="links to a folder that contains it"):
        read(1, file_root=tmp_path / "root")


def test_paths_of_any_type_and_a_later_change_of_directory(digits, monkeypatch):
    root = Path(digits["file_root"])
    monkeypatch.chdir(root)
    files = [root / "1", b"2", np.str_("3")]
    pipe = jax_dali.pipeline_def(lambda: fn.readers.file(files=files)[0], batch_size=3)()
    monkeypatch.chdir("/")
    assert pipe.run()[0].as_array().tobytes() == b"123"


def test_a_list_may_have_a_byte_order_mark_and_negative_labels(digits, tmp_path):
    (tmp_path / "list").write_text("7 -1\r\n", encoding="utf-8-sig")
    assert read(1, file_root=digits["file_root"], file_list=tmp_path / "list") == [("7", -1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.jpg 1\n".encode("utf-16"), "is UTF-16 .* save it as UTF-8"),
        ("猫.jpg 1\n".encode("utf-16-be"), "is UTF-16 .* save it as UTF-8"),
        (b"file label\na.jpg 1\n", "line 1: expected a file name.*'file label'"),
        (b"a.jpg 1\nb.jpg,2\n", "line 2: expected a file name"),
        (b"a.jpg 1.5\n", "line 1: expected .* an integer label"),
        (b"a.jpg 4294967296\n", "fit in 32 bits"),
        (b"\n", "lists no files"),
    ],
)
def test_bad_lists(tmp_path, text, message):
    (tmp_path / "list").write_bytes(text)
    with pytest.raises(ValueError, match=message):
        read(1, file_list=tmp_path / "list")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"file_root": None, "files": None}, "give file_root, files or file_list"),
        ({"files": None}, "no file in .* matches file_filters"),
        ({"files": None, "labels": [1]}, "labels needs files"),
        ({"file_list": "list"}, "files and file_list exclude each other"),
        ({"files": []}, "files is empty"),
        ({"files": {"1", "2"}}, r"use sorted\(files\)"),
        ({"labels": [1, 2]}, "10 files, but 2 labels"),
        ({"labels": [0.5] * 10}, "labels must be integers"),
        ({"shard_id": 3, "num_shards": 3}, "shard_id must be from 0 to num_shards - 1"),
        ({"num_shards": 11}, "10 samples cannot fill num_shards=11"),
        ({"num_shards": 2.5}, "num_shards must be an integer"),
        ({"shuffle_after_epoch": True, "random_shuffle": True}, "excludes random_shuffle"),
    ],
)
def test_bad_arguments(digits, options, message):
    with pytest.raises((TypeError, ValueError), match=f"fn.readers.file: .*{message}"):
        read(1, **{**digits, **options})


def test_dir_filters_that_match_nothing_do_not_fall_back_to_loose_files(tmp_path):
    with pytest.raises(ValueError, match=r"no folder in .* matches dir_filters='dog'"):
        read(1, file_root=make(tmp_path, "preview.jpg", "cat/1.jpg"), dir_filters="dog")
