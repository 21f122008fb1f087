"""From the paths, folders and globs on a command line to the files to check."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable, Iterator

from ..core.files import BLENDER_SUFFIXES, ROBLOX_SUFFIXES, suffix_of

_SUFFIXES = ROBLOX_SUFFIXES + BLENDER_SUFFIXES
_BACKUP = re.compile(r"\.blend\d+")


def expand(arguments: Iterable[str]) -> tuple[list[str], list[tuple[str, str]]]:
    """The files, each once and in a stable order, and what was passed over, with the reason.

    A path that is named outright is always a file to check, so that a typo is an error.
    """
    files: dict[str, str] = {}
    skipped: dict[str, str] = {}
    for argument in arguments:
        matches = [] if os.path.exists(argument) else sorted(glob.glob(argument, recursive=True))
        if not matches and not os.path.isdir(argument):
            files.setdefault(os.path.realpath(argument), argument)
            continue
        for file in _walk(matches or [argument], skipped):
            if reason := _why_skipped(file):
                skipped[file] = reason
            else:
                files.setdefault(os.path.realpath(file), file)
    return list(files.values()), list(skipped.items())


def _walk(paths: list[str], skipped: dict[str, str]) -> Iterator[str]:
    def note(error: OSError) -> None:
        skipped[error.filename] = (error.strerror or "cannot be listed").lower()

    for path in paths:
        if not os.path.isdir(path):
            yield path
            continue
        for folder, folders, names in os.walk(path, onerror=note):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for name in sorted(names):
                # A project has thousands of scripts and images. Only near misses are worth a line.
                suffix = suffix_of(name)
                if suffix in _SUFFIXES or suffix == ".obj" or _BACKUP.fullmatch(suffix):
                    yield os.path.join(folder, name)


def _why_skipped(file: str) -> str | None:
    suffix = suffix_of(file)
    if os.path.basename(file).startswith("._"):
        return "it is macOS's record of another file"
    if _BACKUP.fullmatch(suffix):
        return "it is a backup that Blender made"
    return None if suffix in _SUFFIXES else "it is not a Roblox, Blender, FBX or glTF file"
