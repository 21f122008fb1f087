"""Storing growth: the offsets of parts that were scaled, as a reading has them."""

from __future__ import annotations

from collections import Counter

from ..data.block_records import CollectionData
from ..data.fields import set_quietly
from ..data.stored import (
    cframe_in,
    collection_data,
    is_editable,
    part_data,
)
from ..data.transaction import Transaction
from ..meshes import offset_space
from ..read.reading import Reading
from . import write_records


def settle(changes: Transaction, reading: Reading) -> None:
    """Store all offsets as ``reading`` has them after growth, so that new ones can go beside them.

    Whatever writes an offset, a Grip or a HipHeight does this first.
    """
    part_index = reading.part_index
    if not part_index.growths:
        return
    for part, obj in enumerate(part_index.objects):
        for record in part_data(obj).joints if part not in part_index.linked else ():
            other = part_index.part_of.get(record.part0)
            if part in part_index.growths or other in part_index.growths:
                changes.writable(part_data(obj))
                write_records.regrow(part_index, record, other, part)
    present = part_index.boxes.present(part_index.units)
    for part, growth in part_index.growths.items():
        if part not in part_index.linked:
            data = changes.writable(part_data(part_index.objects[part]))
            for attachment in data.attachments:
                attachment.cframe = growth.of(cframe_in(attachment.cframe))
            data.known_size = part_index.parts[part].size
            offset_space.store(changes, part_index.objects[part], present[part])
    _settle_containers(changes, reading)
    part_index.growths.clear()


def _settle_containers(changes: Transaction, reading: Reading) -> None:
    """Copies of a Model can share one collection, and then their parts must hold the scale."""
    part_index, counts = reading.part_index, Counter(reading.collections)
    alone = {
        index
        for index, collection in enumerate(reading.collections)
        if counts[collection] == 1 and is_editable(collection)
    }
    for index in alone:
        data = collection_data(reading.collections[index])
        container = reading.model.containers[index]
        if (data.hip_height, data.grip[:]) != (container.hip_height, container.grip):
            changes.writable(data)
            set_quietly(data, CollectionData.hip_height, float(container.hip_height))
            data.grip = container.grip
    for index, (part, obj) in enumerate(zip(part_index.parts, part_index.objects, strict=True)):
        scale = before = part_data(obj).copy_scale
        if part.container in alone:
            scale = 1
        elif part.container is not None and index in part_index.growths:
            scale *= part_index.growths[index].height
        if scale != before and index not in part_index.linked:
            changes.writable(part_data(obj)).copy_scale = scale
