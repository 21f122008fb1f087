"""The one place where axes and units change.

Blender's (x, y, z) is Roblox's (-x, z, y), as in Studio's importer. The swap is its own inverse.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Scene

from ...core.cframe import CFrame
from .matrix_math import EYE, Array, rotations
from .stored import scene_data

_ORDER = [0, 2, 1]
_SIGNS = np.array([-1.0, 1.0, 1.0])


class Units(NamedTuple):
    """Conversions for one scene."""

    studs_per_unit: float = 1.0

    @classmethod
    def of(cls, scene: Scene) -> Units:
        return cls(scene_data(scene).studs_per_unit)

    def cframes(self, matrices: Array) -> list[CFrame]:
        """The position and rotation of each matrix, without its scale, shear or mirror."""
        return list(map(partial(tuple.__new__, CFrame), self.rows(matrices).tolist()))

    def rows(self, matrices: Array) -> Array:
        """`cframes`, as an array."""
        rows = np.empty((len(matrices), 12))
        rows[:, :3] = self.to_studs(matrices[:, :3, 3])
        rows[:, 3:] = swap_axes(rotations(matrices)).reshape(-1, 9)
        return rows

    def matrices(self, cframes: Sequence[CFrame] | Array) -> Array:
        rows = (
            cframes
            if isinstance(cframes, np.ndarray)
            else np.fromiter(itertools.chain.from_iterable(cframes), float)
        )
        rows = rows.reshape(-1, 12)
        matrices = np.tile(EYE, (len(rows), 1, 1))
        matrices[:, :3, 3] = self.to_units(rows[:, :3])
        matrices[:, :3, :3] = swap_axes(rows[:, 3:].reshape(-1, 3, 3))
        return matrices

    def cframe(self, matrix: Any) -> CFrame:
        return self.cframes(np.array([matrix], float))[0]

    def matrix(self, cframe: CFrame) -> Array:
        matrix: Array = self.matrices([cframe])[0]
        return matrix

    def to_studs(self, points: Any) -> Array:
        return swap(points) * self.studs_per_unit

    def to_units(self, points: Any) -> Array:
        return swap(points) / self.studs_per_unit

    def sizes(self, dimensions: Any) -> Array:
        return abs(self.to_studs(dimensions))

    def dimensions(self, sizes: Any) -> Array:
        return abs(self.to_units(sizes))


def swap(vectors: Any) -> Array:
    """Directions in the other program's axes."""
    swapped: Array = np.asarray(vectors, float)[..., _ORDER] * _SIGNS + 0.0
    return swapped


def swap_axes(matrices: Array) -> Array:
    """A stack of 3x3 matrices in the other program's axes."""
    swapped: Array = matrices[:, _ORDER][:, :, _ORDER] * np.outer(_SIGNS, _SIGNS) + 0.0
    return swapped
