"""Build Armature and Remove Armature. Both keep the animation."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.animation.channels import channels_of
from ...core.errors import RootPartError
from . import curves, driving, inversion, keying, skeletons, tracks
from .characters import part_in
from .reading import read
from .skeletons import Skeleton
from .stored import data_of, is_editable
from .sync import mirror
from .transaction import Transaction, transaction


def build(scene: Scene, obj: Object) -> Any:
    """The armature of the assembly that holds the part ``obj``, new or fitted again."""
    with transaction() as changes:
        refusals = mirror(changes, read(scene), [obj]).refusals
        reading = read(scene)
        root = reading.forest.root[part_in(reading, obj)]
        if root >= len(reading.layout.nodes) or not is_editable(reading.objects[root]):
            raise RootPartError("An armature cannot be built for linked parts")
        if root in refusals:
            raise RootPartError(f"Sync leaves this assembly alone: {refusals[root].cause}")
        if not channels_of(reading.forest, root):
            raise RootPartError(f"The assembly of {obj.name} has no active motor and no Bone")
        if skeleton := skeletons.find(reading).get(root):
            skeletons.take_off(changes, skeleton)
        skeleton = skeleton or skeletons.new(changes, reading, root)
        skeletons.put_on(changes, scene, skeleton)
        return skeleton.armature


def remove(scene: Scene, obj: Object) -> None:
    """Move what the armature plays to the pivots. Its other actions wait for the next armature."""
    with transaction() as changes:
        reading = read(scene)
        skeleton = skeletons.find(reading).get(reading.forest.root[part_in(reading, obj)])
        if skeleton is None:
            raise RootPartError(f"The assembly of {obj.name} has no built armature")
        armature = skeleton.armature
        if armature.children:
            raise RootPartError(
                f"{armature.children[0].name} hangs from {armature.name}; clear its parent first"
            )
        playing = curves.track_of(armature.animation_data)
        if is_plain(armature):
            _hand_back(changes, skeleton, playing)
        else:
            _bake(changes, scene, skeleton)
        own = tracks.claimed(changes, armature)
        for bone in armature.pose.bones:
            if data_of(bone).is_reversed:
                inversion.invert(changes, bone, own)
        # What was handed back whole is not needed twice.
        is_spent = is_plain(armature) and len(skeleton.bones) == len(armature.pose.bones)
        for track in own:
            if track != playing or not is_spent or track.action.pose_markers:
                changes.set(track.action, "use_fake_user", True)
        changes.remove(armature)
        if armature.data.users == 1:
            changes.remove(armature.data)


def is_plain(armature: Any) -> bool:
    """Whether nothing but the curves of its action moves an armature's bones."""
    bones = armature.pose.bones
    is_inherited = all(b.bone.use_inherit_rotation and b.bone.use_local_location for b in bones)
    is_driven = any(bone.constraints for bone in bones) or curves.drivers(armature)
    return is_inherited and not is_driven and not curves.has_strips(armature)


def _hand_back(changes: Transaction, skeleton: Skeleton, playing: curves.Track | None) -> None:
    action = None
    found = playing.playing() if playing else []
    for pivot, name in skeleton.bones.items():
        bone = skeleton.armature.pose.bones[name]
        driving.disconnect(changes, pivot)
        track: Any = None
        if playing and any(curve.data_path.startswith(curves.path_prefix(bone)) for curve in found):
            if action is None or not curves.HAS_SLOTS:
                action = changes.made(bpy.data.actions.new(f"{playing.action.name} on pivots"))
                data_of(action).loop = data_of(playing.action).loop
                data_of(action).priority = data_of(playing.action).priority
            track = curves.new_track(pivot, action)
            tracks.assign(changes, pivot.animation_data_create(), track)
        for field in ("location", *curves.ROTATION_PATHS, "rotation_mode"):
            changes.set(pivot, field, getattr(pivot, field))
        tracks.carry(bone, found, pivot, track, driving.twist_of(bone))


def _bake(changes: Transaction, scene: Scene, skeleton: Skeleton) -> None:
    frames = list(range(scene.frame_start, scene.frame_end + 1))
    with keying.frames_visited(scene, frames) as visits:
        rows = [[np.array(pivot.matrix_basis) for pivot in skeleton.bones] for _ in visits]
    for pivot, path in zip(skeleton.bones, np.swapaxes(rows, 0, 1), strict=True):
        driving.disconnect(changes, pivot)
        changes.on_failure(lambda pivot=pivot: curves.assign(pivot.animation_data, None))  # type: ignore[misc]
        keying.key_object(changes, pivot, frames, path)
