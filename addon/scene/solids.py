"""What a mesh is to Roblox: a primitive if it is one, and else a solid with a volume."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...core.cframe import IDENTITY, CFrame
from ...core.classes import Shape
from ...core.model import Solid
from ...core.physics.algebra import Tensor
from . import memo, resting, shapes, space
from .space import Array

_TOLERANCE = 1e-4
#: Fewer sides than this make a prism that someone wanted, not a cylinder.
_FEWEST_SIDES = 12


class Form(NamedTuple):
    """A mesh, scaled to fill the unit box."""

    shape: Shape
    #: How the primitive lies in the object's frame: a Roblox cylinder is always along X.
    turn: CFrame
    solid: Solid | None


_TURNS = [CFrame(0.0, 0.0, 0.0, *turn.ravel().tolist()) for turn in space.QUARTER_TURNS]


def forms(scene: Scene, objects: Sequence[Object]) -> list[Form]:
    asked = [
        (obj, ("form", resting.shape_question(obj) if obj.modifiers else None)) for obj in objects
    ]
    unknown = {(obj.data, q): obj for obj, q in asked if q not in memo.about(obj.data)}
    with resting.at_rest(scene, list(unknown.values())) as meshes:
        for (data, question), mesh in zip(unknown, meshes, strict=True):
            memo.about(data)[question] = _form(mesh)
    return [memo.about(obj.data)[question] for obj, question in asked]


def _form(mesh: Any) -> Form:
    points = space.swap(resting.vertices(mesh))
    if len(points) < 4 or not np.isfinite(points).all() or not np.ptp(points, axis=0).all():
        return Form("Mesh", IDENTITY, None)
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0) - 0.5
    triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
    # glTF splits vertices along sharp edges, so join those that coincide.
    points, merged = np.unique(points.round(6) + 0.0, axis=0, return_inverse=True)
    triangles = merged.reshape(-1)[triangles]
    solid = _solid(points[triangles]) if _is_closed(triangles, len(points)) else None
    if solid is not None and (primitive := _primitive(points, solid.volume)):
        return Form(*primitive, solid)
    if solid is None:
        hull = shapes.convex_hull(points)
        solid = _solid(hull.points[np.array(hull.faces, int).reshape(-1, 3)])
    return Form("Mesh", IDENTITY, solid)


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


def _primitive(points: Array, volume: float) -> tuple[Shape, CFrame] | None:
    if abs(volume - 1) < _TOLERANCE:
        return "Block", IDENTITY
    radii = np.linalg.norm(points, axis=1)
    if np.ptp(radii) < 0.02 and volume > 0.9 * math.pi / 6 and radii.max() < 0.52:
        return "Ball", IDENTITY
    for turn in _TURNS:
        local = points @ np.reshape(turn[3:], (3, 3))
        across = np.linalg.norm(local[:, 1:], axis=1)
        rim = across[across > _TOLERANCE]
        if len(rim) >= 2 * _FEWEST_SIDES and np.ptp(rim) < 0.02 and rim.max() < 0.52:
            if volume > 0.94 * math.pi / 4:
                return "Cylinder", turn
        for shape, share in (("Wedge", 1 / 2), ("CornerWedge", 1 / 3)):
            corners = shapes.primitive(shape).points
            if abs(volume - share) < _TOLERANCE and len(local) == len(corners):
                if (abs(local[:, None] - corners).max(axis=2).min(axis=1) < _TOLERANCE).all():
                    return shape, turn  # type: ignore[return-value]
    return None
