"""Results that release 0.1.0 pickled open whole, and predict what they did then."""

import json
import pickle
import runpy
import warnings
from pathlib import Path

import numpy as np
import pytest

from rsvd_compat import RDifferenceWarning, predict

FOLDER = Path(__file__).parents[2] / "r_reference" / "format-1" / "pickles"
SEEN = json.loads((FOLDER / "results.json").read_text())
WRITER = runpy.run_path(str(FOLDER / "write.py"))


@pytest.fixture(scope="module", params=["as stored", "pickled again"])
def results(request):
    stored = pickle.loads((FOLDER / "results.pickle").read_bytes())
    return stored if request.param == "as stored" else pickle.loads(pickle.dumps(stored))


@pytest.mark.parametrize("name", SEEN["described"])
def test_result_opens_whole(results, name):
    assert WRITER["describe"](results[name]) == SEEN["described"][name]


@pytest.mark.parametrize("name", SEEN["predicted"])
def test_fit_predicts_as_it_did(results, name):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RDifferenceWarning)
        scores = predict(results[name], WRITER["NEW_ROWS"])
    np.testing.assert_allclose(scores, SEEN["predicted"][name], rtol=1e-10)
    assert scores.rownames == list(WRITER["NEW_ROWS"].index)
    assert len(caught) == (name == "prcomp of scaled data")
