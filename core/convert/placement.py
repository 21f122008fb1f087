"""Which instance each item of a model becomes, and where it goes in the tree.

An imported item takes the instance that it came from. Where the user has duplicated it, each
further item takes a clone of that instance with all that is in it. What is left was deleted.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ..dom.draft import Copy, Draft
from ..dom.roblox_files import stands_for_place
from ..dom.types import NIL
from ..errors import RootPartError
from ..model.classes import PARTS
from ..model.instances import PLACE, Container, Joint, Link, Model, Part
from ..rigging.joint_parents import parent_part
from .originals import Original


class Placed(NamedTuple):
    instance: int
    #: The item as it was imported, with where it came from. None for a new one.
    old: Any = None
    copy: Copy | None = None
    original: Original | None = None

    def children(self) -> list[int]:
        """The instances that came with it, one level down."""
        copy = self.copy
        return (
            [copy[child] for child in copy.document.children.get(self.old.source, ())]
            if copy
            else []
        )


class Placement:
    """`parts` is indexed like the model's. `joints` has its joints and then its links."""

    def __init__(
        self, model: Model, originals: Mapping[int, Original], whole: Collection[int]
    ) -> None:
        self.model = model
        self.draft = Draft()
        places = [key for key in whole if stands_for_place(originals[key].document)]
        if len(places) > 1:
            raise RootPartError("the scene holds two places; export the collection of one of them")
        first = [*places, *whole][:1]
        #: The suffix of the file that the result stands for, if any.
        self.suffix = originals[first[0]].document.suffix if first else ""
        keys = dict.fromkeys([*places, *originals])
        self._originals = {key: originals[key] for key in keys}
        self._copies: dict[tuple[Original, int], list[Copy]] = {}
        self._wholes = {
            original: self._graft(original, NIL) for original in self._originals.values()
        }
        self._taken: set[int] = set()
        self.connections = model.connections
        items = (*model.containers, *model.parts, *self.connections)
        self._waiting = Counter((self._document_of(item), item.source) for item in items)

        self.containers: dict[int | None, Placed] = {None: Placed(NIL)}
        self.parts = [self._place(part, [self._container(part.container)]) for part in model.parts]
        for index, container in enumerate(model.containers):
            if container.source is not None:
                self._container(index)
        self.joints = [self._place(joint, self._ends(joint)) for joint in self.connections]
        partial = [original for key, original in originals.items() if key not in whole]
        self._remove_leftovers(partial)
        self._reparent(partial)
        if places:
            self._fill_workspace(self._wholes[self._originals[places[0]]])

    def _document_of(self, item: Part | Container | Joint | Link) -> int | None:
        if isinstance(item, Joint | Link):
            return self.model.parts[item.ends[1]].document
        return item.document

    def _ends(self, joint: Joint | Link) -> list[Placed]:
        """The joint's two parts: first the one that Roblox's own rigs would keep it in."""
        ends = [self.parts[part] for part in reversed(joint.ends)]
        return ends if parent_part(self.model, joint) == joint.part1 else ends[::-1]

    def _container(self, index: int | None) -> Placed:
        if index not in self.containers:
            for step in reversed([*self.model.ancestors(index)]):
                container = self.model.containers[step]
                if step not in self.containers and container.class_name == PLACE:
                    self.containers[step] = Placed(NIL)
                elif step not in self.containers:
                    self.containers[step] = self._place(
                        container, [self.containers[container.parent]]
                    )
        return self.containers[index]

    def _place(self, item: Part | Container | Joint | Link, near: list[Placed]) -> Placed:
        key, source = self._document_of(item), item.source
        original = None if key is None else self._originals.get(key)
        old = original.shown.get(source) if original and source is not None else None
        if original is None or source is None or type(old) is not type(item):
            name = item.name or item.class_name
            return Placed(self.draft.add(saved_class(item), name, near[0].instance))

        self._waiting[key, source] -= 1
        copies = [placed.copy for placed in near if placed.copy and placed.original is original]
        # The instance is first sought in the copy that its container or its part came from. Only
        # the last item with this source may look further, or it could take a later duplicate's.
        if not self._waiting[key, source]:
            copies += [self._wholes[original], *self._copies.get((original, source), ())]
        elif original.document.parents[source] == NIL:
            copies.append(self._wholes[original])
        copy = next((c for c in copies if c[source] != NIL and c[source] not in self._taken), None)
        if copy is None:
            copy = self._graft(original, source, next(iter(copies), self._wholes[original]))
            self.draft.move(copy[source], near[0].instance)
        self._taken.add(copy[source])
        return Placed(copy[source], old, copy, original)

    def _graft(self, original: Original, top: int, outer: Copy | None = None) -> Copy:
        copy = self.draft.graft(original.document, top, outer)
        for instance in copy.span if outer else ():
            if instance in original.shown:
                self._copies.setdefault((original, instance), []).append(copy)
        return copy

    def _remove_leftovers(self, partial: Iterable[Original]) -> None:
        numbers = [copy[source] for (_, source), copies in self._copies.items() for copy in copies]
        for original, copy in self._wholes.items():
            numbers += copy.numbers(list(original.shown)).tolist()
        for original in partial:
            numbers += self._wholes[original].numbers(original.document.children[NIL]).tolist()
        for number in numbers:
            if number not in self._taken:
                self.draft.remove(number)

    def _reparent(self, partial: Collection[Original]) -> None:
        """Move what the user has moved, and what would otherwise go with a deleted instance."""
        draft = self.draft
        for placed, holder in self._holders():
            instance = placed.instance
            around = (
                above for above in draft.ancestors(instance) if draft.class_of(above) not in PARTS
            )
            if placed.old and (next(around, NIL) != holder or draft.is_removed(instance)):
                draft.move(instance, holder)
        for joint, placed in zip(self.connections, self.joints, strict=True):
            is_adrift = placed.original in partial and draft.parents[placed.instance] == NIL
            if is_adrift or (placed.old and draft.is_removed(placed.instance)):
                draft.move(placed.instance, self._ends(joint)[0].instance)

    def _holders(self) -> Iterator[tuple[Placed, int]]:
        for index, placed in self.containers.items():
            if index is not None:
                yield placed, self.containers[self.model.containers[index].parent].instance
        for part, placed in zip(self.model.parts, self.parts, strict=True):
            yield placed, self.containers[part.container].instance

    def _fill_workspace(self, place: Copy) -> None:
        """Only a place's own services can stand at its top."""
        draft = self.draft
        services = {place[top] for top in place.document.children[NIL]}
        strays = [
            number
            for number, parent in enumerate(draft.parents)
            if parent == NIL and number not in services
        ]
        workspace = next(
            (
                top
                for top in services
                if draft.class_of(top) == "Workspace" and not draft.is_removed(top)
            ),
            NIL,
        )
        if strays and workspace == NIL:
            workspace = draft.add("Workspace", "Workspace")
        for number in strays:
            draft.move(number, workspace)


def saved_class(item: Part | Container | Joint | Link) -> str:
    """The class to write. Only Studio can make a union, so a new one is a MeshPart."""
    is_mesh = isinstance(item, Part) and (item.shape == "Mesh" or item.has_new_mesh)
    return "MeshPart" if is_mesh else item.class_name
