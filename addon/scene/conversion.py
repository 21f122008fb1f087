"""Convert Motion: whatever moves an assembly's parts becomes keys that Roblox's model can hold.

The root's motion goes onto a carrier Empty, and each joint that does not stay rigid becomes a
Motor6D with a keyed pivot. The keys, drivers and constraints that did the moving are muted.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...core.assemblies import pose
from ...core.cframe import IDENTITY, CFrame
from ...core.errors import RootPartError
from ...core.model.classes import MOTORS
from . import (
    bones,
    curves,
    driving,
    influences,
    keying,
    motion,
    names,
    placing,
    records,
    shelves,
    skeletons,
    space,
    takeover,
    timing,
    tracks,
)
from .layout import Layout
from .plan import Plan
from .reading import Reading, read
from .shelves import Reel
from .stored import data_of, is_editable
from .sync import mirror
from .timing import Timeline
from .transaction import Transaction, transaction


class Outcome(NamedTuple):
    keyed: list[Object]
    #: What the user should know.
    notes: list[str]


def convert(scene: Scene, objects: Collection[Object]) -> Outcome:
    """Convert the assemblies of ``objects``, over all their frames."""
    with transaction() as changes, at_rest(changes, scene, objects) as outcome:
        return outcome


@contextmanager
def at_rest(changes: Transaction, scene: Scene, objects: Collection[Object]) -> Iterator[Outcome]:
    """The assemblies of ``objects`` stand still and unparented while the block edits their joints.

    Then they move as before, by keyed pivots, and the outcome is filled in.
    """
    rest = read(scene, at_rest=True)
    takeover.settle(changes, rest)
    layout, forest = rest.layout, rest.forest
    roots = {forest.root[layout.part_of[obj]] for obj in objects if obj in layout.part_of}
    if not roots:
        raise RootPartError("Select a part, or an armature that has parts on its bones")
    roots = set(Plan(rest).with_neighbours(roots))
    members = [part for part in forest.order if forest.root[part] in roots]
    pieces = [layout.objects[part] for part in members]
    if not all(map(is_editable, pieces)):
        raise RootPartError("Linked parts cannot be converted")
    animations = filter(None, (block.animation_data for block in timing.sources(pieces)))
    actions = [own.action for own in animations if own.action]
    reel, outcome = Reel.of(layout, members), Outcome([], [])
    others = shelves.film(layout, members, outcome.notes)

    with motion.preserved(scene, pieces, reel.timeline.frames):
        built = [own for root, own in skeletons.find(rest).items() if root in roots]
        driven = {pivot for skeleton in built for pivot in _left_to_bones(rest, skeleton)}
        _write_joints(changes, rest, reel, driven)
        for skeleton in built:
            skeletons.take_off(changes, skeleton)
        for part in members:
            detach(changes, layout, part)
        yield outcome

        for refusal in (mirrored := mirror(changes, read(scene), pieces)).refusals.values():
            if mirrored.reading.layout.objects[refusal.part] in reel.paths:
                raise RootPartError(f"Cannot convert: {refusal.cause}")
        keyed = _key(changes, read(scene, at_rest=True), reel, driven)
        outcome.keyed.extend(keyed)
        for pivot in keyed if actions else ():
            tracks.inherit(pivot.animation_data.action, actions)
        for skeleton in built:
            skeletons.release(changes, read(scene), skeleton)
            skeletons.put_on(changes, scene, skeleton)
        for shelf in others:
            shelves.stock(changes, scene, shelf)
        scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)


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


def _write_joints(changes: Transaction, rest: Reading, reel: Reel, driven: set[Object]) -> None:
    """Make every joint a record at rest. Only the ``driven`` pivots, and idle ones, stay."""
    layout = rest.layout
    for index, binding in enumerate(rest.bindings):
        joint, holder = binding.joint, layout.objects[binding.holder]
        if holder not in reel.paths or joint.part0 is None:
            continue
        is_active = rest.forest.reason[index] is None
        moves = is_active and _moves(reel.turns(layout, joint))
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
        record.is_mirrored, record.moving_side = False, records.IDLE
        if is_active and record.pivot not in driven:
            record.pivot = None


def _left_to_bones(rest: Reading, skeleton: skeletons.Skeleton) -> set[Object]:
    """The pivots that need no new keys. Constraints and the NLA act on all the bones or none."""
    objects = rest.layout.survey.objects
    pivots = {
        objects[own.pivot]: at for at, own in enumerate(rest.bindings) if own.pivot is not None
    }
    found = {own for own in skeleton.bones if own in pivots and _is_on_bone(rest, pivots[own], own)}
    is_whole = len(found) == len(skeleton.bones)
    return found if is_whole or skeletons.is_plain(skeleton.armature) else set()


def _is_on_bone(rest: Reading, index: int, pivot: Object) -> bool:
    """Whether its bone alone moves a motor, the right way round."""
    moved = rest.objects[rest.forest.moving_side(index) or 0]
    is_alone = driving.is_sole_mover(pivot) and not pivot.constraints
    is_carried = moved.parent == pivot and not (moved.constraints or influences.own_motion(moved))
    return is_alone and is_carried and data_of(pivot).is_reversed == rest.forest.is_reversed(index)


def _key(changes: Transaction, rest: Reading, reel: Reel, driven: set[Object]) -> list[Any]:
    """Key the motors and roots of synced assemblies, so that their parts follow ``reel``."""
    layout, forest, timeline, keyed = rest.layout, rest.forest, reel.timeline, []
    for root in {forest.root[layout.part_of[obj]] for obj in reel.paths}:
        for part in forest.members[root][1:]:
            index = forest.joint[part] or 0
            joint, pivot = rest.model.joints[index], (record := rest.record(index)) and record.pivot
            if pivot and pivot not in driven:
                turns = reel.turns(layout, joint)
                if _moves(turns):
                    matrices = layout.units.matrices(turns)
                    matrices = np.linalg.inv(matrices) if data_of(pivot).is_reversed else matrices
                    keying.key_object(changes, pivot, timeline, matrices)
                    keyed.append(pivot)
        _carry(changes, layout, root, timeline, reel.path(layout, root))
    return keyed


def _kept_origin(origin: Any) -> Any:
    return origin if origin == "RIGID_BODY" else "RECORD"


def _moves(turns: list[CFrame]) -> bool:
    return any(max(pose.apart(turn, IDENTITY)) > 1e-4 for turn in turns)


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
    skin = not data_of(obj).is_off_bones and influences.skinning(obj)
    if skin and influences.sole_bone(obj, skin.object):
        changes.set(skin, "show_viewport", False)
        changes.set(skin, "show_render", False)
    changes.parent(obj, None)
    data = changes.data(obj)
    data.link = data.home = None
    data.muted.clear()
    placing.set_basis(changes, obj, layout.survey.world[layout.nodes[part]])


_SWITCHES = ("constraints[", "rigid_body.")


def _carry(
    changes: Transaction, layout: Layout, root: int, timeline: Timeline, path: list[CFrame]
) -> None:
    """Put a root that moves under an Empty that moves it."""
    start, obj = layout.parts[root].cframe, layout.objects[root]
    if all(max(pose.apart(cframe, start)) <= 1e-4 for cframe in path):
        return
    (carrier,) = names.new_objects([f"{obj.name} motion"], [None])
    changes.link(changes.made(carrier), obj.users_collection[0])
    keying.key_object(changes, carrier, timeline, layout.units.matrices(path))
    changes.parent(obj, carrier, space.for_blender(space.inverse(layout.units.matrix(start))))
