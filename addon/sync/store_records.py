"""Bringing the stored records up to date with a reading, and replacing native joints with them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from typing import Any, assert_never

import numpy as np
from bpy.types import Object, Scene

from ...core.model.classes import MOTORS
from ...core.rigging.edits import FollowUp, SetAttachment, SetGrip
from ..data import matrix_math, object_records
from ..data.block_records import CollectionData
from ..data.fields import set_quietly
from ..data.object_records import JointRecord, ObjectData, PartData
from ..data.stored import (
    FORMAT_VERSION,
    cframe_in,
    collection_data,
    is_editable,
    part_data,
    rigid_body_constraint_data,
    scene_data,
)
from ..data.transaction import Transaction
from ..meshes import offset_space
from ..objects import motion_sources
from ..read import eligibility, joint_records
from ..read.joint_source import REPLACEABLE, JointSource
from ..read.part_index import PartIndex
from ..read.reading import Reading
from . import write_records
from .plan import Plan


def settle(changes: Transaction, reading: Reading) -> None:
    """Store all offsets as ``reading`` has them after growth, so that new ones can go beside them.

    Whatever writes an offset, a Grip or a HipHeight does this first.
    """
    part_index = reading.part_index
    if not part_index.growths:
        return
    for part, obj in enumerate(part_index.objects):
        for record in part_data(obj).joints if part not in part_index.linked else ():
            other = part_index.part_of.get(record.part0)
            if part in part_index.growths or other in part_index.growths:
                changes.writable(part_data(obj))
                write_records.regrow(part_index, record, other, part)
    present = part_index.boxes.present(part_index.units)
    for part, growth in part_index.growths.items():
        if part not in part_index.linked:
            data = changes.writable(part_data(part_index.objects[part]))
            for attachment in data.attachments:
                attachment.cframe = growth.of(cframe_in(attachment.cframe))
            data.known_size = part_index.parts[part].size
            offset_space.store(changes, part_index.objects[part], present[part])
    _settle_containers(changes, reading)
    part_index.growths.clear()


def _settle_containers(changes: Transaction, reading: Reading) -> None:
    """Copies of a Model can share one collection, and then their parts must hold the scale."""
    part_index, counts = reading.part_index, Counter(reading.collections)
    alone = {
        index
        for index, collection in enumerate(reading.collections)
        if counts[collection] == 1 and is_editable(collection)
    }
    for index in alone:
        data, own = collection_data(reading.collections[index]), reading.model.containers[index]
        if (data.hip_height, data.grip[:]) != (own.hip_height, own.grip):
            # By key, so that the property's update callback does not run.
            set_quietly(
                changes.writable(collection_data(reading.collections[index])),
                CollectionData.hip_height,
                float(own.hip_height),
            )
            data.grip = own.grip
    for index, (part, obj) in enumerate(zip(part_index.parts, part_index.objects, strict=True)):
        scale = before = part_data(obj).copy_scale
        if part.container in alone:
            scale = 1
        elif part.container is not None and index in part_index.growths:
            scale *= part_index.growths[index].height
        if scale != before and index not in part_index.linked:
            changes.writable(part_data(obj)).copy_scale = scale


def note_waiting(changes: Transaction, reading: Reading, holders: Collection[Object]) -> None:
    """Note where the parts stand for each waiting joint that one of ``holders`` has."""
    settle(changes, reading)
    for index, joint_source in enumerate(reading.joint_sources):
        obj, record = reading.objects[joint_source.holder], reading.record(index)
        if record and obj in holders and record.moving_side == object_records.IDLE:
            changes.writable(part_data(obj))
            write_records.note_inactive(reading.part_index, record, joint_source.joint)


def store_parts(changes: Transaction, part_index: PartIndex, parts: Collection[int]) -> None:
    """Fix the Size and the origin of these parts, and the creation order of all."""
    if not parts:
        return
    # A part without a number sorts last, so numbering only some would reorder them.
    stored = [part_index.hierarchy.data[node] for node in part_index.nodes]
    for obj, data, order in zip(part_index.objects, stored, part_index.orders, strict=True):
        if not data.order and is_editable(obj):
            changes.store(data, PartData.order, order)
    present = part_index.boxes.present(part_index.units)
    has_origin = part_index.boxes.origins[:, :3, :3].any(axis=(1, 2)).tolist()
    for part in parts:
        obj, data, size = part_index.objects[part], stored[part], part_index.parts[part].size
        if part in part_index.linked:
            continue
        if data.version != FORMAT_VERSION:
            changes.store(data, ObjectData.version, FORMAT_VERSION)
        if not data.is_jointed:
            changes.store(data, PartData.is_jointed, True)
        if data.known_size[:] != size:
            changes.store(data, PartData.known_size, size)
        if not has_origin[part]:
            offset_space.store(changes, obj, present[part])
    scene = part_index.hierarchy.scene
    if max(part_index.orders, default=0) > scene_data(scene).last_order and is_editable(scene):
        changes.writable(scene_data(scene)).last_order = max(part_index.orders)


def reserve_orders(changes: Transaction, scene: Scene, count: int) -> int:
    """The first of ``count`` creation numbers that come after every part in the scene."""
    meshes = [obj for obj in scene.objects if obj.type in eligibility.TYPES]
    orders = [part_data(obj).order for obj in meshes]
    last: int = max([scene_data(scene).last_order, *orders])
    for obj, order in zip(meshes, orders, strict=True):
        if not order and is_editable(obj):
            changes.writable(part_data(obj)).order = last = last + 1
    changes.writable(scene_data(scene)).last_order = last + count
    return last + 1


def store_joints(
    changes: Transaction, plan: Plan, mirrored: Collection[int], refused: Collection[int]
) -> dict[int, int]:
    """Update every record, and make one for each native joint of the ``mirrored`` parts.

    Records of the ``refused`` parts stay as they are. Returns each joint's slot on its holder.
    """
    reading, part_index, forest = plan.reading, plan.part_index, plan.forest
    slots = {}
    for index, joint_source in enumerate(reading.joint_sources):
        joint, holder = joint_source.joint, joint_source.holder
        obj = part_index.objects[holder]
        if holder in refused or joint.part0 in refused or holder in part_index.linked:
            continue
        if joint_source.origin == "RECORD":
            record = part_data(obj).joints[joint_source.slot]
            slots[index] = joint_source.slot
        elif (
            joint_source.origin in REPLACEABLE
            and holder in mirrored
            and not _stays(plan, joint_source)
        ):
            slots[index] = len(part_data(obj).joints)
            record = replace(changes, part_index, joint_source)
        else:
            continue

        child = forest.moving_side(index)
        side = object_records.IDLE if child is None else int(child == holder)
        is_mirrored = child in mirrored
        is_same = record.moving_side == side and not joint_source.is_outdated
        is_same = is_same and (
            child is not None or record.is_waiting == joint_records.can_wait(joint)
        )
        if is_same and record.is_mirrored == is_mirrored:
            continue
        parked = (
            joint.class_name in MOTORS and is_mirrored and _parked_keys(part_index, record.pivot)
        )
        if is_same and is_mirrored and not parked:
            changes.store(record, JointRecord.is_mirrored, True)
            continue
        changes.writable(part_data(obj))
        if parked and record.pivot:
            joint = joint_records.parked_pose(part_index, joint, record.pivot)
        if joint_source.is_outdated or parked:
            write_records.fill(record, joint, record.part0)
        record.is_mirrored = is_mirrored
        if joint.part0 is None or child is None:
            write_records.note_inactive(part_index, record, joint)
        else:
            ends = (part_index.parts[joint.part0].cframe, part_index.parts[holder].cframe)
            write_records.note_side(record, joint, side, *ends)
    for edit in reading.follow_ups:
        store_follow_up(changes, reading, edit)
    return slots


def replace(changes: Transaction, part_index: PartIndex, joint_source: JointSource) -> Any:
    """Write a record for a native joint and mute the original. A parent is left to the caller."""
    obj = part_index.objects[joint_source.holder]
    record = changes.writable(part_data(obj)).joints.add()
    assert joint_source.joint.part0 is not None
    other = part_index.objects[joint_source.joint.part0]
    write_records.fill(record, joint_source.joint, other)
    record.order, record.made_from = joint_source.order, joint_source.origin
    if joint_source.origin == "CONSTRAINT":
        entry = part_data(obj).muted.add()
        muted: Any = obj.constraints[joint_source.via]
        entry.name, entry.target, entry.bone = joint_source.via, muted.target, muted.subtarget
        changes.set(muted, "enabled", False)
    elif joint_source.origin == "RIGID_BODY":
        data, constraint = (
            changes.writable(rigid_body_constraint_data(joint_source.via)),
            joint_source.via.rigid_body_constraint,
        )
        # Muting it would let a simulated body fall.
        is_needed = motion_sources.is_simulated(obj) or motion_sources.is_simulated(other)
        data.is_replaced, data.is_muted = True, constraint.enabled and not is_needed
        if data.is_muted:
            changes.set(constraint, "enabled", False)
    return record


def untarget(changes: Transaction, obj: Object, parent: Object | None) -> None:
    """Clear the targets of muted constraints, unless they are the part's tree parent.

    Blender evaluates a target first even for a muted constraint, which is a dependency cycle once
    that target hangs from the part.
    """
    for entry in part_data(obj).muted:
        constraint: Any = obj.constraints.get(entry.name)
        if constraint and not constraint.enabled and constraint.target not in (None, parent):
            changes.set(constraint, "subtarget", "")
            changes.set(constraint, "target", None)


def note_home(changes: Transaction, part_index: PartIndex, part: int) -> None:
    """Store the parent that the user gave a part, for Restore."""
    obj, hierarchy, node = part_index.objects[part], part_index.hierarchy, part_index.nodes[part]
    changes.store(hierarchy.data[node], PartData.is_synced, True)
    if obj.parent is not None and hierarchy.roles[hierarchy.parents[node]] == "NONE":
        data = changes.writable(part_data(obj))
        data.home, data.home_type, data.home_bone = obj.parent, obj.parent_type, obj.parent_bone
        data.home_inverse = np.ravel(matrix_math.for_blender(hierarchy.parent_inverse[node]))


def drop_stale(changes: Transaction, reading: Reading, refused: Collection[int] = ()) -> None:
    """Remove records that name a deleted part or were replaced. This renumbers the slots."""
    for part, slot in sorted(reading.stale, reverse=True):
        obj = reading.part_index.objects[part]
        if part not in refused and is_editable(obj):
            changes.writable(part_data(obj)).joints.remove(slot)


def _stays(plan: Plan, joint_source: JointSource) -> bool:
    if joint_source.origin == "RIGID_BODY":
        return not is_editable(joint_source.via)
    return joint_source.origin == "PARENT" and joint_source.holder in plan.kept


def _parked_keys(part_index: PartIndex, pivot: Any) -> bool:
    """Whether a pivot has been waiting outside the scene, with keys."""
    return bool(pivot and pivot.animation_data) and not part_index.hierarchy.is_member(pivot)


def store_follow_up(changes: Transaction, reading: Reading, edit: FollowUp) -> None:
    """Store the new place of a RigAttachment or a Grip."""
    match edit:
        case SetAttachment(index, cframe):
            write_records.move_attachment(
                changes, reading.part_index, reading.attachment_holders[index], cframe
            )
        case SetGrip(tool, grip):
            changes.writable(collection_data(reading.collections[tool])).grip = grip
        case _:
            assert_never(edit)
