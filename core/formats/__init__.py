"""Roblox's model and place files: bytes to `Document` to `Model`, and back."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from ..bulk import in_bulk
from ..errors import FormatError, ReadError
from ..files import read_bytes
from ..model import Model
from . import binary_reader, limits
from .document import Document
from .extract import extract


def read_model(path: str | os.PathLike[str]) -> Model:
    """The parts and joints of a file. Raises `ReadError`."""
    with blamed_on(path):
        return extract(read_document(path))


def read_document(path: str | os.PathLike[str]) -> Document:
    """Everything in a file. Raises `ReadError`."""
    with blamed_on(path):
        return parse(read_bytes(path, limits.FILE_BYTES))


@in_bulk()
def parse(data: bytes) -> Document:
    """The document in ``data``. Its content tells the format, whatever the file was called."""
    if data.startswith(binary_reader.MAGIC):
        return binary_reader.read(data)
    # Most files are binary, and the XML parser is a good part of start-up time.
    from . import xml_reader

    return xml_reader.read(data)


@contextmanager
def blamed_on(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn what goes wrong with a document's data into a `ReadError` that names its file."""
    try:
        yield
    except FormatError as error:
        raise ReadError(path, str(error)) from error
    except MemoryError:
        raise ReadError(path, "there is not enough memory to read it") from None
