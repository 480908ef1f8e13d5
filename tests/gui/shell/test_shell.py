import sys

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDockWidget,
    QHeaderView,
    QLabel,
    QLineEdit,
    QScrollBar,
    QTabBar,
    QTextBrowser,
    QTreeWidget,
    QWidget,
)

from tests.gui.user import LEFT, NO_KEYS
from workbench.core.gallery import GALLERY
from workbench.gui.shell.faults import report_faults
from workbench.gui.shell.widgets import on_screen
from workbench.gui.shell.workspace import WORKSPACES


def names(user):
    tree = user.find("Project", QTreeWidget)
    return [tree.topLevelItem(place).text(0) for place in range(tree.topLevelItemCount())]


def clicking(name):
    return lambda box: QTest.mouseClick(box.button(getattr(box.StandardButton, name)), LEFT)


def test_a_dropped_file_opens(user, tmp_path):
    (tmp_path / "<b>.csv").write_text("a,b\n1,2\n3,5\n")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(tmp_path / "<b>.csv")])
    QApplication.sendEvent(
        user.window, QDragEnterEvent(QPointF(9, 9), Qt.DropAction.CopyAction, dropped, LEFT, NO_KEYS)
    )
    QApplication.sendEvent(user.window, QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, dropped, LEFT, NO_KEYS))
    user.settle()
    assert names(user) == ["<b>.csv"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("e.csv", b"", "empty"),
        ("b.csv", bytes(range(256)) * 9, "binary"),
        ("p.pwb", b"PK", "damaged"),
        ("n.bif", b"x {", "line 1"),
    ],
    ids=["empty", "binary", "project", "network"],
)
def test_a_bad_file_is_refused_and_open_work_is_untouched(user, tmp_path, name, content, cause):
    user.click("Iris")
    (tmp_path / name).write_bytes(content)
    user.open(tmp_path / name)
    assert name in user.message and cause in user.message
    assert names(user) == ["iris"]


def test_an_unexpected_error_is_shown_and_logged_and_the_work_goes_on(user, tmp_path, monkeypatch):
    user.click("Iris")
    with monkeypatch.context() as broken:
        broken.setattr("workbench.gui.shell.faults.user_log_path", lambda name: tmp_path / name)
        broken.setattr("workbench.core.project.opening.open_source", lambda *_: 1 / 0)
        broken.setattr(sys, "excepthook", sys.excepthook)
        report_faults(user.bench)
        user.menu("File", "Open a sample", "Wine")
    log = tmp_path / "pattern-workbench" / "errors.log"
    assert "Your work is still open" in user.message and str(log) in user.message
    assert "ZeroDivisionError" in log.read_text("utf-8")
    user.menu("File", "Open a sample", "Wine")
    assert names(user) == ["iris", "wine"]


def test_renaming_and_deleting_can_be_undone(user):
    user.click("Iris")
    tree = user.find("Project", QTreeWidget)
    user.click(tree, tree.visualItemRect(tree.topLevelItem(0)).center())
    user.press("F2")
    user.type("flowers")
    user.press("Return")
    tree.setFocus()
    user.press("Del")
    assert names(user) == []
    user.press("Ctrl+Z")
    assert names(user) == ["flowers"]
    user.press("Ctrl+Z")
    assert names(user) == ["iris"]
    user.press("Ctrl+Y")
    assert names(user) == ["flowers"]


def test_closing_asks_about_unsaved_work(user):
    user.click("Iris")
    with user.answering(clicking("Cancel")):
        user.window.close()
    assert user.window.isVisible() and names(user) == ["iris"]


def test_saving_never_replaces_a_data_file(user, tmp_path):
    user.click("Iris")
    with user.giving_file(tmp_path / "notes.v2"):
        user.press("Ctrl+S")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.v2.pwb"]
    assert not user.window.isWindowModified() and "Pattern Workbench" in user.window.windowTitle()


