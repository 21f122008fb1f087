"""The `Part` that an object reads as."""

from __future__ import annotations

from collections.abc import Sequence, Set

import numpy as np
from bpy.types import Object

from ...core.cframe import CFrame, Vector3
from ...core.model.classes import PARTS
from ...core.model.instances import Part
from ...core.model.sizes import MIN_SIDE, NOISE, settled_side
from ..data import matrix_math, names
from ..data.matrix_math import Array
from ..data.object_records import PartData
from ..data.roblox_axes import Units
from ..data.stored import is_editable, part_data, scene_data
from ..meshes.bounds import Boxes
from ..objects import motion_sources
from ..objects.hierarchy import Hierarchy
from . import eligibility


def find(hierarchy: Hierarchy, aids: Set[Object] = frozenset()) -> tuple[list[int], list[int]]:
    """The nodes that are parts, in creation order, and the number that gives each its place."""
    objects, data = hierarchy.objects, hierarchy.data
    nodes = [node for node in eligibility.find(hierarchy) if objects[node] not in aids]
    orders = [data[node].order for node in nodes]
    if 0 in orders:
        # A scene lists its objects in the order they joined it, which no renaming changes.
        # Linked parts go last, where they stay once the others have stored their numbers.
        fresh = [row for row, order in enumerate(orders) if not order]
        fresh.sort(key=lambda row: not is_editable(objects[nodes[row]]))
        for order, row in enumerate(fresh, last_order(hierarchy) + 1):
            orders[row] = order
    ranked = sorted(range(len(nodes)), key=orders.__getitem__)
    return [nodes[row] for row in ranked], [orders[row] for row in ranked]


def last_order(hierarchy: Hierarchy) -> int:
    """The highest creation number that the scene has given out."""
    highest: int = max([data.order for data in hierarchy.data], default=0)
    return max(highest, int(scene_data(hierarchy.scene).last_order))


def is_anchored(obj: Object, anchoring: str) -> bool:
    """A passive rigid body is anchored until the user says otherwise."""
    return motion_sources.is_passive(obj) if anchoring == "AUTO" else anchoring == "ON"


def placed(hierarchy: Hierarchy, nodes: Sequence[int], boxes: Array) -> Array:
    """Each part's world matrix, at the centre of its box and along its own axes."""
    matrices: Array = hierarchy.world[nodes]
    for row, node in enumerate(nodes):
        if hierarchy.objects[node].modifiers and not hierarchy.data[node].is_off_bones:
            matrices[row] = _skin_motion(hierarchy, hierarchy.objects[node]) @ matrices[row]
    with np.errstate(all="ignore"):
        centred: Array = matrices @ boxes
    return centred


def sizes(hierarchy: Hierarchy, nodes: Sequence[int], boxes: Boxes, units: Units) -> Array:
    """The Size of each part: the one that is stored, unless it measures otherwise."""
    with np.errstate(all="ignore"):
        measured, noise = units.sizes(boxes.sides), units.sizes(boxes.noise)
    stored = np.array([hierarchy.data[node].known_size[:] for node in nodes]).reshape(-1, 3)
    blind = boxes.is_blind & stored.all(axis=1)
    measured[blind] = stored[blind]
    sides = stored.copy()
    changed = ~(abs(measured - stored) <= np.maximum(NOISE * stored, noise))
    # What Apply leaves in far vertices would keep a side from snapping to the grid that it was on.
    with np.errstate(all="ignore"):
        measured = np.where(abs(measured.round(3) - measured) <= noise, measured.round(3), measured)
    pairs = list(zip(measured[changed].tolist(), stored[changed].tolist(), strict=True))
    settled = {pair: settled_side(*pair) for pair in set(pairs)}
    sides[changed] = [settled[pair] for pair in pairs]
    return np.maximum(sides, MIN_SIDE).astype(np.float32).astype(float)


def read(
    hierarchy: Hierarchy,
    nodes: Sequence[int],
    matrices: Array,
    sizes: Array,
    containers: dict[Object, int],
    units: Units,
) -> list[Part]:
    """What the solver needs of each part. `part_details` adds the rest, for those who ask."""
    objects, data = hierarchy.objects, hierarchy.data
    return [
        _part(objects[node], data[node], tuple(size), cframe, containers.get(objects[node]))
        for node, cframe, size in zip(nodes, units.cframes(matrices), sizes.tolist(), strict=True)
    ]


def reread(obj: Object, part: Part) -> Part:
    """``part`` with the properties that its object has now."""
    return _part(obj, part_data(obj), part.size, part.cframe, part.container)


def _part(
    obj: Object, data: PartData, size: Vector3, cframe: CFrame, container: int | None
) -> Part:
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


def _skin_motion(hierarchy: Hierarchy, obj: Object) -> Array:
    """How a pose moves a mesh that is weighted to one bone alone."""
    skin = motion_sources.skinning(obj)
    bone = skin and not hierarchy.at_rest and motion_sources.sole_bone(obj, skin.object)
    if not bone:
        return matrix_math.EYE
    armature = skin.object
    node = hierarchy.nodes.get(armature)
    world = np.array(armature.matrix_world) if node is None else hierarchy.world[node]
    posed, rest = (world @ hierarchy.bone_matrix(armature, bone, at_rest=r) for r in (False, True))
    motion: Array = posed @ matrix_math.inverse(rest)
    return motion
