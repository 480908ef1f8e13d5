"""What we add to a pyqtgraph scene: the sheet of shapes, its axes and its legend."""

import math
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QApplication, QSizePolicy

from workbench.gui.plots.painting import paint_sample, paint_shape
from workbench.gui.plots.shapes import Shape
from workbench.gui.plots.viewport import Extent, Viewport, round_step
from workbench.gui.shell.theme import theme


class Sheet(pg.GraphicsWidget):
    """Covers the view box, and paints in its pixels."""

    def __init__(self, box: pg.ViewBox) -> None:
        super().__init__(box)
        self._box = box
        self.shapes: Sequence[Shape] = ()
        self.overlay: Sequence[Shape] = ()
        self.vector = False
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        box.sigResized.connect(lambda: self.setGeometry(box.rect()))
        box.sigRangeChanged.connect(lambda: self.update())

    @property
    def viewport(self) -> Viewport:
        across, up = self._box.viewRange()
        width, height = max(2, round(self._box.width())), max(2, round(self._box.height()))
        return Viewport(Extent(*map(float, [*across, *up])), width, height)

    def paint(self, painter: QPainter, *_: Any) -> None:
        view = self.viewport
        painter.setFont(QApplication.font())
        painter.setClipRect(self.rect(), Qt.ClipOperation.IntersectClip)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for shape in (*self.shapes, *self.overlay):
            paint_shape(painter, shape, view, self.vector)


class Ruler(pg.AxisItem):
    def resizeEvent(self, ev: Any = None) -> None:
        """A long label runs on below its axis, where there is room, and not above it into the legend."""
        super().resizeEvent(ev)
        if self.orientation == "left" and self.label is not None:
            self.label.setY(max(self.label.y(), self.label.boundingRect().width() - 4))

    def tickSpacing(self, minVal: float, maxVal: float, size: float) -> list[tuple[float, float]]:
        """pyqtgraph labels the major ticks even where their numbers run into one another."""
        levels: list[tuple[float, float]] = super().tickSpacing(minVal, maxVal, size)
        if levels and size > 0:
            text = self.tickStrings([minVal, maxVal], 1, levels[0][0])
            metrics = QFontMetricsF(QApplication.font())
            room = max(map(metrics.horizontalAdvance, text)) + 10 if self.orientation == "bottom" else metrics.height()
            if (least := room * abs(maxVal - minVal) / size) > levels[0][0]:
                return [(round_step(least), 0)]
        return levels

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        """As many digits as tell the ticks apart, in thousands or millions where those are round."""
        largest = max(map(abs, values), default=0)
        unit, letter = (1e6, "M") if largest >= 1e6 else (1e3, "k") if largest >= 1e4 else (1, "")
        if spacing < unit / 10 or largest >= 1e11:
            unit, letter = 1, ""
        if not 1e-5 <= spacing < 1e11:
            digits = max(1, math.ceil(math.log10(max(largest, spacing) / spacing)) + 1)
            return [f"{value:.{digits}g}".replace("-", "−") if abs(value) > spacing / 2 else "0" for value in values]
        decimals = next(
            places
            for places in range(9)
            if abs(round(spacing / unit, places) / (spacing / unit) - 1) < 1e-6 or places == 8
        )
        return [
            f"{value / unit:.{decimals}f}{letter}".replace("-", "−") if abs(value) > spacing / 2 else "0"
            for value in values
        ]


class Legend(pg.GraphicsWidget):
    """A row above the plot, where it hides no point. It wraps once, and counts what still does not fit."""

    _SAMPLE, _GAP, _CORNER = 18, 10, 26

    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[Shape] = ()
        self._placed: list[tuple[QRectF, str, Shape | None]] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._fit_height()

    def show_entries(self, shapes: Sequence[Shape]) -> None:
        self.entries = list({shape.label: shape for shape in shapes if shape.label}.values())
        self._fit_height()
        self.update()

    def resizeEvent(self, event: Any) -> None:
        self._fit_height()

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.font())
        for box, text, shape in self._placed:
            if shape:
                paint_sample(painter, shape, QPointF(box.left() + 8, box.center().y()))
            painter.setPen(theme.colour("text" if shape else "muted"))
            painter.drawText(box.adjusted(self._SAMPLE, 0, 9, 0), Qt.AlignmentFlag.AlignVCenter, text)

    def _fit_height(self) -> None:
        line = QFontMetricsF(self.font()).height() + 2
        self._placed = self._laid_out()
        height = max([line, *(box.bottom() for box, _, _ in self._placed)]) + 2
        if height != self.maximumHeight():
            self.setFixedHeight(height)

    def _laid_out(self) -> list[tuple[QRectF, str, Shape | None]]:
        metrics = QFontMetricsF(self.font())
        room, line = self.width() - 2 * self._CORNER, metrics.height() + 2
        placed: list[tuple[QRectF, str, Shape | None]] = []
        x = y = 0.0
        for position, shape in enumerate(self.entries):
            text = metrics.elidedText(shape.label, Qt.TextElideMode.ElideRight, max(40, min(220, room - self._SAMPLE)))
            width = self._SAMPLE + metrics.horizontalAdvance(text)
            if x > 0 and x + width > room:
                if y > 0:
                    placed[-1] = (
                        placed[-1][0].united(QRectF(self._CORNER + x, y, 60, line)),
                        f"+{len(self.entries) - position + 1} more",
                        None,
                    )
                    break
                x, y = 0.0, line
            placed.append((QRectF(self._CORNER + x, y, width, line), text, shape))
            x += width + self._GAP
        return placed
