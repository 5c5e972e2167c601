"""The operators, under DALI's names."""

from jax_dali.fn import decoders, random, readers
from jax_dali.fn._across_batch import batch_permutation, permute_batch
from jax_dali.fn._crop import crop, crop_mirror_normalize, flip, random_crop_generator
from jax_dali.fn._encoded import peek_image_shape
from jax_dali.fn._exports_elementwise import *  # noqa: F403
from jax_dali.fn._exports_numeric import *  # noqa: F403
from jax_dali.fn._exports_shapes import *  # noqa: F403
from jax_dali.fn._external_source import external_source
from jax_dali.fn._pipeline_values import get_property, sample_info, to_ragged, valid
from jax_dali.fn._resize import random_resized_crop, resize, resize_crop_mirror

__all__ = [
    "batch_permutation",
    "crop",
    "crop_mirror_normalize",
    "decoders",
    "external_source",
    "flip",
    "get_property",
    "peek_image_shape",
    "permute_batch",
    "random",
    "random_crop_generator",
    "random_resized_crop",
    "readers",
    "resize",
    "resize_crop_mirror",
    "sample_info",
    "to_ragged",
    "valid",
]
