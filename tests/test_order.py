"""The stream of epochs: shuffles, shards, and places past 32 bits."""

import collections
import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import jax_dali
from jax_dali import fn
from jax_dali._order import Order

from support import assert_same, joined, numbered, pipeline


@pytest.mark.parametrize("length", [1, 2, 17, 256, 1025])
def test_each_epoch_is_a_fresh_permutation(length):
    epochs = np.reshape(
        pipeline(lambda: numbered(length, random_shuffle=True), 3 * length)(0), (3, -1)
    )
    np.testing.assert_array_equal(np.sort(epochs), [range(length)] * 3)
    assert length < 3 or len({epoch.tobytes() for epoch in epochs}) == 3


def test_short_permutations_are_equally_likely():
    epochs = np.reshape(pipeline(lambda: numbered(4, random_shuffle=True), 48_000)(0), (-1, 4))
    counts = collections.Counter(map(bytes, epochs))
    assert len(counts) == 24
    assert stats.chisquare(list(counts.values())).pvalue > 1e-3


def test_the_first_batch_of_a_sorted_data_set_holds_every_class():
    labels = pipeline(lambda: numbered(20_000, random_shuffle=True), 256)(0) // 1000
    assert len(set(labels.tolist())) == 20


def test_readers_share_a_permutation_unless_their_seeds_differ():
    def body():
        return [numbered(50, random_shuffle=True, seed=seed) for seed in (None, None, 7)]

    first, second, seeded = pipeline(body, 50, seed=1)(0)
    other_first, _, other_seeded = pipeline(body, 50, seed=2)(0)
    assert_same([first, seeded], [second, other_seeded])
    assert not np.array_equal(first, seeded) and not np.array_equal(first, other_first)


def test_readers_of_different_lengths_keep_their_own_epochs():
    short, long = pipeline(lambda: (numbered(3), numbered(5)), 4)(2)
    assert (short.tolist(), long.tolist()) == ([2, 0, 1, 2], [3, 4, 0, 1])


@pytest.mark.parametrize("step", [2**31 - 1, 2**24 + 1, -1, -(2**31)])
def test_places_past_32_bits(step):
    pipe = pipeline(lambda: (numbered(1009), fn.sample_info().epoch, fn.random.uniform()), 300)
    label, epoch, _ = batch = pipe(step)
    places = [divmod(step * 300 + index, 1009) for index in range(300)]
    assert list(zip(epoch.tolist(), label.tolist(), strict=True)) == places
    assert_same(jax.jit(pipe)(step), batch)


@given(st.integers(1, 2**31 - 1), st.integers(1, 2**24), st.integers(-(2**31), 2**31 - 1))
def test_a_traced_cursor_equals_pythons(length, batch_size, step):
    traced = Order(length).traced_cursor(jnp.int32(step), batch_size)
    assert traced.tolist() == [step * batch_size // length % 2**32, step * batch_size % length]


@pytest.mark.parametrize("stick", [False, True])
def test_shards_are_slices_of_each_epoch_with_its_draws(stick):
    def body(**shard):
        return numbered(11, random_shuffle=True, **shard), fn.random.uniform()

    whole = pipeline(body, 11)
    for shard_id in range(3):
        shard = {"shard_id": shard_id, "num_shards": 3, "stick_to_shard": stick}
        pipe = pipeline(lambda shard=shard: body(**shard), 4)
        slices = []
        for epoch in range(7):
            turn = shard_id if stick else (shard_id + epoch) % 3
            part = slice(11 * turn // 3, 11 * (turn + 1) // 3)
            slices.append(tuple(np.asarray(x)[part] for x in whole(epoch)))
        assert_same(list(jax_dali.iterator(pipe, epochs=7)), slices)
        endless = joined(itertools.islice(jax_dali.iterator(pipe), 5))
        assert_same(endless, tuple(x[:20] for x in joined(slices)))
