"""The CUDA module, which is loaded on demand."""

from __future__ import annotations

import functools
import importlib
import warnings
from types import ModuleType

import jax
import numpy as np

_MODULE = "jax_dali._native_cuda"


def _module() -> ModuleType:
    return importlib.import_module(_MODULE)


@functools.cache
def why_unavailable() -> str | None:
    """Registers the CUDA kernels, or says why that is not possible."""
    try:
        module = _module()
    except ModuleNotFoundError:
        return "jax_dali was built without them; reinstall it with nvcc on the PATH"
    except ImportError as error:
        return f"{_MODULE} does not load: {error}"
    # Without any driver, code can still be lowered for another machine.
    driver, needed = module.driver_version() // 1000, module.RUNTIME_VERSION // 1000
    if 0 < driver < needed:
        return (
            f"they were built with CUDA {needed}, but the driver supports only CUDA {driver}; "
            "update the driver, or reinstall jax_dali with an older nvcc"
        )
    for kernel, handler in module.handlers().items():
        jax.ffi.register_ffi_target(target(kernel), handler, platform="CUDA")
    return None


def is_available_or_warn() -> bool:
    if reason := why_unavailable():
        message = f"an image operator will stall the GPU, as there are no CUDA kernels: {reason}"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return reason is None


def target(kernel: str) -> str:
    return f"jax_dali_cuda_{kernel}"


def workspace(samples: int) -> jax.ShapeDtypeStruct:
    """A handler may not allocate, so its scratch memory is one more result."""
    return jax.ShapeDtypeStruct((samples, _module().WORKSPACE_BYTES), np.uint8)


def runs_kernels(device: jax.Device) -> bool:
    """Whether native stages can run there. If not, they stay on the host."""
    if device.platform == "cpu":
        return True
    return "cuda" in device.client.platform_version.lower() and why_unavailable() is None
