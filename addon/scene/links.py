"""The parents that Sync is going to write, gathered first so that they can be written in bulk.

Each object keeps its own location, rotation and scale. Its parent inverse is worked out from where
everything stood before, so errors do not add up, and keys mean what they meant.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from . import placing, space
from .layout import Layout
from .space import Array
from .survey import NONE
from .transaction import Transaction

#: Studs. Past this, a large location and a large parent inverse cancel too roughly in float32.
_FAR = 128


class Carrier(NamedTuple):
    """Something that children hang from, and where it will be."""

    obj: Object
    world: Array
    #: What hangs from it already needs a new parent inverse.
    has_moved: bool = False


class Links:
    def __init__(self, changes: Transaction, layout: Layout) -> None:
        self._changes, self._layout, self._survey = changes, layout, layout.survey
        self._parents: list[int] = layout.survey.parents.tolist()
        #: Object, its node if it may be drawn near, new parent, and where its basis starts from.
        self._links: list[tuple[Any, int, Carrier, Array]] = []

    def add(self, obj: Object, carrier: Carrier, frame: Array) -> None:
        """Hang a helper so that its basis starts from ``frame``, a place in the world."""
        self._links.append((obj, NONE, carrier, frame))

    def keep(self, node: int, carrier: Carrier) -> None:
        """Hang an object where it stands, unless it hangs there already."""
        survey, parent = self._survey, self._parents[node]
        is_hung = parent != NONE and survey.objects[parent] == carrier.obj == survey.data[node].link
        if carrier.has_moved or not is_hung or node in survey.holds:
            self._links.append((survey.objects[node], node, carrier, survey.frame[node]))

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
        inverses = space.for_blender(space.inverse(worlds) @ starts)
        # Blender walks up from each new parent, so this is fastest from the leaves.
        for obj, carrier, inverse in zip(
            objects[::-1], carriers[::-1], inverses[::-1], strict=True
        ):
            placing.hang(self._changes, obj, carrier.obj, inverse)

    def _draw_near(self, nodes: Array, carriers: Array, frames: Array) -> None:
        """Measure far parts' locations from their carriers, and shift their ``frames`` to match."""
        survey = self._survey
        locations = survey.column("location", 3)[nodes]
        is_far = abs(locations).max(axis=1) > _FAR / self._layout.units.studs_per_unit
        is_far &= (self._layout.part_at[nodes] != NONE) & ~np.isin(nodes, list(survey.motions))
        rows = [
            row for row in np.flatnonzero(is_far).tolist() if not self._links[row][0].constraints
        ]
        origins = (space.inverse(frames[rows]) @ carriers[rows])[:, :3, 3]
        near = (locations[rows] - origins).astype(np.float32)
        frames[rows, :3, 3] += (frames[rows, :3, :3] @ (locations[rows] - near)[..., None])[..., 0]
        for row, location in zip(rows, near.tolist(), strict=True):
            self._changes.set(self._links[row][0], "location", location)
