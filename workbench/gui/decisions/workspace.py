"""The Decide workspace: known classes, the Bayes rule for them, and what any other rule loses."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from workbench.core.project.problem_item import ProblemItem
from workbench.core.theory import edits
from workbench.gui.decisions import curves, gestures
from workbench.gui.decisions.classes_panel import ClassesPanel
from workbench.gui.decisions.desk import Desk
from workbench.gui.decisions.learning import LearningPanel
from workbench.gui.decisions.losses_panel import LossesPanel
from workbench.gui.decisions.main_view import START_ICONS, MainView
from workbench.gui.decisions.source_dialog import SourceDialog
from workbench.gui.decisions.views import ASK_FOR_A_PLACE, RocPlot, ScenePage, SidePlot, decision_page, outcome_page
from workbench.gui.shell.bench import Bench
from workbench.gui.shell.commands import Command
from workbench.gui.shell.theme import icon
from workbench.gui.shell.widgets import STRETCH, button, column, combo_box, holder, label, row
from workbench.gui.shell.workspace import Panel, Workspace

_CURVES = (
    ("Posteriors", "How probable each class is, given x.", curves.posterior_chart, gestures.boundary_grip),
    ("Likelihood ratio", "The ratio of two densities, with its threshold.", curves.ratio_chart, gestures.ratio_grip),
    ("Conditional risks", "The loss to expect from each action.", curves.risk_chart, gestures.boundary_grip),
)


class DecideWorkspace(Workspace):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.desk = desk = Desk(bench)
        self.central = main = MainView(desk, self._start, self._take, self._back_to_bayes)
        classes, self._losses, self._learning = ClassesPanel(desk), LossesPanel(desk), LearningPanel(desk)
        plots = [SidePlot(desk, *parts) for parts in _CURVES]
        roc = RocPlot(desk, "ROC", "Hits against false alarms, at each threshold.", curves.roc_chart, gestures.roc_grip)
        self.panels = [
            Panel("Classes", holder(column(classes, classes.make_footer(), spacing=2)), "left", width=250, height=355),
            Panel("Losses", self._losses, "left", width=250, height=160),
            Panel("ROC", roc, "right", width=290, height=290, leads=True),
            Panel(
                "Counts", ScenePage(desk, "Counts", "Hits, misses and false alarms.", outcome_page), "right", 290, 310
            ),
            Panel("Decision", ScenePage(desk, "Decision", ASK_FOR_A_PLACE, decision_page), "tab"),
            Panel("Learned", self._learning, "tab"),
            *(
                Panel(plot.accessibleName(), plot, "beside" if at else "bottom", 240, 200)
                for at, plot in enumerate(plots)
            ),
        ]
        for plot in (main.plot, *plots):
            plot.probed.connect(partial(self.panel_wanted.emit, "Decision", True))
        self._learning.sampled.connect(partial(self.panel_wanted.emit, "Learned", True))
        self._positive = combo_box(
            "Positive class", "The class that the ratio, the ROC curve and the rates are about", 6
        )
        self._positive.activated.connect(self._set_positive)
        self._tools = holder(row(*self._learning.tools, label("Positive", "muted"), self._positive, STRETCH))
        self.toolbar = holder(row(self._new_button(), self._tools))
        self.commands = self._commands()
        self._shown_key: str | None = None
        desk.changed.connect(self._follow_problem)

    def refresh(self) -> None:
        self.desk.follow_document()

    def _commands(self) -> list[Command]:
        desk, new = self.desk, "File/New decision problem"

        def has_problem() -> bool:
            return desk.problem is not None

        return [
            *(
                Command(
                    new, name, "Start a decision problem", partial(self._start, name), icon=picture, everywhere=True
                )
                for name, picture in START_ICONS.items()
            ),
            Command(
                new, "From a model…", "Take the classes of a run or a table", self._take, icon="import", everywhere=True
            ),
            Command(
                "Edit#problem",
                "Add class",
                "Add a class",
                partial(desk.edit, "Add class", edits.add_class),
                enabled=has_problem,
            ),
            Command(
                "Edit#problem",
                "Losses…",
                "Edit the losses, and add actions",
                self._losses.ask_rule,
                enabled=has_problem,
            ),
            Command(
                "Edit#problem",
                "Back to Bayes",
                "Drop your threshold, and decide by least risk",
                self._back_to_bayes,
                "Ctrl+B",
                enabled=lambda: desk.problem and desk.problem.threshold,
            ),
            Command(
                "Run#sample",
                "Sample a table",
                "Draw rows from the classes",
                self._learning.sample,
                "Ctrl+R",
                "dice-5-outline",
                has_problem,
            ),
            Command(
                "Run#sample",
                "Open the sample in Train",
                "Watch a method learn from the sample",
                self._learning.open_in_train,
                enabled=has_problem,
            ),
            Command(
                "View#problem",
                "Sample and learned boundaries",
                "Draw them over the classes",
                self._toggle_learned,
                checked=lambda: desk.shows_learned,
            ),
        ]

    def _new_button(self) -> QWidget:
        new = button("New", "Start another decision problem", lambda: None, icon_name="plus")
        menu = QMenu(new)
        for name, picture in START_ICONS.items():
            menu.addAction(icon(picture), name, partial(self._start, name))
        menu.addAction(icon("import"), "From a model…", self._take)
        new.setMenu(menu)
        return new

    def _start(self, name: str) -> None:
        self.bench.add(ProblemItem(name=name, problem=edits.STARTS[name]()), "New decision problem")

    def _take(self) -> None:
        with self.bench.refusals():
            dialog = SourceDialog(self.bench)
            if dialog.exec() and dialog.item:
                self.bench.add(dialog.item, "New decision problem")
            dialog.deleteLater()

    def _back_to_bayes(self) -> None:
        self.desk.edit("Back to Bayes", lambda problem: problem.changed(threshold=None))

    def _set_positive(self, code: int) -> None:
        self.desk.edit("Choose the positive class", partial(edits.with_positive, code=code))

    def _toggle_learned(self) -> None:
        self.desk.shows_learned = not self.desk.shows_learned
        self.desk.redraw()

    def _follow_problem(self) -> None:
        problem = self.desk.problem
        if self.desk.key != self._shown_key and problem and not self.desk.sample_id:
            self.panel_offered.emit("Counts", True)
        self._shown_key = self.desk.key
        self._tools.setEnabled(problem is not None)
        names = problem.names if problem else []
        if names != [*map(self._positive.itemText, range(self._positive.count()))]:
            self._positive.clear()
            self._positive.addItems(names)
        self._positive.setCurrentIndex(problem.rule.positive if problem else -1)
