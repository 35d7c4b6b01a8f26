"""Walking two operands side by side, with the tolerance that suits each part."""

from dataclasses import replace

from ..._model.errors import RError
from .cells import check_layout, check_values
from .components import check_components
from .findings import Findings
from .forms import Frame, Operand, Record, Table, as_table, is_opaque
from .frames import check_frames
from .layout import in_step, layout_of
from .operands import field_name
from .options import ROW_NAMES, Options
from .plain import check_plain, check_unsigned
from .tolerances import center_floor, scaled_center_floor
from .words import listed

# Picked out of a fit without its vectors, these are still no components to be flipped.
_UNSIGNED = {"d", "sdev", "values", "center", "scale"}
# A matrix that is no wider is worth splitting into columns, to name the rows that it lacks.
_MOST_COLUMNS = 2000


def differences(actual: Operand, expected: Operand, options: Options) -> Findings:
    found = Findings(options)
    _check(found, "", actual, expected)
    return found


def _check(found: Findings, name: str, actual: Operand, expected: Operand) -> None:
    prefix = f"{name}." if name else ""
    if isinstance(actual, Record) and isinstance(expected, Frame):
        expected = expected.record()
    elif isinstance(actual, Frame) and isinstance(expected, Record):
        actual = actual.record()
    if isinstance(actual, Record) and isinstance(expected, Record):
        _check_record(found, prefix, actual, expected)
    elif frames := _as_frames(found.options, actual, expected):
        check_frames(found, prefix, *frames)
    elif isinstance(actual, Table) and isinstance(expected, Table):
        check_plain(found, name or "value", actual, expected)
        _check_scaling(found, prefix, actual, expected)
    elif actual is not None or expected is not None:
        found.mismatch(name or "value", actual, expected)


def _as_frames(options: Options, actual: Operand, expected: Operand) -> tuple[Frame, Frame] | None:
    """Both sides as frames, if either is one or if their rows have to be matched."""
    if not (isinstance(actual, Table | Frame) and isinstance(expected, Table | Frame)):
        return None
    tables = [side for side in (actual, expected) if isinstance(side, Table)]
    if len(tables) == 2:
        ours, theirs = (table.values.shape for table in tables)
        are_labelled = all(table.dimnames[0] for table in tables)
        if len(ours) != len(theirs) or len(ours) > 2:
            return None
        has_key = (are_labelled and options.key == (ROW_NAMES,)) or (options.key and ours[1:])
        lacks_rows = ours != theirs and ours[1:] == theirs[1:] and (are_labelled or ours[1:])
        if not (has_key or (lacks_rows and sum(ours[1:]) <= _MOST_COLUMNS)):
            return None
    elif tables:
        frame = actual if isinstance(actual, Frame) else expected
        assert isinstance(frame, Frame)
        # R writes a vector to a file as a table of one column.
        is_vector = frame.is_text_file and len(frame.columns) == 1
        if tables[0].values.ndim not in (2, 1 if is_vector else 2):
            return None
    return (
        Frame.of(actual) if isinstance(actual, Table) else actual,
        Frame.of(expected) if isinstance(expected, Table) else expected,
    )


