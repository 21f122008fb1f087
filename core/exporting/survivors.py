"""What is left of imported files, once parts have been deleted and collections dissolved.

Scripts and the like have no object to delete, so they share the fate of the parts around them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from ..classes import ACCESSORIES, MODELS, PARTS
from ..combine import among_containers
from ..formats import dialects, stands_for_place
from ..formats.kinds import NIL
from ..model import PLACE, Container, Model, Part
from .originals import Original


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
    counts = _part_counts(model)
    held = {own.document for at, own in enumerate(model.containers) if counts[at]}
    held |= {part.document for part in model.parts if part.class_name != "Terrain"}
    found = []
    for key, original in originals.items():
        if key in picked:
            # A place is more than its parts.
            is_place = as_place and stands_for_place(original.document)
            is_whole = key in held or is_place or not original.model.parts
        else:
            is_whole = key in dissolved and key in held and _is_intact(model, key, original)
        if is_whole:
            found.append(key)
    return found


def surviving(model: Model, originals: Mapping[int, Original], whole: Collection[int]) -> Model:
    """``model`` with the containers that should go out. Its parts keep their indices."""
    for key, original in originals.items():
        model = _regrouped(model, key, original, is_whole=key in whole)
    counts = _part_counts(model)
    in_use = {own.document for at, own in enumerate(model.containers) if counts[at]}

    def stays(index: int) -> bool:
        own = model.containers[index]
        if counts[index] or own.source is None:
            return True
        is_made_of_parts = own.class_name in MODELS | ACCESSORIES
        return not is_made_of_parts and (own.document in whole or own.document in in_use)

    return among_containers(model, set(filter(stays, range(len(model.containers)))))


def _part_counts(model: Model) -> Counter[int | None]:
    """How many parts each container holds, at any depth. Terrain is nobody's work."""
    counts = Counter(part.container for part in model.parts if part.class_name != "Terrain")
    for index in reversed(range(len(model.containers))):
        counts[model.containers[index].parent] += counts[index]
    return counts


def _is_intact(model: Model, key: int, original: Original) -> bool:
    """Whether most of a file's parts are there, or else all of its outermost containers."""
    parts = {part.source for part in model.parts if part.document == key}
    tops = {top for top in original.document.children[NIL] if top in original.shown}
    there = parts | {own.source for own in model.containers if own.document == key}
    return 2 * len(parts) > len(original.model.parts) or tops <= there


def _regrouped(model: Model, key: int, original: Original, *, is_whole: bool) -> Model:
    """Put back each container that holds more than parts, if most of its parts fell out."""
    counts = _part_counts(model)
    present = {own.source: at for at, own in enumerate(model.containers) if own.document == key}
    lost = {
        own.source: at
        for at, own in enumerate(original.model.containers)
        if own.source in original.shown
        and _is_worth_keeping(own, original)
        and (
            own.source not in present
            or (own.class_name in MODELS and not counts[present[own.source]])
        )
    }
    if not lost:
        return model

    def left(item: Part | Container, holder: int | None) -> Iterator[int]:
        """The lost containers between an item and one further out that holds it now."""
        now = None if holder is None else model.containers[holder]
        stop = NIL if now is None or now.class_name == PLACE else now.source
        if item.document != key or item.source not in original.shown:
            return
        if is_whole if stop == NIL else now is not None and now.document == key:
            between = []
            above: int | None = item.source
            while above not in (stop, NIL, None):
                between.append(above := original.document.parents[above or 0])
            yield from (own for own in between[:-1] if own in lost and above == stop)

    part_paths = [list(left(part, part.container)) for part in model.parts]
    paths = [list(left(own, own.parent)) for own in model.containers]
    fallen = Counter(source for path in part_paths for source in path)
    for index, path in enumerate(paths):
        fallen.update(dict.fromkeys(path, counts[index]))
    had = _part_counts(original.model)
    part_of = {own.source: at for at, own in enumerate(model.parts) if own.document == key}
    containers, revived = list(model.containers), {}

    def holder(path: list[int], outer: int | None) -> int | None:
        for source in reversed(path):
            if 2 * fallen[source] <= had[lost[source]]:
                continue
            if source not in revived:
                own = original.model.containers[lost[source]]
                primary = (
                    None if own.primary_part is None else original.model.parts[own.primary_part]
                )
                own = own._replace(
                    document=key, primary_part=primary and part_of.get(primary.source)
                )
                revived[source] = present.get(source, len(containers))
                if source not in present:
                    containers.append(own._replace(parent=outer))
            outer = revived[source]
        return outer

    pairs = zip(model.parts, part_paths, strict=True)
    parts = [part._replace(container=holder(path, part.container)) for part, path in pairs]
    for index, (own, path) in enumerate(zip(model.containers, paths, strict=True)):
        containers[index] = own._replace(parent=holder(path, own.parent))
    model = replace(model, parts=parts, containers=containers)
    return among_containers(model, range(len(containers)))


def _is_worth_keeping(container: Container, original: Original) -> bool:
    # Parts that leave an Accessory stop being massless, which the scene shows.
    if container.class_name in PARTS or container.class_name in ACCESSORIES:
        return False
    children = original.document.children[container.source or 0]
    return dialects.is_service(container.class_name) or any(
        child not in original.shown for child in children
    )
