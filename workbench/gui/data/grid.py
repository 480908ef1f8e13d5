"""The grid of cells.

It paints the shared selection itself. Qt's own is a list of ranges, and half a million of those would freeze it.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QTableView,
    QWidget,
)

from workbench.core.arrays import Integers
from workbench.core.data import edits
from workbench.core.data.selection import Mode
from workbench.core.data.table import Table
from workbench.gui.data.controls import KIND_WORDS, paint_marker
from workbench.gui.data.desk import Desk
from workbench.gui.data.entries import Index
from workbench.gui.data.grid_model import GridModel
from workbench.gui.shell.bench import EDITS
from workbench.gui.shell.theme import icon, theme

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MOST_FITTED_COLUMNS = 300
_FITTED_CELLS = 600


class Grid(QTableView):
    delete_pressed = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk, self.cells = desk, GridModel(self)
        self._anchor = 0
        self._fitted_to: object = None
        self._dragging = False
        self.heading = _Heading(self)
        self.setHorizontalHeader(self.heading)
        self.setVerticalHeader(_RowNumbers(self))
        self.setModel(self.cells)
        self.setItemDelegate(_Cells(self))
        self.setAccessibleName("Table")
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setEditTriggers(
            self.EditTrigger.DoubleClicked | self.EditTrigger.EditKeyPressed | self.EditTrigger.AnyKeyPressed
        )
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.setCornerButtonEnabled(False)
        self.verticalHeader().sectionPressed.connect(self._press_row_number)
        desk.bench.selection_changed.connect(self.viewport().update)
        desk.bench.about_to_save.connect(self._finish_typing)

    @property
    def typing(self) -> bool:
        return self.state() == self.State.EditingState

    def show_rows(self, table: Table, rows: Integers) -> None:
        metrics = self.fontMetrics()
        ahead = self.typing or self.desk.bench.jobs.busy(EDITS)
        self.cells.show(table, rows, self.currentIndex().row() + 1 if ahead else 0)
        self.verticalHeader().setFixedWidth(metrics.horizontalAdvance(f"{max(99, len(table.frame)):,}") + 16)
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 7)
        if self._fitted_to != (wanted := (self.cells.names, theme.scale)):
            self._fitted_to = wanted
            lines = range(_FITTED_CELLS // min(len(self.cells.names), _MOST_FITTED_COLUMNS))[:20]
            for position, name in enumerate(self.cells.names[:_MOST_FITTED_COLUMNS]):
                texts = (name, self.heading.role_of(name), *(self.cells.text(line, position) for line in lines))
                width = max(map(metrics.horizontalAdvance, texts)) * 1.12 + (36 if name == table.target else 22)
                self.setColumnWidth(position, int(np.clip(width, 78, 220 * theme.scale)))
        for part in (self, self.heading, self.verticalHeader()):
            part.viewport().update()

    def is_selected(self, row: int) -> bool:
        selection = self.desk.selection
        return selection is not None and selection[min(int(selection.searchsorted(row)), len(selection) - 1)] == row

    def selectAll(self) -> None:
        self._select_lines(0, len(self.cells.rows), "replace")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        line, left = self.indexAt(event.pos()).row(), event.button() == Qt.MouseButton.LeftButton
        self._dragging = left and line >= 0 and not event.modifiers()
        if line >= 0 and (left or not self.is_selected(self.cells.row_on(line))):
            self._select_to(line, event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        line = self.indexAt(event.pos()).row()
        if self._dragging and event.buttons() & Qt.MouseButton.LeftButton and line >= 0:
            self._select_lines(self._anchor, line, "replace")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        line = self.currentIndex().row()
        if event.key() == Qt.Key.Key_Delete:
            self.delete_pressed.emit()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if not self.typing and line >= 0:
                self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)
            if self.currentIndex().row() != line:
                self._select_to(self.currentIndex().row(), event.modifiers() & Qt.KeyboardModifier.ShiftModifier)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter goes on to the next line, as in a spreadsheet: to its start if it is the empty one."""
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:
            line = min(self.currentIndex().row() + 1, self.cells.rowCount() - 1)
            position = 0 if line == self.cells.rowCount() - 1 else self.currentIndex().column()
            self.setCurrentIndex(self.cells.index(line, position))

    def _finish_typing(self) -> None:
        if self.typing:
            self.setFocus()

    def _press_row_number(self, line: int) -> None:
        if line >= 0:  # Qt reports a press below the last row as line −1.
            self._select_to(line, QApplication.keyboardModifiers())

    def _select_to(self, line: int, keys: Qt.KeyboardModifier) -> None:
        if keys & Qt.KeyboardModifier.ShiftModifier:
            self._select_lines(self._anchor, line, "replace")
            return
        self._anchor = line
        toggled: Mode = "remove" if self.is_selected(self.cells.row_on(line)) else "add"
        self._select_lines(line, line, toggled if keys & Qt.KeyboardModifier.ControlModifier else "replace")

    def _select_lines(self, one: int, other: int, mode: Mode) -> None:
        rows = self.cells.rows[min(one, other) : max(one, other) + 1]
        if self.cells.table is self.desk.table:
            self.desk.select(lambda: rows, mode)


