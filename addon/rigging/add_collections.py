"""The collections of a model that is added to the scene."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import ID, Collection, Object, Scene

from ...core.cframe import IDENTITY
from ...core.model.classes import PARTS
from ...core.model.instances import PLACE, Model
from ..data import names, packed_files
from ..data.stored import FORMAT_VERSION, collection_data, part_data
from ..data.transaction import Transaction


def gather(
    changes: Transaction,
    scene: Scene,
    model: Model,
    objects: list[Object],
    name: str,
    source: packed_files.Source | None,
) -> Collection:
    """Make a collection for each container that holds parts and is not a part itself.

    ``source`` is the file that the model came from, if any. Parts and collections are tied to it.
    """
    for obj, part in zip(objects, model.parts, strict=True):
        part_data(obj).first_size = part.size
    blocks: dict[Any, ID] = {
        part.source: obj for part, obj in zip(model.parts, objects, strict=True)
    }
    holders = {part.container for part in model.parts}
    needed = sorted({index for holder in holders for index in model.ancestors(holder)})
    shown = [index for index in needed if model.containers[index].class_name not in PARTS]
    labels = [name if (c := model.containers[i]).class_name == PLACE else c.name for i in shown]
    labels = names.unique(labels, bpy.data.collections.keys())
    made: dict[int | None, Any] = {}
    for label, index in sorted(zip(labels, shown, strict=True), key=lambda pair: pair[0].lower()):
        made[index] = changes.made(bpy.data.collections.new(label))

    tops = [index for index in needed if model.containers[index].parent is None]
    is_wrapped = len(tops) == 1 and tops[0] in made and None not in holders
    if is_wrapped and not (source and model.containers[tops[0]].class_name != PLACE):
        top = made[tops[0]]
    else:
        top = made[None] = changes.made(bpy.data.collections.new(name))
    for index in needed:
        container = model.containers[index]
        collection = made.setdefault(index, made.get(container.parent))
        if container.class_name in PARTS:
            continue
        if collection != top:
            made[container.parent].children.link(collection)
        data = collection_data(collection)
        data.class_name = container.class_name
        if container.source is not None:
            blocks[container.source] = collection
        if names.stem(collection.name) != container.name:
            data.roblox_name = container.name
        if container.primary_part is not None:
            data.primary_part = objects[container.primary_part]
        if container.rig:
            data.rig, data.hip_height = container.rig, container.hip_height
        if container.grip != IDENTITY or container.scale != 1:
            data.grip, data.scale = container.grip, container.scale
    for obj, part in zip(objects, model.parts, strict=True):
        made[part.container].objects.link(obj)
    collection_data(top).version = FORMAT_VERSION
    if source:
        packed_files.pack(changes, scene, top, source, model, blocks)
    scene.collection.children.link(top)
    return top  # type: ignore[no-any-return]
