"""What each operator takes and where it runs, read from its declaration.

>>> resize = jax_dali.schema.get("resize")
>>> resize.arguments["size"].per_sample, resize.arguments["antialias"].default
(True, True)
>>> "decoders.image" in jax_dali.schema.names("mixed")
True
"""

from __future__ import annotations

import dataclasses
import functools
import inspect
import re
from collections.abc import Callable
from inspect import Parameter
from typing import Any

from jax_dali._errors import suggestion

BACKENDS = ("cpu", "gpu", "mixed")

_SHARED = re.compile(r"Other\s+arguments\s+are\s+as\s+in\s+((?:`[\w.]+`[,\sand]*)+)\.")

_registry: dict[str, Schema] = {}


@dataclasses.dataclass(frozen=True)
class Argument:
    name: str
    type: str
    default: Any
    required: bool
    per_sample: bool
    doc: str


@dataclasses.dataclass(frozen=True)
class Schema:
    """One operator.

    Attributes:
        name: Its path below `fn`. A user's operator has its module's path instead.
        backends: "cpu"; "gpu" if it can run on the accelerator; "mixed" if it runs on the host
            but takes DALI's `device="mixed"`.
        sequences: Whether it takes inputs with a frame axis, F.
        volumes: Whether it takes inputs with a depth axis, D.
        native: Whether its work is done by a native kernel instead of `jnp`.
        hidden: Whether the reference leaves it out.
        enums: Whether its inputs may be enums.
    """

    name: str
    function: Callable[..., Any] = dataclasses.field(repr=False)
    backends: tuple[str, ...] = ("cpu", "gpu")
    sequences: bool = False
    volumes: bool = False
    native: bool = False
    hidden: bool = False
    enums: bool = False

    @property
    def is_built_in(self) -> bool:
        return self.function.__module__.startswith("jax_dali.fn.")

    @functools.cached_property
    def parameters(self) -> dict[str, Parameter]:
        return dict(inspect.signature(self.function).parameters)

    @functools.cached_property
    def inputs(self) -> tuple[Parameter, ...]:
        kinds = Parameter.POSITIONAL_ONLY, Parameter.VAR_POSITIONAL
        return tuple(p for p in self.parameters.values() if p.kind in kinds)

    @property
    def min_inputs(self) -> int:
        return sum(p.kind is p.POSITIONAL_ONLY and p.default is p.empty for p in self.inputs)

    @property
    def max_inputs(self) -> int | None:
        """None if there is no limit."""
        return None if any(p.kind is p.VAR_POSITIONAL for p in self.inputs) else len(self.inputs)

    @functools.cached_property
    def arguments(self) -> dict[str, Argument]:
        named = (p for p in self.parameters.values() if p not in self.inputs)
        return {p.name: self._argument(p) for p in named}

    @property
    def doc(self) -> str:
        """The docstring, without what it says of arguments."""
        return _SHARED.sub("", self._docstring.partition("\nArgs:\n")[0]).strip()

    @property
    def _docstring(self) -> str:
        return inspect.getdoc(self.function) or ""

    def _argument(self, parameter: Parameter) -> Argument:
        annotation = parameter.annotation
        text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
        required = parameter.default is parameter.empty
        return Argument(
            parameter.name,
            re.sub(r"PerSample\[(.*)\]", r"\1", text),
            None if required else parameter.default,
            required,
            any(word in text for word in ("PerSample", "DataNode", "Array")),
            self._argument_doc(parameter.name),
        )

    def _argument_doc(self, name: str) -> str:
        section = self._docstring.partition("\nArgs:\n")[2]
        if own := re.search(rf"^    {name}: (.*(?:\n        .*)*)", section, re.MULTILINE):
            return " ".join(own[1].split())
        shared = re.findall(r"`([\w.]+)`", "".join(_SHARED.findall(self._docstring)))
        donors = (_registry[other] for other in shared if other in _registry)
        return next((x._argument_doc(name) for x in donors if name in x.parameters), "")


def register(schema: Schema) -> Schema:
    if unknown := set(schema.backends) - set(BACKENDS):
        raise ValueError(f"backends must be among {BACKENDS}, but got {unknown}")
    _registry[schema.name] = schema
    return schema


def get(operator: str | Callable[..., Any]) -> Schema:
    """Takes a name such as "decoders.image", or the operator itself."""
    if not isinstance(operator, str):
        return operator.schema  # type: ignore[attr-defined]
    if operator not in _registry:
        raise KeyError(f"there is no operator {operator!r}{suggestion(operator, _registry)}")
    return _registry[operator]


def names(backend: str | None = None, *, hidden: bool = False) -> list[str]:
    """The sorted names of the operators that have `backend`, or of all."""
    if backend not in (None, *BACKENDS):
        raise ValueError(f"backend must be one of {BACKENDS}, but got {backend!r}")
    shown = (x for x in _registry.values() if hidden or not x.hidden)
    return sorted(x.name for x in shown if backend in (None, *x.backends))
