"""Text in Roblox's XML, which can hold bytes that XML forbids.

Studio writes control characters, and whatever bytes a script put in a string. On their way through
the parser, each stands in as a private-use character: U+10FF00 plus the byte.
"""

from __future__ import annotations

import re

_STAND_IN = 0x10FF00
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\udc80-\udcff]")
_FORBIDDEN_REFERENCE = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&#0*(1?\d?\d|2[0-4]\d|25[0-5]);", re.DOTALL
)
_STAND_INS = re.compile("[\U0010ff00-\U0010ffff]")
_NEEDS_ESCAPE = re.compile('[&<>"\r\U0010ff00-\U0010ffff]')
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;"}
    | {chr(_STAND_IN + byte): f"&#{byte};" for byte in range(256)}
)


def from_bytes(data: bytes) -> str:
    """``data`` as text that an XML parser accepts."""
    text = data.decode("utf-8", "surrogateescape")
    return _FORBIDDEN.sub(lambda found: chr(_STAND_IN + (ord(found[0]) & 0xFF)), text)


def to_bytes(text: str) -> bytes:
    """The reverse of `from_bytes`."""
    if text.isascii():
        return text.encode()
    return _STAND_INS.sub(_original, text).encode("utf-8", "surrogateescape")


def well_formed(document: bytes) -> str:
    """A whole document with stand-ins for forbidden bytes, and for references to them."""
    return _FORBIDDEN_REFERENCE.sub(
        lambda found: chr(_STAND_IN + int(found[1])) if found[1] else found[0], from_bytes(document)
    )


def escaped(text: str) -> str:
    """Text as it goes between tags or in quotes. Encode it with ``surrogateescape``."""
    return _NEEDS_ESCAPE.sub(lambda found: found[0].translate(_ESCAPES), text)


def _original(found: re.Match[str]) -> str:
    byte = ord(found[0]) - _STAND_IN
    return chr(byte if byte < 128 else 0xDC00 + byte)
