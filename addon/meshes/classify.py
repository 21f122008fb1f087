"""What a mesh is to Roblox: a primitive if it is one, and else a solid with a volume.

Points here are in Roblox's axes, and scaled to fill the unit box.
"""

from __future__ import annotations

import math
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from ...core.cframe import IDENTITY, CFrame
from ...core.model.classes import Shape
from ...core.model.instances import Solid
from ...core.physics.tensors import Tensor
from ..data import matrix_math
from ..data.matrix_math import Array
from . import primitives
from .fingerprints import LOOSEST

#: Fewer sides than this make a prism that someone wanted, not a cylinder.
_FEWEST_SIDES = 12
#: How far the box of a faceted ball or cylinder may be from that of the round one.
FACETING = 0.021
_ONES = np.ones(3)


class Likeness(NamedTuple):
    """The one primitive that a mesh may be, given a tolerance and a size."""

    shape: Shape
    #: How the primitive lies in the part's frame: a Roblox cylinder is always along X.
    rotation: CFrame
    #: How far the mesh is from it, along each of the part's axes.
    stray: Array
    #: The sides of the primitive that the points lie on.
    sides: Array = _ONES


class Form:
    def __init__(self, points: Array, triangles: Array) -> None:
        self._points, self._triangles = points, triangles

    @cached_property
    def likeness(self) -> Likeness | None:
        if len(self._triangles) < 6 or not self._is_sound:
            return None
        corners = self._points[self._triangles]
        if likeness := _polyhedron(corners):
            return likeness
        if self._enclosed is None:
            return None
        return _ball(corners, self._enclosed.volume) or _cylinder(corners, self._enclosed.volume)

    @cached_property
    def solid(self) -> Solid | None:
        """What the mesh encloses, or else what its hull does."""
        if not self._is_sound:
            return None
        if self._enclosed is not None:
            return self._enclosed
        hull = primitives.convex_hull(np.unique(self._points.round(6), axis=0))
        return _solid(hull.points[np.array(hull.faces, int).reshape(-1, 3)])

    @cached_property
    def _is_sound(self) -> bool:
        points = self._points
        return bool(len(points) > 3 and np.isfinite(points).all() and np.ptp(points, axis=0).all())

    @cached_property
    def _enclosed(self) -> Solid | None:
        # glTF splits vertices along sharp edges, so join those that coincide.
        points, merged = np.unique(self._points.round(6) + 0.0, axis=0, return_inverse=True)
        triangles = merged.reshape(-1)[self._triangles]
        return _solid(points[triangles]) if _is_closed(triangles, len(points)) else None


def _is_closed(triangles: Array, count: int) -> bool:
    """Whether every edge is crossed as often in one direction as in the other."""
    starts, ends = triangles.ravel().astype(np.int64), np.roll(triangles, -1, axis=1).ravel()
    return np.array_equal(np.sort(starts * count + ends), np.sort(ends * np.int64(count) + starts))


def _solid(corners: Array) -> Solid | None:
    """Sum the tetrahedra between each triangle and the origin."""
    volumes = np.linalg.det(corners) / 6
    volume = float(volumes.sum())
    if abs(volume) < 1e-6:
        return None
    weights, sums = volumes / volume, corners.sum(axis=1)
    center = weights @ sums / 4
    spread = np.einsum("n,nki,nkj->ij", weights, corners, corners)
    spread = (spread + np.einsum("n,ni,nj->ij", weights, sums, sums)) / 20 - np.outer(
        center, center
    )
    inertia = Tensor(*spread[np.triu_indices(3)].tolist()).times(abs(volume)).inertia()
    # The engine measures its own convex pieces, not the mesh, so this stays an estimate.
    return Solid((1.0, 1.0, 1.0), abs(volume), tuple(center.tolist()), inertia, estimated=True)


class _Sides(NamedTuple):
    """The flat sides of a primitive that is turned one way."""

    shape: Shape
    rotation: CFrame
    normals: Array
    offsets: Array
    areas: Array


