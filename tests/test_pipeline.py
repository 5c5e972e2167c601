import gc
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from PIL import Image

import jax_dali
from jax_dali import BadSampleError, fn, pipeline_def, types

from support import assert_same, compilations, joined, numbered, pipeline, samples, thumbnails


@pytest.fixture(scope="module")
def pipe(photos):
    return pipeline(lambda: thumbnails(photos, random_shuffle=True))


def test_a_step_is_a_pure_function(pipe):
    first = pipe(5)
    assert not np.array_equal(pipe(6)["image"], first["image"])
    assert_same(pipe(np.int32(5)), first)
    assert_same(pipe(jnp.int32(5)), first)


def test_jit_scan_vmap_and_run_agree_with_eager_calls(pipe):
    expected = [pipe(step) for step in range(4)]
    stacked = jax.tree.map(lambda *parts: np.stack(parts), *expected)
    assert_same(jax.jit(pipe)(3), expected[3])
    assert_same(jax.jit(lambda: pipe(3))(), expected[3])
    assert_same(jax.lax.scan(lambda _, step: (None, pipe(step)), None, jnp.arange(4))[1], stacked)
    assert_same(jax.vmap(pipe)(jnp.arange(4)), stacked)
    for batch in expected:
        assert_same({name: x.as_array() for name, x in pipe.run().items()}, batch)


