"""Making helpers: the pivots and spacers that Sync puts between parts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from bpy.types import Object

from ..data import names
from ..data.stored import FORMAT_VERSION, object_data
from ..data.transaction import Transaction

Role = Literal["PIVOT", "SPACER"]

PIVOT_SIZE = 0.3
SPACER_SIZE = 0.0001


def make(changes: Transaction, wanted: Sequence[tuple[str, Role]]) -> list[Object]:
    """An Empty for each name and role, in no collection yet."""
    labels = [names.HELPER_MARK + name for name, _ in wanted]
    made = names.new_objects(labels, [None] * len(labels)) if labels else []
    changes.made_all(made)
    for empty, (_, role) in zip(made, wanted, strict=True):
        data = object_data(empty)
        data.role, data.version = role, FORMAT_VERSION
        empty.empty_display_size = PIVOT_SIZE if role == "PIVOT" else SPACER_SIZE
    return made
