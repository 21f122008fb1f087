"""Rules that apply to Blender scenes alone. The add-on measures; these put it into words."""

from __future__ import annotations

from collections.abc import Iterator

from ..model.sizes import MAX_SIDE, MIN_SIDE
from ..rigging.rooting import Remedy
from .registry import Problem, Subject, rule


@rule("out-of-sync", "warning")
def out_of_sync(subject: Subject) -> Iterator[Problem]:
    """Blender's parenting differs from the engine's tree, so the wrong side will seem to move."""
    parts, facts = subject.model.parts, subject.scene
    for part, phrase in facts.out_of_sync.items():
        yield Problem(
            parts[part],
            f"{subject.name(part)} {phrase}.",
            Remedy("Sync"),
            repeat=("part out of sync", "parts out of sync"),
            parts=(part,),
            command="sync",
        )
    for part, cause in facts.refused.items():
        can_convert = part in facts.convertible
        yield Problem(
            parts[part],
            f"Sync leaves the assembly of {subject.name(part)} as it is: {cause}.",
            Remedy("Convert Motion" if can_convert else "Remove the cause, then Sync"),
            parts=(part,),
            command="convert_motion" if can_convert else None,
        )


@rule("shear-or-mirror", "warning")
def shear_or_mirror(subject: Subject) -> Iterator[Problem]:
    """A part is sheared or mirrored, which no CFrame can be."""
    for part, phrase in subject.scene.distorted.items():
        yield Problem(
            subject.model.parts[part],
            f"{subject.name(part)} {phrase}, which a Roblox part cannot be.",
            Remedy("Apply the scale of the object and its parents"),
            repeat=("sheared or mirrored part", "sheared or mirrored parts"),
            parts=(part,),
        )


@rule("size-limit", "warning")
def size_limit(subject: Subject) -> Iterator[Problem]:
    """A part is larger or thinner than Roblox allows."""
    for part, phrase in subject.scene.out_of_size.items():
        yield Problem(
            subject.model.parts[part],
            f"{subject.name(part)} {phrase}; a side must be {MIN_SIDE} to {MAX_SIDE:,.0f} studs.",
            Remedy("Resize it, or turn off Roblox Part for it"),
            repeat=("part past the size limits", "parts past the size limits"),
            parts=(part,),
        )


@rule("loose-constraint", "warning")
def loose_constraint(subject: Subject) -> Iterator[Problem]:
    """A constraint moves a part, but is no rigid joint, so Roblox will know nothing of it."""
    for part, phrase in subject.scene.loose_constraints:
        yield Problem(
            subject.model.parts[part],
            f"{phrase}, so it is no joint and will not be exported.",
            Remedy("Make it a full, unanimated Child Of, or join the parts and Convert Motion"),
            parts=(part,),
        )
