import threading

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.datasets import load_wine
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KernelDensity, KNeighborsClassifier
from sklearn.svm import SVC

import workbench as wb
from tests.core.stepping.support import blobs
from workbench.core.progress import Cancelled

KINDS = [wb.GaussianBayes, wb.Mahalanobis, wb.NaiveBayes, wb.MixtureBayes, wb.Parzen, wb.SVM]
BY_DISTANCE = [wb.MinimumDistance, wb.NearestNeighbours]


@pytest.mark.parametrize("kind", KINDS + BY_DISTANCE)
@pytest.mark.parametrize("features", [3, 12])
def test_units_and_offsets_change_nothing(kind, features):
    X, y = blobs(150, features, 3, distance=0.7)
    X = np.round(X * 1024) / 1024
    scale = 2.0**-30 if kind in BY_DISTANCE else 2.0 ** np.linspace(-30, 30, features).round()
    expected = kind().fit(X, y).predict_proba(X)
    for other in (X * scale, X + 1e9):
        np.testing.assert_allclose(kind().fit(other, y).predict_proba(other), expected, atol=2e-3)


@pytest.mark.parametrize("kind", KINDS + BY_DISTANCE)
def test_a_class_of_one_row_is_named_and_gets_its_column(kind):
    X, y = np.array([[0], [1], [2], [10], [11], [12], [30]]), np.array(list("AAABBBC"))
    model = kind().fit(X, y)
    assert any("only one row" in notice and ": C." in notice for notice in model.notices_)
    assert model.predict_proba(X).shape == (7, 3)
    np.testing.assert_allclose(model.predict_proba([*X, [1e6]]).sum(axis=1), 1)


def test_an_unseen_label_leaves_the_priors():
    model = wb.NaiveBayes().fit(pd.DataFrame({"colour": ["red", "red", "red", "blue"]}), list("AAAB"))
    with pytest.warns(UserWarning, match="green"):
        np.testing.assert_allclose(model.predict_proba(pd.DataFrame({"colour": ["green"]})), [[0.75, 0.25]])


def test_naive_bayes_multiplies_tables_and_gaussians():
    X, y = blobs(300, 4, 3)
    codes = np.column_stack([X[:, 2] > 0, np.digitize(X[:, 3], [-1, 0, 1])])
    frame = pd.DataFrame({"u": X[:, 0], "p": codes[:, 0].astype(str), "q": codes[:, 1].astype(str), "v": X[:, 1]})
    joint = GaussianNB(var_smoothing=0).fit(X[:, :2], y).predict_proba(X[:, :2])
    joint *= CategoricalNB().fit(codes, y).predict_proba(codes)
    found = wb.NaiveBayes(standardize=True).fit(frame, y).predict_proba(frame)
    np.testing.assert_allclose(found, joint / joint.sum(axis=1, keepdims=True), atol=1e-10)


def test_naive_bayes_counts_bins():
    X, y = blobs(200, 2, 2)
    codes = X.argsort(axis=0).argsort(axis=0) // 50
    expected = CategoricalNB().fit(codes, y).predict_proba(codes)
    np.testing.assert_allclose(wb.NaiveBayes(bins=4).fit(X, y).predict_proba(X), expected)


def test_naive_bayes_skips_missing_cells():
    frame = pd.DataFrame({"size": [1, 3, None, 10, 14, 12], "tint": ["x", None, "x", "y", "x", "y"]})
    run = wb.Run(wb.NaiveBayes(), frame, list("aaabbb"))
    run.finish()
    joint = np.array([[3 / 4, 2 / 5], [norm.pdf(6, 2, 1), norm.pdf(6, 12, np.sqrt(8 / 3))], [1, 1]])
    found = run.model.predict_proba(pd.DataFrame({"size": [None, 6, None], "tint": ["x", None, None]}))
    np.testing.assert_allclose(found, joint / joint.sum(axis=1, keepdims=True))
    assert not any("Filled" in step for step in run.data.preparation.steps)
    np.testing.assert_allclose(run.fork(remove=[5]).model.var_, [[1], [4]])


def test_a_fork_that_fills_cells_prepares_the_table_again():
    frame = pd.DataFrame({"size": [1, 3, np.nan, 10, 14, 12], "kind": pd.Categorical(list("aaabbb"))})
    fork = wb.Run(wb.NaiveBayes(), wb.Table("t", frame, "kind")).fork(missing="mean")
    fork.finish()
    np.testing.assert_allclose(fork.model.theta_, [[4], [12]])


