"""How much of a scene a reading covers.

Each way to choose a `Scope` says what its reading has in common with a reading of the whole scene.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Set
from typing import TYPE_CHECKING, Any, NamedTuple

from bpy.types import Collection, Object, Scene

from ...core.model.classes import ACCESSORIES, MODELS
from ..actions import bone_drivers
from ..data import names
from ..data.nested_collections import collections_in
from ..data.stored import any_role_data, document_in, import_data, object_data, part_data
from . import eligibility

if TYPE_CHECKING:
    from .reading import Reading


class Scope(NamedTuple):
    #: The objects to read, in the scene's order. None for all of them.
    objects: Sequence[Object] | None = None
    #: The outermost collections to read containers from. None for the scene's own.
    tops: Sequence[Collection] | None = None
    #: Those of `objects` that are there only for what they say of others, and are never parts.
    aids: Set[Object] = frozenset()

    @classmethod
    def of_collection(cls, scene: Scene, collection: Collection) -> Scope:
        """The parts in a collection, with the joints between them."""
        return _with_aids(scene, set(collection.all_objects), [collection])

    @classmethod
    def of_selection(cls, whole: Reading, selected: Iterable[Object]) -> Scope:
        """The Model, Tool or Accessory of each selected part, or else its assembly."""
        model, forest, objects = whole.model, whole.forest, set(selected)
        classes, picked, roots = MODELS | ACCESSORIES, set(), set()
        for part in _selected_parts(whole, objects):
            outwards = model.ancestors(model.parts[part].container)
            models = (index for index in outwards if model.containers[index].class_name in classes)
            if (nearest := next(models, None)) is None:
                roots.add(forest.root[part])
            else:
                picked.add(nearest)
        inside: set[int | None] = set()
        tops = []
        for index, container in enumerate(model.containers):
            if index in picked and container.parent not in inside:
                tops.append(whole.collections[index])
            if index in picked or container.parent in inside:
                inside.add(index)
        # A collection can also hold copies of its Model, which were not picked.
        parts = whole.part_index.part_of
        others = {obj for obj, part in parts.items() if model.parts[part].container not in inside}
        objects.update(obj for top in tops for obj in top.all_objects if obj not in others)
        objects.update(whole.objects[part] for root in roots for part in forest.members[root])
        return _with_aids(whole.scene, objects, tops)

    @classmethod
    def joined_to(cls, whole: Reading, part: int) -> Scope | None:
        """All that joints tie to a part, and the descendants of those: whole assemblies.

        None if that is much of the scene, or if anything but records might tie it to the rest.
        """
        most = len(whole.part_index.nodes) // 4
        parts = whole.forest.connected([part], most)
        joints = {joint for member in parts for joint in whole.forest.joints_at.get(member, ())}
        if len(parts) > most or any(whole.joint_sources[i].origin != "RECORD" for i in joints):
            return None
        every: list[Any] = whole.scene.objects.values()
        children: dict[Object | None, list[Object]] = {}
        for obj in every:
            children.setdefault(obj.parent, []).append(obj)
        pending = [whole.part_index.objects[member] for member in parts]
        wanted = set(pending)
        for obj in pending:
            below = [child for child in children.get(obj, ()) if child not in wanted]
            if (
                obj.constraints
                or obj.rigid_body
                or any(child.type in eligibility.TYPES for child in below)
            ):
                return None
            wanted.update(below)
            pending += below
        return cls([obj for obj in every if obj in wanted])

    @classmethod
    def of_motors(cls, scene: Scene, active: Object | None) -> Scope:
        """What animation needs: ``active``, every motor, and the parts on the way to its root.

        It leaves out the still, synced parts that hold no motor, so an assembly may lack members.
        """
        every: list[Any] = scene.objects.values()
        wanted: set[Any] = {active}
        for obj in every:
            data = any_role_data(obj)
            if obj.type != "MESH":
                if data.role != "SPACER":
                    wanted.add(obj)
                if data.owner:
                    wanted.add(data.owner)
                    wanted.update(record.part0 for record in part_data(data.owner).joints)
            elif (
                obj.animation_data
                or obj.constraints
                or obj.modifiers
                or obj.rigid_body
                or data.attachments
            ) or (
                (obj.parent or data.is_jointed) and not (data.is_synced and data.link == obj.parent)
            ):
                wanted.add(obj)
        pending = list(wanted - {None})
        for obj in pending:
            if obj.parent is not None and obj.parent not in wanted:
                wanted.add(obj.parent)
                pending.append(obj.parent)
        return cls([obj for obj in every if obj in wanted])

    def objects_in(self, scene: Scene) -> Sequence[Object]:
        every: Any = scene.objects.values() if self.objects is None else self.objects
        return every  # type: ignore[no-any-return]

    def tops_in(self, scene: Scene) -> Sequence[Collection]:
        return [scene.collection] if self.tops is None else self.tops

    def surroundings(self, reading: Reading) -> dict[int | None, set[int]]:
        """By file, the instances whose collections hold some of this scope from outside it."""
        instances: dict[int | None, set[int]] = {}
        if self.objects is None:
            return instances
        holding: set[Collection] = set()
        inside, parts = set(reading.collections), set(reading.objects)
        for collection in reversed(list(collections_in([reading.scene.collection]))):
            if parts.isdisjoint(collection.objects) and holding.isdisjoint(collection.children):
                continue
            holding.add(collection)
            if collection not in inside:
                data = import_data(collection)
                instances.setdefault(document_in(data), set()).add(data.source)
        return instances


WHOLE_SCENE = Scope()


def _selected_parts(reading: Reading, selected: set[Object]) -> Iterator[int]:
    """The selected parts, and those that a selected pivot or armature moves."""
    for part, obj in enumerate(reading.part_index.objects):
        parent: Any = obj.parent
        movers = [
            mover for mover in (obj.find_armature(), parent) if mover and mover.type == "ARMATURE"
        ]
        if parent and object_data(parent).role == "PIVOT":
            bone = bone_drivers.bone_of(parent)
            movers += [parent, bone.id_data] if bone else [parent]
        if obj in selected or not selected.isdisjoint(movers):
            yield part


def _with_aids(scene: Scene, picked: set[Object], tops: list[Collection]) -> Scope:
    aids = {obj for obj in scene.objects if obj not in picked and _is_aid(obj, picked)}
    return Scope([obj for obj in scene.objects if obj in picked or obj in aids], tops, aids)


def _is_aid(obj: Object, picked: set[Object]) -> bool:
    """Attachments, cages and rigid body constraints count wherever they are kept."""
    if obj.instance_collection:
        return False
    if constraint := obj.rigid_body_constraint:
        return constraint.object1 in picked and constraint.object2 in picked
    return not names.is_part_name(obj.name)
