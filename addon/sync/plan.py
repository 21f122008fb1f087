"""Which parts Sync is concerned with, and which of them need a new parent. Changes nothing."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np

from ...core.model.classes import MOTORS
from ..data.stored import armature_data
from ..objects.hierarchy import NONE, nearest_above
from ..read.reading import Reading


class Plan:
    """Blender's hierarchy, compared with the forest. `refusals` says where it must stay as is."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.part_index = part_index = reading.part_index
        self.hierarchy = hierarchy = part_index.hierarchy
        self.forest = forest = reading.forest
        count = len(part_index.nodes)
        #: The parts that have any joint, or once had. Parents come before their children.
        self.parts = [
            part
            for part in forest.order
            if part < count
            and (part in forest.joints_at or hierarchy.data[part_index.nodes[part]].is_synced)
        ]
        #: The parts that keep the parent that the user gave them.
        self.kept = set(self._kept())

    @cached_property
    def outer(self) -> dict[int, int]:
        """For each root that is to have a parent, the node whose parent it takes over.

        A rig that the user has parented to some other object stays under it, whatever its root.
        """
        hierarchy, part_index = self.hierarchy, self.part_index
        is_alive = np.array([hierarchy.is_alive(n) for n in range(len(hierarchy.objects))], bool)
        is_built = [bool(obj.pose) and armature_data(obj).is_built for obj in hierarchy.objects]
        is_ours = (part_index.part_at[:-1] != NONE) | (np.array(hierarchy.roles, str) != "NONE")
        is_ours |= np.array(is_built, bool)
        has_part_above = np.array(part_index.part_above, int) != NONE
        is_top = np.append(~is_ours & is_alive & ~has_part_above, False)[hierarchy.parents]
        tops = nearest_above(hierarchy.parents, is_top)
        tops[is_top] = np.flatnonzero(is_top)
        outer: dict[int, int] = {}
        for part in self.parts if is_top.any() else ():  # A root comes first, so its own wins.
            root, top = self.forest.root[part], int(tops[part_index.nodes[part]])
            if top != NONE and root not in self.kept:
                outer.setdefault(root, top)
        return outer

    def outer_parent(self, root: int) -> int:
        """What `Hierarchy.parents` is to have for a root."""
        return int(self.hierarchy.parents[self.outer[root]]) if root in self.outer else NONE

    @cached_property
    def changed(self) -> set[int]:
        """The parts that are not yet parented as the forest says."""
        part_index, hierarchy, forest = self.part_index, self.hierarchy, self.forest
        parents = hierarchy.parents.tolist()

        def fits(part: int) -> bool:
            node, parent = part_index.nodes[part], forest.parent[part]
            if parent is None:
                targets = (hold.target for hold in hierarchy.holds.get(node, ()) if not hold.bone)
                is_held = any(target in part_index.part_of for target in targets)
                return not is_held and parents[node] == self.outer_parent(part)
            if not part_index.is_parented_by_sync[part] or part_index.part_above[node] != parent:
                return False
            source = self.reading.joint_sources[forest.joint_of(part)]
            if source.joint.class_name in MOTORS:
                return bool(parents[node] == source.pivot)
            return bool(hierarchy.roles[parents[node]] != "PIVOT")

        return {part for part in self.parts if part not in self.kept and not fits(part)}

    def with_neighbours(self, roots: Collection[int]) -> dict[int, int]:
        """``roots`` and their neighbours, each with the one of ``roots`` that it was reached from.

        Assemblies are neighbours while a parent or a constraint ties one to the other. They are
        rearranged together or not at all.
        """
        origins = {root: root for root in roots}
        pending = list(origins)
        for root in pending:
            for other in self._neighbours.get(root, ()):
                if other not in origins:
                    origins[other] = origins[root]
                    pending.append(other)
        return origins

    @cached_property
    def _neighbours(self) -> dict[int, list[int]]:
        part_index, root = self.part_index, self.forest.root
        ties = [(part, part_index.part_above[part_index.nodes[part]]) for part in self.parts]
        ties = [(part, other) for part, other in ties if other != NONE and part not in self.kept]
        ties += [
            (source.holder, source.joint.ends[0])
            for source in self.reading.joint_sources
            if source.origin == "CONSTRAINT"
        ]
        neighbours: dict[int, list[int]] = {}
        for part, other in ties:
            if root[part] != root[other]:
                neighbours.setdefault(root[part], []).append(root[other])
                neighbours.setdefault(root[other], []).append(root[part])
        return neighbours

    def _kept(self) -> Iterator[int]:
        """Parts that an Empty or a built bone moves, and roots parented by an inactive joint."""
        forest = self.forest
        #: For each such root, the root of its parent's assembly.
        roots_above = {}
        for joint, source in enumerate(self.reading.joint_sources):
            part = source.holder
            is_carried = source.origin == "EMPTY" or (source.origin == "BONE" and source.via)
            if is_carried and forest.joint[part] == joint:
                yield part
            elif source.origin in ("PARENT", "EMPTY") and forest.reason[joint] is not None:
                if forest.root[part] == part and source.joint.part0 is not None:
                    roots_above[part] = forest.root[source.joint.part0]
        # Where these parents would make a cycle, one root of the cycle gives up its own.
        reached_from: dict[int, int] = {}
        freed = set()
        for start in roots_above:
            root = start
            while root in roots_above and root not in reached_from:
                reached_from[root] = start
                root = roots_above[root]
            if reached_from.get(root) == start:
                freed.add(root)
        yield from roots_above.keys() - freed
