"""Export: a Roblox file, and for meshes that Roblox does not have yet, a mesh file and a script."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import bpy
from bpy.types import Scene

from ...core import formats
from ...core.checks import Finding
from ...core.combine import excerpt
from ...core.errors import RootPartError
from ...core.explain import counted
from ...core.exporting import compose, packaging
from ...core.files import PLACE_SUFFIXES, ROBLOX_SUFFIXES, replacing, suffix_of
from ...core.forest import Forest
from ...core.model import Container, Part
from ...core.solver import solve
from ...core.studio import rig
from . import details, mesh_export, problems, progress, sources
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
    reading = scope.read_at_rest(scene)
    whole = sources.whole_in(scope.tops) if suffix in ROBLOX_SUFFIXES else []
    if not (reading.model.parts or whole):
        raise RootPartError("There are no parts to export")
    errors = [found for found in problems.find(reading) if found.severity == "error"]

    progress.report(0.4)
    model = details.detailed(reading)
    items: list[Part | Container] = [*model.parts, *model.containers]
    documents = sources.documents([*whole, *(item.document for item in items)])
    whole = [number for number in whole if number in documents]
    if not (suffix in PLACE_SUFFIXES or any(documents[number].is_place for number in whole)):
        model = packaging.without_services(model)
    forest = packaging.packaged(solve(model, as_saved=reading.forest.as_saved), path.stem)

    if suffix in mesh_export.SUFFIXES:
        meshes = [at for at, part in enumerate(forest.model.parts) if part.shape == "Mesh"]
        if not meshes:
            raise RootPartError(
                "Every part is a primitive, so there is no mesh to import; write .rbxm"
            )
        return Outcome(errors, [_for_importer(reading, forest, meshes, path, is_alone=True)])
    document, meshes, notes = compose(forest, documents, whole)
    progress.report(0.9)
    formats.write(document, path)
    if meshes:
        notes.append(
            _for_importer(reading, forest, meshes, path.with_suffix(".meshes.glb"), is_alone=False)
        )
    return Outcome(errors, notes)


def _for_importer(
    reading: Reading, forest: Forest, meshes: list[int], path: Path, *, is_alone: bool
) -> str:
    """Write the mesh file and its script. Returns what to do with them."""
    labels = (part.label for part in reading.model.parts)
    objects = dict(zip(labels, details.mesh_objects(reading), strict=True))
    parts = [forest.model.parts[at] for at in meshes]
    scene = reading.layout.survey.scene
    written = mesh_export.export(scene, str(path), [objects[part.label] for part in parts], parts)

    # Beside a Roblox file, the script need only know the assemblies that have a new mesh.
    roots = {forest.root[at] for at in meshes}
    kept = [at for at, root in enumerate(forest.root) if is_alone or root in roots]
    row_of = {at: row for row, at in enumerate(kept)}
    model = packaging.without_services(replace(excerpt(forest.model, kept), clips=()))
    text = rig.script(
        solve(model),
        {row_of[at]: name for at, name in zip(meshes, written.names, strict=True)},
        {row_of[at] for at, is_skinned in zip(meshes, written.skinned, strict=True) if is_skinned},
    )
    script = path.with_name(f"{path.stem.removesuffix('.meshes')}.rig.luau")
    with replacing(script) as temporary:
        temporary.write_text(text, encoding="utf-8")
    count = counted(len(meshes), "mesh", "meshes")
    return f"Studio must upload {count}: import {path.name}, select it, and run {script.name}."
