"""`rootpart diff`: what changed between two versions, in the terms that the engine cares about."""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from .. import physics, wording
from ..assemblies import explain
from ..assemblies.forest import Forest
from ..model.classes import MOTORS
from ..wording import number

#: Mass that changes by less than this share of itself has only been rounded differently.
_MASS_NOISE = 1e-4


class _Version:
    """A forest, with a name for each of its parts and joints that no other there has."""

    def __init__(self, forest: Forest) -> None:
        self.forest, self.model = forest, forest.model
        self.paths = _told_apart(map(self.model.path, self.model.parts))
        self.joint_names = _told_apart(
            " and ".join(sorted("nil" if end is None else self.paths[end] for end in ends))
            for ends in ((joint.part0, joint.part1) for joint in self.model.joints)
        )

    def described(self, joint: int, paths: Sequence[str]) -> str:
        class_name, moving = self.model.joints[joint].class_name, self.forest.moving_side(joint)
        if moving is None:
            return f"{class_name}, inactive ({self.forest.reason[joint]})"
        return (
            f"{class_name}, moving {paths[moving]}"
            if class_name in MOTORS
            else f"{class_name}, active"
        )


def changes(before: Forest, after: Forest) -> list[str]:
    """One line for each difference.

    Parts are matched by id, and those that are left by path. Joints are matched by their two parts,
    and by id where several join the same two.
    """
    old, new = _Version(before), _Version(after)
    parts = _matched(
        ([part.uid for part in old.model.parts], [part.uid for part in new.model.parts]),
        (map(old.model.path, old.model.parts), map(new.model.path, new.model.parts)),
    )
    return [*_parts(old, new, parts), *_assemblies(old, new, parts), *_joints(old, new, parts)]


def _matched(*passes: tuple[Iterable[Hashable], Iterable[Hashable]]) -> dict[int, int]:
    """The new index of each old item that has one, in the old order.

    A pass has a key or None for each old and each new item. It pairs, in order, those with equal
    keys that no earlier pass has paired.
    """
    matches: dict[int, int] = {}
    for old_keys, new_keys in passes:
        taken = set(matches.values())
        free: dict[Hashable, deque[int]] = {}
        for index, key in enumerate(new_keys):
            if key is not None and index not in taken:
                free.setdefault(key, deque()).append(index)
        for index, key in enumerate(old_keys):
            if index not in matches and free.get(key):
                matches[index] = free[key].popleft()
    return dict(sorted(matches.items()))


def _told_apart(names: Iterable[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return distinct


def _parts(old: _Version, new: _Version, parts: Mapping[int, int]) -> Iterator[str]:
    kept = set(parts.values())
    yield from (f"part removed: {path}" for part, path in enumerate(old.paths) if part not in parts)
    yield from (f"part added: {path}" for part, path in enumerate(new.paths) if part not in kept)
    for was, now in parts.items():
        if old.model.path(old.model.parts[was]) != new.model.path(new.model.parts[now]):
            yield f"part renamed: {old.paths[was]} -> {new.paths[now]}"


def _assemblies(old: _Version, new: _Version, parts: Mapping[int, int]) -> Iterator[str]:
    into: dict[int, dict[int, None]] = {}
    out_of: dict[int, dict[int, None]] = {}
    for old_part, new_part in parts.items():
        was, now = old.forest.root[old_part], new.forest.root[new_part]
        into.setdefault(was, {})[now] = None
        out_of.setdefault(now, {})[was] = None

    for was, pieces in into.items():
        if len(pieces) > 1:
            roots = wording.listed(new.paths[root] for root in pieces)
            yield f"split: {old.paths[was]} into {roots}"
    for now, sources in out_of.items():
        was = next(iter(sources))
        if len(sources) > 1:
            roots = wording.listed(old.paths[root] for root in sources)
            yield f"merged: {roots} into {new.paths[now]}"
        elif len(into[was]) == 1:
            if parts.get(was) != now:
                why = explain.why_root(new.forest, new.forest.assembly_of(now))
                yield f"root: {old.paths[was]} -> {new.paths[now]}. {why}"
            masses = [_mass(version.forest, root) for version, root in ((old, was), (new, now))]
            if not math.isclose(*masses, rel_tol=_MASS_NOISE):
                yield f"mass: {new.paths[now]}: {number(masses[0])} -> {number(masses[1])}"


def _mass(forest: Forest, root: int) -> float:
    return math.inf if physics.is_grounded(forest, root) else physics.body_of(forest, root).mass


def _joints(old: _Version, new: _Version, parts: Mapping[int, int]) -> Iterator[str]:
    # A removed part gets a number that no new part has.
    renumbered = {None: None} | {part: parts.get(part, ~part) for part in range(len(old.paths))}
    old_ends = [frozenset((renumbered[j.part0], renumbered[j.part1])) for j in old.model.joints]
    new_ends = [frozenset((joint.part0, joint.part1)) for joint in new.model.joints]
    joints = _matched((_with_uids(old, old_ends), _with_uids(new, new_ends)), (old_ends, new_ends))
    renamed = [
        new.paths[parts[part]] if part in parts else path for part, path in enumerate(old.paths)
    ]
    for joint, name in enumerate(old.joint_names):
        if joint not in joints:
            yield f"joint removed: {name} ({old.described(joint, old.paths)})"
        elif (was := old.described(joint, renamed)) != (
            now := new.described(joints[joint], new.paths)
        ):
            yield f"joint: {new.joint_names[joints[joint]]}: {was} -> {now}"
    kept = set(joints.values())
    for joint, name in enumerate(new.joint_names):
        if joint not in kept:
            yield f"joint added: {name} ({new.described(joint, new.paths)})"


def _with_uids(version: _Version, ends: Iterable[Hashable]) -> Iterator[Hashable]:
    for joint, pair in zip(version.model.joints, ends, strict=True):
        yield (joint.uid, pair) if joint.uid else None
