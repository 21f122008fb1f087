"""Which objects are parts, and why the others are not."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bpy.types import Scene

from . import names, operands, resting, staging
from .stored import data_of, source_in
from .survey import Survey

#: These are parts where they have faces.
_SURFACES = frozenset({"CURVE", "SURFACE", "FONT", "META"})
#: These have faces only if a modifier makes some.
_CLOUDS = frozenset({"CURVES", "POINTCLOUD", "VOLUME", "GREASEPENCIL"})
#: The types of object that can be parts.
TYPES = _SURFACES | _CLOUDS | {"MESH"}

#: While `visibility_noted` lasts, the sources that were hidden.
_noted: list[set[Any]] = []


def find(survey: Survey) -> list[int]:
    """The nodes that are parts."""
    return [node for node, reason in _reasons(survey).items() if reason is None]


def left_out(survey: Survey) -> dict[Any, str]:
    """Each object that has geometry but is no part, and why. The reason follows its name."""
    found = {survey.objects[node]: why for node, why in _reasons(survey).items() if why}
    for obj, data in zip(survey.objects[: survey.member_count], survey.data, strict=False):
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


def _reasons(survey: Survey) -> dict[int, str | None]:
    """For each node that has geometry, why it is no part. None if it is one."""
    objects, data = survey.objects, survey.data
    tools, sources = operands.of(objects)
    hidden = sources & _noted[-1] if _noted else _hidden(survey.scene, sources)
    members = objects[: survey.member_count]
    others = [
        obj for obj in members if obj.type in _SURFACES or (obj.modifiers and obj.type in _CLOUDS)
    ]
    shapes = zip(others, resting.shapes(survey.scene, others), strict=True)
    faced = {obj for obj, shape in shapes if len(shape.triangles)}

    found: dict[int, str | None] = {}
    for node, obj in enumerate(members):
        if obj.type != "MESH" and obj not in faced:
            if obj.type in _CLOUDS:
                found[node] = "has no faces"
        elif not data[node].is_part:
            found[node] = "has Roblox Part turned off"
        elif not (data[node].roblox_name or names.is_part_name(obj.name)):
            found[node] = "is named as an attachment or a cage"
        elif obj in tools and not _is_rigged(obj):
            found[node] = "is a modifier's operand or a bone shape"
        elif obj in hidden:
            found[node] = "is hidden, and other objects are made from it"
        else:
            found[node] = None
    return found


def _hidden(scene: Scene, sources: set[Any]) -> set[Any]:
    layer = staging.layer_of(scene)
    present = set(scene.objects) if sources else set()
    return {
        obj
        for obj in sources
        if (not obj.visible_get(view_layer=layer) if obj in present else obj.hide_viewport)
        and not _is_rigged(obj)
    }


def _is_rigged(obj: Any) -> bool:
    """An imported or jointed part stays one, whatever else it is used for."""
    data = data_of(obj)
    return source_in(data) is not None or data.is_jointed or bool(data.joints)
