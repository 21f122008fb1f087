"""The space that a part's stored offsets are in, tied to its geometry.

C0, C1 and attachments are stored in studs from the part's centre, as it was when they were written.
A part stores where that space lies in its object's space. Apply, Set Origin and Edit Mode
move the vertices in the object's space, so `follow_edits` moves it with them.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ..data import matrix_math, roblox_axes
from ..data.matrix_math import Array
from ..data.object_records import PartData
from ..data.stored import part_data
from ..data.transaction import Transaction
from . import landmarks

#: As a share of the longest side.
_SHEAR = 1e-3


def stored(data: Sequence[PartData]) -> Array:
    """A matrix for each object's stored data. Its axes are zeros where none is stored."""
    matrices = np.zeros((len(data), 4, 4))
    matrices[:, :3] = np.reshape([part.offset_space[:] for part in data], (-1, 3, 4))
    matrices[:, 3, 3] = 1
    return matrices


def store(changes: Transaction, obj: Object, space: Array) -> None:
    data = part_data(obj)
    changes.store(data, PartData.offset_space, space[:3].ravel().tolist())
    changes.store(data, PartData.landmarks, landmarks.of(obj))


def carry(changes: Transaction, obj: Object, motion: Array) -> None:
    """The vertices of ``obj`` have been moved by ``motion``, in its own space."""
    if any(part_data(obj).offset_space):
        store(changes, obj, motion @ stored([part_data(obj)])[0])


def follow_edit(changes: Transaction, obj: Object, motion: Array | None) -> None:
    """`carry`, for a ``motion`` that was measured from the vertices, or None if none fits them.

    Sliding one face of a box is such a motion too, but it gives the part no new axes.
    """
    data = part_data(obj)
    if not any(data.offset_space):
        return
    space, world = stored([data])[0], np.array(obj.matrix_world)[:3, :3]
    if motion is not None and matrix_math.is_sound(np.array(obj.matrix_world)):
        moved = motion @ space
        axes, sides = world @ moved[:3, :3], abs(roblox_axes.swap(data.known_size))
        # Long sides tell their direction best.
        left, _, right = np.linalg.svd(axes * sides**2 / np.linalg.norm(axes, axis=0))
        square = left @ right * (left @ right * axes).sum(axis=0)
        if (abs(axes - square) * sides).max() <= _SHEAR * (abs(axes) * sides).max():
            space = matrix_math.rigid(np.linalg.solve(world, square), moved[:3, 3])
    store(changes, obj, space)
