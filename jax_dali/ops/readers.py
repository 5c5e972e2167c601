"""Operators as classes.

Written by scripts/generate.py, from the declarations in jax_dali/fn.
"""

from jax_dali import fn
from jax_dali._operator_class import Op


class File(Op, function=fn.readers.file): ...
