"""Reads .rbxmx and .rbxlx."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Iterator
from functools import cached_property
from xml.etree.ElementTree import Element

from ...errors import FormatError
from .. import limits, types
from ..document import Column, Document, Table
from ..types import NIL, Kind, Values
from . import xml_markup, xml_text, xml_values

_Row = tuple[bytes, ...]


class XmlColumn(Column):
    """The same property element of each instance in a table. It is parsed when it is wanted."""

    def __init__(
        self, file: _File, class_name: str, head: Element, rows: list[_Row], position: int
    ) -> None:
        self._file, self._rows, self._position = file, rows, position
        name = _attribute(head, "name")
        kind = types.BY_TAG.get(head.tag)
        # Two types share this tag. Only its child, or else the property's name, tells which.
        if head.tag == "Content" and (
            "Content" in name or any(b"<uri>" in markup for markup in self.markups())
        ):
            kind = types.CONTENT
        super().__init__(class_name, name, kind, f"<{head.tag}>")

    def markups(self) -> list[bytes]:
        """Each row's element, as the file spells it."""
        return [row[self._position] for row in self._rows]

    def _decode(self, kind: Kind) -> Values:
        markups = self.markups()
        distinct = {markup: index for index, markup in enumerate(dict.fromkeys(markups))}
        values = [xml_values.decode(kind, element) for element in xml_markup.parsed(distinct)]
        if kind is types.REF:
            values = [self._file.numbers.get(referent, NIL) for referent in values]
        elif kind.type_id == types.SHARED.type_id:
            values = [self._file.shared[key] if key else b"" for key in values]
        elif kind.numbers in ("i", "I", "B"):
            # Older numpy wraps an integer that does not fit, where newer numpy refuses it.
            wide = types.INT64.array(values)
            if (wide != wide.astype(kind.dtype)).any():
                raise OverflowError("it is out of range")
        return kind.array(values)[[distinct[markup] for markup in markups]]


class _File:
    """What a walk through the tags has found."""

    def __init__(self) -> None:
        self.parents: list[int] = []
        self.referents: list[str] = []
        #: For each instance: the head of its <Item>, those of its properties, and its properties.
        self.heads: list[bytes] = []
        self.layouts: list[_Row] = []
        self.rows: list[_Row] = []
        self.meta: list[bytes] = []
        self.shared_strings: list[bytes] = []

    @cached_property
    def numbers(self) -> dict[str, int]:
        named = enumerate(self.referents)
        return {referent: number for number, referent in named if referent not in ("", "null")}

    @cached_property
    def shared(self) -> dict[str, bytes]:
        entries = xml_markup.parsed(self.shared_strings)
        return {_attribute(entry, "md5"): base64.b64decode(entry.text or "") for entry in entries}

    def walk(self, data: bytes) -> None:
        # Most properties are spelled exactly as on another instance, and are then kept once.
        markups: dict[bytes, bytes] = {}
        layouts: dict[_Row, _Row] = {}
        root = xml_markup.next_tag(data, 0)
        position, above = root.end(), [] if root["empty"] else [NIL]
        while above:
            tag = xml_markup.next_tag(data, position)
            name, holder, position = tag["name"], above[-1], tag.end()
            if tag["closes"]:
                above.pop()
            elif name == b"Item":
                limits.check_nesting(len(above))
                above += [] if tag["empty"] else [len(self.parents)]
                self.parents.append(holder)
                limits.check_instances(len(self.parents))
                self.heads.append(tag["head"])
                self.layouts.append(())
                self.rows.append(())
            elif name == b"Properties" and holder != NIL:
                row, heads, position = xml_markup.children(data, tag)
                layout = (*self.layouts[holder], *heads)
                self.layouts[holder] = layouts.setdefault(layout, layout)
                self.rows[holder] += tuple(map(markups.setdefault, row, row))
            elif name == b"SharedStrings" and holder == NIL:
                entries, _, position = xml_markup.children(data, tag)
                self.shared_strings += entries
            else:
                position = xml_markup.end_of(data, tag)
                if name == b"Meta" and holder == NIL:
                    self.meta.append(data[tag.start("head") : position])

    def finish(self) -> Document:
        tables: dict[tuple[str, _Row], Table] = {}
        for number, item in enumerate(_opened(self.heads)):
            class_name = _attribute(item, "class")
            if not class_name:
                raise FormatError("it is damaged: an <Item> has no class")
            self.referents.append(_attribute(item, "referent"))
            key = (class_name, self.layouts[number])
            (tables.get(key) or tables.setdefault(key, Table(class_name))).instances.append(number)
        limits.check_columns(sum(len(layout) for _, layout in tables))

        distinct = {head for _, layout in tables for head in layout}
        heads = dict(zip(distinct, _opened(distinct), strict=True))
        for (class_name, layout), table in tables.items():
            rows = [self.rows[instance] for instance in table.instances]
            for position, head in enumerate(layout):
                column = XmlColumn(self, class_name, heads[head], rows, position)
                table.columns[column.name] = column
        meta = {
            xml_text.to_bytes(entry.get("name", "")): xml_text.to_bytes(entry.text or "")
            for entry in xml_markup.parsed(self.meta)
        }
        return Document(list(tables.values()), self.parents, meta, referents=self.referents)


def read(data: bytes, *, is_ours: bool = False) -> Document:
    try:
        data = xml_text.as_utf8(data)
    except (ValueError, LookupError) as error:
        raise FormatError(xml_markup.FOREIGN) from error
    if not is_ours:
        # Quick refusals, before anything takes memory. `walk` has the exact count of instances.
        limits.check_instances(data.count(b"<Item "))
        limits.check_marks(data.count(b"<") + data.count(b"&#"))
        xml_markup.check(data)
    file = _File()
    file.walk(data)
    try:
        return file.finish()
    except ValueError as error:
        raise FormatError(f"its XML is damaged: {error}") from error


def _opened(heads: Iterable[bytes]) -> Iterator[Element]:
    return xml_markup.parsed(head + b"/>" for head in heads)


def _attribute(element: Element, name: str) -> str:
    text = element.get(name, "")
    return text if text.isascii() else xml_text.to_bytes(text).decode()
