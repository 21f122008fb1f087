"""The few objects that a change to one part can concern, so that Sync need not read the rest."""

from __future__ import annotations

from typing import Any

from bpy.types import Object

from . import eligibility
from .reading import Reading


def of(reading: Reading, part: int) -> list[Object] | None:
    """All that joints tie to a part, and all that hangs from those, in the scene's order.

    None if that is much of the scene, or if anything but records might tie it to the rest.
    """
    part_index, most = reading.part_index, len(reading.part_index.nodes) // 4
    parts = reading.forest.connected([part], most)
    joints = {at for own in parts for at in reading.forest.joints_at.get(own, ())}
    if len(parts) > most or any(reading.joint_sources[at].origin != "RECORD" for at in joints):
        return None
    every: list[Any] = part_index.hierarchy.scene.objects.values()
    children: dict[Any, list[Any]] = {}
    for obj in every:
        children.setdefault(obj.parent, []).append(obj)
    pending = [part_index.objects[own] for own in parts]
    found = set(pending)
    for obj in pending:
        below = [child for child in children.get(obj, ()) if child not in found]
        if (
            obj.constraints
            or obj.rigid_body
            or any(child.type in eligibility.TYPES for child in below)
        ):
            return None
        found.update(below)
        pending += below
    return [obj for obj in every if obj in found]
