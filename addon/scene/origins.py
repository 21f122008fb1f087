"""The space that a part's stored offsets are in, tied to its geometry.

C0, C1 and attachments are stored in studs from the part's centre, as it was when they were written.
A part's origin is where that space lies in its object's space. Apply, Set Origin and Edit Mode
move the vertices in the object's space, so `upkeep` moves the origin with them.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from .space import Array


def stored(data: Sequence[Any]) -> Array:
    """A matrix for each object's stored data. Its axes are zeros where there is no origin yet."""
    found = np.zeros((len(data), 4, 4))
    found[:, :3] = np.reshape([own.origin[:] for own in data], (-1, 3, 4))
    found[:, 3, 3] = 1
    return found
