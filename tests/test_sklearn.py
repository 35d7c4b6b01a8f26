"""`PrcompTransformer`: scikit-learn's rules, and R's numbers."""

import importlib
import pickle
import sys

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from inputs import X, Z
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from rsvd_compat import (
    La_svd,
    RError,
    RSignWarning,
    datasets,
    prcomp,
    princomp,
    read_rds,
    reconstruct,
    save_rds,
)
from rsvd_compat._model.named import named
from rsvd_compat.sklearn import PrcompTransformer

CARS = datasets.load("mtcars")
TRAIN, TEST = CARS.iloc[:24, 1:7], CARS.iloc[24:, 1:7]
R_FIT = "p <- prcomp(mtcars[1:24, 2:7], scale. = TRUE, rank. = 3); new <- mtcars[25:32, 2:7];"
# The checks' own data has ties and repeated rows, on which the warning about signs is right.
allows_sign_warnings = pytest.mark.filterwarnings("ignore::rsvd_compat.RDifferenceWarning")


@allows_sign_warnings
@estimator_checks.parametrize_with_checks(
    [PrcompTransformer(), PrcompTransformer(rank=1, scale=True, truncated=True)]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        "check_dataframe_column_names_consistency",
        "check_get_feature_names_out_error",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_global_output_transform_pandas",
    ],
)
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
def test_checks_of_names_and_outputs(check):
    getattr(estimator_checks, check)("PrcompTransformer", PrcompTransformer())


HOLDERS = {
    "pandas": lambda x: x,
    "polars": pl.from_pandas,
    "lazy polars": lambda x: pl.from_pandas(x).lazy(),
    "arrow": lambda x: pa.table(x.reset_index(drop=True)),
    "named array": lambda x: named(x, None, x.columns),
    "array": pd.DataFrame.to_numpy,
    "numbered columns": lambda x: pd.DataFrame(x.to_numpy()),
    "list": lambda x: x.to_numpy().tolist(),
    "csr": lambda x: sparse.csr_array(x.to_numpy()),
    "dask array": lambda x: da.from_array(x.to_numpy(), (12, 6)),
    "dask frame": lambda x: dd.from_pandas(x, 2, sort=False),
}


@pytest.mark.parametrize("truncated", [False, True])
@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
def test_rs_scores(r, hold, truncated):
    expected = r(R_FIT + "list(x = p$x, new = predict(p, new), v = p$rotation, var = p$sdev^2)")
    pca = PrcompTransformer(3, scale=True, truncated=truncated)
    scores, new = pca.fit_transform(hold(TRAIN)), pca.transform(hold(TEST))
    assert type(scores) is type(new) is np.ndarray
    for ours, theirs in [
        (scores, expected["x"]),
        (new, expected["new"]),
        (pca.components_.T, expected["v"]),
        (pca.explained_variance_, expected["var"][:3]),
        (pca.explained_variance_ratio_, expected["var"][:3] / 6),
    ]:
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-10)
    assert pca.prcomp_.x is None


def test_a_row_scores_the_same_alone_and_among_many():
    x = np.random.default_rng(0).normal(5, [1, 2, 3], size=(20_000, 3))
    pca = PrcompTransformer(scale=True)
    scores = pca.fit_transform(x)
    np.testing.assert_allclose(pca.transform(x), scores, atol=1e-12)
    np.testing.assert_allclose(pca.transform(x[-1:]), scores[-1:], atol=1e-12)


def test_names_that_scikit_learn_cannot_see_are_still_matched():
    x = named(TRAIN, None, TRAIN.columns)
    pca = PrcompTransformer().fit(x)
    np.testing.assert_allclose(pca.transform(x[:, ::-1]), pca.transform(x), atol=1e-10)


def test_grid_search_in_a_pipeline(r):
    pipeline = make_pipeline(PrcompTransformer(scale=True), LinearRegression())
    search = GridSearchCV(pipeline, {"prcomptransformer__rank": [1, 2, 3]}, cv=3)
    search.fit(TRAIN, CARS["mpg"][:24])
    k = search.best_estimator_[0].n_components_
    code = "drop(cbind(1, predict(p, new)[, 1:k]) %*% coef(lm(mtcars$mpg[1:24] ~ p$x[, 1:k])))"
    np.testing.assert_allclose(search.predict(TEST), r(R_FIT + code, k=k), rtol=1e-10)
    assert len(set(search.cv_results_["mean_test_score"])) == 3


