"""Export: a Roblox file, and for meshes that Roblox does not have yet, a mesh file and a script."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

import bpy
from bpy.types import Scene

from ...core import files, formats
from ...core.checks import Finding
from ...core.errors import RootPartError
from ...core.explain import listed
from ...core.files import ROBLOX_SUFFIXES, suffix_of
from . import (
    composing,
    details,
    eligibility,
    memo,
    mesh_export,
    problems,
    progress,
    proof,
    rest_pose,
    uploads,
)
from .reading import Reading
from .scope import Scope

SUFFIXES = ROBLOX_SUFFIXES + mesh_export.SUFFIXES


class Outcome(NamedTuple):
    #: What the checks found that is an error. The file is written all the same.
    errors: list[Finding]
    notes: list[str]


def export(scene: Scene, target: str, scope: Scope | None = None) -> Outcome:
    """Write the scene at rest, in the format that the suffix of ``target`` names."""
    path, suffix = Path(bpy.path.abspath(target)), suffix_of(target)
    if suffix not in SUFFIXES:
        raise RootPartError(f"{path}: its name must end in one of {', '.join(SUFFIXES)}")
    scope = scope or Scope([scene.collection])
    memo.forget()  # Blender does not report every change to what is hidden.
    with files.all_or_none() as outputs, rest_pose.shown(scene) as graph:
        reading = scope.read_at_rest(scene)
        graph.update()  # Measuring can make Blender merge its metaballs anew.
        errors = [found for found in problems.find(reading) if found.severity == "error"]
        left_out = _left_out(reading)
        progress.report(0.4)
        meshes = uploads.Uploads(reading, details.detailed(reading), graph)
        package, notes = composing.package(reading, meshes.model, scope, path), []
        if suffix in ROBLOX_SUFFIXES:
            export = package.composed()
            data = formats.serialised(meshes.marked(export, package.forest), path)
            expected = scene.objects.values() if scope.objects is None else scope.objects
            proof.prove(data, export, package.forest, reading, graph, expected, left_out)
            outputs.path_for(path).write_bytes(data)
            notes += export.notes
        progress.report(0.9)
        notes += meshes.write(outputs, package.forest, path)
    return Outcome(errors, notes + _omissions(scene, left_out))


def _left_out(reading: Reading) -> dict[Any, str]:
    """Why each object that has geometry is no part, also of those in collection instances."""
    found: dict[Any, str] = {}
    pending, met = [reading], {reading}
    for own in pending:
        found |= eligibility.left_out(own.layout.survey)
        for _, inner, _ in own.instances:
            if inner not in met:
                met.add(inner)
                pending.append(inner)
    return found


def _omissions(scene: Scene, left_out: dict[Any, str]) -> list[str]:
    """A sentence for each reason. What the user cannot see needs none."""
    present = set(scene.objects) if left_out else set()
    names: dict[str, list[str]] = {}
    for obj, reason in left_out.items():
        if obj.visible_get() if obj in present else not obj.hide_viewport:
            names.setdefault(reason, []).append(obj.name)
    return [
        f"Left out, because {'each' if own[1:] else 'it'} {reason}: {listed(own, most=20)}."
        for reason, own in names.items()
    ]
