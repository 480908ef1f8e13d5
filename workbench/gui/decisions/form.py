"""The base of the panels that edit a problem. Their fields follow the document, and are rebuilt only with its form."""

from collections.abc import Callable, Hashable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QLineEdit, QScrollArea, QSizePolicy, QWidget

from workbench.core.theory.problem import DecisionProblem
from workbench.gui.decisions.desk import Desk
from workbench.gui.decisions.dial import Dial, Reading
from workbench.gui.shell.theme import Colour, theme
from workbench.gui.shell.widgets import STRETCH, FittedLabel, column, hint, holder, label, set_look, tip

Text = Callable[[DecisionProblem], str]


class ProblemForm(QScrollArea):
    purpose: str

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self._layout_key: Hashable = ()
        self._followers: list[Callable[[DecisionProblem], object]] = []
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        desk.changed.connect(self._refresh)
        theme.changed.connect(self._refresh)
        desk.bench.about_to_save.connect(self._hand_over)
        self._refresh()

    def outline(self, problem: DecisionProblem) -> Hashable:
        """All that decides which fields there are."""
        raise NotImplementedError

    def build(self, problem: DecisionProblem, grid: QGridLayout) -> None:
        raise NotImplementedError

    def follow(self, follower: Callable[[DecisionProblem], object]) -> None:
        self._followers.append(follower)

    def add_row(self, grid: QGridLayout, title: str | QWidget, *fields: QWidget, columns: int = 0) -> None:
        """With `columns`, the fields share that many between them."""
        line, span = grid.rowCount(), max(1, columns // max(1, len(fields)))
        grid.addWidget(label(title, "muted") if isinstance(title, str) else title, line, 0)
        for place, field in enumerate(fields):
            grid.addWidget(field, line, 1 + place * span, 1, span)
            grid.setColumnStretch(1 + place * span, 1)

    def dial(
        self,
        name: Text,
        help: str,
        read: Callable[[DecisionProblem], Reading],
        change: Callable[[DecisionProblem, float, bool], DecisionProblem],
        colour: Colour = "accent",
    ) -> Dial:
        """`change` is told whether the value was typed."""
        dial = Dial(help, colour)

        def turn(value: float, gesture: Hashable) -> None:
            what = dial.accessibleName()
            label = f"Change the {what[0].lower()}{what[1:]}"
            self.desk.edit(label, lambda problem: change(problem, value, gesture is None), gesture)

        dial.turned.connect(turn)
        dial.released.connect(self.desk.end_gesture)
        dial.refused.connect(self.desk.bench.refuse)
        self.follow(lambda problem: dial.setAccessibleName(name(problem)))
        self.follow(lambda problem: dial.show_reading(read(problem)))
        return dial

    def name_field(self, what: str, read: Text, rename: Callable[[DecisionProblem, str], DecisionProblem]) -> QLineEdit:
        field = QLineEdit()
        field.setAccessibleName(what)
        field.setToolTip(tip(what))
        field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        field.setMinimumWidth(self.fontMetrics().horizontalAdvance("n") * 6)

        def hand_over() -> None:
            if field.isModified():
                field.setModified(False)
                self.desk.edit("Rename", lambda problem: rename(problem, field.text().strip()))

        field.editingFinished.connect(hand_over)
        field.returnPressed.connect(field.clearFocus)
        self.follow(lambda problem: field.setText(read(problem)))
        self.follow(lambda problem: field.setCursorPosition(0))
        return field

    def column_heading(self, read: Text) -> QLabel:
        heading = FittedLabel()
        heading.setAlignment(Qt.AlignmentFlag.AlignCenter)
        set_look(heading, "muted")
        self.follow(lambda problem: heading.show_text(read(problem)))
        return heading

    def short_label(self, read: Text, letters: int) -> QLabel:
        widget = label(look="muted")

        def show(problem: DecisionProblem) -> None:
            metrics, text = widget.fontMetrics(), read(problem)
            widget.setText(
                metrics.elidedText(text, Qt.TextElideMode.ElideRight, letters * metrics.horizontalAdvance("n"))
            )
            widget.setToolTip(tip(text))

        self.follow(show)
        return widget

    def scroll_to(self, pixels: float) -> None:
        """Once new fields have been laid out."""
        bar = self.verticalScrollBar()
        QTimer.singleShot(0, self, lambda: bar.setValue(int(min(pixels, bar.maximum()))))

    def _hand_over(self) -> None:
        if isinstance(field := self.focusWidget(), QLineEdit):
            field.editingFinished.emit()

    def _refresh(self) -> None:
        problem = self.desk.problem
        if (key := problem and (self.desk.key, theme.scale, self.outline(problem))) != self._layout_key:
            self._layout_key, self._followers = key, []
            self.scroll_to(self.verticalScrollBar().value())
            self._replace_fields(problem)
        for follower in self._followers if problem else ():
            follower(problem)  # type: ignore[arg-type]

    def _replace_fields(self, problem: DecisionProblem | None) -> None:
        for field in self.findChildren(QLineEdit):
            field.blockSignals(True)  # Half-typed text was meant for the form as it was.
        if old := self.takeWidget():
            old.setParent(self)
            old.hide()
            old.deleteLater()  # One of its own fields may be in the middle of this edit.
        if problem is None:
            self.setWidget(hint(self.purpose))
            return
        grid = QGridLayout()
        grid.setSpacing(3)
        self.build(problem, grid)
        layout = column(grid, STRETCH)
        layout.setContentsMargins(6, 0, 3, 2)
        self.setWidget(holder(layout))
