"""The `gpu` fixture: a real GPU, or the emulator that JAX_DALI_CUDA_EMULATOR names."""

import contextlib
import ctypes
import os
import sys
import types

import jax
import numpy as np
import pytest
from jax.interpreters import mlir

from jax_dali import _call, _cuda

ROUTES = ("streaming", "tiled", "general")


class Gpu:
    def __init__(self, device):
        self.device = device

    def as_default(self):
        return jax.default_device(self.device)

    def reference(self):
        """Where the CPU's kernels run."""
        return jax.default_device(jax.devices("cpu")[0])

    def taking(self, routes):
        """Asserts which kernels do the work, where that can be seen."""
        return contextlib.nullcontext()

    def compare(self, function, *arguments, routes):
        """Asserts that the results equal the CPU's, and returns them."""
        with self.reference(), self.taking(""):
            expected = jax.device_get(function(*arguments))
        with self.as_default(), self.taking(routes):
            results = function(*arguments)
            actual = jax.device_get(results)
        assert all(x.devices() == {self.device} for x in jax.tree.leaves(results))
        jax.tree.map_with_path(assert_equal, actual, expected)
        return actual


class Emulator(Gpu):
    """Lowers calls for the CPU as for CUDA, and so to the kernels' host build."""

    def __init__(self, path):
        super().__init__(jax.devices("cpu")[1])
        self._library = ctypes.CDLL(path)
        self._bypassed = jax.make_user_context(False)  # JAX's caches tell its values apart.
        handler = jax.ffi.pycapsule(self._library.image_chain)
        jax.ffi.register_ffi_target(_cuda.target("image_chain"), handler, platform="cpu")
        sys.modules["jax_dali._native_cuda"] = types.SimpleNamespace(
            handlers=dict,
            driver_version=lambda: 0,
            RUNTIME_VERSION=0,
            WORKSPACE_BYTES=self._library.workspace_bytes(),
        )
        _cuda.why_unavailable.cache_clear()
        mlir.register_lowering(_call.call_p, _call.lowering(self._lower), platform="cpu")

    def _lower(self, call, *rest):
        emulates = call.has_cuda_kernel and not self._bypassed.value
        return (_call.on_cuda if emulates else _call.on_cpu)(call, *rest)

    @contextlib.contextmanager
    def reference(self):
        with super().reference(), self._bypassed(True):
            yield

    @contextlib.contextmanager
    def taking(self, routes):
        self._library.take_routes()
        yield
        taken = self._library.take_routes()
        assert {name for bit, name in enumerate(ROUTES) if taken >> bit & 1} == set(routes.split())


def assert_equal(path, actual, expected):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if actual.dtype == jax.numpy.bfloat16:  # NumPy does not recognise its NaN.
        actual, expected = actual.astype(np.float32), expected.astype(np.float32)
    np.testing.assert_array_equal(actual, expected, err_msg=jax.tree_util.keystr(path))


@pytest.fixture(scope="session")
def gpu():
    if path := os.environ.get("JAX_DALI_CUDA_EMULATOR"):
        return Emulator(path)
    try:
        device = jax.local_devices(backend="cuda")[0]
    except RuntimeError:
        pytest.skip("there is no GPU; scripts/test-cuda-emulation runs this without one")
    assert _cuda.why_unavailable() is None
    return Gpu(device)
