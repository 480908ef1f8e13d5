"""The main window: it shows one workspace at a time."""

from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QChildEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QStackedWidget, QTabBar, QTabWidget

from workbench.gui.shell.activity import Activity
from workbench.gui.shell.banner import Banner
from workbench.gui.shell.bench import Bench
from workbench.gui.shell.commands import MENUS, Command, CommandAction, fill_menu
from workbench.gui.shell.docks import make_dock
from workbench.gui.shell.files import Files
from workbench.gui.shell.general_commands import general_commands
from workbench.gui.shell.layouts import Layouts
from workbench.gui.shell.project_panel import ProjectPanel
from workbench.gui.shell.theme import icon, theme
from workbench.gui.shell.toolbar import Toolbar
from workbench.gui.shell.welcome import Welcome
from workbench.gui.shell.widgets import column, holder
from workbench.gui.shell.workspace import WORKSPACES, Panel, Workspace


class _Built(NamedTuple):
    workspace: Workspace
    layouts: Layouts
    actions: list[CommandAction]


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.bench = bench = Bench(self)
        self.files = Files(bench)
        self.banner = Banner()
        self.shown: str | None = None
        """The title of the workspace, or None on the first screen."""
        self._built: dict[str, _Built] = {}
        self.closed_by_user = self._may_close = False

        project = ProjectPanel(bench)
        panel = Panel("Project", project, "left", width=240, height=110)
        self._project = panel, make_dock(self, panel, "Project")
        self._stack = QStackedWidget()
        self._welcome = Welcome(self.files, self.perform)
        self._stack.addWidget(self._welcome)
        self.setCentralWidget(holder(column(self.banner, self._stack, spacing=4)))
        self.centralWidget().layout().setStretch(1, 1)  # type: ignore[union-attr]
        self.statusBar().addPermanentWidget(Activity(bench.jobs))

        commands = [*self.files.commands, *general_commands(self), *project.commands, *self._workspace_commands()]
        self._actions = [CommandAction(command, bench) for command in commands]
        self._menus = {name: self.menuBar().addMenu(f"&{name}") for name in MENUS}
        tools = [action for action in self._actions if action.command.toolbar]
        self._toolbar = Toolbar(self._actions[-len(WORKSPACES) :], tools)
        self.addToolBar(self._toolbar)
        self._set_up_docking()

        bench.said.connect(self.banner.say)
        bench.retracted.connect(self.banner.retract)
        bench.changed.connect(self._follow_document)
        bench.commands_changed.connect(self._refresh_actions)
        bench.workspace_wanted.connect(self._show_kind)
        theme.changed.connect(self._follow_type)
        self.setAcceptDrops(True)
        self.resize(QSize(1600, 960).boundedTo(self.screen().availableSize().expandedTo(QSize(1024, 600))))
        if isinstance(geometry := bench.preferences.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self._fill_menus()
        self._follow_document()

    @property
    def shown_id(self) -> str | None:
        """The item that the workspace is showing."""
        if self.shown is None:
            return None
        entry = next(entry for entry in WORKSPACES if entry.title == self.shown)
        table = self.bench.latest(lambda item: item.kind == "table") if entry.of_table else None
        return self.bench.latest(lambda item: item.kind == entry.kind, table)

    def workspace(self, title: str) -> Workspace:
        if title not in self._built:
            self._built[title] = self._build(title)
            self._fill_menus()
        return self._built[title].workspace

    def show_workspace(self, title: str | None) -> None:
        if title == self.shown:
            return
        coming = self.workspace(title) if title else None
        self.setUpdatesEnabled(False)
        if self.shown:
            self._set_shown(self._built[self.shown], False)
        self.shown = title
        self._toolbar.show_tools(title)
        self.banner.follow_notes(self.bench.notes_on(self.shown_id))
        self._stack.setCurrentWidget(coming.central if coming else self._welcome)
        if title:
            self._set_shown(self._built[title], True)
        self._fill_menus()
        self.setUpdatesEnabled(True)

    @property
    def layouts(self) -> Layouts:
        """Of the workspace that is shown."""
        return self._built[self.shown or ""].layouts

    def perform(self, text: str) -> None:
        """Carry out a command that some workspace offers everywhere."""
        for entry in WORKSPACES:
            self.workspace(entry.title)
        next(action for action in self._offered() if action.command.text == text).trigger()

    def childEvent(self, event: QChildEvent) -> None:
        # Qt crashes when a tab is slid along a bar that an earlier arrangement has left behind.
        if event.polished() and isinstance(bar := event.child(), QTabBar):
            bar.setMovable(False)
            bar.setElideMode(Qt.TextElideMode.ElideNone)  # Scrolling is better than a row of “D…”.
        super().childEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls():
            if url.isLocalFile():
                self.files.open(Path(url.toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close and not self.files.is_saved():
            event.ignore()
            self.files.after_asking_to_save(self.close_without_asking)
            return
        self.closed_by_user = True
        self.hide()
        self.bench.preferences.setValue("geometry", self.saveGeometry())
        self.show_workspace(None)
        self.bench.jobs.close()
        event.accept()

    def close_without_asking(self) -> None:
        self._may_close = True
        # Queued, because Qt ignores a close from inside a close event.
        QTimer.singleShot(0, self, self.close)

    def _workspace_commands(self) -> list[Command]:
        return [
            Command(
                "View#workspaces",
                entry.title,
                f"Go to the {entry.title} workspace",
                partial(self.show_workspace, entry.title),
                f"Ctrl+{number}",
                entry.icon,
                checked=partial(self._is_shown, entry.title),
            )
            for number, entry in enumerate(WORKSPACES, 1)
        ]

    def _is_shown(self, title: str) -> bool:
        return self.shown == title

    def _set_up_docking(self) -> None:
        self.setDockOptions(self.DockOption.AllowNestedDocks | self.DockOption.AllowTabbedDocks)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.South)
        self.setCorner(Qt.Corner.BottomLeftCorner, Qt.DockWidgetArea.LeftDockWidgetArea)
        self.setCorner(Qt.Corner.BottomRightCorner, Qt.DockWidgetArea.RightDockWidgetArea)

    def _build(self, title: str) -> _Built:
        entry = next(entry for entry in WORKSPACES if entry.title == title)
        workspace: Workspace = getattr(import_module(entry.module), entry.class_name)(self.bench)
        # Otherwise the largest page would hold back the panels of every workspace.
        workspace.central.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._stack.addWidget(workspace.central)
        docks = [self._project]
        docks += [(panel, make_dock(self, panel, f"{title}/{panel.title}")) for panel in workspace.panels]
        workspace.panel_wanted.connect(partial(self._show_panel, title))
        workspace.panel_offered.connect(partial(self._show_panel, title, in_front=False))
        actions = [CommandAction(command, self.bench) for command in workspace.commands]
        self._toolbar.add_tools(title, [action for action in actions if action.command.toolbar], workspace.toolbar)
        return _Built(workspace, Layouts(self, title, docks), actions)

    def _show_panel(self, workspace: str, panel: str, shown: bool, in_front: bool = True) -> None:
        if workspace == self.shown:
            self.layouts.show_panel(panel, shown, in_front)

    def _set_shown(self, built: _Built, shown: bool) -> None:
        policy = QSizePolicy.Policy.Preferred if shown else QSizePolicy.Policy.Ignored
        built.workspace.central.setSizePolicy(policy, policy)
        if shown:
            built.layouts.enter()
        else:
            built.layouts.leave()
        built.workspace.set_active(shown)

    def _follow_type(self) -> None:
        if (title := self.shown) and not self.layouts.suit_the_type:
            self.show_workspace(None)
            self.show_workspace(title)

    def _offered(self) -> list[CommandAction]:
        return self._actions + [
            action
            for title, built in self._built.items()
            for action in built.actions
            if title == self.shown or action.command.everywhere
        ]

    def _fill_menus(self) -> None:
        for name, menu in self._menus.items():
            fill_menu(menu, name, self._offered())
        if self.shown:
            panels = self._menus["View"].addMenu(icon("view-dashboard-outline"), "Panels")
            panels.addActions([dock.toggleViewAction() for dock in self.layouts.current.docks])
        self._refresh_actions()

    def _refresh_actions(self) -> None:
        for action in self._offered():
            action.refresh()

    def _show_kind(self, kind: str) -> None:
        if self.banner.level == "failure":
            self.banner.hide()
        self.show_workspace(next(entry.title for entry in WORKSPACES if entry.kind == kind))

    def _follow_document(self) -> None:
        document = self.bench.document
        # Qt reads [*] in a title as the mark of unsaved changes.
        name = f"{document.path.stem.replace('[*]', '')}[*] – " if document.path else "Untitled[*] – "
        self.setWindowTitle(f"{name if document.items else '[*]'}Pattern Workbench")
        self.setWindowModified(document.modified and bool(document.items))
        if not document.items and not document.redo_label and not document.undo_label:
            self.show_workspace(None)
        self.banner.follow_notes(self.bench.notes_on(self.shown_id))
        # After the workspaces have followed the change, as their commands may depend on that.
        QTimer.singleShot(0, self, self._refresh_actions)
