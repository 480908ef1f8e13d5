"""Putting a workspace's panels into the window, as they were left or as they start."""

import zlib
from collections.abc import Sequence

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow

from workbench.gui.shell.widgets import label, tip
from workbench.gui.shell.workspace import Panel

_AREAS = {
    "left": Qt.DockWidgetArea.LeftDockWidgetArea,
    "right": Qt.DockWidgetArea.RightDockWidgetArea,
    "bottom": Qt.DockWidgetArea.BottomDockWidgetArea,
}
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


def make_dock(window: QMainWindow, panel: Panel, name: str) -> QDockWidget:
    dock = QDockWidget(panel.title, window)
    dock.setObjectName(name)
    dock.setWidget(panel.widget)
    dock.hide()
    if panel.slim:
        grip = label("⋮", "muted")
        grip.setMargin(2)
        grip.setToolTip(tip(f"{panel.title}: drag to move, or double-click to float"))
        dock.setFeatures(dock.features() | QDockWidget.DockWidgetFeature.DockWidgetVerticalTitleBar)
        dock.setTitleBarWidget(grip)
    # Qt counts a panel behind another tab as visible, and so tells it nothing when it comes to the front.
    dock.visibilityChanged.connect(lambda shown: shown and QApplication.postEvent(panel.widget, QShowEvent()))
    return dock


class Arrangement:
    def __init__(self, window: QMainWindow, title: str, docks: Sequence[tuple[Panel, QDockWidget]]) -> None:
        self._window, self._docks = window, docks
        # A layout that was saved for other panels is of no use.
        panels = zlib.crc32("|".join(panel.title for panel, _ in docks).encode())
        self._name = f"{title}-{panels:x}"
        self._put_away: QByteArray | None = None

    @property
    def _key(self) -> str:
        """A laptop's layout would stretch unevenly on a large screen, so each has its own."""
        return f"layouts/{self._name}-{self._window.screen().size().width()}"

    @property
    def docks(self) -> list[QDockWidget]:
        return [dock for _, dock in self._docks]

    @property
    def main_only(self) -> bool:
        return self._put_away is not None

    def switch_main_only(self) -> None:
        """Slim panels, such as the timeline, stay."""
        if self._put_away is not None:
            self._window.restoreState(self._put_away)
            self._put_away = None
            return
        self._put_away = self._window.saveState()
        slim = [dock for panel, dock in self._docks if panel.slim]
        for dock in self.docks:
            if dock not in slim:
                dock.hide()
        self._window.resizeDocks(slim, [1] * len(slim), _DOWN)

    def enter(self) -> None:
        # Another workspace's saved layout may have kept places for these docks, and Qt would then lay them out twice.
        self.reset()
        if isinstance(saved := QSettings().value(self._key), QByteArray):
            self._window.restoreState(saved)

    def leave(self) -> None:
        QSettings().setValue(self._key, self._put_away or self._window.saveState())
        self._remove()

    def reset(self) -> None:
        self._remove()
        self._arrange()

    def offers(self, title: str) -> bool:
        """Whether the panel is shown, or waits behind a tab."""
        return any(panel.title == title and not dock.isHidden() for panel, dock in self._docks)

    def show_panel(self, title: str, shown: bool, in_front: bool) -> None:
        for panel, dock in self._docks:
            if panel.place != "tab":
                first_tab = dock
            if panel.title == title:
                appears = shown and dock.isHidden()
                dock.setVisible(shown)
                (dock if in_front else first_tab).raise_()
                if appears:
                    self._resize([(panel, dock)])

    def _remove(self) -> None:
        self._put_away = None
        for dock in self.docks:
            # Qt keeps a record of a removed dock in later layouts, and would show it there if it was shown here.
            dock.hide()
            self._window.removeDockWidget(dock)

    def _arrange(self) -> None:
        """Rows first, then what stands beside them, then tabs: Qt cannot split a tabbed dock."""
        window, anchors = self._window, list[QDockWidget]()
        for panel, dock in self._docks:
            anchors.append(dock if panel.place != "tab" else anchors[-1])
            if dock.isFloating():
                dock.setFloating(False)
            if panel.place in _AREAS:
                window.addDockWidget(_AREAS[panel.place], dock, _DOWN)
                dock.show()
        for position, (panel, dock) in enumerate(self._docks):
            if panel.place == "beside":
                window.splitDockWidget(anchors[position - 1], dock, _ACROSS)
                dock.show()
        for anchor, (panel, dock) in zip(anchors, self._docks, strict=True):
            if panel.place == "tab":
                window.tabifyDockWidget(anchor, dock)
            dock.setVisible(panel.shown)
        for anchor in anchors:
            anchor.raise_()
        self._resize(self._docks)

    def _resize(self, docks: Sequence[tuple[Panel, QDockWidget]]) -> None:
        window = self._window
        # Side panels grow more slowly than the window, so that the central view gets most of the room.
        wide = {dock: round(panel.width * (window.width() / 1280) ** 0.5) for panel, dock in docks if panel.width}
        tall = {dock: round(panel.height * window.height() / 720) for panel, dock in docks if panel.height}
        window.resizeDocks(list(wide), list(wide.values()), _ACROSS)
        window.resizeDocks(list(tall), list(tall.values()), _DOWN)
