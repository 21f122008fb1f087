"""Rules on rigs as a whole: what an animation needs of them."""

from __future__ import annotations

from collections.abc import Iterator

from .. import wording
from ..assemblies import explain, pose
from ..errors import RootPartError
from ..model.classes import ACCESSORIES
from ..model.instances import Joint
from ..model.rig_names import namesakes
from ..physics.mechanisms import mechanisms
from ..rigging import joining
from ..rigging.block_rigs import LIMBS
from ..rigging.edits import (
    AddJoint,
    Edit,
    RenamePart,
    SetAnchored,
    SetAttachment,
    SetJoint,
)
from ..rigging.rooting import Remedy, make_root
from .registry import Problem, Subject, rule
from .roots import usurped


@rule("reversed-motor", "warning")
def reversed_motor(subject: Subject) -> Iterator[Problem]:
    """The root is on a motor's Part1 side, so the motor moves Part0."""
    model, forest = subject.model, subject.forest
    explained = {assembly.root for _, assembly in usurped(subject)}
    expected = set(subject.expected_roots)
    for root, motors in subject.motors.items():
        reversed_ = [index for index in motors if forest.is_reversed(index)]
        if not reversed_ or root in explained:
            continue
        if root not in expected and (problem := _misplaced_root(subject, root, reversed_)):
            yield problem
            continue
        for index in reversed_:
            joint = model.joints[index]
            yield Problem(
                joint,
                f"It moves its Part0, {subject.name(joint.part0)}, because the root "
                f"{subject.name(root)} is on the side of its Part1, {subject.name(joint.part1)}.",
                Remedy(
                    f"Swap its ends{_clips_affected(subject, index)}",
                    (SetJoint(index, pose.swapped(joint)),),
                ),
                repeat=("reversed motor", "reversed motors"),
                scope=root,
            )


def _misplaced_root(subject: Subject, root: int, reversed_: list[int]) -> Problem | None:
    """One finding, if the motors all point away from some other part that could be the root."""
    model, forest = subject.model, subject.forest
    depths = dict(forest.subtree(root))
    start = max((model.joints[index].ends[0] for index in reversed_), key=depths.__getitem__)
    on_the_way = set(forest.route(start, root)) & set(subject.motors[root])
    if on_the_way != set(reversed_):
        return None
    try:
        remedy = make_root(forest, start, firmly=True)
    except RootPartError:
        return None
    names = wording.listed(explain.name_of(model.joints[index]) for index in reversed_)
    message = (
        f"The motors lead away from {subject.name(start)}, but {subject.name(root)} is the root: "
        f"{explain.why_beaten(forest, root, start)}. So {names} will move Part0, not Part1."
    )
    return Problem(model.joints[reversed_[0]], message, remedy, parts=(start, root))


def _clips_affected(subject: Subject, index: int) -> str:
    joint, parts = subject.model.joints[index], subject.model.parts
    pair = tuple(parts[end].name for end in joint.ends)
    clips = [clip.name for clip in subject.model.clips if {pair, pair[::-1]} & clip.pairs]
    if not clips:
        return ""
    return f"; that changes how {wording.listed(dict.fromkeys(clips))} will play"


def _strays(subject: Subject) -> Iterator[tuple[int, int]]:
    """The root of each loose piece of a rig, and the root of the rig's body."""
    forest, parts = subject.forest, subject.model.parts
    linked = mechanisms(forest) if subject.rig_index.rigs else {}
    expected = set(subject.expected_roots)
    for members in subject.rig_index.rigs.values():
        roots = list(dict.fromkeys(forest.root[part] for part in members))
        body = max(roots, key=lambda root: (len(forest.members[root]), root in expected))
        if body in forest.children:
            for root in roots:
                if root != body and not parts[root].anchored and root not in linked:
                    yield root, body


@rule("loose-part", "warning")
def loose_part(subject: Subject) -> Iterator[Problem]:
    """A part of a rig is attached to nothing, and will fall off."""
    forest = subject.forest
    for root, body in subject.shared(_strays):
        # A joint that is there but inactive is the cause, and has its own rule.
        reasons = (forest.reason[index] for index in forest.joints_at.get(root, ()))
        if not subject.is_gear(root) and "outside-world" not in reasons:
            joint = _missing_joint(subject, root, forest.members[body])
            yield Problem(
                subject.model.parts[root],
                f"No joint holds {subject.name(root)} to the rest of its rig, so it will fall off.",
                Remedy(
                    f"Join it to {subject.name(joint.part0)} by a {joint.class_name}",
                    (AddJoint(joint),),
                ),
                repeat=("loose part", "loose parts"),
                scope=body,
                parts=(root,),
            )


