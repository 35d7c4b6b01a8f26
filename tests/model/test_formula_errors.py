"""What a formula refuses, where the error points, and random formulas."""

import random
import warnings

import numpy as np
import pandas as pd
import pytest
from inputs import DF, DN, D, M, Z

from rsvd_compat import RError, RWarning, prcomp
from rsvd_compat._model.formula import model_columns, model_matrix
from rsvd_compat._model.formula.parser import MAX_DEPTH, MAX_LENGTH

WIDE = pd.DataFrame(np.eye(2, 3000)).add_prefix("v")


def message(formula, data=DF, **options):
    with pytest.raises(RError) as caught:
        model_matrix(formula, data, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    ("formula", "data"),
    [
        *[(formula, D) for formula in ["~1", "~a-a", "~a+2", "a~b+c", "~zz", "~.-zz", "~a^b"]],
        *[(formula, D) for formula in ["~(a+b)^1", "~a+mean(b)", "~foo(a)", "~poly(a,5)"]],
        *[(formula, DF) for formula in ["~.", "~a+l", "~a+dt", "~a+s", "~a+I(b>2)"]],
        ("~I(scale(a)*cbind(a,b))", D),
        ("~poly(b,2)", DN),
        ("~.", M),
        ("~.", D.set_axis(["a", "a", "c"], axis="columns")),
        ("~.", D.set_axis(["a", "", "c"], axis="columns")),
        ("~.", D.assign(e=np.nan)),
        ("~.", pd.DataFrame(Z, columns=list("abc"))),
        ("~a+b", {"a": np.arange(3.0), "b": np.arange(4.0)}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_start_with_the_words_of_r(r, formula, data):
    expected = r.error("prcomp(as.formula(f), data)", f=formula, data=data)
    assert message(formula, data).startswith(expected)


@pytest.mark.parametrize(
    ("formula", "in_r", "options"),
    [
        ("~ .", "data, na.action = na.fail", {"data": DN, "na_action": "na.fail"}),
        ("~ .", "data, na.action = na.pass", {"data": DN, "na_action": "na.pass"}),
        ("~ .", "data, na.action = NULL", {"data": DN, "na_action": None}),
        ("~ .", "data, subset = a > 100", {"data": DN, "subset": DN["a"] > 100}),
        ("~ log(c) + a", "data", {"data": DN}),
        ("~ .", "", {}),
    ],
    ids=["fail", "pass", "None", "no rows", "infinite", "no data"],
)
def test_errors_of_a_fit(r, formula, in_r, options):
    expected = r.error(f"prcomp({', '.join(filter(None, [formula, in_r]))})", data=DN)
    with pytest.raises(RError) as caught:
        prcomp(formula, **options)
    assert str(caught.value).startswith(expected)


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("@a + b", "must start with '~'"),
        ("~ a +@", "unexpected end of input"),
        ("~ log(a@", "unexpected end of input"),
        ("~ a@)", "unexpected ')'"),
        ("~ a @b", "goes in backticks"),
        ("~ 1@c", "goes in backticks"),
        ("~ a + @`b", "never closed"),
        ("~ a + @``", "zero-length"),
        ("~ @`a\\q`", "unrecognized escape"),
        ("~ D@$a", "name columns"),
        ("~ a + @'b'", "text has no place"),
        ("~ I(a@<-1)", "write '< -'"),
        ("~ I(a < b @< c)", "unexpected '<'"),
        ("~ I(a @&& b)", "unexpected '&&'"),
        ("~ I(a@:b)", "joins terms"),
        ("~ I(a * @1.5L)", "non-integer"),
        ("~ a @~ b", "unexpected '~'"),
        ("~ @function(x) x", "unexpected input"),
        ("~ @__import__(os)", "unexpected '_'"),
        ("~ a + @eval(b)", 'could not find function "eval"'),
        ("~ log(a, 2, @3)", "unused argument"),
        ("~ I(a - mean(a, trim = @0.1))", "unused argument 'trim'"),
        ("~ log(x = a, x = @b)", "matched by multiple"),
        ("~ a + @log()", "missing"),
        ("~ @round(a, b)", "'digits' must be one value"),
        ("~ @ifelse(1 > 2, a, b)", "variable lengths differ"),
        ("~ @poly(a, 26, raw = TRUE)", "at most 25"),
        ("~ a + log(@dtt)", "did you mean dt?"),
        ("~ a + log(@s)", "column 's' has text ('a') at row 0"),
        ("~ " + "a + " * 40 + "@zz" + " + b" * 40, "object 'zz' not found"),
    ],
    ids=lambda text: text[:30],
)
def test_errors_point_at_the_place(marked, words):
    first, shown, caret = message(marked.replace("@", "")).split("\n")
    assert words in first
    assert shown[caret.index("^") :][:10] == marked.partition("@")[2][:10]
    assert len(shown) < 90


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"subset": [-1]}, "to leave rows out, pass a mask"),
        ({"subset": [1, 5]}, "positions run from 0 to 4"),
        ({"subset": "a > 1"}, "for a condition, pass a mask"),
        ({"subset": [True] * 6}, "6 values for 5 rows"),
        ({"subset": [[0, 1]]}, "invalid subscript type"),
        ({"subset": {0, 1}}, "invalid subscript type"),
        ({"subset": slice("1", "3")}, "invalid subscript type"),
        ({"subset": []}, "'subset' has no rows"),
        ({"formula": "~ . - zz", "na_action": "na.pass"}, "object 'zz' not found"),
        ({"na_action": "omit"}, "must be one of 'na.omit'"),
        (
            {"na_action": "na.fail"},
            "'b' is missing in 1 of 5 rows; the first incomplete row is '2'",
        ),
        ({"data": [[1, 2]]}, "'data' must be a data.frame"),
        ({"data": {"a": 1}}, "invalid type for variable 'a'"),
        ({"data": D.iloc[:0]}, "'data' has no rows"),
        ({"data": D.assign(e=np.nan)}, "'e' is missing in 5 of 5 rows"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_arguments(options, words):
    assert words in message(**{"formula": "~ .", "data": DN, **options})


@pytest.mark.parametrize(("opening", "closing"), [("(", ")"), ("abs(", ")"), ("+", "")])
def test_depth_limit(opening, closing):
    def nested(depth):
        return "~" + opening * depth + "a" + closing * depth

    assert model_matrix(nested(MAX_DEPTH), D).data.shape == (5, 1)
    for depth in MAX_DEPTH + 1, 30_000:
        assert "nested more than 50 deep" in message(nested(depth))


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("~ .^2", "more than 100,000 pairs of terms"),
        ("~" + "*".join(WIDE.columns[:60]), "more than 100,000 pairs of terms"),
        ("~" + ":".join(f"poly(v{i}, 20, raw = TRUE)" for i in range(9)), "100,000 columns"),
        ("~ a" + " " * MAX_LENGTH, "longer than 200,000 characters"),
    ],
    ids=["power", "product", "matrices", "text"],
)
def test_size_limits(formula, words):
    assert words in message(formula, WIDE)


