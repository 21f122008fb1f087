"""Restore: the parents and constraints from before the first Sync, with nothing moved."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ..data import matrix_math, progress
from ..data.fields import unset
from ..data.matrix_math import EYE, Array
from ..data.object_records import PartData
from ..data.stored import is_editable, part_data, rigid_body_constraint_data
from ..data.transaction import Transaction, transaction
from ..objects import transforms
from ..objects.hierarchy import NONE, Hierarchy
from ..read.joint_source import REPLACEABLE
from ..read.reading import Reading, read
from . import store_growth, store_joints, store_parts
from .plan import Plan
from .reparenting.retirement import retire
from .reparenting.write import write_retirement


def restore(scene: Scene, only: Collection[Object] | None = None) -> int:
    """Unsync every part, or all that are jointed to one of ``only``. Returns their count."""
    with transaction() as changes:
        reading = read(scene)
        part_index, hierarchy = reading.part_index, reading.part_index.hierarchy
        parts = [
            part
            for part in _reach(reading, only)
            if part_data(part_index.objects[part]).is_synced
            and is_editable(part_index.objects[part])
        ]
        store_growth.settle(changes, reading)
        others = set(range(len(part_index.nodes))) - set(parts)
        store_joints.update(changes, Plan(reading), synced=(), refused=others)
        store_joints.drop_stale(changes, reading, others)

        nodes = [part_index.nodes[part] for part in parts]
        for part, node in zip(parts, nodes, strict=True):
            # A parent that the user gave it since is newer than the stored one.
            if not part_index.is_parented_by_sync[part] and part_index.part_above[node] != NONE:
                store_parts.note_original_parent(changes, part_index, part)
        progress.report(0.4)
        parked = set()
        for node in nodes:
            changes.parent(hierarchy.objects[node], None)
            parked |= _release_records(changes, hierarchy.objects[node])
        for node in nodes:
            _restore_parent(changes, hierarchy, node)

        objects = {part_index.objects[part] for part in parts}
        _release_rigid_bodies(changes, hierarchy, objects)

        restored = set(parts)
        helpers = [
            node
            for node, role in enumerate(hierarchy.roles)
            if role != "NONE" and part_index.part_above[node] in restored
        ]
        write_retirement(changes, retire(part_index, helpers, parked, objects, hierarchy.world))
        _hold_still(
            changes, Hierarchy(scene, hierarchy.objects[: hierarchy.member_count]), hierarchy, nodes
        )
    return len(parts)


def _reach(reading: Reading, only: Collection[Object] | None) -> list[int]:
    part_of = reading.part_index.part_of
    if only is None:
        return list(part_of.values())
    return reading.forest.connected(part_of[obj] for obj in only if obj in part_of)


def _release_records(changes: Transaction, obj: Object) -> set[Object]:
    """Remove what Sync made of native joints. Returns the pivots that have keys to keep."""
    data = changes.writable(part_data(obj))
    for entry in data.muted:
        constraint: Any = obj.constraints.get(entry.name)
        if constraint and entry.target and entry.target.users_collection:
            changes.set(constraint, "target", constraint.target or entry.target)
            changes.set(constraint, "subtarget", constraint.subtarget or entry.bone)
            changes.set(constraint, "enabled", True)
    data.muted.clear()
    parked = set()
    for slot, record in reversed(list(enumerate(data.joints))):
        if record.made_from in REPLACEABLE:
            data.joints.remove(slot)
        elif record.pivot and record.pivot.animation_data:
            parked.add(record.pivot)
        elif record.pivot:
            record.pivot = None
    return parked


def _release_rigid_bodies(
    changes: Transaction, hierarchy: Hierarchy, restored: set[Object]
) -> None:
    for obj, data in zip(hierarchy.objects, hierarchy.data, strict=True):
        constraint = obj.rigid_body_constraint if data.is_replaced else None
        if constraint and {constraint.object1, constraint.object2} & restored:
            if data.is_muted:
                changes.set(constraint, "enabled", True)
            changes.writable(rigid_body_constraint_data(obj)).is_replaced = data.is_muted = False


def _restore_parent(changes: Transaction, hierarchy: Hierarchy, node: int) -> None:
    obj = hierarchy.objects[node]
    data = changes.writable(part_data(obj))
    original = data.home
    if original and (hierarchy.is_member(original) or original.users_collection):
        changes.parent(obj, original)
        changes.set(obj, "parent_type", data.home_type)
        changes.set(obj, "parent_bone", data.home_bone)
        changes.set(obj, "matrix_parent_inverse", np.reshape(data.home_inverse, (4, 4)).tolist())
    unset(data, PartData.home, PartData.home_type, PartData.home_bone, PartData.home_inverse)
    unset(data, PartData.link, PartData.is_synced, PartData.carried_scale, PartData.last_transform)


def _hold_still(changes: Transaction, now: Hierarchy, before: Hierarchy, nodes: list[int]) -> None:
    """Make each part stand where it stood, now that it has another parent."""

    def stood(node: int) -> Array:
        old = before.nodes.get(now.objects[node])
        world: Array = now.world[node] if old is None else before.world[old]
        return world

    for old in nodes:
        obj = before.objects[old]
        node = now.nodes[obj]
        parent = int(now.parents[node])
        carrier = EYE
        if parent != NONE:
            carrier = stood(parent) if obj.parent_type == "OBJECT" else now.parent_frame(node)
        frame = carrier @ now.parent_inverse[node] if parent != NONE else EYE
        pulled = EYE
        holds = now.holds.get(node, [])
        for constraint, target, bone in holds:
            if constraint.type == "CHILD_OF":
                target_world = stood(now.nodes[target]) @ now.bone_matrix(
                    target, bone, at_rest=False
                )
                pulled = target_world @ np.array(constraint.inverse_matrix) @ pulled
        if any(hold.constraint.type != "CHILD_OF" for hold in holds):
            continue
        wanted = before.frame[old]
        if matrix_math.same(wanted @ before.basis[old], pulled @ frame @ before.basis[old]):
            continue
        basis = matrix_math.inverse(pulled @ frame) @ wanted @ before.basis[old]
        if node not in now.motions and matrix_math.same_axes(basis, before.basis[old]):
            changes.set(obj, "location", basis[:3, 3] - obj.delta_location)
            continue
        can_take_it = node not in now.motions and not matrix_math.is_sheared(basis[None])[0]
        if can_take_it or (parent == NONE and not holds):
            transforms.set_basis(changes, obj, basis)
        elif parent != NONE:
            inverse = matrix_math.inverse(pulled @ carrier) @ wanted
            transforms.set_parent_inverse(changes, obj, inverse)
        else:
            first = holds[0].constraint
            inverse = np.array(first.inverse_matrix) @ matrix_math.inverse(pulled) @ wanted
            changes.set(first, "inverse_matrix", matrix_math.for_blender(inverse))
