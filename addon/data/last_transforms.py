"""The local transform that each object of a synced rig was last seen with.

Apply and Set Origin rewrite the transforms of an object's children, and those of a pivot mean its
joint's place and pose. This is what `flattening` puts them back from. It is kept in the file, so
that it holds across undo, and across edits made with the add-on off.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import bpy
import numpy as np

from .block_records import BoneData
from .fields import set_quietly
from .matrix_math import Array
from .object_records import ArmatureData, ObjectData, PartData
from .stored import any_role_data, armature_data, bone_data, is_editable, object_data


class LastTransform(NamedTuple):
    parent_inverse: Array
    basis: Array
    has_parent: bool
    frame: float


def is_helper(obj: Any) -> bool:
    """Whether it is a pivot or a spacer."""
    return obj is not None and obj.type == "EMPTY" and object_data(obj).role != "NONE"


def is_built(obj: Any) -> bool:
    """Whether it is an armature that Build Armature made."""
    return obj.type == "ARMATURE" and bool(armature_data(obj).is_built)


def is_watched(obj: Any, data: PartData) -> bool:
    return data.link is not None or data.is_synced or is_helper(obj.parent)


def last(obj: Any) -> LastTransform | None:
    if not any(values := object_data(obj).last_transform[:]):
        return None
    inverse, basis = (
        np.array([*values[start : start + 12], 0, 0, 0, 1]).reshape(4, 4) for start in (0, 12)
    )
    return LastTransform(inverse, basis, bool(values[24]), values[25])


def is_current(obj: Any, data: ObjectData) -> bool:
    return bool(data.last_transform[:25] == _transform(obj))


def note(obj: Any) -> None:
    """Take ``obj`` as it is now to be as it should be."""
    data = any_role_data(obj)
    if not (is_watched(obj, data) and is_editable(obj)):
        return
    scene: Any = bpy.context.scene
    set_quietly(data, ObjectData.last_transform, (*_transform(obj), scene.frame_current_final))
    if data.is_synced and any(data.carried_scale):
        set_quietly(data, PartData.carried_scale, obj.scale[:])
    if data.is_built and obj.pose:
        data.built_bones.clear()
        set_quietly(data, ArmatureData.is_edited, False)
        for bone in obj.pose.bones:
            if (record := bone_data(bone)).is_built:
                set_quietly(record, BoneData.rest, np.ravel(bone.bone.matrix_local).tolist())
                set_quietly(record, BoneData.length, bone.bone.length)
                set_fields(data.built_bones.add(), fields_of(record) | {"name": bone.name})


def set_fields(data: Any, fields: dict[str, Any]) -> None:
    """Make these all that is set in a bone's stored data."""
    for key in list(data.keys()):
        del data[key]
    for key, value in fields.items():
        data[key] = value


def fields_of(data: Any) -> dict[str, Any]:
    """What is set in a bone's stored data."""
    return {
        key: value.to_list() if hasattr(value, "to_list") else value
        for key, value in data.items()
        if key != "name" and value is not None
    }


def _transform(obj: Any) -> tuple[float, ...]:
    inverse, basis = obj.matrix_parent_inverse, obj.matrix_basis
    return (
        *inverse[0][:], *inverse[1][:], *inverse[2][:],
        *basis[0][:], *basis[1][:], *basis[2][:],
        float(obj.parent is not None),
    )  # fmt: skip
