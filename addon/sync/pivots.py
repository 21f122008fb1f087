"""The pivots of motors: which each one has, where it sits, and which are no longer needed."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.assemblies import pose
from ...core.cframe import IDENTITY
from ...core.model.classes import MOTORS
from ..actions import action_slots, inversion
from ..data import matrix_math
from ..data.matrix_math import Array
from ..data.object_records import JointRecord, PivotData
from ..data.stored import cframe_in, part_data, pivot_data
from ..data.transaction import Transaction
from ..objects import transforms
from ..objects.hierarchy import NONE
from .parenting import Carrier, Parenting
from .plan import Plan


class Pivots:
    def __init__(
        self, changes: Transaction, plan: Plan, children: list[int], slots: dict[int, int]
    ) -> None:
        self._changes, self._plan, self._slots = changes, plan, slots
        self._part_index, self._hierarchy, self._forest = (
            plan.part_index,
            plan.hierarchy,
            plan.forest,
        )
        joints = ((part, self._forest.joint[part] or 0) for part in children)
        self._motors = {
            part: at for part, at in joints if self._forest.model.joints[at].class_name in MOTORS
        }
        self._records = {part: self._record(index) for part, index in self._motors.items()}
        #: The pivot above each part that a motor moves. None where one is still to be made.
        self.above: dict[int, Any] = {part: self._own_pivot(part) for part in self._motors}

    def name_for(self, part: int) -> str:
        joint = self._forest.model.joints[self._motors[part]]
        return str(joint.label if joint.name in ("", joint.class_name) else joint.name)

    def seat(self, carriers: dict[int, Carrier], links: Parenting) -> dict[int, Carrier]:
        """Put each pivot in its place and pose. Returns what their parts are to hang from."""
        hierarchy, part_index, forest = self._hierarchy, self._part_index, self._forest
        joints, joint_sources = forest.model.joints, self._plan.reading.joint_sources
        parents = [forest.parent[part] or 0 for part in self._motors]
        seats, turns = [], []
        for part, index in self._motors.items():
            joint = joints[index]
            has_pivot = joint_sources[index].pivot is not None
            turn = pose.motion(joint) if has_pivot else cframe_in(self._records[part].pose)
            seats.append(joint.c1 if part == joint.part0 else joint.c0)
            turns.append(turn.inverse() if part == joint.part0 else turn)
        frames = part_index.units.matrices([part_index.parts[parent].cframe for parent in parents])
        frames, poses = frames @ part_index.units.matrices(seats), part_index.units.matrices(turns)

        found = {}
        for (part, index), parent, frame, basis, world, turn in zip(
            self._motors.items(), parents, frames, poses, frames @ poses, turns, strict=True
        ):
            pivot, is_reversed = self.above[part], part == joints[index].part0
            node = hierarchy.nodes.get(pivot, NONE)
            is_sound = joint_sources[index].pivot == node
            if (
                is_sound
                and hierarchy.data[node].is_reversed == is_reversed
                and part_index.part_above[node] == parent
            ):
                links.keep(node, carriers[parent])
                found[part] = Carrier(pivot, hierarchy.world[node])
                continue
            self._point(part, is_reversed)
            if is_sound:
                # A rig that was scaled as a whole has keys in its own units.
                frame = frame @ matrix_math.scaling(matrix_math.scales(hierarchy.frame[node]))
                world = frame @ np.array(pivot.matrix_basis)
            elif node != NONE and pivot.animation_data:
                unit = matrix_math.unit_of(hierarchy.frame[node])
                frame, world = frame @ unit, world @ unit
                transforms.set_basis(self._changes, pivot, matrix_math.inverse(unit) @ basis @ unit)
            elif node != NONE or turn != IDENTITY or pivot.animation_data:
                transforms.set_basis(self._changes, pivot, basis)
            links.add(pivot, carriers[parent], frame)
            found[part] = Carrier(pivot, world, has_moved=True)
            if node != NONE:
                self._hold_riders(node, world)
        return found

    def sort_out(
        self, mirrored: Collection[int], refused: Collection[int]
    ) -> tuple[set[Object], set[Object]]:
        """The pivots that stay in the scene, and those that wait outside it with their keys."""
        staying, parked, seated = set(self.above.values()), set(), set(self._motors.values())
        had_any = "PIVOT" in self._hierarchy.roles
        for index, joint_source in enumerate(self._plan.reading.joint_sources if had_any else ()):
            if joint_source.origin != "RECORD" or index in seated:
                continue
            holder, record = (
                self._part_index.objects[joint_source.holder],
                self._plan.reading.record_of(index),
            )
            if not (pivot := record.pivot):
                continue
            is_own = pivot_data(pivot).owner == holder
            if joint_source.holder not in mirrored or joint_source.holder in refused:
                staying.add(pivot)
            elif not pivot.animation_data:
                self._changes.writable(part_data(holder))
                record.pivot = None
            elif is_own:
                parked.add(pivot)
        return staying, parked

    def _holder(self, joint: int) -> Object:
        return self._part_index.objects[self._plan.reading.joint_sources[joint].holder]

    def _record(self, joint: int) -> Any:
        return part_data(self._holder(joint)).joints[self._slots[joint]]

    def _own_pivot(self, part: int) -> Any:
        """A part that was duplicated without its pivot still names the original's."""
        pivot = self._records[part].pivot
        is_borrowed = pivot is not None and pivot_data(pivot).owner != self._holder(
            self._motors[part]
        )
        return self._changes.made(pivot.copy()) if is_borrowed else pivot

    def _point(self, part: int, is_reversed: bool) -> None:
        """Tie a pivot to its record, and turn it round if it is to move the other side."""
        pivot, index = self.above[part], self._motors[part]
        data, holder = pivot_data(pivot), self._holder(index)
        owner = data.owner
        if owner is None and is_reversed:
            self._changes.store(data, PivotData.is_reversed, True)
        elif owner is not None and data.is_reversed != is_reversed:
            inversion.invert(self._changes, pivot, action_slots.claimed(self._changes, pivot))
        if owner != holder:
            self._changes.store(data, PivotData.owner, holder)
            self._changes.store(self._records[part], JointRecord.pivot, pivot)

    def _hold_riders(self, pivot: int, world: Array) -> None:
        """Hold still whatever the user hung from a pivot that is about to move."""
        for node in self._riders.get(pivot, ()):
            inverse = matrix_math.for_blender(
                matrix_math.inverse(world) @ self._hierarchy.frame[node]
            )
            self._changes.set(self._hierarchy.objects[node], "matrix_parent_inverse", inverse)

    @cached_property
    def _riders(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for node in np.flatnonzero(self._part_index.part_at[:-1] == NONE).tolist():
            if self._hierarchy.roles[node] == "NONE":
                found.setdefault(int(self._hierarchy.parents[node]), []).append(node)
        return found
