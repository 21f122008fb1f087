"""Following what Blender's own operators have done to a rig, as soon as they have done it.

It works from what is stored in the file alone, so it does the same after undo, after loading, and
after edits that were made with the add-on off.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Scene

from ..actions import bone_drivers
from ..data import last_transforms
from ..data.fields import set_quietly
from ..data.object_records import AllRoles, ArmatureData
from ..data.stored import FORMAT_VERSION, any_role_data, bone_data, is_editable
from ..data.transaction import Transaction, transaction
from ..meshes import landmarks
from ..objects import transforms
from . import armature_edits, flattening, migration, old_meshes, stretch


def catch_up(scene: Scene, objects: Iterable[Any] | None = None) -> None:
    """Look at some objects that have changed, or else at all of the file's."""
    old: list[Any] = []
    changed: list[Any] = []
    every: Any = bpy.data.objects.values() if objects is None else objects
    for obj in every:
        data = any_role_data(obj)
        if data.is_built and obj.mode == "EDIT":
            set_quietly(data, ArmatureData.is_edited, True)
        if 0 < (version := data.version) < FORMAT_VERSION:
            old.append(obj)
        elif version <= FORMAT_VERSION and _has_changed(obj, data):
            changed.append(obj)
    old_meshes.migrate(obj for obj in old if not is_editable(obj))
    if any(map(is_editable, old)):
        migration.migrate(scene)
    changed = [obj for obj in changed if is_editable(obj) and obj.mode != "EDIT"]
    if not changed:
        return
    with transaction() as changes:
        changes.touch(changed)
        for pivot in filter(last_transforms.is_helper, changed):
            _release(changes, pivot)
        for armature in filter(last_transforms.is_built, changed):
            for bone, fields in armature_edits.copied_data(armature):
                last_transforms.set_fields(bone_data(bone), fields)
        explained = flattening.repair(changes, changed)
        by_hand = [obj for obj in changed if obj not in explained]
        stretch.shield(changes, scene, by_hand)
        for armature in filter(last_transforms.is_built, by_hand):
            armature_edits.carry_rig(changes, scene, armature)
            armature_edits.carry_joints(changes, scene, armature)


def _release(changes: Transaction, pivot: Any) -> None:
    """Drivers whose armature has been deleted give no rotation at all, so the pose comes back."""
    if bone_drivers.is_abandoned(pivot) and (seen := last_transforms.last(pivot)):
        bone_drivers.disconnect(changes, pivot)
        transforms.set_basis(changes, pivot, seen.basis)


def _has_changed(obj: Any, data: AllRoles) -> bool:
    if last_transforms.is_watched(obj, data) and not last_transforms.is_current(obj, data):
        return True
    if (stored := data.landmarks) or any(data.offset_space):
        return bool(stored != landmarks.of(obj))
    if not data.is_built:
        return False
    return bool(
        data.is_edited or armature_edits.moved_bones(obj) or armature_edits.copied_data(obj)
    )
