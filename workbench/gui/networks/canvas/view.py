"""The canvas as a picture: it follows the desk, and paints."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QApplication

from workbench.core.networks.editing.arcs import CycleError
from workbench.core.networks.editing.strength import arc_strengths
from workbench.core.networks.evidence import Do, ImpossibleEvidence
from workbench.core.networks.model import Network
from workbench.gui.networks.beliefs import meaning
from workbench.gui.networks.canvas import cards
from workbench.gui.networks.canvas.diagram import Diagram, Hit
from workbench.gui.networks.canvas.drawing import Drawing, paint_arrow, paint_ring
from workbench.gui.networks.canvas.options import Options
from workbench.gui.networks.canvas.pictures import Pictures
from workbench.gui.networks.canvas.viewport import Viewport
from workbench.gui.networks.desk import Desk
from workbench.gui.networks.highlight import Arc, Highlight
from workbench.gui.shell.theme import theme

GRID = 20
_CROWD = 30
_EASY_ZOOM = 0.6
_CYCLE_MILLISECONDS = 5000
_FIRST_STEPS = "Double-click anywhere to add a node"
_NEXT_STEPS = "Then drag from a node's edge to draw an arc, and click a state to observe it."


class NetworkView(Viewport):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self.options = Options.remembered(desk.bench.preferences)
        self.hover: Hit | None = None
        self._dragged: Network | None = None
        self._cycle: Highlight | None = None
        self._diagram = Diagram(Network(), True)
        self._drawing: Drawing | None = None
        self._pictures = Pictures()
        self._strengths: Mapping[Arc, float] = {}
        self._weighed: list[object] = []
        self._key: str | None = None
        self._views: dict[str | None, tuple[float, QPointF]] = {}
        self._previewed: set[str] | None = None
        self._cycle_timer = QTimer(self, singleShot=True, interval=_CYCLE_MILLISECONDS)
        self._cycle_timer.timeout.connect(lambda: self.show_cycle(None))
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        desk.changed.connect(self._follow_item)
        desk.overlay_changed.connect(self._follow_overlay)
        desk.beliefs.changed.connect(self.redraw)
        desk.selection_changed.connect(self.update)
        theme.changed.connect(self.update)

    @property
    def diagram(self) -> Diagram:
        preview = self.desk.preview
        network = preview.network if preview else self._dragged or self.desk.network
        bars = self.options.bars and (preview is None or preview.beliefs is not None)
        if self._diagram.network is not network or self._diagram.bars != bars:
            self._diagram = Diagram(network, bars)
        return self._diagram

    @property
    def drawing(self) -> Drawing:
        if self._drawing is None:
            desk, beliefs = self.desk, self.desk.beliefs
            self._drawing = Drawing(self.diagram, self.options, self._highlight(), warnings=False)
            if desk.preview:
                self._drawing = replace(self._drawing, beliefs=desk.preview.beliefs)
            else:
                self._drawing = replace(
                    self._drawing,
                    evidence=desk.evidence,
                    beliefs=beliefs.found,
                    prior=beliefs.prior,
                    overdue=beliefs.overdue,
                    strengths=self._strengths if self.options.strengths else {},
                    warnings=True,
                )
        return self._drawing

    def _highlight(self) -> Highlight:
        problem = self.desk.beliefs.problem
        conflict = problem.conflict if isinstance(problem, ImpossibleEvidence) and not self.desk.preview else ()
        return self._cycle or self.desk.highlight or Highlight(dict.fromkeys(conflict, "error"))

    def redraw(self) -> None:
        self._drawing = None
        self.update()

    def toggle(self, option: str) -> None:
        self.options = self.options.toggled(option, self.desk.bench.preferences)
        self._weigh_arcs()
        self.redraw()

    def fit_all(self) -> None:
        self.fit(self.diagram.bounds)

    @property
    def all_in_view(self) -> bool:
        return self.region.contains(self.diagram.bounds)

    @contextmanager
    def keeping_in_view(self) -> Iterator[None]:
        """Open or close panels within this. If the whole network is in view before, it will be afterwards."""
        whole = self.all_in_view
        yield
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        if whole:
            self.bring_into_view(self.diagram.bounds)
            if not self.all_in_view:
                self.fit_all()

    def show_node(self, name: str) -> None:
        if not self.all_in_view or self.zoom < _EASY_ZOOM:
            self.centre_on(self.diagram.node_rect(name).center(), max(self.zoom, 0.9))

    def show_dragged(self, network: Network | None) -> None:
        """The network as it would be if the drag ended here."""
        self._dragged = network
        self.redraw()

    def show_cycle(self, refusal: CycleError | None) -> None:
        if refusal is None and self._cycle is None:
            return
        self._cycle = None
        if refusal:
            cycle = refusal.cycle
            arcs = zip(cycle, (*cycle[1:], cycle[0]), strict=True)
            self._cycle = Highlight(dict.fromkeys(cycle, "error"), dict.fromkeys(arcs, "error"))
            self._cycle_timer.start()
        self.redraw()

    def snapped(self, point: QPointF) -> tuple[float, float]:
        step = GRID if self.options.snap else 1
        return float(round(point.x() / step) * step), float(round(point.y() / step) * step)

    def _follow_item(self) -> None:
        self._dragged = self._cycle = None
        if self.hover and not self._still_there(self.hover):
            self.hover = None
        if self.desk.key != self._key:
            self._views[self._key] = self.zoom, self.origin
            self._key, self._previewed = self.desk.key, None
            if self._key in self._views:
                self.look(*self._views[self._key])
            else:
                self.fit_all()
        self._weigh_arcs()
        self.redraw()

    def _still_there(self, hit: Hit) -> bool:
        network = self.diagram.network
        if hit.part == "note":
            return hit.place < len(network.notes)
        return hit.node in network.index and hit.place < len(network.states(hit.node))

    def _follow_overlay(self) -> None:
        previewed = set(self.desk.preview.network.index) if self.desk.preview else None
        if previewed != self._previewed:
            self._previewed, self.hover = previewed, None
            self.fit_all()
        self.redraw()

    def _weigh_arcs(self) -> None:
        network = self.desk.network
        if self.options.strengths and (now := meaning(network)) != self._weighed:
            self._weighed = now
            self.desk.bench.jobs.start(
                "Weighing the arcs",
                lambda progress: arc_strengths(network, progress),
                self._take_strengths,
                channel=self,
            )

    def _take_strengths(self, strengths: Mapping[Arc, float]) -> None:
        self._strengths = strengths
        self.redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("base"))
            self._paint_grid(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not len(self.diagram.centres):
                self._paint_first_steps(painter)
            painter.setTransform(self.transform)
            if not self.desk.preview:
                self._paint_selected_boxes(painter)
            self._pictures.begin_frame(painter, self.zoom)
            self.drawing.paint(painter, self.region, self.zoom, self._pictures)
            self._paint_selected_arcs(painter)
            self.paint_over(painter)
        if self._pictures.stretched_some:
            QTimer.singleShot(1, self, self.update)

    def paint_over(self, painter: QPainter) -> None:
        """For what the pointer is doing."""

    def _paint_grid(self, painter: QPainter) -> None:
        step = GRID * self.zoom
        if not self.options.snap or step < 8:
            return
        painter.setPen(QPen(theme.colour("border"), 1.5))
        dots = QPolygonF([QPointF(place * step, 0) for place in range(math.ceil(self.width() / step))])
        dots.translate(self.origin.x() % step, self.origin.y() % step)
        for _ in range(math.ceil(self.height() / step)):
            painter.drawPoints(dots)
            dots.translate(0, step)

    def _paint_first_steps(self, painter: QPainter) -> None:
        painter.setPen(theme.colour("muted"))
        for text, pixels, down in ((_FIRST_STEPS, 19, -18), (_NEXT_STEPS, 13, 16)):
            painter.setFont(cards.font(round(pixels * theme.scale), text == _FIRST_STEPS))
            painter.drawText(QRectF(self.rect()).translated(0, down), Qt.AlignmentFlag.AlignCenter, text)

    def _paint_selected_arcs(self, painter: QPainter) -> None:
        """In a crowd of arcs, those of the selected node stand out too."""
        if (
            (node := self.desk.node)
            and len(self.diagram.arcs) > _CROWD
            and not (self.drawing.strengths or self.desk.highlight)
        ):
            for place, arc in enumerate(self.diagram.arcs):
                if node.name in arc and not isinstance(self.desk.evidence.get(arc[1]), Do):
                    paint_arrow(
                        painter, self.diagram.arrow(place), theme.colour("text"), 1.3 / min(self.zoom, 1), self.zoom
                    )
        for arc in self.desk.selection.arcs:
            if arrow := self.drawing.arrow(arc):
                paint_arrow(painter, arrow, theme.colour("accent"), max(2.6, 2 / self.zoom), self.zoom)

    def _paint_selected_boxes(self, painter: QPainter) -> None:
        selection, diagram, region = self.desk.selection, self.diagram, self.region
        for box in (*map(diagram.node_rect, selection.nodes), *map(diagram.note_rect, selection.notes)):
            if box.intersects(region):
                paint_ring(painter, box, theme.colour("accent"), self.zoom, 2.5)
