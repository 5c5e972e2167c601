"""The data for train.py: drawing a small data set, and holding part of a folder out."""

import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

# The distances from a shape's centre to its corners, which are evenly spaced around it.
SHAPES = {
    "circle": [0.9] * 32,
    "cross": [1, 1, 0.35] * 4,
    "needle": [1, 0.3] * 2,
    "square": [1] * 4,
    "star": [1, 0.45] * 5,
    "triangle": [1] * 3,
}
SUFFIXES = {".jpg", ".jpeg", ".png"}


class Samples(NamedTuple):
    files: tuple[Path, ...]
    labels: tuple[int, ...]


class Split(NamedTuple):
    classes: list[str]
    training: Samples
    held_out: Samples

    def __str__(self):
        text = (
            f"{len(self.classes)} classes, {len(self.training.files):,} training images, "
            f"{len(self.held_out.files):,} held out"
        )
        if unseen := set(self.held_out.labels) - set(self.training.labels):
            text += f"\n{len(unseen)} held-out classes have no training image, so they will score 0"
        return text


def split(root):
    """Holds out every tenth image of `root`, which has a folder for each class."""
    root = Path(root)
    if not root.is_dir():
        raise ValueError(f"{root} is not a folder")
    found = {folder.name: images_in(folder) for folder in sorted(root.glob("[!.]*/"))}
    classes = [name for name, files in found.items() if files]
    if len(classes) < 2:
        raise ValueError(
            f"{root} needs at least 2 class folders with JPEG or PNG files, such as "
            f"{root / 'cat' / '1.jpg'}, but has {len(classes)}"
        )
    training = [(file, label) for label, name in enumerate(classes) for file in found[name]]
    held_out = training[::10]
    del training[::10]
    return Split(classes, *(Samples(*zip(*part, strict=True)) for part in (training, held_out)))


def images_in(folder):
    return sorted(file for file in folder.rglob("[!.]*") if file.suffix.lower() in SUFFIXES)


def draw_shapes(root, per_class=500):
    """Fills `root` with JPEGs of shapes in random sizes, colours and poses, and returns it."""
    rng = random.Random(0)
    for name, corners in SHAPES.items():
        Path(root, name).mkdir()
        for number in range(per_class):
            draw_shape(corners, rng).save(Path(root, name, f"{number}.jpg"))
    return root


def draw_shape(corners, rng):
    size = np.array([rng.randint(96, 128), rng.randint(96, 128)])
    centre = size * [rng.uniform(0.4, 0.6), rng.uniform(0.4, 0.6)]
    angles = rng.uniform(0, 2 * np.pi) + np.linspace(0, 2 * np.pi, len(corners), endpoint=False)
    offsets = rng.uniform(28, 40) * np.array([np.cos(angles), np.sin(angles)]) * corners
    dark, light = (tuple(rng.choices(range(low, low + 112), k=3)) for low in (0, 144))
    image = Image.new("RGB", size.tolist(), dark)
    ImageDraw.Draw(image).polygon((centre + offsets.T).ravel().tolist(), fill=light)
    return image
