"""The Roblox file for a scene's model, with all else that its imported files held."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from ...core.errors import RootPartError
from ...core.exporting import Export, compose, packaging
from ...core.files import PLACE_SUFFIXES, ROBLOX_SUFFIXES, suffix_of
from ...core.forest import Forest
from ...core.formats import Document
from ...core.model import Container, Model, Part
from ...core.solver import solve
from . import sources
from .reading import Reading
from .scope import Scope


class Package(NamedTuple):
    #: What the file is to solve to. Its parts keep the labels that they have in the scene.
    forest: Forest
    documents: dict[int, Document]
    whole: list[int]

    def composed(self) -> Export:
        return compose(self.forest, self.documents, self.whole)


def package(reading: Reading, model: Model, scope: Scope, path: Path) -> Package:
    """``model`` is that of ``reading``, in detail, and may have more parts at its end."""
    suffix = suffix_of(path)
    whole = sources.whole_in(scope.tops) if suffix in ROBLOX_SUFFIXES else []
    if not (model.parts or whole):
        raise RootPartError("There are no parts to export")
    items: list[Part | Container] = [*model.parts, *model.containers]
    documents = sources.documents([*whole, *(item.document for item in items)])
    whole = [number for number in whole if number in documents]
    if not (suffix in PLACE_SUFFIXES or any(documents[number].is_place for number in whole)):
        model = packaging.without_services(model)
    forest = packaging.packaged(solve(model, as_saved=reading.forest.as_saved), path.stem)
    return Package(forest, documents, whole)
