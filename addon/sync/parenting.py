"""The parents that Sync is going to write, gathered first so that they can be written in bulk.

Each object keeps its own location, rotation and scale. Its parent inverse is worked out from where
everything stood before, so errors do not add up, and keys mean what they meant.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ..data import matrix_math
from ..data.matrix_math import Array
from ..data.transaction import Transaction
from ..objects import transforms
from ..objects.hierarchy import NONE
from ..read.part_index import PartIndex

#: Studs. Past this, a large location and a large parent inverse cancel too roughly in float32.
_FAR = 128


class Carrier(NamedTuple):
    """Something that children hang from, and where it will be."""

    obj: Object
    world: Array
    #: What hangs from it already needs a new parent inverse.
    has_moved: bool = False


class Parenting:
    def __init__(self, changes: Transaction, part_index: PartIndex) -> None:
        self._changes, self._part_index, self._hierarchy = changes, part_index, part_index.hierarchy
        self._parents: list[int] = part_index.hierarchy.parents.tolist()
        #: Object, its node if it may be drawn near, new parent, and where its basis starts from.
        self._links: list[tuple[Any, int, Carrier, Array]] = []

    def add(self, obj: Object, carrier: Carrier, frame: Array) -> None:
        """Hang a helper so that its basis starts from ``frame``, a place in the world."""
        self._links.append((obj, NONE, carrier, frame))

    def keep(self, node: int, carrier: Carrier) -> None:
        """Hang an object where it stands, unless it hangs there already."""
        hierarchy, parent = self._hierarchy, self._parents[node]
        is_hung = (
            parent != NONE and hierarchy.objects[parent] == carrier.obj == hierarchy.data[node].link
        )
        if carrier.has_moved or not is_hung or node in hierarchy.holds:
            self._links.append((hierarchy.objects[node], node, carrier, hierarchy.frame[node]))

    def detach(self) -> None:
        """Blender ignores a parent that would make a cycle, so all the old links go first."""
        for obj, _, _, _ in self._links:
            if obj.parent is not None:
                self._changes.parent(obj, None)

    def write(self) -> None:
        if not self._links:
            return
        objects, nodes, carriers, frames = zip(*self._links, strict=True)
        worlds, starts = np.array([carrier.world for carrier in carriers]), np.array(frames)
        self._draw_near(np.array(nodes), worlds, starts)
        inverses = matrix_math.for_blender(matrix_math.inverse(worlds) @ starts)
        # Blender walks up from each new parent, so this is fastest from the leaves.
        for obj, carrier, inverse in zip(
            objects[::-1], carriers[::-1], inverses[::-1], strict=True
        ):
            transforms.set_parent(self._changes, obj, carrier.obj, inverse)

    def _draw_near(self, nodes: Array, carriers: Array, frames: Array) -> None:
        """Measure far parts' locations from their carriers, and shift their ``frames`` to match."""
        hierarchy = self._hierarchy
        locations = hierarchy.column("location", 3)[nodes]
        is_far = abs(locations).max(axis=1) > _FAR / self._part_index.units.studs_per_unit
        is_far &= (self._part_index.part_at[nodes] != NONE) & ~np.isin(
            nodes, list(hierarchy.motions)
        )
        rows = [
            row for row in np.flatnonzero(is_far).tolist() if not self._links[row][0].constraints
        ]
        origins = (matrix_math.inverse(frames[rows]) @ carriers[rows])[:, :3, 3]
        near = (locations[rows] - origins).astype(np.float32)
        frames[rows, :3, 3] += (frames[rows, :3, :3] @ (locations[rows] - near)[..., None])[..., 0]
        for row, location in zip(rows, near.tolist(), strict=True):
            self._changes.set(self._links[row][0], "location", location)
