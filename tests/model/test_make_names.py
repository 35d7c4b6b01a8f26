import pytest

from rsvd_compat._model.make_names import make_names

HEADERS = {
    "ascii": ["a b", "1a", ".1a", ".a", "_a", "", "a-b", "%", "...", "..1", "a_b", ".", "x (cm)"],
    "reserved": ["if", "TRUE", "NA", "Inf", "in", "NA_real_", "iff"],
    "unicode": ["é x", "身長", "x²", "٣a", "a٣", "e\u0301", "😀a", "Ⅷ", "नाम", "°C"],
    "repeats": ["a b", "a.b", "a b", "a.b.1", "a-b", "", ""],
}


@pytest.mark.parametrize("unique", [False, True])
@pytest.mark.parametrize("names", HEADERS.values(), ids=HEADERS)
def test_names_are_those_of_r(r, names, unique):
    assert make_names(names, unique) == list(r("make.names(x, unique)", x=names, unique=unique))
