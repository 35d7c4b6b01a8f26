"""R's `svd` and `prcomp` for Python: the same numbers, signs, names, printouts and errors."""

from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from . import datasets as datasets
    from ._functions.cov import cor as cor
    from ._functions.cov import cov as cov
    from ._functions.display import r_print as r_print
    from ._functions.display import r_round as r_round
    from ._functions.eigen import Eigen as Eigen
    from ._functions.eigen import eigen as eigen
    from ._functions.factoextra import PcaInd as PcaInd
    from ._functions.factoextra import PcaVar as PcaVar
    from ._functions.factoextra import get_eig as get_eig
    from ._functions.factoextra import get_pca_ind as get_pca_ind
    from ._functions.factoextra import get_pca_var as get_pca_var
    from ._functions.generics import predict as predict
    from ._functions.generics import summary as summary
    from ._functions.loadings import Loadings as Loadings
    from ._functions.loadings import loadings as loadings
    from ._functions.matrix import matrix as matrix
    from ._functions.prcomp import Prcomp as Prcomp
    from ._functions.prcomp import PrcompSummary as PrcompSummary
    from ._functions.prcomp import prcomp as prcomp
    from ._functions.princomp import Princomp as Princomp
    from ._functions.princomp import PrincompSummary as PrincompSummary
    from ._functions.princomp import princomp as princomp
    from ._functions.random import rnorm as rnorm
    from ._functions.random import runif as runif
    from ._functions.random import sample as sample
    from ._functions.random import set_seed as set_seed
    from ._functions.reconstruct import reconstruct as reconstruct
    from ._functions.reconstruct import reconstruction_error as reconstruction_error
    from ._functions.reconstruct import variance_explained as variance_explained
    from ._functions.scale import scale as scale
    from ._functions.svd import La_svd as La_svd
    from ._functions.svd import LaSvd as LaSvd
    from ._functions.svd import Svd as Svd
    from ._functions.svd import svd as svd
    from ._functions.tidy import augment as augment
    from ._functions.tidy import tidy as tidy
    from ._functions.varimax import Varimax as Varimax
    from ._functions.varimax import varimax as varimax
    from ._model.errors import RDifferenceWarning as RDifferenceWarning
    from ._model.errors import RError as RError
    from ._model.errors import RSignWarning as RSignWarning
    from ._model.errors import RWarning as RWarning
    from ._model.formula import Omitted as Omitted
    from ._model.labels import Labels as Labels
    from ._model.missing import NA as NA
    from ._model.named import NamedArray as NamedArray
    from ._plots import biplot as biplot
    from ._plots import plot as plot
    from ._plots import projection_plot as projection_plot
    from ._plots import score_plot as score_plot
    from ._plots import screeplot as screeplot
    from ._rds import RPlaceholder as RPlaceholder
    from ._rds import read_rdata as read_rdata
    from ._rds import read_rds as read_rds
    from ._rds import save_rds as save_rds
else:
    # Names load on first use: pytest imports this package for its plugin in every project that
    # has it installed, and that must not cost an import of NumPy and SciPy.
    _EXPORTS = {
        "_functions.cov": ["cor", "cov"],
        "_functions.display": ["r_print", "r_round"],
        "_functions.eigen": ["Eigen", "eigen"],
        "_functions.factoextra": ["PcaInd", "PcaVar", "get_eig", "get_pca_ind", "get_pca_var"],
        "_functions.generics": ["predict", "summary"],
        "_functions.loadings": ["Loadings", "loadings"],
        "_functions.matrix": ["matrix"],
        "_functions.prcomp": ["Prcomp", "PrcompSummary", "prcomp"],
        "_functions.princomp": ["Princomp", "PrincompSummary", "princomp"],
        "_functions.random": ["rnorm", "runif", "sample", "set_seed"],
        "_functions.reconstruct": ["reconstruct", "reconstruction_error", "variance_explained"],
        "_functions.scale": ["scale"],
        "_functions.svd": ["La_svd", "LaSvd", "Svd", "svd"],
        "_functions.tidy": ["augment", "tidy"],
        "_functions.varimax": ["Varimax", "varimax"],
        "_model.errors": ["RDifferenceWarning", "RError", "RSignWarning", "RWarning"],
        "_model.formula": ["Omitted"],
        "_model.labels": ["Labels"],
        "_model.missing": ["NA"],
        "_model.named": ["NamedArray"],
        "_plots": ["biplot", "plot", "projection_plot", "score_plot", "screeplot"],
        "_rds": ["RPlaceholder", "read_rdata", "read_rds", "save_rds"],
    }
    _HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
    __all__ = sorted([*_HOMES, "datasets"])

    # SciPy imports this, which Python forbids in a thread that has outlived the main script.
    with suppress(RuntimeError):
        import_module("concurrent.futures.thread")

    def __getattr__(name: str) -> object:
        if name in ("datasets", "sklearn", "testing"):
            return import_module(f".{name}", __name__)
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "testing"]
