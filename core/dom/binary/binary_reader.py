"""Reads .rbxm and .rbxl."""

from __future__ import annotations

import struct

import numpy as np

from ...errors import FormatError
from .. import limits, types
from ..document import Column, Document, Table, depth_first
from ..types import NIL, Kind, Values
from . import binary_values, chunks
from .binary_values import Cursor

MAGIC = b"<roblox!"
SIGNATURE = b"\x89\xff\r\n\x1a\n"
HEADER = struct.Struct("<8s6sHii8x")


class _Numbering:
    """Turns the file's referents, which can be any numbers, into positions in a list of them."""

    def __init__(self, referents: Values) -> None:
        self._positions = np.argsort(referents, kind="stable")
        self._sorted = referents[self._positions]
        if np.any(self._sorted[1:] == self._sorted[:-1]):
            raise FormatError("it is damaged: two instances have the same referent")

    def __call__(self, referents: Values) -> Values:
        if not len(self._sorted):
            return np.full(len(referents), NIL, np.int32)
        positions = np.searchsorted(self._sorted, referents).clip(max=len(self._sorted) - 1)
        known = (self._sorted[positions] == referents) & (referents != NIL)
        return np.where(known, self._positions[positions], NIL).astype(np.int32)


class BinaryColumn(Column):
    """A PROP chunk. It stays packed until someone wants its values."""

    def __init__(self, file: _File, chunk: chunks.Chunk) -> None:
        cursor = Cursor(chunk.unpack())
        self.class_id = cursor.count()
        self.table = file.tables[self.class_id]
        name = _name(cursor)
        #: Empty in the chunks that Studio writes for properties of some newer types.
        self.type_byte = cursor.data[cursor.position : cursor.position + 1]
        self.chunk = chunk
        self._file = file
        self._start = cursor.position + 1
        kind = types.BY_TYPE_ID.get(self.type_byte[0]) if self.type_byte else None
        super().__init__(self.table.class_name, name, kind, f"0x{self.type_byte.hex()}")

    def _decode(self, kind: Kind) -> Values:
        cursor = Cursor(self.chunk.unpack(), self._start)
        values = binary_values.decode(kind, cursor, len(self.table.instances))
        if kind is types.REF:
            return self._file.numbering(values)
        if kind is types.SHARED:
            return kind.array([self._file.shared[index] for index in values.tolist()])
        return values


class _File:
    """What the chunks read so far have said."""

    def __init__(self) -> None:
        self.tables: dict[int, Table] = {}
        self.referents: list[Values] = []
        self.count = 0
        self.children: list[Values] = []
        self.parents: list[Values] = []
        self.meta: dict[bytes, bytes] = {}
        self.shared: list[bytes] = []
        self.foreign: list[bytes] = []
        self.numbering = _Numbering(np.empty(0, np.int32))

    def add(self, chunk: chunks.Chunk) -> None:
        match chunk.name:
            case b"PROP":
                column = BinaryColumn(self, chunk)
                column.table.columns[column.name] = column
            case b"INST":
                self._add_class(Cursor(chunk.unpack()))
            case b"PRNT":
                cursor = Cursor(chunk.unpack(), 1)
                count = cursor.count()
                self.children.append(binary_values.decode(types.REF, cursor, count))
                self.parents.append(binary_values.decode(types.REF, cursor, count))
            case b"META":
                cursor = Cursor(chunk.unpack())
                for _ in range(cursor.count()):
                    key = cursor.string()
                    self.meta[key] = cursor.string()
            case b"SSTR":
                cursor = Cursor(chunk.unpack(), 4)
                for _ in range(cursor.count()):
                    cursor.take(16)  # A hash, which Studio does not check either.
                    self.shared.append(cursor.string())
            case _:
                self.foreign.append(bytes(chunk.raw))

    def _add_class(self, cursor: Cursor) -> None:
        class_id, class_name, is_service = cursor.count(), _name(cursor), cursor.byte()
        rows = cursor.count()
        limits.check_instances(self.count + rows)
        if class_id in self.tables:
            raise FormatError("it is damaged: two classes have the same id")
        self.referents.append(binary_values.decode(types.REF, cursor, rows))
        self.tables[class_id] = Table(class_name, is_service=bool(is_service))
        self.count += rows

    def finish(self) -> Document:
        """Renumber the instances depth first."""
        referents, children, parents = (
            np.concatenate([np.empty(0, np.int32), *pieces])
            for pieces in (self.referents, self.children, self.parents)
        )
        position_of = _Numbering(referents)
        children, parents = position_of(children), position_of(parents)
        if not np.array_equal(np.sort(children), np.arange(self.count)):
            raise FormatError("it is damaged: not every instance has exactly one parent")
        order = depth_first(children.tolist(), parents.tolist())
        if len(order) != self.count:
            raise FormatError("it is damaged: some instances are their own ancestors")

        self.numbering = _Numbering(referents[order])
        for table, members in zip(self.tables.values(), self.referents, strict=True):
            table.instances = self.numbering(members).tolist()
            if NIL in table.instances:
                raise FormatError("it is damaged: an instance has the nil referent")
        number = np.full(self.count + 1, NIL)
        number[order] = np.arange(self.count)
        parent_of = np.empty(self.count, int)
        parent_of[number[children]] = number[parents]
        tables = [table for _, table in sorted(self.tables.items())]
        return Document(tables, parent_of.tolist(), self.meta, self.foreign)


def read(data: bytes) -> Document:
    if len(data) < HEADER.size:
        raise FormatError("it is cut short: the header is incomplete")
    # The header's counts are not needed, so they are not trusted either.
    _, signature, version, _, _ = HEADER.unpack_from(data)
    if signature != SIGNATURE:
        raise FormatError("it was changed as if it were text; in Git, mark it `binary`")
    if version:
        raise FormatError(f"it has binary format version {version}, and only 0 is known")
    file = _File()
    for chunk in list(chunks.split(data, HEADER.size)):
        try:
            file.add(chunk)
        except (ValueError, KeyError) as error:
            name = chunk.name.decode("ascii", "replace")
            raise FormatError(f"it is damaged: one of its {name} chunks is malformed") from error
    return file.finish()


def _name(cursor: Cursor) -> str:
    return cursor.string().decode()
