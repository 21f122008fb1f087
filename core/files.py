"""Which files RootPart takes, and reading and writing them safely."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import ReadError, RootPartError

BINARY_SUFFIXES = (".rbxm", ".rbxl")
XML_SUFFIXES = (".rbxmx", ".rbxlx")
PLACE_SUFFIXES = (".rbxl", ".rbxlx")
ROBLOX_SUFFIXES = BINARY_SUFFIXES + XML_SUFFIXES
BLENDER_SUFFIXES = (".blend", ".fbx", ".glb", ".gltf")

_LFS_POINTER = b"version https://git-lfs"


def suffix_of(path: str | os.PathLike[str]) -> str:
    return Path(path).suffix.lower()


def ensure_readable(path: str | os.PathLike[str]) -> int:
    """The size of a file that has something in it to read. Raises `ReadError` for any other."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise ReadError(path, "it is not a file")
        with open(path, "rb") as file:
            start = file.read(len(_LFS_POINTER))
    except OSError as error:
        raise ReadError(path, (error.strerror or str(error)).lower()) from error
    if not start:
        raise ReadError(path, "it is empty")
    if start == _LFS_POINTER:
        raise ReadError(path, "it is a Git LFS pointer, not the file itself; run `git lfs pull`")
    return status.st_size


def read_bytes(path: str | os.PathLike[str], limit: int) -> bytes:
    """The content of a file of at most ``limit`` bytes. Raises `ReadError`."""
    if ensure_readable(path) > limit:
        raise ReadError(path, f"it is larger than the limit of {limit >> 20:,} MiB")
    return Path(path).read_bytes()


class Outputs:
    """The files of one piece of work. Each is written beside its place, and moved there last."""

    def __init__(self) -> None:
        self.drafts: dict[Path, Path] = {}

    def path_for(self, path: str | os.PathLike[str]) -> Path:
        """Where to write what is to become ``path``."""
        final = Path(os.path.realpath(path))
        self.drafts[final] = final.with_name(f".{final.stem}.{os.getpid()}{final.suffix}")
        return self.drafts[final]


@contextmanager
def all_or_none() -> Iterator[Outputs]:
    """Files that take their places only if the block succeeds."""
    outputs = Outputs()
    try:
        yield outputs
        for final, draft in outputs.drafts.items():
            draft.replace(final)
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        path = next(reversed(outputs.drafts), error.filename)
        raise RootPartError(f"{path}: cannot write it: {cause}") from error
    finally:
        for draft in outputs.drafts.values():
            draft.unlink(missing_ok=True)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A temporary path beside ``path``, which takes its place only if the block succeeds."""
    with all_or_none() as outputs:
        yield outputs.path_for(path)
