"""The id of each part, joint, link and attachment, which lasts through every edit.

Blender copies stored data with an object, so a duplicate has the ids of its original until
`give` sees both: on import, on Sync, and before the file is saved.
"""

from __future__ import annotations

import secrets
from collections.abc import Iterable
from operator import attrgetter

import bpy
from bpy.types import Object

from .object_records import Identified
from .stored import FORMAT_VERSION, is_editable, part_data
from .transaction import Transaction


def new() -> str:
    return secrets.token_hex(16)


def give(changes: Transaction, objects: Iterable[Object]) -> None:
    """Give a new id to whatever is stored on ``objects`` with none, or with an older object's."""
    taken = {""}
    # Blender numbers data-blocks as they are made or appended, and no renaming changes that.
    for obj in sorted(objects, key=attrgetter("session_uid")):
        data = part_data(obj)
        if not (data.order and data.version <= FORMAT_VERSION and is_editable(obj)):
            continue
        records: tuple[Identified, ...] = (data, *data.joints.values(), *data.attachments.values())
        for record in records:
            if (uid := record.uid) in taken:
                changes.writable(record).uid = uid = new()
            taken.add(uid)


def give_all(changes: Transaction) -> None:
    """`give` for every scene. A deleted object can linger in the file, and has no claim."""
    give(changes, {obj for scene in bpy.data.scenes for obj in scene.objects})
