"""Parts that ride on the bones of an armature, read as Motor6Ds and Welds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import Object

from . import influences, space
from .bindings import Binding
from .layout import Layout
from .natives import joined
from .stored import data_of
from .survey import NONE


def read(layout: Layout, driven: dict[int, int]) -> Iterator[Binding]:
    """``driven`` is the part that each pivot moves."""
    riders: dict[Object, dict[str, list[int]]] = {}
    if any(obj.pose for obj in layout.survey.objects):
        for part in range(len(layout.nodes)):
            if found := seat(layout, part):
                riders.setdefault(found[0], {}).setdefault(found[1], []).append(part)
    for armature, by_bone in riders.items():
        yield from _joints(layout, armature, by_bone, driven)


def seat(layout: Layout, part: int) -> tuple[Object, str] | None:
    """The armature and bone that carry a part: directly, or through objects that are not parts."""
    survey = layout.survey
    node = layout.nodes[part]
    obj: Any = survey.objects[node]
    skin = influences.skinning(obj)
    if (
        skin
        and not survey.data[node].is_off_bones
        and (bone := influences.sole_bone(obj, skin.object))
    ):
        return skin.object, bone
    while node != NONE and layout.part_at[node] in (part, NONE):
        obj = survey.objects[node]
        seats = [(hold.target, hold.bone) for hold in survey.holds.get(node, ())]
        if obj.parent_type == "BONE" and obj.parent:
            seats.append((obj.parent, obj.parent_bone))
        for armature, bone in seats:
            if armature.pose and bone in armature.pose.bones:
                return armature, bone
        node = int(survey.parents[node])
    return None


def _weld_to_driven(layout: Layout, driven: int, part: int, armature: Object) -> Binding:
    """A built bone moves as its part does, so Sync may replace a plain parent or Child Of."""
    obj, holds = layout.objects[part], layout.survey.holds.get(layout.nodes[part], [])
    if not influences.skinning(obj):
        if obj.parent == armature and not holds:
            return joined(layout, "PARENT", driven, part)
        if obj.parent is None and [own.constraint.type for own in holds] == ["CHILD_OF"]:
            return joined(layout, "CONSTRAINT", driven, part, via=holds[0].constraint.name)
    return joined(layout, "BONE", driven, part, via=armature)


def _joints(
    layout: Layout, armature: Any, by_bone: dict[str, list[int]], driven: dict[int, int]
) -> Iterator[Binding]:
    survey = layout.survey
    node = survey.nodes.get(armature)
    world = np.array(armature.matrix_world) if node is None else survey.world[node]
    # The part with the bone's own name leads; the others on that bone are welded to it.
    leaders = {
        bone: next((part for part in parts if layout.parts[part].name == bone), parts[0])
        for bone, parts in by_bone.items()
    }
    built = {
        bone.name: driven[turner]
        for bone in armature.pose.bones
        if (turner := survey.nodes.get(data_of(bone).pivot, NONE)) in driven
    }
    leaders |= built
    base = NONE if node is None else layout.part_above[node]
    tops: dict[str, str] = {}

    def motion(name: str) -> Any:
        now = survey.bone_matrix(armature, name, at_rest=survey.at_rest)
        return now @ space.inverse(survey.bone_matrix(armature, name, at_rest=True))

    for name, parts in by_bone.items():
        leader = leaders[name]
        if name in built:
            yield from (_weld_to_driven(layout, leader, p, armature) for p in parts if p != leader)
            continue
        for part in parts:
            if part != leader:
                yield joined(layout, "BONE", leader, part)
        chain = [bone.name for bone in armature.data.bones[name].parent_recursive]
        above = next((bone for bone in chain if bone in leaders), None)
        if above is None and base == NONE:
            # Branches with no part above them hang from the first of them.
            above = tops.setdefault(chain[-1] if chain else name, name)
            if above == name:
                continue
        rest = survey.bone_matrix(armature, name, at_rest=True)
        unposed = world @ (motion(above) if above else space.EYE) @ rest
        pivot = (layout.units.cframe(unposed), layout.units.cframe(world @ motion(name) @ rest))
        part0 = leaders[above] if above else base
        yield joined(layout, "BONE", part0, leader, class_name="Motor6D", name=name, pivot=pivot)
