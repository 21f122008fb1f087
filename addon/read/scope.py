"""What an export covers: the scene, a collection, or the models of the selection."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from bpy.types import Collection, Object, Scene

from ...core.model.classes import ACCESSORIES, MODELS
from ..actions import bone_drivers
from ..data import names
from ..data.nested_collections import collections_in
from ..data.stored import document_in, object_data, part_data
from .reading import Reading, read


class Scope(NamedTuple):
    tops: list[Collection]
    #: None for everything in the scene.
    objects: set[Object] | None = None

    @classmethod
    def of_collection(cls, collection: Collection) -> Scope:
        return cls([collection], set(collection.all_objects))

    @classmethod
    def of_selection(cls, scene: Scene, selected: Iterable[Object]) -> Scope:
        """The Model, Tool or Accessory of each selected part, or else its assembly."""
        reading, objects = read(scene), set(selected)
        model, forest, parts = reading.model, reading.forest, reading.part_index.objects
        wholes, roots = set(), set()
        for part in _meant(reading, objects):
            holders = model.ancestors(model.parts[part].container)
            whole = next(
                (at for at in holders if model.containers[at].class_name in MODELS | ACCESSORIES),
                None,
            )
            if whole is None:
                roots.add(forest.root[part])
            else:
                wholes.add(whole)
        inside: set[int | None] = set()
        tops = []
        for index, container in enumerate(model.containers):
            if index in wholes and container.parent not in inside:
                tops.append(reading.collections[index])
            if index in wholes or container.parent in inside:
                inside.add(index)
        # A collection can also hold copies of its Model, which were not picked.
        others = {obj for at, obj in enumerate(parts) if model.parts[at].container not in inside}
        objects.update(obj for top in tops for obj in top.all_objects if obj not in others)
        objects.update(reading.objects[part] for root in roots for part in forest.members[root])
        return cls(tops, objects)

    def read_at_rest(self, scene: Scene) -> Reading:
        picked = self.objects
        if picked is None:
            return read(scene, tops=self.tops, at_rest=True)
        aids = {obj for obj in scene.objects if obj not in picked and _is_aid(obj, picked)}
        members = [obj for obj in scene.objects if obj in picked or obj in aids]
        return read(scene, members, tops=self.tops, at_rest=True, aids=aids)

    def surroundings(self, reading: Reading) -> dict[int | None, set[int]]:
        """By file, the instances whose collections hold some of this scope from outside it."""
        found: dict[int | None, set[int]] = {}
        if self.objects is None:
            return found
        holding: set[Any] = set()
        inside, parts = set(reading.collections), set(reading.objects)
        for own in reversed(list(collections_in([reading.part_index.hierarchy.scene.collection]))):
            if not (parts.isdisjoint(own.objects) and holding.isdisjoint(own.children)):
                holding.add(own)
                if own not in inside:
                    found.setdefault(document_in(part_data(own)), set()).add(part_data(own).source)
        return found


def _meant(reading: Reading, selected: set[Object]) -> Iterator[int]:
    """The selected parts, and those that a selected pivot or armature moves."""
    for part, obj in enumerate(reading.part_index.objects):
        carrier: Any = obj.parent
        movers = [own for own in (obj.find_armature(), carrier) if own and own.type == "ARMATURE"]
        if carrier and object_data(carrier).role == "PIVOT":
            bone = bone_drivers.bone_of(carrier)
            movers += [carrier, bone.id_data] if bone else [carrier]
        if obj in selected or not selected.isdisjoint(movers):
            yield part


def _is_aid(obj: Object, picked: set[Object]) -> bool:
    """Attachments, cages and rigid body constraints count wherever they are kept."""
    if obj.instance_collection:
        return False
    if constraint := obj.rigid_body_constraint:
        return constraint.object1 in picked and constraint.object2 in picked
    return not names.is_part_name(obj.name)
