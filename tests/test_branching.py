import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jax_dali import BadSampleError, cond, fn, switch, types

from support import assert_same, photo, pipeline, samples

BRANCHES = [
    lambda x: x,
    lambda x: fn.flip(x),
    lambda x: fn.resize(fn.resize(x, resize_shorter=20), size=(30, 9)),
    lambda x: fn.crop(x, crop=(150, 40), out_of_bounds_policy="pad", fill_values=7),
]
NOT_NATIVE = [lambda x: x // types.Constant(2, types.UINT8), lambda x: fn.cat(x, x)]


def decoded(photos):
    return fn.decoders.image(fn.readers.file(file_root=photos)[0])


def position():
    return fn.sample_info().position


@pytest.mark.parametrize("branches", [BRANCHES, BRANCHES + NOT_NATIVE], ids=["native", "mixed"])
@pytest.mark.parametrize("first", [BRANCHES[0], lambda x: fn.resize(x, size=(25, 31))])
def test_each_sample_gets_its_own_branch(photos, branches, first):
    def finished(image):
        return image, fn.resize(image, size=(6, 6))

    def chosen():
        return finished(switch(position() % len(branches), branches, first(decoded(photos))))

    def every():
        return [finished(branch(first(decoded(photos)))) for branch in branches]

    expected = pipeline(every, 8).run()
    for output, actual in enumerate(pipeline(chosen, 8).run()):
        wanted = [expected[index % len(branches)][output].at(index) for index in range(8)]
        assert_same(samples(actual), wanted)


def test_native_branches_stay_one_call_and_need_no_bound(photos):
    def body():
        image = decoded(photos)
        for _ in range(8):
            image = switch(fn.random.choice(len(BRANCHES)), BRANCHES, image)
        return fn.resize(image, size=(8, 8))

    pipe = pipeline(body)
    assert jax.jit(pipe).lower(0).as_text().count("jax_dali_image_chain") == 1
    assert_same(jax.jit(pipe)(1), pipe(1))


def test_a_branch_that_is_not_taken_reads_nothing_and_cannot_fail(photos):
    def body(missing_from):
        def missing():
            return fn.decoders.image(fn.readers.file(files=["missing.jpg"] * 11)[0])

        image = cond(position() >= missing_from, missing, lambda: decoded(photos))
        image = cond(position() < 0, lambda x: fn.crop(x, crop=(999, 999)), lambda x: x, image)
        quotient = cond(position(), lambda: 6 // position(), lambda: position())
        return fn.resize(image, size=(4, 4)), quotient

    pipe = pipeline(lambda: body(4))
    images, quotients = pipe(0)
    assert_same(images, pipeline(lambda: fn.resize(decoded(photos), size=(4, 4)))(0))
    assert quotients.tolist() == [0, 6, 3, 2]
    with pytest.raises(BadSampleError, match=r"missing\.jpg"):
        pipe(1)


def test_nested_branches_pytrees_enums_and_draws():
    def body():
        def inner():
            drawn = cond(position() % 4 == 1, fn.random.uniform, lambda: np.float32(5))
            return {"filter": types.INTERP_NN, "value": drawn}

        return cond(position() % 2, inner, lambda: {"filter": types.INTERP_CUBIC, "value": 9.0})

    batch = pipeline(body, 8)(0)
    assert (batch["filter"] == types.INTERP_NN).tolist() == [False, True] * 4
    assert batch["value"][0::2].tolist() == [9] * 4 and batch["value"][3::4].tolist() == [5] * 2
    assert len(set(batch["value"][1::4].tolist())) == 2 and abs(batch["value"][1::4]).max() < 1


def test_the_index_is_clamped():
    branches = [functools.partial(int, n) for n in (10, 20)]
    assert pipeline(lambda: switch(position() - 1, branches))(0).tolist() == [10, 10, 20, 20]


def test_alone_under_vmap():
    images = np.stack([photo(4, 5, seed=seed) for seed in range(2)])
    maybe_flip = jax.jit(jax.vmap(lambda flag, x: cond(flag, fn.flip, lambda x: x, x)))
    assert_same(maybe_flip(jnp.array([1, 0]), images), np.stack([images[0, :, ::-1], images[1]]))


@pytest.mark.parametrize(
    ("branching", "message"),
    [
        (lambda x: cond(x, lambda: (x, x), lambda: x), "same structure"),
        (lambda x: cond(x, lambda: x, lambda: fn.cast(x, dtype=types.FLOAT)), "agree in type"),
        (lambda x: cond(fn.stack(x, x), lambda: x, lambda: x), "one number for each sample"),
        (lambda x: switch(x / 2, [lambda: x]), "integer index"),
    ],
)
def test_refusals(branching, message):
    with pytest.raises(TypeError, match=message):
        pipeline(lambda: branching(position()))


def test_a_plain_array_is_not_transposed_to_the_other_branchs_layout():
    image = np.arange(18, dtype=np.float32).reshape(2, 3, 3)
    batch = pipeline(
        lambda: cond(position() % 2, fn.crop_mirror_normalize, lambda x: x, image), 2
    ).run()
    assert_same(samples(batch[0]), [image, image.transpose(2, 0, 1)])


def test_under_vmap_in_a_body():
    pipe = pipeline(lambda: jax.vmap(lambda flag: cond(flag, lambda: 1, lambda: 2))(jnp.arange(2)))
    assert pipe(0).tolist() == [[2, 1]] * 4


@pytest.mark.parametrize("debug", [False, True])
def test_another_samples_value_cannot_be_taken_in_a_branch(debug):
    def swapped(x):
        return fn.permute_batch(x, indices=[1, 0, 3, 2])

    with pytest.raises(ValueError, match="permute before the branch"):
        pipeline(lambda: cond(position() % 2, swapped, lambda x: x, position()), debug=debug)(0)


def test_a_64_bit_constant_is_not_truncated():
    with pytest.raises(OverflowError, match="does not fit"):
        pipeline(lambda: cond(position(), lambda: np.int64(2**40), lambda: np.int64(1)))
