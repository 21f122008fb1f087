"""Writes .rbxmx and .rbxlx. A property that nothing has touched keeps the text that it had."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from ..errors import FormatError
from . import dialects, kinds, xml_text, xml_values
from .binary_reader import BinaryColumn
from .document import Column, Document
from .draft import DraftColumn
from .kinds import NIL, Kind
from .xml_reader import XmlColumn


def write(document: Document) -> bytes:
    if document.foreign_chunks:
        name = document.foreign_chunks[0][:4].rstrip(b"\0").decode("ascii", "replace")
        raise FormatError(f"it has a chunk of the unknown kind {name}, which XML cannot hold")
    return "".join(_Writer(document).pieces()).encode("utf-8", "surrogateescape")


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

    def pieces(self) -> Iterator[str]:
        document = self._document
        rows: list[tuple[str, ...]] = [()] * len(document.parents)
        for table in document.tables:
            cells = zip(*map(self._cells, table.columns.values()), strict=True)
            for instance, row in zip(table.instances, cells, strict=False):
                rows[instance] = row

        yield '<roblox version="4">\n'
        for key, value in document.meta.items():
            yield f'\t<Meta name="{_text(key)}">{_text(value)}</Meta>\n'
        above = [NIL]
        for instance, parent in enumerate([*document.parents, NIL]):
            while above[-1] != parent:
                above.pop()
                yield "\t" * len(above) + "</Item>\n"
            if instance == len(rows):
                break
            indent = "\t" * len(above)
            above.append(instance)
            class_name = _text(document.class_of(instance).encode())
            referent = xml_text.escaped(self._referents[instance])
            yield f'{indent}<Item class="{class_name}" referent="{referent}">\n'
            yield f"{indent}\t<Properties>"
            yield f"\n{indent}\t\t".join(["", *filter(None, rows[instance])])
            yield f"\n{indent}\t</Properties>\n"
        if self._shared:
            yield "\t<SharedStrings>\n"
            for value, name in self._shared.items():
                content = base64.b64encode(value).decode()
                yield f'\t\t<SharedString md5="{name}">{content}</SharedString>\n'
            yield "\t</SharedStrings>\n"
        yield "</roblox>\n"

    def _cells(self, column: Column) -> list[str]:
        """The element for each row. It is empty where the instance lacks the property."""
        draft = column if isinstance(column, DraftColumn) else None
        saved, changes = (draft.base, draft.changes) if draft else (column, {})
        kind = column.kind
        if isinstance(saved, BinaryColumn) and not saved.type_byte:
            return [""] * len(draft.rows if draft else saved.table.instances)
        is_indirect = kind in (kinds.REF, kinds.SHARED, kinds.NET_ASSET)
        if isinstance(saved, XmlColumn) and not is_indirect:
            elements = saved.elements()
            cells = [
                _spelled(elements[row]) for row in (draft.rows if draft else range(len(elements)))
            ]
        elif kind is None:
            raise FormatError(
                f"{column} has the unknown type {column.type_name}, which XML cannot hold"
            )
        elif saved is None and draft:
            cells = [""] * len(draft.rows)
        else:
            kind = dialects.xml_kind(column, kind) if isinstance(saved, BinaryColumn) else kind
            values = column.values.tolist()
            # Zero equals minus zero, so numbers are told apart by their bytes.
            keys = (
                column.values.view(f"V{kind.dtype.itemsize}").tolist() if kind.numbers else values
            )
            known = {
                key: self._cell(column, kind, value)
                for key, value in dict(zip(keys, values, strict=True)).items()
            }
            return [known[key] for key in keys]
        for row, value in changes.items():
            assert kind is not None
            cells[row] = self._cell(column, kind, kind.array([value]).item(0))
        return cells

    def _cell(self, column: Column, kind: Kind, value: Any) -> str:
        if kind is kinds.REF:
            value = "null" if value == NIL else self._referents[value]
        elif kind.type_id == kinds.SHARED.type_id:
            if value not in self._shared:
                self._shared[value] = base64.b64encode(_digest(value)).decode()
            value = self._shared[value]
        try:
            content = xml_values.encode(kind, value)
        except LookupError as error:
            raise FormatError(f"{column} holds a value that XML has no word for") from error
        return f'<{kind.tag} name="{_text(column.name.encode())}">{content}</{kind.tag}>'


def _digest(value: bytes) -> bytes:
    return hashlib.blake2b(value, digest_size=16).digest()


def _text(value: bytes) -> str:
    return xml_text.escaped(xml_text.from_bytes(value))


def _spelled(top: Element) -> str:
    """An element as text, without the white space that only indented its children."""
    pieces = []
    pending: list[Element | str] = [top]
    while pending:
        element = pending.pop()
        if isinstance(element, str):
            pieces.append(element)
            continue
        attributes = "".join(
            [f' {key}="{xml_text.escaped(value)}"' for key, value in element.items()]
        )
        text = element.text or ""
        pieces.append(
            f"<{element.tag}{attributes}>{xml_text.escaped(text.strip() if len(element) else text)}"
        )
        pending += [f"</{element.tag}>", *reversed(element)]
    return "".join(pieces)
