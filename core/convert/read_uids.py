"""The lasting ids that a file gives its instances."""

from __future__ import annotations

from typing import Any

from ..dom import attributes, types
from ..dom.document import Table
from ..errors import FormatError

#: The string attribute that stands in for UniqueId, which only places save.
ATTRIBUTE = "RootPartId"

_DIGITS = 32
_BLANK = "0" * _DIGITS


def read_uids(table: Table) -> list[str | None]:
    """The id of each row, or None. No rule needs one, so a damaged column only loses its ids."""
    try:
        uids = _unique_ids(table)
        if all(uids):
            return uids
        texts = attributes.texts(table, ATTRIBUTE)
        return [uid or text for uid, text in zip(uids, texts, strict=True)] if any(uids) else texts
    except FormatError:
        return [None] * len(table.instances)


def _unique_ids(table: Table) -> list[str | None]:
    column = table.column(types.UNIQUE_ID, "UniqueId")
    if column is None or not table.instances:
        return [None] * len(table.instances)
    uids: list[Any] = column.values.tobytes().hex(" ", _DIGITS // 2).split(" ")
    return [None if uid == _BLANK else uid for uid in uids] if _BLANK in uids else uids
