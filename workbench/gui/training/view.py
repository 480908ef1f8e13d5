"""The base of the panels that show the current run."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.core.errors import InputError
from workbench.core.progress import Progress
from workbench.core.stepping.frame import Frame
from workbench.core.stepping.run import Run
from workbench.gui.shell.widgets import on_screen
from workbench.gui.training.session import Session, Subject

Task = Callable[[Progress], Any]

_PATIENCE_SECONDS = 0.7
"""For so long an old picture may stay, and work on another run go on: Live makes runs faster than they are drawn."""


class RunView(QWidget):
    """Whenever the run moves, `task` says what to compute in a job, and `present` shows the result.

    A view that is out of sight computes nothing, and frames that have been overtaken are dropped.
    """

    title: ClassVar[str]
    slow: ClassVar[bool] = False
    """Wait until the run pauses, and abandon the work when it moves on."""
    doing: ClassVar[str] = ""
    """What the status bar says beside Cancel, if the work lasts."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._last_run: Run | None = None
        self._presented: tuple[Run, int] | None = None
        self._cancelled = False
        self._overdue = QTimer(self, singleShot=True, interval=round(1000 * _PATIENCE_SECONDS))
        self._overdue.timeout.connect(self._withdraw_stale)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._start)
        session.changed.connect(self.resume)
        session.view_cancelled.connect(self._cancel_too)

    def suits(self, frame: Frame) -> bool:
        """Ask what the state offers. The panel is put away for runs that it does not suit."""
        return True

    def task(self, subject: Subject) -> Task:
        """Called on the GUI thread, to read the widgets. The task itself must not touch them."""
        raise NotImplementedError

    def present(self, result: Any) -> None:
        raise NotImplementedError

    def present_hint(self, text: str) -> None:
        """There is nothing to show, for this reason."""
        raise NotImplementedError

    def present_cancelled(self) -> None:
        self.present_hint("Cancelled. It starts again when the run moves.")

    def refresh(self) -> None:
        self._soon.start()

    def resume(self) -> None:
        """Unlike `refresh`, also after Cancel, whose message may itself resize a plot."""
        self._cancelled = False
        self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.resume()

    def _start(self) -> None:
        session, subject = self.session, self.session.subject()
        if self._cancelled or not on_screen(self):
            return
        if subject is None or not self.suits(subject.frame) or (self.slow and session.player.playing):
            if subject or session.trouble:
                session.bench.jobs.drop(self)
                self.present_hint(self._reason(subject))
            return
        jobs, before, self._last_run = session.bench.jobs, self._last_run, subject.frame.run
        is_abandoned = self._last_run is not before and jobs.age(self) > _PATIENCE_SECONDS
        jobs.start(
            self.title if self.slow else "" if session.player.playing else self.doing,
            self.task(subject),
            partial(self._present, subject.frame),
            failed=self._failed,
            stopped=self._stopped,
            channel=self,
            policy="replace" if self.slow or is_abandoned else "newest",
        )
        if not self._overdue.isActive():
            self._overdue.start()

    def _present(self, frame: Frame, result: Any) -> None:
        self._presented = frame.run, frame.step
        self._overdue.start()  # A newer job may be waiting.
        self.present(result)

    def _withdraw_stale(self) -> None:
        """Another run's numbers, or another step's, must not pass for this one's."""
        session, frame = self.session, self.session.player.frame
        is_waiting = session.bench.jobs.busy(self) and not (self._cancelled or session.player.playing or session.live)
        if is_waiting and frame and self.suits(frame) and self._presented != (frame.run, frame.step):
            self.present_hint("Working…")

    def _stopped(self) -> None:
        self._give_up()
        self.session.view_cancelled.emit()

    def _cancel_too(self) -> None:
        if self.session.bench.jobs.busy(self):
            self._give_up()

    def _give_up(self) -> None:
        self._cancelled = True
        self.session.bench.jobs.drop(self)
        self.present_cancelled()

    def _reason(self, subject: Subject | None) -> str:
        if subject is None:
            return "There is no run yet."
        return "Pause to see this." if self.suits(subject.frame) else f"{subject.frame.method.title} has no such view."

    def _failed(self, error: InputError) -> None:
        self.present_hint(str(error))
