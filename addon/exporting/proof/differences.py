"""How a file differs from the scene: in parts, places, shapes, looks, pivots or joints."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain
from typing import Any

import numpy as np

from ....core.assemblies import pose
from ....core.assemblies.forest import Forest
from ....core.model.classes import MOTORS
from ....core.model.sizes import MAX_SIDE, legal_size, round_size
from ...data import matrix_math, roblox_axes
from ...data.roblox_axes import Units
from ...data.stored import mesh_data, pivot_data
from ...meshes import part_materials, shaders
from ...meshes.evaluated import Array
from . import surfaces
from .evaluated_scene import Sight, worlds_of
from .readback import File

#: What float32 loses at each step down a hierarchy, as a share of the distance from the origin.
_DRIFT = 5e-7


def between(file: File, intended: Forest, rows: list[int], seen: Sight) -> list[str]:
    """A clause for each difference. ``seen`` is of these ``rows`` of the intended model."""
    comparison = _Comparison(file, intended, rows, seen)
    with np.errstate(all="ignore"):
        return [
            *comparison.strangers(),
            *comparison.shapes(),
            *comparison.looks(),
            *comparison.pivots(),
            *comparison.tree(),
        ]


class _Comparison:
    """A row is a position in ``seen``. Lengths are in studs, and in Blender's axes."""

    def __init__(self, file: File, intended: Forest, rows: list[int], seen: Sight) -> None:
        self._file, self._intended, self._rows, self._seen = file, intended, rows, seen
        self._parts = file.forest.model.parts
        #: The file's part in each row.
        self._written = [file.parts[row] for row in rows]
        self._frames = Units().matrices(file.cframes)
        self._frames[:, :3, :3] = matrix_math.rotations(self._frames)
        self._to_studs = matrix_math.scaling(np.full(3, seen.studs_per_unit))

    def strangers(self) -> Iterator[str]:
        known = {*self._written, *chain(*self._pieces.values())}
        for index in sorted(set(range(len(self._parts))) - known):
            yield f"{self._file.forest.model.path(self._parts[index])} is not in the scene"

    def shapes(self) -> Iterator[str]:
        if not self._rows:
            return
        parts = [self._parts[index] for index in self._written]
        is_new = [self._intended.model.parts[row].has_new_mesh for row in self._rows]
        forms = [
            None
            if new
            else part.collision
            if part.collision and part.collision.data
            else part.shape
            for part, new in zip(parts, is_new, strict=True)
        ]
        sides = self._sides[self._written]
        to_box = self._to_parts(self._written) @ self._seen.worlds
        to_box[:, :3] /= sides[..., None]
        slack = self._slack[self._written, None] / sides
        for row in surfaces.misfits(self._seen.surfaces, to_box, forms, slack):
            if row not in self._pieces and (told := self._misfit(row, to_box[row], slack[row])):
                yield f"{self._label(row)} {told}"
        for row, (part, surface) in enumerate(zip(parts, self._seen.surfaces, strict=True)):
            if not len(surface.triangles) and part.transparency < 1:
                if part.class_name != "Terrain":
                    yield f"{self._label(row)} would be visible, but has no faces"
        for row, pieces in self._pieces.items():
            if not self._are_pieces(row, pieces):
                yield f"the pieces of {self._label(row)} do not add up to it"
        for row in np.flatnonzero(is_new).tolist():
            if parts[row].class_name != "MeshPart" or parts[row].source in self._file.assets:
                yield f"{self._label(row)} has a new mesh, but would keep its old one"

    def looks(self) -> Iterator[str]:
        look_of = cache(lambda material: _plain_look(material.original))
        for row, (index, material) in enumerate(
            zip(self._written, self._seen.materials, strict=True)
        ):
            part, look = self._parts[index], material and look_of(material)
            if not look or look == (part.color, part.transparency):
                continue
            color, transparency = part_materials.rounded((part.color, part.transparency))
            if row in self._pieces or self._is_borrowed(row):
                continue
            if color != look[0]:
                yield f"{self._label(row)} would have the colour {color}, not {look[0]}"
            elif abs(transparency - look[1]) > 1e-3:
                yield f"{self._label(row)} would have Transparency {transparency}, not {look[1]}"

    def pivots(self) -> Iterator[str]:
        forest, motors = self._file.forest, []
        objects = dict(zip(self._written, self._seen.drawn, strict=True))
        for row, (index, (obj, _, shown_by)) in enumerate(objects.items()):
            above = self._motor(forest, index)
            if above is None or above not in objects or obj != shown_by:
                continue
            other = objects[above].obj
            if pivot := _pivot_between(obj, other) or _pivot_between(other, obj):
                joint = forest.model.joints[forest.joint_of(index)]
                end = joint.c1 if joint.part1 == index else joint.c0
                motors.append((row, index, pivot, end[:3]))
        if motors:
            rows, indices, empties, ends = map(list, zip(*motors, strict=True))
            shown = (self._to_parts(indices) @ worlds_of(empties))[:, :3, 3]
            gaps = np.linalg.norm(shown - roblox_axes.swap(ends), axis=1)
            for motor in np.flatnonzero(~(gaps <= 2 * self._slack[indices])).tolist():
                label, empty = self._label(rows[motor]), empties[motor].name
                yield f"{label} would turn about a point {gaps[motor]:.3g} studs from {empty}"

    def tree(self) -> Iterator[str]:
        """Which of a loop's welds is active makes no difference, so that may differ."""
        forest, intended, parts = self._file.forest, self._intended, self._file.parts
        for row, index in enumerate(parts):
            label, root = intended.model.parts[row].label, forest.root[index]
            if root != parts[intended.root[row]]:
                yield f"{label} would have {self._parts[root].name} as its root"
            elif forest.parent[index] is not None:
                motor, wanted = self._motor(forest, index), self._motor(intended, row)
                if motor != (None if wanted is None else parts[wanted]):
                    yield f"{label} would be held by another joint"

    @staticmethod
    def _motor(forest: Forest, part: int) -> int | None:
        """The parent of ``part``, if a motor is between them."""
        joint = forest.joint[part]
        is_motor = joint is not None and forest.model.joints[joint].class_name in MOTORS
        return forest.parent[part] if is_motor else None

    @cached_property
    def _pieces(self) -> dict[int, list[int]]:
        """The file's parts that show some of a row's object. Each is welded to that row's part."""
        model, rows_of = self._intended.model, dict[int, list[int]]()
        if len(self._rows) < len(model.parts):
            row_of: dict[int | None, int] = {part: row for row, part in enumerate(self._rows)}
            for joint in model.joints:
                if joint.part1 is not None and joint.part1 not in row_of and joint.part0 in row_of:
                    rows_of.setdefault(row_of[joint.part0], []).append(
                        self._file.parts[joint.part1]
                    )
        return rows_of

    @cached_property
    def _sides(self) -> Array:
        """The box that each part of the file fills."""
        sizes = (
            round_size(part.shape, part.size) if part.shape in ("Ball", "Cylinder") else part.size
            for part in self._parts
        )
        return Units().dimensions(np.fromiter(chain.from_iterable(sizes), float).reshape(-1, 3))

    @cached_property
    def _slack(self) -> Array:
        """How far each part of the file may be from its object."""
        forest, steps = self._file.forest, [4] * len(self._parts)
        reach = (abs(self._frames[:, :3, 3]) + self._sides).max(axis=1).tolist()
        for part in forest.order:
            if (parent := forest.parent[part]) is not None:
                steps[part], reach[part] = steps[parent] + 1, max(reach[part], reach[parent])
        slack: Array = pose.HOLD_DISTANCE + _DRIFT * np.multiply(steps, reach)
        return slack

    def _to_parts(self, parts: list[int]) -> Array:
        """From Blender's world to the frame of each of these parts of the file."""
        frames = self._frames[parts]
        back = frames[:, :3, :3].swapaxes(1, 2)
        matrices: Array = (
            matrix_math.rigid(back, -(back @ frames[:, :3, 3:])[..., 0]) @ self._to_studs
        )
        return matrices

    def _label(self, row: int) -> str | None:
        return self._intended.model.parts[self._rows[row]].label

    def _is_borrowed(self, row: int) -> bool:
        """Use My Meshes shows the asset itself, of which the file knows neither shape nor look."""
        obj: Any = self._seen.drawn[row].obj
        return obj.type == "MESH" and bool(mesh_data(obj.data).is_borrowed)

    def _misfit(self, row: int, to_box: Array, slack: Array) -> str | None:
        """What is wrong with a part whose object has another surface."""
        index = self._written[row]
        part, sides = self._parts[index], self._sides[index]
        points = self._seen.surfaces[row].moved(to_box).points
        low, high = points.min(axis=0), points.max(axis=0)
        is_centred = (abs(low + high) / 2 <= slack + 1e-3).all()
        if is_centred and self._is_borrowed(row):
            return None
        shown = Units().sizes((high - low) * sides)
        if not np.isfinite(shown).all():
            return "has a vertex or a transform that is not a number"
        if shown.max() > MAX_SIDE:
            return f"is over {MAX_SIDE:,.0f} studs long, which no part can be"
        if not is_centred and not part.collision:
            return f"would be {np.linalg.norm((low + high) / 2 * sides):.3g} studs out of place"
        if (abs(high - low - 1) > 2 * slack + 0.03).any() and not part.collision:
            return f"would have the Size {_told(legal_size(part.size))}, not {_told(shown)}"
        return "would have another shape, or another place"

    def _are_pieces(self, row: int, pieces: list[int]) -> bool:
        """Each vertex is in some piece's box, and each box is as small as its vertices allow."""
        surface = self._seen.surfaces[row]
        corners = surface._replace(points=surface.points[np.unique(surface.triangles)])
        is_held = np.zeros(len(corners.points), bool)
        for piece, to_part in zip(pieces, self._to_parts(pieces), strict=True):
            points = corners.moved(to_part @ self._seen.worlds[row]).points
            half, slack = self._sides[piece] / 2, self._slack[piece]
            is_inside = (abs(points) <= half + slack).all(axis=1)
            is_held |= is_inside
            inside = points[is_inside]
            if not len(inside) or (np.ptp(inside, axis=0) < 2 * (half - slack)).any():
                return False
        return bool(is_held.all())


def _pivot_between(obj: Any, above: Any) -> Any:
    """The parent of ``obj``, if that is a pivot whose parent is ``above`` or its spacer."""
    pivot = obj.parent
    holder = pivot and pivot_data(pivot).role == "PIVOT" and pivot.parent
    if holder and holder.type == "EMPTY":
        holder = holder.parent
    return pivot if holder == above else None


def _plain_look(material: Any) -> part_materials.Look | None:
    return None if shaders.has_image(material) else part_materials.look_of(material)


def _told(size: Any) -> str:
    return " x ".join(f"{side:.4g}" for side in size)
