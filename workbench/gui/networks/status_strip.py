"""The line under the canvas: how the beliefs stand, what can be done about it, and the zoom."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QFrame

from workbench.core.networks.evidence import Do, ImpossibleEvidence, describe_all
from workbench.core.networks.inference.beliefs import Beliefs
from workbench.core.networks.inference.engine import TooDense
from workbench.core.networks.inference.wording import from_log
from workbench.core.wording import count, listing, number
from workbench.gui.networks.canvas.canvas import Canvas
from workbench.gui.networks.canvas.cards import LEAST_ZOOM_FOR_BARS
from workbench.gui.shell.widgets import FittedLabel, button, caption, icon_button, label, row, set_look


@dataclass(frozen=True)
class Standing:
    text: str
    look: str = ""
    remedy: str = ""
    act: Callable[[], object] = lambda: None


class StatusStrip(QFrame):
    """Its height never changes, so that the canvas keeps still under the pointer."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas, self._desk = canvas, canvas.desk
        self._standing, self._far = Standing(""), False
        self._text = FittedLabel()
        self._text.setAccessibleName("State of the beliefs")
        self._remedy = button("", "", lambda: self._standing.act())
        self._zoom = label(look="muted")
        self._zoom.setMinimumWidth(self.fontMetrics().horizontalAdvance("300% "))
        layout = row(
            self._text,
            self._remedy,
            icon_button("minus", "Zoom out (−)", lambda: canvas.zoom_to(canvas.zoom / 1.25)),
            self._zoom,
            icon_button("plus", "Zoom in (+)", lambda: canvas.zoom_to(canvas.zoom * 1.25)),
            icon_button("fit-to-screen-outline", "Fit the network (F)", canvas.fit_all),
            spacing=4,
        )
        layout.setContentsMargins(8, 1, 2, 1)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setFixedHeight(self._remedy.sizeHint().height() + 4)
        for signal in (self._desk.changed, self._desk.overlay_changed, self._desk.beliefs.changed):
            signal.connect(self._refresh)
        canvas.moved.connect(self._follow_zoom)
        self._zoom.setText("100%")
        self._refresh()

    def _follow_zoom(self) -> None:
        self._zoom.setText(f"{self._canvas.zoom:.0%}")
        if self._far != (far := self._canvas.zoom < LEAST_ZOOM_FOR_BARS):
            self._far = far
            self._refresh()

    def _refresh(self) -> None:
        self._standing = standing = self._judge()
        self._text.show_text(standing.text)
        self._remedy.setText(caption(standing.remedy))
        self._remedy.setAccessibleName(standing.remedy)
        self._remedy.setVisible(bool(standing.remedy))
        set_look(self, standing.look)

    def _judge(self) -> Standing:
        desk, beliefs = self._desk, self._desk.beliefs
        if desk.preview:
            return Standing(desk.preview.caption, "info", "Back to the network", lambda: desk.set_preview(None))
        if (
            isinstance(problem := beliefs.problem, ImpossibleEvidence)
            and problem.conflict.keys() <= desk.evidence.keys()
        ):
            newest = [name for name in desk.evidence if name in problem.conflict][-1]
            remedy = f"Withdraw {desk.network.shown_name(newest)[:24]}"
            return Standing(problem.as_shown(desk.network), "failure", remedy, lambda: desk.set_finding(newest, None))
        if isinstance(problem, TooDense):
            return Standing(str(problem), "caution", "Estimate by sampling", beliefs.allow_sampling)
        if problem:
            return Standing(str(problem), "caution", "Try again", beliefs.update)
        if beliefs.overdue:
            return Standing("Updating the beliefs…")
        if desk.highlight and desk.highlight.caption:
            return Standing(desk.highlight.caption, "info", "Clear", lambda: desk.set_highlight(None))
        return self._judge_beliefs(beliefs.found) if beliefs.found and desk.network.nodes else Standing("")

    def _judge_beliefs(self, found: Beliefs) -> Standing:
        desk, network = self._desk, self._desk.network
        if drafts := [node.name for node in network.nodes if node.is_draft]:
            stale = "Grey beliefs are stale: rows" if found.stale else "Rows"
            text = f"{stale} of {listing(map(network.shown_name, drafts), 3)} do not sum to 1.  {self._summary(found)}"
            return Standing(text, "caution", "Show", lambda: self._go_to(drafts))
        if found.errors is not None:
            worst = max(float(errors.max()) for errors in found.errors.values())
            text = f"Approximate: sampled, with standard errors up to {number(worst, 2)}.  {self._summary(found)}"
            return Standing(text, "caution")
        if unfilled := [node.name for node in network.nodes if node.unfilled]:
            text = f"{self._summary(found)}  Not filled in yet: {listing(map(network.shown_name, unfilled), 3)}."
            return Standing(text, "", "Next unfilled table", lambda: self._go_to(unfilled))
        if not desk.evidence:
            advice = "Zoom in, or find a node with Ctrl+F." if self._far else "Click a state to observe it."
            return Standing(f"{self._summary(found)}  {advice}")
        return Standing(self._summary(found), "", "Clear evidence", lambda: desk.set_evidence({}, "Clear the evidence"))

    def _summary(self, found: Beliefs) -> str:
        evidence, network = self._desk.evidence, self._desk.network
        if not evidence:
            return f"{count(len(network.nodes), 'node')}, {count(len(network.arcs), 'arc')}."
        findings = listing(describe_all(network, evidence), 4)
        if all(isinstance(finding, Do) for finding in evidence.values()):
            return f"Under {findings}."
        sign = "=" if found.errors is None else "≈"
        stale = " (stale)" if found.evidence_stale else ""
        return f"P(evidence) {sign} {from_log(found.log_evidence)}{stale}, for {findings}."

    def _go_to(self, names: list[str]) -> None:
        chosen = self._desk.node
        name = names[(names.index(chosen.name) + 1) % len(names)] if chosen and chosen.name in names else names[0]
        self._desk.select([name])
        self._canvas.bring_into_view(self._canvas.diagram.node_rect(name))
        self._canvas.table_wanted.emit()
