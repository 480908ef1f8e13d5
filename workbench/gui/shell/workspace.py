"""A workspace is a central view, an arrangement of panels and a table of commands."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from workbench.gui.shell.bench import Bench
from workbench.gui.shell.commands import Command


class Entry(NamedTuple):
    title: str
    icon: str
    kind: str
    """The kind of project item that it shows."""
    module: str
    class_name: str
    of_table: bool = False
    """It shows only those items that stand under the current table."""


WORKSPACES = (
    Entry("Data", "table", "table", "workbench.gui.data.workspace", "DataWorkspace"),
    Entry("Train", "chart-scatter-plot", "run", "workbench.gui.training.workspace", "TrainWorkspace", of_table=True),
    Entry("Decide", "scale-balance", "problem", "workbench.gui.decisions.workspace", "DecideWorkspace"),
    Entry("Evaluate", "podium", "evaluation", "workbench.gui.evaluation.workspace", "EvaluateWorkspace", of_table=True),
    Entry("Networks", "graph-outline", "network", "workbench.gui.networks.workspace", "NetworksWorkspace"),
)


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    widget: QWidget
    place: Literal["left", "right", "bottom", "beside", "tab"]
    """At the foot of a side of the window, or else beside or in a tab with the panel before it in the list."""
    width: int = 0
    height: int = 0
    """Preferred sizes in a window of 1280 × 720. They grow with the window."""
    shown: bool = True
    slim: bool = False
    """A grip at the side takes the place of the title bar."""
    leads: bool = False
    """In large type, which shows one side panel at a time, this is the first."""


class Workspace(QObject):
    """Built once the first screen is up. Subclasses fill in the attributes in their constructor."""

    panel_wanted = Signal(str, bool)
    """Emit a panel's title with True to show and raise it, or with False to hide it."""
    panel_offered = Signal(str, bool)
    """The same, but the panel is not brought to the front."""

    central: QWidget

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.bench = bench
        self.panels: list[Panel] = []
        self.commands: list[Command] = []
        self.toolbar: QWidget | None = None
        """Stands in the toolbar after the buttons of the commands."""
        self.active = False
        bench.changed.connect(self._refresh_if_active)

    def set_active(self, active: bool) -> None:
        self.active = active
        self._refresh_if_active()

    def refresh(self) -> None:
        """Follow the document. Called on each change while the workspace is shown, and when it is shown."""

    def _refresh_if_active(self) -> None:
        if self.active:
            self.refresh()
