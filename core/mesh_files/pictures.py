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
        kept, position = [PNG], len(PNG)
        while position + 8 <= len(data):
            size, tag = struct.unpack_from(">I4s", data, position)
            if tag in _PNG_KEPT:
                kept.append(data[position : position + size + 12])
            position += size + 12
        return b"".join(kept)
    if data.startswith(JPEG):
        kept, position = [JPEG], len(JPEG)
        while (
            position + 4 <= len(data)
            and data[position] == 0xFF
            and data[position + 1] != _JPEG_SCAN
        ):
            is_filler = data[position + 1] == 0xFF
            size = 1 if is_filler else 2 + struct.unpack_from(">H", data, position + 2)[0]
            if data[position + 1] not in _JPEG_NOTES:
                kept.append(data[position : position + size])
            position += size
        return b"".join([*kept, data[position:]])
    return data
