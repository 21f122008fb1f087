"""What the overlay draws. Points are held in their objects' local space, so they follow moves."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ....core import physics
from ....core.assemblies.forest import Forest
from ....core.assemblies.pose import pivot_of
from ....core.cframe import Vector3
from ....core.physics.mass import adds_mass
from ... import views
from ...data import matrix_math
from ...data.matrix_math import Array
from ...live import Analysis
from ...objects import selection
from . import shapes

#: Okabe and Ito's colours, which stay distinct with any common colour blindness.
PALETTE = np.array([
    (86, 180, 233), (230, 159, 0), (0, 158, 115), (204, 121, 167),
    (240, 228, 66), (0, 114, 178), (213, 94, 0),
]) / 255  # fmt: skip
WHITE = (1.0, 1.0, 1.0)
#: The anchor of a point that stays where it is in the world.
WORLD = 0

_GHOSTS = 4
_MOST_GHOSTED = 500


class Layer(NamedTuple):
    #: The setting that shows it.
    switch: str
    figure: Callable[[Array, Array], Array]
    #: For each element and each of its points: the `session_uid` of an object, and a place in it.
    anchors: Array
    points: Array
    colors: Array
    sizes: Array
    width: float = 2.0
    #: Whether parts in front hide it.
    is_occluded: bool = False
    #: Where given, an element's points are averaged by these into one.
    weights: Array | None = None


class _Pen:
    """Makes layers from places in Blender's world."""

    def __init__(self, analysis: Analysis, parts: Sequence[int]) -> None:
        reading = analysis.reading
        hierarchy, self.units = reading.part_index.hierarchy, reading.part_index.units
        objects, instances = (
            [reading.objects[part] for part in parts],
            [reading.model.parts[part] for part in parts],
        )
        self.row_of = np.zeros(len(reading.model.parts), int)
        self.row_of[parts] = np.arange(len(parts))
        self._uids = np.array([obj.session_uid for obj in objects], np.int64)
        self._inverses = matrix_math.inverse(
            hierarchy.world[[hierarchy.nodes[obj] for obj in objects]]
        )
        self._frames = self.units.matrices([part.cframe for part in instances])
        self._sides = self.units.dimensions(np.reshape([part.size for part in instances], (-1, 3)))

    def centers(self, parts: Any) -> Array:
        centers: Array = self._frames[self.row_of[parts], :3, 3]
        return centers

    def corners(self, parts: Any) -> Array:
        """A little outside each part's box, so that the surface does not hide them."""
        frames, sides = self._frames[self.row_of[parts]], self._sides[self.row_of[parts]]
        local = shapes.CORNERS * (sides * 1.004 + 0.02 / self.units.studs_per_unit)[:, None]
        corners: Array = local @ frames[:, :3, :3].swapaxes(1, 2) + frames[:, None, :3, 3]
        return corners

    def marker_sizes(self, parts: Any) -> Array:
        middles = np.median(self._sides[self.row_of[parts]], axis=1)
        sizes: Array = (0.2 * middles).clip(0.15 / self.units.studs_per_unit)
        return sizes

    def layer(
        self,
        switch: str,
        figure: Any,
        parts: Any,
        points: Array,
        colors: Any,
        sizes: Any = 0.0,
        **look: Any,
    ) -> Layer:
        """``parts`` carry ``points``: one for each element, or one for each of its points."""
        rows = np.broadcast_to(
            self.row_of[np.reshape(parts, (len(points), -1) if len(points) else (0, 1))],
            points.shape[:2],
        )
        inverses = self._inverses[rows]
        local = np.einsum("nkij,nkj->nki", inverses[..., :3, :3], points) + inverses[..., :3, 3]
        return _layer(switch, figure, local.astype(np.float32), colors, sizes, **look)._replace(
            anchors=self._uids[rows]
        )


def _layer(
    switch: str,
    figure: Any,
    points: Array,
    colors: Any,
    sizes: Any = 0.0,
    alpha: float = 1.0,
    **look: Any,
) -> Layer:
    rgba = np.full((len(points), 4), alpha, np.float32)
    rgba[:, :3] = colors
    anchors = np.full(points.shape[:2], WORLD)
    return Layer(switch, figure, anchors, points, rgba, np.broadcast_to(sizes, len(points)), **look)


def color_numbers(forest: Forest, orders: Sequence[int]) -> dict[int, int]:
    """A colour for each root. It comes from the assembly's oldest part, so edits seldom change it.

    Assemblies that an inactive joint lies between are given different ones.
    """
    neighbours: dict[int, list[int]] = {}
    for joint, reason in zip(forest.model.joints, forest.reason, strict=True):
        if reason and joint.part0 is not None and joint.part1 is not None:
            for a, b in itertools.permutations((joint.part0, joint.part1)):
                neighbours.setdefault(forest.root[a], []).append(forest.root[b])
    numbers: dict[int, int] = {}
    for part, root in enumerate(forest.root):
        if root not in numbers:
            first = (orders[part] - 1 if part < len(orders) else part) % len(PALETTE)
            taken = {numbers.get(other) for other in neighbours.get(root, ())}
            choices = ((first + step) % len(PALETTE) for step in range(len(PALETTE)))
            numbers[root] = next((choice for choice in choices if choice not in taken), first)
    return numbers


