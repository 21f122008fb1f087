"""A `Hierarchy` with its parts picked out: what the joint readers work from."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.cframe import CFrame
from ...core.model.instances import Part
from ..data.matrix_math import Array
from ..data.roblox_axes import Units
from ..data.stored import is_editable
from ..meshes.bounds import Boxes
from ..objects.hierarchy import NONE, Hierarchy, nearest_above
from .scaled_offsets import Growths


@dataclass(eq=False)
class PartIndex:
    """The lists are indexed by part."""

    hierarchy: Hierarchy
    units: Units
    #: Each part's node in `hierarchy`, and its creation number.
    nodes: list[int]
    orders: list[int]
    parts: list[Part]
    boxes: Boxes
    growths: Growths
    #: The part of each object that is one.
    part_of: dict[Any, int]

    @property
    def axes(self) -> Array:
        """For each part, from its object's space to its own axes, with the object's scale."""
        return self.boxes.axes

    @cached_property
    def objects(self) -> list[Object]:
        return [self.hierarchy.objects[node] for node in self.nodes]

    @cached_property
    def linked(self) -> frozenset[int]:
        """The parts that belong to another file, and are never changed."""
        objects = self.objects if bpy.data.libraries else ()
        return frozenset(part for part, obj in enumerate(objects) if not is_editable(obj))

    @cached_property
    def part_at(self) -> Array:
        """The part at each node, or `NONE`. Indexing it with `NONE` gives `NONE`."""
        parts = np.full(len(self.hierarchy.objects) + 1, NONE)
        parts[self.nodes] = np.arange(len(self.nodes))
        return parts

    @cached_property
    def part_above(self) -> list[int]:
        """The nearest part among each node's ancestors, or `NONE`."""
        above = nearest_above(self.hierarchy.parents, self.part_at[:-1] != NONE)
        parts: list[int] = self.part_at[above].tolist()
        return parts

    def parent_part(self, node: int) -> int | None:
        """`part_above` for one node."""
        return None if (part := self.part_above[node]) == NONE else part

    @cached_property
    def is_parented_by_sync(self) -> list[bool]:
        """Whether each part is still the child of another, exactly as Sync parented it."""
        hierarchy = self.hierarchy
        parents, objects, data = hierarchy.parents.tolist(), hierarchy.objects, hierarchy.data

        def untouched(node: int) -> bool:
            while (parent := parents[node]) != NONE and data[node].link == objects[parent]:
                if hierarchy.roles[parent] == "NONE":
                    return True
                node = parent
            return False

        return [untouched(node) for node in self.nodes]

    @cached_property
    def rest_cframes(self) -> list[CFrame]:
        """Where each part is with no pose, on the first frame."""
        with np.errstate(all="ignore"):
            return self.units.cframes(self.hierarchy.rest_world[self.nodes] @ self.boxes.frames)

    @cached_property
    def pivot_frames(self) -> dict[int, tuple[CFrame, CFrame]]:
        """Where each pivot is unposed, and where it is now."""
        hierarchy = self.hierarchy
        nodes = [node for node, role in enumerate(hierarchy.roles) if role == "PIVOT"]
        rests, nows = (
            self.units.cframes(hierarchy.frame[nodes]),
            self.units.cframes(hierarchy.world[nodes]),
        )
        return dict(zip(nodes, zip(rests, nows, strict=True), strict=True))
