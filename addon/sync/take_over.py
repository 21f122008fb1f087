"""Replacing a native joint with a record. The original is muted, so that Restore has it."""

from __future__ import annotations

from typing import Any

from bpy.types import Object

from ..data.object_records import JointRecord
from ..data.stored import (
    part_data,
    rigid_body_constraint_data,
)
from ..data.transaction import Transaction
from ..objects import motion_sources
from ..read.joint_source import JointSource
from ..read.part_index import PartIndex
from . import write_records


def replace(changes: Transaction, part_index: PartIndex, source: JointSource) -> JointRecord:
    """Write a record for a native joint and mute the original. A parent is left to the caller."""
    obj = part_index.objects[source.holder]
    record = changes.writable(part_data(obj)).joints.add()
    other = part_index.objects[source.joint.ends[0]]
    write_records.fill(record, source.joint, other)
    record.order, record.made_from = source.order, source.origin
    if source.origin == "CONSTRAINT":
        entry = part_data(obj).muted.add()
        muted: Any = obj.constraints[source.via]
        entry.name, entry.target, entry.bone = source.via, muted.target, muted.subtarget
        changes.set(muted, "enabled", False)
    elif source.origin == "RIGID_BODY":
        data = changes.writable(rigid_body_constraint_data(source.via))
        constraint = source.via.rigid_body_constraint
        # Muting it would let a simulated body fall.
        is_needed = motion_sources.is_simulated(obj) or motion_sources.is_simulated(other)
        data.is_replaced, data.is_muted = True, constraint.enabled and not is_needed
        if data.is_muted:
            changes.set(constraint, "enabled", False)
    return record


def clear_targets(changes: Transaction, obj: Object, parent: Object | None) -> None:
    """Clear the targets of muted constraints, unless they are the part's tree parent.

    Blender evaluates a target first even for a muted constraint, which is a dependency cycle once
    that target is below the part.
    """
    for entry in part_data(obj).muted:
        constraint: Any = obj.constraints.get(entry.name)
        if constraint and not constraint.enabled and constraint.target not in (None, parent):
            changes.set(constraint, "subtarget", "")
            changes.set(constraint, "target", None)
