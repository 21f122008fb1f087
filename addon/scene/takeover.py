"""Bringing the stored records up to date with a reading, and replacing native joints with them."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np

from ...core.classes import MOTORS
from . import influences, records, space
from .bindings import REPLACEABLE, Binding
from .layout import Layout
from .plan import Plan
from .reading import Reading
from .stored import FORMAT_VERSION, data_of, is_editable
from .transaction import Transaction


def store_parts(changes: Transaction, layout: Layout, parts: Collection[int]) -> None:
    """Fix the creation order and the Size of these parts."""
    for part in parts:
        obj, size = layout.objects[part], layout.parts[part].size
        data = layout.survey.data[layout.nodes[part]]
        if (not data.is_jointed or data.known_size[:] != size) and is_editable(obj):
            changes.data(obj)
            data.version, data.is_jointed = FORMAT_VERSION, True
            data.order, data.known_size = layout.orders[part], size
    scene = layout.survey.scene
    if max(layout.orders, default=0) > data_of(scene).last_order and is_editable(scene):
        changes.data(scene).last_order = max(layout.orders)


def store_joints(
    changes: Transaction, plan: Plan, mirrored: Collection[int], refused: Collection[int]
) -> dict[int, int]:
    """Update every record, and make one for each native joint of the ``mirrored`` parts.

    Records of the ``refused`` parts stay as they are. Returns each joint's slot on its holder.
    """
    reading, layout, forest = plan.reading, plan.layout, plan.forest
    slots = {}
    for index, binding in enumerate(reading.bindings):
        joint, holder = binding.joint, binding.holder
        obj = layout.objects[holder]
        if holder in refused or joint.part0 in refused or not is_editable(obj):
            continue
        if binding.origin == "RECORD":
            record = data_of(obj).joints[binding.slot]
            slots[index] = binding.slot
        elif binding.origin in REPLACEABLE and holder in mirrored and not _stays(plan, binding):
            slots[index] = len(data_of(obj).joints)
            record = replace(changes, layout, binding)
        else:
            continue

        child = forest.moving_side(index)
        side = records.IDLE if child is None else int(child == holder)
        is_mirrored = child in mirrored
        is_current = record.moving_side == side and record.is_mirrored == is_mirrored
        if is_current and not binding.is_outdated:
            continue
        changes.data(obj)
        parked = record.pivot if joint.class_name in MOTORS and binding.pivot is None else None
        if parked and is_mirrored:
            joint = records.parked_pose(layout, joint, parked)
        if binding.is_outdated or parked:
            records.fill(record, joint, record.part0)
        record.is_mirrored = is_mirrored
        if joint.part0 is None or child is None:
            record.moving_side = records.IDLE
        else:
            ends = (layout.parts[joint.part0].cframe, layout.parts[holder].cframe)
            records.note_side(record, joint, side, *ends)
    return slots


def replace(changes: Transaction, layout: Layout, binding: Binding) -> Any:
    """Write a record for a native joint and mute the original. A parent is left to the caller."""
    obj = layout.objects[binding.holder]
    record = changes.data(obj).joints.add()
    assert binding.joint.part0 is not None
    other = layout.objects[binding.joint.part0]
    records.fill(record, binding.joint, other)
    record.order, record.made_from = binding.order, binding.origin
    if binding.origin == "CONSTRAINT":
        record.constraint = binding.via
        changes.set(obj.constraints[binding.via], "enabled", False)
    elif binding.origin == "RIGID_BODY":
        record.via = binding.via
        constraint = binding.via.rigid_body_constraint
        # Muting it would let a simulated body fall.
        is_needed = influences.is_simulated(obj) or influences.is_simulated(other)
        if constraint.enabled and not is_needed and is_editable(binding.via):
            record.has_muted = True
            changes.set(constraint, "enabled", False)
    return record


def note_home(changes: Transaction, layout: Layout, part: int) -> None:
    """Store the parent that the user gave a part, for Restore."""
    obj, survey, node = layout.objects[part], layout.survey, layout.nodes[part]
    data = changes.data(obj)
    data.is_synced = True
    if obj.parent is not None and survey.roles[survey.parents[node]] == "NONE":
        data.home, data.home_type, data.home_bone = obj.parent, obj.parent_type, obj.parent_bone
        data.home_inverse = np.ravel(space.for_blender(survey.parent_inverse[node]))


def drop_stale(changes: Transaction, reading: Reading, refused: Collection[int] = ()) -> None:
    """Remove records that name a deleted part or were replaced. This renumbers the slots."""
    for part, slot in sorted(reading.stale, reverse=True):
        obj = reading.layout.objects[part]
        if part not in refused and is_editable(obj):
            changes.data(obj).joints.remove(slot)


def _stays(plan: Plan, binding: Binding) -> bool:
    return binding.origin == "PARENT" and binding.holder in plan.kept
