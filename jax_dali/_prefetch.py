"""Makes batches ahead of time, on background threads."""

from __future__ import annotations

import atexit
import collections
import queue
import threading
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

from jax_dali._process import about_to_run, shut_down

Item = TypeVar("Item")
Made = TypeVar("Made")

# With two batches in flight, cores that finish one early start on the next.
_THREADS = 2

_workers: weakref.WeakKeyDictionary[threading.Thread, queue.SimpleQueue[Any]]
_workers = weakref.WeakKeyDictionary()


class Prefetcher(Generic[Item, Made]):
    """Yields `make(item)` for each item, in order. A failure is raised at its own turn.

    Its threads do not refer to it, so they end when it is dropped. With a depth of 0, it has none.
    """

    def __init__(self, make: Callable[[Item], Made], items: Iterator[Item], depth: int) -> None:
        self._make, self._items, self._depth = make, items, depth
        self._upcoming = next(items, None)
        self._ahead: collections.deque[Future[Made]] = collections.deque()
        self._jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._lock = threading.RLock()
        self._threads = [_start(self._jobs) for _ in range(min(depth, _THREADS))]
        self._stop = weakref.finalize(self, _stop, self._ahead, self._jobs)

    def front(self) -> Future[Made] | None:
        """The next result, without taking it; None at the end."""
        about_to_run()
        with self._lock:
            if not self._stop.alive:
                raise ValueError("the iterator is closed")
            self._fill(max(1, self._depth))
            return self._ahead[0] if self._ahead else None

    def take(self) -> Made:
        about_to_run()
        with self._lock:
            future = self.front()
            if future is None:
                raise StopIteration
            future.exception()  # Ctrl-C during this wait loses nothing.
            self._ahead.popleft()
            self._fill(self._depth)
        try:
            return future.result()
        finally:
            del future  # A failure's traceback would keep this frame, and so itself, alive.

    def close(self) -> None:
        """Does not wait: a thread ends once it has finished the item that it is on."""
        self._stop()

    def _fill(self, count: int) -> None:
        while len(self._ahead) < count and self._upcoming is not None:
            future: Future[Made] = Future()
            if self._threads:
                self._jobs.put((future, self._make, self._upcoming))
            else:
                _do(future, self._make, self._upcoming)  # After Ctrl-C, it is still upcoming.
            self._ahead.append(future)
            self._upcoming = next(self._items, None)


def _start(jobs: queue.SimpleQueue[Any]) -> threading.Thread:
    # Python joins other threads before any exit handler could tell them to stop.
    thread = threading.Thread(target=_serve, args=(jobs,), name="jax_dali prefetch", daemon=True)
    _workers[thread] = jobs
    thread.start()
    return thread


def _serve(jobs: queue.SimpleQueue[Any]) -> None:
    while job := jobs.get():
        _do(*job)
        del job
    jobs.put(None)  # For the next thread.


def _do(future: Future[Any], make: Callable[[Any], Any], item: Any) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(make(item))
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and threading.current_thread() not in _workers:
                raise
            future.set_exception(error)


def _stop(ahead: collections.deque[Future[Any]], jobs: queue.SimpleQueue[Any]) -> None:
    while ahead:
        ahead.pop().cancel()
    jobs.put(None)


@atexit.register
def _join_all() -> None:
    """A thread that is still inside XLA when the interpreter ends aborts the process."""
    shut_down()
    workers = list(_workers.items())
    for _, jobs in workers:
        jobs.put(None)
    for thread, _ in workers:
        thread.join()
