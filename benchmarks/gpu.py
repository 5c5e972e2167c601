"""The CUDA kernels beside the same jobs in plain JAX, and the whole way from files to a batch."""

from __future__ import annotations

import argparse
import dataclasses
import math
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from PIL import Image

import jax_dali
from jax_dali import DataNode, _cuda, fn, types

MEAN = np.array([123.7, 116.3, 103.5], np.float32)
STD = np.array([58.4, 57.1, 57.4], np.float32)
SIDE = 224

# Takes one image, and three numbers between 0 and 1.
Function = Callable[[jax.Array, jax.Array], Any]


@dataclasses.dataclass(frozen=True)
class Job:
    name: str
    shape: tuple[int, ...]
    ours: Function
    plain: Function
    share_read: float = 1.0  # Of the input.


def normalized(image: jax.Array, mirror: jax.Array) -> jax.Array:
    return (jnp.where(mirror, image[:, ::-1], image) - MEAN) / STD


def crop_job(layout: str, dtype: Any, source: int = 256) -> Job:
    def ours(image: jax.Array, draws: jax.Array) -> Any:
        window = {"crop": (SIDE, SIDE), "crop_pos_y": draws[0], "crop_pos_x": draws[1]}
        result = {"mean": MEAN, "std": STD, "dtype": dtype, "output_layout": layout}
        return fn.crop_mirror_normalize(image, mirror=draws[2] < 0.5, **window, **result)

    def plain(image: jax.Array, draws: jax.Array) -> jax.Array:
        y, x = jnp.floor(draws[:2] * (source - SIDE) + 0.5).astype(np.int32)
        window = jax.lax.dynamic_slice(image, (y, x, 0), (SIDE, SIDE, 3))
        result = normalized(window, draws[2] < 0.5).astype(dtype)
        return result.transpose(["HWC".index(axis) for axis in layout])

    name = f"crop, mirror, normalise to {layout} {np.dtype(dtype)}"
    return Job(name, (source, source, 3), ours, plain, (SIDE / source) ** 2)


def plain_resize(image: jax.Array, size: tuple[int, ...], method: str) -> jax.Array:
    resized = jax.image.resize(image.astype(np.float32), (*size, image.shape[-1]), method)
    return jnp.rint(resized).clip(0, 255).astype(np.uint8)


def resize_job(shape: tuple[int, ...], size: tuple[int, ...], method: str = "linear") -> Job:
    interpolation = getattr(types, f"INTERP_{method.upper()}")

    def ours(image: jax.Array, _: jax.Array) -> jax.Array:
        node = DataNode(image, "DHWC"[-image.ndim :])
        return jnp.asarray(fn.resize(node, size=size, interp_type=interpolation))

    name = f"{method} resize, {'x'.join(map(str, shape[:-1]))} to {'x'.join(map(str, size))}"
    return Job(name, shape, ours, lambda image, _: plain_resize(image, size, method))


def two_step_job() -> Job:
    def ours(image: jax.Array, draws: jax.Array) -> jax.Array:
        small = fn.resize(image, size=(SIDE, SIDE))
        terms = {"mean": MEAN, "std": STD, "output_layout": "HWC"}
        return fn.crop_mirror_normalize(small, mirror=draws[2] < 0.5, **terms)

    def plain(image: jax.Array, draws: jax.Array) -> jax.Array:
        return normalized(plain_resize(image, (SIDE, SIDE), "linear"), draws[2] < 0.5)

    return Job("resize 375x500, then mirror and normalise", (375, 500, 3), ours, plain)


def jobs() -> Iterator[Job]:
    for layout in ("HWC", "CHW"):
        yield from (crop_job(layout, dtype) for dtype in (np.float32, np.float16, jnp.bfloat16))
    yield from (resize_job((375, 500, 3), (SIDE, SIDE), how) for how in ("linear", "lanczos3"))
    yield resize_job((64, 64, 3), (SIDE, SIDE), "cubic")
    yield two_step_job()
    yield resize_job((48, 48, 48, 1), (32, 32, 32))