def _missing_joint(subject: Subject, part: int, body: list[int]) -> Joint:
    """A standard limb's own motor, or else a weld to the nearest part."""
    model = subject.model
    named = {model.parts[member].name: member for member in reversed(body)}
    for limb in (limb for limbs in LIMBS.values() for limb in limbs):
        if limb.name == model.parts[part].name and limb.parent in named and limb.name not in named:
            pivot = model.parts[part].cframe @ limb.c1
            return joining.new_joint(model, "Motor6D", named[limb.parent], part, pivot)._replace(
                name=limb.joint
            )
    return joining.new_joint(model, "WeldConstraint", joining.nearest(model, part, body), part)


@rule("unwelded-accessory", "note")
def unwelded_accessory(subject: Subject) -> Iterator[Problem]:
    """An accessory in a rig has no weld yet. The Humanoid makes one when the game runs."""
    model = subject.model
    for root, _ in subject.shared(_strays):
        gear = subject.rig_index.gear_of.get(model.parts[root].container)
        if gear is not None and model.containers[gear].class_name in ACCESSORIES:
            yield Problem(
                model.parts[root],
                f"{model.containers[gear].name} has no weld, until the Humanoid makes one.",
                Remedy("Nothing, if the rig has a Humanoid and a matching attachment"),
                repeat=("unwelded accessory", "unwelded accessories"),
                parts=(root,),
            )


@rule("anchored-rig", "note")
def anchored_rig(subject: Subject) -> Iterator[Problem]:
    """Every part of a rig is anchored, so no animation will move it."""
    model = subject.model
    for members in subject.statues:
        keep = next((part for part in subject.expected_roots if part in members), members[0])
        freed = tuple(SetAnchored(part, False) for part in members if part != keep)
        yield Problem(
            model.parts[keep],
            f"All {len(members):,} parts of its rig are anchored, so the motors do nothing.",
            Remedy(f"To animate it, unanchor all but {subject.name(keep)}", freed),
            repeat=("wholly anchored rig", "wholly anchored rigs"),
            parts=tuple(members),
        )


@rule("duplicate-name", "error")
def duplicate_name(subject: Subject) -> Iterator[Problem]:
    """Parts that motors move share a name, and an animation finds its parts by name."""
    model = subject.model
    for root, motors in subject.motors.items():
        by_rig: dict[int | None, list[int]] = {}
        for index in motors:
            by_rig.setdefault(subject.rig_at(model.joints[index].part1), []).append(index)
        taken = {model.parts[part].name for part in subject.forest.members[root]}
        for rig_motors in by_rig.values():
            for name, parts in namesakes(model, rig_motors).items():
                free = (new for n in range(2, 1 << 30) if (new := f"{name}{n}") not in taken)
                edits = tuple(RenamePart(part, next(free)) for part in parts[1:])
                yield Problem(
                    model.parts[parts[0]],
                    f"{len(parts):,} parts that motors move are named {name}, "
                    "so an animation cannot tell them apart.",
                    Remedy("Give each its own name", edits),
                    None if subject.is_animated(root) else "note",
                    ("name that animated parts share", "names that animated parts share"),
                    root,
                    tuple(parts),
                )


@rule("rig-attachment", "warning")
def rig_attachment(subject: Subject) -> Iterator[Problem]:
    """A motor disagrees with the RigAttachments from which a Humanoid will rebuild it."""
    model = subject.model
    for root, motors in subject.motors.items():
        for index in motors:
            joint = model.joints[index]
            first, second = subject.rig_index.rig_attachments(joint)
            rig = subject.rig_at(joint.part1)
            if first is None or second is None or rig is None or model.containers[rig].rig != "R15":
                continue
            gaps = {
                point: (pose.apart(model.attachments[point].cframe, frame), frame)
                for point, frame in ((first, joint.c0), (second, joint.c1))
            }
            edits: list[Edit] = [
                SetAttachment(point, frame)
                for point, (apart, frame) in gaps.items()
                if not pose.is_small(apart)
            ]
            if edits:
                amount = explain.amount(max(apart for apart, _ in gaps.values()))
                yield Problem(
                    joint,
                    f"{joint.name} is {amount} off its RigAttachments, "
                    "from which the Humanoid rebuilds it.",
                    Remedy("Move the attachments to the motor", tuple(edits)),
                    repeat=("motor off its RigAttachments", "motors off their RigAttachments"),
                    scope=root,
                )
