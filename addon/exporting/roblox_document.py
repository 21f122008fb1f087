"""The Roblox file for a scene's model, with all else that its imported files held."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from ...core.assemblies.forest import Forest
from ...core.assemblies.solver import solve
from ...core.convert import packaging
from ...core.convert.originals import Original
from ...core.convert.write_model import Export, compose
from ...core.errors import RootPartError
from ...core.files import PLACE_SUFFIXES, ROBLOX_SUFFIXES, suffix_of
from ...core.model.instances import Container, Model, Part
from ..read import imported_models
from ..read.reading import Reading
from ..read.scope import Scope


class Package(NamedTuple):
    #: What the file is to solve to. Its parts keep the labels that they have in the scene.
    forest: Forest
    originals: dict[int, Original]
    whole: list[int]

    def composed(self) -> Export:
        return compose(self.forest, self.originals, self.whole)


def package(reading: Reading, model: Model, scope: Scope, path: Path) -> Package:
    """``model`` is that of ``reading``, in detail, and may have more parts at its end."""
    suffix = suffix_of(path)
    originals: dict[int, Original] = {}
    whole: list[int] = []
    if suffix in ROBLOX_SUFFIXES:
        as_place = suffix in PLACE_SUFFIXES
        model, originals, whole = imported_models.regrouped(
            reading, model, scope, as_place=as_place
        )
    if not (model.parts or whole):
        raise RootPartError("There are no parts to export")
    if not (suffix in PLACE_SUFFIXES or any(originals[key].document.is_place for key in whole)):
        model = packaging.without_services(model)
    items: list[Part | Container] = [*model.parts, *model.containers]
    used = {*whole, *(item.document for item in items if item.source is not None)}
    forest = packaging.packaged(solve(model, as_saved=reading.forest.as_saved), path.stem)
    return Package(
        forest, {key: original for key, original in originals.items() if key in used}, whole
    )
