"""Classifiers that are estimated in a few named steps: the priors first, and the decision rule last."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from threading import Lock
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from workbench.core.arrays import Integers, frozen
from workbench.core.data.dataset import Dataset
from workbench.core.decisions.classifier import ProbabilisticClassifier, class_sizes
from workbench.core.decisions.decider import Decider, PriorsOnly
from workbench.core.decisions.words import explain_rule
from workbench.core.errors import InputError
from workbench.core.linear.narration import matrix_grid
from workbench.core.progress import in_turn
from workbench.core.stepping.explanation import Diagnosis, Explanation, Grid, Remedy
from workbench.core.stepping.parameters import Parameters
from workbench.core.stepping.state import EventLog, Outcome, State
from workbench.core.wording import listing

MAX_PAIRED_ROWS = 100_000


class Stage(NamedTuple):
    name: str
    estimate: Callable[[Decider], Decider]
    """From the model so far to the next."""
    explain: Callable[[Decider], Explanation]


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimating(State):
    model: Decider
    stage: int = 0
    """How many stages are done."""

    @property
    def parameters(self) -> Decider:
        return self.model


@dataclass(eq=False, repr=False, kw_only=True)
class StagedClassifier(ProbabilisticClassifier[Estimating]):
    family = "Bayes classifiers"
    epoch_name = "step"
    event_name = "estimate"

    @abstractmethod
    def estimates(self, data: Dataset) -> list[Stage]:
        """The stages between the priors and the decision rule. Listing them computes nothing."""

    def check_size(self, data: Dataset) -> None:
        """Refuse data that is past this method's limits."""

    def discriminants(self, model: Decider, data: Dataset) -> list[Grid]:
        """The coefficients of the discriminant functions, where they have any."""
        return []

    def faults(self, state: Estimating, data: Dataset) -> list[Diagnosis]:
        """What is both a notice and a diagnosis, and so is quick to find."""
        lone = np.flatnonzero(class_sizes(data) == 1)
        if not len(lone):
            return []
        detail = (
            f"One row tells nothing of a class's spread: {listing(data.classes[lone])}. Add rows, or merge classes."
        )
        return [Diagnosis("A class has only one row", detail, np.flatnonzero(np.isin(data.y, lone)))]

    def stages(self, data: Dataset) -> list[Stage]:
        return [
            Stage(
                "set the priors", lambda _: PriorsOnly(rule=self.rule(data)), lambda m: self._explain_priors(m, data)
            ),
            *self.estimates(data),
            Stage("form the decision rule", lambda model: model, lambda model: self._explain_rule(model, data)),
        ]

    def step_limit(self, data: Dataset) -> int:
        return len(self.stages(data))

    def start(self, data: Dataset, parameters: Parameters | None = None) -> Estimating:
        self.check_size(data)
        rule = self.rule(data)
        if parameters is None:
            return Estimating(
                model=PriorsOnly(rule=replace(rule, priors=np.ones(len(data.classes)) / len(data.classes)))
            )
        if not isinstance(parameters, Decider):
            raise InputError(f"{self.title} cannot start from {parameters.kind}.")
        return Estimating(model=replace(parameters, rule=rule))

    def resume(self, state: Estimating, data: Dataset, parameters: Parameters | None) -> Estimating:
        """The stages so far are done again. Parameters set by hand stand until a later stage replaces them."""
        fresh = self.advance(self.start(data), data, self.step_limit(data) if state.finished else state.stage)
        model = fresh.model if parameters is None else self.start(data, parameters).model
        return replace(fresh, model=model, step=state.step, epoch=state.epoch, events=state.events)

    def advance(self, state: Estimating, data: Dataset, steps: int, log: EventLog | None = None) -> Estimating:
        stages = self.stages(data)
        for stage in stages[state.stage : state.stage + steps]:
            state = Estimating(
                step=state.step + 1,
                epoch=state.epoch + 1,
                events=state.events + 1,
                outcome=Outcome.CONVERGED if stage is stages[-1] else Outcome.RUNNING,
                model=stage.estimate(state.model),
                stage=state.stage + 1,
            )
        return state

    def verdicts(self, state: Estimating, data: Dataset) -> Integers:
        """Kept, as the view, the metrics and the diagnosis all ask, and some models compare every pair of rows."""
        known: WeakKeyDictionary[Decider, Integers] = data.derived("verdicts", WeakKeyDictionary)
        with in_turn(data.derived("verdicts lock", Lock)):
            if state.model not in known:
                known[state.model] = frozen(super().verdicts(state, data), np.int32)
            return known[state.model]

    def next_operation(self, state: Estimating, data: Dataset) -> str:
        return self.stages(data)[state.stage].name

    def explain_start(self, state: Estimating, data: Dataset) -> Explanation:
        plan = [f"{number}. {stage.name.capitalize()}" for number, stage in enumerate(self.stages(data)[:12], 1)]
        return Explanation(f"Nothing is estimated yet. It takes {self.step_limit(data)} steps.", working=plan)

    def explain(self, before: Estimating, after: Estimating, data: Dataset) -> Explanation:
        return self.stages(data)[before.stage].explain(after.model)

    def _explain_priors(self, model: Decider, data: Dataset) -> Explanation:
        values = np.column_stack([class_sizes(data), model.rule.priors])
        grids = [matrix_grid("Classes", values, class_names(data), ["rows", "prior"])]
        if self.priors is not None:
            return Explanation("The priors are given, whatever the classes' shares of the rows.", grids=grids)
        formula = "P(ωᵢ) = nᵢ/n", r"P(\omega_i) = \frac{n_i}{n}"
        return Explanation("Each class's prior is its share of the rows.", *formula, grids=grids)

    def _explain_rule(self, model: Decider, data: Dataset) -> Explanation:
        told = explain_rule(model.rule, class_names(data))
        return replace(told, grids=[*told.grids, *self.discriminants(model, data)])

    def publish(self, state: Estimating, data: Dataset) -> None:
        self.class_count_ = class_sizes(data).copy()

    def notices(self, state: Estimating, data: Dataset) -> list[str]:
        return [*map(str, self.faults(state, data))]

    def diagnose(self, state: Estimating, data: Dataset) -> list[Diagnosis]:
        return [*self.faults(state, data), *(self._never_chosen(state, data) if state.finished else ())]

    def _never_chosen(self, state: Estimating, data: Dataset) -> list[Diagnosis]:
        unused = np.setdiff1d(np.arange(len(data.classes)), self.verdicts(state, data))
        if not len(unused):
            return []
        remedies = [Remedy("Use equal priors", {"priors": "equal"})] if np.ptp(state.model.rule.priors) else []
        if not state.model.rule.is_plain:
            remedies.append(Remedy("Let each error cost 1", dict.fromkeys(("loss", "actions", "reject", "threshold"))))
        detail = f"No row is given {listing(data.classes[unused], last='or')}: the evidence never outweighs the rest."
        return [Diagnosis("A class is never chosen", detail, np.flatnonzero(np.isin(data.y, unused)), remedies)]


def class_names(data: Dataset) -> list[str]:
    return [*map(str, data.classes)]


def check_rows(title: str, data: Dataset) -> None:
    """For a method whose work grows with the square of the rows."""
    if len(data.X) > MAX_PAIRED_ROWS:
        raise InputError(
            f"{title} compares every pair of rows, and takes at most {MAX_PAIRED_ROWS:,}; there are "
            f"{len(data.X):,}. Train on a sample, or use nearest neighbours."
        )
