"""Telling apart the copies of a Model that Shift-D has left in one collection.

Blender copies objects, not the collection that they are in. Two HumanoidRootParts in it stand for
two characters, so it reads as two containers, and so does each collection inside it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from bpy.types import Collection, Object

from ...core.classes import ACCESSORIES, MODELS, TOOLS
from ...core.rigging.characters import HANDLE, ROOT_PART
from . import names
from .stored import data_of, document_in


@dataclass(eq=False)
class Group:
    """A collection that has a Roblox class, or one copy's share of it."""

    collection: Collection
    #: The objects and groups that are directly in it.
    objects: list[Object] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)

    def walk(self) -> Iterator[Group]:
        pending = [self]
        while pending:
            yield (group := pending.pop())
            pending += reversed(group.groups)


def identity(obj: Object) -> Hashable:
    """What a part shares with its copies. One that has been renamed is a part of its own."""
    data = data_of(obj)
    return (_name(obj), data.order, document_in(data)) if data.order else obj


class Copies:
    def __init__(self, groups: Sequence[Group], part_of: dict[Object, int]) -> None:
        self._part_of = part_of
        every = [own for group in groups for own in group.walk()]
        orders = {obj: data_of(obj).order for own in every for obj in own.objects if obj in part_of}
        repeated = {order for order, count in Counter(orders.values()).items() if count > 1} - {0}
        #: The collections that may have a copied part in them, at any depth.
        self._suspects: set[Collection] = set()
        for own in reversed(every) if repeated else ():
            if any(orders.get(obj) in repeated for obj in own.objects) or any(
                inner.collection in self._suspects for inner in own.groups
            ):
                self._suspects.add(own.collection)

    def of(self, group: Group) -> list[Group]:
        """The copies that a group holds, oldest first. Most hold one."""
        data = data_of(group.collection)
        if group.collection not in self._suspects or data.class_name not in MODELS | ACCESSORIES:
            return [group]
        parts = [obj for own in group.walk() for obj in own.objects if obj in self._part_of]
        twins: dict[Hashable, list[Object]] = {}
        for obj in sorted(parts, key=self._part_of.__getitem__):
            twins.setdefault(identity(obj), []).append(obj)
        leaders = {obj: copy for copy, obj in enumerate(self._leaders(group, twins))}
        if len(leaders) < 2:
            return [group]
        clusters = list(_clusters(parts))
        # Copies that have been joined to each other are one larger thing, unless each is a body.
        is_joined = any(sum(obj in leaders for obj in cluster) > 1 for cluster in clusters)
        if is_joined and _name(next(iter(leaders))) != ROOT_PART:
            return [group]
        return _divided(group, _assigned(twins.values(), clusters, leaders), len(leaders))

    def _leaders(self, group: Group, twins: dict[Hashable, list[Object]]) -> list[Object]:
        """One part of each copy. Copying some of a Model's parts only adds to that Model."""
        data = data_of(group.collection)
        is_gear = data.class_name in TOOLS | ACCESSORIES
        named = (obj for obj in group.objects if obj in self._part_of)
        key = next((obj for obj in named if _name(obj) == (HANDLE if is_gear else ROOT_PART)), None)
        key = key or data.primary_part
        if len(twins) < 2 and not (is_gear or (key and data.source >= 0)):
            return []
        if key is None or identity(key) not in twins:
            return min(twins.values(), key=len, default=[])
        copied = sum(len(own) > 1 for own in twins.values())
        return twins[identity(key)] if 2 * copied > len(twins) else []


def _name(obj: Object) -> str:
    return data_of(obj).roblox_name or names.roblox_name(obj.name)


def _assigned(
    twins: Iterable[list[Object]], clusters: list[list[Object]], leaders: dict[Object, int]
) -> dict[Object, int]:
    """Each part's copy: that of the leader it is joined to, or else by its age among its twins."""
    by_age = {obj: at * len(leaders) // len(own) for own in twins for at, obj in enumerate(own)}
    copy_of = dict(by_age)
    for cluster in clusters:
        copies = [leaders[obj] for obj in cluster if obj in leaders]
        if len(copies) < 2:
            usual = Counter(copies or map(by_age.__getitem__, cluster)).most_common(1)[0][0]
            copy_of |= dict.fromkeys(cluster, usual)
    return copy_of


def _clusters(parts: list[Object]) -> Iterator[list[Object]]:
    """The parts that joints, links or parenting tie together."""
    ties: dict[Any, list[Any]] = {obj: [] for obj in parts}
    for obj in parts:
        for other in (obj.parent, *(record.part0 for record in data_of(obj).joints)):
            if other in ties:
                ties[obj].append(other)
                ties[other].append(obj)
    while ties:
        first, pending = ties.popitem()
        cluster = [first]
        while pending:
            if (obj := pending.pop()) in ties:
                cluster.append(obj)
                pending += ties.pop(obj)
        yield cluster


def _divided(group: Group, copy_of: dict[Object, int], count: int) -> list[Group]:
    """A group for each copy. What holds no part at all is in every one."""
    shares: dict[Group, dict[int, Group]] = {}
    for own in reversed(list(group.walk())):
        found = shares[own] = {}
        copies = {copy_of[obj] for obj in own.objects if obj in copy_of}
        for copy in copies.union(*(shares[inner] for inner in own.groups)):
            found[copy] = Group(own.collection)
        for obj in own.objects if found else ():
            found[copy_of[obj] if obj in copy_of else next(iter(found))].objects.append(obj)
        for inner in own.groups:
            for copy in shares[inner] or found:
                found[copy].groups.append(shares[inner].get(copy, inner))
    return [shares[group][copy] for copy in range(count)]
