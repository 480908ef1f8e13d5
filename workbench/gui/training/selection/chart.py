"""What the plots of a search share. Each is a function from the run and the viewport to a `Chart`."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QMenu

from workbench.core.arrays import Floats, Integers
from workbench.core.selection.columns import column_names
from workbench.core.selection.state import TRAIL, Searching, Turn
from workbench.core.stepping.change import Change
from workbench.core.stepping.frame import Frame
from workbench.gui.plots.plot import Plot, Point
from workbench.gui.plots.shapes import Shape
from workbench.gui.plots.viewport import Extent, Viewport
from workbench.gui.shell.theme import Colour, theme
from workbench.gui.shell.widgets import caption, row
from workbench.gui.training.session import Session, Subject
from workbench.gui.training.view import RunView, Task

Ticks = Mapping[float, str]

_ROW_LINES = 0.78


@dataclass(frozen=True, eq=False)
class Chart:
    shapes: Sequence[Shape]
    home: Extent
    labels: tuple[str, str]
    ticks: tuple[Ticks | None, Ticks | None] = None, None
    describe: Callable[[Point], str] = lambda point: ""
    step_at: Callable[[Point], int | None] = lambda point: None
    """Where a click goes."""
    forks_at: Callable[[Point], Mapping[str, Change]] = lambda point: {}
    """What the menu offers."""

    def draw_on(self, plot: Plot) -> None:
        plot.set_labels(*self.labels)
        plot.set_ticks(*self.ticks)
        plot.set_home(self.home, keep_zoom=True)
        plot.draw(self.shapes)


Drawing = Callable[[Subject, Viewport], Chart | str]
"""It may give a hint instead."""


class ChartView(RunView):
    def __init__(self, session: Session, name: str, drawing: Drawing) -> None:
        super().__init__(session)
        self.drawing, self.plot = drawing, Plot(name)
        self._chart: Chart | None = None
        self._run: object = None
        self.plot.viewport_changed.connect(self.refresh)
        self.plot.clicked.connect(self._go_to)
        self.plot.extend_menu = self._extend_menu
        self.setLayout(row(self.plot))

    def show_drawing(self, name: str, drawing: Drawing) -> None:
        if name != self.plot.accessibleName():
            self.plot.setAccessibleName(name)
            self.session.bench.jobs.drop(self)
            self._run = None
        self.drawing = drawing
        self.refresh()

    def suits(self, frame: Frame) -> bool:
        return isinstance(frame.state, Searching)

    def task(self, subject: Subject) -> Task:
        drawing, view = self.drawing, self.plot.view
        return lambda progress: (subject.frame.run, drawing(subject, view))

    def present(self, result: tuple[object, Chart | str]) -> None:
        run, chart = result
        if isinstance(chart, str):
            self.present_hint(chart)
            return
        self._chart, self.plot.describe = chart, chart.describe
        chart.draw_on(self.plot)
        if run is not self._run:
            self._run = run
            self.plot.fit_home()

    def present_hint(self, text: str) -> None:
        self._chart = None
        self.plot.show_message(text)

    def _go_to(self, point: Point) -> None:
        if self._chart and (step := self._chart.step_at(point)) is not None:
            self.session.player.seek(step)

    def _extend_menu(self, menu: QMenu, point: Point) -> None:
        subject = self.session.subject()
        finished = bool(subject and subject.frame.state.finished)  # Or else a long search would start unasked.
        for text, change in (self._chart.forks_at(point) if self._chart else {}).items():
            menu.addAction(caption(text), partial(self.session.fork, change, to_end=finished, name=text))


def searching(subject: Subject) -> tuple[Searching, list[str]]:
    """The state, and the names of the columns."""
    state: Any = subject.frame.state
    return state, column_names(subject.frame.data.preparation)


def trail_steps(state: Searching) -> Integers:
    return np.arange(state.step + 1 - len(state.trail), state.step + 1)


def turn_at(state: Searching, step: float) -> tuple[int, Turn]:
    """The nearest step of the trail."""
    step = min(max(round(step), state.step + 1 - len(state.trail)), state.step)
    return step, state.trail[step - state.step - 1]


def step_span(subject: Subject) -> tuple[float, float]:
    """Room for the steps to come, so that the picture fills in and does not shift."""
    frame, steps = subject.frame, trail_steps(searching(subject)[0])
    last = max(frame.step, frame.run.end or frame.method.step_limit(frame.data) or 0, steps[0] + 2)
    return steps[0] - 0.5, float(min(last, steps[0] + TRAIL)) + 0.5


def line_height() -> float:
    return 17 * theme.scale


def text_width(letters: int) -> float:
    return 0.45 * line_height() * letters


def short(name: str, letters: int = 22) -> str:
    return name if len(name) <= letters else f"{name[: letters - 1]}…"


def whole_ticks(view: Viewport) -> Ticks | None:
    """Where the axis would otherwise show halves of a step or a feature."""
    left, right = view.extent[:2]
    if (right - left) * 24 > view.width:
        return None
    return {value: f"{value:,}" for value in range(max(0, math.ceil(left)), math.floor(right) + 1)}


def rows_with_room(view: Viewport) -> int:
    """How many rows can each have a name."""
    return max(3, int(view.height / (_ROW_LINES * line_height())))


def row_ticks(names: Sequence[str], view: Viewport) -> Ticks:
    """Row i stands at −i. As many names as there is room for."""
    bottom, top = view.extent[2:]
    every = max(1, math.ceil((top - bottom) / rows_with_room(view) - 0.1))
    return {-place: short(names[place]) for place in range(0, len(names), every)}


def tinted(strengths: Floats, choices: Integers, colours: Sequence[Colour]) -> np.ndarray:
    """Pixels of the chosen colours, as opaque as their strengths."""
    palette = np.array([theme.colour(colour).toTuple() for colour in colours], np.uint8)
    pixels = palette[choices]
    pixels[..., 3] = 255 * strengths
    return np.ascontiguousarray(pixels)
