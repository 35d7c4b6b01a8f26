"""Files that R really writes are read, and files that we write work in R."""

import copy
import errno
import gzip
import os
from pathlib import Path

import numpy as np
import pytest
from inputs import DN, D, X, Z

from rsvd_compat import (
    Eigen,
    La_svd,
    RError,
    datasets,
    eigen,
    prcomp,
    predict,
    princomp,
    read_rdata,
    read_rds,
    save_rds,
    summary,
    svd,
)
from rsvd_compat._model.missing import is_na
from rsvd_compat.testing import assert_matches_r

# Written by r_reference/rds/write.R, under each R.
FILES = Path(__file__).parents[2] / "r_reference" / "rds"
VERSIONS = ["4.2.2", "4.6.1"]
FITS = [path for version in VERSIONS for path in sorted((FILES / version).glob("fit-*.rds"))]
ARRESTS = datasets.load("USArrests")


def name_of(path):
    return f"{path.parent.name}-{path.stem}"


@pytest.fixture
def written_by_r(r, tmp_path):
    def write(code, writer="saveRDS(value, path)", **inputs):
        script = f"value <- {{{code}}}; path <- tempfile(); {writer}"
        content = r(f"{script}; as.integer(readBin(path, 'raw', 1e6))", **inputs)
        (tmp_path / "r.rds").write_bytes(bytes(content.tolist()))
        return tmp_path / "r.rds"

    return write


@pytest.fixture
def in_r(r, tmp_path):
    """Run R code on `fit`, as R reads it from the file that we write."""

    def run(code, fit, ask=r, **inputs):
        save_rds(fit, tmp_path / "fit.rds")
        # A recording cannot hold the file, whose last bits vary; live, R reads the real one.
        if r.mode == "live":
            return ask(f"fit <- readRDS(path); {code}", path=str(tmp_path / "fit.rds"), **inputs)
        return ask(code, fit=read_rds(tmp_path / "fit.rds"), **inputs)

    return run


def test_every_compression_and_format_is_here():
    assert len(FITS) == 2 * (5 + 6)


@pytest.mark.parametrize("path", FITS, ids=name_of)
def test_fit_from_each_r_in_each_format(path):
    frame = ARRESTS.head(5).set_axis(["é", "中", "a b", "ü"], axis="columns")
    fit = read_rds(path)
    assert_matches_r(prcomp(frame, scale=True), fit)
    assert_matches_r(predict(fit, frame.iloc[:, ::-1]), fit.x)


@pytest.mark.parametrize("path", FITS, ids=name_of)
@pytest.mark.parametrize("kept", [0.02, 0.5, 0.99])
def test_truncated_file(path, kept, tmp_path):
    content = path.read_bytes()
    (tmp_path / "cut.rds").write_bytes(content[: int(kept * len(content))])
    with pytest.raises(RError, match=r"cannot read '.*cut.rds': .*truncated"):
        read_rds(tmp_path / "cut.rds")


@pytest.mark.parametrize("code", ["c(1.5, 2.5, 3.5)", "c('ab', 'cd')"])
def test_no_truncation_gives_a_shorter_vector(written_by_r, code):
    path = written_by_r(code, "saveRDS(value, path, compress = FALSE)")
    content = path.read_bytes()
    for length in range(len(content)):
        path.write_bytes(content[:length])
        with pytest.raises(RError, match="truncated"):
            read_rds(path)


@pytest.mark.parametrize("version", VERSIONS)
def test_na_beside_nan(version):
    matrix = read_rds(FILES / version / "missing.rds")
    assert is_na(matrix).tolist() == [[True, False], [False, False]]
    assert np.isnan(matrix).tolist() == [[True, False], [True, False]]
    assert (matrix.rownames, matrix.colnames) == (["ü", "<NA>"], ["a", "b"])


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("function", [prcomp, princomp], ids=["prcomp", "princomp"])
def test_formula_fit_from_r_predicts(version, function):
    fit = read_rds(FILES / version / f"formula-{function.__name__}.rds")
    data = ARRESTS.head(8).copy()
    data.iloc[1, 0] = np.nan
    ours = function("~ log(Murder) + Assault:Rape + I(UrbanPop^2/100)", data=data)
    assert_matches_r(ours, fit)
    assert_matches_r(predict(fit, data.dropna()), predict(fit))


@pytest.mark.parametrize("version", VERSIONS)
def test_rdata_file(version):
    (name, fit), *others = read_rdata(FILES / version / "workspace.RData").items()
    assert (name, others) == ("fit", [])
    assert_matches_r(fit, read_rds(FILES / version / "fit-gzip-3.rds"), rtol=0)


