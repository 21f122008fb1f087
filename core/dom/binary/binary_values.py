"""How the binary format packs a column of each type, in both directions."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from .. import types
from ..types import Kind, Values

_U32 = struct.Struct("<I")


class Cursor:
    """Reads through a chunk, and refuses to run past its end."""

    def __init__(self, data: bytes, position: int = 0) -> None:
        self.data = data
        self.position = position

    def take(self, count: int) -> bytes:
        start, self.position = self.position, self.position + count
        if self.position > len(self.data):
            raise ValueError("its data ends early")
        return self.data[start : self.position]

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def byte(self) -> int:
        return self.take(1)[0]

    def count(self) -> int:
        return int.from_bytes(self.take(4), "little")

    def string(self) -> bytes:
        return self.take(self.count())


def string(value: bytes) -> bytes:
    return _U32.pack(len(value)) + value


def decode(kind: Kind, cursor: Cursor, rows: int) -> Values:
    """A column as saved: a Ref is a referent, and a shared string is an index."""
    return _CODECS[kind.type_id].decode(kind, cursor, rows)


def encode(kind: Kind, values: Values) -> bytes:
    """The reverse of `decode`."""
    return _CODECS[kind.type_id].encode(kind, values)


# Numbers that are interleaved: big-endian, with all first bytes first, then all second bytes.
# The sign of a float, and of a signed integer, is moved to the lowest bit.


def _read_lane(cursor: Cursor, code: str, rows: int) -> Values:
    width = np.dtype(code).itemsize
    planes = np.frombuffer(cursor.take(rows * width), np.uint8).reshape(width, rows)
    bits = planes[::-1].T.copy().view(f"<u{width}").reshape(rows)
    one = bits.dtype.type(1)
    if code == "f":
        bits = (bits >> one) | (bits << bits.dtype.type(31))
    elif code.islower():
        bits = (bits >> one) ^ -(bits & one)
    lane: Values = bits.view(code)
    return lane


def _write_lane(lane: Values) -> bytes:
    width = lane.itemsize
    bits = np.ascontiguousarray(lane).view(f"<u{width}")
    one, last = bits.dtype.type(1), bits.dtype.type(8 * width - 1)
    if lane.dtype.kind == "f":
        bits = (bits << one) | (bits >> last)
    elif lane.dtype.kind == "i":
        bits = (bits << one) ^ -(bits >> last)
    return bits.view(np.uint8).reshape(-1, width).T[::-1].tobytes()


def _lanes(values: Values) -> list[Values]:
    return [values[name] for name in values.dtype.names] if values.dtype.names else [values]


def _records(kind: Kind, lanes: Iterable[Values], rows: int) -> Values:
    values = np.empty(rows, kind.dtype)
    for target, lane in zip(_lanes(values), lanes, strict=True):
        target[:] = lane
    return values


def _read_interleaved(kind: Kind, cursor: Cursor, rows: int) -> Values:
    numbers = kind.numbers or "I"
    lanes = [_read_lane(cursor, code, rows) for code in numbers]
    return lanes[0] if len(lanes) == 1 else _records(kind, lanes, rows)


def _write_interleaved(kind: Kind, values: Values) -> bytes:
    return b"".join(map(_write_lane, _lanes(values)))


def _read_plain(kind: Kind, cursor: Cursor, rows: int) -> Values:
    data = cursor.take(rows * kind.dtype.itemsize)
    if kind is types.BOOL:
        flags: Values = np.frombuffer(data, np.uint8) != 0
        return flags
    return np.frombuffer(data, kind.dtype)


def _write_plain(kind: Kind, values: Values) -> bytes:
    return values.tobytes()


def _read_refs(kind: Kind, cursor: Cursor, rows: int) -> Values:
    return np.cumsum(_read_lane(cursor, "i", rows), dtype=np.int32)


def _write_refs(kind: Kind, values: Values) -> bytes:
    return _write_lane(np.diff(values, prepend=0).astype(np.int32))


def _read_strings(kind: Kind, cursor: Cursor, rows: int) -> Values:
    data, end, length_at = cursor.data, cursor.position, _U32.unpack_from
    if data[end : end + 4 * rows] == bytes(4 * rows):  # All are empty, as most columns' are.
        cursor.take(4 * rows)
        return np.full(rows, b"", object)
    strings = []
    for _ in range(rows):
        start = end + 4
        end = start + length_at(data, end)[0]
        strings.append(data[start:end])
    cursor.take(end - cursor.position)
    return kind.array(strings)


def _write_strings(kind: Kind, values: Values) -> bytes:
    rows = values.tolist()
    packed = {value: string(value) for value in set(rows)}
    return b"".join(map(packed.__getitem__, rows))


def _axis_rotations() -> dict[int, bytes]:
    """The 24 rotations that one byte stands for: 1 + 6 * (X's direction) + (Y's direction)."""
    directions = np.concatenate([np.eye(3, dtype=int), -np.eye(3, dtype=int)])
    return {
        1 + 6 * i + j: np.stack([x, y, np.cross(x, y)], axis=1).astype("<f4").tobytes()
        for i, x in enumerate(directions)
        for j, y in enumerate(directions)
        if i % 3 != j % 3
    }


_ROTATIONS = _axis_rotations()
_ROTATION_IDS = {rotation: bytes([key]) for key, rotation in _ROTATIONS.items()}


def _read_cframe_lanes(cursor: Cursor, rows: int) -> list[Values]:
    data, position = cursor.data, cursor.position
    rotations = []
    for _ in range(rows):
        if key := data[position]:
            rotations.append(_ROTATIONS[key])
            position += 1
        else:
            rotations.append(data[position + 1 : position + 37])
            position += 37
    cursor.take(position - cursor.position)
    positions = [_read_lane(cursor, "f", rows) for _ in range(3)]
    return [*positions, *np.frombuffer(b"".join(rotations), "<f4").reshape(rows, 9).T]


def _write_cframe_lanes(lanes: list[Values]) -> bytes:
    data = np.stack(lanes[3:12], axis=1).tobytes()
    rotations = (data[start : start + 36] for start in range(0, len(data), 36))
    packed = [_ROTATION_IDS.get(rotation) or b"\0" + rotation for rotation in rotations]
    return b"".join([*packed, *map(_write_lane, lanes[:3])])


def _read_cframes(kind: Kind, cursor: Cursor, rows: int) -> Values:
    return _records(kind, _read_cframe_lanes(cursor, rows), rows)


def _write_cframes(kind: Kind, values: Values) -> bytes:
    return _write_cframe_lanes(_lanes(values))


def _read_optional_cframes(kind: Kind, cursor: Cursor, rows: int) -> Values:
    cursor.byte()
    lanes = _read_cframe_lanes(cursor, rows)
    cursor.byte()
    return _records(kind, [*lanes, _read_plain(types.BOOL, cursor, rows)], rows)


def _write_optional_cframes(kind: Kind, values: Values) -> bytes:
    *lanes, present = _lanes(values)
    return b"%c%b%c%b" % (
        types.CFRAME.type_id, _write_cframe_lanes(lanes), types.BOOL.type_id, present.tobytes()
    )  # fmt: skip


def _read_contents(kind: Kind, cursor: Cursor, rows: int) -> Values:
    sources = _read_lane(cursor, "i", rows).tolist()
    uris = _read_strings(kind, cursor, cursor.count()).tolist()[::-1]
    if cursor.count() or cursor.count():
        raise ValueError("it refers to an object, which only Studio's clipboard can hold")
    return kind.array([uris.pop() if source else None for source in sources])


def _write_contents(kind: Kind, values: Values) -> bytes:
    sources = np.array([uri is not None for uri in values], np.int32)
    uris = [string(uri) for uri in values if uri is not None]
    return b"".join([_write_lane(sources), _U32.pack(len(uris)), *uris, bytes(8)])


def _read_physics(kind: Kind, cursor: Cursor, rows: int) -> Values:
    flags = cursor.data[cursor.position : cursor.position + rows]
    if len(flags) == rows and not flags.translate(None, b"\0\2"):
        # No custom value at all, as in most files.
        plain = {0: (0,), 2: (2,)}
        return kind.array([plain[flag] for flag in cursor.take(rows)])
    data, position = cursor.data, cursor.position
    values = []
    for _ in range(rows):
        layout = _PHYSICS_LAYOUTS[data[position] & 3]
        values.append(layout.unpack_from(data, position))
        position += layout.size
    return kind.array(values)


_PHYSICS_LAYOUTS = [struct.Struct(layout) for layout in ("<B", "<B5f", "<B", "<B6f")]


def _write_physics(kind: Kind, values: Values) -> bytes:
    return b"".join([_PHYSICS_LAYOUTS[value[0] & 3].pack(*value) for value in values])


class _Codec(NamedTuple):
    decode: Callable[[Kind, Cursor, int], Values]
    encode: Callable[[Kind, Values], bytes]


def _one_by_one(read: Callable[[Cursor], Any], write: Callable[[Any], bytes]) -> _Codec:
    return _Codec(
        lambda kind, cursor, rows: kind.array([read(cursor) for _ in range(rows)]),
        lambda kind, values: b"".join(map(write, values)),
    )


def _keypoints(width: int) -> _Codec:
    return _one_by_one(
        lambda cursor: tuple(
            np.frombuffer(cursor.take(cursor.count() * width * 4), "<f4").tolist()
        ),
        lambda value: struct.pack(f"<I{len(value)}f", len(value) // width, *value),
    )


_PLAIN = (
    types.BOOL, types.DOUBLE, types.RAY, types.FACES, types.AXES, types.VECTOR3_INT16,
    types.NUMBER_RANGE,
)  # fmt: skip

_CODECS = (
    dict.fromkeys(types.BY_TYPE_ID, _Codec(_read_interleaved, _write_interleaved))
    | {kind.type_id: _Codec(_read_plain, _write_plain) for kind in _PLAIN}
    | {
        types.STRING.type_id: _Codec(_read_strings, _write_strings),
        types.CFRAME.type_id: _Codec(_read_cframes, _write_cframes),
        types.OPTIONAL_CFRAME.type_id: _Codec(_read_optional_cframes, _write_optional_cframes),
        types.REF.type_id: _Codec(_read_refs, _write_refs),
        types.CONTENT.type_id: _Codec(_read_contents, _write_contents),
        types.PHYSICS.type_id: _Codec(_read_physics, _write_physics),
        types.NUMBER_SEQUENCE.type_id: _keypoints(3),
        types.COLOR_SEQUENCE.type_id: _keypoints(5),
        types.FONT.type_id: _one_by_one(
            lambda cursor: (cursor.string(), *cursor.unpack("<HB"), cursor.string()),
            lambda font: string(font[0]) + struct.pack("<HB", *font[1:3]) + string(font[3]),
        ),
    }
)
