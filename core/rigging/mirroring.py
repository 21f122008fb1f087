"""Giving one side of a rig the joints of the other, reflected."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

from ..assemblies.forest import Forest
from ..assemblies.pose import pivot_of
from ..cframe import CFrame
from ..model.instances import Model
from .edits import AddJoint, Edit, SetJoint
from .joining import follow, joints_between, nearest, new_joint
from .rig_index import RigIndex

_SIDES = re.compile(r"Left|Right|left|right|LEFT|RIGHT|(?<=[._ -])[LRlr]$|^[LR](?=[._ -])")
_OTHER_SIDE = {"left": "right", "right": "left", "l": "r", "r": "l"}


def other_side(name: str) -> str:
    """RightHand for LeftHand, arm.R for arm.L, and so on. A name with no side is unchanged."""

    def swapped(side: re.Match[str]) -> str:
        other = _OTHER_SIDE[side[0].lower()]
        return other.upper() if side[0].isupper() else other.title() if side[0].istitle() else other

    return _SIDES.sub(swapped, name)


def mirrored(forest: Forest, parts: Iterable[int]) -> list[Edit]:
    """Give the parts on the other side the joints that these parts have, reflected."""
    model, rig_index = forest.model, RigIndex(forest.model)
    by_name: dict[tuple[int | None, str], list[int]] = {}
    for index, part in enumerate(model.parts):
        by_name.setdefault((part.container, part.name), []).append(index)

    def opposite(index: int) -> int | None:
        part = model.parts[index]
        name = other_side(part.name)
        namesakes = [index] if name == part.name else by_name.get((part.container, name))
        return nearest(model, index, namesakes) if namesakes else None

    edits: list[Edit] = []
    done: set[frozenset[int]] = set()
    for index in sorted({joint for part in parts for joint in forest.joints_at.get(part, ())}):
        joint = model.joints[index]
        if joint.part0 is None or joint.part1 is None:
            continue
        part0, part1 = opposite(joint.part0), opposite(joint.part1)
        if part0 is None or part1 is None or {part0, part1} == {joint.part0, joint.part1}:
            continue
        if frozenset((joint.part0, joint.part1)) in done:
            continue
        done.add(frozenset((part0, part1)))
        pair = (joint.part1, part1) if part1 != joint.part1 else (joint.part0, part0)
        pivot = _reflected(pivot_of(model, joint), model, *pair)
        new = new_joint(model, joint.class_name, part0, part1, pivot)
        new = new._replace(name=other_side(joint.name), enabled=joint.enabled)
        old = joints_between(forest, part0, part1)
        edits += [SetJoint(old[0], new) if old else AddJoint(new), *follow(rig_index, new)]
    return edits


def _reflected(cframe: CFrame, model: Model, left: int, right: int) -> CFrame:
    """``cframe`` in the mirror that stands halfway between two parts."""
    a, b = model.parts[left].cframe.position, model.parts[right].cframe.position
    apart = math.dist(a, b)
    x, y, z = ((q - p) / apart for p, q in zip(a, b, strict=True)) if apart else (1, 0, 0)
    shift = x * (a[0] + b[0]) + y * (a[1] + b[1]) + z * (a[2] + b[2])
    mirror = CFrame(
        shift * x, shift * y, shift * z,
        1 - 2 * x * x, -2 * x * y, -2 * x * z,
        -2 * x * y, 1 - 2 * y * y, -2 * y * z,
        -2 * x * z, -2 * y * z, 1 - 2 * z * z,
    )  # fmt: skip
    # Flipping the frame's own X as well makes it a rotation again.
    return mirror @ cframe @ CFrame(r00=-1)
