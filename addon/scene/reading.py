"""A scene as a `Model`, with the way back from each part and joint to its object."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Collection, Object, Scene

from ...core.assemblies.forest import Forest
from ...core.assemblies.solver import solve
from ...core.gc_pause import gc_paused
from ...core.model.combine import combined, transformed
from ...core.model.instances import PLACE, Container, Link, Model
from ...core.rigging.edits import Edit, apply
from ...core.rigging.joining import follow
from ...core.rigging.rig_index import RigIndex
from . import attachments, bones, bounds, containers, natives, offsets, parts, records, space
from .bindings import Binding
from .layout import Layout
from .space import Array, Space
from .stored import data_of
from .survey import Survey


@dataclass(eq=False)
class Reading:
    """It holds Blender's objects, so it is good only until the next undo or deletion.

    The scene's own parts, joints and containers come first in the model. Those of collection
    instances follow, and have no entry in `layout`, `bindings` or `collections`.
    """

    model: Model
    layout: Layout
    bindings: list[Binding]
    stale: list[tuple[int, int]]
    collections: list[Collection]
    attachment_holders: list[attachments.Holder]
    #: What hand edits to joints mean for RigAttachments and Grips. The model has them already.
    follow_ups: list[Edit]
    #: Each collection instance: its object, what it shows, and where that is put.
    instances: list[tuple[Object, Reading, Array]]

    @cached_property
    def forest(self) -> Forest:
        return solve(self.model, as_saved=data_of(self.layout.survey.scene).as_saved)

    @cached_property
    def objects(self) -> list[Object]:
        """The object to select for each part. For a part of an instance, the instance."""
        shown = [obj for obj, inner, _ in self.instances for _ in inner.model.parts]
        return self.layout.objects + shown

    def record(self, joint: int) -> Any:
        """The stored record of a joint, if it has one."""
        if joint >= len(self.bindings) or self.bindings[joint].origin != "RECORD":
            return None
        binding = self.bindings[joint]
        return data_of(self.layout.objects[binding.holder]).joints[binding.slot]


@gc_paused()
def read(
    scene: Scene,
    objects: Iterable[Object] | None = None,
    *,
    tops: Sequence[Collection] | None = None,
    at_rest: bool = False,
    lean: bool = False,
    aids: Set[Object] = frozenset(),
) -> Reading:
    """Read a whole scene, or only some objects and the containers in ``tops``.

    A reading ``at_rest`` is what exports, so each active joint in it holds as its parts stand.
    A ``lean`` reading leaves out the attachments, unless a hand edit is going to move some.
    ``aids`` are among the objects only for what they say of others, and are never parts.
    """
    members: Any = scene.objects.values() if objects is None else objects
    tops = [scene.collection] if tops is None else tops
    return _read(Survey(scene, members, at_rest=at_rest), tops, {}, lean, aids)


def _read(
    survey: Survey,
    tops: Sequence[Collection],
    instanced: dict[Any, Reading | None],
    lean: bool = False,
    aids: Set[Object] = frozenset(),
) -> Reading:
    units = Space.of(survey.scene)
    nodes, orders = parts.find(survey, aids)
    part_of = {survey.objects[node]: part for part, node in enumerate(nodes)}
    holders = containers.read(tops, part_of)
    boxes = bounds.boxes(survey, nodes)
    placed, sizes = (
        parts.placed(survey, nodes, boxes.frames),
        parts.sizes(survey, nodes, boxes, units),
    )
    found = parts.read(survey, nodes, placed, sizes, holders.of_object, units)
    stored = [survey.data[node] for node in nodes]
    containers.rescale(holders, found, stored)
    layout = Layout(
        survey, units, nodes, orders, found, boxes, offsets.measured(boxes, units), part_of
    )
    if layout.growths:
        offsets.held_by_links(layout.growths, found, records.linked_pairs(layout))
    holders.found[:] = offsets.containers(layout.growths, found, stored, holders.found)

    storage = len(holders.found)
    bindings, links, stale = records.read(layout, storage)
    if any(binding.joint.container == storage for binding in bindings):
        holders.found.append(Container("game", PLACE))
    for item in _native(layout, bindings):
        (links if isinstance(item, Link) else bindings).append(item)  # type: ignore[arg-type]
    bindings.sort(key=Binding.sort_key)
    if survey.at_rest:
        bindings = records.as_standing(layout, bindings, holders.found)

    reframed = [binding.joint for binding in bindings if binding.is_reframed]
    points, point_holders = attachments.read(layout) if reframed or not lean else ([], [])
    model = Model(found, [binding.joint for binding in bindings], holders.found, links, points)
    rig_index = RigIndex(model)
    follow_ups = [edit for joint in reframed for edit in follow(rig_index, joint)]
    if follow_ups:
        model = apply(model, follow_ups)
    instances = _instances(survey, instanced)
    if instances:
        model = combined([model, *(_shown(units, *instance) for instance in instances)])
    return Reading(
        model, layout, bindings, stale, holders.collections, point_holders, follow_ups, instances
    )


def _native(layout: Layout, stored: list[Binding]) -> list[Binding | Link]:
    riders: dict[int, int] = {}
    for binding in stored:
        if binding.pivot is not None:
            for part in (binding.joint.part0, binding.joint.part1):
                if part is not None and layout.survey.parents[layout.nodes[part]] == binding.pivot:
                    riders.setdefault(binding.pivot, part)
    on_bones = list(bones.read(layout, riders))
    return [
        *natives.parenting(layout, riders, {binding.holder for binding in on_bones}),
        *natives.constraints(layout),
        *natives.rigid_bodies(layout),
        *on_bones,
    ]


def _instances(
    survey: Survey, instanced: dict[Any, Reading | None]
) -> list[tuple[Object, Reading, Array]]:
    """``instanced`` has a reading for each collection, at each scale that it is shown in."""
    found = []
    for node, obj in enumerate(survey.objects[: survey.member_count]):
        collection = obj.instance_collection
        if collection is None or obj.instance_type != "COLLECTION" or not survey.data[node].is_part:
            continue
        if collection in instanced:  # It shows itself.
            continue
        world = survey.world[node] @ space.rigid(np.eye(3), -np.array(collection.instance_offset))
        place = space.rigid(space.rotations(world[None])[0], world[:3, 3])
        scale = space.rigid((place[:3, :3].T @ world[:3, :3]).round(6) + 0.0)
        if (key := (collection, scale.tobytes())) not in instanced:
            members: Any = collection.all_objects.values()
            instanced[collection] = None
            inner = Survey(survey.scene, members, at_rest=survey.at_rest, outer=scale)
            instanced[key] = _read(inner, [collection], instanced)
            del instanced[collection]
        if shown := instanced[key]:
            found.append((obj, shown, place))
    return found


def _shown(units: Space, obj: Object, inner: Reading, place: Array) -> Model:
    return transformed(inner.model, units.cframe(place), label_prefix=f"{obj.name}.")
