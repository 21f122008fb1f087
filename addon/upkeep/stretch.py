"""Stretching a synced part resizes that part alone, though Blender would scale its children too."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ..data import fcurves, last_transforms, matrix_math
from ..data.matrix_math import Array
from ..data.stored import object_data, part_data
from ..data.transaction import Transaction
from ..objects import transforms
from ..objects.hierarchy import NONE, Hierarchy, nearest_above
from ..sync import empties


def shield(changes: Transaction, scene: Scene, moved: Collection[Object]) -> None:
    """Hold still the children of each of ``moved`` whose scale has changed."""
    ratios = {obj: ratio for obj in moved if (ratio := _shrinkage(obj)) is not None}
    if not ratios:
        return
    children: dict[Any, list[Any]] = {}
    for obj in bpy.data.objects:
        if obj.parent and object_data(obj).link == obj.parent:
            children.setdefault(obj.parent, []).append(obj)
    uneven = []
    for obj, ratio in ratios.items():
        if not _is_all_selected(obj, children):
            _shield(changes, scene, obj, ratio, children.get(obj, []))
        elif np.ptp(abs(ratio)) > 1e-5 * abs(ratio).max():
            uneven.append(obj)
    if uneven:
        even_out_pivots(changes, scene, uneven)


def _shrinkage(obj: Any) -> Array | None:
    """The scale that ``obj`` had when it got its children, over its own, if they differ."""
    carried, seen = part_data(obj).carried_scale[:], last_transforms.last(obj)
    if not (all(carried) and all(obj.scale)) or carried == obj.scale[:]:
        return None
    # Taking a parent away, or moving the scale into the deltas, changes no size.
    if seen and (seen.has_parent != bool(obj.parent) or _has_same_scale(obj, seen.basis)):
        return None
    ratio: Array = np.array(carried) / np.array(obj.scale)
    is_usable = np.isfinite(ratio).all() and "scale" not in fcurves.animated_paths(obj)
    return ratio if is_usable else None


def _has_same_scale(obj: Any, basis: Array) -> bool:
    return np.allclose(
        matrix_math.scales(np.array(obj.matrix_basis)), matrix_math.scales(basis), rtol=2e-6
    )


def _is_all_selected(obj: Any, children: dict[Any, list[Any]]) -> bool:
    """Scaling a part together with the parts that it carries is meant for all of them."""
    below = list(children.get(obj, ()))
    for child in below:
        below += children.get(child, ()) if last_transforms.is_helper(child) else ()
    parts = [
        child
        for child in below
        if not (last_transforms.is_helper(child) or last_transforms.is_built(child))
    ]
    # What is hidden cannot be selected.
    shown = [part for part in (obj, *parts) if part.visible_get() and not part.hide_select]
    return bool(shown) and all(part.select_get() for part in shown)


def _shield(
    changes: Transaction, scene: Scene, obj: Object, ratio: Array, children: list[Object]
) -> None:
    bare = []
    for child in children:
        if object_data(child).role == "SPACER":
            inverse = matrix_math.scaling(ratio) @ np.array(child.matrix_parent_inverse)
            transforms.set_parent_inverse(changes, child, inverse)
        else:
            bare.append(child)
    if bare:
        (spacer,) = empties.make(changes, [(f"{obj.name} spacer", "SPACER")])
        changes.link(spacer, next(iter(obj.users_collection), scene.collection))
        spacer.scale = ratio.tolist()
        transforms.set_parent(changes, spacer, obj, matrix_math.EYE.tolist())
        for child in bare:
            inverse = matrix_math.for_blender(np.array(child.matrix_parent_inverse))
            transforms.set_parent(changes, child, spacer, inverse)


def even_out_pivots(changes: Transaction, scene: Scene, stretched: list[Object]) -> None:
    """A pivot under an uneven scale would shear its part as it turns."""
    hierarchy = Hierarchy(scene, scene.objects, at_rest=True)
    below = (
        nearest_above(hierarchy.parents, [obj in stretched for obj in hierarchy.objects]) != NONE
    )
    pivots = np.flatnonzero(below & (np.array(hierarchy.roles) == "PIVOT"))
    frames = hierarchy.frame[pivots]
    scales = matrix_math.scales(frames)
    even = np.sign(scales) * np.cbrt(abs(scales.prod(axis=1, keepdims=True)))
    frames = matrix_math.rigid(matrix_math.rotations(frames) * even[:, None, :], frames[:, :3, 3])
    transforms.set_rest_frames(changes, hierarchy, dict(zip(pivots.tolist(), frames, strict=True)))
