"""The overlay's shapes: each function makes lines or triangles from points in the world.

All take an array of elements by points by three, and a size for each element.
"""

from __future__ import annotations

import itertools

import numpy as np

from ....core.animation.rotations import normalised
from ...data.matrix_math import Array

CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))

_EDGES = [end for a in range(8) for bit in (1, 2, 4) if not a & bit for end in (a, a | bit)]
_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
_TRIANGLES = [face[corner] for face in _FACES for corner in (0, 1, 2, 0, 2, 3)]
_TIPS = np.concatenate([np.eye(3), -np.eye(3)])
_DIAMOND = np.array(
    [tip for a, b in itertools.combinations(_TIPS, 2) if not a @ b for tip in (a, b)]
)
_PIN = np.concatenate(
    [
        CORNERS[_EDGES] * 1.2,
        [(0, 0, -0.6), (0, 0, -1.6), (-1, 0, -1.6), (1, 0, -1.6), (0, -1, -1.6), (0, 1, -1.6)],
    ]
)
_ANGLES = np.repeat(np.arange(25), 2)[1:-1] * np.pi / 12
_RING = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), 0 * _ANGLES])
_BALL = np.concatenate([np.roll(_RING, shift, axis=1) for shift in range(3)])
_DASHES = np.linspace(0, 1, 16)[:, None]


def boxes(corners: Array, _: Array) -> Array:
    return corners[:, _EDGES]


def solids(corners: Array, _: Array) -> Array:
    return corners[:, _TRIANGLES]


def diamonds(points: Array, sizes: Array) -> Array:
    return _stamped(points, sizes, _DIAMOND)


def pins(points: Array, sizes: Array) -> Array:
    return _stamped(points, sizes, _PIN)


def balls(points: Array, sizes: Array) -> Array:
    return _stamped(points, sizes, _BALL)


def lines(ends: Array, _: Array) -> Array:
    return ends


def dashes(ends: Array, _: Array) -> Array:
    points: Array = ends[:, :1] + (ends[:, 1:] - ends[:, :1]) * _DASHES
    return points


def arrows(ends: Array, sizes: Array) -> Array:
    start, tip = ends[:, 0], ends[:, 1]
    way, length = normalised(tip - start), np.linalg.norm(tip - start, axis=1)
    head = np.minimum(sizes, length / 3)[:, None]
    side = normalised(np.cross(way, (0.31, 0.52, 0.8))) * head * 0.35
    up, neck = np.cross(way, side), tip - way * head
    barbs = (point for offset in (side, -side, up, -up) for point in (tip, neck + offset))
    return np.stack([start, tip, *barbs], axis=1)


def _stamped(points: Array, sizes: Array, shape: Array) -> Array:
    vertices: Array = points + shape * sizes[:, None, None]
    return vertices
