"""What the plots draw, against what R draws."""

import sys
from pathlib import Path

import dask.dataframe as dd
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from inputs import DN, D, Z
from matplotlib.quiver import Quiver
from matplotlib.text import Text

from rsvd_compat import (
    RError,
    RWarning,
    biplot,
    datasets,
    plot,
    prcomp,
    princomp,
    projection_plot,
    read_rds,
    score_plot,
    screeplot,
    svd,
)

ARRESTS, IRIS, CARS = map(datasets.load, ["USArrests", "iris", "mtcars"])
FEW = ARRESTS.head(8)
PCA = prcomp(FEW, scale=True)

# The arguments of each of R's drawing operations of one kind, from its record of the plot.
DRAWN = """
    pdf(NULL); dev.control("enable"); x <- head(USArrests, 8)
    {call}
    operations <- lapply(recordPlot()[[1]], function(entry) as.list(entry[[2]])); dev.off()
    drawn <- function(kind) Filter(function(o) identical(o[[1]]$name, kind), operations)
"""
BIPLOT = """
    at <- lapply(drawn("C_text"), function(o) cbind(o[[2]]$x, o[[2]]$y))
    limits <- lapply(drawn("C_plot_window"), function(o) cbind(o[[2]], o[[3]]))
    arrows <- drawn("C_arrows")[[1]]
    unname(rbind(at[[1]], at[[2]], cbind(arrows[[4]], arrows[[5]]), limits[[1]]))
"""


@pytest.fixture(autouse=True)
def _figures():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def labels(ax):
    return {text.get_text(): text for text in ax.texts if text.get_text()}


def arrows(ax):
    quivers = [mark for mark in ax.collections if isinstance(mark, Quiver)]
    return np.concatenate([np.column_stack([q.U, q.V]) for q in quivers])


def on_second_axes(ax, points):
    ax.figure.draw_without_rendering()
    top, right = ax.child_axes
    x, y = np.transpose(points)
    return np.column_stack(
        [
            np.polyval(np.polyfit(ax.get_xlim(), top.get_xlim(), 1), x),
            np.polyval(np.polyfit(ax.get_ylim(), right.get_ylim(), 1), y),
        ]
    )


BIPLOTS = {
    "prcomp(x, scale. = TRUE)": (PCA, {}),
    "prcomp(x), choices = c(3, 1)": (prcomp(FEW), {"choices": (2, "PC1")}),
    "prcomp(x), scale = 0": (prcomp(FEW), {"scale": 0}),
    "prcomp(x), scale = 0.5, expand = 0.7": (prcomp(FEW), {"scale": 0.5, "expand": 0.7}),
    "prcomp(x), scale = 0, pc.biplot = TRUE": (prcomp(FEW), {"scale": 0, "pc_biplot": True}),
    "prcomp(x, center = FALSE)": (prcomp(FEW, center=False), {}),
    "prcomp(x, scale. = TRUE), xlim = c(-1, 1)": (PCA, {"xlim": (-1, 1)}),
    "princomp(x, cor = TRUE)": (princomp(FEW, cor=True), {}),
    "princomp(x), pc.biplot = TRUE": (princomp(FEW), {"pc_biplot": True}),
}


@pytest.mark.parametrize("arguments", BIPLOTS)
def test_biplot_has_rs_geometry(r, arguments):
    fit, options = BIPLOTS[arguments]
    expected = np.asarray(r(DRAWN.format(call=f"biplot({arguments})") + BIPLOT))
    ax = biplot(fit, **options)
    places = {name: text.xy for name, text in labels(ax).items()}
    variables = on_second_axes(ax, [*(places[name] for name in FEW.columns), *arrows(ax)])
    drawn = np.vstack([[places[name] for name in FEW.index], variables])
    np.testing.assert_allclose(drawn, expected[:-2], rtol=1e-10)

    low, high = expected[-2:]
    limits, margin = np.transpose([ax.get_xlim(), ax.get_ylim()]), 0.04 * (high - low)
    if "xlim" in options:
        np.testing.assert_allclose(limits, [low - margin, high + margin])
    else:  # R's limits, and a little more where a label needs it
        extra = (limits - [low, high]) * [[-1], [1]] / margin
        assert ((extra > 0.999) & (extra < 4)).all()


def test_biplot_of_two_matrices_has_rs_geometry(r):
    expected = np.asarray(r(DRAWN.format(call="s <- svd(x); biplot(s$u, s$v)") + BIPLOT))
    s = svd(FEW)
    ax = biplot(s.u, s.v)
    places = {name: text.xy for name, text in labels(ax).items()}
    variables = on_second_axes(ax, [*(places[f"Var {j}"] for j in "1234"), *arrows(ax)])
    drawn = np.vstack([[places[i] for i in "12345678"], variables])
    np.testing.assert_allclose(drawn, expected[:-2], rtol=1e-10)
    assert ax.get_xlabel() == "x[,1]"


