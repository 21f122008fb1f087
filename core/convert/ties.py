"""Making the file's order settle ties as the scene's order did.

A file lists each Model's parts together, so it cannot always keep the order they were made in.
"""

from __future__ import annotations

from ..assemblies.explain import name_of
from ..assemblies.forest import Forest
from ..assemblies.solver import solve
from ..dom import types
from ..dom.document import Document
from ..rigging.edits import SetRootPriority
from ..rigging.rooting import make_root
from .placement import Placement
from .read_model import extract

_SURPLUS = ("loop", "duplicate", "between-anchors")


def finish(placement: Placement, forest: Forest) -> tuple[Document, list[int], list[str]]:
    """`Draft.finish`, and what the user should know."""
    draft = placement.draft
    document, numbers = draft.finish()
    tied = [
        a.root
        for a in map(forest.assembly_of, {forest.root[p] for p in forest.children})
        if a.decided_by == "tie"
    ]
    if not draft.is_restructured or not (tied or any(why in _SURPLUS for why in forest.reason)):
        return document, numbers, []

    written = solve(extract(document), as_saved=forest.as_saved)
    roots = {
        part.source
        for index, part in enumerate(written.model.parts)
        if written.root[index] == index
    }
    lost = [root for root in sorted(tied) if numbers[placement.parts[root].instance] not in roots]
    notes = []
    for root in lost:
        remedy = make_root(forest, root, firmly=True)
        for edit in remedy.edits:
            assert isinstance(edit, SetRootPriority)
            draft.set(placement.parts[edit.part].instance, types.INT, "RootPriority", edit.priority)
        name = name_of(forest.model.parts[root])
        notes.append(f"{remedy.text} in the file, or {name} would have lost a tie there.")

    active = {
        joint.source
        for joint, why in zip(written.model.joints, written.reason, strict=True)
        if not why
    }
    whole = (
        why
        for joint, why in zip(forest.model.joints, forest.reason, strict=True)
        if None not in (joint.part0, joint.part1)
    )
    joints = [(placed.instance, why) for placed, why in zip(placement.joints, whole, strict=False)]
    is_misread = any(why in _SURPLUS and numbers[instance] in active for instance, why in joints)
    if is_misread:
        # Of joints that tie, the later holds. With every inactive one first, the same tree results.
        tops = {instance: [instance, *draft.ancestors(instance)][-1] for instance, _ in joints}
        first = min(tops.values(), key=numbers.__getitem__)
        for instance, why in joints:
            if why in _SURPLUS and instance != first:
                draft.move(instance, first if first not in tops else types.NIL, first=True)
    return *(draft.finish() if lost or is_misread else (document, numbers)), notes
