"""The solver's decisions in words, with every step that rests on an unpublished rule named."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple

from ..model.classes import SEATS, UNCONFIRMED_JOINTS
from ..model.instances import Joint, Part
from ..wording import listed
from . import pose
from .forest import Assembly, Forest
from .ranking import (
    NAME_MULTIPLIERS,
    SEAT_MULTIPLIER,
    deciding_rule,
    growth_to_overtake,
    legal_priority,
    multiplier,
    possible_scores,
    standings,
)


class Caveat(NamedTuple):
    """A step in a result that Roblox has not documented."""

    topic: Literal["tie", "rounding", "multiplier", "priority", "loop", "split", "class"]
    #: Observed: seen in Studio or in saved files. Guessed: nobody has checked.
    basis: Literal["observed", "guessed"]
    text: str


def name_of(item: Part | Joint) -> str:
    """The short name that a sentence uses."""
    return item.label or item.name or item.class_name


def why_root(forest: Forest, assembly: Assembly) -> str:
    """One sentence on why the root won."""
    model = forest.model
    root = model.parts[assembly.root]
    if assembly.runner_up is None:
        return f"{name_of(root)} is its own root: no active joint holds it to another part."
    if assembly.decided_by == "massless":
        return f"{name_of(root)} is the root: every other part is massless."
    return f"{name_of(root)} is the root: {why_beaten(forest, assembly.root, assembly.runner_up)}."


def why_beaten(forest: Forest, winner: int, loser: int) -> str:
    """A clause on why one part outranks another, in which "it" is the winner."""
    first, second = standings(forest.model, (winner, loser), forest.score)
    rival = forest.model.parts[loser]
    other = name_of(rival)
    match deciding_rule(first, second):
        case "anchored":
            return "it is anchored"
        case "massless":
            return f"{other} is {'massless' if rival.massless else 'in an Accessory'}"
        case "priority":
            return f"its RootPriority is {first[2]}, against {second[2]} for {other}"
        case "size":
            mine, theirs = _score(forest, winner), _score(forest, loser)
            return f"its size scores {mine}, against {theirs} for {other}"
    return f"it ties with {other} at {_score(forest, winner)} and comes later"


def size_margin(forest: Forest, assembly: Assembly) -> float | None:
    """By what share the runner-up must grow to take the root. None where size does not decide."""
    if assembly.runner_up is None or assembly.decided_by not in ("size", "tie"):
        return None
    return growth_to_overtake(forest.model.parts[assembly.runner_up], forest.score[assembly.root])


def how_close(forest: Forest, assembly: Assembly) -> str | None:
    """One sentence on what would hand the root to the runner-up, where size decides."""
    margin = size_margin(forest, assembly)
    if margin is None or assembly.runner_up is None:
        return None
    rival = name_of(forest.model.parts[assembly.runner_up])
    return f"{rival} takes the root if it grows {max(1, math.ceil(margin * 100)):,}%."


def why_inactive(forest: Forest, index: int) -> str | None:
    """One sentence on why a joint does nothing. None for an active joint."""
    model = forest.model
    joint = model.joints[index]
    reason = forest.reason[index]
    if reason is None:
        return None
    if reason == "disabled":
        return "It is disabled."
    if joint.part0 is None or joint.part1 is None:
        ends = (("Part0", joint.part0), ("Part1", joint.part1))
        return f"It has no {' and no '.join(end for end, part in ends if part is None)}."
    a, b = name_of(model.parts[joint.part0]), name_of(model.parts[joint.part1])
    match reason:
        case "self":
            return f"It joins {a} to itself."
        case "outside-world":
            return f"It, {a} and {b} are not all in Workspace, nor all in one WorldModel."
        case "both-anchored":
            return f"{a} and {b} are both anchored, so each is its own assembly."
        case "between-anchors":
            first, second = (model.parts[forest.root[end]] for end in (joint.part0, joint.part1))
            return f"It would join the anchored parts {name_of(first)} and {name_of(second)}."
    route = [model.joints[step] for step in forest.route(joint.part0, joint.part1)]
    if reason == "duplicate":
        return f"{_described(route[0])} already joins {a} and {b}."
    return f"It closes a loop: {a} and {b} are already joined by {listed(map(name_of, route))}."


def caveats(forest: Forest, assembly: Assembly) -> list[Caveat]:
    """The unpublished rules that this assembly's root and tree depend on."""
    model = forest.model
    joints = {index for part in assembly.parts for index in forest.joints_at.get(part, ())}
    if not joints:
        return []
    reasons = {forest.reason[index] for index in joints}
    active = {model.joints[index].class_name for index in joints if forest.reason[index] is None}
    parts = [model.parts[index] for index in assembly.parts]

    notes = []
    if assembly.decided_by == "tie":
        text = "A tie goes to the part made later; that file order stands for this is a guess."
        notes.append(Caveat("tie", "guessed", text))
    if (rival := rounding_rival(forest, assembly)) is not None:
        text = f"With other float rounding, {name_of(model.parts[rival])} could be the root."
        notes.append(Caveat("rounding", "guessed", text))
    if any(part.class_name in SEATS and part.name in NAME_MULTIPLIERS for part in parts):
        text = "A seat with a character part's name is given the seat's multiplier alone."
        notes.append(Caveat("multiplier", "guessed", text))
    if any(part.root_priority != legal_priority(part.root_priority) for part in parts):
        notes.append(Caveat("priority", "guessed", "A RootPriority out of range is clamped."))
    if reasons & {"loop", "duplicate"}:
        text = "Which joint of a loop goes inactive follows an order fitted to saved places."
        notes.append(Caveat("loop", "observed", text))
    if "between-anchors" in reasons:
        text = "Where parts split between anchors follows an order fitted to saved places."
        notes.append(Caveat("split", "observed", text))
    for class_name in sorted(active & UNCONFIRMED_JOINTS):
        text = f"{class_name} is taken to make one assembly, though Roblox does not list it."
        notes.append(Caveat("class", "guessed", text))
    return notes


