import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from workbench.core.geometry.nearest import Tiles
from workbench.core.stepping.shapes import Centres


def brute_force(X, centres):
    return cdist(X, centres, "sqeuclidean").argmin(axis=1)


@given(
    rows=st.integers(0, 300),
    features=st.integers(1, 70),
    centres=st.integers(1, 21),
    offset=st.sampled_from([0, 1e9]),
    scale=st.sampled_from([1, 1e-60, 1e60]),
)
def test_agrees_with_brute_force(rows, features, centres, offset, scale):
    random = np.random.default_rng(rows)
    X, points = (scale * (offset + random.normal(size=(size, features))) for size in (rows, centres))
    np.testing.assert_array_equal(Centres(points).assign(X), brute_force(X, points))


def test_the_first_centre_wins_a_tie():
    random = np.random.default_rng(0)
    X, points = random.integers(4, size=(500, 3)).astype(float), random.integers(4, size=(9, 3)).astype(float)
    np.testing.assert_array_equal(Centres(points).assign(X), brute_force(X, points))


@pytest.mark.parametrize("features", [1, 2, 300])
def test_rows_too_near_the_border_for_single_precision(features):
    random = np.random.default_rng(0)
    points = random.normal(size=(2, features))
    side = random.choice([-1, 1], size=(2000, 1))
    X = points.mean(axis=0) + side * 10.0 ** random.uniform(-11, -4, size=side.shape) * (points[1] - points[0])
    X = np.vstack([X, random.normal(size=(3000, features)) + 3])
    np.testing.assert_array_equal(Centres(points).assign(X)[:2000], side[:, 0] > 0)


@pytest.mark.parametrize("wild", [1e7, 1e17, 1e25, 1e45, 1e120])
@pytest.mark.parametrize("place", [0, 1])
def test_wild_rows_and_centres(wild, place):
    random = np.random.default_rng(0)
    X, points = random.normal(size=(400, 2)), random.normal(size=(6, 2))
    X[place], points[3] = wild, 0.9 * wild
    np.testing.assert_array_equal(Centres(points).assign(X), brute_force(X, points))


def test_transfers_count_only_the_rows_that_moved():
    random = np.random.default_rng(0)
    X, points = random.normal(size=(60_000, 5)), random.normal(size=(7, 5))
    before, after = random.integers(-1, 7, size=len(X)), brute_force(X, points)
    moved = Tiles(X).transfers(points, before)
    assert moved.changed == np.count_nonzero(before != after)
    for cluster in range(7):
        assert moved.sizes[cluster] == (after == cluster).sum() - (before == cluster).sum()
        np.testing.assert_allclose(moved.sums[cluster], X[after == cluster].sum(0) - X[before == cluster].sum(0))


def test_rows_of_another_width_are_refused():
    with pytest.raises(ValueError, match="2 features"):
        Centres(np.zeros((3, 2))).assign(np.zeros((5, 4)))


@pytest.mark.parametrize("kind", ["plain", "offset", "ties", "outliers", "tiny"])
@pytest.mark.parametrize("k", [1, 4, 37])
def test_the_k_nearest_are_those_that_sorting_finds(kind, k):
    random = np.random.default_rng(k)
    rows = random.normal(size=(250, 7))
    if kind == "outliers":
        rows[::9] *= 10.0 ** random.integers(3, 60, (28, 1))
    rows = {"offset": rows + 1e9, "ties": rows.round(), "tiny": rows * 1e-40}.get(kind, rows)
    X, points = rows[:101], rows[51:]
    exact = np.sqrt(np.square(X[:, np.newaxis] - points).sum(axis=2))
    distances, found = Tiles(X).neighbours(points, k)
    np.testing.assert_allclose(np.sort(distances), np.sort(exact)[:, :k], rtol=1e-12)
    np.testing.assert_allclose(np.take_along_axis(exact, found, axis=1), distances, rtol=1e-12)
    assert all(len(set(line)) == k for line in found)
