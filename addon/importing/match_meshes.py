"""Pairing the meshes of a file with parts, when the file may be moved, rotated and scaled."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from mathutils import Matrix

from ..data.matrix_math import EYE, Array

#: The most that a mesh's box may differ from a part's, as a share of the part's diagonal.
_BY_POSITION_ALONE = 0.5


def match(
    part_names: Sequence[str],
    boxes: Array,
    is_visible: Sequence[bool],
    mesh_names: Sequence[str],
    points: Sequence[Array],
) -> tuple[Array, dict[int, int]]:
    """The matrix from the file's space to the scene's, and the mesh for each part that has one.

    ``boxes`` take the unit box to each part's. ``points`` are each mesh's vertices.
    A file seldom has a mesh for an invisible part, so such a part takes only what is left over.
    """
    if not len(boxes) or not len(points):
        return EYE, {}
    centers, sides = boxes[:, :3, 3], abs(boxes[:, :3, :3]).sum(axis=2)
    counts = (Counter(part_names), Counter(mesh_names))
    columns = {name: column for column, name in enumerate(mesh_names)}
    sure = {r: columns[n] for r, n in enumerate(part_names) if counts[0][n] == counts[1][n] == 1}
    same_name = np.equal.outer(np.array(part_names, object), np.array(mesh_names, object)).astype(
        bool
    )

    def trial(alignment: Array) -> tuple[float, Array, Array]:
        boxes = _boxes(points, alignment)
        apart = np.linalg.norm(centers[:, None] - boxes[0], axis=2)
        unlike = np.linalg.norm(sides[:, None] - boxes[1], axis=2)
        costs = (apart + unlike) / np.linalg.norm(sides, axis=1)[:, None]
        nearest = np.minimum(costs.min(axis=0), 1)
        nearest[list(sure.values())] = costs[list(sure), list(sure.values())]
        return round(float(nearest.sum()), 3), alignment, costs

    alignments = [*_alignments(centers, sides, points, sure)]
    if not sure and any(is_visible) and not all(is_visible):
        shown = np.flatnonzero(is_visible)
        alignments += _alignments(centers[shown], sides[shown], points, sure)
    _, alignment, costs = min(map(trial, alignments), key=lambda t: t[0])
    allowed = np.argwhere(same_name | (costs < _BY_POSITION_ALONE)).tolist()
    pairs: dict[int, int] = {}
    taken = set()
    for row, column in sorted(
        allowed, key=lambda pair: (not same_name[*pair], not is_visible[pair[0]], costs[*pair])
    ):
        if row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    return alignment, pairs


def _boxes(points: Sequence[Array], matrix: Array) -> tuple[Array, Array]:
    moved = [cloud @ matrix[:3, :3].T + matrix[:3, 3] for cloud in points]
    low, high = (
        np.array([cloud.min(axis=0) for cloud in moved]),
        np.array([cloud.max(axis=0) for cloud in moved]),
    )
    return (low + high) / 2, high - low


def _alignments(
    centers: Array, sides: Array, points: Sequence[Array], sure: dict[int, int]
) -> Iterator[Array]:
    """Quarter turns about the vertical, and the rotation that fits the names, moved and scaled."""
    yield EYE
    rows, columns = (list(sure), list(sure.values())) if sure else (slice(None), slice(None))
    rotations = [np.array(Matrix.Rotation(quarter * np.pi / 2, 4, "Z")) for quarter in (0, 2, 1, 3)]
    if len(sure) > 2:
        mesh_centers = _boxes(points, EYE)[0][columns]
        left, _, right = np.linalg.svd(
            (centers[rows] - centers[rows].mean(0)).T @ (mesh_centers - mesh_centers.mean(0))
        )
        left[:, 2] *= np.linalg.det(left @ right)
        rotations.append(EYE.copy())
        rotations[-1][:3, :3] = left @ right
    for rotation in rotations:
        mesh_centers, mesh_sides = (array[columns] for array in _boxes(points, rotation))
        wanted, have = _around(centers[rows], sides[rows]), _around(mesh_centers, mesh_sides)
        scale = np.linalg.norm(wanted[1]) / max(float(np.linalg.norm(have[1])), 1e-12)
        if sure:
            lengths = (np.linalg.norm(boxes, axis=1) for boxes in (sides[rows], mesh_sides))
            scale = np.median(next(lengths) / np.maximum(next(lengths), 1e-12))
        alignment = rotation.copy()
        alignment[:3, :3] *= scale
        alignment[:3, 3] = wanted[0] - have[0] * scale
        yield alignment


def _around(centers: Array, sides: Array) -> tuple[Array, Array]:
    low, high = (centers - sides / 2).min(axis=0), (centers + sides / 2).max(axis=0)
    return (low + high) / 2, high - low
