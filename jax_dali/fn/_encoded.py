"""Encoded images: the decoding that all decoders share, and reading a header alone."""

from __future__ import annotations

import jax.numpy as jnp
import numpy as np

from jax_dali._chain import BYTES_LAYOUT, Decoding
from jax_dali._constants import DALIDataType, DALIImageType, DTypeLike, to_dali_type, to_numpy_type
from jax_dali._node import DataNode, Tensor
from jax_dali._operator import operator
from jax_dali._spec import Spec
from jax_dali._task import Task, Work
from jax_dali.fn._arguments import enum_number

_CHANNELS = {DALIImageType.GRAY: 1, DALIImageType.ANY_DATA: None}


def decoded(
    encoded: DataNode, output_type: DALIImageType, dtype: DTypeLike, upright: bool, fast_idct: bool
) -> DataNode:
    if encoded.ndim != 1 or encoded.dtype != np.uint8:
        raise TypeError(f"expected a file's bytes, a uint8 vector, but got {encoded.spec}")
    color = DALIImageType(int(enum_number("output_type", output_type, DALIImageType)))
    spec = Spec((None, None, _CHANNELS.get(color, 3)), to_numpy_type(dtype), "HWC")
    decoding = Decoding(color, to_dali_type(spec.dtype), bool(upright), bool(fast_idct))

    def decode(encoded: DataNode) -> list[DataNode]:
        chain = encoded.as_chain(BYTES_LAYOUT).changed(decoding=decoding, spec=spec)
        return [DataNode.of(chain, spec)]

    return Task("decode", decode, (spec,), Work.HOST)(encoded)[0]


def shape_of(node: DataNode, dtype: DTypeLike) -> DataNode:
    spec = Spec((node.ndim,), to_numpy_type(dtype))
    inputs = [] if node.spec.is_fixed else [node]  # A fixed shape needs nothing to be computed.
    fixed = node.spec.shape

    def measure(*ragged: DataNode) -> list[DataNode]:
        return [DataNode(jnp.array(ragged[0].extents() if ragged else fixed, spec.dtype))]

    return Task("shape", measure, (spec,), Work.HOST if inputs else Work.JNP)(*inputs)[0]


@operator(backends=("cpu",), native=True)
def peek_image_shape(
    encoded: Tensor,
    /,
    *,
    image_type: DALIImageType = DALIImageType.RGB,
    adjust_orientation: bool = True,
    dtype: DTypeLike = DALIDataType.INT64,
) -> Tensor:
    """The height, width and channels that an image would decode to, from its header.

    Args:
        image_type: The colour space that it would decode to.
        adjust_orientation: Whether to turn the image upright, as its EXIF data says.
        dtype: The result's type.
    """
    image = decoded(encoded, image_type, DALIDataType.UINT8, adjust_orientation, False)
    return shape_of(image, dtype)
