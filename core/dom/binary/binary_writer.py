"""Writes .rbxm and .rbxl. A column that nothing has touched is copied as it was packed."""

from __future__ import annotations

import hashlib
import struct
from collections.abc import Iterator

import numpy as np

from ...errors import FormatError
from .. import dialects, types
from ..document import Column, Document, Table
from ..draft_column import DraftColumn
from ..filling import USE_XML, fillers
from ..types import NIL, Kind, Values
from ..unifying import unified
from . import binary_values, chunks
from .binary_reader import HEADER, MAGIC, SIGNATURE, BinaryColumn
from .binary_values import string

_U32 = struct.Struct("<I")


def write(document: Document) -> bytes:
    classes: dict[str, list[Table]] = {}
    for table in document.tables:
        classes.setdefault(table.class_name, []).append(table)
    shared: dict[bytes, int] = {}
    properties = [
        chunk
        for class_id, tables in enumerate(classes.values())
        for chunk in _properties(document, class_id, tables, shared)
    ]
    pieces = [HEADER.pack(MAGIC, SIGNATURE, 0, len(classes), len(document.parents))]
    if document.meta:
        entries = [string(key) + string(value) for key, value in document.meta.items()]
        pieces.append(chunks.pack(b"META", b"".join([_U32.pack(len(entries)), *entries])))
    if shared:
        entries = [
            hashlib.md5(value, usedforsecurity=False).digest() + string(value) for value in shared
        ]
        pieces.append(chunks.pack(b"SSTR", b"".join([bytes(4), _U32.pack(len(entries)), *entries])))
    pieces += [_instances(document, *numbered) for numbered in enumerate(classes.values())]
    pieces += [*properties, _parents(document), *document.foreign_chunks]
    return b"".join([*pieces, chunks.pack(chunks.END, b"</roblox>")])


def _refs(instances: list[int] | Values) -> bytes:
    return binary_values.encode(types.REF, np.array(instances, np.int32))


def _instances(document: Document, class_id: int, tables: list[Table]) -> bytes:
    class_name = tables[0].class_name
    instances = [instance for table in tables for instance in table.instances]
    is_service = tables[0].is_service
    if is_service is None:
        is_service = dialects.is_service(class_name)
    head = _U32.pack(class_id) + string(class_name.encode()) + bytes([is_service])
    marks = (
        bytes(document.parents[instance] == NIL for instance in instances) if is_service else b""
    )
    return chunks.pack(b"INST", head + _U32.pack(len(instances)) + _refs(instances) + marks)


def _parents(document: Document) -> bytes:
    """Children come before their parents, as Studio writes them."""
    order, above = [], [NIL]
    for instance, parent in enumerate(document.parents):
        while above[-1] != parent:
            order.append(above.pop())
        above.append(instance)
    order += above[:0:-1]
    parents = np.array(document.parents, np.int32)[order]
    return chunks.pack(b"PRNT", b"\0" + _U32.pack(len(order)) + _refs(order) + _refs(parents))


def _properties(
    document: Document, class_id: int, tables: list[Table], shared: dict[bytes, int]
) -> Iterator[bytes]:
    tables = unified(tables)
    merged: dict[str, dict[Table, Column]] = {}
    for table in tables:
        for name, column in table.columns.items():
            merged.setdefault(name, {})[table] = column
    for columns in merged.values():
        columns = {k: v for k, v in columns.items() if not _is_typeless(v)} or columns
        first = next(iter(columns.values()))
        saved = _saved(first)
        is_as_saved = len(tables) == 1 and first.kind not in (types.REF, types.SHARED)
        if isinstance(saved, BinaryColumn) and (
            not saved.type_byte or (is_as_saved and saved is first)
        ):
            if saved.class_id == class_id:
                yield bytes(saved.chunk.raw)
            else:
                yield chunks.pack(b"PROP", _U32.pack(class_id) + saved.chunk.unpack()[4:])
            continue
        kind, values = _joined(document, first, tables, columns)
        if kind.type_id == types.SHARED.type_id:
            values = np.array(
                [shared.setdefault(value, len(shared)) for value in values], np.uint32
            )
        head = _U32.pack(class_id) + string(first.name.encode()) + bytes([kind.type_id])
        try:
            yield chunks.pack(b"PROP", head + binary_values.encode(kind, values))
        except (struct.error, OverflowError) as error:
            raise FormatError(
                f"{first} holds a value that a binary file cannot: {error}"
            ) from error


def _joined(
    document: Document, first: Column, tables: list[Table], columns: dict[Table, Column]
) -> tuple[Kind, Values]:
    """One property for all instances of a class, with the default where they lack it."""
    for column in columns.values():
        if column.kind is None:
            raise FormatError(
                f"{column} has the unknown type {column.type_name}, so it can only stay in its own "
                f"format, and in a binary file only if no {column.class_name} is added or removed"
            )
        if first.kind and not first.kind.accepts(column.kind):
            raise FormatError(
                f"{column} is both {first.type_name} and {column.type_name}; {USE_XML}"
            )
    # Some numbers have been widened over the years.
    widest = max(
        (column.kind for column in columns.values() if column.kind), key=lambda k: k.dtype.itemsize
    )
    kind = dialects.binary_kind(first, widest)
    pieces = []
    for table in tables:
        saved = columns.get(table)
        if saved is None or saved.gaps:
            filled = kind.array(fillers(document, table, first.name, kind))
            if saved is not None:
                held = np.setdiff1d(np.arange(len(filled)), saved.gaps)
                filled[held] = saved.values[held]
            pieces.append(filled)
        else:
            pieces.append(saved.values.astype(kind.dtype, copy=False))
    return kind, np.concatenate(pieces)


def _saved(column: Column) -> Column | None:
    return column.origin()[0] if isinstance(column, DraftColumn) else column


def _is_typeless(column: Column) -> bool:
    saved = _saved(column)
    return isinstance(saved, BinaryColumn) and not saved.type_byte
