"""Each view of Data, Train and Evaluate in the real window, at a usual size and at ten times that."""

import math
import time
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer

import workbench as wb
from tests.benchmarks.bench_growth import USUAL_ROWS, overlapping_classes
from tests.benchmarks.harness import Row, duration
from tests.benchmarks.windows import in_a_window, settle
from workbench.core.project.table_item import TableItem
from workbench.gui.training.session import Order

TRAINED = {
    wb.Perceptron: ["Along w", "Events", "Row", "State"],
    wb.GaussianBayes: ["Decision"],
    wb.NearestNeighbours: [],
    wb.Parzen: [],
    wb.KMeans: ["Clusters", "Choose k", "Restarts"],
    wb.GaussianMixture: ["Clusters", "Choose k", "Restarts"],
    wb.Agglomerative: ["Clusters"],
    wb.FeatureSelector: ["Subset"],
}
"""With the views that lie behind a tab. The others are drawn as the run ends."""


def _command(window, text):
    return partial(window.perform, text)


def _panels(workspace, titles):
    for title in titles:
        yield title, partial(workspace.panel_wanted.emit, title, True)


def _data(window, table):
    window.show_workspace("Data")
    yield "a new table", lambda: window.bench.add(TableItem(name=table.name, table=table), "Generate")
    for text in ("Scatter matrix", "Heat map", "Overview", "Find a good view"):
        yield text, _command(window, text)
    select = window.workspace("Data").desk.select
    yield "select half the rows", lambda: select(lambda: np.arange(0, len(table.frame), 2))
    select(lambda: np.array([7]))


def _run(window, method):
    window.workspace("Train").session.draft(Order(method, method()))
    settle(window)
    window.perform("Run to the end")


def _train(window, table):
    window.show_workspace("Train")
    workspace = window.workspace("Train")
    for method, titles in TRAINED.items():
        yield f"{method.title}, run and draw", partial(_run, window, method)
        assert workspace.session.player.frame.state.finished
        for title, show in _panels(workspace, titles):
            yield f"{method.title}, {title}", show
        for title in ("This step", "Diagnosis"):
            workspace.panel_wanted.emit(title, True)


def _evaluate(window, table):
    window.show_workspace("Evaluate")
    yield "Compare all", _command(window, "Compare all")
    yield from _panels(window.workspace("Evaluate"), ["Precision", "Calibration", "Reject", "Rates", "Folds", "ROC"])
    yield "Learning curve", _command(window, "Learning curve")


def _timed(window, act):
    """Until every job has ended, and the longest time for which the window did not answer."""
    settle(window)
    beats, heart = [time.perf_counter()], QTimer(interval=2)
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()
    act()
    settle(window)
    heart.stop()
    return beats[-1] - beats[0], np.diff(beats).max()


def times(window, sizes):
    return [
        {
            f"{place}: {work}": _timed(window, act)
            for place, steps in {"Data": _data, "Train": _train, "Evaluate": _evaluate}.items()
            for work, act in steps(window, table)
        }
        for table in map(overlapping_classes, sizes)
    ]


def rows():
    _, usual, large = in_a_window(times, [200, USUAL_ROWS, 10 * USUAL_ROWS])
    for work, (seconds, pause) in large.items():
        yield Row(work, "", math.nan, seconds, remark=f"10k rows: {duration(usual[work][0])}. Pause {duration(pause)}")
