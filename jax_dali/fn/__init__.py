"""The operators, under DALI's names."""

from jax_dali.fn import decoders, random, readers, reductions, transforms
from jax_dali.fn._across_batch import batch_permutation, permute_batch
from jax_dali.fn._axes import expand_dims, squeeze, transpose
from jax_dali.fn._cast import cast, cast_like, copy, shapes
from jax_dali.fn._classes import lookup_table, one_hot
from jax_dali.fn._coordinates import coord_flip, coord_transform
from jax_dali.fn._crop import crop, crop_mirror_normalize, flip, random_crop_generator
from jax_dali.fn._encoded import peek_image_shape
from jax_dali.fn._external_source import external_source
from jax_dali.fn._full import full, full_like, ones, ones_like, zeros, zeros_like
from jax_dali.fn._join import cat, stack
from jax_dali.fn._normalize import normalize
from jax_dali.fn._pad import pad
from jax_dali.fn._pipeline_values import get_property, sample_info, to_ragged, valid
from jax_dali.fn._reshape import reinterpret, reshape
from jax_dali.fn._resize import random_resized_crop, resize, resize_crop_mirror
from jax_dali.fn._sequences import element_extract, per_frame, sequence_rearrange
from jax_dali.fn._slice import slice

__all__ = [
    "batch_permutation",
    "cast",
    "cast_like",
    "cat",
    "coord_flip",
    "coord_transform",
    "copy",
    "crop",
    "crop_mirror_normalize",
    "decoders",
    "element_extract",
    "expand_dims",
    "external_source",
    "flip",
    "full",
    "full_like",
    "get_property",
    "lookup_table",
    "normalize",
    "one_hot",
    "ones",
    "ones_like",
    "pad",
    "peek_image_shape",
    "per_frame",
    "permute_batch",
    "random",
    "random_crop_generator",
    "random_resized_crop",
    "readers",
    "reductions",
    "reinterpret",
    "reshape",
    "resize",
    "resize_crop_mirror",
    "sample_info",
    "sequence_rearrange",
    "shapes",
    "slice",
    "squeeze",
    "stack",
    "to_ragged",
    "transforms",
    "transpose",
    "valid",
    "zeros",
    "zeros_like",
]
