"""What a user's type checker must know. CI runs `mypy` on this file, and nothing calls it.

A line that must be rejected ignores its error, and strict mypy fails on an unused `ignore`.
"""

from typing import assert_type

import pandas as pd

from rsvd_compat import (
    Loadings,
    NamedArray,
    Prcomp,
    Princomp,
    cor,
    get_pca_var,
    prcomp,
    princomp,
    r_round,
    variance_explained,
    varimax,
)


def formula_calls(df: pd.DataFrame) -> None:
    assert_type(prcomp(df, scale=True), Prcomp)
    assert_type(prcomp("~ .", df, scale=True), Prcomp)
    assert_type(prcomp("~ .", data=df, rank=2), Prcomp)
    assert_type(prcomp("~ .", df, [0, 1], "na.fail", scale=True), Prcomp)
    assert_type(princomp("~ .", df, df["a"] > 1, cor=True), Princomp)
    prcomp(df, scael=True)  # type: ignore[call-overload]
    prcomp("~ .", df, scael=True)  # type: ignore[call-overload]
    prcomp("~ .", df, [0, 1], "na.fail", scael=True)  # type: ignore[call-overload]
    prcomp("~ .", df, rank="two")  # type: ignore[call-overload]
    princomp("~ .", df, corr=True)  # type: ignore[call-overload]


def choices(df: pd.DataFrame) -> None:
    cor(df, method="pearson")
    cor(df, method="pearsn")  # type: ignore[arg-type]


def results(fit: Prcomp) -> None:
    assert_type(fit.x[:, :2], NamedArray)
    assert_type(fit.x[:5], NamedArray)
    assert_type(fit.x[:, "PC1"], NamedArray)
    assert_type(fit.rotation[["a", "b"], :2], NamedArray)
    assert_type(r_round(fit.x[0, :2], 2), NamedArray)
    assert_type(variance_explained(fit.summary()), NamedArray)
    assert_type(get_pca_var(fit).contrib, NamedArray)
    assert_type(varimax(fit.rotation).loadings, Loadings)
    fit.x[:, :2].to_pands()  # type: ignore[attr-defined]
    variance_explained(fit.x)  # type: ignore[arg-type]
