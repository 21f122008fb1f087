"""The kinds of field that the stored groups share."""

import zlib
from collections.abc import Iterable
from typing import Any

from bpy.props import (
    CollectionProperty,
    FloatVectorProperty,
    PointerProperty,
)
from bpy.types import Context

from ...core.cframe import IDENTITY
from .. import live


def enum_items(names: Iterable[str], **labels: tuple[str, str]) -> list[Any]:
    """Enum items whose stored numbers come from their names, so lists can grow and be reordered."""
    return [
        (name, *labels.get(name, (name, "")), zlib.crc32(name.encode()) & 0xFFFFF) for name in names
    ]


def pointer(kind: Any, **options: Any) -> Any:
    """In a library override, any other pointer goes back to the linked object on loading."""
    return PointerProperty(type=kind, override={"LIBRARY_OVERRIDABLE"}, **options)


def records_of(kind: Any) -> Any:
    """A list whose entries hold a `pointer`."""
    return CollectionProperty(type=kind, override={"LIBRARY_OVERRIDABLE", "NO_PROPERTY_NAME"})


def cframe_property() -> Any:
    return FloatVectorProperty(size=12, default=IDENTITY)


def part_changed(data: Any, _: Context) -> None:
    live.part_changed(data.id_data)


def _scene_changed(data: Any, _: Context) -> None:
    live.scene_changed()


FIXED: Any = {"options": set()}  # The forest must not change with the frame.
RANKED: Any = {**FIXED, "update": part_changed}
STRUCTURAL: Any = {**FIXED, "update": _scene_changed}
