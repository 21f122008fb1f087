"""CFrames as stacks of 4x4 matrices, which numpy can multiply many at a time."""

from __future__ import annotations

import numpy as np
import numpy.typing as npt

from .clip import Array


def of(cframes: npt.ArrayLike) -> Array:
    """The matrix of a CFrame, or of each in an array."""
    rows = np.asarray(cframes, float)
    matrices = np.tile(np.eye(4), (*rows.shape[:-1], 1, 1))
    matrices[..., :3, 3] = rows[..., :3]
    matrices[..., :3, :3] = rows[..., 3:].reshape(*rows.shape[:-1], 3, 3)
    return matrices


def cframes(matrices: Array) -> Array:
    """The reverse of `of`."""
    axes = matrices[..., :3, :3].reshape(*matrices.shape[:-2], 9)
    return np.concatenate([matrices[..., :3, 3], axes], -1)


def inverse(matrices: Array) -> Array:
    """Each matrix's inverse, or the identity where it has none. A file's C0 can be anything."""
    with np.errstate(all="ignore"):
        is_sound = abs(np.linalg.det(matrices)) > 1e-24
    return np.linalg.inv(np.where(is_sound[..., None, None], matrices, np.eye(4)))
