"""Working out the wanted hierarchy, one pass after another. Changes nothing."""

from __future__ import annotations

from collections.abc import Mapping

from bpy.types import Collection, Object

from ...data.nested_collections import collections_in
from ...data.stored import is_editable
from ..plan import Plan
from . import parents, pivots, retirement, spacers
from .wanted import NewHelper, Planned, WantedHierarchy


def plan_hierarchy(plan: Plan, parts: list[int], slots: Mapping[int, int]) -> WantedHierarchy:
    """What it takes to sync ``parts``. ``slots`` has each joint's place in its holder's records."""
    forest, objects = plan.forest, plan.part_index.objects
    roots = [part for part in parts if forest.parent[part] is None and part not in plan.kept]
    children = [part for part in parts if forest.parent[part] is not None and part not in plan.kept]
    branches = list(dict.fromkeys(map(forest.parent_of, children)))

    sizes = spacers.resize_meshes(plan, branches, children)
    spacing = spacers.place_spacers(plan, branches, sizes)
    pivoting = pivots.place_pivots(plan, children, slots, spacing.parents)
    moves = parents.place_children(plan, children, spacing.parents, pivoting.parents)
    parentings, locations = parents.parent_inverses(plan, spacing.moves + pivoting.moves + moves)
    freed = parents.free_roots(plan, roots, sizes.basis)

    helpers = [*spacing.spacers.items(), *pivoting.pivots.items()]
    inactive = retirement.inactive_pivots(plan, parts, pivoting.pivots)
    needed = {helper for _, helper in helpers} | inactive.staying
    reparented = {parenting.child for parenting in parentings} | {root.obj for root in freed}
    unneeded = retirement.unneeded_helpers(plan, parts, needed)
    return WantedHierarchy(
        resized={objects[part]: scale for part, scale in sizes.scales.items()},
        new_helpers=[helper for _, helper in helpers if isinstance(helper, NewHelper)],
        collections=_collections(plan, helpers),
        carried_scales=spacers.carried_scales(plan, branches, sizes),
        claims=pivoting.claims,
        released=inactive.released,
        bases=spacing.bases | pivoting.bases,
        locations=locations,
        parentings=parentings,
        inverses=pivoting.inverses,
        roots=freed,
        former_children=parents.former_children(plan, roots),
        retirement=retirement.retire(
            plan.part_index, unneeded, inactive.parked, reparented, sizes.world
        ),
    )


def _collections(plan: Plan, helpers: list[tuple[int, Planned]]) -> dict[Planned, Collection]:
    """A helper that is not in the scene joins the collection of its part."""
    hierarchy, top = plan.hierarchy, plan.hierarchy.scene.collection
    outside = [
        (part, helper)
        for part, helper in helpers
        if isinstance(helper, NewHelper) or not hierarchy.is_member(helper)
    ]
    if not outside:
        return {}
    # `Object.users_collection` would search the whole file for each object.
    collection_of: dict[Object, Collection] = {
        obj: collection
        for collection in (*list(collections_in([top]))[1:], top)
        if is_editable(collection) or collection.is_embedded_data
        for obj in collection.objects
    }
    return {
        helper: collection_of.get(plan.part_index.objects[part], top)
        for part, helper in outside
        if helper not in collection_of
    }