def test_biplot_of_two_frames_has_their_names():
    ax = biplot(PCA.x.to_pandas().iloc[:, 1:], PCA.rotation[:, 1:])
    assert set(labels(ax)) == {*FEW.index, *FEW.columns}
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("PC2", "PC3")


@pytest.mark.parametrize("kind", [True, "norm"])
@pytest.mark.parametrize("data", ["iris", "mtcars"])
def test_ellipses_are_ggplots(data, kind):
    stored = read_rds(Path(__file__).parents[2] / "r_reference" / "factoextra.rds")["ellipses"]
    x, groups = (IRIS.iloc[:, :4], IRIS["Species"]) if data == "iris" else (CARS, CARS["gear"])
    ax = score_plot(prcomp(x, scale=True), groups=groups, ellipse=kind)
    outlines = np.vstack([patch.get_xy()[:52] for patch in ax.patches])
    np.testing.assert_allclose(outlines, stored["t" if kind is True else kind][data], atol=1e-10)


def test_score_plot_has_rs_scores_and_shares(r):
    expected = r("""
        p <- prcomp(iris[1:4]); share <- 100 * p$sdev^2 / sum(p$sdev^2)
        list(x = p$x[51:100, c(3, 1)], share = share, titles = sprintf("PC%d (%.1f%%)", 1:4, share))
    """)
    for options in ({}, {"rank": 3}, {"rank": 3, "truncated": True}):
        fit = prcomp(IRIS.iloc[:, :4], **options)
        ax = score_plot(fit, (2, "PC1"), IRIS["Species"])
        np.testing.assert_allclose(ax.lines[1].get_xydata(), expected["x"], atol=1e-10)
        assert [ax.get_ylabel(), ax.get_xlabel()] == expected["titles"][::2]
        assert ax.get_legend().get_texts()[1].get_text() == "versicolor"
        bars = [bar.get_height() for bar in screeplot(fit, percent=True).patches]
        np.testing.assert_allclose(bars, expected["share"][: len(fit.sdev)], rtol=1e-10)


@pytest.mark.parametrize("kind", ["t", "norm"])
def test_a_group_that_has_no_ellipse_is_named(kind):
    x = np.vstack([FEW, np.ones((4, 4))])
    with pytest.warns(RWarning) as caught:
        ax = score_plot(prcomp(x), groups=list("aaabbbbbcccc"), ellipse=kind)
    assert [str(warning.message) for warning in caught] == [
        "Too few points to calculate an ellipse: 3 in group 'a'",
        "no ellipse is drawn for group 'c': the points lie on one line",
    ]
    assert len(ax.patches) == 1


def test_excluded_rows_are_left_out_of_an_ellipse():
    excluded, complete = prcomp("~ .", DN, na_action="na.exclude"), prcomp(DN.dropna())
    outlines = (score_plot(fit, ellipse=True).patches[0].get_xy() for fit in (excluded, complete))
    np.testing.assert_allclose(*outlines)


@pytest.mark.parametrize("method", [prcomp, princomp])
def test_screeplot_has_rs_bars(r, method):
    code = (
        DRAWN.format(call=f"plot({method.__name__}(mtcars))") + 'unname(drawn("C_rect")[[1]][[5]])'
    )
    fit, expected = method(CARS), r(code)
    for ax in (screeplot(fit), plot(fit), fit.plot(), fit.summary().plot(npcs=10)):
        np.testing.assert_allclose([bar.get_height() for bar in ax.patches], expected, rtol=1e-10)
    np.testing.assert_allclose(plot(fit, 3, "l").lines[0].get_ydata(), expected[:3], rtol=1e-10)


@pytest.mark.parametrize("scale", [False, True])
def test_projection_plot_has_rs_coordinates(r, scale):
    x = FEW[["Murder", "Rape"]]
    code = """
        p <- prcomp(x, scale. = s); v <- p$rotation * if (s) p$scale else 1
        unname(rbind(t(v[, 1] %o% p$x[, 1] + p$center), 2 * p$sdev * t(v), p$center))
    """
    expected = np.asarray(r(code, x=x, s=scale))
    ax = projection_plot(prcomp(x, scale=scale))
    data, projected, mean = (line.get_xydata() for line in ax.lines)
    np.testing.assert_allclose(data, x)
    np.testing.assert_allclose(np.vstack([projected, arrows(ax), mean]), expected)
    np.testing.assert_allclose(ax.collections[0].get_segments(), np.stack([x, expected[:8]], 1))
    ax.figure.draw_without_rendering()
    join, along = np.diff(ax.transData.transform([data[0], projected[0], mean[0]]), axis=0)
    assert abs(join @ along) < 0.01 * np.hypot(*join) * np.hypot(*along)


