"""Someone who clicks, drags and types at random.

They wait for each action's work, so that a seed repeats. RANDOM_HASTE=1 makes them go on at once, to find races.
"""

import os
import random
import threading
import time
from collections import deque

import pytest
from PySide6.QtCore import QPoint, Qt, QThread, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPushButton,
    QTabBar,
    QWidget,
)
from shiboken6 import isValid

from tests.gui.user import LEFT, NO_KEYS, surface
from workbench.core.project.archive import read_project, write_project
from workbench.gui.debugger.player import Player
from workbench.gui.shell.widgets import on_screen

ACTIONS = int(os.environ.get("RANDOM_ACTIONS", 1000))
SEEDS = [int(seed) for seed in os.environ.get("RANDOM_SEEDS", "1,3").split(",")]
LONG_SECONDS, ENDLESS_SECONDS = 2, 90
HASTE = bool(os.environ.get("RANDOM_HASTE"))
# These would end the test or forget what is to be undone. The rest are left alone because they are slow.
NEVER = (
    "Quit",
    "New project",
    "Dark theme",
    "Large type",
    "Digits",
    "Breast cancer",
    "Export report…",
    "Export animation…",
)
KEYS = ["Space", "Right", "Left", "Return", "Escape", "Delete", "Tab", "Down"]
TEXTS = ["0", "1", "2", "3", "0.5", "-1", "1e9", "abc", "", "<b>x</b>", "=1+1"]
CONTROLS = (QAbstractButton, QComboBox, QLineEdit, QAbstractSlider, QAbstractItemView, QGraphicsView, QTabBar)


def open_dialogs():
    return [widget for widget in QApplication.topLevelWidgets() if isinstance(widget, QDialog) and widget.isVisible()]


class Monkey:
    def __init__(self, user, seed, folder):
        self.user, self.random, self.folder = user, random.Random(seed), folder
        self.done = deque(maxlen=12)
        self._dialog_watch = QTimer(user.window, interval=10)
        self._dialog_watch.timeout.connect(self._leave_dialog)
        self._dialog_watch.start()
        self._cancelling = False
        user.bench.jobs.busy_changed.connect(self._cancel_if_so_minded)

    def act(self):
        self._cancelling = self.random.random() < 0.1
        self.random.choice([self._command] * 3 + [self._use_control] * 5 + [self._press_key])()
        QApplication.processEvents()
        self._leave_dialog()
        self.user.wait_for(lambda: not open_dialogs() and not QApplication.activePopupWidget())
        if not HASTE:
            self._wait_for_the_work()

    def _command(self):
        menus = [heading.menu() for heading in self.user.window.menuBar().actions() if heading.isVisible()]
        self._choose_from(self.random.choice(menus))

    def _choose_from(self, menu):
        actions = [
            action for action in menu.actions() if action.isEnabled() and action.text() and action.text() not in NEVER
        ]
        if actions:
            action = self.random.choice(actions)
            self.done.append(action.text())
            self._choose_from(action.menu()) if action.menu() else action.trigger()

    def _use_control(self, within=None):
        controls = [
            widget
            for widget in (within or self.user.window).findChildren(QWidget)
            if isinstance(widget, CONTROLS) and on_screen(widget) and widget.isEnabled()
            if widget.accessibleName() not in NEVER and widget.objectName() != "qt_dockwidget_floatbutton"
        ]
        if not controls:
            return
        widget = self.random.choices(controls, [6 if isinstance(each, QGraphicsView) else 1 for each in controls])[0]
        target = surface(widget)
        start, end = (
            QPoint(self.random.randrange(max(1, target.width())), self.random.randrange(max(1, target.height())))
            for _ in "ab"
        )
        self.done.append(f"{type(widget).__name__} {widget.accessibleName()!r} at {start.toTuple()}")
        if isinstance(widget, QComboBox):
            QTest.keyClick(widget, self.random.choice([Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Up]))
        elif isinstance(widget, QLineEdit):
            widget.selectAll()
            QTest.keyClicks(widget, self.random.choice(TEXTS))
        elif isinstance(widget, QAbstractButton) or self.random.random() < 0.5:
            QTest.mouseClick(target, LEFT, NO_KEYS, start)
        elif self.random.random() < 0.3:
            QTest.mouseDClick(target, LEFT, NO_KEYS, start)
            QTest.mouseRelease(target, LEFT, NO_KEYS, start)
        else:
            QTest.mousePress(target, LEFT, NO_KEYS, start)
            QTest.mouseMove(target, end)
            QTest.mouseRelease(target, LEFT, NO_KEYS, end)

    def _press_key(self):
        key = self.random.choice(KEYS)
        self.done.append(key)
        QTest.keyClick(QApplication.focusWidget() or self.user.window, getattr(Qt.Key, f"Key_{key}"))

    def _wait_for_the_work(self):
        """Playback and long jobs are stopped."""
        deadline = time.monotonic() + LONG_SECONDS
        for player in self.user.window.findChildren(Player):
            player.pause()
        while self.user.bench.jobs.busy():
            if time.monotonic() > deadline:
                self.cancel()
            assert time.monotonic() < deadline + ENDLESS_SECONDS, (self.user.bench.jobs._running, self.done)
            self.user.qtbot.wait(1)

    def _cancel_if_so_minded(self):
        if self._cancelling:
            self.cancel()

    def cancel(self):
        for job in self.user.bench.jobs.labelled():
            job.cancelled = True

    def _leave_dialog(self):
        """It acts from other timers, as this one could not see a dialog that its own action opened."""
        window = (
            QApplication.activePopupWidget() or QApplication.activeModalWidget() or next(iter(open_dialogs()), None)
        )
        if window and not window.property("answered"):
            window.setProperty("answered", True)
            QTimer.singleShot(0, window, lambda: self._answer_and_close(window))

    def _answer_and_close(self, window):
        self.done.append(f"{type(window).__name__} {window.windowTitle()!r}")
        if isinstance(window, QDialog):
            self._answer(window)
        if isValid(window):
            window.setProperty("answered", False)
            window.close()
            if isinstance(window, QMenu):
                self._choose_from(window)

    def _answer(self, dialog):
        if isinstance(dialog, QFileDialog):
            saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
            name = f"{self.random.random():.9f}"[2:] if saving else "table.csv"
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(self.folder / name))
            dialog.accept()
        elif not isinstance(dialog, QMessageBox):
            self.user.qtbot.wait(20)
            buttons = dialog.findChildren(QPushButton) if isValid(dialog) else []
            for button in [button for button in buttons if button.isDefault()][:1]:
                button.click()


