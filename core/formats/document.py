"""A whole Roblox file, in the one shape that both formats share.

A document is never changed. It keeps what it does not understand, and decodes a property only when
asked, so that a writer can pass everything else through untouched.
"""

from __future__ import annotations

import struct
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..errors import FormatError
from . import limits
from .kinds import NIL, STRING, Kind, Values

# A place has some of these at its top; a model has none.
SERVICES = frozenset({
    "Workspace", "Lighting", "Players", "ReplicatedFirst", "ReplicatedStorage",
    "ServerScriptService", "ServerStorage", "StarterGui", "StarterPack", "StarterPlayer",
})  # fmt: skip


class Column(ABC):
    """One property of every instance in a table."""

    def __init__(self, class_name: str, name: str, kind: Kind | None, type_name: str) -> None:
        self.class_name = class_name
        self.name = name
        #: None for a type that we do not know. ``type_name`` is then the file's word for it.
        self.kind = kind
        self.type_name = kind.name if kind else type_name

    def __str__(self) -> str:
        return f"{self.class_name}.{self.name}"

    @cached_property
    def gaps(self) -> list[int]:
        """The rows that lack the property, whose `values` are only a default."""
        return []

    @cached_property
    def values(self) -> Values:
        """A value for each row. A Ref is an instance's number, or `NIL`."""
        if self.kind is None:
            raise FormatError(f"{self} has the unknown type {self.type_name}")
        try:
            return self._decode(self.kind)
        except (ValueError, LookupError, OverflowError, struct.error) as error:
            raise FormatError(f"{self} is not a valid {self.type_name}: {error}") from error

    @abstractmethod
    def _decode(self, kind: Kind) -> Values: ...


@dataclass(eq=False)
class Table:
    """Instances of one class that have the same properties."""

    class_name: str
    #: The instance in each row.
    instances: list[int] = field(default_factory=list)
    columns: dict[str, Column] = field(default_factory=dict)
    #: None unless a binary file has said.
    is_service: bool | None = None

    def column(self, kind: Kind, *spellings: str) -> Column | None:
        """The column under the first of these names that the file uses."""
        for name in spellings:
            if column := self.columns.get(name):
                if column.kind is None or not kind.accepts(column.kind):
                    raise FormatError(f"{column} should be {kind.name}, but is {column.type_name}")
                return column
        return None

    def read(self, kind: Kind, *spellings: str, default: Any = None) -> list[Any]:
        """A property's value in each row; ``default`` or the kind's zero where it is not saved."""
        column = self.column(kind, *spellings)
        if column is None:
            return [kind.zero if default is None else default] * len(self.instances)
        values = column.values
        raw = b"" if values.dtype.names is None else values.tobytes()
        if raw and raw == raw[: values.itemsize] * len(values):
            # Most records, such as velocities, are alike: one tuple serves them all.
            return [values[0].item()] * len(values)
        rows: list[Any] = values.tolist()
        return rows

    def text(self, *spellings: str, default: str = "") -> list[str]:
        """A string property in each row."""
        rows = self.read(STRING, *spellings, default=default.encode())
        decoded = {raw: raw.decode("utf-8", "replace") for raw in set(rows)}
        return [decoded[raw] for raw in rows]

    @cached_property
    def names(self) -> list[str]:
        return self.text("Name", default=self.class_name)


@dataclass(frozen=True, eq=False)
class Document:
    """Instances are numbered in file order: depth first, so a parent comes before its children."""

    tables: list[Table] = field(default_factory=list)
    #: The parent of each instance, or `NIL`.
    parents: list[int] = field(default_factory=list)
    meta: dict[bytes, bytes] = field(default_factory=dict)
    #: Binary only: whole chunks that we do not know.
    foreign_chunks: list[bytes] = field(default_factory=list)
    #: XML only: each instance's referent.
    referents: list[str] = field(default_factory=list)

    def tables_of(self, classes: frozenset[str] | set[str] | dict[str, Any]) -> list[Table]:
        return [table for table in self.tables if table.class_name in classes]

    @cached_property
    def places(self) -> tuple[list[Table], list[int]]:
        """The table and the row of each instance."""
        tables: list[Any] = [None] * len(self.parents)
        rows = [0] * len(self.parents)
        for table in self.tables:
            for row, instance in enumerate(table.instances):
                tables[instance] = table
                rows[instance] = row
        return tables, rows

    def table_of(self, instance: int) -> Table:
        return self.places[0][instance]

    def row_of(self, instance: int) -> int:
        return self.places[1][instance]

    def class_of(self, instance: int) -> str:
        return self.table_of(instance).class_name

    def name_of(self, instance: int) -> str:
        return self.table_of(instance).names[self.row_of(instance)]

    def get(self, instance: int, kind: Kind, *spellings: str, default: Any = None) -> Any:
        """One property of one instance."""
        column = self.table_of(instance).column(kind, *spellings)
        if column is None:
            return kind.zero if default is None else default
        return column.values.item(self.row_of(instance))

    @cached_property
    def children(self) -> dict[int, list[int]]:
        """The children of each instance that has any. The top level is under `NIL`."""
        children: dict[int, list[int]] = {NIL: []}
        for instance, parent in enumerate(self.parents):
            children.setdefault(parent, []).append(instance)
        return children

    def span(self, top: int) -> range:
        """An instance and all in it, which are numbered in one run. For `NIL`, every instance."""
        if top == NIL:
            return range(len(self.parents))
        last = top
        while last in self.children:
            last = self.children[last][-1]
        return range(top, last + 1)

    @cached_property
    def is_place(self) -> bool:
        services = self.tables_of(SERVICES)
        return any(self.parents[i] == NIL for table in services for i in table.instances)


def depth_first(children: list[int], parents: list[int]) -> list[int]:
    """The ``children`` that lead up to the top level, in file order. Siblings keep their order."""
    below: dict[int, list[int]] = {}
    for child, parent in zip(children, parents, strict=True):
        below.setdefault(parent, []).append(child)
    order = []
    levels = [iter(below.get(NIL, ()))]
    while levels:
        for instance in levels[-1]:
            order.append(instance)
            if instance in below:
                levels.append(iter(below[instance]))
                limits.check_nesting(len(levels))
                break
        else:
            levels.pop()
    return order
