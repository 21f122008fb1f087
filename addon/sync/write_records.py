"""Writing one joint record or attachment, so that `read` gives back what was written."""

from __future__ import annotations

from bpy.types import Object

from ...core.assemblies import pose
from ...core.cframe import IDENTITY, CFrame
from ...core.model.classes import JOINT_PRECEDENCE, MOTORS
from ...core.model.instances import Attachment, Joint, Link
from ..data import uids
from ..data.fields import set_quietly, unset
from ..data.object_records import INACTIVE, AttachmentRecord, JointRecord, PartData
from ..data.stored import is_editable, part_data
from ..data.transaction import Transaction
from ..objects import transforms
from ..read import joint_records
from ..read.attachments import Holder
from ..read.part_index import PartIndex


def fill(record: JointRecord, joint: Joint | Link, part0: Object | None) -> None:
    """Store all that a joint says of itself."""
    record.class_name = joint.class_name
    record.name = joint.name
    record.part0 = part0
    if not record.uid:
        record.uid = joint.uid or uids.new()
    if record.enabled != joint.enabled:
        set_quietly(record, JointRecord.enabled, joint.enabled)
    # Blender copies every field that was ever set on each update, so defaults stay unset.
    if record.is_link != (isinstance(joint, Link) or joint.class_name not in JOINT_PRECEDENCE):
        record.is_link = not record.is_link
    motion = pose.motion(joint) if isinstance(joint, Joint) else IDENTITY
    unset(record, JointRecord.c0, JointRecord.c1, JointRecord.pose)
    if joint.c0 != IDENTITY:
        record.c0 = joint.c0
    if joint.c1 != IDENTITY:
        record.c1 = joint.c1
    if motion != IDENTITY:
        record.pose = motion


def regrow(part_index: PartIndex, record: JointRecord, part0: int | None, part1: int) -> None:
    """Store a record's frames as a reading takes them, now that one of its parts has grown."""
    if record.has_slack:
        record.slack = joint_records.grown_slack(part_index, record, part0, part1)
    record.c0, record.c1 = joint_records.grown_frames(part_index, record, part0, part1)


def note_side(record: JointRecord, joint: Joint, side: int, part0: CFrame, part1: CFrame) -> None:
    """Store which side an active joint moves, and where that side stands."""
    record.moving_side = side
    unset(record, JointRecord.is_waiting)
    _note_slack(record, joint, side, part0, part1)


def note_inactive(part_index: PartIndex, record: JointRecord, joint: Joint) -> None:
    """Store that a joint moves nothing, and where its Part1 stands if it is waiting."""
    record.moving_side = INACTIVE
    record.is_waiting = joint_records.can_wait(joint)
    if record.is_waiting:
        _note_slack(record, joint, 1, *(part_index.rest_cframes[part] for part in joint.ends))


def add_attachment(
    data: PartData, attachment: Attachment, parent: int | None = None
) -> AttachmentRecord:
    """Store an attachment on a part. ``parent`` is a slot in the list of the same part."""
    record = data.attachments.add()
    record.name, record.cframe = attachment.name, attachment.cframe
    record.uid = attachment.uid or uids.new()
    if attachment.is_bone:
        record.is_bone = True
    if parent is not None:
        record.parent = parent
    if attachment.source is not None:
        record.source = attachment.source
    return record


def move_attachment(
    changes: Transaction, part_index: PartIndex, holder: Holder, cframe: CFrame
) -> None:
    """Give an attachment a CFrame, whether a record or an object stands for it."""
    hierarchy, units = part_index.hierarchy, part_index.units
    if holder.slot is not None:
        if is_editable(obj := part_index.objects[holder.part]):
            changes.writable(part_data(obj)).attachments[holder.slot].cframe = cframe
    elif holder.node is not None and is_editable(hierarchy.objects[holder.node]):
        wanted = part_index.parts[holder.part].cframe @ cframe
        now = units.cframe(hierarchy.world[holder.node])
        transforms.move(changes, hierarchy, {holder.node: units.matrix(wanted @ now.inverse())})


def _note_slack(record: JointRecord, joint: Joint, side: int, part0: CFrame, part1: CFrame) -> None:
    actual = pose.fitting(joint, part0, part1, side)
    if joint_records.differ(actual, joint_records.frame_on(joint, side), part1, margin=0.5):
        record.has_slack, record.slack = True, actual
    elif record.has_slack:
        record.has_slack = False
    if joint.class_name in MOTORS:
        record.part1_position = part1.position
