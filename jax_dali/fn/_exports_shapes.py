"""Operators that move, repeat or relabel elements."""

from jax_dali.fn._axes import expand_dims, squeeze, transpose
from jax_dali.fn._full import full, full_like, ones, ones_like, zeros, zeros_like
from jax_dali.fn._join import cat, stack
from jax_dali.fn._pad import pad
from jax_dali.fn._reshape import reinterpret, reshape
from jax_dali.fn._sequences import element_extract, per_frame, sequence_rearrange
from jax_dali.fn._slice import slice

__all__ = [
    "cat",
    "element_extract",
    "expand_dims",
    "full",
    "full_like",
    "ones",
    "ones_like",
    "pad",
    "per_frame",
    "reinterpret",
    "reshape",
    "sequence_rearrange",
    "slice",
    "squeeze",
    "stack",
    "transpose",
    "zeros",
    "zeros_like",
]
