"""Each step against the same rule written out with one plain PLS fit at a time."""

import numpy as np
import oracle
import pytest
from made_up import linear
from scipy import stats
from sklearn.cross_decomposition import PLSRegression

import plsflow
from plsflow.models.solving import selection_units


def selected(X, y, step, before=(), **options):
    """The kept variables, and each row's number in the step's random order."""
    model = plsflow.fit(X, y, recipe=[*before, {step: options}])
    return model.selected.values, selection_units(model.training_units.values)


def slopes(X, y, count, autoscale=False):
    """As (component, variable)."""
    sd = X.std(axis=0, ddof=1) if autoscale else np.ones(X.shape[1])
    Z, centred = (X - X.mean(axis=0)) / sd, (y - y.mean())[:, None]
    found = oracle.pls(Z, centred, min(count, X.shape[1]))[..., 0] / sd
    return found[np.minimum(np.arange(count), len(found) - 1)]


def squared_errors(X, y, train, count, autoscale=False):
    new = X[~train] - X[train].mean(axis=0)
    predicted = slopes(X[train], y[train], count, autoscale) @ new.T + y[train].mean()
    return ((predicted - y[~train]) ** 2).sum(axis=1)


def press(X, y, folds, count=4, autoscale=False):
    return sum(squared_errors(X, y, folds != f, count, autoscale) for f in np.unique(folds))


def vip(X, y, count):
    model = PLSRegression(count, scale=False).fit(X, y)
    explained = (model.x_scores_**2).sum(axis=0) * model.y_loadings_[0] ** 2
    return np.sqrt(X.shape[1] * model.x_weights_**2 @ explained / explained.sum())


@pytest.fixture(params=range(3))
def data(request):
    X, Y = linear(samples=33, variables=18, responses=1, seed=request.param, noise=1.5)
    return X, Y[:, 0]


def test_vip_keeps_scores_above_one_at_the_count_with_the_lowest_inner_error(data):
    kept, order = selected(*data, "select_vip", max_components=4)
    count = press(*data, order % 5).argmin() + 1
    assert np.array_equal(kept, vip(*data, count) >= 1)


def test_threshold_and_top_cut_the_same_ranking(data):
    scores = vip(*data, 2)
    assert np.array_equal(
        selected(*data, "select_vip", components=2, threshold=0.7)[0], scores >= 0.7
    )
    kept = selected(*data, "select_vip", components=2, top=3)[0]
    assert set(np.flatnonzero(kept)) == set(np.argsort(-scores)[:3])


def test_selectivity_ratio_keeps_ratios_above_their_mean(data):
    X, y = data
    r = np.corrcoef(X.T, X @ slopes(X, y, 3)[-1])[-1, :-1]
    ratios = r**2 / (1 - r**2)
    assert np.array_equal(selected(X, y, "select_ratio", components=3)[0], ratios >= ratios.mean())


@pytest.mark.parametrize("before", [[], ["autoscale"]])
def test_jackknife_keeps_coefficients_that_pass_the_t_test(data, before):
    X, y = data
    kept, order = selected(X, y, "select_jackknife", before, components=3, level=0.1)
    parts = [slopes(X[order % 10 != f], y[order % 10 != f], 3, before)[-1] for f in range(10)]
    error = np.sqrt(0.9 * ((parts - np.mean(parts, axis=0)) ** 2).sum(axis=0))
    p = 2 * stats.t.sf(np.abs(slopes(X, y, 3, before)[-1]) / error, 9)
    assert np.array_equal(kept, p <= 0.1)


def test_backward_elimination_equals_a_loop_in_which_each_inner_fold_ranks_alone(data):
    X, y = data
    kept, order = selected(X, y, "select_backward", max_components=4)
    trains = [order >= 0, *(order % 5 != f for f in range(5))]
    left, rounds = [np.arange(18)] * 6, []
    for size in [14, 11, 9, 7, 6, 5, 4, 3, 2, 1, 0]:
        errors = sum(squared_errors(X[:, c], y, t, 4) for c, t in zip(left, trains, strict=True))
        rounds.append((errors.min(), left[0]))
        for place, train in enumerate(trains):
            own = X[train][:, left[place]]
            strength = np.abs(slopes(own, y[train], 4)[errors.argmin()]) * own.std(axis=0)
            left[place] = left[place][np.argsort(-strength)[:size]]
    assert set(np.flatnonzero(kept)) == set(min(rounds, key=lambda own: own[0])[1])


def forward_loop(X, y, folds, interval, count, autoscale=False, top=None):
    chosen, lowest = [], np.inf
    for _ in range(top or interval.max() + 1):
        error, best = min(
            (press(X[:, np.isin(interval, [*chosen, new])], y, folds, count, autoscale).min(), new)
            for new in set(interval) - set(chosen)
        )
        if not top and error >= 0.99 * lowest:
            break
        chosen, lowest = [*chosen, best], error
    return np.isin(interval, chosen)


