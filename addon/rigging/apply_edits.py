"""Carrying out `core.rigging.edits` on the scene. Synced assemblies stay in sync."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, assert_never

import numpy as np
from bpy.types import Object, Scene

from ...core.cframe import CFrame, Vector3
from ...core.errors import RootPartError
from ...core.model.instances import Joint
from ...core.rigging.edits import (
    AddJoint,
    Edit,
    FollowUp,
    MoveParts,
    RemoveJoint,
    RenamePart,
    ResizePart,
    SetAnchored,
    SetAttachment,
    SetGrip,
    SetJoint,
    SetMassless,
    SetPrimaryPart,
    SetRootPriority,
)
from ..actions import bone_drivers
from ..armature import takeover
from ..data import fcurves, matrix_math, object_records
from ..data.fields import Field, unset
from ..data.matrix_math import EYE
from ..data.object_records import JointRecord, PartData
from ..data.stored import collection_data, is_editable, part_data, pivot_data
from ..data.transaction import Transaction, transaction
from ..meshes import offset_space
from ..objects import transforms
from ..read import next_reading
from ..read.joint_source import REPLACEABLE
from ..read.part_index import PartIndex
from ..read.reading import Reading, read
from ..sync import store_growth, store_joints, store_parts, write_records
from ..sync.synchronise import Outcome, sync_reading


def apply(reading: Reading, edits: Sequence[Edit], also_sync: Collection[Object] = ()) -> Outcome:
    """``reading`` must be of the scene as it is now, and is out of date afterwards."""
    with transaction() as changes:
        write(changes, reading, edits)
        return sync_reading(changes, read(reading.scene), also_sync)


def write(changes: Transaction, reading: Reading, edits: Sequence[Edit]) -> None:
    """`apply`, for a caller that is going to sync."""
    _check_editable(reading, {part for edit in edits for part in _parts_of(reading, edit)})
    store_growth.settle(changes, reading)
    reading = _with_records(changes, reading, edits)
    # An attachment's Empty is placed against its part as read, so before the part changes.
    _interpret(changes, reading, sorted(edits, key=lambda edit: not isinstance(edit, FollowUp)))


def copy_fields(
    reading: Reading, fields: Collection[Field[Any, Any]], source: int, parts: Collection[int]
) -> Outcome:
    """Give ``parts`` the values that the part ``source`` has stored. Otherwise like `apply`."""
    original = part_data(reading.objects[source])
    with transaction() as changes:
        _check_editable(reading, parts)
        store_growth.settle(changes, reading)
        for part in parts:
            data = _writable(changes, reading, part)
            for field in fields:
                changes.store(data, field, getattr(original, field.name))
        return sync_reading(changes, read(reading.part_index.hierarchy.scene), ())


def _interpret(changes: Transaction, reading: Reading, edits: Iterable[Edit]) -> None:
    added: list[Joint] = []
    # Removing a record renumbers its part's others, so that comes last.
    removed: set[int] = set()
    for edit in edits:
        match edit:
            case RenamePart(part, name):
                _writable(changes, reading, part).roblox_name = name
            case ResizePart(part, size):
                _resize(changes, reading.part_index, part, size)
            case SetAnchored(part, anchored):
                _writable(changes, reading, part).anchored = anchored
            case SetMassless(part, massless):
                _writable(changes, reading, part).massless = massless
            case SetRootPriority(part, priority):
                _writable(changes, reading, part).root_priority = priority
            case MoveParts(cframes):
                _move(changes, reading, cframes)
            case SetJoint(index, new) if new.part1 == reading.joint_sources[index].holder:
                _write(changes, reading.objects, new, reading.record_of(index))
            case SetJoint(index, new):
                _write_on_new_part1(changes, reading, index, new)
                removed.add(index)
            case AddJoint(new):
                added.append(new)
            case RemoveJoint(index):
                removed.add(index)
            case SetAttachment() | SetGrip():
                store_joints.store_follow_up(changes, reading, edit)
            case SetPrimaryPart(container, part):
                data = changes.writable(collection_data(reading.collections[container]))
                data.primary_part = reading.objects[part]
            case _:
                assert_never(edit)
    if added:
        add_joints(changes, reading.scene, reading.objects, takeover.revived(reading, added))
    sources = [reading.joint_sources[index] for index in removed]
    for source in sorted(sources, key=lambda source: source.slot, reverse=True):
        _writable(changes, reading, source.holder).joints.remove(source.slot)


def _parts_of(reading: Reading, edit: Edit) -> list[int]:
    """The parts that must be editable for ``edit``."""
    match edit:
        case RenamePart() | ResizePart() | SetAnchored() | SetMassless() | SetRootPriority():
            return [edit.part]
        case MoveParts(cframes):
            return [*cframes]
        case SetAttachment() | SetGrip() | SetPrimaryPart():
            return []
        case AddJoint(new):
            joint = new
        case SetJoint(index) | RemoveJoint(index):
            joint = reading.model.joints[index]
        case _:
            assert_never(edit)
    return [part for part in (joint.part1, joint.part0) if part is not None]


def _check_editable(reading: Reading, parts: Iterable[int]) -> None:
    for part in parts:
        name = reading.model.parts[part].label
        if part >= len(reading.part_index.nodes):
            raise RootPartError(f"{name} is in a collection instance; edit the collection itself")
        if not is_editable(reading.objects[part]):
            raise RootPartError(f"{name} is linked from another file")


def _writable(changes: Transaction, reading: Reading, part: int) -> PartData:
    return changes.writable(part_data(reading.part_index.objects[part]))


def _with_records(changes: Transaction, reading: Reading, edits: Sequence[Edit]) -> Reading:
    """Only a record can be edited, so Sync first takes over the native joints among these."""
    joints = [edit.joint for edit in edits if isinstance(edit, SetJoint | RemoveJoint)]
    native = [index for index in joints if reading.joint_sources[index].origin != "RECORD"]
    if not native:
        return reading
    holders = {reading.objects[reading.joint_sources[index].holder] for index in native}
    synced = sync_reading(changes, reading, holders)
    reading = next_reading.after_sync(synced.reading, synced.slots)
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


def add_joints(
    changes: Transaction, scene: Scene, objects: Sequence[Object], joints: Sequence[Joint]
) -> None:
    """Store new joints, for the next Sync. ``objects`` has the object of each part."""
    first = store_parts.reserve_orders(changes, scene, len(joints))
    for order, joint in enumerate(joints, first):
        _write(changes, objects, joint).order = order


def _write(
    changes: Transaction, objects: Sequence[Object], joint: Joint, record: JointRecord | None = None
) -> JointRecord:
    """Store a joint as not yet seen, so that its parts' places are not taken for hand edits."""
    assert joint.part1 is not None
    data = changes.writable(part_data(objects[joint.part1]))
    record = record or data.joints.add()
    write_records.fill(record, joint, None if joint.part0 is None else objects[joint.part0])
    record.moving_side, record.is_mirrored, record.made_from = (
        object_records.INACTIVE,
        False,
        "RECORD",
    )
    unset(record, JointRecord.is_waiting)
    return record


def _write_on_new_part1(changes: Transaction, reading: Reading, index: int, new: Joint) -> None:
    """A record is stored on its Part1, so a joint with a new Part1 needs a new record."""
    old, record = reading.record_of(index), _write(changes, reading.objects, new)
    record.order, record.source = old.order, old.source
    record.in_storage, record.pivot = old.in_storage, old.pivot
    if record.pivot and pivot_data(record.pivot).owner == old.id_data:
        # The same part moves in the same way. Only its end of the joint has another name.
        data = changes.writable(pivot_data(record.pivot))
        data.owner, data.is_reversed = record.id_data, not data.is_reversed
        if bone := bone_drivers.bone_of(record.pivot):
            bone_drivers.swap_ends(changes, bone)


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
