"""Putting objects in a given place without disturbing their scale."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.animation import rotations
from ..data import fcurves, matrix_math
from ..data.matrix_math import EYE, Array
from ..data.object_records import ObjectData
from ..data.stored import object_data
from ..data.transaction import Transaction
from .hierarchy import NONE, Hierarchy, nearest_above


def set_basis(changes: Transaction, obj: Object, basis: Array) -> None:
    """Set the local transform. Assigning `matrix_basis` would add float noise to the scale."""
    delta_scale = np.array(obj.delta_scale)
    old = np.array(obj.scale) * delta_scale
    scale = abs(matrix_math.scales(basis)) * np.where(old < 0, -1, 1)
    if (scale.prod() < 0) != (np.linalg.det(basis) < 0):
        scale[0] *= -1
    rotation = matrix_math.rotations(
        (basis @ matrix_math.inverse(matrix_math.scaling(scale)))[None]
    )[0]
    mode, path = obj.rotation_mode, fcurves.rotation_path(obj)
    if mode != "AXIS_ANGLE":
        rotation = (
            matrix_math.rotation_matrices(mode, np.array([getattr(obj, f"delta_{path}")]))[0].T
            @ rotation
        )

    changes.set(obj, "location", basis[:3, 3] - obj.delta_location)
    changes.set(obj, path, rotation_values(mode, rotation[None])[0])
    if not np.allclose(scale, old, rtol=2e-6, atol=0):
        changes.set(obj, "scale", scale / np.where(delta_scale, delta_scale, 1))


def rotation_values(mode: str, matrices: Array) -> Array:
    """What a rotation property of this mode must hold for each rotation, with no sudden flips."""
    if len(mode) == 3:
        return np.unwrap(matrix_math.eulers(matrices, mode), axis=0)
    quaternions = rotations.quaternions(matrices)
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(axis=1) < 0, -1, 1)
    quaternions[1:] *= np.cumprod(flips)[:, None]
    if mode == "QUATERNION":
        return quaternions
    vectors = rotations.to_vectors(quaternions)
    return np.column_stack([np.linalg.norm(vectors, axis=1), rotations.normalised(vectors)])


def set_parent(changes: Transaction, obj: Object, parent: Object, inverse: Any) -> None:
    """Parent a part or helper, and note that parent as Sync's own."""
    changes.parent(obj, parent, inverse)
    changes.store(object_data(obj), ObjectData.link, parent)


def set_parent_inverse(changes: Transaction, obj: Object, inverse: Array) -> None:
    changes.set(obj, "matrix_parent_inverse", matrix_math.for_blender(inverse))


def set_rest_frames(
    changes: Transaction, hierarchy: Hierarchy, frames: Mapping[int, Array]
) -> None:
    """Give pivots new rest frames in the world. Nothing else in ``hierarchy``, at rest, moves."""
    steps = {
        node: matrix_math.inverse(hierarchy.frame[node]) @ frame for node, frame in frames.items()
    }
    for node, step in steps.items():
        set_parent_inverse(changes, hierarchy.objects[node], hierarchy.parent_inverse[node] @ step)
    for child in np.flatnonzero(np.isin(hierarchy.parents, list(steps))).tolist():
        basis = hierarchy.basis[pivot := hierarchy.parents[child]]
        undone = matrix_math.inverse(steps[pivot] @ basis) @ basis
        set_parent_inverse(
            changes, hierarchy.objects[child], undone @ hierarchy.parent_inverse[child]
        )


def move(changes: Transaction, hierarchy: Hierarchy, motions: Mapping[int, Array]) -> None:
    """Move nodes by these world matrices. Nodes that are not named ride on their carriers."""
    named = np.zeros(len(hierarchy.objects), bool)
    named[list(motions)] = True
    above = nearest_above(hierarchy.carriers, named).tolist()
    for node, motion in motions.items():
        inherited = EYE if above[node] == NONE else motions[above[node]]
        if motion is inherited or matrix_math.same(motion, inherited):
            continue
        obj, parent = hierarchy.objects[node], int(hierarchy.parents[node])
        relative = matrix_math.inverse(inherited) @ motion
        # Keys would undo a change of basis, and a pivot's basis is its pose.
        if parent != NONE and (node in hierarchy.motions or hierarchy.roles[node] == "PIVOT"):
            carrier = hierarchy.parent_frame(node)
            set_parent_inverse(
                changes, obj, matrix_math.inverse(carrier) @ relative @ hierarchy.frame[node]
            )
        else:
            set_basis(
                changes,
                obj,
                matrix_math.inverse(hierarchy.frame[node]) @ relative @ hierarchy.world[node],
            )
