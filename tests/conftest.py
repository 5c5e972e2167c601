import os
from pathlib import Path

import jax
import pytest
from hypothesis import HealthCheck, settings
from PIL import Image

from support import photo

pytest_plugins = ["doctest_names"]

# A second CPU device stands in for an accelerator, and four make a mesh.
jax.config.update("jax_num_cpu_devices", 4)

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=25,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """With JAX_DALI_NO_SKIPS set, only a test marked `gpu` may skip."""
    report = yield
    if report.skipped and os.environ.get("JAX_DALI_NO_SKIPS") and "gpu" not in item.keywords:
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def data():
    """The folder of public test data."""
    if "JAX_DALI_TEST_DATA" not in os.environ:
        pytest.skip("JAX_DALI_TEST_DATA is not set")
    return Path(os.environ["JAX_DALI_TEST_DATA"])


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """Eleven JPEGs of different sizes, in class folders named 0, 1 and 2."""
    root = tmp_path_factory.mktemp("photos")
    for index in range(11):
        folder = root / str(index // 4)
        folder.mkdir(exist_ok=True)
        image = Image.fromarray(photo(70 + 13 * index % 50, 130 - 7 * index, seed=index))
        image.save(folder / f"{index:02}.jpg", quality=90, subsampling=index % 3)
    return root
