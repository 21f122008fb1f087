"""The properties that the solver does not need: shape, mass data, colour, velocity, source."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from ...core.cframe import IDENTITY, CFrame
from ...core.gc_pause import gc_paused
from ...core.model.combine import turned
from ...core.model.instances import Model
from ..data import part_values
from ..data.matrix_math import Array
from ..data.stored import document_in, part_data, source_in
from .part_index import PartIndex
from .part_shapes import Judge
from .reading import Reading


@gc_paused()
def detailed(reading: Reading, only: Iterable[int] | None = None) -> Model:
    """The reading's model with these filled in, for all parts or some.

    A primitive that lies otherwise than Roblox's, such as Blender's upright cylinder, has its
    part's frame rotated to match.
    """
    parts, places, judge = list(reading.model.parts), _places(reading), cache(Judge)
    rotations: dict[int, CFrame] = {}
    for index in range(len(parts)) if only is None else only:
        part_index, part = places[index]
        data = part_data(part_index.objects[part])
        fields, rotation = judge(part_index).judged(part, parts[index])
        parts[index] = parts[index]._replace(
            density=data.density if data.has_density else None,
            document=document_in(data),
            source=source_in(data),
            uid=data.uid or None,
            **part_values.read(data),
            **fields,
        )
        if rotation != IDENTITY:
            rotations[index] = rotation
    return turned(replace(reading.model, parts=parts), rotations)


class Drawn(NamedTuple):
    """What shows a part."""

    obj: Any
    #: Where the object's own space is in the world.
    world: Array
    #: The object of the scene that shows it: itself, or else a collection instance.
    shown_by: Any


def drawn(reading: Reading) -> list[Drawn]:
    """For each part, also those in collection instances."""
    part_index = reading.part_index
    worlds = part_index.hierarchy.world[part_index.nodes]
    return list(map(Drawn, part_index.objects, worlds, part_index.objects)) + [
        Drawn(obj, matrix @ world, instancer)
        for instancer, inner, matrix in reading.instances
        for obj, world, _ in drawn(inner)
    ]


def _places(reading: Reading) -> list[tuple[PartIndex, int]]:
    """Each part's part index and its number there, also for parts in collection instances."""
    places = [(reading.part_index, part) for part in range(len(reading.part_index.nodes))]
    return places + [place for _, shown, _ in reading.instances for place in _places(shown)]
