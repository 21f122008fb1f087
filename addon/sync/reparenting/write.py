"""Making the scene match a `WantedHierarchy`."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from bpy.types import Object

from ...actions import action_slots, inversion
from ...data import matrix_math
from ...data.object_records import JointRecord, ObjectData, PartData, PivotData
from ...data.stored import object_data, part_data, pivot_data
from ...data.transaction import Transaction
from ...meshes import offset_space, stock_meshes
from ...objects import transforms
from .. import empties
from .wanted import NewHelper, Parenting, PivotClaim, Planned, Retirement, Root, WantedHierarchy


def write_hierarchy(changes: Transaction, wanted: WantedHierarchy) -> None:
    stock_meshes.take_scale(changes, list(wanted.resized))
    for obj, scale in wanted.resized.items():
        offset_space.carry(changes, obj, scale)
    for obj, carried in wanted.carried_scales.items():
        changes.store(part_data(obj), PartData.carried_scale, carried)

    made = _make_helpers(changes, wanted.new_helpers)

    def real(planned: Planned) -> Object:
        return made[planned] if isinstance(planned, NewHelper) else planned

    for helper, collection in wanted.collections.items():
        changes.link(real(helper), collection)
    for claim in wanted.claims:
        _write_claim(changes, real(claim.pivot), claim)
    for record in wanted.released:
        changes.store(record, JointRecord.pivot, None)

    for helper, basis in wanted.bases.items():
        transforms.set_basis(changes, real(helper), basis)
    for obj, location in wanted.locations.items():
        changes.set(obj, "location", location)
    for obj, inverse in wanted.inverses.items():
        transforms.set_parent_inverse(changes, obj, inverse)

    for obj in wanted.former_children:
        changes.store(object_data(obj), ObjectData.link, None)
    _write_parents(changes, wanted.parentings, wanted.roots, real)
    write_retirement(changes, wanted.retirement)


def write_retirement(changes: Transaction, retirement: Retirement) -> None:
    for obj, parent, matrix in retirement.orphans:
        if parent is None:
            changes.parent(obj, None)
            changes.set(obj, "matrix_basis", matrix_math.for_blender(matrix))
        else:
            changes.parent(obj, parent, matrix_math.for_blender(matrix))
    for pivot in retirement.parked:
        changes.parent(pivot, None)
        changes.store(object_data(pivot), ObjectData.link, None)
        changes.unlink(pivot)
    for helper in retirement.removed:
        changes.remove(helper)


def _make_helpers(changes: Transaction, helpers: list[NewHelper]) -> dict[NewHelper, Object]:
    made: dict[NewHelper, Object] = {}
    for helper in helpers:
        if original := helper.original:
            made[helper] = changes.made(cast(Object, original.copy()))
    blank = [helper for helper in helpers if not helper.original]
    objects = empties.make(changes, [(helper.name, helper.role) for helper in blank])
    for helper, obj in zip(blank, objects, strict=True):
        made[helper] = obj
        if helper.scale:
            obj.scale = helper.scale
    return made


def _write_claim(changes: Transaction, pivot: Object, claim: PivotClaim) -> None:
    if claim.starts_reversed:
        changes.store(pivot_data(pivot), PivotData.is_reversed, True)
    if claim.is_inverted:
        inversion.invert(changes, pivot, action_slots.claimed(changes, pivot))
    if claim.record:
        changes.store(pivot_data(pivot), PivotData.owner, claim.record.id_data)
        changes.store(claim.record, JointRecord.pivot, pivot)


def _write_parents(
    changes: Transaction,
    parentings: list[Parenting],
    roots: list[Root],
    real: Callable[[Planned], Object],
) -> None:
    # Blender ignores a parent that would make a cycle, so all the old parents go first.
    for obj in [real(parenting.child) for parenting in parentings] + [root.obj for root in roots]:
        if obj.parent is not None:
            changes.parent(obj, None)
    for obj, outer, basis in roots:
        if outer is not None:
            changes.parent(obj, outer.parent)
            changes.set(obj, "parent_type", outer.parent_type)
            changes.set(obj, "parent_bone", outer.parent_bone)
            changes.set(obj, "parent_vertices", outer.parent_vertices)
            transforms.set_parent_inverse(changes, obj, outer.inverse)
        if basis is not None:
            transforms.set_basis(changes, obj, basis)
    # Blender walks up from each new parent, so this is fastest from the leaves.
    for child, parent, inverse in reversed(parentings):
        transforms.set_parent(changes, real(child), real(parent), inverse)
