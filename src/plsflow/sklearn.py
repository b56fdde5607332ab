"""plsflow's methods as scikit-learn estimators."""

from typing import Any, ClassVar, Self

import numpy as np

from plsflow.errors import InputError
from plsflow.models import classes
from plsflow.models.fitting import fit
from plsflow.models.responses import Responses
from plsflow.preprocessing.recipes import Written, one_chain
from plsflow.solvers.arrays import Array

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        'plsflow.sklearn needs scikit-learn 1.6 or newer. Run: pip install "plsflow[sklearn]"'
    ) from error

__all__ = ["MLR", "PCR", "PLS", "PLSDA"]


class _Linear(BaseEstimator):  # type: ignore[misc]
    _method: ClassVar[str]

    def __init__(
        self, n_components: int = 2, *, recipe: Written = None, scale_y: bool = False
    ) -> None:
        self.n_components, self.recipe, self.scale_y = n_components, recipe, scale_y

    def _equation(self, X: Array, Y: Array, weights: Any) -> tuple[Array, Array]:
        """Coefficients (variable, response) and intercepts."""
        if changing := one_chain(self.recipe).changing:
            raise InputError(
                f"recipe: {changing[-1].name} changes X, and an estimator is one equation in X."
                " Give it scaling and selection only, and transform X earlier in a Pipeline."
            )
        count, scale_y = getattr(self, "n_components", 1), getattr(self, "scale_y", False)
        self.model_ = fit(X, Y, self._method, count, self.recipe, scale_y, weights)
        return self.model_["coefficients"].values[-1], self.model_["intercept"].values[-1]

    def _linear(self, X: Any) -> Array:
        check_is_fitted(self)
        values: Array = validate_data(self, X, reset=False) @ self.coef_.T + self.intercept_
        return values


def _weights(sample_weight: Any, samples: int) -> Array:
    weights = np.ones(samples) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    if weights.shape != (samples,) or not (weights >= 0).all() or not weights.any():
        raise InputError(
            f"sample_weight needs {samples} weights, none negative and not all zero. Correct it."
        )
    return weights


class _Regressor(MultiOutputMixin, RegressorMixin, _Linear):  # type: ignore[misc]
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Weights are frequencies."""
        X, y = validate_data(self, X, y, multi_output=True, y_numeric=True, dtype=np.float64)
        slopes, intercepts = self._equation(X, y, _weights(sample_weight, len(X)))
        columns = 0 if y.ndim == 1 else slice(None)
        self.coef_, self.intercept_ = slopes.T[columns], intercepts[columns]
        return self

    def predict(self, X: Any) -> Array:
        """X @ coef_.T + intercept_"""
        return self._linear(X)


class MLR(_Regressor):
    """Least squares, of minimum norm where there are many solutions."""

    _method = "mlr"

    def __init__(self, *, recipe: Written = None) -> None:
        self.recipe = recipe


class PCR(_Regressor):
    """Principal component regression."""

    _method = "pcr"

    def __init__(self, n_components: int = 2, *, recipe: Written = None) -> None:
        self.n_components, self.recipe = n_components, recipe

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # The components ignore y, so the first few need not predict it.
        tags.regressor_tags.poor_score = True
        return tags


class PLS(_Regressor):
    """Partial least squares of all responses together."""

    _method = "pls"


class PLSDA(ClassifierMixin, _Linear):  # type: ignore[misc]
    """PLS of class indicators. A sample gets the class with the nearest centroid."""

    _method = "pls"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Weights are frequencies."""
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        weights = _weights(sample_weight, len(X))
        X, y, weights = (array[weights > 0] for array in (X, y, weights))
        self.classes_, codes = np.unique(y, return_inverse=True)
        indicators = Responses.indicators(codes * 1.0, "y", [*map(str, self.classes_)]).values
        slopes, intercepts = self._equation(X, indicators, weights)
        centres = classes.centroids(X @ slopes + intercepts, indicators, weights)
        # Less a term that all classes share, minus the squared distance is linear in X.
        self.coef_ = 2 * centres @ slopes.T
        self.intercept_ = 2 * centres @ intercepts - np.vecdot(centres, centres)
        if len(centres) == 2:
            self.coef_, self.intercept_ = np.diff(self.coef_, axis=0), np.diff(self.intercept_)
        return self

    def decision_function(self, X: Any) -> Array:
        """X @ coef_.T + intercept_. Of two classes, a positive value means the second."""
        values = self._linear(X)
        return values[:, 0] if len(self.classes_) == 2 else values

    def predict(self, X: Any) -> Any:
        values = self.decision_function(X)
        return self.classes_[(values > 0) * 1 if values.ndim == 1 else values.argmax(axis=1)]
