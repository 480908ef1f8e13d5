"""The Networks workspace: the canvas, with the panels around it."""

from collections.abc import Callable

from workbench.core.networks.model import Network
from workbench.core.project.network_item import NetworkItem
from workbench.gui.networks import learning, questions
from workbench.gui.networks.canvas.canvas import Canvas
from workbench.gui.networks.commands import Commands
from workbench.gui.networks.desk import Desk
from workbench.gui.networks.inspector.evidence_panel import EvidencePanel
from workbench.gui.networks.inspector.node_panel import NodePanel
from workbench.gui.networks.menus import Menus
from workbench.gui.networks.search import SearchBox
from workbench.gui.networks.status_strip import StatusStrip
from workbench.gui.networks.tables.drawer import Drawer
from workbench.gui.networks.tables.panel import TablePanel
from workbench.gui.shell.bench import Bench
from workbench.gui.shell.commands import Command
from workbench.gui.shell.widgets import column, holder
from workbench.gui.shell.workspace import Panel, Workspace

EXTENSIONS: tuple[Callable[["NetworksWorkspace"], None], ...] = (questions.install, learning.install)
"""Each adds its panels and commands to the workspace."""


class NetworksWorkspace(Workspace):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.desk = Desk(bench)
        self.canvas = Canvas(self.desk)
        self.node_commands: list[Command] = []
        """Those of `commands` that a node's context menu offers too."""
        self.menus = Menus(self.canvas, self.node_commands)
        self.node_panel, self.evidence_panel = NodePanel(self.menus), EvidencePanel(self.canvas)
        self.table_panel = TablePanel(self.desk)
        self.drawer = Drawer(self, self.canvas, self.table_panel)
        self.toolbar = self.search = SearchBox(self.canvas)
        self.central = holder(column(self.canvas, StatusStrip(self.canvas), spacing=0))
        self.panels = [
            Panel("Node", self.node_panel, "left", width=240, height=480, leads=True),
            Panel("Evidence", self.evidence_panel, "tab"),
            Panel("Probabilities", self.table_panel, "bottom", height=200),
        ]
        self.commands = [*Commands(self).all(), *self.table_panel.commands]
        self.canvas.table_wanted.connect(self.edit_table)
        self.table_panel.grid.left.connect(self.canvas.setFocus)
        self.node_panel.left.connect(self.canvas.setFocus)
        for install in EXTENSIONS:
            install(self)

    def set_active(self, active: bool) -> None:
        self.desk.commit_wanted.emit()
        super().set_active(active)
        if active:
            self.drawer.follow_now()
            self.canvas.setFocus()

    def refresh(self) -> None:
        key = self.desk.key
        self.desk.refresh()
        if self.desk.key != key:
            self.drawer.follow_now()

    def new_network(self) -> None:
        self.bench.add(NetworkItem(name="Network", network=Network()), "New network")
        self.canvas.setFocus()

    def edit_states(self) -> None:
        self.panel_wanted.emit("Node", True)
        self.node_panel.states.type_into(0)

    def edit_table(self) -> None:
        self.drawer.follow_now()
        self.panel_wanted.emit("Probabilities", True)
        self.table_panel.begin()

    def save_evidence(self) -> None:
        self.panel_wanted.emit("Evidence", True)
        self.evidence_panel.save_set()
