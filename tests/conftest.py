"""An option to run the tests as they would run on Windows or Apple Silicon."""

import numpy as np


def pytest_addoption(parser):
    parser.addoption(
        "--double-long-double",
        action="store_true",
        help="replace NumPy's long double by a double",
    )


def pytest_configure(config):
    if config.getoption("--double-long-double"):
        np.longdouble = np.float64
        # Imported only now, so that the package finds this out as it would there.
        from rsvd_compat._numerics.reference import extended

        assert not extended.IS_NATIVE
