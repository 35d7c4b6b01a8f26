"""Tables are matched by key, column and field, and the report names what is wrong with them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.stats

from rsvd_compat import RError, datasets
from rsvd_compat.testing import assert_matches_r, compare

CARS = datasets.load("mtcars")
GENES = pd.DataFrame(
    {
        "gene": ["HLA-A", "TP53", "BRCA1", "MYC", "EGFR"],
        "arm": ["a", "b", "a", "b", "c"],
        "lfc": np.log([0.53, 1.21, 0.43, 4.93, 1.39]),
        "p": np.exp([-30.0, -2, -400, -9, -1]),
    }
)
ORDER = "rows in another order: sort both sides, or pass key='gene'"
FROM_ZERO = "row labels count from 0, and R's from 1"
IN_INDEX = "a key left in the index: call reset_index(), or pass key="
MANGLED = "R has changed names, such as 'HLA-A' to 'HLA.A'"
# Ours, R's code, the options given, the one cause, and the options that would let it pass.
MISTAKES = {
    "sorted": (GENES.sort_values("p"), "d", {}, ORDER, {"key": "gene"}),
    "sorted in polars": (pl.from_pandas(GENES).sort("p"), "d", {}, ORDER, {"key": "gene"}),
    "sorted in R": (GENES, "d[order(d$p), ]", {}, ORDER, {"key": "gene"}),
    "columns": (GENES.iloc[:, ::-1], "d", {}, "columns in another order", {"only": list(GENES)}),
    "filtered": (GENES[GENES.lfc > 0], "d[d$lfc > 0, ]", {}, FROM_ZERO, {"key": "gene"}),
    "filtered, by label": (
        GENES[GENES.lfc > 0], "d[d$lfc > 0, ]", {"key": "row.names"}, FROM_ZERO, None
    ),
    "index": (GENES.set_index("gene"), "d", {}, IN_INDEX + "'gene'", {"key": "gene"}),
    "groupby": (
        GENES.groupby("arm").lfc.mean(), "aggregate(lfc ~ arm, d, mean)", {},
        IN_INDEX + "'arm'", {"key": "arm"},
    ),
    "groupby two": (
        CARS.groupby(["am", "cyl"]).mpg.mean(),
        "aggregate(mpg ~ cyl + am, mtcars, mean)[c(2, 1, 3)]",
        {}, IN_INDEX + "['am', 'cyl']", {"key": ["am", "cyl"]},
    ),
    "row names": (
        GENES, "data.frame(d, row.names = 'gene')", {}, "R's key is its row names", {"key": "gene"}
    ),
    "mangled values": (GENES, "transform(d, gene = make.names(gene))", {}, MANGLED, None),
    "mangled key": (GENES, "transform(d, gene = make.names(gene))", {"key": "gene"}, MANGLED, None),
    "mangled column": (
        pd.DataFrame({"HLA-A": [1.5]}), "data.frame(`HLA-A` = 1.5)", {}, MANGLED, None
    ),
    "spaces": (GENES.assign(arm=GENES.arm + " "), "d", {}, "only in the spaces", None),
    "rounded": (GENES, "transform(d, lfc = round(lfc, 3))", {}, "decimals=3", {"decimals": 3}),
    "signif": (GENES, "transform(d, p = signif(p, 3))", {}, "pass rtol=5e-03", {"rtol": 5e-3}),
    "negated": (
        GENES.assign(lfc=-GENES.lfc), "d", {}, "negated: column 'lfc' is R's times -1",
        {"signs": ["lfc"]},
    ),
}  # fmt: skip


def verdict(comparison):
    return str(comparison).splitlines()[0]


@pytest.mark.parametrize("mistake", MISTAKES)
def test_mistake_fails_with_its_one_cause(r, mistake):
    ours, code, options, words, remedy = MISTAKES[mistake]
    theirs = r(code, d=GENES)
    comparison = compare(ours, theirs, **options)
    assert not comparison.ok
    (cause,) = comparison.causes
    assert words in cause
    assert str(comparison).endswith("Nothing else differs.")
    assert "ignore" not in str(comparison)
    if remedy:
        assert_matches_r(ours, theirs, **remedy)


def test_wrong_value_is_found_beside_another_order():
    ours = GENES.assign(p=GENES.p.mask(GENES.gene == "MYC", 0.5))[::-1]
    assert str(compare(ours, GENES)).endswith("That does not explain: p")
    assert "at ['MYC']: 0.5, R has" in str(compare(ours, GENES, key="gene"))


@pytest.mark.parametrize("key", [None, "gene"])
@pytest.mark.parametrize(
    ("ours", "words"),
    [
        (GENES.drop(index=2), "missing, and R has them: gene 'BRCA1'"),
        (pd.concat([GENES, GENES[:1].assign(gene="KRAS")]), "not among R's: gene 'KRAS'"),
        (pd.concat([GENES, GENES[:1]]), "not among R's: gene 'HLA-A'"),
    ],
    ids=["missing", "extra", "repeated"],
)
def test_missing_or_extra_row_is_named(ours, words, key):
    comparison = compare(ours, GENES, key=key)
    assert not comparison.ok
    assert words in str(comparison)


def test_accents_that_look_alike_are_named():
    (cause,) = compare(["Zu\u0308rich"], ["Z\u00fcrich"]).causes
    assert "how its accents are encoded" in cause


def test_negated_column_is_shown_as_given():
    assert "identical" not in str(compare(-GENES[["lfc"]], GENES[["lfc"]]))


def test_only_the_named_columns_have_a_free_sign():
    negated = GENES.assign(lfc=-GENES.lfc)
    assert verdict(compare(negated, GENES, signs=["lfc"])).endswith("signs ignored: 'lfc'")
    assert not compare(negated.assign(p=-GENES.p), GENES, signs=["lfc"])
    assert not compare(GENES.assign(lfc=GENES.lfc.abs()), GENES, signs=["lfc"])


def test_ignoring_a_sign_is_advised_for_scores_in_a_table(r):
    theirs = r("data.frame(prcomp(USArrests)$x, murder = USArrests$Murder)")
    (cause,) = compare(theirs.assign(PC2=-theirs.PC2), theirs).causes
    assert cause.endswith("pass signs=[1]")


def test_decimals_leave_unrounded_columns_strict(r):
    theirs = r("transform(d, lfc = round(lfc, 3))", d=GENES)
    assert not compare(GENES.assign(p=GENES.p + 1e-12), theirs, decimals=3)
    assert not compare(GENES.assign(lfc=GENES.lfc + 1e-3), theirs, decimals=3)
    assert not compare(GENES.assign(lfc=GENES.lfc + 1e-3), theirs, decimals=1)


def test_our_single_precision_is_not_taken_for_rs_rounding():
    assert compare(np.float32([0.1, 0.7, 0.3]), [0.1, 0.7, 0.3]).causes == []


def test_key_in_the_index_is_compared_like_a_column():
    factor = GENES.assign(gene=pd.Categorical(GENES.gene, GENES.gene))
    assert not compare(GENES.astype({"gene": "category"}).set_index("gene"), factor, key="gene")
    nudged = GENES.assign(lfc=GENES.lfc * (1 + 1e-13)).set_index("lfc")
    assert_matches_r(nudged, GENES, key="lfc")
    assert not compare(nudged, GENES, key="lfc", rtol=1e-15)


def test_labels_beside_the_key_are_compared_or_listed():
    levels = ["gene", "arm"]
    assert not compare(GENES.assign(arm="z").set_index(levels), GENES.set_index(levels), key="gene")
    assert not compare(GENES.set_axis([*"vwxyz"]), GENES.set_axis([*"abcde"]), key="gene")
    numbered = compare(GENES, GENES.set_axis([*"35791"]), key="gene")
    assert numbered.unchecked == ["names not compared: rows"]


def test_groups_of_doubles_have_rs_labels(r):
    cars = CARS.astype(float)
    assert_matches_r(cars.groupby("cyl").mpg.mean(), r("c(tapply(mtcars$mpg, mtcars$cyl, mean))"))
    assert_matches_r(pd.crosstab(cars.cyl, cars.am), r("table(mtcars$cyl, mtcars$am)"))


def test_only_some_fields_of_an_lm(r):
    fit, line = r("lm(mpg ~ wt, mtcars)"), scipy.stats.linregress(CARS.wt, CARS.mpg)
    ours = {
        "coefficients": [line.intercept, line.slope],
        "residuals": CARS.mpg - line.intercept - line.slope * CARS.wt,
        "df.residual": 30,
    }
    assert "pass only=['coefficients', 'residuals', 'df_residual']" in str(compare(ours, fit))
    comparison = compare(ours, fit, only=list(ours))
    assert comparison.ok
    assert "not compared: effects, rank" in verdict(comparison)
    assert not compare(ours | {"df.residual": 31}, fit, only=list(ours))
    assert not compare(ours, fit, only=["coefficients", "rank"])


def test_only_some_fields_of_a_test(r):
    theirs = r("t.test(mpg ~ am, mtcars)")
    test = scipy.stats.ttest_ind(CARS.mpg[CARS.am == 0], CARS.mpg[CARS.am == 1], equal_var=False)
    ours = {"statistic": test.statistic, "p.value": test.pvalue}
    assert_matches_r(ours, theirs, only=list(ours))
    assert not compare(ours | {"statistic": -test.statistic}, theirs, only=list(ours))


@pytest.mark.parametrize("name", ["table", "d"])
def test_only_and_key_reach_a_table_in_a_list(name):
    theirs = {name: GENES[["lfc", "p"]]}
    ours = {name: theirs[name].assign(p=0.5)}
    assert_matches_r(ours, theirs, only=f"{name}$lfc")
    assert not compare(ours, theirs, only=[f"{name}$lfc", name])
    assert_matches_r({name: theirs[name][::-1]}, theirs, key="lfc")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"key": "id"}, "key 'id' is not in both tables: ours has gene, arm"),
        ({"key": "arm"}, "'a' occurs more than once; add a column to the key"),
        ({"only": "padj"}, "only names 'padj', and R's has gene, arm"),
        ({"signs": ["PC1"]}, "signs names 'PC1', and R's has gene, arm"),
    ],
)
def test_name_that_cannot_serve_is_an_error(options, words):
    with pytest.raises(RError, match=words):
        compare(GENES, GENES, **options)


def test_neither_side_is_changed():
    ours, theirs = GENES.assign(lfc=-GENES.lfc, arm="NA")[::-1], GENES.copy()
    before = ours.copy()
    compare(ours, theirs, key="gene", signs="ignore")
    assert ours.equals(before)
    assert theirs.equals(GENES)
