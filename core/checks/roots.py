"""Rules on which part is the root."""

from __future__ import annotations

from collections.abc import Iterator

from .. import wording
from ..assemblies import explain
from ..assemblies.forest import Assembly
from ..assemblies.ranking import MAX_PRIORITY, legal_priority
from ..errors import RootPartError
from ..model.classes import SEATS
from ..model.instances import Part
from ..rigging.edits import (
    SetAnchored,
    SetMassless,
    SetPrimaryPart,
    SetRootPriority,
)
from ..rigging.rooting import Remedy, make_root
from .registry import Problem, Severity, Subject, rule

#: A runner-up that needs to grow by less than this is one small edit from taking the root.
NARROW_MARGIN = 0.05


def usurped(subject: Subject) -> Iterator[tuple[int, Assembly]]:
    """Each part that should be a root and is not, with its assembly."""
    for part in subject.expected_roots:
        if subject.forest.root[part] != part:
            yield part, subject.forest.assembly_of(part)


def _is_seated(subject: Subject, part: int, assembly: Assembly) -> bool:
    """Whether a character is only not the root because it sits on something."""
    parts, forest = subject.model.parts, subject.forest
    if parts[part].pinned:
        return False
    return any(parts[step].class_name in SEATS for step in forest.path_to_root(part)) or (
        parts[assembly.root].class_name in SEATS
    )


def _handing_over(subject: Subject, part: int) -> Remedy:
    try:
        return make_root(subject.forest, part, firmly=True)
    except RootPartError as obstacle:
        root = subject.forest.root[part]
        if not subject.model.parts[root].anchored:
            return Remedy(f"Move it out of the Accessory: {obstacle}")
        text = f"Anchor {subject.name(part)} instead of {subject.name(root)}"
        return Remedy(text, (SetAnchored(root, False), SetAnchored(part, True)))


@rule("wrong-root", "error")
def wrong_root(subject: Subject) -> Iterator[Problem]:
    """A character's HumanoidRootPart, or a part that you pinned, is not the root."""
    expected = set(subject.expected_roots)
    for part, assembly in usurped(subject):
        # Of two characters welded together, one has to give way.
        is_carried = assembly.root in expected and not subject.model.parts[part].pinned
        if not (is_carried or _is_seated(subject, part, assembly)):
            why = explain.why_beaten(subject.forest, assembly.root, part)
            message = f"{subject.name(assembly.root)} is the root, not {subject.name(part)}: {why}."
            remedy = _handing_over(subject, part)
            yield Problem(subject.model.parts[part], message, remedy, parts=(assembly.root, part))


@rule("missing-root", "error")
def missing_root(subject: Subject) -> Iterator[Problem]:
    """A path under ``[roots]`` in rootpart.toml names no part."""
    for path in subject.missing_roots:
        hint = wording.hint(path, map(subject.model.path, subject.model.parts))
        message = f"rootpart.toml expects a root here, but there is no such part.{hint}"
        yield Problem(Part(label=path), message, Remedy("Correct the path"))


@rule("seat-root", "note")
def seat_root(subject: Subject) -> Iterator[Problem]:
    """A seat, or the vehicle around it, has taken a character's root. That is how sitting works."""
    for part, assembly in usurped(subject):
        if _is_seated(subject, part, assembly):
            message = f"{subject.name(assembly.root)} is the root while the character is seated."
            remedy = Remedy("Nothing, unless the character should carry the seat")
            yield Problem(subject.model.parts[part], message, remedy, parts=(assembly.root, part))


def _fragile(subject: Subject) -> Iterator[tuple[Assembly, str]]:
    """Assemblies whose root could easily be another, each under the one rule that fits best."""
    wrong = {assembly.root for _, assembly in usurped(subject)}
    for assembly in subject.assemblies:
        margin = explain.size_margin(subject.forest, assembly)
        if margin is None or assembly.root in wrong:
            continue
        if explain.rounding_rival(subject.forest, assembly) is not None:
            yield assembly, "rounding"
        elif assembly.decided_by == "tie":
            yield assembly, "tie"
        elif margin < NARROW_MARGIN:
            yield assembly, "margin"


def _unsettled(
    subject: Subject, assembly: Assembly, message: str, noun: str, *, is_grave: bool
) -> Problem:
    # Gear gives up its root to whoever holds it.
    severity: Severity = "warning" if is_grave and not subject.is_gear(assembly.root) else "note"
    assert assembly.runner_up is not None
    rivals = (assembly.root, assembly.runner_up)
    # The part that motors already start from is the one to keep, if it is in the running.
    starts = {subject.model.joints[j].part0 for j in subject.motors.get(assembly.root, ())}
    ends = {subject.model.joints[j].part1 for j in subject.motors.get(assembly.root, ())}
    keeper = next((part for part in rivals if part in starts - ends), assembly.root)
    return Problem(
        subject.model.parts[assembly.root],
        message,
        make_root(subject.forest, keeper, firmly=True),
        severity,
        (f"root {noun}", f"roots {noun}"),
        parts=rivals,
    )


