"""`python -m rsvd_compat`, with and without `check`."""

import subprocess
import sys

import pytest

from rsvd_compat.__main__ import main
from rsvd_compat.testing import _check, assert_matches_r
from rsvd_compat.testing._check import CASES, shipped

EXCERPT = """
fit <- unclass({})
fit <- fit[setdiff(names(fit), c("center", "scale", "n.obs", "call"))]
lapply(fit, function(field) unname(if (is.matrix(field)) head(field[, ], 5) else field))
"""


def test_demonstration_prints_what_r_prints(r, capsys):
    assert main([]) == 0
    shown = capsys.readouterr().out
    pca = "prcomp(USArrests, scale. = TRUE)"
    for code in "svd(rbind(1:3, c(2, 5, 7)))", pca, f"summary({pca})":
        assert r.printed(code) in shown


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_shipped_answers_are_rs(r, case):
    assert_matches_r(shipped()[1][case.name], r(EXCERPT.format(case.code), x=case.matrix()))


def test_check_agrees_and_needs_no_extras():
    script = (
        "import runpy, sys\n"
        "sys.modules.update(dict.fromkeys(['rdata', 'rpy2', 'matplotlib', 'dask', 'pytest']))\n"
        "runpy.run_module('rsvd_compat', run_name='__main__')"
    )
    run = subprocess.run([sys.executable, "-c", script, "check"], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    for words in "BLAS", "LAPACK is version", "R 4.6.1", "agree with R in all":
        assert words in run.stdout


@pytest.mark.parametrize(("factor", "verdict"), [(-1, "agree   DIFFER"), (1.001, "DIFFER  -")])
def test_check_tells_signs_from_values(monkeypatch, capsys, factor, verdict):
    def wrong(x):
        result = CASES[0].function(x)
        result.u[:, 1] *= factor
        result.v[:, 1] *= factor
        return result

    monkeypatch.setattr(_check, "CASES", [CASES[0]._replace(function=wrong)])
    assert main(["check"]) == 1
    assert verdict in capsys.readouterr().out


@pytest.mark.parametrize(
    ("same_rounding", "factor", "status", "words"),
    [(False, -1, 0, "fused"), (True, -1, 1, "agree   DIFFER"), (False, -1.001, 1, "DIFFER")],
)
def test_check_excuses_only_eigenvectors_flipped_by_other_rounding(
    monkeypatch, capsys, same_rounding, factor, status, words
):
    def wrong(x):
        answer = shipped()[1][CASES[-1].name]
        answer["vectors"][:, 1] *= factor
        return answer

    monkeypatch.setattr(_check, "CASES", [CASES[-1]._replace(function=wrong)])
    monkeypatch.setattr(_check, "rounds_like_reference", lambda: same_rounding)
    assert main(["check"]) == status
    assert words in capsys.readouterr().out
