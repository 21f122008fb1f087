"""Bringing the stored records up to date with a reading, and replacing native joints with them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.model.classes import MOTORS
from ...core.rigging.edits import Edit, SetAttachment, SetContainer
from . import attachments, eligibility, influences, origins, records, space
from .bindings import REPLACEABLE, Binding
from .layout import Layout
from .plan import Plan
from .reading import Reading
from .stored import FORMAT_VERSION, cframe_in, data_of, is_editable
from .transaction import Transaction


def settle(changes: Transaction, reading: Reading) -> None:
    """Store all offsets as ``reading`` has them after growth, so that new ones can go beside them.

    Whatever writes an offset, a Grip or a HipHeight does this first.
    """
    layout = reading.layout
    if not layout.growths:
        return
    for part, obj in enumerate(layout.objects):
        for record in data_of(obj).joints if part not in layout.linked else ():
            other = layout.part_of.get(record.part0)
            if part in layout.growths or other in layout.growths:
                changes.data(obj)
                records.regrow(layout, record, other, part)
    present = layout.boxes.present(layout.units)
    for part, growth in layout.growths.items():
        if part not in layout.linked:
            data = changes.data(layout.objects[part])
            for record in data.attachments:
                record.cframe = growth.of(cframe_in(record.cframe))
            data.known_size = layout.parts[part].size
            origins.store(changes, layout.objects[part], present[part])
    _settle_containers(changes, reading)
    layout.growths.clear()


def _settle_containers(changes: Transaction, reading: Reading) -> None:
    """Copies of a Model can share one collection, and then their parts must hold the scale."""
    layout, counts = reading.layout, Counter(reading.collections)
    alone = {
        index
        for index, collection in enumerate(reading.collections)
        if counts[collection] == 1 and is_editable(collection)
    }
    for index in alone:
        data, own = data_of(reading.collections[index]), reading.model.containers[index]
        if (data.hip_height, data.grip[:]) != (own.hip_height, own.grip):
            # By key, so that the property's update callback does not run.
            changes.data(reading.collections[index])["hip_height"] = float(own.hip_height)
            data.grip = own.grip
    for index, (part, obj) in enumerate(zip(layout.parts, layout.objects, strict=True)):
        scale = before = data_of(obj).copy_scale
        if part.container in alone:
            scale = 1
        elif part.container is not None and index in layout.growths:
            scale *= layout.growths[index].height
        if scale != before and index not in layout.linked:
            changes.data(obj).copy_scale = scale


def note_waiting(changes: Transaction, reading: Reading, holders: Collection[Object]) -> None:
    """Note where the parts stand for each waiting joint that one of ``holders`` has."""
    settle(changes, reading)
    for index, binding in enumerate(reading.bindings):
        obj, record = reading.objects[binding.holder], reading.record(index)
        if record and obj in holders and record.moving_side == records.IDLE:
            changes.data(obj)
            records.note_idle(reading.layout, record, binding.joint)


def store_parts(changes: Transaction, layout: Layout, parts: Collection[int]) -> None:
    """Fix the Size and the origin of these parts, and the creation order of all."""
    if not parts:
        return
    # A part without a number sorts last, so numbering only some would reorder them.
    stored = [layout.survey.data[node] for node in layout.nodes]
    for obj, data, order in zip(layout.objects, stored, layout.orders, strict=True):
        if not data.order and is_editable(obj):
            changes.store(obj, data, "order", order)
    present = layout.boxes.present(layout.units)
    has_origin = layout.boxes.origins[:, :3, :3].any(axis=(1, 2)).tolist()
    for part in parts:
        obj, data, size = layout.objects[part], stored[part], layout.parts[part].size
        if part in layout.linked:
            continue
        if data.version != FORMAT_VERSION:
            changes.store(obj, data, "version", FORMAT_VERSION)
        if not data.is_jointed:
            changes.store(obj, data, "is_jointed", True)
        if data.known_size[:] != size:
            changes.store(obj, data, "known_size", size)
        if not has_origin[part]:
            origins.store(changes, obj, present[part])
    scene = layout.survey.scene
    if max(layout.orders, default=0) > data_of(scene).last_order and is_editable(scene):
        changes.data(scene).last_order = max(layout.orders)


def reserve_orders(changes: Transaction, scene: Scene, count: int) -> int:
    """The first of ``count`` creation numbers that come after every part in the scene."""
    meshes = [obj for obj in scene.objects if obj.type in eligibility.TYPES]
    orders = [data_of(obj).order for obj in meshes]
    last: int = max([data_of(scene).last_order, *orders])
    for obj, order in zip(meshes, orders, strict=True):
        if not order and is_editable(obj):
            changes.data(obj).order = last = last + 1
    changes.data(scene).last_order = last + count
    return last + 1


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
        if holder in refused or joint.part0 in refused or holder in layout.linked:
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
        is_same = record.moving_side == side and not binding.is_outdated
        is_same = is_same and (child is not None or record.is_waiting == records.can_wait(joint))
        if is_same and record.is_mirrored == is_mirrored:
            continue
        parked = joint.class_name in MOTORS and is_mirrored and _parked_keys(layout, record.pivot)
        if is_same and is_mirrored and not parked:
            changes.store(obj, record, "is_mirrored", True, slots[index])
            continue
        changes.data(obj)
        if parked:
            joint = records.parked_pose(layout, joint, record.pivot)
        if binding.is_outdated or parked:
            records.fill(record, joint, record.part0)
        record.is_mirrored = is_mirrored
        if joint.part0 is None or child is None:
            records.note_idle(layout, record, joint)
        else:
            ends = (layout.parts[joint.part0].cframe, layout.parts[holder].cframe)
            records.note_side(record, joint, side, *ends)
    store_follow_ups(changes, reading, reading.follow_ups)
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
        entry = data_of(obj).muted.add()
        muted: Any = obj.constraints[binding.via]
        entry.name, entry.target, entry.bone = binding.via, muted.target, muted.subtarget
        changes.set(muted, "enabled", False)
    elif binding.origin == "RIGID_BODY":
        data, constraint = changes.data(binding.via), binding.via.rigid_body_constraint
        # Muting it would let a simulated body fall.
        is_needed = influences.is_simulated(obj) or influences.is_simulated(other)
        data.is_replaced, data.is_muted = True, constraint.enabled and not is_needed
        if data.is_muted:
            changes.set(constraint, "enabled", False)
    return record


def untarget(changes: Transaction, obj: Object, parent: Object | None) -> None:
    """Clear the targets of muted constraints, unless they are the part's tree parent.

    Blender evaluates a target first even for a muted constraint, which is a dependency cycle once
    that target hangs from the part.
    """
    for entry in data_of(obj).muted:
        constraint: Any = obj.constraints.get(entry.name)
        if constraint and not constraint.enabled and constraint.target not in (None, parent):
            changes.set(constraint, "subtarget", "")
            changes.set(constraint, "target", None)


def note_home(changes: Transaction, layout: Layout, part: int) -> None:
    """Store the parent that the user gave a part, for Restore."""
    obj, survey, node = layout.objects[part], layout.survey, layout.nodes[part]
    changes.store(obj, survey.data[node], "is_synced", True)
    if obj.parent is not None and survey.roles[survey.parents[node]] == "NONE":
        data = changes.data(obj)
        data.home, data.home_type, data.home_bone = obj.parent, obj.parent_type, obj.parent_bone
        data.home_inverse = np.ravel(space.for_blender(survey.parent_inverse[node]))


def drop_stale(changes: Transaction, reading: Reading, refused: Collection[int] = ()) -> None:
    """Remove records that name a deleted part or were replaced. This renumbers the slots."""
    for part, slot in sorted(reading.stale, reverse=True):
        obj = reading.layout.objects[part]
        if part not in refused and is_editable(obj):
            changes.data(obj).joints.remove(slot)


def _stays(plan: Plan, binding: Binding) -> bool:
    if binding.origin == "RIGID_BODY":
        return not is_editable(binding.via)
    return binding.origin == "PARENT" and binding.holder in plan.kept


def _parked_keys(layout: Layout, pivot: Any) -> bool:
    """Whether a pivot has been waiting outside the scene, with keys."""
    return bool(pivot and pivot.animation_data) and not layout.survey.is_member(pivot)


def store_follow_ups(changes: Transaction, reading: Reading, edits: Iterable[Edit]) -> None:
    """Carry out the edits that are about attachments and containers."""
    for edit in edits:
        match edit:
            case SetAttachment(index, cframe):
                attachments.move(changes, reading.layout, reading.attachment_holders[index], cframe)
            case SetContainer(index, "primary_part", part):
                changes.data(reading.collections[index]).primary_part = reading.objects[part]
            case SetContainer(index, field, value):
                setattr(changes.data(reading.collections[index]), field, value)
