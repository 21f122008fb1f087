"""Joint records: what is stored on each Part1 object, squared with what the user has done since.

A record notes which side it was last seen to move, and where that side stood if it did not fit.
If the side stands elsewhere now, a hand moved it, and the joint is rewritten to match.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from bpy.types import Object

from ...core import pose
from ...core.cframe import IDENTITY, CFrame
from ...core.classes import JOINT_TURNS, MOTORS
from ...core.model import Joint, Link
from . import curves
from .bindings import Binding
from .layout import Layout
from .stored import cframe_in, data_of, source_in
from .survey import NONE

#: The value of a record's `moving_side` while it is inactive.
IDLE = -1


class Records(NamedTuple):
    bindings: list[Binding]
    links: list[Link]
    #: Records, by part and slot, whose other part was deleted or that Ctrl-P replaced.
    stale: list[tuple[int, int]]


def read(layout: Layout, storage: int) -> Records:
    """Every record. ``storage`` is the container for joints that are kept outside Workspace."""
    found = Records([], [], [])
    for part, node in enumerate(layout.nodes):
        for slot, record in enumerate(layout.survey.data[node].joints.values()):
            other = record.part0
            part0 = layout.part_of.get(other)
            container = storage if record.in_storage else layout.parts[part].container
            if part0 is None and not (other and other.users_collection):
                found.stale.append((part, slot))
            elif record.is_link:
                link = Link(record.class_name, part0, part, record.enabled, record.name, container)
                c0, c1 = cframe_in(record.c0), cframe_in(record.c1)
                found.links.append(link._replace(source=source_in(record), c0=c0, c1=c1))
            elif binding := _binding(layout, record, part0, part, slot, container):
                found.bindings.append(binding)
            else:
                found.stale.append((part, slot))
    return found


def fill(record: Any, joint: Joint | Link, part0: Object | None) -> None:
    """Store all that a joint says of itself."""
    record.class_name = joint.class_name
    record.name = joint.name
    record.part0 = part0
    # By key, so that the property's update callback does not run.
    if record.enabled != joint.enabled:
        record["enabled"] = joint.enabled
    # Blender copies every field that was ever set on each update, so defaults stay unset.
    if record.is_link != (isinstance(joint, Link) or joint.class_name not in JOINT_TURNS):
        record.is_link = not record.is_link
    motion = pose.motion(joint) if isinstance(joint, Joint) else IDENTITY
    for name, frame in (("c0", joint.c0), ("c1", joint.c1), ("pose", motion)):
        if frame == IDENTITY:
            record.property_unset(name)
        else:
            setattr(record, name, frame)


def note_side(record: Any, joint: Joint, side: int, part0: CFrame, part1: CFrame) -> None:
    """Store which side an active joint moves, and where that side stands."""
    actual = pose.fitting(joint, part0, part1, side)
    record.moving_side = side
    if _differ(actual, _frame(joint, side), part1, margin=0.5):
        record.has_slack, record.slack = True, actual
    elif record.has_slack:
        record.has_slack = False
    if joint.class_name in MOTORS:
        record.part1_position = part1.position


def _binding(
    layout: Layout, record: Any, part0: int | None, part1: int, slot: int, container: int | None
) -> Binding | None:
    """None if the user has replaced the joint."""
    class_name, side, name = record.class_name, record.moving_side, record.name
    label = f"{layout.parts[part1].label}.{name or class_name}"
    stored = joint = Joint(
        class_name, part0, part1, cframe_in(record.c0), cframe_in(record.c1), record.enabled, name,
        IDENTITY, 0.0, container, label, source_in(record),
    )  # fmt: skip
    pivot = None
    if part0 is None:
        side = IDLE
    elif record.is_mirrored and not layout.is_hung[child := (part0, part1)[side]]:
        node = layout.nodes[child]
        if layout.part_above[node] != NONE:
            return None
        # Alt-P disables the joint. If instead its pivot was destroyed, the stored link went too.
        if layout.survey.data[node].link is not None:
            joint = joint._replace(enabled=False)
        side = IDLE

    if class_name in MOTORS:
        pivot = layout.survey.nodes.get(record.pivot) if side != IDLE else None
        if pivot not in layout.pivot_frames or not record.is_mirrored:
            pivot = None
        if (last := cframe_in(record.pose)) != IDENTITY:
            stored, joint = _posed(stored, last), _posed(joint, last)
        if pivot is not None:
            joint = _as_pivot_stands(layout, joint, pivot, side)
    if side != IDLE and part0 is not None:
        joint = _as_parts_stand(layout, joint, record, side)
    if layout.survey.at_rest and pivot is not None:
        joint = _posed(joint, IDENTITY)
    reframed = joint.c0 is not stored.c0 or joint.c1 is not stored.c1
    outdated = reframed or joint.enabled != stored.enabled
    outdated |= pivot is not None and _differ(pose.motion(joint), pose.motion(stored), IDENTITY)
    return Binding(
        joint,
        "RECORD",
        record.order,
        part1,
        slot,
        None,
        pivot,
        outdated,
        reframed,
        record.made_from,
    )


def _as_pivot_stands(layout: Layout, joint: Joint, pivot: int, side: int) -> Joint:
    """The pivot gives the pose, and its unposed place gives the frame on the side that stays."""
    still = (joint.part1, joint.part0)[side]
    assert still is not None
    rest, now = layout.pivot_frames[pivot]
    holder = layout.parts[still].cframe
    expected = holder @ _frame(joint, 1 - side)
    if pivot in layout.survey.disturbed:
        # Only `now` means anything. Either the part kept its axes, or the joint kept its pose.
        last = pose.motion(joint) if side else pose.motion(joint).inverse()
        kept_axes = (expected @ last).distance_to(now) <= pose.HOLD_DISTANCE
        rest = expected if kept_axes else now @ last.inverse()
    # A copy of a part can still hang from the original's pivot, which says nothing of its frame.
    if layout.part_above[pivot] == still and _differ(rest, expected, holder):
        frame = holder.inverse() @ rest
        joint = joint._replace(c0=frame) if side else joint._replace(c1=frame)
    turn = rest.inverse() @ now
    return _posed(joint, turn if side else turn.inverse())


def _as_parts_stand(layout: Layout, joint: Joint, record: Any, side: int) -> Joint:
    """A part moved by hand rewrites its side."""
    assert joint.part0 is not None and joint.part1 is not None
    part0, part1 = layout.parts[joint.part0].cframe, layout.parts[joint.part1].cframe
    expected = cframe_in(record.slack) if record.has_slack else _frame(joint, side)
    if not _differ(pose.fitting(joint, part0, part1, side), expected, part1):
        return joint
    if joint.class_name in MOTORS and not record.is_mirrored:
        part1_stayed = not _differ(part1.at(record.part1_position[:]), part1, part1)
        return pose.fitted(joint, part0, part1, side=0 if part1_stayed else 1)
    return pose.fitted(joint, part0, part1, side=side)


def parked_pose(layout: Layout, joint: Joint, pivot: Object) -> Joint:
    """The joint in the pose that the keys of its idle pivot give at the current frame."""
    turn = layout.units.cframe(curves.basis_at(pivot, layout.survey.scene.frame_current_final))
    return _posed(joint, turn.inverse() if data_of(pivot).is_reversed else turn)


def _posed(joint: Joint, motion: CFrame) -> Joint:
    # A Motor only turns about Z. Any other pose of its pivot counts as moving the part by hand.
    if joint.class_name == "Motor":
        return joint._replace(current_angle=math.atan2(motion.r10, motion.r00))
    return joint._replace(transform=motion)


def _frame(joint: Joint, side: int) -> CFrame:
    return joint.c1 if side else joint.c0


def _differ(a: CFrame, b: CFrame, near: CFrame, margin: float = 1.0) -> bool:
    """Whether two frames differ by more than float32 loses at the position of ``near``."""
    if math.dist(a, b) <= margin * 2e-5:
        return False
    reach = max(abs(near[0]), abs(near[1]), abs(near[2]), abs(a[0]), abs(a[1]), abs(a[2]))
    return (
        math.dist(a[:3], b[:3]) > margin * (2e-5 + 2e-6 * reach)
        or math.dist(a[3:], b[3:]) > margin * 2e-5
    )
