"""An operator of your own, in a pipeline and alone under `jit`."""

import jax
import jax.numpy as jnp

import jax_dali
from jax_dali import DataNode, PerSample, fn


@jax_dali.operator
def solarize(image: DataNode, /, *, threshold: PerSample[float] = 128) -> DataNode:
    """Inverts the bright values of a uint8 image of fixed size.

    Args:
        threshold: The lowest value to invert.
    """
    pixels = jnp.asarray(image)
    return DataNode(jnp.where(pixels < jnp.asarray(threshold), pixels, 255 - pixels), image.layout)


@jax_dali.pipeline_def(batch_size=4)
def sometimes_solarized(image):
    small = fn.resize(image, size=(1, 6))
    threshold = fn.random.uniform(range=(64, 192))
    return jax_dali.cond(
        fn.random.coin_flip(), lambda: solarize(small, threshold=threshold), lambda: small
    )


if __name__ == "__main__":
    ramp = jnp.arange(256, dtype=jnp.uint8).reshape(1, 256)
    print("in a pipeline:", sometimes_solarized(ramp)(0)[:, 0], sep="\n")
    print("alone:", jax.jit(solarize)(ramp[:, ::51]))
    print("its schema:", jax_dali.schema.get(solarize).arguments["threshold"])
