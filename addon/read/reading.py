"""A scene as a `Model`, with the way back from each part and joint to its object."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Collection, Object, Scene

from ...core.assemblies.forest import Forest
from ...core.assemblies.solver import solve
from ...core.errors import RootPartError
from ...core.gc_pause import gc_paused
from ...core.model.combine import combined, transformed
from ...core.model.instances import PLACE, Container, Link, Model
from ...core.rigging.edits import FollowUp, apply
from ...core.rigging.joining import follow
from ...core.rigging.rig_index import RigIndex
from ..data import matrix_math
from ..data.matrix_math import Array
from ..data.object_records import JointRecord
from ..data.roblox_axes import Units
from ..data.stored import part_data, scene_data
from ..meshes import bounds
from ..objects.hierarchy import Hierarchy
from . import (
    attachments,
    bone_joints,
    containers,
    joint_records,
    native_joints,
    parts,
    scaled_offsets,
)
from .joint_source import JointSource
from .part_index import PartIndex
from .scope import WHOLE_SCENE, Scope


@dataclass(eq=False)
class Reading:
    """It holds Blender's objects, so it is good only until the next undo or deletion.

    The scene's own parts, joints and containers come first in the model. Those of collection
    instances follow, and have no entry in `part_index`, `joint_sources` or `collections`.
    """

    model: Model
    part_index: PartIndex
    #: These three lists match the model's joints, containers and attachments.
    joint_sources: list[JointSource]
    collections: list[Collection]
    attachment_holders: list[attachments.Holder]
    #: Records, by part and slot, that no longer stand for a joint.
    stale: list[tuple[int, int]]
    #: What hand edits to joints mean for RigAttachments and Grips. The model has them already.
    follow_ups: list[FollowUp]
    #: Each collection instance: its object, what it shows, and where that is put.
    instances: list[tuple[Object, Reading, Array]]
    #: The attachments may have been left out.
    is_lean: bool

    @property
    def scene(self) -> Scene:
        return self.part_index.hierarchy.scene

    @cached_property
    def forest(self) -> Forest:
        return solve(self.model, as_saved=scene_data(self.scene).as_saved)

    @cached_property
    def objects(self) -> list[Object]:
        """The object to select for each part. For a part of an instance, the instance."""
        shown = [obj for obj, inner, _ in self.instances for _ in inner.model.parts]
        return self.part_index.objects + shown

    def part_of(self, obj: Object | None) -> int:
        """The part that an object is. Raises `RootPartError` if it is none."""
        part = self.part_index.part_of.get(obj)
        if part is None:
            raise RootPartError(f"{obj.name} is not a part" if obj else "No part is chosen")
        return part

    def record(self, joint: int) -> JointRecord | None:
        """The stored record of a joint, if it has one."""
        if joint >= len(self.joint_sources) or self.joint_sources[joint].origin != "RECORD":
            return None
        source = self.joint_sources[joint]
        return part_data(self.part_index.objects[source.holder]).joints[source.slot]

    def record_of(self, joint: int) -> JointRecord:
        """`record`, for a joint that is known to have one."""
        if (record := self.record(joint)) is None:
            raise ValueError(f"{self.model.joints[joint].label} has no record")
        return record


@gc_paused()
def read(
    scene: Scene, scope: Scope = WHOLE_SCENE, *, at_rest: bool = False, lean: bool = False
) -> Reading:
    """Read a scene, or as much of it as ``scope`` says.

    A reading ``at_rest`` is what exports, so each active joint in it holds as its parts stand.
    A ``lean`` reading leaves out the attachments, unless a hand edit is going to move some.
    """
    hierarchy = Hierarchy(scene, scope.objects_in(scene), at_rest=at_rest)
    return _read(hierarchy, scope.tops_in(scene), {}, lean, scope.aids)


def _read(
    hierarchy: Hierarchy,
    tops: Sequence[Collection],
    instanced: dict[Any, Reading | None],
    lean: bool = False,
    aids: Set[Object] = frozenset(),
) -> Reading:
    units = Units.of(hierarchy.scene)
    nodes, orders = parts.find(hierarchy, aids)
    part_of = {hierarchy.objects[node]: part for part, node in enumerate(nodes)}
    holders = containers.read(tops, part_of)
    boxes = bounds.boxes(hierarchy, nodes)
    placed = parts.placed(hierarchy, nodes, boxes.frames)
    sizes = parts.sizes(hierarchy, nodes, boxes, units)
    scene_parts = parts.read(hierarchy, nodes, placed, sizes, holders.of_object, units)
    stored = [hierarchy.data[node] for node in nodes]
    containers.rescale(holders, scene_parts, stored)
    part_index = PartIndex(
        hierarchy,
        units,
        nodes,
        orders,
        scene_parts,
        boxes,
        scaled_offsets.measured(boxes, units),
        part_of,
    )
    if part_index.growths:
        scaled_offsets.held_by_links(
            part_index.growths, scene_parts, joint_records.linked_pairs(part_index)
        )
    holders.containers[:] = scaled_offsets.containers(
        part_index.growths, scene_parts, stored, holders.containers
    )

    storage = len(holders.containers)
    joint_sources, links, stale = joint_records.read(part_index, storage)
    if any(source.joint.container == storage for source in joint_sources):
        holders.containers.append(Container("game", PLACE))
    for native in _native(part_index, joint_sources):
        if isinstance(native, Link):
            links.append(native)
        else:
            joint_sources.append(native)
    joint_sources.sort(key=JointSource.sort_key)
    if hierarchy.at_rest:
        joint_sources = joint_records.as_standing(part_index, joint_sources, holders.containers)

    reframed = [source.joint for source in joint_sources if source.is_reframed]
    points, point_holders = attachments.read(part_index) if reframed or not lean else ([], [])
    model = Model(
        scene_parts, [source.joint for source in joint_sources], holders.containers, links, points
    )
    rig_index = RigIndex(model)
    follow_ups = [edit for joint in reframed for edit in follow(rig_index, joint)]
    if follow_ups:
        model = apply(model, follow_ups)
    instances = _instances(hierarchy, instanced)
    if instances:
        model = combined([model, *(_shown(units, *instance) for instance in instances)])
    return Reading(
        model,
        part_index,
        joint_sources,
        holders.collections,
        point_holders,
        stale,
        follow_ups,
        instances,
        lean,
    )


def _native(part_index: PartIndex, stored: list[JointSource]) -> list[JointSource | Link]:
    """What Blender's own parents, constraints and bones add to the ``stored`` joints."""
    riders: dict[int, int] = {}
    for source in stored:
        if source.pivot is not None:
            for part in (source.joint.part0, source.joint.part1):
                if (
                    part is not None
                    and part_index.hierarchy.parents[part_index.nodes[part]] == source.pivot
                ):
                    riders.setdefault(source.pivot, part)
    on_bones = list(bone_joints.read(part_index, riders))
    return [
        *native_joints.parenting(part_index, riders, {source.holder for source in on_bones}),
        *native_joints.constraints(part_index),
        *native_joints.rigid_bodies(part_index),
        *on_bones,
    ]


