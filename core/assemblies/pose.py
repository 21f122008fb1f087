"""The joint equation, ``Part0 * C0 * Transform = Part1 * C1``, solved for each of its terms."""

from __future__ import annotations

from collections.abc import Mapping

from ..cframe import IDENTITY, CFrame
from ..model.classes import MOTORS
from ..model.instances import Joint, Model
from .forest import Forest

#: A joint whose two sides are within these, in studs and radians, holds as it is.
HOLD_DISTANCE = 0.005
HOLD_ANGLE = 0.005


def motion(joint: Joint) -> CFrame:
    """What stands between C0 and C1: the Transform, then CurrentAngle about Z.

    How the engine combines the two when a Motor6D has both is not known.
    """
    if joint.class_name not in MOTORS:
        return IDENTITY
    rotation = CFrame.angles(z=joint.current_angle) if joint.current_angle else None
    if joint.class_name == "Motor":
        return rotation or IDENTITY
    return joint.transform @ rotation if rotation else joint.transform


def offset(joint: Joint) -> CFrame:
    """Where the joint wants Part1, in Part0's frame."""
    moved = motion(joint)
    frame = joint.c0 if moved is IDENTITY else joint.c0 @ moved
    return frame if joint.c1 == IDENTITY else frame @ joint.c1.inverse()


def posed(forest: Forest, transforms: Mapping[int, CFrame] | None = None) -> list[CFrame]:
    """Where the engine puts every part: roots stay, and each joint places its far side.

    ``transforms`` replaces the Transform of the joints with those indices.
    """
    model = forest.model
    cframes = [part.cframe for part in model.parts]
    for part in forest.order:
        index, parent = forest.joint[part], forest.parent[part]
        if index is None or parent is None:
            continue
        joint = model.joints[index]
        if transforms and index in transforms:
            joint = joint._replace(transform=transforms[index])
        step = offset(joint)
        cframes[part] = cframes[parent] @ (step if part == joint.part1 else step.inverse())
    return cframes


def gap(model: Model, joint: Joint) -> tuple[float, float]:
    """How far Part1 is from where the joint wants it, in studs and in radians."""
    if joint.part0 is None or joint.part1 is None:
        return (0.0, 0.0)
    return apart(model.parts[joint.part0].cframe @ offset(joint), model.parts[joint.part1].cframe)


def apart(a: CFrame, b: CFrame) -> tuple[float, float]:
    """How far two frames are from each other, in studs and in radians."""
    return (a.distance_to(b), a.angle_to(b))


def is_small(difference: tuple[float, float]) -> bool:
    """Whether a `gap`, or how far two frames are `apart`, is too little to matter."""
    distance, angle = difference
    return distance <= HOLD_DISTANCE and angle <= HOLD_ANGLE


def fitted(joint: Joint, part0: CFrame, part1: CFrame, *, side: int) -> Joint:
    """The joint with C0 (``side`` 0) or C1 (1) rewritten to hold with its parts at these places."""
    frame = fitting(joint, part0, part1, side)
    return joint._replace(c1=frame) if side else joint._replace(c0=frame)


def fitting(joint: Joint, part0: CFrame, part1: CFrame, side: int) -> CFrame:
    """That C0 or C1 alone."""
    moved = motion(joint)
    if side:
        return part1.inverse() @ (part0 @ (joint.c0 if moved is IDENTITY else joint.c0 @ moved))
    return part0.inverse() @ (
        part1 @ (joint.c1 if moved is IDENTITY else joint.c1 @ moved.inverse())
    )


def transform_between(joint: Joint, part0: CFrame, part1: CFrame) -> CFrame:
    """The Transform that would make the joint hold with its parts at these places."""
    return (part0 @ joint.c0).inverse() @ part1 @ joint.c1


def swapped(joint: Joint) -> Joint:
    """The same joint in the same pose, with Part0 and Part1 exchanged."""
    if joint.class_name == "Motor":
        joint = joint._replace(current_angle=-joint.current_angle)
    else:
        joint = joint._replace(transform=motion(joint).inverse(), current_angle=0.0)
    return joint._replace(part0=joint.part1, part1=joint.part0, c0=joint.c1, c1=joint.c0)


def pivot_of(model: Model, joint: Joint) -> CFrame:
    """Where the C0 of a joint that has both its parts is in the world."""
    part0, _ = joint.ends
    return model.parts[part0].cframe @ joint.c0
