"""Which objects are parts, and the `Part` that each one reads as."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.cframe import CFrame
from ...core.classes import PARTS
from ...core.model import Part
from ...core.sizes import MIN_SIDE, NOISE, settled_side
from . import bounds, curves, influences, names, space
from .space import Array, Space
from .stored import data_of, is_editable
from .survey import Survey


def find(survey: Survey) -> tuple[list[int], list[int]]:
    """The nodes that are parts, in creation order, and the number that gives each its place."""
    objects, data = survey.objects, survey.data
    tools = _tools(objects)
    nodes = [
        node
        for node, obj in enumerate(objects[: survey.member_count])
        if obj.type == "MESH"
        and data[node].is_part
        and obj not in tools
        and (data[node].roblox_name or names.is_part_name(obj.name))
    ]
    orders = [data[node].order for node in nodes]
    if 0 in orders:
        # A scene lists its objects in the order they joined it, which no renaming changes.
        # Linked parts go last, where they stay once the others have stored their numbers.
        fresh = [row for row, order in enumerate(orders) if not order]
        fresh.sort(key=lambda row: not is_editable(objects[nodes[row]]))
        for order, row in enumerate(fresh, last_order(survey) + 1):
            orders[row] = order
    ranked = sorted(range(len(nodes)), key=orders.__getitem__)
    return [nodes[row] for row in ranked], [orders[row] for row in ranked]


def last_order(survey: Survey) -> int:
    """The highest creation number that the scene has given out."""
    highest: int = max([data.order for data in survey.data], default=0)
    return max(highest, int(data_of(survey.scene).last_order))


def is_anchored(obj: Object, anchoring: str) -> bool:
    """A passive rigid body is anchored until the user says otherwise."""
    return influences.is_passive(obj) if anchoring == "AUTO" else anchoring == "ON"


def placed(survey: Survey, nodes: Sequence[int], centers: Array) -> Array:
    """Each part's world matrix, moved to the centre of its box."""
    matrices: Array = survey.world[nodes]
    for row, node in enumerate(nodes):
        if survey.objects[node].modifiers and not survey.data[node].is_off_bones:
            matrices[row] = _skin_motion(survey, survey.objects[node]) @ matrices[row]
    with np.errstate(all="ignore"):
        matrices[:, :3, 3] += (matrices[:, :3, :3] @ centers[:, :, None])[:, :, 0]
    return matrices


def measure(survey: Survey, nodes: Sequence[int], units: Space) -> tuple[Array, Array, Array]:
    """Each part's matrix moved to its box's centre, that centre in its own space, and its Size."""
    centers, sides = bounds.boxes(survey, nodes)
    with np.errstate(all="ignore"):
        measured = units.sizes(sides * space.scales(survey.steady_world[nodes]))
    stored = np.array([survey.data[node].known_size[:] for node in nodes]).reshape(-1, 3)

    # An empty mesh has nothing to measure, and a driver's scale has no value at rest.
    blind = ~sides.any(axis=1)
    for row, node in enumerate(nodes):
        if survey.motions.get(node) == "drivers":
            blind[row] |= any(c.data_path == "scale" for c in curves.drivers(survey.objects[node]))
    blind &= stored.all(axis=1)
    measured[blind] = stored[blind]
    sizes = stored.copy()
    changed = ~(abs(measured - stored) <= NOISE * stored)
    pairs = list(zip(measured[changed].tolist(), stored[changed].tolist(), strict=True))
    settled = {pair: settled_side(*pair) for pair in set(pairs)}
    sizes[changed] = [settled[pair] for pair in pairs]
    return (
        placed(survey, nodes, centers),
        centers,
        np.maximum(sizes, MIN_SIDE).astype(np.float32).astype(float),
    )


def read(
    survey: Survey,
    nodes: Sequence[int],
    matrices: Array,
    sizes: Array,
    containers: dict[Object, int],
    units: Space,
) -> list[Part]:
    """What the solver needs of each part. `details` adds the rest, for those who ask."""
    objects, data = survey.objects, survey.data
    return [
        _part(objects[node], data[node], tuple(size), cframe, containers.get(objects[node]))
        for node, cframe, size in zip(nodes, units.cframes(matrices), sizes.tolist(), strict=True)
    ]


def reread(obj: Object, part: Part) -> Part:
    """``part`` with the properties that its object has now."""
    return _part(obj, data_of(obj), part.size, part.cframe, part.container)


def _part(obj: Object, data: Any, size: Any, cframe: CFrame, container: int | None) -> Part:
    label, class_name = obj.name, data.class_name
    if class_name == "AUTO":
        class_name = "MeshPart"
    return Part(
        data.roblox_name or names.roblox_name(label),
        size,
        cframe,
        is_anchored(obj, data.anchoring),
        data.massless,
        data.root_priority,
        class_name,
        PARTS[class_name] or data.shape,
        container,
        pinned=data.pinned,
        label=label,
    )


def _skin_motion(survey: Survey, obj: Object) -> Array:
    """How a pose moves a mesh that is weighted to one bone alone."""
    skin = influences.skinning(obj)
    bone = skin and not survey.at_rest and influences.sole_bone(obj, skin.object)
    if not bone:
        return space.EYE
    armature = skin.object
    node = survey.nodes.get(armature)
    world = np.array(armature.matrix_world) if node is None else survey.world[node]
    posed, rest = (world @ survey.bone_matrix(armature, bone, at_rest=r) for r in (False, True))
    motion: Array = posed @ space.inverse(rest)
    return motion


def _tools(objects: Sequence[Object]) -> set[Object]:
    """Meshes that only shape something else: modifiers' operands, and bone shapes."""
    found: set[Any] = set()
    for obj in objects:
        if obj.pose:
            found.update(bone.custom_shape for bone in obj.pose.bones)
        modifiers: Any = obj.modifiers
        for modifier in modifiers if modifiers else ():
            if modifier.type == "BOOLEAN" and modifier.operand_type == "COLLECTION":
                found.update(modifier.collection.all_objects if modifier.collection else ())
            elif modifier.type in ("BOOLEAN", "MESH_DEFORM"):
                found.add(modifier.object)
            elif modifier.type == "ARRAY":
                found.update((modifier.start_cap, modifier.end_cap))
    return found
