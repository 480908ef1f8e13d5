"""The base of the panels that show the current run."""

from collections.abc import Callable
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

_PATIENCE_SECONDS = 1.0
"""Work on another run is let finish if it is younger, since Live makes new runs faster than they are drawn."""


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
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._start)
        session.changed.connect(self.refresh)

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

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _start(self) -> None:
        session, subject = self.session, self.session.subject()
        if not on_screen(self):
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
            self.present,
            failed=self._failed,
            stopped=self.present_cancelled,
            channel=self,
            policy="replace" if self.slow or is_abandoned else "newest",
        )

    def _reason(self, subject: Subject | None) -> str:
        if subject is None:
            return "There is no run yet."
        return "Pause to see this." if self.suits(subject.frame) else f"{subject.frame.method.title} has no such view."

    def _failed(self, error: InputError) -> None:
        self.present_hint(str(error))
