"""Operators as classes.

Written by scripts/generate.py, from the declarations in jax_dali/fn.
"""

from jax_dali import fn
from jax_dali._operator_class import Op


class Image(Op, function=fn.decoders.image): ...


class ImageCrop(Op, function=fn.decoders.image_crop): ...


class ImageRandomCrop(Op, function=fn.decoders.image_random_crop): ...


class ImageSlice(Op, function=fn.decoders.image_slice): ...
