"""A scene's model with the Models that its imported files had, wherever their parts are now."""

from __future__ import annotations

from typing import NamedTuple

from ...core.animation.channels import scale_of
from ...core.assemblies.explain import name_of
from ...core.convert import survivors
from ...core.convert.originals import Original
from ...core.errors import RootPartError
from ...core.model.combine import with_sources
from ...core.model.instances import Container, Model, Part
from ...core.wording import listed
from ..data import packed_files
from ..data.stored import part_data, source_in
from . import part_details
from .reading import Reading, read
from .scope import WHOLE_SCENE, Scope


class Regrouped(NamedTuple):
    model: Model
    #: The files that it came from, by number, and those of them that go out whole.
    originals: dict[int, Original]
    whole: list[int]


def regrouped(reading: Reading, model: Model, scope: Scope, *, as_place: bool) -> Regrouped:
    """``model`` is `part_details.detailed` of ``reading``. Its parts keep their indices."""
    picked = packed_files.whole_in(scope.tops_in(reading.scene))
    model, originals = _with_originals(model, picked)
    imported = packed_files.imported_into(reading.scene)
    dissolved = imported if scope.objects is None else []
    whole = survivors.whole_files(model, originals, picked, dissolved, as_place=as_place)
    model = survivors.surviving(model, originals, whole, scope.surroundings(reading))
    return Regrouped(model, originals, whole)


def rig_scale(reading: Reading, part: int) -> float:
    """The scale of the Model that export puts the assembly of ``part`` in."""
    root = reading.forest.root[part]
    obj, holder = reading.objects[root], reading.model.parts[root].container
    is_in_rig = holder is not None and reading.model.containers[holder].rig
    if is_in_rig or source_in(part_data(obj)) is None:
        return scale_of(reading.forest, root)
    whole = read(reading.scene, at_rest=True)
    model = regrouped(whole, part_details.detailed(whole), WHOLE_SCENE, as_place=False).model
    return scale_of(whole.forest.over(model), whole.part_index.part_of[obj])


def _with_originals(model: Model, picked: list[int]) -> tuple[Model, dict[int, Original]]:
    """The files that the model came from, and the model with the numbers that they use."""
    items: list[Part | Container] = [*model.parts, *model.containers]
    files = packed_files.unpacked([*picked, *(item.document for item in items)])
    lost = [part for part in model.parts if part.source is not None and part.document not in files]
    if lost:
        raise RootPartError(
            f"This .blend has lost the imported data of {listed(map(name_of, lost))}, "
            "with any scripts and mesh ids; import the file again"
        )
    numbers = {key: file.numbers for key, file in files.items() if file.numbers is not None}
    originals = {key: Original(file.document) for key, file in files.items()}
    return with_sources(model, numbers) if numbers else model, originals
