"""Gives the instances of a class one spelling of each property.

A binary file has each property for every instance of a class. With two spellings, the default
filled in for one would override what an instance says under the other.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..cframe import CFrame
from . import spellings, types
from .document import Column, GivenColumn, Table
from .spellings import STATE_CURRENT, STATE_ENABLED

_WELD_FORM = frozenset({"CFrame0", "CFrame1", "Enabled", "EnabledInternal", "State"})


def unified(tables: list[Table]) -> list[Table]:
    """Tables of one class. Where they already agree, their columns stay as they are."""
    class_name = tables[0].class_name
    if class_name == "WeldConstraint" and _welds_differ(tables):
        tables = [_in_todays_form(table) for table in tables]
    mixed = {
        name
        for names in spellings.properties(class_name)
        if _differ(tables, names)
        for name in names
    }
    if not mixed:
        return tables
    columns = [
        {
            name: column
            for name, column in table.columns.items()
            if name not in mixed or not column.kind
        }
        for table in tables
    ]
    for names in spellings.properties(class_name):
        held = [column for table in tables for column in table.spelled(names)]
        if held and not mixed.isdisjoint(names):
            best = min(held, key=lambda column: names.index(column.name))
            name = names[0] if best.name in spellings.SHORTHANDS else best.name
            assert best.kind is not None
            for table, kept in zip(tables, columns, strict=True):
                if column := table.column(best.kind, name):
                    kept[name] = column
    return [replace(table, columns=kept) for table, kept in zip(tables, columns, strict=True)]


def _differ(tables: list[Table], names: tuple[str, ...]) -> bool:
    rows = [held for table in tables if (held := table.spelled(names))]
    forms = {tuple(map(_form, held)) for held in rows}
    return len(forms) > 1 or any(_contradict(held) for held in rows if len(held) > 1)


def _form(column: Column) -> tuple[str, str]:
    assert column.kind is not None
    return column.name, column.kind.family or column.kind.name


def _contradict(held: list[Column]) -> bool:
    """Whether an instance lacks one of its table's spellings, or has a blank address under one."""
    if any(column.gaps for column in held):
        return True
    is_address = all(column.is_address for column in held)
    return is_address and len({tuple(map(bool, column.values)) for column in held}) > 1


def _welds_differ(tables: list[Table]) -> bool:
    forms = {_WELD_FORM.intersection(table.columns) for table in tables}
    return len(forms) > 1 or any(
        any(table.columns[name].gaps for name in _WELD_FORM.intersection(table.columns))
        or (
            "State" in table.columns
            and table.read(types.BOOL, "Enabled")
            != [bool(state & STATE_ENABLED) for state in table.read(types.INT, "State")]
        )
        for table in tables
    )


def _in_todays_form(table: Table) -> Table:
    """One frame and a State, where older files have two frames and Enabled."""
    states = _or_default(table, types.INT, "State", STATE_ENABLED | STATE_CURRENT)
    switches = _or_default(table, types.BOOL, "Enabled", True)
    firsts = _or_default(table, types.CFRAME, "CFrame0", None)
    seconds = _or_default(table, types.CFRAME, "CFrame1", types.CFRAME.zero)
    # Without a frame of its own, a weld takes its offset from where its parts are.
    states = [
        (state if first else state & ~STATE_CURRENT) & ~STATE_ENABLED | STATE_ENABLED * enabled
        for state, enabled, first in zip(states, switches, firsts, strict=True)
    ]
    offsets = [
        first or types.CFRAME.zero
        if first is None or second == types.CFRAME.zero
        else tuple(CFrame(*first) @ CFrame(*second).inverse())
        for first, second in zip(firsts, seconds, strict=True)
    ]
    columns = {name: column for name, column in table.columns.items() if name not in _WELD_FORM}
    for name, kind, values in (("CFrame0", types.CFRAME, offsets), ("State", types.INT, states)):
        columns[name] = GivenColumn(table.class_name, name, kind, kind.array(values))
    return replace(table, columns=columns)


def _or_default(table: Table, kind: types.Kind, name: str, default: Any) -> list[Any]:
    column = table.column(kind, name)
    if column is None:
        return [default] * len(table.instances)
    gaps = set(column.gaps)
    return [default if row in gaps else value for row, value in enumerate(column.values.tolist())]
