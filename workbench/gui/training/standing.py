"""How the run stands, in one line. A run that did not converge never looks as if it had."""

import math

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QSizePolicy

from workbench.core.stepping.breakpoints import metric_label
from workbench.core.stepping.frame import Frame
from workbench.core.stepping.state import Outcome, State
from workbench.core.wording import number
from workbench.gui.shell.banner import Banner
from workbench.gui.shell.widgets import button, column, holder, label, row, set_look, tip
from workbench.gui.training.session import Order, Session, Subject
from workbench.gui.training.view import RunView, Task

_VERDICTS = {
    Outcome.STALLED: ("Did not converge: stalled", "caution"),
    Outcome.LIMIT: ("Did not converge: stopped at its limit", "caution"),
    Outcome.OVERFLOW: ("Stopped: the numbers overflowed", "failure"),
}
_BETWEEN = "  ·  "


def standing_text(frame: Frame) -> str:
    """The headline metric and any outcome, for a picture that the strip does not speak for."""
    state = frame.state
    outcome = [_verdict(frame)[0].partition(":")[0]] if state.finished else []
    return " · ".join(outcome + _metric_texts(state, frame.run.metrics(state))[:1])


def _verdict(frame: Frame) -> tuple[str, str]:
    """The words and their look."""
    if frame.state.outcome is Outcome.CONVERGED:
        return frame.method.end_name.capitalize(), "success"
    return _VERDICTS.get(frame.state.outcome, (frame.method.title, ""))


def _metric_texts(state: State, metrics: dict[str, float]) -> list[str]:
    if state.outcome is Outcome.OVERFLOW:
        return ["The model is of no use."]
    return [
        f"{metric_label(name)} {number(value, 4 if name == 'criterion' else 7)}"
        for name, value in metrics.items()
        if state.finished or not math.isnan(value)
    ]


class Standing(RunView):
    title = "Standing"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._verdict = label(look="heading")
        self._verdict.setAccessibleName("Outcome")
        self._metrics = label()
        self._metrics.setAccessibleName("Metrics")
        self._metrics.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._metrics.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._parts: list[str] = []
        self._metrics.installEventFilter(self)
        self._why = button("Why?", "Show the diagnosis", lambda: session.panel_wanted.emit("Diagnosis"))
        line = row(self._verdict, self._metrics, self._why, spacing=12)
        line.setContentsMargins(8, 1, 2, 1)
        line.setStretch(1, 1)
        self._strip = holder(line)
        self._strip.setFixedHeight(self._why.sizeHint().height() + 4)
        self._stale = Banner()
        self.setLayout(column(self._stale, self._strip, spacing=4))
        session.run_changed.connect(self._warn_if_out_of_date)
        self.present_hint("")

    def task(self, subject: Subject) -> Task:
        return lambda progress: (subject.frame, subject.frame.run.metrics(subject.frame.state))

    def present(self, result: tuple[Frame, dict[str, float]]) -> None:
        frame, metrics = result
        state = frame.state
        verdict, look = _verdict(frame)
        self._verdict.setText(verdict)
        set_look(self._strip, look)
        self._why.setVisible(state.finished and state.outcome is not Outcome.CONVERGED)
        values = _metric_texts(state, metrics)
        prompt = ["Press Play, or Step."] if self.session.key is None else []
        prompt = ["Live: drag a point or a slider."] if self.session.live else prompt
        self._parts = values + prompt
        self._metrics.setToolTip(tip("\n".join(values)))
        self._fit_metrics()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit_metrics()
        return False

    def _fit_metrics(self) -> None:
        """What has no room is left to the tooltip, since half a number would mislead."""
        parts, width = [*self._parts], self._metrics.fontMetrics().horizontalAdvance
        while len(parts) > 1 and width(_BETWEEN.join(parts)) > self._metrics.width():
            parts.pop()
        self._metrics.setText(_BETWEEN.join(parts))

    def present_hint(self, text: str) -> None:
        subject = self.session.subject()
        self._verdict.setText(subject.frame.method.title if subject else "No run")
        self._parts = [text] if subject else []
        self._metrics.setToolTip("")
        self._fit_metrics()
        self._why.hide()
        set_look(self._strip, "")

    def _warn_if_out_of_date(self) -> None:
        session, start, run = self.session, self.session.start, self.session.player.run
        if not (session.out_of_date and start and run):
            self._stale.hide()
            return
        order = Order(type(start.method), start.method, start.held_out)
        text = "Out of date: the table has changed. This run keeps the rows that it began with."
        self._stale.say(text, "caution", {"Run on the new table": lambda: session.draft(order, keep=True)})
