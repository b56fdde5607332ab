import numpy as np
import pandas as pd
import pytest
import scipy.linalg
from made_up import dataset, frame, linear
from numpy.testing import assert_allclose

import plsflow
from plsflow import calibrate

# A kinase cycle: S is phosphorylated by E through the complex ES, and P decays back to S.
NETWORK = pd.DataFrame(
    [[-1, 1, 0, 1], [-1, 1, 1, 0], [1, -1, -1, 0], [0, 0, 1, -1]],
    index=["S", "E", "ES", "P"],
    columns=["bind", "release", "convert", "decay"],
)


@pytest.mark.parametrize("shape", [(24, 5), (6, 20)])
def test_pca_equals_that_of_scikit_learn(shape):
    from sklearn.decomposition import PCA

    X = linear(*shape)[0]
    theirs, svd = PCA(5, svd_solver="full").fit(X), plsflow.decompose(X)
    assert svd["rank"] == 5
    assert svd.condition_number == pytest.approx(np.divide(*theirs.singular_values_[[0, -1]]))
    svd = svd.sel(component=slice(1, 5))
    assert_allclose(svd.singular_values, theirs.singular_values_)
    assert_allclose(svd.explained, theirs.explained_variance_ratio_)
    assert_allclose(svd["cumulative"], theirs.explained_variance_ratio_.cumsum())
    assert_allclose(svd.loadings, theirs.components_.T)
    assert_allclose(svd.scores, theirs.transform(X))


def test_autoscaled_pca_has_the_eigenvalues_of_the_correlation_matrix():
    X = linear()[0]
    values = plsflow.decompose(X, recipe=["autoscale"]).singular_values
    assert_allclose(values**2 / 23, np.linalg.eigvalsh(np.corrcoef(X.T))[::-1])


def test_uncentred_scores_and_loadings_rebuild_the_matrix():
    svd = plsflow.decompose(NETWORK, center=False)
    assert_allclose(svd.scores.values @ svd.loadings.values.T, NETWORK, atol=1e-14)
    assert (svd["rank"], svd.condition_number) == (2, np.inf)


def test_rounding_under_a_large_offset_is_not_counted_as_rank():
    rng = np.random.default_rng(0)
    assert plsflow.decompose(rng.normal(size=(20, 3)) @ rng.normal(size=(3, 8)) + 1e6)["rank"] == 3


@pytest.mark.parametrize("A", [NETWORK, linear(4, 7)[0], [[1, 2, 3]], np.eye(3), np.zeros((3, 2))])
def test_the_pseudoinverse_and_both_null_spaces_equal_those_of_scipy(A):
    assert_allclose(plsflow.pseudoinverse(A), scipy.linalg.pinv(A), atol=1e-12)
    bases = plsflow.null_space(A).values, plsflow.left_null_space(A).values.T
    for ours, matrix in zip(bases, (A, np.transpose(A)), strict=True):
        theirs = scipy.linalg.null_space(matrix)
        assert ours.shape == theirs.shape
        assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-12)


def test_null_spaces_give_a_networks_fluxes_and_conserved_totals_by_name():
    K, G = plsflow.null_space(NETWORK), plsflow.left_null_space(NETWORK)
    assert_allclose(K.sel(variable="convert"), K.sel(variable="decay"))
    assert_allclose(NETWORK.values @ K.values, 0, atol=1e-14)
    total_enzyme = G.sample.isin(["E", "ES"]).values * 1.0
    assert_allclose(total_enzyme @ G.values.T @ G.values, total_enzyme, atol=1e-14)


def test_cross_covariance_is_the_svd_of_x_transposed_y():
    X, Y = linear(responses=3)
    pairs, covariance = plsflow.cross_covariance(X, Y), np.cov(X.T, Y.T)[:5, 5:]
    assert_allclose(pairs.covariance, scipy.linalg.svdvals(covariance))
    assert_allclose(
        (pairs.x_weights * pairs.covariance).values @ pairs.y_weights.values.T, covariance
    )
    between = np.cov(pairs.x_scores.T, pairs.y_scores.T)[:3, 3:]
    assert_allclose(between, np.diag(pairs.covariance), atol=1e-12)


def test_cross_covariance_leaves_out_samples_that_lack_a_response():
    X, Y = linear()
    Y[0, 1] = np.nan
    pairs = plsflow.cross_covariance(X, Y)
    assert_allclose(pairs.covariance, scipy.linalg.svdvals(np.cov(X[1:].T, Y[1:].T)[:5, 5:]))
    assert "1 sample lacks a response" in plsflow.notes(pairs)[0]


def _dependencies(config):
    done = calibrate(
        **config,
        recipes={"plain": []},
        validation={"permutations": 0, "nested": False},
        methods=["mlr"],
    )
    start = "The predictors are exactly dependent: "
    return [note[len(start) : -1] for note in done.summary["notes"] if note.startswith(start)]


def test_an_exact_dependency_is_written_out(tmp_path):
    X, Y = linear(responses=1)
    assert _dependencies(dataset(frame(X, Y), tmp_path)) == []
    X[:, 4] = 3 + X[:, 0] - 2 * X[:, 2]
    assert _dependencies(dataset(frame(X, Y), tmp_path)) == ["x0 - 2 x2 - x4 = -3"]


def test_the_parts_of_cornells_mixture_are_found_to_sum_to_one(reference):
    found = _dependencies({"file": reference / "tables" / "cornell.csv", "responses": ["y"]})
    assert found == ["x1 + x2 + x3 + x4 + x5 + x6 + x7 = 1"]


def test_a_dataset_without_responses_gets_its_principal_components(tmp_path):
    X, Y = linear()
    pca = calibrate(**dataset(frame(X, Y[:, :0]), tmp_path)).results.pca
    assert_allclose(pca.explained, np.linalg.eigvalsh(np.corrcoef(X.T))[::-1] / 5)
