"""Parts that ride on the bones of an armature, read as Motor6Ds and Welds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import Object

from ..data import matrix_math
from ..data.matrix_math import Array
from ..data.stored import bone_data
from ..objects import motion_sources
from ..objects.hierarchy import NONE
from .joint_source import JointSource
from .native_joints import joined
from .part_index import PartIndex


def read(part_index: PartIndex, driven: dict[int, int]) -> Iterator[JointSource]:
    """``driven`` is the part that each pivot moves."""
    riders: dict[Object, dict[str, list[int]]] = {}
    if any(obj.pose for obj in part_index.hierarchy.objects):
        for part in range(len(part_index.nodes)):
            if carrier := carrying_bone(part_index, part):
                armature, bone = carrier
                riders.setdefault(armature, {}).setdefault(bone, []).append(part)
    for armature, by_bone in riders.items():
        yield from _joints(part_index, armature, by_bone, driven)


def carrying_bone(part_index: PartIndex, part: int) -> tuple[Object, str] | None:
    """The armature and bone that carry a part: directly, or through objects that are not parts."""
    hierarchy = part_index.hierarchy
    node = part_index.nodes[part]
    obj: Any = hierarchy.objects[node]
    skin = motion_sources.skinning(obj)
    if (
        skin
        and not hierarchy.data[node].is_off_bones
        and (bone := motion_sources.sole_bone(obj, skin.object))
    ):
        return skin.object, bone
    while node != NONE and part_index.part_at[node] in (part, NONE):
        obj = hierarchy.objects[node]
        candidates = [(hold.target, hold.bone) for hold in hierarchy.holds.get(node, ())]
        if obj.parent_type == "BONE" and obj.parent:
            candidates.append((obj.parent, obj.parent_bone))
        for armature, bone in candidates:
            if armature.pose and bone in armature.pose.bones:
                return armature, bone
        node = int(hierarchy.parents[node])
    return None


def _weld_to_driven(part_index: PartIndex, driven: int, part: int, armature: Object) -> JointSource:
    """Weld a part on a bone of a built armature to the part that the bone's motor moves.

    The two move alike, so Sync may replace a plain parent or Child Of with a record.
    """
    obj = part_index.objects[part]
    holds = part_index.hierarchy.holds.get(part_index.nodes[part], [])
    if not motion_sources.skinning(obj):
        if obj.parent == armature and not holds:
            return joined(part_index, "PARENT", driven, part)
        if obj.parent is None and [hold.constraint.type for hold in holds] == ["CHILD_OF"]:
            return joined(part_index, "CONSTRAINT", driven, part, via=holds[0].constraint.name)
    return joined(part_index, "BONE", driven, part, via=armature)


def _joints(
    part_index: PartIndex, armature: Any, by_bone: dict[str, list[int]], driven: dict[int, int]
) -> Iterator[JointSource]:
    """``by_bone`` has the parts that each bone of the armature carries."""
    hierarchy = part_index.hierarchy
    node = hierarchy.nodes.get(armature)
    world = np.array(armature.matrix_world) if node is None else hierarchy.world[node]
    # The part with the bone's own name leads; the others on that bone are welded to it.
    leaders = {
        bone: next((part for part in parts if part_index.parts[part].name == bone), parts[0])
        for bone, parts in by_bone.items()
    }
    built = {
        bone.name: driven[pivot_node]
        for bone in armature.pose.bones
        if (pivot_node := hierarchy.nodes.get(bone_data(bone).pivot)) is not None
        and pivot_node in driven
    }
    leaders |= built
    base = None if node is None else part_index.parent_part(node)
    tops: dict[str, str] = {}

    def motion(name: str) -> Array:
        now = hierarchy.bone_matrix(armature, name, at_rest=hierarchy.at_rest)
        rest = hierarchy.bone_matrix(armature, name, at_rest=True)
        matrix: Array = now @ matrix_math.inverse(rest)
        return matrix

    for name, parts in by_bone.items():
        leader = leaders[name]
        if name in built:
            yield from (
                _weld_to_driven(part_index, leader, p, armature) for p in parts if p != leader
            )
            continue
        for part in parts:
            if part != leader:
                yield joined(part_index, "BONE", leader, part)
        chain = [bone.name for bone in armature.data.bones[name].parent_recursive]
        above = next((bone for bone in chain if bone in leaders), None)
        if above is None and base is None:
            # Branches with no part above them are joined to the first of them.
            above = tops.setdefault(chain[-1] if chain else name, name)
            if above == name:
                continue
        rest = hierarchy.bone_matrix(armature, name, at_rest=True)
        unposed = world @ (motion(above) if above else matrix_math.EYE) @ rest
        pivot = (
            part_index.units.cframe(unposed),
            part_index.units.cframe(world @ motion(name) @ rest),
        )
        part0 = leaders[above] if above else base
        assert part0 is not None
        yield joined(
            part_index, "BONE", part0, leader, class_name="Motor6D", name=name, pivot=pivot
        )
