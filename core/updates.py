"""Solving again after one part has changed, without starting over."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from .forest import Forest
from .model import Model, Part
from .ranking import size_scores, standings
from .solver import solve


def with_part(forest: Forest, index: int, part: Part) -> Forest:
    """What `solve` gives once ``part`` has replaced the part at ``index``."""
    old = forest.model
    model = replace(old, parts=(*old.parts[:index], part, *old.parts[index + 1 :]))
    before = old.parts[index]
    root = forest.root[index]
    is_placed_alike = (before.anchored, before.container) == (part.anchored, part.container)
    if is_placed_alike and size_scores([part]) == [forest.score[index]]:
        # The joints cannot change, and the root only if this part gains on it or is it.
        own, top = standings(model, (index, root), forest.score)
        if (own >= standings(old, [index], forest.score)[0]) if index == root else own < top:
            return forest.over(model)

    parts, joints = _reach(forest, index)
    if 4 * len(parts) > len(model.parts):
        return _keeping_indices(forest, solve(model, as_saved=forest.as_saved))
    local = {part: at for at, part in enumerate(parts)}
    piece = solve(
        Model(
            [model.parts[part] for part in parts],
            [
                joint._replace(part0=local.get(joint.part0), part1=local.get(joint.part1))  # type: ignore[arg-type]
                for joint in map(model.joints.__getitem__, joints)
            ],
            model.containers,
        ),
        as_saved=forest.as_saved,
    )

    def spliced(whole: tuple[Any, ...], at: list[int], new: Any, names: Any = None) -> Any:
        found = list(whole)
        for position, value in zip(at, new, strict=True):
            found[position] = value if names is None or value is None else names[value]
        return tuple(found)

    parent = spliced(forest.parent, parts, piece.parent, parts)
    inner = [parts[at] for at in piece.order if piece.parent[at] is not None]
    order = [part for part, above in enumerate(parent) if above is None]
    order += [part for part in forest.order if part not in local and parent[part] is not None]
    updated = replace(
        forest,
        model=model,
        root=spliced(forest.root, parts, piece.root, parts),
        parent=parent,
        joint=spliced(forest.joint, parts, piece.joint, joints),
        score=spliced(forest.score, parts, piece.score),
        reason=spliced(forest.reason, joints, piece.reason),
        order=(*order, *inner),
    )
    return _keeping_indices(forest, updated)


def _reach(forest: Forest, index: int) -> tuple[list[int], list[int]]:
    """The parts and joints that a change to one part can affect. Other anchors bound them."""
    model = forest.model
    parts, joints = {index}, set()
    pending = [index]
    for part in pending:
        if 4 * len(parts) > len(model.parts):
            break
        for at in forest.joints_at.get(part, ()):
            joints.add(at)
            other = model.joints[at].other(part)
            if other is not None and other not in parts:
                parts.add(other)
                if not model.parts[other].anchored:
                    pending.append(other)
    return sorted(parts), sorted(joints)


def _keeping_indices(old: Forest, new: Forest) -> Forest:
    """Hand on the one look-up table that does not depend on the tree."""
    vars(new)["joints_at"] = old.joints_at
    return new
