"""Comparing files, from Python and from a shell. r_reference/tables/write.R wrote R's."""

import io
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rsvd_compat import RError, datasets, prcomp
from rsvd_compat.__main__ import main
from rsvd_compat.testing import assert_matches_r, compare

FOLDER = Path(__file__).parents[2] / "r_reference" / "tables"
SAME = sorted(path.name for path in FOLDER.glob("same*"))
SECONDS = pd.to_timedelta([0, 1, None, 3600, 86400], unit="s")
OURS = pd.DataFrame(
    {
        "gene": ["HLA-A", "TP53", "007", "a, b; c", "größe"],
        "zip": ["02139", "10001", "00501", "94110", "60601"],
        "group": pd.Categorical(["lo", "hi", "lo", None, "hi"], ["lo", "hi"]),
        "n": [1500000000, np.nan, 100000, 0, -3],
        "lfc": [1 / 3, -2 / 7, np.nan, np.inf, 1e5],
        "p": [1e-300, 1e-20, 0.5, np.pi / 1e7, 0],
        "ok": [True, False, None, True, True],
        "day": pd.to_datetime(["2024-01-30", "2024-01-31", "2024-02-01", "2024-02-02", None]),
        "at": pd.Timestamp("2024-01-30 10:00") + SECONDS,
    }
)
WRONG = OURS.assign(
    gene=OURS.gene.replace("007", "7"),
    zip=OURS.zip.astype(int),
    group=OURS.group.fillna("lo"),
    n=OURS.n.replace(1500000000, 1500000001),
    lfc=OURS.lfc.replace(np.inf, -np.inf),
    p=OURS.p.replace(1e-300, 0),
    ok=[True, False, False, True, True],
    day=OURS.day + pd.Timedelta(days=1),
    at=OURS["at"] + pd.Timedelta(seconds=1),
)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(text, name="theirs.csv"):
    Path(name).write_bytes(text.encode())
    return name


def failing(comparison):
    return {line.split()[0] for line in str(comparison).splitlines() if " DIFFERS " in line}


@pytest.mark.parametrize("in_file", [False, True], ids=["frame", "pandas's file"])
@pytest.mark.parametrize("name", SAME)
def test_every_writer_gives_the_same_verdict(name, in_file):
    def given(table):
        return written(table.to_csv(), "ours.csv") if in_file else table

    assert_matches_r(given(OURS), FOLDER / name, rtol=1e-14)
    assert_matches_r(given(OURS[::-1]), str(FOLDER / name), key="zip")
    assert failing(compare(given(WRONG), FOLDER / name)) == set(OURS)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffid,x\r\na,1.5\r\nb,NA\r\n",
        '"id","x"\n"a","1.5"\n"b","NA"',
        'id,x\na,"1,5"\nb,\n',
        "id;x\na;1.5\nb;NaN\n\n",
        "id|x\na|15e-1\n\nb|\n",
    ],
    ids=["Windows", "quoted", "decimal comma", "semicolons", "bars"],
)
def test_ordinary_variant(text):
    assert_matches_r(pd.DataFrame({"id": ["a", "b"], "x": [1.5, None]}), written(text))
    assert not compare(pd.DataFrame({"id": ["a", "b"], "x": [15, None]}), written(text))


@pytest.mark.parametrize("ours", ["9007199254740992", "NA"])
def test_long_integers_stay_exact_beside_a_missing_value(ours):
    theirs = written("id,x\n9007199254740993,1\nNA,2\n")
    assert failing(compare(written(f"id,x\n{ours},1\nNA,2\n", "ours.csv"), theirs)) == {"id"}


def test_what_a_text_file_cannot_show_is_in_the_first_line():
    ours = pd.DataFrame({"country": ["NA", "DE"], "size": pd.Categorical(["s", "m"])})
    comparison = compare(ours, written('"country","size"\n"NA","s"\n"DE","m"\n'))
    assert comparison.ok
    verdict = str(comparison).splitlines()[0]
    assert "'NA' or '' against a missing value in country" in verdict
    assert "levels not compared: size" in verdict


def test_escaped_quotes_are_named():
    (cause,) = compare(pd.DataFrame({"said": ['a "b"'], "n": [1]}), FOLDER / "escaped.txt").causes
    assert "only in quotes and backslashes" in cause


