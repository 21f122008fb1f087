"""Scene work that needs new objects or collections: proxies and equipped tools."""

from __future__ import annotations

from dataclasses import replace

import bpy
from bpy.types import Collection, Object

from ...core.assemblies.solver import solve
from ...core.model.instances import Model, Part
from ...core.rigging import equipping, joining
from ...core.rigging.edits import (
    AddJoint,
    Edit,
    PartEdit,
    RenamePart,
    SetAnchored,
    SetMassless,
    apply,
)
from ...core.rigging.rig_index import HANDLE, RigIndex
from ...core.rigging.rooting import make_root
from ..data.object_records import PartData
from ..data.stored import collection_data, part_data
from ..data.transaction import Transaction, transaction
from ..read.reading import Reading
from ..sync import store_growth
from . import apply_edits
from .add_model import add_part


def add_proxy(reading: Reading, part: int) -> Object:
    """Weld a mesh, made massless, to a plain box that stands in for it."""
    scene, obj, mesh = reading.scene, reading.objects[part], reading.model.parts[part]
    box = Part(f"{mesh.name}Proxy", mesh.size, mesh.cframe, mesh.anchored, transparency=1.0)
    box = box._replace(
        material=part_data(obj).material, root_priority=mesh.root_priority, container=mesh.container
    )
    model, new = replace(reading.model, parts=[*reading.model.parts, box]), len(reading.model.parts)
    weld = joining.new_joint(model, "WeldConstraint", new, part)
    edits: list[Edit] = [SetMassless(part, True)]
    if mesh.anchored:
        edits.append(SetAnchored(part, False))
    # The proxy of a limb must not take the root from the body.
    if reading.forest.parent[part] is None:
        edits += rooted(model, [AddJoint(weld), *edits], new)

    with transaction() as changes:
        store_growth.settle(changes, reading)
        proxy = add_part(changes, scene, apply(model, edits).parts[new], obj.users_collection[0])
        apply_edits.add_joints(changes, scene, [*reading.objects, proxy], [weld])
        left = [edit for edit in edits if not (isinstance(edit, PartEdit) and edit.part == new)]
        apply_edits.apply(reading, left, [obj])
        changes.store(part_data(obj), PartData.can_collide, False)
        return proxy


def equip(reading: Reading, character: Object, item: Object, class_name: str) -> None:
    """Put a tool in a character's hand. Loose parts are first made a Tool, with a Handle."""
    part, forest = reading.part_of(item), reading.forest
    is_loose = reading.model.parts[part].container not in RigIndex(reading.model).gear_of
    edits: list[Edit] = []
    if is_loose and equipping.named_in(forest, part, HANDLE) is None:
        edits.append(RenamePart(part, HANDLE))
    named = forest.over(apply(reading.model, edits))
    edits += equipping.equipped(named, reading.part_of(character), part, class_name)
    with transaction() as changes:
        if is_loose:
            members = [reading.objects[member] for member in forest.members[forest.root[part]]]
            group(changes, reading, members, item.name, "Tool", reuse=False)
        apply_edits.apply(reading, edits)


def rooted(model: Model, edits: list[Edit], part: int) -> list[Edit]:
    """What more it takes, after ``edits``, for ``part`` to be the root, short of unanchoring."""
    forest = solve(apply(model, edits))
    return [] if forest.assembly_of(part).anchored else list(make_root(forest, part).edits)


def group(
    changes: Transaction,
    reading: Reading,
    objects: list[Object],
    name: str,
    class_name: str,
    *,
    reuse: bool = True,
) -> Collection:
    """A collection of this class that holds ``objects``: the one they share, or a new one."""
    part_index = reading.part_index
    holders = {part_index.parts[part_index.part_of[obj]].container for obj in objects}
    holder = holders.pop() if len(holders) == 1 else None
    if reuse and holder is not None and reading.model.containers[holder].class_name == class_name:
        return reading.collections[holder]
    collection = changes.made(bpy.data.collections.new(name))
    collection_data(collection).class_name = class_name
    outer = part_index.hierarchy.scene.collection if holder is None else reading.collections[holder]
    outer.children.link(collection)
    for obj in objects:
        changes.unlink(obj)
        changes.link(obj, collection)
    return collection
