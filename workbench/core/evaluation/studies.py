"""Further questions about one method: would more rows help, and which values of a setting are worth trying?"""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import ClusterError, InputError
from workbench.core.evaluation.candidates import Candidate
from workbench.core.evaluation.cases import Cases
from workbench.core.evaluation.fitting import answer_fold, costs_of
from workbench.core.evaluation.folds import Fold, share_of
from workbench.core.evaluation.plan import Plan
from workbench.core.evaluation.results import Evaluation, LearningCurve, Result
from workbench.core.parallel import map_in_order
from workbench.core.progress import Progress, no_progress
from workbench.core.stepping.method import Method
from workbench.core.stepping.settings import Setting, settings_of

_SHARES = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
_MOST_RETESTED = 2_000
"""Training rows on which the training loss is measured."""
_NOT_SWEPT = ("loss", "priors", "reject", "random_state")


def with_learning_curve(evaluation: Evaluation, result: Result, progress: Progress = no_progress) -> Evaluation:
    """Each fold is trained again on growing shares of its training rows. Shares too small to train on are left out."""
    folds, design, points = evaluation.folds, evaluation.design, []
    for place, share in enumerate(_SHARES):
        work = partial(_on_share, evaluation.cases, evaluation.plan, result.candidate, share)
        try:
            found = map_in_order(work, folds, partial(_report, progress, place), f"Training on {share:.0%} of the rows")
        except InputError as error:
            if share == 1 or isinstance(error, ClusterError):
                raise
            continue
        rows, training, tested = zip(*found, strict=True)
        losses = np.concatenate(tested)
        points.append(
            (
                np.mean(rows),
                np.mean(training),
                losses.mean(),
                *design.mean_interval(losses, evaluation.costs(result).loss),
            )
        )
    studied = replace(result, learning=LearningCurve(*np.array(points).T))
    return replace(evaluation, results=tuple(studied if other is result else other for other in evaluation.results))


def sweepable(method: Method[Any]) -> list[Setting]:
    values = method.setting_values()
    return [
        entry
        for entry in settings_of(type(method)).values()
        if entry.name not in _NOT_SWEPT and entry.applies(values) and len(usual_values(entry)) > 1
    ]


def usual_values(entry: Setting) -> list[Any]:
    """A first range to sweep."""
    if str in entry.types:
        return []
    if bool in entry.types:
        return [False, True]
    if float in entry.types:
        low, high = (
            next((end for end in ends if end is not None), None)
            for ends in ((entry.least, entry.above), (entry.most, entry.below))
        )
        centre = entry.default if isinstance(entry.default, float) and entry.default > 0 else 1.0
        spread = centre * np.logspace(-2, 2, 5) if low is None or high is None else np.linspace(low, high, 6)
        return _allowed(entry, [float(f"{value:.3g}") for value in spread])
    if int in entry.types:
        few = entry.name in ("degree", "pca")
        return _allowed(
            entry, [1, 2, 3] if few else [10, 100, 1000] if entry.name == "max_iter" else [1, 3, 5, 9, 15, 25]
        )
    return list(entry.choices)


def typed_values(entry: Setting, text: str) -> list[Any]:
    """Parted by spaces or semicolons, or by commas where there are neither or a space follows."""
    words = re.split(r",?\s+|;" if re.search(r"[\s;]", text.strip()) else ",", text.strip())
    if not (values := [entry.parse(word) for word in words if word]):
        raise InputError(f"Give some values of {entry.name} to try.")
    return [value for place, value in enumerate(values) if value not in values[:place]]


def _allowed(entry: Setting, values: list[Any]) -> list[Any]:
    def accepted(value: Any) -> bool:
        try:
            entry.checked(value)
        except InputError:
            return False
        return True

    return list(filter(accepted, values))


def _report(progress: Progress, place: int, fraction: float | None, doing: str) -> None:
    progress((place + (fraction or 0)) / len(_SHARES), doing)


def _on_share(
    cases: Cases, plan: Plan, entrant: Candidate, share: float, fold: Fold, progress: Progress
) -> tuple[int, float, Floats]:
    # With one seed for all shares, each holds the rows of the smaller ones.
    random = np.random.default_rng([plan.random_state, fold.test[0]])
    training = share_of(fold.training(cases), cases.y, share, random)
    asked = np.concatenate([fold.test, random.permutation(training)[:_MOST_RETESTED]])
    actions = answer_fold(cases, plan, entrant, Fold(asked, training), progress).actions
    losses = costs_of(cases, plan, entrant.method).loss[actions, cases.y[asked]]
    return len(training), float(losses[len(fold.test) :].mean()), losses[: len(fold.test)]
