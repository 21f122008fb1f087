"""Carrying out `core.edits` on the scene. Synced assemblies are re-synced in the same step."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.cframe import CFrame, Vector3
from ...core.errors import RootPartError
from ...core.model.instances import Joint
from ...core.rigging.edits import AddJoint, Edit, MoveParts, RemoveJoint, SetJoint, SetPart
from ..actions import bone_drivers
from ..armature import takeover
from ..data import fcurves, matrix_math, object_records
from ..data.fields import unset
from ..data.matrix_math import EYE
from ..data.object_records import JointRecord
from ..data.stored import is_editable, part_data, pivot_data
from ..data.transaction import Transaction, transaction
from ..meshes import offset_space
from ..objects import transforms
from ..read.joint_source import REPLACEABLE
from ..read.part_index import PartIndex
from ..read.reading import Reading, read
from ..sync import store_records, write_records
from ..sync.synchronise import Outcome, mirror


def apply(reading: Reading, edits: Sequence[Edit], also_sync: Collection[Object] = ()) -> Outcome:
    """``reading`` must be of the scene as it is now, and is spent afterwards."""
    scene = reading.part_index.hierarchy.scene
    with transaction() as changes:
        _check_editable(reading, edits)
        store_records.settle(changes, reading)
        reading = _with_records(changes, reading, edits)
        part_index = reading.part_index
        store_records.store_follow_ups(changes, reading, edits)
        doomed: list[tuple[int, int]] = []
        added = takeover.revived(reading, [own.new for own in edits if isinstance(own, AddJoint)])
        first = store_records.reserve_orders(changes, scene, len(added)) if added else 0
        for order, joint in enumerate(added, first):
            _write(changes, part_index, joint).order = order
        for edit in edits:
            match edit:
                case SetPart(part, field, value):
                    _set_part(changes, part_index, part, field, value)
                case MoveParts(cframes):
                    _move(changes, reading, cframes)
                case SetJoint(index, new):
                    doomed += _set_joint(changes, reading, index, new)
                case RemoveJoint(index):
                    doomed.append(
                        (reading.joint_sources[index].holder, reading.joint_sources[index].slot)
                    )
        for part, slot in sorted(set(doomed), reverse=True):
            changes.writable(part_data(part_index.objects[part])).joints.remove(slot)
        return mirror(changes, read(scene), also_sync)


def _parts_of(reading: Reading, edit: Edit) -> list[int | None]:
    match edit:
        case SetPart(part):
            return [part]
        case MoveParts(cframes):
            return [*cframes]
        case AddJoint(new):
            return [new.part1, new.part0]
        case SetJoint(index) | RemoveJoint(index):
            return [reading.model.joints[index].part1, reading.model.joints[index].part0]
    return []


def _check_editable(reading: Reading, edits: Sequence[Edit]) -> None:
    for part in {part for edit in edits for part in _parts_of(reading, edit)} - {None}:
        assert part is not None
        name = reading.model.parts[part].label
        if part >= len(reading.part_index.nodes):
            raise RootPartError(f"{name} is in a collection instance; edit the collection itself")
        if not is_editable(reading.objects[part]):
            raise RootPartError(f"{name} is linked from another file")


def _with_records(changes: Transaction, reading: Reading, edits: Sequence[Edit]) -> Reading:
    """Only a record can be edited, so Sync first takes over the native joints among these."""
    joints = [edit.joint for edit in edits if isinstance(edit, SetJoint | RemoveJoint)]
    native = [index for index in joints if reading.joint_sources[index].origin != "RECORD"]
    if not native:
        return reading
    holders = {reading.objects[reading.joint_sources[index].holder] for index in native}
    mirror(changes, reading, holders)
    reading = read(reading.part_index.hierarchy.scene)
    for index in native:
        joint_source = reading.joint_sources[index]
        if joint_source.origin != "RECORD":
            how = "change that in Blender, or " if joint_source.origin in REPLACEABLE else ""
            source = {"PARENT": "its parent", "EMPTY": "an animated Empty", "BONE": "an armature"}
            raise RootPartError(
                f"{joint_source.joint.label} comes from "
                f"{source.get(joint_source.origin, 'a constraint')} "
                f"that Sync leaves alone; {how}use Convert Motion first"
            )
    return reading


def _write(changes: Transaction, part_index: PartIndex, joint: Joint, record: Any = None) -> Any:
    """Store a joint as not yet seen, so that its parts' places are not taken for hand edits."""
    data = changes.writable(part_data(part_index.objects[joint.part1 or 0]))
    record = record or data.joints.add()
    write_records.fill(
        record, joint, None if joint.part0 is None else part_index.objects[joint.part0]
    )
    record.moving_side, record.is_mirrored, record.made_from = object_records.IDLE, False, "RECORD"
    unset(record, JointRecord.is_waiting)
    return record


