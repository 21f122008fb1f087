"""The mass of one part, from its shape and its density."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

from ..assemblies.forest import Forest
from ..cframe import ZERO, Vector3
from ..model.classes import Shape
from ..model.instances import Part, Solid
from ..model.materials import MATERIALS
from ..model.sizes import legal_size, round_size
from .tensors import Tensor

#: Physics counts a thinner side as this thick.
THINNEST = 0.05
MIN_DENSITY, MAX_DENSITY = 0.0001, 100.0
_PLASTIC = 0.7


class Mass(NamedTuple):
    """In the part's own frame."""

    mass: float
    center: Vector3
    #: Second moments about the centre, for a mass of 1.
    spread: Tensor
    #: It does not come from a rule or a figure that the engine is known to use.
    estimated: bool


# At density 1, filling the unit box.
_BOX = Mass(1.0, ZERO, Tensor(xx=1 / 12, yy=1 / 12, zz=1 / 12), False)
_UNIT_SHAPES: dict[Shape, Mass] = {
    "Block": _BOX,
    "Ball": Mass(math.pi / 6, ZERO, Tensor(xx=1 / 20, yy=1 / 20, zz=1 / 20), False),
    "Cylinder": Mass(math.pi / 4, ZERO, Tensor(xx=1 / 12, yy=1 / 16, zz=1 / 16), False),
    "Wedge": Mass(1 / 2, (0, -1 / 6, 1 / 6), Tensor(1 / 12, 0, 0, 1 / 18, 1 / 36, 1 / 18), False),
    "CornerWedge": Mass(
        1 / 3,
        (1 / 8, -1 / 4, -1 / 8),
        Tensor(19 / 320, 3 / 160, -3 / 320, 3 / 80, -3 / 160, 19 / 320),
        False,
    ),
    "Truss": _BOX._replace(estimated=True),
    "Mesh": _BOX._replace(estimated=True),
}


def density_of(part: Part) -> tuple[float, bool]:
    """The part's density, and whether that is a guess."""
    if part.density is not None:
        return min(max(part.density, MIN_DENSITY), MAX_DENSITY), False
    listed = MATERIALS[part.material].density if part.material in MATERIALS else None
    return (listed, False) if listed else (_PLASTIC, True)


def part_mass(part: Part) -> Mass:
    """What a part weighs by itself, whether or not it is massless."""
    x, y, z = part.size
    return _mass(part.shape, (x, y, z), part.solid, *density_of(part))


@lru_cache(4096)
def _mass(
    shape: Shape, size: Vector3, solid: Solid | None, density: float, is_guessed: bool
) -> Mass:
    x, y, z = legal_size(size)
    x, y, z = size = round_size(shape, (max(x, THINNEST), max(y, THINNEST), max(z, THINNEST)))
    unit = _in_unit_box(solid) if solid else _UNIT_SHAPES[shape]
    return Mass(
        unit.mass * x * y * z * density,
        (unit.center[0] * x, unit.center[1] * y, unit.center[2] * z),
        unit.spread.stretched(size),
        unit.estimated or is_guessed,
    )


def adds_mass(forest: Forest, index: int) -> bool:
    """A massless part adds nothing to its assembly, unless it is the root."""
    return forest.root[index] == index or not forest.model.is_massless(forest.model.parts[index])


def mass_of(forest: Forest, index: int) -> float:
    """What ``GetMass()`` returns. Terrain's is infinite."""
    part = forest.model.parts[index]
    if part.class_name == "Terrain":
        return math.inf
    return part_mass(part).mass if adds_mass(forest, index) else 0.0


def _in_unit_box(solid: Solid) -> Mass:
    x, y, z = (1 / side for side in solid.size)
    return Mass(
        solid.volume * x * y * z,
        (solid.center[0] * x, solid.center[1] * y, solid.center[2] * z),
        Tensor(*solid.inertia).moments().times(1 / solid.volume).stretched((x, y, z)),
        solid.estimated,
    )
