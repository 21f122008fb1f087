"""A whole Roblox file, in the one shape that both formats share.

A document is never changed. It keeps what it does not understand, and decodes a property only when
asked, so that a writer can pass everything else through untouched.
"""

from __future__ import annotations

import struct
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..errors import FormatError
from . import limits, spellings
from .types import CONTENT, NIL, STRING, Kind, Values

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

    @property
    def is_address(self) -> bool:
        """Whether its type is one that an asset's address is saved as."""
        return self.kind is CONTENT or (self.kind is not None and self.kind.accepts(STRING))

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


class GivenColumn(Column):
    """Values that no file holds as they are."""

    def __init__(
        self, class_name: str, name: str, kind: Kind, values: Values, gaps: Sequence[int] = ()
    ) -> None:
        super().__init__(class_name, name, kind, kind.name)
        self.gaps = list(gaps)
        self._given = values

    def _decode(self, kind: Kind) -> Values:
        return self._given


@dataclass(eq=False)
class Table:
    """Instances of one class that have the same properties."""

    class_name: str
    #: The instance in each row.
    instances: list[int] = field(default_factory=list)
    columns: dict[str, Column] = field(default_factory=dict)
    #: None unless a binary file has said.
    is_service: bool | None = None
    _respelled: dict[tuple[str, Kind], Column | None] = field(default_factory=dict, init=False)

    def spelled(self, names: Sequence[str]) -> list[Column]:
        """The columns of a known type that have one of these names."""
        return [column for name in names if (column := self.columns.get(name)) and column.kind]

    def column(self, kind: Kind, *names: str) -> Column | None:
        """The first of these properties that the file has, under whichever spelling."""
        for name in names:
            column = self.columns.get(name)
            known = spellings.of(self.class_name, name)
            fits = column is not None and column.kind is not None and kind.accepts(column.kind)
            if len(known) > 1 and (held := self.spelled(known)) and not (fits and len(held) == 1):
                if (name, kind) not in self._respelled:
                    self._respelled[name, kind] = _respelled(held, name, kind)
                column = self._respelled[name, kind]
            elif column and not fits:
                raise _wrong_type(column, kind)
            if column:
                return column
        return None

    def read(self, kind: Kind, *names: str, default: Any = None) -> list[Any]:
        """A property's value in each row; ``default`` or the kind's zero where it is not saved."""
        column = self.column(kind, *names)
        if column is None:
            return [kind.zero if default is None else default] * len(self.instances)
        values = column.values
        raw = b"" if values.dtype.names is None else values.tobytes()
        if raw and raw == raw[: values.itemsize] * len(values):
            # Most records, such as velocities, are alike: one tuple serves them all.
            return [values[0].item()] * len(values)
        rows: list[Any] = values.tolist()
        return rows

    def text(self, *names: str, default: str = "") -> list[str]:
        """A string property in each row."""
        rows = self.read(STRING, *names, default=default.encode())
        decoded = {raw: raw.decode("utf-8", "replace") for raw in set(rows)}
        return list(map(decoded.__getitem__, rows))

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
    #: The suffix of the file that it stands for, if any. Its content need not agree.
    suffix: str = ""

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

    def get(self, instance: int, kind: Kind, *names: str, default: Any = None) -> Any:
        """One property of one instance."""
        column = self.table_of(instance).column(kind, *names)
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


def _respelled(held: list[Column], name: str, kind: Kind) -> Column | None:
    """One column from a property's several: each row's first that it has and that is not blank."""
    class_name = held[0].class_name
    rank = spellings.of(class_name, name).index
    values: list[Any] = []
    gaps: set[int] = set()
    for column in held:
        assert column.kind is not None
        convert = spellings.conversion(column.name, column.kind, name, kind)
        if convert is None and rank(column.name) < rank(name):
            continue  # An older spelling cannot say all that a newer one can.
        if convert is None:
            raise _wrong_type(column, kind)
        try:
            converted = kind.array([convert(value) for value in column.values.tolist()]).tolist()
        except (ValueError, OverflowError) as error:
            raise FormatError(f"{column} cannot be given as {name}: {error}") from error
        if not values:
            values, gaps = converted, set(column.gaps)
            may_be_blank = column.is_address
            continue
        wanting = gaps | {row for row, value in enumerate(values) if may_be_blank and not value}
        for row in wanting.difference(column.gaps):
            values[row] = converted[row]
        gaps.intersection_update(column.gaps)
    if not values:
        return None
    return GivenColumn(class_name, name, kind, kind.array(values), sorted(gaps))


def _wrong_type(column: Column, kind: Kind) -> FormatError:
    return FormatError(f"{column} should be {kind.name}, but is {column.type_name}")


def depth_first(children: list[int], parents: list[int]) -> list[int]:
    """The ``children`` that lead up to the top level, in file order. Siblings keep their order."""
    below: dict[int, list[int]] = defaultdict(list)
    for child, parent in zip(children, parents, strict=True):
        below[parent].append(child)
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
