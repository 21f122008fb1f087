"""Making joints between parts as they stand, and changing them without moving anything."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence

from ..assemblies import pose
from ..assemblies.forest import Forest
from ..assemblies.pose import pivot_of
from ..cframe import IDENTITY, CFrame, Vector3
from ..model.classes import MOTORS
from ..model.instances import Joint, Model
from . import contact
from .edits import (
    AddJoint,
    Edit,
    FollowUp,
    RemoveJoint,
    ResizePart,
    SetAttachment,
    SetGrip,
    SetJoint,
    reshaped,
)
from .rig_index import RIGHT_GRIP, RigIndex

_SIDES = re.compile(r"Left|Right|left|right|LEFT|RIGHT|(?<=[._ -])[LRlr]$|^[LR](?=[._ -])")
_OTHER_SIDE = {"left": "right", "right": "left", "l": "r", "r": "l"}


def nearest(model: Model, part: int, among: Iterable[int]) -> int:
    cframe = model.parts[part].cframe
    return min(among, key=lambda other: model.parts[other].cframe.distance_to(cframe))


def new_joint(
    model: Model, class_name: str, part0: int, part1: int, pivot: CFrame | None = None
) -> Joint:
    """A joint that holds as the parts stand. By default a motor turns where they meet."""
    first, second = model.parts[part0], model.parts[part1]
    is_motor = class_name in MOTORS
    if pivot is None:
        pivot = (
            second.cframe.at(contact.meeting_point(first, second)) if is_motor else second.cframe
        )
    c1 = IDENTITY if pivot is second.cframe else second.cframe.inverse() @ pivot
    name = second.name if is_motor else class_name
    c0 = first.cframe.inverse() @ pivot
    return Joint(class_name, part0, part1, c0, c1, name=name, container=second.container)


def join(forest: Forest, class_name: str, part0: int, others: Iterable[int]) -> list[Edit]:
    """Join each of ``others`` to ``part0``, in place of any joint that the two have already."""
    edits: list[Edit] = []
    for part in others:
        between = _between(forest, part0, part)
        edits += map(RemoveJoint, between[1:])
        if between:
            old = forest.model.joints[between[0]]
            if old.class_name in MOTORS and class_name in MOTORS:
                edits.append(
                    SetJoint(between[0], old._replace(class_name=class_name, enabled=True))
                )
                continue
            edits.append(RemoveJoint(between[0]))
        edits.append(AddJoint(new_joint(forest.model, class_name, part0, part)))
    return edits


def weld_touching(
    forest: Forest, parts: Sequence[int], class_name: str, reach: float
) -> list[Edit]:
    """The fewest welds that make touching parts one assembly. It freezes no motor."""
    model = forest.model
    leader: dict[int, int] = {}

    def group(part: int) -> int:
        root = forest.root[part]
        root = -1 if model.parts[root].anchored else root
        while root in leader:
            leader[root] = root = leader.get(leader[root], leader[root])
        return root

    edits: list[Edit] = []
    pairs = contact.touching([model.parts[part] for part in parts], reach)
    ends = [
        sorted((parts[a], parts[b]), key=forest.score.__getitem__, reverse=True) for a, b in pairs
    ]
    for large, small in sorted(ends, key=lambda pair: -forest.score[pair[0]]):
        if group(large) != group(small):
            leader[group(small)] = group(large)
            edits.append(AddJoint(new_joint(model, class_name, large, small)))
    return edits


def with_pivot(model: Model, index: int, pivot: CFrame) -> list[Edit]:
    """Put a joint's C0 at a place in the world, keeping both parts and the pose's rotation."""
    joint = model.joints[index]
    part0, part1 = model.parts[joint.part0 or 0].cframe, model.parts[joint.part1 or 0].cframe
    joint = pose.fitted(joint._replace(c0=part0.inverse() @ pivot), part0, part1, side=1)
    return [SetJoint(index, joint), *follow(RigIndex(model), joint)]


def reframed(forest: Forest, index: int, joint: Joint) -> list[Edit]:
    """Give a joint another C0 or C1, which moves the side away from the root."""
    return [*reshaped(forest, {index: joint}), *follow(RigIndex(forest.model), joint)]


def follow(rig_index: RigIndex, joint: Joint) -> Iterator[FollowUp]:
    """Update what the engine rebuilds a joint from, a Grip or RigAttachments, to match it."""
    tool = rig_index.gear_of.get(rig_index.model.parts[joint.part1 or 0].container)
    if joint.name == RIGHT_GRIP and tool is not None and rig_index.handle_of(tool) == joint.part1:
        yield SetGrip(tool, joint.c1)
    for point, cframe in zip(rig_index.rig_attachments(joint), (joint.c0, joint.c1), strict=True):
        if point is not None and rig_index.model.attachments[point].cframe != cframe:
            yield SetAttachment(point, cframe)


def with_class(joint: Joint, class_name: str) -> Joint:
    """The same joint in another class, holding its parts where they are."""
    keeps_pose = class_name in MOTORS - {"Motor"}
    motion = pose.motion(joint)
    return joint._replace(
        class_name=class_name,
        name=class_name if joint.name == joint.class_name else joint.name,
        c0=joint.c0 if keeps_pose else joint.c0 @ motion,
        transform=motion if keeps_pose else IDENTITY,
        current_angle=0.0,
    )


def pointed_outwards(forest: Forest, roots: Iterable[int]) -> list[Edit]:
    """Swap the ends of every motor in these assemblies that moves its Part0."""
    parts = (part for root in roots for part in forest.members[root])
    motors = (forest.joint_of(part) for part in parts if forest.has_reversed_motor(part))
    return [SetJoint(index, pose.swapped(forest.model.joints[index])) for index in motors]


def resized(forest: Forest, index: int, size: Vector3) -> list[Edit]:
    """Give a part a new Size. No part moves, so its joints and RigAttachments stay together."""
    rig_index, joints = RigIndex(forest.model), forest.model.joints
    edits: list[Edit] = [ResizePart(index, size)]
    return edits + [
        e for at in forest.joints_at.get(index, ()) for e in follow(rig_index, joints[at])
    ]


def other_side(name: str) -> str:
    """RightHand for LeftHand, arm.R for arm.L, and so on. A name with no side is unchanged."""

    def swapped(found: re.Match[str]) -> str:
        other = _OTHER_SIDE[found[0].lower()]
        return (
            other.upper() if found[0].isupper() else other.title() if found[0].istitle() else other
        )

    return _SIDES.sub(swapped, name)


def mirrored(forest: Forest, parts: Iterable[int]) -> list[Edit]:
    """Give the parts on the other side the joints that these parts have, reflected."""
    model, rig_index = forest.model, RigIndex(forest.model)
    by_name: dict[tuple[int | None, str], list[int]] = {}
    for index, part in enumerate(model.parts):
        by_name.setdefault((part.container, part.name), []).append(index)

    def twin(index: int) -> int | None:
        part = model.parts[index]
        name = other_side(part.name)
        found = [index] if name == part.name else by_name.get((part.container, name))
        return nearest(model, index, found) if found else None

    edits: list[Edit] = []
    done: set[frozenset[int]] = set()
    for index in sorted({at for part in parts for at in forest.joints_at.get(part, ())}):
        joint = model.joints[index]
        if joint.part0 is None or joint.part1 is None:
            continue
        part0, part1 = twin(joint.part0), twin(joint.part1)
        if part0 is None or part1 is None or {part0, part1} == {joint.part0, joint.part1}:
            continue
        if frozenset((joint.part0, joint.part1)) in done:
            continue
        done.add(frozenset((part0, part1)))
        sided = joint.part1 if part1 != joint.part1 else joint.part0
        pivot = _reflected(pivot_of(model, joint), model, sided, twin(sided) or 0)
        new = new_joint(model, joint.class_name, part0, part1, pivot)
        new = new._replace(name=other_side(joint.name), enabled=joint.enabled)
        old = _between(forest, part0, part1)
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


def _between(forest: Forest, a: int, b: int) -> list[int]:
    joints = forest.model.joints
    return [index for index in forest.joints_at.get(b, ()) if joints[index].other(b) == a]
