"""The same work done by ikpls and scikit-learn, each in its best setting."""

import contextlib
import io
import time
import warnings
from functools import partial

import numpy as np
from ikpls.fast_cross_validation.numpy import PLS as FastPLS
from ikpls.numpy import PLS
from measuring import timed
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import StandardScaler

# Past this many variables, a matrix of variables by variables is too large for ikpls.
WIDEST_GRAM = 5000
# On the hardest table it stops early, and says so for every fold.
warnings.filterwarnings("ignore", module="ikpls")


class TooSlowError(Exception):
    """A setting has already taken longer than a rival."""


def _keep(deadline, _, predicted):
    if time.time() > deadline:
        raise TooSlowError
    return predicted


def ikpls_model(algorithm, autoscale, kind=PLS):
    return kind(algorithm=algorithm, scale_X=autoscale, scale_Y=False, ddof=1)


def _gathered(by_fold, folds):
    first = next(iter(by_fold.values()))
    predicted = np.empty((len(first), len(folds), first.shape[-1]))
    predicted[:, np.argsort(folds, kind="stable")] = np.hstack(
        [by_fold[f] for f in sorted(by_fold)]
    )
    return predicted


def _fast(algorithm, jobs, X, Y, components, folds, autoscale, deadline):
    model = ikpls_model(algorithm, autoscale, FastPLS)
    # Stopping a pool of two would make the next run pay for new processes.
    keep = partial(_keep, deadline if jobs == 1 else np.inf)
    with contextlib.redirect_stdout(io.StringIO()):
        found = model.cross_validate(X, Y, components, folds, keep, n_jobs=jobs, verbose=0)
    return _gathered(found, folds)


def _loop(algorithm, X, Y, components, folds, autoscale, deadline):
    found = {}
    for fold in np.unique(folds):
        model, train = ikpls_model(algorithm, autoscale), folds != fold
        model.fit(X[train], Y[train], components)
        found[fold] = _keep(deadline, None, model.predict(X[~train]))
    return _gathered(found, folds)


def ikpls_settings(variables):
    settings = {"loop, algorithm 1": partial(_loop, 1)}
    if variables > WIDEST_GRAM:
        return settings
    fast = {
        f"fast {a}, {j} job{'s' * (j > 1)}": partial(_fast, a, j) for j in (2, 1) for a in (2, 1)
    }
    return fast | settings | {"loop, algorithm 2": partial(_loop, 2)}


def fastest_ikpls(X, Y, components, folds, autoscale):
    """The time, name and predictions of its best way to cross-validate."""
    best = (np.inf, None, None)
    problem = (X, Y, components, folds, autoscale)
    for name, setting in ikpls_settings(X.shape[1]).items():
        with contextlib.suppress(TooSlowError):
            seconds, predicted = timed(
                lambda run=setting, limit=best[0]: run(*problem, time.time() + 2 * limit), 0.5
            )
            best = min(best, (seconds, name, predicted), key=lambda found: found[0])
    return best


def start_ikpls_workers():
    X = np.random.default_rng(0).normal(size=(40, 5))
    for _ in range(3):
        _fast(1, 2, X, X[:, :1], 2, np.arange(40), False, np.inf)


def _sklearn_fold(solver, X, Y, components, train, autoscale):
    if autoscale:
        X = StandardScaler().fit(X[train]).transform(X)
    if solver == "lstsq":
        return LinearRegression(tol=1e-12).fit(X[train], Y[train]).predict(X[~train])[None]
    pca = PCA(components, svd_solver=solver)
    scores, mean = pca.fit_transform(X[train]), Y[train].mean(axis=0)
    slopes = scores.T @ (Y[train] - mean) / (scores**2).sum(axis=0)[:, None]
    return mean + np.cumsum(pca.transform(X[~train]).T[..., None] * slopes[:, None], axis=0)


def fastest_sklearn(method, X, Y, components, folds, autoscale):
    """The time, solver and {fold: predictions}. Past 20 folds, the time is scaled up from 20."""
    some, found = np.unique(folds)[:20], []
    for solver in ["lstsq"] if method == "mlr" else ["full", "covariance_eigh"]:
        refit = partial(_sklearn_fold, solver, X, Y, components)
        seconds, predicted = timed(lambda f=refit: {k: f(folds != k, autoscale) for k in some})
        found.append((seconds * len(np.unique(folds)) / len(some), solver, predicted))
    return min(found, key=lambda own: own[0])
