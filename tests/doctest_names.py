"""The names that doctests use without importing them.

This is a plugin because a conftest's fixtures do not reach the package, which lies elsewhere.
"""

import jax
import numpy as np
import pytest

import jax_dali


@pytest.fixture(autouse=True)
def names_for_doctests(doctest_namespace):
    doctest_namespace.update(jax=jax, jnp=jax.numpy, np=np, jax_dali=jax_dali)
    doctest_namespace.update(fn=jax_dali.fn, types=jax_dali.types)
