"""The pytest plugin. Every pytest run loads it, so it imports the rest only when it is used."""

# Annotations stay unevaluated, since pytest 6 lacks the names in them.
from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from ._asking.call import Answer, Question
    from ._asking.fixture import Mode, RFixture
    from ._asking.recordings import Recordings

_SESSION = "rsvd_compat-session"
# Stands for the test itself among the fixtures that have run scripts.
_TEST = "the test"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("rsvd_compat")
    group.addoption(
        "--r",
        dest="r_mode",
        choices=("stored", "live", "record"),
        help="where the r fixture gets R's answers: from the recordings (stored, the default), "
        "from R (live), or from R, rewriting the recordings (record)",
    )
    group.addoption(
        "--rscript",
        metavar="COMMAND",
        help="ask the R that this command starts, such as /opt/R/4.1/bin/Rscript or "
        "'docker run -i --rm r-base Rscript'; makes --r=live the default",
    )
    parser.addini(
        "r_recordings",
        "folder of the r fixture's recordings, from the root directory (default: r_recordings)",
        default="r_recordings",
    )


def pytest_configure(config: pytest.Config) -> None:
    command = config.getoption("rscript")
    # Whoever names an R expects it to be asked, and would take a replay for its verdict.
    config.option.r_mode = config.option.r_mode or ("stored" if command is None else "live")
    if config.getoption("r_mode") == "record" and config.getoption("numprocesses", None):
        raise pytest.UsageError("--r=record writes one file for each module: run it without -n")
    if command is not None:
        from ._asking.live import use_rscript

        if not command.strip():
            raise pytest.UsageError("--rscript needs a command, such as --rscript=Rscript")
        config.add_cleanup(use_rscript(command))
    config.pluginmanager.register(_Session(config), _SESSION)


# Session scope lets fixtures of any scope, and Hypothesis tests, use it.
@pytest.fixture(scope="session")
def r(pytestconfig: pytest.Config) -> RFixture:
    """R, live or recorded: r(code, **inputs), r.printed(...), r.error(...), r.source(path)."""
    from ._asking.fixture import RFixture

    session: Any = pytestconfig.pluginmanager.get_plugin(_SESSION)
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
        # The scripts that each fixture has run, and the fixtures that are being set up.
        self.scripts: dict[str, list[Question]] = {}
        self.owners = [_TEST]

    def ask(self, question: Question) -> Answer:
        __tracebackhide__ = True
        # Only this test's own fixtures count, so a call is the same whichever tests ran before.
        visible = {*self.owners, *getattr(self.item, "fixturenames", ())}
        after = [
            script for owner, run in self.scripts.items() if owner in visible for script in run
        ]
        question = replace(question, after=tuple(after))
        if not question.script:
            return self.answer(question)
        owner = self.owners[-1]
        question = replace(question, slot=f"{owner} {len(self.scripts.get(owner, ()))}")
        answer = self.answer(question)
        if answer.error is None:
            self.scripts.setdefault(owner, []).append(question)
        return answer

    def answer(self, question: Question) -> Answer:
        from ._asking.live import ask_r
        from ._asking.recordings import RecordingError

        __tracebackhide__ = True
        # Hypothesis draws other examples on each run, so a recording would be of no use.
        generated = self.item.get_closest_marker("hypothesis") is not None
        test, position = _name(self.item), self.calls
        self.calls += 1
        if self.mode != "stored":
            answer = ask_r(question)
            if self.mode == "record" and not generated:
                self.recordings_of(_path(self.item)).record(test, question, answer)
            return answer
        if generated:
            pytest.fail('Hypothesis tests are not recorded: call r only if r.mode != "stored"')
        try:
            return self.recordings_of(_path(self.item)).replay(test, position, question)
        except RecordingError as error:
            reason = str(error)
        module = os.path.relpath(_path(self.item), self.config.invocation_params.dir)
        pytest.fail(
            f"{reason}\nR code: {question.script or question.code}\n"
            f"To record it, where R is installed: pytest --r=record {module}"
        )

    def recordings_of(self, module: Path) -> Recordings:
        from ._asking.recordings import Recordings

        if module not in self.recordings:
            root = self.config.rootpath
            inside = module.relative_to(root) if module.is_relative_to(root) else Path(module.name)
            name = ".".join(inside.with_suffix("").parts) + ".json.xz"
            self.recordings[module] = Recordings(root / self.config.getini("r_recordings") / name)
        return self.recordings[module]

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if self.mode == "record":
            self.collected[_path(item)].add(_name(item))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self.item, self.calls = item, 0
        self.scripts.pop(_TEST, None)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any]) -> Iterator[None]:
        self.owners.append(fixturedef.argname)
        yield
        self.owners.pop()

    def pytest_fixture_post_finalizer(self, fixturedef: pytest.FixtureDef[Any]) -> None:
        self.scripts.pop(fixturedef.argname, None)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self.mode == "record" and report.when == "call" and report.passed:
            self.passed[_path(self.item)].add(_name(self.item))

    def pytest_sessionfinish(self) -> None:
        if self.mode != "record":
            return
        # Naming tests, or rerunning the last failures, collects only part of a module.
        partial = any("::" in arg for arg in self.config.args) or self.config.getoption("lf", False)
        for module in {*self.passed, *self.recordings}:
            existing = None if partial else self.collected[module]
            self.recordings_of(module).save(self.passed[module], existing)


def _path(item: Any) -> Path:
    return item.path if hasattr(item, "path") else Path(item.fspath)


def _name(item: pytest.Item) -> str:
    return item.nodeid.partition("::")[2]
