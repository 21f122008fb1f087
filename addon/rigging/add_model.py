"""From a `Model` to new objects: for imported files, stock rigs and samples alike."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from bpy.types import Collection, Object, Scene

from ...core.assemblies import pose
from ...core.assemblies.solver import solve
from ...core.assemblies.worlds import STORAGE, container_worlds, joint_world
from ...core.cframe import CFrame
from ...core.errors import RootPartError
from ...core.model.classes import PARTS
from ...core.model.instances import Joint, Link, Model, Part
from ...core.model.legal import made_legal
from ..data import matrix_math, names, part_values, progress, roblox_axes, uids
from ..data.fields import set_quietly
from ..data.object_records import PartData
from ..data.packed_files import Source
from ..data.roblox_axes import Units
from ..data.stored import FORMAT_VERSION, part_data, scene_data
from ..data.transaction import Transaction, transaction
from ..meshes import landmarks
from ..meshes.stock_meshes import Stock, note_drawn
from ..read.reading import read
from ..read.scope import Scope
from ..sync import write_records
from ..sync.refusals import MAX_DEPTH, Refusal
from ..sync.store_parts import reserve_orders
from ..sync.synchronise import sync_reading
from .add_collections import gather


class Built(NamedTuple):
    collection: Collection
    #: The object of each part.
    objects: list[Object]
    refusals: list[Refusal]


def build(
    scene: Scene,
    model: Model,
    name: str,
    *,
    source: Source | None = None,
) -> Built:
    """Add ``model`` to the scene, synced. ``source`` is the file that it came from, if any."""
    with transaction() as changes:
        forest = solve(made_legal(model), as_saved=scene_data(scene).as_saved)
        model = forest.model
        _check_chains(model)
        count = len(model.parts) + len(model.joints) + len(model.links)
        first_order = reserve_orders(changes, scene, count)

        meshes = Stock(changes).meshes_for(model.parts)
        objects = names.new_objects([part.name for part in model.parts], meshes)
        changes.made_all(objects)
        progress.report(0.3)
        _place(objects, model, pose.posed(forest), Units.of(scene))
        for order, (obj, part) in enumerate(zip(objects, model.parts, strict=True), first_order):
            _describe(obj, part, order)
        progress.report(0.6)
        jointed = _join(model, objects, first_order + len(objects))
        top = gather(changes, scene, model, objects, name, source)
        if any(part.uid for part in model.parts):  # The file may have been imported before.
            uids.give_all(changes)
        progress.report(0.8)
        outcome = sync_reading(changes, read(scene, Scope(jointed), lean=True), None)
    return Built(top, objects, list(dict.fromkeys(outcome.refusals.values())))


def add_part(changes: Transaction, scene: Scene, part: Part, collection: Collection) -> Object:
    """Add one part, with no joints."""
    (obj,) = names.new_objects([part.name], [Stock(changes).mesh_for(part)])
    changes.link(changes.made(obj), collection)
    _place([obj], Model([part]), [part.cframe], Units.of(scene))
    _describe(obj, part, reserve_orders(changes, scene, 1))
    return obj


def _check_chains(model: Model) -> None:
    """Blender follows each record's Part0 by recursion, and crashes if that goes too deep."""
    if len(model.joints) + len(model.links) <= MAX_DEPTH:
        return
    named: dict[int, list[int]] = {}
    for part0, part1 in (joint.ends for joint in model.connections):
        named.setdefault(part1, []).append(part0)
    seen = set()
    levels = [iter(range(len(model.parts)))]
    while levels:
        part = next((part for part in levels[-1] if part not in seen), None)
        if part is None:
            levels.pop()
            continue
        seen.add(part)
        levels.append(iter(named.get(part, ())))
        if len(levels) > MAX_DEPTH * 3 // 2:
            raise RootPartError(
                f"its joints form a chain of over {MAX_DEPTH * 3 // 2:,} parts, "
                "which Blender cannot hold; `rootpart tree` can still read it"
            )


def _place(objects: list[Object], model: Model, cframes: list[CFrame], units: Units) -> None:
    matrices = units.matrices(cframes)
    rotations = matrix_math.eulers(matrix_math.rotations(matrices)).tolist()
    sizes = np.array([part.size for part in model.parts]).reshape(-1, 3)
    locations, scales = matrices[:, :3, 3].tolist(), units.dimensions(sizes).tolist()
    # Each mesh stands for the unit box.
    spaces = matrix_math.scaling(1 / abs(roblox_axes.swap(sizes)))[:, :3].reshape(-1, 12).tolist()
    for obj, location, rotation, scale, size, space in zip(
        objects, locations, rotations, scales, sizes.tolist(), spaces, strict=True
    ):
        obj.location, obj.scale = location, scale
        if any(rotation):
            obj.rotation_euler = rotation
        data = part_data(obj)
        data.known_size = size
        set_quietly(data, PartData.offset_space, space)
        set_quietly(data, PartData.landmarks, landmarks.of(obj))


def _describe(obj: Object, part: Part, order: int) -> None:
    """Store a part's properties. No update callback runs."""
    data = part_data(obj)
    data.version, data.order, data.class_name = FORMAT_VERSION, order, part.class_name
    set_quietly(data, PartData.uid, part.uid or uids.new())
    note_drawn(data, part)
    label = obj.name
    if names.roblox_name(label) != part.name or not names.is_part_name(label):
        set_quietly(data, PartData.roblox_name, part.name)
    if part.anchored:
        data.anchoring = "ON"
    part_values.store(data, part)
    if not PARTS[part.class_name] and part.shape != "Block":
        data.shape = part.shape
    if part.density is not None:
        data.has_density, data.density = True, part.density
    if solid := part.solid:
        data.solid = (*solid.size, solid.volume, *solid.center, *solid.inertia, solid.estimated)
    if part.transparency >= 1:
        obj.display_type = "WIRE"


def _join(model: Model, objects: list[Object], first_order: int) -> list[Object]:
    """Store joints, links and attachments. Returns the objects that have a joint, in order."""
    worlds = container_worlds(model)
    jointed = set()
    items: tuple[Joint | Link, ...] = (*model.joints, *model.links)
    for order, joint in enumerate(items, first_order):
        # One with a nil end has no object to live on. It stays in the packed file.
        if joint.part0 is None or joint.part1 is None:
            continue
        record = part_data(objects[joint.part1]).joints.add()
        write_records.fill(record, joint, objects[joint.part0])
        record.order = order
        if joint.source is not None:
            record.source = joint.source
        if isinstance(joint, Joint):
            jointed |= {joint.part0, joint.part1}
            if joint_world(model, worlds, joint) == STORAGE:
                record.in_storage = worlds[model.parts[joint.part1].container] != STORAGE

    slots: list[int] = []
    for attachment in model.attachments:
        data = part_data(objects[attachment.part])
        slots.append(len(data.attachments))
        write_records.add_attachment(
            data, attachment, None if attachment.parent is None else slots[attachment.parent]
        )
    return [objects[part] for part in sorted(jointed)]