def _instances(
    hierarchy: Hierarchy, instanced: dict[Any, Reading | None]
) -> list[tuple[Object, Reading, Array]]:
    """``instanced`` has a reading for each collection, at each scale that it is shown in."""
    instances = []
    for node, obj in enumerate(hierarchy.objects[: hierarchy.member_count]):
        collection = obj.instance_collection
        if (
            collection is None
            or obj.instance_type != "COLLECTION"
            or not hierarchy.data[node].is_part
        ):
            continue
        if collection in instanced:  # It shows itself.
            continue
        world = hierarchy.world[node] @ matrix_math.rigid(
            np.eye(3), -np.array(collection.instance_offset)
        )
        place = matrix_math.rigid(matrix_math.rotations(world[None])[0], world[:3, 3])
        scale = matrix_math.rigid((place[:3, :3].T @ world[:3, :3]).round(6) + 0.0)
        if (key := (collection, scale.tobytes())) not in instanced:
            members: Any = collection.all_objects.values()
            instanced[collection] = None
            inner = Hierarchy(hierarchy.scene, members, at_rest=hierarchy.at_rest, outer=scale)
            instanced[key] = _read(inner, [collection], instanced)
            del instanced[collection]
        if shown := instanced[key]:
            instances.append((obj, shown, place))
    return instances


def _shown(units: Units, obj: Object, inner: Reading, place: Array) -> Model:
    return transformed(inner.model, units.cframe(place), label_prefix=f"{obj.name}.")
