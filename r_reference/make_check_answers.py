"""Ask R for the answers that `python -m rsvd_compat check` ships with.

Run it against the reference R: r_reference/run --exec python r_reference/make_check_answers.py
"""

import json
from pathlib import Path

import numpy as np

from rsvd_compat.testing import run_r
from rsvd_compat.testing._check import ANSWERS, CASES, excerpt


def as_json(values):
    parts = {"re": values.real, "im": values.imag} if np.iscomplexobj(values) else {"re": values}
    return {name: part.tolist() for name, part in parts.items()}


answers = {
    case.name: {
        name: as_json(values) for name, values in excerpt(run_r(case.code, x=case.matrix())).items()
    }
    for case in CASES
}
# La_version() says 3.12.0 for release 3.12.1, so the version is taken from the file's name.
reference = run_r('sprintf("R %s on LAPACK %s", getRversion(), sub(".*so[.]", "", La_library()))')
text = json.dumps({"reference": reference, "answers": answers}, separators=(",", ":"))
Path(str(ANSWERS)).write_text(text + "\n", encoding="utf-8")
