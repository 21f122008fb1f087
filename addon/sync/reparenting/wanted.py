"""The hierarchy that Sync wants, as plain data. It lists only what differs from the scene."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from bpy.types import Collection, Object

from ...data.matrix_math import Array
from ...data.object_records import JointRecord
from ..empties import Role


@dataclass(eq=False, slots=True)
class NewHelper:
    """A spacer or a pivot that does not exist yet."""

    name: str
    role: Role
    scale: list[float] | None = None
    #: The pivot to copy, in place of making a blank one.
    original: Object | None = None


#: An object of the wanted hierarchy.
Planned = Object | NewHelper


class PivotClaim(NamedTuple):
    """A pivot that changes its motor, or the side of it that it moves."""

    pivot: Planned
    #: The motor's record, if the pivot is new to it.
    record: JointRecord | None
    #: It is new and moves Part0, so it starts out reversed.
    starts_reversed: bool
    #: Its pose and keys are for the other side, and must be inverted.
    is_inverted: bool


class Parenting(NamedTuple):
    child: Planned
    parent: Planned
    #: The parent inverse, from `matrix_math.for_blender`.
    inverse: Any


class OuterParent(NamedTuple):
    """The object of the user's that a whole rig is under, in the terms of Blender's `Object`."""

    parent: Object | None
    parent_type: str
    parent_bone: str
    parent_vertices: Any
    inverse: Array


class Root(NamedTuple):
    """A root that loses its parent. It has an outer parent, a new basis, or needs neither."""

    obj: Object
    outer: OuterParent | None = None
    basis: Array | None = None


class Orphan(NamedTuple):
    """An object whose parent retires."""

    obj: Object
    parent: Object | None
    #: Its parent inverse or, if it gets no parent, its basis.
    matrix: Array


class Retirement(NamedTuple):
    """The helpers that leave the scene."""

    orphans: list[Orphan]
    #: Pivots that stay in the file, for their keys.
    parked: list[Object]
    removed: list[Object]


class WantedHierarchy(NamedTuple):
    #: Parts whose scale moves into their mesh, each with that scale as a matrix.
    resized: dict[Object, Array]
    new_helpers: list[NewHelper]
    #: For each helper that is not in the scene, the collection to link it to.
    collections: dict[Planned, Collection]
    #: New values of `PartData.carried_scale`.
    carried_scales: dict[Object, tuple[float, ...]]
    claims: list[PivotClaim]
    #: The records of inactive motors whose pivots have no keys to keep.
    released: list[JointRecord]
    #: The bases of helpers. A part keeps its own, but for the `locations` of far ones.
    bases: dict[Planned, Array]
    locations: dict[Object, list[float]]
    #: Spacers, then pivots, then parts, each from the roots down.
    parentings: list[Parenting]
    #: New parent inverses for the user's objects under pivots that move.
    inverses: dict[Object, Array]
    roots: list[Root]
    #: Roots on which Sync's last parent is still noted.
    former_children: list[Object]
    retirement: Retirement
