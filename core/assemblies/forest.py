"""The solver's answer: assemblies, their trees, and the questions one asks of them."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from ..model.classes import MOTORS
from ..model.instances import Model
from .ranking import Rule, Standing, deciding_rule, standings
from .worlds import STORAGE, container_worlds

Reason = Literal[
    "disabled",
    "missing-part",
    "self",
    "outside-world",
    "both-anchored",
    "between-anchors",
    "duplicate",
    "loop",
]


class Assembly(NamedTuple):
    """One rigid body."""

    root: int
    #: The root first, and every parent before its children.
    parts: tuple[int, ...]
    decided_by: Rule
    runner_up: int | None
    anchored: bool
    #: It waits outside Workspace and any WorldModel, where the engine builds no assemblies.
    stored: bool


@dataclass(frozen=True, eq=False)
class Forest:
    """A solved `Model`. The tuples are indexed like its parts, except `reason`, like its joints."""

    model: Model
    as_saved: bool
    #: The root of each part's assembly.
    root: tuple[int, ...]
    #: The next part towards the root, and the joint that leads there. None for a root.
    parent: tuple[int | None, ...]
    joint: tuple[int | None, ...]
    #: Each part's size score, with its multiplier.
    score: tuple[int, ...]
    #: Why each joint is inactive. None for an active one.
    reason: tuple[Reason | None, ...]
    #: All parts: the roots in file order, then the rest with every parent before its children.
    order: tuple[int, ...]

    @cached_property
    def members(self) -> dict[int, list[int]]:
        """The parts under each root, the root included, with parents first."""
        members: dict[int, list[int]] = {}
        for part in self.order:
            members.setdefault(self.root[part], []).append(part)
        return members

    @cached_property
    def children(self) -> dict[int, list[int]]:
        """The children, in file order, of each part that has any."""
        children: dict[int, list[int]] = {}
        for part, parent in enumerate(self.parent):
            if parent is not None:
                children.setdefault(parent, []).append(part)
        return children

    @cached_property
    def joints_at(self) -> dict[int, list[int]]:
        """The joints, active or not, that name each part that has any."""
        joints: dict[int, list[int]] = {}
        for index, joint in enumerate(self.model.joints):
            for part in {joint.part0, joint.part1}:
                if part is not None:
                    joints.setdefault(part, []).append(index)
        return joints

    @cached_property
    def assemblies(self) -> tuple[Assembly, ...]:
        """Every assembly, in the file order of their roots."""
        return tuple(map(self.assembly_of, self.members))

    def parent_of(self, part: int) -> int:
        """`parent`, for a part that is known not to be a root."""
        return _present(self.parent[part], part)

    def joint_of(self, part: int) -> int:
        """`joint`, for a part that is known not to be a root."""
        return _present(self.joint[part], part)

    def over(self, model: Model) -> Forest:
        """The same answer, for a model that differs only in what the solver does not look at."""
        forest = replace(self, model=model)
        for name in ("joints_at", "members", "children"):
            if name in vars(self):
                vars(forest)[name] = vars(self)[name]
        return forest

    def assembly_of(self, part: int) -> Assembly:
        """The assembly that holds ``part``."""
        root = self.root[part]
        if root not in self._assemblies:
            parts = self.members[root]
            rule: Rule = "alone"
            runner_up = None
            if len(parts) > 1:
                first, second = self.ranking(root, limit=2)
                rule, runner_up = deciding_rule(first, second), second[-1]
            anchored = self.model.parts[root].anchored
            self._assemblies[root] = Assembly(
                root, tuple(parts), rule, runner_up, anchored, self.is_stored(root)
            )
        return self._assemblies[root]

    def ranking(self, part: int, limit: int | None = None) -> list[Standing]:
        """The standings in ``part``'s assembly, from the root down."""
        members = self.members[self.root[part]]
        return heapq.nlargest(limit or len(members), standings(self.model, members, self.score))

    def is_stored(self, part: int) -> bool:
        """Whether ``part`` is outside Workspace and any WorldModel."""
        return self._worlds[self.model.parts[part].container] == STORAGE

    def moving_side(self, joint: int) -> int | None:
        """The end of an active joint that is away from the root. None for an inactive joint."""
        ends = self.model.joints[joint]
        for part in (ends.part1, ends.part0):
            if part is not None and self.joint[part] == joint:
                return part
        return None

    def is_reversed(self, joint: int) -> bool:
        """Whether an active joint moves its Part0, because the root is on Part1's side."""
        return self.reason[joint] is None and (
            self.moving_side(joint) == self.model.joints[joint].part0
        )

    def has_reversed_motor(self, part: int) -> bool:
        """Whether the joint from ``part`` to its parent is a motor whose Part0 is ``part``."""
        index = self.joint[part]
        is_motor = index is not None and self.model.joints[index].class_name in MOTORS
        return is_motor and self.is_reversed(self.joint_of(part))

    def subtree(self, part: int) -> Iterator[tuple[int, int]]:
        """``part`` and all that moves with it, depth first, each with its depth below ``part``."""
        stack = [(part, 0)]
        while stack:
            part, depth = stack.pop()
            yield part, depth
            stack.extend((child, depth + 1) for child in reversed(self.children.get(part, ())))

    def connected(self, parts: Iterable[int], most: float = math.inf) -> list[int]:
        """All that joints, active or not, tie to ``parts``. It stops once past ``most``."""
        reached = list(dict.fromkeys(parts))
        seen: set[int | None] = {None, *reached}
        for part in reached:
            if len(reached) > most:
                break
            for index in self.joints_at.get(part, ()):
                other = self.model.joints[index].other(part)
                if other is not None and other not in seen:
                    seen.add(other)
                    reached.append(other)
        return reached

    def path_to_root(self, part: int) -> list[int]:
        """``part``, its parent, and so on up to its root."""
        path = [part]
        while (parent := self.parent[path[-1]]) is not None:
            path.append(parent)
        return path

    def route(self, a: int, b: int) -> list[int]:
        """The active joints that lead from ``a`` to ``b``: by way of both roots if those differ."""
        depth = self._depths
        up: list[int] = []
        down: list[int] = []
        while a != b and (depth[a] or depth[b]):
            deeper, taken = (a, up) if depth[a] >= depth[b] else (b, down)
            joint, parent = self.joint[deeper], self.parent[deeper]
            assert joint is not None and parent is not None
            taken.append(joint)
            a, b = (parent, b) if taken is up else (a, parent)
        return up + down[::-1]

    @cached_property
    def _assemblies(self) -> dict[int, Assembly]:
        return {}

    @cached_property
    def _worlds(self) -> dict[int | None, int]:
        return container_worlds(self.model)

    @cached_property
    def _depths(self) -> list[int]:
        depths = [0] * len(self.parent)
        for part in self.order:
            if (parent := self.parent[part]) is not None:
                depths[part] = depths[parent] + 1
        return depths


def _present(index: int | None, part: int) -> int:
    if index is None:
        raise ValueError(f"part {part} is a root")
    return index
