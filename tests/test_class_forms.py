"""DALI's other ways to spell a pipeline."""

import gc
import threading

import jax
import jax.numpy as jnp
import pytest

from jax_dali import Pipeline, fn, ops

from support import assert_same, pipeline


@pytest.fixture(scope="module")
def expected(photos):
    def body():
        jpeg, label = fn.readers.file(file_root=photos, random_shuffle=True)
        image = fn.resize(fn.decoders.image(jpeg), size=(8, 8))
        return fn.flip(image, horizontal=fn.random.coin_flip()), label

    return pipeline(body, seed=3)(1)


def test_a_subclass_with_operator_classes(photos, expected):
    class Thumbnails(Pipeline):
        def __init__(self):
            super().__init__(4, 2, 0, seed=3)
            self.read = ops.readers.File(file_root=photos, random_shuffle=True)
            self.decode = ops.decoders.Image(device="mixed")
            self.resize = ops.Resize(device="gpu", size=(8, 8))
            self.coin, self.flip = ops.random.CoinFlip(), ops.Flip()

        def define_graph(self):
            jpeg, label = self.read(name="Reader")
            return self.flip(self.resize(self.decode(jpeg)), horizontal=self.coin()), label.gpu()

    assert_same(jax.jit(Thumbnails())(1), expected)
    pipe = Thumbnails()
    pipe.build()
    pipe.run()
    assert_same(tuple(output.as_cpu().as_array() for output in pipe.run()), expected)


@pytest.mark.parametrize("inside", [True, False])
def test_a_with_block(photos, expected, inside):
    pipe = Pipeline(batch_size=4, seed=3)
    with pipe:
        jpeg, label = fn.readers.file(file_root=photos, random_shuffle=True)
    assert jnp.ones(2).sum() == 2  # Nothing is traced between the blocks.
    with pipe:
        image = fn.resize(fn.decoders.image(jpeg), size=(8, 8))
        outputs = fn.flip(image, horizontal=fn.random.coin_flip()), jnp.abs(label)
        if inside:
            pipe.set_outputs(*outputs)
            assert_same(pipe(1), expected)
    if not inside:
        pipe.set_outputs(*outputs)
    assert_same(pipe(1), expected)


def test_an_abandoned_block_leaves_no_thread():
    before = set(threading.enumerate())
    with pytest.raises(KeyError), Pipeline(batch_size=1):
        (thread,) = set(threading.enumerate()) - before
        raise KeyError
    gc.collect()
    thread.join(60)
    assert not thread.is_alive()


def test_a_pipeline_needs_outputs():
    with pytest.raises(TypeError, match="no outputs"):
        Pipeline(batch_size=1).run()
    with pytest.raises(TypeError, match="with pipeline:"):
        Pipeline(batch_size=1).set_outputs(1)
