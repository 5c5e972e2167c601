"""Native stages, as the rows of floats that `native/image/stages.h` reads."""

from __future__ import annotations

import dataclasses
import enum
import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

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


class Stage(NamedTuple):
    code: Any  # float32: the kind, the number of fields, the fields.
    effects: Effect


_NEXT_PASS = np.array([Kind.NEXT_PASS, 0], np.float32)


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True, eq=False)
class Stages:
    """Stages in order, grouped into as few passes over the pixels as possible."""

    codes: tuple[Any, ...] = ()
    done: Effect = dataclasses.field(default=Effect.NONE, metadata=STATIC)  # By the last pass.
    one_pass: bool = dataclasses.field(default=True, metadata=STATIC)

    def then(self, stage: Stage) -> Stages:
        if stage.effects & self.done or (Effect.RESAMPLES in stage.effects and self.done):
            return Stages((*self.codes, _NEXT_PASS, stage.code), stage.effects, False)
        return Stages((*self.codes, stage.code), self.done | stage.effects, self.one_pass)

    def program(self) -> Any:
        return join([*self.codes, _NEXT_PASS])

    @staticmethod
    def select(index: jax.Array, cases: Sequence[Stages]) -> Stages:
        """Each sample gets the stages of its own case, and never sees the others'."""
        columns = zip(*(case.codes for case in cases), strict=False)
        shared = len(list(itertools.takewhile(lambda c: all(x is c[0] for x in c), columns)))
        tails = [case.codes[shared:] for case in cases]
        sizes = [sum(map(len, tail)) for tail in tails]
        rows = [
            join([*tail, Kind.SKIP, *group(np.zeros(max(sizes) - size))])
            for tail, size in zip(tails, sizes, strict=True)
        ]
        codes = *cases[0].codes[:shared], jax.lax.select_n(index, *rows)
        done = functools.reduce(Effect.__or__, (case.done for case in cases))
        return Stages(codes, done, all(case.one_pass for case in cases))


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
