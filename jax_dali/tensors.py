"""What `pipe.run()` returns: batches and samples on the host, with DALI's methods."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from jax_dali._constants import DALIDataType
from jax_dali._enum import no_numpy_form
from jax_dali._spec import Spec


class _OnHost:
    def __init__(self, data: Any, spec: Spec) -> None:
        self._data, self._spec = data, spec

    @property
    def dtype(self) -> DALIDataType:
        return self._spec.dali_type

    def layout(self) -> str:
        return self._spec.layout

    def as_cpu(self) -> Self:
        return self

    def shape(self) -> Sequence[Any]:
        raise NotImplementedError

    def _plain(self, data: Any) -> np.ndarray[Any, Any]:
        if self._spec.enum:
            raise no_numpy_form(self._spec.enum)
        return np.asarray(data)

    def _show(self, data: Any) -> str:
        names = self._spec.enum.names if self._spec.enum else None
        formatter: Any = names and {"int": lambda number: names.get(number, str(number))}
        return np.array2string(np.asarray(data), separator=", ", formatter=formatter)

    def _details(self) -> str:
        layout = f", layout={self.layout()!r}" if self.layout() else ""
        return f"dtype={self.dtype}{layout}, shape={self.shape()}"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._details()})"


class Tensor(_OnHost):
    """One sample, or a batch of equal samples."""

    def shape(self) -> list[int]:
        return list(self._data.shape)

    def ndim(self) -> int:
        return len(self.shape())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        return np.array(self._plain(self._data), dtype, copy=copy)

    def __str__(self) -> str:
        return f"Tensor(\n{self._show(self._data)},\n{self._details()})"


class TensorList(_OnHost):
    """A batch, whose samples may differ in size. Its arrays may be read-only."""

    def __len__(self) -> int:
        return len(self._data)

    def __getitem__(self, index: int) -> Tensor:
        return Tensor(np.asarray(self._data[index]), self._spec)

    def __iter__(self) -> Iterator[Tensor]:
        return map(self.__getitem__, range(len(self)))

    def at(self, index: int) -> np.ndarray[Any, Any]:
        return self._plain(self._data[index])

    def shape(self) -> list[tuple[int, ...]]:
        return [sample.shape for sample in self._data]

    def is_dense_tensor(self) -> bool:
        return isinstance(self._data, np.ndarray) or len(set(self.shape())) == 1

    def as_array(self) -> np.ndarray[Any, Any]:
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

    def __str__(self) -> str:
        shown = ",\n".join(map(self._show, self._data[:8])) + (",\n..." if len(self) > 8 else "")
        return f"TensorList([\n{shown}\n], {self._details()})"


TensorCPU = TensorGPU = Tensor
TensorListCPU = TensorListGPU = TensorList
