"""The CSGPHS blob of a MeshPart or union: its convex hulls, and the mass the engine computed.

Roblox has not published the layout. Whatever does not fit it yields nothing, and callers fall back
to the part's box.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..dom.binary.binary_values import Cursor
from ..dom.binary.chunks import unzstd
from ..dom.types import Values
from ..errors import FormatError

_MAGIC = b"CSGPHS"
#: By version: where the ten floats of mass data start, if there are any, and where the hulls do.
_LAYOUTS = {3: (None, 10), 5: (None, 10), 6: (10, 50), 7: (11, 51)}
_PACKED_VERSION = 8
_PACKED_LIMIT = 16 << 20


class Hull(NamedTuple):
    points: Values
    #: None where only the points are known.
    triangles: Values | None


def mass_header(data: bytes) -> tuple[float, ...] | None:
    """Volume, centre, and inertia xx xy xz yy yz zz."""
    start, _ = _LAYOUTS.get(_version(data), (None, None))
    if start is None or len(data) < start + 40:
        return None
    return struct.unpack_from("<10f", data, start)


def hulls(data: bytes) -> list[Hull]:
    """The convex pieces, in the part's frame at its InitialSize."""
    version = _version(data)
    try:
        if version == _PACKED_VERSION:
            packed = _packed_hulls(*_unpacked(data))
        elif version in _LAYOUTS:
            packed = _plain_hulls(Cursor(data, _LAYOUTS[version][1]))
        else:
            return []
    except (ValueError, FormatError):
        return []
    return packed if all(np.isfinite(hull.points).all() for hull in packed) else []


def points(data: bytes) -> Values:
    """The points of all the hulls, in their order. It is quicker than `hulls`, and checks less."""
    version, clouds = _version(data), [np.empty((0, 3))]
    with suppress(ValueError, FormatError):
        if version == _PACKED_VERSION:
            return _unpacked(data)[0]
        if version in _LAYOUTS:
            clouds += [vertices for vertices, _ in _plain_lists(Cursor(data, _LAYOUTS[version][1]))]
    return np.concatenate(clouds)


def _version(data: bytes) -> int:
    return int.from_bytes(data[6:10], "little") if data.startswith(_MAGIC) else -1


def _triples(cursor: Cursor, numbers: int, dtype: str) -> Values:
    return np.frombuffer(cursor.take(numbers * 4), dtype).reshape(-1, 3)


def _plain_hulls(cursor: Cursor) -> list[Hull]:
    lists = (
        (vertices, np.frombuffer(raw, "<u4").reshape(-1, 3))
        for vertices, raw in _plain_lists(cursor)
    )
    return [
        Hull(vertices, faces)
        for vertices, faces in lists
        if faces.size and faces.max() < len(vertices)
    ]


def _plain_lists(cursor: Cursor) -> Iterator[tuple[Values, bytes]]:
    """Each hull's points, and the bytes of its triangles."""
    while cursor.position < len(cursor.data):
        offset = np.frombuffer(cursor.string()[:12], "<f4")
        cursor.string()  # A rotation, which no file has been seen to use.
        numbers, _ = cursor.unpack("<II")
        yield _triples(cursor, numbers, "<f4") + offset, cursor.take(cursor.count() * 4)


def _unpacked(data: bytes) -> tuple[Values, Values, int]:
    """Version 8 lists all points, and each hull's faces as an Edgebreaker code of so many bits."""
    cursor = Cursor(unzstd(data[12:], _PACKED_LIMIT))
    *_, skipped, bit_count, code_size, point_size = cursor.unpack("<9I")
    cursor.take(24 + skipped)
    words = np.frombuffer(cursor.take(code_size), "<u4")
    return _triples(cursor, point_size // 4, "<f4"), words, bit_count


def _packed_hulls(points: Values, words: Values, bit_count: int) -> list[Hull]:
    """Only the number of points in each hull is taken from the code.

    A hull starts with three; a 0 bit adds one; any other symbol has three bits, 100 opening a
    branch and 111 closing one.
    """
    bits = np.unpackbits(words.byteswap().view(np.uint8)).tolist()
    # The last word is filled from its low end.
    del bits[bit_count // 32 * 32 : bit_count // 32 * 32 + len(bits) - bit_count]

    decoded = []
    position, first, count, branches = 0, 0, 3, 1
    while position < len(bits):
        symbol = bits[position : position + 3] if bits[position] else [0]
        position += len(symbol)
        count += symbol == [0]
        branches += (symbol == [1, 0, 0]) - (symbol == [1, 1, 1])
        if not branches:
            decoded.append(Hull(points[first : first + count], None))
            first, count, branches = first + count, 3, 1
    return decoded if first == len(points) else []
