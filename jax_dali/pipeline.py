"""`pipeline_def`, and the pipelines that it makes."""

from __future__ import annotations

import contextlib
import functools
import inspect
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self, cast, overload

import jax
import jax.numpy as jnp
import numpy as np

from jax_dali import _batches, _schedule
from jax_dali._debug import DebugProgram
from jax_dali._errors import suggestion
from jax_dali._keys import DEFAULT_SEED, checked_seed
from jax_dali._open_trace import OpenTrace
from jax_dali._prefetch import Prefetcher
from jax_dali._program import Program
from jax_dali._sample import is_tracing
from jax_dali._schedule import Epochs, Span
from jax_dali._spec import Spec
from jax_dali._tracing import Traced, trace
from jax_dali._tuning import PIPELINE_TUNING
from jax_dali._window import Settings

MAX_BATCH_SIZE = 1 << 24
MAX_THREADS = 1024

_OPTIONS = (
    frozenset({"batch_size", "debug", "num_threads", "output_dtype", "output_ndim", "seed"})
    | PIPELINE_TUNING
)


class Pipeline:
    """A pure function from a step number to a batch. `pipeline_def` makes one.

    As in DALI, the body may also be a subclass's `define_graph`, or a `with` block.

    Args:
        batch_size: Samples in a batch, over all devices.
        num_threads: Threads for native work. The default is every core that the process may use.
        seed: Decides the shuffle and every random draw. The default is fixed.
        debug: Runs the body eagerly for each sample, so that `print` and `breakpoint()` show data.
        output_dtype: The type that all outputs must have, or a list with one for each.
        output_ndim: The same for their number of axes.
    """

    def __init__(
        self,
        batch_size: int = -1,
        num_threads: int | None = None,
        device_id: int | None = None,
        seed: int | None = None,
        *,
        debug: bool = False,
        output_dtype: Any = None,
        output_ndim: Any = None,
        **tuning: Any,
    ) -> None:
        for name in tuning.keys() - PIPELINE_TUNING:
            raise TypeError(f"a pipeline has no option {name!r}{suggestion(name, _OPTIONS)}")
        self.batch_size = self.max_batch_size = _count("batch_size", batch_size, MAX_BATCH_SIZE)
        automatic = num_threads is None or num_threads == -1
        self.num_threads = None if automatic else _count("num_threads", num_threads, MAX_THREADS)
        self.device_id = device_id
        seed = checked_seed(seed)
        self.seed = DEFAULT_SEED if seed is None else seed
        self.debug = debug
        self._promises = output_dtype, output_ndim
        self._program: Program | None = None
        self._runs: Prefetcher[Span, Any] | None = None
        self._open_trace: OpenTrace | None = None
        self._block = contextlib.ExitStack()

    def define_graph(self) -> Any:
        """The body, for a subclass to override. It returns the outputs of one sample."""
        raise TypeError(
            "the pipeline has no outputs; use pipeline_def, set_outputs or define_graph"
        )

    def __enter__(self) -> Self:
        """Starts a block that acts as the body, until `set_outputs`."""
        if self._program is None:
            if self.debug:
                raise TypeError(
                    "debug=True runs the body for each sample, so it must be a function"
                )
            self._open_trace = self._open_trace or OpenTrace()
            self._block.enter_context(self._open_trace.resumed())
        return self

    def __exit__(self, *_: object) -> None:
        self._block.close()

    def set_outputs(self, *outputs: Any) -> None:
        """Takes values that were made in a `with pipeline:` block."""
        if self._open_trace is None:
            raise TypeError("call set_outputs once, with values made in a `with pipeline:` block")
        self._block.close()
        open_trace, self._open_trace = self._open_trace, None
        self._compile(open_trace.close(outputs))

    def build(self) -> None:
        """Calls `define_graph` if the pipeline has no body yet. Its first use does so too."""
        if self._program is None:
            self._define(self.define_graph)

    @property
    def program(self) -> Program:
        self.build()
        return cast(Program, self._program)

    def _define(self, body: Callable[[], Any]) -> Self:
        if self.debug:
            self._program = DebugProgram(body, self._settings())
        else:
            self._compile(trace(body))
        return self

    def _compile(self, traced: Traced) -> None:
        _check_outputs(traced.specs, *self._promises)
        self._program = Program(traced, self._settings(traced.orders, traced.supplies))

    def _settings(self, orders: Any = (), supplies: Any = ()) -> Settings:
        threads, x64 = self.num_threads or 0, jax.enable_x64.value
        return Settings(self.batch_size, self.seed, threads, orders, supplies, x64)

    def __call__(self, step: Any) -> Any:
        """Places `step * batch_size` onwards of the endless stream of epochs.

        It also works inside `jax.jit` and `lax.scan`. `step` is any int32.
        """
        if is_tracing():
            return _batches.assemble(self.program, self.program.inline(_traced_step(step)))
        span = Span.of_step(_concrete_step(step), self.batch_size)
        return _batches.as_arrays(self.program, span, _batches.default_device()).checked()

    def run(self) -> Any:
        """The next batch as tensor lists, in a tuple or in the structure that the body returns."""
        if self._runs is None:
            device = _batches.default_device()
            make = functools.partial(_batches.as_tensor_lists, self.program, device=device)
            self._runs = Prefetcher(make, self._run_spans(), depth=0 if self.debug else 2)
        return self._runs.take()

    def _run_spans(self) -> Iterator[Span]:
        for task in self.program.traced.tasks:
            if task.order and task.pads_last_batch:
                return iter(
                    Epochs(self.program.settings.epoch_order(), self.batch_size, "pad", None)
                )
        return _schedule.endless(self.batch_size)


