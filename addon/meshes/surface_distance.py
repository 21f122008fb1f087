"""How far apart two surfaces are, however each is cut into faces and numbered."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree
from mathutils.kdtree import KDTree

from .evaluated import Array, Surface

#: Points this close are one, as for Merge by Distance on a mesh that fills the unit box.
_MERGED = 1e-4


def gap(drawn: Surface, now: Surface, most: float) -> Array:
    """The furthest that either is from the other, along each axis. Infinite beyond ``most``."""
    farthest, beyond = np.zeros(3), np.full(3, np.inf)
    if not (len(drawn.triangles) and len(now.triangles) and np.isfinite(now.points).all()):
        return beyond
    known = KDTree(len(drawn.points))
    for number, point in enumerate(drawn.points.tolist()):
        known.insert(point, number)
    known.balance()
    clusters = _clusters(drawn.points.tolist(), known)
    before, after = _Side(drawn, known, clusters), _Side(now, known, clusters)
    # A few points are enough to tell of most real edits, however dense the mesh has become.
    some = now.points[:: len(now.points) // 32 + 1]
    moved = (
        before.offset(point) for point in some if not known.find_range(point.tolist(), _MERGED)
    )
    for offset in chain(moved, after.offsets(before), before.offsets(after)):
        farthest = np.maximum(farthest, abs(offset) - _MERGED)
        if farthest.max() > most:
            return beyond
    return farthest


def _clusters(points: list[Any], known: KDTree) -> dict[int, int]:
    """For each point, the first of those that it may be merged with, at any remove."""
    clusters: dict[int, int] = {}
    for first in range(len(points)):
        pending = [first]
        while pending:
            if (number := pending.pop()) not in clusters:
                clusters[number] = first
                pending += (
                    neighbor for _, neighbor, _ in known.find_range(points[number], 2 * _MERGED)
                )
    return clusters


class _Side:
    def __init__(self, surface: Surface, known: KDTree, clusters: dict[int, int]) -> None:
        self._surface, self._known, self._clusters = surface, known, clusters

    def offsets(self, other: _Side) -> Iterator[Array]:
        """To the other, from each point and each triangle that it does not have."""
        points, triangles = self._surface
        used = set(chain(*other._faces)) - {-1}
        for point, place in zip(points, self._places, strict=True):
            if place not in used:
                yield other.offset(point)
        # Tris to Quads and Triangulate may join the same points by other diagonals. That loses
        # faces and gains some in one spot, whereas a hole or a filling does only one of the two.
        gained = (face for face in other._faces - self._faces if len(face) == 3 and -1 not in face)
        recut = set(chain(*gained))
        for corners, triangle in zip(self._corners, triangles, strict=True):
            if -1 in corners or (corners not in other._faces and len(corners & recut) < 2):
                yield other.offset(points[triangle].mean(axis=0))

    def offset(self, point: Array) -> Array:
        nearest: Any = self._tree.find_nearest(point.tolist())[0]
        return np.full(3, np.inf) if nearest is None else point - nearest[:]

    @cached_property
    def _places(self) -> list[int]:
        """For each point, the first of the drawing's that is where it is, or else -1."""
        nearest: Any = map(self._known.find, self._surface.points.tolist())
        return [self._clusters[index] if apart <= _MERGED else -1 for _, index, apart in nearest]

    @cached_property
    def _corners(self) -> list[frozenset[int]]:
        return list(map(frozenset, np.array(self._places)[self._surface.triangles].tolist()))

    @cached_property
    def _faces(self) -> set[frozenset[int]]:
        return set(self._corners)

    @cached_property
    def _tree(self) -> BVHTree:
        points, triangles = self._surface
        return BVHTree.FromPolygons(points.tolist(), triangles.tolist(), all_triangles=True)
