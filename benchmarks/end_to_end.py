"""Times jax_dali and every installed peer on ImageNet's train and eval jobs. It needs Linux.

Each figure is a median over rounds. In a round, the loaders take turns, each in a new process with
all the cores that this one may use. A batch counts once it is ready as `jax.Array`s on the CPU.

An epoch is a few batches of warm-up and then the timed ones, all from distinct files. jax_dali
remembers where a JPEG's rows start, so both its first epoch and its last are reported. The peers
remember nothing, and run one.
"""

import argparse
import collections
import itertools
import math
import os
import sys
import tempfile
from pathlib import Path
from statistics import median

import reference
import report
from loaders import CORES, LOADERS, Job
from measure import in_new_process
from PIL import Image

JOBS = ("train", "eval")
# Workers deliver in bursts, so both spans are multiples of their number.
WARM_UP = CORES * math.ceil(4 / CORES)
TIMED = CORES * max(2, math.ceil(10 / CORES))


def distinct_copies(originals, count, folder):
    """A numbered comment in each header makes it a new file to anything that remembers files."""
    copies = [f"{folder}/{number}.jpg" for number in range(count)]
    for number, (copy, original) in enumerate(zip(copies, itertools.cycle(originals))):
        jpeg = original.read_bytes()
        Path(copy).write_bytes(jpeg[:2] + b"\xff\xfe\x00\x0a%08d" % number + jpeg[2:])
    os.sync()  # Or writing them back would compete with the first loader.
    return copies


class Race:
    """The timelines of some loaders at one job."""

    def __init__(self, name, files, args):
        self.name, self.args = name, args
        self.job = Job(name == "train", files, args.batch_size)
        self.epoch = len(files) // args.batch_size
        self.timelines = collections.defaultdict(list)
        self.forms, self.errors = {}, {}

    def take_turn(self, loader):
        """The first turn tries all the loader's forms, and the others repeat the fastest."""
        forms = [self.forms[loader]] if loader in self.forms else loader.forms
        tried = {form: self.run(loader, form) for form in forms}
        best = self.forms[loader] = max(tried, key=lambda form: self.speed(tried[form], 1))
        self.timelines[loader].append(tried[best])
        if not self.job.train:
            self.errors[loader] = self.checked_error(loader, tried[best])

    def run(self, loader, form):
        epochs = self.args.epochs if loader.is_ours else 1
        timeline = in_new_process(loader.module, form, self.job, epochs * self.epoch)
        speed = self.speed(timeline, epochs)
        print(f"{self.name}: {loader.name} ({form}): {speed:,.0f} images/s", file=sys.stderr)
        return timeline

    def checked_error(self, loader, timeline):
        error = reference.error(timeline.images, [self.job.files[n] for n in timeline.labels])
        if not error <= reference.TOLERANCE:
            sys.exit(f"{loader.name} is {error:.1f} grey levels from Pillow, so its job differs")
        return error

    def speed(self, timeline, epoch):
        last = epoch * self.epoch - 1
        seconds = timeline.ready[last] - timeline.ready[last - self.args.batches]
        return self.args.batches * self.args.batch_size / seconds

    def rows(self):
        """The loader, a title and each round's speed."""
        for loader, timelines in self.timelines.items():
            epochs = {self.forms[loader]: 1}
            if loader.is_ours:
                epochs = {"first epoch": 1, "later epochs": self.args.epochs}
            for note, epoch in epochs.items():
                yield loader, f"{loader.name}, {note}", [self.speed(x, epoch) for x in timelines]


def report_speeds(race):
    rows = list(race.rows())
    best = max((median(speeds) for loader, _, speeds in rows if not loader.is_ours), default=None)
    report.heading(
        f"The {race.name} job", "Loader", "Images/s", "Range", "Against the fastest peer"
    )
    for _, title, speeds in rows:
        ratio = f"{median(speeds) / best:.2f}x" if best else "no peer"
        report.row(
            title, f"{median(speeds):,.0f}", f"{min(speeds):,.0f} to {max(speeds):,.0f}", ratio
        )


