"""Bringing joint records up to date with a reading."""

from __future__ import annotations

from collections.abc import Collection
from typing import assert_never

from bpy.types import Object

from ...core.model.classes import MOTORS
from ...core.rigging.edits import FollowUp, SetAttachment, SetGrip
from ..data import object_records
from ..data.object_records import JointRecord
from ..data.stored import (
    collection_data,
    is_editable,
    part_data,
)
from ..data.transaction import Transaction
from ..read import joint_records
from ..read.joint_source import REPLACEABLE, JointSource
from ..read.part_index import PartIndex
from ..read.reading import Reading
from . import store_growth, take_over, write_records
from .plan import Plan


def update(
    changes: Transaction, plan: Plan, synced: Collection[int], refused: Collection[int]
) -> dict[int, int]:
    """Update every record, and make one for each native joint of the ``synced`` parts.

    Records of the ``refused`` parts stay as they are. Returns each joint's slot on its holder.
    """
    reading, part_index = plan.reading, plan.part_index
    slots = {}
    for index, source in enumerate(reading.joint_sources):
        holder = source.holder
        if holder in refused or source.joint.part0 in refused or holder in part_index.linked:
            continue
        records = part_data(part_index.objects[holder]).joints
        if source.origin == "RECORD":
            slots[index], record = source.slot, records[source.slot]
        elif source.origin in REPLACEABLE and holder in synced and not _stays_native(plan, source):
            slots[index] = len(records)
            record = take_over.replace(changes, part_index, source)
        else:
            continue
        child = plan.forest.moving_side(index)
        _update_record(changes, part_index, source, record, child, is_synced=child in synced)
    for edit in reading.follow_ups:
        store_follow_up(changes, reading, edit)
    return slots


def note_waiting(changes: Transaction, reading: Reading, holders: Collection[Object]) -> None:
    """Note where the parts stand for each waiting joint that one of ``holders`` has."""
    store_growth.settle(changes, reading)
    for index, joint_source in enumerate(reading.joint_sources):
        obj, record = reading.objects[joint_source.holder], reading.record(index)
        if record and obj in holders and record.moving_side == object_records.INACTIVE:
            changes.writable(part_data(obj))
            write_records.note_inactive(reading.part_index, record, joint_source.joint)


def drop_stale(changes: Transaction, reading: Reading, refused: Collection[int] = ()) -> None:
    """Remove records that name a deleted part or were replaced. This renumbers the slots."""
    for part, slot in sorted(reading.stale, reverse=True):
        obj = reading.part_index.objects[part]
        if part not in refused and is_editable(obj):
            changes.writable(part_data(obj)).joints.remove(slot)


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


def _update_record(
    changes: Transaction,
    part_index: PartIndex,
    source: JointSource,
    record: JointRecord,
    child: int | None,
    *,
    is_synced: bool,
) -> None:
    """``child`` is the part that the joint moves, if it is active."""
    joint = source.joint
    side = object_records.INACTIVE if child is None else int(child == source.holder)
    is_same = record.moving_side == side and not source.is_outdated
    is_same = is_same and (child is not None or record.is_waiting == joint_records.can_wait(joint))
    if is_same and record.is_mirrored == is_synced:
        return
    parked = _parked_pivot(part_index, record) if is_synced and joint.class_name in MOTORS else None
    if is_same and is_synced and not parked:
        changes.store(record, JointRecord.is_mirrored, True)
        return
    changes.writable(record)
    if parked:
        joint = joint_records.parked_pose(part_index, joint, parked)
    if source.is_outdated or parked:
        write_records.fill(record, joint, record.part0)
    record.is_mirrored = is_synced
    if joint.part0 is None or child is None:
        write_records.note_inactive(part_index, record, joint)
    else:
        ends = (part_index.parts[joint.part0].cframe, part_index.parts[source.holder].cframe)
        write_records.note_side(record, joint, side, *ends)


def _stays_native(plan: Plan, source: JointSource) -> bool:
    if source.origin == "RIGID_BODY":
        return not is_editable(source.via)
    return source.origin == "PARENT" and source.holder in plan.kept


def _parked_pivot(part_index: PartIndex, record: JointRecord) -> Object | None:
    """A motor's pivot, if that has been kept outside the scene for its keys."""
    pivot = record.pivot
    is_parked = pivot and pivot.animation_data and not part_index.hierarchy.is_member(pivot)
    return pivot if is_parked else None
