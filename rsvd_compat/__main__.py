"""The command line: a demonstration, a check of this machine, and a comparison of two files."""

import argparse
from collections.abc import Sequence

from .testing import _command


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m rsvd_compat",
        description="With no argument, print an svd and a prcomp as R prints them.",
    )
    commands = parser.add_subparsers(dest="command")
    commands.add_parser(
        "check", help="compare this machine's values and signs with R's; exit with 1 if they differ"
    )
    _command.describe(commands.add_parser("compare", help="compare a file with one from R"))
    given = parser.parse_args(arguments)
    if given.command == "compare":
        return _command.run(given)
    if given.command == "check":
        from .testing._check import check

        return 0 if check() else 1
    _demonstrate()
    return 0


def _demonstrate() -> None:
    from . import datasets, prcomp, summary, svd

    pca = prcomp(datasets.load("USArrests"), scale=True)
    print(">>> svd([[1, 2, 3], [2, 5, 7]])", svd([[1, 2, 3], [2, 5, 7]]), sep="\n")
    print('>>> pca = prcomp(datasets.load("USArrests"), scale=True)', ">>> pca", pca, sep="\n")
    print("\n>>> summary(pca)", summary(pca), sep="\n")


if __name__ == "__main__":
    raise SystemExit(main())
