"""Why Sync must leave an assembly alone: reparenting it would lose something, or cannot be done."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import bpy
import numpy as np

from ...core.model.classes import MOTORS
from ..actions import bone_drivers, inversion
from ..data import matrix_math
from ..data.matrix_math import EYE, Array
from ..data.stored import object_data
from ..objects import motion_sources
from ..objects.hierarchy import NONE, Hierarchy, nearest_above
from ..read.joint_source import REPLACEABLE
from ..read.part_index import PartIndex
from .plan import Plan

#: Blender overflows its stack on parenting some ten thousand levels deep.
MAX_DEPTH = 4_000


class Refusal(NamedTuple):
    """Why an assembly stays as it is."""

    part: int
    cause: str
    #: Convert Motion would let it sync.
    is_convertible: bool = False


def refusals_of(plan: Plan) -> dict[int, Refusal]:
    """By root, the assemblies that Sync leaves alone, each with the first cause that applies."""
    root = plan.forest.root
    touched = {root[part] for part in plan.changed}
    # Even with no parent to change, Sync would forget the one that it wrote in the other scene.
    touched |= {root[refusal.part] for refusal in _joints_to_other_scenes(plan)}
    rules = (
        _unusable_parts,
        _too_deep,
        _instancers,
        _joints_to_other_scenes,
        _moving_native_joints,
        _altered_motion,
        _irreversible_pivots,
        _sheared_roots,
    )
    causes: dict[int, Refusal] = {}
    for rule in rules if touched else ():
        for refusal in rule(plan):
            if root[refusal.part] in touched:
                causes.setdefault(root[refusal.part], refusal)
    return {key: causes[origin] for key, origin in plan.with_neighbours(causes).items()}


def _unusable_parts(plan: Plan) -> Iterator[Refusal]:
    part_index = plan.part_index
    is_sound = matrix_math.is_sound(plan.hierarchy.world[part_index.nodes]).tolist()
    for part in plan.parts:
        obj = part_index.objects[part]
        if part in part_index.linked:
            yield Refusal(part, f"{obj.name} is linked from another file")
        if not is_sound[part]:
            yield Refusal(part, f"{obj.name} has a zero scale, or a transform that is not a number")


def _too_deep(plan: Plan) -> Iterator[Refusal]:
    if 3 * len(plan.parts) <= MAX_DEPTH:  # A part adds at most a spacer and a pivot.
        return
    forest = plan.forest
    is_even = matrix_math.is_even(plan.hierarchy.world[plan.part_index.nodes]).tolist()
    depths = {}
    for part in plan.parts:
        depths[part] = 1
        if (parent := forest.parent[part]) is not None:
            is_motor = forest.model.joints[forest.joint_of(part)].class_name in MOTORS
            depths[part] += depths[parent] + is_motor + (not is_even[parent])
        if depths[part] > MAX_DEPTH:
            yield Refusal(part, f"it would be more than {MAX_DEPTH:,} objects deep")


def _instancers(plan: Plan) -> Iterator[Refusal]:
    """Giving one of these a child, or taking one away, would change what it shows."""
    part_index = plan.part_index
    parents = {plan.forest.parent[part] for part in plan.parts}
    parents.update(part_index.part_above[part_index.nodes[part]] for part in plan.parts)
    for part in plan.parts:
        if part in parents and (obj := part_index.objects[part]).instance_type != "NONE":
            yield Refusal(part, f"{obj.name} makes instances of its children")


def _joints_to_other_scenes(plan: Plan) -> Iterator[Refusal]:
    hierarchy, part_index = plan.hierarchy, plan.part_index
    for part in plan.parts if len(bpy.data.scenes) > 1 else ():
        data = hierarchy.data[part_index.nodes[part]]
        above = data.link
        while above and object_data(above).role != "NONE":
            above = object_data(above).link
        for other in (above, *(record.part0 for record in data.joints if not record.is_link)):
            if other and not hierarchy.is_member(other) and other.users_scene:
                name = part_index.objects[part].name
                yield Refusal(part, f"{name} is jointed to {other.name}, which is in another scene")


def _moving_native_joints(plan: Plan) -> Iterator[Refusal]:
    """Bones and constraints that do more to a part than a parent could."""
    hierarchy = plan.hierarchy
    for source in plan.reading.joint_sources:
        part, node = source.holder, plan.part_index.nodes[source.holder]
        if source.origin == "BONE" and not (source.via and part in plan.kept):
            yield Refusal(part, f"an armature moves {hierarchy.objects[node].name}", True)
        elif source.origin == "CONSTRAINT" and (motion := hierarchy.motions.get(node)):
            if (
                motion in ("constraints", "simulation")
                or hierarchy.holds[node][-1].constraint.type != "CHILD_OF"
            ):
                cause = f"{hierarchy.objects[node].name} has {motion} on top of {source.via}"
                yield Refusal(part, cause, True)


def _altered_motion(plan: Plan) -> Iterator[Refusal]:
    """Compare, for each part, the nearest thing that moves it now and afterwards."""
    part_index, hierarchy, forest = plan.part_index, plan.hierarchy, plan.forest
    if not hierarchy.motions:
        return
    moves = _movers(plan)
    before = nearest_above(hierarchy.carriers, moves).tolist()
    after = nearest_above(_planned_carriers(plan), moves).tolist()
    pivots = (node for node in hierarchy.motions if hierarchy.roles[node] == "PIVOT")
    posed = {_root_at(plan, node) for node in pivots}

    for part in plan.parts:
        node, obj, root = part_index.nodes[part], part_index.objects[part], forest.root[part]
        old, new = before[node], after[node]
        motion = hierarchy.motions.get(node) if moves[node] else None
        if motion and (old != new or _alters_own_motion(plan, part, is_posed=root in posed)):
            yield _altered(hierarchy, part, node)
        elif old != new and old != NONE and not _is_let_go(plan, part, old):
            yield _altered(hierarchy, part, old)
        elif old != new and (obj.rigid_body or motion_sources.skinning(obj)):
            yield _altered(hierarchy, part, new if new != NONE else old)
        if node in hierarchy.holds and hierarchy.carriers[node] == hierarchy.parents[node]:
            for target in (hierarchy.nodes[hold.target] for hold in hierarchy.holds[node]):
                if moves[target] or before[target] != NONE or old != NONE:
                    yield Refusal(part, f"{obj.name} is carried twice over", True)
        if motion in ("constraints", "drivers"):
            watched = (other for other in motion_sources.watched(obj) if other in hierarchy.nodes)
            if any(_root_at(plan, hierarchy.nodes[other]) == root for other in watched):
                yield _altered(hierarchy, part, node)


def _irreversible_pivots(plan: Plan) -> Iterator[Refusal]:
    """Only plain keys can be inverted, for a pivot that is to move its motor's other side."""
    hierarchy = plan.hierarchy
    for joint, source in enumerate(plan.reading.joint_sources if hierarchy.motions else ()):
        if (pivot := source.pivot) is None or pivot not in hierarchy.motions:
            continue
        if plan.forest.is_reversed(joint) != hierarchy.data[pivot].is_reversed:
            if hierarchy.motions[pivot] != "keys" or inversion.is_blended(hierarchy.objects[pivot]):
                yield _altered(hierarchy, source.holder, pivot)


