"""The passes that keep a part's uneven scale from shearing its children.

A branch is a part that has children. If its mesh is a stock one, the mesh takes the scale.
Otherwise a spacer under it undoes the scale, and its children go under that.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...data import matrix_math
from ...data.matrix_math import EYE, Array
from ...meshes import stock_meshes
from ..plan import Plan
from .parents import Move, Parent
from .wanted import NewHelper, Planned


class Sizes(NamedTuple):
    #: By part, the scale that moves into its mesh, as a matrix.
    scales: dict[int, Array]
    #: `Hierarchy.world` and `Hierarchy.basis` once it has.
    world: Array
    basis: Array


class Spacing(NamedTuple):
    #: By branch, its spacer if it needs one, and what its children go under in any case.
    spacers: dict[int, Planned]
    parents: dict[int, Parent]
    bases: dict[Planned, Array]
    moves: list[Move]


def resize_meshes(plan: Plan, branches: list[int], children: list[int]) -> Sizes:
    """Choose the branches whose scale moves into their meshes, so that they need no spacer."""
    hierarchy, part_index = plan.hierarchy, plan.part_index
    uneven = _uneven(plan, branches, hierarchy.world)
    stock = [part for part in uneven if stock_meshes.can_take_scale(part_index.objects[part])]
    if not stock:
        return Sizes({}, hierarchy.world, hierarchy.basis)
    # The scale must stay on a part that anything else follows, or that thing would change size.
    reparented = {part_index.nodes[part] for part in children}
    followed = {
        parent
        for node, parent in enumerate(hierarchy.parents.tolist())
        if node not in reparented and hierarchy.roles[node] == "NONE"
    }
    followed |= {
        hierarchy.nodes[hold.target] for holds in hierarchy.holds.values() for hold in holds
    }
    stock = [part for part in stock if part_index.nodes[part] not in followed]

    nodes = [part_index.nodes[part] for part in stock]
    scales = hierarchy.column("scale", 3)[nodes]
    undone = matrix_math.scaling(1 / scales)
    world, basis = hierarchy.world.copy(), hierarchy.basis.copy()
    world[nodes], basis[nodes] = world[nodes] @ undone, basis[nodes] @ undone
    return Sizes(dict(zip(stock, matrix_math.scaling(scales), strict=True)), world, basis)


def place_spacers(plan: Plan, branches: list[int], sizes: Sizes) -> Spacing:
    """Give a spacer to each branch that is still uneven. One that still fits is left as it is."""
    hierarchy, part_index = plan.hierarchy, plan.part_index
    spacing = Spacing({}, {}, {}, [])
    for part in branches:
        world = sizes.world[part_index.nodes[part]]
        spacing.parents[part] = Parent(part_index.objects[part], world, part in sizes.scales)
    if not (uneven := _uneven(plan, branches, sizes.world)):
        return spacing

    present = {
        int(hierarchy.parents[node]): node
        for node, role in enumerate(hierarchy.roles)
        if role == "SPACER"
    }
    is_even = matrix_math.is_even(hierarchy.world).tolist()
    worlds = sizes.world[[part_index.nodes[part] for part in uneven]]
    with np.errstate(all="ignore"):
        scales = 1 / matrix_math.scales(worlds)
    worlds = worlds @ matrix_math.scaling(scales)
    for part, scale, world in zip(uneven, scales.tolist(), worlds, strict=True):
        obj, node = part_index.objects[part], present.get(part_index.nodes[part])
        spacer: Planned
        if node is None:
            spacer = NewHelper(f"{part_index.parts[part].label} spacer", "SPACER", scale)
        else:
            spacer = hierarchy.objects[node]
        spacing.spacers[part] = spacer
        if node is not None and is_even[node] and hierarchy.data[node].link == obj:
            spacing.parents[part] = Parent(spacer, hierarchy.world[node])
            continue
        if node is not None:
            spacing.bases[spacer] = matrix_math.scaling(scale)
        spacing.parents[part] = Parent(spacer, world, has_moved=True)
        # Against a parent at the origin, this frame gives it no parent inverse.
        spacing.moves.append(Move(spacer, Parent(obj, EYE), EYE))
    return spacing


def carried_scales(
    plan: Plan, branches: list[int], sizes: Sizes
) -> dict[Object, tuple[float, ...]]:
    """The scale that each branch will have, where another is noted on it."""
    scales = {}
    for part in branches:
        obj, data = plan.part_index.objects[part], plan.hierarchy.data[plan.part_index.nodes[part]]
        scale = (1.0, 1.0, 1.0) if part in sizes.scales else obj.scale[:]
        if data.carried_scale[:] != scale:
            scales[obj] = scale
    return scales


def _uneven(plan: Plan, parts: list[int], world: Array) -> list[int]:
    is_even = matrix_math.is_even(world[[plan.part_index.nodes[part] for part in parts]])
    return [parts[row] for row in np.flatnonzero(~is_even).tolist()]
