"""From a `Model` to a `Forest`: choose the joints, pick the roots, orient the trees.

Every result has these properties, and the tests check the same ones:

1. The active joints form a forest, and no usable joint could be added to it.
2. No tree holds two anchored parts.
3. A tree's root is its part of greatest standing, so an anchored part is always a root.
4. Which joints are active does not depend on Massless, RootPriority or which end is Part0.
5. Every other joint has exactly one reason.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence

from ..errors import RootPartError
from ..gc_pause import gc_paused
from ..model.classes import JOINT_PRECEDENCE
from ..model.instances import Model
from .forest import Forest, Reason
from .ranking import Standing, size_scores, standings
from .worlds import STORAGE, WORKSPACE, container_worlds, joint_world

# Above any size score, so that one integer can sort by precedence first and by score second.
_PRECEDENCE_STEP = 1 << 33
# Stands for a missing end, and indexes nothing. Such a joint has a reason, so no loop looks at it.
_NIL = sys.maxsize


@gc_paused()
def solve(model: Model, *, as_saved: bool = False) -> Forest:
    """Find the assemblies of ``model``, their roots and their trees.

    Whatever a place keeps in storage is solved as if inserted into Workspace, unless ``as_saved``.
    """
    scores = size_scores(model.parts)
    reasons = _unusable(model, as_saved)
    ends0 = [_NIL if (end := joint.part0) is None else end for joint in model.joints]
    ends1 = [_NIL if (end := joint.part1) is None else end for joint in model.joints]

    queue = _by_precedence(model, reasons, ends0, ends1, scores)
    active, surplus, groups = _span(model, queue, ends0, ends1)
    roots = _pick_roots(model, groups, scores)
    order, parent, joint = _orient(len(model.parts), roots, active, ends0, ends1)

    root = list(range(len(model.parts)))
    for part in order:
        above = parent[part]
        if above is not None:
            root[part] = root[above]
    for index in surplus:
        a, b = ends0[index], ends1[index]
        if root[a] != root[b]:
            reasons[index] = "both-anchored" if root[a] == a and root[b] == b else "between-anchors"
        else:
            reasons[index] = "duplicate" if parent[a] == b or parent[b] == a else "loop"
    return Forest(
        model=model,
        as_saved=as_saved,
        root=tuple(root),
        parent=tuple(parent),
        joint=tuple(joint),
        score=tuple(scores),
        reason=tuple(reasons),
        order=tuple(order),
    )


def _unusable(model: Model, as_saved: bool) -> list[Reason | None]:
    """The reasons that a joint has on its own, whatever the other joints are."""
    reasons: list[Reason | None] = []
    count = len(model.parts)
    for joint in model.joints:
        a, b = joint.part0, joint.part1
        if not joint.enabled:
            reasons.append("disabled")
        elif a is None or b is None:
            reasons.append("missing-part")
        elif 0 <= a < count and 0 <= b < count:
            reasons.append("self" if a == b else None)
        else:
            raise RootPartError(f"{model.path(joint)} joins parts {a} and {b}, out of {count}")

    worlds = container_worlds(model, as_saved=as_saved)
    if set(worlds.values()) != {WORKSPACE}:
        for index, joint in enumerate(model.joints):
            if reasons[index] is None:
                assert joint.part0 is not None and joint.part1 is not None
                world = joint_world(model, worlds, joint)
                ends = (model.parts[joint.part0], model.parts[joint.part1])
                if world == STORAGE or any(worlds[end.container] != world for end in ends):
                    reasons[index] = "outside-world"
    return reasons


def _by_precedence(
    model: Model,
    reasons: Sequence[Reason | None],
    ends0: Sequence[int],
    ends1: Sequence[int],
    scores: Sequence[int],
) -> list[int]:
    """The usable joints, strongest claim first: by class, then the bigger part, then the later."""
    queue = [index for index in reversed(range(len(reasons))) if reasons[index] is None]
    try:
        keys = [
            0 if reason else JOINT_PRECEDENCE[joint.class_name] * _PRECEDENCE_STEP - (
                first if (first := scores[a]) > (second := scores[b]) else second
            )
            for joint, reason, a, b in zip(model.joints, reasons, ends0, ends1, strict=True)
        ]  # fmt: skip
    except KeyError as unknown:
        known = ", ".join(JOINT_PRECEDENCE)
        raise RootPartError(f"{unknown} is not a rigid joint class; use one of {known}") from None
    queue.sort(key=keys.__getitem__)
    return queue


def _span(
    model: Model, queue: Sequence[int], ends0: Sequence[int], ends1: Sequence[int]
) -> tuple[list[int], list[int], list[int]]:
    """Kruskal's algorithm, with all anchored parts as one node: the ground.

    Returns the joints kept, the joints left over, and a group number for each part. The ground's
    number is the part count.
    """
    ground = len(model.parts)
    leader = [ground if part.anchored else index for index, part in enumerate(model.parts)]
    leader.append(ground)
    active: list[int] = []
    surplus: list[int] = []
    for index in queue:
        a, b = ends0[index], ends1[index]
        while a != (above := leader[a]):
            leader[a] = a = leader[above]
        while b != (above := leader[b]):
            leader[b] = b = leader[above]
        if a == b:
            surplus.append(index)
            continue
        active.append(index)
        if a < b:
            leader[a] = b
        else:
            leader[b] = a
    # A leader's number is never below its follower's, so one pass downwards settles them all.
    for part in reversed(range(ground)):
        leader[part] = leader[leader[part]]
    return active, surplus, leader[:ground]


def _pick_roots(model: Model, groups: Sequence[int], scores: Sequence[int]) -> list[int]:
    """Every anchored part, and the part of greatest standing in each group off the ground."""
    ground = len(groups)
    free = [part for part, group in enumerate(groups) if group != ground]
    best: dict[int, Standing] = {}
    for part, standing in zip(free, standings(model, free, scores), strict=True):
        group = groups[part]
        if group not in best or standing > best[group]:
            best[group] = standing
    anchors = [index for index, part in enumerate(model.parts) if part.anchored]
    return sorted(anchors + [standing[-1] for standing in best.values()])


def _orient(
    count: int,
    roots: Sequence[int],
    active: Sequence[int],
    ends0: Sequence[int],
    ends1: Sequence[int],
) -> tuple[list[int], list[int | None], list[int | None]]:
    """Point each tree away from its root: the parts with parents first, each parent, each joint.

    Leaves are plucked until only roots remain. Each part keeps the XOR of its joints' numbers,
    which is its last joint once it has become a leaf, so no adjacency lists are needed.
    """
    degree = [0] * count
    remaining = [0] * count
    for index in active:
        a, b = ends0[index], ends1[index]
        degree[a] += 1
        degree[b] += 1
        remaining[a] ^= index
        remaining[b] ^= index
    for part in roots:
        degree[part] = 0  # Only falls from here, so a root never looks like a leaf.

    parent: list[int | None] = [None] * count
    joint: list[int | None] = [None] * count
    plucked = [part for part, joints in enumerate(degree) if joints == 1]
    for part in plucked:
        joint[part] = index = remaining[part]
        parent[part] = above = ends0[index] ^ ends1[index] ^ part
        remaining[above] ^= index
        degree[above] -= 1
        if degree[above] == 1:
            plucked.append(above)
    return [*roots, *reversed(plucked)], parent, joint
