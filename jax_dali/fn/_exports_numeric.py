"""One family of operators."""

from jax_dali.fn import reductions, transforms
from jax_dali.fn._classes import lookup_table, one_hot
from jax_dali.fn._coordinates import coord_flip, coord_transform
from jax_dali.fn._normalize import normalize

__all__ = [
    "coord_flip",
    "coord_transform",
    "lookup_table",
    "normalize",
    "one_hot",
    "reductions",
    "transforms",
]
