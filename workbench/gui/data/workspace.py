"""The Data workspace: looking at a table, changing it and making new ones."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from workbench.core.data.edits import blank_table
from workbench.core.data.table import PREDICTION
from workbench.gui.data.classes_panel import ClassesPanel
from workbench.gui.data.column_commands import ColumnCommands
from workbench.gui.data.columns_panel import ColumnsPanel
from workbench.gui.data.controls import command_button
from workbench.gui.data.desk import Desk
from workbench.gui.data.generator_dialog import GeneratorDialog
from workbench.gui.data.heat_map import HeatMap
from workbench.gui.data.importing.commands import Importing
from workbench.gui.data.matrix import ScatterMatrix
from workbench.gui.data.notices import Notices
from workbench.gui.data.row_commands import RowCommands, SelectionBar
from workbench.gui.data.scatter import Scatter
from workbench.gui.data.summary_panel import SummaryPanel
from workbench.gui.data.table_pane import TablePane
from workbench.gui.data.views_panel import ViewsPanel
from workbench.gui.shell.bench import Bench
from workbench.gui.shell.commands import Command
from workbench.gui.shell.widgets import STRETCH, column, hint, holder, row, set_look
from workbench.gui.shell.workspace import Panel, Workspace


class DataWorkspace(Workspace):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.desk = desk = Desk(bench)
        columns, rows, making = ColumnCommands(desk), RowCommands(desk), self._making_commands()
        find_view = Command(
            "Table#tools",
            "Find a good view",
            "Rank the pairs of features by how well they separate the classes, and show the best",
            self._find_view,
            icon="auto-fix",
            enabled=lambda: desk.table,
        )
        self.importing = Importing(bench)
        self._notices = notices = Notices(desk)
        self._good_views = ViewsPanel(desk)
        scatter, table = Scatter(desk, rows, find_view), TablePane(desk, columns, rows)
        matrix, heat_map = ScatterMatrix(desk, rows), HeatMap(desk)
        self._views: dict[str, list[QWidget]] = {
            "Overview": [scatter, table],
            "Table": [table],
            "Scatter plot": [scatter],
            "Scatter matrix": [matrix],
            "Heat map": [heat_map],
        }
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=7)
        for view in (scatter, matrix, heat_map, table):
            self._splitter.addWidget(view)
        self._splitter.setSizes([3000, 3000, 3000, 2200])
        self._show_view("Overview")
        for signal in (matrix.opened, heat_map.opened, self._good_views.picked):
            signal.connect(lambda: None if scatter.isVisible() else self._show_view("Scatter plot"))

        view_commands = [self._view_command(title) for title in self._views]
        self.commands = [
            *making,
            *self.importing.commands,
            *view_commands,
            Command(
                "View#notices",
                "Notices",
                "Show what was left out, changed or doubted in this table",
                notices.toggle,
                enabled=lambda: desk.table and desk.table.notices,
                checked=lambda: notices.wanted,
            ),
            *table.commands,
            *columns.all,
            *rows.all,
            find_view,
            *scatter.toolbox.commands,
        ]
        self.toolbar = holder(
            row(
                *(command_button(command, bench) for command in (*making, self.importing.commands[0], columns.derive)),
                spacing=2,
            )
        )
        self.central = self._pages = self._make_pages(view_commands, SelectionBar(desk, rows))
        self.panels = [
            Panel("Columns", ColumnsPanel(desk, columns), "left", width=240, height=480, leads=True),
            Panel("Classes", ClassesPanel(desk, columns), "right", width=260, height=200),
            Panel("Summary", SummaryPanel(desk), "right", width=260, height=390),
            Panel("Good views", self._good_views, "tab"),
        ]
        desk.columns_chosen.connect(lambda: self.panel_wanted.emit("Summary", True))

    def refresh(self) -> None:
        before = self.desk.table_id
        self.desk.follow_document()
        table = self.desk.table
        if table and self.desk.table_id != before and PREDICTION in table.ignored.values() and self._shown != "Table":
            self._show_view("Overview")
        self._pages.setCurrentIndex(self.desk.table is not None)
        self.bench.commands_changed.emit()

    def _making_commands(self) -> list[Command]:
        making = partial(Command, "File#new table", everywhere=True)
        return [
            making("New table", "Start a blank table, to paint or type points into", self._new_table, "Ctrl+T", "draw"),
            making(
                "Generate a table…",
                "Draw points from Gaussians, rings, moons and other shapes",
                lambda: GeneratorDialog(self.desk).open(),
                "Ctrl+G",
                "dice-multiple-outline",
            ),
        ]

    def _view_command(self, title: str) -> Command:
        return Command(
            "View#data",
            title,
            "Show the scatter plot above the table" if title == "Overview" else f"Show the {title.lower()}",
            partial(self._show_view, title),
            checked=lambda: self._shown == title,
        )

    def _make_pages(self, view_commands: list[Command], selection_bar: QWidget) -> QStackedWidget:
        tabs = [command_button(command, self.bench) for command in view_commands]
        for tab in tabs:
            set_look(tab, "tab")
            tab.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        layout = column(row(*tabs, STRETCH, spacing=2), self._notices, self._splitter, selection_bar, spacing=4)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.setStretch(2, 1)
        pages = QStackedWidget()
        pages.addWidget(hint("There is no table yet.\nDrop a file here, choose File ▸ Open…, or make a table above."))
        pages.addWidget(holder(layout))
        return pages

    def _show_view(self, title: str) -> None:
        self._shown = title
        views = [view for group in self._views.values() for view in group]
        for view in sorted(views, key=self._views[title].__contains__):
            view.setVisible(view in self._views[title])
        self.bench.commands_changed.emit()

    def _new_table(self) -> None:
        self._show_view("Overview")
        self.desk.add_table("New table", blank_table)

    def _find_view(self) -> None:
        self.panel_wanted.emit("Good views", True)
        self._good_views.find_views()
