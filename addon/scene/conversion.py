"""Convert Motion: whatever moves an assembly's parts becomes keys that Roblox's model can hold.

The root's motion goes onto a carrier Empty, and each joint that does not stay rigid becomes a
Motor6D with a keyed pivot. The keys, drivers and constraints that did the moving are muted.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from bpy.types import Object, Scene

from ...core import pose
from ...core.cframe import IDENTITY, CFrame
from ...core.classes import MOTORS
from ...core.errors import RootPartError
from ...core.model import Joint
from . import (
    bones,
    curves,
    filming,
    influences,
    keying,
    names,
    placing,
    records,
    space,
    takeover,
)
from .layout import Layout
from .plan import Plan
from .reading import Reading, read
from .space import Array
from .stored import data_of, is_editable
from .sync import mirror
from .transaction import Transaction, transaction


def convert(scene: Scene, objects: Collection[Object]) -> int:
    """Convert the assemblies of ``objects`` over the scene's frames. Returns the pivots keyed."""
    with transaction() as changes:
        rest = read(scene, at_rest=True)
        layout, forest = rest.layout, rest.forest
        roots = {forest.root[layout.part_of[obj]] for obj in objects if obj in layout.part_of}
        roots = set(Plan(rest).with_neighbours(roots))
        members = [part for part in forest.order if forest.root[part] in roots]
        if not all(is_editable(layout.objects[part]) for part in members):
            raise RootPartError("Linked parts cannot be converted")
        frames = list(range(scene.frame_start, scene.frame_end + 1))
        film = filming.film(layout, members, [], frames)
        paths = {part: layout.units.cframes(path) for part, path in film.parts.items()}

        motions = _write_joints(changes, rest, paths)
        for part in members:
            detach(changes, layout, part)
        mirrored = mirror(changes, read(scene), [layout.objects[part] for part in members])
        for refusal in mirrored.refusals.values():
            if mirrored.reading.layout.objects[refusal.part] in map(
                layout.objects.__getitem__, members
            ):
                raise RootPartError(f"Cannot convert: {refusal.cause}")

        for (holder, slot), turns in motions.items():
            pivot = data_of(holder).joints[slot].pivot
            if data_of(pivot).is_reversed:
                turns = [turn.inverse() for turn in turns]
            keying.key_object(changes, pivot, frames, layout.units.matrices(turns))
        for root in roots:
            _carry(changes, layout, root, frames, paths[root])
    scene.frame_set(scene.frame_current)
    return len(motions)


def riders_of(scene: Scene, armatures: Collection[Object]) -> list[Object]:
    """The parts that ride on the bones of these armatures."""
    if not armatures:
        return []
    layout = read(scene).layout
    seats = (bones.seat(layout, part) for part in range(len(layout.nodes)))
    return [
        obj
        for obj, seat in zip(layout.objects, seats, strict=True)
        if seat and seat[0] in armatures
    ]


def _write_joints(
    changes: Transaction, rest: Reading, paths: dict[int, list[CFrame]]
) -> dict[tuple[Object, int], list[CFrame]]:
    """Make every joint a record at rest. Returns, by holder and slot, the motion of each motor."""
    layout = rest.layout
    motions = {}
    for index, binding in enumerate(rest.bindings):
        joint, holder = binding.joint, layout.objects[binding.holder]
        if binding.holder not in paths or joint.part0 is None:
            continue
        turns = _turns(joint, paths) if rest.forest.reason[index] is None else []
        moves = any(max(pose.apart(turn, IDENTITY)) > 1e-4 for turn in turns)
        if moves and joint.class_name not in MOTORS:
            joint = joint._replace(class_name="Motor6D", name="Motor6D")
        slot = binding.slot
        if binding.origin != "RECORD":
            slot = len(data_of(holder).joints)
            takeover.replace(changes, layout, binding._replace(origin=_kept_origin(binding.origin)))
        record = changes.data(holder).joints[slot]
        records.fill(record, joint, layout.objects[joint.part0 or 0])
        # The originals are gone for good, so Restore has nothing to bring back.
        record.made_from = "RECORD"
        record.pivot, record.is_mirrored, record.moving_side = None, False, records.IDLE
        if moves:
            motions[holder, slot] = turns
    return motions


def _kept_origin(origin: Any) -> Any:
    return origin if origin == "RIGID_BODY" else "RECORD"


def _turns(joint: Joint, paths: dict[int, list[CFrame]]) -> list[CFrame]:
    assert joint.part0 is not None and joint.part1 is not None
    ends = zip(paths[joint.part0], paths[joint.part1], strict=True)
    return [pose.transform_between(joint, part0, part1) for part0, part1 in ends]


def detach(changes: Transaction, layout: Layout, part: int) -> None:
    """Leave a part standing by itself, where ``layout`` has it."""
    obj: Any = layout.objects[part]
    for curve in (*curves.all_curves(obj), *curves.drivers(obj)):
        if curve.data_path in curves.TRANSFORM_PATHS or curve.data_path.startswith(_SWITCHES):
            changes.set(curve, "mute", True)
    for constraint in obj.constraints:
        changes.set(constraint, "enabled", False)
    if obj.rigid_body:
        changes.set(obj.rigid_body, "kinematic", True)
    if (skin := influences.skinning(obj)) and influences.sole_bone(obj, skin.object):
        changes.set(skin, "show_viewport", False)
        changes.set(skin, "show_render", False)
    changes.parent(obj, None)
    data = changes.data(obj)
    data.link = data.home = None
    data.muted.clear()
    placing.set_basis(changes, obj, layout.survey.world[layout.nodes[part]])


_SWITCHES = ("constraints[", "rigid_body.")


def _carry(
    changes: Transaction, layout: Layout, root: int, frames: list[int], path: list[CFrame]
) -> None:
    """Put a root that moves under an Empty that moves it."""
    start, obj = layout.parts[root].cframe, layout.objects[root]
    if all(max(pose.apart(cframe, start)) <= 1e-4 for cframe in path):
        return
    (carrier,) = names.new_objects([f"{obj.name} motion"], [None])
    changes.link(changes.made(carrier), obj.users_collection[0])
    matrices: Array = layout.units.matrices(path)
    keying.key_object(changes, carrier, frames, matrices)
    changes.parent(obj, carrier, space.for_blender(space.inverse(layout.units.matrix(start))))
