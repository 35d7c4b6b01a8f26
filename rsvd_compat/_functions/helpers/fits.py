"""What `prcomp` and `princomp` have in common besides `predict`."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import TYPE_CHECKING, Any, ClassVar, ParamSpec, Protocol, Self, TypeVar, overload

from ..._model.arguments import Default
from ..._model.formula import model_matrix
from ..._model.rlist import RList
from ..._plots.scree import screeplot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

P = ParamSpec("P")
Fit_co = TypeVar("Fit_co", covariant=True)

NA_OMIT: Any = Default("na.omit")
IMPORTANCE = ["Standard deviation", "Proportion of Variance", "Cumulative Proportion"]


class PcaFit(RList):
    """The base of `Prcomp` and `Princomp`."""

    _scores_field: ClassVar[str]
    _formula: str | None = None

    @classmethod
    def _extending(cls, fit: "PcaFit", **fields: object) -> Self:
        """All that `fit` holds, and more fields: R's summaries are fits too."""
        return cls(**{**vars(fit), **fields})

    def plot(self, **options: Any) -> "Axes":
        """The scree plot. See `rsvd_compat.screeplot`."""
        return screeplot(self, **options)  # type: ignore[arg-type]


AnyFit = TypeVar("AnyFit", bound=PcaFit)


def fit_formula(
    fit_matrix: Callable[[object], AnyFit],
    formula: str,
    data: object,
    subset: object,
    na_action: str | None,
    **other_texts: object,
) -> AnyFit:
    """R's formula method: fit the model matrix, and note the call and the rows left out."""
    action = "na.omit" if na_action is NA_OMIT else na_action
    model = model_matrix(formula, data, subset=subset, na_action=action)
    fit = fit_matrix(model.data)
    if fit._scores_field in fit:
        fit[fit._scores_field] = model.restore_rows(fit[fit._scores_field])
    texts = {  # Data goes by its parameter's name.
        "formula": model.formula,
        "data": data is not None and "data",
        "subset": subset is not None and "subset",
        "na.action": na_action is not NA_OMIT and (na_action or "NULL"),
    }
    fit["call"] = deparse_call(fit._r_class[0], texts | other_texts)
    fit["na_action"], fit._formula = model.na_action, model.formula
    return fit


class TakesFormula(Protocol[P, Fit_co]):
    """A function's own signature, and the same after a formula, whose last argument by place
    stands in for `x`. So a type checker knows the keywords in every form of the call."""

    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Fit_co: ...
    @overload
    def __call__(self, formula: str, /, *args: P.args, **kwargs: P.kwargs) -> Fit_co: ...
    @overload
    def __call__(
        self, formula: str, data: object, /, *args: P.args, **kwargs: P.kwargs
    ) -> Fit_co: ...
    @overload
    def __call__(
        self, formula: str, data: object, subset: object, /, *args: P.args, **kwargs: P.kwargs
    ) -> Fit_co: ...


def takes_formula(function: Callable[P, Fit_co]) -> TakesFormula[P, Fit_co]:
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


def deparse_call(function: str, texts: Mapping[str, object]) -> str:
    """The call with those arguments that have a text."""
    return f"{function}({', '.join(f'{name} = {text}' for name, text in texts.items() if text)})"
