"""`prcomp` as a scikit-learn transformer. This module needs the `sklearn` extra."""

from copy import deepcopy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._functions.helpers.projection import project
from ._functions.prcomp import Prcomp, prcomp
from ._model.arguments import describe
from ._model.coerce import as_matrix, column_names
from ._model.components import Components
from ._model.errors import RError, require
from ._model.inputs import in_memory

require("sklearn", "sklearn")

from sklearn.base import BaseEstimator, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_array, check_is_fitted, validate_data  # noqa: E402

__all__ = ["PrcompTransformer"]

# Up to here, plain NumPy takes less time than `project` needs to set up its blocks (about 40 µs).
_FEW_CELLS = 10_000


class PrcompTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Principal components with R's values and signs, in the place of `StandardScaler` and `PCA`.

    Parameters
    ----------
    rank : int, optional
        Keep at most this many components; all by default.
    center, scale : bool or vector
        As in `prcomp`. Sparse input is centred and scaled without being made dense.
    tol : float, optional
        Keep the components whose standard deviation is above `tol` times the first one's.
    truncated : bool
        Whether to compute only the first `rank` components, which is quicker for a large matrix.
    exact_signs : bool
        As in `prcomp`: False is quicker on dummy variables, and never warns about signs.

    Attributes
    ----------
    prcomp_ : Prcomp
        The fit, without the scores of the training data.
    components_ : ndarray of shape (n_components_, n_features_in_)
        The transpose of the fit's `rotation`.
    explained_variance_, explained_variance_ratio_ : ndarray of shape (n_components_,)
        Each kept component's variance, and its share of the total.
    n_components_, n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if the columns had names.

    Examples
    --------
    >>> from rsvd_compat import datasets
    >>> pca = PrcompTransformer(rank=2, scale=True).set_output(transform="pandas")
    >>> pca.fit_transform(datasets.load("USArrests")).head(2)
                  PC1       PC2
    Alabama -0.975660 -1.122001
    Alaska  -1.930538 -1.062427
    """

    _matches_by_name = False

    def __init__(
        self,
        rank: int | None = None,
        center: bool | ArrayLike = True,
        scale: bool | ArrayLike = False,
        tol: float | None = None,
        truncated: bool = False,
        exact_signs: bool = True,
    ) -> None:
        self.rank = rank
        self.center = center
        self.scale = scale
        self.tol = tol
        self.truncated = truncated
        self.exact_signs = exact_signs

    @classmethod
    def from_fit(cls, fit: Prcomp) -> Self:
        """A fitted transformer with a copy of `fit`, which may come from R through `read_rds`.

        It matches a frame's columns by name and computes a formula's terms, as `predict` does.
        Wrap it in `sklearn.frozen.FrozenEstimator` to keep a pipeline from fitting it again.
        """
        if not isinstance(fit, Prcomp) or np.iscomplexobj(fit.rotation):
            raise RError(f"'fit' must be a result of prcomp on real data, not {describe(fit)}")
        transformer = cls(
            rank=fit.rotation.shape[1],
            center=fit.center is not False,
            scale=fit.scale is not False,
            truncated=fit.totalvar is not None,
        )
        transformer._adopt(deepcopy(type(fit)._extending(fit, x=None)))
        if variables := getattr(fit.rotation, "rownames", None):
            transformer.feature_names_in_ = np.array(list(variables), dtype=object)
            transformer._matches_by_name = True
        return transformer

    def fit(self, X: Any, y: object = None) -> Self:
        """Find the components of `X`, which may be anything that `prcomp` takes."""
        self._fit(X, retx=False)
        return self

    def fit_transform(self, X: Any, y: object = None) -> NDArray[np.float64]:
        """Find the components of `X` and give its scores."""
        return _real(self._fit(X, retx=True))

    def transform(self, X: Any) -> NDArray[np.float64]:
        """The scores of `X`. A missing or infinite value is an error, as in scikit-learn."""
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        names = column_names(X)
        table = X if names else _as_table(X, self, least_rows=1)
        # scikit-learn's check takes longer than the scores of a row, so it is asked only in doubt.
        if names == self._variables and (names or table.shape[1] == self.n_features_in_):
            scores = self._project(table)
        else:
            if not (names and self._matches_by_name):
                validate_data(self, table, reset=False, skip_check_array=True)
            scores = _real(self.prcomp_.predict(table)) if names else self._project(table)
        # NaN and infinity pass through a product, and the scores are fewer than the input.
        if not (finite := np.isfinite(scores[:, 0])).all():
            raise RError(
                f"Input X contains NaN or infinity, or too large a value, in row {finite.argmin()}"
            )
        return scores

    def inverse_transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """The data that the scores `X` stand for, in its own units."""
        check_is_fitted(self)
        scores = check_array(X, dtype=np.float64, estimator=self)
        if scores.shape[1] != self.n_components_:
            raise RError(
                f"X has {scores.shape[1]} columns, but the fit has {self.n_components_} components"
            )
        parts = Components.of(self.prcomp_, "inverse_transform")
        data: NDArray[np.float64] = scores @ parts.directions.T
        data += parts.center
        return data

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the components: PC1, PC2 and so on."""
        check_is_fitted(self)
        if input_features is not None:
            if list(getattr(self, "feature_names_in_", input_features)) != list(input_features):
                raise ValueError("input_features is not equal to feature_names_in_")
            if len(input_features) != self.n_features_in_:
                raise ValueError(
                    "input_features should have length equal to number of features "
                    f"({self.n_features_in_}), got {len(input_features)}"
                )
        names = Components.of(self.prcomp_, "get_feature_names_out").names
        return np.array(list(names[: self.n_components_]), dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "prcomp_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _fit(self, X: Any, retx: bool) -> Any:
        table = X if column_names(X) else _as_table(X, self, least_rows=2)
        fit = prcomp(
            *(table, retx, self.center, self.scale, self.tol, self.rank),
            truncated=self.truncated,
            exact_signs=self.exact_signs,
        )
        _real(fit.rotation)
        validate_data(self, table, skip_check_array=True)
        scores, fit["x"] = fit.x, None
        self._adopt(fit)
        return scores

    def _project(self, table: Any) -> NDArray[np.float64]:
        """The scores of a table whose columns are the fit's, in order."""
        matrix = as_matrix(table, "X")
        if matrix.source.is_lazy or matrix.source.size > _FEW_CELLS or matrix.is_complex:
            fit = self.prcomp_
            return _real(project(table, self.components_.T, fit.center, fit.scale))
        with np.errstate(all="ignore"):
            return (matrix.dense() - self._center) / self._scale @ self.components_.T  # type: ignore[no-any-return]

    def _adopt(self, fit: Prcomp) -> None:
        parts = Components.of(fit, "PrcompTransformer")
        self.prcomp_, self._matches_by_name = fit, False
        self._variables, self._center, self._scale = parts.variables, parts.center, parts.scale
        self.components_ = parts.weights.T
        self.n_components_, self.n_features_in_ = self.components_.shape
        self.explained_variance_ = np.square(parts.sdev[: self.n_components_])
        self.explained_variance_ratio_ = parts.shares[: self.n_components_]


def _real(values: Any) -> NDArray[np.float64]:
    array = np.asarray(in_memory(values))
    if array.dtype.kind == "c":
        raise RError("Complex data not supported: scikit-learn has none; call prcomp itself")
    return array


def _as_table(X: Any, estimator: PrcompTransformer, least_rows: int) -> Any:
    """A real matrix as it is; anything else converted or refused by scikit-learn."""
    shape: tuple[float, ...] = getattr(X, "shape", ())
    kind = getattr(getattr(X, "dtype", None), "kind", "O")
    # A lazy array may have NaN for its number of rows.
    if kind in "biuf" and len(shape) == 2 and shape[1] and not shape[0] < least_rows:
        return X
    return check_array(X, accept_sparse=True, ensure_min_samples=least_rows, estimator=estimator)