@pytest.mark.parametrize(("batch_size", "threads"), [(1, 1), (3, 2), (24, 5)])
def test_samples_depend_on_neither_batch_size_nor_threads(pipe, photos, batch_size, threads):
    other = pipeline(
        lambda: thumbnails(photos, random_shuffle=True), batch_size, num_threads=threads
    )
    assert_same(joined(map(other, range(24 // batch_size))), joined(map(pipe, range(6))))


def test_samples_do_not_depend_on_64_bit_mode(pipe, photos):
    with jax.enable_x64(True):
        wide = pipeline(lambda: thumbnails(photos, random_shuffle=True))
        results = wide(2), jax.jit(wide)(2), pipe(2)
    for result in results:
        assert_same(result, pipe(2))


def test_the_device_stage_gets_bytes_and_gives_the_same_result(pipe):
    host, device = pipe.program.traced.graph.split(device_runs_kernels=True)
    assert "resize" in [str(step.action) for step in host.steps]
    assert {"normalize", "flip"} <= {str(step.action) for step in device.steps}
    other = jax.devices("cpu")[1]
    with jax.default_device(other):
        batch = pipe(1)
    assert_same(batch, pipe(1))
    assert all(x.devices() == {other} and not x.committed for x in batch.values())


def test_without_kernels_on_the_device_all_native_work_stays_on_the_host(pipe):
    _, device = pipe.program.traced.graph.split(device_runs_kernels=False)
    assert not {"resize", "normalize", "flip"} & {str(step.action) for step in device.steps}


def test_later_steps_compile_nothing(pipe):
    pipe(0)
    with compilations() as compiled:
        for step in (1, 7, 2**31 - 1, -3):
            pipe(step)
    assert not compiled


def test_threads_may_share_a_pipeline(pipe):
    with ThreadPoolExecutor(4) as threads:
        assert_same(list(threads.map(pipe, range(16))), list(map(pipe, range(16))))


def test_a_compiled_program_keeps_its_data_set_alive(photos):
    pipe = pipeline(lambda: thumbnails(photos, seed=99))
    expected = pipe(1)
    compiled = jax.jit(pipe).lower(0).compile()
    del pipe
    jax.clear_caches()
    gc.collect()
    assert_same(compiled(1), expected)


def test_the_program_holds_no_table_and_is_the_same_for_equal_data():
    def text():
        return jax.jit(pipeline(lambda: numbered(100_000, random_shuffle=True))).lower(0).as_text()

    assert len(text()) < 50_000
    assert text() == text()


def test_the_body_is_called_once():
    calls = []
    pipe = pipeline(lambda: calls.append(1) or fn.random.uniform())
    pipe(0), jax.jit(pipe)(0), pipe.run(), next(jax_dali.iterator(pipe))
    assert calls == [1]


def test_options_override_the_decorator_and_reach_the_body():
    @pipeline_def(batch_size=2, seed=1, device_id=0, prefetch_queue_depth=3)
    def constant(value, batch_size=2):
        return value * batch_size

    assert constant(5)(0).tolist() == [10, 10]
    assert constant(value=5, batch_size=3, exec_async=False)(0).tolist() == [15] * 3


def test_run_returns_a_tuple_with_dalis_types(photos):
    def body():
        return fn.peek_image_shape(fn.readers.file(file_root=photos)[0])

    (shapes,) = pipeline(body).run()
    assert shapes.dtype == types.INT64
    assert shapes.as_array().dtype == np.int64
    assert pipeline(body)(0).dtype == np.int32
    assert shapes.at(0).tolist() == [70, 130, 3]


def test_an_integer_that_does_not_fit_32_bits_is_an_error():
    pipe = pipeline(lambda: fn.external_source(lambda step: np.full(4, step << 40)))
    assert pipe(0).tolist() == [0] * 4
    with pytest.raises(BadSampleError, match="does not fit in int32"):
        pipe(1)
    assert [pipe.run()[0].at(0) for _ in range(2)] == [0, 1 << 40]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "batch_size must be an integer from 1 to 16777216, but got none"),
        ({"batch_size": 0}, "but got 0"),
        ({"batch_size": 2, "num_threads": 0}, "num_threads"),
        ({"batch_size": 2, "sead": 1}, "did you mean 'seed'"),
        ({"batch_size": 2, "seed": 1.5}, "seed must be an integer"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        pipeline_def(lambda: 1, **options)()


def test_bad_steps(pipe):
    with pytest.raises(ValueError, match="int32"):
        pipe(2**31)
    with pytest.raises(TypeError, match="integer"):
        pipe(1.5)
    with pytest.raises(TypeError, match="integer scalar"):
        jax.jit(pipe)(1.5)


def test_a_python_if_points_to_cond():
    with pytest.raises(TypeError, match=r"jax_dali\.cond"):
        pipeline(lambda: 1 if fn.random.coin_flip() else 2, enable_conditionals=True)


DAMAGE = {
    "No such file": os.remove,
    "empty": lambda path: os.truncate(path, 0),
    "truncated": lambda path: os.truncate(path, os.path.getsize(path) * 3 // 4),
    "not a regular file": lambda path: os.remove(path) or os.mkfifo(path),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_bad_file_fails_its_own_batch_by_name(photos, tmp_path, cause):
    root = shutil.copytree(photos, tmp_path / "copy")
    pipe = pipeline(lambda: thumbnails(root))
    good = pipe(2)
    DAMAGE[cause](root / "1" / "05.jpg")
    message = rf"1/05\.jpg: .*{cause}"
    with pytest.raises(BadSampleError, match=message):
        pipe(1)
    with pytest.raises(jax.errors.JaxRuntimeError, match=message):
        jax.block_until_ready(jax.jit(pipe)(1))
    batches = jax_dali.iterator(pipe)
    for take in (batches.__next__, pipe.run):
        take()
        with pytest.raises(BadSampleError, match=message):
            take()
    assert_same(next(batches), good)
    assert_same(pipe.run()["image"].as_array(), good["image"])


def test_a_file_is_read_only_if_an_output_needs_it():
    assert pipeline(lambda: numbered(4))(0).tolist() == [0, 1, 2, 3]


def test_the_example_on_imagenet(data):
    mean, std = np.array([123.7, 116.3, 103.5]), np.array([58.4, 57.1, 57.4])

    @pipeline_def(batch_size=100)
    def imagenet(root):
        jpeg, label = fn.readers.file(file_root=root, random_shuffle=True)
        image = fn.random_resized_crop(fn.decoders.image(jpeg), size=(224, 224))
        mirror = fn.random.coin_flip()
        image = fn.crop_mirror_normalize(
            image, mirror=mirror, mean=mean, std=std, output_layout="HWC"
        )
        return {"image": image, "label": jnp.squeeze(label)}

    mesh = jax.sharding.Mesh(jax.devices("cpu"), ["data"])
    sharding = jax.NamedSharding(mesh, jax.P("data"))
    batches = jax_dali.iterator(imagenet(data / "imagenet"), sharding=sharding, epochs=1)
    assert batches.peek()["image"].sharding == sharding
    epoch = joined(batches)
    assert sorted(epoch["label"]) == list(range(400))
    assert epoch["image"].shape == (400, 224, 224, 3)
    assert abs(epoch["image"].mean()) < 0.2 and 0.8 < epoch["image"].std() < 1.3


def test_run_gives_files_and_images_their_own_sizes(photos):
    def body():
        jpeg, _ = fn.readers.file(file_root=photos)
        return (
            jpeg,
            fn.decoders.image(jpeg),
            fn.get_property(fn.decoders.image(jpeg), key="source_info"),
        )

    for contents, image, name in zip(*map(samples, pipeline(body, 11).run()), strict=True):
        path = photos / name.tobytes().decode()
        assert contents.tobytes() == path.read_bytes()
        with Image.open(path) as expected:
            np.testing.assert_array_equal(image, expected)


def test_queued_steps_outlive_their_pipeline(photos):
    def train():
        pipe = pipeline(lambda: thumbnails(photos, seed=77), 64)
        step = jax.jit(
            lambda total, n: (total + pipe(n)["label"].sum() + pipe(n)["image"].std(), n + 1)
        )
        state = jnp.float32(0), jnp.int32(0)
        for _ in range(20):
            state = step(*state)
        return state

    total, steps = train()
    gc.collect()
    assert total > 0 and steps == 20


def test_a_name_that_is_not_utf8_reaches_the_error(tmp_path):
    pipe = pipeline(
        lambda: fn.peek_image_shape(fn.readers.file(files=[b"/no/caf\xe9 \xc3\xa9.jpg"])[0])
    )
    with pytest.raises(jax.errors.JaxRuntimeError, match=r"caf. é\.jpg: cannot open"):
        jax.jit(pipe)(0).block_until_ready()


def test_a_fault_that_jnp_finds_names_the_file(photos):
    pipe = pipeline(lambda: fn.decoders.image(fn.readers.file(file_root=photos)[0])[72, 0])
    with pytest.raises(BadSampleError, match=r"1/04\.jpg: .*out of range"):
        pipe(1)


def test_numpy_constants_are_copied():
    offset = np.zeros(3, np.float32)
    pipe = pipeline(lambda: (offset, jnp.add(numbered(1), offset), fn.copy(numbered(1)) + offset))
    offset[:] = 5
    assert not np.any(pipe(0))


def test_a_key_may_serve_both_stages(photos):
    def body():
        key = fn.random.key()
        image = fn.decoders.image(fn.readers.file(file_root=photos)[0])
        return fn.random_resized_crop(image, size=4, key=key), jax.random.bits(key)

    pipe = pipeline(body)
    with jax.default_device(jax.devices("cpu")[1]):
        split = pipe(0)
    assert_same(split, pipe(0))


def test_jaxs_guards_raise_no_false_alarm(photos):
    def body():
        image = thumbnails(photos)["image"]
        return image / jnp.abs(image).max()

    with jax.debug_nans(True), jax.transfer_guard("disallow"):
        batches = list(jax_dali.iterator(pipeline(body), epochs=1, prefetch=0))
    assert np.isfinite(joined(batches)).all()


def test_promised_outputs_are_checked():
    assert pipeline(lambda: (1, [2.0]), output_dtype=[types.INT32, None], output_ndim=0)(0)
    with pytest.raises(ValueError, match="output_dtype is"):
        pipeline(lambda: 1, output_dtype=types.FLOAT)
