"""The passes that find the helpers which nothing needs any more, and parents for their children."""

from __future__ import annotations

from collections.abc import Collection, Container
from typing import NamedTuple

from bpy.types import Object

from ...data import matrix_math
from ...data.matrix_math import Array
from ...data.object_records import JointRecord
from ...data.stored import is_editable, pivot_data
from ...objects.hierarchy import NONE, nearest_above
from ...read.part_index import PartIndex
from ..plan import Plan
from .wanted import Orphan, Planned, Retirement


class InactivePivots(NamedTuple):
    """What becomes of the pivots that move none of the parts that are being synced."""

    staying: set[Object]
    parked: set[Object]
    released: list[JointRecord]


def inactive_pivots(plan: Plan, parts: list[int], moved: Collection[int]) -> InactivePivots:
    """``moved`` are the parts that motors move. Any other pivot of ``parts`` is kept if keyed."""
    pivots = InactivePivots(set(), set(), [])
    if "PIVOT" not in plan.hierarchy.roles:
        return pivots
    synced, active = set(parts), set(map(plan.forest.joint_of, moved))
    for joint, source in enumerate(plan.reading.joint_sources):
        if joint in active or not (record := plan.reading.record(joint)):
            continue
        if not (pivot := record.pivot):
            continue
        if source.holder not in synced:
            pivots.staying.add(pivot)
        elif not pivot.animation_data:
            pivots.released.append(record)
        elif pivot_data(pivot).owner == plan.part_index.objects[source.holder]:
            pivots.parked.add(pivot)
    return pivots


def unneeded_helpers(plan: Plan, parts: list[int], needed: set[Planned]) -> list[int]:
    """The nodes of the helpers that are neither ``needed`` nor above a part that is left alone."""
    hierarchy, parents = plan.hierarchy, plan.hierarchy.parents.tolist()
    reparented, staying = set(parts) - plan.kept, set(needed)
    for part, node in enumerate(plan.part_index.nodes):
        if part not in reparented:
            while (node := parents[node]) != NONE and hierarchy.roles[node] != "NONE":
                staying.add(hierarchy.objects[node])
    return [
        node
        for node, (role, obj) in enumerate(zip(hierarchy.roles, hierarchy.objects, strict=True))
        if role != "NONE" and obj not in staying and is_editable(obj)
        if node < hierarchy.member_count or not hierarchy.is_alive(node)
    ]


def retire(
    part_index: PartIndex,
    helpers: Collection[int],
    parked: Container[Object],
    reparented: Container[Planned],
    world: Array,
) -> Retirement:
    """What it takes for the nodes ``helpers`` to leave the scene, with nothing moved.

    Their children move up, unless they are ``reparented`` anyway. ``world`` is where each node
    will be by then.
    """
    if not helpers:
        return Retirement([], [], [])
    hierarchy, leaving = part_index.hierarchy, set(helpers)
    stays = [n not in leaving and hierarchy.is_alive(n) for n in range(len(hierarchy.objects))]
    staying_above = nearest_above(hierarchy.parents, stays)
    orphans = []
    for node, parent in enumerate(hierarchy.parents.tolist()):
        obj = hierarchy.objects[node]
        if parent not in leaving or node in leaving or obj in reparented or not is_editable(obj):
            continue
        part = part_index.part_above[node]
        heir = staying_above[node] if part == NONE else part_index.nodes[part]
        if heir == NONE:
            orphans.append(Orphan(obj, None, world[node]))
        else:
            inverse = matrix_math.inverse(world[heir]) @ hierarchy.frame[node]
            orphans.append(Orphan(obj, hierarchy.objects[heir], inverse))
    objects = [hierarchy.objects[node] for node in helpers]
    return Retirement(
        orphans,
        parked=[obj for obj in objects if obj in parked],
        removed=[obj for obj in objects if obj not in parked],
    )
