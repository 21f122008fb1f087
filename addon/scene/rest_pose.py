"""Putting Blender's own scene at rest for the length of an export, and back as it was."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene

from . import curves, eligibility, names, placing, space, unkeyed
from .stored import data_of
from .transaction import Transaction, trial


@contextmanager
def shown(scene: Scene) -> Iterator[Any]:
    """The evaluated scene on its first frame, with pivots and bones unposed and nothing hidden."""
    with unkeyed.kept(), eligibility.visibility_noted(scene), trial() as changes:
        frame, subframe = scene.frame_current, scene.frame_subframe
        if (frame, subframe) != (scene.frame_start, 0):
            changes.on_failure(lambda: scene.frame_set(frame, subframe=subframe))
            scene.frame_set(scene.frame_start)
        for armature in bpy.data.armatures:
            if armature.pose_position != "REST":
                changes.set(armature, "pose_position", "REST")
        for obj in bpy.data.objects:
            if obj.type == "EMPTY" and data_of(obj).role == "PIVOT":
                _unpose(changes, obj)
        _reveal(changes, scene)
        yield bpy.context.evaluated_depsgraph_get()


def _unpose(changes: Transaction, pivot: Any) -> None:
    for curve in (*curves.all_curves(pivot), *curves.drivers(pivot)):
        changes.set(curve, "mute", True)
    for constraint in pivot.constraints:
        changes.set(constraint, "enabled", False)
    basis = np.array(pivot.matrix_basis)
    if not np.array_equal(basis, space.EYE):
        placing.set_basis(changes, pivot, space.scaling(space.scales(basis)))


def _reveal(changes: Transaction, scene: Scene) -> None:
    """Blender does not evaluate what is disabled in viewports, or is in a collection that is."""
    layer: Any = bpy.context.view_layer
    objects: list[Any] = scene.objects.values()
    for obj in objects:
        if obj.hide_viewport:
            changes.set(obj, "hide_viewport", False)
    hidden: dict[Any, None] = {}
    pending = [(child, False) for child in layer.layer_collection.children]
    for own, is_off in pending:
        is_off = is_off or own.collection.hide_viewport
        if is_off or own.exclude:
            hidden |= dict.fromkeys(own.collection.objects)
        pending += [(child, is_off) for child in own.children]
    if hidden:
        stage = changes.made(bpy.data.collections.new(f"{names.HELPER_MARK}RootPart export"))
        for obj in hidden:
            stage.objects.link(obj)
        scene.collection.children.link(stage)
