"""R's recorded answers: one file of xz-compressed JSON for each test module."""

import difflib
import hashlib
import json
import lzma
from collections.abc import Collection, Iterable
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

from ..._rds.files import write_whole
from .call import Answer, Question
from .fingerprint import Fingerprint, change_in, fingerprint

FORMAT = 1

Entry = dict[str, Any]


class RecordingError(LookupError):
    """A recording cannot answer. The message says why."""


class Recordings:
    """The calls that each test of one module made, in order, with R's answers."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stored: dict[str, list[Entry]] | None = None
        self._fresh: dict[str, list[Entry]] = {}

    def replay(self, test: str, position: int, question: Question) -> Answer:
        """The answer to `question`, which is call number `position` of `test`."""
        if self._stored is None:
            self._stored = self._load()
        asked = _entry(question)
        own = self._stored.get(test, [])
        # Other tests' calls come last: a shared fixture asks in whichever test runs first.
        everything = list(chain(own[position:], own, *self._stored.values()))
        for entry in _same_code(asked, everything):
            if not _changes(asked, entry):
                answer = entry["answer"]
                return Answer(**{**answer, "value": bytes.fromhex(answer["value"])})
        if question.script:
            own = [entry for entry in everything if entry.get("script") == question.script]
        for entry in _same_code(asked, own[position:] + own):
            raise RecordingError(f"the recording is stale: {'; '.join(_changes(asked, entry))}")
        if own:
            what = "it does not hold this R code"
            what = f"{question.script} has changed" if question.script else what
            raise RecordingError(f"the recording is stale: {what}\n{_code_changes(asked, own)}")
        raise RecordingError(f"this test has no recording in {self.path}")

    def record(self, test: str, question: Question, answer: Answer) -> None:
        entry = _entry(question) | {"answer": asdict(answer) | {"value": answer.value.hex()}}
        self._fresh.setdefault(test, []).append(entry)

    def save(self, passed: Collection[str], existing: Collection[str] | None) -> None:
        """Write what was recorded, and keep the old calls of every other test.

        A test that `passed` without calling R loses its old calls. So does one that is not among
        the `existing` tests of the module, when those are known.
        """
        try:
            stored = self._load()
        except RecordingError:
            stored = {}
        tests = {
            test: entries
            for test, entries in stored.items()
            if test not in passed and (existing is None or test in existing)
        } | self._fresh
        if not tests:
            self.path.unlink(missing_ok=True)
        elif tests != stored:
            text = json.dumps({"format": FORMAT, "tests": tests}, sort_keys=True)
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(self.path, lzma.compress(text.encode()))

    def _load(self) -> dict[str, list[Entry]]:
        if not self.path.exists():
            return {}
        try:
            document = json.loads(lzma.decompress(self.path.read_bytes()))
            if document["format"] != FORMAT:
                raise RecordingError(
                    f"{self.path} is in recording format {document['format']}, and this version "
                    f"of rsvd_compat reads format {FORMAT}"
                )
            tests: dict[str, list[Entry]] = document["tests"]
        except (lzma.LZMAError, ValueError, KeyError, TypeError):
            raise RecordingError(f"{self.path} is damaged") from None
        return tests


def _entry(question: Question) -> Entry:
    entry: Entry = {"code": question.code, "printed": question.printed, "inputs": _inputs(question)}
    if question.script:
        entry["script"] = question.script
    if question.after:
        entry["after"] = [
            {
                "script": script.script,
                "sha256": hashlib.sha256(script.code.encode()).hexdigest(),
                "inputs": _inputs(script),
            }
            for script in question.after
        ]
    return entry


def _inputs(question: Question) -> dict[str, Fingerprint]:
    return {name: fingerprint(value) for name, value in question.inputs.items()}


def _same_code(asked: Entry, entries: Iterable[Entry]) -> Iterable[Entry]:
    return (e for e in entries if e["code"] == asked["code"] and e["printed"] == asked["printed"])


def _changes(asked: Entry, recorded: Entry) -> list[str]:
    """What has changed, apart from the code."""
    new, old = asked["inputs"], recorded["inputs"]
    changes = [f"input {name!r} is new" for name in new if name not in old]
    changes += [f"input {name!r} is no longer given" for name in old if name not in new]
    changes += [
        f"input {name!r} has changed: {change}"
        for name in new
        if name in old and (change := change_in(new[name], old[name]))
    ]
    now, then = asked.get("after", []), recorded.get("after", [])
    if len(now) != len(then):
        return [
            *changes,
            f"the call follows {len(now)} script(s), and was recorded after {len(then)}",
        ]
    for script, earlier in zip(now, then, strict=True):
        if script["sha256"] != earlier["sha256"]:
            changes.append(f"{script['script']} has changed")
        changes += [f"for {script['script']}, {change}" for change in _changes(script, earlier)]
    return changes


def _code_changes(asked: Entry, entries: list[Entry]) -> str:
    """A diff from the recorded code that is most like the code asked for."""
    code = asked["code"]
    nearest = max(
        (entry["code"] for entry in entries),
        key=lambda recorded: difflib.SequenceMatcher(None, recorded, code).quick_ratio(),
    )
    lines = nearest.splitlines(), code.splitlines()
    return "\n".join(difflib.unified_diff(*lines, "recorded", "now", lineterm=""))
