"""R's recorded answers: one file of xz-compressed JSON for each test module."""

import json
import lzma
from collections.abc import Collection, Iterable
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

from .._rds.files import write_whole
from ._call import Answer, Question
from ._fingerprint import fingerprint, same_input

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
        for entry in _same_code(asked, chain(own[position:], own, *self._stored.values())):
            if not _changed_inputs(asked, entry):
                answer = entry["answer"]
                return Answer(**{**answer, "value": bytes.fromhex(answer["value"])})
        for entry in _same_code(asked, own[position:] + own):
            changed = ", ".join(map(repr, _changed_inputs(asked, entry)))
            raise RecordingError(f"the recording is stale: input {changed} has changed")
        if own:
            raise RecordingError("the recording is stale: it does not hold this R code")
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
    inputs = {name: fingerprint(value) for name, value in question.inputs.items()}
    return {"code": question.code, "printed": question.printed, "inputs": inputs}


def _same_code(asked: Entry, entries: Iterable[Entry]) -> Iterable[Entry]:
    return (e for e in entries if e["code"] == asked["code"] and e["printed"] == asked["printed"])


def _changed_inputs(asked: Entry, recorded: Entry) -> list[str]:
    new, old = asked["inputs"], recorded["inputs"]
    return [
        name
        for name in sorted({*new, *old})
        if name not in new or name not in old or not same_input(new[name], old[name])
    ]
