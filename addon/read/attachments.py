"""Attachments and Bones: records on their part, and meshes named ``_Att``."""

from __future__ import annotations

from typing import Any, NamedTuple

from ...core.cframe import CFrame
from ...core.model.instances import Attachment
from ..data import names
from ..data.stored import cframe_in, is_editable, part_data, source_in
from ..data.transaction import Transaction
from ..objects import transforms
from ..objects.hierarchy import NONE
from .part_index import PartIndex
from .scaled_offsets import grown


class Holder(NamedTuple):
    """Where an attachment is kept: in a slot of its part's list, or else as an object."""

    part: int
    slot: int
    node: int = NONE


def read(part_index: PartIndex) -> tuple[list[Attachment], list[Holder]]:
    hierarchy = part_index.hierarchy
    found: list[Attachment] = []
    holders = []
    for part, node in enumerate(part_index.nodes):
        first = len(found)
        for slot, record in enumerate(hierarchy.data[node].attachments.values()):
            outer = first + record.parent if record.parent >= 0 else None
            cframe = grown(part_index.growths, part, cframe_in(record.cframe))
            source = source_in(record)
            found.append(Attachment(record.name, part, cframe, record.is_bone, outer, source))
            holders.append(Holder(part, slot))

    for node, obj in enumerate(hierarchy.objects[: hierarchy.member_count]):
        if part_index.part_at[node] == NONE and part_index.part_above[node] != NONE:
            name = names.stem(obj.name)
            if name.endswith("_Att"):
                part = part_index.part_above[node]
                cframe = part_index.parts[part].cframe.inverse() @ part_index.units.cframe(
                    hierarchy.world[node]
                )
                found.append(Attachment(name.removesuffix("_Att") + "Attachment", part, cframe))
                holders.append(Holder(part, -1, node))
    return found, holders


def move(changes: Transaction, part_index: PartIndex, holder: Holder, cframe: CFrame) -> None:
    if holder.node == NONE:
        if is_editable(obj := part_index.objects[holder.part]):
            changes.writable(part_data(obj)).attachments[holder.slot].cframe = cframe
    elif is_editable(part_index.hierarchy.objects[holder.node]):
        wanted = part_index.parts[holder.part].cframe @ cframe
        now = part_index.units.cframe(part_index.hierarchy.world[holder.node])
        transforms.move(
            changes,
            part_index.hierarchy,
            {holder.node: part_index.units.matrix(wanted @ now.inverse())},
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
