"""What an evaluation keeps: each method's answers for each tested row. All figures are worked out from those."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Floats, Integers
from workbench.core.decisions.rule import class_position
from workbench.core.errors import InputError, suggest
from workbench.core.evaluation import curves
from workbench.core.evaluation.candidates import Candidate
from workbench.core.evaluation.cases import Cases
from workbench.core.evaluation.fitting import Costs, FoldReport, costs_of
from workbench.core.evaluation.folds import Fold, fold_notices
from workbench.core.evaluation.plan import Plan
from workbench.core.evaluation.statistics import LEVEL, Design


class LearningCurve(NamedTuple):
    """Mean losses, which are error rates unless the plan has losses."""

    rows: Floats
    training: Floats
    test: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Result:
    """Rows are those of `Evaluation.tested`."""

    candidate: Candidate
    actions: Integers
    scores: Floats
    reports: list[FoldReport]
    notices: list[str]
    learning: LearningCurve | None = None
    sweep: Floats | None = None
    """The mean loss of each of the candidate's combinations. The least of them flatters; the answers do not."""

    @property
    def name(self) -> str:
        return self.candidate.name

    @property
    def times_chosen(self) -> dict[str, int]:
        """In how many folds selection kept each feature, the commonest first."""
        return dict(Counter(name for report in self.reports for name in report.features or ()).most_common())


class Failure(NamedTuple):
    candidate: Candidate
    reason: str
    too_slow: bool = False


@dataclass(frozen=True, eq=False)
class Standing:
    result: Result
    accuracy: float
    interval: tuple[float, float]
    cost: float
    cost_interval: tuple[float, float]
    auc: float | None
    seconds: float
    """The median, to train and test one fold."""
    unconverged: int
    p_value: float | None
    """Against the first in the ranking, by the corrected paired t-test."""

    @property
    def name(self) -> str:
        return self.result.name

    @property
    def clearly_worse(self) -> bool:
        return self.p_value is not None and self.p_value < 1 - LEVEL


class Baseline(NamedTuple):
    """The best answer that ignores the features."""

    action: str
    accuracy: float
    cost: float


@dataclass(frozen=True, eq=False)
class Evaluation:
    cases: Cases
    plan: Plan
    folds: list[Fold]
    results: tuple[Result, ...] = ()
    failures: tuple[Failure, ...] = ()

    @property
    def candidates(self) -> list[Candidate]:
        return [*(result.candidate for result in self.results), *(failure.candidate for failure in self.failures)]

    @cached_property
    def has_losses(self) -> bool:
        """Whether cost is anything but the error rate."""
        further = (len(self.costs(result).actions) > len(self.cases.classes) for result in self.results)
        return self.plan.loss is not None or any(further)

    @cached_property
    def tested(self) -> Integers:
        """The tested rows, fold after fold."""
        return np.concatenate([fold.test for fold in self.folds])

    @cached_property
    def truth(self) -> Integers:
        return self.cases.y[self.tested]

    @cached_property
    def design(self) -> Design:
        sizes = [len(fold.test) for fold in self.folds]
        distinct = np.count_nonzero(np.bincount(self.tested))
        return Design(
            np.cumsum([0, *sizes]), int(distinct), float(np.mean(sizes) / (len(self.cases.rows) - np.mean(sizes)))
        )

    @cached_property
    def positive(self) -> int:
        if self.plan.positive is not None:
            return class_position(self.plan.positive, self.cases.class_names)
        return len(self.cases.sizes) - 1 - int(self.cases.sizes[::-1].argmin())

    @cached_property
    def notices(self) -> list[str]:
        return [*self.cases.notices, *fold_notices(self.cases, self.plan, self.folds)]

    @cached_property
    def baseline(self) -> Baseline:
        names, loss = self.costs()
        shares = np.bincount(self.truth, minlength=loss.shape[1]) / len(self.truth)
        best = int((loss @ shares).argmin())
        return Baseline(names[best], float(shares[best]) if best < len(shares) else 0.0, float(loss[best] @ shares))

    @cached_property
    def ranking(self) -> list[Standing]:
        """By cost, and of equal costs the greater AUC first."""
        losses = {result: self.losses(result) for result in self.results}
        areas = {result: curves.mean_auc(result.scores, self.truth, self.positive) for result in self.results}
        ranked = sorted(self.results, key=lambda result: (round(losses[result].mean(), 12), -(areas[result] or 0)))
        p_values = [self.design.paired_p(losses[other], losses[ranked[0]]) for other in ranked[1:]]
        return [
            Standing(
                result,
                float(self.hits(result).mean()),
                self.design.share_interval(self.hits(result)),
                float(losses[result].mean()),
                self.design.mean_interval(losses[result], self.costs(result).loss),
                areas[result],
                float(np.median([report.seconds for report in result.reports])),
                sum(not report.converged for report in result.reports),
                p_value,
            )
            for result, p_value in zip(ranked, [None, *p_values], strict=False)
        ]

    def result(self, name: str) -> Result:
        by_name = {result.name: result for result in self.results}
        if name not in by_name:
            raise InputError(f"There is no result for {name!r}. {suggest(name, by_name)}")
        return by_name[name]

    def costs(self, result: Result | None = None) -> Costs:
        return costs_of(self.cases, self.plan, result.candidate.method if result else None)

    def hits(self, result: Result) -> Floats:
        return (result.actions == self.truth).astype(np.float64)

    def losses(self, result: Result) -> Floats:
        return self.costs(result).loss[result.actions, self.truth]

    def confusion(self, result: Result) -> Integers:
        """(true classes, actions). A row counts each time that it is tested."""
        return curves.confusion(self.truth, result.actions, len(self.cases.classes), len(self.costs(result).actions))

    def rows_in(self, result: Result, true_class: int, action: int) -> Integers:
        """The rows counted in one cell of the confusion matrix."""
        return np.unique(self.tested[(self.truth == true_class) & (result.actions == action)])

    def roc(self, result: Result, positive: int | None = None) -> curves.Roc | None:
        code = self.positive if positive is None else positive
        return curves.roc(result.scores[:, code], self.truth == code)

    def __repr__(self) -> str:
        return f"<Evaluation of {[result.name for result in self.results]} by {self.plan}>"
