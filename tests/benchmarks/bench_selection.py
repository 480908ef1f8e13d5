"""Feature searches beside mlxtend's and scikit-learn's, and branch and bound beside exhaustive search."""

import math
import time
from functools import partial

import numpy as np
from mlxtend.feature_selection import SequentialFeatureSelector
from sklearn.datasets import load_breast_cancer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import RFE
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC

import workbench as wb
from tests.benchmarks.harness import Row, best_time
from tests.benchmarks.windows import in_a_window, settle
from workbench.core.data.generators import PlantedFeatures
from workbench.core.project.table_item import TableItem
from workbench.gui.training.session import Order

STUDY = PlantedFeatures(rows=4_321, features=184, useful=39, shift=0.3)


def once(work):
    started = time.perf_counter()
    answer = work()
    return time.perf_counter() - started, answer


def searched(X, y, **settings):
    run = wb.Run(wb.FeatureSelector(**settings), X, y)
    run.finish()
    return run.model


def _wrapper(search, name, ours, classifier, target):
    X, y = load_breast_cancer(return_X_y=True)
    X, floating = scale(X), len(search) == 4
    peer = partial(SequentialFeatureSelector, classifier, forward=search[1] == "f", floating=floating, cv=5)
    mine, found = best_time(lambda: searched(X, y, n_features=10, search=search, criterion=ours, cv=5), 7)
    peer(3, n_jobs=-1).fit(X[:, :6], y)  # Starts its processes.
    theirs, expected = once(lambda: peer(10, n_jobs=-1).fit(X, y))
    same = found.best_by_size_[10][0] == tuple(sorted(expected.k_feature_idx_))
    assert same or floating  # mlxtend goes back by another rule.
    remark = "the same subset" if same else f"scores {found.score_:.4f} against {expected.k_score_:.4f}"
    return Row(f"{search.upper()}, 10 of 30, {name} wrapper", "mlxtend", theirs, mine, target, remark)


def _branch_and_bound():
    X, y = load_breast_cancer(return_X_y=True)
    mine, found = best_time(lambda: searched(X[:, :25], y, n_features=10, search="branch-and-bound"))
    theirs, expected = once(lambda: searched(X[:, :25], y, n_features=10, search="exhaustive"))
    assert found.support_.tolist() == expected.support_.tolist()
    share = found.n_evaluations_ / expected.n_evaluations_
    remark = f"the same subset from {share:.2%} of the evaluations (5% {'met' if share <= 0.05 else 'MISSED'})"
    return Row("Branch and bound, 10 of 25", "our exhaustive search", theirs, mine, remark=remark)


def window_time(window, settings):
    """From filling in the form, through the cost estimate and “Run to the end”, until the result is drawn."""
    table = STUDY.table()
    window.bench.add(TableItem(name=table.name, table=table), "Generate")
    window.show_workspace("Train")
    session = window.workspace("Train").session
    settle(window)

    def search():
        session.draft(Order(wb.FeatureSelector, wb.FeatureSelector(n_features=39, **settings)))
        settle(window)
        window.perform("Run to the end")
        settle(window)
        return session.player.run.model

    seconds, found = once(search)
    return seconds, _recovered(found)


def _in_the_window(work, **settings):
    seconds, remark = in_a_window(window_time, settings)
    return Row(f"{work}, 39 of 184, in the window", "", math.nan, seconds, remark=remark)


def _recovered(selector):
    return f"{selector.support_[STUDY.planted()].sum()} of the 39 planted features"


def _study():
    table = STUDY.table()
    X, y = table.frame[table.features], table.frame[table.target]
    mine, found = best_time(lambda: searched(X, y, n_features=39, search="sbs", criterion="wrapper"), 1)
    yield Row("SBS, 39 of 184, 4,321 rows, shared-covariance wrapper", "", math.nan, mine, remark=_recovered(found))
    mine, found = best_time(lambda: searched(X, y, n_features=39, search="embedded"), 1)
    theirs, expected = once(lambda: RFE(LinearSVC(), n_features_to_select=39).fit(scale(X), y))
    assert np.array_equal(found.support_, expected.support_)
    yield Row("Embedded SVM, 39 of 184, 4,321 rows", "scikit-learn RFE", theirs, mine, remark=_recovered(found))
    yield _in_the_window("SBS with the shared-covariance wrapper", search="sbs", criterion="wrapper")
    yield _in_the_window("Embedded SVM", search="embedded")


def rows():
    shared = wb.GaussianBayes(covariance="shared"), LinearDiscriminantAnalysis(solver="lsqr")
    for search in ("sfs", "sbs", "sffs", "sbfs"):
        yield _wrapper(search, "shared-covariance", *shared, 200)
    yield _wrapper("sfs", "5-NN", KNeighborsClassifier(), KNeighborsClassifier(), 10)  # Ties fall the same way.
    yield _branch_and_bound()
    yield from _study()
