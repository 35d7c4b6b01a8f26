"""The pytest plugin. Every pytest run loads it, so it imports the rest only when it is used."""

import os
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ._call import Answer, Question
    from ._fixture import Mode, RFixture
    from ._recordings import Recordings

_SESSION = pytest.StashKey["_Session"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("rsvd_compat").addoption(
        "--r",
        dest="r_mode",
        choices=("stored", "live", "record"),
        default="stored",
        help="where the r fixture gets R's answers: from the recordings (stored, the default), "
        "from R (live), or from R, rewriting the recordings (record)",
    )
    parser.addini(
        "r_recordings",
        "folder of the r fixture's recordings, from the root directory (default: r_recordings)",
        default="r_recordings",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("r_mode") == "record" and config.getoption("numprocesses", None):
        raise pytest.UsageError("--r=record writes one file for each module: run it without -n")
    config.stash[_SESSION] = _Session(config)
    config.pluginmanager.register(config.stash[_SESSION])


# Session scope lets fixtures of any scope, and Hypothesis tests, use it.
@pytest.fixture(scope="session")
def r(pytestconfig: pytest.Config) -> "RFixture":
    """R, live or recorded: r(code, **inputs), r.printed(...), r.error(...) and r.mode."""
    from ._fixture import RFixture

    session = pytestconfig.stash[_SESSION]
    return RFixture(session.mode, session.ask)


class _Session:
    """Follows the tests as they run, and sends their questions to R or to the recordings."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.mode: Mode = config.getoption("r_mode")
        self.recordings: dict[Path, Recordings] = {}
        self.collected: defaultdict[Path, set[str]] = defaultdict(set)
        self.passed: defaultdict[Path, set[str]] = defaultdict(set)
        self.item: pytest.Item
        self.calls = 0

    def ask(self, question: "Question") -> "Answer":
        from ._live import ask_r
        from ._recordings import RecordingError

        __tracebackhide__ = True
        # Hypothesis draws other examples on each run, so a recording would be of no use.
        generated = self.item.get_closest_marker("hypothesis") is not None
        test, position = _name(self.item), self.calls
        self.calls += 1
        if self.mode != "stored":
            answer = ask_r(question)
            if self.mode == "record" and not generated:
                self.recordings_of(self.item.path).record(test, question, answer)
            return answer
        if generated:
            pytest.fail('Hypothesis tests are not recorded: call r only if r.mode != "stored"')
        try:
            return self.recordings_of(self.item.path).replay(test, position, question)
        except RecordingError as error:
            reason = str(error)
        module = os.path.relpath(self.item.path, self.config.invocation_params.dir)
        pytest.fail(
            f"{reason}\nR code: {question.code}\n"
            f"To record it, where R is installed: pytest --r=record {module}"
        )

    def recordings_of(self, module: Path) -> "Recordings":
        from ._recordings import Recordings

        if module not in self.recordings:
            root = self.config.rootpath
            inside = module.relative_to(root) if module.is_relative_to(root) else Path(module.name)
            name = ".".join(inside.with_suffix("").parts) + ".json.xz"
            self.recordings[module] = Recordings(root / self.config.getini("r_recordings") / name)
        return self.recordings[module]

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if self.mode == "record":
            self.collected[item.path].add(_name(item))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self.item, self.calls = item, 0

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self.mode == "record" and report.when == "call" and report.passed:
            self.passed[self.item.path].add(_name(self.item))

    def pytest_sessionfinish(self) -> None:
        if self.mode != "record":
            return
        # Naming tests, or rerunning the last failures, collects only part of a module.
        partial = any("::" in arg for arg in self.config.args) or self.config.getoption("lf", False)
        for module in {*self.passed, *self.recordings}:
            existing = None if partial else self.collected[module]
            self.recordings_of(module).save(self.passed[module], existing)


def _name(item: pytest.Item) -> str:
    return item.nodeid.partition("::")[2]
