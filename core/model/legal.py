"""A model with nothing in it that the engine, or an editor, could not hold."""

from __future__ import annotations

from dataclasses import replace

from ..cframe import IDENTITY
from .instances import Joint, Model, Part
from .sizes import MAX_SIDE, MIN_SIDE, legal_size


def made_legal(model: Model) -> Model:
    """Sizes are in range, frames are numbers, and names end at a NUL and are not empty."""
    return replace(model, parts=[*map(_part, model.parts)], joints=[*map(_joint, model.joints)])


def _part(part: Part) -> Part:
    if not all(MIN_SIDE <= side <= MAX_SIDE for side in part.size):
        part = part._replace(size=legal_size(part.size))
    if not part.cframe.is_finite():
        part = part._replace(cframe=IDENTITY)
    if not part.name or "\0" in part.name:
        part = part._replace(name=part.name.partition("\0")[0] or "Part")
    return part


def _joint(joint: Joint) -> Joint:
    if joint.c0.is_finite() and joint.c1.is_finite() and joint.transform.is_finite():
        return joint
    return joint._replace(c0=IDENTITY, c1=IDENTITY, transform=IDENTITY)
