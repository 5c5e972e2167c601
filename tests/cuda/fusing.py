"""Operators fuse only in a pipeline's body. This treats a function of arrays as one."""

import jax.numpy as jnp

from jax_dali._tracing import trace


def fused(body):
    """A value that `body` uses twice is computed by a call of its own, as in a pipeline."""

    def run(*arguments):
        traced = trace(lambda: body(*arguments))
        return traced.tree.unflatten(map(jnp.asarray, traced.graph.evaluate({})))

    return run