@pytest.mark.parametrize("before", [[], ["autoscale"]])
@pytest.mark.parametrize("top", [None, 6])
@pytest.mark.parametrize("lengths", [(3, 2), (10, 9), (30, 29)], ids=["short", "long", "longest"])
@pytest.mark.parametrize("seed", range(2))
def test_interval_pls_equals_a_forward_loop_over_unequal_intervals(before, top, lengths, seed):
    interval = np.repeat(range(7), np.take(lengths, [0, 0, 1, 0, 1, 0, 1]))
    X, Y = linear(samples=33, variables=len(interval), responses=1, seed=seed, noise=1.5)
    kept, order = selected(X, Y, "select_intervals", before, intervals=7, max_components=4, top=top)
    assert np.array_equal(kept, forward_loop(X, Y[:, 0], order % 5, interval, 4, before, top))


@pytest.mark.parametrize("before", [[], ["autoscale"]])
def test_interval_pls_goes_on_alike_once_it_has_kept_more_variables_than_samples(before):
    X, Y = linear(samples=21, variables=48, responses=1, noise=1.5)
    kept, order = selected(X, Y, "select_intervals", before, intervals=12, max_components=3, top=10)
    folds, interval = order % 5, np.arange(48) // 4
    assert np.array_equal(kept, forward_loop(X, Y[:, 0], folds, interval, 3, before, top=10))


@pytest.mark.parametrize("variables", [60, 120])
@pytest.mark.parametrize("seed", range(4))
def test_interval_pls_is_not_misled_by_a_column_with_huge_values(variables, seed):
    X, Y = linear(samples=60, variables=variables, responses=1, seed=seed, noise=3)
    X[:, 25] = 10 ** (12 * np.random.default_rng(seed).uniform(size=60) ** 3)
    kept, order = selected(X, Y, "select_intervals", intervals=6, top=3)
    interval = np.arange(variables) * 6 // variables
    assert np.array_equal(kept, forward_loop(X, Y[:, 0], order % 5, interval, 10, top=3))


def test_interval_pls_keeps_its_digits_on_collinear_spectra(tecator):
    X, y = tecator.X.values[:60], tecator.Y.values[:60, 1]
    kept, order = selected(X, y, "select_intervals", intervals=6, max_components=15, top=1)
    interval = np.arange(100) * 6 // 100
    errors = [press(X[:, interval == k], y, order % 5, 15).min() for k in range(6)]
    assert np.array_equal(kept, interval == np.argmin(errors))


def test_backward_elimination_keeps_five_real_predictors_of_200_and_lowers_the_test_error():
    generator = np.random.default_rng(0)
    X, real = generator.normal(size=(600, 200)), [3, 50, 77, 120, 199]
    y = X[:, real].sum(axis=1) + generator.normal(size=600)
    plain, pruned = (plsflow.fit(X[:100], y[:100], recipe=r) for r in ([], ["select_backward"]))

    def errors(model):
        predicted = model.coefficients.values[..., 0] @ X[100:].T + model.intercept.values
        return np.sqrt(np.mean((predicted - y[100:]) ** 2, axis=1))

    assert pruned.selected.values[real].all()
    assert errors(pruned).max() < 0.7 * errors(plain).min()


def test_a_second_step_ranks_only_what_the_first_has_kept(data):
    X, y = data
    first = np.flatnonzero(vip(X, y, 2) >= 0.5)
    before = [{"select_vip": {"components": 2, "threshold": 0.5}}]
    kept = selected(X, y, "select_vip", before, components=2)[0]
    assert np.array_equal(np.flatnonzero(kept), first[vip(X[:, first], y, 2) >= 1])


def test_an_unreachable_threshold_keeps_the_best_variable(data):
    kept = selected(*data, "select_vip", components=1, threshold=99)[0]
    assert np.flatnonzero(kept).tolist() == [vip(*data, 1).argmax()]


def test_gasoline_has_77_vips_and_16_selectivity_ratios_above_one(reference):
    data = plsflow.read(reference / "tables" / "gasoline.csv", responses="octane")
    counts = [
        selected(data.X[:50], data.Y[:50], step, components=6, threshold=1)[0].sum()
        for step in ("select_vip", "select_ratio")
    ]
    assert counts == [77, 16]


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ([{"select_vip": {"top": 3, "threshold": 1}}], "Remove one"),
        ([{"select_backward": {"drop": 1}}], "select_backward, drop"),
        (["select_vip", "snv"], "Move it to the end"),
    ],
)
def test_a_faulty_selection_is_refused_with_how_to_fix_it(recipe, message):
    with pytest.raises(plsflow.InputError, match=message):
        plsflow.fit(*linear(), recipe=recipe)
