"""The command line: a demonstration, and a check of this machine against R."""

import argparse
from collections.abc import Sequence

from . import datasets, prcomp, summary, svd


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m rsvd_compat",
        description="With no argument, print an svd and a prcomp as R prints them.",
    )
    parser.add_argument(
        "command",
        nargs="?",
        choices=["check"],
        help="compare this machine's values and signs with R's; exit with 1 if they differ",
    )
    if parser.parse_args(arguments).command == "check":
        from .testing._check import check

        return 0 if check() else 1
    pca = prcomp(datasets.load("USArrests"), scale=True)
    print(">>> svd([[1, 2, 3], [2, 5, 7]])", svd([[1, 2, 3], [2, 5, 7]]), sep="\n")
    print('>>> pca = prcomp(datasets.load("USArrests"), scale=True)', ">>> pca", pca, sep="\n")
    print("\n>>> summary(pca)", summary(pca), sep="\n")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