@overload
def pipeline_def(body: Callable[..., Any], /, **options: Any) -> Callable[..., Pipeline]: ...
@overload
def pipeline_def(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Pipeline]]: ...
def pipeline_def(body: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Turns a function that describes one sample into a factory of pipelines.

    The factory takes the function's own arguments, and any of `Pipeline`'s options, which override
    those given here. It calls the function once.

    >>> @pipeline_def(batch_size=4, seed=0)
    ... def dice(sides):
    ...     return {"roll": fn.random.uniform(values=range(1, sides + 1), dtype=types.INT32)}
    >>> dice(6, batch_size=2)(0)["roll"].shape
    (2,)
    """
    if body is None:
        return functools.partial(pipeline_def, **options)
    own = inspect.signature(body).parameters

    @functools.wraps(body)
    def factory(*args: Any, **kwargs: Any) -> Pipeline:
        overrides = {name: value for name, value in kwargs.items() if name in _OPTIONS}
        kwargs = {name: x for name, x in kwargs.items() if name in own or name not in _OPTIONS}
        return Pipeline(**options | overrides)._define(lambda: body(*args, **kwargs))

    return factory


def _check_outputs(specs: Sequence[Spec], dtype: Any, ndim: Any) -> None:
    actual: dict[str, list[Any]] = {
        "output_dtype": [x.dali_type for x in specs],
        "output_ndim": [len(x.shape) for x in specs],
    }
    for (name, found), promise in zip(actual.items(), (dtype, ndim), strict=True):
        wanted = promise if isinstance(promise, list | tuple) else [promise] * len(specs)
        if len(wanted) != len(found) or any(
            x not in (None, y) for x, y in zip(wanted, found, strict=True)
        ):
            raise ValueError(f"{name} is {promise}, but the outputs have {found}")


def _count(name: str, value: Any, limit: int) -> int:
    if not isinstance(value, int | np.integer) or not 1 <= value <= limit:
        got = "none" if value == -1 else repr(value)
        raise ValueError(f"{name} must be an integer from 1 to {limit}, but got {got}")
    return int(value)


def _concrete_step(step: Any) -> int:
    number = operator.index(step)
    if not -(2**31) <= number < 2**31:
        raise ValueError(f"step must fit in an int32, but got {number}")
    return number


def _traced_step(step: Any) -> jax.Array:
    if not isinstance(step, jax.core.Tracer):
        return jnp.int32(_concrete_step(step))
    if step.shape or not jnp.issubdtype(step.dtype, jnp.integer):
        raise TypeError(f"step must be an integer scalar, but got {step.dtype}{list(step.shape)}")
    return jnp.asarray(step, jnp.int32)
