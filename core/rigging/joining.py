"""Making joints between parts as they stand, and changing them without moving anything."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from ..assemblies import pose
from ..assemblies.forest import Forest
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


def nearest(model: Model, part: int, among: Iterable[int]) -> int:
    cframe = model.parts[part].cframe
    return min(among, key=lambda other: model.parts[other].cframe.distance_to(cframe))


def new_joint(
    model: Model, class_name: str, part0: int, part1: int, pivot: CFrame | None = None
) -> Joint:
    """A joint that holds as the parts stand. By default a motor pivots where they meet."""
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
        between = joints_between(forest, part0, part)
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
    # All anchored parts are one group, whose number is no part's.
    ground = len(model.parts)
    leader: dict[int, int] = {}

    def group(part: int) -> int:
        root = forest.root[part]
        root = ground if model.parts[root].anchored else root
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
    part0, part1 = (model.parts[end].cframe for end in joint.ends)
    joint = pose.fitted(joint._replace(c0=part0.inverse() @ pivot), part0, part1, side=1)
    return [SetJoint(index, joint), *follow(RigIndex(model), joint)]


def reframed(forest: Forest, index: int, joint: Joint) -> list[Edit]:
    """Give a joint another C0 or C1, which moves the side away from the root."""
    return [*reshaped(forest, {index: joint}), *follow(RigIndex(forest.model), joint)]


def follow(rig_index: RigIndex, joint: Joint) -> Iterator[FollowUp]:
    """Update what the engine rebuilds a joint from, a Grip or RigAttachments, to match it."""
    if joint.name == RIGHT_GRIP and joint.part1 is not None:
        tool = rig_index.gear_of.get(rig_index.model.parts[joint.part1].container)
        if tool is not None and rig_index.handle_of(tool) == joint.part1:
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
    held = (joints[joint] for joint in forest.joints_at.get(index, ()))
    return [ResizePart(index, size), *(edit for joint in held for edit in follow(rig_index, joint))]


def joints_between(forest: Forest, a: int, b: int) -> list[int]:
    joints = forest.model.joints
    return [index for index in forest.joints_at.get(b, ()) if joints[index].other(b) == a]
