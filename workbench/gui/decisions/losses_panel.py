"""The loss matrix and the cost of rejecting, as numbers to drag or type."""

from collections.abc import Hashable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QCheckBox, QGridLayout

from workbench.core.theory import edits
from workbench.core.theory.problem import DecisionProblem
from workbench.gui.decisions.dial import Dial, Reading
from workbench.gui.decisions.form import ProblemForm
from workbench.gui.shell.rule_editor import RuleEditor
from workbench.gui.shell.theme import theme
from workbench.gui.shell.widgets import holder, icon_button, row, tip

_FIRST_REJECT_SHARE = 0.2


class LossesPanel(ProblemForm):
    purpose = "What each mistake costs will be here."

    def outline(self, problem: DecisionProblem) -> Hashable:
        return edits.loss_matrix(problem).shape

    def build(self, problem: DecisionProblem, grid: QGridLayout) -> None:
        actions, classes = edits.loss_matrix(problem).shape
        codes, roomy = range(classes), classes == 2 and theme.scale == 1
        self.add_row(
            grid,
            "If it is truly" if roomy else "Act \\ true",
            *(self.column_heading(partial(_action, code)) for code in codes),
        )
        for action in range(actions):
            title = (
                self.short_label(partial(_deed, action), 13)
                if roomy
                else self.short_label(partial(_action, action), 7 if theme.large_type else 9)
            )
            self.add_row(grid, title, *(self._loss(action, code) for code in codes))
        rejects = QCheckBox("Reject at" if roomy else "Reject")
        rejects.setToolTip(tip("Decline to decide wherever that costs less"))
        rejects.clicked.connect(lambda on: self.desk.edit("Change rejecting", partial(_with_rejecting, on)))
        cost = self.dial(
            lambda _: "Cost of rejecting",
            "The same whatever the true class.",
            lambda problem: _reading(problem, problem.reject or 0, 500),
            lambda problem, value, _: problem.changed(reject=value),
        )
        self.follow(lambda problem: rejects.setChecked(problem.reject is not None))
        self.follow(lambda problem: cost.setEnabled(problem.reject is not None))
        more = icon_button("table-edit", "Further actions…", self.ask_rule)
        self.add_row(grid, rejects, holder(row(cost, more, spacing=2)), columns=2)
        if classes == 2:
            threshold = self.dial(
                lambda _: "Threshold",
                "The likelihood ratio from which the positive class is chosen. Changing it leaves the Bayes rule.",
                _threshold_reading,
                lambda problem, value, _: problem.changed(threshold=value),
            )
            self.add_row(grid, "Threshold θ" if roomy else "Ratio θ", threshold, columns=2)

    def ask_rule(self) -> None:
        if (problem := self.desk.problem) is None:
            return
        values = {"priors": None, "loss": edits.loss_matrix(problem), "actions": problem.actions}
        editor = RuleEditor(self.desk.bench.window, problem.names, problem.rule.priors.tolist(), values)
        editor.hide_priors()
        if editor.exec():
            chosen = {name: editor.settings[name] for name in ("loss", "actions")}
            self.desk.edit("Change the losses", lambda problem: problem.changed(**chosen))
        editor.deleteLater()

    def _loss(self, action: int, code: int) -> Dial:
        return self.dial(
            lambda problem: f"Loss of {problem.action_names[action]} for {problem.names[code]}",
            "What the action of this row costs when the true class is that of this column.",
            lambda problem: _reading(problem, problem.rule.loss[action, code], 50),
            lambda problem, value, _: edits.with_loss(problem, action, code, value),
            "error",
        )


def _action(action: int, problem: DecisionProblem) -> str:
    return problem.action_names[action]


def _deed(action: int, problem: DecisionProblem) -> str:
    return "Decide " * (action < len(problem.names)) + problem.action_names[action]


def _reading(problem: DecisionProblem, value: float, pixels: float) -> Reading:
    """A drag of `pixels` adds the greatest loss."""
    greatest = float(np.abs(problem.rule.loss).max()) or 1.0
    return Reading(value, greatest / pixels, 0, fill=value / greatest)


def _with_rejecting(on: bool, problem: DecisionProblem) -> DecisionProblem:
    errors = problem.rule.loss[problem.rule.loss > 0]
    return problem.changed(
        reject=round(_FIRST_REJECT_SHARE * float(errors.min() if errors.size else 1), 12) if on else None
    )


def _threshold_reading(problem: DecisionProblem) -> Reading:
    """Where one action is always best, no ratio turns the decision."""
    ratio = problem.threshold or problem.bayes_threshold
    start = ratio or 1
    return Reading(start, start / 50, start / 50, exists=ratio is not None)
