"""Joint records: what is stored on each Part1 object, squared with what the user has done since.

A record notes which side it was last seen to move, and where that side stood if it did not fit.
If the side stands elsewhere now, a hand moved it, and the joint is rewritten to match.
A joint that is enabled but inactive is waiting. It follows in the same way, by its Part1 at rest.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from bpy.types import Object

from ...core.assemblies import pose
from ...core.assemblies.solver import solve
from ...core.cframe import IDENTITY, CFrame
from ...core.model.classes import MOTORS
from ...core.model.instances import Container, Joint, Link, Model
from ..data import fcurves
from ..data.object_records import INACTIVE, JointRecord
from ..data.stored import cframe_in, pivot_data, scene_data, source_in
from ..objects.hierarchy import NONE
from .joint_source import JointSource
from .part_index import PartIndex
from .scaled_offsets import grown

#: The parts of a waiting joint can be far apart in the hierarchy, where float32 errors add up.
_WAITING_MARGIN = 20


class Records(NamedTuple):
    joint_sources: list[JointSource]
    links: list[Link]
    #: Records, by part and slot, whose other part was deleted or that Ctrl-P replaced.
    stale: list[tuple[int, int]]


def read(part_index: PartIndex, storage: int) -> Records:
    """Every record. ``storage`` is the container for joints that are kept outside Workspace."""
    records = Records([], [], [])
    for part, node in enumerate(part_index.nodes):
        for slot, record in enumerate(part_index.hierarchy.data[node].joints.values()):
            other = record.part0
            part0 = part_index.part_of.get(other)
            container = storage if record.in_storage else part_index.parts[part].container
            if part0 is None and not (other and other.users_collection):
                records.stale.append((part, slot))
            elif record.is_link:
                link = Link(record.class_name, part0, part, record.enabled, record.name, container)
                c0, c1 = grown_frames(part_index, record, part0, part)
                records.links.append(
                    link._replace(source=source_in(record), c0=c0, c1=c1, uid=record.uid or None)
                )
            elif source := _joint_source(part_index, record, part0, part, slot, container):
                records.joint_sources.append(source)
            else:
                records.stale.append((part, slot))
    return records


def as_standing(
    part_index: PartIndex, joint_sources: list[JointSource], containers: list[Container]
) -> list[JointSource]:
    """Fit each joint that became active with its offset unmet, or the engine would move a part."""
    unmet = [index for index, source in enumerate(joint_sources) if _is_unmet(part_index, source)]
    if not unmet:
        return joint_sources
    model = Model(part_index.parts, [source.joint for source in joint_sources], containers)
    forest = solve(model, as_saved=scene_data(part_index.hierarchy.scene).as_saved)
    fitted = list(joint_sources)
    for index in unmet:
        if (child := forest.moving_side(index)) is not None:
            joint = model.joints[index]
            ends = (part_index.parts[part].cframe for part in joint.ends)
            joint = pose.fitted(joint, *ends, side=int(child == joint.part1))
            fitted[index] = fitted[index]._replace(joint=joint, is_outdated=True, is_reframed=True)
    return fitted


def _is_unmet(part_index: PartIndex, source: JointSource) -> bool:
    """Whether a record's parts may stand otherwise than it says, and do."""
    joint = source.joint
    if source.origin != "RECORD" or not can_wait(joint):
        return False
    record = part_index.hierarchy.data[part_index.nodes[source.holder]].joints[source.slot]
    if not record.has_slack and (record.is_waiting or record.moving_side != INACTIVE):
        return False
    part0, part1 = (part_index.parts[part].cframe for part in joint.ends)
    return not pose.is_small(pose.apart(part0 @ pose.offset(joint), part1))


def linked_pairs(part_index: PartIndex) -> Iterator[tuple[int, int]]:
    """The two parts of each link."""
    for part, node in enumerate(part_index.nodes):
        for record in part_index.hierarchy.data[node].joints:
            if record.is_link and (other := part_index.part_of.get(record.part0)) is not None:
                yield other, part


def can_wait(joint: Joint) -> bool:
    """Whether a joint could become active with no change to itself."""
    return joint.enabled and joint.part0 not in (None, joint.part1)