def _set_joint(
    changes: Transaction, reading: Reading, index: int, new: Joint
) -> list[tuple[int, int]]:
    """Returns the record to remove, if the joint has had to move to another object."""
    joint_source, part_index, old = (
        reading.joint_sources[index],
        reading.part_index,
        reading.record(index),
    )
    if new.part1 == joint_source.holder:
        _write(changes, part_index, new, old)
        return []
    kept = {name: getattr(old, name) for name in ("order", "source", "in_storage", "pivot")}
    record = _write(changes, part_index, new)
    for name, value in kept.items():
        setattr(record, name, value)
    if record.pivot and pivot_data(record.pivot).owner == part_index.objects[joint_source.holder]:
        # The same part moves in the same way. Only its end of the joint has another name.
        data = changes.writable(pivot_data(record.pivot))
        data.owner, data.is_reversed = part_index.objects[new.part1 or 0], not data.is_reversed
        if bone := bone_drivers.bone_of(record.pivot):
            bone_drivers.swap_ends(changes, bone)
    return [(joint_source.holder, joint_source.slot)]


def _set_part(
    changes: Transaction, part_index: PartIndex, part: int, field: str, value: Any
) -> None:
    if field == "size":
        _resize(changes, part_index, part, value)
    else:
        setattr(
            changes.writable(part_data(part_index.objects[part])),
            {"name": "roblox_name"}.get(field, field),
            value,
        )


def _move(changes: Transaction, reading: Reading, cframes: Mapping[int, CFrame]) -> None:
    part_index = reading.part_index
    motions = dict.fromkeys(part_index.nodes, EYE)
    moved = [cframe @ part_index.parts[part].cframe.inverse() for part, cframe in cframes.items()]
    motions |= zip(
        (part_index.nodes[part] for part in cframes), part_index.units.matrices(moved), strict=True
    )
    transforms.move(changes, part_index.hierarchy, motions)


def _resize(changes: Transaction, part_index: PartIndex, part: int, size: Vector3) -> None:
    """Scale a part about the middle of its box, and hold still all that it carries."""
    hierarchy, node = part_index.hierarchy, part_index.nodes[part]
    obj: Any = part_index.objects[part]
    if "scale" in fcurves.animated_paths(obj):
        raise RootPartError(f"The scale of {obj.name} is animated, so its keys give its Size")
    ratio = part_index.units.dimensions(size) / part_index.units.dimensions(
        part_index.parts[part].size
    )
    along = abs(part_index.axes[part]) > 0
    if (along.sum(axis=0) > 1).any() and np.ptp(ratio) > 1e-6:
        raise RootPartError(
            f"The sides of {obj.name} do not lie along its object's axes; resize it in Edit Mode"
        )
    ratio = ratio[along.argmax(axis=0)]
    growth = matrix_math.scaling(ratio)
    growth[:3, 3] = part_index.boxes.frames[part, :3, 3] * (1 - ratio)
    changes.set(obj, "location", hierarchy.basis[node][:3, :3] @ growth[:3, 3] + obj.location)
    changes.set(obj, "scale", np.array(obj.scale) * ratio)
    data = changes.writable(part_data(obj))
    data.known_size = size

    # The edits that go with a new Size say where each offset is to be.
    undone = matrix_math.inverse(growth)
    offset_space.carry(changes, obj, undone)
    for child in np.flatnonzero(hierarchy.parents == node).tolist():
        transforms.set_parent_inverse(
            changes, hierarchy.objects[child], undone @ hierarchy.parent_inverse[child]
        )
    for holds in hierarchy.holds.values():
        for constraint, target, _ in holds:
            if target == obj and constraint.type == "CHILD_OF":
                inverse = matrix_math.for_blender(undone @ np.array(constraint.inverse_matrix))
                changes.set(constraint, "inverse_matrix", inverse)
