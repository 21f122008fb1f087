"""Rotation matrices, quaternions (w first) and rotation vectors, many at a time."""

from __future__ import annotations

import numpy as np

from .clip import Array


def quaternions(matrices: Array) -> Array:
    """With w never negative, so that each rotates by half a circle at most."""
    (a, b, c), (d, e, f), (g, h, i) = np.moveaxis(matrices, (-2, -1), (0, 1))
    # Each row is the quaternion times one of its own components. The largest is the most exact.
    rows = np.stack([
        np.stack([1 + a + e + i, h - f, c - g, d - b], -1),
        np.stack([h - f, 1 + a - e - i, b + d, c + g], -1),
        np.stack([c - g, b + d, 1 - a + e - i, f + h], -1),
        np.stack([d - b, c + g, f + h, 1 - a - e + i], -1),
    ], -2)  # fmt: skip
    best = rows.diagonal(0, -2, -1).argmax(-1)[..., None, None]
    unit = normalised(np.take_along_axis(rows, best, -2)[..., 0, :])
    return np.where(unit[..., :1] < 0, -unit, unit)


def matrices(quaternions: Array) -> Array:
    w, x, y, z = np.moveaxis(normalised(quaternions), -1, 0)
    entries = [
        1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y),
        2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x),
        2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y),
    ]  # fmt: skip
    return np.stack(entries, -1).reshape(*w.shape, 3, 3)


def normalised(vectors: Array) -> Array:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    unit: Array = vectors / np.where(lengths, lengths, 1)
    return unit


def angles(a: Array, b: Array) -> Array:
    """The least rotation from each quaternion to its partner, in radians."""
    chords = np.minimum(np.linalg.norm(a - b, axis=-1), np.linalg.norm(a + b, axis=-1))
    radians: Array = 4 * np.arcsin(chords / 2)
    return radians


def to_vectors(quaternions: Array) -> Array:
    axes = quaternions[..., 1:]
    angles = 2 * np.arctan2(np.linalg.norm(axes, axis=-1, keepdims=True), quaternions[..., :1])
    vectors: Array = normalised(axes) * angles
    return vectors


def from_vectors(vectors: Array) -> Array:
    halves = np.linalg.norm(vectors, axis=-1, keepdims=True) / 2
    return np.concatenate([np.cos(halves), normalised(vectors) * np.sin(halves)], -1)


def between(start: Array, end: Array) -> Array:
    """The shortest rotation vector that takes one direction to another."""
    axis = np.cross(start, end)
    angle = np.arctan2(np.linalg.norm(axis), start @ end)
    if not axis.any():
        # Between opposites, any axis at right angles to them serves.
        axis = np.cross(start, np.eye(3)[abs(start).argmin()])
    vector: Array = normalised(axis) * angle
    return vector


def nearest(matrices: Array) -> Array:
    """The rotation in each of a stack of 3x3 matrices that may also scale."""
    left, _, right = np.linalg.svd(np.nan_to_num(normalised(matrices.swapaxes(1, 2))))
    left[:, :, 2] *= np.sign(np.linalg.det(left @ right))[:, None]
    axes: Array = np.swapaxes(left @ right, 1, 2)
    return axes
