"""The centre of the workspace: the figures that matter, over the plot in which the classes are dragged."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QLabel, QSizePolicy, QStackedWidget, QWidget

from workbench.core.arrays import Floats
from workbench.core.theory import words
from workbench.core.theory.edits import STARTS
from workbench.core.theory.problem import DecisionProblem
from workbench.gui.decisions.desk import Desk
from workbench.gui.decisions.gestures import main_grip
from workbench.gui.decisions.line_chart import line_chart, line_home
from workbench.gui.decisions.plane_chart import SHADINGS, plane_chart, plane_home, squared
from workbench.gui.decisions.scene import Chart, Scene
from workbench.gui.decisions.views import ScenePlot
from workbench.gui.plots.plot import Point
from workbench.gui.plots.viewport import Extent, Viewport
from workbench.gui.shell.widgets import (
    STRETCH,
    FittedLabel,
    button,
    column,
    combo_box,
    hint,
    holder,
    label,
    on_screen,
    row,
    set_look,
    tip,
)

START_ICONS = dict(zip(STARTS, ("chart-bell-curve", "set-center", "chart-bar"), strict=True))
_MEANINGS = {
    "Bayes error": "The least probability of error that any rule can have, if it always names a class",
    "Error": "The probability that the rule in force names a wrong class",
    "Excess error": "The error of the rule in force, less the Bayes error",
    "Undecided": "The probability of an action that is no class, such as rejecting",
    "Bayes risk": "The least mean loss that any rule can have",
    "Risk": "The mean loss of the rule in force",
    "Excess risk": "The risk of the rule in force, less the Bayes risk",
}


def main_chart(scene: Scene, view: Viewport) -> Chart:
    return (plane_chart if scene.is_plane else line_chart)(scene, view)


def home_of(problem: DecisionProblem, view: Viewport, weighted: bool = True) -> Extent:
    scene = Scene(problem, view.extent, weighted=weighted)
    return squared(plane_home(problem), view) if scene.is_plane else line_home(scene, view)


class MainPlot(ScenePlot):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Classes and regions", "", lambda scene: main_chart(scene, self.view), main_grip)
        desk.window = lambda: self.view.extent
        self._framed: tuple[str | None, Extent] | None = None

    def task(self, scene: Scene) -> Callable[[], Chart] | None:
        return partial(main_chart, scene, self.view) if on_screen(self) else None

    def place_at(self, scene: Scene, point: Point) -> Floats:
        return np.array(point) if scene.is_plane else super().place_at(scene, point)

    def follow_problem(self) -> None:
        """The view stays put, so that an edit is seen as one, until the classes leave it or shrink to a corner."""
        super().follow_problem()
        problem, key = self.desk.problem, self.desk.key
        if problem is None or self.desk.dragging:
            return
        home = home_of(problem, self.view, self.desk.weighted)
        needed = plane_home(problem) if problem.population.dimensions == 2 else home
        if self._framed is None or self._framed[0] != key or not _suits(self._framed[1], needed, home):
            self._framed = key, home
            self.set_home(home, keep_zoom=True)

    def fit_home(self) -> None:
        if problem := self.desk.problem:
            self._home = home_of(problem, self.view, self.desk.weighted)
            self._framed = self.desk.key, self._home
        super().fit_home()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        QTimer.singleShot(0, self, self._reframe)

    def present(self, found: Chart) -> None:
        first = not self.shapes or found.labels != self.labels
        super().present(found)
        if first:  # The legend and the axes' labels take their room only now.
            QTimer.singleShot(0, self, self._reframe)

    def _reframe(self) -> None:
        self._framed = None
        self.follow_problem()


def _suits(shown: Extent, needed: Extent, home: Extent) -> bool:
    old, inner, new = (np.reshape(extent, (2, 2)) for extent in (shown, needed, home))
    span = np.diff(old)
    return bool((((inner - old) * [-1, 1]) < 0.1 * span).all() and (np.diff(new) > 0.5 * span).all())


class Headline(QWidget):
    """It keeps its height, so that the plot never moves under a drag."""

    def __init__(self, desk: Desk, back_to_bayes: Callable[[], object]) -> None:
        super().__init__()
        self._desk = desk
        self._figures: dict[str, tuple[QWidget, QLabel]] = {name: _tile(name) for name in _MEANINGS}
        self._rule = FittedLabel()
        self._rule.setAccessibleName("Rule in force")
        self._back = button("Back to Bayes", "Drop your threshold, and decide by least risk", back_to_bayes)
        self._shading = combo_box("Shading", "What the colours of the plane show", 14)
        self._shading.addItems(list(SHADINGS))
        self._shading.textActivated.connect(self._shade)
        self._weighted = QCheckBox("× prior")
        self._weighted.setChecked(desk.weighted)
        self._weighted.setToolTip(tip("Draw each class times its prior. Without, the shaded areas are rates of error"))
        self._weighted.toggled.connect(self._weigh)
        tiles = row(*(tile for tile, _ in self._figures.values()), spacing=4)
        line = row(self._rule, self._back, self._shading, self._weighted)
        line.setStretch(0, 1)
        line.addStrut(max(self._back.sizeHint().height(), self._shading.sizeHint().height()))
        self.setLayout(column(tiles, line, spacing=2))
        desk.views.append(self)
        desk.changed.connect(self._follow_problem)

    def task(self, scene: Scene) -> Callable[[], tuple[dict[str, str], str]] | None:
        return (
            (lambda: (words.headline(scene.problem), words.rule_sentence(scene.problem))) if on_screen(self) else None
        )

    def present(self, found: tuple[dict[str, str], str]) -> None:
        figures, sentence = found
        for name, (tile, value) in self._figures.items():
            tile.setVisible(name in figures)
            value.setText(figures.get(name, ""))
            set_look(value, "error" if name.startswith("Excess") and value.text() != "0" else "")
        self._rule.show_text(sentence)

    def _follow_problem(self) -> None:
        if problem := self._desk.problem:
            self._back.setVisible(problem.threshold is not None)
            self._shading.setVisible(problem.population.dimensions == 2)
            self._weighted.setVisible(problem.population.dimensions == 1)

    def _weigh(self, weighted: bool) -> None:
        self._desk.weighted = weighted
        self._desk.redraw()

    def _shade(self, shading: str) -> None:
        self._desk.shading = shading
        self._desk.redraw()


def _tile(name: str) -> tuple[QWidget, QLabel]:
    value = label()
    value.setAccessibleName(name)
    value.setStyleSheet("font-weight: 600")
    value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    layout = column(label(name, "muted"), value, spacing=0)
    layout.setContentsMargins(8, 2, 2, 2)
    tile = holder(layout, "info" if name.startswith("Bayes") else "")
    tile.setToolTip(tip(_MEANINGS[name]))
    tile.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return tile, value


class MainView(QStackedWidget):
    def __init__(
        self,
        desk: Desk,
        start: Callable[[str], object],
        take: Callable[[], object],
        back_to_bayes: Callable[[], object],
    ) -> None:
        super().__init__()
        self.plot = MainPlot(desk)
        starts = [
            button(name, "Start with two classes", partial(start, name), icon_name=icon)
            for name, icon in START_ICONS.items()
        ]
        starts.append(button("From a model…", "Take the classes from a run or a table", take, icon_name="import"))
        for one in starts:
            one.setMinimumHeight(36)
        title = label("Decide with known distributions", "heading")
        title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        invitation = hint(
            "Drag means, priors and losses, and watch the Bayes rule, its error and its ROC curve follow."
        )
        self.addWidget(holder(column(STRETCH, title, invitation, row(STRETCH, *starts, STRETCH), STRETCH)))
        layout = column(Headline(desk, back_to_bayes), self.plot, spacing=2)
        layout.setStretch(1, 1)
        self.addWidget(holder(layout))
        desk.changed.connect(lambda: self.setCurrentIndex(desk.problem is not None))
