"""The real window, in a process of its own, as it changes how Python collects garbage and switches threads."""

import json
import os
import subprocess
import sys
import tempfile

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from workbench.gui.shell.launch import set_up
from workbench.gui.shell.window import MainWindow


def in_a_window(work, *arguments):
    """What `work(window, *arguments)` returns. All of it passes as JSON."""
    code = f"import {__name__} as w, {work.__module__} as m; w.print_answer(m.{work.__name__}, *{arguments!r})"
    with tempfile.TemporaryDirectory() as folder:
        settings = os.environ | dict.fromkeys(["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"], folder)
        settings["QT_LOGGING_RULES"] = "default.warning=false"  # The offscreen platform warns at each dock.
        return json.loads(subprocess.check_output([sys.executable, "-c", code], env=settings))


def print_answer(work, *arguments):
    set_up(QApplication([]))
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    print(json.dumps(work(window, *arguments)), flush=True)
    os._exit(0)


def settle(window):
    for _ in range(3):  # A job may follow from the last.
        while True:
            QTimer.singleShot(5, (loop := QEventLoop()).quit)
            loop.exec()
            if not window.bench.jobs.busy():
                break
