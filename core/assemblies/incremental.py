"""Solving again after one part has changed, without starting over."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ..model.instances import Model, Part
from .forest import Forest
from .ranking import size_scores, standings
from .solver import solve


def with_part(forest: Forest, index: int, part: Part) -> Forest:
    """What `solve` gives once ``part`` has replaced the part at ``index``."""
    old = forest.model
    model = replace(old, parts=(*old.parts[:index], part, *old.parts[index + 1 :]))
    before = old.parts[index]
    is_alike = before.container == part.container and size_scores([part]) == [forest.score[index]]
    if is_alike and (before.anchored == part.anchored or not _meets_anchor(forest, index)):
        # The joints cannot change, and the root only if this part gains on it or was it.
        root = forest.root[index]
        standing, top = standings(model, (index, root), forest.score)
        has_fallen = index == root and standing < standings(old, [index], forest.score)[0]
        rivals = (
            standings(model, forest.members[root], forest.score) if has_fallen else (standing, top)
        )
        return _rooted_at(forest.over(model), max(rivals)[-1])

    parts, joints = _reach(forest, index)
    if 4 * len(parts) > len(model.parts):
        return _keeping_indices(forest, solve(model, as_saved=forest.as_saved))
    local: dict[int | None, int] = {part: position for position, part in enumerate(parts)}
    piece = solve(
        Model(
            [model.parts[part] for part in parts],
            [
                joint._replace(part0=local.get(joint.part0), part1=local.get(joint.part1))
                for joint in map(model.joints.__getitem__, joints)
            ],
            model.containers,
        ),
        as_saved=forest.as_saved,
    )

    def spliced(whole: tuple[Any, ...], positions: list[int], new: Any, names: Any = None) -> Any:
        """``whole`` with ``new`` at ``positions``. ``names`` maps the piece's indices back."""
        values = list(whole)
        for position, value in zip(positions, new, strict=True):
            values[position] = value if names is None or value is None else names[value]
        return tuple(values)

    parent = spliced(forest.parent, parts, piece.parent, parts)
    inner = [parts[member] for member in piece.order if piece.parent[member] is not None]
    updated = replace(
        forest,
        model=model,
        root=spliced(forest.root, parts, piece.root, parts),
        parent=parent,
        joint=spliced(forest.joint, parts, piece.joint, joints),
        score=spliced(forest.score, parts, piece.score),
        reason=spliced(forest.reason, joints, piece.reason),
        order=_in_order(forest, parent, inner),
    )
    return _keeping_indices(forest, updated)


def _meets_anchor(forest: Forest, index: int) -> bool:
    """Whether joints that could act lead from a part to an anchored part other than itself."""
    root = forest.root[index]
    if root != index:
        return forest.model.parts[root].anchored
    return any(
        forest.root[end] == root
        for joint, why in zip(forest.model.joints, forest.reason, strict=True)
        if why in ("both-anchored", "between-anchors")
        for end in joint.ends
    )


def _rooted_at(forest: Forest, new: int) -> Forest:
    """The same tree, with the parents reversed along the path from ``new`` to its old root."""
    path, old = forest.path_to_root(new), forest.root[new]
    if new == old:
        return forest
    parent, joint = list(forest.parent), list(forest.joint)
    parent[new] = joint[new] = None
    for below, above in pairwise(path):
        parent[above], joint[above] = below, forest.joint[below]
    rerooted = replace(
        forest,
        root=tuple([new if root == old else root for root in forest.root]),
        parent=tuple(parent),
        joint=tuple(joint),
        order=_in_order(forest, parent, path[1:]),
    )
    return _keeping_indices(forest, rerooted)


def _in_order(old: Forest, parent: Sequence[int | None], moved: list[int]) -> tuple[int, ...]:
    """`Forest.order`, once the parts in ``moved``, which has parents first, have new parents."""
    roots = [part for part, above in enumerate(parent) if above is None]
    placed = {*roots, *moved}
    return (*roots, *moved, *[part for part in old.order if part not in placed])


def _reach(forest: Forest, index: int) -> tuple[list[int], list[int]]:
    """The parts and joints that a change to one part can affect. Other anchors bound them."""
    model = forest.model
    parts, joints = {index}, set()
    pending = [index]
    for part in pending:
        if 4 * len(parts) > len(model.parts):
            break
        for joint in forest.joints_at.get(part, ()):
            joints.add(joint)
            other = model.joints[joint].other(part)
            if other is not None and other not in parts:
                parts.add(other)
                if not model.parts[other].anchored:
                    pending.append(other)
    return sorted(parts), sorted(joints)


def _keeping_indices(old: Forest, new: Forest) -> Forest:
    """Hand on the one look-up table that does not depend on the tree."""
    vars(new)["joints_at"] = old.joints_at
    return new
