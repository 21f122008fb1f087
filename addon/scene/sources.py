"""Imported files, packed into the .blend so that export can keep all else that is in them.

Each is held by a Text that its parts and collections point at, so it follows them into other files.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Collection, Text

from ...core import formats
from ...core.formats import Document
from .stored import data_of, document_in
from .transaction import Transaction


def pack(changes: Transaction, name: str, data: bytes) -> Text:
    text = changes.made(bpy.data.texts.new(name))
    text.use_fake_user = False
    text.write(f"RootPart keeps the imported file here, for export. It has {len(data):,} bytes.\n")
    data_of(text).source_file = data
    return text


def documents(numbers: Iterable[int | None]) -> dict[int, Document]:
    """The packed files that have these numbers, in the order of their first mention."""
    texts: dict[int | None, Any] = {text.session_uid: text for text in bpy.data.texts}
    found = {}
    for number in dict.fromkeys(numbers):
        if number is not None and (data := data_of(texts[number]).source_file):
            with formats.blamed_on(texts[number].name):
                found[number] = formats.parse(data)
    return found


def whole_in(tops: Iterable[Collection]) -> list[int]:
    """The files that have the collection which stands for all of them among or under ``tops``."""
    stored = (data_of(own) for top in tops for own in (top, *top.children_recursive))
    found = (document_in(data) for data in stored if data.source < 0)
    return [number for number in dict.fromkeys(found) if number is not None]
