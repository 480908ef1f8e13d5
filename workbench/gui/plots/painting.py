"""Painting shapes, in pixels."""

import math
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF

from workbench.gui.plots.shapes import Area, Bars, Line, Marks, Picture, Segments, Shape, Symbol, Text
from workbench.gui.plots.viewport import Viewport
from workbench.gui.shell.theme import LARGE_TYPE, theme

# Corners, the angle of the first, and the radius that gives about the area of the circle.
_POLYGONS = {
    "square": (4, 45, 1.25),
    "triangle": (3, 90, 1.35),
    "diamond": (4, 0, 1.25),
    "down": (3, 270, 1.35),
    "pentagon": (5, 90, 1.15),
    "star": (10, 90, 1.5),
}
_FAR = 1e6
"""Qt misdraws coordinates that are much further off."""


def paint_shape(painter: QPainter, shape: Shape, view: Viewport, vector: bool) -> None:
    """`vector` asks for paths where the screen would get stamped images."""
    if isinstance(shape, Marks) and not np.size(shape.x):  # It is there for the legend alone.
        return
    colour = theme.colour(shape.colour, shape.alpha)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    if theme.large_type:
        shape = _enlarged(shape)
    match shape:
        case Line():
            _paint_line(painter, shape, colour, *np.clip(view.to_pixels(shape.x, shape.y), -_FAR, _FAR))
        case Segments():
            painter.setPen(QPen(colour, shape.width, c=Qt.PenCapStyle.FlatCap))
            pixels = np.clip(np.stack(view.to_pixels(shape.ends[..., 0], shape.ends[..., 1]), axis=-1), -_FAR, _FAR)
            painter.drawLines([QLineF(*ends) for ends in pixels.reshape(-1, 4).tolist()])
        case Marks():
            _paint_marks(painter, shape, colour, view, vector)
        case Area():
            painter.drawPolygon(pg.functions.arrayToQPolygonF(*np.clip(view.to_pixels(shape.x, shape.y), -_FAR, _FAR)))
        case Bars():
            sides = np.broadcast_arrays(
                *view.to_pixels(shape.left, shape.top), *view.to_pixels(shape.right, shape.bottom)
            )
            for left, top, right, bottom in np.clip(np.column_stack(sides), -_FAR, _FAR).tolist():
                painter.drawRect(QRectF(QPointF(left, top), QPointF(right, bottom)).normalized())
        case Picture():
            (left, right), (bottom, top) = view.to_pixels(shape.extent[:2], shape.extent[2:])
            rows, columns, _ = shape.pixels.shape
            image = QImage(shape.pixels.data, columns, rows, 4 * columns, QImage.Format.Format_RGBA8888)
            if shape.smooth:  # Qt enlarges this format several times faster.
                image = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, shape.smooth)
            painter.drawImage(QRectF(left, top, right - left, bottom - top), image)
        case Text():
            box = QRectF(QPointF(), painter.fontMetrics().size(0, shape.text).toSizeF()).adjusted(-3, 0, 3, 0)
            across, down = map(float, view.to_pixels(shape.x, shape.y))
            box.moveTo(across - shape.anchor[0] * box.width(), down - shape.anchor[1] * box.height())
            if shape.backed:
                painter.setBrush(theme.colour("base", 0.85))
                painter.drawRoundedRect(box, 3, 3)
            painter.setPen(colour)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, shape.text)


def paint_sample(painter: QPainter, shape: Shape, centre: QPointF) -> None:
    """A shape's entry in the legend."""
    colour = theme.colour(shape.colour, shape.alpha)
    if isinstance(shape, Marks):
        _paint_symbol(painter, shape.symbol, min(max(shape.size, 8), 12), colour, centre)
    elif isinstance(shape, Line | Segments):
        painter.setPen(_pen(colour, shape.width, isinstance(shape, Line) and shape.dashed))
        painter.drawLine(centre - QPointF(7, 0), centre + QPointF(7, 0))
    else:
        painter.fillRect(QRectF(centre.x() - 5, centre.y() - 5, 10, 10), colour)


def _enlarged(shape: Shape) -> Shape:
    if isinstance(shape, Line | Segments):
        return replace(shape, width=shape.width * LARGE_TYPE)
    return replace(shape, size=shape.size * LARGE_TYPE) if isinstance(shape, Marks) else shape


def _pen(colour: QColor, width: float, dashed: bool) -> QPen:
    pen = QPen(colour, width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap if dashed else Qt.PenCapStyle.RoundCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    return pen


def _paint_line(painter: QPainter, line: Line, colour: QColor, across: np.ndarray, down: np.ndarray) -> None:
    pen = _pen(colour, line.width, line.dashed)
    # The time to smooth one path grows much faster than its length.
    for start in range(0, len(across) - 1, 32):
        piece = slice(start, start + 33)
        painter.strokePath(pg.arrayToQPath(across[piece], down[piece], connect="finite"), pen)


def _paint_marks(painter: QPainter, marks: Marks, colour: QColor, view: Viewport, vector: bool) -> None:
    across, down = np.atleast_1d(*view.to_pixels(marks.x, marks.y))
    reach = marks.size
    seen = (across > -reach) & (across < view.width + reach) & (down > -reach) & (down < view.height + reach)
    if vector:
        for x, y in zip(across[seen].tolist(), down[seen].tolist(), strict=True):
            _paint_symbol(painter, marks.symbol, marks.size, colour, QPointF(x, y))
        return
    stamp = _stamp(marks.symbol, marks.size, colour.rgba(), theme.name, painter.device().devicePixelRatioF())
    half = stamp.deviceIndependentSize().width() / 2
    for x, y in zip((across[seen] - half).tolist(), (down[seen] - half).tolist(), strict=True):
        painter.drawImage(QPointF(x, y), stamp)


@lru_cache(maxsize=512)
def _stamp(symbol: Symbol, size: float, rgba: int, theme_name: str, ratio: float) -> QImage:
    side = math.ceil((size * 1.5 + 4) * ratio)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _paint_symbol(painter, symbol, size, QColor.fromRgba(rgba), QPointF(side, side) / (2 * ratio))
    return image


def _paint_symbol(painter: QPainter, symbol: Symbol, size: float, colour: QColor, centre: QPointF) -> None:
    path = _outline(symbol, size).translated(centre)
    if symbol in ("plus", "cross", "ring"):
        painter.strokePath(path, QPen(colour, min(2.4, max(1.2, size / 8))))
    else:
        painter.strokePath(path, QPen(theme.colour("base", 0.8 * colour.alphaF()), max(1.0, size / 6)))
        painter.fillPath(path, colour)


@cache
def _outline(symbol: Symbol, size: float) -> QPainterPath:
    path, radius = QPainterPath(), size / 2
    if symbol in _POLYGONS:
        corners, first, reach = _POLYGONS[symbol]
        angles = np.radians(first + np.arange(corners) * 360 / corners)
        lengths = radius * reach * np.where((symbol == "star") & (np.arange(corners) % 2 == 1), 0.5, 1)
        path.addPolygon(QPolygonF([*map(QPointF, lengths * np.cos(angles), -lengths * np.sin(angles))]))
        path.closeSubpath()
    elif symbol in ("plus", "cross"):
        for x, y in ((1, 0), (0, 1)) if symbol == "plus" else ((1, 1), (1, -1)):
            path.moveTo(-x * radius, -y * radius)
            path.lineTo(x * radius, y * radius)
    else:
        path.addEllipse(QPointF(), radius, radius)
    return path
