"""The layout for large type. The side panels take turns in one wide column, and a list in its title picks one."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDockWidget, QMainWindow

from workbench.gui.shell.docks import Arrangement
from workbench.gui.shell.theme import LARGE_TYPE
from workbench.gui.shell.widgets import combo_box, holder, label, row
from workbench.gui.shell.workspace import Panel

_LEAST_WIDTH, _MOST_SHARE = 420, 0.36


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
        for side_title, (_, dock) in self._side.items():
            dock.toggleViewAction().triggered.connect(partial(self._follow_menu, side_title))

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

    def switch_main_only(self) -> None:
        super().switch_main_only()
        if not self.main_only:
            self._choose(self._chosen)

    def offers(self, title: str) -> bool:
        return title in self._offered if title in self._side else super().offers(title)

    def show_panel(self, title: str, shown: bool, in_front: bool) -> None:
        if title not in self._side:
            super().show_panel(title, shown, in_front)
            return
        (self._offered.add if shown else self._offered.discard)(title)
        self._fill_lists()
        if shown and in_front:
            self._choose(title)
        elif not shown and title == self._chosen:
            if self.main_only:
                self._side[title][1].hide()
                self._chosen = self._leader
            else:
                self._choose(self._leader)

    def _follow_menu(self, title: str) -> None:
        if self._lists and not self._side[title][1].isHidden():
            self.show_panel(title, True, True)

    def _arrange(self) -> None:
        for _, dock in self._side.values():
            dock.setFloating(False)
            self._window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, dock, Qt.Orientation.Vertical)
        super()._arrange()
        self._choose(self._chosen)

    def _fill_lists(self) -> None:
        for box, title in zip(self._lists, self._side, strict=True):
            box.clear()
            box.addItems([other for other in self._side if other in self._offered or other == title])
            box.setCurrentText(title)

    def _choose(self, chosen: str) -> None:
        self._chosen, dock = chosen, self._side[chosen][1]
        self._fill_lists()
        before = [other for _, other in self._side.values() if not other.isHidden()]
        if before == [dock]:
            return
        wanted = max(_LEAST_WIDTH, self._side[self._leader][0].width * LARGE_TYPE) * self._window.width() / 1280
        width = before[0].width() if before else round(min(wanted, _MOST_SHARE * self._window.width()))
        for other in before:
            other.hide()
        dock.show()
        self._window.resizeDocks([dock], [width], Qt.Orientation.Horizontal)
