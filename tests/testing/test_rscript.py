"""Asking an R in another process. The tests that need R run whenever the suite's R is live."""

import os
import shutil
import signal
import sys
import threading

import numpy as np
import pytest
from inputs import DF

from rsvd_compat import RError, RWarning
from rsvd_compat.testing import assert_matches_r, run_r
from rsvd_compat.testing._asking import live

pytest_plugins = ["pytester"]


@pytest.fixture
def command(r, pytestconfig):
    if r.mode == "stored":
        pytest.skip("needs a live R")
    return pytestconfig.getoption("rscript") or shutil.which("Rscript")


@pytest.fixture
def through_rscript(command):
    stop = live.use_rscript(command)
    yield
    stop()


@pytest.mark.usefixtures("through_rscript")
def test_values_errors_and_warnings_travel(capsys):
    x = np.random.default_rng(0).normal(size=(20_000, 3))
    assert np.array_equal(run_r("x", x=x), x)
    assert_matches_r(run_r("d", d=DF), DF, rtol=0)
    assert run_r("toupper(s)", s="é\n\"');q()") == "É\n\"');Q()"
    with pytest.raises(RError, match=r"^größe$"):
        run_r("stop('größe')")
    with pytest.warns(RWarning, match="careful"):
        run_r("warning('careful')")
    assert run_r("cat('no newline'); message('aside'); sink(tempfile()); 1") == 1
    assert capsys.readouterr() == ("no newline", "aside\n")
    assert run_r("closeAllConnections(); 2") == 2


@pytest.mark.usefixtures("through_rscript")
@pytest.mark.parametrize("death", ["quit('no', 3)", "tools::pskill(Sys.getpid(), 9)"])
def test_r_starts_once_and_again_after_it_dies(death):
    first = run_r("Sys.getpid()")
    assert run_r("Sys.getpid()") == first != os.getpid()
    with pytest.raises(RuntimeError, match=r"(?s)R stopped while .*exit status.*last words"):
        run_r(f"message('last words'); {death}")
    assert run_r("Sys.getpid()") != first


@pytest.mark.usefixtures("through_rscript")
def test_interrupted_call_does_not_answer_the_next(request):
    run_r("1")
    # A shell starts its background jobs with Ctrl-C ignored.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, usual or signal.SIG_DFL))
    main = threading.main_thread().ident
    threading.Timer(0.2, signal.pthread_kill, [main, signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        run_r("Sys.sleep(20); 'late'")
    assert run_r("'next'") == "next"


def test_recording_is_the_same_through_either_way_to_r(command, pytester):
    pytester.makepyfile(
        test_port="def test_it(r): assert r('svd(x)', x=[[3, 0], [0, 4]]).d[0] == 4"
    )
    recording = pytester.path / "r_recordings" / "test_port.json.xz"
    pytester.runpytest("--r=record").assert_outcomes(passed=1)
    first = recording.read_bytes()
    recording.unlink()
    pytester.runpytest(f"--rscript={command}").assert_outcomes(passed=1)
    assert not recording.exists()
    pytester.runpytest("--r=record", f"--rscript={command}").assert_outcomes(passed=1)
    assert recording.read_bytes() == first


@pytest.fixture
def without_rpy2(monkeypatch):
    monkeypatch.setattr(live, "find_spec", lambda name: None)
    monkeypatch.setattr(live, "_default_driver", live._default_driver.__wrapped__)
    monkeypatch.setattr(live, "_chosen", [])


@pytest.mark.usefixtures("command", "without_rpy2")
def test_rscript_on_the_path_stands_in_for_rpy2():
    assert run_r("Sys.getpid()") != os.getpid()


@pytest.mark.usefixtures("without_rpy2")
def test_no_r_at_all_says_what_to_do(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(RuntimeError, match=r"Rscript is not on PATH\. Install R, or .*--rscript="):
        run_r("1")


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ("no-such-Rscript", "*cannot start R with 'no-such-Rscript': *"),
        (f'"{sys.executable}" -c "raise SystemExit(7)"', "*must end in Rscript*exit status 7*"),
    ],
    ids=["missing", "not R"],
)
def test_command_that_starts_no_r_fails_the_test(pytester, wrong, words):
    pytester.makepyfile("def test_it(r): r('1')")
    result = pytester.runpytest(f"--rscript={wrong}")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines([words])
