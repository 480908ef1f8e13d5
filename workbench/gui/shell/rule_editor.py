"""Priors and losses, edited in a grid that is labelled with the classes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from workbench.core.data.edits import unused_name
from workbench.core.data.reading.editing import parse_cell
from workbench.core.decisions.rule import make_rule, zero_one_loss
from workbench.core.errors import InputError
from workbench.gui.shell.widgets import STRETCH, button, column, combo_box, holder, label, row, tip

_PRIOR_CHOICES = {"The classes' shares of the rows": None, "Equal": "equal", "As typed": "typed"}


class RuleEditor(QDialog):
    """Once accepted, `settings` holds `priors`, `loss` and `actions`."""

    def __init__(self, parent: QWidget, classes: list[str], shares: Sequence[float], values: Mapping[str, Any]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Priors and losses")
        self.settings: dict[str, Any] = {}
        self._classes, self._shares = classes, shares
        self._source = combo_box("Priors from", "Typing in the grid below chooses As typed", 24)
        self._source.addItems(list(_PRIOR_CHOICES))
        self._source.activated.connect(self._show_chosen_priors)
        self._priors, self._losses = _grid("Priors", ["", *classes]), _grid("Losses", ["Action", *classes])
        self._fault = label(look="error", wrap=True)
        self._remove = button("Remove action", "Remove the last further action", self._remove_action)
        add = button("Add action", "An action that is no class, such as referring the case", self._add_action)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._priors_part = holder(column(row(label("Priors", "heading"), STRETCH, self._source), self._priors))
        layout = column(
            self._priors_part,
            label("Losses", "heading"),
            label("What each action (a row) costs when the true class is that of the column.", "muted", wrap=True),
            self._losses,
            self._fault,
            row(add, self._remove, STRETCH, buttons),
            margin=12,
        )
        self.setLayout(layout)
        self._fill(values)
        self._priors.itemChanged.connect(lambda _: self._source.setCurrentText("As typed"))
        self._priors.setFixedHeight(
            self._priors.horizontalHeader().sizeHint().height() + self._priors.rowHeight(0) + 20
        )
        self.resize(min(1000, max(480, 200 + 100 * len(classes))), min(640, 320 + 30 * len(classes)))

    def hide_priors(self) -> None:
        self.setWindowTitle("Losses")
        self._priors_part.hide()

    def accept(self) -> None:
        self.setFocus()  # A cell that is being typed in hands its text over.
        try:
            self.settings = self._typed()
            trial: dict[str, Any] = self.settings | {"priors": self.settings["priors"] or "equal"}
            make_rule(self._classes, **trial)
        except InputError as error:
            self._fault.setText(str(error))
        else:
            super().accept()

    def _fill(self, values: Mapping[str, Any]) -> None:
        """Values that were meant for other classes are dropped."""
        priors = values["priors"]
        typed = np.shape(priors) == (len(self._classes),)
        self._source.setCurrentIndex(2 if typed else int(priors == "equal"))
        _append(self._priors, "Prior", priors if typed else self._shares)
        self._show_chosen_priors()
        try:
            rule = make_rule(self._classes, "equal", values["loss"], actions=values["actions"])
        except InputError:
            rule = make_rule(self._classes, "equal")
        for name, losses in zip(self._classes, rule.loss, strict=False):
            _append(self._losses, f"Decide {name}", losses)
        for name, losses in zip(rule.further, rule.loss[len(self._classes) :], strict=True):
            _append(self._losses, name, losses, renamable=True)
        self._remove.setEnabled(bool(rule.further))

    def _show_chosen_priors(self) -> None:
        choice, size = _PRIOR_CHOICES[self._source.currentText()], len(self._classes)
        if choice != "typed":
            with QSignalBlocker(self._priors):
                self._priors.setRowCount(0)
                _append(self._priors, "Prior", [1 / size] * size if choice else self._shares)

    def _add_action(self) -> None:
        name = unused_name("refer", [cells[0] for cells in _texts(self._losses)])
        _append(self._losses, name, [0.2] * len(self._classes), renamable=True)
        self._remove.setEnabled(True)

    def _remove_action(self) -> None:
        self._losses.setRowCount(self._losses.rowCount() - 1)
        self._remove.setEnabled(self._losses.rowCount() > len(self._classes))

    def _typed(self) -> dict[str, Any]:
        choice, lines, size = _PRIOR_CHOICES[self._source.currentText()], _texts(self._losses), len(self._classes)
        loss = [*map(self._numbers, lines)]
        return {
            "priors": self._numbers(_texts(self._priors)[0]) if choice == "typed" else choice,
            "loss": None if np.array_equal(loss, zero_one_loss(size)) else loss,
            "actions": [cells[0].strip() for cells in lines[size:]] or None,
        }

    def _numbers(self, cells: list[str]) -> list[float]:
        numbers = []
        for name, text in zip(self._classes, cells[1:], strict=True):
            try:
                if (value := parse_cell(text, "numeric")) is None:
                    raise InputError("It needs a number.")
            except InputError as error:
                raise InputError(f"{cells[0]}, under {name}: {error}") from error
            numbers.append(float(value))
        return numbers


def _grid(name: str, headings: list[str]) -> QTableWidget:
    grid = QTableWidget(0, len(headings))
    grid.setAccessibleName(name)
    grid.setHorizontalHeaderLabels(headings)
    grid.verticalHeader().hide()
    header = grid.horizontalHeader()
    header.setTextElideMode(Qt.TextElideMode.ElideRight)
    for place, heading in enumerate(headings):
        header.model().setHeaderData(place, Qt.Orientation.Horizontal, tip(heading), Qt.ItemDataRole.ToolTipRole)
    header.setMinimumSectionSize(70)
    header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    header.setSectionResizeMode(0, QHeaderView.ResizeMode.Interactive)
    grid.setColumnWidth(0, 150)
    return grid


def _append(grid: QTableWidget, name: str, values: Any, renamable: bool = False) -> None:
    line, title = grid.rowCount(), QTableWidgetItem(name)
    if not renamable:
        title.setFlags(Qt.ItemFlag.ItemIsEnabled)
    grid.setRowCount(line + 1)
    grid.setItem(line, 0, title)
    for place, value in enumerate(values, 1):
        cell = QTableWidgetItem(f"{value:.10g}" if float(f"{value:.9g}") == value else f"{value:.4g}")
        cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
        grid.setItem(line, place, cell)


def _texts(grid: QTableWidget) -> list[list[str]]:
    model = grid.model()
    return [[model.index(line, at).data() for at in range(grid.columnCount())] for line in range(grid.rowCount())]
