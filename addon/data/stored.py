"""Access to what RootPart keeps in a .blend. `addon.properties` declares the fields."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any

from bpy.types import ID

from ...core.cframe import CFrame
from ...core.errors import RootPartError

#: Raise this, and add a migration, whenever a stored field changes its name or meaning.
FORMAT_VERSION = 2

#: The stored data of a data-block or a pose bone.
data_of: Callable[[Any], Any] = attrgetter("rootpart")


def cframe_in(field: Any) -> CFrame:
    return tuple.__new__(CFrame, field[:])


def source_in(data: Any) -> int | None:
    """The instance, in an imported file, that something was made from."""
    source: int = data.source
    return source if source >= 0 else None


def document_in(data: Any) -> int | None:
    """A number for the imported file that a part or collection came from."""
    return data.file or (int(text.session_uid) if (text := data.document) else None)


def is_editable(block: ID) -> bool:
    """False for linked data and library overrides, which are analysed but never changed."""
    return block.library is None and block.override_library is None


def check_versions(blocks: Iterable[ID]) -> None:
    """Refuse to go on if a newer release has stored anything on one of these."""
    for block in blocks:
        if (version := data_of(block).version) > FORMAT_VERSION:
            raise RootPartError(
                f"{block.name} was saved by a newer RootPart (data format {version}); "
                "update the add-on"
            )
