"""Whether meshes have the shapes of parts. Everything is in studs, and in Blender's axes.

A mesh is compared in its part's unit box, so that one comparison serves all parts that differ only
in size and place.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from mathutils.bvhtree import BVHTree

from ....core.convert import collision
from ....core.model.classes import Shape
from ....core.model.instances import Collision
from ...data import roblox_axes
from ...meshes import primitives
from ...meshes.evaluated import Array, Surface
from ...meshes.surface_distance import gap

#: A primitive, a file's own hulls, or None for any mesh that fills the box.
Form = Shape | Collision | None

#: The share of a side that rounding may cost.
_NOISE = 3e-4
#: The share of its diameter by which the facets of a ball or cylinder may miss it.
_FACETS = {"Ball": np.full(3, 0.06), "Cylinder": np.array([0, 0.05, 0.05])}


class _Mesh(NamedTuple):
    """A surface, scaled to fill the unit box."""

    surface: Surface
    #: The same for meshes that differ only in their box.
    key: Hashable
    #: From the unit box to where the surface was.
    box: Array


def misfits(
    surfaces: Sequence[Surface], to_box: Array, forms: Sequence[Form], slack: Array
) -> list[int]:
    """The rows whose surface, taken through ``to_box``, is not its form in the unit box.

    ``slack`` is how far off it may be, along each axis of that box.
    """
    numbers: dict[int, int] = {}
    which = [numbers.setdefault(id(surface), len(numbers)) for surface in surfaces]
    meshes = list(map(_in_unit_box, {id(surface): surface for surface in surfaces}.values()))
    placed = (to_box @ np.array([mesh.box for mesh in meshes])[which])[:, :3]
    whole = placed.round()
    placed = np.where(abs(placed - whole) < slack[..., None] / 8, whole, placed.round(4)) + 0.0
    keys = np.ascontiguousarray(placed).reshape(-1, 12).view("V96").ravel().tolist()

    kinds: dict[Hashable, int] = {}
    kind_of = [kinds.setdefault(mesh.key, len(kinds)) for mesh in meshes]
    groups: dict[Hashable, list[int]] = {}
    for row, key in enumerate(zip(map(kind_of.__getitem__, which), forms, keys, strict=True)):
        groups.setdefault(key, []).append(row)

    verdicts = []
    for rows in groups.values():
        surface, form = meshes[which[rows[0]]].surface.moved(placed[rows[0]]), forms[rows[0]]
        if len(surface.triangles) and not _fits(surface, form, slack[rows].min(axis=0)):
            fits = cache(
                lambda sides, surface=surface, form=form: _fits(surface, form, np.array(sides))
            )
            verdicts += [row for row in rows if not fits(tuple(slack[row].round(5)))]
    return sorted(verdicts)


def _in_unit_box(surface: Surface) -> _Mesh:
    box = np.eye(4)
    if not len(surface.triangles):
        return _Mesh(surface, None, box)
    low, high = surface.points.min(axis=0), surface.points.max(axis=0)
    sides = np.maximum(high - low, 1e-12)
    box[(0, 1, 2), (0, 1, 2)], box[:3, 3] = sides, (low + high) / 2
    points = ((surface.points - box[:3, 3]) / sides).round(5) + 0.0
    return _Mesh(surface._replace(points=points), (points.tobytes(), surface[1].tobytes()), box)


def _fits(surface: Surface, form: Form, slack: Array) -> bool:
    slack = slack + _NOISE
    if not np.isfinite(surface.points).all():
        return False
    if form is None:
        points = surface.points[np.unique(surface.triangles)]
        beyond = np.array([-points.min(axis=0), points.max(axis=0)]) - 0.5
        return bool((abs(beyond) <= slack).all())
    if isinstance(form, Collision):
        # Finding the faces of hulls is slow, and their points are usually enough.
        if _match(roblox_axes.swap(collision.points(form.data) / form.size), surface, slack):
            return True
        wanted = _triangulated(primitives.saved_hulls(form) or primitives.primitive("Block"))
    else:
        wanted, slack = _primitive(form), slack + _FACETS.get(form, 0)
    if _match(wanted.points, surface, slack):
        return True
    first, second = (side._replace(points=side.points / slack) for side in (surface, wanted))
    if _lies_on(first, second) and _lies_on(second, first):
        return True
    # Tris to Quads may flip the diagonal of a bent quad, and hulls are only a stand-in.
    return isinstance(form, Collision) and bool((gap(wanted, surface, slack.max()) <= slack).all())


def _match(points: Array, surface: Surface, slack: Array) -> bool:
    """A quick yes for a shape that nobody has touched: the same vertices, and no face gone."""
    if len(points) != len(surface.points) or not (abs(points - surface.points) <= slack).all():
        return False
    starts = surface.triangles.astype(np.int64)
    ends = starts[:, (1, 2, 0)]
    there, back = (np.sort(a * len(points) + b, None) for a, b in ((starts, ends), (ends, starts)))
    return bool((there == back).all())


@cache
def _primitive(shape: Shape) -> Surface:
    return _triangulated(primitives.primitive(shape))


def _triangulated(geometry: primitives.Geometry) -> Surface:
    fans = [
        (face[0], *face[corner : corner + 2])
        for face in geometry.faces
        for corner in range(1, len(face) - 1)
    ]
    return Surface(roblox_axes.swap(geometry.points), np.array(fans))


def _lies_on(surface: Surface, other: Surface) -> bool:
    """Whether the corners and the middle of each triangle are within one unit of ``other``."""
    tree: Any = BVHTree.FromPolygons(other.points.tolist(), other.triangles.tolist())
    corners = surface.points[np.unique(surface.triangles)]
    middles = surface.points[surface.triangles].mean(axis=1)
    reach = 3**0.5
    return all(
        tree.find_nearest(point, reach)[0] is not None
        for point in np.concatenate([corners, middles]).tolist()
    )
