"""The objects that other objects are made from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from bpy.types import Collection, Object

_HOLDERS = ("OBJECT", "COLLECTION")


def of(objects: Iterable[Any]) -> tuple[set[Object], set[Object]]:
    """The tools, such as modifiers' operands and bone shapes, and the sources.

    A source is repeated by an instancer, or gives a curve its bevel or taper.
    """
    tools: set[Any] = set()
    sources: set[Any] = set()
    repeaters, trees = [], []
    for obj in objects:
        if obj.pose:
            tools.update(bone.custom_shape for bone in obj.pose.bones)
        if obj.type in ("CURVE", "FONT"):
            sources.update((obj.data.bevel_object, obj.data.taper_object))
        if obj.instance_type == "COLLECTION":
            sources.add(obj.instance_collection)
        elif obj.instance_type != "NONE":
            repeaters.append(obj)
        for modifier in obj.modifiers or ():
            if modifier.type == "BOOLEAN" and modifier.operand_type == "COLLECTION":
                tools.add(modifier.collection)
            elif modifier.type in ("BOOLEAN", "MESH_DEFORM"):
                tools.add(modifier.object)
            elif modifier.type == "ARRAY":
                tools.update((modifier.start_cap, modifier.end_cap))
            elif modifier.type == "PARTICLE_SYSTEM":
                sources.add(_emitted(modifier.particle_system.settings))
            elif modifier.type == "NODES" and modifier.node_group:
                sources.update(_inputs(modifier))
                trees.append(modifier.node_group)
    sources.update(child for obj in repeaters for child in obj.children_recursive)
    sources.update(_named_in(trees))
    return _objects(tools), _objects(sources)


def _objects(blocks: set[Any]) -> set[Object]:
    objects = {block for block in blocks if isinstance(block, Object)}
    return objects.union(*(block.all_objects for block in blocks if isinstance(block, Collection)))


def _emitted(settings: Any) -> Any:
    kinds = {"OBJECT": settings.instance_object, "COLLECTION": settings.instance_collection}
    return kinds.get(settings.render_type)


def _inputs(modifier: Any) -> Iterator[Any]:
    """The objects and collections that are given to a Geometry Nodes modifier."""
    for item in modifier.node_group.interface.items_tree:
        if getattr(item, "socket_type", "") not in ("NodeSocketObject", "NodeSocketCollection"):
            continue
        if hasattr(modifier, "properties"):
            yield getattr(getattr(modifier.properties.inputs, item.identifier, None), "value", None)
        else:
            yield modifier.get(item.identifier)  # Older Blenders keep them as custom properties.


def _named_in(trees: list[Any]) -> Iterator[Any]:
    """The objects and collections that are set on the nodes of these trees, or of their groups."""
    seen = set()
    for tree in trees:  # The list grows as groups are met.
        if tree is None or tree in seen:
            continue
        seen.add(tree)
        for node in tree.nodes:
            trees.append(getattr(node, "node_tree", None))
            yield from (getattr(node, name.lower(), None) for name in _HOLDERS)
            yield from (socket.default_value for socket in node.inputs if socket.type in _HOLDERS)
