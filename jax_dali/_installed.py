"""Explains the usual reason why the native module is missing."""

import importlib.util

if importlib.util.find_spec("jax_dali._native") is None:
    raise ImportError(
        f"{__file__} is in a source folder whose native module is not built. If you have installed "
        "jax_dali, start Python in another folder; to work on the sources, `pip install -e .`"
    )
