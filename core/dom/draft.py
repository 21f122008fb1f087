"""A document in the making: copies of other documents' instances, new ones, and changes to both."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import spellings, types
from .document import Column, Document, GivenColumn, Table, depth_first
from .draft_column import DraftColumn
from .types import NIL, Kind, Values
from .unifying import unified


@dataclass(eq=False)
class Copy:
    """A run of a document's instances that was put in a draft, starting at the number ``first``."""

    document: Document
    span: range
    first: int
    #: Where references that leave the run lead, as Roblox's Clone leaves them.
    outer: Copy | None

    def __getitem__(self, instance: int) -> int:
        """The draft's number for an instance, or `NIL` if it was not copied."""
        return instance - self.span.start + self.first if instance in self.span else NIL

    def numbers(self, instances: Any, *, outside: bool = False) -> Values:
        """The same for many. With ``outside``, those that were not copied are sought in `outer`."""
        instances = np.asarray(instances, np.int32)
        inside = (instances >= self.span.start) & (instances < self.span.stop)
        others = self.outer.numbers(instances, outside=True) if outside and self.outer else NIL
        return np.where(inside, instances - self.span.start + self.first, others)


@dataclass(eq=False)
class _Piece:
    """Instances of one class that come from one table, or from none."""

    class_name: str
    numbers: list[int] = field(default_factory=list)
    columns: dict[str, Column] = field(default_factory=dict)
    #: Each instance's row in `columns`.
    rows: list[int] = field(default_factory=list)
    copy: Copy | None = None
    table: Table | None = None


