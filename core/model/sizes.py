"""Which sizes a part can have, and how a measured size settles on one."""

from __future__ import annotations

import math

from ..cframe import Vector3
from .classes import Shape
from .instances import DEFAULT_SIZE

MIN_SIDE = 0.001
MAX_SIDE = 2048.0

#: Two sizes this close, as a share of themselves, differ only by float noise.
NOISE = 1e-5


def legal_size(size: Vector3) -> Vector3:
    """What the engine makes of ``size``: sides are clamped, and NaN or infinity is ignored."""
    if not math.isfinite(sum(size)):
        return DEFAULT_SIZE
    x, y, z = (min(max(side, MIN_SIDE), MAX_SIDE) for side in size)
    return (x, y, z)


def round_size(shape: Shape, size: Vector3) -> Vector3:
    """The box that a shape really fills: balls and cylinders stay round whatever their Size."""
    x, y, z = size
    if shape == "Ball":
        return (min(size),) * 3
    return (x, min(y, z), min(y, z)) if shape == "Cylinder" else size


def settled_side(measured: float, stored: float) -> float:
    """A measured side without its float noise, which the root rule's floor would amplify."""
    if abs(measured - stored) <= NOISE * stored or not math.isfinite(measured):
        return stored
    snapped = round(measured * 1000) / 1000
    return snapped if abs(measured - snapped) <= NOISE * measured else measured