def report_start(train, evaluation):
    columns = "Import, with JAX (s)", "First train batch (s)", "First eval batch (s)"
    report.heading("Starting, compilation included", "Loader", *columns, "Eval error (grey levels)")
    for loader, timelines in train.timelines.items():
        seconds = [median(x.import_seconds for x in timelines)]
        seconds += [median(x.ready[0] for x in r.timelines[loader]) for r in (train, evaluation)]
        report.row(loader.name, *(f"{x:.2f}" for x in [*seconds, evaluation.errors[loader]]))


def report_memory(files, folder, args):
    huge = f"{folder}/huge.jpg"
    with Image.open(files[0]) as image:
        image.convert("RGB").resize((8660, 5774)).save(huge, quality=90)
    columns = "Resident, first quarter", "Resident, last quarter", "Peak"
    report.heading(f"Memory over {args.memory_epochs} train epochs (MB)", "Data", *columns)
    for title, chosen in {
        f"{len(files):,} files": files,
        "and one of 50 MP": [*files, huge],
    }.items():
        quarter = math.ceil(args.memory_epochs * len(chosen) / args.batch_size / 4)
        timeline = in_new_process(
            "ours", "iterator", Job(True, chosen, args.batch_size), 4 * quarter
        )
        early, late = timeline.resident[:quarter], timeline.resident[-quarter:]
        report.row(title, *(f"{x:,.0f}" for x in (median(early), median(late), timeline.peak)))


def is_jpeg(path):
    if not path.is_file() or path.suffix.lower() not in (".jpg", ".jpeg"):
        return False
    with path.open("rb") as file:
        return file.read(2) == b"\xff\xd8"


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--data", type=Path, help="a folder of JPEGs (default: $JAX_DALI_TEST_DATA/imagenet)")
    add("--loaders", nargs="+", default=[""], help="only those with one of these in their names")
    counts = {
        "rounds": (3, "turns for each loader"),
        "batch-size": (256, "images in a batch"),
        "batches": (TIMED, "timed batches in an epoch"),
        "epochs": (3, "which epoch stands for the later ones"),
        "memory-epochs": (40, "epochs over which to watch memory"),
    }
    for name, (default, meaning) in counts.items():
        add(f"--{name}", type=int, default=default, help=f"{meaning} (default: {default})")
    args = parser.parse_args()

    if min(args.rounds, args.batch_size, args.batches, args.epochs - 1, args.memory_epochs) < 1:
        parser.error("counts must be at least 1, and --epochs at least 2")
    if not args.data and "JAX_DALI_TEST_DATA" not in os.environ:
        parser.error("give --data, or set JAX_DALI_TEST_DATA")
    data = args.data or Path(os.environ["JAX_DALI_TEST_DATA"], "imagenet")
    args.file_count = (WARM_UP + args.batches) * args.batch_size
    args.originals = list(
        itertools.islice(filter(is_jpeg, sorted(data.rglob("*"))), args.file_count)
    )
    if not args.originals:
        parser.error(f"there are no JPEGs in {data}")
    args.loaders = [x for x in LOADERS if any(word in x.name for word in args.loaders)]
    if not any(loader.is_installed for loader in args.loaders):
        parser.error(f"--loaders matches none of {[x.name for x in LOADERS if x.is_installed]}")
    return args


def main():
    args = parse_arguments()
    loaders = [loader for loader in args.loaders if loader.is_installed]
    with tempfile.TemporaryDirectory() as folder:
        files = distinct_copies(args.originals, args.file_count, folder)
        races = [Race(name, files, args) for name in JOBS]
        for _, race, loader in itertools.product(range(args.rounds), races, loaders):
            race.take_turn(loader)

        report.machine()
        size = sum(map(os.path.getsize, files)) / len(files) / 1000
        print(
            f"{len(files):,} copies of {len(args.originals):,} JPEGs, of {size:.0f} KB on average."
        )
        print(f"Medians of {args.rounds} rounds of {args.batches} batches of {args.batch_size}.")
        if absent := [loader.name for loader in args.loaders if loader not in loaders]:
            print(f"Not installed: {', '.join(absent)}.")
        for race in races:
            report_speeds(race)
        report_start(*races)
        report_memory(files[: min(len(args.originals), 2 * args.batch_size)], folder, args)


if __name__ == "__main__":
    main()
