import numpy as np

import plsflow
from plsflow.solvers.svd import leading_svd


def wide_spectra():
    random = np.random.default_rng(0)
    X = np.cumsum(random.normal(size=(50, 42_000)), axis=1)
    return X - X.mean(axis=0), X[:, 30_000] + random.normal(size=50)


def test_the_svd_by_blocks_of_columns_equals_lapacks():
    X, _ = wide_spectra()
    values, Vt, scores = leading_svd(X, 6)
    U, expected, directions = np.linalg.svd(X, full_matrices=False)
    np.testing.assert_allclose(values, expected, atol=1e-12 * expected[0])
    np.testing.assert_allclose(np.abs(Vt), np.abs(directions[:6]), atol=1e-12)
    np.testing.assert_allclose(scores[:, :6], X @ Vt.T, atol=1e-11 * expected[0])
    np.testing.assert_allclose(np.abs(scores), np.abs(U * expected), atol=1e-11 * expected[0])


def test_pcr_of_a_very_wide_table_is_the_truncated_pseudoinverse():
    X, y = wide_spectra()
    U, values, Vt = np.linalg.svd(X, full_matrices=False)
    expected = Vt[:8].T @ (U[:, :8].T @ y / values[:8])
    found = plsflow.fit(X, y, "pcr", 8)["coefficients"].values[-1, :, 0]
    np.testing.assert_allclose(found, expected, atol=1e-10 * np.abs(expected).max())
