"""The layout for large type. The side panels take turns in one wide column, and a list in its title picks one."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDockWidget, QMainWindow

from workbench.gui.shell.docks import Arrangement
from workbench.gui.shell.theme import LARGE_TYPE
from workbench.gui.shell.widgets import combo_box, holder, label, row
from workbench.gui.shell.workspace import Panel

_LEAST_WIDTH, _MOST_SHARE = 360, 0.36


class ProjectorArrangement(Arrangement):
    """It is never saved, so the user's own layout comes back with the usual type."""

    def __init__(self, window: QMainWindow, title: str, docks: Sequence[tuple[Panel, QDockWidget]]) -> None:
        self._side: dict[str, tuple[Panel, QDockWidget]] = {}
        self._all, at_side = [dock for _, dock in docks], False
        for panel, dock in docks:
            at_side = at_side if panel.place in ("tab", "beside") else panel.place != "bottom"
            if at_side:
                self._side[panel.title] = panel, dock
        super().__init__(window, title, [(panel, dock) for panel, dock in docks if panel.title not in self._side])
        self._offered = {title for title, (panel, _) in self._side.items() if panel.shown}
        self._leader = self._chosen = next(title for title, (panel, _) in self._side.items() if panel.leads)
        self._lists: list[QComboBox] = []

    @property
    def docks(self) -> list[QDockWidget]:
        return self._all

    def enter(self) -> None:
        for _, dock in self._side.values():
            box = combo_box("Panel", "Choose what this side of the window shows", letters=12)
            box.textActivated.connect(self._choose)
            line = row(label("Panel", "muted"), box)
            line.setContentsMargins(6, 4, 4, 4)
            line.setStretch(1, 1)
            dock.setTitleBarWidget(holder(line))
            self._lists.append(box)
        self.reset()

    def leave(self) -> None:
        self._remove()
        self._lists.clear()
        for _, dock in self._side.values():
            dock.titleBarWidget().deleteLater()
            dock.setTitleBarWidget(None)  # type: ignore[arg-type]

    def show_panel(self, title: str, shown: bool, in_front: bool) -> None:
        if title not in self._side:
            super().show_panel(title, shown, in_front)
        elif shown:
            self._offered.add(title)
            self._choose(title if in_front else self._chosen)
        else:
            self._offered.discard(title)
            self._choose(self._leader if title == self._chosen else self._chosen)

    def _arrange(self) -> None:
        for _, dock in self._side.values():
            dock.setFloating(False)
            self._window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, dock, Qt.Orientation.Vertical)
        super()._arrange()
        self._choose(self._chosen)

    def _choose(self, chosen: str) -> None:
        self._chosen = chosen
        for box, title in zip(self._lists, self._side, strict=True):
            box.clear()
            box.addItems([other for other in self._side if other in self._offered or other == title])
            box.setCurrentText(title)
        dock = self._side[chosen][1]
        if self.main_only or dock.isVisible():
            return
        before = [other for _, other in self._side.values() if other.isVisible()]
        wanted = max(_LEAST_WIDTH, self._side[self._leader][0].width * LARGE_TYPE) * self._window.width() / 1280
        width = before[0].width() if before else round(min(wanted, _MOST_SHARE * self._window.width()))
        for other in before:
            other.hide()
        dock.show()
        self._window.resizeDocks([dock], [width], Qt.Orientation.Horizontal)
