"""What Sync will do to each part, and which assemblies it must leave alone. Changes nothing."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.model.classes import MOTORS
from ..actions import bone_drivers, inversion
from ..data import matrix_math
from ..data.stored import armature_data, object_data
from ..objects import motion_sources
from ..objects.hierarchy import NONE, nearest_above
from ..read.joint_source import REPLACEABLE
from ..read.reading import Reading

#: Blender overflows its stack on parenting some ten thousand levels deep.
MAX_DEPTH = 4_000


class Refusal(NamedTuple):
    """Why an assembly stays as it is."""

    part: int
    cause: str
    #: Convert Motion would let it sync.
    is_convertible: bool = False


class Plan:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.part_index = part_index = reading.part_index
        self.hierarchy = part_index.hierarchy
        self.forest = forest = reading.forest
        self.count = len(part_index.nodes)
        #: The parts that have any joint, or once had.
        self.parts = [
            part
            for part in forest.order
            if part < self.count
            and (
                part in forest.joints_at
                or part_index.hierarchy.data[part_index.nodes[part]].is_synced
            )
        ]
        #: Parts that go on hanging from the parent that the user gave them.
        self.kept = set(self._kept())

    @cached_property
    def outer(self) -> dict[int, int]:
        """For each root that is to have a parent, the node whose parent it takes over."""
        hierarchy, part_index = self.hierarchy, self.part_index
        alive = np.array([hierarchy.is_alive(node) for node in range(len(hierarchy.objects))], bool)
        ours = (part_index.part_at[:-1] != NONE) | (np.array(hierarchy.roles, str) != "NONE")
        ours[
            [
                at
                for at, obj in enumerate(hierarchy.objects)
                if obj.pose and armature_data(obj).is_built
            ]
        ] = True
        has_part_above = np.array(part_index.part_above, int) != NONE
        outside = np.append(~ours & alive & ~has_part_above, False)
        entries = outside[hierarchy.parents]
        tops = nearest_above(hierarchy.parents, entries)
        tops[entries] = np.flatnonzero(entries)
        found: dict[int, int] = {}
        for part in self.parts if entries.any() else ():  # Roots come first, so their line wins.
            root, top = self.forest.root[part], int(tops[part_index.nodes[part]])
            if top != NONE and root not in self.kept:
                found.setdefault(root, top)
        return found

    @cached_property
    def changed(self) -> set[int]:
        """The parts that do not yet hang as the forest says."""
        part_index, forest, parents = self.part_index, self.forest, self.hierarchy.parents.tolist()
        roles = self.hierarchy.roles
        found = set()
        for part in self.parts:
            node, parent, joint = part_index.nodes[part], forest.parent[part], forest.joint[part]
            if part in self.kept:
                continue
            if parent is None or joint is None:
                top = self.outer.get(part)
                fits = parents[node] == (NONE if top is None else parents[top])
                fits &= not any(map(part_index.part_of.__contains__, self._targets(node)))
            else:
                joint_source = self.reading.joint_sources[joint]
                fits = part_index.is_hung[part] and part_index.part_above[node] == parent
                if joint_source.joint.class_name in MOTORS:
                    fits &= parents[node] == joint_source.pivot
                else:
                    fits = fits and roles[parents[node]] != "PIVOT"
            if not fits:
                found.add(part)
        return found

    @cached_property
    def refusals(self) -> dict[int, Refusal]:
        """By root, the assemblies that Sync leaves alone."""
        root = self.forest.root
        touched = {root[part] for part in self.changed}
        found: dict[int, Refusal] = {}
        for refusal in self._refusals() if touched else ():
            if root[refusal.part] in touched:
                found.setdefault(root[refusal.part], refusal)
        return {key: found[cause] for key, cause in self.with_neighbours(found).items()}

    def _kept(self) -> Iterator[int]:
        forest = self.forest
        candidates = {}
        for index, joint_source in enumerate(self.reading.joint_sources):
            part = joint_source.holder
            is_carried = joint_source.origin == "EMPTY" or (
                joint_source.origin == "BONE" and joint_source.via
            )
            if is_carried and forest.joint[part] == index:
                yield part
            elif joint_source.origin in ("PARENT", "EMPTY") and forest.reason[index] is not None:
                if forest.root[part] == part and joint_source.joint.part0 is not None:
                    candidates[part] = forest.root[joint_source.joint.part0]
        # A root cannot keep a parent that is going to hang, by any route, from that root.
        reaches: dict[int, int] = {}
        for start in candidates:
            part = start
            while part in candidates and part not in reaches:
                reaches[part] = start
                part = candidates[part]
            if reaches.get(part) == start:
                reaches[part] = NONE
        yield from (part for part in candidates if reaches[part] != NONE)

    def _targets(self, node: int) -> list[object]:
        return [hold.target for hold in self.hierarchy.holds.get(node, ()) if not hold.bone]

    def _name(self, node: int) -> str:
        return self.hierarchy.objects[node].name

    def _refusals(self) -> Iterator[Refusal]:
        part_index, hierarchy = self.part_index, self.hierarchy
        sound = matrix_math.is_sound(hierarchy.world[part_index.nodes]).tolist()
        for part in self.parts:
            if part in part_index.linked:
                yield Refusal(part, f"{part_index.objects[part].name} is linked from another file")
            if part_index.objects[part].instance_type in ("VERTS", "FACES"):
                name = part_index.objects[part].name
                if any(child in self.changed for child in self.forest.children.get(part, ())):
                    yield Refusal(part, f"{name} would show copies of whatever hung from it")
            if not sound[part]:
                name = part_index.objects[part].name
                yield Refusal(part, f"{name} has a zero scale, or a transform that is not a number")
        yield from self._too_deep()
        yield from self._instancers()
        for part, other in self._strangers():
            name = part_index.objects[part].name
            yield Refusal(part, f"{name} is jointed to {other.name}, which is in another scene")
        for joint_source in self.reading.joint_sources:
            node = part_index.nodes[joint_source.holder]
            if joint_source.origin == "BONE" and not (
                joint_source.via and joint_source.holder in self.kept
            ):
                yield Refusal(joint_source.holder, f"an armature moves {self._name(node)}", True)
            elif joint_source.origin == "CONSTRAINT" and (
                hierarchy.motions.get(node) in ("constraints", "simulation")
                or (
                    node in hierarchy.motions
                    and hierarchy.holds[node][-1].constraint.type != "CHILD_OF"
                )
            ):
                cause = (
                    f"{self._name(node)} has {hierarchy.motions[node]} on top of {joint_source.via}"
                )
                yield Refusal(joint_source.holder, cause, True)
        if hierarchy.motions:
            yield from self._altered_motion()
        freed = [p for p in self.changed if self.forest.parent[p] is None and p not in self.outer]
        sheared = matrix_math.is_sheared(
            hierarchy.world[[part_index.nodes[part] for part in freed]]
        )
        for part in np.array(freed, int)[sheared].tolist():
            name = part_index.objects[part].name
            yield Refusal(part, f"{name} is sheared by its parent's scale; apply that scale first")

    def _instancers(self) -> Iterator[Refusal]:
        """Hanging a part from one of these, or taking it off, would change what they show."""
        part_index = self.part_index
        parents = {self.forest.parent[part] for part in self.parts}
        parents.update(part_index.part_above[part_index.nodes[part]] for part in self.parts)
        for part in self.parts:
            if part in parents and (obj := part_index.objects[part]).instance_type != "NONE":
                yield Refusal(part, f"{obj.name} makes instances of whatever hangs from it")

    def _strangers(self) -> Iterator[tuple[int, Any]]:
        """Parts whose joint leads to a part that only another scene has."""
        hierarchy = self.hierarchy
        for part in self.parts if len(bpy.data.scenes) > 1 else ():
            data = hierarchy.data[self.part_index.nodes[part]]
            above = data.link
            while above and object_data(above).role != "NONE":
                above = object_data(above).link
            for other in (above, *(record.part0 for record in data.joints if not record.is_link)):
                if other and not hierarchy.is_member(other) and other.users_scene:
                    yield part, other

    def _too_deep(self) -> Iterator[Refusal]:
        if 3 * len(self.parts) <= MAX_DEPTH:
            return
        forest, part_index = self.forest, self.part_index
        even = matrix_math.is_even(self.hierarchy.world[part_index.nodes]).tolist()
        depths = {}
        for part in self.parts:
            parent, joint = forest.parent[part], forest.joint[part]
            depths[part] = 1
            if parent is not None and joint is not None:
                is_motor = forest.model.joints[joint].class_name in MOTORS
                depths[part] += depths[parent] + is_motor + (not even[parent])
            if depths[part] > MAX_DEPTH:
                yield Refusal(part, f"it would be more than {MAX_DEPTH:,} objects deep")

    def _altered_motion(self) -> Iterator[Refusal]:
        """Compare, for each part, the nearest thing that moves it now and afterwards."""
        part_index, hierarchy, forest = self.part_index, self.hierarchy, self.forest
        moves = np.zeros(len(hierarchy.objects), bool)
        moves[list(hierarchy.motions)] = True
        pivots = np.array(hierarchy.roles) == "PIVOT"
        posed = {
            forest.root[part_index.part_above[node]] for node in np.flatnonzero(moves & pivots)
        }
        moves &= ~pivots
        # A built bone adds no motion to that of the part which it moves.
        welded = (
            part_index.nodes[b.holder]
            for b in self.reading.joint_sources
            if b.origin in REPLACEABLE
        )
        moves[[node for node in welded if self._rides_built_bone(node)]] = False

        planned = hierarchy.carriers.copy()
        for part in self.parts:
            node, parent, top = part_index.nodes[part], forest.parent[part], self.outer.get(part)
            if part not in self.kept and (parent is not None or part in self.changed):
                above = NONE if top is None else hierarchy.parents[top]
                planned[node] = above if parent is None else part_index.nodes[parent]
        before = nearest_above(hierarchy.carriers, moves).tolist()
        after = nearest_above(planned, moves).tolist()

        for part in self.parts:
            node, obj = part_index.nodes[part], part_index.objects[part]
            old, new, motion = before[node], after[node], hierarchy.motions.get(node)
            motion = motion if moves[node] else None
            carrier = self._carrier_part(node)
            rehung = part in self.changed and carrier != forest.parent[part]
            # Its carrier would start to follow it, or it would start to follow a keyed motor.
            is_upended = carrier is not None and forest.root[carrier] == forest.root[part]
            if motion and part in self.changed and part not in self.outer:
                if forest.parent[part] is None and not matrix_math.same(
                    hierarchy.frame[node], matrix_math.EYE
                ):
                    yield self._at_stake(part, node)
            if motion and (old != new or (rehung and (is_upended or forest.root[part] in posed))):
                yield self._at_stake(part, node)
            elif old != new and old != NONE and not self._is_let_go(part, old):
                yield self._at_stake(part, old)
            elif old != new and (obj.rigid_body or motion_sources.skinning(obj)):
                yield self._at_stake(part, new if new != NONE else old)
            if node in hierarchy.holds and hierarchy.carriers[node] == hierarchy.parents[node]:
                for other in map(
                    hierarchy.nodes.__getitem__, (hold.target for hold in hierarchy.holds[node])
                ):
                    if moves[other] or before[other] != NONE or old != NONE:
                        yield Refusal(part, f"{obj.name} is carried twice over", True)
            if motion in ("constraints", "drivers"):
                seen = (hierarchy.nodes.get(other, NONE) for other in motion_sources.watched(obj))
                if any(self._root_at(other) == forest.root[part] for other in seen):
                    yield self._at_stake(part, node)

        for index, joint_source in enumerate(self.reading.joint_sources):
            pivot = joint_source.pivot
            if (
                pivot in hierarchy.motions
                and forest.is_reversed(index) != hierarchy.data[pivot].is_reversed
            ):
                if hierarchy.motions[pivot] != "keys" or inversion.is_blended(
                    hierarchy.objects[pivot]
                ):
                    yield self._at_stake(joint_source.holder, pivot)

    def _rides_built_bone(self, node: int) -> bool:
        hierarchy = self.hierarchy
        return (
            hierarchy.motions.get(node) == "armature"
            and hierarchy.data[hierarchy.carriers[node]].is_built
        )

    def _carrier_part(self, node: int) -> int | None:
        carrier = int(self.hierarchy.carriers[node])
        part = NONE if carrier == NONE else int(self.part_index.part_at[carrier])
        part = self.part_index.part_above[node] if part == NONE else part
        return None if part == NONE else part

    def _root_at(self, node: int) -> int:
        if node == NONE:
            return NONE
        part = int(self.part_index.part_at[node])
        part = self.part_index.part_above[node] if part == NONE else part
        return NONE if part == NONE else self.forest.root[part]

    def _is_let_go(self, part: int, mover: int) -> bool:
        """Whether a part only stops following ``mover`` because their joint was undone."""
        source = int(self.part_index.part_at[mover])
        return (
            source != NONE
            and self.forest.root[source] != self.forest.root[part]
            and self.part_index.is_hung[part]
        )

    def _at_stake(self, part: int, mover: int) -> Refusal:
        motion = self.hierarchy.motions[mover]
        if bone := bone_drivers.bone_of(self.hierarchy.objects[mover]):
            cause = (
                f"the constraints, drivers or NLA strips of {bone.id_data.name} need its old root"
            )
            return Refusal(part, cause, True)
        verb = "does" if motion in ("simulation", "armature") else "do"
        cause = f"reparenting would change what the {motion} of {self._name(mover)} {verb}"
        return Refusal(part, cause, True)

    def with_neighbours(self, roots: Collection[int]) -> dict[int, int]:
        """``roots``, and the assemblies that hang together with them, each with where it came from.

        Assemblies that hang from each other for now are rearranged together or not at all.
        """
        found = {root: root for root in roots}
        pending = list(found)
        for root in pending:
            for other in self._neighbours.get(root, ()):
                if other not in found:
                    found[other] = found[root]
                    pending.append(other)
        return found

    @cached_property
    def _neighbours(self) -> dict[int, list[int]]:
        part_index, root = self.part_index, self.forest.root
        ties = [(part, part_index.part_above[part_index.nodes[part]]) for part in self.parts]
        ties = [(part, other) for part, other in ties if other != NONE and part not in self.kept]
        ties += [
            (joint_source.holder, joint_source.joint.part0 or 0)
            for joint_source in self.reading.joint_sources
            if joint_source.origin == "CONSTRAINT"
        ]
        found: dict[int, list[int]] = {}
        for part, other in ties:
            if root[part] != root[other]:
                found.setdefault(root[part], []).append(root[other])
                found.setdefault(root[other], []).append(root[part])
        return found
