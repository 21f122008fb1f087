"""Matrix arithmetic, many matrices at a time.

Matrices are numpy arrays of doubles, by rows, alone or stacked.
"""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
import numpy.typing as npt

from ...core.animation import rotations as rotation_forms

Array = npt.NDArray[Any]

EYE = np.eye(4)


def _quarter_turns() -> Array:
    signs = itertools.product((1, -1), repeat=3)
    axes = [
        np.eye(3)[:, order] * sign for sign in signs for order in itertools.permutations(range(3))
    ]
    return np.array([rotation + 0.0 for rotation in axes if np.linalg.det(rotation) > 0])


#: The 24 rotations that take axes to axes, starting with none.
QUARTER_TURNS = _quarter_turns()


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


def rigid(axes: Array, positions: Any = 0.0) -> Array:
    """A matrix for each rotation and position."""
    matrices = np.tile(EYE, (*axes.shape[:-2], 1, 1))
    matrices[..., :3, :3], matrices[..., :3, 3] = axes, positions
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


def rotation_matrices(mode: str, values: Array) -> Array:
    """The rotation that each value of a rotation property stands for."""
    if mode == "QUATERNION":
        return rotation_forms.matrices(values)
    if mode == "AXIS_ANGLE":
        vectors = rotation_forms.normalised(values[:, 1:]) * values[:, :1]
        return rotation_forms.matrices(rotation_forms.from_vectors(vectors))
    steps = rotation_forms.matrices(rotation_forms.from_vectors(values[:, :, None] * np.eye(3)))
    first, second, third = (steps[:, "XYZ".index(axis)] for axis in mode)
    product: Array = third @ second @ first
    return product


def for_blender(matrices: Array) -> Any:
    """Nested lists to assign to a matrix property, which takes them by columns."""
    return matrices.swapaxes(-1, -2).tolist()
