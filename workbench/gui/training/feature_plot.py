"""One run in feature space, with what can be clicked and dragged there."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu

from workbench.core.arrays import Floats
from workbench.core.data.selection import rows_inside
from workbench.core.decisions.decider import Decider
from workbench.core.inspection.handles import boundary_mover, with_centre_at
from workbench.core.progress import Progress
from workbench.core.stepping.breakpoints import RowChanges, RowUpdates
from workbench.core.stepping.change import Change
from workbench.core.stepping.parameters import Hyperplanes
from workbench.core.wording import count, number
from workbench.gui.plots.plot import Drag, Plot, Point
from workbench.gui.plots.selecting import held_mode, outline_drag, select, select_row
from workbench.gui.plots.shapes import xy
from workbench.gui.plots.viewport import Extent
from workbench.gui.shell.theme import icon
from workbench.gui.shell.widgets import column, label
from workbench.gui.training.clustering.scale import goes_by_distance
from workbench.gui.training.scene import Lens, Scene, compose
from workbench.gui.training.session import Rival, Session, Subject
from workbench.gui.training.standing import standing_text
from workbench.gui.training.view import RunView, Task

_CENTRE_REACH, _BOUNDARY_REACH = 11, 6


class FeaturePlot(RunView):
    """The current run or, side by side with it, a rival, which can only be looked at."""

    title = "Feature space"
    doing = "Drawing the model"
    drawn = Signal()

    def __init__(self, session: Session, lens: Callable[[], Lens], rival: int | None = None) -> None:
        super().__init__(session)
        self._lens, self._rival = lens, rival
        self.scene: Scene | None = None
        self.take_click: Callable[[Point], object] | None = None
        """While it is set, clicks go there and nothing can be dragged."""
        self._home: Extent | None = None
        self._to_scale = True
        self.heading = label(look="heading", wrap=True)
        self.heading.setMinimumWidth(1)
        self.heading.hide()
        self.plot = Plot(self.title if rival is None else "Compared run")
        self.plot.viewport_changed.connect(self.refresh)
        self.plot.describe = self._describe
        if rival is None:
            self.plot.grab_at, self.plot.extend_menu = self._grab_at, self._extend_menu
            self.plot.clicked.connect(lambda point: (self.take_click or self._select)(point))
        self.setLayout(column(self.heading, self.plot, spacing=2))

    def task(self, subject: Subject) -> Task:
        lens, view, home = self._lens()._replace(to_scale=self._to_scale), self.plot.view, self._home
        rivals = subject.rivals[self._rival :][:1] if self._rival is not None else ()
        name, headed = rivals[0].name if rivals else subject.name, bool(subject.rivals) and not lens.overlay

        def work(progress: Progress) -> tuple[Scene, str, bool]:
            scene = compose(_seen_from(subject, *rivals, progress=progress), lens, view, home, progress)
            return scene, f"{name}\n{standing_text(scene.frame)}" if headed else name, scene.home != home

        return work

    def present(self, result: tuple[Scene, str, bool]) -> None:
        scene, heading, wants_new_home = result
        self.scene = scene
        self.heading.setText(heading)
        # A scene that only kept the home it was given must not bring it back, or two jobs would swap homes for ever.
        if wants_new_home and scene.home != self._home:
            self._home = scene.home
            self.plot.set_home(scene.home)
        self.plot.set_labels(*scene.labels)
        self.plot.set_ticks(*({} if axis.kind == "spread" else None for axis in scene.plane.axes))
        self.plot.draw(scene.shapes)
        self.drawn.emit()

    def present_hint(self, text: str) -> None:
        self.scene = None
        self.plot.show_message(self.session.trouble or text)
        self.drawn.emit()

    def _row_at(self, point: Point) -> int | None:
        return self.scene.cloud.row_at(point) if self.scene else None

    def _describe(self, point: Point) -> str:
        scene, row = self.scene, self._row_at(point)
        if scene is None:
            return ""
        data, lines = scene.frame.data, []
        if (centre := self._centre_at(scene, point)) is not None:
            point, lines = tuple(scene.centres[centre]), [f"Centre of {scene.names[centre]}. Drag it to fork the run."]
        elif row is not None:
            point, verdict = tuple(scene.plane.project(data.encoded[row])), scene.verdicts[row]
            lines = [f"Row {data.row_number(row):,}" + (f" · {scene.names[data.y[row]]}" if len(data.y) else "")]
            if verdict >= 0:
                lines.append(f"Taken for {scene.names[verdict]}" if len(data.y) else f"In {scene.names[verdict]}")
        elif self._on_boundary(scene, point):
            lines = ["Drag the boundary to fork the run: by its middle to slide it, near an end to turn it."]
        return "\n".join(
            [*lines, *(f"{name}: {number(value)}" for name, value in zip(scene.labels, point, strict=True))]
        )

    def _select(self, point: Point) -> None:
        row, session = self._row_at(point), self.session
        if self.scene and session.table_id:
            frame, place = self.scene.frame, self.scene.plane.lift(np.array(point))
            decides = isinstance(frame.state.parameters, Decider)
            session.probe = (session.probed_space(frame), place) if decides and row is None else None
            select_row(
                session.bench, session.table_id, None if row is None else self.scene.frame.data.row_number(row) - 1
            )
            if decides or row is not None:
                session.panel_wanted.emit("Decision" if decides else "Row")

    def _show_history(self, point: Point) -> None:
        self._select(point)
        self.session.panel_wanted.emit("Row")

    def _select_inside(self, scene: Scene, outline: Floats) -> None:
        data = scene.frame.data
        if table_id := self.session.table_id:
            select(
                self.session.bench,
                table_id,
                lambda: data.table_rows(rows_inside(*scene.plane.coordinates(data), outline)),
            )

    def _toggle_scale(self) -> None:
        self._to_scale = not self._to_scale
        self.refresh()

    def _extend_menu(self, menu: QMenu, point: Point) -> None:
        session, row = self.session, self._row_at(point)
        if self.scene and goes_by_distance(self.scene.frame, self.scene.plane):
            scale = menu.addAction("Draw distances to scale", self._toggle_scale)
            scale.setCheckable(True)
            scale.setChecked(self._to_scale)
        if self.scene and row is not None:
            data = self.scene.frame.data
            table_row, name = int(data.table_rows([row])[0]), f"row {data.row_number(row):,}"
            stops = {f"Break when {name} changes {'class' if len(data.y) else 'cluster'}": RowChanges(table_row)}
            causes = {f"Break when {name} causes an update": RowUpdates(table_row)} if len(data.y) else {}
            for text, breakpoint in {**causes, **stops}.items():
                menu.addAction(icon("record-circle", "error"), text, partial(session.add_breakpoint, breakpoint))
            menu.addAction(icon("history"), f"Show the history of {name}", partial(self._show_history, point))
            menu.addAction(
                icon("source-branch"), f"Fork without {name}", partial(session.fork, Change(removed=[table_row]))
            )
        selected = session.bench.selected_rows(session.table_id)
        if selected is not None and len(selected) > 1:
            text = f"Fork without the {count(len(selected), 'selected row')}"
            menu.addAction(icon("source-branch"), text, lambda: session.fork(Change(removed=selected.tolist())))

    def _grab_at(self, point: Point) -> Drag | None:
        scene = None if self.take_click else self.scene
        if scene and held_mode() != "replace":
            return outline_drag(self.plot, point, partial(self._select_inside, scene), lasso=True)
        change_for = scene and self._change_by_dragging(scene, point)
        if not scene or not change_for:
            return None
        gesture = object()

        def fork(place: Point) -> None:
            self.session.fork(change_for(place), gesture, scene.frame.step)

        return Drag(fork, fork)

    def _change_by_dragging(self, scene: Scene, point: Point) -> Callable[[Point], Change] | None:
        data, model, plane = scene.frame.data, scene.frame.state.parameters, scene.plane
        if (centre := self._centre_at(scene, point)) is not None:
            return lambda place: Change(parameters=with_centre_at(model, centre, place, plane, data.preparation))
        if isinstance(model, Hyperplanes) and self._on_boundary(scene, point):
            mover = boundary_mover(model, point, self._pivot(scene, point), plane, data.preparation)
            return lambda place: Change(parameters=mover(place))
        # In a dense cloud every press is on some point, and should pan.
        if (row := self._row_at(point)) is not None and scene.cloud.has_markers:
            table_row = int(data.table_rows([row])[0])
            return lambda place: Change(moved={table_row: plane.dragged(data.encoded[row], place).tolist()})
        return None

    def _centre_at(self, scene: Scene, point: Point) -> int | None:
        distances = self.plot.view.pixels_between(*xy(scene.centres), point)
        return int(distances.argmin()) if (distances < _CENTRE_REACH).any() else None

    def _on_boundary(self, scene: Scene, point: Point) -> bool:
        """A marker that lies on the boundary goes first."""
        covered = scene.cloud.has_markers and self._row_at(point) is not None
        near = (self.plot.view.pixels_between(*xy(scene.boundary), point) < _BOUNDARY_REACH).any()
        return isinstance(scene.frame.state.parameters, Hyperplanes) and bool(near) and not covered

    def _pivot(self, scene: Scene, point: Point) -> Point | None:
        """The far end of a single straight boundary that is grabbed near its other end."""
        model, ends = scene.frame.state.parameters, scene.boundary[:, 0]
        if not isinstance(model, Hyperplanes) or len(model.weights) > 1:
            return None
        distances = self.plot.view.pixels_between(*xy(ends), point)
        far = tuple(ends[distances.argmax()])
        return far if distances.max() > 0.7 * np.max(self.plot.view.pixels_between(*xy(ends), far)) else None


def _seen_from(subject: Subject, rival: Rival | None = None, *, progress: Progress) -> Subject:
    if rival is None:
        return subject
    return replace(subject, frame=rival.beside(subject.frame, progress), evidence=None, probe=None)
