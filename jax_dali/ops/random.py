"""Operators as classes.

Written by scripts/generate.py, from the declarations in jax_dali/fn.
"""

from jax_dali import fn
from jax_dali._operator_class import Op


class Beta(Op, function=fn.random.beta): ...


class Choice(Op, function=fn.random.choice): ...


class CoinFlip(Op, function=fn.random.coin_flip): ...


class Key(Op, function=fn.random.key): ...


class Normal(Op, function=fn.random.normal): ...


class Uniform(Op, function=fn.random.uniform): ...
