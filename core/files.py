"""Which files RootPart takes, and reading and writing them safely."""

from __future__ import annotations

import itertools
import os
import secrets
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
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


def side_file(path: Path, is_ours: Callable[[Path], bool]) -> Path:
    """``path``, unless someone else's file has that name. Then the first numbered one that fits."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))

    def fits(name: Path) -> bool:
        try:
            return not os.path.lexists(name) or (name.is_file() and is_ours(name))
        except OSError:
            return False

    return next(filter(fits, itertools.chain([path], numbered)))


class Outputs:
    """The files of one piece of work. Each is written beside its place, and moved there last."""

    def __init__(self) -> None:
        self._drafts: dict[Path, Path] = {}
        #: The file that is being worked on, to name if that fails.
        self._current: Path | None = None

    def path_for(self, path: str | os.PathLike[str]) -> Path:
        """Where to write what is to become ``path``."""
        self._current = final = Path(os.path.realpath(path))
        if final.exists() and not final.is_file():
            raise RootPartError(f"{final}: cannot write it: it is not a file")
        draft = self._drafts.get(final) or _beside(final, "new")
        # A private file's new content is private from its first byte.
        draft.touch(0o600 if final.exists() else 0o666)
        self._drafts[final] = draft
        return draft

    def _commit(self) -> None:
        """Files are replaced one by one, so each old one is kept until the last has gone in."""
        last, olds = next(reversed(self._drafts), None), []
        with ExitStack() as undo:
            for final, draft in self._drafts.items():
                self._current, is_new = final, not final.exists()
                if not is_new:
                    shutil.copymode(final, draft)
                if not is_new and final != last:
                    olds.append(final.replace(_beside(final, "old")))
                    undo.callback(olds[-1].replace, final)
                draft.replace(final)
                if is_new:
                    undo.callback(final.unlink)
            undo.pop_all()
        for old in olds:
            old.unlink()


def _beside(path: Path, role: str) -> Path:
    """A hidden name with the same suffix, and short enough wherever ``path`` itself is."""
    return path.with_name(f".{role}-{secrets.token_hex(8)}{path.suffix}")


@contextmanager
def all_or_none() -> Iterator[Outputs]:
    """Files that take their places only if the block succeeds. Each keeps the mode it had."""
    outputs = Outputs()
    try:
        yield outputs
        outputs._commit()
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        path = outputs._current or error.filename
        raise RootPartError(f"{path}: cannot write it: {cause}") from error
    finally:
        for draft in outputs._drafts.values():
            draft.unlink(missing_ok=True)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A temporary path beside ``path``, which takes its place only if the block succeeds."""
    with all_or_none() as outputs:
        yield outputs.path_for(path)
