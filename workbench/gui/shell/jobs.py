"""Work in QThreads. Its results come back on the GUI thread."""

import time
from collections import deque
from collections.abc import Callable, Hashable
from typing import Any, Literal, TypeVar

from PySide6.QtCore import QObject, QThread, Signal, Slot

from workbench.core.cluster import use_scheduler
from workbench.core.errors import InputError
from workbench.core.progress import Cancelled, Progress, pulsing

T = TypeVar("T")

Policy = Literal["replace", "newest", "queue"]
"""What a job does to an earlier one on its channel. `replace` cancels it and drops its result. `newest` lets
it finish, and drops only those that still wait, which suits drawing. `queue` waits its turn."""


class Job(QThread):
    def __init__(
        self,
        label: str,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object],
        failed: Callable[[InputError], object] | None,
        stopped: Callable[[], object] | None,
        channel: Hashable,
    ) -> None:
        super().__init__()
        self.label, self.done, self.failed, self.stopped, self.channel = label, done, failed, stopped, channel
        self._work = work
        self.scheduler = ""
        self.status: tuple[float | None, str] = None, ""
        self.started_at = 0.0
        self.cancelled = self.replaced = False
        self.result: Any = None
        self.error: Exception | None = None

    def run(self) -> None:
        try:
            with use_scheduler(self.scheduler), pulsing(self._report, None, ""):
                self.result = self._work(self._report)
        except Exception as error:
            self.error = error

    def _report(self, fraction: float | None, doing: str) -> None:
        self.status = fraction, doing
        if self.cancelled:
            raise Cancelled


class Jobs(QObject):
    refused = Signal(str)
    """A job met bad input, and has no handler of its own."""
    busy_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._running: dict[Hashable, Job] = {}
        self._waiting: dict[Hashable, deque[Job]] = {}
        self._closed = False
        self.scheduler = ""
        """The address of a Dask scheduler for work with many fits, if the user has given one."""

    def start(
        self,
        label: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object] = lambda result: None,
        *,
        failed: Callable[[InputError], object] | None = None,
        stopped: Callable[[], object] | None = None,
        channel: Hashable = None,
        policy: Policy = "replace",
    ) -> None:
        """Run `work` in a thread; it must not touch widgets.

        Then `done` gets the result, or `failed` an InputError. `stopped` is called if the job ends in any
        other way and no newer one has replaced it. A job with a label shows progress and Cancel if it lasts.
        """
        if self._closed:
            return
        job = Job(label, work, done, failed, stopped, object() if channel is None else channel)
        if policy == "replace":
            self.drop(job.channel)
        elif policy == "newest":
            self._waiting.pop(job.channel, None)
        self._waiting.setdefault(job.channel, deque()).append(job)
        self._start_next(job.channel)

    def drop(self, channel: Hashable) -> None:
        """Cancel a channel's jobs, and call none of their handlers."""
        self._waiting.pop(channel, None)
        if job := self._running.get(channel):
            job.cancelled = job.replaced = True

    def cancel(self, channel: Hashable) -> None:
        """Ask a channel's running job to stop."""
        if job := self._running.get(channel):
            job.cancelled = True

    def busy(self, channel: Hashable = None) -> bool:
        """Whether a channel, or any at all, has work."""
        return bool(self._running) if channel is None else channel in self._running

    def age(self, channel: Hashable) -> float:
        """For how many seconds a channel's job has been running."""
        return time.monotonic() - job.started_at if (job := self._running.get(channel)) else 0.0

    def labelled(self) -> list[Job]:
        return [job for job in self._running.values() if job.label and not job.replaced]

    def close(self) -> None:
        self._closed = True
        for channel in self._running:
            self.drop(channel)
        for job in self._running.values():
            job.wait()
        self._running.clear()

    def _start_next(self, channel: Hashable) -> None:
        if channel in self._running or channel not in self._waiting:
            return
        job = self._running[channel] = self._waiting[channel].popleft()
        if not self._waiting[channel]:
            del self._waiting[channel]
        job.finished.connect(self._collect)
        job.started_at, job.scheduler = time.monotonic(), self.scheduler
        job.start()
        self.busy_changed.emit()

    @Slot()
    def _collect(self) -> None:
        job = self.sender()
        if not isinstance(job, Job) or self._closed:
            return
        job.wait()
        del self._running[job.channel]
        try:
            if not job.replaced:
                self._deliver(job)
        finally:
            job.result = job.error = None
            self._start_next(job.channel)
            self.busy_changed.emit()

    def _deliver(self, job: Job) -> None:
        if job.error is None:
            job.done(job.result)
        elif isinstance(job.error, InputError) and job.failed:
            job.failed(job.error)
        else:
            if job.stopped:
                job.stopped()
            if isinstance(job.error, InputError):
                self.refused.emit(str(job.error))
            elif isinstance(job.error, MemoryError):
                self.refused.emit(f"{job.label or 'That'} needs more memory than is free. Nothing was changed.")
            elif not isinstance(job.error, Cancelled):
                raise job.error
