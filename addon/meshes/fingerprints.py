"""Telling whether a mesh that RootPart drew or borrowed is still as it was.

Its fingerprint is its points along the part's axes, scaled to fill the unit box. Moving, turning
and stretching the part leave that the same, and so do Apply and Set Origin. Where the points or
faces are no longer the same ones, it is the surface that must be where it was.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.model.sizes import MIN_SIDE
from ..data import mesh_cache
from ..data.matrix_math import Array
from ..data.stored import mesh_data
from . import evaluated, surface_distance
from .evaluated import Surface

if TYPE_CHECKING:
    from .rest_shapes import RestShape

#: A point that is this far off, as a share of its box, has been moved, however small the part.
LOOSEST = 0.01
#: What float32 loses over a few Applys, as a share of the distance from the world's origin.
_NOISE = 2e-6

_UNROTATED = np.eye(3)
_UNLIKE = np.full(3, np.inf)


def in_unit_box(points: Array) -> Array:
    """The points, moved and scaled to fill it. Along an axis where they are flat, they stay so."""
    if not len(points):
        return points
    low, high = points.min(axis=0), points.max(axis=0)
    scaled: Array = (points - (low + high) / 2) / np.where(high > low, high - low, 1)
    return scaled


def stamp(mesh: Any, key: str, axes: Array = _UNROTATED) -> None:
    """Note that ``mesh``, as it is now, is the drawing that ``key`` names."""
    points, triangles = evaluated.surface_of(mesh)
    data = mesh_data(mesh)
    data.drawing, data.triangle_count = key, len(triangles)
    data.fingerprint = in_unit_box(points @ axes.T).astype("<f4").tobytes()
    data.triangles = triangles.astype("<i4").tobytes()
    mesh_cache.forget(mesh)


def drawing(mesh: Any) -> Surface | None:
    """What ``mesh`` was when it was stamped, in the unit box."""
    data = mesh_data(mesh)
    if not data.drawing:
        return None
    points, triangles = np.frombuffer(data.fingerprint, "<f4"), np.frombuffer(data.triangles, "<i4")
    return Surface(points.reshape(-1, 3), triangles.reshape(-1, 3))


def fingerprint(mesh: Any, surface: Surface) -> Array | None:
    """That of ``mesh``, if it has one, and ``surface`` has as many points and triangles."""
    data = mesh_data(mesh)
    if not data.drawing or data.triangle_count != len(surface.triangles):
        return None
    saved = data.fingerprint
    if len(saved) != 12 * len(surface.points):
        return None
    return np.frombuffer(saved, "<f4").reshape(-1, 3).astype(float)


def tolerances(sides: Array, positions: Array, noise: Array, studs_per_unit: float) -> Array:
    """How far each part's points can stray unedited, as a share of each side of its box."""
    with np.errstate(all="ignore"):
        reach = abs(positions).max(axis=1, initial=0) + sides.max(axis=1, initial=0)
        # No part can be thinner than this, so nobody models a finer detail.
        slack = MIN_SIDE / studs_per_unit + _NOISE * reach[:, None] + noise
        return np.fmin(slack / sides, LOOSEST)  # type: ignore[no-any-return]


def views(axes: Array) -> list[bytes]:
    """For each part, a key that equal views of a mesh share. `seen` takes it."""
    with np.errstate(all="ignore"):
        is_sound = np.isfinite(axes).all(axis=(1, 2)) & (np.linalg.det(axes) != 0)
        is_aligned = np.count_nonzero(axes, axis=(1, 2)) == 3
        plain = np.where(is_aligned[:, None, None], np.sign(axes), axes) + 0.0
    plain[~is_sound] = _UNROTATED
    return np.ascontiguousarray(plain).reshape(-1, 9).view("V72").ravel().tolist()  # type: ignore[no-any-return]


def seen(shape: RestShape, view: bytes) -> Array:
    """A shape's points along its part's axes, in the unit box."""
    with np.errstate(all="ignore"):
        return in_unit_box(shape.points @ np.frombuffer(view).reshape(3, 3).T)


def strays(shapes: Sequence[RestShape], viewed: Sequence[bytes]) -> Array:
    """How far each shape is from its fingerprint, along each axis of the unit box."""
    return np.reshape(list(map(_stray, shapes, viewed)), (-1, 3))


def _stray(shape: RestShape, view: bytes) -> Array:
    if shape.drawing is None:
        return _UNLIKE
    last, stray = shape.answers.get("stray", (None, _UNLIKE))
    if last != view:
        stray = _measured(shape, shape.drawing, seen(shape, view))
        shape.answers["stray"] = (view, stray)
    return stray  # type: ignore[no-any-return]


def _measured(shape: RestShape, drawn: Surface, points: Array) -> Array:
    if shape.fingerprint is not None:
        stray: Array = abs(points - shape.fingerprint).max(axis=0, initial=0)
        # Point for point, a mirror shows even where the stand-in is symmetrical.
        if stray.max() <= LOOSEST or _has_same_faces(shape.triangles, drawn.triangles):
            return stray
    return surface_distance.gap(drawn, Surface(points, shape.triangles), LOOSEST)


def _has_same_faces(ours: Array, theirs: Array) -> bool:
    ours, theirs = (np.unique(np.sort(triangles), axis=0) for triangles in (ours, theirs))
    return np.array_equal(ours, theirs)
