"""Support vector machines. libsvm finds the answer, which is kept as plain arrays."""

import warnings
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Literal

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from workbench.core.arrays import Floats, Integers
from workbench.core.bayes.moments import class_rows
from workbench.core.bayes.staged import Estimating, Stage, StagedClassifier, check_rows
from workbench.core.clustering.covariances import feature_spread
from workbench.core.clustering.diagnosis import swamping_feature
from workbench.core.data.dataset import Dataset
from workbench.core.decisions.classifier import class_sizes
from workbench.core.decisions.decider import Decider
from workbench.core.decisions.rule import DecisionRule
from workbench.core.geometry.densities import log_window_sums
from workbench.core.progress import PAIRS_PER_PIECE, abandonable, in_pieces
from workbench.core.stepping.explanation import Diagnosis, Explanation, Remedy
from workbench.core.stepping.settings import setting
from workbench.core.wording import count, number

_CHUNK_CELLS = 1 << 19
_MOST_WINDOW_WORK = 64
_MOST_ITERATIONS = 2_000_000
_FOLDS = 3
_CALIBRATION_ROWS = 1_500


@dataclass(frozen=True, eq=False)
class SupportVectors(Decider):
    """One machine for each pair of classes. A class's score is its worst margin against any other."""

    kind = "support vectors"
    has_densities = False

    centre: Floats
    vectors: Floats
    """Less the centre, class by class."""
    sizes: Integers
    coefficients: Floats
    """(classes − 1, vectors), as libsvm lays them out."""
    biases: Floats
    kernel: str
    gamma: float
    power: int
    shares: Floats
    """Of the classes in training."""
    slope: float = 1.0

    def scores(self, X: Floats) -> Floats:
        # Windows are summed machine by machine, so a matrix product wins with many classes and features.
        if self.kernel == "rbf" and len(self.coefficients) * X.shape[1] <= _MOST_WINDOW_WORK:
            sums, cells = self._window_sums, PAIRS_PER_PIECE
        else:
            sums, cells = self._kernel_sums, _CHUNK_CELLS
        return np.vstack(
            [self._scores(sums(piece - self.centre)) for piece in in_pieces(X, cells // len(self.vectors))]
        )

    def _by_class(self, array: Floats, axis: int) -> list[Floats]:
        return np.split(array, np.cumsum(self.sizes)[:-1], axis)

    def _kernel_sums(self, X: Floats) -> list[Floats]:
        """For each class, what its vectors add to its machine against each other class: (rows, classes − 1)."""
        options = {"gamma": self.gamma, "degree": self.power, "coef0": 1}
        likeness = pairwise_kernels(X, self.vectors, self.kernel, filter_params=True, **options)
        parts = zip(self._by_class(likeness, 1), self._by_class(self.coefficients, 1), strict=True)
        return [alike @ weights.T for alike, weights in parts]

    def _window_sums(self, X: Floats) -> list[Floats]:
        """The same for the Gaussian kernel. In one machine, the weights of a class have one sign."""
        unit = np.sqrt(2 * self.gamma)

        def weighted(vectors: Floats, weights: Floats) -> Floats:
            used = weights != 0
            return np.sign(weights.sum()) * np.exp(log_window_sums(X * unit, vectors[used] * unit, abs(weights[used])))

        parts = zip(self._by_class(self.vectors, 0), self._by_class(self.coefficients, 1), strict=True)
        return [np.column_stack([weighted(vectors, line) for line in weights]) for vectors, weights in parts]

    def _scores(self, sums: list[Floats]) -> Floats:
        scores = np.full((len(sums[0]), len(self.sizes)), np.inf)
        for bias, (i, j) in zip(self.biases, combinations(range(len(self.sizes)), 2), strict=True):
            margin = sums[i][:, j - 1] + sums[j][:, i] + bias
            scores[:, i], scores[:, j] = np.minimum(scores[:, i], margin), np.minimum(scores[:, j], -margin)
        return scores

    def log_likelihoods(self, X: Floats) -> Floats:
        return self.slope * self.scores(X) - np.log(self.shares)


@dataclass(eq=False, repr=False, kw_only=True)
class SVM(StagedClassifier):
    """Finds the boundary with the widest margin, in the space of a kernel. Its probabilities are calibrated scores."""

    title = "Support vector machine"
    family = "Other classifiers"
    uses_distances = True

    kernel: Literal["rbf", "linear", "poly"] = setting(
        "rbf", "Kernel", "rbf: exp(−γ‖x − z‖²). linear: x·z. poly: (γx·z + 1) to a power."
    )
    C: float = setting(1.0, "Penalty C", "What a row inside the margin costs. A smaller value is smoother.", above=0)
    gamma: Literal["scale"] | float = setting(
        "scale", "γ", "scale is 1 over the features' summed variances.", above=0, when={"kernel": ("rbf", "poly")}
    )
    power: int = setting(3, "Power", "Of the polynomial kernel.", least=1, most=9, when={"kernel": ("poly",)})
    standardize: bool = setting(True, "Scale features", "Bring all features to one scale.", group="preparation")

    def check_size(self, data: Dataset) -> None:
        check_rows(self.title, data)

    def estimates(self, data: Dataset) -> list[Stage]:
        return [
            Stage("find the support vectors", lambda m: self._model(data, m.rule), lambda _: self._explain(data)),
            Stage("calibrate the probabilities", lambda model: self._calibrated(model, data), _explain_calibration),
        ]

    def _solved(self, data: Dataset, rows: Integers | None = None) -> SVC:
        def solve() -> SVC:
            spread, chosen = feature_spread(data), slice(None) if rows is None else rows
            gamma = 1 / (np.square(spread.deviation).sum() or 1.0) if self.gamma == "scale" else self.gamma
            options = {"C": self.C, "gamma": gamma, "degree": self.power, "coef0": 1, "max_iter": _MOST_ITERATIONS}
            fit = partial(SVC(kernel=self.kernel, **options).fit, data.X[chosen] - spread.mean, data.y[chosen])
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                return abandonable(fit)

        return data.derived(("svm", self.kernel, self.C, self.gamma, self.power), solve) if rows is None else solve()

    def _model(self, data: Dataset, rule: DecisionRule, rows: Integers | None = None) -> SupportVectors:
        solved = self._solved(data, rows)
        sign = -1 if len(data.classes) == 2 else 1  # scikit-learn turns a single machine round.
        machines = solved.support_vectors_, solved.n_support_, sign * solved.dual_coef_, sign * solved.intercept_
        kernel, shares = (self.kernel, float(solved.gamma), self.power), class_sizes(data) / len(data.y)
        return SupportVectors(feature_spread(data).mean, *machines, *kernel, shares, rule=rule)

    def _calibrated(self, model: Decider, data: Dataset) -> SupportVectors:
        """One slope and no offset, so that the most probable class stays the machine's own choice."""
        assert isinstance(model, SupportVectors)
        if class_sizes(data).min() < _FOLDS:
            scores, y = model.scores(data.X), data.y
        else:
            scores, y = self._scores_out_of_fold(data, model.rule)
        doubt = 1 / (np.bincount(y)[y, np.newaxis] + 2)  # Platt's targets, which keep the slope finite.
        targets = np.where(np.eye(scores.shape[1], dtype=bool)[y], 1 - doubt, doubt / (scores.shape[1] - 1))

        def surprise(log_slope: float) -> float:
            return -float((targets * log_softmax(np.exp(log_slope) * scores, axis=1)).sum())

        return replace(model, slope=float(np.exp(minimize_scalar(surprise, bounds=(-5, 5)).x)))

    def _scores_out_of_fold(self, data: Dataset, rule: DecisionRule) -> tuple[Floats, Integers]:
        random, share = np.random.default_rng(0), _CALIBRATION_ROWS / len(data.X)
        drawn = [random.permutation(rows)[: max(_FOLDS, int(share * len(rows)))] for rows in class_rows(data)]
        rows = np.concatenate(drawn)
        folds, scores = np.arange(len(rows)) % _FOLDS, np.empty((len(rows), len(data.classes)))
        for fold in range(_FOLDS):
            scores[folds == fold] = self._model(data, rule, rows[folds != fold]).scores(data.X[rows[folds == fold]])
        return scores, data.y[rows]

    def _explain(self, data: Dataset) -> Explanation:
        solved = self._solved(data)
        return Explanation(
            f"{count(len(solved.support_), 'row')} of {len(data.X):,} lie on or inside a margin. These support "
            "vectors alone fix the boundary between each pair of classes.",
            "f(x) = Σ αⱼyⱼ·K(x, xⱼ) + b",
            r"f(x) = \sum_j \alpha_j y_j K(x, x_j) + b",
            [] if self.kernel == "linear" else [f"γ = {number(solved.gamma)}"],
            rows=np.sort(solved.support_),
        )

    def faults(self, state: Estimating, data: Dataset) -> list[Diagnosis]:
        if state.stage < 2 or not self._solved(data).fit_status_:
            return super().faults(state, data)
        detail = "It stopped at its limit of iterations. Scale the features, or lower C."
        stopped = Diagnosis("The solver did not converge", detail, remedies=[Remedy("Lower C", {"C": self.C / 10})])
        return [*super().faults(state, data), stopped]

    def diagnose(self, state: Estimating, data: Dataset) -> list[Diagnosis]:
        return [*super().diagnose(state, data), *swamping_feature(data, self.standardize)]

    def publish(self, state: Estimating, data: Dataset) -> None:
        super().publish(state, data)
        if isinstance(state.model, SupportVectors):
            solved = self._solved(data)
            self.support_, self.converged_ = data.table_rows(solved.support_), state.finished and not solved.fit_status_


def _explain_calibration(model: Decider) -> Explanation:
    assert isinstance(model, SupportVectors)
    return Explanation(
        "A class's score is its worst margin against another. Cross-validation finds the slope that makes the "
        "scores into probabilities.",
        "P(ωᵢ|x) ∝ exp(β·sᵢ)",
        r"P(\omega_i|x) \propto e^{\beta s_i}",
        [f"β = {number(model.slope)}"],
    )
