"""What is wrong with the run, with the evidence and a remedy for each fault."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from workbench.core.arrays import Integers
from workbench.core.registry import find_method
from workbench.core.stepping.change import Change
from workbench.core.stepping.explanation import Diagnosis, Remedy
from workbench.core.stepping.frame import Frame
from workbench.core.stepping.method import Method
from workbench.core.stepping.settings import settings_of
from workbench.core.stepping.state import Outcome
from workbench.core.wording import count
from workbench.gui.shell.widgets import STRETCH, button, clear, column, hint, holder, label, scrolling, tip
from workbench.gui.training.session import Order, Session, Subject
from workbench.gui.training.view import RunView, Task

_MOST_RINGED_UNASKED = 30


class DiagnosisView(RunView):
    title = "Diagnosis"
    slow = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._hint, self._cards = hint(""), column(spacing=4)
        self._shown: tuple[Frame, list[Diagnosis]] | None = None
        self._switches: dict[QCheckBox, Integers] = {}
        session.changed.connect(self._follow_evidence)
        self.setLayout(column(scrolling(holder(column(self._hint, self._cards, STRETCH, margin=4)))))

    def task(self, subject: Subject) -> Task:
        frame, shown = subject.frame, self._shown
        if shown and shown[0].state is frame.state:
            return lambda progress: shown
        # Cards stay while one run is stepped, so that they do not flicker. Another run's remedies must go at once.
        if shown is None or shown[0].run is not frame.run:
            self.present_hint("Looking for faults…")
        return lambda progress: (frame, frame.run.diagnose(frame.state, progress))

    def present_cancelled(self) -> None:
        self.present_hint("The diagnosis was cancelled.")
        self._cards.addWidget(button("Diagnose again", "Look for faults as of this step", self.resume))

    def present(self, result: tuple[Frame, list[Diagnosis]]) -> None:
        if result is self._shown:
            return
        frame, diagnoses = result
        converged = frame.state.outcome is Outcome.CONVERGED
        sound = f"The run {frame.method.end_name}, and no fault was found." if converged else "No fault found so far."
        self.present_hint("" if diagnoses else sound)
        self._shown = result
        for diagnosis in diagnoses:
            self._cards.addWidget(self._card(frame, diagnosis))
        proof = next(iter(self._switches.values()), None)
        if proof is not None and len(proof) <= _MOST_RINGED_UNASKED and frame.state.finished:
            self.session.show_evidence(proof)

    def present_hint(self, text: str) -> None:
        self._shown, self._switches = None, {}
        clear(self._cards)
        self._hint.setText(text)
        self._hint.setVisible(bool(text))
        if self.session.evidence is not None:
            self.session.show_evidence(None)

    def _card(self, frame: Frame, diagnosis: Diagnosis) -> QWidget:
        detail = label(diagnosis.detail, wrap=True)
        detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        buttons = [
            button(
                remedy.label,
                f"{remedy.label}: fork the run with this change",
                partial(self._apply, frame, remedy),
                icon_name="source-branch",
            )
            for remedy in diagnosis.remedies
        ]
        buttons += [
            button(
                f"Try {kind.title} instead",
                "Train it on the same table with the same preparation, as a new run",
                partial(self._try_instead, frame, kind),
                icon_name="plus",
            )
            for kind in map(find_method, diagnosis.better_methods)
        ]
        for widget in buttons:
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        switches = [self._evidence_switch(frame.data.table_rows(diagnosis.rows))] if len(diagnosis.rows) else []
        title = label(diagnosis.title, "heading", wrap=True)
        return holder(column(title, detail, *switches, *buttons, margin=8, spacing=4), "caution")

    def _evidence_switch(self, table_rows: Integers) -> QCheckBox:
        switch = QCheckBox(f"Ring the evidence ({count(len(table_rows), 'row')})")
        switch.setToolTip(tip("Mark these rows in the plot"))
        switch.clicked.connect(lambda ringed: self.session.show_evidence(table_rows if ringed else None))
        self._switches[switch] = table_rows
        return switch

    def _follow_evidence(self) -> None:
        for switch, table_rows in self._switches.items():
            switch.setChecked(self.session.evidence is table_rows)

    def _try_instead(self, frame: Frame, kind: type[Method[Any]]) -> None:
        if start := self.session.start:
            values, entries = frame.method.setting_values(), settings_of(kind).values()
            method = kind(**{entry.name: values[entry.name] for entry in entries if entry.group == "preparation"})
            self.session.keep()
            self.session.draft(Order(kind, method, start.held_out), keep=True, to_end=True)

    def _apply(self, frame: Frame, remedy: Remedy) -> None:
        removed = frame.data.table_rows(remedy.remove_rows).tolist()
        self.session.fork(
            Change(remedy.settings, remedy.parameters, removed=removed, afresh=remedy.from_start),
            step=frame.step,
            to_end=True,
            name=remedy.label,
        )
