"""The kinds of field that stored data is declared with.

A `Record` class is read twice: by the type checker, as typed attributes, and by `properties`, which
registers a Blender property for each field. The values are always Blender's PropertyGroups.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, Literal, Protocol, Self, TypeVar, overload

from bpy import props

from ...core.cframe import IDENTITY

Value = TypeVar("Value")
Given = TypeVar("Given")
Entry = TypeVar("Entry", covariant=True)

#: What can change when a user sets a field. `properties` gives each its callback.
Effect = Literal["ranking", "structure", "shape", "hip_height"]


class Record:
    """The stored data of one role."""

    if TYPE_CHECKING:
        #: The data-block that it is stored on.
        id_data: Any
        name: str


class Numbers(Sequence[float]):
    """A stored array. A slice of it is a tuple, of the length that its field declares."""

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, position: int) -> float: ...
        @overload
        def __getitem__(self, position: slice) -> Any: ...
        def __getitem__(self, position: Any) -> Any: ...


class Records(Protocol[Entry]):
    """A stored list."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Entry]: ...
    def __getitem__(self, position: int) -> Entry: ...
    def values(self) -> Sequence[Entry]: ...
    def add(self) -> Entry: ...
    def remove(self, position: int) -> None: ...
    def clear(self) -> None: ...


class Field(Generic[Value, Given]):
    """It reads as a ``Value``, and is set to a ``Given``. ``options`` are those of `bpy.props`."""

    def __init__(
        self, make: Callable[..., Any], effect: Effect | None = None, **options: Any
    ) -> None:
        self.make, self.effect, self.options = make, effect, options

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    if TYPE_CHECKING:

        @overload
        def __get__(self, record: None, owner: type) -> Self: ...
        @overload
        def __get__(self, record: Record, owner: type) -> Value: ...
        def __get__(self, record: Any, owner: type) -> Any: ...
        def __set__(self, record: Record, value: Given) -> None: ...


def set_quietly(record: Record, field: Field[Any, Given], value: Given) -> None:
    """Set a field with no callback, and without Blender evaluating its data-block again."""
    record[field.name] = value  # type: ignore[index]


def unset(record: Record, *fields: Field[Any, Any]) -> None:
    """Give fields their defaults. Blender copies every field that is set on each update."""
    for field in fields:
        record.property_unset(field.name)  # type: ignore[attr-defined]


def flag(**options: Any) -> Field[bool, bool]:
    return Field(props.BoolProperty, **options)


def integer(**options: Any) -> Field[int, int]:
    return Field(props.IntProperty, **options)


def number(**options: Any) -> Field[float, float]:
    return Field(props.FloatProperty, **options)


def numbers(size: int = 3, **options: Any) -> Field[Numbers, Iterable[float]]:
    return Field(props.FloatVectorProperty, size=size, **options)


def cframe() -> Field[Numbers, Iterable[float]]:
    return numbers(12, default=IDENTITY)


def text(**options: Any) -> Field[str, str]:
    return Field(props.StringProperty, **options)


def blob() -> Field[bytes, bytes]:
    return Field(props.StringProperty, subtype="BYTE_STRING")


def choice(
    names: Iterable[str], labels: dict[str, tuple[str, str]] | None = None, **options: Any
) -> Field[Any, str]:
    """The stored numbers come from the names, so the list can grow and be reordered."""
    items = [
        (name, *(labels or {}).get(name, (name, "")), zlib.crc32(name.encode()) & 0xFFFFF)
        for name in names
    ]
    return Field(props.EnumProperty, items=items, **options)


def pointer(kind: type[Value], **options: Any) -> Field[Value | None, Value | None]:
    """In a library override, a pointer that is not overridable goes back to the linked object."""
    return Field(props.PointerProperty, type=kind, override={"LIBRARY_OVERRIDABLE"}, **options)


def records(kind: type[Value]) -> Field[Records[Value], None]:
    override = {"LIBRARY_OVERRIDABLE", "NO_PROPERTY_NAME"}
    return Field(props.CollectionProperty, type=kind, override=override)
