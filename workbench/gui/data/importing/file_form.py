"""The choices that concern the whole file. Each shows its guess until the user overrides it."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QListWidget, QListWidgetItem, QSpinBox, QWidget

from workbench.core.data.reading.text import ENCODINGS
from workbench.core.data.source import MISSING_WORDS, SEPARATORS, ReadingChoices, Source
from workbench.gui.shell.widgets import combo_box, tip

_WITH_VARIABLES = ("MATLAB", "NumPy")


class FileForm(QWidget):
    chosen = Signal(str, object)
    """A field of ReadingChoices, and its new value."""

    def __init__(self) -> None:
        super().__init__()
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._boxes: dict[str, QComboBox] = {}
        self._counters: dict[str, QSpinBox] = {}
        self._variables = QListWidget()
        self._variables.itemChanged.connect(self._choose_variables)
        self._add("Variables", "Tick the matrix and its labels", self._variables)
        self._add_box("sheet", "Sheet", "The sheet that holds the table", {})
        self._add_box("encoding", "Encoding", "Change this if letters look wrong", ENCODINGS)
        self._add_box("separator", "Separator", "What stands between two cells", SEPARATORS)
        self._add_box("decimal", "Decimal mark", "The other mark groups thousands", {".": "Point", ",": "Comma"})
        self._add_counter("header_line", "Names in line", "The line with the column names; 0 if there is none", 0)
        self._add_counter("first_line", "Data from line", "Lines above this one are left out", 1)
        self._add_counter("footer_rows", "Rows cut at end", "How many rows at the end are totals or notes", 0)
        self._add_box("day_first", "Dates", "How to read 01/02/2024", {True: "Day first", False: "Month first"})
        self._words = QLineEdit()
        self._words.editingFinished.connect(self._choose_words)
        self._add("Words for missing", "With spaces between them. Remove a word to keep it as a label", self._words)

    def follow(self, choices: ReadingChoices, source: Source | None) -> None:
        """Without a source, because nothing could be read yet, all that might help is offered."""
        used = source.used if source else ReadingChoices()
        has_variables = source is not None and source.format in _WITH_VARIABLES
        self._fill_sheets(source.sheets if source else (), choices.sheet or used.sheet or "", has_variables)
        for field, box in self._boxes.items():
            guess, choice = getattr(used, field), getattr(choices, field)
            known = box.itemText(box.findData(guess)) if guess is not None else ""
            box.setItemText(0, _automatic(known or guess, choice))
            if choice is not None and box.findData(choice) < 0:
                box.addItem(str(choice), choice)
            box.setCurrentIndex(0 if choice is None else box.findData(choice))
            self._form.setRowVisible(box, guess is not None if source else field != "sheet")
        for field, counter in self._counters.items():
            guess, choice = getattr(used, field), getattr(choices, field)
            with QSignalBlocker(counter):
                counter.setSpecialValueText(_automatic("none" if guess == 0 else guess, choice))
                counter.setValue(counter.minimum() if choice is None else choice)
            self._form.setRowVisible(counter, source is None or guess is not None)
        self._form.setRowVisible(self._variables, has_variables)
        if has_variables:
            self._form.setRowVisible(self._boxes["sheet"], False)
        if not self._words.isModified():
            words = next(w for w in (choices.missing_words, used.missing_words, MISSING_WORDS) if w is not None)
            self._words.setText(" ".join(words))
            self._words.setCursorPosition(0)

    def _add(self, name: str, help: str, widget: QWidget) -> None:
        widget.setAccessibleName(name)
        widget.setToolTip(tip(help))
        self._form.addRow(name, widget)

    def _add_box(self, field: str, name: str, help: str, entries: Mapping[Any, str]) -> None:
        box = self._boxes[field] = combo_box(name, letters=20)
        box.addItem("Automatic", None)
        for value, text in entries.items():
            box.addItem(text, value)
        box.activated.connect(lambda index: self.chosen.emit(field, box.itemData(index)))
        self._add(name, help, box)

    def _add_counter(self, field: str, name: str, help: str, least: int) -> None:
        counter = self._counters[field] = QSpinBox()
        counter.setRange(least - 1, 9999)
        counter.setKeyboardTracking(False)
        counter.valueChanged.connect(lambda value: self.chosen.emit(field, value if value >= least else None))
        self._add(name, f"{help}. The lowest setting is automatic", counter)

    def _fill_sheets(self, sheets: tuple[str, ...], used: str, as_variables: bool) -> None:
        box = self._boxes["sheet"]
        if tuple(box.itemText(index) for index in range(1, box.count())) != sheets:
            box.clear()
            box.addItem("Automatic", None)
            self._variables.clear()
            for name in sheets:
                box.addItem(name, name)
                self._variables.addItem(name)
        with QSignalBlocker(self._variables):
            for item in self._variable_items() if as_variables else ():
                item.setCheckState(Qt.CheckState.Checked if item.text() in used.split(",") else Qt.CheckState.Unchecked)

    def _variable_items(self) -> list[QListWidgetItem]:
        return [self._variables.item(index) for index in range(self._variables.count())]

    def _choose_variables(self) -> None:
        names = [item.text() for item in self._variable_items() if item.checkState() == Qt.CheckState.Checked]
        # The comma at the end keeps the reader from adding labels to a lone matrix.
        self.chosen.emit("sheet", ",".join(names) + ",")

    def _choose_words(self) -> None:
        if self._words.isModified():
            self._words.setModified(False)
            self.chosen.emit("missing_words", tuple(self._words.text().split()))


def _automatic(guess: object, choice: object) -> str:
    return "Automatic" if guess is None or choice is not None else f"Automatic: {guess}"
