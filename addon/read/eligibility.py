"""Which objects are parts, and why the others are not."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from bpy.types import Scene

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

#: While `visibility_noted` lasts, the sources that were hidden.
_noted: list[set[Any]] = []


def find(hierarchy: Hierarchy) -> list[int]:
    """The nodes that are parts."""
    return [node for node, reason in _reasons(hierarchy).items() if reason is None]


def left_out(hierarchy: Hierarchy) -> dict[Any, str]:
    """Each object that has geometry but is no part, and why. The reason follows its name."""
    found = {hierarchy.objects[node]: why for node, why in _reasons(hierarchy).items() if why}
    for obj, data in zip(hierarchy.objects[: hierarchy.member_count], hierarchy.data, strict=False):
        if obj.instance_type == "COLLECTION" and obj.instance_collection and not data.is_part:
            found[obj] = "has Roblox Part turned off"
    return found


@contextmanager
def visibility_noted(scene: Scene) -> Iterator[set[Any]]:
    """Within the block, revealing a hidden source does not make it a part. It yields those."""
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

    found: dict[int, str | None] = {}
    for node, obj in enumerate(members):
        if hierarchy.is_instanced and obj.parent and obj.parent.instance_type in ("VERTS", "FACES"):
            continue  # In a collection instance, Blender shows only its parent's repeats of it.
        if obj.type != "MESH" and obj not in faced:
            if obj.type in _CLOUDS:
                found[node] = "has no faces"
        elif not data[node].is_part:
            found[node] = "has Roblox Part turned off"
        elif not (data[node].roblox_name or names.is_part_name(obj.name)):
            found[node] = "is named as an attachment or a cage"
        elif obj in tools:
            found[node] = "is a modifier's operand or a bone shape"
        elif obj in hidden:
            found[node] = "is hidden, and other objects are made from it"
        else:
            found[node] = None
    return found


def _hidden(scene: Scene, sources: set[Any]) -> set[Any]:
    layer = staging.layer_of(scene)
    present = set(scene.objects) if sources else set()
    found = {
        obj
        for obj in sources
        if (not obj.visible_get(view_layer=layer) if obj in present else obj.hide_viewport)
    }
    return found - _rigged(scene, found)


def _rigged(scene: Scene, objects: set[Any]) -> set[Any]:
    """An imported or jointed part stays one, whatever else it is used for. Its copies do not."""
    found = {
        obj
        for obj in objects
        if source_in(data := part_data(obj)) is not None or data.is_jointed or data.joints
    }
    twins: dict[Hashable, set[Any]] = {_birth(obj): set() for obj in found}
    for obj in (*found, *scene.objects) if found else ():
        twins.get(_birth(obj), set()).add(obj)
    return found & {_original(own) for own in twins.values()}


def _birth(obj: Any) -> Hashable:
    """What an object shares with its copies, also once they are renamed."""
    data = part_data(obj)
    return (data.order, document_in(data)) if data.order else obj


def _original(twins: set[Any]) -> Any:
    """The one that has kept its name, and of those the one with the lowest number."""
    is_renamed = len({names.stem(obj.name) for obj in twins}) > 1
    saved = imported_parts.saved_parts(twins) if is_renamed else {}
    named = [obj for obj, own in saved.items() if own.part.name == names.roblox_name(obj.name)]
    if is_renamed and not named:
        return min(twins, key=lambda obj: obj.session_uid)
    return min(named or twins, key=lambda obj: (len(obj.name), obj.name))
