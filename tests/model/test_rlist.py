"""Results as R's lists."""

import copy
import pickle

import pytest
from inputs import M, X
from IPython.core.completer import IPCompleter, provisionalcompleter
from IPython.core.formatters import DisplayFormatter

from rsvd_compat import eigen, prcomp, summary, svd


def test_fields_are_in_rs_order(r):
    result = summary(prcomp(M))
    assert result.keys() == list(dict(result)) == r("names(summary(prcomp(x)))", x=M)
    assert result["rotation"] is result.rotation is result[1]
    assert len(result) == 6


def test_a_field_that_r_leaves_out(r):
    s = svd(X, nu=0)
    assert s.u is s["u"] is None
    assert ("u" in s, "v" in s) == (False, True)
    assert str(s) == repr(s) == r.printed("svd(x, nu = 0)", x=X)


def test_assignment():
    s = svd(X)
    s.d, s["v"] = "d", None
    assert (s["d"], s.keys()) == ("d", ["d", "u"])


def test_rs_dotted_names():
    assert prcomp(M)["na.action"] is None


def test_unknown_fields_raise():
    s = svd(X)
    with pytest.raises(AttributeError, match="vh"):
        _ = s.vh
    with pytest.raises(KeyError, match="no field 'vh'; it has d, u, v"):
        s["vh"]
    with pytest.raises(AttributeError, match="no field 'vh'; it has d, u, v"):
        s.vh = 1


def test_unpacking_gives_a_hint():
    with pytest.raises(TypeError, match=r"result\.d, result\.u, result\.v"):
        _u, _s, _vh = svd(X)


def test_values_is_a_field_and_no_method():
    assert eigen([[2, 0], [0, 1]]).values.tolist() == [2, 1]


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))], ids=["copy", "pickle"]
)
def test_copies_are_whole_and_separate(duplicate):
    fit = prcomp(M)
    twin = duplicate(fit)
    assert (type(twin), twin.keys(), str(twin)) == (type(fit), fit.keys(), str(fit))
    twin.rotation *= -1
    assert str(twin) != str(fit)


@pytest.mark.parametrize("value", [svd(X), prcomp(M), M], ids=["svd", "prcomp", "matrix"])
def test_notebooks_show_rs_printout(value):
    assert DisplayFormatter().format(value)[0]["text/plain"] == str(value).removesuffix("\n")


@pytest.mark.parametrize(
    ("typed", "expected"), [("fit.ro", "rotation"), ("fit['ro", "rotation"), ("scores['P", "PC2")]
)
def test_tab_completion(typed, expected):
    fit = prcomp(M)
    completer = IPCompleter(namespace={"fit": fit, "scores": fit.x}, use_jedi=False)
    completer.disable_matchers = [
        "IPCompleter.magic_matcher",
        "IPCompleter.custom_completer_matcher",
    ]
    with provisionalcompleter():
        offered = [completion.text for completion in completer.completions(typed, len(typed))]
    assert any(expected in text for text in offered)
