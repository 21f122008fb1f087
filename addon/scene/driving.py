"""The drivers by which a built armature's bones turn the pivots. They need no Python."""

from __future__ import annotations

from typing import Any

from bpy.types import Object

from . import space
from .inversion import BONE_FLIP
from .space import Array
from .stored import data_of
from .transaction import Transaction

_PATHS = ("location", "rotation_quaternion")


def twist_of(bone: Any) -> Array:
    """The rotation from a built bone's axes to its joint's."""
    data = data_of(bone)
    turn: Array = space.QUARTER_TURNS[data.twist] * (BONE_FLIP if data.is_reversed else 1)
    return turn


def bone_of(pivot: Object) -> Any:
    """The pose bone that drives a pivot, if one does."""
    animation: Any = pivot.animation_data
    curve = animation and animation.drivers.find("rotation_quaternion")
    if not curve or len(curve.driver.variables) != 1:
        return None
    target = curve.driver.variables[0].targets[0]
    is_built = isinstance(target.id, Object) and target.id.pose and data_of(target.id).is_built
    return target.id.pose.bones.get(target.bone_target) if is_built else None


def connect(changes: Transaction, pivot: Any, bone: Any) -> None:
    changes.set(pivot, "rotation_mode", "QUATERNION")
    changes.on_failure(lambda: _remove(pivot))
    _add(pivot, bone.id_data, bone.name, twist_of(bone))


def disconnect(changes: Transaction, pivot: Any) -> None:
    """The pivot keeps the pose that it has."""
    bone = bone_of(pivot)
    before = (bone.id_data, bone.name, twist_of(bone))
    changes.on_failure(lambda: _add(pivot, *before))
    _remove(pivot)


def _add(pivot: Any, armature: Object, bone: str, twist: Array) -> None:
    feeds = [("rotation_quaternion", 0, "ROT_W", 1)]
    for axis, row in enumerate(twist):
        source = int(abs(row).argmax())
        feeds.append(("location", axis, f"LOC_{'XYZ'[source]}", row[source]))
        feeds.append(("rotation_quaternion", axis + 1, f"ROT_{'XYZ'[source]}", row[source]))
    for path, index, channel, sign in feeds:
        curve = pivot.driver_add(path, index)
        # A new driver comes with a curve of its own, which would round values near its keys.
        curve.keyframe_points.clear()
        variable = curve.driver.variables.new()
        variable.name, variable.type = "bone", "TRANSFORMS"
        target = variable.targets[0]
        target.id, target.bone_target, target.transform_type = armature, bone, channel
        target.transform_space, target.rotation_mode = "LOCAL_SPACE", "QUATERNION"
        curve.driver.expression = "bone" if sign > 0 else "-bone"


def _remove(pivot: Any) -> None:
    for path in _PATHS:
        pivot.driver_remove(path)
