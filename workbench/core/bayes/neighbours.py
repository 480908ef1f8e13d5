"""Classifiers that keep the training rows: nearest neighbours and Parzen windows."""

from dataclasses import dataclass
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors as Searcher

from workbench.core.arrays import Floats, Integers
from workbench.core.bayes.moments import class_moments
from workbench.core.bayes.staged import Estimating, Stage, StagedClassifier, check_rows
from workbench.core.clustering.diagnosis import swamping_feature
from workbench.core.compute import thread_count
from workbench.core.data.dataset import Dataset
from workbench.core.decisions.decider import Decider
from workbench.core.geometry.densities import log_window_sums
from workbench.core.geometry.nearest import Tiles
from workbench.core.progress import PAIRS_PER_PIECE, in_pieces
from workbench.core.stepping.explanation import Diagnosis, Explanation
from workbench.core.stepping.settings import setting
from workbench.core.wording import count, number, vector

_POWERS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": np.inf}
_MOST_TREE_FEATURES = 10
"""In more dimensions a tree is slower than comparing with every row."""
_trees: WeakKeyDictionary["Neighbours", Any] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Neighbours(Decider):
    kind = "neighbours"
    has_densities = False

    points: Floats
    labels: Integers
    k: int
    metric: str
    by_distance: bool

    def nearest(self, X: Floats) -> tuple[Floats, Integers]:
        """Distances and positions, each (rows, k)."""
        points, features = self.points.shape
        # Euclidean comparisons are so quick that a tree pays only above this many rows.
        if self.metric == "euclidean" and points < 20 * 3**features:
            return Tiles(X).neighbours(self.points, self.k)
        if self.metric == "euclidean" or features <= _MOST_TREE_FEATURES:
            if self not in _trees:
                _trees[self] = KDTree(self.points, leafsize=24, balanced_tree=False)
            return _trees[self].query(X, range(1, self.k + 1), p=_POWERS[self.metric], workers=thread_count())
        return Searcher(n_neighbors=self.k, algorithm="brute", metric=self.metric).fit(self.points).kneighbors(X)

    def votes(self, X: Floats) -> Floats:
        """(rows, classes)"""
        found = [self.nearest(piece) for piece in in_pieces(X, max(4096, PAIRS_PER_PIECE // len(self.points)))]
        (distances, rows), classes = map(np.concatenate, zip(*found, strict=True)), len(self.rule.priors)
        weights = np.ones(rows.shape)
        if self.by_distance:  # Rows at no distance share the whole vote.
            np.divide(distances.min(axis=1, keepdims=True), distances, out=weights, where=distances > 0)
        cells = self.labels.take(rows, mode="clip") + classes * np.arange(len(X))[:, np.newaxis]
        return np.asarray(np.bincount(cells.ravel(), weights.ravel(), len(X) * classes), float).reshape(-1, classes)

    @np.errstate(divide="ignore")
    def log_likelihoods(self, X: Floats) -> Floats:
        return np.log(self.votes(X) / np.bincount(self.labels))

    def posteriors(self, X: Floats) -> Floats:
        """Without logarithms, so that equal votes stay exactly equal."""
        shares = self.votes(X) * (self.rule.priors / (np.bincount(self.labels) / len(self.labels))).round(12)
        shares[~shares.any(axis=1)] = self.rule.priors
        return shares / shares.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Windows(Decider):
    kind = "parzen windows"

    points: Floats
    labels: Integers
    widths: Floats
    """The window's deviation along each feature."""

    def log_likelihoods(self, X: Floats) -> Floats:
        groups = (self.points[self.labels == group] for group in range(len(self.rule.priors)))
        logs = np.column_stack([self._log_mean_window(X, points) for points in groups])
        return logs - np.log(self.widths * np.sqrt(2 * np.pi)).sum()

    def _log_mean_window(self, X: Floats, points: Floats) -> Floats:
        centre = points.mean(axis=0)
        kept = (points - centre) / self.widths
        logs = [
            log_window_sums((rows - centre) / self.widths, kept) for rows in in_pieces(X, PAIRS_PER_PIECE // len(kept))
        ]
        return np.concatenate(logs) - np.log(len(kept))


@dataclass(eq=False, repr=False, kw_only=True)
class NearestNeighbours(StagedClassifier):
    """Lets the k training rows nearest to a row vote on its class (k-NN)."""

    title = "Nearest neighbours"
    family = "Other classifiers"
    uses_distances = True

    n_neighbors: int = setting(5, "Neighbours k", "How many rows vote.", least=1, most=1000)
    weights: Literal["uniform", "distance"] = setting("uniform", "Votes", "uniform: all equal. distance: 1/distance.")
    metric: Literal["euclidean", "manhattan", "chebyshev"] = setting("euclidean", "Distance", "What near means.")

    def estimates(self, data: Dataset) -> list[Stage]:
        k = min(self.n_neighbors, len(data.X))

        def keep(model: Decider) -> Neighbours:
            return Neighbours(data.X.copy(), data.y, k, self.metric, self.weights == "distance", rule=model.rule)

        told = Explanation(
            f"All {count(len(data.X), 'row')} are kept, and the {k:,} nearest to a row vote. A training row is its "
            "own nearest neighbour, so the training errors flatter this method.",
            "p(x|ωᵢ) ∝ kᵢ/nᵢ",
            r"p(x|\omega_i) \propto \frac{k_i}{n_i}",
        )
        return [Stage("keep the rows", keep, lambda _: told)]

    def faults(self, state: Estimating, data: Dataset) -> list[Diagnosis]:
        detail = f"k is {self.n_neighbors:,} and there are {count(len(data.X), 'row')}. Choose a smaller k."
        all_vote = [Diagnosis("Every row votes", detail)] if self.n_neighbors >= len(data.X) else []
        return [*super().faults(state, data), *all_vote]

    def diagnose(self, state: Estimating, data: Dataset) -> list[Diagnosis]:
        return [*super().diagnose(state, data), *swamping_feature(data, self.standardize)]


@dataclass(eq=False, repr=False, kw_only=True)
class Parzen(StagedClassifier):
    """Estimates each class's density as the mean of a Gaussian window on each of its rows."""

    title = "Parzen windows"

    bandwidth: Literal["scott"] | float = setting(
        "scott",
        "Window width h",
        "In deviations within the classes. scott is n^(−1/(d + 4)), for the mean size n of a class.",
        least=1e-4,
    )

    def check_size(self, data: Dataset) -> None:
        check_rows(self.title, data)

    def estimates(self, data: Dataset) -> list[Stage]:
        scott = (len(data.X) / len(data.classes)) ** (-1 / (data.X.shape[1] + 4))
        width = scott if self.bandwidth == "scott" else float(self.bandwidth)

        def widths() -> Floats:
            return width * class_moments(data, diagonal=True).units

        def explain(_: Decider) -> Explanation:
            return Explanation(
                "Each row gets a Gaussian window, and a class's density is the mean of its windows. A training row "
                "lies under its own window, so the training errors flatter this method.",
                "p(x|ωᵢ) = Σ N(x; xⱼ, h²σ²)/nᵢ",
                r"p(x|\omega_i) = \frac{1}{n_i}\sum_j N(x;\,x_j, h^2\sigma^2)",
                [f"h = {number(width)}", f"hσ = {vector(widths())}"],
            )

        return [Stage("place the windows", lambda m: Windows(data.X.copy(), data.y, widths(), rule=m.rule), explain)]