def test_column_transformer_with_frames_out():
    both = ColumnTransformer(
        [("pca", PrcompTransformer(2), list(TRAIN)), ("a", "passthrough", ["am"])]
    )
    table = both.set_output(transform="pandas").fit_transform(CARS)
    expected = prcomp(CARS[list(TRAIN)], rank=2).x.to_pandas().add_prefix("pca__")
    pd.testing.assert_frame_equal(table, expected.assign(a__am=CARS["am"]))


@pytest.mark.parametrize("options", [{}, {"scale": True}, {"center": False, "tol": 0.05}], ids=str)
def test_inverse_transform(options):
    pca = PrcompTransformer(3, **options)
    back = pca.inverse_transform(pca.fit_transform(TRAIN))
    np.testing.assert_allclose(back, reconstruct(prcomp(TRAIN, **options), pca.n_components_))
    with pytest.raises(RError, match="X has 6 columns, but the fit has"):
        pca.inverse_transform(TRAIN)


def test_serves_a_fit_from_r(r, tmp_path):
    save_rds(r(R_FIT + "p"), tmp_path / "fit.rds")
    fit = read_rds(tmp_path / "fit.rds")
    pca = PrcompTransformer.from_fit(fit)
    fit.rotation *= 0
    expected = r(R_FIT + "predict(p, new)")
    frozen = make_pipeline(FrozenEstimator(pca)).fit(TEST)
    for served in (pca, pickle.loads(pickle.dumps(pca)), frozen):
        np.testing.assert_allclose(served.transform(CARS.iloc[24:, ::-1]), expected, atol=1e-12)
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        np.testing.assert_allclose(pca.transform(TEST.to_numpy()), expected, atol=1e-12)
    with pytest.raises(RError, match="lacks 'wt'"):
        pca.transform(TEST.drop(columns="wt"))
    assert (pca.rank, pca.scale, fit.x.shape) == (3, True, (24, 3))
    assert pca.get_feature_names_out().tolist() == ["PC1", "PC2", "PC3"]


def test_serves_a_formula(r):
    code = "prcomp(~ log(hp) + wt, mtcars)"
    scores = PrcompTransformer.from_fit(r(code)).transform(CARS)
    np.testing.assert_allclose(scores, r(f"{code}$x"), atol=1e-12)


def test_errors_name_the_cause():
    with pytest.raises(NotFittedError):
        PrcompTransformer().transform(X)
    with pytest.raises(RError, match="column 'Species'"):
        PrcompTransformer().fit(datasets.load("iris"))
    with pytest.raises(RError, match=r"NaN or infinity.* in row 2"):
        PrcompTransformer().fit(X).transform(X * [[1], [1], [np.nan], [1], [1]])
    for x in (X, princomp(X), prcomp(Z)):
        with pytest.raises(RError, match="must be a result of prcomp on real data"):
            PrcompTransformer.from_fit(x)
    for method in (PrcompTransformer().fit, PrcompTransformer().fit(X).transform):
        with pytest.raises(ValueError, match="Complex data not supported"):
            method(pd.DataFrame(Z))


def test_without_scikit_learn(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    monkeypatch.delitem(sys.modules, "rsvd_compat.sklearn")
    with pytest.raises(ModuleNotFoundError, match="pip install scikit-learn"):
        importlib.import_module("rsvd_compat.sklearn")


@pytest.mark.parametrize(
    "call", [La_svd, lambda x, **options: PrcompTransformer(3, **options).fit(x)]
)
def test_the_way_out_that_a_sign_warning_names_works(call):
    x = np.eye(130)[np.random.default_rng(1).choice(130, 2000, p=np.arange(1, 131) / 8515)]
    with pytest.warns(RSignWarning, match="exact_signs=False"):
        call(x)
    call(x, exact_signs=False)  # Warnings are errors here.
