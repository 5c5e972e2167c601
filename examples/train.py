"""Trains a small Flax model on a folder of JPEGs."""

import argparse
import tempfile
import time

import image_folder
import jax.numpy as jnp
import optax
from flax import nnx
from tqdm import tqdm

import jax_dali
from jax_dali import fn, pipeline_def

SIZE = 32
BATCH_SIZE = 64
NORMALIZE = {"mean": 128.0, "std": 64.0, "output_layout": "HWC"}


@pipeline_def(batch_size=BATCH_SIZE, seed=0)
def training_pipeline(files, labels):
    # The body describes one sample. Decoding, cropping and the rest fuse into one native call.
    jpeg, label = fn.readers.file(files=files, labels=labels, random_shuffle=True)
    image = fn.decoders.image(jpeg)
    image = fn.random_resized_crop(image, size=(SIZE, SIZE), random_area=(0.6, 1.0))
    image = fn.crop_mirror_normalize(image, mirror=fn.random.coin_flip(), **NORMALIZE)
    return {"image": image, "label": jnp.squeeze(label)}


@pipeline_def(batch_size=BATCH_SIZE)
def held_out_pipeline(files, labels):
    jpeg, label = fn.readers.file(files=files, labels=labels)
    image = fn.resize(fn.decoders.image(jpeg), resize_shorter=SIZE + 4)
    image = fn.crop_mirror_normalize(image, crop=(SIZE, SIZE), **NORMALIZE)
    return {"image": image, "label": jnp.squeeze(label), "valid": fn.valid()}


class Classifier(nnx.Module):
    def __init__(self, classes, rngs):
        widths = [(3, 16), (16, 32), (32, 64)]
        self.layers = nnx.List([nnx.Conv(*w, (4, 4), strides=2, rngs=rngs) for w in widths])
        self.head = nnx.Linear(64, classes, rngs=rngs)

    def __call__(self, x):
        for layer in self.layers:
            x = nnx.relu(layer(x))
        return self.head(x.mean(axis=(1, 2)))


@nnx.jit
def train_step(model, optimizer, batch):
    def loss(model):
        logits = model(batch["image"])
        return optax.softmax_cross_entropy_with_integer_labels(logits, batch["label"]).mean()

    optimizer.update(model, nnx.grad(loss)(model))


@nnx.jit
def count_correct(model, batch):
    correct = model(batch["image"]).argmax(axis=-1) == batch["label"]
    return jnp.sum(correct & batch["valid"])


def accuracy(model, pipe, samples):
    # Padding gives the last batch the same shape as the others, so nothing compiles twice.
    batches = jax_dali.iterator(pipe, epochs=1, last_batch="pad")
    return int(sum(count_correct(model, batch) for batch in batches)) / samples


def train(data, steps):
    model = Classifier(len(data.classes), nnx.Rngs(0))
    schedule = optax.cosine_decay_schedule(5e-3, steps)
    optimizer = nnx.Optimizer(model, optax.adam(schedule), wrt=nnx.Param)
    held_out = held_out_pipeline(*data.held_out)

    def report(step, speed=""):
        score = accuracy(model, held_out, len(data.held_out.files))
        tqdm.write(f"step {step:5}   held-out accuracy {score:6.1%}   {speed}")

    report(0)
    start = time.perf_counter()
    with jax_dali.iterator(training_pipeline(*data.training)) as batches:
        for step in tqdm(range(1, steps + 1), unit="step"):
            train_step(model, optimizer, next(batches))
            if step % 100 == 0 or step == steps:
                report(step, f"{step * BATCH_SIZE / (time.perf_counter() - start):,.0f} images/s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", metavar="DIR", help="a folder for each class (default: shapes)")
    parser.add_argument("--steps", type=int, default=1500, help="(default: %(default)s)")
    args = parser.parse_args()
    if args.steps < 1:
        parser.error(f"--steps must be at least 1, but got {args.steps}")

    with tempfile.TemporaryDirectory() as scratch:
        try:
            data = image_folder.split(args.data or image_folder.draw_shapes(scratch))
        except ValueError as error:
            parser.error(str(error))
        print(data)
        train(data, args.steps)


if __name__ == "__main__":
    main()
