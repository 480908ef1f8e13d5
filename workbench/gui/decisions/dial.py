"""A number that is dragged sideways, or clicked and typed."""

import math
import re
from collections.abc import Hashable
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QSizePolicy

from workbench.core.data.reading.editing import parse_cell
from workbench.core.errors import InputError
from workbench.core.theory.edits import rounded
from workbench.gui.shell.theme import Colour, theme
from workbench.gui.shell.widgets import tip

_KEY_PIXELS = 5


class Reading(NamedTuple):
    value: float
    step: float
    """For each pixel of a drag."""
    least: float = -math.inf
    most: float = math.inf
    """Where a drag stops."""
    fill: float = 0.0
    """The length of the bar, from 0 to 1."""
    exists: bool = True
    """Otherwise a dash is shown, and the value is only where a drag starts."""


class Dial(QLineEdit):
    turned = Signal(float, object)
    """The value, and the gesture or None."""
    released = Signal()
    refused = Signal(str)

    def __init__(self, help: str, colour: Colour = "accent") -> None:
        super().__init__()
        self._colour, self._reading = colour, Reading(0, 1)
        self._press: tuple[float, Reading] | None = None
        self._gesture: Hashable = None
        self.setToolTip(tip(f"{help}\nDrag sideways, or click and type."))
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0.0000"))
        self.editingFinished.connect(self.hand_over)
        self.returnPressed.connect(self.clearFocus)

    def show_reading(self, reading: Reading) -> None:
        self._reading = reading
        value, room = reading.value + 0.0, self.width() - 8
        wanted = max(4, math.ceil(math.log10(max(abs(value) / reading.step, 1))), len(f"{min(abs(value), 1e6):.0f}"))
        # A number that is cut off would be misread, so it is rounded until it fits.
        texts = [f"{value:.{digits}g}".replace("e-0", "e-").replace("-", "−") for digits in range(wanted, 0, -1)]
        texts = texts if reading.exists else ["–"]
        self.setText(
            next((text for text in texts if self.fontMetrics().horizontalAdvance(text) <= room), min(texts, key=len))
        )
        self.setCursorPosition(0)
        self.update()

    def hand_over(self) -> None:
        if not self.isModified():
            return
        text = self.text()
        self.show_reading(self._reading)
        try:
            self.turned.emit(_value_of(text), None)
        except InputError as error:
            self.refused.emit(f"{self.accessibleName()}: {error}")

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self.hasFocus():
            self.show_reading(self._reading)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not self.isModified():
            self._press = event.globalPosition().x(), self._reading
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._press is None:
            super().mouseMoveEvent(event)
        elif abs(pixels := event.globalPosition().x() - self._press[0]) > 3 or self._gesture:
            self._gesture = self._gesture or object()
            self.turned.emit(_moved(self._press[1], pixels), self._gesture)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, gesture, self._press, self._gesture = self._press, self._gesture, None, None
        if gesture:
            self.clearFocus()
            self.released.emit()
        elif press:
            self.setFocus()
            self.selectAll()
        else:
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.hand_over()
            self.turned.emit(_moved(self._reading, _KEY_PIXELS if event.key() == Qt.Key.Key_Up else -_KEY_PIXELS), None)
        elif event.key() == Qt.Key.Key_Escape:
            self.show_reading(self._reading)
            self.clearFocus()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            inside = QRectF(self.rect()).adjusted(1, 1, -1, -1)
            if self.width() > self.fontMetrics().horizontalAdvance(self.text()) + 26 and not self.hasFocus():
                painter.setPen(theme.colour("disabled"))
                for arrow, side in (("‹", Qt.AlignmentFlag.AlignLeft), ("›", Qt.AlignmentFlag.AlignRight)):
                    painter.drawText(inside.adjusted(3, 0, -3, -1), side | Qt.AlignmentFlag.AlignVCenter, arrow)
            inside.setWidth(inside.width() * min(1, max(0, self._reading.fill)))
            painter.fillRect(inside, theme.colour(self._colour, 0.25))


def _moved(reading: Reading, pixels: float) -> float:
    value = rounded(reading.value + pixels * reading.step, reading.step)
    return min(max(value, min(reading.least, reading.value)), max(reading.most, reading.value))


def _value_of(text: str) -> float:
    """A number, a fraction such as 1/3, or the root of either, which turns a variance into a deviation."""
    if root := re.fullmatch(r"\s*(?:sqrt|√)\s*\(?([^()a-z√]*(?:e[^()a-z√]*)?)\)?\s*", text.lower()):
        if (square := _value_of(root[1])) < 0:
            raise InputError("A negative number has no root.")
        return math.sqrt(square)
    parts = [parse_cell(part, "numeric") for part in text.split("/", 1)]
    if None in parts or 0 in parts[1:]:
        raise InputError("It needs a number, a fraction such as 1/3, or a root such as sqrt 2.")
    top, bottom = (float(part or 0) for part in [*parts, 1][:2])
    return top / bottom
