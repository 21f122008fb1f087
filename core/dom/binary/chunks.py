"""The binary format's framing: named chunks, each raw or packed with LZ4 or ZSTD."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import lz4.block

from ...errors import FormatError
from .. import limits

END = b"END\0"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

_HEADER = struct.Struct("<4sII4x")
_LZ4_BEST_RATIO = 255


class Chunk(NamedTuple):
    name: bytes
    size: int
    is_packed: bool
    #: The chunk as it stands in the file, header and all.
    raw: memoryview

    def unpack(self) -> bytes:
        body = self.raw[_HEADER.size :]
        if not self.is_packed:
            return bytes(body)
        if body[:4] == ZSTD_MAGIC:
            data = unzstd(bytes(body), self.size)
        elif self.size > len(body) * _LZ4_BEST_RATIO:
            data = b""
        else:
            try:
                data = lz4.block.decompress(body, uncompressed_size=self.size)
            except lz4.block.LZ4BlockError as error:
                raise FormatError("it is damaged: a chunk does not unpack as LZ4") from error
        if len(data) != self.size:
            raise FormatError("it is damaged: a chunk is not as long as its header says")
        return data


def split(data: bytes, start: int) -> Iterator[Chunk]:
    """The chunks from ``start`` up to the closing one."""
    view = memoryview(data)
    unpacked = 0
    while start + _HEADER.size <= len(data):
        name, packed, size = _HEADER.unpack_from(data, start)
        if name == END:
            return
        end = start + _HEADER.size + (packed or size)
        if end > len(data):
            break
        unpacked += size
        limits.check_unpacked(unpacked)
        yield Chunk(name, size, packed > 0, view[start:end])
        start = end
    raise FormatError("it is cut short: the closing chunk is missing")


def pack(name: bytes, data: bytes) -> bytes:
    """A whole chunk. LZ4 is used because every version of Studio reads it."""
    if name == END:
        return _HEADER.pack(name, 0, len(data)) + data
    packed: bytes = lz4.block.compress(data, store_size=False)
    return _HEADER.pack(name, len(packed), len(data)) + packed


def unzstd(packed: bytes, most: int) -> bytes:
    """Unpack a ZSTD frame, stopping just past ``most`` bytes whatever its header claims."""
    # Only newer files need it, and it is slow to import.
    import zstandard

    pieces = []
    try:
        for piece in _decompressor().read_to_iter(packed):
            pieces.append(piece)
            most -= len(piece)
            if most < 0:
                break
    except zstandard.ZstdError as error:
        raise FormatError("it is damaged: a chunk does not unpack as ZSTD") from error
    return b"".join(pieces)


@cache
def _decompressor() -> Any:
    """Making one takes longer than unpacking a chunk, and a file has thousands."""
    import zstandard

    return zstandard.ZstdDecompressor()
