"""Naming what went with parts that were deleted or joined. Blender does not say which it was."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from ..model.classes import ACCESSORIES, JOINT_INSTANCES, MODELS, SURFACE_LINKS
from ..model.instances import Model, Part
from ..wording import listed
from .originals import Original
from .regrouping import part_counts
from .write_shapes import OLD_LOOK

_SCRIPTS = {"LocalScript", "ModuleScript", "Script"}
#: What means nothing without its part.
_FITTINGS = {"Attachment", "Bone", "TouchTransmitter", "WeldConstraint", "WrapTarget"}.union(
    OLD_LOOK, JOINT_INSTANCES, SURFACE_LINKS
)


def notes(model: Model, originals: Mapping[int, Original]) -> list[str]:
    names: dict[str, None] = {}
    scripts: dict[str, None] = {}
    others: Counter[str] = Counter()
    for key, original in originals.items():
        document = original.document
        for part in _missing(model, key, original):
            for instance in _contents(original, part):
                names[part.name] = None
                if (class_name := document.class_of(instance)) in _SCRIPTS:
                    scripts[document.name_of(instance)] = None
                else:
                    others[class_name] += 1
    if not names:
        return []
    lost = [f"the script{'s' * (len(scripts) > 1)} {listed(scripts, most=10)}"] if scripts else []
    if others:
        counted = (name if count == 1 else f"{name} ({count})" for name, count in others.items())
        lost.append(listed(counted, most=8))
    return [f"Gone with the deleted or joined {listed(names)}: {'; '.join(lost)}."]


def _missing(model: Model, key: int, original: Original) -> Iterator[Part]:
    """The parts that some copy of their Model lacks. Outside any, their container counts."""
    counts, old = part_counts(model), original.model
    parts = Counter(part.source for part in model.parts if part.document == key)
    holders = Counter(
        holder.source
        for index, holder in enumerate(model.containers)
        if holder.document == key and counts[index]
    )
    owners: dict[int | None, int | None] = {None: None}
    for index, container in enumerate(old.containers):
        is_model = container.class_name in MODELS or container.class_name in ACCESSORIES
        owners[index] = index if is_model else owners[container.parent]
    for part in old.parts:
        owner = part.container if owners[part.container] is None else owners[part.container]
        if owner is not None and parts[part.source] < holders[old.containers[owner].source]:
            yield part


def _contents(original: Original, part: Part) -> Iterator[int]:
    """The scripts in a part, and the outermost of all else that is of value."""
    document = original.document
    pending = [(child, False) for child in original.children_of(part)][::-1]
    while pending:
        instance, is_covered = pending.pop()
        if instance in original.shown:
            continue
        class_name = document.class_of(instance)
        if class_name in _SCRIPTS or not (is_covered or class_name in _FITTINGS):
            is_covered = True
            yield instance
        pending += [(child, is_covered) for child in document.children.get(instance, ())][::-1]
