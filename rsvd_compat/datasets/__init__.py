"""Three of R's example data sets, with the values, names and types that R has."""

from importlib.resources import files
from typing import TYPE_CHECKING, Literal

from .._model.errors import RError

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["load"]

# The columns that are not doubles in R.
_TYPES = {
    "iris": {"Species": "category"},
    "USArrests": {"Assault": "int64", "UrbanPop": "int64"},
    "mtcars": {},
}


def load(name: Literal["iris", "USArrests", "mtcars"]) -> "pd.DataFrame":
    """A fresh copy of one of R's data sets, like R's ``data(name)``.

    Parameters
    ----------
    name : {"iris", "USArrests", "mtcars"}
        The data set.

    Returns
    -------
    pandas.DataFrame
        R's row names are the index, and a factor is a categorical column.

    Notes
    -----
    iris
        Sepals and petals of 150 flowers, in centimetres. Collected by Edgar Anderson (1935), "The
        irises of the Gaspe Peninsula", Bulletin of the American Iris Society 59, 2-5; published
        by R. A. Fisher (1936), "The use of multiple measurements in taxonomic problems", Annals
        of Eugenics 7, 179-188.
    USArrests
        Arrests per 100,000 residents of the 50 US states in 1973, and the urban share of the
        population. From the World Almanac and Book of Facts 1975 and the Statistical Abstracts of
        the United States 1975, by way of D. R. McNeil (1977), Interactive Data Analysis, Wiley.
    mtcars
        Design and performance of 32 cars, from Motor Trend magazine, 1974. Published by Henderson
        and Velleman (1981), "Building multiple regression models interactively", Biometrics 37,
        391-411.

    Examples
    --------
    >>> from rsvd_compat import datasets
    >>> datasets.load("USArrests").shape
    (50, 4)
    """
    import pandas as pd

    if name not in _TYPES:
        raise RError(f"data set {name!r} not found: choose from {', '.join(_TYPES)}")
    with (files(__name__) / f"{name}.csv").open() as table:
        frame = pd.read_csv(table, index_col=None if name == "iris" else 0)
    return frame.astype({column: _TYPES[name].get(column, "float64") for column in frame.columns})