def test_a_project_reopens_on_the_item_that_was_chosen(user, tmp_path):
    user.click("Iris")
    user.menu("File", "Open a sample", "Wine")
    tree = user.find("Project", QTreeWidget)
    user.click(tree, tree.visualItemRect(tree.topLevelItem(0)).center())
    with user.giving_file(tmp_path / "two.pwb"):
        user.press("Ctrl+S")
    user.menu("File", "New project")
    user.open(tmp_path / "two.pwb")
    assert tree.currentItem().text(0) == "iris"


def test_the_dark_theme(user):
    def lightness():
        return user.window.grab().toImage().pixelColor(5, 400).lightness()

    assert lightness() > 200
    user.menu("View", "Dark theme")
    assert lightness() < 60


def test_a_closed_panel_stays_closed_until_it_is_restored(user):
    user.click("Iris")
    user.click("Train")
    dock = user.panel("Curves").parent()
    user.click(dock.findChild(QAbstractButton, "qt_dockwidget_closebutton"))
    user.press("Ctrl+1")
    user.press("Ctrl+2")
    assert not dock.isVisible()
    user.menu("View", "Reset layout")
    assert on_screen(dock)


def test_the_main_view_can_have_the_whole_window_for_a_while(user):
    def shown():
        return {dock.windowTitle() for dock in user.window.findChildren(QDockWidget) if on_screen(dock)}

    user.click("XOR")
    usual, main = shown(), user.window.centralWidget()
    for come_back in (["F11"], ["Ctrl+1", "Ctrl+2"]):
        user.press("F11")
        assert shown() == {"Timeline"} and main.width() == 1280 and main.height() > 500
        for keys in come_back:
            user.press(keys)
        assert shown() == usual


def test_notes_wait_in_their_own_workspace(user):
    user.click("XOR")
    notes = user.message
    user.click("Data")
    assert user.message == ""
    user.click("Train")
    assert user.message == notes != ""
    user.menu("File", "Open a sample", "Iris")
    user.click("Train")
    assert user.message != notes


def test_large_type_leaves_the_first_screen_and_every_toolbar_in_view(user):
    def in_view(widget):
        return widget.isVisible() and widget.mapTo(user.window, widget.rect().topRight()).x() < 1280

    user.menu("View", "Large type")
    assert all(in_view(user.find(title)) for title, _ in GALLERY.values())
    user.click("Iris")
    for entry in WORKSPACES:
        user.click(entry.title)
        tools = user.window.workspace(entry.title).toolbar
        assert tools is None or in_view(tools)
    user.menu("View", "Large type")


def test_large_type_shows_one_side_panel_at_a_time_and_gives_the_layout_back(user):
    def panels():
        return {dock.windowTitle(): dock for dock in user.window.findChildren(QDockWidget) if on_screen(dock)}

    def pick(title):
        box = user.find("Panel", QComboBox)
        user.click(box)
        entry = box.view().visualRect(box.model().index(box.findText(title), 0))
        user.qtbot.wait(QApplication.doubleClickInterval())  # Until then the list takes a click for the opening one.
        user.click(box.view(), entry.center())

    user.click("Wine")
    user.click("Train")
    user.press("Right")
    usual = {title: dock.geometry().center().x() for title, dock in panels().items()}
    user.menu("View", "Large type")
    assert set(panels()) == {"This step", "Timeline"}
    assert not user.find("This step", QTextBrowser).horizontalScrollBar().isVisible()
    assert all(user.find(name).height() > 380 for name in ("Feature space", "Weight space"))
    pick("Method")
    user.choose("Method", "Gaussian Bayes")
    assert set(panels()) == {"Method", "Timeline"}
    user.choose("Method", "Perceptron")
    user.press("F9")
    assert set(panels()) == {"Breakpoints", "Timeline"}
    user.menu("View", "Large type")
    assert {title: dock.geometry().center().x() for title, dock in panels().items()} == pytest.approx(usual, abs=2)


