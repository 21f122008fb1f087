"""Attachments and Bones: records on their part, and meshes named ``_Att``."""

from __future__ import annotations

from typing import NamedTuple

from ...core.model.instances import Attachment
from ..data import names
from ..data.stored import cframe_in, source_in
from ..objects.hierarchy import NONE
from .part_index import PartIndex
from .scaled_offsets import grown


class Holder(NamedTuple):
    """Where an attachment is kept: in a slot of its part's list, or else as an object."""

    part: int
    slot: int | None = None
    node: int | None = None


def read(part_index: PartIndex) -> tuple[list[Attachment], list[Holder]]:
    """Every attachment, and where each is kept."""
    hierarchy = part_index.hierarchy
    attachments: list[Attachment] = []
    holders = []
    for part, node in enumerate(part_index.nodes):
        first = len(attachments)
        for slot, record in enumerate(hierarchy.data[node].attachments.values()):
            outer = first + record.parent if record.parent >= 0 else None
            cframe = grown(part_index.growths, part, cframe_in(record.cframe))
            source = source_in(record)
            attachments.append(
                Attachment(
                    record.name, part, cframe, record.is_bone, outer, source, record.uid or None
                )
            )
            holders.append(Holder(part, slot))

    for node, obj in enumerate(hierarchy.objects[: hierarchy.member_count]):
        if part_index.part_at[node] == NONE and part_index.part_above[node] != NONE:
            name = names.stem(obj.name)
            if name.endswith("_Att"):
                part = part_index.part_above[node]
                world = part_index.units.cframe(hierarchy.world[node])
                cframe = part_index.parts[part].cframe.inverse() @ world
                attachments.append(
                    Attachment(name.removesuffix("_Att") + "Attachment", part, cframe)
                )
                holders.append(Holder(part, node=node))
    return attachments, holders