def seconds_per_call(function: Any, *arguments: Any, calls: int) -> float:
    """The best of three rounds. Calls are queued, so that dispatch overlaps the device's work."""
    jax.block_until_ready(function(*arguments))

    def one_round() -> float:
        start = time.perf_counter()
        for _ in range(calls):
            result = function(*arguments)
        jax.block_until_ready(result)
        return (time.perf_counter() - start) / calls

    return min(one_round() for _ in range(3))


def report_kernels(batch: int, calls: int) -> None:
    block = jnp.zeros(batch << 18, np.float32)
    bandwidth = 2 * block.nbytes / seconds_per_call(jax.jit(jnp.copy), block, calls=calls)
    print(f"A copy reads and writes {bandwidth / 1e9:.0f} GB/s. Batches have {batch} samples.\n")
    print("| Job | jax_dali, ms | Plain JAX, ms | Speed-up | Of copy bandwidth | Mean difference |")
    print("|---|---|---|---|---|---|")
    draws = jax.random.uniform(jax.random.key(0), (batch, 3))
    for job in jobs():
        images = jax.random.bits(jax.random.key(1), (batch, *job.shape), np.uint8)
        both = [jax.jit(jax.vmap(function)) for function in (job.ours, job.plain)]
        ours, plain = (seconds_per_call(function, images, draws, calls=calls) for function in both)
        result, expected = (function(images, draws) for function in both)
        share = (job.share_read * images.nbytes + result.nbytes) / ours / bandwidth
        difference = jnp.abs(result.astype(np.float32) - expected.astype(np.float32)).mean()
        times = f"{ours * 1e3:.3f} | {plain * 1e3:.3f} | {plain / ours:.1f}x"
        print(f"| {job.name} | {times} | {share:.0%} | {difference:.3f} |")


@jax_dali.pipeline_def
def training(root: Path) -> Any:
    jpeg, label = fn.readers.file(file_root=root, random_shuffle=True)
    image = fn.random_resized_crop(fn.decoders.image(jpeg), size=(SIDE, SIDE))
    terms = {"mean": MEAN, "std": STD, "output_layout": "HWC"}
    return fn.crop_mirror_normalize(image, mirror=fn.random.coin_flip(), **terms), label


def write_photos(root: Path, count: int) -> None:
    """Smooth colours under grain, which compress to about ImageNet's 110 KB."""
    rng = np.random.default_rng(0)
    for index in range(count):
        coarse = Image.fromarray(rng.integers(0, 256, (12, 16, 3), np.uint8))
        pixels = np.array(coarse.resize((500, 375))) + rng.normal(0, 10, (375, 500, 3))
        photo = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
        photo.save(root / f"{index}.jpg", quality=90, subsampling=0)


def report_files(root: Path, batch: int, steps: int) -> None:
    device, host = jax.local_devices()[0], jax.local_devices(backend="cpu")[0]
    sharding = jax.NamedSharding(jax.sharding.Mesh([device], "batch"), jax.P())
    print("\n| From files to a float32 batch on the device | Images/s |\n|---|---|")
    for name, last_stage in [("Normalised on the device", device), ("On the host", host)]:
        pipe = training(root, batch_size=batch)
        with jax.default_device(last_stage), jax_dali.iterator(pipe, sharding=sharding) as batches:
            seconds = seconds_per_call(next, batches, calls=steps)
        print(f"| {name} | {batch / seconds:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of JPEGs (default: synthetic ones)")
    parser.add_argument("--tiny", action="store_true", help="only try it out, on any device")
    options = parser.parse_args()
    device = jax.local_devices()[0]
    if not options.tiny and (device.platform == "cpu" or not _cuda.runs_kernels(device)):
        sys.exit(f"error: {_cuda.why_unavailable() or 'JAX finds no NVIDIA GPU'}")

    print(f"{device.device_kind}, JAX {jax.__version__}")
    batch, calls = (2, 1) if options.tiny else (1024, 30)
    report_kernels(batch, calls)
    with tempfile.TemporaryDirectory() as folder:
        if options.data is None:
            write_photos(Path(folder), min(batch, 128))
        report_files(options.data or Path(folder), math.ceil(batch / 4), 2 * calls)


if __name__ == "__main__":
    main()
