"""Which class can show a part's geometry."""

from __future__ import annotations

from typing import NamedTuple

from .classes import PARTS, Shape

#: Classes that differ from a Part only in their shape. Others do something, as a Seat does.
_PLAIN = frozenset({"Part", "WedgePart", "CornerWedgePart", "TrussPart"})


class Shaped(NamedTuple):
    class_name: str
    shape: Shape
    has_new_mesh: bool


def shaped(class_name: str, drawn: Shape) -> Shaped:
    """What a part of this class becomes when it is drawn as a primitive, or as a new mesh."""
    fixed = PARTS[class_name]
    if fixed == "Mesh" or (drawn == "Mesh" and class_name in _PLAIN):
        return Shaped("MeshPart", "Mesh", True)
    # A box stands for a truss, whose lattice fills one.
    if fixed == drawn or (fixed, drawn) == ("Truss", "Block"):
        return Shaped(class_name, fixed or drawn, False)
    if class_name in _PLAIN:
        return Shaped("Part", drawn, False)
    if fixed is None and drawn != "Mesh":
        return Shaped(class_name, drawn, False)
    return Shaped(class_name, "Block", True)
