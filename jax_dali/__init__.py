"""Fast, exactly reproducible data pipelines for JAX, with NVIDIA DALI's operators."""

from jax_dali import _installed as _installed
from jax_dali import fn, math, ops, schema, tensors, types
from jax_dali._branching import cond, switch
from jax_dali._errors import BadSampleError
from jax_dali._iterator import Iterator, iterator
from jax_dali._node import DataNode
from jax_dali._operator import PerSample, operator
from jax_dali._ragged import Ragged
from jax_dali._subscripts import newaxis
from jax_dali.pipeline import Pipeline, pipeline_def

__version__ = "0.1.0"

__all__ = [
    "BadSampleError",
    "DataNode",
    "Iterator",
    "PerSample",
    "Pipeline",
    "Ragged",
    "cond",
    "fn",
    "iterator",
    "math",
    "newaxis",
    "operator",
    "ops",
    "pipeline_def",
    "schema",
    "switch",
    "tensors",
    "types",
]
