"""Registering the stored records with Blender, and what happens when a user sets a field."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import bpy
from bpy.types import Context, PropertyGroup

from . import auto_sync
from .data import block_records, object_records, transaction
from .data.fields import Effect, Field, Record, pointer
from .data.object_records import PartData
from .meshes import redraw
from .read import parts

_OWNERS: dict[Any, type[Record]] = {
    bpy.types.Object: object_records.AllRoles,
    bpy.types.PoseBone: block_records.BoneData,
    bpy.types.Action: block_records.ActionData,
    bpy.types.Mesh: block_records.MeshData,
    bpy.types.Collection: block_records.CollectionData,
    bpy.types.Scene: block_records.SceneData,
    bpy.types.Text: block_records.TextData,
}
_groups: dict[type[Record], Any] = {}


def _shape_changed(data: PartData, context: Any) -> None:
    if not transaction.is_open():
        redraw.redraw(context.scene, [data.id_data])
    auto_sync.part_changed(data.id_data)


def _get_anchored(data: PartData) -> bool:
    return parts.is_anchored(data.id_data, data.anchoring)


def _set_anchored(data: PartData, value: bool) -> None:
    data.anchoring = "ON" if value else "OFF"


_CALLBACKS: dict[Effect, Callable[[Any, Context], None]] = {
    "ranking": lambda data, _: auto_sync.part_changed(data.id_data),
    "structure": lambda _data, _: auto_sync.scene_changed(),
    "shape": _shape_changed,
    "hip_height": lambda data, _: auto_sync.hip_height_changed(data),
}
_COMPUTED: dict[Field[Any, Any], dict[str, Any]] = {
    PartData.anchored: {"get": _get_anchored, "set": _set_anchored}
}


def _property(field: Field[Any, Any]) -> Any:
    # No field can be keyed, since the forest must not change with the frame.
    options = {"options": set(), **field.options, **_COMPUTED.get(field, {})}
    if field.effect:
        options["update"] = _CALLBACKS[field.effect]
    if issubclass(options.get("type", object), Record):
        options["type"] = _group(options["type"])
    return field.make(**options)


def _group(record: type[Record]) -> Any:
    """The PropertyGroup for a record, registered after those that it holds."""
    if record not in _groups:
        members = {name: getattr(record, name) for name in dir(record)}
        fields = {
            name: _property(member) for name, member in members.items() if isinstance(member, Field)
        }
        group = type(f"RootPart{record.__name__}", (PropertyGroup,), {"__annotations__": fields})
        bpy.utils.register_class(group)
        _groups[record] = group
    return _groups[record]


def register() -> None:
    for owner, record in _OWNERS.items():
        owner.rootpart = _property(pointer(record))


def unregister() -> None:
    for owner in _OWNERS:
        del owner.rootpart
    while _groups:
        bpy.utils.unregister_class(_groups.popitem()[1])
