"""The porting guide's translations: the obvious Python differs from R, and the advice does not."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import cut_tree, fcluster, linkage
from scipy.spatial.distance import mahalanobis, pdist, squareform
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import nan_euclidean_distances

from rsvd_compat import cov, datasets, prcomp, sample, scale, set_seed

FRAME = datasets.load("USArrests").head(20)
X = FRAME.to_numpy()
V, W = X[:, 0], X[:, 3]
HOLES = np.where(np.eye(*X.shape) == 1, np.nan, X)
MIXED = pd.DataFrame({"g": list("abcab"), "v": V[:5]})
INVERSE = np.linalg.inv(cov(X))


def from_rs_starts(k):
    set_seed(1)
    return KMeans(k, init=X[sample(len(X), k) - 1], n_init=1, tol=0).fit(X).labels_ + 1


CASES = {
    "model.matrix(~ ., data.frame(g = letters[c(1:3, 1:2)], v = x[1:5, 1]))[, -1]": (
        lambda: pd.get_dummies(MIXED, drop_first=True),
        lambda: pd.concat([pd.get_dummies(MIXED[[c]], drop_first=True) for c in MIXED], axis=1),
    ),
    "drop(scale(x[, 1]) - x[, 4])": (lambda: scale(V) - W, lambda: scale(V)[:, 0] - W),
    "as.matrix(cbind(x, prcomp(x)$x))": (
        lambda: pd.concat([FRAME, pd.DataFrame(prcomp(FRAME).x)], axis=1),
        lambda: FRAME.join(prcomp(FRAME).x.to_pandas()),
    ),
    "c(sd(x[, 1]), var(x[, 1]))": (
        lambda: [np.std(V), np.var(V)],
        lambda: [np.std(V, ddof=1), np.var(V, ddof=1)],
    ),
    'hclust(dist(x), "ward.D")$height': (
        lambda: linkage(X, "ward")[:, 2],
        lambda: linkage(np.sqrt(pdist(X)), "ward")[:, 2] ** 2,
    ),
    'cutree(hclust(dist(x), "ward.D2"), 4)': (
        lambda: fcluster(linkage(X, "ward"), 4, "maxclust"),
        lambda: cut_tree(linkage(X, "ward"), 4)[:, 0] + 1,
    ),
    'set.seed(1); kmeans(x, 4, 300, algorithm = "Lloyd")$cluster': (
        lambda: KMeans(4, random_state=1).fit(X).labels_ + 1,
        lambda: from_rs_starts(4),
    ),
    "diag(x) <- NA; as.matrix(dist(x))": (
        lambda: squareform(pdist(HOLES)),
        lambda: nan_euclidean_distances(HOLES),
    ),
    "mahalanobis(x[1, ], colMeans(x), cov(x))": (
        lambda: mahalanobis(X[0], X.mean(axis=0), INVERSE),
        lambda: mahalanobis(X[0], X.mean(axis=0), INVERSE) ** 2,
    ),
    "chol(cov(x))": (lambda: np.linalg.cholesky(cov(X)), lambda: np.linalg.cholesky(cov(X)).T),
}


@pytest.mark.parametrize("code", CASES, ids=lambda code: code[:30])
def test_translation(r, code):
    expected = np.asarray(r(f"x <- as.matrix(head(USArrests, 20)); {code}"))
    obvious, advised = (np.asarray(translate(), float) for translate in CASES[code])
    np.testing.assert_allclose(advised, expected, rtol=1e-10)
    assert obvious.shape != expected.shape or not np.allclose(obvious, expected)


def test_cmdscale_gives_the_scores_with_other_signs(r):
    ratio = np.asarray(r("cmdscale(dist(x), 4)", x=X) / prcomp(X).x)
    np.testing.assert_allclose(ratio, np.broadcast_to(np.sign(ratio[0]), ratio.shape), rtol=1e-7)
    assert (ratio[0] < 0).any()