class Draft:
    """Instances are numbered as they are added, and come after their siblings unless moved."""

    def __init__(self) -> None:
        #: The parent of each instance, or `NIL`.
        self.parents: list[int] = []
        #: Whether the tree is anything but a plain copy of one document.
        self.is_restructured = False
        self._pieces: list[_Piece] = []
        self._piece_of: list[_Piece] = []
        self._row_of: list[int] = []
        self._fresh: dict[str, _Piece] = {}
        self._documents: list[Document] = []
        self._referents: list[str] = []
        self._changes: dict[int, dict[str, tuple[Kind, Any]]] = {}
        self._ranks: dict[int, float] = {}
        self._removed: set[int] = set()

    def graft(self, document: Document, top: int = NIL, outer: Copy | None = None) -> Copy:
        """Copy the instance ``top`` and all in it, or a whole document, to the top level."""
        self.is_restructured |= bool(self.parents) or top != NIL
        first, span = len(self.parents), document.span(top)
        copy = Copy(document, span, first, outer)
        self.parents += copy.numbers(document.parents[span.start : span.stop]).tolist()

        pieces: dict[Table, _Piece] = {}
        tables = document.places[0][span.start : span.stop]
        rows = document.places[1][span.start : span.stop]
        for table in document.tables if top == NIL else dict.fromkeys(tables):
            pieces[table] = _Piece(table.class_name, [], table.columns, [], copy, table)
            if top == NIL:
                pieces[table].numbers = copy.numbers(table.instances).tolist()
                pieces[table].rows = list(range(len(table.instances)))
        if top != NIL:
            for number, (table, row) in enumerate(zip(tables, rows, strict=True), first):
                pieces[table].numbers.append(number)
                pieces[table].rows.append(row)
        self._pieces += pieces.values()
        self._piece_of += map(pieces.__getitem__, tables)
        self._row_of += rows

        # Identifiers must stay unique, and the engine makes new ones where there are none.
        is_repeat = any(document is known for known in self._documents)
        referents = [] if is_repeat else document.referents[span.start : span.stop]
        self._referents += referents or [""] * len(span)
        for piece in pieces.values() if is_repeat else ():
            for name, column in piece.columns.items():
                for number in piece.numbers if column.kind is types.UNIQUE_ID else ():
                    self.set(number, types.UNIQUE_ID, name, types.UNIQUE_ID.zero)
        if not is_repeat:
            self._documents.append(document)
        return copy

    def add(self, class_name: str, name: str, parent: int = NIL) -> int:
        number = len(self.parents)
        if class_name not in self._fresh:
            self._fresh[class_name] = _Piece(class_name)
            self._pieces.append(self._fresh[class_name])
        self._fresh[class_name].numbers.append(number)
        self._piece_of.append(self._fresh[class_name])
        self._row_of.append(NIL)
        self._referents.append("")
        self._changes[number] = {"Name": (types.STRING, name.encode())}
        self.parents.append(parent)
        self.is_restructured = True
        return number

    def add_many(
        self, class_name: str, parents: Sequence[int], values: Mapping[str, tuple[Kind, Values]]
    ) -> range:
        """Add an instance to each of ``parents``, with a value from each column. None is a Ref."""
        numbers = range(len(self.parents), len(self.parents) + len(parents))
        columns: dict[str, Column] = {
            name: GivenColumn(class_name, name, *column) for name, column in values.items()
        }
        table = Table(class_name, list(numbers), columns)
        piece = _Piece(class_name, list(numbers), columns, list(range(len(parents))), None, table)
        self._pieces.append(piece)
        self._piece_of += [piece] * len(parents)
        self._row_of += piece.rows
        self._referents += [""] * len(parents)
        self.parents += parents
        self.is_restructured = True
        return numbers

    def remove(self, instance: int) -> None:
        """Remove an instance, and whatever is still in it at the end."""
        self._removed.add(instance)
        self.is_restructured = True

    def move(self, instance: int, parent: int, *, first: bool = False) -> None:
        """Make an instance the last child of ``parent``, or the first."""
        self.parents[instance] = parent
        step = 1 - 1 / (2 + len(self._ranks))
        self._ranks[instance] = -step if first else len(self.parents) - 1 + step
        self.is_restructured = True

    def reclass(self, instance: int, class_name: str, kept: Collection[str]) -> None:
        """Give an instance another class, with those of its properties that are in ``kept``."""
        old = self._piece_of[instance]
        columns = {
            name: column
            for name, column in old.columns.items()
            if any(spelling in kept for spelling in spellings.of(old.class_name, name))
        }
        piece = _Piece(class_name, [instance], columns, [self._row_of[instance]], old.copy)
        self._pieces.append(piece)
        self._piece_of[instance] = piece
        self.is_restructured = True

    def set(self, instance: int, kind: Kind, name: str, value: Any) -> None:
        """Set a property under every spelling that the instance has, or else under this one."""
        piece, changes = self._piece_of[instance], self._changes.setdefault(instance, {})
        known = spellings.of(piece.class_name, name)
        held = self._held(instance, known) if len(known) > 1 else None
        if not held:
            changes[name] = (kind, value)
            return
        for spelling, held_kind in held.items():
            if convert := spellings.conversion(name, kind, spelling, held_kind):
                changes[spelling] = (held_kind, convert(value))
            elif spelling == next(iter(held)):
                changes[name] = (kind, value)

    def get(self, instance: int, kind: Kind, name: str) -> Any:
        """A property under whichever spelling the instance has, or else the kind's zero."""
        piece, changes = self._piece_of[instance], self._changes.get(instance, {})
        for spelling, held_kind in self._held(
            instance, spellings.of(piece.class_name, name)
        ).items():
            convert = spellings.conversion(spelling, held_kind, name, kind)
            if convert and spelling in changes:
                return convert(changes[spelling][1])
            if convert and piece.copy:
                value = convert(piece.columns[spelling].values.item(self._row_of[instance]))
                return int(piece.copy.numbers(value, outside=True)) if kind is types.REF else value
        return kind.zero

    def _held(self, instance: int, names: Sequence[str]) -> dict[str, Kind]:
        """Those of ``names`` that an instance has, each with its type."""
        columns, changes = self._piece_of[instance].columns, self._changes.get(instance, {})
        held = {}
        for name in names:
            if name in changes:
                held[name] = changes[name][0]
            elif name in columns and (kind := columns[name].kind):
                held[name] = kind
        return held

    def kind_of(self, instance: int, name: str) -> Kind | None:
        """The type in which an instance has a property, under any spelling. None if it lacks it."""
        held = self._held(instance, spellings.of(self.class_of(instance), name))
        return next(iter(held.values()), None)

    def class_of(self, instance: int) -> str:
        return self._piece_of[instance].class_name

    def saved_names(self, class_name: str) -> Collection[str]:
        """The properties that the copied documents save for a class."""
        tables = (table for known in self._documents for table in known.tables_of({class_name}))
        return {name for table in tables for name in table.columns}

    def ancestors(self, instance: int) -> Iterator[int]:
        while (instance := self.parents[instance]) != NIL:
            yield instance

    def is_removed(self, instance: int) -> bool:
        return bool(self._removed) and not self._removed.isdisjoint(
            [instance, *self.ancestors(instance)]
        )

    def finish(self) -> tuple[Document, list[int]]:
        """The document, and the number that each of the draft's instances has there, or `NIL`."""
        order = list(range(len(self.parents)))
        if self.is_restructured:
            order = [instance for instance in order if instance not in self._removed]
            order.sort(key=lambda instance: self._ranks.get(instance, instance))
            order = depth_first(order, [self.parents[instance] for instance in order])
        final = np.full(len(self.parents) + 1, NIL, np.int32)
        final[order] = np.arange(len(order))
        numbers = final.tolist()

        changed: dict[_Piece, list[int]] = {}
        for instance in self._changes:
            if numbers[instance] != NIL:
                changed.setdefault(self._piece_of[instance], []).append(instance)
        tables = [self._table(piece, changed.get(piece, []), final) for piece in self._pieces]
        document = Document(
            [unified([table])[0] for table in tables if table.instances],
            final[np.array(self.parents, int)[order]].tolist(),
            self._documents[0].meta if self._documents else {b"ExplicitAutoJoints": b"true"},
            [chunk for known in self._documents for chunk in known.foreign_chunks],
            [self._referents[instance] for instance in order],
        )
        return document, numbers[:-1]

    def _table(self, piece: _Piece, changed: list[int], final: Values) -> Table:
        members, rows = piece.numbers, piece.rows
        if self.is_restructured:
            kept = np.flatnonzero(final[members] != NIL).tolist()
            kept = [index for index in kept if self._piece_of[members[index]] is piece]
            members, rows = (
                [members[index] for index in kept],
                rows and [rows[index] for index in kept],
            )
        is_service = piece.table.is_service if piece.table else None
        table = Table(piece.class_name, final[members].tolist(), {}, is_service)
        is_whole = piece.table is not None and rows == list(range(len(piece.table.instances)))

        row_of = {number: row for row, number in enumerate(members)} if changed else {}
        changes: dict[str, dict[int, Any]] = {}
        new_kinds: dict[str, Kind] = {}
        for instance in changed:
            for name, (kind, value) in self._changes[instance].items():
                new_kinds[name] = kind
                value = int(final[value]) if kind is types.REF else value
                changes.setdefault(name, {})[row_of[instance]] = value

        def renumbered(refs: Values) -> Values:
            assert piece.copy is not None
            numbers: Values = final[piece.copy.numbers(refs, outside=True)]
            return numbers

        class_name, count = piece.class_name, len(members)
        for name, base in piece.columns.items():
            is_ref = base.kind is types.REF and self.is_restructured
            if is_whole and name not in changes and not is_ref:
                table.columns[name] = base
                continue
            refs = renumbered if is_ref else None
            new_values = changes.pop(name, {})
            table.columns[name] = DraftColumn(
                class_name, name, base.kind, count, new_values, base, rows, refs
            )
        for name, new_values in changes.items():
            table.columns[name] = DraftColumn(class_name, name, new_kinds[name], count, new_values)
        return table