def assemblies(analysis: Analysis, with_lone: bool) -> list[Layer]:
    forest = analysis.forest
    parts = np.array(range(len(forest.root)) if with_lone else sorted(forest.joints_at), int)
    pen, numbers = (
        _Pen(analysis, parts.tolist()),
        color_numbers(forest, analysis.reading.part_index.orders),
    )
    colors = PALETTE[[numbers[root] for root in forest.root]]
    is_root = np.array(forest.root, int)[parts] == parts
    is_anchored = np.array([forest.model.parts[part].anchored for part in parts], bool)
    edges = np.array([(forest.parent[part], part) for part in parts[~is_root]], int).reshape(-1, 2)
    pairs = (
        (joint.part0, joint.part1)
        for joint, why in zip(forest.model.joints, forest.reason, strict=True)
        if why
    )
    inactive = np.array([pair for pair in pairs if None not in pair], int).reshape(-1, 2)

    def markers(switch: str, figure: Any, chosen: Array) -> Layer:
        return pen.layer(
            switch,
            figure,
            chosen,
            pen.centers(chosen[:, None]),
            colors[chosen],
            pen.marker_sizes(chosen),
            width=3.0,
        )

    return [
        pen.layer(
            "outlines", shapes.boxes, parts, pen.corners(parts), colors[parts], is_occluded=True
        ),
        pen.layer(
            "arrows",
            shapes.arrows,
            edges,
            pen.centers(edges),
            colors[edges[:, 1]],
            1.2 * pen.marker_sizes(edges[:, 1]),
        ),
        pen.layer("inactive", shapes.dashes, inactive, pen.centers(inactive), WHITE, width=3.0),
        markers("roots", shapes.diamonds, parts[is_root & ~is_anchored]),
        markers("anchors", shapes.pins, parts[is_anchored]),
    ]


def moving_side(analysis: Analysis, uid: int, position: int) -> list[Layer]:
    forest, part = analysis.forest, analysis.part_of.get(uid)
    joint = None if part is None else selection.joint_of(forest, part, position)
    start = None if joint is None else forest.moving_side(joint)
    if joint is None or start is None:
        return []
    parts = [below for below, _ in forest.subtree(start)]
    pen = _Pen(analysis, parts)
    pivot = pen.units.to_units([[pivot_of(forest.model, forest.model.joints[joint]).position]])
    return [
        pen.layer(
            "moving_side",
            shapes.solids,
            parts,
            pen.corners(parts),
            WHITE,
            alpha=0.16,
            is_occluded=True,
        ),
        pen.layer(
            "moving_side",
            shapes.balls,
            [start],
            pivot,
            WHITE,
            0.4 * pen.marker_sizes([start]),
            width=1.5,
        ),
    ]


def center_of_mass(analysis: Analysis, uid: int) -> list[Layer]:
    part = analysis.part_of.get(uid)
    if part is None or part not in analysis.forest.joints_at:
        return []
    forest = views.weighed(analysis, part)
    root = forest.root[part]
    parts = (
        [root]
        if physics.is_grounded(forest, root)
        else [member for member in forest.members[root] if adds_mass(forest, member)]
    )
    pen, instances = _Pen(analysis, parts), [forest.model.parts[index] for index in parts]
    masses = [physics.part_mass(each) for each in instances]
    points = pen.units.to_units(
        [
            [
                each.cframe.point_to_world(mass.center)
                for each, mass in zip(instances, masses, strict=True)
            ]
        ]
    )
    weights = np.array([mass.mass for mass in masses])
    size = 0.6 * pen.marker_sizes([root])
    return [
        pen.layer(
            "center_of_mass",
            shapes.balls,
            [parts],
            points,
            PALETTE[4],
            size,
            weights=weights / weights.sum(),
        )
    ]


def flight(
    analysis: Analysis, uid: int, impulse: Vector3, cursor: Vector3, seconds: float
) -> list[Layer]:
    """The impulse, the velocity and spin that it gives, and ghosts of the flight that follows."""
    body = views.struck(analysis, uid, impulse, cursor)
    if body is None:
        return []
    parts = analysis.forest.members[body.root][:_MOST_GHOSTED]
    pen = _Pen(analysis, parts)
    units, corners, center = pen.units, pen.corners(parts), pen.units.to_units(body.center_of_mass)
    steps = 8 * _GHOSTS
    motions = units.matrices(list(itertools.islice(body.flight(seconds / steps), steps + 1)))
    path = motions[:, :3, :3] @ center + motions[:, :3, 3]
    ghosts = np.concatenate(
        [corners @ motion[:3, :3].T + motion[:3, 3] for motion in motions[8::8]]
    )
    # The velocity is drawn as far as it goes in a tenth of a second, and the spin at a stud
    # for each revolution a second.
    push = units.to_units(impulse) * 2 / max(float(np.linalg.norm(impulse)), 1e-9)
    vectors = np.array([
        (cursor - push, cursor),
        (center, center + units.to_units(body.linear_velocity) / 10),
        (center, center + units.to_units(body.angular_velocity) / (2 * np.pi)),
    ])  # fmt: skip
    head = 0.4 / units.studs_per_unit
    return [
        _layer("show_impulse", shapes.boxes, ghosts, WHITE, alpha=0.35, width=1.0),
        _layer("show_impulse", shapes.lines, np.stack([path[:-1], path[1:]], axis=1), PALETTE[4]),
        _layer("show_impulse", shapes.arrows, vectors, PALETTE[[6, 2, 3]], head, width=3.0),
    ]


def hidden(analysis: Analysis) -> frozenset[int]:
    """The parts that are not on show."""
    return frozenset(obj.session_uid for obj in analysis.reading.objects if not obj.visible_get())
