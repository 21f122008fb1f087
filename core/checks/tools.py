"""Tools that would take the root of whoever holds them, in this file or another of the same run."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from ..assemblies.ranking import size_scores, standings
from ..model.classes import TOOLS
from ..model.instances import Model
from ..rigging.block_rigs import root_part
from ..rigging.edits import Edit, SetAnchored, SetMassless
from ..rigging.rooting import Remedy
from .registry import Finding, Problem, Subject, rule

_ID = "tool-root"


class Contender(NamedTuple):
    """The root of a tool or of a character. It holds no index, so it can leave its file."""

    path: str
    name: str
    #: A standing without its place in the file. A tool is made later, so it wins a tie.
    rank: tuple[bool, bool, int, int]


#: Unanchor the tool, make it massless, or give its holder mass.
_Cure = Literal["unanchor", "lighten", "give mass"]


class _Clash(NamedTuple):
    message: str
    cure: _Cure
    #: The cure in words.
    fix: str


def _stock() -> Contender:
    model = Model([root_part()])
    (standing,) = standings(model, [0], size_scores(model.parts))
    return Contender("a stock character", model.parts[0].name, standing[:4])


def _contender(subject: Subject, root: int) -> Contender:
    (standing,) = standings(subject.model, [root], subject.forest.score)
    return Contender(
        subject.model.path(subject.model.parts[root]), subject.name(root), standing[:4]
    )


def tools_in(subject: Subject) -> dict[int, Contender]:
    """The root of each tool that nobody holds yet."""
    roots = [
        subject.forest.root[handle]
        for gear in subject.rig_index.gear
        if subject.model.containers[gear].class_name in TOOLS
        and (handle := subject.rig_index.handle_of(gear)) is not None
        and subject.rig_at(handle) is None
    ]
    return {root: _contender(subject, root) for root in roots if subject.is_gear(root)}


def characters_in(subject: Subject) -> list[Contender]:
    """The characters that are free to move and have the right root."""
    parts, forest = subject.model.parts, subject.forest
    return [
        _contender(subject, part)
        for part in subject.rig_index.root_parts
        if forest.root[part] == part and part in forest.children and not parts[part].anchored
    ]


def _clash(tool: Contender, characters: Iterable[Contender]) -> _Clash | None:
    """What is wrong, if the tool outranks any of the characters."""
    holder = next((character for character in characters if tool.rank >= character.rank), None)
    if holder is None:
        return None
    anchored, has_mass, priority, score = tool.rank
    _, holder_has_mass, holder_priority, holder_score = holder.rank
    if anchored:
        why = "it is anchored"
    elif has_mass != holder_has_mass:
        why = "that character is wholly massless"
    elif priority != holder_priority:
        why = f"its RootPriority is {priority}, against {holder_priority}"
    else:
        why = f"its size scores {score:,}, against {holder_score:,}"
    message = f"Once equipped, {tool.name} takes the root from {holder.path}: {why}."
    if anchored:
        return _Clash(message, "unanchor", f"Unanchor {tool.name}")
    if holder_has_mass:
        return _Clash(message, "lighten", "Make the tool's parts massless")
    return _Clash(message, "give mass", f"Turn off Massless on {holder.path}")


def _edits(subject: Subject, root: int, cure: _Cure) -> tuple[Edit, ...]:
    match cure:
        case "unanchor":
            return (SetAnchored(root, False),)
        case "lighten":
            return tuple(SetMassless(part, True) for part in subject.forest.members[root])
        case "give mass":
            parts, roots = subject.model.parts, subject.rig_index.root_parts
            return tuple(SetMassless(part, False) for part in roots if parts[part].massless)


@rule(_ID, "warning")
def tool_root(subject: Subject) -> Iterator[Problem]:
    """A tool would take the root of a stock character, or of one in the same run."""
    tools = tools_in(subject)
    characters = [_stock(), *characters_in(subject)] if tools else []
    parts = subject.model.parts
    for root, tool in tools.items():
        if clash := _clash(tool, characters):
            remedy = Remedy(clash.fix, _edits(subject, root, clash.cure))
            yield Problem(parts[root], clash.message, remedy, parts=(root,))


def across_files(tools: Iterable[Contender], characters: list[Contender]) -> Iterator[Finding]:
    """The same rule, for one file's tools against the characters of the others."""
    for tool in tools:
        if clash := _clash(tool, characters):
            yield Finding(_ID, "warning", tool.path, clash.message, f"{clash.fix}.")
