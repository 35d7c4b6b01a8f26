"""The `r` fixture: what it gives a test, and how its recordings behave in another project."""

import lzma
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from rsvd_compat import NA, Prcomp, RError, RWarning
from rsvd_compat._rds.serialization import serialize
from rsvd_compat._rds.to_r import to_r
from rsvd_compat.testing import _plugin, run_r
from rsvd_compat.testing._asking import live
from rsvd_compat.testing._asking.call import Answer
from rsvd_compat.testing._asking.fingerprint import change_in, fingerprint

pytest_plugins = ["pytester"]


def test_error_and_warning_arrive_as_pythons(r):
    with pytest.raises(RError, match=r"^infinite or missing values in 'x'$"):
        r("svd(NA_real_)")
    with pytest.warns(RWarning, match="NAs introduced by coercion") as caught:
        assert r("as.integer('a'); 2") == 2
    assert caught[0].filename == __file__
    with pytest.raises(RError, match="second") as raised:
        r("warning('first'); stop('second')")
    assert raised.value.__notes__ == ["R also warned: first"]


def test_error_gives_the_message_and_demands_one(r):
    assert r.error("stop(words)", words="größe") == "größe"
    assert "unexpected end of input" in r.error("1 +")
    with pytest.raises(AssertionError, match="R gave no error"):
        r.error("1")


def test_printed_is_what_the_prompt_shows(r):
    assert r.printed("x <- 1; x; invisible(2); print(3); cat('é')") == "[1] 1\n[1] 3\né"


def test_calls_leave_nothing_behind(r):
    r("left <- 1; options(digits = 3); NULL", given=1)
    assert r("c(exists('left'), exists('given'), getOption('digits'))").tolist() == [0, 0, 7]


def test_any_name_serves_for_an_input(r):
    assert r("c(code, self, `a b`)", code="1", self="2", **{"a b": "3"}) == ["1", "2", "3"]


@pytest.mark.parametrize("failure", [ModuleNotFoundError("rpy2"), OSError("undefined symbol")])
def test_missing_r_says_what_to_install(monkeypatch, failure):
    def fail(name):
        raise failure

    monkeypatch.setattr(live, "import_module", fail)
    monkeypatch.setattr(live, "find_spec", lambda name: True)
    monkeypatch.setattr(live, "_default_driver", live._default_driver.__wrapped__)
    monkeypatch.setattr(live, "_chosen", [])
    with pytest.raises(RuntimeError, match=rf"{failure}.*Install R.*--rscript=Rscript"):
        run_r("1")


def same(new, old):
    return change_in(fingerprint(to_r(new)), fingerprint(to_r(old))) is None


def matrix(shape):
    return np.random.default_rng(0).normal(size=shape) * np.geomspace(1e-8, 1e8, shape[1])


each_shape = pytest.mark.parametrize("shape", [(5, 3), (20_000, 20), (20, 5_000)], ids=str)


@each_shape
def test_last_bits_do_not_make_an_input_stale(shape):
    x = matrix(shape)
    noise = np.random.default_rng(1).uniform(-4e-15, 4e-15, shape) * np.abs(x).max(axis=0)
    assert same(x + noise, x)
    assert len(str(fingerprint(to_r(x)))) < 600


@each_shape
@pytest.mark.parametrize(
    "change",
    [
        lambda x: x.__setitem__((3, 0), x[3, 0] + 1e-16),
        lambda x: x.__setitem__(([0, 1], 0), x[[1, 0], 0]),
        lambda x: x.__imul__(1 + 1e-7),
        lambda x: x.__imul__(-1),
        lambda x: x.__setitem__((0, 0), np.nan),
    ],
    ids=["one value of the smallest column", "swap", "factor", "sign", "NaN"],
)
def test_real_change_makes_an_input_stale(shape, change):
    x = matrix(shape)
    change(x)
    assert not same(x, matrix(shape))


@pytest.mark.parametrize(
    ("new", "old"),
    [
        (np.array([NA]), np.array([np.nan])),
        (np.ones((2, 3)), np.ones((3, 2))),
        (1, 1.0),
        (np.arange(99), np.arange(99)[::-1]),
        (pd.DataFrame({"a": [1.0]}), pd.DataFrame({"b": [1.0]})),
        ({"a": [1j]}, {"a": [-1j]}),
        (Prcomp(call="prcomp(formula = ~a)"), Prcomp(call="prcomp(formula = ~b)")),
    ],
    ids=["NA", "shape", "type", "integers", "names", "nested", "call"],
)
def test_structure_is_part_of_an_input(new, old):
    assert same(old, old)
    assert not same(new, old)