def _sheared_roots(plan: Plan) -> Iterator[Refusal]:
    """An object with no parent cannot be sheared."""
    part_index = plan.part_index
    freed = [p for p in plan.changed if plan.forest.parent[p] is None and p not in plan.outer]
    worlds = plan.hierarchy.world[[part_index.nodes[part] for part in freed]]
    for part in np.array(freed, int)[matrix_math.is_sheared(worlds)].tolist():
        name = part_index.objects[part].name
        yield Refusal(part, f"{name} is sheared by its parent's scale; apply that scale first")


def _movers(plan: Plan) -> Array:
    """Whether each node has a motion of its own that is no motor's."""
    hierarchy = plan.hierarchy
    moves = np.zeros(len(hierarchy.objects), bool)
    moves[[node for node in hierarchy.motions if hierarchy.roles[node] != "PIVOT"]] = True
    # A built bone adds no motion to that of the part which it moves.
    for source in plan.reading.joint_sources:
        node = plan.part_index.nodes[source.holder]
        if source.origin in REPLACEABLE and hierarchy.motions.get(node) == "armature":
            moves[node] &= not hierarchy.data[hierarchy.carriers[node]].is_built
    return moves


def _planned_carriers(plan: Plan) -> Array:
    """`Hierarchy.carriers` as Sync would leave them, but for the helpers in between."""
    nodes, carriers = plan.part_index.nodes, plan.hierarchy.carriers.copy()
    for part in plan.parts:
        if part in plan.kept:
            continue
        if (parent := plan.forest.parent[part]) is not None:
            carriers[nodes[part]] = nodes[parent]
        elif part in plan.changed:
            carriers[nodes[part]] = plan.outer_parent(part)
    return carriers


def _alters_own_motion(plan: Plan, part: int, *, is_posed: bool) -> bool:
    """Whether a moving part's keys or the like would come to mean something else."""
    if part not in plan.changed:
        return False
    hierarchy, forest, node = plan.hierarchy, plan.forest, plan.part_index.nodes[part]
    loses_parent = forest.parent[part] is None and part not in plan.outer
    if loses_parent and not matrix_math.same(hierarchy.frame[node], EYE):
        return True
    carrier = _carrying_part(plan.part_index, node)
    # Its carrier would start to follow it, or it would start to follow a keyed motor.
    is_alongside = carrier is not None and forest.root[carrier] == forest.root[part]
    return carrier != forest.parent[part] and (is_alongside or is_posed)


def _carrying_part(part_index: PartIndex, node: int) -> int | None:
    part = int(part_index.part_at[part_index.hierarchy.carriers[node]])
    part = part_index.part_above[node] if part == NONE else part
    return None if part == NONE else part


def _root_at(plan: Plan, node: int) -> int | None:
    """The root of the part at a node, or of the nearest part above it."""
    part = int(plan.part_index.part_at[node])
    part = plan.part_index.part_above[node] if part == NONE else part
    return None if part == NONE else plan.forest.root[part]


def _is_let_go(plan: Plan, part: int, mover: int) -> bool:
    """Whether a part only stops following ``mover`` because their joint was undone."""
    other, root = int(plan.part_index.part_at[mover]), plan.forest.root
    return other != NONE and root[other] != root[part] and plan.part_index.is_parented_by_sync[part]


def _altered(hierarchy: Hierarchy, part: int, mover: int) -> Refusal:
    """The refusal for a part whose reparenting would alter the motion of the node ``mover``."""
    obj, motion = hierarchy.objects[mover], hierarchy.motions[mover]
    if bone := bone_drivers.bone_of(obj):
        cause = f"the constraints, drivers or NLA strips of {bone.id_data.name} need its old root"
    else:
        verb = "does" if motion in ("simulation", "armature") else "do"
        cause = f"reparenting would change what the {motion} of {obj.name} {verb}"
    return Refusal(part, cause, True)
