"""Sync: make the records and Blender's hierarchy follow the forest, moving nothing."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

import bpy
from bpy.types import Object, Scene

from ..actions import bone_drivers
from ..armature import built_armatures, fitting
from ..data import last_transforms, progress
from ..data.stored import check_versions, part_data
from ..data.transaction import Transaction, transaction
from ..read import next_reading
from ..read.reading import Reading, read
from ..read.scope import WHOLE_SCENE, Scope
from . import motion_guard, store_growth, store_joints, store_parts, take_over
from .plan import Plan
from .refusals import Refusal, refusals_of
from .reparenting.passes import plan_hierarchy
from .reparenting.write import write_hierarchy


class Outcome(NamedTuple):
    reading: Reading
    #: How many parts got a new parent.
    reparented: int
    refusals: dict[int, Refusal]
    #: For each joint that was brought up to date, the slot of its record.
    slots: dict[int, int]


def sync(scene: Scene, only: Collection[Object] | None = None) -> Outcome:
    """Sync every assembly, or those that hold one of ``only`` or were synced before."""
    with transaction() as changes:
        return sync_reading(changes, read(scene, lean=only is None), only)


def resync(scene: Scene, scope: Scope = WHOLE_SCENE) -> Outcome:
    """After an edit: bring the records, and every assembly that is synced, up to date."""
    check_versions(scope.objects_in(scene))
    with transaction() as changes:
        reading = read(scene, scope)
        # Growth reaches past a scope, through links and HipHeight.
        if scope.objects is not None and reading.part_index.growths:
            reading = read(scene)
        return sync_reading(changes, reading, ())


def follow_roots(scene: Scene, whole: Reading | None = None) -> None:
    """Re-sync if an edit has left keys on the wrong side of a motor, or a bone off its joint.

    ``whole`` is a reading of the scene as it is now, if the caller has one.
    """
    if any(last_transforms.is_helper(obj) and obj.animation_data for obj in scene.objects):
        with transaction() as changes:
            if is_behind(reading := whole or read(scene)):
                sync_reading(changes, reading, ())


def is_behind(reading: Reading) -> bool:
    """Whether posing would show another motion than the engine's."""
    # The bones of an armature in an excluded collection cannot be edited.
    layer = bpy.context.view_layer
    outdated = (built.armature.name for built in built_armatures.outdated(reading))
    can_refit = layer is not None and any(name in layer.objects for name in outdated)
    return _has_wrong_pivot(reading) or can_refit or bool(built_armatures.abandoned(reading))


def _has_wrong_pivot(reading: Reading) -> bool:
    """Whether a pivot moves another side of its motor than the engine would, or moves none."""
    forest, data = reading.forest, reading.part_index.hierarchy.data
    return any(
        forest.reason[index] is not None or forest.is_reversed(index) != data[pivot].is_reversed
        for index, joint_source in enumerate(reading.joint_sources)
        if (pivot := joint_source.pivot) is not None
    )


def sync_reading(
    changes: Transaction, reading: Reading, only: Collection[Object] | None
) -> Outcome:
    """`sync`, from a reading of the scene as it is now. A built armature follows the new tree."""
    store_growth.settle(changes, reading)
    outdated = [
        built
        for built in built_armatures.outdated(reading)
        if _is_concerned(reading, built.part, only)
    ]
    with motion_guard.joints_preserved(reading):
        return _refit(changes, reading, only, outdated)


def _refit(
    changes: Transaction,
    reading: Reading,
    only: Collection[Object] | None,
    outdated: list[built_armatures.BuiltArmature],
) -> Outcome:
    abandoned = built_armatures.abandoned(reading)
    if not (outdated or abandoned):
        return _sync_assemblies(changes, reading, only)
    for pivot in abandoned:
        bone_drivers.disconnect(changes, pivot)
    for built in outdated:
        fitting.take_off(changes, built)
    only = None if only is None else {*only, *(built.part for built in outdated)}
    # An abandoned pivot has had no pose of its own, so its joint is not as it was read.
    reading = read(reading.scene) if abandoned else next_reading.after_reparenting(reading)
    outcome = _sync_assemblies(changes, reading, only)
    for built in outdated:
        fitting.put_on(changes, next_reading.at_rest_after_sync(reading), built)
    return outcome


def _is_concerned(reading: Reading, obj: Object, only: Collection[Object] | None) -> bool:
    """Whether anything that joints tie to a part is going to be synced."""
    if only is None:
        return True
    tied = (
        reading.objects[part]
        for part in reading.forest.connected([reading.part_index.part_of[obj]])
    )
    return any(other in only or part_data(other).is_synced for other in tied)


def _sync_assemblies(
    changes: Transaction, reading: Reading, only: Collection[Object] | None
) -> Outcome:
    plan = Plan(reading)
    part_index, root = plan.part_index, plan.forest.root
    wanted = {
        root[part]
        for part in plan.parts
        if only is None
        or part_index.objects[part] in only
        or part_data(part_index.objects[part]).is_synced
    }
    wanted = set(plan.with_neighbours(wanted))
    refusals = {key: refusal for key, refusal in refusals_of(plan).items() if key in wanted}
    refused = {part for part in plan.parts if root[part] in refusals}
    parts = [
        part
        for part in plan.parts
        if root[part] in wanted and part not in refused and part not in part_index.linked
    ]

    store_parts.update(changes, part_index, [part for part in plan.parts if part not in refused])
    for part in parts:
        if not part_index.hierarchy.data[part_index.nodes[part]].is_synced:
            store_parts.note_original_parent(changes, part_index, part)
    progress.report(0.4)
    slots = store_joints.update(changes, plan, set(parts), refused)
    for part in parts:
        if part_index.objects[part].constraints:
            above = plan.forest.parent[part]
            take_over.clear_targets(
                changes,
                part_index.objects[part],
                None if above is None else part_index.objects[above],
            )
    write_hierarchy(changes, plan_hierarchy(plan, parts, slots))
    progress.report(0.7)
    store_joints.drop_stale(changes, reading, refused)
    return Outcome(reading, len(plan.changed.intersection(parts)), refusals, slots)
