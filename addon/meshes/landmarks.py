"""A few of an object's vertices, stored so that we can tell how all of them have moved since."""

from __future__ import annotations

import zlib
from typing import Any

import numpy as np

from ..data import matrix_math, mesh_cache
from ..data.matrix_math import EYE, Array
from . import rest_shapes

_MOST = 16
#: Its multiples spread over a list with no period, so they do not keep to one ring or row.
_GOLDEN = (5**0.5 - 1) / 2
#: As a share of the largest coordinate.
_TOLERANCE = 4e-6
_HEADER = 8


def of(obj: Any) -> bytes:
    """The count of points, a checksum of their edges, and some of them. Empty for no points."""
    if obj.type == "MESH":
        return mesh_cache.of_mesh(obj.data, "landmarks", lambda: _of_mesh(obj.data))
    if obj.type in ("CURVE", "SURFACE"):
        splines = obj.data.splines
        points = [p.co[:3] for spline in splines for p in (*spline.points, *spline.bezier_points)]
        return _packed(np.array(points), len(splines))
    return b""


def change(before: bytes, now: bytes, guess: Array = EYE) -> Array | None:
    """The matrix that has moved every point. None if they were edited in any other way.

    A ``guess`` that fits is better than a fit: it has no noise, and is whole for a flat mesh.
    """
    if not before or before[:_HEADER] != now[:_HEADER]:
        return None
    old, new = (
        np.frombuffer(packed[_HEADER:], "<f4").reshape(-1, 3) + 0.0 for packed in (before, now)
    )
    old, new = old.astype(float), new.astype(float)
    if not (np.isfinite(old).all() and np.isfinite(new).all()):
        return None
    for matrix in (guess, EYE, _fitted(old, new)):
        reach = max(abs(old @ matrix[:3, :3].T).max(), abs(new).max())
        error = abs(old @ matrix[:3, :3].T + matrix[:3, 3] - new).max()
        if error <= _TOLERANCE * reach and matrix_math.is_sound(matrix):
            return matrix
    return None


def _of_mesh(mesh: Any) -> bytes:
    edges = np.empty(2 * len(mesh.edges), np.int32)
    mesh.edges.foreach_get("vertices", edges)
    return _packed(rest_shapes.vertices(mesh), zlib.crc32(edges.tobytes()))


def _packed(points: Array, topology: int) -> bytes:
    if not (count := len(points)):
        return b""
    if count > _MOST:
        points = points[(np.arange(_MOST) * _GOLDEN % 1 * count).astype(int)]
    return np.array([count, topology], "<u4").tobytes() + points.astype("<f4").tobytes()


def _fitted(old: Array, new: Array) -> Array:
    """By least squares. What flat points leave open is taken to turn and grow with them."""
    start, end = old.mean(axis=0), new.mean(axis=0)
    old, new = old - start, new - end
    _, spreads, directions = np.linalg.svd(old)
    linear = np.linalg.lstsq(old, new, rcond=1e-5)[0].T
    if len(spreads) == 3 and spreads[2] <= 1e-5 * spreads[0]:
        across = np.cross(linear @ directions[0], linear @ directions[1])
        across /= np.sqrt(np.linalg.norm(across)) or 1
        linear += np.outer(across, np.cross(directions[0], directions[1]))
    return matrix_math.rigid(linear, end - linear @ start)
