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
from . import curves, driving, origins, placing, records, skeletons, space, takeover
from .bindings import REPLACEABLE
from .layout import Layout
from .reading import Reading, read
from .space import EYE
from .stored import data_of, is_editable
from .sync import Outcome, mirror
from .transaction import Transaction, transaction


def apply(reading: Reading, edits: Sequence[Edit], also_sync: Collection[Object] = ()) -> Outcome:
    """``reading`` must be of the scene as it is now, and is spent afterwards."""
    scene = reading.layout.survey.scene
    with transaction() as changes:
        _check_editable(reading, edits)
        takeover.settle(changes, reading)
        reading = _with_records(changes, reading, edits)
        layout = reading.layout
        takeover.store_follow_ups(changes, reading, edits)
        doomed: list[tuple[int, int]] = []
        added = skeletons.revived(reading, [own.new for own in edits if isinstance(own, AddJoint)])
        first = takeover.reserve_orders(changes, scene, len(added)) if added else 0
        for order, joint in enumerate(added, first):
            _write(changes, layout, joint).order = order
        for edit in edits:
            match edit:
                case SetPart(part, field, value):
                    _set_part(changes, layout, part, field, value)
                case MoveParts(cframes):
                    _move(changes, reading, cframes)
                case SetJoint(index, new):
                    doomed += _set_joint(changes, reading, index, new)
                case RemoveJoint(index):
                    doomed.append((reading.bindings[index].holder, reading.bindings[index].slot))
        for part, slot in sorted(set(doomed), reverse=True):
            changes.data(layout.objects[part]).joints.remove(slot)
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
        if part >= len(reading.layout.nodes):
            raise RootPartError(f"{name} is in a collection instance; edit the collection itself")
        if not is_editable(reading.objects[part]):
            raise RootPartError(f"{name} is linked from another file")


def _with_records(changes: Transaction, reading: Reading, edits: Sequence[Edit]) -> Reading:
    """Only a record can be edited, so Sync first takes over the native joints among these."""
    joints = [edit.joint for edit in edits if isinstance(edit, SetJoint | RemoveJoint)]
    native = [index for index in joints if reading.bindings[index].origin != "RECORD"]
    if not native:
        return reading
    holders = {reading.objects[reading.bindings[index].holder] for index in native}
    mirror(changes, reading, holders)
    reading = read(reading.layout.survey.scene)
    for index in native:
        binding = reading.bindings[index]
        if binding.origin != "RECORD":
            how = "change that in Blender, or " if binding.origin in REPLACEABLE else ""
            source = {"PARENT": "its parent", "EMPTY": "an animated Empty", "BONE": "an armature"}
            raise RootPartError(
                f"{binding.joint.label} comes from {source.get(binding.origin, 'a constraint')} "
                f"that Sync leaves alone; {how}use Convert Motion first"
            )
    return reading


def _write(changes: Transaction, layout: Layout, joint: Joint, record: Any = None) -> Any:
    """Store a joint as not yet seen, so that its parts' places are not taken for hand edits."""
    data = changes.data(layout.objects[joint.part1 or 0])
    record = record or data.joints.add()
    records.fill(record, joint, None if joint.part0 is None else layout.objects[joint.part0])
    record.moving_side, record.is_mirrored, record.made_from = records.IDLE, False, "RECORD"
    record.property_unset("is_waiting")
    return record


def _set_joint(
    changes: Transaction, reading: Reading, index: int, new: Joint
) -> list[tuple[int, int]]:
    """Returns the record to remove, if the joint has had to move to another object."""
    binding, layout, old = reading.bindings[index], reading.layout, reading.record(index)
    if new.part1 == binding.holder:
        _write(changes, layout, new, old)
        return []
    kept = {name: getattr(old, name) for name in ("order", "source", "in_storage", "pivot")}
    record = _write(changes, layout, new)
    for name, value in kept.items():
        setattr(record, name, value)
    if record.pivot and data_of(record.pivot).owner == layout.objects[binding.holder]:
        # The same part moves in the same way. Only its end of the joint has another name.
        data = changes.data(record.pivot)
        data.owner, data.is_reversed = layout.objects[new.part1 or 0], not data.is_reversed
        if bone := driving.bone_of(record.pivot):
            driving.swap_ends(changes, bone)
    return [(binding.holder, binding.slot)]


def _set_part(changes: Transaction, layout: Layout, part: int, field: str, value: Any) -> None:
    if field == "size":
        _resize(changes, layout, part, value)
    else:
        setattr(
            changes.data(layout.objects[part]), {"name": "roblox_name"}.get(field, field), value
        )


def _move(changes: Transaction, reading: Reading, cframes: Mapping[int, CFrame]) -> None:
    layout = reading.layout
    motions = dict.fromkeys(layout.nodes, EYE)
    moved = [cframe @ layout.parts[part].cframe.inverse() for part, cframe in cframes.items()]
    motions |= zip(
        (layout.nodes[part] for part in cframes), layout.units.matrices(moved), strict=True
    )
    placing.move(changes, layout.survey, motions)


def _resize(changes: Transaction, layout: Layout, part: int, size: Vector3) -> None:
    """Scale a part about the middle of its box, and hold still all that it carries."""
    survey, node = layout.survey, layout.nodes[part]
    obj: Any = layout.objects[part]
    if "scale" in curves.animated_paths(obj):
        raise RootPartError(f"The scale of {obj.name} is animated, so its keys give its Size")
    ratio = layout.units.dimensions(size) / layout.units.dimensions(layout.parts[part].size)
    along = abs(layout.axes[part]) > 0
    if (along.sum(axis=0) > 1).any() and np.ptp(ratio) > 1e-6:
        raise RootPartError(
            f"The sides of {obj.name} do not lie along its object's axes; resize it in Edit Mode"
        )
    ratio = ratio[along.argmax(axis=0)]
    growth = space.scaling(ratio)
    growth[:3, 3] = layout.boxes.frames[part, :3, 3] * (1 - ratio)
    changes.set(obj, "location", survey.basis[node][:3, :3] @ growth[:3, 3] + obj.location)
    changes.set(obj, "scale", np.array(obj.scale) * ratio)
    data = changes.data(obj)
    data.known_size = size

    # The edits that go with a new Size say where each offset is to be.
    undone = space.inverse(growth)
    origins.carry(changes, obj, undone)
    for child in np.flatnonzero(survey.parents == node).tolist():
        placing.set_parent_inverse(
            changes, survey.objects[child], undone @ survey.parent_inverse[child]
        )
    for holds in survey.holds.values():
        for constraint, target, _ in holds:
            if target == obj and constraint.type == "CHILD_OF":
                inverse = space.for_blender(undone @ np.array(constraint.inverse_matrix))
                changes.set(constraint, "inverse_matrix", inverse)
