"""Operators as classes.

Written by scripts/generate.py, from the declarations in jax_dali/fn.
"""

from jax_dali import fn
from jax_dali._operator_class import Op


class Combine(Op, function=fn.transforms.combine): ...


class Crop(Op, function=fn.transforms.crop): ...


class Rotation(Op, function=fn.transforms.rotation): ...


class Scale(Op, function=fn.transforms.scale): ...


class Shear(Op, function=fn.transforms.shear): ...


class Translation(Op, function=fn.transforms.translation): ...
