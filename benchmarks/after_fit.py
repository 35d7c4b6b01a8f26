"""Time the scikit-learn transformer, and what people call after a fit, through each holder."""

import argparse
import contextlib
import io
import re
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from cases import HOLDERS, make_data
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from speed import best_time, milliseconds

import rsvd_compat as rc
from rsvd_compat.sklearn import PrcompTransformer

RANK = 5
SMALL, LARGE, PLOTTED = (150, 10), (1_000_000, 20), (50_000, 20)


def ours():
    return make_pipeline(PrcompTransformer(RANK, scale=True))


def theirs():
    return make_pipeline(StandardScaler(), PCA(RANK, random_state=0))


def fit_transform(pipeline):
    return lambda x: partial(pipeline().fit_transform, x)


def transform(pipeline, rows=None):
    return lambda x: partial(pipeline().fit(x).transform, x[:rows])


def inverse_transform(pipeline):
    def prepare(x):
        model = pipeline()
        return partial(model.inverse_transform, model.fit_transform(x))

    return prepare


def of_data(function, *arguments):
    return lambda x: partial(function, x, *arguments)


def of_fit(function):
    return lambda x: partial(function, rc.prcomp(x, scale=True, exact_signs=False))


def printed(x):
    with contextlib.redirect_stdout(io.StringIO()):
        rc.r_print(x)


def drawn(plot):
    """The time of a plot includes rendering it, which Matplotlib puts off."""

    def draw(*arguments):
        figure = plot(*arguments).figure
        figure.canvas.draw()
        plt.close(figure)

    return draw


def grouped_scores(fit):
    return rc.score_plot(fit, groups=np.arange(len(fit.x)) % 3, ellipse=True)


def plain_scatter(fit):
    return plt.subplots()[1].scatter(*np.asarray(fit.x[:, :2]).T, c=np.arange(len(fit.x)) % 3)


def pandas_text(x):
    """As many rows as R prints."""
    return pd.DataFrame(np.asarray(x[: 99_999 // x.shape[1]])).to_string()


# Each case is the work, its shapes, what makes our call from the data, and the same for a peer.
PIPELINES = [
    ("fit_transform", [SMALL, LARGE, (200_000, 100), (200, 20_000)], fit_transform),
    ("transform", [SMALL, LARGE, (200_000, 100), (200, 20_000)], transform),
    ("transform of one row", [SMALL, (2000, 100)], partial(transform, rows=1)),
    ("inverse_transform", [SMALL, LARGE], inverse_transform),
]
CASES = [
    *(
        (f"pipeline {work}", shapes, call(ours), ("StandardScaler and PCA", call(theirs)))
        for work, shapes, call in PIPELINES
    ),
    ("r_round", [SMALL, LARGE], of_data(rc.r_round, 2), ("np.round", of_data(np.round, 2))),
    ("r_print", [SMALL, LARGE], of_data(printed), ("pandas", of_data(pandas_text))),
    ("varimax", [(10, 3), (20_000, 10)], of_data(rc.varimax), None),
    ("get_eig", [SMALL, LARGE], of_fit(rc.get_eig), None),
    ("get_pca_var", [SMALL, (200, 20_000)], of_fit(rc.get_pca_var), None),
    ("get_pca_ind", [SMALL, LARGE], of_fit(rc.get_pca_ind), None),
    ("HTML of the scores", [SMALL, LARGE], of_fit(lambda fit: fit.x._repr_html_()), None),
    (
        "score_plot",
        [SMALL, PLOTTED],
        of_fit(drawn(grouped_scores)),
        ("scatter", of_fit(drawn(plain_scatter))),
    ),
    ("screeplot", [SMALL, PLOTTED], of_fit(drawn(partial(rc.screeplot, percent=True))), None),
    ("biplot of matrices", [SMALL, PLOTTED], lambda x: partial(drawn(rc.biplot), x, x[:10]), None),
]


def measure(work, shape, prepare, peer, budget):
    x = make_data("factors", *shape)
    times, ratios = [], []
    for hold in HOLDERS.values():
        data = hold(x)
        times.append(best_time(prepare(data), budget))
        if peer:
            ratios.append(best_time(peer[1](data), budget) / times[-1])
    against = f"{peer[0]} {' / '.join(f'{ratio:.2g}x' for ratio in ratios)}" if peer else ""
    return [work, "{:,} x {:,}".format(*shape), " / ".join(map(milliseconds, times)), against]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="of 'work n x p'")
    parser.add_argument("--seconds", type=float, default=1.0, help="to spend repeating each call")
    arguments = parser.parse_args()
    plt.switch_backend("agg")
    print(f"| work | shape | ms: {' / '.join(HOLDERS)} | times as fast as |\n{'|---' * 4}|")
    for work, shapes, prepare, peer in CASES:
        for shape in shapes:
            if re.search(arguments.pattern, "{} {} x {}".format(work, *shape)):
                row = measure(work, shape, prepare, peer, arguments.seconds)
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
