"""The Evaluate workspace: classifiers tested on unseen rows, and ranked."""

from functools import partial
from typing import Any

from workbench.core.data.export import export_table
from workbench.core.evaluation.candidates import classifiers, default_method
from workbench.core.evaluation.words import ranking_table
from workbench.core.project.run_item import RunItem, Start
from workbench.core.stepping.method import Method
from workbench.gui.evaluation.charts import CalibrationView, PrecisionView, RejectView
from workbench.gui.evaluation.confusion import ConfusionView, RatesView
from workbench.gui.evaluation.desk import Desk
from workbench.gui.evaluation.dialogs import MethodDialog, SweepDialog
from workbench.gui.evaluation.folds import FoldsView
from workbench.gui.evaluation.ranking import RankingView
from workbench.gui.evaluation.roc import RocView
from workbench.gui.evaluation.setup_panel import SetupPanel
from workbench.gui.evaluation.studies import LearningView, SweepView
from workbench.gui.shell.bench import Bench
from workbench.gui.shell.commands import Command
from workbench.gui.shell.dialogs import ask_file_to_save
from workbench.gui.shell.widgets import STRETCH, combo_box, holder, label, on_screen, row
from workbench.gui.shell.workspace import Panel, Workspace


class EvaluateWorkspace(Workspace):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.desk = desk = Desk(bench)
        self.central = RankingView(desk, self._compare_all, partial(self._test_method, vary=True))
        self._setup = SetupPanel(desk, self._compare_all, self._test_method)
        self._roc, self._folds = RocView(desk), FoldsView(desk)
        curves = (
            PrecisionView(desk),
            CalibrationView(desk),
            RejectView(desk),
            LearningView(desk),
            SweepView(desk, self._sweep),
        )
        self.panels = [
            Panel("Test set-up", self._setup, "left", width=225, height=470),
            Panel(RocView.title, self._roc, "right", width=420, height=340, leads=True),
            *(Panel(view.title, view, "tab") for view in curves),
            Panel(ConfusionView.title, ConfusionView(desk), "right", width=420, height=280),
            *(Panel(view.title, view, "tab") for view in (RatesView(desk), self._folds)),
        ]
        self._positive = combo_box("Positive class", "The class that the curves are about", 14)
        self._positive.textActivated.connect(desk.set_positive)
        self.toolbar = holder(row(label("Positive class", "muted"), self._positive, STRETCH))
        self.commands = self._commands()
        desk.changed.connect(self._list_classes)

    def refresh(self) -> None:
        self.desk.follow_document()

    def _commands(self) -> list[Command]:
        desk, show = self.desk, self._show_panel

        def can_test() -> bool:
            return not desk.obstacle

        def has_result() -> bool:
            return desk.result is not None

        def has_item() -> bool:
            return desk.item is not None

        def learn() -> None:
            show(LearningView.title)
            desk.measure_learning_curve()

        def open_fold() -> None:
            show(FoldsView.title)
            self._folds.open_fold()

        return [
            Command(
                "Run#test",
                "Compare all",
                "Test and rank every classifier",
                self._compare_all,
                "Ctrl+R",
                "podium",
                can_test,
            ),
            Command(
                "Run#test",
                "Test a method…",
                "Test one method with your own settings",
                self._test_method,
                "Ctrl+M",
                "plus",
                can_test,
            ),
            Command(
                "Run#test",
                "Test again",
                "Test the same methods on the table as it is now",
                desk.run_again,
                "F5",
                "refresh",
                has_item,
            ),
            Command(
                "Run#test", "Losses…", "Say what each kind of mistake costs", self._setup.ask_losses, enabled=can_test
            ),
            Command(
                "Run#study",
                "Sweep…",
                "Try several values of one or two settings",
                self._sweep,
                icon="tune",
                enabled=has_result,
            ),
            Command("Run#study", "Learning curve", "See whether more rows would help", learn, enabled=has_result),
            Command(
                "Run#study",
                "Open fold in the debugger",
                "Step through the fold chosen in Folds",
                open_fold,
                enabled=has_result,
            ),
            Command(
                "Run#study",
                "Remove method",
                "Take the chosen method out of the ranking",
                desk.remove,
                "Del",
                enabled=has_item,
                within=self.central,
            ),
            Command(
                "Run#use",
                "Train on all rows",
                "Open the chosen method as a model to save or apply",
                desk.train_model,
                enabled=has_result,
            ),
            Command(
                "Run#use",
                "Use threshold",
                "Train on all rows with the ROC curve's operating point",
                self._use_threshold,
                enabled=has_result,
            ),
            Command(
                "File#export",
                "Export ranking…",
                "Save the ranking as CSV or a spreadsheet",
                self._export,
                icon="table-arrow-right",
                enabled=has_item,
            ),
        ]

    def _show_panel(self, title: str) -> None:
        self.panel_wanted.emit(title, True)

    def _use_threshold(self) -> None:
        if on_screen(self._roc):
            self._roc.use_threshold()
        else:
            self._show_panel(RocView.title)
            self.bench.say("Drag the point along the ROC curve, and then choose Use threshold.")

    def _compare_all(self) -> None:
        with self.bench.refusals():
            self.desk.start(self._setup.setup())

    def _test_method(self, vary: bool = False) -> None:
        """With `vary`, starting from the chosen method, on the folds that are shown."""
        with self.bench.refusals():
            setup = None if vary or self._setup.matches_shown() else self._setup.setup()
            if entrant := MethodDialog(self.bench.window, self.desk.table, self._starting_points(vary)).ask():
                if setup is None:
                    self.desk.add(entrant)
                else:
                    self.desk.start(setup, [entrant])

    def _starting_points(self, vary: bool) -> dict[str, Method[Any]]:
        table, chosen = self.desk.table, self.desk.candidate
        methods = {kind.title: default_method(kind, table) for kind in classifiers()} if table else {}
        for run in self.bench.document.of_kind(RunItem).values():
            if (
                run.parent == self.desk.table_id
                and isinstance(run.origin, Start)
                and type(run.origin.method) in classifiers()
            ):
                methods[f"Your run: {run.name}"] = run.origin.method
        return {chosen.name: chosen.method} | methods | {chosen.name: chosen.method} if vary and chosen else methods

    def _sweep(self) -> None:
        if self.desk.candidate and (
            entrant := SweepDialog(self.bench.window, self.desk.table, self.desk.candidate).ask()
        ):
            self._show_panel(SweepView.title)
            self.desk.add(entrant)

    def _export(self) -> None:
        evaluation, kinds = self.desk.evaluation, {"CSV": ["*.csv"], "Excel workbook": ["*.xlsx"]}
        if evaluation and (path := ask_file_to_save(self.bench.window, "Export ranking", "ranking", kinds)):
            self.bench.jobs.start(
                "Exporting",
                lambda progress: export_table(ranking_table(evaluation), path, progress),
                lambda _: self.bench.say(f"Saved {path.name}.", "success"),
            )

    def _list_classes(self) -> None:
        evaluation = self.desk.evaluation
        self._positive.clear()
        self._positive.setEnabled(evaluation is not None)
        if evaluation:
            self._positive.addItems(evaluation.cases.class_names)
            self._positive.setCurrentIndex(evaluation.positive)