def test_each_reader_names_the_other():
    with pytest.raises(RError, match=r"is an \.RData file.*read_rdata"):
        read_rds(FILES / "4.6.1" / "workspace.RData")
    with pytest.raises(RError, match=r"is an \.rds file.*read_rds"):
        read_rdata(FILES / "4.6.1" / "missing.rds")


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("function() stop('evaluated')", "type 'closure'"),
        ("e <- new.env(); delayedAssign('a', stop('evaluated'), assign.env = e); e", "environment"),
    ],
    ids=["function", "promise"],
)
def test_object_of_another_kind(written_by_r, code, words):
    with pytest.raises(RError, match=words):
        read_rds(written_by_r(code, D=D))


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("structure(1:2, class = 'celsius')", "class 'celsius' has no counterpart"),
        ("structure(9, na_values = 9, class = c('haven_labelled_spss', 'haven_labelled'))", "spss"),
        ("structure(1, units = 'years', class = 'difftime')", "unknown unit 'years'"),
        ("structure(1:2, levels = c('a', 'a'), class = 'factor')", "class 'factor' is malformed"),
        ("structure('2020-01-01', class = 'Date')", "class 'Date' is malformed"),
    ],
    ids=["unknown class", "codes for missing", "unknown unit", "repeated level", "text date"],
)
def test_numbers_of_unknown_meaning_are_refused(written_by_r, code, words):
    with pytest.raises(RError, match=words):
        read_rds(written_by_r(code))


@pytest.mark.parametrize(
    "code", ["lm(a ~ b, D)", "t.test(D$a)", "list(d = dist(D), ts = ts(D), f = sum, n = 10:1)"]
)
def test_files_and_live_calls_convert_alike(r, written_by_r, code):
    assert repr(read_rds(written_by_r(code, D=D))) == repr(r(code, D=D))


@pytest.mark.parametrize("code", ["head(D, 4)", "na.omit(D)", "D", "ts(D, 2000)"])
def test_scores_have_the_row_names_that_r_gives(r, written_by_r, code):
    fit = prcomp(read_rds(written_by_r(code, D=D)))
    assert_matches_r(fit, r(f"prcomp({code})", D=D))


def test_extras_on_a_fit_do_not_stop_it(written_by_r):
    fit = read_rds(written_by_r("f <- prcomp(D); f$key <- as.raw(1:3); f$how <- sum; f", D=D))
    assert_matches_r(prcomp(D), fit)


def test_unmarked_text_is_in_the_encoding_of_the_r_that_wrote_it(tmp_path):
    (tmp_path / "x.rds").write_bytes(b"A\n3\n1\n1\n6\nCP1251\n16\n1\n9\n2\n\\344\\340\n")
    assert read_rds(tmp_path / "x.rds") == "\u0434\u0430"


def test_length_in_two_halves_as_for_a_long_vector(tmp_path):
    (tmp_path / "x.rds").write_bytes(b"A\n2\n1\n1\n13\n-1\n0\n2\n7\n8\n")
    assert read_rds(tmp_path / "x.rds").tolist() == [7, 8]


def test_lazy_vector_of_another_package_is_refused_by_name(written_by_r):
    path = written_by_r("1:10", "saveRDS(value, path, compress = FALSE)")
    path.write_bytes(path.read_bytes().replace(b"base", b"mine"))
    with pytest.raises(RError, match="mine::compact_intseq"):
        read_rds(path)


@pytest.mark.parametrize("name", ["plain", "text", "gzip"])
def test_truncated_workspace(name, tmp_path):
    content = (FILES / "objects" / f"{name}.RData").read_bytes()
    for length in np.linspace(0, len(content) - 1, 40, dtype=int):
        (tmp_path / "cut.RData").write_bytes(content[:length])
        with pytest.raises(RError, match=r"cannot read '.*cut.RData': .*truncated"):
            read_rdata(tmp_path / "cut.RData")


@pytest.mark.parametrize("content", [b"a,b\n1,2\n", gzip.compress(b"a,b\n")], ids=["text", "gzip"])
def test_file_of_another_kind(tmp_path, content):
    (tmp_path / "x.rds").write_bytes(content)
    with pytest.raises(RError, match="not written by saveRDS"):
        read_rds(tmp_path / "x.rds")


def test_lazy_vectors_are_read_as_r_would_show_them(r, written_by_r):
    code = "list(1e5:100001, as.character(c(1e5L, NA)), as.character(c(1e5, 1/3, NA)), sort(3:1))"
    assert_matches_r(read_rds(written_by_r(code)), r(code))


