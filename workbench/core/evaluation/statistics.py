"""Intervals and tests for means over tested rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtr, stdtrit

from workbench.core.arrays import Floats, Integers

LEVEL = 0.95


class Design(NamedTuple):
    """How the tested rows came about. Values are given for each of them, fold after fold."""

    edges: Integers
    """Where each fold's rows start, and where the last one's end."""
    distinct: int
    """The number of different rows tested."""
    overlap: float
    """A fold's test rows for each of its training rows."""

    @property
    def freedom(self) -> int:
        folds = len(self.edges) - 1
        return max(1, (folds if folds > 1 else self.distinct) - 1)

    def fold_means(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.edges[:-1]) / np.diff(self.edges)

    def variance(self, values: Floats) -> float:
        """Of the mean, with Nadeau and Bengio's correction for folds that share training rows.

        A few folds can agree by chance, so it is never taken to be less than that of independent rows.
        """
        means = self.fold_means(values)
        corrected = (1 / len(means) + self.overlap) * means.var(ddof=1) if len(means) > 1 else 0.0
        return float(max(corrected, values.var() / max(1, self.distinct - 1)))

    def share_interval(self, hits: Floats) -> tuple[float, float]:
        """Wilson's, for as many independent rows as would give the same variance."""
        share, variance = float(hits.mean()), self.variance(hits)
        low, high = wilson(share, share * (1 - share) / variance + 1 if variance else self.distinct)
        return float(low), float(high)

    def mean_interval(self, values: Floats, possible: Floats) -> tuple[float, float]:
        """Student's. Where all rows agree, Wilson's share of them might have had any of the `possible` values."""
        if values.min() == values.max():
            share, seen = wilson(0.0, self.distinct)[1], values[0]
            return float(seen + share * (possible.min() - seen)), float(seen + share * (possible.max() - seen))
        reach = stdtrit(self.freedom, (1 + LEVEL) / 2) * self.variance(values) ** 0.5
        return float(max(values.min(), values.mean() - reach)), float(min(values.max(), values.mean() + reach))

    def paired_p(self, first: Floats, second: Floats) -> float:
        """Two-sided: how often equally good methods would differ by this much."""
        differences = first - second
        if (variance := self.variance(differences)) == 0:
            return float(not differences.any())
        return float(2 * stdtr(self.freedom, -abs(differences.mean()) / variance**0.5))


def wilson(share: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    share, pull = np.asarray(share), ndtri((1 + LEVEL) / 2) ** 2 / np.asarray(trials)
    centre, reach = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return np.clip((centre - reach) / (1 + pull), 0, share), np.clip((centre + reach) / (1 + pull), share, 1)
