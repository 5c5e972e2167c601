"""The operators that move elements, beyond the table of cases: properties, enums and fusion."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from PIL import Image

import jax_dali
from jax_dali import Ragged, fn, pipeline_def, types
from jax_dali._padded import compute

from support import assert_matches_dali, run_ours, samples

COUNT = 48


def ragged(seed, *ranges, dtype=np.float32):
    rng = np.random.default_rng(seed)
    shapes = [[rng.integers(*bounds, endpoint=True) for bounds in ranges] for _ in range(COUNT)]
    return [rng.uniform(1, 100, shape).astype(dtype) for shape in shapes]


def vectors(seed, low, high, length):
    return list(np.random.default_rng(seed).integers(low, high, (COUNT, length), np.int32))


def poisoned(node):
    return compute(lambda x: x.replace(data=x.filled(np.nan)), node)


def assert_as_numpy(body, reference, *batches, **options):
    """The first input has NaN in its padding."""
    outputs = run_ours(lambda _, x, *rest: body(poisoned(x), *rest), *batches, **options)
    for index, actual in enumerate(zip(*map(samples, outputs), strict=True)):
        expected = reference(*(batch[index] for batch in batches))
        for pair in zip(actual, expected, strict=True):
            np.testing.assert_array_equal(*pair, strict=True)


def test_any_reshape_keeps_the_order():
    data, rng = ragged(0, (0, 5), (1, 6), (1, 4)), np.random.default_rng(1)
    shapes = [np.int32(rng.permutation([x.shape[1], x.shape[2], -1])) for x in data]
    sources = [np.int32(rng.permutation([0, 1, 2, -1])) for _ in data]

    def body(x, shape, source):
        raw = fn.reinterpret(x, dtype=types.UINT8, shape=[-1])
        return (
            fn.reshape(x, shape),
            fn.reshape(x, src_dims=source),
            fn.reinterpret(raw, shape, dtype=types.INT32),
            fn.reinterpret(fn.stack(x, x, axis=-1), dtype=types.INT64),
        )

    def reference(x, shape, source):
        return (
            x.reshape(shape),
            x.reshape([(*x.shape, 1)[axis] for axis in source]),
            x.view(np.int32).reshape(shape),
            np.stack([x, x], -1).view(np.int64),
        )

    assert_as_numpy(body, reference, data, shapes, sources)


def test_any_window_is_a_slice_of_the_padded_array():
    modes = {"pad": "constant", "edge": "edge", "reflect": "symmetric", "wrap": "wrap"}
    modes["reflect_101"] = "reflect"

    def body(x, start, size, axes):
        return tuple(fn.slice(x, start, size, axes=axes, out_of_bounds_policy=p) for p in modes)

    def reference(x, start, size, axes):
        key = [slice(30, -30)] * 3
        for axis, first, length in zip(axes, start + 30, size, strict=True):
            key[axis] = slice(first, first + length)
        return [np.pad(x, 30, mode)[*key] for mode in modes.values()]

    axes = [np.int32([[0, 1], [2, 0], [-2, -1]][n % 3]) for n in range(COUNT)]
    data = ragged(2, (1, 5), (1, 8), (1, 3))
    assert_as_numpy(body, reference, data, vectors(3, -12, 12, 2), vectors(4, 0, 14, 2), axes)


def test_padding_never_leaks():
    def body(x, other):
        return (
            fn.cat(x, other, x, axis=1),
            fn.pad(x, shape=[1, 7], fill_value=3),
            fn.full_like(x, x),
            fn.full(fn.slice(x, shape=[1], axes=[0]), shape=[2, x.shape()[1]]),
            fn.sequence_rearrange(x, new_order=[2, 0]),
        )

    def reference(x, other):
        return (
            np.concatenate([x, other, x], 1),
            np.pad(x, [(0, 0), (0, max(7 - x.shape[1], 0))], constant_values=3),
            x,
            x[[0, 0]],
            x[[2, 0]],
        )

    assert_as_numpy(body, reference, ragged(5, (3, 3), (0, 9)), ragged(6, (3, 3), (0, 20)))


def test_a_ragged_fill_value_of_one_element_broadcasts():
    fills = [np.float32([7]), np.float32([1, 2, 3])]
    (result,) = run_ours(lambda _, x: fn.full(x, shape=[3]), fills)
    assert result.as_array().tolist() == [[7, 7, 7], [1, 2, 3]]


def test_squeezing_axes_that_differ_between_samples():
    data = [np.ones(shape, np.float32).cumsum(1) for shape in [(1, 5, 2), (3, 1, 4), (2, 2, 1)]]
    axes = [np.int32([0]), np.int32([1]), np.int32([-1])]
    assert_as_numpy(
        lambda x, axes: [fn.squeeze(x, axes=axes)], lambda x, a: [x.squeeze(a[0])], data, axes
    )


def test_cat_skips_an_empty_input_whatever_its_other_extents():
    first = [np.ones(shape, np.int32) for shape in [(0, 2), (1, 4), (0, 3)]]
    second = [np.full(shape, 2, np.int32) for shape in [(2, 3), (0, 1), (0, 3)]]
    (result,) = run_ours(lambda _, x, y: fn.cat(x, y), first, second)
    assert [x.tolist() for x in samples(result)] == [[[2, 2, 2]] * 2, [[1, 1, 1, 1]], []]


def test_relative_slices_round_as_dalis_do():
    def body(d, x, start, size):
        return (
            d.fn.slice(x, rel_start=start, rel_shape=size, axes=[0]),
            d.fn.slice(x, rel_start=start, rel_end=[0.9], axes=[0]),
            d.fn.slice(x, start, size, axes=[0]),
            d.fn.slice(x, start=1, rel_shape=0.7, axes=[]),
        )

    data = [np.arange(5 * n, dtype=np.int32) for n in range(1, COUNT + 1)]
    shares = [[np.float32(n / 10) for n in vectors(seed, 1, 5, 1)] for seed in (7, 8)]
    assert_matches_dali(body, data, *shares)


def test_one_number_stands_for_all_sliced_axes():
    data = ragged(9, (3, 6), (3, 6), (2, 2))
    assert_matches_dali(lambda d, x: d.fn.slice(x, start=1, shape=2), data, layout="HWC")


def test_a_slice_is_exact_beyond_float32():
    start = 2**24 + 1
    data = jnp.zeros(start + 2, jnp.uint8).at[start].set(1)
    cut = jax.jit(lambda data, first: fn.slice(data, start=first, shape=2, axes=0))
    assert cut(data, start).tolist() == fn.slice(data, start=start, axes=0).tolist() == [1, 0]


def test_64_bit_values_are_exact():
    data = [2**62 + np.arange(n * 2).reshape(n, 2) for n in (1, 3)]

    def body(d, x):
        return (
            d.fn.reshape(d.fn.transpose(d.fn.cat(x, x)), shape=[-1]),
            d.fn.slice(x, start=-1, shape=3, axes=0, out_of_bounds_policy="wrap"),
            d.fn.full_like(x, d.fn.element_extract(x, element_map=0)),
            d.fn.reinterpret(d.fn.pad(x), dtype=d.types.UINT16),
        )

    assert_matches_dali(body, data)


@pytest.mark.parametrize("x64", [False, True])
def test_traced_arguments_under_any_nesting_of_jit_and_vmap(x64):
    def moved(x, start):
        window = {"start": start, "shape": [3], "axes": [0]}
        return [
            *(fn.slice(x, **window, out_of_bounds_policy=p) for p in ("error", "pad", "wrap")),
            fn.sequence_rearrange(x, new_order=start + jnp.arange(3)),
        ]

    x, starts = np.arange(20, dtype=np.int32).reshape(2, 5, 2), np.array([0, 2])
    with jax.enable_x64(x64):
        for function in jax.jit(jax.vmap(moved)), jax.vmap(jax.jit(moved)):
            for result in function(x, starts):
                np.testing.assert_array_equal(result, [x[0, :3], x[1, 2:]])


def test_a_ragged_value_bounds_its_results_inside_jit():
    @jax.jit
    @jax.vmap
    def moved(x):
        return fn.cat(x, x), fn.ones_like(x), fn.slice(x, start=1, axes=0), fn.pad(x, align=2)

    joined, ones, tail, even = moved(Ragged(np.int32([[1, 2, 9], [3, 4, 5]]), np.int32([[2], [3]])))
    assert joined.data.tolist() == [[1, 2, 1, 2, 0, 0], [3, 4, 5, 3, 4, 5]]
    assert ones.data.tolist() == [[1, 1, 0], [1, 1, 1]]
    assert tail.data.tolist() == [[2, 0, 0], [4, 5, 0]]
    assert (even.data.tolist(), even.shapes.tolist()) == ([[1, 2, 0, 0], [3, 4, 5, 0]], [[2], [4]])


def test_enums_are_moved():
    nearest, cubic = types.INTERP_NN, types.INTERP_CUBIC

    def body(_):
        x = fn.cat(fn.full(nearest, shape=[1, 2]), fn.expand_dims(fn.stack(cubic, nearest), axes=0))
        x = fn.sequence_rearrange(fn.per_frame(fn.transpose(x)), new_order=[1, 0])
        x = fn.slice(fn.element_extract(x, element_map=1), start=1, axes=0)
        return fn.squeeze(fn.reshape(x, shape=[1, 1]), axes=[0, 1]), fn.full_like(x, nearest)

    moved, filled = run_ours(body, batch_size=1)
    assert moved.dtype == filled.dtype == types.INTERP_TYPE
    assert "INTERP_CUBIC" in str(moved) and "INTERP_NN" in str(filled)


def test_slices_and_layouts_join_the_native_chain(photos):
    def body(output_type):
        image = fn.decoders.image(fn.readers.file(file_root=photos)[0], output_type=output_type)
        image = fn.slice(fn.reshape(image, layout="HWC"), rel_start=[0.1, 0.2], rel_end=[0.9, 1])
        if output_type == types.GRAY:
            image = fn.expand_dims(fn.squeeze(image, axis_names="C"), axes=2, new_axis_names="C")
        image = fn.resize(fn.transpose(image, perm=[2, 0, 1]), size=[8, 12])
        return fn.transpose(image, perm=[1, 2, 0])

    def plain(output_type):
        jpeg, _ = fn.readers.file(file_root=photos)
        window = {"rel_start": [0.1, 0.2], "rel_end": [0.9, 1], "output_type": output_type}
        return fn.resize(fn.decoders.image_slice(jpeg, **window), size=[8, 12])

    for output_type in types.RGB, types.GRAY:
        fused, expected = (pipeline_def(f, batch_size=3)(output_type) for f in (body, plain))
        assert jax.jit(fused).lower(0).as_text().count("jax_dali_image_chain") == 1
        np.testing.assert_array_equal(fused(0), expected(0))


def test_windows_beyond_a_decoded_image(photos):
    paths = sorted(photos.glob("*/*.jpg"))[:4]
    starts = list(np.int32([[-20, -5], [60, 100], [500, 0], [-90, -90]]))

    def body(_, start):
        image = fn.decoders.image(fn.readers.file(files=paths)[0])
        window = {"start": start, "shape": [40, 50], "axis_names": "HW"}
        policies = "pad", "trim_to_shape"
        return [fn.slice(image, **window, out_of_bounds_policy=p, fill_values=9) for p in policies]

    outputs = map(samples, run_ours(body, starts))
    for path, (y, x), padded, trimmed in zip(paths, starts, *outputs, strict=True):
        image = np.asarray(Image.open(path))
        canvas = np.pad(image, [(100, 500), (100, 500), (0, 0)], constant_values=9)
        np.testing.assert_array_equal(padded, canvas[100 + y :, 100 + x :][:40, :50])
        inside = image[max(y, 0) : max(y + 40, 0), max(x, 0) : max(x + 50, 0)]
        np.testing.assert_array_equal(trimmed, inside)


def test_a_like_operator_reads_only_the_header(photos):
    whole = (photos / "0" / "00.jpg").read_bytes()
    with pytest.raises(jax_dali.BadSampleError):
        run_ours(lambda _, x: fn.decoders.image(x), [whole[:1000]])
    (result,) = run_ours(lambda _, x: fn.ones_like(fn.decoders.image(x)), [whole[:1000]])
    np.testing.assert_array_equal(result.at(0), np.ones((70, 130, 3), np.uint8), strict=True)


def test_gradients_pass_through():
    def total(x):
        x = fn.slice(fn.cat(x, x), start=[-1], end=[4], axes=[0], out_of_bounds_policy="edge")
        return fn.pad(x, shape=9).sum()

    assert jax.jit(jax.grad(total))(jnp.ones(3)).tolist() == [3, 1, 1]


@pytest.mark.parametrize("debug", [False, True])
def test_pad_fills_only_the_axes_that_grow(debug):
    data = [np.ones(shape, np.float32) for shape in [(2, 5, 3), (9, 1, 3)]]

    def body(x):
        return fn.pad(x, fill_value=7), fn.pad(x, axes=[1]), fn.pad(x, axes=[2], shape=[4])

    def reference(x):
        rows, columns = (0, 9 - x.shape[0]), (0, 5 - x.shape[1])
        whole = np.pad(x, [rows, columns, (0, 0)], constant_values=7)
        return whole, np.pad(x, [(0, 0), columns, (0, 0)]), np.pad(x, [(0, 0), (0, 0), (0, 1)])

    assert_as_numpy(body, reference, data, debug=debug)


def test_a_ragged_reshape_keeps_every_bit():
    odd = np.uint32([0x80000000, 1, 0x7F800001, 0xFFC00123, 0xFF800000, 0]).view(np.float32)
    data = [odd.reshape(2, 3), odd.reshape(6, 1)]
    (flat,) = run_ours(lambda _, x: fn.reshape(poisoned(x), shape=[-1]), data)
    assert [x.tobytes() for x in samples(flat)] == [odd.tobytes()] * 2