class _Cells(QStyledItemDelegate):
    def __init__(self, grid: Grid) -> None:
        super().__init__(grid)
        self._grid = grid

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        grid, cells, line, position = self._grid, self._grid.cells, index.row(), index.column()
        table, name, row, box = cells.table, cells.names[position], cells.row_on(line), option.rect
        painter.fillRect(box, theme.colour("accent_soft" if grid.is_selected(row) else ("base", "stripe")[line % 2]))
        if grid.hasFocus() and grid.currentIndex() == index:
            painter.setPen(theme.colour("accent"))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(box.adjusted(0, 0, -1, -1))
        box, text, values = box.adjusted(8, 0, -8, 0), cells.text(line, position), cells.array(position)
        is_new = line >= len(cells.rows)
        excluded = not is_new and table.excluded is not None and bool(table.excluded[row])
        if text and name == table.target and hasattr(values, "codes"):
            paint_marker(painter, int(values.codes[row]), QPointF(box.left() + 5, box.center().y() + 1))
            box.adjust(16, 0, 0, 0)
        font = grid.font()
        font.setStrikeOut(excluded)
        painter.setFont(font)
        faint = excluded or name in table.ignored
        painter.setPen(theme.colour("disabled" if is_new else "warning" if not text else "muted" if faint else "text"))
        text = ("new row" if position == 0 else "") if is_new else text[:200].replace("\n", " ") or "?"
        shown = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, _RIGHT if values.dtype.kind == "f" else _LEFT, shown)

    def createEditor(self, parent: QWidget, option: Any, index: Index) -> QWidget:
        editor = QLineEdit(parent)
        editor.setAccessibleName("Cell")
        editor.setMaxLength(10_000_000)
        return editor

    def setModelData(self, editor: Any, model: Any, index: Index) -> None:
        cells, text = self._grid.cells, editor.text()
        if text != cells.text(index.row(), index.column(), exact=True):
            row, name = cells.row_on(index.row()), cells.names[index.column()]
            # The next line must be there to move on to before the edit has landed.
            cells.show(cells.table, cells.rows, max(cells.rowCount(), index.row() + 2))
            self._grid.desk.edit_rows(f"Edit row {row + 1:,}", lambda table: edits.type_cell(table, row, name, text))


class _Heading(QHeaderView):
    """Each column's name, and under it what the column is for."""

    def __init__(self, grid: Grid) -> None:
        super().__init__(Qt.Orientation.Horizontal, grid)
        self._grid = grid
        self.sort: tuple[str, bool] | None = None
        self.filtered: Collection[str] = ()
        self.setSectionsClickable(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    def sizeHint(self) -> QSize:
        return QSize(100, 2 * self.fontMetrics().height() + 7)

    def role_of(self, name: str) -> str:
        table = self._grid.cells.table
        if name in table.ignored:
            return "left out" if table.ignored[name] == edits.LEFT_OUT else f"ignored: {table.ignored[name]}"
        return "class" if name == table.target else KIND_WORDS[table.kind(name)]

    def paintSection(self, painter: QPainter, box: QRect, position: int) -> None:
        cells = self._grid.cells
        name, font = cells.names[position], self._grid.font()
        painter.fillRect(box, theme.colour("window"))
        painter.setPen(theme.colour("border"))
        painter.drawPolyline([box.bottomLeft(), box.bottomRight(), box.topRight()])
        upper = QRect(box.left() + 8, box.top() + 3, box.width() - 16, self.fontMetrics().height())
        lower = upper.translated(0, upper.height())
        signs = ["filter"] if name in self.filtered else []
        signs += ["arrow-down" if self.sort[1] else "arrow-up"] if self.sort and self.sort[0] == name else []
        for sign in signs:
            icon(sign, "accent").paint(painter, QRect(lower.left() - 5, lower.top(), 14, 14))
            lower.adjust(12, 0, 0, 0)
        role_colour = "accent" if name == cells.table.target else "muted"
        for area, text, colour, bold in (
            (upper, name, "muted" if name in cells.table.ignored else "text", True),
            (lower, self.role_of(name), role_colour, False),
        ):
            font.setWeight(font.Weight.DemiBold if bold else font.Weight.Normal)
            painter.setFont(font)
            painter.setPen(theme.colour(colour))
            shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
            painter.drawText(area, _RIGHT if cells.array(position).dtype.kind == "f" else _LEFT, shown)


class _RowNumbers(QHeaderView):
    def __init__(self, grid: Grid) -> None:
        super().__init__(Qt.Orientation.Vertical, grid)
        self.setSectionsClickable(True)
        self.setSectionResizeMode(self.ResizeMode.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(self.minimumWidth(), 100)

    def paintSection(self, painter: QPainter, box: QRect, line: int) -> None:
        painter.fillRect(box, theme.colour("window"))
        painter.setPen(theme.colour("muted"))
        painter.drawText(box.adjusted(0, 0, -7, 0), _RIGHT, self.model().headerData(line, self.orientation()))
