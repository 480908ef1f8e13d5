"""The commands that belong to no workspace."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMessageBox

from workbench import __version__
from workbench.core.gallery import GALLERY
from workbench.gui.shell.commands import Command
from workbench.gui.shell.preferences import edit_preferences
from workbench.gui.shell.takeaways import export_report, export_script
from workbench.gui.shell.theme import theme
from workbench.gui.shell.welcome import SAMPLES

if TYPE_CHECKING:
    from workbench.gui.shell.window import MainWindow


def general_commands(window: "MainWindow") -> list[Command]:
    bench, document = window.bench, window.bench.document

    def switch_theme() -> None:
        theme.apply("light" if theme.name == "dark" else "dark")
        bench.preferences.setValue("theme", theme.name)

    def switch_type() -> None:
        theme.set_large_type(not theme.large_type)
        theme.apply(theme.name)
        bench.preferences.setValue("large type", theme.large_type)

    def about() -> None:
        text = "A step-by-step debugger for classical pattern recognition, and an editor for Bayesian networks."
        QMessageBox.about(window, "About Pattern Workbench", f"Pattern Workbench {__version__}\n\n{text}")

    return [
        *(
            Command("File/Open a sample", title, detail, partial(window.files.open, name))
            for name, (title, detail) in SAMPLES.items()
        ),
        *(
            Command("File/Open an example", title, detail, partial(window.files.open_example, name))
            for name, (title, detail) in GALLERY.items()
        ),
        Command(
            "File#export",
            "Export report…",
            "Write the whole project as a web page or a PDF",
            partial(export_report, bench),
            icon="file-document-outline",
            enabled=lambda: document.items,
        ),
        Command(
            "File#export",
            "Export as Python…",
            "Write a script that gives the same numbers as what is shown here",
            lambda: export_script(bench, window.shown_id or ""),
            icon="language-python",
            enabled=lambda: window.shown_id,
        ),
        Command(
            "Edit#last", "Preferences…", "Choose where many fits are done", partial(edit_preferences, bench), "Ctrl+,"
        ),
        Command("File#last", "Quit", "Close Pattern Workbench", window.close, "Ctrl+Q"),
        Command(
            "Edit",
            "Undo",
            "Undo the last edit",
            document.undo,
            "Ctrl+Z",
            "undo",
            toolbar=True,
            enabled=lambda: document.undo_label,
            live_text=lambda: f"Undo {document.undo_label or ''}".strip(),
        ),
        Command(
            "Edit",
            "Redo",
            "Redo the edit that was undone",
            document.redo,
            ["Ctrl+Shift+Z", "Ctrl+Y"],
            "redo",
            toolbar=True,
            enabled=lambda: document.redo_label,
            live_text=lambda: f"Redo {document.redo_label or ''}".strip(),
        ),
        Command(
            "View#workspaces",
            "First screen",
            "Show the samples and recent files",
            partial(window.show_workspace, None),
            "Ctrl+0",
            "home-outline",
        ),
        Command(
            "View#last",
            "Dark theme",
            "Switch between light and dark colours",
            switch_theme,
            "Ctrl+Shift+D",
            checked=lambda: theme.name == "dark",
        ),
        Command(
            "View#last",
            "Large type",
            "Larger text and marks, for a projector",
            switch_type,
            "Ctrl+Shift+L",
            checked=lambda: theme.large_type,
        ),
        Command(
            "View#last",
            "Main view only",
            "Put the panels away for a while, or bring them back",
            lambda: window.layouts.current.switch_main_only(),
            "F11",
            enabled=lambda: window.shown,
            checked=lambda: window.shown is not None and window.layouts.current.main_only,
        ),
        Command(
            "View#last",
            "Reset layout",
            "Put this workspace's panels back where they started",
            lambda: window.layouts.reset(),
            enabled=lambda: window.shown,
        ),
        Command("Help#last", "About Pattern Workbench", "Show the version", about),
    ]
