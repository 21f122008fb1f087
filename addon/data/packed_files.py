"""Imported files, packed into the .blend so that export can keep all else that is in them.

A whole file is held by the collection that stands for it, and by the scene in case that is
dissolved. Each part and container holds its own share too, which is all that follows it into
another .blend. Format 1 held the file in a Text, as linked data still may.
"""

from __future__ import annotations

import secrets
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
from bpy.types import ID, Collection, Scene

from ...core.convert.read_model import extract
from ...core.dom import dialects, roblox_files, shares
from ...core.dom.document import Document
from ...core.dom.types import NIL
from ...core.errors import FormatError
from ...core.files import suffix_of
from ...core.model.instances import Model
from ...core.model.sizes import legal_size
from . import names
from .fields import unset
from .nested_collections import collections_in
from .object_records import PartData
from .stored import (
    collection_data,
    document_in,
    files_data,
    import_data,
    is_editable,
    part_data,
    scene_data,
    text_data,
)
from .transaction import Transaction


class Source(NamedTuple):
    name: str
    content: bytes
    document: Document


class Unpacked(NamedTuple):
    document: Document
    #: Where only shares were found: what the instances' numbers in the file have become.
    numbers: dict[int | None, int] | None = None


def pack(
    changes: Transaction,
    scene: Scene,
    top: Collection,
    source: Source,
    model: Model,
    blocks: Mapping[int, ID],
) -> None:
    """``blocks`` has the new object or collection of each instance that has one."""
    changes.writable(scene_data(scene))
    _store(source, model, blocks.items(), [top], [scene])


def unpacked(numbers: Iterable[int | None]) -> dict[int, Unpacked]:
    """What the .blend has of the files with these numbers, in the order of their first mention."""
    files = {}
    for number in dict.fromkeys(numbers):
        if number is not None and (file := _whole(number) or _from_shares(number)):
            files[number] = file
    return files


def documents(numbers: Iterable[int | None]) -> dict[int, Document]:
    return {number: file.document for number, file in unpacked(numbers).items()}


def whole_in(tops: Iterable[Collection]) -> list[int]:
    """The files that have the collection which stands for all of them among or under ``tops``."""
    stored = map(collection_data, collections_in(tops))
    numbers = (document_in(data) for data in stored if data.source < 0)
    return [number for number in dict.fromkeys(numbers) if number is not None]


def imported_into(scene: Scene) -> list[int]:
    return [packed.number for packed in scene_data(scene).files]


def drop_unused() -> None:
    """Let go of each file that no scene has a part of, so that a saved .blend does not hold it."""
    scenes = [scene for scene in bpy.data.scenes if is_editable(scene) and scene_data(scene).files]
    every = (obj for scene in (bpy.data.scenes if scenes else ()) for obj in scene.objects)
    used = {part_data(obj).file for obj in every}
    for scene in scenes:
        for slot, number in reversed(list(enumerate(imported_into(scene)))):
            if number not in used:
                scene_data(scene).files.remove(slot)


def migrate() -> None:
    """Move each file out of the Text of format 1. Linked data and damaged files keep theirs."""
    for text in [text for text in bpy.data.texts if text_data(text).source_file]:
        users = [block for block in _blocks() if import_data(block).document == text]
        if not all(map(is_editable, (text, *users))):
            continue
        content = text_data(text).source_file
        try:
            source = Source(names.stem(text.name), content, roblox_files.parse(content))
            model = extract(source.document)
        except FormatError:
            continue
        numbered = [(import_data(block).source, block) for block in users]
        tops = [
            block for instance, block in numbered if instance < 0 and isinstance(block, Collection)
        ]
        scenes = [
            scene
            for scene in filter(is_editable, bpy.data.scenes)
            if not set(tops).isdisjoint(collections_in([scene.collection]))
        ]
        _store(source, model, [pair for pair in numbered if pair[0] >= 0], tops, scenes)
        for block in users:
            unset(import_data(block), PartData.document)
        bpy.data.texts.remove(text)


def _store(
    source: Source,
    model: Model,
    blocks: Iterable[tuple[int, ID]],
    tops: Iterable[Collection],
    scenes: Iterable[Scene],
) -> None:
    # Files meet by appending, so no counter will do. It is far above any `session_uid`.
    number = 1 << 30 | secrets.randbits(30)
    content = zlib.compress(source.content, 1)
    for holder in (*tops, *scenes):
        packed = files_data(holder).files.add()
        packed.name, packed.number, packed.content = source.name, number, content
    for top in tops:
        collection_data(top).file = number
    pieces = shares.split(source.document, _owners(source.document, model))
    sizes = {part.source: part.size for part in model.parts}
    for instance, block in blocks:
        data = part_data(block)
        data.file, data.source, data.share = number, instance, pieces.get(instance, b"")
        if instance in sizes:
            data.first_size = legal_size(sizes[instance])


def _owners(document: Document, model: Model) -> list[int]:
    """Whose share each instance is in. A joint goes with its Part1, as its record does."""
    owner_of: dict[int | None, Any] = {part.source: part.source for part in model.parts}
    for part in model.parts:
        for index in model.ancestors(part.container):
            holder = model.containers[index]
            if holder.source in owner_of:
                break
            owner_of[holder.source] = (
                NIL if dialects.is_service(holder.class_name) else holder.source
            )
    owner_of |= {joint.source: model.parts[joint.ends[1]].source for joint in model.connections}
    owners: list[int] = []
    for instance, parent in enumerate(document.parents):
        owners.append(owner_of.get(instance, NIL if parent == NIL else owners[parent]))
    return owners


def _blocks() -> Iterator[ID]:
    yield from bpy.data.objects
    yield from bpy.data.collections


def _whole(number: int) -> Unpacked | None:
    holders = (*bpy.data.scenes, *bpy.data.collections)
    for packed in (packed for holder in holders for packed in files_data(holder).files):
        if packed.number == number:
            return _parsed(packed.name, zlib.decompress(packed.content))
    for text in bpy.data.texts:
        if text.session_uid == number and (content := text_data(text).source_file):
            return _parsed(names.stem(text.name), content)
    return None


def _parsed(name: str, content: bytes) -> Unpacked:
    with roblox_files.blamed_on(name):
        return Unpacked(replace(roblox_files.parse(content), suffix=suffix_of(name)))


def _from_shares(number: int) -> Unpacked | None:
    blocks = [block for block in _blocks() if import_data(block).file == number]
    if not blocks:
        return None
    with roblox_files.blamed_on(blocks[0].name):
        return Unpacked(*shares.joined(import_data(block).share for block in blocks))
