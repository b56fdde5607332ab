import numpy as np
import pytest
from made_up import dataset, fitted, frame, linear
from sklearn.cross_decomposition import PLSRegression

import plsflow
from plsflow import calibrate


def trygg_wold(X, y, orthogonal):
    """The published algorithm: predictive scores and loadings, then the orthogonal ones."""
    X, y, removed = X - X.mean(axis=0), y - y.mean(), []
    w = X.T @ y / np.linalg.norm(X.T @ y)
    for _ in range(orthogonal + 1):
        t = X @ w
        p = X.T @ t / (t @ t)
        direction = p - (w @ p) * w
        scores = X @ direction / np.linalg.norm(direction)
        removed.append((scores, X.T @ scores / (scores @ scores)))
        X = X - np.outer(*removed[-1])
    return t, p, removed[:-1]


@pytest.fixture(params=[1, -1])
def data(request):
    X, Y = linear(samples=30, variables=9, responses=1)
    return X, request.param * Y[:, 0]


@pytest.mark.parametrize("orthogonal", [0, 1, 3])
def test_opls_with_k_orthogonal_components_predicts_as_pls_with_one_more(data, orthogonal):
    X, y = data
    model = plsflow.fit(X[:20], y[:20], "opls", 1 + orthogonal)
    expected = PLSRegression(1 + orthogonal, scale=False).fit(X[:20], y[:20]).predict(X[20:])
    np.testing.assert_allclose(fitted(model, X[20:])[-1, :, 0], expected, rtol=1e-10)


@pytest.mark.parametrize("orthogonal", [0, 1, 3])
def test_scores_and_loadings_are_trygg_and_wold_s(data, orthogonal):
    model = plsflow.fit(*data, "opls", 4).sel(component=1 + orthogonal)
    t, p, removed = trygg_wold(*data, orthogonal)
    np.testing.assert_allclose(model.predictive_scores, t, atol=1e-9)
    np.testing.assert_allclose(model.predictive_loadings, p, atol=1e-9)
    for k, pair in enumerate(removed):
        own = np.outer(model.orthogonal_scores[:, k], model.orthogonal_loadings[:, k])
        np.testing.assert_allclose(own, np.outer(*pair), atol=1e-9)


def test_results_hold_the_scores_and_the_s_plot(data, tmp_path):
    X, y = data
    entry = dataset(frame(X, y[:, None]), tmp_path)
    options = {"methods": "opls", "components": 3}
    result = (
        calibrate(**entry, recipes={"plain": []}, validation={"permutations": 0}, **options)
        .response("y0")
        .opls
    )
    t, _, removed = trygg_wold(X, y, 2)
    np.testing.assert_allclose(result.predictive_scores, t, atol=1e-9)
    np.testing.assert_allclose(
        np.outer(result.orthogonal_scores, result.orthogonal_loadings),
        np.outer(*removed[0]),
        atol=1e-9,
    )
    np.testing.assert_allclose(result.covariance, np.cov(t, X.T)[0, 1:])
    np.testing.assert_allclose(result.correlation, np.corrcoef(t, X.T)[0, 1:])


@pytest.mark.parametrize(
    ("response", "count", "r2x", "r2y"), [("gender", 3, 0.275, 0.73), ("age", 2, 0.212, 0.476)]
)
def test_sacurine_has_the_shares_that_ropls_publishes(reference, response, count, r2x, r2y):
    others = list({"gender", "age", "bmi"} - {response})
    data = plsflow.read(reference / "tables" / "sacurine.csv", responses=response, ignore=others)
    model = plsflow.fit(data.X, data.Y, "opls", count, ["autoscale"])
    explained = model.predictive_explained[-1] + model.orthogonal_explained.sum()
    assert explained == pytest.approx(r2x, abs=5e-4)
    assert model.y_explained.sum() == pytest.approx(r2y, abs=5e-4)
