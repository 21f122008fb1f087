"""Attachments and Bones: records on their part, and meshes named ``_Att``."""

from __future__ import annotations

from typing import Any, NamedTuple

from ...core.cframe import CFrame
from ...core.model.instances import Attachment
from . import names, placing
from .layout import Layout
from .offsets import grown
from .stored import cframe_in, is_editable, source_in
from .survey import NONE
from .transaction import Transaction


class Holder(NamedTuple):
    """Where an attachment is kept: in a slot of its part's list, or else as an object."""

    part: int
    slot: int
    node: int = NONE


def read(layout: Layout) -> tuple[list[Attachment], list[Holder]]:
    survey = layout.survey
    found: list[Attachment] = []
    holders = []
    for part, node in enumerate(layout.nodes):
        first = len(found)
        for slot, record in enumerate(survey.data[node].attachments.values()):
            outer = first + record.parent if record.parent >= 0 else None
            cframe = grown(layout.growths, part, cframe_in(record.cframe))
            source = source_in(record)
            found.append(Attachment(record.name, part, cframe, record.is_bone, outer, source))
            holders.append(Holder(part, slot))

    for node, obj in enumerate(survey.objects[: survey.member_count]):
        if layout.part_at[node] == NONE and layout.part_above[node] != NONE:
            name = names.stem(obj.name)
            if name.endswith("_Att"):
                part = layout.part_above[node]
                cframe = layout.parts[part].cframe.inverse() @ layout.units.cframe(
                    survey.world[node]
                )
                found.append(Attachment(name.removesuffix("_Att") + "Attachment", part, cframe))
                holders.append(Holder(part, -1, node))
    return found, holders


def move(changes: Transaction, layout: Layout, holder: Holder, cframe: CFrame) -> None:
    if holder.node == NONE:
        if is_editable(obj := layout.objects[holder.part]):
            changes.data(obj).attachments[holder.slot].cframe = cframe
    elif is_editable(layout.survey.objects[holder.node]):
        wanted = layout.parts[holder.part].cframe @ cframe
        now = layout.units.cframe(layout.survey.world[holder.node])
        placing.move(
            changes, layout.survey, {holder.node: layout.units.matrix(wanted @ now.inverse())}
        )


def add(data: Any, attachment: Attachment, parent: int = -1) -> Any:
    """Store an attachment on a part. ``parent`` is a position in that part's own list."""
    record = data.attachments.add()
    record.name, record.cframe = attachment.name, attachment.cframe
    if attachment.is_bone or parent >= 0:
        record.is_bone, record.parent = attachment.is_bone, parent
    if attachment.source is not None:
        record.source = attachment.source
    return record
