"""Hanging each part from its tree parent, moving nothing: part > [spacer] > [pivot] > child."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np
from bpy.types import Object

from ..data import matrix_math
from ..data.object_records import ObjectData, PartData
from ..data.stored import is_editable
from ..data.transaction import Transaction
from ..meshes import offset_space, stock_meshes
from ..objects import transforms
from ..objects.hierarchy import NONE
from . import empties
from .parenting import Carrier, Parenting
from .pivots import Pivots
from .plan import Plan


class Hanger:
    """``slots`` has each joint's place among the records of its holder."""

    def __init__(
        self, changes: Transaction, plan: Plan, parts: list[int], slots: dict[int, int]
    ) -> None:
        self._changes, self._plan, self._parts = changes, plan, parts
        self._part_index, self._hierarchy, self._forest = (
            plan.part_index,
            plan.hierarchy,
            plan.forest,
        )
        self._parents: list[int] = self._hierarchy.parents.tolist()
        self._children = [
            p for p in parts if self._forest.parent[p] is not None and p not in plan.kept
        ]
        self._holders = list(
            dict.fromkeys(self._forest.parent[part] or 0 for part in self._children)
        )
        self._pivots, self._links = (
            Pivots(changes, plan, self._children, slots),
            Parenting(changes, self._part_index),
        )
        #: How each root's outer parent carries what hangs from it now.
        self._outer = {
            root: self._seat_of(top) for root, top in plan.outer.items() if root in plan.changed
        }
        #: The survey's, but for the scale that has gone into meshes.
        self._world, self._basis = self._hierarchy.world.copy(), self._hierarchy.basis.copy()

    def hang(self, refused: Collection[int]) -> None:
        resized = self._size_meshes()
        spacers = self._empties()
        carriers = self._carriers(spacers, resized)
        seats = self._pivots.seat(carriers, self._links)
        for part in self._children:
            carrier = seats.get(part) or carriers[self._forest.parent[part] or 0]
            self._links.keep(self._part_index.nodes[part], carrier)
        self._links.detach()
        self._free_roots()
        self._links.write()
        self._sweep(spacers, refused)

    def _seat_of(self, node: int) -> tuple[Any, ...]:
        obj: Any = self._hierarchy.objects[node]
        carrier = self._hierarchy.parent_frame(node)
        return (obj.parent, obj.parent_type, obj.parent_bone, obj.parent_vertices[:], carrier)

    def _uneven_holders(self) -> list[int]:
        even = matrix_math.is_even(
            self._world[[self._part_index.nodes[part] for part in self._holders]]
        )
        return [
            part for part, is_even in zip(self._holders, even.tolist(), strict=True) if not is_even
        ]

    def _size_meshes(self) -> set[int]:
        """Move the uneven scale of our own shapes into their meshes, so they need no spacer."""
        hierarchy, part_index = self._hierarchy, self._part_index
        stock = [
            part
            for part in self._uneven_holders()
            if stock_meshes.can_take_scale(part_index.objects[part])
        ]
        if not stock:
            return set()
        hung = {part_index.nodes[part] for part in self._children}
        burdened = {
            parent
            for node, parent in enumerate(self._parents)
            if node not in hung and hierarchy.roles[node] == "NONE"
        }
        burdened |= {
            hierarchy.nodes[hold.target] for holds in hierarchy.holds.values() for hold in holds
        }
        stock = [part for part in stock if part_index.nodes[part] not in burdened]
        nodes = [part_index.nodes[part] for part in stock]
        scales = hierarchy.column("scale", 3)[nodes]
        undone = matrix_math.scaling(1 / scales)
        self._world[nodes] = self._world[nodes] @ undone
        self._basis[nodes] = self._basis[nodes] @ undone
        stock_meshes.take_scale(self._changes, [part_index.objects[part] for part in stock])
        for part, scale in zip(stock, matrix_math.scaling(scales), strict=True):
            offset_space.carry(self._changes, part_index.objects[part], scale)
        return set(stock)

    def _empties(self) -> dict[int, Object]:
        """Make the missing spacers and pivots. Returns the spacer of each part that needs one."""
        hierarchy, part_index, pivots = self._hierarchy, self._part_index, self._pivots.above
        present = {
            self._parents[node]: hierarchy.objects[node]
            for node, role in enumerate(hierarchy.roles)
            if role == "SPACER"
        }
        spacers: dict[int, Any] = {
            part: present.get(part_index.nodes[part]) for part in self._uneven_holders()
        }
        wanted = [
            *(
                (spacers, part, f"{part_index.parts[part].label} spacer", "SPACER")
                for part in spacers
                if not spacers[part]
            ),
            *(
                (pivots, part, self._pivots.name_for(part), "PIVOT")
                for part in pivots
                if not pivots[part]
            ),
        ]
        made = empties.make(self._changes, [(name, role) for _, _, name, role in wanted])
        for (found, part, _, _), empty in zip(wanted, made, strict=True):
            found[part] = empty

        outside = [
            (part, own)
            for found in (spacers, pivots)
            for part, own in found.items()
            if not hierarchy.is_member(own)
        ]
        homes = empties.homes(hierarchy.scene) if outside else {}
        for part, empty in outside:
            if empty not in homes:
                self._changes.link(
                    empty, homes.get(part_index.objects[part], hierarchy.scene.collection)
                )
        return spacers

    def _carriers(self, spacers: dict[int, Object], resized: set[int]) -> dict[int, Carrier]:
        hierarchy, part_index = self._hierarchy, self._part_index
        nodes = [part_index.nodes[part] for part in self._holders]
        with np.errstate(all="ignore"):
            factors = 1 / matrix_math.scales(self._world[nodes])
        worlds = self._world[nodes] @ matrix_math.scaling(factors)
        is_even = matrix_math.is_even(hierarchy.world).tolist() if spacers else []
        carriers = {}
        for part, node, factor, world in zip(
            self._holders, nodes, factors.tolist(), worlds, strict=True
        ):
            obj, data, spacer = part_index.objects[part], hierarchy.data[node], spacers.get(part)
            if data.carried_scale[:] != (scale := obj.scale[:]):
                self._changes.store(data, PartData.carried_scale, scale)
            own = Carrier(obj, self._world[node], part in resized)
            old = None if spacer is None else hierarchy.nodes.get(spacer)
            if spacer is None:
                carriers[part] = own
            elif old is not None and is_even[old] and hierarchy.data[old].link == obj:
                carriers[part] = Carrier(spacer, hierarchy.world[old])
            else:
                if old is None:
                    spacer.scale = factor
                else:
                    transforms.set_basis(self._changes, spacer, matrix_math.scaling(factor))
                self._links.add(spacer, Carrier(obj, matrix_math.EYE), matrix_math.EYE)
                carriers[part] = Carrier(spacer, world, has_moved=True)
        return carriers

    def _free_roots(self) -> None:
        """A root has no part above it, and takes over the parent that was above the old root."""
        changes, hierarchy, part_index, plan = (
            self._changes,
            self._hierarchy,
            self._part_index,
            self._plan,
        )
        roots = [p for p in self._parts if self._forest.parent[p] is None and p not in plan.kept]
        for part in roots:
            if (data := hierarchy.data[part_index.nodes[part]]).link is not None:
                changes.store(data, ObjectData.link, None)
        roots = [part for part in roots if part in plan.changed]
        for part in roots:
            if part_index.objects[part].parent is not None:
                changes.parent(part_index.objects[part], None)
        for part in roots:
            obj, frame = part_index.objects[part], hierarchy.frame[part_index.nodes[part]]
            basis = self._basis[part_index.nodes[part]]
            if part in self._outer:
                parent, kind, bone, vertices, carrier = self._outer[part]
                changes.parent(obj, parent)
                obj.parent_type, obj.parent_bone, obj.parent_vertices = kind, bone, vertices
                obj.matrix_parent_inverse = matrix_math.for_blender(
                    matrix_math.inverse(carrier) @ frame
                )
            elif not matrix_math.same(frame @ basis, basis):
                transforms.set_basis(changes, obj, frame @ basis)

    def _sweep(self, spacers: dict[int, Object], refused: Collection[int]) -> None:
        """Retire the Empties that nothing needs any more."""
        hierarchy, part_index, mirrored = self._hierarchy, self._part_index, set(self._parts)
        staying, parked = self._pivots.sort_out(mirrored, refused)
        staying.update(spacers.values())
        for part, node in enumerate(part_index.nodes):
            if part not in mirrored or part in self._plan.kept:
                while (node := self._parents[node]) != NONE and hierarchy.roles[node] != "NONE":
                    staying.add(hierarchy.objects[node])
        idle = [
            node
            for node, (role, obj) in enumerate(zip(hierarchy.roles, hierarchy.objects, strict=True))
            if role != "NONE" and obj not in staying and is_editable(obj)
            if node < hierarchy.member_count or not hierarchy.is_alive(node)
        ]
        empties.retire(self._changes, part_index, idle, parked)
