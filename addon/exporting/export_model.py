"""Export: a Roblox file, and for meshes that Roblox does not have yet, a mesh file and a script."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import bpy
from bpy.types import Object, Scene

from ...core import files
from ...core.checks import Finding
from ...core.dom import roblox_files
from ...core.errors import RootPartError
from ...core.files import ROBLOX_SUFFIXES, suffix_of
from ...core.model.instances import Model
from ...core.wording import listed
from ..data import mesh_cache, progress
from ..meshes import shaders
from ..read import eligibility, part_details, part_shapes
from ..read.reading import Reading, read
from ..read.scope import WHOLE_SCENE, Scope
from ..sync import problems
from . import export_meshes, rest_pose, roblox_document, uploads
from .proof import prove_model

SUFFIXES = ROBLOX_SUFFIXES + export_meshes.SUFFIXES


class Outcome(NamedTuple):
    #: What the checks found that is an error. The file is written all the same.
    errors: list[Finding]
    notes: list[str]


def export(scene: Scene, target: str, scope: Scope = WHOLE_SCENE) -> Outcome:
    """Write the scene at rest, in the format that the suffix of ``target`` names."""
    path, suffix = Path(bpy.path.abspath(target)), suffix_of(target)
    if suffix not in SUFFIXES:
        raise RootPartError(f"{path}: its name must end in one of {', '.join(SUFFIXES)}")
    mesh_cache.forget()  # Blender does not report every change to what is hidden.
    with files.all_or_none() as outputs, rest_pose.shown(scene) as graph:
        reading = read(scene, scope, at_rest=True)
        graph.update()  # Measuring can make Blender merge its metaballs anew.
        errors = [finding for finding in problems.find(reading) if finding.severity == "error"]
        left_out = _left_out(reading)
        drawn, procedural = part_details.drawn(reading), _procedural(reading)
        progress.report(0.4)
        meshes = uploads.Uploads(reading, part_details.detailed(reading), graph)
        package, notes = roblox_document.package(reading, meshes.model, scope, path), []
        if suffix in ROBLOX_SUFFIXES:
            export = package.composed()
            data = roblox_files.serialised(meshes.marked(export, package.forest), path)
            expected = [obj for obj in scope.objects_in(scene) if obj not in scope.aids]
            prove_model.prove(data, export, package.forest, reading, graph, expected, left_out)
            outputs.path_for(path).write_bytes(data)
            notes += export.notes
        progress.report(0.9)
        notes += meshes.write(outputs, package.forest, path)
    return Outcome(
        errors, notes + _omissions(scene, left_out) + _unseen(drawn, meshes.model) + procedural
    )


def _left_out(reading: Reading) -> dict[Object, str]:
    """Why each object that has geometry is no part, also of those in collection instances."""
    reasons: dict[Object, str] = {}
    for shown in _readings(reading):
        reasons |= eligibility.left_out(shown.part_index.hierarchy)
    return reasons


def _readings(reading: Reading) -> list[Reading]:
    """``reading``, and that of each collection that it instances, at any depth."""
    readings, met = [reading], {reading}
    for outer in readings:
        for _, inner, _ in outer.instances:
            if inner not in met:
                met.add(inner)
                readings.append(inner)
    return readings


def _procedural(reading: Reading) -> list[str]:
    materials = {
        material
        for shown in _readings(reading)
        for obj, shape in zip(shown.part_index.objects, shown.part_index.boxes.shapes, strict=True)
        for material in part_shapes.materials_of(obj, shape)
    }
    names = sorted(
        material.name for material in materials if material and shaders.is_procedural(material)
    )
    advice = "A colour that nodes compute goes out flat, so bake these materials to images"
    return [f"{advice}: {listed(names, most=20)}."] if names else []


def _unseen(drawn: list[part_details.Drawn], model: Model) -> list[str]:
    """Hiding changes nothing in the file, which the user may not expect."""
    names = dict.fromkeys(
        obj.name if shown_by == obj or obj.hide_viewport else shown_by.name
        for (obj, _, shown_by), part in zip(drawn, model.parts, strict=False)
        if part.class_name != "Terrain" and (obj.hide_viewport or not shown_by.visible_get())
    )
    advice = "To leave one out, turn off its Roblox Part, or export with Selected Only."
    return [f"Exported, although hidden: {listed(names, most=20)}. {advice}"] if names else []


def _omissions(scene: Scene, left_out: dict[Object, str]) -> list[str]:
    """A sentence for each reason. What the user cannot see needs none."""
    present = set(scene.objects) if left_out else set()
    names: dict[str, list[str]] = {}
    for obj, reason in left_out.items():
        if obj.visible_get() if obj in present else not obj.hide_viewport:
            names.setdefault(reason, []).append(obj.name)
    return [
        f"Left out, because {'each' if labels[1:] else 'it'} {reason}: {listed(labels, most=20)}."
        for reason, labels in names.items()
    ]