@rule("root-tie", "warning")
def root_tie(subject: Subject) -> Iterator[Problem]:
    """Only creation order decides the root, and server and clients may not agree on that."""
    for assembly, kind in subject.shared(_fragile):
        if kind == "tie":
            message = explain.why_root(subject.forest, assembly)
            message += " Physics only replicates if every client picks the same root."
            yield _unsettled(subject, assembly, message, "decided by a tie", is_grave=True)


@rule("root-rounding", "warning")
def root_rounding(subject: Subject) -> Iterator[Problem]:
    """Float rounding in the size score, which Roblox has not published, decides the root."""
    for assembly, kind in subject.shared(_fragile):
        if kind == "rounding":
            rival = subject.name(explain.rounding_rival(subject.forest, assembly))
            message = explain.why_root(subject.forest, assembly)
            message += f" If the engine rounds another way, {rival} is the root."
            yield _unsettled(subject, assembly, message, "decided by rounding", is_grave=True)


@rule("root-margin", "warning")
def root_margin(subject: Subject) -> Iterator[Problem]:
    """Another part takes the root if it grows by less than 5%."""
    for assembly, kind in subject.shared(_fragile):
        if kind == "margin":
            forest = subject.forest
            message = f"{explain.why_root(forest, assembly)} {explain.how_close(forest, assembly)}"
            moves = subject.is_animated(assembly.root)
            yield _unsettled(subject, assembly, message, "held by a narrow margin", is_grave=moves)


@rule("all-massless", "warning")
def all_massless(subject: Subject) -> Iterator[Problem]:
    """Every part of an assembly is massless, so anything with mass that joins it takes the root."""
    model = subject.model
    for assembly in subject.assemblies:
        root = model.parts[assembly.root]
        if root.massless and not root.anchored and not subject.is_gear(assembly.root):
            keeper = next((p for p in subject.expected_roots if p in assembly.parts), assembly.root)
            yield Problem(
                root,
                f"All {len(assembly.parts):,} parts are massless, so the assembly weighs only what "
                f"{subject.name(assembly.root)} does, and any part with mass takes the root.",
                Remedy(
                    f"Turn off Massless on {subject.name(keeper)}",
                    (SetMassless(keeper, False),),
                ),
                repeat=("wholly massless assembly", "wholly massless assemblies"),
                parts=(keeper,),
            )


@rule("primary-part", "note")
def primary_part(subject: Subject) -> Iterator[Problem]:
    """A model's PrimaryPart is not its assembly's root. PrimaryPart has no say in that."""
    model, root = subject.model, subject.forest.root
    wrong = {assembly.root for _, assembly in usurped(subject)}
    for index, container in enumerate(model.containers):
        part = container.primary_part
        if part is None or root[part] == part or root[part] in wrong:
            continue
        if index in model.ancestors(model.parts[root[part]].container):
            name = subject.name(root[part])
            yield Problem(
                model.parts[part],
                f"{subject.name(part)} is the PrimaryPart of {container.name}, "
                f"but the root is {name}.",
                Remedy(
                    f"Make {name} the PrimaryPart, if scripts take the two to be the same",
                    (SetPrimaryPart(index, root[part]),),
                ),
                repeat=("PrimaryPart that is not the root", "PrimaryParts that are not the root"),
                parts=(part, root[part]),
            )


@rule("priority-range", "warning")
def priority_range(subject: Subject) -> Iterator[Problem]:
    """RootPriority is outside -127 to 127, where its effect is not documented."""
    for index, part in enumerate(subject.model.parts):
        if abs(part.root_priority) > MAX_PRIORITY:
            legal = legal_priority(part.root_priority)
            yield Problem(
                part,
                f"RootPriority is {part.root_priority:,}, "
                f"outside -{MAX_PRIORITY} to {MAX_PRIORITY}.",
                Remedy(f"Set it to {legal}", (SetRootPriority(index, legal),)),
                repeat=("RootPriority out of range", "RootPriorities out of range"),
                parts=(index,),
            )


@rule("priority-overruled", "warning")
def priority_overruled(subject: Subject) -> Iterator[Problem]:
    """A massless part has a higher RootPriority than the root, but Massless is compared first."""
    model = subject.model
    wrong = {part for part, _ in usurped(subject)}
    for assembly in subject.assemblies:
        root = model.parts[assembly.root]
        bar = max(0, legal_priority(root.root_priority))
        part = max(assembly.parts, key=lambda index: model.parts[index].root_priority)
        priority = legal_priority(model.parts[part].root_priority)
        if (
            priority > bar
            and not root.anchored
            and part not in wrong
            and model.parts[part].massless
        ):
            yield Problem(
                model.parts[part],
                f"{subject.name(part)} has RootPriority {priority}, but it is massless, "
                f"so {subject.name(assembly.root)} is the root.",
                _handing_over(subject, part),
                parts=(part, assembly.root),
            )
