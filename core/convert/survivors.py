"""What is left of imported files, once parts have been deleted and collections dissolved.

Scripts and the like have no object to delete, so they share the fate of the parts around them.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

from ..dom.roblox_files import stands_for_place
from ..dom.types import NIL
from ..model.classes import ACCESSORIES, MODELS
from ..model.combine import among_containers
from ..model.instances import Model
from .originals import Original
from .regrouping import part_counts, regrouped


def whole_files(
    model: Model,
    originals: Mapping[int, Original],
    picked: Collection[int],
    dissolved: Collection[int],
    *,
    as_place: bool,
) -> list[int]:
    """The files that go out with what stands outside their parts and containers.

    The collection of each file in ``picked`` is being exported. Those in ``dissolved`` were
    imported into the scene that is, and theirs is gone.
    """
    counts = part_counts(model)
    held = {holder.document for index, holder in enumerate(model.containers) if counts[index]}
    held |= {part.document for part in model.parts if part.class_name != "Terrain"}
    survivors = []
    for key, original in originals.items():
        if key in picked:
            # A place is more than its parts.
            is_place = as_place and stands_for_place(original.document)
            is_whole = key in held or is_place or not original.model.parts
        else:
            is_whole = key in dissolved and key in held and _is_intact(model, key, original)
        if is_whole:
            survivors.append(key)
    return survivors


def surviving(
    model: Model,
    originals: Mapping[int, Original],
    whole: Collection[int],
    outside: Mapping[int | None, Collection[int]],
) -> Model:
    """``model`` with the containers that should go out. Its parts keep their indices.

    ``outside`` has, by file, the containers that are around what is exported.
    """
    for key, original in originals.items():
        model = regrouped(model, key, original, outside.get(key, ()), is_whole=key in whole)
    counts = part_counts(model)
    in_use = {
        holder.document for position, holder in enumerate(model.containers) if counts[position]
    }

    def stays(index: int) -> bool:
        container = model.containers[index]
        if counts[index] or container.source is None:
            return True
        is_made_of_parts = container.class_name in MODELS | ACCESSORIES
        return not is_made_of_parts and (
            container.document in whole or container.document in in_use
        )

    return among_containers(model, set(filter(stays, range(len(model.containers)))))


def _is_intact(model: Model, key: int, original: Original) -> bool:
    """Whether most of a file's parts are there, or else all of its outermost containers."""
    parts = {part.source for part in model.parts if part.document == key}
    tops = {top for top in original.document.children[NIL] if top in original.shown}
    there = parts | {holder.source for holder in model.containers if holder.document == key}
    return 2 * len(parts) > len(original.model.parts) or tops <= there
