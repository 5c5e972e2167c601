"""Native stages, as the rows of floats that `native/image/stages.h` reads."""

from __future__ import annotations

import dataclasses
import enum
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali._spec import STATIC


class Kind(enum.IntEnum):
    SKIP = 0
    NEXT_PASS = 1
    CROP = 2
    SLICE = 3
    RANDOM_CROP = 4
    FLIP = 5
    RESIZE = 6
    NORMALIZE = 7


class Effect(enum.Flag):
    """What a pass over the pixels can do only once."""

    NONE = 0
    RESAMPLES = enum.auto()
    NORMALIZES = enum.auto()
    PADS = enum.auto()


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True, eq=False)
class Stage:
    code: Any  # float32: the kind, the number of fields, the fields.
    effects: Effect = dataclasses.field(metadata=STATIC)

    def only_if(self, condition: jax.Array) -> Stage:
        kind = jnp.where(condition, self.code[0], np.float32(Kind.SKIP))
        return Stage(join([kind, self.code[1:]]), self.effects)


def group(*fields: Any) -> list[Any]:
    """The fields, after their count."""
    return [sum(np.size(field) for field in fields), *fields]


def join(fields: Iterable[Any]) -> Any:
    """One float32 vector; a NumPy array unless a field is traced."""
    runs: list[Any] = []
    for traced, run in itertools.groupby(fields, lambda field: isinstance(field, jax.core.Tracer)):
        if traced:
            runs += [jnp.ravel(field).astype(jnp.float32) for field in run]
        else:
            runs.append(np.concatenate([np.ravel(field) for field in run], dtype=np.float32))
    return jnp.concatenate(runs) if len(runs) > 1 else runs[0]


def passes(stages: Sequence[Stage]) -> list[list[Stage]]:
    """Groups the stages into as few passes over the pixels as possible."""
    groups: list[list[Stage]] = [[]]
    done = Effect.NONE
    for stage in stages:
        if stage.effects & done or (Effect.RESAMPLES in stage.effects and done):
            groups.append([])
            done = Effect.NONE
        groups[-1].append(stage)
        done |= stage.effects
    return groups


def program(stages: Sequence[Stage]) -> Any:
    ended = ([*(stage.code for stage in each), Kind.NEXT_PASS, 0] for each in passes(stages))
    return join(itertools.chain.from_iterable(ended))
