"""A document cut into shares that can be kept apart, and a document of any that meet again.

A share is a run of blocks, one for each table that it has rows of. A block has three strings: the
class and its columns, the rows' numbers, and the rows' other values. Shares are stored in .blend
files, so this layout is a file format.
"""

from __future__ import annotations

import itertools
import json
import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from ..errors import FormatError
from . import dialects, types
from .binary import binary_values
from .binary.binary_reader import BinaryColumn
from .binary.binary_values import Cursor, string
from .document import Document, GivenColumn, Table, depth_first
from .types import NIL, Kind, Values

#: Each column's name and type. A type that we do not know has no values.
_Columns = list[tuple[str, str]]


def split(document: Document, owners: Sequence[int]) -> dict[int, bytes]:
    """The share of each owner. ``owners`` has one for each instance, or `NIL`."""
    owner_of, parents = np.array(owners, int), np.array(document.parents, int)
    shares: dict[int, list[bytes]] = {}
    for table in document.tables:
        instances = np.array(table.instances, int)
        rows = np.flatnonzero(owner_of[instances] != NIL)
        if not len(rows):
            continue
        rows = rows[np.argsort(owner_of[instances[rows]], kind="stable")]
        instances = instances[rows]
        columns, values = _readable(table, rows)
        head = string(zlib.compress(json.dumps([table.class_name, columns]).encode()))
        records = np.empty(len(rows), _record(columns))
        records["instance"], records["parent"] = instances, parents[instances]
        others: list[Iterable[bytes]] = []
        for index, column in values.items():
            if (kind := types.BY_NAME[columns[index][1]]).numbers:
                records[str(index)] = column
            else:
                others.append(_encoded(kind, column.tolist()))
        texts = list(map(b"".join, zip(*others, strict=True)))
        raw, width = records.tobytes(), records.itemsize
        distinct, starts = np.unique(owner_of[instances], return_index=True)
        runs = itertools.pairwise([*starts.tolist(), len(rows)])
        for owner, (start, stop) in zip(distinct.tolist(), runs, strict=True):
            block = head + string(raw[start * width : stop * width])
            shares.setdefault(owner, []).append(block + string(b"".join(texts[start:stop])))
    return {owner: b"".join(blocks) for owner, blocks in shares.items()}


def joined(shares: Iterable[bytes]) -> tuple[Document, dict[int | None, int]]:
    """The document, and the number there of each instance. One with no parent is at the top."""
    try:
        blocks = list(_blocks(shares))
    except (ValueError, LookupError, TypeError, struct.error, zlib.error) as error:
        raise FormatError(f"its stored data is damaged: {error}") from error
    pairs = (
        zip(records["instance"].tolist(), records["parent"].tolist(), strict=True)
        for _, _, records, _ in blocks
    )
    parent_of = dict(sorted(itertools.chain.from_iterable(pairs)))
    parents = [parent if parent in parent_of else NIL for parent in parent_of.values()]
    order = depth_first(list(parent_of), parents)
    numbers: dict[int | None, int] = {old: new for new, old in enumerate(order)}

    def renumbered(instances: Iterable[int]) -> list[int]:
        return [numbers.get(instance, NIL) for instance in instances]

    tables = []
    for class_name, columns, records, others in blocks:
        table = Table(class_name, renumbered(records["instance"].tolist()))
        for index, (name, type_name) in enumerate(columns):
            if (kind := types.BY_NAME.get(type_name)) is None:
                raise FormatError(f"only the whole file could hold {class_name}.{name}")
            values = records[str(index)].copy() if kind.numbers else kind.array(others[index])
            if kind is types.REF:
                values = kind.array(renumbered(values.tolist()))
            table.columns[name] = GivenColumn(class_name, name, kind, values)
        tables.append(table)
    meta = {b"ExplicitAutoJoints": b"true"}
    return Document(tables, renumbered(map(parent_of.__getitem__, order)), meta), numbers


def _readable(table: Table, rows: Values) -> tuple[_Columns, dict[int, Values]]:
    columns, values = [], {}
    for index, column in enumerate(table.columns.values()):
        try:
            values[index] = column.values[rows]
        except FormatError:
            columns.append((column.name, ""))
        else:
            assert column.kind is not None
            is_binary = isinstance(column, BinaryColumn)
            kind = dialects.xml_kind(column, column.kind) if is_binary else column.kind
            columns.append((column.name, kind.name))
    return columns, values


def _record(columns: _Columns) -> np.dtype[Any]:
    kinds = (
        (str(index), types.BY_NAME.get(type_name)) for index, (_, type_name) in enumerate(columns)
    )
    fields = [(name, kind.dtype) for name, kind in kinds if kind and kind.numbers]
    return np.dtype([("instance", "i4"), ("parent", "i4"), *fields]).newbyteorder("<")


def _encoded(kind: Kind, values: list[Any]) -> Iterable[bytes]:
    if kind.family == "bytes":
        return map(string, values)
    return map(cache(lambda value: string(binary_values.encode(kind, kind.array([value])))), values)


def _decoded(kind: Kind, data: bytes) -> Any:
    return data if kind.family == "bytes" else binary_values.decode(kind, Cursor(data), 1).item(0)


def _blocks(
    shares: Iterable[bytes],
) -> Iterator[tuple[str, _Columns, Values, dict[int, list[Any]]]]:
    """The blocks of each table, as one: class, columns, numbers, and other values by column."""
    tables: dict[bytes, list[tuple[bytes, bytes]]] = {}
    for share in dict.fromkeys(shares):
        cursor = Cursor(share)
        while cursor.position < len(share):
            tables.setdefault(cursor.string(), []).append((cursor.string(), cursor.string()))
    for head, blocks in tables.items():
        class_name, columns = json.loads(zlib.decompress(head))
        numbers, texts = map(b"".join, zip(*blocks, strict=True))
        records, cursor = np.frombuffer(numbers, _record(columns)), Cursor(texts)
        kinds = (
            (index, types.BY_NAME.get(type_name)) for index, (_, type_name) in enumerate(columns)
        )
        others = {index: kind for index, kind in kinds if kind and not kind.numbers}
        values: dict[int, list[Any]] = {index: [] for index in others}
        for _, (index, kind) in itertools.product(range(len(records)), others.items()):
            values[index].append(_decoded(kind, cursor.string()))
        yield class_name, columns, records, values
