import jax.numpy as jnp
import numpy as np
import pytest

import jax_dali
from jax_dali import types
from jax_dali._spec import Spec
from jax_dali.tensors import TensorCPU, TensorListCPU

from support import run_ours

BATCH = np.arange(24, dtype=np.uint8).reshape(2, 1, 4, 3)


def observe(d):
    dense = d.tensors.TensorListCPU(BATCH, "HWC")
    tensor = d.tensors.TensorCPU(BATCH[1].copy(), "HWC")
    ragged = d.tensors.TensorListCPU([tensor, d.tensors.TensorCPU(BATCH[0, :, :2], "HWC")])
    for batch in (dense, ragged, d.tensors.TensorListCPU.broadcast(tensor, 3)):
        yield len(batch), batch.ndim(), batch.shape(), batch.layout(), int(batch.dtype)
        yield batch.as_cpu().at(1).tolist(), [np.array(x).tolist() for x in batch]
        yield batch[-1].shape(), batch[-1].layout(), batch[-1].ndim()
    yield dense.is_dense_tensor(), ragged.is_dense_tensor()
    yield dense.as_array().tolist(), np.array(dense).tolist(), dense.as_tensor().layout()
    yield np.array(dense.as_reshaped_tensor([8, 3])).tolist(), np.from_dlpack(tensor).tolist()
    yield tensor.squeeze(1), tensor.squeeze(), tensor.shape(), tensor.layout()
    dense.set_layout("ABC")
    dense.reinterpret(d.types.INT8)
    yield dense.layout(), dense.at(0).dtype


def test_methods_answer_as_dalis_do():
    assert list(observe(jax_dali)) == list(observe(pytest.importorskip("nvidia.dali")))


def test_outputs_go_to_jax_through_dlpack():
    (batch,) = run_ours(lambda _, x: x + x, list(BATCH))
    np.testing.assert_array_equal(jnp.from_dlpack(batch.as_tensor()), 2 * BATCH)


def test_repr_never_reads_the_data():
    class Unreadable:
        shape = (2, 3)

    batch = TensorListCPU([Unreadable()] * 9, Spec((2, 3), np.uint8, "HW"))
    shapes = "(2, 3), " * 8
    assert repr(batch) == (
        f"TensorList(dtype=DALIDataType.UINT8, layout='HW', num_samples=9, shape=[{shapes}...])"
    )
    assert repr(TensorCPU([77.0])) == "Tensor(dtype=DALIDataType.FLOAT64, shape=[1])"


def test_str_shows_the_data_and_enums_by_name():
    assert "[[1, 2],\n[3]]" in str(TensorListCPU([[1, 2], [3]]))
    (colors,) = run_ours(lambda _: [types.Constant([types.GRAY, types.BGR])], batch_size=1)
    assert "[GRAY, BGR]" in str(colors) and "[GRAY, BGR]" in str(colors[0])
    assert "GRAY" not in repr(colors)
    for convert in (colors.as_array, lambda: colors.at(0), lambda: np.array(colors[0])):
        with pytest.raises(TypeError, match="cannot become a plain array"):
            convert()


def test_errors():
    with pytest.raises(ValueError, match=r"shapes \(2,\) and \(1,\) do not make one array"):
        TensorListCPU([[1, 2], [3]]).as_array()
    with pytest.raises(ValueError, match="samples of one type, rank and layout"):
        TensorListCPU([[1], [1.0]])
    with pytest.raises(ValueError, match="must be as wide as uint8"):
        TensorCPU(BATCH).reinterpret(types.FLOAT)
    with pytest.raises(IndexError):
        TensorListCPU(BATCH).at(2)
