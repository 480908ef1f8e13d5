import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal

from workbench.core.geometry.densities import Densities, log_window_sums
from workbench.core.stepping.shapes import Gaussians


@given(rows=st.integers(2, 600), features=st.integers(1, 11), count=st.integers(1, 6), diagonal=st.booleans())
def test_agrees_with_scipy(rows, features, count, diagonal):
    random = np.random.default_rng(rows)
    X, means = 3 * random.normal(size=(rows, features)), random.normal(size=(count, features))
    factors = random.normal(size=(count, features, features + 2))
    covariances = factors @ factors.swapaxes(1, 2) * (np.eye(features) if diagonal else 1)
    model = Gaussians(random.dirichlet(np.ones(count)), means, covariances)
    logs = np.column_stack([multivariate_normal(*pair).logpdf(X) for pair in zip(means, covariances, strict=True)])
    logs += np.log(model.weights)
    shares = softmax(logs, axis=1)

    np.testing.assert_array_equal(model.assign(X), logs.argmax(axis=1))
    np.testing.assert_allclose(model.responsibilities(X), shares, rtol=1e-9, atol=1e-100)
    np.testing.assert_allclose(model.log_density(X), logsumexp(logs, axis=1), rtol=1e-10)
    log_likelihood, moments = Densities(model.weights, means, covariances).expect(X, diagonal=diagonal)
    centred = X[:, np.newaxis] - means
    scatters = np.einsum("ij,ija,ija->ja" if diagonal else "ij,ija,ijb->jab", shares, centred, centred)
    np.testing.assert_allclose(log_likelihood, logsumexp(logs, axis=1).sum(), rtol=1e-10)
    np.testing.assert_allclose(moments.sizes, shares.sum(axis=0), atol=1e-8)
    np.testing.assert_allclose(moments.shifts, np.einsum("ij,ija->ja", shares, centred), atol=1e-8)
    np.testing.assert_allclose(moments.scatters, scatters, atol=1e-8)


def test_remote_rows_and_zero_weights_give_proper_shares():
    model = Gaussians(np.array([0, 0.5, 0.5]), np.array([[9.0], [0.0], [1.0]]), np.ones((3, 1, 1)))
    shares = model.responsibilities(np.array([[9.0], [1e6], [-1e6], [1e200]]))
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_array_equal(shares[:, 0], 0)
    np.testing.assert_array_equal(shares[1:3], [[0, 0, 1], [0, 1, 0]])


@pytest.mark.parametrize("count", [1, 6, 131])
def test_weighted_windows_add_up_as_in_scipy(count):
    random = np.random.default_rng(count)
    X, points, weights = 30 * random.normal(size=(300, 3)), random.normal(size=(count, 3)), random.gamma(0.2, 9, count)
    expected = logsumexp(-np.square(X[:, np.newaxis] - points).sum(axis=2) / 2, axis=1, b=weights)
    np.testing.assert_allclose(log_window_sums(X, points, weights), expected, rtol=1e-12, atol=1e-12)
