"""Making one call in Python and in R, and requiring the same outcome."""

import numpy as np
import pytest

from rsvd_compat import RError
from rsvd_compat.testing import assert_matches_r

PROMISE = 1e-10


def assert_same_error(call, r_message, *details):
    """The message starts with R's words and goes on to the cause."""
    with pytest.raises(RError) as raised:
        call()
    assert str(raised.value).startswith(r_message)
    for detail in details:
        assert detail in str(raised.value)


def assert_orthonormal(vectors):
    vectors = np.asarray(vectors)
    assert np.abs(vectors.conj().T @ vectors - np.eye(vectors.shape[1])).max() < 1e-12


def assert_keeps_promise(actual, expected):
    """R's values and signs to the documented accuracy, and orthonormal vectors."""
    assert_matches_r(actual, expected, rtol=PROMISE)
    for name in ("u", "v", "rotation"):
        if name in actual:
            assert_orthonormal(actual[name])
