"""`rootpart diff`: what changed between two versions, in the terms that the engine cares about."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from .. import physics, wording
from ..assemblies import explain
from ..assemblies.forest import Forest
from ..model.classes import MOTORS
from ..wording import number

#: Mass that changes by less than this share of itself has only been rounded differently.
_MASS_NOISE = 1e-4


class _Version:
    """A forest whose parts and joints have names that mean the same in another version."""

    def __init__(self, forest: Forest) -> None:
        model = forest.model
        self.forest = forest
        self.paths = _told_apart(model.path(part) for part in model.parts)
        self.index = {path: index for index, path in enumerate(self.paths)}
        ends = (
            sorted("nil" if end is None else self.paths[end] for end in (joint.part0, joint.part1))
            for joint in model.joints
        )
        self.joints = {
            key: index for index, key in enumerate(_told_apart(" and ".join(pair) for pair in ends))
        }

    def state(self, joint: int) -> str:
        moving = self.forest.moving_side(joint)
        if moving is None:
            return f"inactive ({self.forest.reason[joint]})"
        is_motor = self.forest.model.joints[joint].class_name in MOTORS
        return f"moving {self.paths[moving]}" if is_motor else "active"

    def described(self, joint: int) -> str:
        return f"{self.forest.model.joints[joint].class_name}, {self.state(joint)}"


def changes(before: Forest, after: Forest) -> list[str]:
    """One line for each difference. Parts are matched by path, and joints by their two parts."""
    old, new = _Version(before), _Version(after)
    return [*_parts(old, new), *_assemblies(old, new), *_joints(old, new)]


def _told_apart(names: Iterable[str]) -> list[str]:
    seen: Counter[str] = Counter()
    found = []
    for name in names:
        seen[name] += 1
        found.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return found


def _parts(old: _Version, new: _Version) -> Iterator[str]:
    yield from (f"part removed: {path}" for path in old.paths if path not in new.index)
    yield from (f"part added: {path}" for path in new.paths if path not in old.index)


def _assemblies(old: _Version, new: _Version) -> Iterator[str]:
    into: dict[int, dict[int, None]] = {}
    out_of: dict[int, dict[int, None]] = {}
    for part, path in enumerate(old.paths):
        if path in new.index:
            was, now = old.forest.root[part], new.forest.root[new.index[path]]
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
            if old.paths[was] != new.paths[now]:
                why = explain.why_root(new.forest, new.forest.assembly_of(now))
                yield f"root: {old.paths[was]} -> {new.paths[now]}. {why}"
            masses = [_mass(version.forest, root) for version, root in ((old, was), (new, now))]
            if not math.isclose(*masses, rel_tol=_MASS_NOISE):
                yield f"mass: {new.paths[now]}: {number(masses[0])} -> {number(masses[1])}"


def _mass(forest: Forest, root: int) -> float:
    return math.inf if physics.is_grounded(forest, root) else physics.body_of(forest, root).mass


def _joints(old: _Version, new: _Version) -> Iterator[str]:
    for key, joint in old.joints.items():
        if key not in new.joints:
            yield f"joint removed: {key} ({old.described(joint)})"
        elif (was := old.described(joint)) != (now := new.described(new.joints[key])):
            yield f"joint: {key}: {was} -> {now}"
    for key, joint in new.joints.items():
        if key not in old.joints:
            yield f"joint added: {key} ({new.described(joint)})"
