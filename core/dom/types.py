"""The types that a property can have, and how both formats name and lay out each one."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import numpy.typing as npt

#: One value for each instance. Values of several numbers are records, which read as tuples.
Values = npt.NDArray[Any]

NIL = -1


@dataclass(frozen=True, eq=False)
class Kind:
    """A property type."""

    name: str
    type_id: int
    tag: str
    #: One numpy type code for each number in a value. Empty where values are Python objects.
    numbers: str = ""
    #: The XML element that holds each number. Empty where the property's own text does.
    paths: str = ""
    #: What the engine starts most properties of this type with.
    zero: Any = None
    #: Kinds of one family can stand in for each other.
    family: str = ""

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(",".join(self.numbers) or object)

    def array(self, values: list[Any]) -> Values:
        if not self.numbers:
            return np.fromiter(values, object, len(values))
        with np.errstate(over="ignore"):
            return np.array(values, self.dtype)

    def holds(self, value: Any) -> bool:
        if value is None:
            return False
        if not self.numbers:
            return type(value) is type(self.zero) is bytes
        try:
            self.array([value])
        except (ValueError, TypeError, OverflowError):
            return False
        return bool(np.shape(value) == np.shape(self.zero))

    def accepts(self, other: Kind) -> bool:
        return (self.family or self.name) == (other.family or other.name)


_AXES = "X Y Z R00 R01 R02 R10 R11 R12 R20 R21 R22"
_IDENTITY = (0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1)

# Binary files have one type for the first four. Only XML tells them apart.
STRING = Kind("String", 0x01, "string", zero=b"", family="bytes")
SOURCE = Kind("ProtectedString", 0x01, "ProtectedString", zero=b"", family="bytes")
BLOB = Kind("BinaryString", 0x01, "BinaryString", zero=b"", family="bytes")
CONTENT_ID = Kind("ContentId", 0x01, "Content", zero=b"", family="bytes")
BOOL = Kind("Bool", 0x02, "bool", "?", zero=False)
INT = Kind("Int32", 0x03, "int", "i", zero=0, family="integer")
FLOAT = Kind("Float32", 0x04, "float", "f", zero=0, family="float")
DOUBLE = Kind("Float64", 0x05, "double", "d", zero=0, family="float")
UDIM = Kind("UDim", 0x06, "UDim", "fi", "S O", (0, 0))
UDIM2 = Kind("UDim2", 0x07, "UDim2", "ffii", "XS YS XO YO", (0,) * 4)
RAY = Kind(
    "Ray", 0x08, "Ray", "f" * 6,
    "origin/X origin/Y origin/Z direction/X direction/Y direction/Z", (0,) * 6,
)  # fmt: skip
FACES = Kind("Faces", 0x09, "Faces", "B", "faces", 0)
AXES = Kind("Axes", 0x0A, "Axes", "B", "axes", 0)
BRICK_COLOR = Kind("BrickColor", 0x0B, "int", "I", zero=194, family="integer")
COLOR3 = Kind("Color3", 0x0C, "Color3", "fff", "R G B", (0, 0, 0))
VECTOR2 = Kind("Vector2", 0x0D, "Vector2", "ff", "X Y", (0, 0))
VECTOR3 = Kind("Vector3", 0x0E, "Vector3", "fff", "X Y Z", (0, 0, 0))
CFRAME = Kind("CFrame", 0x10, "CoordinateFrame", "f" * 12, _AXES, _IDENTITY)
ENUM = Kind("Enum", 0x12, "token", "I", zero=0, family="integer")
REF = Kind("Ref", 0x13, "Ref", "i", zero=NIL)
VECTOR3_INT16 = Kind("Vector3int16", 0x14, "Vector3int16", "hhh", "X Y Z", (0, 0, 0))
NUMBER_SEQUENCE = Kind("NumberSequence", 0x15, "NumberSequence", zero=(0, 0, 0, 1, 0, 0))
COLOR_SEQUENCE = Kind("ColorSequence", 0x16, "ColorSequence", zero=(0, 1, 1, 1, 0, 1, 1, 1, 1, 0))
NUMBER_RANGE = Kind("NumberRange", 0x17, "NumberRange", "ff", zero=(0, 0))
RECT = Kind("Rect", 0x18, "Rect2D", "ffff", "min/X min/Y max/X max/Y", (0,) * 4)
#: The flag byte, then density, friction, elasticity, two weights and absorption, as far as saved.
PHYSICS = Kind("PhysicalProperties", 0x19, "PhysicalProperties", zero=(0,))
COLOR3_UINT8 = Kind("Color3uint8", 0x1A, "Color3uint8", "BBB", zero=(0, 0, 0))
INT64 = Kind("Int64", 0x1B, "int64", "q", zero=0, family="integer")
SHARED = Kind("SharedString", 0x1C, "SharedString", zero=b"", family="bytes")
NET_ASSET = Kind("NetAssetRef", 0x1C, "NetAssetRef", zero=b"", family="bytes")
#: A CFrame, then whether there is one.
OPTIONAL_CFRAME = Kind(
    "OptionalCFrame", 0x1E, "OptionalCoordinateFrame", "f" * 12 + "?", zero=(*_IDENTITY, False)
)
#: Index, time and random part, as binary files store them.
UNIQUE_ID = Kind("UniqueId", 0x1F, "UniqueId", "IIQ", zero=(0, 0, 0))
#: Family, weight, style and cached face.
FONT = Kind("Font", 0x20, "Font", zero=(b"", 400, 0, b""))
CAPABILITIES = Kind("SecurityCapabilities", 0x21, "SecurityCapabilities", "q", zero=0)
#: A URI, or None.
CONTENT = Kind("Content", 0x22, "Content")

KINDS = [kind for kind in list(globals().values()) if isinstance(kind, Kind)]

BY_NAME = {kind.name: kind for kind in KINDS}
# Where kinds share an id or a tag, a file means the one listed first.
BY_TYPE_ID = {kind.type_id: kind for kind in reversed(KINDS)}
BY_TAG = {kind.tag: kind for kind in reversed(KINDS)} | {
    "ContentId": CONTENT_ID,
    "BrickColor": BRICK_COLOR,
}