def shown_panels(user):
    return {dock.windowTitle() for dock in user.window.findChildren(QDockWidget) if on_screen(dock)}


def test_panels_that_were_asked_for_outlast_a_change_of_type_and_a_reset(user):
    user.click("Asia")
    user.menu("Network", "Questions")
    for command in ("Large type", "Reset layout", "Large type", "Reset layout"):
        user.menu("View", command)
        assert "Questions" in shown_panels(user)
    user.menu("Network", "Questions")
    user.menu("View", "Large type")
    assert "Questions" not in shown_panels(user)


def test_in_large_type_why_opens_the_diagnosis_even_with_the_panels_away(user):
    user.menu("View", "Large type")
    user.click("XOR")
    user.menu("View", "Reset layout")
    assert shown_panels(user) == {"This step", "Timeline"}
    user.press("F11")
    user.click("Run to the end")
    user.click("Why?")
    assert shown_panels(user) == {"Diagnosis", "Timeline"}
    user.press("F11")
    assert shown_panels(user) == {"Diagnosis", "Timeline"}
    user.menu("View", "Panels", "Events")
    assert shown_panels(user) == {"Events", "Timeline"}


@pytest.mark.parametrize("workspace", [entry.title for entry in WORKSPACES])
def test_a_workspace_fits_a_small_screen_and_names_its_controls(user, workspace):
    user.click("Fish")
    user.menu("File", "Open a sample", "Wine")
    user.click(workspace)
    for dock in user.window.findChildren(QDockWidget):
        if dock.isVisible():
            user.panel(dock.windowTitle())
            assert (user.window.width(), user.window.height()) == (1280, 720)
    assert user.window.minimumSizeHint().height() <= 690

    def part_of_another(widget):
        inside = (QComboBox, QLineEdit, QAbstractSpinBox, QAbstractItemView, QTabBar)
        return (
            widget.objectName().startswith("qt_")
            or isinstance(widget, QScrollBar | QHeaderView)
            or isinstance(widget.parent(), inside)
        )

    controls = (QAbstractButton, QComboBox, QLineEdit, QAbstractSlider, QAbstractSpinBox, QAbstractItemView)
    unnamed = [
        (widget, widget.parent())
        for widget in user.window.findChildren(QWidget)
        if isinstance(widget, controls) and widget.isVisible() and not part_of_another(widget)
        if not (widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()))
    ]
    assert unnamed == []


def test_changing_workspace_leaves_no_panels_behind(user):
    def bars():
        return [bar for bar in user.window.findChildren(QTabBar) if bar.parent() is user.window and on_screen(bar)]

    user.click("Iris")
    user.click("Train")
    first = sorted(bar.tabText(0) for bar in bars())
    for workspace in ("Data", "Train", "Networks", "Train"):
        user.click(workspace)
    assert (
        sorted(bar.tabText(0) for bar in bars()) == first
        and "Diagnosis" in first
        and not any(bar.isMovable() for bar in bars())
    )
    shown = {dock.objectName().partition("/")[0] for dock in user.window.findChildren(QDockWidget) if dock.isVisible()}
    assert shown == {"Project", "Train"}


def test_the_current_item_stays_in_sight_in_every_workspace(user):
    user.click("New network")
    for _ in range(12):
        user.menu("File", "New network")
    tree = user.find("Project", QTreeWidget)
    for title in ("Data", "Train", "Networks"):
        user.click(title)
        assert tree.viewport().rect().contains(tree.visualItemRect(tree.currentItem()).center())


def test_the_preferences_show_all_of_their_words(user):
    def answer(dialog):
        user.click(user.find("Test", QAbstractButton, dialog))
        for words in dialog.findChildren(QLabel):
            assert words.height() >= words.heightForWidth(words.width()), words.text()
        dialog.reject()

    with user.answering(answer):
        user.menu("Edit", "Preferences…")
