"""How long work reports on itself, and how it is cancelled."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from workbench.core.arrays import Floats

T = TypeVar("T")

PAIRS_PER_PIECE = 1 << 27
"""How many rows are compared with how many before the work can next be cancelled."""

Progress = Callable[[float | None, str], None]
"""Takes the fraction done (None if unknown) and what is being done. It may raise `Cancelled`."""


class Cancelled(Exception):
    """Raised from a progress callback to abandon the work."""


def no_progress(fraction: float | None, doing: str) -> None:
    pass


_pulse: ContextVar[Callable[[float | None], None]] = ContextVar("pulse", default=lambda done: None)


@contextmanager
def pulsing(progress: Progress, fraction: float | None, doing: str) -> Iterator[None]:
    """Report once, and again whenever work within the block calls `pulse`."""
    progress(fraction, doing)
    token = _pulse.set(lambda done: progress(done if fraction is None else fraction, doing))
    try:
        yield
    finally:
        _pulse.reset(token)


def current_pulse() -> Progress:
    """For nested work, on any thread. Its own reports are replaced by that of the block that it is part of."""
    report = _pulse.get()
    return lambda fraction, doing: report(None)


def pulse(done: float | None = None) -> None:
    """Lets a step that takes minutes be cancelled midway. `done` is shown if the block knows no fraction itself."""
    _pulse.get()(done)


def in_pieces(X: "Floats", rows: int) -> Iterator["Floats"]:
    """So many rows at a time, with a pulse before each piece."""
    for start in range(0, max(1, len(X)), rows := max(1, rows)):
        pulse(start / len(X) if start else None)
        yield X[start : start + rows]


@contextmanager
def in_turn(lock: threading.Lock) -> Iterator[None]:
    """Hold the lock. The wait for it can be cancelled."""
    while not lock.acquire(timeout=0.05):
        pulse()
    try:
        yield
    finally:
        lock.release()


def abandonable(work: Callable[[], T]) -> T:
    """For a library call that cannot be interrupted. If cancelled, it runs out unseen and never delays the exit."""
    answer: Future[T] = Future()

    def run() -> None:
        try:
            answer.set_result(work())
        except Exception as error:
            answer.set_exception(error)

    thread = threading.Thread(target=run, name="abandonable", daemon=True)
    thread.start()
    while thread.is_alive():
        pulse()
        thread.join(0.05)
    return answer.result()
