"""Which part each of Blender's instances belongs to. Blender names only the top instancer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Object

from ..meshes.evaluated import Array
from ..read.part_details import Drawn


class Claims:
    def __init__(self, drawn: Sequence[Drawn]) -> None:
        self._drawn = drawn
        self._rows: dict[Any, dict[Any, list[int]]] = {}
        for row, part in enumerate(drawn):
            self._rows.setdefault(part.shown_by, {}).setdefault(part.obj, []).append(row)

    def __contains__(self, shown_by: Object) -> bool:
        """Whether this object of the scene shows any part."""
        return shown_by in self._rows

    def owner(self, shown_by: Object, obj: Any, world: Array) -> int | None:
        """The row of the part that an instance of ``obj`` belongs to, if it belongs to one."""
        parts = self._rows.get(shown_by, {})
        is_repeated = obj.parent in parts and obj.parent.instance_type in ("VERTS", "FACES")
        rows = parts[obj.parent] if is_repeated else parts.get(obj) or parts.get(shown_by)
        if not rows or len(rows) == 1:
            return rows[0] if rows else None
        return rows[int(np.argmin([abs(self._drawn[row].world - world).sum() for row in rows]))]


def is_own_mesh(graph: Depsgraph, drawn: Drawn, obj: Any, world: Array, vertex_count: int) -> bool:
    """In a collection instance, a part's own mesh is among its instances."""
    return bool(
        obj == drawn.obj != drawn.shown_by
        and obj.type == "MESH"
        and vertex_count == len(obj.evaluated_get(graph).data.vertices)
        and np.allclose(world, drawn.world, atol=1e-4)
    )
