"""Text in Roblox's XML, which can hold bytes that XML forbids.

Studio writes control characters, and whatever bytes a script put in a string: ``&#226;`` is the
byte 226, not a letter. On its way through the parser, such a byte stands in as a private-use
character: U+10FF00 plus the byte.
"""

from __future__ import annotations

import json
import re

_STAND_IN = 0x10FF00
# A real character among the stand-ins goes through as its bytes, like those that XML forbids.
_FORBIDDEN = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\udc80-\udcff\ufffe\uffff\U0010ff00-\U0010ffff]"
)
_REFERENCE = re.compile(
    r"<!\[CDATA\[.*?\]\]>|<!--.*?-->|&#0*(\d{1,7});|&#x0*([0-9a-fA-F]{1,6});", re.DOTALL
)
_BYTES = {_STAND_IN + byte: byte if byte < 128 else 0xDC00 + byte for byte in range(256)}
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_NEEDS_ESCAPE = re.compile(f'[&<>"\r]|{_FORBIDDEN.pattern}')
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["'](?!utf)([\w-]+)""", re.IGNORECASE)


def as_utf8(document: bytes) -> bytes:
    """A document that an editor may have saved in another encoding, without a byte order mark."""
    declared = _DECLARED.match(document)
    # JSON and XML tell UTF-8, -16 and -32 apart in the same way.
    encoding = declared[1].decode() if declared else json.detect_encoding(document)
    if encoding.startswith("utf-8"):
        return document.removeprefix(b"\xef\xbb\xbf")
    return document.decode(encoding).encode()


def well_formed(markup: bytes) -> str:
    """Markup with stand-ins for the bytes that XML forbids, and for references to bytes."""
    text = _FORBIDDEN.sub(_stand_ins, markup.decode("utf-8", "surrogateescape"))
    return _REFERENCE.sub(_referred, text) if "&#" in text else text


def to_bytes(text: str) -> bytes:
    """The bytes that the parser's text stands for."""
    return (text if text.isascii() else text.translate(_BYTES)).encode("utf-8", "surrogateescape")


def escaped(value: bytes) -> str:
    """A string as it goes between tags."""
    return _NEEDS_ESCAPE.sub(_escape, value.decode("utf-8", "surrogateescape"))


def quoted(value: bytes) -> str:
    """A string as it goes in an attribute, where a parser makes any white space a space."""
    return '"' + escaped(value).replace("\n", "&#10;").replace("\t", "&#9;") + '"'


def _bytes_of(match: re.Match[str]) -> bytes:
    return match[0].encode("utf-8", "surrogateescape")


def _stand_ins(match: re.Match[str]) -> str:
    return "".join(chr(_STAND_IN + byte) for byte in _bytes_of(match))


def _escape(match: re.Match[str]) -> str:
    return _ESCAPES.get(match[0]) or "".join(f"&#{byte};" for byte in _bytes_of(match))


def _referred(match: re.Match[str]) -> str:
    if not match.lastindex:
        return match[0]
    # Studio writes no hexadecimal reference, so one of those is another program's character.
    code = int(match[1]) if match[1] else int(match[2], 16)
    if match[1] and 128 <= code <= 255:
        return chr(_STAND_IN + code)
    forbidden = _FORBIDDEN.match(chr(code))
    return _stand_ins(forbidden) if forbidden else match[0]
