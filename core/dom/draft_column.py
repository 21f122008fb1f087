"""A column that shows another with changes, and decodes neither until asked."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from . import defaults
from .document import Column
from .types import Kind, Values


class DraftColumn(Column):
    """Some rows of a file's column, or of none, with some values replaced."""

    def __init__(
        self,
        class_name: str,
        name: str,
        kind: Kind | None,
        count: int,
        changes: Mapping[int, Any],
        base: Column | None = None,
        rows: Sequence[int] | None = None,
        renumber: Callable[[Values], Values] | None = None,
    ) -> None:
        super().__init__(class_name, name, kind, base.type_name if base else "")
        #: The new value in each row that has one. Without a `base`, no other row has the property.
        self.changes = changes
        self.base = base
        self.rows = range(count) if rows is None else rows
        self._renumber = renumber

    @cached_property
    def gaps(self) -> list[int]:
        if self.base is not None and not self.base.gaps:
            return []
        lacking = set(self.base.gaps if self.base else self.rows)
        return [
            index
            for index, row in enumerate(self.rows)
            if row in lacking and index not in self.changes
        ]

    def origin(self) -> tuple[Column | None, Sequence[int], Mapping[int, Any]]:
        """`base`, `rows` and `changes`, seen through any drafts that this one was copied from."""
        base, rows, changes = self.base, self.rows, self.changes
        while isinstance(base, DraftColumn):
            earlier = {
                index: base.changes[row] for index, row in enumerate(rows) if row in base.changes
            }
            within = base.rows
            base, rows, changes = base.base, [within[row] for row in rows], {**earlier, **changes}
        return base, rows, changes

    def _decode(self, kind: Kind) -> Values:
        if self.base is None:
            filler = defaults.default(self.class_name, self.name, kind)
            return kind.array([self.changes.get(row, filler) for row in range(len(self.rows))])
        values: Values = self.base.values[np.asarray(self.rows, int)]
        if self._renumber is not None:
            values = self._renumber(values)
        values[list(self.changes)] = kind.array(list(self.changes.values()))
        return values
