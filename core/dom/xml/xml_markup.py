"""Cuts XML into elements, and parses only those that are asked for.

A tree of a whole file takes 14 times the file's size. So the parser first checks the file and keeps
nothing, and patterns then find the elements, which they can do exactly in well-formed XML.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ...errors import FormatError
from . import xml_text

FOREIGN = "it is not a Roblox model or place"

_NAME = rb"[^\s<>/!?]++"
_ATTRIBUTES = rb"""(?:[^>/"']++|"[^"]*+"|'[^']*+')*+"""
_OPAQUE = rb"<!\[CDATA\[.*?\]\]>|<!--.*?-->|<\?.*?\?>"
_TAG = re.compile(
    rb"(?:[^<]++|%b)*+(?P<head><(?P<closes>/?)(?P<name>%b)%b)(?P<empty>/?)>"
    % (_OPAQUE, _NAME, _ATTRIBUTES),
    re.DOTALL,
)
# An element that holds no other of its name; or else all the rest, with an empty head.
_SIMPLE_ELEMENT = re.compile(
    rb"(?<!\s)\s*+((<(%b)%b)(?:/>|>[^<]*+(?:(?:<(?![!?]|/?\3[\s/>])|%b)[^<]*+)*+</\3>)|.+)"
    % (_NAME, _ATTRIBUTES, _OPAQUE),
    re.DOTALL,
)
_CHECKED_BYTES = 1 << 20
_PARSED_ELEMENTS = 1000
# Roblox's XML may hold any byte, so the check sees a harmless one in place of each odd one.
_HARMLESS = bytes(
    ord("x") if byte > 127 else ord("$") if byte < 32 and byte not in b"\t\n\r" else byte
    for byte in range(256)
)


def check(data: bytes) -> None:
    """Raise `FormatError` unless ``data`` is one well-formed <roblox> element."""

    def on_doctype(*_: object) -> NoReturn:
        raise FormatError("it has a DOCTYPE, which Roblox files never have")

    def on_root(tag: str, _: object) -> None:
        if tag != "roblox":
            raise FormatError(FOREIGN)
        parser.StartElementHandler = None

    parser = expat.ParserCreate("utf-8")
    parser.StartDoctypeDeclHandler = on_doctype
    parser.StartElementHandler = on_root
    # Roblox allows white space before the XML declaration, and XML does not.
    declaration = re.match(rb"\s*(?=<\?xml)", data)
    start = declaration.end() if declaration else 0
    try:
        while start < len(data):
            end = data.find(b"<", start + _CHECKED_BYTES) + 1 or len(data)
            parser.Parse(data[start:end].translate(_HARMLESS).replace(b"&#", b"$$"))
            start = end
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        if b"\n<<<<<<< " in data:
            raise FormatError("it holds the markers of an unresolved merge conflict") from error
        has_begun = parser.StartElementHandler is None
        raise FormatError(f"its XML is damaged: {error}" if has_begun else FOREIGN) from error


def next_tag(data: bytes, position: int) -> re.Match[bytes]:
    """With the groups ``closes``, ``name``, ``empty``, and ``head``: all before ``>`` or ``/>``."""
    tag = _TAG.match(data, position)
    assert tag is not None
    return tag


def end_of(data: bytes, opening: re.Match[bytes]) -> int:
    """Where the element that starts with this tag ends."""
    tag, depth = opening, int(not opening["empty"])
    while depth:
        tag = next_tag(data, tag.end())
        depth += -1 if tag["closes"] else not tag["empty"]
    return tag.end()


def children(data: bytes, opening: re.Match[bytes]) -> tuple[list[bytes], list[bytes], int]:
    """The markup of each element in an element, the head of each, and where the whole ends."""
    position = opening.end()
    if opening["empty"]:
        return [], [], position
    closing = b"</%b>" % opening["name"]
    end = data.find(closing[:-1], position)
    matches = _SIMPLE_ELEMENT.findall(data, position, end)
    if data.startswith(closing, end) and (not matches or matches[-1][1]):
        return [match[0] for match in matches], [match[1] for match in matches], end + len(closing)
    whole, heads = [], []
    while not (tag := next_tag(data, position))["closes"]:
        position = end_of(data, tag)
        whole.append(data[tag.start("head") : position])
        heads.append(tag["head"])
    return whole, heads, tag.end()


def parsed(markups: Iterable[bytes]) -> Iterator[Element]:
    """Each as a tree, whose text is for `xml_text.to_bytes`. Raises `ValueError`."""
    remaining = iter(markups)
    while batch := list(islice(remaining, _PARSED_ELEMENTS)):
        # ElementTree's own parser would want the prefixes that the file declares at its top.
        builder, parser = TreeBuilder(), expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = builder.start
        parser.EndElementHandler = builder.end
        parser.CharacterDataHandler = builder.data
        try:
            parser.Parse(xml_text.well_formed(b"".join([b"<all>", *batch, b"</all>"])), True)
        except expat.ExpatError as error:
            raise ValueError(expat.ErrorString(error.code)) from error
        yield from builder.close()