def rounding_rival(forest: Forest, assembly: Assembly) -> int | None:
    """A part that would be the root if the engine rounded its size scores another way."""
    if assembly.decided_by not in ("size", "tie"):
        return None
    parts = forest.model.parts
    # Rounding moves a score by one point before the multiplier.
    bar = forest.score[assembly.root] - 2 * SEAT_MULTIPLIER
    close = [part for part in assembly.parts if forest.score[part] >= bar]
    first, *others = sorted(standings(forest.model, close, forest.score), reverse=True)
    lowest = possible_scores(parts[assembly.root])[0] if others else 0
    for standing in others:
        index = standing[-1]
        if standing[:3] != first[:3]:
            break
        same = sorted(parts[index].size)[1:] == sorted(parts[assembly.root].size)[1:]
        if same and multiplier(parts[index]) == multiplier(parts[assembly.root]):
            continue
        if (possible_scores(parts[index])[1], index) > (lowest, assembly.root):
            return index
    return None


def amount(apart: tuple[float, float]) -> str:
    """A distance and an angle as a phrase, without the one that is too small to matter."""
    distance, angle = apart
    if not math.isfinite(distance + angle):
        return "an amount that is not a number"
    amounts = [f"{distance:.3g} studs"] if distance > pose.HOLD_DISTANCE else []
    amounts += [f"{math.degrees(angle):.3g} degrees"] if angle > pose.HOLD_ANGLE else []
    return listed(amounts)


def _score(forest: Forest, index: int) -> str:
    part = forest.model.parts[index]
    bonus = multiplier(part)
    if bonus == 1:
        return f"{forest.score[index]:,}"
    cause = "as a seat" if part.class_name in SEATS else "for its name"
    return f"{forest.score[index]:,} (x{bonus} {cause})"


def _described(joint: Joint) -> str:
    name = name_of(joint)
    return f"A {name}" if name == joint.class_name else f"The {joint.class_name} {name}"
