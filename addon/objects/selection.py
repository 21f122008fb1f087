"""The part and the joint that the user is looking at, and selecting by part."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from bpy.types import Object

from ...core.assemblies.forest import Forest
from ..data.stored import any_role_data, armature_data, object_data, part_data


def part_object(obj: Object | None) -> Any:
    """The part that an object stands for, if it is a pivot, a handle or a built armature."""
    if obj is not None and obj.pose and armature_data(obj).is_built and (root := obj.parent):
        return root.parent if object_data(root).role == "SPACER" else root
    if obj is None or obj.type != "EMPTY":
        return obj
    data = any_role_data(obj)
    if data.role == "PIVOT" and data.is_reversed and data.owner:
        records = (record for record in part_data(data.owner).joints if record.pivot == obj)
        return next((record.part0 for record in records), data.owner)
    return data.owner or data.handle_of or obj


def chosen_joint(obj: Object) -> int:
    """Which of its part's joints an active object points at. -1 is the one towards the root."""
    data = any_role_data(obj)
    return int(data.handle_joint if data.handle_of else -1 if data.owner else data.active_joint)


def joint_of(forest: Forest, part: int, position: int) -> int | None:
    """The joint at a position among a part's own, or else the one that matters most."""
    joints = forest.joints_at.get(part, [])
    if not joints:
        return None
    if 0 <= position < len(joints):
        return joints[position]
    return joints[0] if forest.joint[part] is None else forest.joint[part]


def select(context: Any, objects: Iterable[Object], *, extend: bool = False) -> int:
    """Select what can be selected, and make the first active. Returns how many that was."""
    layer = context.view_layer
    layer.update()  # Until then, a new object is not in it.
    wanted = list(dict.fromkeys(objects))
    present = (
        set(layer.objects)
        if len(wanted) > 8
        else {o for o in wanted if layer.objects.get(o.name) == o}
    )
    wanted = [obj for obj in wanted if obj in present]
    if not extend:
        for obj in list(layer.objects.selected):
            obj.select_set(False)
    for obj in wanted:
        obj.select_set(True)
    if wanted and context.mode == "OBJECT":
        layer.objects.active = wanted[0]
    return sum(obj.select_get() for obj in wanted)