MODULE = """
import pytest

@pytest.mark.parametrize("x", [1.0, 2.0])
def test_one(r, x):
    assert r("x", x=x) == x

def test_two(r):
    assert r("x # two", x=5.0) == 5.0
"""


@pytest.fixture
def project(pytester, monkeypatch):
    """A project whose R echoes its input, so that recording is tested where there is no R."""

    def echo(question):
        return Answer(serialize(question.inputs["x"]), None, [], "4.6.1", "3.12.0")

    class Project:
        file = pytester.path / "r_recordings" / "test_port.json.xz"

        def write(self, source):
            pytester.makepyfile(test_port=source)

        def run(self, *arguments):
            with monkeypatch.context() as patch:
                asks = {"--r=record", "--r=live"}.intersection(arguments)
                patch.setattr(live, "ask_r", echo if asks else None)
                return pytester.runpytest("-p", "no:cacheprovider", *arguments)

        def text(self):
            return lzma.decompress(self.file.read_bytes()).decode()

    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    made = Project()
    made.write(MODULE)
    return made


def test_recording_is_replayed_and_its_bytes_are_stable(project):
    project.run("--r=record").assert_outcomes(passed=3)
    first = project.file.read_bytes()
    project.run().assert_outcomes(passed=3)
    project.file.unlink()
    project.run("--r=record", "-k", "two")
    project.run("--r=record", "-k", "one")
    assert project.file.read_bytes() == first


def test_missing_recording_fails_and_live_makes_none(project):
    project.run("--r=live").assert_outcomes(passed=3)
    result = project.run()
    result.assert_outcomes(failed=3)
    result.stdout.fnmatch_lines(["*has no recording*", "*pytest --r=record test_port.py"])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("5.0", "5.000001", ["*stale: input 'x' has changed: value 1 is 5.000001, and was 5.0"]),
        ("# two", "# 2", ["*stale: it does not hold this R code", "*-x # two", "*+x # 2"]),
    ],
    ids=["input", "code"],
)
def test_stale_recording_fails(project, old, new, words):
    project.run("--r=record")
    project.write(MODULE.replace(old, new))
    result = project.run()
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines([*words, "*pytest --r=record test_port.py"])


@pytest.mark.parametrize(
    ("new", "words"),
    [
        ({"a": [1.0, 2.5], "b": ["u", "v"]}, "in 'a', value 2 is 2.5, and was 2.0"),
        ({"a": [1.0, 2.0], "b": ["u", "w"]}, "in 'b', value 2 is 'w', and was 'v'"),
        ({"a": [1, 2], "b": ["u", "v"]}, "in 'a', it is integer, and was double"),
        ({"a": [1.0], "b": ["u", "v"]}, "in 'a', it has 1 numbers, and had 2"),
        ({"a": [1.0, 2.0], "c": ["u", "v"]}, "in attribute 'names', value 2 is 'c', and was 'b'"),
    ],
    ids=["double", "text", "type", "length", "name"],
)
def test_change_in_an_input_is_located(new, words):
    old = {"a": [1.0, 2.0], "b": ["u", "v"]}
    assert change_in(fingerprint(to_r(new)), fingerprint(to_r(old))) == words


SOURCING = """
import pytest

@pytest.fixture(scope="module")
def script(r):
    r.source("analysis.R", x=1.0)

def test_one(r, script):
    assert r("x # one", x=2.0) == 2.0

def test_two(r, script):
    assert r("x # two", x=3.0) == 3.0

def test_without(r):
    assert r("x", x=4.0) == 4.0
"""


def test_changed_script_makes_stale_the_calls_that_follow_it(project):
    script = project.file.parents[1] / "analysis.R"
    script.write_text("a <- 1\nx\n")
    project.write(SOURCING)
    project.run("--r=record")
    for name in "two", "without":
        project.run("-k", name).assert_outcomes(passed=1)
    script.write_bytes(b"\xef\xbb\xbfa <- 1\r\nx\r\n")
    project.run().assert_outcomes(passed=3)

    script.write_text("a <- 2\nx\n")
    result = project.run()
    result.assert_outcomes(passed=1, errors=2)
    result.stdout.fnmatch_lines(["*stale: analysis.R has changed", "*-a <- 1", "*+a <- 2"])
    project.run("--r=record", "-k", "one")
    result = project.run()
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*stale: analysis.R has changed", "*R code: x # two"])


