"""Roblox's model and place files: bytes to `Document`, and back."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ..errors import FormatError, ReadError, RootPartError
from ..files import (
    BINARY_SUFFIXES,
    PLACE_SUFFIXES,
    ROBLOX_SUFFIXES,
    read_bytes,
    replacing,
    suffix_of,
)
from ..gc_pause import gc_paused
from . import limits
from .binary import binary_reader
from .document import Document
from .types import NIL


def read_document(path: str | os.PathLike[str]) -> Document:
    """Everything in a file. Raises `ReadError`."""
    with blamed_on(path):
        return replace(parse(read_bytes(path, limits.FILE_BYTES)), suffix=suffix_of(path))


@gc_paused()
def parse(data: bytes, *, is_ours: bool = False) -> Document:
    """The document in ``data``. Its content tells the format, whatever the file was called.

    XML that ``is_ours`` has just been written, so it is taken to be well formed.
    """
    if data.startswith(binary_reader.MAGIC):
        return binary_reader.read(data)
    # Most files are binary, and the XML parser is a good part of start-up time.
    from .xml import xml_reader

    return xml_reader.read(data, is_ours=is_ours)


def write(document: Document, path: str | os.PathLike[str]) -> None:
    """Write the format that the suffix names, or raise `RootPartError` and change nothing."""
    data = serialised(document, path)
    with replacing(path) as temporary:
        temporary.write_bytes(data)


@gc_paused()
def serialised(document: Document, path: str | os.PathLike[str]) -> bytes:
    """What `write` puts in the file."""
    # Reading alone should not pay for importing these.
    from .binary import binary_writer
    from .xml import xml_writer

    suffix = suffix_of(path)
    try:
        if suffix not in ROBLOX_SUFFIXES:
            raise FormatError(f"its name must end in one of {', '.join(ROBLOX_SUFFIXES)}")
        if suffix in PLACE_SUFFIXES:
            if not (document.is_place or document.suffix in PLACE_SUFFIXES):
                document = _in_workspace(document)
        elif stands_for_place(document) and document.tables_of({"Workspace"}):
            raise FormatError("a model cannot hold the services of a place; write .rbxl or .rbxlx")
        data: bytes = (binary_writer if suffix in BINARY_SUFFIXES else xml_writer).write(document)
    except FormatError as error:
        raise RootPartError(f"{path}: cannot write it: {error}") from error
    return data


def stands_for_place(document: Document) -> bool:
    """By its file's name, or else by its content. A model file may hold a Workspace."""
    if document.suffix in ROBLOX_SUFFIXES:
        return document.suffix in PLACE_SUFFIXES
    return document.is_place


def _in_workspace(model: Document) -> Document:
    from .draft import Draft

    draft = Draft()
    copy = draft.graft(model)
    workspace = draft.add("Workspace", "Workspace")
    for top in model.children[NIL]:
        draft.move(copy[top], workspace)
    return draft.finish()[0]


@contextmanager
def blamed_on(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn what goes wrong with a document's data into a `ReadError` that names its file."""
    try:
        yield
    except FormatError as error:
        raise ReadError(path, str(error)) from error
    except MemoryError:
        raise ReadError(path, "there is not enough memory to read it") from None
