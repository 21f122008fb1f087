"""What a binary file says for an instance that lacks a property which others of its class have."""

from __future__ import annotations

from typing import Any

from ..errors import FormatError
from . import defaults, types
from .document import Document, Table
from .types import Kind

USE_XML = "write .rbxmx or .rbxlx instead"


def fillers(document: Document, table: Table, name: str, kind: Kind) -> list[Any]:
    """For each row, the value that means what leaving the property out does."""
    if not defaults.is_known(table.class_name, name):
        raise FormatError(
            f"{table.class_name}.{name} is saved for some instances only, but a binary "
            f"file needs it for all, and its default is not known; {USE_XML}"
        )
    default = defaults.default(table.class_name, name, kind)
    if name == "CollisionGroup" and "CollisionGroupId" in table.columns:
        groups = _collision_groups(document)
        return [groups.get(number, default) for number in table.read(types.INT, "CollisionGroupId")]
    if name == "NeedsPivotMigration" and "ModelInPrimary" in table.columns and kind is types.BOOL:
        # The engine makes a pivot for a model from before pivots, unless this forbids it.
        pivots = table.read(types.OPTIONAL_CFRAME, "WorldPivotData")
        return [not pivot[-1] for pivot in pivots]
    return [default] * len(table.instances)


def _collision_groups(document: Document) -> dict[int, bytes]:
    """Older places number their groups, and list them as ``Default^0^-1\\Cars^1^-3``."""
    entries = [
        entry.split(b"^")
        for table in document.tables_of({"Workspace"})
        for groups in table.read(types.STRING, "CollisionGroups")
        for entry in groups.split(b"\\")
    ]
    return {int(entry[1]): entry[0] for entry in entries if len(entry) == 3 and entry[1].isdigit()}
