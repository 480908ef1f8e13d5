import gc

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings, Qt
from PySide6.QtWidgets import QApplication

from tests.gui.user import User
from workbench.gui.shell.launch import set_up
from workbench.gui.shell.theme import theme
from workbench.gui.shell.window import MainWindow


@pytest.fixture(scope="session")
def application(qapp, tmp_path_factory):
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path_factory.mktemp("settings")))
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    set_up(qapp)
    return qapp


@pytest.fixture
def user(application, qtbot):
    """Someone in front of a fresh window of 1280 × 720."""
    QSettings().clear()
    if theme.name != "light" or theme.large_type:
        theme.set_large_type(False)
        theme.apply("light")
    window = MainWindow()
    window.resize(1280, 720)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    yield User(window, qtbot)
    window.close_without_asking()
    qtbot.waitUntil(window.isHidden)
    assert not window.bench.jobs.busy()
    QApplication.clipboard().clear()  # With no display, Qt crashes at exit on what Python has put there.
    window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)
