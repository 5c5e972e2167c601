"""What `pipe.run()` returns: batches and samples on the host, with DALI's methods."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from typing import Any, Self, TypeAlias

import numpy as np

from jax_dali._constants import DALIDataType, DTypeLike, to_numpy_type
from jax_dali._enum import no_numpy_form
from jax_dali._printing import show
from jax_dali._spec import Spec

Array: TypeAlias = np.ndarray[Any, Any]

_SAMPLES_SHOWN = 8


class _OnHost:
    _data: Any
    _spec: Spec

    @property
    def dtype(self) -> DALIDataType:
        return self._spec.dali_type

    def ndim(self) -> int:
        """The number of a sample's axes."""
        return len(self._spec.shape)

    def layout(self) -> str:
        return self._spec.layout

    def set_layout(self, layout: str | None) -> None:
        self._spec = self._spec.replace(layout=layout or "")

    def as_cpu(self) -> Self:
        return self

    def reinterpret(self, new_type: DTypeLike) -> None:
        """Reads the same bytes as another type of equal size."""
        dtype = to_numpy_type(new_type)
        if dtype.itemsize != self._spec.dtype.itemsize:
            raise ValueError(f"new_type must be as wide as {self._spec.dtype}, but got {dtype}")
        data = self._data
        self._data = [x.view(dtype) for x in data] if isinstance(data, list) else data.view(dtype)
        self._spec = self._spec.replace(dtype=dtype, enum=None)

    def _plain(self, data: Any) -> Array:
        if self._spec.enum:
            raise no_numpy_form(self._spec.enum)
        return np.asarray(data)

    def _show_data(self) -> str:
        raise NotImplementedError

    def _show_shape(self) -> str:
        raise NotImplementedError

    def _details(self) -> str:
        layout = f", layout={self.layout()!r}" if self.layout() else ""
        return f"dtype={self.dtype}{layout}, {self._show_shape()}"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._details()})"

    def __str__(self) -> str:
        return f"{type(self).__name__}(\n{self._show_data()},\n{self._details()})"


class Tensor(_OnHost):
    """One sample, or a batch of equal samples. NumPy and DLPack read it without a copy.

    >>> jax_dali.tensors.TensorCPU(np.zeros((4, 6), np.uint8), layout="HW")
    Tensor(dtype=DALIDataType.UINT8, layout='HW', shape=[4, 6])
    """

    def __init__(self, data: Any, layout: str | Spec | None = None) -> None:
        self._data = np.asarray(data)
        if not isinstance(layout, Spec):
            layout = Spec(self._data.shape, self._data.dtype, layout or "")
        self._spec = layout

    def shape(self) -> list[int]:
        return list(self._data.shape)

    def squeeze(self, dim: int | None = None) -> bool:
        """Drops the axes of extent 1, or only `dim` if it is one. Returns whether any went."""
        axes = range(self.ndim())
        dropped = [i for i in (axes if dim is None else [axes[dim]]) if self._data.shape[i] == 1]
        layout = "".join(name for i, name in enumerate(self.layout()) if i not in dropped)
        self._data = self._data.squeeze(tuple(dropped))
        self._spec = self._spec.replace(shape=self._data.shape, layout=layout)
        return bool(dropped)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self._plain(self._data), dtype, copy=copy)

    def __dlpack__(self, **options: Any) -> Any:
        # DLPack before version 1 cannot mark memory as read-only.
        versioned = (options.get("max_version") or (0,))[0] >= 1
        data = np.require(self._plain(self._data), requirements=[] if versioned else ["W"])
        return data.__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._data.__dlpack_device__()

    def _show_data(self) -> str:
        return show(self._data, self._spec.enum)

    def _show_shape(self) -> str:
        return f"shape={self.shape()}"


class TensorList(_OnHost):
    """A batch, whose samples may differ in size. Its arrays may be read-only.

    It is made from an array whose first axis is the batch, or from a list of arrays or tensors.
    """

    def __init__(self, data: Any, layout: str | Spec | None = None) -> None:
        if isinstance(layout, Spec):
            self._data, self._spec = data, layout
        elif isinstance(data, list | tuple):
            samples = [x if isinstance(x, Tensor) else Tensor(x) for x in data]
            self._data, self._spec = [x._data for x in samples], _shared_spec(samples)
            self.set_layout(layout or self.layout())
        else:
            self._data = np.asarray(data)
            self._spec = Spec(self._data.shape[1:], self._data.dtype, layout or "")

    @staticmethod
    def broadcast(tensor: Tensor, num_samples: int) -> TensorList:
        return TensorList([tensor] * num_samples)

    def __len__(self) -> int:
        return len(self._data)

    def __getitem__(self, index: int) -> Tensor:
        sample = np.asarray(self._data[operator.index(index)])
        return Tensor(sample, self._spec.replace(shape=sample.shape))

    def __iter__(self) -> Iterator[Tensor]:
        return map(self.__getitem__, range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.as_tensor(), dtype, copy=copy)

    def at(self, index: int) -> Array:
        return np.asarray(self[index])

    def shape(self) -> list[tuple[int, ...]]:
        if isinstance(self._data, list):
            return [sample.shape for sample in self._data]
        return [self._data.shape[1:]] * len(self)

    def is_dense_tensor(self) -> bool:
        return len(set(self.shape())) <= 1

    def as_array(self) -> Array:
        return np.asarray(self.as_tensor())

    def as_tensor(self) -> Tensor:
        if not self.is_dense_tensor():
            first, second, *_ = dict.fromkeys(self.shape())
            raise ValueError(
                f"samples of shapes {first} and {second} do not make one array; use at(index)"
            )
        layout = self.layout() and "N" + self.layout()
        data = np.asarray(self._data)
        return Tensor(data, self._spec.replace(shape=data.shape, layout=layout))

    def as_reshaped_tensor(self, shape: Sequence[int]) -> Tensor:
        """All the samples' elements, in order."""
        data = np.concatenate([np.ravel(sample) for sample in self._data]).reshape(shape)
        return Tensor(data, self._spec.replace(shape=data.shape, layout=""))

    def _show_data(self) -> str:
        shown = [show(sample, self._spec.enum) for sample in self._data[:_SAMPLES_SHOWN]]
        return self._listed(shown, ",\n")

    def _show_shape(self) -> str:
        shapes = self._listed(list(map(str, self.shape()[:_SAMPLES_SHOWN])), ", ")
        return f"num_samples={len(self)}, shape={shapes}"

    def _listed(self, first: list[str], separator: str) -> str:
        return f"[{separator.join(first + ['...'] * (len(self) > len(first)))}]"


def _shared_spec(samples: Sequence[Tensor]) -> Spec:
    specs = list(dict.fromkeys(x._spec.replace(shape=(None,) * x.ndim()) for x in samples))
    if len(specs) != 1:
        found = " and ".join(map(str, specs[:2])) or "none"
        raise ValueError(f"expected samples of one type, rank and layout, but got {found}")
    return specs[0]


TensorCPU = TensorGPU = Tensor
TensorListCPU = TensorListGPU = TensorList
