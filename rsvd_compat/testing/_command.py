"""`python -m rsvd_compat compare`."""

import argparse
import re
import shlex
import sys
from pathlib import Path

_MATCH, _DIFFERENCE, _BAD_INPUT = range(3)


def describe(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Say whether a file holds the same results as one from R, and if not, why. "
        "Each may be a .csv, .tsv, .txt, .rds or .RData file."
    )
    parser.epilog = (
        "The exit status is 0 for a match, 1 for a difference and 2 for bad input. "
        "For several NAMES, separate them with commas, or repeat the option."
    )
    parser.add_argument("ours", metavar="OURS", help="the file from the port")
    parser.add_argument("theirs", metavar="THEIRS", help="the file from R")
    parser.add_argument(
        "--rtol", type=float, help="error allowed, as a share of R's value (default: 1e-9)"
    )
    parser.add_argument("--atol", type=float, help="absolute error allowed as well (default: 0)")
    parser.add_argument(
        "--decimals", type=int, metavar="N", help="R's side was rounded, to at least N decimals"
    )
    for option, words in {
        "signs": "'exact' (the default), 'ignore', or the columns whose sign is free",
        "key": "the columns by which rows are matched; row.names means the row labels",
        "only": "the columns, fields or .RData objects to compare; 'a$b' is field b of a",
    }.items():
        parser.add_argument(
            f"--{option}", action="extend", type=_names, metavar="NAMES", help=words
        )


def run(given: argparse.Namespace) -> int:
    from ._compare import compare

    names = ("rtol", "atol", "decimals", "signs", "key", "only")
    options = {name: value for name in names if (value := getattr(given, name)) is not None}
    if given.signs in (["exact"], ["ignore"]):
        options["signs"] = given.signs[0]
    elif given.signs:
        options["signs"] = [int(name) if name.isdecimal() else name for name in given.signs]
    try:
        comparison = compare(Path(given.ours), Path(given.theirs), **options)
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        print(f"error: {error}", file=sys.stderr)
        return _BAD_INPUT
    # Output that is piped on Windows cannot hold every name.
    encoding = sys.stdout.encoding or "utf-8"
    print(_with_options(str(comparison)).encode(encoding, "backslashreplace").decode(encoding))
    return _MATCH if comparison.ok else _DIFFERENCE


def _names(text: str) -> list[str]:
    return text.split(",")


def _with_options(report: str) -> str:
    """The report, with its advice as a shell takes it: --key=a,b for key=['a', 'b']."""

    def option(argument: re.Match[str]) -> str:
        value = re.sub(r"[][']", "", argument[2].replace(", ", ","))
        return f"--{argument[1]}={shlex.quote(value)}"

    arguments = r"\b(rtol|atol|decimals|signs|key|only)=(\[.*?\]|'.*?'|[\d.e+-]+)"
    return "\n".join(
        re.sub(arguments, option, line).replace("see align_signs, or ", "")
        if line.startswith(("Cause:", "Note:"))
        else line
        for line in report.splitlines()
    )
