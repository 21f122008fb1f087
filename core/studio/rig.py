"""The scripts that turn the MeshParts from Studio's importer into the rig that was previewed.

Beside a Roblox file, one gives that file's blank MeshParts their meshes, and finds them by a key.
Beside a mesh file alone, one builds the model first.
"""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..assemblies.forest import Forest
from ..assemblies.solver import solve
from ..cframe import Vector3
from ..convert.placement import saved_class
from ..model.classes import ACCESSORIES, TOOLS
from ..model.instances import Model
from ..model.sizes import legal_size
from ..rigging.joining import new_joint
from ..rigging.joint_parents import parent_part
from ..rigging.rig_index import RigIndex
from . import importer, luau
from .rows import Row, counted_from_one, joint_row, part_row

#: The attribute by which the scripts know an instance.
KEY = "RootPartKey"
_FIRST_WORDS = b"-- Made by RootPart."


class Skeleton(NamedTuple):
    #: The parts that are weighted to it.
    parts: Sequence[int]
    #: Where each bone is in the world.
    bones: Mapping[str, Vector3]


class Imports(NamedTuple):
    """What the mesh file holds."""

    #: The name in it of each part that it has.
    meshes: Mapping[int, str]
    #: Where the middle of each of those is in it.
    places: Mapping[int, Vector3]
    skeletons: Sequence[Skeleton]


def is_script(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_FIRST_WORDS)) == _FIRST_WORDS


def keys(forest: Forest, imports: Imports) -> dict[int, str]:
    """The parts that `filling` must know in the Roblox file, and keys that no other export has."""
    model, names = forest.model, set(imports.meshes.values())
    names |= {name.removesuffix(importer.MESH_SUFFIX) for name in names}
    # A part with a mesh's name is marked so that it is not taken for that mesh.
    known = {index for index, part in enumerate(model.parts) if part.name in names}
    known |= {*imports.meshes, *_holders(model, imports.skeletons)} - {None}  # type: ignore[arg-type]
    roots = _roots(forest, imports.skeletons)
    marked = sorted(known | {roots[index] for index in known})
    described = [(index, model.parts[index][:3]) for index in marked]
    stamp = zlib.crc32(repr(described).encode())
    return {index: f"{stamp:08x} {number}" for number, index in enumerate(marked, 1)}


def filling(forest: Forest, imports: Imports) -> str:
    """The script for a Roblox file whose parts have their `keys`."""
    marked, roots = keys(forest, imports), _roots(forest, imports.skeletons)
    numbers = {index: number for number, index in enumerate(marked, 1)}
    parts = [
        {
            "name": forest.model.parts[index].name,
            "key": key,
            "size": legal_size(forest.model.parts[index].size),
            "root": numbers[roots[index]],
            "mesh": _stem(imports.meshes.get(index)),
        }
        for index, key in marked.items()
    ]
    skeletons = list(_skeleton_rows(forest, imports.skeletons, marked, numbers))
    return luau.program("fill", ["meshes"], PARTS=parts, SKELETONS=skeletons)


def building(forest: Forest, imports: Imports) -> str:
    """The script for a mesh file alone."""
    model, roots = forest.model, _roots(forest, imports.skeletons)
    marked = {index: f"part {model.path(part)}" for index, part in enumerate(model.parts)}
    parts = [
        part_row(part)
        | {
            "class": part.class_name if is_kept else saved_class(part),
            "key": marked[index],
            "root": roots[index] + 1,
            "container": counted_from_one(part.container),
            "mesh": _stem(imports.meshes.get(index)),
            "filedAt": imports.places.get(index),
            "imported": part.source is not None,
            "kept": is_kept,
        }
        | ({"class": "MeshPart", "shape": None} if index in imports.meshes else {})
        for index, part in enumerate(model.parts)
        for is_kept in [part.shape == "Mesh" and index not in imports.meshes]
    ]
    numbers = {index: index + 1 for index in marked}
    return luau.program(
        "rig",
        ["builder", "meshes"],
        CONTAINERS=[_container_row(model, index) for index in range(len(model.containers))],
        PARTS=parts,
        SKELETONS=list(_skeleton_rows(forest, imports.skeletons, marked, numbers)),
        ATTACHMENTS=[
            {"name": point.name, "part": point.part + 1, "cframe": point.cframe}
            for point in model.attachments
            if not point.is_bone
        ],
        JOINTS=[
            joint_row(joint) | {"home": parent_part(model, joint) + 1}
            for joint in model.connections
        ],
    )


def _stem(name: str | None) -> str | None:
    return name and name.removesuffix(importer.MESH_SUFFIX)


def _container_row(model: Model, index: int) -> Row:
    container = model.containers[index]
    return {
        "name": container.name,
        "class": container.class_name,
        "key": f"container {index} {model.path(container)}",
        "imported": container.source is not None,
        "parent": counted_from_one(container.parent),
        "primary": counted_from_one(container.primary_part),
        "grip": container.grip if container.class_name in TOOLS | ACCESSORIES else None,
        "scale": container.scale if 0 < container.scale < math.inf else 1.0,
        "rig": container.rig,
        "hipHeight": container.hip_height,
    }


def _holders(model: Model, skeletons: Iterable[Skeleton]) -> Iterator[int | None]:
    """For each skeleton, the part of its model that should hold its Bones, if it has one."""
    rig_index = RigIndex(model)
    of_model = {model.parts[part].container: part for part in rig_index.root_parts}
    of_model |= {p.container: index for index, p in enumerate(model.parts) if p.name == "RootPart"}
    return (of_model.get(model.parts[skeleton.parts[0]].container) for skeleton in skeletons)


def _joined(forest: Forest, skeleton: Skeleton, holder: int | None) -> list[int]:
    """Bones move only what is joined to their part: one mesh of each assembly that is not."""
    part_of_root = {forest.root[part]: part for part in reversed(skeleton.parts)}
    return sorted(
        part for root, part in part_of_root.items() if holder is None or root != forest.root[holder]
    )


def _roots(forest: Forest, skeletons: Sequence[Skeleton]) -> Sequence[int]:
    """Each part's root, once the script has joined each skeleton's meshes."""
    model, motors = forest.model, []
    for skeleton, holder in zip(skeletons, _holders(model, skeletons), strict=True):
        first, *others = [*([] if holder is None else [holder]), *_joined(forest, skeleton, holder)]
        motors += [new_joint(model, "Motor6D", first, other) for other in others]
    if not motors:
        return forest.root
    return solve(replace(model, joints=[*model.joints, *motors]), as_saved=forest.as_saved).root


def _skeleton_rows(
    forest: Forest,
    skeletons: Sequence[Skeleton],
    marked: Mapping[int, str],
    numbers: Mapping[int, int],
) -> Iterator[Row]:
    model = forest.model
    present = {(model.parts[a.part].container, a.name) for a in model.attachments if a.is_bone}
    for skeleton, holder in zip(skeletons, _holders(model, skeletons), strict=True):
        first = model.parts[skeleton.parts[0]]
        # A model that came from Studio with these Bones keeps its own.
        if present.isdisjoint((first.container, name) for name in skeleton.bones):
            to_mesh = first.cframe.inverse().point_to_world
            yield {
                "key": f"skeleton of {marked[skeleton.parts[0]]};",
                "mesh": numbers[skeleton.parts[0]],
                "holder": None if holder is None else numbers[holder],
                "joined": [numbers[part] for part in _joined(forest, skeleton, holder)],
                "bones": [
                    {"name": n, "position": to_mesh(head)} for n, head in skeleton.bones.items()
                ],
            }
