"""Writes .rbxmx and .rbxlx. A property that nothing has touched keeps the text that it had."""

from __future__ import annotations

import base64
import hashlib
import io
from collections.abc import Iterator
from typing import Any

from ...errors import FormatError
from .. import dialects, types
from ..binary.binary_reader import BinaryColumn
from ..document import Column, Document
from ..draft_column import DraftColumn
from ..types import NIL, Kind
from ..unifying import unified
from . import xml_text, xml_values
from .xml_reader import XmlColumn

# The properties of early files use these prefixes.
_OPENING = (
    b'<roblox xmlns:xmime="http://www.w3.org/2005/05/xmlmime" '
    b'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" version="4">\n'
)
#: Without a deepest indent, a file's size would grow as the square of its depth.
_INDENTS = 40
_INDIRECT = (types.REF, types.SHARED, types.NET_ASSET)


def write(document: Document) -> bytes:
    if document.foreign_chunks:
        name = document.foreign_chunks[0][:4].rstrip(b"\0").decode("ascii", "replace")
        raise FormatError(f"it has a chunk of the unknown kind {name}, which XML cannot hold")
    file = io.BytesIO()
    file.writelines(_Writer(document).pieces())
    return file.getvalue()


class _Writer:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._shared: dict[bytes, str] = {}
        used = {"", "null"}
        self._referents = []
        for number in range(len(document.parents)):
            referent = document.referents[number] if document.referents else ""
            while referent in used:
                referent = f"RBX{_digest(f'{number} {referent}'.encode()).hex()}"
            used.add(referent)
            self._referents.append(referent)

    def pieces(self) -> Iterator[bytes]:
        document = self._document
        rows: list[tuple[bytes, ...]] = [()] * len(document.parents)
        for table in document.tables:
            cells = zip(*map(self._cells, unified([table])[0].columns.values()), strict=True)
            for instance, row in zip(table.instances, cells, strict=False):
                rows[instance] = row

        yield _OPENING
        for key, value in document.meta.items():
            yield f"\t<Meta name={xml_text.quoted(key)}>{xml_text.escaped(value)}</Meta>\n".encode()
        above = [NIL]
        for instance, parent in enumerate([*document.parents, NIL]):
            while above[-1] != parent:
                above.pop()
                yield b"\t" * min(len(above), _INDENTS) + b"</Item>\n"
            if instance == len(rows):
                break
            indent = "\t" * min(len(above), _INDENTS)
            above.append(instance)
            class_name = xml_text.quoted(document.class_of(instance).encode())
            referent = xml_text.quoted(self._referents[instance].encode())
            yield f"{indent}<Item class={class_name} referent={referent}>\n".encode()
            yield f"{indent}\t<Properties>".encode()
            yield f"\n{indent}\t\t".encode().join([b"", *filter(None, rows[instance])])
            yield f"\n{indent}\t</Properties>\n".encode()
        if self._shared:
            yield b"\t<SharedStrings>\n"
            for value, name in self._shared.items():
                content = base64.b64encode(value)
                yield b'\t\t<SharedString md5="%b">%b</SharedString>\n' % (name.encode(), content)
            yield b"\t</SharedStrings>\n"
        yield b"</roblox>\n"

    def _cells(self, column: Column) -> list[bytes]:
        """The element for each row. It is empty where the instance lacks the property."""
        saved, rows, changes = (
            column.origin() if isinstance(column, DraftColumn) else (column, None, {})
        )
        kind = column.kind
        if isinstance(saved, BinaryColumn) and not saved.type_byte:
            return [b""] * len(saved.table.instances if rows is None else rows)
        if isinstance(saved, XmlColumn) and kind not in _INDIRECT:
            cells = saved.markups()
            cells = cells if rows is None else [cells[row] for row in rows]
            for row, value in changes.items():
                assert kind is not None
                cells[row] = self._cell(column, kind, kind.array([value]).item(0))
            return cells
        if kind is None:
            raise FormatError(
                f"{column} has the unknown type {column.type_name}, which XML cannot hold"
            )
        kind = dialects.xml_kind(column, kind)
        values = column.values.tolist()
        # Zero equals minus zero, so numbers are told apart by their bytes.
        keys = column.values.view(f"V{kind.dtype.itemsize}").tolist() if kind.numbers else values
        known = {
            key: self._cell(column, kind, value)
            for key, value in dict(zip(keys, values, strict=True)).items()
        }
        cells = [known[key] for key in keys]
        for row in column.gaps:
            cells[row] = b""
        return cells

    def _cell(self, column: Column, kind: Kind, value: Any) -> bytes:
        if kind is types.REF:
            value = "null" if value == NIL else self._referents[value]
        elif kind.type_id == types.SHARED.type_id:
            if value not in self._shared:
                self._shared[value] = base64.b64encode(_digest(value)).decode()
            value = self._shared[value]
        try:
            content = xml_values.encode(kind, value)
        except LookupError as error:
            raise FormatError(f"{column} holds a value that XML has no word for") from error
        name = xml_text.quoted(column.name.encode())
        return f"<{kind.tag} name={name}>{content}</{kind.tag}>".encode()


def _digest(value: bytes) -> bytes:
    return hashlib.blake2b(value, digest_size=16).digest()
