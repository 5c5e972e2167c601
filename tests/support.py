"""Test inputs, and running one body through jax_dali and through DALI."""

import contextlib
import warnings

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import jax_dali


def photo(height, width, channels=3, seed=0):
    """Smooth waves with some grain, as uint8."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width][..., None]
    fy, fx, phase = rng.uniform(0.02, 0.3, (3, channels))
    waves = 128 + 100 * np.sin(fy * y + 20 * phase) * np.cos(fx * x)
    return (waves + rng.normal(0, 12, waves.shape)).clip(0, 255).astype(np.uint8)


def _always(batch):
    return lambda step: batch


def pipeline_of(library, body, *batches, layout="", batch_size=None, **options):
    """A pipeline that computes `body(library, *inputs)`.

    Each batch is a list of samples, fed through `external_source`. `layout` is that of the first
    input, or a list with one for each.
    """
    layouts = [layout, *[""] * len(batches)] if isinstance(layout, str) else layout
    size = batch_size or len(batches[0])

    @library.pipeline_def(batch_size=size, num_threads=2, device_id=None, **options)
    def pipeline():
        inputs = [
            library.fn.external_source(source=_always(batch), layout=names)
            for batch, names in zip(batches, layouts, strict=False)
        ]
        return body(library, *inputs)

    return pipeline()


def run_ours(body, *batches, **options):
    return pipeline_of(jax_dali, body, *batches, **options).run()


def run_dali(body, *batches, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        dali = pytest.importorskip("nvidia.dali")
        return pipeline_of(dali, body, *batches, **options).run()


def samples(tensor_list):
    return [np.array(tensor_list[index]) for index in range(len(tensor_list))]


def assert_matches_dali(body, *batches, compare=np.testing.assert_array_equal, **options):
    """Shapes, types and layouts are DALI's, and `compare(ours, theirs)` accepts each sample."""
    theirs = run_dali(body, *batches, **options)
    for actual, expected in zip(run_ours(body, *batches, **options), theirs, strict=True):
        assert int(actual.dtype) == int(expected.dtype)
        assert actual.layout() == expected.layout()
        assert actual.shape() == [tuple(shape) for shape in expected.shape()]
        for pair in zip(samples(actual), samples(expected), strict=True):
            compare(*pair)


def within_one_level(actual, expected):
    """The bar for resizing: at the 99.5th percentile."""
    assert np.percentile(np.abs(actual.astype(float) - expected), 99.5) <= 1


def pipeline(body, batch_size=4, **options):
    return jax_dali.pipeline_def(body, batch_size=batch_size, **options)()


def numbered(count, **options):
    """A reader's label, as a scalar, for `count` files that are never opened."""
    files = [f"{index}.jpg" for index in range(count)]
    return jnp.squeeze(jax_dali.fn.readers.file(files=files, **options)[1])


def thumbnails(root, **options):
    """The main job, in small."""
    fn = jax_dali.fn
    jpeg, label = fn.readers.file(file_root=root, **options)
    image = fn.random_resized_crop(fn.decoders.image(jpeg), size=(16, 16))
    image = fn.crop_mirror_normalize(image, mirror=fn.random.coin_flip(), mean=128, std=64)
    return {"image": image, "label": jnp.squeeze(label)}


def assert_same(actual, expected):
    assert jax.tree.structure(actual) == jax.tree.structure(expected)
    for pair in zip(jax.tree.leaves(actual), jax.tree.leaves(expected), strict=True):
        np.testing.assert_array_equal(*pair, strict=True)


def joined(batches):
    return jax.tree.map(lambda *parts: np.concatenate(parts), *batches)


@contextlib.contextmanager
def compilations():
    """A list that gains an entry for each program that XLA compiles, on any thread."""
    events = []

    def listen(event, duration, **_):
        if event.endswith("backend_compile_duration"):
            events.append(duration)

    jax.monitoring.register_event_duration_secs_listener(listen)
    try:
        yield events
    finally:
        jax.monitoring.unregister_event_duration_listener(listen)