PICTURES = {
    "arrests": lambda: biplot(prcomp(ARRESTS, scale=True), main="Arrests"),
    "cars": lambda: biplot(princomp(CARS, cor=True)),
    "survey": lambda: biplot(
        prcomp(ARRESTS.head(8).add_prefix("Q12_how_satisfied_are_you_with_"), scale=True)
    ),
    "groups": lambda: biplot(prcomp(IRIS.iloc[:, :4] * 1e4), groups=IRIS["Species"]),
    "long names": lambda: score_plot(PCA, groups=["a long name " * 20, "another " * 9] * 4),
    "scree": lambda: screeplot(princomp(CARS)),
    "projection": lambda: projection_plot(prcomp(IRIS.iloc[:, :2])),
}


@pytest.mark.parametrize("draw", PICTURES.values(), ids=PICTURES)
def test_labels_are_whole_and_apart(draw):
    ax = draw()
    ax.figure.draw_without_rendering()
    page, drawing = ax.figure.bbox, ax.get_tightbbox()
    assert page.contains(*drawing.min)
    assert page.contains(*drawing.max)
    boxes = [text.get_window_extent() for text in labels(ax).values()]
    cores = [box.expanded(0.9, 0.6) for box in boxes]
    for box, core in zip(boxes, cores, strict=True):
        assert ax.bbox.contains(*box.min)
        assert ax.bbox.contains(*box.max)
        assert core.count_overlaps(cores) == 1


def test_names_are_shown_as_typed():
    names = ["$\\nonsense$", "_$^$"]  # as mathematics, neither could be drawn
    fit = prcomp(pd.DataFrame([[1, 2], [4, 1], [2, 7]], [*names, "c"], names))
    fit.rotation.colnames = names
    grouped = biplot(fit, groups=[*names, names[0]], main=names[0])
    assert [text.get_text() for text in grouped.get_legend().get_texts()] == names
    for ax in (
        grouped,
        screeplot(fit),
        projection_plot(fit),
        score_plot(fit, groups=[*names, "c"]),
    ):
        ax.figure.canvas.draw()
        assert set(names) <= {text.get_text() for text in ax.findobj(Text)}


def test_100000_points_are_dots():
    fit = prcomp(np.random.default_rng(0).normal(size=(100_000, 2)))
    for ax in (biplot(fit), projection_plot(fit)):
        assert len(ax.lines[0].get_xydata()) == 100_000
        assert ax.lines[0].get_rasterized()
        assert len(ax.texts) == 2


def test_long_names_are_wrapped_or_shortened_but_stay_distinct():
    def shown(row_name):
        columns = ["Q12_how_satisfied_are_you_overall", "grams.per.cubic.metre.2.5"]
        frame = pd.DataFrame([[1, 2], [4, 3], [2, 7]], map(row_name.format, "abc"), columns)
        return set(labels(biplot(prcomp(frame))))

    assert shown("Republic of the Far Islands {}") >= {
        "Q12_how_satisfied_are_\nyou_overall",
        "grams.per.cubic.\nmetre.2.5",
        "Republic of \N{HORIZONTAL ELLIPSIS}r Islands a",
    }
    assert "second_cohort_a_baseline_visit" in shown("second_cohort_{}_baseline_visit")


def test_only_the_longest_of_many_arrows_have_labels():
    ax = biplot(prcomp(np.random.default_rng(0).normal(size=(5, 300))))
    lengths = np.hypot(*arrows(ax).T)
    named = [np.hypot(*text.xy) for name, text in labels(ax).items() if name.startswith("Var")]
    assert len(lengths) == 300
    np.testing.assert_allclose(0.8 * np.sort(named), np.sort(lengths)[-30:])


@pytest.mark.parametrize("na_action", ["na.omit", "na.exclude"])
def test_groups_follow_dropped_rows(na_action):
    groups = pd.Categorical(["b", "a", None, "a", "b"], categories=["unused", "b", "a"])
    ax = biplot(prcomp("~ .", data=DN, na_action=na_action), groups=groups)
    legend = ax.get_legend()
    names = [text.get_text() for text in legend.get_texts()]
    group_of = {key.get_color(): name for key, name in zip(legend.get_lines(), names, strict=True)}
    rows = [text for name, text in labels(ax).items() if name.isdigit()]
    rows.sort(key=lambda text: text.get_text())
    assert names == ["b", "a", "<NA>"]
    assert [group_of[text.get_color()] for text in rows] == ["b", "<NA>", "a", "b"]


