"""The script that turns the MeshParts from Studio's importer into the rig that was previewed."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from ..classes import ACCESSORIES, TOOLS
from ..forest import Forest
from ..model import Model
from . import luau
from .rows import Row, counted_from_one, joint_row, part_row


def script(forest: Forest, meshes: Mapping[int, str], skinned: Collection[int] = ()) -> str:
    """``meshes`` has the name, in the mesh file, of each part that is in it."""
    model = forest.model
    parts = [
        part_row(part)
        | {
            "class": "MeshPart" if index in meshes else part.class_name,
            "key": f"part {model.path(part)}",
            "root": forest.root[index] + 1,
            "container": counted_from_one(part.container),
            "mesh": meshes.get(index),
            "needed": part.shape == "Mesh",
            "skinned": index in skinned,
        }
        for index, part in enumerate(model.parts)
    ]
    return luau.program(
        "rig",
        CONTAINERS=[_container_row(model, index) for index in range(len(model.containers))],
        PARTS=parts,
        ATTACHMENTS=[
            {"name": point.name, "part": point.part + 1, "cframe": point.cframe}
            for point in model.attachments
            if not point.is_bone
        ],
        JOINTS=[joint_row(joint) for joint in model.connections],
    )


def _container_row(model: Model, index: int) -> Row:
    container = model.containers[index]
    return {
        "name": container.name,
        "class": container.class_name,
        "key": f"container {index} {model.path(container)}",
        "parent": counted_from_one(container.parent),
        "primary": counted_from_one(container.primary_part),
        "grip": container.grip if container.class_name in TOOLS | ACCESSORIES else None,
        "rig": container.rig,
        "hipHeight": container.hip_height,
    }
