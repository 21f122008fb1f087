"""Stretching a synced part resizes that part alone, though Blender would scale its children too."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from . import curves, empties, placing, space
from .space import Array
from .stored import data_of, is_editable
from .transaction import Transaction, transaction

#: The `session_uid` and the scale of every object.
_last: tuple[Array, Array] | None = None


def watch(scene: Scene, changed: list[Object] | None = None) -> None:
    """Shield the children of each part, of all or of ``changed``, whose scale has changed."""
    if changed is not None:
        forget()
    stretched = list(filter(_is_stretched, _rescaled() if changed is None else changed))
    if stretched:
        children: dict[Any, list[Object]] = {}
        for obj in bpy.data.objects:
            if obj.parent and data_of(obj).link == obj.parent:
                children.setdefault(obj.parent, []).append(obj)
        with transaction() as changes:
            for obj in stretched:
                _shield(changes, scene, obj, children.get(obj, []))


def _rescaled() -> list[Any]:
    """The objects whose scale is not what it was last time. A new object has had no other."""
    global _last
    objects = bpy.data.objects
    uids, scales = np.empty(len(objects), np.int32), np.empty((len(objects), 3), np.float32)
    objects.foreach_get("session_uid", uids)
    objects.foreach_get("scale", scales.ravel())
    last, _last = _last, (uids, scales)
    if last is None:
        return objects.values()
    _, old, new = np.intersect1d(last[0], uids, assume_unique=True, return_indices=True)
    rows = new[(scales[new] != last[1][old]).any(axis=1)].tolist()
    return list(map(objects.values().__getitem__, rows)) if rows else []


def forget() -> None:
    global _last
    _last = None


def _is_stretched(obj: Any) -> bool:
    if obj.type != "MESH":
        return False
    carried = data_of(obj).carried_scale[:]
    return all(carried) and all(obj.scale) and carried != obj.scale[:] and is_editable(obj)


def _shield(changes: Transaction, scene: Scene, obj: Object, children: list[Object]) -> None:
    data = changes.data(obj)
    ratio = np.array(data.carried_scale) / np.array(obj.scale)
    data.carried_scale = obj.scale
    if not np.isfinite(ratio).all() or "scale" in curves.animated_paths(obj):
        return
    # Scaling a rig with all of it selected is meant for all of it.
    if np.ptp(ratio) < 1e-5 and obj.select_get() and all(child.select_get() for child in children):
        return
    # Apply Scale has already left the children where they were.
    world = np.array(obj.matrix_world)
    children = [
        child
        for child in children
        if not np.allclose(world @ np.array(child.matrix_parent_inverse), space.EYE, atol=1e-4)
        or child.matrix_parent_inverse.is_identity
    ]
    bare = []
    for child in children:
        if data_of(child).role == "SPACER":
            inverse = space.scaling(ratio) @ np.array(child.matrix_parent_inverse)
            changes.set(child, "matrix_parent_inverse", space.for_blender(inverse))
        else:
            bare.append(child)
    if bare:
        (spacer,) = empties.make(changes, [(f"{obj.name} spacer", "SPACER")])
        changes.link(spacer, next(iter(obj.users_collection), scene.collection))
        spacer.scale = ratio
        placing.hang(changes, spacer, obj, space.EYE.tolist())
        for child in bare:
            inverse = space.for_blender(np.array(child.matrix_parent_inverse))
            placing.hang(changes, child, spacer, inverse)
