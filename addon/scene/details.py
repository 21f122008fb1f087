"""The properties that the solver does not need: shape, mass data, colour, velocity, origin."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from ...core.bulk import in_bulk
from ...core.cframe import IDENTITY, CFrame
from ...core.combine import turned
from ...core.model import Model, Part, Solid
from ...core.sizes import NOISE, round_size
from . import paint, solids
from .reading import Reading
from .solids import Form
from .space import Array
from .stored import data_of, document_in, source_in


@in_bulk()
def detailed(reading: Reading, only: Iterable[int] | None = None) -> Model:
    """The reading's model with these filled in, for all parts or some.

    A primitive that lies otherwise than Roblox's, such as Blender's upright cylinder, has its
    part's frame turned to match.
    """
    parts, sources = list(reading.model.parts), mesh_objects(reading)
    chosen = list(range(len(parts)) if only is None else only)
    measured = [part for part in chosen if _needs_measuring(sources[part], parts[part])]
    found = solids.forms(reading.layout.survey.scene, [sources[part] for part in measured])
    forms = dict(zip(measured, found, strict=True))
    look = cache(paint.look_of)
    turns: dict[int, CFrame] = {}
    for index in chosen:
        obj, part = sources[index], parts[index]
        data = data_of(obj)
        fields: dict[str, Any] = {
            "material": data.material,
            "density": data.density if data.has_density else None,
            "can_collide": data.can_collide,
            "velocity": data.velocity[:],
            "angular_velocity": data.angular_velocity[:],
            "document": document_in(data),
            "source": source_in(data),
        }
        if data_of(obj.data).is_borrowed:
            *color, transparency = data_of(obj.data).look
            fields["color"], fields["transparency"] = paint.rounded(
                (tuple(map(round, color)), transparency)
            )
        elif material := obj.active_material:
            fields["color"], fields["transparency"] = look(material)
        if form := forms.get(index):
            shaped, turn = _shaped(part, form, is_automatic=data.class_name == "AUTO")
            fields |= shaped
            if turn != IDENTITY:
                turns[index] = turn
        elif part.shape == "Mesh" and (saved := data.solid[:])[3] > 0:
            fields["solid"] = Solid(saved[:3], saved[3], saved[4:7], saved[7:13], bool(saved[13]))
        is_known = fields["source"] is not None and (
            data_of(obj.data).is_stock or data_of(obj.data).is_borrowed
        )
        fields["has_new_mesh"] = fields.get("shape", part.shape) == "Mesh" and not is_known
        parts[index] = part._replace(**fields)
    return turned(replace(reading.model, parts=parts), turns)


class Drawn(NamedTuple):
    """What shows a part."""

    obj: Any
    #: Where the object's own space is in the world.
    world: Array
    #: The object of the scene that shows it: itself, or else a collection instance.
    shown_by: Any


def drawn(reading: Reading) -> list[Drawn]:
    """For each part, also those in collection instances."""
    layout = reading.layout
    worlds = layout.survey.world[layout.nodes]
    return list(map(Drawn, layout.objects, worlds, layout.objects)) + [
        Drawn(obj, matrix @ world, instancer)
        for instancer, inner, matrix in reading.instances
        for obj, world, _ in drawn(inner)
    ]


def mesh_objects(reading: Reading) -> list[Any]:
    """The mesh object of each part, also of those in collection instances."""
    inner = [obj for _, shown, _ in reading.instances for obj in mesh_objects(shown)]
    return [*reading.layout.objects, *inner]


def _needs_measuring(obj: Any, part: Part) -> bool:
    data = data_of(obj)
    if data.class_name == "AUTO":
        return True
    # An imported mesh has the engine's own figures, or else nothing but a stand-in to measure.
    is_imported = data.solid[3] > 0 or data_of(obj.data).is_stock
    return part.shape != "Block" and not is_imported


def _shaped(part: Part, form: Form, *, is_automatic: bool) -> tuple[dict[str, Any], CFrame]:
    if not is_automatic and part.shape != "Mesh":
        return {}, form.turn if form.shape == part.shape else IDENTITY
    x, y, z = (abs(side) for side in form.turn.inverse().vector_to_world(part.size))
    fits = zip(round_size(form.shape, (x, y, z)), (x, y, z), strict=True)
    is_round = all(math.isclose(a, b, rel_tol=2000 * NOISE) for a, b in fits)
    if is_automatic and form.shape != "Mesh" and is_round:
        return {"class_name": "Part", "shape": form.shape}, form.turn
    return {"solid": form.solid}, IDENTITY
