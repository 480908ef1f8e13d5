"""Small widgets that every panel needs. Text given to them is always shown as plain text."""

from collections.abc import Callable
from html import escape

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from workbench.gui.shell.theme import icon

STRETCH = None
"""In a row or column: the spare room goes here."""


def tip(text: str) -> str:
    """For `setToolTip`, which would otherwise read users' text as HTML."""
    return f"<qt>{escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def caption(text: str) -> str:
    """For buttons, tabs and menus, which would otherwise read & as a shortcut."""
    return text.replace("&", "&&")


def on_screen(widget: QWidget) -> bool:
    """False behind another tab too. A panel gets a show event whenever this turns true."""
    window = widget.window()
    return widget.isVisible() and window.rect().intersects(QRect(widget.mapTo(window, QPoint()), widget.size()))


def set_look(widget: QWidget, look: str) -> None:
    """Pick one of the looks in `resources/themes/style.qss`."""
    if widget.property("look") != look:
        widget.setProperty("look", look)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("look", look)
    return widget


def fit_height(dialog: QWidget, width: int) -> None:
    """Qt lets a window be too low for its wrapped labels."""
    dialog.resize(width, dialog.heightForWidth(width))


def hint(text: str) -> QLabel:
    """What an empty panel shows: what to do next."""
    widget = label(text, "muted", wrap=True)
    widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    widget.setMargin(8)
    return widget


def button(text: str, help: str, act: Callable[[], object], look: str = "", icon_name: str = "") -> QPushButton:
    widget = QPushButton(caption(text))
    widget.setAccessibleName(text)
    widget.setToolTip(tip(help))
    widget.setProperty("look", look)
    widget.setAutoDefault(False)
    if icon_name:
        widget.setIcon(icon(icon_name, "on_accent" if look == "primary" else "text"))
    widget.clicked.connect(lambda: act())
    return widget


def icon_button(icon_name: str, name: str, act: Callable[[], object]) -> QToolButton:
    widget = QToolButton()
    widget.setIcon(icon(icon_name))
    widget.setAutoRaise(True)
    widget.setAccessibleName(name)
    widget.setToolTip(tip(name))
    widget.clicked.connect(lambda: act())
    return widget


def combo_box(name: str, help: str = "", letters: int = 8) -> QComboBox:
    """One that long entries do not widen."""
    widget = QComboBox()
    widget.setAccessibleName(name)
    widget.setToolTip(tip(help or name))
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.setMinimumContentsLength(letters)
    widget.setMaxVisibleItems(24)
    return widget


def row(*parts: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def holder(layout: QLayout, look: str = "") -> QFrame:
    widget = QFrame()
    widget.setProperty("look", look)
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    return area


class FittedLabel(QLabel):
    """It takes the width that it is given, and keeps the whole text as its tip."""

    def __init__(self, look: str = "") -> None:
        super().__init__()
        self._whole = ""
        set_look(self, look)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_text(self, text: str) -> None:
        self._whole = text
        self.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width()))
        self.setToolTip(tip(text))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_text(self._whole)


def clear(layout: QLayout) -> None:
    """Delete a layout's widgets."""
    while entry := layout.takeAt(0):
        if widget := entry.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := entry.layout():
            clear(inner)


def _filled(layout: QBoxLayout, parts: tuple[QWidget | QLayout | None, ...], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout
