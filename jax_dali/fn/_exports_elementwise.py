"""One family of operators."""

from jax_dali.fn._cast import cast, cast_like, copy, shapes

__all__ = ["cast", "cast_like", "copy", "shapes"]
