"""What `prcomp` and `princomp` have in common besides `predict`."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, ParamSpec, Protocol, TypeVar, overload

from .._model.arguments import Default

Parameters = ParamSpec("Parameters")
Fit_co = TypeVar("Fit_co", covariant=True)

NA_OMIT: Any = Default("na.omit")
IMPORTANCE = ["Standard deviation", "Proportion of Variance", "Cumulative Proportion"]


class TakesFormula(Protocol[Parameters, Fit_co]):
    @overload
    def __call__(self, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Fit_co: ...
    @overload
    def __call__(self, formula: str, data: object, /, *args: Any, **kwargs: Any) -> Fit_co: ...


def takes_formula(function: Callable[Parameters, Fit_co]) -> TakesFormula[Parameters, Fit_co]:
    """After a formula, let the places be those of R's formula method: data, subset, na.action."""

    @wraps(function)
    def dispatch(*args: Any, **kwargs: Any) -> Fit_co:
        if not args and "formula" in kwargs:
            args = (kwargs.pop("formula"),)
        if 1 < len(args) <= 4 and isinstance(args[0], str):
            by_place = dict(zip(("data", "subset", "na_action"), args[1:], strict=False))
            args, kwargs = args[:1], dict(**by_place, **kwargs)
        return function(*args, **kwargs)

    return dispatch


def formula_texts(data: object, subset: object, na_action: object) -> dict[str, object]:
    """How a formula's arguments appear in `call`. Data goes by its parameter's name."""
    return {
        "data": data is not None and "data",
        "subset": subset is not None and "subset",
        "na.action": na_action is not NA_OMIT and (na_action or "NULL"),
    }


def deparse_call(function: str, texts: Mapping[str, object]) -> str:
    """The call with those arguments that have a text."""
    return f"{function}({', '.join(f'{name} = {text}' for name, text in texts.items() if text)})"
