"""The pass that gives each motor a pivot, at the joint and in the motor's pose."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ....core.assemblies import pose
from ....core.cframe import IDENTITY, CFrame
from ....core.model.classes import MOTORS
from ...actions import inversion
from ...data import matrix_math
from ...data.matrix_math import Array
from ...data.object_records import JointRecord
from ...data.stored import cframe_in, part_data, pivot_data
from ...objects.hierarchy import NONE, Hierarchy
from ..plan import Plan
from .parents import Move, Parent, is_under
from .wanted import NewHelper, PivotClaim, Planned


class Pivoting(NamedTuple):
    #: By the part that a motor moves: its pivot, and that as the part's parent.
    pivots: dict[int, Planned]
    parents: dict[int, Parent]
    claims: list[PivotClaim]
    bases: dict[Planned, Array]
    moves: list[Move]
    #: See `WantedHierarchy.inverses`.
    inverses: dict[Object, Array]


class _Motor(NamedTuple):
    """An active motor, seen from its parent part."""

    part: int
    parent: int
    record: JointRecord
    pivot: Planned
    #: The pivot's node, if it has one, and whether the reading took the motor's pose from it.
    node: int | None
    is_read: bool
    is_reversed: bool
    #: The joint in the parent's space, and the pivot's pose there.
    offset: CFrame
    pose: CFrame


def place_pivots(
    plan: Plan, children: list[int], slots: Mapping[int, int], branches: Mapping[int, Parent]
) -> Pivoting:
    """``branches`` has what stands for each parent part: itself, or its spacer."""
    hierarchy, part_index, forest = plan.hierarchy, plan.part_index, plan.forest
    motors = [
        _motor(plan, part, slots[joint])
        for part in children
        if forest.model.joints[joint := forest.joint_of(part)].class_name in MOTORS
    ]
    matrices = part_index.units.matrices
    frames = matrices([part_index.parts[motor.parent].cframe for motor in motors])
    frames = frames @ matrices([motor.offset for motor in motors])
    poses = matrices([motor.pose for motor in motors])

    pivoting, moved = Pivoting({}, {}, [], {}, [], {}), {}
    for motor, frame, basis, world in zip(motors, frames, poses, frames @ poses, strict=True):
        pivot, node, parent = motor.pivot, motor.node, branches[motor.parent]
        pivoting.pivots[motor.part] = pivot
        if node is not None and _is_in_place(plan, motor, node):
            pivoting.parents[motor.part] = Parent(pivot, hierarchy.world[node])
            if not is_under(hierarchy, node, parent):
                pivoting.moves.append(Move(pivot, parent, hierarchy.frame[node]))
            continue
        claim = _claim(motor)
        if node is not None:
            frame, world, new_basis = _refit(hierarchy, node, motor, claim, frame, basis)
            moved[node] = world
        else:
            source = _source_of(pivot)
            is_posed = motor.pose != IDENTITY or (source and source.animation_data)
            new_basis = basis if is_posed else None
        if new_basis is not None:
            pivoting.bases[pivot] = new_basis
        pivoting.claims.append(claim)
        pivoting.moves.append(Move(pivot, parent, frame))
        pivoting.parents[motor.part] = Parent(pivot, world, has_moved=True)
    return pivoting._replace(inverses=_held_still(plan, moved))


def _motor(plan: Plan, part: int, slot: int) -> _Motor:
    index = plan.forest.joint_of(part)
    joint, source = plan.forest.model.joints[index], plan.reading.joint_sources[index]
    holder = plan.part_index.objects[source.holder]
    record = part_data(holder).joints[slot]
    pivot: Planned | None = record.pivot
    # A part that was duplicated without its pivot still names the original's.
    if pivot is None or pivot_data(pivot).owner != holder:
        name = joint.label if joint.label and joint.name in ("", joint.class_name) else joint.name
        pivot = NewHelper(name, "PIVOT", original=record.pivot)
    node = plan.hierarchy.nodes.get(pivot)
    is_read, is_reversed = node is not None and node == source.pivot, part == joint.part0
    motion = cframe_in(record.pose) if source.pivot is None else pose.motion(joint)
    offset, motion = (joint.c1, motion.inverse()) if is_reversed else (joint.c0, motion)
    parent = plan.forest.parent_of(part)
    return _Motor(part, parent, record, pivot, node, is_read, is_reversed, offset, motion)


def _is_in_place(plan: Plan, motor: _Motor, node: int) -> bool:
    return (
        motor.is_read
        and plan.hierarchy.data[node].is_reversed == motor.is_reversed
        and plan.part_index.part_above[node] == motor.parent
    )


def _source_of(pivot: Planned) -> Object | None:
    """The object that has a pivot's data and keys for now."""
    return pivot.original if isinstance(pivot, NewHelper) else pivot


def _claim(motor: _Motor) -> PivotClaim:
    record = motor.record if isinstance(motor.pivot, NewHelper) else None
    if (source := _source_of(motor.pivot)) is None or pivot_data(source).owner is None:
        return PivotClaim(motor.pivot, record, motor.is_reversed, is_inverted=False)
    is_inverted = pivot_data(source).is_reversed != motor.is_reversed
    return PivotClaim(motor.pivot, record, starts_reversed=False, is_inverted=is_inverted)


def _refit(
    hierarchy: Hierarchy, node: int, motor: _Motor, claim: PivotClaim, frame: Array, basis: Array
) -> tuple[Array, Array, Array | None]:
    """The frame, the world matrix and any new basis of an existing pivot that has to move.

    A rig that was scaled as a whole has keys in its own units, so the frame keeps its scale.
    """
    pivot = hierarchy.objects[node]
    if motor.is_read:
        frame = frame @ matrix_math.scaling(matrix_math.scales(hierarchy.frame[node]))
        kept = (
            inversion.inverted_basis(pivot) if claim.is_inverted else np.array(pivot.matrix_basis)
        )
        return frame, frame @ kept, None
    if pivot.animation_data:
        unit = matrix_math.unit_of(hierarchy.frame[node])
        return frame @ unit, frame @ basis @ unit, matrix_math.inverse(unit) @ basis @ unit
    return frame, frame @ basis, basis


def _held_still(plan: Plan, worlds: Mapping[int, Array]) -> dict[Object, Array]:
    """Parent inverses that keep the user's objects in place, under pivots at these ``worlds``."""
    hierarchy = plan.hierarchy
    is_child = np.isin(hierarchy.parents, list(worlds)) & (plan.part_index.part_at[:-1] == NONE)
    return {
        hierarchy.objects[node]: matrix_math.inverse(worlds[hierarchy.parents[node]])
        @ hierarchy.frame[node]
        for node in np.flatnonzero(is_child).tolist()
        if hierarchy.roles[node] == "NONE"
    }
