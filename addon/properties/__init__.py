"""Everything that RootPart stores in a .blend, and the properties that users set.

Names and enum numbers here are a file format: see `data.stored.FORMAT_VERSION`.
"""

from typing import Any

import bpy

from . import actions, documents, objects
from .fields import pointer

_OWNERS: dict[Any, Any] = {
    bpy.types.Object: objects.ObjectData,
    bpy.types.PoseBone: actions.BoneData,
    bpy.types.Action: actions.ActionData,
    bpy.types.Mesh: objects.MeshData,
    bpy.types.Collection: documents.CollectionData,
    bpy.types.Scene: objects.SceneData,
    bpy.types.Text: documents.TextData,
}
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [*dict.fromkeys((*actions.CLASSES, *objects.CLASSES, *documents.CLASSES, *_OWNERS.values()))]
)


def register() -> None:
    _register_classes()
    for owner, group in _OWNERS.items():
        owner.rootpart = pointer(group)


def unregister() -> None:
    for owner in _OWNERS:
        del owner.rootpart
    _unregister_classes()