def _check_record(found: Findings, prefix: str, actual: Record, expected: Record) -> None:
    # R code may pick some fields of a result, and a library gives fields that were not asked for.
    may_have_more = actual.any_count or (actual.is_result and not expected.is_result)
    may_have_fewer = actual.any_count or (expected.is_result and not actual.is_result)
    start = len(found.items)
    given = actual
    actual, expected = in_step(actual, expected)
    wanted = _wanted(expected)
    layout = layout_of(expected)
    is_fit = expected.is_result or layout is not None
    done = check_components(found, prefix, actual, expected, layout, wanted) if layout else set()
    lacks_fields = False
    for name, theirs in expected.fields.items():
        if name in done:
            found.leave(*_columns_cut(prefix, name, given, expected))
        elif name not in wanted or is_opaque(theirs):
            found.leave(*[prefix + name] * bool(theirs))
        elif (
            name in actual.fields
            and (is_fit or name in _UNSIGNED)
            and isinstance(wanted[name], Table)
        ):
            _check_field_of_fit(found, prefix, name, actual, expected)
        elif name in actual.fields:
            _check(found, prefix + name, actual.fields[name], wanted[name])
        elif theirs and may_have_fewer and not expected.asked:
            found.leave(prefix + name)
        elif theirs:
            found.fail(prefix + name, "is missing, and R has it")
            lacks_fields = True
    common = [name for name in wanted if name in actual.fields]
    if lacks_fields and common and not (prefix or is_fit or expected.asked):
        found.notes.append(f"to compare just the fields that both sides have, pass only={common}")
    for name, ours in actual.fields.items():
        is_extra = ours and not is_opaque(ours) and name not in expected.fields
        if is_extra and not (may_have_more or expected.asked):
            found.fail(prefix + name, "is not among R's fields")
    if is_fit:
        order = {prefix + name: position for position, name in enumerate(expected.fields)}
        found.items[start:] = sorted(
            found.items[start:], key=lambda item: order.get(item.field, len(order))
        )


def _wanted(record: Record) -> dict[str, Operand]:
    """The fields that `only` asks for, each marked with what it asks of their parts."""
    wanted: dict[str, Operand] = {} if record.asked else record.fields
    for path in record.asked:
        given, _, part = path.partition("$")
        spellings = given, field_name(given), "v" if given == "vt" else given
        name = next((name for name in spellings if name in record.fields), None)
        if name is None:
            raise RError(f"only names {given!r}, and R's has {listed(list(record.fields))}")
        if is_opaque(field := wanted.get(name, record.fields[name])):
            raise RError(f"only names {given!r}, which cannot be compared")
        if part and isinstance(field, Table) and field.values.ndim == 2:
            field = Frame.of(field)
        if part and not isinstance(field, Record | Frame):
            raise RError(f"only names {path!r}, and R's {given!r} has no fields or columns")
        if part and given not in record.asked and isinstance(field, Record | Frame):
            field = replace(field, asked=(*field.asked, part))
        wanted[name] = field
    return wanted


def _columns_cut(prefix: str, name: str, actual: Record, expected: Record) -> list[str]:
    """Words for the components that only one side has."""
    tables = [side.table(name) for side in (expected, expected.uncut or expected, actual)]
    kept, *counts = (table.values.shape[-1] if table else 0 for table in tables)
    is_cut = expected.uncut is not None and kept < max(counts)
    return [f"{prefix}{name} past the first {kept} of {max(counts)}"] * is_cut


def _check_field_of_fit(
    found: Findings, prefix: str, name: str, actual: Record, fit: Record
) -> None:
    """A field that no flipped component changes."""
    ours, theirs = as_table(actual.fields[name]), as_table(fit.fields[name])
    if not (ours and theirs):
        _check(found, prefix + name, actual.fields[name], fit.fields[name])
    elif ours.is_flag != theirs.is_flag:
        found.mismatch(prefix + name, ours, theirs)
    elif name != "center" or not (theirs.is_numeric and fit.table("sdev")):
        check_unsigned(found, prefix + name, ours, theirs)
    elif check_layout(found, prefix + name, ours, theirs):
        floor = found.options.rtol * center_floor(theirs, fit)
        check_values(found, prefix + name, ours, theirs, floor)


def _check_scaling(found: Findings, prefix: str, actual: Table, expected: Table) -> None:
    found.leave(*(prefix + name for name in expected.others))
    if not actual.is_ours:
        found.leave(*(prefix + name for name in expected.scaling))
        return
    for name in ("scaled_center", "scaled_scale"):
        ours, theirs = actual.scaling.get(name), expected.scaling.get(name)
        if not (ours and theirs):
            _check(found, prefix + name, ours, theirs)
        elif check_layout(found, prefix + name, ours, theirs):
            floor = scaled_center_floor(expected) if name == "scaled_center" else 0.0
            check_values(found, prefix + name, ours, theirs, found.options.rtol * floor)
