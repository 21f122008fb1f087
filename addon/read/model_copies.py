"""Telling apart the copies of a Model that Shift-D has left in one collection.

Blender copies objects, not the collection that they are in. Two HumanoidRootParts in it stand for
two characters, so it reads as two containers, and so does each collection inside it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from bpy.types import Collection, Object

from ...core.model.classes import ACCESSORIES, MODELS
from ...core.model.rig_names import ROOT_PART
from ...core.rigging.twins import are_joined, assigned, clusters, is_enough, key_name
from ..data import names
from ..data.stored import collection_data, document_in, part_data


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
    data = part_data(obj)
    return (_name(obj), data.order, document_in(data)) if data.order else obj


class Copies:
    def __init__(self, groups: Sequence[Group], part_of: dict[Object, int]) -> None:
        self._part_of = part_of
        every = [inner for group in groups for inner in group.walk()]
        orders = {
            obj: part_data(obj).order for group in every for obj in group.objects if obj in part_of
        }
        repeated = {order for order, count in Counter(orders.values()).items() if count > 1} - {0}
        #: The collections that may have a copied part in them, at any depth.
        self._suspects: set[Collection] = set()
        for group in reversed(every) if repeated else ():
            if any(orders.get(obj) in repeated for obj in group.objects) or any(
                inner.collection in self._suspects for inner in group.groups
            ):
                self._suspects.add(group.collection)

    def of(self, group: Group) -> list[Group]:
        """The copies that a group holds, oldest first. Most hold one."""
        data = collection_data(group.collection)
        if group.collection not in self._suspects or data.class_name not in MODELS | ACCESSORIES:
            return [group]
        parts = [obj for inner in group.walk() for obj in inner.objects if obj in self._part_of]
        twins: dict[Hashable, list[Object]] = {}
        for obj in sorted(parts, key=self._part_of.__getitem__):
            twins.setdefault(identity(obj), []).append(obj)
        leaders = {obj: copy for copy, obj in enumerate(self._leaders(group, twins))}
        if len(leaders) < 2:
            return [group]
        records = ((obj, record) for obj in parts for record in part_data(obj).joints)
        ends = ((obj, record.part0) for obj, record in records if record.part0)
        parents = [(obj, obj.parent) for obj in parts if obj.parent]
        tied = list(clusters(parts, [*ends, *parents]))
        # Copies that have been joined to each other are one larger thing, unless each is a body.
        is_body = _name(next(iter(leaders))) == ROOT_PART and _is_mostly_copied(twins)
        if are_joined(tied, leaders) and not is_body:
            return [group]
        return _divided(group, assigned(twins.values(), tied, leaders), len(leaders))

    def _leaders(self, group: Group, twins: dict[Hashable, list[Object]]) -> list[Object]:
        """One part of each copy. Copying a few parts, but not the key one, only adds to a Model."""
        data = collection_data(group.collection)
        named = (obj for obj in group.objects if obj in self._part_of)
        key = next((obj for obj in named if _name(obj) == key_name(data.class_name)), None)
        key = key or data.primary_part
        if not (is_enough(data.class_name, len(twins)) or (key and data.source >= 0)):
            return []
        if key is None or identity(key) not in twins:
            return min(twins.values(), key=len, default=[])
        keys, copied = twins[identity(key)], sum(len(copies) > 1 for copies in twins.values())
        # A PrimaryPart further in may have been copied with only the Model that it is in.
        is_telling = keys[-1] in group.objects and is_enough(data.class_name, copied)
        return keys if is_telling or _is_mostly_copied(twins) else []


def _is_mostly_copied(twins: dict[Hashable, list[Object]]) -> bool:
    return 2 * sum(len(copies) > 1 for copies in twins.values()) > len(twins)


def _name(obj: Object) -> str:
    return part_data(obj).roblox_name or names.roblox_name(obj.name)


def _divided(group: Group, copy_of: dict[Object, int], count: int) -> list[Group]:
    """A group for each copy. What holds no part at all is in every one."""
    shares: dict[Group, dict[int, Group]] = {}
    for whole in reversed(list(group.walk())):
        share = shares[whole] = {}
        copies = {copy_of[obj] for obj in whole.objects if obj in copy_of}
        for copy in copies.union(*(shares[inner] for inner in whole.groups)):
            share[copy] = Group(whole.collection)
        for obj in whole.objects if share else ():
            share[copy_of[obj] if obj in copy_of else next(iter(share))].objects.append(obj)
        for inner in whole.groups:
            for copy in shares[inner] or share:
                share[copy].groups.append(shares[inner].get(copy, inner))
    return [shares[group][copy] for copy in range(count)]
