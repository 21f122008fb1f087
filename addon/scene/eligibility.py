"""Which objects are parts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from bpy.types import Object

from . import names
from .survey import Survey


def find(survey: Survey) -> list[int]:
    """The nodes that are parts."""
    objects, data = survey.objects, survey.data
    tools = _tools(objects)
    return [
        node
        for node, obj in enumerate(objects[: survey.member_count])
        if obj.type == "MESH"
        and data[node].is_part
        and obj not in tools
        and (data[node].roblox_name or names.is_part_name(obj.name))
    ]


def _tools(objects: Sequence[Object]) -> set[Object]:
    """Meshes that only shape something else: modifiers' operands, and bone shapes."""
    found: set[Any] = set()
    for obj in objects:
        if obj.pose:
            found.update(bone.custom_shape for bone in obj.pose.bones)
        modifiers: Any = obj.modifiers
        for modifier in modifiers if modifiers else ():
            if modifier.type == "BOOLEAN" and modifier.operand_type == "COLLECTION":
                found.update(modifier.collection.all_objects if modifier.collection else ())
            elif modifier.type in ("BOOLEAN", "MESH_DEFORM"):
                found.add(modifier.object)
            elif modifier.type == "ARRAY":
                found.update((modifier.start_cap, modifier.end_cap))
    return found
