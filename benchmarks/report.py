"""Markdown tables, and the machine on which their figures were taken."""

import importlib.metadata
import os
import platform
import re
from pathlib import Path

PACKAGES = r"jax(.dali)?|nvidia.dali.*|grain|opencv.*|torch(vision)?|tensorflow(.cpu)?"


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(title, *columns):
    """Starts a table whose first column holds names and the others figures."""
    print(f"\n### {title}\n")
    row(*columns)
    row("---", *["---:"] * (len(columns) - 1))


def machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    installed = {f"{d.name} {d.version}" for d in importlib.metadata.distributions()}
    versions = sorted(x for x in installed if re.fullmatch(PACKAGES, x.split()[0]))
    print(f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores.")
    print(f"Python {platform.python_version()}, {', '.join(versions)}.")