def _cframe(rotation: Array) -> CFrame:
    return CFrame(0.0, 0.0, 0.0, *rotation.ravel().tolist())


def _area_vectors(corners: Array) -> Array:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


@cache
def _polyhedra(shape: Shape) -> tuple[float, list[_Sides]]:
    """A flat-sided primitive's area, and each different way that it can lie in the box."""
    points, faces, _ = primitives.primitive(shape)
    fans = [
        [(face[0], *face[corner : corner + 2]) for corner in range(1, len(face) - 1)]
        for face in faces
    ]
    vectors = np.array([_area_vectors(points[np.array(fan)]).sum(axis=0) for fan in fans])
    areas = np.linalg.norm(vectors, axis=1)
    normals = vectors / areas[:, None]
    offsets = (normals * points[[face[0] for face in faces]]).sum(axis=1)
    ways: dict[frozenset[tuple[float, ...]], _Sides] = {}
    for rotation in matrix_math.QUARTER_TURNS:
        sides = _Sides(shape, _cframe(rotation), normals @ rotation.T, offsets, areas)
        ways.setdefault(frozenset(map(tuple, (points @ rotation.T).tolist())), sides)
    return float(areas.sum()), list(ways.values())


def _polyhedron(corners: Array) -> Likeness | None:
    """Each triangle lies in a side of the primitive, and together they cover each side once."""
    areas = np.linalg.norm(_area_vectors(corners), axis=1)
    for shape in ("Block", "Wedge", "CornerWedge"):
        whole, ways = _polyhedra(shape)
        for sides in ways if abs(areas.sum() - whole) < 24 * LOOSEST else ():
            away = abs(corners @ sides.normals.T - sides.offsets).max(axis=1)
            nearest, distances = away.argmin(axis=1), away.min(axis=1)
            if distances.max() > LOOSEST:
                continue
            covered = np.bincount(nearest, areas, len(sides.areas))
            if abs(covered - sides.areas).max() <= 1e-6 + 8 * distances.max():
                stray = (distances[:, None] * abs(sides.normals[nearest])).max(axis=0)
                return Likeness(sides.shape, sides.rotation, stray)
    return None


def _ball(corners: Array, volume: float) -> Likeness | None:
    if 0.9 < volume / (math.pi / 6) < 1.1 and (fitted := _ellipse(corners.reshape(-1, 3))):
        return Likeness("Ball", IDENTITY, _ONES * fitted[0], fitted[1])
    return None


def _cylinder(corners: Array, volume: float) -> Likeness | None:
    """Each triangle lies in an end, or else goes around the axis."""
    for axis in range(3) if 0.94 < volume / (math.pi / 4) < 1.06 else ():
        along, across = corners[..., axis], np.arange(3) != axis
        from_end = np.minimum(abs(along - 0.5).max(axis=1), abs(along + 0.5).max(axis=1))
        is_end = from_end < LOOSEST
        rim = corners[~is_end].reshape(-1, 3)[:, across]
        if (~is_end).sum() >= 2 * _FEWEST_SIDES and (fitted := _ellipse(rim)):
            stray, sides = np.full(3, from_end[is_end].max(initial=0)), _ONES.copy()
            stray[across], sides[across] = fitted
            rotation = next(rotation for rotation in matrix_math.QUARTER_TURNS if rotation[axis, 0])
            return Likeness("Cylinder", _cframe(rotation), stray, sides)
    return None


def _ellipse(points: Array) -> tuple[float, Array] | None:
    """How far points are from the nearest upright ellipse or ellipsoid, and its diameters."""
    terms = np.linalg.lstsq(np.hstack([points**2, points]), np.ones(len(points)), rcond=None)[0]
    squares, lines = np.split(terms, 2)
    if squares.min() <= 0:
        return None
    center = -lines / squares / 2
    radii = np.sqrt((1 + squares @ center**2) / squares)
    stray = float(abs(np.linalg.norm((points - center) / radii, axis=1) - 1).max()) / 2
    return (stray, 2 * radii) if stray < LOOSEST and abs(2 * radii - 1).max() < FACETING else None
