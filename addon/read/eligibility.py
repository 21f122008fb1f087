"""Which objects are parts, and why the others are not."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from bpy.types import Object, Scene

from ..data import imported_parts, names
from ..data.stored import document_in, part_data, source_in
from ..meshes import rest_shapes, staging
from ..objects import operands
from ..objects.hierarchy import Hierarchy

#: These are parts where they have faces.
_SURFACES = frozenset({"CURVE", "SURFACE", "FONT", "META"})
#: These have faces only if a modifier makes some.
_CLOUDS = frozenset({"CURVES", "POINTCLOUD", "VOLUME", "GREASEPENCIL"})
#: The types of object that can be parts.
TYPES = _SURFACES | _CLOUDS | {"MESH"}

#: While `visibility_noted` lasts, the hidden objects that others are made from.
_noted: list[set[Object]] = []


def find(hierarchy: Hierarchy) -> list[int]:
    """The nodes that are parts."""
    return [node for node, reason in _reasons(hierarchy).items() if reason is None]


def left_out(hierarchy: Hierarchy) -> dict[Object, str]:
    """Each object that has geometry but is no part, and why. The reason follows its name."""
    reasons = {hierarchy.objects[node]: why for node, why in _reasons(hierarchy).items() if why}
    for obj, data in zip(hierarchy.objects[: hierarchy.member_count], hierarchy.data, strict=False):
        if obj.instance_type == "COLLECTION" and obj.instance_collection and not data.is_part:
            reasons[obj] = "has Roblox Part turned off"
    return reasons


@contextmanager
def visibility_noted(scene: Scene) -> Iterator[set[Object]]:
    """Yield the hidden objects that others are made from. In the block, none becomes a part."""
    _noted.append(_hidden(scene, operands.of(scene.objects)[1]))
    try:
        yield _noted[-1]
    finally:
        _noted.pop()


def _reasons(hierarchy: Hierarchy) -> dict[int, str | None]:
    """For each node that has geometry, why it is no part. None if it is one."""
    objects, data = hierarchy.objects, hierarchy.data
    tools, sources = operands.of(objects)
    tools -= _rigged(hierarchy.scene, tools)
    hidden = sources & _noted[-1] if _noted else _hidden(hierarchy.scene, sources)
    members = objects[: hierarchy.member_count]
    others = [
        obj for obj in members if obj.type in _SURFACES or (obj.modifiers and obj.type in _CLOUDS)
    ]
    shapes = zip(others, rest_shapes.shapes(hierarchy.scene, others), strict=True)
    faced = {obj for obj, shape in shapes if len(shape.triangles)}

    reasons: dict[int, str | None] = {}
    for node, obj in enumerate(members):
        if hierarchy.is_instanced and obj.parent and obj.parent.instance_type in ("VERTS", "FACES"):
            continue  # In a collection instance, Blender shows only its parent's repeats of it.
        if obj.type != "MESH" and obj not in faced:
            if obj.type in _CLOUDS:
                reasons[node] = "has no faces"
        elif not data[node].is_part:
            reasons[node] = "has Roblox Part turned off"
        elif not (data[node].roblox_name or names.is_part_name(obj.name)):
            reasons[node] = "is named as an attachment or a cage"
        elif obj in tools:
            reasons[node] = "is a modifier's operand or a bone shape"
        elif obj in hidden:
            reasons[node] = "is hidden, and other objects are made from it"
        else:
            reasons[node] = None
    return reasons


def _hidden(scene: Scene, sources: set[Object]) -> set[Object]:
    layer = staging.layer_of(scene)
    present = set(scene.objects) if sources else set()
    hidden = {
        obj
        for obj in sources
        if (not obj.visible_get(view_layer=layer) if obj in present else obj.hide_viewport)
    }
    return hidden - _rigged(scene, hidden)


def _rigged(scene: Scene, objects: set[Object]) -> set[Object]:
    """An imported or jointed part stays one, whatever else it is used for. Its copies do not."""
    rigged = {
        obj
        for obj in objects
        if source_in(data := part_data(obj)) is not None or data.is_jointed or data.joints
    }
    twins: dict[Hashable, set[Object]] = {_copy_key(obj): set() for obj in rigged}
    for obj in (*rigged, *scene.objects) if rigged else ():
        twins.get(_copy_key(obj), set()).add(obj)
    return rigged & {_original(copies) for copies in twins.values()}


def _copy_key(obj: Object) -> Hashable:
    """What an object shares with its copies, also once they are renamed."""
    data = part_data(obj)
    return (data.order, document_in(data)) if data.order else obj


def _original(twins: set[Object]) -> Object:
    """The one that has kept its name, and of those the one with the lowest number."""
    is_renamed = len({names.stem(obj.name) for obj in twins}) > 1
    saved = imported_parts.saved_parts(twins) if is_renamed else {}
    named = [
        obj for obj, original in saved.items() if original.part.name == names.roblox_name(obj.name)
    ]
    if is_renamed and not named:
        return min(twins, key=lambda obj: obj.session_uid)
    return min(named or twins, key=lambda obj: (len(obj.name), obj.name))
