"""Attachments and Bones: records on their part, and meshes named ``_Att``."""

from __future__ import annotations

from typing import Any

from ...core.model import Attachment
from . import names
from .layout import Layout
from .stored import cframe_in
from .survey import NONE


def read(layout: Layout) -> tuple[list[Attachment], list[Any]]:
    """The attachments, and the record of each. A mesh has None."""
    survey = layout.survey
    found: list[Attachment] = []
    records: list[Any] = []
    for part, node in enumerate(layout.nodes):
        first = len(found)
        for record in survey.data[node].attachments.values():
            outer = first + record.parent if record.parent >= 0 else None
            cframe = cframe_in(record.cframe)
            found.append(Attachment(record.name, part, cframe, record.is_bone, outer))
            records.append(record)

    for node, obj in enumerate(survey.objects[: survey.member_count]):
        if layout.part_at[node] == NONE and layout.part_above[node] != NONE:
            name = names.stem(obj.name)
            if name.endswith("_Att"):
                part = layout.part_above[node]
                cframe = layout.parts[part].cframe.inverse() @ layout.units.cframe(survey.world[node])
                found.append(Attachment(name.removesuffix("_Att") + "Attachment", part, cframe))
                records.append(None)
    return found, records


def add(data: Any, attachment: Attachment, parent: int = -1) -> Any:
    """Store an attachment on a part. ``parent`` is a position in that part's own list."""
    record = data.attachments.add()
    record.name, record.cframe = attachment.name, attachment.cframe
    if attachment.is_bone or parent >= 0:
        record.is_bone, record.parent = attachment.is_bone, parent
    if attachment.source is not None:
        record.source = attachment.source
    return record
