"""Putting Blender's own scene at rest for the length of an export, and back as it was."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene

from ..actions import unkeyed_values
from ..data import fcurves, matrix_math, names
from ..data.stored import object_data
from ..data.transaction import Transaction, trial
from ..meshes import staging
from ..objects import transforms
from ..read import eligibility


@contextmanager
def shown(scene: Scene) -> Iterator[Any]:
    """The evaluated scene on its first frame, with pivots and bones unposed and nothing hidden."""
    with unkeyed_values.kept(), eligibility.visibility_noted(scene) as sources, trial() as changes:
        frame, subframe = scene.frame_current, scene.frame_subframe
        world = scene.rigidbody_world
        # Keys give way to what was set over them until the frame is evaluated again.
        if (frame, subframe) != (scene.frame_start, 0) or bpy.data.actions or world:
            changes.on_failure(lambda: scene.frame_set(frame, subframe=subframe))
            if world and world.enabled:
                changes.set(world, "enabled", False)
            scene.frame_set(scene.frame_start)
        for armature in bpy.data.armatures:
            if armature.pose_position != "REST":
                changes.set(armature, "pose_position", "REST")
        for obj in bpy.data.objects:
            if obj.type == "EMPTY" and object_data(obj).role == "PIVOT":
                _unpose(changes, obj)
            elif obj.modifiers:
                _still(changes, obj)
        _reveal(changes, scene, sources)
        yield bpy.context.evaluated_depsgraph_get()


def _unpose(changes: Transaction, pivot: Any) -> None:
    for curve in (*fcurves.all_curves(pivot), *fcurves.drivers(pivot)):
        changes.set(curve, "mute", True)
    for constraint in pivot.constraints:
        changes.set(constraint, "enabled", False)
    basis = np.array(pivot.matrix_basis)
    if not np.array_equal(basis, matrix_math.EYE):
        transforms.set_basis(changes, pivot, matrix_math.scaling(matrix_math.scales(basis)))


def _still(changes: Transaction, obj: Any) -> None:
    """An Armature modifier stays on, because its armature is at rest and it tells of the skin."""
    for modifier in obj.modifiers:
        if modifier.show_viewport and modifier.type != "ARMATURE" and staging.is_moving(modifier):
            changes.set(modifier, "show_viewport", False)


def _reveal(changes: Transaction, scene: Scene, sources: set[Any]) -> None:
    """Blender does not evaluate what is disabled in viewports, or is in a collection that is.

    It evaluates what is only hidden, but makes no instances for that.
    """
    layer: Any = bpy.context.view_layer
    objects: list[Any] = scene.objects.values()
    # A hidden source is no part, and revealing one would add to what its parent shows.
    repeaters = [obj for obj in objects if sources and obj.instance_type in ("VERTS", "FACES")]
    kept = sources & {child for obj in repeaters for child in obj.children_recursive}
    instanced: dict[Any, None] = {}
    for obj in objects:  # The list grows by the objects of each instanced collection.
        if obj.hide_viewport and obj not in kept:
            changes.set(obj, "hide_viewport", False)
        if (collection := obj.instance_collection) and collection not in instanced:
            instanced |= dict.fromkeys([collection, *collection.children_recursive])
            objects += collection.all_objects
    for collection in instanced:
        if collection.hide_viewport:
            changes.set(collection, "hide_viewport", False)

    hidden: dict[Any, None] = {}
    pending = [(child, False) for child in layer.layer_collection.children]
    for layer_collection, is_off in pending:
        is_off = (
            is_off or layer_collection.collection.hide_viewport or layer_collection.hide_viewport
        )
        if is_off or layer_collection.exclude:
            hidden |= dict.fromkeys(layer_collection.collection.objects)
        pending += [(child, is_off) for child in layer_collection.children]
    if hidden:
        stage = changes.made(bpy.data.collections.new(f"{names.HELPER_MARK}RootPart export"))
        for obj in hidden:
            stage.objects.link(obj)
        scene.collection.children.link(stage)
    for obj in layer.objects.values():
        if obj and obj.hide_get():
            changes.on_failure(partial(obj.hide_set, True))
            obj.hide_set(False)
