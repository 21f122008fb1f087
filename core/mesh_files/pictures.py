"""PNG and JPEG without their notes, where programs write the path of the file they came from."""

from __future__ import annotations

import struct

PNG, JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8"

#: The pixels, and what says how to read their colours.
_PNG_KEPT = {b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND", b"gAMA", b"cHRM", b"sRGB", b"iCCP"}
#: Comments, and every application's segment but JFIF, the colour profile and Adobe's colour model.
_JPEG_NOTES = {0xFE, *range(0xE0, 0xF0)} - {0xE0, 0xE2, 0xEE}
_JPEG_SCAN = 0xDA


def without_notes(data: bytes) -> bytes:
    """The same picture. Any other format is returned as it is."""
    if data.startswith(PNG):
        kept, at = [PNG], len(PNG)
        while at + 8 <= len(data):
            size, tag = struct.unpack_from(">I4s", data, at)
            if tag in _PNG_KEPT:
                kept.append(data[at : at + size + 12])
            at += size + 12
        return b"".join(kept)
    if data.startswith(JPEG):
        kept, at = [JPEG], len(JPEG)
        while at + 4 <= len(data) and data[at] == 0xFF and data[at + 1] != _JPEG_SCAN:
            is_filler = data[at + 1] == 0xFF
            size = 1 if is_filler else 2 + struct.unpack_from(">H", data, at + 2)[0]
            if data[at + 1] not in _JPEG_NOTES:
                kept.append(data[at : at + size])
            at += size
        return b"".join([*kept, data[at:]])
    return data
