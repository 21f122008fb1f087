"""Collections that stand for Models, Tools, Accessories, Folders and services."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from bpy.types import Collection, Object

from ...core.model import growth
from ...core.model.instances import Container, Part
from ..data import names
from ..data.object_records import PartData
from ..data.stored import cframe_in, collection_data, document_in, source_in
from . import model_copies
from .model_copies import Copies, Group


class Containers(NamedTuple):
    containers: list[Container]
    #: The collection of each. One that holds copies of a Model is there once for each copy.
    collections: list[Collection]
    #: The container of each object that is in one.
    of_object: dict[Object, int]


def read(tops: Sequence[Collection], part_of: dict[Object, int]) -> Containers:
    """The collections in ``tops`` that have a Roblox class. The others only tidy the scene."""
    result = Containers([], [], {})
    outermost = _groups(tops)
    copied = Copies(outermost, part_of)

    def separate(groups: list[Group], parent: int | None) -> list[tuple[Group, int | None]]:
        return [(copy, parent) for group in groups for copy in copied.of(group)][::-1]

    pending = separate(outermost, None)
    while pending:
        group, parent = pending.pop()
        data, index = collection_data(group.collection), len(result.containers)
        result.containers.append(
            Container(
                data.roblox_name or names.stem(group.collection.name),
                data.class_name,
                parent,
                _primary_part(group, data.primary_part, part_of),
                None if data.rig == "NONE" else data.rig,
                data.hip_height,
                cframe_in(data.grip),
                data.scale,
                source_in(data),
                document_in(data),
            )
        )
        result.collections.append(group.collection)
        result.of_object.update(dict.fromkeys(group.objects, index))
        pending += separate(group.groups, index)
    return result


def rescale(holders: Containers, parts: Sequence[Part], stored: Iterable[PartData]) -> None:
    """Give each container the scale that its parts show. ``stored`` has their data."""
    sizes = (data.first_size[:] for data in stored) if holders.containers else ()
    known = {part: size for part, size in enumerate(sizes) if size[0]}
    holders.containers[:] = growth.rescaled(holders.containers, parts, known)


def _groups(tops: Sequence[Collection]) -> list[Group]:
    """The outermost groups. What is in several collections counts in the first of them."""
    outermost: list[Group] = []
    seen: set[Collection | Object] = set()
    pending: list[tuple[Any, Group | None]] = [(top, None) for top in reversed(tops)]
    while pending:
        collection, group = pending.pop()
        if collection in seen:
            continue
        seen.add(collection)
        if collection_data(collection).class_name:
            (group.groups if group else outermost).append(inner := Group(collection))
            group = inner
        if group is not None:
            objects = [obj for obj in collection.objects if obj not in seen]
            group.objects += objects
            seen.update(objects)
        pending += [(child, group) for child in collection.children.values()[::-1]]
    return outermost


def _primary_part(group: Group, chosen: Object | None, part_of: dict[Object, int]) -> int | None:
    """The chosen part or, in a copy of the Model, the copy of it."""
    if chosen is None or (chosen in part_of and chosen in group.objects):
        return part_of.get(chosen)  # type: ignore[arg-type]
    wanted = model_copies.identity(chosen)
    parts = (obj for inner in group.walk() for obj in inner.objects if obj in part_of)
    twins = [obj for obj in parts if model_copies.identity(obj) == wanted]
    return part_of.get(chosen if chosen in twins or not twins else twins[0])