def test_lazy_scores_are_computed():
    frame = D.set_axis(list("vwxyz"))
    lazy, eager = (biplot(prcomp(x)) for x in (dd.from_pandas(frame, 2), frame))
    assert list(labels(lazy)) == list(labels(eager))
    np.testing.assert_allclose(*([text.xy for text in labels(ax).values()] for ax in (lazy, eager)))


def test_options():
    ax = biplot(PCA, xlabs=list("abcdefgh"), ylabs=range(4), var_axes=False, col="blue")
    assert "".join(labels(ax)) == "abcdefgh0123"
    assert {text.get_color() for text in labels(ax).values()} == {"blue"}
    assert not ax.collections


@pytest.mark.parametrize("draw", [biplot, screeplot, projection_plot, score_plot])
def test_draws_on_the_given_axes(draw):
    _, (first, second) = plt.subplots(1, 2)
    assert draw(prcomp(D[["a", "b"]]), ax=first) is first
    assert (first.has_data(), second.has_data(), len(plt.get_fignums())) == (True, False, 1)


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (lambda: biplot(PCA, [0]), "biplot(prcomp(USArrests), 1)"),
        (lambda: biplot(PCA, (0, 4)), "biplot(prcomp(USArrests), c(1, 5))"),
        (lambda: biplot(prcomp(Z)), "biplot(prcomp(as.matrix(USArrests) * 1i))"),
        (lambda: biplot(PCA, xlabs=["a"]), "biplot(prcomp(USArrests), xlabs = 1:2)"),
        (lambda: biplot(prcomp(D, retx=False)), "fit <- prcomp(USArrests, FALSE); biplot(fit)"),
        (lambda: screeplot(PCA, type="x"), 'screeplot(prcomp(USArrests), type = "x")'),
        (lambda: biplot(D), "biplot(diag(2))"),
        (lambda: biplot(D[["a"]], D), "biplot(matrix(1:2), diag(2))"),
    ],
    ids=[
        "one choice",
        "no such component",
        "complex",
        "labels",
        "no scores",
        "type",
        "no y",
        "1 column",
    ],
)
def test_rs_errors(r, call, code):
    with pytest.raises(RError) as caught:
        call()
    assert str(caught.value).startswith(r.error(code))
    assert not plt.get_fignums()


BAD = {
    "3 labels for 8 rows": lambda: biplot(PCA, groups=[1, 2, 3]),
    "a label for each observation": lambda: biplot(PCA, groups="Species"),
    "too many to tell apart": lambda: biplot(prcomp(IRIS.iloc[:, :4]), groups=range(150)),
    "invalid 'expand'": lambda: biplot(PCA, expand=0),
    "invalid 'xlim'": lambda: biplot(PCA, xlim=(0, np.nan)),
    "PC2 has no variance": lambda: biplot(prcomp([[1, 0], [2, 0], [4, 0]])),
    "invalid color name": lambda: biplot(PCA, col=(1, 2)),
    "not 'nocolour'": lambda: screeplot(PCA, col="nocolour"),
    "the variances overflow": lambda: screeplot(prcomp(D * 1e170)),
    "'n_obs' is NA": lambda: biplot(
        princomp(D, covmat={"cov": np.eye(3), "center": np.zeros(3), "n.obs": None})
    ),
    "invalid 'ellipse'": lambda: score_plot(PCA, ellipse="euclid"),
    "score plots are not defined for complex": lambda: score_plot(prcomp(Z)),
    "'y' has an infinity": lambda: biplot(D, D * np.inf),
    "invalid 'npcs'": lambda: screeplot(PCA, npcs=0),
    "takes a fit from prcomp or princomp": lambda: screeplot(svd(D)),
    "this one has 4": lambda: projection_plot(PCA),
    "needs both components": lambda: projection_plot(prcomp(D[["a", "b"]], rank=1)),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_input_leaves_no_figure(message):
    with pytest.raises(RError, match=message):
        BAD[message]()
    assert not plt.get_fignums()


def test_two_matrices_take_no_scale():
    with pytest.raises(TypeError, match="need a fit"):
        biplot(D, D, scale=0)


def test_scale_outside_its_range_warns():
    with pytest.warns(RWarning, match=r"'scale' is outside \[0, 1\]"):
        biplot(PCA, scale=2)


def test_without_matplotlib(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ModuleNotFoundError, match="pip install matplotlib"):
        screeplot(PCA)
