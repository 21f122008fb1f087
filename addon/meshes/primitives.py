"""The geometry that stands for each part: points in Roblox's axes, and faces."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

import bmesh
import numpy as np

from ...core.convert import collision
from ...core.model.classes import Shape
from ...core.model.instances import Collision
from ..data.matrix_math import Array

SEGMENTS = 24


class Geometry(NamedTuple):
    #: Within the unit box, as a share of the part's Size.
    points: Array
    faces: list[list[int]]
    #: How many of the first faces are curved.
    smooth: int = 0


@cache
def primitive(shape: Shape) -> Geometry:
    """A shape that fills the unit box. Trusses and meshes without hulls are boxes."""
    if shape in ("Ball", "Cylinder"):
        return _round(shape)
    points = [(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]
    if shape == "Wedge":
        points = [(x, y, z) for x, y, z in points if y < 0 or z > 0]
    elif shape == "CornerWedge":
        points = [(x, y, z) for x, y, z in points if y < 0 or (x > 0 and z < 0)]
    return convex_hull(np.array(points), merge_flats=True)


def saved_hulls(saved: Collision) -> Geometry | None:
    """The collision hulls of a MeshPart or union, if the file has them."""
    points: list[Array] = []
    faces: list[list[int]] = []
    count = 0
    for hull in collision.hulls(saved.data):
        if hull.triangles is None:
            corners, hull_faces, _ = convex_hull(hull.points)
        else:
            corners, hull_faces = (
                hull.points,
                [f for f in hull.triangles.tolist() if len(set(f)) == 3],
            )
        points.append(corners)
        faces += [[corner + count for corner in face] for face in hull_faces]
        count += len(corners)
    if not faces or not np.ptp(np.concatenate(points), axis=0).all():
        return None
    return Geometry(np.concatenate(points) / saved.size, faces)


def convex_hull(points: Array, *, merge_flats: bool = False) -> Geometry:
    mesh: Any = bmesh.new()
    try:
        for point in points.tolist():
            mesh.verts.new(point)
        bmesh.ops.convex_hull(mesh, input=mesh.verts)
        if merge_flats:
            bmesh.ops.dissolve_limit(mesh, angle_limit=0.01, verts=mesh.verts, edges=mesh.edges)
        mesh.verts.index_update()
        faces = [[vertex.index for vertex in face.verts] for face in mesh.faces]
        return Geometry(np.array([vertex.co for vertex in mesh.verts]).reshape(-1, 3), faces)
    finally:
        mesh.free()


def _round(shape: Shape) -> Geometry:
    """Rings around the X axis, which is a Roblox cylinder's."""
    angles = np.arange(SEGMENTS) * 2 * np.pi / SEGMENTS
    tilts = np.linspace(0, np.pi, SEGMENTS // 2 + 1)[1:-1]
    rings = [(-np.cos(t), np.sin(t)) for t in tilts] if shape == "Ball" else [(-1, 1), (1, 1)]
    points = [
        (x, radius * np.cos(angle), radius * np.sin(angle))
        for x, radius in rings
        for angle in angles
    ]

    def at(ring: int, step: int) -> int:
        return ring * SEGMENTS + step % SEGMENTS

    steps, last = range(SEGMENTS), len(rings) - 1
    faces = [
        [at(ring, step), at(ring, step + 1), at(ring + 1, step + 1), at(ring + 1, step)]
        for ring in range(last)
        for step in steps
    ]
    if shape == "Cylinder":
        caps = [[at(0, -step) for step in steps], [at(last, step) for step in steps]]
        return Geometry(np.array(points) / 2, faces + caps, smooth=len(faces))
    faces += [[len(points), at(0, step + 1), at(0, step)] for step in steps]
    faces += [[len(points) + 1, at(last, step), at(last, step + 1)] for step in steps]
    return Geometry(np.array([*points, (-1, 0, 0), (1, 0, 0)]) / 2, faces, smooth=len(faces))
