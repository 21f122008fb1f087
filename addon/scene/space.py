"""The one place where axes and units change, and the matrix arithmetic around it.

Blender's (x, y, z) is Roblox's (-x, z, y), as in Studio's importer. The swap is its own inverse.
Matrices are numpy arrays of doubles, by rows, alone or stacked.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
from bpy.types import Scene

from ...core.cframe import CFrame
from .stored import data_of

Array = npt.NDArray[Any]

EYE = np.eye(4)

_ORDER = [0, 2, 1]
_SIGNS = np.array([-1.0, 1.0, 1.0])


def _quarter_turns() -> Array:
    signs = itertools.product((1, -1), repeat=3)
    turns = [
        np.eye(3)[:, order] * sign for sign in signs for order in itertools.permutations(range(3))
    ]
    return np.array([turn + 0.0 for turn in turns if np.linalg.det(turn) > 0])


#: The 24 rotations that take axes to axes, starting with none.
QUARTER_TURNS = _quarter_turns()


class Space(NamedTuple):
    """Conversions for one scene."""

    studs_per_unit: float = 1.0

    @classmethod
    def of(cls, scene: Scene) -> Space:
        return cls(data_of(scene).studs_per_unit)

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


def scales(matrices: Array) -> Array:
    """The length of each axis. A mirror shows as a negative X."""
    axes = matrices[..., :3, :3]
    with np.errstate(all="ignore"):
        lengths: Array = np.sqrt((axes * axes).sum(axis=-2))
        volume = (np.cross(axes[..., 0], axes[..., 1]) * axes[..., 2]).sum(axis=-1)
        lengths[..., 0] *= np.where(volume < 0, -1, 1)
    return lengths


def rotations(matrices: Array) -> Array:
    """The rotation in each of a stack of matrices. It is the identity where there is none."""
    with np.errstate(all="ignore"):
        axes: Array = matrices[:, :3, :3] / scales(matrices)[:, None, :]
        skew = abs(axes.transpose(0, 2, 1) @ axes - EYE[:3, :3]).max(axis=(1, 2), initial=0)
    odd = ~(skew < 1e-6)
    if odd.any():
        left, _, right = np.linalg.svd(np.nan_to_num(axes[odd], posinf=0, neginf=0))
        left[:, :, 2] *= np.sign(np.linalg.det(left @ right))[:, None]
        axes[odd] = left @ right
    return axes


def is_sheared(matrices: Array) -> Array:
    """Whether each matrix is more than a position, a rotation and a scale."""
    lengths = scales(matrices)
    error = abs(rotations(matrices) * lengths[:, None, :] - matrices[:, :3, :3])
    sheared: Array = (error > 2e-5 * abs(lengths)[:, None, :]).any(axis=(1, 2))
    return sheared


def is_even(matrices: Array) -> Array:
    """Whether each matrix scales all three axes alike."""
    lengths = scales(matrices)
    even: Array = np.ptp(lengths, axis=-1) <= 1e-5 * abs(lengths).max(axis=-1)
    return even


def is_sound(matrices: Array) -> Array:
    """Whether each matrix is finite and can be inverted."""
    with np.errstate(all="ignore"):
        finite = np.isfinite(matrices).all(axis=(-1, -2))
        sound: Array = finite & (abs(np.linalg.det(matrices)) > 1e-24)
    return sound


def inverse(matrices: Array) -> Array:
    """Each matrix's inverse, or the identity where it has none."""
    return np.linalg.inv(np.where(is_sound(matrices)[..., None, None], matrices, EYE))


def scaling(factors: Any) -> Array:
    """A scale matrix for each three factors."""
    factors = np.asarray(factors, float)
    matrices: Array = np.concatenate([factors, np.ones_like(factors[..., :1])], -1)[..., None] * EYE
    return matrices


def unit_of(matrix: Array) -> Array:
    """The scale and mirror of a frame that scales all three axes alike. Of any other, none."""
    factors = scales(matrix)
    is_alike = np.isfinite(factors).all() and np.allclose(
        abs(factors), factors[2], rtol=1e-4, atol=0
    )
    return scaling(factors) if is_alike and factors[2] else EYE


def rigid(turns: Array, positions: Any = 0.0) -> Array:
    """A matrix for each rotation and position."""
    matrices = np.tile(EYE, (*turns.shape[:-2], 1, 1))
    matrices[..., :3, :3], matrices[..., :3, 3] = turns, positions
    return matrices


def same(a: Array, b: Array) -> bool:
    """Whether two matrices differ only by what float32 loses."""
    reach = max(1.0, float(abs(a[:3, 3]).max()))
    return bool(abs(a[:3, 3] - b[:3, 3]).max() <= 4e-7 * reach) and same_axes(a, b)


def same_axes(a: Array, b: Array) -> bool:
    """`same`, but for their positions."""
    return bool(abs(a[:3, :3] - b[:3, :3]).max() <= 5e-7 * abs(a[:3, :3]).max())


def eulers(axes: Array, order: str = "XYZ") -> Array:
    """Blender's Euler angles for a stack of rotations.

    Blender's own conversion is in float32, and near a quarter turn it is off by enough to move a
    vertex visibly. Here the last angle is taken out before the first is measured.
    """
    i, j, k = ("XYZ".index(axis) for axis in order)
    sign = 1 if (j - i) % 3 == 1 else -1
    level = np.hypot(axes[:, i, i], axes[:, j, i])
    last = np.where(level > 1e-9, np.arctan2(axes[:, j, i], axes[:, i, i]), 0)
    cos, sin = np.cos(last), np.sin(last)
    angles = np.empty((len(axes), 3))
    angles[:, i] = np.arctan2(
        sin * axes[:, i, k] - cos * axes[:, j, k], cos * axes[:, j, j] - sin * axes[:, i, j]
    )
    angles[:, j] = np.arctan2(-axes[:, k, i], level)
    angles[:, k] = last
    return angles * sign + 0.0


def for_blender(matrices: Array) -> Any:
    """Nested lists to assign to a matrix property, which takes them by columns."""
    return matrices.swapaxes(-1, -2).tolist()
