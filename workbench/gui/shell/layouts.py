"""A workspace's two arrangements, one for each size of type, and the panels that it has asked for."""

from collections.abc import Sequence

from PySide6.QtWidgets import QDockWidget, QMainWindow

from workbench.gui.shell.docks import Arrangement
from workbench.gui.shell.projector import ProjectorArrangement
from workbench.gui.shell.theme import theme
from workbench.gui.shell.workspace import Panel


class Layouts:
    def __init__(self, window: QMainWindow, title: str, docks: Sequence[tuple[Panel, QDockWidget]]) -> None:
        self._by_type = {False: Arrangement(window, title, docks), True: ProjectorArrangement(window, title, docks)}
        self._panels = [panel for panel, _ in docks]
        self._wanted: dict[str, bool] = {}
        self.current = self._by_type[theme.large_type]

    @property
    def suit_the_type(self) -> bool:
        return self.current is self._by_type[theme.large_type]

    def enter(self) -> None:
        switches, self.current = not self.suit_the_type, self._by_type[theme.large_type]
        self.current.enter()
        if switches:
            self._show_wanted()

    def leave(self) -> None:
        self._note_closed()
        self.current.leave()

    def reset(self) -> None:
        self._note_closed()
        self.current.reset()
        self._show_wanted()

    def show_panel(self, title: str, shown: bool, in_front: bool) -> None:
        self._wanted[title] = shown
        self.current.show_panel(title, shown, in_front)

    def _note_closed(self) -> None:
        """A panel that comes only when it is asked for stays away once the user has closed it."""
        if not self.current.main_only:
            self._wanted |= {panel.title: self.current.offers(panel.title) for panel in self._panels if not panel.shown}

    def _show_wanted(self) -> None:
        for panel in self._panels:
            if (shown := self._wanted.get(panel.title)) is not None and shown != self.current.offers(panel.title):
                self.current.show_panel(panel.title, shown, shown and not panel.shown and panel.place != "tab")
