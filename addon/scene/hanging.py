"""Hanging each part from its tree parent, moving nothing: part > [spacer] > [pivot] > child."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np
from bpy.types import Object

from . import empties, meshes, origins, placing, space
from .links import Carrier, Links
from .pivots import Pivots
from .plan import Plan
from .stored import is_editable
from .survey import NONE
from .transaction import Transaction


class Hanger:
    """``slots`` has each joint's place among the records of its holder."""

    def __init__(
        self, changes: Transaction, plan: Plan, parts: list[int], slots: dict[int, int]
    ) -> None:
        self._changes, self._plan, self._parts = changes, plan, parts
        self._layout, self._survey, self._forest = plan.layout, plan.survey, plan.forest
        self._parents: list[int] = self._survey.parents.tolist()
        self._children = [
            p for p in parts if self._forest.parent[p] is not None and p not in plan.kept
        ]
        self._holders = list(
            dict.fromkeys(self._forest.parent[part] or 0 for part in self._children)
        )
        self._pivots, self._links = (
            Pivots(changes, plan, self._children, slots),
            Links(changes, self._layout),
        )
        #: How each root's outer parent carries what hangs from it now.
        self._outer = {
            root: self._seat_of(top) for root, top in plan.outer.items() if root in plan.changed
        }
        #: The survey's, but for the scale that has gone into meshes.
        self._world, self._basis = self._survey.world.copy(), self._survey.basis.copy()

    def hang(self, refused: Collection[int]) -> None:
        resized = self._size_meshes()
        spacers = self._empties()
        carriers = self._carriers(spacers, resized)
        seats = self._pivots.seat(carriers, self._links)
        for part in self._children:
            carrier = seats.get(part) or carriers[self._forest.parent[part] or 0]
            self._links.keep(self._layout.nodes[part], carrier)
        self._links.detach()
        self._free_roots()
        self._links.write()
        self._sweep(spacers, refused)

    def _seat_of(self, node: int) -> tuple[Any, ...]:
        obj: Any = self._survey.objects[node]
        carrier = self._survey.parent_frame(node)
        return (obj.parent, obj.parent_type, obj.parent_bone, obj.parent_vertices[:], carrier)

    def _uneven_holders(self) -> list[int]:
        even = space.is_even(self._world[[self._layout.nodes[part] for part in self._holders]])
        return [
            part for part, is_even in zip(self._holders, even.tolist(), strict=True) if not is_even
        ]

    def _size_meshes(self) -> set[int]:
        """Move the uneven scale of our own shapes into their meshes, so they need no spacer."""
        survey, layout = self._survey, self._layout
        stock = [
            part for part in self._uneven_holders() if meshes.can_take_scale(layout.objects[part])
        ]
        if not stock:
            return set()
        hung = {layout.nodes[part] for part in self._children}
        burdened = {
            parent
            for node, parent in enumerate(self._parents)
            if node not in hung and survey.roles[node] == "NONE"
        }
        burdened |= {survey.nodes[hold.target] for holds in survey.holds.values() for hold in holds}
        stock = [part for part in stock if layout.nodes[part] not in burdened]
        nodes = [layout.nodes[part] for part in stock]
        scales = survey.column("scale", 3)[nodes]
        undone = space.scaling(1 / scales)
        self._world[nodes] = self._world[nodes] @ undone
        self._basis[nodes] = self._basis[nodes] @ undone
        meshes.take_scale(self._changes, [layout.objects[part] for part in stock])
        for part, scale in zip(stock, space.scaling(scales), strict=True):
            origins.carry(self._changes, layout.objects[part], scale)
        return set(stock)

    def _empties(self) -> dict[int, Object]:
        """Make the missing spacers and pivots. Returns the spacer of each part that needs one."""
        survey, layout, pivots = self._survey, self._layout, self._pivots.above
        present = {
            self._parents[node]: survey.objects[node]
            for node, role in enumerate(survey.roles)
            if role == "SPACER"
        }
        spacers: dict[int, Any] = {
            part: present.get(layout.nodes[part]) for part in self._uneven_holders()
        }
        wanted = [
            *(
                (spacers, part, f"{layout.parts[part].label} spacer", "SPACER")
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
            if not survey.is_member(own)
        ]
        homes = empties.homes(survey.scene) if outside else {}
        for part, empty in outside:
            if empty not in homes:
                self._changes.link(empty, homes.get(layout.objects[part], survey.scene.collection))
        return spacers

    def _carriers(self, spacers: dict[int, Object], resized: set[int]) -> dict[int, Carrier]:
        survey, layout = self._survey, self._layout
        nodes = [layout.nodes[part] for part in self._holders]
        with np.errstate(all="ignore"):
            factors = 1 / space.scales(self._world[nodes])
        worlds = self._world[nodes] @ space.scaling(factors)
        is_even = space.is_even(survey.world).tolist() if spacers else []
        carriers = {}
        for part, node, factor, world in zip(
            self._holders, nodes, factors.tolist(), worlds, strict=True
        ):
            obj, data, spacer = layout.objects[part], survey.data[node], spacers.get(part)
            if data.carried_scale[:] != (scale := obj.scale[:]):
                self._changes.store(obj, data, "carried_scale", scale)
            own = Carrier(obj, self._world[node], part in resized)
            old = None if spacer is None else survey.nodes.get(spacer)
            if spacer is None:
                carriers[part] = own
            elif old is not None and is_even[old] and survey.data[old].link == obj:
                carriers[part] = Carrier(spacer, survey.world[old])
            else:
                if old is None:
                    spacer.scale = factor
                else:
                    placing.set_basis(self._changes, spacer, space.scaling(factor))
                self._links.add(spacer, Carrier(obj, space.EYE), space.EYE)
                carriers[part] = Carrier(spacer, world, has_moved=True)
        return carriers

    def _free_roots(self) -> None:
        """A root has no part above it, and takes over the parent that was above the old root."""
        changes, survey, layout, plan = self._changes, self._survey, self._layout, self._plan
        roots = [p for p in self._parts if self._forest.parent[p] is None and p not in plan.kept]
        for part in roots:
            if (data := survey.data[layout.nodes[part]]).link is not None:
                changes.store(layout.objects[part], data, "link", None)
        roots = [part for part in roots if part in plan.changed]
        for part in roots:
            if layout.objects[part].parent is not None:
                changes.parent(layout.objects[part], None)
        for part in roots:
            obj, frame = layout.objects[part], survey.frame[layout.nodes[part]]
            basis = self._basis[layout.nodes[part]]
            if part in self._outer:
                parent, kind, bone, vertices, carrier = self._outer[part]
                changes.parent(obj, parent)
                obj.parent_type, obj.parent_bone, obj.parent_vertices = kind, bone, vertices
                obj.matrix_parent_inverse = space.for_blender(space.inverse(carrier) @ frame)
            elif not space.same(frame @ basis, basis):
                placing.set_basis(changes, obj, frame @ basis)

    def _sweep(self, spacers: dict[int, Object], refused: Collection[int]) -> None:
        """Retire the Empties that nothing needs any more."""
        survey, layout, mirrored = self._survey, self._layout, set(self._parts)
        staying, parked = self._pivots.sort_out(mirrored, refused)
        staying.update(spacers.values())
        for part, node in enumerate(layout.nodes):
            if part not in mirrored or part in self._plan.kept:
                while (node := self._parents[node]) != NONE and survey.roles[node] != "NONE":
                    staying.add(survey.objects[node])
        idle = [
            node
            for node, (role, obj) in enumerate(zip(survey.roles, survey.objects, strict=True))
            if role != "NONE" and obj not in staying and is_editable(obj)
            if node < survey.member_count or not survey.is_alive(node)
        ]
        empties.retire(self._changes, layout, idle, parked)