def test_later_calls_see_what_a_script_defined(r, tmp_path):
    (tmp_path / "a.R").write_text("k <- 2 * given\ntimes <- function(x) k * x")
    (tmp_path / "b.R").write_text("fit <- lm(mpg ~ wt, mtcars)\nk <- 0\ntimes(5)")
    assert r.source(tmp_path / "a.R", given=3.0).type == "closure"
    assert r.source(tmp_path / "b.R") == 30
    assert r("k <- 1; c(times(x), fit$rank)", x=2.0).tolist() == [12, 2]
    assert r("k") == 0


def test_script_is_forgotten_after_its_test(r):
    assert r("exists('times')") is False


def test_only_a_whole_module_drops_dead_entries(project):
    project.run("--r=record")
    project.write(MODULE.replace("[1.0, 2.0]", "[1.0]"))
    project.run("--r=record", "test_port.py::test_two")
    assert "test_one[2.0]" in project.text()
    project.run("--r=record")
    assert "test_one[2.0]" not in project.text()
    project.write("def test_one(): pass")
    project.run("--r=record")
    assert not project.file.exists()


def test_skipped_test_keeps_its_recording(project):
    project.run("--r=record")
    project.write(MODULE.replace("def test_two", "@pytest.mark.skip\ndef test_two"))
    project.run("--r=record")
    assert "test_two" in project.text()


@pytest.mark.parametrize(
    ("content", "words"),
    [(lzma.compress(b'{"format": 99}'), "in recording format 99"), (b"oops", "is damaged")],
    ids=["format", "damaged"],
)
def test_unreadable_recording_says_so_and_can_be_replaced(project, content, words):
    project.file.parent.mkdir()
    project.file.write_bytes(content)
    project.run().stdout.fnmatch_lines([f"*{words}*"])
    project.run("--r=record")
    project.run().assert_outcomes(passed=3)


def test_shared_fixture_replays_for_any_test(project):
    project.write("""
        import pytest

        @pytest.fixture(scope="module")
        def value(r):
            return r("x", x=1.0)

        def test_one(value): assert value == 1
        def test_two(value): assert value == 1
    """)
    project.run("--r=record")
    project.run("-k", "two").assert_outcomes(passed=1)


def test_hypothesis_tests_are_not_recorded(project):
    project.write("""
        from hypothesis import given, settings, strategies

        @settings(max_examples=3, database=None, deadline=None)
        @given(x=strategies.integers(0, 9))
        def test_drawn(r, x):
            if r.mode != "stored":
                assert r("x", x=x) == x
    """)
    project.run("--r=record").assert_outcomes(passed=1)
    assert not project.file.exists()


def test_plugin_imports_nothing_in_a_project_that_does_not_use_it(tmp_path, monkeypatch):
    (tmp_path / "test_other.py").write_text(
        "import sys, pytest\n"
        "@pytest.fixture\n"
        "def r(): return 'their own'\n"
        "def test_other(r):\n"
        "    assert r == 'their own' and 'rsvd_compat.testing._plugin' in sys.modules\n"
        "    assert not {'numpy', 'scipy', 'pandas', 'rdata', 'rpy2'} & set(sys.modules)\n"
    )
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    command = [sys.executable, "-m", "pytest", "-ra", "-p", "rsvd_compat.testing._plugin"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_recording_and_files_of_the_first_release_still_open(pytester):
    kept = Path(__file__).parents[2] / "r_reference" / "format-1"
    shutil.copytree(kept, pytester.path, dirs_exist_ok=True)
    # That project does not make warnings errors, as this suite does.
    pytester.runpytest("-p", "no:cacheprovider", "-W", "default").assert_outcomes(passed=6)


def test_plugin_loads_with_only_the_names_that_pytest_6_has(monkeypatch):
    older = SimpleNamespace(fixture=pytest.fixture, hookimpl=pytest.hookimpl)
    monkeypatch.setitem(sys.modules, "pytest", older)
    assert "pytest_addoption" in runpy.run_path(_plugin.__file__)
