"""The centre of the Train workspace while the run is a feature search."""

from dataclasses import replace
from itertools import chain, repeat

from PySide6.QtWidgets import QButtonGroup, QCheckBox, QMenu, QPushButton, QToolButton, QWidget

from workbench.core.evaluation.candidates import classifiers
from workbench.core.evaluation.results import Evaluation
from workbench.core.progress import Progress
from workbench.core.project.evaluation_item import EvaluationItem
from workbench.core.project.table_item import TableItem
from workbench.core.selection.outcome import (
    OUTER_FOLDS,
    chosen_names,
    outer_tests,
    planted_found,
    selecting_classifier,
    tested_in_folds,
    with_features,
)
from workbench.core.selection.state import Searching
from workbench.core.stepping.frame import Frame
from workbench.core.wording import count, listing
from workbench.gui.shell.theme import icon
from workbench.gui.shell.widgets import STRETCH, FittedLabel, button, column, combo_box, label, row, set_look, tip
from workbench.gui.training.selection.chart import ChartView, searching
from workbench.gui.training.selection.pages import FOLDS, STEPS, pages
from workbench.gui.training.selection.steps import step_map
from workbench.gui.training.session import Order, Session, Subject
from workbench.gui.training.standing import Standing
from workbench.gui.training.view import RunView, Task

_MOST_PAGES = 3
_ALWAYS_ROOM_FOR = 8


def is_search(frame: Frame | None) -> bool:
    return frame is not None and isinstance(frame.state, Searching)


class Centre(QWidget):
    """A search takes the place of the feature space."""

    def __init__(self, session: Session, usual: QWidget, compare_menu: QMenu) -> None:
        super().__init__()
        self._session, self._usual, self._search = session, usual, SearchSpace(session, compare_menu)
        self._search.hide()
        self.setLayout(column(usual, self._search))
        session.changed.connect(self._follow_run)

    def _follow_run(self) -> None:
        subject = self._session.subject()
        if subject or self._session.trouble:
            shown, hidden = self._usual, self._search
            if subject and is_search(subject.frame):
                shown, hidden = hidden, shown
            had_focus = hidden.isAncestorOf(self.window().focusWidget())
            hidden.hide()
            shown.show()
            if had_focus:
                shown.setFocus()


