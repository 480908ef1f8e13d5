"""The Questions panel: pick a question in plain words, and its answer follows every edit and every finding."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QRectF, QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QHideEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from workbench.core.errors import InputError
from workbench.core.networks.evidence import ImpossibleEvidence, known_nodes
from workbench.core.wording import listing
from workbench.gui.networks.beliefs import meaning
from workbench.gui.networks.canvas.canvas import Canvas
from workbench.gui.networks.highlight import Highlight
from workbench.gui.networks.questions.answer import Answer, Asked, Row
from workbench.gui.networks.questions.catalogue import EXPLAIN, QUESTIONS, Question
from workbench.gui.networks.questions.chart import Chart
from workbench.gui.networks.questions.form import Form
from workbench.gui.shell.figures import ask_to_export_figure
from workbench.gui.shell.theme import theme
from workbench.gui.shell.widgets import STRETCH, button, column, combo_box, icon_button, label, row, tip

_PATIENCE_MILLISECONDS = 250
_PICTURE_WIDTH = 560
_MOST_PICTURED_ROWS = 200


class QuestionsPanel(QWidget):
    def __init__(self, canvas: Canvas, explain: Callable[[str], object]) -> None:
        super().__init__()
        self._canvas, self._desk = canvas, canvas.desk
        self._asked: tuple[Question, Asked] | None = None
        self._answer = Answer("")
        self._lit: Highlight | None = None
        self._questions = combo_box("Question", "What to ask of the network, given the evidence")
        for place, question in enumerate(QUESTIONS):
            self._questions.addItem(question.words)
            self._questions.setItemData(place, tip(question.term), Qt.ItemDataRole.ToolTipRole)
        self._form, self._chart = Form(self._desk), Chart()
        self._term, self._headline, self._note = (
            label(look="muted"),
            label(look="heading", wrap=True),
            label("", "muted", True),
        )
        for text in (self._term, self._headline, self._note):
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._explain = button(
            "Step through it",
            "Work this answer out under the debugger",
            lambda: explain(self._form.target),
            "primary",
            "play",
        )
        self._again = button("Ask again", "Work the answer out again", self._ask_again)
        self._tools = (
            icon_button(
                "content-copy", "Copy the answer", lambda: QApplication.clipboard().setText(self._chart.as_text())
            ),
            icon_button("image-outline", "Export the answer as a picture…", self._export),
        )
        foot = row(self._term, *self._tools, spacing=0)
        foot.setStretch(0, 1)
        parts = self._questions, self._form, self._headline, self._note, self._explain, self._again, self._chart
        layout = column(*parts, STRETCH, foot, margin=6)
        layout.setStretchFactor(self._chart, 1000)
        self.setLayout(layout)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MILLISECONDS)
        self._patience.timeout.connect(lambda: self._show(Answer("Working…")))
        self._questions.currentIndexChanged.connect(self._refresh)
        self._chart.chosen.connect(self._point_at)
        for signal in (self._desk.changed, self._form.changed, self._desk.bench.commands_changed):
            signal.connect(self._refresh)

    @property
    def question(self) -> Question:
        return QUESTIONS[self._questions.currentIndex()]

    def ask(self, question: Question) -> None:
        """About the nodes that are selected on the canvas, if any are."""
        with QSignalBlocker(self._questions), QSignalBlocker(self._form):
            self._questions.setCurrentIndex(QUESTIONS.index(question))
            self._form.follow_network()
            self._form.take_selection(but=() if question.graph_only else known_nodes(self._desk.evidence))
        self._ask_again()

    def showEvent(self, event: QShowEvent) -> None:
        self._ask_again()
        self._desk.bench.commands_changed.emit()

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()
        self._light(None)
        self._desk.bench.commands_changed.emit()

    def _ask_again(self) -> None:
        self._asked = None
        self._refresh()

    def _stop(self) -> None:
        self._patience.stop()
        self._desk.bench.jobs.drop(self)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        desk, form, question = self._desk, self._form, self.question
        form.follow_network()
        self._term.setText(question.term)
        usable = bool(desk.network.nodes) and not desk.preview
        form.show_fields(question.fields if usable else ())
        if not usable:
            self._asked = None
            self._stop()
            self._show(Answer("", "Go back to the network first." if desk.preview else "Draw or open a network first."))
            return
        content = desk.key, meaning(desk.network), [node.title for node in desk.network.nodes]
        choices = form.target, form.state, form.other, form.nodes, form.spread, self._canvas.options.percent
        asked = Asked(desk.network, content, desk.evidence, desk.item.evidence_sets, *choices)
        if (question, asked) != self._asked:
            self._asked = question, asked
            self._start(question, asked)

    def _start(self, question: Question, asked: Asked) -> None:
        if "target" in question.fields and not question.graph_only and asked.target in known_nodes(asked.evidence):
            self._stop()
            note = "Choose another node, or withdraw its finding."
            self._show(Answer(f"{asked.title(asked.target)} is already known.", note))
            return
        self._patience.start()
        self._desk.bench.jobs.start(
            "Answering the question",
            lambda progress: question.answer(asked, progress),
            lambda answer: self._show(answer if question.graph_only else _with_caveat(answer, asked)),
            failed=self._refuse,
            stopped=lambda: self._show(Answer("The work was stopped."), stopped=True),
            channel=self,
        )

    def _refuse(self, error: InputError) -> None:
        cause = error.as_shown(self._desk.network) if isinstance(error, ImpossibleEvidence) else str(error)
        self._show(Answer("This cannot be answered.", cause))

    def _show(self, answer: Answer, stopped: bool = False) -> None:
        self._patience.stop()
        self._answer = answer
        for text, words in ((self._headline, answer.headline), (self._note, answer.note)):
            text.setText(words)
            text.setVisible(bool(words))
        self._chart.show_rows(answer.rows)
        for widget in (self._chart, *self._tools):
            widget.setVisible(bool(answer.rows))
        self._explain.setVisible(self.question is EXPLAIN and bool(answer.rows))
        self._again.setVisible(stopped)
        self._light(answer.highlight)

    def _light(self, highlight: Highlight | None) -> None:
        """What another panel has lit is not ours to put out."""
        if highlight and not highlight.nodes:
            highlight = None
        if highlight or self._desk.highlight == self._lit:
            self._desk.set_highlight(highlight)
        self._lit = highlight

    def _point_at(self, chosen: Row) -> None:
        self._light(chosen.highlight or self._answer.highlight)
        if chosen.node and chosen.node in self._desk.network.index:
            self._desk.select([chosen.node])
            self._canvas.bring_into_view(self._canvas.diagram.node_rect(chosen.node))

    def _export(self) -> None:
        answer = self._answer
        title = [Row(answer.headline, heading=True, stacked=True), Row(answer.note, stacked=True)]
        rows = [*title, *answer.rows[:_MOST_PICTURED_ROWS]]
        if left_out := len(answer.rows[_MOST_PICTURED_ROWS:]):
            rows.append(Row(f"… and {left_out:,} more rows"))
        width = max(_PICTURE_WIDTH, self._chart.row_size(rows[0]).width())
        heights = [self._chart.row_size(each, width).height() for each in rows]

        def paint(painter: QPainter, box: QRectF) -> None:
            painter.fillRect(box, theme.colour("base"))
            painter.scale(box.width() / width, box.width() / width)
            for each, height in zip(rows, heights, strict=True):
                self._chart.paint_row(painter, QRectF(0, 0, width, height), each)
                painter.translate(0, height)

        with self._desk.bench.refusals():
            ask_to_export_figure(self, self.question.term, QSize(width, sum(heights)), paint)


def _with_caveat(answer: Answer, asked: Asked) -> Answer:
    if unfilled := [asked.title(node.name) for node in asked.network.nodes if node.unfilled]:
        caveat = f"This rests on placeholder numbers for {listing(unfilled, 3)}."
        return replace(answer, note=f"{answer.note} {caveat}".lstrip())
    return answer
