"""Lowering for accelerators, which needs none, and the callback that stands in for a kernel."""

import re
import sys
import types
from unittest import mock

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.interpreters import mlir

import jax_dali
from jax_dali import _call, _cuda, fn

from support import photo

IMAGES = np.stack([photo(20, 24, seed=seed) for seed in range(3)])


@pytest.fixture
def cuda_module(monkeypatch):
    """Installs a CUDA module, or none, whether or not this build has one."""

    def install(present=True, driver=0):
        module = types.SimpleNamespace(
            handlers=dict, driver_version=lambda: driver, RUNTIME_VERSION=13000, WORKSPACE_BYTES=96
        )
        monkeypatch.setitem(sys.modules, "jax_dali._native_cuda", module if present else None)
        _cuda.why_unavailable.cache_clear()

    yield install
    _cuda.why_unavailable.cache_clear()


@pytest.fixture
def callbacks_on_cpu():
    def use(backend):
        mlir.register_lowering(_call.call_p, _call.lowering(backend), platform="cpu")

    fresh = jax.make_user_context(False)  # Keeps these lowerings out of other tests' caches.

    def run(function, *arguments):
        use(_call.by_callback)
        try:
            with fresh(True):
                jitted = jax.jit(function)
                assert "callback" in jitted.lower(*arguments).as_text()
                return jax.device_get(jitted(*arguments))
        finally:
            use(_call.on_cpu)

    with jax.default_device(jax.devices("cpu")[0]):
        yield run


def lowered(function, argument, platform):
    """JAX lowers a callback only for a device that is present, so a custom call marks each."""

    def mark(_, shapes, *operands):
        return jax.ffi.ffi_call("callback", shapes)(*operands)

    with mock.patch.object(jax, "pure_callback", mark):
        return jax.jit(function).trace(argument).lower(lowering_platforms=(platform,)).as_text()


def targets(text):
    return re.findall(r"custom_call @(\w+)", text)


def resize_all(images):
    return jax.vmap(lambda image: fn.resize(image, size=(5, 7)))(images)


@jax_dali.pipeline_def(batch_size=3)
def from_files(root):
    jpeg, label = fn.readers.file(file_root=root, random_shuffle=True)
    image = fn.random_resized_crop(fn.decoders.image(jpeg), size=(8, 8))
    return fn.flip(255 - jnp.asarray(image)), label


def test_an_array_chain_is_one_custom_call_with_a_workspace(cuda_module):
    cuda_module()
    text = lowered(lambda x: resize_all(x), IMAGES, "cuda")
    assert targets(text) == ["jax_dali_cuda_image_chain"]
    assert "tensor<3x96xui8>" in text


def test_only_host_work_is_a_callback(cuda_module, photos):
    cuda_module()
    pipe = from_files(photos)
    names = targets(lowered(lambda step: pipe(step), 0, "cuda"))
    assert names.count("jax_dali_cuda_image_chain") == 1
    assert "callback" in names
    assert "jax_dali_image_chain" not in names


def test_a_tpu_gets_callbacks():
    assert targets(lowered(lambda x: resize_all(x), IMAGES, "tpu")) == ["callback"]


@pytest.mark.parametrize(
    ("options", "reason"),
    [({"present": False}, "reinstall it with nvcc"), ({"driver": 12080}, "supports only CUDA 12")],
)
def test_without_kernels_a_gpu_gets_callbacks_and_a_warning(cuda_module, options, reason):
    cuda_module(**options)
    with pytest.warns(RuntimeWarning, match=reason):
        assert targets(lowered(lambda x: resize_all(x), IMAGES, "cuda")) == ["callback"]
    device = types.SimpleNamespace(
        platform="gpu", client=types.SimpleNamespace(platform_version="PJRT C API\ncuda 13000")
    )
    assert not _cuda.runs_kernels(device)
    cuda_module(driver=13000)
    assert _cuda.runs_kernels(device)


def test_callbacks_give_the_same_results(callbacks_on_cpu, photos):
    pipe = from_files(photos)

    def run(step, images):
        flips = jax.vmap(lambda flag: fn.flip(images[0].astype(jnp.bfloat16), horizontal=flag))
        return pipe(step), resize_all(images), resize_all(images[::-1]), flips(jnp.arange(2))

    expected = jax.device_get(jax.jit(run)(4, IMAGES))
    jax.tree.map(np.testing.assert_array_equal, callbacks_on_cpu(run, 4, IMAGES), expected)


def test_a_callback_keeps_64_bits(callbacks_on_cpu):
    def window(shape):
        return fn.random_crop_generator(shape, key=jax.random.key(0))

    wide = IMAGES[0].astype(np.int64) << 40
    with jax.enable_x64(True):
        np.testing.assert_array_equal(callbacks_on_cpu(fn.flip, wide), wide[:, ::-1])
    shape = np.array([60, 80], np.int32)
    np.testing.assert_array_equal(callbacks_on_cpu(window, shape), window(shape))


def test_a_callback_raises(callbacks_on_cpu):
    with pytest.raises(Exception, match="between 0 and 1, but got 2"):
        callbacks_on_cpu(lambda x: fn.crop(IMAGES[0], crop=(2, 2), crop_pos_x=x), 2.0)