@pytest.mark.parametrize(
    "code",
    [
        "f <- ~ log(a) + b; prcomp(f, D)",
        "(function(unused) do.call('prcomp', list(~ log(a) + b, D)))(stop('evaluated'))",
    ],
    ids=["in a variable", "with its environment and data"],
)
def test_formula_that_is_not_written_in_the_call(written_by_r, code):
    fit = read_rds(written_by_r(code, D=D))
    assert_matches_r(np.asarray(predict(fit, D)), fit.x)


@pytest.mark.parametrize(
    "call",
    [
        "princomp(x = D[, -1], cor = TRUE)",
        "princomp(formula = ~-1 + (a + b)^2, data = D, subset = D$a != 0.5)",
        'princomp(x = cbind(`a b` = D[["a"]], 1:5/2L))',
    ],
)
def test_call_reads_as_r_shows_it(r, call):
    assert r(call, D=D).call == r(f"deparse({call}$call, 500)", D=D)


def test_long_call_prints_as_r_breaks_it(r):
    call = (
        "princomp(~ log(Murder) + Assault:Rape + I(UrbanPop^2/100) + Rape, USArrests, cor = TRUE)"
    )
    assert str(r(call)) == r.printed(call)


def truncated_fit():
    return prcomp(ARRESTS, scale=True, rank=2, truncated=True)


RESULTS = {
    "svd": lambda: svd(X, nu=0),
    "complex svd": lambda: svd(Z),
    "La_svd": lambda: La_svd(X),
    "eigen": lambda: eigen(X[2:]),
    "eigenvalues": lambda: eigen(X[2:], only_values=True),
    "prcomp": lambda: prcomp(ARRESTS, rank=1),
    "truncated": truncated_fit,
    "truncated summary": lambda: summary(truncated_fit()),
    "summary": lambda: summary(prcomp(D, scale=True)),
    "formula": lambda: prcomp("~ log(a) + b", data=DN, na_action="na.exclude"),
    "princomp": lambda: princomp("~ I(a^2) + b:c", data=DN, cor=True),
    "princomp summary": lambda: summary(princomp(D), loadings=True),
}


@pytest.mark.parametrize("make", RESULTS.values(), ids=RESULTS)
def test_round_trip(make, tmp_path):
    result = make()
    before = copy.deepcopy(result)
    save_rds(result, tmp_path / "x.rds")
    back = read_rds(tmp_path / "x.rds")
    assert_matches_r(back, before, rtol=0)
    assert_matches_r(result, before, rtol=0)
    assert (type(back), str(back)) == (type(result), str(result))
    assert getattr(back, "_formula", None) == getattr(result, "_formula", None)


@pytest.mark.parametrize("make", RESULTS.values(), ids=RESULTS)
def test_r_prints_our_result_as_we_do(r, in_r, make):
    assert in_r("fit", make(), r.printed) == str(make())


@pytest.mark.parametrize("function", [prcomp, princomp], ids=["prcomp", "princomp"])
@pytest.mark.parametrize("by_formula", [False, True], ids=["frame", "formula"])
def test_our_fit_works_in_r(r, in_r, function, by_formula):
    data = ARRESTS.head(8)
    fit = function("~ .", data=data) if by_formula else function(data)
    assert_matches_r(predict(fit, data), in_r("predict(fit, data[4:1])", fit, data=data))
    assert in_r("summary(fit)", fit, r.printed) == str(summary(fit))
    plot = "pdf(NULL); biplot({}); limits <- par('usr'); dev.off(); limits"
    assert_matches_r(
        in_r(plot.format("fit"), fit), r(plot.format(f"{function.__name__}(data)"), data=data)
    )


def test_our_truncated_fit_works_in_r(r, in_r):
    fit = truncated_fit()
    assert_matches_r(predict(fit, ARRESTS), in_r("predict(fit, data)", fit, data=ARRESTS))
    classes, total = in_r("list(class(fit), fit$totalvar)", fit)
    assert (classes, total) == (["irlba_prcomp", "prcomp"], pytest.approx(4, rel=1e-12))


def test_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "x.rds"
    save_rds(eigen(np.eye(2)), path)
    with pytest.raises(TypeError, match="no counterpart"):
        save_rds({"a": object()}, path)
    with pytest.raises(RError, match="embedded nul"):
        save_rds("a\0b", path)
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match=r"No space left.*x\.rds"):
        save_rds(X, path)
    assert isinstance(read_rds(path), Eigen)
    assert list(tmp_path.iterdir()) == [path]