@pytest.mark.parametrize("features", [3, 15])
@pytest.mark.parametrize("settings", [{}, {"weights": "distance"}, {"metric": "manhattan", "n_neighbors": 4}])
def test_neighbours_agree_with_scikit_learn(features, settings):
    X, y = blobs(400, features, 3, distance=0.5)
    ours, peer = (kind(**settings).fit(X[:200], y[:200]) for kind in (wb.NearestNeighbours, KNeighborsClassifier))
    np.testing.assert_allclose(ours.predict_proba(X[200:]), peer.predict_proba(X[200:]), atol=1e-9)
    np.testing.assert_array_equal(ours.predict(X[200:]), peer.predict(X[200:]))


def test_parzen_windows_agree_with_scikit_learn():
    X, y = blobs(600, 3, 2)
    windows = wb.Parzen(bandwidth=0.5).fit(X, y).parameters_
    np.testing.assert_allclose(windows.widths, 0.5 * np.sqrt((X[::2].var(axis=0) + X[1::2].var(axis=0)) / 2))
    scaled = X / windows.widths
    logs = [KernelDensity(leaf_size=600).fit(scaled[y == group]).score_samples(scaled) for group in (0, 1)]
    np.testing.assert_allclose(windows.log_likelihoods(X), np.transpose(logs) - np.log(windows.widths).sum())


def test_a_row_far_from_every_window_still_has_a_nearest_class():
    model = wb.Parzen().fit([[0], [1], [10], [11]], list("aabb"))
    np.testing.assert_array_equal(model.predict_proba([[-1e6], [1e6]]), np.eye(2))


def test_the_svm_can_be_cancelled_while_libsvm_works(monkeypatch):
    solving, released = threading.Event(), threading.Event()
    monkeypatch.setattr(SVC, "fit", lambda *_: (solving.set(), released.wait()))

    def cancel(fraction, doing):
        if solving.is_set():
            raise Cancelled

    run = wb.Run(wb.SVM(), *blobs(60, 2, 2))
    with pytest.raises(Cancelled):
        run.finish(cancel)
    released.set()
    assert run.position < 2


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_svm_decides_as_libsvm_does(kernel, classes):
    X, y = load_wine(return_X_y=True)
    X, y = (X[:, :3] - X[:, :3].mean(axis=0)) / X[:, :3].std(axis=0), y % classes
    ours, peer = wb.SVM(kernel=kernel).fit(X, y), SVC(kernel=kernel, coef0=1).fit(X, y)
    np.testing.assert_array_equal(ours.predict(X), peer.predict(X))


@pytest.mark.parametrize("features", [3, 80])
def test_the_svm_s_margins_are_libsvm_s_in_few_or_many_dimensions(features):
    X, y = blobs(200, features, 2, distance=0.3)
    ours, peer = wb.SVM(standardize=False, gamma=0.05).fit(X, y), SVC(gamma=0.05).fit(X, y)
    np.testing.assert_allclose(ours.parameters_.scores(X)[:, 1], peer.decision_function(X), atol=5e-3)


def test_the_svm_s_probabilities_are_near_the_true_ones():
    random = np.random.default_rng(0)
    y = np.arange(1500) % 2
    X = random.normal(size=(1500, 1)) + 2 * y[:, np.newaxis] - 1
    found = wb.SVM(kernel="linear").fit(X, y).predict_proba(X)[:, 1]
    np.testing.assert_allclose(found, 1 / (1 + np.exp(-2 * X[:, 0])), atol=0.07)


def test_a_mixture_per_class_parts_what_one_gaussian_cannot():
    random = np.random.default_rng(0)
    clump = np.arange(400) % 4
    X, y = random.normal(size=(400, 1)) + 10 * clump[:, np.newaxis], clump % 2
    model = wb.MixtureBayes().fit(X, y)
    assert wb.GaussianBayes().fit(X, y).score(X, y) < 0.8
    assert (model.score(X, y), model.converged_, model.notices_) == (1, True, [])
    np.testing.assert_allclose(np.sort(model.parameters_.means[:, 0]), [0, 10, 20, 30], atol=0.4)


@pytest.mark.parametrize(("kind", "shape"), [(wb.SVM, (100_002, 1)), (wb.GaussianBayes, (4, 6_000))])
def test_data_past_a_limit_is_refused(kind, shape):
    with pytest.raises(wb.InputError, match=r"at most 100,000|pass the limit"):
        kind().fit(*blobs(*shape, 2))
