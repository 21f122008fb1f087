"""The one table of a part's properties: how each is saved, and what it is by default.

Reading a file, import, reading the scene, export, Copy to Selected and the Studio script all
follow it. A new property needs a row here, a field of the same name on the add-on's `PartData`,
and a line in a panel. It needs a field on `Part` only if a rule reads it: see `Part.extras`.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Flag, auto
from functools import cached_property
from typing import Any, Literal

from ..cframe import ZERO
from .instances import Part
from .materials import MATERIALS


class Step(Flag):
    """What can follow from a row alone. Reading a file always does."""

    #: `PartData` has a field of the same name, which import sets and a reading takes as it is.
    STORE = auto()
    EXPORT = auto()
    #: Copy to Selected offers it.
    COPY = auto()
    #: The Studio script sets it.
    SCRIPT = auto()
    ALL = STORE | EXPORT | COPY | SCRIPT


@dataclass(frozen=True, eq=False)
class Property:
    #: Its name on `Part`, or in `Part.extras`.
    field: str
    #: Its name in a file.
    name: str
    #: As rbx-dom names it.
    type: Literal["Bool", "Int32", "Float32", "Vector3", "Color3uint8", "Enum"]
    default: Any
    #: A step that is left out has code of its own for the property, or has no use for it.
    steps: Step = Step.ALL
    #: Other names that files have for it. The first that an instance has counts.
    aliases: str = ""
    #: For an Enum, the number that a file has for each item's name.
    items: Mapping[str, int] | None = None

    @cached_property
    def is_extra(self) -> bool:
        return self.field not in Part._fields

    def of(self, part: Part) -> Any:
        """Its value, or None for an extra that ``part`` says nothing of."""
        if self.is_extra:
            return dict(part.extras).get(self.field) if part.extras else None
        return getattr(part, self.field)

    def saved(self, value: Any) -> Any:
        """``value`` as a file has it."""
        return self.items[value] if self.items else value


_BLANK = Part()
_MATERIALS = {name: material.value for name, material in MATERIALS.items()}
_COLOR_ALIASES = "Color BrickColor brickColor"
_MOTION = Step.STORE | Step.EXPORT

#: A scene holds those that leave out `Step.STORE` in other forms: a mesh, a rigid body, a material.
PROPERTIES = (
    Property("size", "size", "Vector3", _BLANK.size, Step.EXPORT, "Size"),
    Property("anchored", "Anchored", "Bool", False, ~Step.STORE),
    Property("massless", "Massless", "Bool", False),
    Property("root_priority", "RootPriority", "Int32", 0),
    Property("material", "Material", "Enum", "Plastic", items=_MATERIALS),
    Property("can_collide", "CanCollide", "Bool", True),
    Property("cast_shadow", "CastShadow", "Bool", True),
    Property("color", "Color3uint8", "Color3uint8", _BLANK.color, Step(0), _COLOR_ALIASES),
    Property("transparency", "Transparency", "Float32", 0.0, Step.EXPORT | Step.SCRIPT),
    Property("velocity", "Velocity", "Vector3", ZERO, _MOTION, "AssemblyLinearVelocity"),
    Property(
        "angular_velocity", "RotVelocity", "Vector3", ZERO, _MOTION, "AssemblyAngularVelocity"
    ),
)


def taking(step: Step) -> list[Property]:
    """The properties for which ``step`` follows from the table."""
    return [row for row in PROPERTIES if step in row.steps]
