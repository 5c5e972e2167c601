"""Operators as classes.

Written by scripts/generate.py, from the declarations in jax_dali/fn.
"""

from jax_dali import fn
from jax_dali._operator_class import Op


class Max(Op, function=fn.reductions.max): ...


class Mean(Op, function=fn.reductions.mean): ...


class MeanSquare(Op, function=fn.reductions.mean_square): ...


class Min(Op, function=fn.reductions.min): ...


class RMS(Op, function=fn.reductions.rms): ...


class StdDev(Op, function=fn.reductions.std_dev): ...


class Sum(Op, function=fn.reductions.sum): ...


class Variance(Op, function=fn.reductions.variance): ...
