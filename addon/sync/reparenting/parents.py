"""The passes that give each object its parent and its parent inverse.

Each object keeps its own location, rotation and scale. Its parent inverse is worked out from where
everything stood before, so errors do not add up, and keys mean what they meant.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ...data import matrix_math
from ...data.matrix_math import Array
from ...objects.hierarchy import NONE, Hierarchy
from ..plan import Plan
from .wanted import OuterParent, Parenting, Planned, Root

#: Studs. Past this, a large location and a large parent inverse cancel too roughly in float32.
_FAR = 128


class Parent(NamedTuple):
    """An object that is to have children, and where it will be."""

    obj: Planned
    world: Array
    #: The children that it has already need new parent inverses.
    has_moved: bool = False


class Move(NamedTuple):
    """An object that is to be parented."""

    child: Planned
    parent: Parent
    #: Where in the world its basis is to start from. See `Hierarchy.frame`.
    frame: Array
    #: Its node, if it is a part.
    node: int | None = None


def is_under(hierarchy: Hierarchy, node: int, parent: Parent) -> bool:
    """Whether Sync gave a node this parent before, and nothing has come between them since."""
    if parent.has_moved or node in hierarchy.holds:
        return False
    return hierarchy.objects[node].parent == parent.obj == hierarchy.data[node].link


def place_children(
    plan: Plan, children: list[int], branches: Mapping[int, Parent], pivots: Mapping[int, Parent]
) -> list[Move]:
    """Each child goes under its pivot or, with none, under what stands for its parent part."""
    hierarchy, moves = plan.hierarchy, []
    for part in children:
        node = plan.part_index.nodes[part]
        parent = pivots.get(part) or branches[plan.forest.parent_of(part)]
        if not is_under(hierarchy, node, parent):
            moves.append(Move(hierarchy.objects[node], parent, hierarchy.frame[node], node))
    return moves


def parent_inverses(
    plan: Plan, moves: list[Move]
) -> tuple[list[Parenting], dict[Object, list[float]]]:
    """The parenting for each move, and a smaller location for each part that has a far one."""
    if not moves:
        return [], {}
    worlds = np.array([move.parent.world for move in moves])
    frames = np.array([move.frame for move in moves])

    # Measure a far part's location from its parent, and shift its frame to match.
    rows, locations = _far_locations(plan, moves)
    origins = (matrix_math.inverse(frames[rows]) @ worlds[rows])[:, :3, 3]
    near = (locations - origins).astype(np.float32)
    frames[rows, :3, 3] += (frames[rows, :3, :3] @ (locations - near)[..., None])[..., 0]
    far_parts = [child for row in rows if isinstance(child := moves[row].child, Object)]

    inverses = matrix_math.for_blender(matrix_math.inverse(worlds) @ frames)
    parentings = [
        Parenting(move.child, move.parent.obj, inverse)
        for move, inverse in zip(moves, inverses, strict=True)
    ]
    return parentings, dict(zip(far_parts, near.tolist(), strict=True))


def free_roots(plan: Plan, roots: list[int], bases: Array) -> list[Root]:
    """A root has no part above it, and takes over the parent that was above the old root."""
    hierarchy, freed = plan.hierarchy, []
    for part in filter(plan.changed.__contains__, roots):
        node = plan.part_index.nodes[part]
        obj, frame, basis = hierarchy.objects[node], hierarchy.frame[node], bases[node]
        if part in plan.outer:
            freed.append(Root(obj, outer=_outer_parent(hierarchy, plan.outer[part], frame)))
        elif matrix_math.same(frame @ basis, basis):
            freed.append(Root(obj))
        else:
            freed.append(Root(obj, basis=frame @ basis))
    return freed


def former_children(plan: Plan, roots: list[int]) -> list[Object]:
    nodes, hierarchy = (plan.part_index.nodes[part] for part in roots), plan.hierarchy
    return [hierarchy.objects[node] for node in nodes if hierarchy.data[node].link is not None]


def _far_locations(plan: Plan, moves: list[Move]) -> tuple[list[int], Array]:
    """The moves of far parts whose location nothing else sets or reads, and those locations."""
    hierarchy = plan.hierarchy
    nodes = np.array([NONE if move.node is None else move.node for move in moves])
    locations = hierarchy.column("location", 3)[nodes]
    is_far = abs(locations).max(axis=1) > _FAR / plan.part_index.units.studs_per_unit
    is_far &= (nodes != NONE) & ~np.isin(nodes, list(hierarchy.motions))
    rows = np.flatnonzero(is_far).tolist()
    rows = [row for row in rows if not hierarchy.objects[nodes[row]].constraints]
    return rows, locations[rows]


def _outer_parent(hierarchy: Hierarchy, top: int, frame: Array) -> OuterParent:
    """The parent of the node ``top``, for an object whose basis starts from ``frame``."""
    obj: Any = hierarchy.objects[top]
    inverse = matrix_math.inverse(hierarchy.parent_frame(top)) @ frame
    return OuterParent(
        obj.parent, obj.parent_type, obj.parent_bone, obj.parent_vertices[:], inverse
    )
