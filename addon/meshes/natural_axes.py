"""The axes of a mesh that was turned within its object, as by Apply Rotation, while nobody looked.

Each function gives a rotation whose columns are those axes, or None where the object's own will do.
"""

from __future__ import annotations

import numpy as np

from ..data import matrix_math, roblox_axes
from ..data.matrix_math import Array
from . import fingerprints
from .classify import Form

#: Directions closer than this, in radians, are the same.
_ANGLE = 2e-3
#: A larger mesh is nobody's primitive, and not worth the search.
_MOST_TRIANGLES = 20_000


def of_drawing(points: Array, fingerprint: Array) -> Array | None:
    """The axes that the mesh was drawn in, if it has only been moved, turned and stretched."""
    if not np.isfinite(points).all() or len(points) < 4:
        return None
    if abs(fingerprints.in_unit_box(points) - fingerprint).max() < 1e-5:
        return None
    drawn, now = fingerprint - fingerprint.mean(axis=0), points - points.mean(axis=0)
    sides = np.linalg.lstsq(drawn, now, rcond=None)[0].T
    if np.linalg.det(sides) <= 0:
        return None
    rotation: Array = matrix_math.rotations(matrix_math.rigid(sides)[None])[0]
    stray = abs(fingerprints.in_unit_box(points @ rotation) - fingerprint).max()
    return (
        rotation
        if stray < fingerprints.LOOSEST and abs(rotation - np.eye(3)).max() > 2e-5
        else None
    )


def of_primitive(points: Array, triangles: Array) -> Array | None:
    """Of the 24 ways to lay a primitive along axes, the one that is nearest to the object's."""
    if not 6 <= len(triangles) <= _MOST_TRIANGLES or not np.isfinite(points).all():
        return None
    faces = points[triangles]
    normals = np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    # Slivers have no reliable direction.
    kept = np.argsort(-areas, kind="stable")[: np.count_nonzero(areas > 1e-3 * areas.max())]
    if not len(kept):
        return None
    normals = normals[kept] / areas[kept, None]
    pair = _square_sides(normals) or _axis_and_spoke(points, triangles, normals)
    if pair is None:
        return None
    first, second = pair[0], pair[1] - pair[0] * (pair[0] @ pair[1])
    second /= np.linalg.norm(second)
    rotations = (
        np.stack([first, second, np.cross(first, second)], axis=1) @ matrix_math.QUARTER_TURNS
    )
    rotation: Array = rotations[np.trace(rotations, axis1=1, axis2=2).round(5).argmax()]
    if abs(rotation - np.eye(3)).max() < 2e-5:
        return None
    unit = fingerprints.in_unit_box(points @ rotation)
    likeness = Form(roblox_axes.swap(unit), triangles).likeness
    return rotation if likeness and likeness.stray.max() < _ANGLE else None


def _square_sides(normals: Array) -> tuple[Array, Array] | None:
    """Two of three directions at right angles, in a mesh that faces no more ways than a wedge."""
    ways: list[Array] = []
    left = normals
    while len(left) and len(ways) < 5:
        ways.append(left[0])
        left = left[abs(left @ left[0]) < 1 - _ANGLE**2]
    if len(left):
        return None
    is_square = (abs(np.array(ways) @ np.array(ways).T) < _ANGLE).astype(int)
    pairs = np.argwhere(is_square * (is_square @ is_square))
    return (ways[pairs[0, 0]], ways[pairs[0, 1]]) if len(pairs) else None


def _axis_and_spoke(points: Array, triangles: Array, normals: Array) -> tuple[Array, Array] | None:
    """The axis of a cylinder or of a ball with poles, and the way from it to a point of the rim."""
    cosines = abs(normals @ normals[0])
    slanted = abs(cosines - 0.7).argmin()
    is_side = 0.1 < cosines[slanted] < 0.98
    axis = np.cross(normals[0], normals[slanted]) if is_side else normals[0]
    axis = axis / np.linalg.norm(axis)
    along = abs(normals @ axis)
    is_prism = ((along < _ANGLE) | (along > 1 - _ANGLE)).all()
    # Opposite points cancel, and those of a regular polygon do.
    spokes = points - np.unique(points.round(6), axis=0).mean(axis=0)
    if not is_prism:
        lengths, uses = np.linalg.norm(spokes, axis=1), np.bincount(triangles.ravel())
        if np.ptp(lengths) > _ANGLE * lengths.max() or uses.max() < 12:
            return None
        axis = spokes[uses.argmax()] / lengths[uses.argmax()]
    spokes = spokes - np.outer(spokes @ axis, axis)
    lengths = np.linalg.norm(spokes, axis=1)
    rim = spokes[lengths > (1 - _ANGLE) * lengths.max()]
    return (axis, rim[abs(rim).max(axis=1).argmax()]) if len(rim) else None
