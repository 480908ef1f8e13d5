"""Giving the plot the whole height of the window, alone or beside one of the panels that stood below it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from workbench.gui.shell.commands import Command
from workbench.gui.shell.theme import theme
from workbench.gui.shell.widgets import caption
from workbench.gui.training.feature_space import FeatureSpace
from workbench.gui.training.selection.space import is_search
from workbench.gui.training.session import Session
from workbench.gui.training.view import RunView


class Enlarger(QObject):
    changed = Signal()

    def __init__(self, session: Session, space: FeatureSpace, panels: Sequence[RunView]) -> None:
        super().__init__(session)
        self._session, self._space, self._panels = session, space, panels
        self._wanted = False
        self._beside: RunView | None = None
        self._twins: dict[RunView, RunView] = {}
        """A panel stays in its dock, which the user may have moved. A second view of its kind stands by the plot."""
        self._menu = QMenu(space)
        self._menu.aboutToShow.connect(self._fill_menu)
        space.enlarge.setMenu(self._menu)
        self.command = Command(
            "View#plot",
            "Large plot",
            "Put away the panels below the plot, or bring them back",
            lambda: self._choose(not self._wanted, self._beside),
            "Ctrl+Shift+P",
            checked=lambda: self._wanted,
        )
        session.player.moved.connect(self._place_twin)
        self._usual_choice: tuple[bool, RunView | None] | None = None
        theme.changed.connect(self._follow_type)
        self._follow_type()

    @property
    def enlarged(self) -> bool:
        frame = self._session.player.frame
        return self._wanted and (theme.large_type or not is_search(frame))

    def _follow_type(self) -> None:
        """Large type leaves no height for panels below the plot."""
        if theme.large_type and self._usual_choice is None:
            self._usual_choice = self._wanted, self._beside
            self._choose(True, self._panels[0])
        elif not theme.large_type and (usual := self._usual_choice):
            self._usual_choice = None
            self._choose(*usual)

    def _suited(self) -> list[RunView]:
        frame = self._session.player.frame
        return [panel for panel in self._panels if frame and panel.suits(frame)]

    def _fill_menu(self) -> None:
        choices: dict[str, tuple[bool, RunView | None]] = {
            "Plot above the panels": (False, None),
            "Plot alone": (True, None),
            **{f"Plot beside {panel.title}": (True, panel) for panel in self._suited()},
        }
        shown = self._wanted, self._beside if self._wanted and self._beside in self._suited() else None
        self._menu.clear()
        group = self._menu.findChild(QActionGroup) or QActionGroup(self._menu)
        for text, choice in choices.items():
            action = group.addAction(self._menu.addAction(caption(text), partial(self._choose, *choice)))
            action.setCheckable(True)
            action.setChecked(choice == shown)

    def _choose(self, wanted: bool, beside: RunView | None) -> None:
        self._wanted, self._beside = wanted, beside
        if beside and beside not in self._twins:
            self._twins[beside] = type(beside)(self._session)
            self._space.add_beside(self._twins[beside])
        self._place_twin()
        self.changed.emit()
        self._session.bench.commands_changed.emit()

    def _place_twin(self) -> None:
        if self._session.player.frame:
            for panel, twin in self._twins.items():
                twin.setVisible(self._wanted and panel is self._beside and panel in self._suited())
