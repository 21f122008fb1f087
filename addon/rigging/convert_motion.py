"""Convert Motion: whatever moves an assembly's parts becomes keys that Roblox's model can hold.

The root's motion goes onto a carrier Empty, and each joint that does not stay rigid becomes a
Motor6D with a keyed pivot. The keys, drivers and constraints that did the moving are muted.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ...core.animation.channels import moved_by
from ...core.assemblies import pose
from ...core.cframe import IDENTITY, CFrame
from ...core.errors import RootPartError
from ...core.model.classes import MOTORS
from ..actions import action_slots, bake, bone_drivers, unkeyed_values
from ..armature import built_armatures, fitting, takeover
from ..data import fcurves, matrix_math, names, object_records
from ..data.stored import is_editable, part_data, pivot_data
from ..data.transaction import Transaction, transaction
from ..objects import motion_sources, timing, transforms
from ..objects.timing import Timeline
from ..read import bone_joints, next_reading
from ..read.joint_source import Origin
from ..read.part_index import PartIndex
from ..read.reading import Reading, read
from ..sync import motion_guard, store_growth, take_over, write_records
from ..sync.plan import Plan
from ..sync.synchronise import sync_reading
from . import other_actions
from .other_actions import SampledMotion

#: Keys on these would switch a muted constraint or simulation back on.
_SWITCHES = ("constraints[", "rigid_body.")


class Outcome(NamedTuple):
    #: The pivots that got keys.
    keyed: list[Object]
    #: What the user should know.
    notes: list[str]


def convert(rest: Reading, objects: Collection[Object]) -> Outcome:
    """Convert the assemblies of ``objects``, over all their frames. The reading is at rest."""
    with transaction() as changes, at_rest(changes, rest, objects) as outcome:
        return outcome


@contextmanager
def at_rest(changes: Transaction, rest: Reading, objects: Collection[Object]) -> Iterator[Outcome]:
    """The assemblies of ``objects`` stand still and unparented while the block edits their joints.

    Then they move as before, by keyed pivots, and the outcome is filled in.
    """
    unkeyed_values.guard(changes)
    scene = rest.part_index.hierarchy.scene
    store_growth.settle(changes, rest)
    part_index, forest = rest.part_index, rest.forest
    roots = {forest.root[part_index.part_of[obj]] for obj in objects if obj in part_index.part_of}
    if not roots:
        raise RootPartError("Select a part, or an armature that has parts on its bones")
    roots = set(Plan(rest).with_neighbours(roots))
    members = [part for part in forest.order if forest.root[part] in roots]
    pieces = [part_index.objects[part] for part in members]
    if not all(map(is_editable, pieces)):
        raise RootPartError("Linked parts cannot be converted")
    animations = filter(None, (block.animation_data for block in timing.sources(pieces)))
    actions = [animation.action for animation in animations if animation.action]
    motion, outcome = SampledMotion.of(part_index, members), Outcome([], [])
    others = other_actions.sample(part_index, members, outcome.notes)

    with motion_guard.preserved(scene, pieces, motion.timeline.frames):
        armatures = [built for root, built in built_armatures.find(rest).items() if root in roots]
        driven = {pivot for built in armatures for pivot in _left_to_bones(rest, built)}
        _write_joints(changes, rest, motion, driven)
        for built in armatures:
            fitting.take_off(changes, built)
        for part in members:
            detach(changes, part_index, part)
        yield outcome

        for refusal in (synced := sync_reading(changes, read(scene), pieces)).refusals.values():
            if synced.reading.part_index.objects[refusal.part] in motion.paths:
                raise RootPartError(f"Cannot convert: {refusal.cause}")
        converted = next_reading.at_rest_after_sync(synced.reading)
        keyed = _key(changes, converted, motion, driven)
        outcome.keyed.extend(keyed)
        for pivot in keyed if actions else ():
            action_slots.inherit(pivot.animation_data.action, actions)
        for built in armatures:
            takeover.release(changes, converted, built)
            fitting.put_on(changes, converted, built)
        for sampled in others:
            converted = other_actions.key(changes, converted, sampled)
        scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)


def riders_of(reading: Reading, armatures: Collection[Object]) -> list[Object]:
    """The parts that the bones of these armatures carry."""
    part_index = reading.part_index
    return [
        obj
        for part, obj in enumerate(part_index.objects if armatures else ())
        if (carrier := bone_joints.carrying_bone(part_index, part)) and carrier[0] in armatures
    ]


def _write_joints(
    changes: Transaction, rest: Reading, motion: SampledMotion, driven: set[Object]
) -> None:
    """Make every joint a record at rest. Only the ``driven`` pivots, and inactive ones, stay."""
    part_index = rest.part_index
    for index, joint_source in enumerate(rest.joint_sources):
        joint, holder = joint_source.joint, part_index.objects[joint_source.holder]
        if holder not in motion.paths or joint.part0 is None:
            continue
        is_active = rest.forest.reason[index] is None
        moves = is_active and _moves(motion.transforms(part_index, joint))
        if moves and joint.class_name not in MOTORS:
            joint = joint._replace(class_name="Motor6D", name="Motor6D")
        slot = joint_source.slot
        if joint_source.origin != "RECORD":
            slot = len(part_data(holder).joints)
            take_over.replace(
                changes, part_index, joint_source._replace(origin=_kept_origin(joint_source.origin))
            )
        record = changes.writable(part_data(holder)).joints[slot]
        write_records.fill(record, joint, part_index.objects[joint.ends[0]])
        # The originals are gone for good, so Restore has nothing to bring back.
        record.made_from = "RECORD"
        record.is_mirrored, record.moving_side = False, object_records.INACTIVE
        if is_active and record.pivot not in driven:
            record.pivot = None


def _left_to_bones(rest: Reading, built: built_armatures.BuiltArmature) -> set[Object]:
    """The pivots that need no new keys. Constraints and the NLA act on all the bones or none."""
    objects = rest.part_index.hierarchy.objects
    pivots = {
        objects[source.pivot]: index
        for index, source in enumerate(rest.joint_sources)
        if source.pivot is not None
    }
    kept = {
        pivot
        for pivot in built.bones
        if pivot in pivots and _is_on_bone(rest, pivots[pivot], pivot)
    }
    is_whole = len(kept) == len(built.bones)
    return kept if is_whole or built_armatures.is_plain(built.armature) else set()


def _is_on_bone(rest: Reading, index: int, pivot: Object) -> bool:
    """Whether its bone alone moves a motor, the right way round."""
    moved = rest.objects[moved_by(rest.forest, index)]
    is_alone = bone_drivers.is_sole_mover(pivot) and not pivot.constraints
    is_carried = moved.parent == pivot and not (
        moved.constraints or motion_sources.own_motion(moved)
    )
    return (
        is_alone and is_carried and pivot_data(pivot).is_reversed == rest.forest.is_reversed(index)
    )


def _key(
    changes: Transaction, rest: Reading, motion: SampledMotion, driven: set[Object]
) -> list[Any]:
    """Key the motors and roots of synced assemblies, so that their parts follow ``motion``."""
    part_index, forest, timeline, keyed = rest.part_index, rest.forest, motion.timeline, []
    for root in {forest.root[part_index.part_of[obj]] for obj in motion.paths}:
        for part in forest.members[root][1:]:
            index = forest.joint_of(part)
            joint, pivot = rest.model.joints[index], (record := rest.record(index)) and record.pivot
            if pivot and pivot not in driven:
                cframes = motion.transforms(part_index, joint)
                if _moves(cframes):
                    matrices = part_index.units.matrices(cframes)
                    matrices = (
                        np.linalg.inv(matrices) if pivot_data(pivot).is_reversed else matrices
                    )
                    bake.key_object(changes, pivot, timeline, matrices)
                    keyed.append(pivot)
        _carry(changes, part_index, root, timeline, motion.path(part_index, root))
    return keyed


def _kept_origin(origin: Origin) -> Origin:
    """Only a rigid body constraint needs muting as Sync would. `detach` sees to the rest."""
    return origin if origin == "RIGID_BODY" else "RECORD"


def _moves(cframes: list[CFrame]) -> bool:
    return any(max(pose.apart(cframe, IDENTITY)) > 1e-4 for cframe in cframes)


def detach(changes: Transaction, part_index: PartIndex, part: int) -> None:
    """Leave a part standing by itself, where ``part_index`` has it."""
    obj: Any = part_index.objects[part]
    for curve in (*fcurves.all_curves(obj), *fcurves.drivers(obj)):
        if curve.data_path in fcurves.TRANSFORM_PATHS or curve.data_path.startswith(_SWITCHES):
            changes.set(curve, "mute", True)
    for constraint in obj.constraints:
        changes.set(constraint, "enabled", False)
    if obj.rigid_body:
        changes.set(obj.rigid_body, "kinematic", True)
    skin = not part_data(obj).is_off_bones and motion_sources.skinning(obj)
    if skin and motion_sources.sole_bone(obj, skin.object):
        changes.set(skin, "show_viewport", False)
        changes.set(skin, "show_render", False)
    changes.parent(obj, None)
    data = changes.writable(part_data(obj))
    data.link = data.home = None
    data.muted.clear()
    transforms.set_basis(changes, obj, part_index.hierarchy.world[part_index.nodes[part]])


def _carry(
    changes: Transaction, part_index: PartIndex, root: int, timeline: Timeline, path: list[CFrame]
) -> None:
    """Put a root that moves under an Empty that moves it."""
    start, obj = part_index.parts[root].cframe, part_index.objects[root]
    if all(max(pose.apart(cframe, start)) <= 1e-4 for cframe in path):
        return
    (carrier,) = names.new_objects([f"{obj.name} motion"], [None])
    changes.link(changes.made(carrier), obj.users_collection[0])
    bake.key_object(changes, carrier, timeline, part_index.units.matrices(path))
    changes.parent(
        obj, carrier, matrix_math.for_blender(matrix_math.inverse(part_index.units.matrix(start)))
    )