@pytest.mark.timeout(max(60, ACTIONS // 2))
@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_breaks_and_everything_can_be_undone(user, qtbot, seed, tmp_path):
    (tmp_path / "table.csv").write_text("a,b,c,kind\n1,2,x,p\n2,,y,p\n3,1,x,q\n5,4,y,q\n4,6,x,q\n0,3,y,p\n")
    threads_before = set(threading.enumerate())
    user.click("Fish")
    user.menu("File", "Open a sample", "Iris")
    monkey, document = Monkey(user, seed, tmp_path), user.bench.document
    starts, reset = [{}], document.reset  # Opening a project that it saved earlier makes that the start.
    document.reset = lambda items, path, *rest: (starts.append(items if path else {}), reset(items, path, *rest))
    with qtbot.captureExceptions() as exceptions:
        for _ in range(ACTIONS):
            monkey.act()
            if exceptions:
                raise AssertionError(f"after {list(monkey.done)}") from exceptions[0][1]
        user.window.show_workspace(None)
        user.wait_for(lambda: monkey.cancel() or not user.bench.jobs.busy())

    write_project(document.items, tmp_path / "end.pwb")
    assert [item.name for item in read_project(tmp_path / "end.pwb").values()] == [
        item.name for item in document.items.values()
    ]
    while document.undo_label:
        document.undo()
    user.settle()
    assert document.items == starts[-1]
    assert not [thread for thread in user.window.findChildren(QThread) if thread.isRunning()]
    for thread in set(threading.enumerate()) - threads_before:
        # The kernels' pool is meant to stay, and "Dummy" is Python's record of a QThread that has run.
        if not thread.name.startswith(("kernel", "Dummy")):
            thread.join(10)
            assert not thread.is_alive()
