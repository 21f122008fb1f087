"""Putting a Model back around parts that have left its collection, so that its scripts stay."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from ..dom import dialects
from ..model.classes import ACCESSORIES, MODELS, PARTS, TOOLS
from ..model.combine import among_containers
from ..model.instances import PLACE, Container, Model
from ..rigging import twins
from .originals import Original


class _Stray(NamedTuple):
    """A part, or a container, that is not where the file had it."""

    position: int
    is_part: bool
    #: The file's parts that it is or holds.
    parts: list[int]


def part_counts(model: Model) -> Counter[int | None]:
    """How many parts each container holds, at any depth. Terrain does not count."""
    counts = Counter(part.container for part in model.parts if part.class_name != "Terrain")
    for index in reversed(range(len(model.containers))):
        counts[model.containers[index].parent] += counts[index]
    return counts


def regrouped(
    model: Model, key: int, original: Original, outside: Collection[int], *, is_whole: bool
) -> Model:
    """``model`` with each container of a file around its parts, or around each copy of them.

    ``outside`` has the instances that are still around the parts, beyond what is being exported.
    """
    work = _Regrouping(model, key, original, is_whole)
    strays = work.strays()
    for index, old in reversed(list(enumerate(original.model.containers))):
        if index in strays and old.source not in outside:
            strays[old.parent] += work.gather(index, strays[index])
    return work.result()


class _Regrouping:
    """An ``index`` numbers a container in the file, and a ``position`` an item in the scene."""

    def __init__(self, model: Model, key: int, original: Original, is_whole: bool) -> None:
        self._model, self._key, self._original, self._is_whole = model, key, original, is_whole
        self._parts, self._containers = list(model.parts), list(model.containers)
        self._counts, self._had = part_counts(model), part_counts(original.model)
        self._twins: dict[int | None, list[int]] = defaultdict(list)
        self._present: dict[int | None, list[int]] = defaultdict(list)
        kinds: Any = ((self._twins, model.parts), (self._present, model.containers))
        for by_source, items in kinds:
            for position, item in enumerate(items):
                if item.document == key and item.source in original.shown:
                    by_source[item.source].append(position)
        #: The emptied container that a new one takes over from.
        self._emptied: dict[int, int] = {}
        self._claimed: set[int] = set()
        #: New containers that go out only inside another new one.
        self._optional: set[int] = set()

    def strays(self) -> dict[int | None, list[_Stray]]:
        """By the container that the file had them in."""
        strays: dict[int | None, list[_Stray]] = defaultdict(list)
        shown: Any = self._original.shown
        olds = self._original.model.containers

        def has_left(was: int | None, now: int | None) -> bool:
            return was is not None and now not in self._present.get(olds[was].source, ())

        held: dict[int, list[int]] = {}
        for source, positions in self._present.items():
            for position in positions:
                if has_left(was := shown[source].parent, self._containers[position].parent):
                    strays[was].append(_Stray(position, False, held.setdefault(position, [])))
        for source, positions in self._twins.items():
            for position in positions:
                if has_left(was := shown[source].container, now := self._parts[position].container):
                    strays[was].append(_Stray(position, True, [position]))
                for holder in held.keys() & self._model.ancestors(now) if held else ():
                    held[holder].append(position)
        return strays

    def gather(self, index: int, strays: list[_Stray]) -> Iterator[_Stray]:
        """Put the container around those that stand for it. Yields what is astray after that."""
        old = self._original.model.containers[index]
        present = set(self._present[old.source])
        by_holder: dict[int | None, list[_Stray]] = defaultdict(list)
        for stray in strays:
            if stray.parts:
                by_holder[self._holder_of(stray)].append(stray)
        for holder, together in by_holder.items():
            if not present.isdisjoint(self._model.ancestors(holder)):
                continue
            if not self._may_return(old, holder):
                yield from together
                continue
            for group in self._copies(old, together):
                parts = [part for stray in group for part in stray.parts]
                if self._stand_for(index, parts):
                    yield _Stray(self._surround(index, holder, group, parts), False, parts)
                else:
                    yield from group

    def result(self) -> Model:
        containers, first = self._containers, len(self._model.containers)
        if len(containers) == first:
            return self._model
        # What takes the place of each container that does not go out.
        instead: dict[int | None, int | None] = {}
        for position in reversed(range(first, len(containers))):
            parent = instead.get(containers[position].parent, containers[position].parent)
            is_nested = (
                parent is not None
                and parent >= first
                and not dialects.is_service(containers[parent].class_name)
            )
            if position in self._optional and not is_nested:
                instead[position] = parent
            elif position in self._emptied and self._is_top(parent):
                # A plain collection says nothing of where the Model should be.
                containers[position] = containers[position]._replace(
                    parent=containers[self._emptied[position]].parent
                )
        moved = instead | {
            old: position for position, old in self._emptied.items() if position not in instead
        }
        model = replace(
            self._model,
            parts=[p._replace(container=moved.get(p.container, p.container)) for p in self._parts],
            containers=[c._replace(parent=moved.get(c.parent, c.parent)) for c in containers],
        )
        return among_containers(
            model, [position for position in range(len(containers)) if position not in moved]
        )

    def _holder_of(self, stray: _Stray) -> int | None:
        if stray.is_part:
            return self._parts[stray.position].container
        return self._containers[stray.position].parent

    def _is_top(self, holder: int | None) -> bool:
        return holder is None or self._containers[holder].class_name == PLACE

    def _may_return(self, old: Container, holder: int | None) -> bool:
        # Parts that leave an Accessory stop being massless, which the scene shows.
        if old.class_name in PARTS or old.class_name in ACCESSORIES or old.source is None:
            return False
        is_present = bool(self._present[old.source])
        if dialects.is_service(old.class_name):
            return self._is_whole and self._is_top(holder) and not is_present
        return is_present or self._holds_more_than_parts(old) or not self._is_whole

    def _holds_more_than_parts(self, old: Container) -> bool:
        children = self._original.children_of(old)
        has_grip = old.class_name in TOOLS
        return has_grip or any(child not in self._original.shown for child in children)

    @cached_property
    def _ties(self) -> dict[int | None, list[int]]:
        ties: dict[int | None, list[int]] = defaultdict(list)
        for part0, part1 in (joint.ends for joint in self._model.connections):
            ties[part1].append(part0)
        return ties

    def _clusters(self, parts: list[int]) -> list[list[int]]:
        return list(twins.clusters(parts, ((a, b) for a in parts for b in self._ties[a])))

    def _key_part(self, old: Container) -> int | None:
        """The instance of the Handle, HumanoidRootPart or PrimaryPart."""
        document, parts = self._original.document, self._original.model.parts
        for child in self._original.children_of(old) if old.class_name in MODELS else ():
            if child in self._twins and document.name_of(child) == twins.key_name(old.class_name):
                return child
        return None if old.primary_part is None else parts[old.primary_part].source

    def _copies(self, old: Container, strays: list[_Stray]) -> list[list[_Stray]]:
        parts = sorted(part for stray in strays for part in stray.parts)
        alike: dict[int | None, list[int]] = defaultdict(list)
        for part in parts:
            alike[self._parts[part].source].append(part)
        copied = sum(len(copies) > 1 for copies in alike.values())
        if not twins.is_enough(old.class_name, copied) or dialects.is_service(old.class_name):
            return [strays]
        firsts = alike.get(self._key_part(old)) or min(alike.values(), key=len)
        leaders = {part: copy for copy, part in enumerate(firsts)}
        if len(leaders) < 2 or twins.are_joined(tied := self._clusters(parts), leaders):
            return [strays]
        copy_of = twins.assigned(alike.values(), tied, leaders)
        groups: list[list[_Stray]] = [[] for _ in leaders]
        for stray in strays:
            groups[copy_of[stray.parts[0]]].append(stray)
        return groups

    def _stand_for(self, index: int, parts: list[int]) -> bool:
        """Whether these are most of a container or a copy of it, and no piece of one in use."""
        old = self._original.model.containers[index]
        in_use = sum(self._counts[position] > 0 for position in self._present[old.source])
        sources = {self._parts[part].source for part in parts}
        spare = {source for source in sources if len(self._twins[source]) > in_use}
        key = self._key_part(old)
        if 2 * len(spare) > self._had[index]:
            return not in_use or len(spare) > 1 or key in spare or old.class_name not in MODELS
        if key is None or key not in spare or len(keys := self._twins[key]) < 2:
            return False
        tied = self._clusters(list({*parts, *keys}))
        is_apart = not twins.are_joined(tied, dict.fromkeys(keys, 0))
        is_own = self._original.shown[key].container == index
        return is_own and is_apart and twins.is_enough(old.class_name, len(spare))

    def _surround(
        self, index: int, holder: int | None, group: list[_Stray], parts: list[int]
    ) -> int:
        old, position = self._original.model.containers[index], len(self._containers)
        present = self._present[old.source]
        new = self._containers[present[0]] if present else old._replace(document=self._key)
        for empty in present:
            if not self._counts[empty] and empty not in self._claimed:
                self._claimed.add(empty)
                self._emptied[position], new = empty, self._containers[empty]
                break
        olds = self._original.model.parts
        wanted = None if old.primary_part is None else olds[old.primary_part].source
        primary = next((part for part in parts if self._parts[part].source == wanted), None)
        if new.primary_part in parts and position in self._emptied:
            primary = new.primary_part
        self._containers.append(new._replace(parent=holder, primary_part=primary))
        is_wanted = old.class_name in MODELS or (not present and self._is_whole)
        if not dialects.is_service(old.class_name):
            if not (is_wanted and self._holds_more_than_parts(old)):
                self._optional.add(position)
        for stray in group:
            if stray.is_part:
                self._parts[stray.position] = self._parts[stray.position]._replace(
                    container=position
                )
            else:
                self._containers[stray.position] = self._containers[stray.position]._replace(
                    parent=position
                )
        return position
