"""A window on an endless plane, which can be panned and zoomed."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QInputDevice, QNativeGestureEvent, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from workbench.gui.shell.theme import theme

LEAST_ZOOM, MOST_ZOOM = 0.01, 3.0
_MARGIN = 22


class Viewport(QWidget):
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.zoom = 1.0
        self.origin = QPointF()
        """Where the plane's origin is in the widget."""
        self._fitted: QRectF | None = None
        """What stays in view as the widget is resized, until the user takes over."""
        self._top: float | None = None

    @property
    def transform(self) -> QTransform:
        return QTransform(self.zoom, 0, 0, self.zoom, self.origin.x(), self.origin.y())

    @property
    def region(self) -> QRectF:
        return QRectF(self.to_plane(QPointF()), self.size().toSizeF() / self.zoom)

    def to_plane(self, point: QPointF) -> QPointF:
        return (point - self.origin) / self.zoom

    def look(self, zoom: float, origin: QPointF) -> None:
        self.zoom, self.origin, self._fitted = zoom, origin, None
        self.update()
        self.moved.emit()

    def hold_still(self) -> None:
        self._fitted = None

    def pan(self, pixels: QPointF) -> None:
        self.look(self.zoom, self.origin + pixels)

    def zoom_to(self, zoom: float, around: QPointF | None = None) -> None:
        around = QRectF(self.rect()).center() if around is None else around
        zoom = min(max(zoom, LEAST_ZOOM), MOST_ZOOM)
        self.look(zoom, around - self.to_plane(around) * zoom)

    def centre_on(self, point: QPointF, zoom: float) -> None:
        self.look(zoom, QPointF((QRectF(self.rect()).center() - point * zoom).toPoint()))

    def fit(self, box: QRectF) -> None:
        zoom = 1.0
        if not box.isEmpty():
            zoom = min((self.width() - 2 * _MARGIN) / box.width(), (self.height() - 2 * _MARGIN) / box.height())
            zoom = min(zoom, 1.15 * theme.scale)
        self.centre_on(box.center(), max(zoom, LEAST_ZOOM))
        self._fitted = None if box.isEmpty() else box

    def bring_into_view(self, box: QRectF) -> None:
        shown, room = self.transform.mapRect(box), QRectF(self.rect())
        if room.contains(shown):
            return
        room.adjust(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        across = max(room.left() - shown.left(), min(room.right() - shown.right(), 0))
        down = max(room.top() - shown.top(), min(room.bottom() - shown.bottom(), 0))
        self.pan(QPointF(across, down))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A message that appears does not push the plane away from under the pointer."""
        window = self.window()
        frame = window.centralWidget() if isinstance(window, QMainWindow) else None
        top = self.mapTo(frame or window, QPointF()).y()
        if self._fitted:
            self.fit(self._fitted)
        elif self.isVisible() and self._top is not None:
            self.pan(QPointF(0, self._top - top))
        self._top = top

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms. Two fingers on a touchpad pan, and pinch to zoom."""
        turn = event.angleDelta()
        touchpad = event.deviceType() == QInputDevice.DeviceType.TouchPad
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.pan(QPointF(turn.x() + turn.y(), 0))
        elif (touchpad or turn.x()) and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.pan(QPointF(turn if event.pixelDelta().isNull() else event.pixelDelta()))
        else:
            self.zoom_to(self.zoom * 1.0015 ** turn.y(), event.position())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom_to(self.zoom * (1 + event.value()), event.position())
            return True
        return super().event(event)
