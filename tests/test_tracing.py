"""Random draws and operators under JAX's own transformations, inside a body."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jax_dali import fn

from support import assert_same, numbered, photo, pipeline


def test_a_jitted_helper_draws_anew_each_time():
    helper = jax.jit(lambda: fn.random.uniform())
    first, second = pipeline(lambda: (helper(), helper()))(0)
    assert not np.isin(first, second).any()
    assert_same((first, second), pipeline(lambda: (fn.random.uniform(), fn.random.uniform()))(0))


def test_a_helper_that_a_body_traced_still_works_alone():
    helper = jax.jit(lambda x: fn.flip(x))
    image = photo(3, 4)
    assert_same(pipeline(lambda: helper(image))(0)[0], image[:, ::-1])
    assert_same(helper(image), image[:, ::-1])


def test_dropping_an_output_changes_no_other():
    def body():
        return numbered(5), fn.random.uniform(), fn.random.uniform()

    assert_same(pipeline(lambda: body()[2])(3), pipeline(body)(3)[2])


def test_an_operators_seed_replaces_the_pipelines_and_its_number():
    def body():
        return fn.random.uniform(seed=5), fn.random.uniform(), fn.random.uniform(seed=5)

    a, unseeded, b = pipeline(body, seed=1)(0)
    c, other, _ = pipeline(body, seed=2)(0)
    assert_same([a, a], [b, c])
    assert not np.isin(unseeded, other).any()


def test_epochs_and_seeds_are_not_interchangeable():
    def body():
        numbered(8)
        return fn.random.uniform()

    draws = [pipeline(body, 24, seed=seed)(0) for seed in range(3)]
    assert len(np.unique(draws)) == 72


def test_lax_cond_may_hold_draws_and_native_stages():
    image = photo(4, 5)

    def body():
        coin = jnp.asarray(fn.random.coin_flip()) == 1
        drawn = jax.lax.cond(coin, *[lambda: jnp.asarray(fn.random.uniform(range=(1, 2)))] * 2)
        return coin, drawn, jax.lax.cond(coin, lambda: jnp.asarray(fn.flip(image)), lambda: image)

    coin, drawn, images = pipeline(body, 16)(0)
    assert 0 < coin.sum() < 16 and len(np.unique(drawn)) == 16
    assert_same(images, np.where(coin[:, None, None, None], image[:, ::-1], image))


def test_operators_under_vmap_and_scan_in_a_body():
    image = photo(2, 6)

    def window(x):
        return jnp.asarray(fn.crop(image, crop=(2, 2), crop_pos_x=x))

    def body():
        return jax.vmap(window)(jnp.array([0, 0.5, 1])), jax.lax.map(window, jnp.array([0, 0.5, 1]))

    for windows in pipeline(body)(0):
        assert_same(windows[1], np.stack(np.split(image, 3, axis=1)))


def test_implicit_keys_are_refused_in_loops_and_alone():
    def in_loop():
        return jax.lax.map(lambda x: x + jnp.asarray(fn.random.uniform()), jnp.zeros(3))

    with pytest.raises(ValueError, match="key="):
        pipeline(in_loop)
    with pytest.raises(ValueError, match="key="):
        fn.random.uniform()


def test_a_body_may_differentiate_and_use_custom_rules():
    def body():
        x = jnp.asarray(fn.random.uniform())
        return x, jax.grad(lambda x: jax.nn.relu(x) ** 2)(x)

    x, slope = pipeline(body, 8)(0)
    assert_same(slope, 2 * np.maximum(x, 0))


def test_a_pipeline_ignores_the_callers_mesh():
    def body():
        return numbered(9, random_shuffle=True), fn.random.uniform()

    expected = pipeline(body)(1)
    with jax.set_mesh(jax.make_mesh((4,), ("data",), devices=jax.devices("cpu"))):
        pipe = pipeline(body)
        results = pipe(1), jax.jit(pipe)(1)
    for result in results:
        assert_same(result, expected)
