"""Attributes, which an instance saves together in one value: a count, then name, type and value."""

from __future__ import annotations

import struct
from collections.abc import Mapping
from dataclasses import replace

from . import types
from .document import Document, Table
from .draft_column import DraftColumn

_PROPERTY = "AttributesSerialize"
_STRING_TYPE = b"\x02"
_U32 = struct.Struct("<I")


def texts(table: Table, name: str) -> list[str | None]:
    """A string attribute in each row, or None where the instance lacks it."""
    rows, head = table.read(types.BLOB, _PROPERTY), _counted(name) + _STRING_TYPE
    text_in = {saved: _text(saved.partition(head)[2]) for saved in set(rows)}
    return list(map(text_in.__getitem__, rows))


def _text(counted: bytes) -> str | None:
    """The string that ``counted`` starts with, up to any NUL, which Blender cannot store."""
    length = int.from_bytes(counted[: _U32.size], "little")
    return counted[_U32.size :][:length].partition(b"\0")[0].decode("utf-8", "replace") or None


def with_text(document: Document, name: str, texts: Mapping[int, str]) -> Document:
    """``document`` with a string attribute set on some instances. Their other attributes stay."""
    changes: dict[Table, dict[int, bytes]] = {}
    for instance, text in texts.items():
        saved = _with(document.get(instance, types.BLOB, _PROPERTY), name, text)
        changes.setdefault(document.table_of(instance), {})[document.row_of(instance)] = saved
    tables = [
        _changed(table, changes[table]) if table in changes else table for table in document.tables
    ]
    return replace(document, tables=tables)


def _with(saved: bytes, name: str, text: str) -> bytes:
    """Other entries are not parsed, so that types we do not know pass through."""
    count = _U32.unpack_from(saved)[0] if len(saved) >= _U32.size else 0
    head, entries = _counted(name) + _STRING_TYPE, saved[_U32.size :]
    before, match, rest = entries.partition(head)
    if match and len(rest) >= _U32.size:
        count, entries = count - 1, before + rest[_U32.size + _U32.unpack_from(rest)[0] :]
    return _U32.pack(max(count, 0) + 1) + head + _counted(text) + entries


def _counted(text: str) -> bytes:
    return _U32.pack(len(text.encode())) + text.encode()


def _changed(table: Table, changes: dict[int, bytes]) -> Table:
    base, rows = table.columns.get(_PROPERTY), None
    kind = base.kind if base else types.BLOB
    if isinstance(base, DraftColumn):
        rows, changes = base.rows, {**base.changes, **changes}
        base = base.base
    count = len(table.instances)
    column = DraftColumn(table.class_name, _PROPERTY, kind, count, changes, base, rows)
    return replace(table, columns=table.columns | {_PROPERTY: column})
