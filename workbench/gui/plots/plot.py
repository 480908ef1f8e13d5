"""The one plot widget: axes, legend, pan and zoom, hover values, gestures and the export menu."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QCursor, QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QApplication, QMenu, QToolTip

from workbench.core.wording import number
from workbench.gui.plots.items import Legend, Ruler, Sheet
from workbench.gui.plots.shapes import Shape
from workbench.gui.plots.viewport import Extent, Viewport
from workbench.gui.shell.figures import ask_to_export_figure, figure_image
from workbench.gui.shell.theme import icon, theme
from workbench.gui.shell.widgets import column, hint, holder, icon_button, tip

Point = tuple[float, float]


@dataclass(frozen=True)
class Drag:
    """One gesture, from the press that began it."""

    move: Callable[[Point], object]
    drop: Callable[[Point], object]


class Plot(pg.GraphicsView):
    """A view sets the hooks that it needs. Points are in the plot's own coordinates."""

    viewport_changed = Signal()
    """Also emitted when the theme changes, as pictures must then be made anew."""
    clicked = Signal(object)

    def __init__(self, name: str, x_label: str = "", y_label: str = "") -> None:
        super().__init__()
        self.describe: Callable[[Point], str] = lambda point: ", ".join(map(number, point))
        """The hover text."""
        self.grab_at: Callable[[Point], Drag | None] = lambda point: None
        """What a left drag from here would do; None pans. It is also asked on hover, so it must change nothing."""
        self.extend_menu: Callable[[QMenu, Point], object] = lambda menu, point: None
        self.grab_cursor: QCursor | Qt.CursorShape = Qt.CursorShape.OpenHandCursor

        self._name = name
        self._home: Extent | None = None
        self._zoomed = self._dragged = False
        self._drag: Drag | None = None
        self._pressed_at: QPoint | None = None
        self._build_scene()
        self._message = hint("")
        self._cover = holder(column(self._message))
        self._cover.setParent(self)
        self._cover.setAutoFillBackground(True)
        self._cover.setBackgroundRole(self.palette().ColorRole.Base)
        self._cover.hide()
        self._menu_button = icon_button("dots-horizontal", "Plot menu: fit, copy and export", self._show_corner_menu)
        self._menu_button.setParent(self)
        self._fit_button = icon_button("fit-to-screen-outline", "Fit to data", self.fit_home)
        self._fit_button.setParent(self)
        self._box.sigRangeChangedManually.connect(lambda: self._fit_button.show())
        self._fit_button.hide()
        self.setAccessibleName(name)
        self.setMinimumSize(120, 90)
        # Axes move as their labels grow, and would leave traces behind.
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.set_labels(x_label, y_label)
        theme.changed.connect(self._follow_theme)
        self._follow_theme()

    @staticmethod
    def unseen(name: str, width: int, height: int) -> "Plot":
        """One that is laid out as if shown, for painting figures."""
        plot = Plot(name)
        plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        plot.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        plot.resize(width, height)
        plot.show()
        return plot

    @property
    def view(self) -> Viewport:
        return self._sheet.viewport

    @property
    def shapes(self) -> Sequence[Shape]:
        return self._sheet.shapes

    @property
    def legend(self) -> list[str]:
        return [shape.label for shape in self._legend.entries]

    @property
    def message(self) -> str:
        return "" if self._cover.isHidden() else self._message.text()

    def draw(self, shapes: Sequence[Shape]) -> None:
        self._cover.hide()
        self._menu_button.show()
        self._sheet.shapes = shapes
        self._sheet.update()
        self._legend.show_entries(shapes)

    def draw_overlay(self, shapes: Sequence[Shape]) -> None:
        """Passing marks over the drawing, such as a lasso."""
        self._sheet.overlay = shapes
        self._sheet.update()

    def show_message(self, text: str) -> None:
        """In place of a drawing: what to do next."""
        self.draw(())
        self._message.setText(text)
        self._cover.show()
        self._menu_button.hide()
        self._fit_button.hide()

    def set_labels(self, x_label: str, y_label: str) -> None:
        self.labels = x_label, y_label
        metrics, rooms = (
            QFontMetrics(QApplication.font()),
            (self.width() - 50, round(self._box.height() + self._axes[0].height())),
        )
        for axis, text, room in zip(self._axes, self.labels, rooms, strict=True):
            short = escape(metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, max(60, room)))
            if (short, theme.name) != (axis.labelText, axis.property("theme")):
                axis.setProperty("theme", theme.name)
                axis.setLabel(short, color=theme.hex("muted"))
                axis.resizeEvent()  # Nothing else centres a label of another length.

    def show_axes(self, shown: bool) -> None:
        for axis in self._axes:
            axis.setVisible(shown)

    def set_ticks(self, x: Mapping[float, str] | None = None, y: Mapping[float, str] | None = None) -> None:
        """Words in place of numbers. None brings the numbers back."""
        for axis, ticks in zip(self._axes, (x, y), strict=True):
            levels = None if ticks is None else [list(ticks.items())]
            if levels != axis._tickLevels:  # Setting the same ones would have the axis laid out anew.
                axis.setTicks(levels)

    def set_home(self, extent: Extent, keep_zoom: bool = False) -> None:
        """Show `extent`, which Fit returns to. With `keep_zoom`, a view that the user has moved stays."""
        moved, self._home = extent != self._home, extent
        if not keep_zoom or (moved and not self._zoomed):
            self.fit_home()

    def allow_panning(self, allowed: bool) -> None:
        self._box.setMouseEnabled(allowed, allowed)

    def hold_view(self) -> None:
        """Treat the view as one that the user has moved."""
        self._zoomed = True

    def fit_home(self) -> None:
        self._zoomed = False
        self._fit_button.hide()
        if self._home:
            self._box.setRange(xRange=self._home[:2], yRange=self._home[2:], padding=0)

    def pixel_of(self, point: Point) -> QPoint:
        across, down = self.view.to_pixels(*point)
        return self.mapFromScene(self._box.mapToScene(QPointF(float(across), float(down))))

    def lay_out(self) -> None:
        """For an unseen plot. An axis learns how much room it needs only by being painted."""
        for _ in range(2):
            self.grab()
            self.centralWidget.layout.activate()

    def close(self) -> None:
        theme.changed.disconnect(self._follow_theme)
        super().close()

    def paint_figure(self, painter: QPainter, target: QRectF) -> None:
        self._sheet.vector = True
        try:
            painter.fillRect(target, theme.colour("base"))
            self.scene().render(painter, target, QRectF(self.rect()))
        finally:
            self._sheet.vector = False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._covers(event.pos()):
            self._pressed_at, self._dragged = event.pos(), False
            self._drag = self.grab_at(self._point_at(event.pos()))
        if self._drag is None and event.button() != Qt.MouseButton.RightButton:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self._point_at(event.pos())
        if self._pressed_at is not None and (event.pos() - self._pressed_at).manhattanLength() > 3:
            self._dragged = True
        if self._drag is None:
            super().mouseMoveEvent(event)
            if not event.buttons():
                grabs = self._covers(event.pos()) and self.grab_at(point)
                self.viewport().setCursor(self.grab_cursor if grabs else Qt.CursorShape.ArrowCursor)
        elif self._dragged:
            self._drag.move(point)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag is None:
            super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and self._pressed_at is not None:
            drag, self._drag, self._pressed_at = self._drag, None, None
            if not self._dragged:
                self.clicked.emit(self._point_at(event.pos()))
            elif drag:
                drag.drop(self._point_at(event.pos()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()

    def viewportEvent(self, event: Any) -> bool:
        if event.type() == QEvent.Type.ToolTip and self._covers(event.pos()) and not self.message:
            near = QRectF(event.pos(), event.pos()).toRect().adjusted(-3, -3, 3, 3)
            QToolTip.showText(event.globalPos(), tip(self.describe(self._point_at(event.pos()))), self, near)
            return True
        return bool(super().viewportEvent(event))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self.message:
            self._show_menu(event.globalPos(), self._point_at(event.pos()))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if hasattr(self, "_fit_button") and not self.closed:  # The base class also resizes as it is built and closed.
            self.set_labels(*self.labels)
            self._cover.setGeometry(self.rect())
            self._menu_button.setGeometry(self.width() - 26, 2, 24, 20)
            self._fit_button.setGeometry(self.width() - 36, 26, 24, 20)

    def _build_scene(self) -> None:
        self._box = pg.ViewBox(enableMenu=False)
        self._box.disableAutoRange()
        item = pg.PlotItem(
            viewBox=self._box, axisItems={side: Ruler(side) for side in ("bottom", "left")}, enableMenu=False
        )
        item.hideButtons()
        self._axes = item.getAxis("bottom"), item.getAxis("left")
        for axis in self._axes:
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=1, maxTextLevel=1, tickLength=4)
        self._sheet, self._legend = Sheet(self._box), Legend()
        item.layout.removeItem(item.titleLabel)
        # Over the axis too: otherwise its wrapping would change the ticks, and their width its wrapping, for ever.
        item.layout.addItem(self._legend, 0, 0, 1, 2)
        item.layout.setRowMaximumHeight(0, 100)
        item.layout.setContentsMargins(2, 3, 10, 2)
        self.setCentralItem(item)
        self._box.sigRangeChangedManually.connect(self.hold_view)
        self._box.sigRangeChanged.connect(self._announce_viewport)
        self._box.sigResized.connect(self._announce_viewport)
        self._box.sigResized.connect(self._repaint_all)

    def _repaint_all(self) -> None:
        """An axis that moves leaves its old ticks behind."""
        self.viewport().update()

    def _announce_viewport(self) -> None:
        self.viewport_changed.emit()

    def _follow_theme(self) -> None:
        self.setBackground(theme.colour("base"))
        for axis in self._axes:
            axis.setPen(theme.colour("disabled"))
            axis.setTextPen(theme.colour("muted"))
            axis.setTickFont(QApplication.font())
            axis.label.setFont(QApplication.font())
        self._legend.setFont(QApplication.font())
        self._legend.show_entries(self.shapes)
        self.set_labels(*self.labels)
        self.viewport_changed.emit()

    def _covers(self, pixel: QPoint) -> bool:
        return bool(self._box.sceneBoundingRect().contains(self.mapToScene(pixel)))

    def _point_at(self, pixel: QPoint) -> Point:
        point = self._box.mapSceneToView(self.mapToScene(pixel))
        return point.x(), point.y()

    def _show_corner_menu(self) -> None:
        self._show_menu(self._menu_button.mapToGlobal(self._menu_button.rect().bottomLeft()), None)

    def _show_menu(self, where: QPoint, point: Point | None) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if point:
            self.extend_menu(menu, point)
            menu.addSeparator()
        size = self.size()
        menu.addAction(icon("fit-to-screen-outline"), "Fit to data", self.fit_home)
        menu.addAction(
            icon("content-copy"),
            "Copy picture",
            lambda: QApplication.clipboard().setImage(figure_image(size, self.paint_figure)),
        )
        menu.addAction(
            icon("export"),
            "Export picture…",
            lambda: ask_to_export_figure(self.window(), self._name, size, self.paint_figure),
        )
        menu.popup(where)
