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
from . import inversion, placing, space, tracks
from .links import Carrier, Links
from .plan import Plan
from .space import Array
from .stored import cframe_in, data_of
from .survey import NONE
from .transaction import Transaction


class Pivots:
    def __init__(
        self, changes: Transaction, plan: Plan, children: list[int], slots: dict[int, int]
    ) -> None:
        self._changes, self._plan, self._slots = changes, plan, slots
        self._layout, self._survey, self._forest = plan.layout, plan.survey, plan.forest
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

    def seat(self, carriers: dict[int, Carrier], links: Links) -> dict[int, Carrier]:
        """Put each pivot in its place and pose. Returns what their parts are to hang from."""
        survey, layout, forest = self._survey, self._layout, self._forest
        joints, bindings = forest.model.joints, self._plan.reading.bindings
        parents = [forest.parent[part] or 0 for part in self._motors]
        seats, turns = [], []
        for part, index in self._motors.items():
            joint = joints[index]
            has_pivot = bindings[index].pivot is not None
            turn = pose.motion(joint) if has_pivot else cframe_in(self._records[part].pose)
            seats.append(joint.c1 if part == joint.part0 else joint.c0)
            turns.append(turn.inverse() if part == joint.part0 else turn)
        frames = layout.units.matrices([layout.parts[parent].cframe for parent in parents])
        frames, poses = frames @ layout.units.matrices(seats), layout.units.matrices(turns)

        found = {}
        for (part, index), parent, frame, basis, world, turn in zip(
            self._motors.items(), parents, frames, poses, frames @ poses, turns, strict=True
        ):
            pivot, is_reversed = self.above[part], part == joints[index].part0
            node = survey.nodes.get(pivot, NONE)
            is_sound = bindings[index].pivot == node
            if (
                is_sound
                and survey.data[node].is_reversed == is_reversed
                and layout.part_above[node] == parent
            ):
                links.keep(node, carriers[parent])
                found[part] = Carrier(pivot, survey.world[node])
                continue
            self._point(part, is_reversed)
            if is_sound:
                # A rig that was scaled as a whole has keys in its own units.
                frame = frame @ space.scaling(space.scales(survey.frame[node]))
                world = frame @ np.array(pivot.matrix_basis)
            elif node != NONE and pivot.animation_data:
                unit = space.unit_of(survey.frame[node])
                frame, world = frame @ unit, world @ unit
                placing.set_basis(self._changes, pivot, space.inverse(unit) @ basis @ unit)
            elif node != NONE or turn != IDENTITY or pivot.animation_data:
                placing.set_basis(self._changes, pivot, basis)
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
        had_any = "PIVOT" in self._survey.roles
        for index, binding in enumerate(self._plan.reading.bindings if had_any else ()):
            if binding.origin != "RECORD" or index in seated:
                continue
            holder, record = self._layout.objects[binding.holder], self._plan.reading.record(index)
            if not (pivot := record.pivot):
                continue
            is_own = data_of(pivot).owner == holder
            if binding.holder not in mirrored or binding.holder in refused:
                staying.add(pivot)
            elif not pivot.animation_data:
                self._changes.data(holder)
                record.pivot = None
            elif is_own:
                parked.add(pivot)
        return staying, parked

    def _holder(self, joint: int) -> Object:
        return self._layout.objects[self._plan.reading.bindings[joint].holder]

    def _record(self, joint: int) -> Any:
        return data_of(self._holder(joint)).joints[self._slots[joint]]

    def _own_pivot(self, part: int) -> Any:
        """A part that was duplicated without its pivot still names the original's."""
        pivot = self._records[part].pivot
        is_borrowed = pivot is not None and data_of(pivot).owner != self._holder(self._motors[part])
        return self._changes.made(pivot.copy()) if is_borrowed else pivot

    def _point(self, part: int, is_reversed: bool) -> None:
        """Tie a pivot to its record, and turn it round if it is to move the other side."""
        pivot, index = self.above[part], self._motors[part]
        data, holder = data_of(pivot), self._holder(index)
        owner = data.owner
        if owner is None and is_reversed:
            self._changes.store(pivot, data, "is_reversed", True)
        elif owner is not None and data.is_reversed != is_reversed:
            inversion.invert(self._changes, pivot, tracks.claimed(self._changes, pivot))
        if owner != holder:
            self._changes.store(pivot, data, "owner", holder)
            self._changes.store(holder, self._records[part], "pivot", pivot, self._slots[index])

    def _hold_riders(self, pivot: int, world: Array) -> None:
        """Hold still whatever the user hung from a pivot that is about to move."""
        for node in self._riders.get(pivot, ()):
            inverse = space.for_blender(space.inverse(world) @ self._survey.frame[node])
            self._changes.set(self._survey.objects[node], "matrix_parent_inverse", inverse)

    @cached_property
    def _riders(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for node in np.flatnonzero(self._layout.part_at[:-1] == NONE).tolist():
            if self._survey.roles[node] == "NONE":
                found.setdefault(int(self._survey.parents[node]), []).append(node)
        return found
