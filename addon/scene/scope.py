"""What an export covers: the scene, a collection, or the models of the selection."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from bpy.types import Collection, Object, Scene

from ...core.classes import ACCESSORIES, MODELS
from . import names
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
        model, forest = reading.model, reading.forest
        wholes, roots = set(), set()
        for part in (part for part, obj in enumerate(reading.layout.objects) if obj in objects):
            holders = model.ancestors(model.parts[part].container)
            whole = next(
                (at for at in holders if model.containers[at].class_name in MODELS | ACCESSORIES),
                None,
            )
            if whole is None:
                roots.add(forest.root[part])
            else:
                wholes.add(whole)
        tops = [
            reading.collections[whole]
            for whole in sorted(wholes)
            if wholes.isdisjoint(model.ancestors(model.containers[whole].parent))
        ]
        objects.update(reading.objects[part] for root in roots for part in forest.members[root])
        return cls(tops, objects.union(*(top.all_objects for top in tops)))

    def read_at_rest(self, scene: Scene) -> Reading:
        members = [
            obj
            for obj in scene.objects
            # Attachments and rigid body constraints count wherever they are kept.
            if self.objects is None
            or obj in self.objects
            or obj.rigid_body_constraint
            or not names.is_part_name(obj.name)
        ]
        return read(scene, members, tops=self.tops, at_rest=True)
