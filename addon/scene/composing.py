"""The Roblox file for a scene's model, with all else that its imported files held."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from ...core.combine import with_sources
from ...core.errors import RootPartError
from ...core.explain import listed, name_of
from ...core.exporting import Export, compose, packaging, survivors
from ...core.exporting.originals import Original
from ...core.files import PLACE_SUFFIXES, ROBLOX_SUFFIXES, suffix_of
from ...core.forest import Forest
from ...core.model import Container, Model, Part
from ...core.solver import solve
from . import sources
from .reading import Reading
from .scope import Scope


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
        picked = sources.whole_in(scope.tops)
        model, originals = _with_originals(model, picked)
        imported = sources.imported_into(reading.layout.survey.scene)
        dissolved = imported if scope.objects is None else []
        as_place = suffix in PLACE_SUFFIXES
        whole = survivors.whole_files(model, originals, picked, dissolved, as_place=as_place)
        model = survivors.surviving(model, originals, whole, scope.surroundings(reading))
    if not (model.parts or whole):
        raise RootPartError("There are no parts to export")
    if not (suffix in PLACE_SUFFIXES or any(originals[key].document.is_place for key in whole)):
        model = packaging.without_services(model)
    items: list[Part | Container] = [*model.parts, *model.containers]
    used = {*whole, *(item.document for item in items if item.source is not None)}
    forest = packaging.packaged(solve(model, as_saved=reading.forest.as_saved), path.stem)
    return Package(forest, {key: own for key, own in originals.items() if key in used}, whole)


def _with_originals(model: Model, picked: list[int]) -> tuple[Model, dict[int, Original]]:
    """The files that the model came from, and the model with the numbers that they use."""
    items: list[Part | Container] = [*model.parts, *model.containers]
    found = sources.unpacked([*picked, *(item.document for item in items)])
    bereft = [own for own in model.parts if own.source is not None and own.document not in found]
    if bereft:
        raise RootPartError(
            f"This .blend has lost the imported data of {listed(map(name_of, bereft))}, "
            "with any scripts and mesh ids; import the file again"
        )
    numbers = {key: own.numbers for key, own in found.items() if own.numbers is not None}
    originals = {key: Original(own.document) for key, own in found.items()}
    return with_sources(model, numbers) if numbers else model, originals
