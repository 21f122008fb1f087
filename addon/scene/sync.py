"""Sync: make the records and Blender's hierarchy mirror the forest, moving nothing."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from bpy.types import Object, Scene

from . import driving, motion, progress, sightings, skeletons, takeover
from .hanging import Hanger
from .plan import Plan, Refusal
from .reading import Reading, read
from .stored import check_versions, data_of
from .transaction import Transaction, transaction


class Outcome(NamedTuple):
    reading: Reading
    #: How many parts got a new parent.
    rehung: int
    refusals: dict[int, Refusal]


def sync(scene: Scene, only: Collection[Object] | None = None) -> Outcome:
    """Mirror every assembly, or those that hold one of ``only`` or were synced before."""
    with transaction() as changes:
        return mirror(changes, read(scene, lean=only is None), only)


def resync(scene: Scene, among: list[Object] | None = None) -> Outcome:
    """After an edit: bring the records, and every assembly that is synced, up to date."""
    check_versions(scene.objects if among is None else among)
    with transaction() as changes:
        reading = read(scene, among)
        if among is not None and reading.layout.growths:  # Links and HipHeight reach further.
            reading = read(scene)
        return mirror(changes, reading, ())


def follow_roots(scene: Scene) -> None:
    """Re-sync if an edit has left keys on the wrong side of a motor, or a bone off its joint."""
    if any(sightings.is_helper(obj) and obj.animation_data for obj in scene.objects):
        with transaction() as changes:
            if is_behind(reading := read(scene)):
                mirror(changes, reading, ())


def is_behind(reading: Reading) -> bool:
    """Whether posing would show another motion than the engine's."""
    return _is_upended(reading) or bool(skeletons.outdated(reading) or skeletons.abandoned(reading))


def _is_upended(reading: Reading) -> bool:
    """Whether a pivot moves another side of its motor than the engine would, or moves none."""
    forest, data = reading.forest, reading.layout.survey.data
    return any(
        forest.reason[index] is not None or forest.is_reversed(index) != data[pivot].is_reversed
        for index, binding in enumerate(reading.bindings)
        if (pivot := binding.pivot) is not None
    )


def mirror(changes: Transaction, reading: Reading, only: Collection[Object] | None) -> Outcome:
    """`sync`, from a reading of the scene as it is now. A built armature follows the new tree."""
    takeover.settle(changes, reading)
    outdated = [
        own for own in skeletons.outdated(reading) if _is_concerned(reading, own.part, only)
    ]
    with motion.joints_preserved(reading):
        return _refit(changes, reading, only, outdated)


def _refit(
    changes: Transaction,
    reading: Reading,
    only: Collection[Object] | None,
    outdated: list[skeletons.Skeleton],
) -> Outcome:
    abandoned = skeletons.abandoned(reading)
    if not (outdated or abandoned):
        return _mirror(changes, reading, only)
    scene = reading.layout.survey.scene
    for pivot in abandoned:
        driving.disconnect(changes, pivot)
    for skeleton in outdated:
        skeletons.take_off(changes, skeleton)
    only = None if only is None else {*only, *(skeleton.part for skeleton in outdated)}
    outcome = _mirror(changes, read(scene), only)
    for skeleton in outdated:
        skeletons.put_on(changes, scene, skeleton)
    return outcome


def _is_concerned(reading: Reading, obj: Object, only: Collection[Object] | None) -> bool:
    """Whether anything that joints tie to a part is going to be mirrored."""
    if only is None:
        return True
    tied = (
        reading.objects[part] for part in reading.forest.connected([reading.layout.part_of[obj]])
    )
    return any(own in only or data_of(own).is_synced for own in tied)


def _mirror(changes: Transaction, reading: Reading, only: Collection[Object] | None) -> Outcome:
    plan = Plan(reading)
    layout, root = plan.layout, plan.forest.root
    wanted = {
        root[part]
        for part in plan.parts
        if only is None or layout.objects[part] in only or data_of(layout.objects[part]).is_synced
    }
    wanted = set(plan.with_neighbours(wanted))
    refusals = {key: refusal for key, refusal in plan.refusals.items() if key in wanted}
    refused = {part for part in plan.parts if root[part] in refusals}
    parts = [
        part
        for part in plan.parts
        if root[part] in wanted and part not in refused and part not in layout.linked
    ]

    takeover.store_parts(changes, layout, [part for part in plan.parts if part not in refused])
    for part in parts:
        if not layout.survey.data[layout.nodes[part]].is_synced:
            takeover.note_home(changes, layout, part)
    progress.report(0.4)
    slots = takeover.store_joints(changes, plan, set(parts), refused)
    for part in parts:
        if layout.objects[part].constraints:
            above = plan.forest.parent[part]
            takeover.untarget(
                changes, layout.objects[part], None if above is None else layout.objects[above]
            )
    Hanger(changes, plan, parts, slots).hang(refused)
    progress.report(0.7)
    takeover.drop_stale(changes, reading, refused)
    return Outcome(reading, len(plan.changed.intersection(parts)), refusals)