class SearchSpace(RunView):
    title = "Search"

    def __init__(self, session: Session, compare_menu: QMenu) -> None:
        super().__init__(session)
        self._subset, self._accuracy = FittedLabel(), label(wrap=True)
        self._accuracy.setContentsMargins(8, 0, 0, 0)
        self._subset.setAccessibleName("Best subset")
        self._accuracy.setAccessibleName("Accuracy")
        self._accuracy.hide()
        self._run: object = None
        self._titles: list[str] = []
        self._tabs = QButtonGroup(self)
        for place in range(_MOST_PAGES):
            self._tabs.addButton(tab := QToolButton(), place)
            tab.setCheckable(True)
            set_look(tab, "tab")
        self._tabs.idClicked.connect(self._show_page)
        self._every_row = QCheckBox("All rows")
        self._every_row.setToolTip(tip("Show every feature, even where there is no room for its name"))
        self._every_row.toggled.connect(self._show_page)
        self._charts = [ChartView(session, "Search", step_map) for _ in range(2)]
        self._classifier = combo_box("Classifier to use", "The classifier to train or to test after this search", 12)
        for kind in (None, *classifiers()):
            self._classifier.addItem(kind.title if kind else "", kind)
        self._classifier.setMaximumWidth(260)
        self._use = button(
            "Use as features", "Make this subset the table's features. The other columns stay.", self.use_as_features
        )
        train = button("Train", "Train this classifier, with the search as a step of its preparation", self.train)
        train.setAccessibleName("Train after the search")
        test = button(
            "Estimate accuracy",
            "Repeat the search inside each fold, and test on the rows left out",
            self.test,
            "primary",
        )
        compare = QPushButton(icon("compare"), "Compare")
        compare.setToolTip(tip("Overlay other searches on this table in “Best by size” and “Curves”"))
        compare.setMenu(compare_menu)
        actions = row(self._use, STRETCH, label("Classifier"), self._classifier, train, test, spacing=4)
        actions.setStretchFactor(self._classifier, 20)
        plots = row(*self._charts, spacing=2)
        for chart, share in zip(self._charts, (3, 2), strict=True):
            plots.setStretchFactor(chart, share)
        heading = row(row(*self._tabs.buttons(), spacing=0), self._subset, self._every_row, compare, spacing=10)
        heading.setStretch(1, 1)
        layout = column(Standing(session), heading, self._accuracy, plots, actions, spacing=3)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.setStretch(3, 1)
        self.setLayout(layout)
        self.setFocusProxy(self._charts[0].plot)
        session.changed.connect(self._follow_run)

    def suits(self, frame: Frame) -> bool:
        return is_search(frame)

    def task(self, subject: Subject) -> Task:
        frame, items = subject.frame, self.session.bench.document.items
        testing = self.session.bench.jobs.busy((self, "test"))

        def words(progress: Progress) -> tuple[str, str, str, bool]:
            names, tests = chosen_names(frame), outer_tests(items, subject.table, frame.method)
            found = planted_found(frame, subject.table)
            standing = "Chosen" if frame.state.finished else "Best so far"
            subset = f"{standing}{f' ({found})' if found else ''}: {listing(names, 60)}"
            begun = frame.step > 0 or frame.state.finished
            told = str(tests[0]) if tests else "" if begun else frame.method.forecast(frame.data)
            if testing and not tests:
                told = f"Estimating the accuracy: the search is being repeated in each of {OUTER_FOLDS} folds…"
            return subset if names and begun else "", told, "Accuracy" if tests else "Cost", begun and bool(names)

        return words

    def present(self, result: tuple[str, str, str, bool]) -> None:
        words, told, kind, has_subset = result
        self._subset.show_text(words)
        self._accuracy.setText(told)
        self._accuracy.setAccessibleName(kind)
        self._accuracy.setVisible(bool(told))
        set_look(self._accuracy, "" if kind == "Accuracy" else "muted")
        self._use.setEnabled(has_subset)

    def present_hint(self, text: str) -> None:
        self.present(("", "", "Cost", False))

    def use_as_features(self) -> None:
        bench, subject, table_id = self.session.bench, self.session.subject(), self.session.table_id
        item = bench.document.items.get(table_id or "")
        if subject and table_id and isinstance(item, TableItem):
            with bench.refusals():
                table = with_features(item.table, subject.frame)
                self.session.keep()
                bench.document.put(table_id, replace(item, table=table), "Use the selected features")
                bench.reveal(table_id)
                bench.say(
                    f"{item.name} now has {count(len(table.features), 'feature')}: {listing(table.features)}.",
                    "success",
                )

    def train(self) -> None:
        session, subject, kind = self.session, self.session.subject(), self._classifier.currentData()
        if subject and session.start:
            session.player.pause()
            session.keep()
            held_out = session.start.held_out
            session.bench.jobs.start(
                "Preparing",
                lambda progress: selecting_classifier(subject.frame, subject.table, kind),
                lambda model: session.draft(Order(type(model), model, held_out), keep=True, to_end=True),
            )

    def test(self) -> None:
        session, subject, kind = self.session, self.session.subject(), self._classifier.currentData()
        document, table_id = session.bench.document, session.table_id
        if subject is None:
            return

        def work(progress: Progress) -> Evaluation:
            return tested_in_folds(selecting_classifier(subject.frame, subject.table, kind), subject.table, progress)

        def add(evaluation: Evaluation) -> None:
            if table_id in document.items:
                item = EvaluationItem(name=evaluation.results[0].name, parent=table_id, evaluation=evaluation)
                document.add(item, "Estimate accuracy")
                self._tabs.button(self._titles.index(FOLDS)).click()
            self.refresh()

        session.keep()
        session.bench.jobs.start("Estimating accuracy", work, add, stopped=self.refresh, channel=(self, "test"))
        self.refresh()

    def _follow_run(self) -> None:
        subject = self.session.subject()
        if subject is None or not self.suits(subject.frame):
            return
        wrapped = subject.frame.method.classifier
        self._classifier.setItemText(0, wrapped.replace("-", " ").capitalize().replace("Svm", "SVM"))
        titles = [*pages(subject, {})]
        if titles != self._titles or subject.frame.run is not self._run:
            self._titles, self._run = titles, subject.frame.run
            for tab, title in zip(self._tabs.buttons(), chain(titles, repeat("")), strict=False):
                tab.setText(title)
                tab.setVisible(bool(title))
            self._tabs.button(0).setChecked(True)
        self._show_page()

    def _show_page(self) -> None:
        subject = self.session.subject()
        if subject is None or not self.suits(subject.frame):
            return
        title, items = self._titles[self._tabs.checkedId()], self.session.bench.document.items
        page = [*pages(subject, items, self._every_row.isChecked())[title].items()]
        self._every_row.setVisible(title == STEPS and len(searching(subject)[1]) > _ALWAYS_ROOM_FOR)
        for place, chart in enumerate(self._charts):
            chart.setVisible(place < len(page))
            if place < len(page):
                chart.show_drawing(*page[place])
