"""The HTML that a notebook shows."""

from xml.etree import ElementTree

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from inputs import M, X
from IPython.core.formatters import DisplayFormatter

from rsvd_compat import NA, eigen, prcomp, princomp, scale, svd
from rsvd_compat._model.named import named


def page(value):
    return ElementTree.fromstring(DisplayFormatter().format(value)[0]["text/html"])


def tables(value):
    return [
        [[cell.text or "" for cell in row] for row in table.iter("tr")]
        for table in page(value).iter("table")
    ]


def test_cells_are_rs_text(r):
    x = named([[1 / 3, NA], [20, np.nan]], None, ["a", "b"])
    heading, *rows = (line.split() for line in r.printed("x", x=x).splitlines())
    assert tables(x) == [[["", *heading], *rows]]
    assert tables(x[0]) == [[["", "a", "b"], ["", "0.3333333", "NA"]]]


@pytest.mark.parametrize(
    ("make", "titles", "first_cell"),
    [
        (prcomp, ["Standard deviations", "Rotation"], "PC1"),
        (lambda x: prcomp(x).summary(), ["Importance of components"], "PC1"),
        (princomp, ["Call", "Standard deviations"], "Comp.1"),
        (lambda x: princomp(x).summary(True), ["Importance of components", "Loadings"], "Comp.1"),
        (svd, ["d", "u", "v"], "[1]"),
        (lambda x: eigen(x.T @ x), ["values", "vectors"], "[1]"),
        (scale, ["scaled:center", "scaled:scale"], "a"),
    ],
    ids=["prcomp", "its summary", "princomp", "its summary too", "svd", "eigen", "scale"],
)
def test_results_are_titled_tables(make, titles, first_cell):
    assert [title.text for title in page(make(M)).iter("strong")] == titles
    assert tables(make(M))[0][0][1] == first_cell


def test_a_large_array_shows_its_corners():
    x = named(np.arange(30_000).reshape(1000, 30), range(1000), None)
    (table,) = tables(x)
    assert (len(table), {len(row) for row in table}) == (12, {12})
    assert table[0][5:8] == ["[,5]", "…", "[,26]"]
    assert [row[0] for row in table[5:8]] == ["4", "…", "995"]
    assert table[-1][-1] == "29999"
    assert page(x).find("p").text == "1,000 \N{MULTIPLICATION SIGN} 30 values"


def test_users_text_stays_text():
    names = ["<script>alert(1)</script>", "a&amp;b", "$x$ \"'"]
    frame = pd.DataFrame(X, columns=names)
    assert [row[0] for row in tables(prcomp(frame))[1][1:]] == names
    fit = princomp(f"~ `{names[0]}` + `{names[1]}`", frame)
    assert page(fit).find("pre").text == fit.call
    assert len(tables(named([1], ["w" * 1000]))[0][0][1]) == 60


def test_empty_lazy_and_three_way_arrays():
    assert page(named([], [])).find("pre").text == "named numeric(0)"
    assert "dask.array" in page(svd(da.from_array(X, (3, 3)))).find("pre").text
    assert "text/html" not in DisplayFormatter().format(M[None])[0]
