"""The side of an export that is about meshes which Roblox does not have yet."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...core.combine import excerpt
from ...core.errors import RootPartError
from ...core.explain import counted
from ...core.exporting import Export, packaging
from ...core.files import Outputs, suffix_of
from ...core.forest import Forest
from ...core.formats import Document
from ...core.model import Model
from ...core.solver import solve
from ...core.studio import rig
from . import details, mesh_export
from .reading import Reading


class Uploads:
    def __init__(self, reading: Reading, model: Model) -> None:
        self._reading = reading
        #: The model to write. Any parts that it has gained come last, under labels of their own.
        self.model = model

    def marked(self, export: Export, forest: Forest) -> Document:
        """The document to write beside the meshes. Its instances keep their numbers."""
        return export.document

    def write(self, outputs: Outputs, forest: Forest, target: Path) -> list[str]:
        """Write the mesh file and its script. Returns what the user should know."""
        meshes = [at for at, part in enumerate(forest.model.parts) if part.has_new_mesh]
        is_alone = suffix_of(target) in mesh_export.SUFFIXES
        if is_alone and not meshes:
            raise RootPartError("Roblox has every shape already, so there is no mesh; write .rbxm")
        if not meshes:
            return []
        path, reading = target if is_alone else target.with_suffix(".meshes.glb"), self._reading
        labels = (part.label for part in reading.model.parts)
        drawn = dict(zip(labels, details.drawn(reading), strict=True))
        parts = [forest.model.parts[at] for at in meshes]
        objects = [drawn[part.label].obj for part in parts]
        scene = reading.layout.survey.scene
        written = mesh_export.export(scene, str(outputs.path_for(path)), objects, parts)

        # Beside a Roblox file, the script need only know the assemblies that have a new mesh.
        roots = {forest.root[at] for at in meshes}
        kept = [at for at, root in enumerate(forest.root) if is_alone or root in roots]
        row_of = {at: row for row, at in enumerate(kept)}
        model = packaging.without_services(replace(excerpt(forest.model, kept), clips=()))
        text = rig.script(
            solve(model),
            {row_of[at]: name for at, name in zip(meshes, written.names, strict=True)},
            {row_of[at] for at, is_bent in zip(meshes, written.skinned, strict=True) if is_bent},
        )
        script = path.with_name(f"{path.stem.removesuffix('.meshes')}.rig.luau")
        outputs.path_for(script).write_text(text, encoding="utf-8")
        count = counted(len(meshes), "mesh", "meshes")
        return [
            f"Studio must upload {count}: import {path.name}, select it, and run {script.name}."
        ]


@contextmanager
def prepared(reading: Reading, model: Model, graph: Any) -> Iterator[Uploads]:
    """``model`` is that of ``reading``, in detail, and ``graph`` is the scene evaluated at rest."""
    yield Uploads(reading, model)
