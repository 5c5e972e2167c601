"""Operators as classes.

Written by scripts/generate.py, from the declarations in jax_dali/fn.
"""

from jax_dali import fn
from jax_dali._operator_class import Op, class_names
from jax_dali.ops import decoders as decoders
from jax_dali.ops import random as random
from jax_dali.ops import readers as readers
from jax_dali.ops import reductions as reductions
from jax_dali.ops import transforms as transforms


def cpu_ops() -> set[str]:
    return class_names("cpu")


def gpu_ops() -> set[str]:
    return class_names("gpu")


def mixed_ops() -> set[str]:
    return class_names("mixed")


class BatchPermutation(Op, function=fn.batch_permutation): ...


class Cast(Op, function=fn.cast): ...


class CastLike(Op, function=fn.cast_like): ...


class Cat(Op, function=fn.cat): ...


class CoordFlip(Op, function=fn.coord_flip): ...


class CoordTransform(Op, function=fn.coord_transform): ...


class Copy(Op, function=fn.copy): ...


class Crop(Op, function=fn.crop): ...


class CropMirrorNormalize(Op, function=fn.crop_mirror_normalize): ...


class ElementExtract(Op, function=fn.element_extract): ...


class ExpandDims(Op, function=fn.expand_dims): ...


class ExternalSource(Op, function=fn.external_source): ...


class Flip(Op, function=fn.flip): ...


class Full(Op, function=fn.full): ...


class FullLike(Op, function=fn.full_like): ...


class GetProperty(Op, function=fn.get_property): ...


class LookupTable(Op, function=fn.lookup_table): ...


class Normalize(Op, function=fn.normalize): ...


class OneHot(Op, function=fn.one_hot): ...


class Ones(Op, function=fn.ones): ...


class OnesLike(Op, function=fn.ones_like): ...


class Pad(Op, function=fn.pad): ...


class PeekImageShape(Op, function=fn.peek_image_shape): ...


class PerFrame(Op, function=fn.per_frame): ...


class PermuteBatch(Op, function=fn.permute_batch): ...


class RandomCropGenerator(Op, function=fn.random_crop_generator): ...


class RandomResizedCrop(Op, function=fn.random_resized_crop): ...


class Reinterpret(Op, function=fn.reinterpret): ...


class Reshape(Op, function=fn.reshape): ...


class Resize(Op, function=fn.resize): ...


class ResizeCropMirror(Op, function=fn.resize_crop_mirror): ...


class SampleInfo(Op, function=fn.sample_info): ...


class SequenceRearrange(Op, function=fn.sequence_rearrange): ...


class Shapes(Op, function=fn.shapes): ...


class Slice(Op, function=fn.slice): ...


class Squeeze(Op, function=fn.squeeze): ...


class Stack(Op, function=fn.stack): ...


class ToRagged(Op, function=fn.to_ragged): ...


class Transpose(Op, function=fn.transpose): ...


class Valid(Op, function=fn.valid): ...


class Zeros(Op, function=fn.zeros): ...


class ZerosLike(Op, function=fn.zeros_like): ...
