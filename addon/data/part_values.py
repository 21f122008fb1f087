"""A part's stored properties, to and from a `Part`, as `core.model.part_properties` lists them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ...core.model.instances import Part
from ...core.model.part_properties import Property, Step, taking
from .fields import Field, set_quietly
from .object_records import PartData

_STORED: dict[Property, Field[Any, Any]] = {
    row: getattr(PartData, row.field) for row in taking(Step.STORE)
}


def store(data: PartData, part: Part) -> None:
    """Store the properties of a new part. Defaults stay unset, and no callback runs."""
    _store(data, part, _STORED)


def store_extras(data: PartData, part: Part) -> None:
    """Store those that no rule reads, for a part that was imported before they had fields."""
    _store(data, part, (row for row in _STORED if row.is_extra))


def _store(data: PartData, part: Part, rows: Iterable[Property]) -> None:
    for row in rows:
        field, value = _STORED[row], row.of(part)
        if value is None or value == row.default:
            continue
        if field.effect:
            set_quietly(data, field, value)
        else:
            setattr(data, field.name, value)


def read(data: PartData) -> dict[str, Any]:
    """The stored properties, as arguments for `Part._replace`.

    An extra that was never set is left out. The part may have been imported before its row was in
    the table, and export must then keep what its file says.
    """
    values, extras = {}, []
    for row in _STORED:
        if row.is_extra and not data.is_property_set(row.field):  # type: ignore[attr-defined]
            continue
        value = getattr(data, row.field)
        if row.type == "Vector3":
            value = value[:]
        if row.is_extra:
            extras.append((row.field, value))
        else:
            values[row.field] = value
    values["extras"] = tuple(extras)
    return values