def test_a_long_sum_is_not_deep():
    total = " + ".join(WIDE.columns)
    assert model_matrix(f"~ {total} + I({total})", WIDE).data[0, [0, 1, -1]].tolist() == [1, 0, 1]


def random_terms(rng, depth):
    if not depth:
        return rng.choice(["a", "b", "c", ".", "1", "log(a)", "cbind(a, c)", "scale(b)", "I(c^2)"])
    left, right = (random_terms(rng, rng.randrange(depth)) for _ in range(2))
    shape = rng.choice(["{}+{}", "{}+{}", "{}-{}", "{}:{}", "{}*{}", "{}/{}", "{}%in%{}"])
    return rng.choice(["{}", "({})", "({})^2"]).format(shape.format(left, right))


def test_random_formulas_have_the_labels_and_sums_of_r(r):
    rng = random.Random(1)
    formulas = ["~" + random_terms(rng, 3) + "+b" for _ in range(100)]
    expected = r(
        """lapply(formulas, function(f) {
            terms <- terms(as.formula(f), data = data)
            attr(terms, "intercept") <- 0L
            colSums(model.matrix(terms, data))
        })""",
        formulas=formulas,
        data=D,
    )
    for formula, sums in zip(formulas, expected, strict=True):
        made = model_matrix(formula, D).data
        assert made.colnames == sums.names, formula
        np.testing.assert_allclose(made.sum(axis=0), sums, rtol=1e-12, atol=1e-12, err_msg=formula)


def test_damaged_formulas_give_a_result_or_a_clear_error():
    rng = random.Random(2)
    scraps = [*"()~+-*/^:,=`'$[.%!<& \\\0é1L", "", "NA", "1e999", "mean(", "poly(", "pmin("]
    accepted = 0
    for _ in range(1500):
        text = "~" + random_terms(rng, 2)
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice(scraps) + text[at + rng.randrange(2) :]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RWarning)
            try:
                model = model_matrix(text, D)
            except RError:
                continue
            again = model_columns(model.formula, model.data.colnames, D)
        kept = [int(name) - 1 for name in model.data.rownames]
        np.testing.assert_array_equal(again.to_numpy()[kept], model.data, err_msg=text)
        accepted += 1
    assert accepted > 100