def test_matrix_and_vector_against_their_files():
    fit = prcomp(datasets.load("USArrests"), scale=True)
    assert_matches_r(fit.sdev, FOLDER / "sdev.csv")
    assert_matches_r(fit.rotation, FOLDER / "rotation.csv", signs="ignore")
    assert not compare(fit.sdev[:3], FOLDER / "sdev.csv")
    rotation = pd.read_csv(FOLDER / "rotation.csv", index_col=0)
    flipped = compare(rotation * [1, -1, 1, 1], FOLDER / "rotation.csv")
    assert (flipped.ok, flipped.flipped) == (False, [1])
    assert not compare(rotation.rename(index=str.lower), FOLDER / "rotation.csv")


def test_workspace_of_several_objects():
    path, fit = FOLDER / "several.RData", prcomp(datasets.load("USArrests"), scale=True)
    assert_matches_r(OURS, path, only="d")
    assert_matches_r(WRONG.assign(p=OURS.p), path, only="d$p")
    assert_matches_r({"d": OURS[::-1], "pca": fit}, path, key="gene", signs="ignore")
    assert failing(compare({"d": OURS}, path)) == {"pca"}
    with pytest.raises(RError, match="holds d, pca: name one of them with only"):
        compare(OURS, path)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        (FOLDER / "latin1.csv", None, 'not UTF-8 text .* fileEncoding = "UTF-8"'),
        (FOLDER / "split-times.txt", None, "line 1 has 9 column name.* next has 10 value"),
        ("empty.csv", "", "first line should hold the column names"),
        ("titled.csv", "Results\na,b,c\n1,2,3\n", "line 1 has 1 column name"),
        ("ragged.csv", "a,b\n1,2\n3,4,5\n", "Expected 2 fields in line 3"),
        ("cut.csv", 'a,b\n1,"2', "EOF inside string"),
        ("plain.csv.gz", "a,b\n1,2\n", "Not a gzipped file"),
        ("book.xlsx", "PK", r"must end in \.csv, \.tsv"),
        ("absent.csv", None, "No such file"),
    ],
    ids=lambda value: getattr(value, "name", None),
)
def test_bad_file_is_named_with_its_fault(name, text, words, capsys):
    path = Path(name if text is None else written(text, name))
    with pytest.raises((RError, OSError), match=words) as caught:
        compare(OURS, path)
    assert path.name in str(caught.value)
    assert main(["compare", str(FOLDER / "same.rds"), str(path)]) == 2
    assert capsys.readouterr() == ("", f"error: {caught.value}\n")


def test_command_gives_advice_that_a_shell_can_follow(capsys):
    ours = written("the id,PC1,x\nb,-2.5,0.254\na,1.25,1.126\nc,0.5,3.333\n", "ours.csv")
    theirs = written("the id,PC1,x\na,-1.25,1.13\nb,2.5,0.25\nc,-0.5,3.33\n")
    command = ["compare", ours, theirs]
    assert main(command) == 1
    lines = capsys.readouterr().out.splitlines()
    advice = [shlex.split(line.partition("pass ")[2])[0] for line in lines if "pass " in line]
    assert advice == ["--key=the id", "--decimals=2", "--signs=1"]
    assert main(command + advice) == 0
    for left_out in advice:
        assert main(command + [option for option in advice if option != left_out]) == 1


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("--only a", 0),
        ("--only a,b", 1),
        ("--only a --only b --signs b", 0),
        ("--signs ignore", 1),
        ("--signs ignore --rtol 0.01", 0),
        ("--signs b --atol 0.002", 0),
        ("--only z", 2),
        ("--key z", 2),
        ("--signs z", 2),
        ("--rtol 2", 2),
    ],
)
def test_options_of_the_command(options, status):
    ours = written("a,b,c\n1,-2.5,0.501\n2,-3.5,0.7\n", "ours.csv")
    theirs = written("a,b,c\n1,2.5,0.5\n2,3.5,0.7\n")
    assert main(["compare", ours, theirs, *options.split()]) == status


def test_report_survives_a_narrow_encoding(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert main(["compare", written("λ\n1\n", "ours.csv"), written("λ\n1\n")]) == 0


def test_help_names_every_option_and_the_exit_status():
    command = [sys.executable, "-m", "rsvd_compat", "compare", "--help"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert all(f"--{name}" in shown for name in compare.__kwdefaults__)
    assert "exit status" in shown


def test_text_that_both_sides_may_have_taken_for_missing_is_in_the_verdict():
    path = written('"country","x"\n"NA",1\n"DE",2\n')
    verdict = str(compare(pd.read_csv(path), path)).splitlines()[0]
    assert "not compared: 'NA' or '' against a missing value in country" in verdict
