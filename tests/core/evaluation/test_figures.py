import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

from workbench.core.evaluation import curves
from workbench.core.evaluation.statistics import Design, wilson

scored_rows = st.lists(st.tuples(st.integers(0, 6), st.booleans()), min_size=2, max_size=40).filter(
    lambda rows: len({positive for _, positive in rows}) == 2
)


@given(st.permutations([(0.9, True), (0.5, True), (0.5, False), (0.1, False)]))
def test_tied_scores_count_half_in_any_row_order(rows):
    assert curves.roc(*map(np.array, zip(*rows, strict=True))).auc == 0.875


@given(scored_rows)
def test_areas_agree_with_scikit_learn_and_each_cut_gives_its_point(rows):
    scores, positive = map(np.array, zip(*rows, strict=True))
    curve = curves.roc(scores / 7, positive)
    assert curve.auc == pytest.approx(metrics.roc_auc_score(positive, scores))
    assert curve.average_precision == pytest.approx(metrics.average_precision_score(positive, scores))
    loss = np.array([[0.5, 5], [1, 0]])
    for cut, mean_loss in zip(curve.cuts, curve.mean_losses(loss), strict=True):
        assert loss[(scores / 7 >= cut).astype(int), positive.astype(int)].mean() == pytest.approx(mean_loss)


def test_the_cost_line_joins_points_of_equal_cost():
    curve, loss = curves.roc(np.arange(6.0), np.array([0, 1, 0, 0, 1, 1], bool)), np.array([[0, 2], [1, 0]])
    a, b, c = curve.equal_loss_line(loss, 2)
    on_line = np.isclose(a * curve.false_alarm_rate + b * curve.sensitivity + c, 0)
    assert on_line.tolist() == np.isclose(curve.mean_losses(loss), curve.mean_losses(loss)[2]).tolist()
    assert on_line.sum() == 2


def test_rates_of_a_screening_test():
    rates = curves.rates(np.array([[1820, 180], [10, 20]]))
    assert [rate[1] for rate in rates] == pytest.approx([20 / 30, 0.91, 0.1, 1820 / 1830])


def test_calibration_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    said = random.random(500)
    happened = random.random(500) < said**2
    found = curves.calibration(said, happened)
    assert np.allclose([found.observed, found.predicted], calibration_curve(happened, said, n_bins=10))
    assert found.brier == pytest.approx(metrics.brier_score_loss(happened, said))


def test_the_least_sure_rows_are_rejected_first_and_ties_together():
    first = np.array([0.6, 0.4, 0.8, 0.99])
    curve = curves.error_reject(np.column_stack([first, 1 - first]), np.array([1, 1, 1, 0]))
    assert (curve.rejected.tolist(), curve.error.tolist()) == ([0, 0.5, 0.75], [0.5, 0.5, 0])


@given(st.integers(0, 30))
def test_wilson_agrees_with_scipy(hits):
    assert wilson(hits / 30, 30) == pytest.approx(tuple(stats.binomtest(hits, 30).proportion_ci(method="wilson")))


def test_the_paired_test_is_nadeau_and_bengios():
    differences = np.array([0.03, 0.01, 0.05, -0.01, 0.02])
    t = differences.mean() / np.sqrt((1 / 5 + 1 / 4) * differences.var(ddof=1))
    design = Design(np.arange(6) * 20, 100, 1 / 4)
    assert design.paired_p(np.repeat(differences, 20), np.zeros(100)) == pytest.approx(2 * stats.t.sf(t, 4))


def test_one_split_is_tested_row_by_row():
    first, second = np.random.default_rng(0).integers(2, size=(2, 60)).astype(float)
    design = Design(np.array([0, 60]), 60, 0.5)
    assert design.paired_p(first, second) == pytest.approx(stats.ttest_rel(first, second).pvalue)
    assert design.paired_p(first, first) == 1


def test_folds_that_agree_by_chance_prove_nothing():
    design, one_error_each = Design(np.array([0, 20, 40]), 40, 1.0), np.tile(np.arange(20) == 0, 2).astype(float)
    assert design.paired_p(one_error_each, np.zeros(40)) > 0.05
    assert design.share_interval(np.ones(40)) == pytest.approx((0.9124, 1), abs=1e-4)


def test_rows_without_a_mistake_still_leave_room_for_a_cost():
    design, losses = Design(np.array([0, 50, 100]), 100, 1.0), np.array([[0.0, 10.0], [1.0, 0.0]])
    assert design.mean_interval(np.zeros(100), losses) == pytest.approx((0, 10 * 1.96**2 / (100 + 1.96**2)), rel=1e-3)
