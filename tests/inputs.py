"""Small inputs that many tests share. They are read-only, so writing to one fails."""

import numpy as np
import pandas as pd

from rsvd_compat._model.named import named


def frozen(values):
    array = np.array(values)
    array.flags.writeable = False
    return array


X = frozen([[2.0, 1, 7], [1, 4, 1], [5, 2, 0], [3, 8, 2], [9, 3, 6]])
W = X.T
Z = frozen(X + 1j * X[::-1, ::-1])
M = named(X, None, ["a", "b", "c"])
A = named(frozen([[1.0, 3], [2, 1], [4, 5], [7, 2]]), None, ["a", "b"])
D = pd.DataFrame(X, columns=["a", "b", "c"])
DN = D.assign(b=[1, np.nan, 2, 8, 3])
DF = D.assign(
    g=pd.Categorical(["1", "1", "2", "2", "2"]),
    s=list("abcde"),
    l=[True, False, True, True, False],
    dt=pd.date_range("2020-01-01", periods=5),
)
