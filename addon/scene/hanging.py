"""Hanging each part from its tree parent, moving nothing.

    part > [spacer] > [pivot] > child

Each object keeps its own location, rotation and scale. Its parent inverse is worked out from where
everything stood before, so errors do not add up, and keys mean what they meant.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ...core import pose
from ...core.cframe import IDENTITY
from ...core.classes import MOTORS
from . import empties, inversion, meshes, placing, space, tracks
from .plan import Plan
from .space import EYE, Array
from .stored import cframe_in, data_of, is_editable
from .survey import NONE, is_disturbed
from .transaction import Transaction

#: Studs. Past this, a large location and a large parent inverse cancel too roughly in float32.
_FAR = 128


class _Carrier(NamedTuple):
    """Something that children hang from, and where it will be."""

    obj: Object
    world: Array
    #: What hangs from it already needs a new parent inverse.
    has_moved: bool = False


class Hanger:
    def __init__(
        self, changes: Transaction, plan: Plan, parts: list[int], slots: dict[int, int]
    ) -> None:
        self.changes, self.plan, self.parts, self.slots = changes, plan, parts, slots
        self.layout, self.survey, self.forest = plan.layout, plan.survey, plan.forest
        self.parents: list[int] = self.survey.parents.tolist()
        self.children = [
            part for part in parts if self.forest.parent[part] is not None and part not in plan.kept
        ]
        #: Where each node's basis starts from. Sizing a mesh changes `world`, but not this.
        self.frame, self.world = self.survey.frame, self.survey.world.copy()
        self.basis = self.survey.basis.copy()
        #: Object, new parent, the parent's world matrix, the object's frame.
        self.links: list[tuple[Object, Object, Array, Array]] = []
        is_far = (
            abs(self.basis[:, :3, 3]).max(axis=1, initial=0)
            > _FAR / self.layout.units.studs_per_unit
        )
        self.far = set(np.flatnonzero(is_far & (self.layout.part_at[:-1] != NONE)).tolist())
        self.in_use: set[Object] = set()
        self._homes: dict[Object, Any] | None = None

    def build(self) -> None:
        holders = list(dict.fromkeys(self.forest.parent[part] or 0 for part in self.children))
        resized = self._size_meshes(holders)
        spacers, pivots = self._empties(holders)
        carriers = self._carriers(holders, spacers, resized)
        seats = self._seats(carriers, pivots)
        objects, nodes = self.layout.objects, self.layout.nodes
        for part in self.children:
            carrier = seats.get(part) or carriers[self.forest.parent[part] or 0]
            self._hang(objects[part], nodes[part], carrier, self.frame[nodes[part]])
        self._write_links(self._free_roots())

    def sweep(self, refused: Collection[int]) -> None:
        """Retire the Empties that nothing needs any more."""
        survey, layout = self.survey, self.layout
        mirrored = set(self.parts)
        parked = set()
        for index, binding in enumerate(self.plan.reading.bindings):
            if binding.origin != "RECORD" or not (pivot := self._record(index, binding.slot).pivot):
                continue
            if binding.holder not in mirrored or binding.holder in refused:
                self.in_use.add(pivot)
            elif pivot not in self.in_use or not self._owns(binding.holder, pivot):
                if self._owns(binding.holder, pivot) and pivot.animation_data:
                    parked.add(pivot)
                elif not pivot.animation_data:
                    self.changes.data(layout.objects[binding.holder])
                    self._record(index, binding.slot).pivot = None
        for part, node in enumerate(layout.nodes):
            if part not in mirrored or part in self.plan.kept:
                while (node := self.parents[node]) != NONE and survey.roles[node] != "NONE":
                    self.in_use.add(survey.objects[node])
        idle = [
            node
            for node, role in enumerate(survey.roles)
            if role != "NONE" and (obj := survey.objects[node]) not in self.in_use
            and is_editable(obj) and (node < survey.member_count or not survey.is_alive(node))
        ]  # fmt: skip
        empties.retire(self.changes, layout, idle, parked)

    def _record(self, joint: int, slot: int | None = None) -> Any:
        holder = self.layout.objects[self.plan.reading.bindings[joint].holder]
        return data_of(holder).joints[self.slots[joint] if slot is None else slot]

    def _owns(self, part: int, pivot: Object) -> bool:
        """False where a part was duplicated without its pivot, and still names the original's."""
        return bool(data_of(pivot).owner == self.layout.objects[part])

    def _size_meshes(self, holders: list[int]) -> set[int]:
        """Move the uneven scale of our own shapes into their meshes, so they need no spacer."""
        survey, layout = self.survey, self.layout
        even = space.is_even(self.world[[layout.nodes[part] for part in holders]]).tolist()
        uneven = [part for part, is_even in zip(holders, even, strict=True) if not is_even]
        stock = [part for part in uneven if meshes.can_take_scale(layout.objects[part])]
        if not stock:
            return set()
        hung = {layout.nodes[part] for part in self.children}
        burdened = {
            parent
            for node, parent in enumerate(self.parents)
            if node not in hung and survey.roles[node] == "NONE"
        }
        burdened |= {survey.nodes[hold.target] for holds in survey.holds.values() for hold in holds}
        stock = [part for part in stock if layout.nodes[part] not in burdened]
        for part in stock:
            node = layout.nodes[part]
            undone = space.scaling(1 / np.array(layout.objects[part].scale))
            self.world[node] = self.world[node] @ undone
            self.basis[node] = self.basis[node] @ undone
        meshes.take_scale(self.changes, [layout.objects[part] for part in stock])
        return set(stock)

    def _empties(self, holders: list[int]) -> tuple[dict[int, Object], dict[int, Object]]:
        """The spacer of each part that needs one, and the pivot of each part that a motor moves."""
        survey, layout = self.survey, self.layout
        present = {
            self.parents[node]: survey.objects[node]
            for node, role in enumerate(survey.roles)
            if role == "SPACER"
        }
        even = space.is_even(self.world[[layout.nodes[part] for part in holders]]).tolist()
        spacers: dict[int, Any] = {
            part: present.get(layout.nodes[part])
            for part, is_even in zip(holders, even, strict=True)
            if not is_even
        }
        pivots: dict[int, Any] = {}
        wanted = [
            (spacers, part, f"{layout.objects[part].name} spacer", "SPACER")
            for part, spacer in spacers.items()
            if spacer is None
        ]
        for part in self.children:
            index = self.forest.joint[part] or 0
            joint = self.forest.model.joints[index]
            if joint.class_name in MOTORS:
                pivots[part] = pivot = self._record(index).pivot
                if pivot is None:
                    name = joint.name if joint.name not in ("", joint.class_name) else ""
                    wanted.append((pivots, part, name or f"{joint.label}", "PIVOT"))
                elif not self._owns(joint.part1 or 0, pivot):
                    pivots[part] = self.changes.made(pivot.copy())
        made = empties.make(self.changes, [(name, role) for _, _, name, role in wanted])
        for (found, part, _, _), empty in zip(wanted, made, strict=True):
            found[part] = empty

        for found in (spacers, pivots):
            for part, empty in found.items():
                self.in_use.add(empty)
                if not survey.is_member(empty):
                    self._bring_in(empty, layout.objects[part])
        return spacers, pivots

    def _bring_in(self, empty: Object, beside: Object) -> None:
        if self._homes is None:
            self._homes = empties.homes(self.survey.scene)
        if empty not in self._homes:
            self.changes.link(empty, self._homes.get(beside, self.survey.scene.collection))

    def _carriers(
        self, holders: list[int], spacers: dict[int, Object], resized: set[int]
    ) -> dict[int, _Carrier]:
        survey, layout = self.survey, self.layout
        nodes = [layout.nodes[part] for part in holders]
        with np.errstate(all="ignore"):
            factors = 1 / space.scales(self.world[nodes])
        worlds = self.world[nodes] @ space.scaling(factors)
        is_even = space.is_even(survey.world).tolist() if spacers else []
        carriers = {}
        for part, node, factor, world in zip(holders, nodes, factors.tolist(), worlds, strict=True):
            obj, spacer = layout.objects[part], spacers.get(part)
            if survey.data[node].carried_scale[:] != obj.scale[:]:
                self.changes.data(obj).carried_scale = obj.scale
            old = survey.nodes.get(spacer)  # type: ignore[arg-type]
            if spacer is None:
                carriers[part] = _Carrier(obj, self.world[node], part in resized)
            elif old is not None and is_even[old] and survey.data[old].link == obj:
                carriers[part] = _Carrier(spacer, survey.world[old])
            else:
                if old is None:
                    spacer.scale = factor
                else:
                    placing.set_basis(self.changes, spacer, space.scaling(factor))
                self.links.append((spacer, obj, EYE, EYE))
                carriers[part] = _Carrier(spacer, world, has_moved=True)
        return carriers

    def _seats(
        self, carriers: dict[int, _Carrier], pivots: dict[int, Object]
    ) -> dict[int, _Carrier]:
        """Put each pivot in its place and pose."""
        survey, layout, forest = self.survey, self.layout, self.forest
        rests, turns = [], []
        for part in pivots:
            index = forest.joint[part] or 0
            joint, turn = forest.model.joints[index], cframe_in(self._record(index).pose)
            is_reversed = part == joint.part0
            rests.append(
                layout.parts[forest.parent[part] or 0].cframe
                @ (joint.c1 if is_reversed else joint.c0)
            )
            if self.plan.reading.bindings[index].pivot is not None:
                turn = pose.motion(joint)
            turns.append(turn.inverse() if is_reversed else turn)
        frames, poses = layout.units.matrices(rests), layout.units.matrices(turns)
        worlds = frames @ poses

        seats = {}
        for (part, pivot), frame, basis, world in zip(
            pivots.items(), frames, poses, worlds, strict=True
        ):
            index = forest.joint[part] or 0
            carrier = carriers[forest.parent[part] or 0]
            holder = layout.objects[forest.model.joints[index].part1 or 0]
            is_reversed = holder != layout.objects[part]
            node, data = survey.nodes.get(pivot, NONE), data_of(pivot)
            is_sound = self.plan.reading.bindings[index].pivot == node and not is_disturbed(
                survey, node
            )
            if (
                is_sound
                and data.is_reversed == is_reversed
                and layout.part_above[node] == forest.parent[part]
            ):
                self._hang(pivot, node, carrier, self.frame[node])
                seats[part] = _Carrier(pivot, self.world[node])
                continue

            if data.owner is None:
                data.is_reversed = is_reversed
            elif data.is_reversed != is_reversed:
                inversion.invert(self.changes, pivot, tracks.claimed(self.changes, pivot))
            if data.owner != holder:
                self.changes.data(pivot).owner = holder
                self.changes.data(holder)
                self._record(index).pivot = pivot
            if is_sound:
                # A rig that was scaled as a whole has keys in its own units.
                frame = frame @ space.scaling(abs(space.scales(self.frame[node])))
                world = frame @ np.array(pivot.matrix_basis)
            elif pivot.animation_data or node != NONE or turns[len(seats)] != IDENTITY:
                placing.set_basis(self.changes, pivot, basis)
            self.links.append((pivot, carrier.obj, carrier.world, frame))
            seats[part] = _Carrier(pivot, world, has_moved=True)
            if node != NONE:
                self._keep_riders(node, world)
        return seats

    def _keep_riders(self, pivot: int, world: Array) -> None:
        """Hold still whatever the user hung from a pivot that is about to move."""
        for node in self._riders().get(pivot, ()):
            inverse = space.for_blender(space.inverse(world) @ self.frame[node])
            self.changes.set(self.survey.objects[node], "matrix_parent_inverse", inverse)

    def _riders(self) -> dict[int, list[int]]:
        if not hasattr(self, "_known_riders"):
            self._known_riders: dict[int, list[int]] = {}
            for node in np.flatnonzero(self.layout.part_at[:-1] == NONE).tolist():
                if self.survey.roles[node] == "NONE":
                    self._known_riders.setdefault(self.parents[node], []).append(node)
        return self._known_riders

    def _hang(self, obj: Object, node: int, carrier: _Carrier, frame: Array) -> None:
        parent = self.parents[node]
        is_hung = parent != NONE and self.survey.data[node].link == obj.parent == carrier.obj
        if carrier.has_moved or not is_hung or node in self.survey.holds:
            if node in self.far and node not in self.survey.motions and not obj.constraints:
                frame = self._drawn_near(obj, node, carrier.world, frame)
            self.links.append((obj, carrier.obj, carrier.world, frame))

    def _drawn_near(self, obj: Any, node: int, carrier: Array, frame: Array) -> Array:
        """Measure a part's location from its carrier, and return the frame that goes with that."""
        before = np.array(obj.location)
        origin = (space.inverse(frame) @ carrier)[:3, 3]
        self.changes.set(obj, "location", before - origin)
        shifted = frame.copy()
        shifted[:3, 3] += frame[:3, :3] @ (before - obj.location)
        return shifted

    def _free_roots(self) -> list[int]:
        roots = [p for p in self.parts if self.forest.parent[p] is None and p not in self.plan.kept]
        for part in roots:
            if self.survey.data[self.layout.nodes[part]].link is not None:
                self.changes.data(self.layout.objects[part]).link = None
        return [part for part in roots if part in self.plan.changed]

    def _write_links(self, roots: list[int]) -> None:
        changes, survey = self.changes, self.survey
        taken: dict[int, tuple[Any, ...]] = {}
        for part in roots:
            if (top := self.plan.outer.get(part)) is not None:
                old: Any = survey.objects[top]
                taken[part] = (old.parent, old.parent_type, old.parent_bone, old.parent_vertices[:])
        # Blender ignores a parent that would make a cycle, so all the old links go first.
        for obj in [*(link[0] for link in self.links), *(self.layout.objects[p] for p in roots)]:
            if obj.parent is not None:
                changes.parent(obj, None)

        for part in roots:
            obj, node = self.layout.objects[part], self.layout.nodes[part]
            if part in taken:
                top = self.plan.outer[part]
                carrier = survey.parent_frame(top)
                changes.parent(obj, taken[part][0])
                obj.parent_type, obj.parent_bone, obj.parent_vertices = taken[part][1:]
                obj.matrix_parent_inverse = space.for_blender(
                    space.inverse(carrier) @ self.frame[node]
                )
            elif not space.same(self.frame[node] @ self.basis[node], self.basis[node]):
                placing.set_basis(changes, obj, self.frame[node] @ self.basis[node])

        if self.links:
            objects, parents, carriers, frames = zip(*self.links, strict=True)
            inverses = space.for_blender(space.inverse(np.array(carriers)) @ np.array(frames))
            # Blender walks up from each new parent, so this is fastest from the leaves.
            for obj, parent, inverse in reversed(
                list(zip(objects, parents, inverses, strict=True))
            ):
                placing.hang(changes, obj, parent, inverse)
