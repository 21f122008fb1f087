"""Rules on single joints: those that do nothing, and those that will move parts on loading."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ..assemblies import explain, pose
from ..model.classes import MOTORS
from ..model.instances import Joint
from ..rigging.edits import (
    Edit,
    RemoveJoint,
    SetAnchored,
    SetJoint,
)
from ..rigging.rooting import Remedy
from .registry import Problem, Severity, Subject, rule


def _removal(index: int, joint: Joint) -> Remedy:
    return Remedy(f"Remove {explain.name_of(joint)}", (RemoveJoint(index),))


def _repeat(joint: Joint, phrase: str) -> tuple[str, str]:
    return (f"{joint.class_name} {phrase}", f"{joint.class_name}s {phrase}")


def _why(subject: Subject, index: int) -> str:
    return explain.why_inactive(subject.forest, index) or ""


@rule("frozen-motor", "warning")
def frozen_motor(subject: Subject) -> Iterator[Problem]:
    """A motor cannot move, because a weld, a loop or two anchors hold its parts."""
    model, forest = subject.model, subject.forest
    statues = {part for statue in subject.statues for part in statue}
    for index, joint in subject.joints("duplicate", "loop", "between-anchors", "both-anchored"):
        if joint.class_name not in MOTORS or joint.part0 is None or joint.part1 is None:
            continue
        route = forest.route(joint.part0, joint.part1)
        welds = [step for step in route if model.joints[step].class_name not in MOTORS]
        if forest.reason[index] == "duplicate" and not welds:
            continue
        if forest.root[joint.part0] != forest.root[joint.part1]:
            if joint.part1 in statues:
                continue
            keep = subject.expected_roots
            anchor = min(forest.root[joint.part1], forest.root[joint.part0], key=keep.__contains__)
            remedy = Remedy(f"Unanchor {subject.name(anchor)}", (SetAnchored(anchor, False),))
        elif welds:
            # The weld at the motor's own part is the likeliest to be the stray one.
            remedy = _removal(welds[-1], model.joints[welds[-1]])
        else:
            remedy = Remedy("Remove one motor of the loop", (RemoveJoint(index),))
        yield Problem(
            joint,
            f"{explain.name_of(joint)} cannot move {subject.name(joint.part1)}. "
            + _why(subject, index),
            remedy,
            repeat=_repeat(joint, "that cannot move"),
            scope=forest.root[joint.part0],
        )


@rule("missing-part", "warning")
def missing_part(subject: Subject) -> Iterator[Problem]:
    """A joint has no Part0 or no Part1. It only matters for a motor of a loose part."""
    for index, joint in subject.joints("missing-part"):
        end = joint.part0 if joint.part1 is None else joint.part1
        # Scripts fill in the other end of a tool's motor when it is equipped.
        is_loose = end is not None and not (
            subject.is_gear(end) or subject.model.parts[end].anchored
        )
        matters = joint.class_name in MOTORS and is_loose
        severity: Severity = "warning" if matters else "note"
        remedy = Remedy("Set the missing part, or remove the joint", (RemoveJoint(index),))
        repeat = ("joint with a nil end", "joints with a nil end")
        yield Problem(joint, _why(subject, index), remedy, severity, repeat)


@rule("self-joint", "warning")
def self_joint(subject: Subject) -> Iterator[Problem]:
    """A joint has the same part at both ends. For a weld, that is harmless."""
    for index, joint in subject.joints("self"):
        severity: Severity = "warning" if joint.class_name in MOTORS else "note"
        repeat = _repeat(joint, "from a part to itself")
        yield Problem(joint, _why(subject, index), _removal(index, joint), severity, repeat)


@rule("duplicate-joint", "warning")
def duplicate_joint(subject: Subject) -> Iterator[Problem]:
    """Two joints hold the same two parts. If they agree on the offset, that is harmless."""
    model, forest = subject.model, subject.forest
    for index, joint in subject.joints("duplicate"):
        (step,) = forest.route(*joint.ends)
        active = model.joints[step]
        if joint.class_name in MOTORS and active.class_name not in MOTORS:
            continue
        wanted = pose.offset(active if active.part0 == joint.part0 else pose.swapped(active))
        apart = pose.apart(pose.offset(joint), wanted)
        message = _why(subject, index)
        severity: Severity = "note"
        if not pose.is_small(apart):
            message += (
                f" They disagree by {explain.amount(apart)}, and Roblox does not say which wins."
            )
            severity = "warning"
        phrase = "repeating another joint" if severity == "note" else "at odds with another joint"
        yield Problem(joint, message, _removal(index, joint), severity, _repeat(joint, phrase))


@rule("weld-loop", "note")
def weld_loop(subject: Subject) -> Iterator[Problem]:
    """A weld closes a loop, so it waits until another joint of the loop is gone."""
    for index, joint in subject.joints("loop"):
        if joint.class_name not in MOTORS:
            message = "It closes a loop, so it does nothing while the other joints hold."
            remedy = Remedy("Nothing, or remove it", (RemoveJoint(index),))
            yield Problem(joint, message, remedy, repeat=_repeat(joint, "closing a loop"))


@rule("joint-offset", "warning")
def joint_offset(subject: Subject) -> Iterator[Problem]:
    """An active joint does not fit its parts, so they will snap into place on loading."""
    model, forest = subject.model, subject.forest
    for index, joint in subject.joints(None):
        apart = pose.gap(model, joint)
        if not pose.is_small(apart):
            moving = forest.moving_side(index)
            part0, part1 = joint.ends
            ends = (model.parts[part0].cframe, model.parts[part1].cframe)
            side = int(moving == joint.part1)
            fit: tuple[Edit, ...] = ()
            if math.isfinite(
                sum(ends[0]) + sum(ends[1]) + sum(joint.c1 if side == 0 else joint.c0)
            ):
                fit = (SetJoint(index, pose.fitted(joint, *ends, side=side)),)
            yield Problem(
                joint,
                f"{subject.name(moving)} will snap by {explain.amount(apart)} "
                "when the joint takes hold.",
                Remedy(f"Rewrite C{side} to keep {subject.name(moving)} where it stands", fit),
                repeat=("joint that will snap", "joints that will snap"),
                scope=forest.root[part0],
            )


@rule("split-assembly", "warning")
def split_assembly(subject: Subject) -> Iterator[Problem]:
    """Loose parts are welded between two anchors, and go with only one of them."""
    forest = subject.forest
    for index, joint in subject.joints("between-anchors"):
        if joint.class_name not in MOTORS:
            root0, root1 = (forest.root[end] for end in joint.ends)
            anchor = root0 if root1 in subject.expected_roots else root1
            yield Problem(
                joint,
                f"{_why(subject, index)} Moving one of them will tear the parts apart here.",
                Remedy(f"Unanchor {subject.name(anchor)}", (SetAnchored(anchor, False),)),
                repeat=(
                    "weld where anchors split an assembly",
                    "welds where anchors split an assembly",
                ),
            )


@rule("anchored-joint", "note")
def anchored_joint(subject: Subject) -> Iterator[Problem]:
    """A weld joins two anchored parts, so it does nothing until one is unanchored."""
    for index, joint in subject.joints("both-anchored"):
        if joint.class_name not in MOTORS:
            remedy = Remedy("Nothing, or remove it", (RemoveJoint(index),))
            repeat = _repeat(joint, "between anchored parts")
            yield Problem(joint, "Both its parts are anchored.", remedy, repeat=repeat)


@rule("outside-world", "warning")
def outside_world(subject: Subject) -> Iterator[Problem]:
    """A joint and its parts are not together in Workspace or in one WorldModel."""
    for index, joint in subject.joints("outside-world"):
        remedy = Remedy("Move the joint and both parts into Workspace, or into one WorldModel")
        repeat = ("joint outside Workspace", "joints outside Workspace")
        yield Problem(joint, _why(subject, index), remedy, repeat=repeat)
