"""The drivers by which a built armature's bones move the pivots. They need no Python."""

from __future__ import annotations

from typing import Any

from bpy.types import Object

from ..data import fcurve_copies, fcurves, matrix_math
from ..data.block_records import BoneData
from ..data.matrix_math import Array
from ..data.stored import bone_data
from ..data.transaction import Transaction
from . import bake
from .inversion import BONE_FLIP

_PATHS = ("location", "rotation_quaternion")
_VARIABLE = "rootpart_bone"


def twist_of(bone: Any) -> Array:
    """The rotation from a built bone's axes to its joint's."""
    data = bone_data(bone)
    twist: Array = matrix_math.QUARTER_TURNS[data.twist] * (BONE_FLIP if data.is_reversed else 1)
    return twist


def swap_ends(changes: Transaction, bone: Any) -> None:
    """Its motor's Part0 and Part1 have been exchanged. The bone and its keys stay as they are."""
    data = bone_data(bone)
    flipped = matrix_math.QUARTER_TURNS[data.twist] * BONE_FLIP
    changes.set_field(
        data, BoneData.twist, int((matrix_math.QUARTER_TURNS * flipped).sum(axis=(1, 2)).argmax())
    )
    changes.set_field(data, BoneData.is_reversed, not data.is_reversed)


def bone_of(pivot: Object) -> Any:
    """The pose bone that drives a pivot, if one does."""
    target = _target(pivot)
    armature = target and target.id
    return armature.pose.bones.get(target.bone_target) if armature and armature.pose else None


def is_sole_mover(pivot: Any) -> bool:
    """Whether the drivers from its bone are all that poses a pivot."""
    ours = [curve for curve in fcurves.drivers(pivot) if curve.data_path in _PATHS]
    is_alone = len(ours) == len(fcurves.drivers(pivot)) == 7 and not fcurves.all_curves(pivot)
    deltas = (*pivot.delta_location, *pivot.delta_rotation_quaternion[1:])
    return is_alone and pivot.rotation_mode == "QUATERNION" and not any(deltas)


def is_abandoned(pivot: Object) -> bool:
    """Whether a pivot still has our drivers, though their bone or armature has been deleted."""
    return _target(pivot) is not None and bone_of(pivot) is None


def _target(pivot: Object) -> Any:
    animation: Any = pivot.animation_data
    curve = animation and animation.drivers.find("rotation_quaternion")
    variable = curve and curve.driver.variables.get(_VARIABLE)
    return variable.targets[0] if variable else None


def connect(changes: Transaction, pivot: Object, bone: Any) -> None:
    """Have a pose bone drive a pivot."""
    bake.set_mode(changes, pivot, "QUATERNION")
    fcurve_copies.guard_drivers(changes, pivot)
    _add(pivot, bone.id_data, bone.name, twist_of(bone))


def disconnect(changes: Transaction, pivot: Object) -> None:
    """Remove a pivot's drivers. It keeps the pose that it has."""
    fcurve_copies.guard_drivers(changes, pivot)
    for path in _PATHS:
        pivot.driver_remove(path)
    if not any(pivot.rotation_quaternion[:]):
        changes.set(pivot, "rotation_quaternion", fcurves.AT_REST["rotation_quaternion"])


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
        variable.name, variable.type = _VARIABLE, "TRANSFORMS"
        target = variable.targets[0]
        target.id, target.bone_target, target.transform_type = armature, bone, channel
        target.transform_space, target.rotation_mode = "LOCAL_SPACE", "QUATERNION"
        curve.driver.expression = _VARIABLE if sign > 0 else f"-{_VARIABLE}"
