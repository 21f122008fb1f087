"""Reads .rbxmx and .rbxlx."""

from __future__ import annotations

import base64
from contextlib import suppress
from functools import cached_property
from typing import NoReturn
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

from ..errors import FormatError
from . import kinds, limits, xml_text, xml_values
from .document import Column, Document, Table
from .kinds import NIL, Kind, Values

_FOREIGN = "it is not a Roblox model or place"


class XmlColumn(Column):
    """The same property element of each instance in a table."""

    def __init__(self, file: _File, class_name: str, rows: list[list[Element]], at: int) -> None:
        first = rows[0][at]
        name = first.get("name", "")
        kind = kinds.BY_TAG.get(first.tag)
        # Two types share this tag. Only its child, or else the property's name, tells which.
        if first.tag == "Content" and ("Content" in name or first.find("uri") is not None):
            kind = kinds.CONTENT
        super().__init__(class_name, name, kind, f"<{first.tag}>")
        self._file, self._rows, self._at = file, rows, at

    def elements(self) -> list[Element]:
        return [row[self._at] for row in self._rows]

    def _decode(self, kind: Kind) -> Values:
        values = [xml_values.decode(kind, element) for element in self.elements()]
        if kind is kinds.REF:
            values = [self._file.numbers.get(referent, NIL) for referent in values]
        elif kind.type_id == kinds.SHARED.type_id:
            values = [self._file.shared[key] if key else b"" for key in values]
        elif kind.numbers in ("i", "I", "B"):
            # Older numpy wraps an integer that does not fit, where newer numpy refuses it.
            wide = kinds.INT64.array(values)
            if (wide != wide.astype(kind.dtype)).any():
                raise OverflowError("it is out of range")
        return kind.array(values)


class _File:
    def __init__(self, root: Element) -> None:
        self.root = root
        self.referents: list[str] = []

    @cached_property
    def numbers(self) -> dict[str, int]:
        named = enumerate(self.referents)
        return {referent: number for number, referent in named if referent not in ("", "null")}

    @cached_property
    def shared(self) -> dict[str, bytes]:
        entries = self.root.iterfind("SharedStrings/SharedString")
        return {entry.get("md5", ""): base64.b64decode(entry.text or "") for entry in entries}


def read(data: bytes) -> Document:
    root = _parse(data)
    file = _File(root)
    parents: list[int] = []
    tables: dict[tuple[str | None, ...], tuple[Table, list[list[Element]]]] = {}
    pending = [(item, NIL, 1) for item in reversed(root.findall("Item"))]
    while pending:
        item, parent, depth = pending.pop()
        limits.check_nesting(depth)
        number = len(parents)
        parents.append(parent)
        file.referents.append(item.get("referent", ""))
        row = [element for group in item.findall("Properties") for element in group]
        class_name = item.get("class")
        if not class_name:
            raise FormatError("it is damaged: an <Item> has no class")
        layout = (class_name, *[e.tag for e in row], *[e.get("name") for e in row])
        if layout not in tables:
            tables[layout] = (Table(class_name), [])
        table, rows = tables[layout]
        table.instances.append(number)
        rows.append(row)
        pending.extend((child, number, depth + 1) for child in reversed(item.findall("Item")))
    limits.check_instances(len(parents))

    for table, rows in tables.values():
        columns = (XmlColumn(file, table.class_name, rows, at) for at in range(len(rows[0])))
        table.columns = {column.name: column for column in columns}
    meta = {
        xml_text.to_bytes(entry.get("name", "")): xml_text.to_bytes(entry.text or "")
        for entry in root.findall("Meta")
    }
    found = [table for table, _ in tables.values()]
    return Document(found, parents, meta, referents=file.referents)


def _parse(data: bytes) -> Element:
    # Roblox allows white space before the XML declaration, and XML does not.
    data = data.lstrip()
    _check_opening(data)
    # Before the tree is built, which is what takes the memory. `read` has the exact count.
    limits.check_instances(data.count(b"<Item "))
    if b"&#" not in data:
        with suppress(ElementTree.ParseError):
            return ElementTree.fromstring(data)
    try:
        return ElementTree.fromstring(xml_text.well_formed(data).encode())
    except (ElementTree.ParseError, ValueError) as error:
        if b"\n<<<<<<< " in data:
            raise FormatError("it holds the markers of an unresolved merge conflict") from error
        raise FormatError(f"its XML is damaged: {error}") from error


def _check_opening(data: bytes) -> None:
    """Read up to the first element. Entities could only be declared before it."""

    def on_doctype(*_: object) -> NoReturn:
        raise FormatError("it has a DOCTYPE, which Roblox files never have")

    def on_element(tag: str, _: object) -> NoReturn:
        raise StopIteration if tag == "roblox" else FormatError(_FOREIGN)

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = on_doctype
    parser.StartElementHandler = on_element
    try:
        with suppress(StopIteration):
            parser.Parse(data, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise FormatError(_FOREIGN) from error