def _joint_source(
    part_index: PartIndex,
    record: JointRecord,
    part0: int | None,
    part1: int,
    slot: int,
    container: int | None,
) -> JointSource | None:
    """A record's joint as the scene has it now. None if the user has replaced it with Ctrl-P."""
    class_name, side, name = record.class_name, record.moving_side, record.name
    label = f"{part_index.parts[part1].label}.{name or class_name}"
    c0, c1 = grown_frames(part_index, record, part0, part1)
    stored = joint = Joint(
        class_name, part0, part1, c0, c1, record.enabled, name,
        IDENTITY, 0.0, container, label, source_in(record), record.uid or None,
    )  # fmt: skip
    pivot = None
    if part0 is None:
        side = INACTIVE
    elif record.is_mirrored and not part_index.is_parented_by_sync[child := (part0, part1)[side]]:
        node = part_index.nodes[child]
        if part_index.part_above[node] != NONE:
            return None
        # Alt-P disables the joint. If instead its pivot was deleted, `link` was cleared too.
        if part_index.hierarchy.data[node].link is not None:
            joint = joint._replace(enabled=False)
        side = INACTIVE

    if class_name in MOTORS:
        pivot = part_index.hierarchy.nodes.get(record.pivot) if side != INACTIVE else None
        if pivot not in part_index.pivot_frames or not record.is_mirrored:
            pivot = None
        if (last := cframe_in(record.pose)) != IDENTITY:
            stored, joint = _posed(stored, last), _posed(joint, last)
        if pivot is not None:
            joint = _as_pivot_stands(part_index, joint, pivot, side)
    if side != INACTIVE and part0 is not None:
        joint = _as_parts_stand(part_index, joint, record, side)
    elif record.is_waiting and can_wait(joint):
        joint = _as_parts_stand(part_index, joint, record, INACTIVE)
    if part_index.hierarchy.at_rest and pivot is not None:
        joint = _posed(joint, IDENTITY)
    reframed = joint.c0 is not stored.c0 or joint.c1 is not stored.c1
    outdated = reframed or joint.enabled != stored.enabled
    outdated |= pivot is not None and differ(pose.motion(joint), pose.motion(stored), IDENTITY)
    return JointSource(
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


def _as_pivot_stands(part_index: PartIndex, joint: Joint, pivot: int, side: int) -> Joint:
    """The pivot gives the pose, and its unposed place gives the frame on the side that stays."""
    still = joint.ends[1 - side]
    rest, now = part_index.pivot_frames[pivot]
    holder = part_index.parts[still].cframe
    expected = holder @ frame_on(joint, 1 - side)
    # A copy of a part can still be a child of the original's pivot, which gives it no frame.
    if part_index.part_above[pivot] == still and differ(rest, expected, holder):
        frame = holder.inverse() @ rest
        joint = joint._replace(c0=frame) if side else joint._replace(c1=frame)
    motion = rest.inverse() @ now
    return _posed(joint, motion if side else motion.inverse())


def _as_parts_stand(part_index: PartIndex, joint: Joint, record: JointRecord, side: int) -> Joint:
    """A part moved by hand rewrites its side."""
    ends = joint.ends
    part0, part1 = (part_index.parts[part].cframe for part in ends)
    margin = 1
    if side == INACTIVE:
        side, margin = 1, _WAITING_MARGIN
        part0, part1 = (part_index.rest_cframes[part] for part in ends)
    expected = frame_on(joint, side)
    if record.has_slack:
        expected = grown_slack(part_index, record, *ends)
    if not differ(pose.fitting(joint, part0, part1, side), expected, part1, margin):
        return joint
    if joint.class_name in MOTORS and not record.is_mirrored:
        part1_stayed = not differ(part1.at(record.part1_position[:]), part1, part1)
        return pose.fitted(joint, part0, part1, side=0 if part1_stayed else 1)
    return pose.fitted(joint, part0, part1, side=side)


def parked_pose(part_index: PartIndex, joint: Joint, pivot: Object) -> Joint:
    """The joint in the pose that the keys of its inactive pivot give at the current frame."""
    motion = part_index.units.cframe(
        fcurves.basis_at(pivot, part_index.hierarchy.scene.frame_current_final)
    )
    return _posed(joint, motion.inverse() if pivot_data(pivot).is_reversed else motion)


def _posed(joint: Joint, motion: CFrame) -> Joint:
    # A Motor only turns about Z. Any other pose of its pivot counts as moving the part by hand.
    if joint.class_name == "Motor":
        return joint._replace(current_angle=math.atan2(motion.r10, motion.r00))
    return joint._replace(transform=motion)


def grown_frames(
    part_index: PartIndex, record: JointRecord, part0: int | None, part1: int
) -> tuple[CFrame, CFrame]:
    """A record's C0 and C1, carried by the growth of their parts."""
    c0, c1 = cframe_in(record.c0), cframe_in(record.c1)
    if not part_index.growths:
        return c0, c1
    return grown(part_index.growths, part0, c0), grown(part_index.growths, part1, c1)


def grown_slack(
    part_index: PartIndex, record: JointRecord, part0: int | None, part1: int
) -> CFrame:
    """A record's slack, carried by the growth of the part that it moves."""
    part = part0 if record.moving_side == 0 else part1
    return grown(part_index.growths, part, cframe_in(record.slack))


def frame_on(joint: Joint, side: int) -> CFrame:
    """C0 for side 0, and C1 for side 1."""
    return joint.c1 if side else joint.c0


def differ(a: CFrame, b: CFrame, near: CFrame, margin: float = 1.0) -> bool:
    """Whether two frames differ by more than float32 loses at the position of ``near``."""
    if math.dist(a, b) <= margin * 2e-5:
        return False
    reach = max(abs(near[0]), abs(near[1]), abs(near[2]), abs(a[0]), abs(a[1]), abs(a[2]))
    return (
        math.dist(a[:3], b[:3]) > margin * (2e-5 + 2e-6 * reach)
        or math.dist(a[3:], b[3:]) > margin * 2e-5
    )
