"""Keys on a rig that no KeyframeSequence can hold."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...core.explain import listed
from . import curves, influences
from .rigs import Rig

#: Keys that reach a clip by what they move, if at all.
_MOVING = ("constraints[", "rigid_body.", "pose.", "[", "rootpart.", "rotation_mode")


def notes(rig: Rig) -> list[str]:
    found = [own for obj in _objects(rig) for own in _of_object(obj)] + _face_bones(rig)
    if not found:
        return []
    return [
        f"Roblox cannot play these, so their keys are left out: {listed(dict.fromkeys(found))}."
    ]


def _objects(rig: Rig) -> list[Any]:
    """The rig's parts, all that hangs from them, and what its armature deforms."""
    reading, everything = rig.reading, rig.reading.layout.survey.scene.objects
    members = () if rig.root is None else reading.forest.members[rig.root]
    found = [reading.objects[part] for part in members]
    below: dict[Any, list[Any]] = {}
    for obj in everything:
        below.setdefault(obj.parent, []).append(obj)
        if obj.modifiers and (skin := influences.skinning(obj)) and skin.object == rig.armature:
            found.append(obj)
    seen = set(found)
    for obj in found:
        found += [child for child in below.get(obj, ()) if child not in seen]
        seen.update(below.get(obj, ()))
    return [obj for obj in found if obj.type not in ("EMPTY", "CAMERA", "ARMATURE")]


def _of_object(obj: Any) -> Iterator[str]:
    for path in sorted(curves.animated_paths(obj) - curves.TRANSFORM_PATHS):
        if not path.startswith(_MOVING):
            yield f"{path} of {obj.name}"
    if shapes := getattr(obj.data, "shape_keys", None):
        paths = curves.animated_paths(shapes)
        for block in shapes.key_blocks:
            if {block.path_from_id("value"), "eval_time"} & paths:
                yield f"the shape key {block.name} of {obj.name}"
    for material in filter(None, (slot.material for slot in obj.material_slots)):
        if any(block and curves.all_curves(block) for block in (material, material.node_tree)):
            yield f"the material {material.name}"


def _face_bones(rig: Rig) -> list[str]:
    """The keyed bones that bend a body part, and that no motor stands for."""
    carriers, found = set(rig.skins.values()), []
    for part, carrier in rig.skins.items():
        keyed = {path.rpartition(".")[0] for path in curves.animated_paths(carrier.id_data)}
        for group in rig.reading.objects[part].vertex_groups:
            bone = carrier.id_data.pose.bones.get(group.name)
            if bone and bone.path_from_id() in keyed and bone not in carriers:
                if not carriers.isdisjoint(bone.parent_recursive):
                    found.append(f"the bone {bone.name}")
    return found
