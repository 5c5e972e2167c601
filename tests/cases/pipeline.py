import numpy as np

from cases import IMAGE, Case, In, same_shape

CASES = [
    Case("valid", lambda d, x: d.fn.valid(), (In(()),), alone=False, reference=lambda x: np.True_),
    Case(
        "sample_info",
        lambda d, x: d.fn.sample_info().step,
        (In(()),),
        alone=False,
        reference=lambda x: np.int32(0),
    ),
    Case(
        "to_ragged",
        lambda d, x: d.fn.to_ragged(x, max_shape=[12]).data,
        (In("N"),),
        alone=False,
        reference=lambda x: np.pad(x, (0, 12 - len(x))),
    ),
    Case("get_property", lambda d, x: d.fn.get_property(x, key="layout"), (IMAGE,)),
    Case("batch_permutation", lambda d: d.fn.batch_permutation(), (), same_shape),
    Case(
        "permute_batch",
        lambda d, x, index: d.fn.permute_batch(x, indices=index),
        (IMAGE, In((), np.int32, high=3)),
        alone=False,
    ),
]
