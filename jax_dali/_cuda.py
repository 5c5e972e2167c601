"""The CUDA module, which is loaded on demand."""

from __future__ import annotations

import functools
import importlib

import jax


@functools.cache
def why_unavailable() -> str | None:
    """Registers the CUDA kernels, or says why that is not possible."""
    try:
        module = importlib.import_module("jax_dali._native_cuda")
    except ImportError as error:
        return str(error)
    for kernel, handler in module.handlers().items():
        jax.ffi.register_ffi_target(f"jax_dali_{kernel}", handler, platform="CUDA")
    return None


def runs_kernels(device: jax.Device) -> bool:
    """Whether native stages can run there. If not, they stay on the host."""
    if device.platform == "cpu":
        return True
    return "cuda" in device.client.platform_version.lower() and why_unavailable() is None
