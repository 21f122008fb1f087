"""The root rule: which part of an assembly the engine picks, and why."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import mul
from typing import Literal

from ..model.classes import SEATS
from ..model.instances import Model, Part
from ..model.sizes import MAX_SIDE, MIN_SIDE, legal_size

MAX_PRIORITY = 127
SEAT_MULTIPLIER = 20
NAME_MULTIPLIERS = {"HumanoidRootPart": 10, "Torso": 5}
POINTS_PER_AREA = 50

Rule = Literal["alone", "anchored", "massless", "priority", "size", "tie"]

#: Anchored, has mass, RootPriority, size score, place in the file. The greatest is the root.
Standing = tuple[bool, bool, int, int, int]

_RULES: tuple[Rule, ...] = ("anchored", "massless", "priority", "size", "tie")


def multiplier(part: Part) -> int:
    """The size bonus for seats and a character's core parts. Bonuses are assumed not to stack."""
    return SEAT_MULTIPLIER if part.class_name in SEATS else NAME_MULTIPLIERS.get(part.name, 1)


def size_scores(parts: Sequence[Part]) -> list[int]:
    """``floor(largest face area * 50) * multiplier`` for each part, in float32 throughout."""
    # Passing through array("f") rounds a whole column to float32 at C speed.
    areas = array("f", largest_faces(parts))
    points = array("f", [area * POINTS_PER_AREA for area in areas])
    return list(map(mul, map(int, points), map(multiplier, parts)))


def largest_faces(parts: Sequence[Part]) -> list[float]:
    """The exact area of the largest face of each part's float32 Size."""
    sides = [*chain.from_iterable([part.size for part in parts])]
    if sides and not (min(sides) >= MIN_SIDE and max(sides) <= MAX_SIDE and sum(sides) > 0):
        sides = [*chain.from_iterable([legal_size(part.size) for part in parts])]
    side = iter(array("f", sides))
    return [
        y * z if x <= y and x <= z else x * (z if y <= z else y)
        for x, y, z in zip(side, side, side, strict=True)
    ]


def possible_scores(part: Part) -> tuple[int, int]:
    """The lowest and highest score that ``part`` gets under any plausible float precision."""
    area = largest_faces([part])[0]
    _, middle, longest = sorted(array("f", legal_size(part.size)))
    widened = (area * POINTS_PER_AREA, _float32(area) * POINTS_PER_AREA)
    reordered = (_float32(_float32(longest * POINTS_PER_AREA) * middle),)
    scores = [math.floor(points) * multiplier(part) for points in widened + reordered]
    scores += size_scores([part])
    return min(scores), max(scores)


def legal_priority(priority: int) -> int:
    """RootPriority within its documented range. That the engine clamps it is a guess."""
    return max(-MAX_PRIORITY, min(MAX_PRIORITY, priority))


def standings(model: Model, indices: Iterable[int], scores: Sequence[int]) -> list[Standing]:
    """The standing of each part in ``indices``."""
    parts, is_massless = model.parts, model.is_massless
    return [
        (
            (part := parts[index]).anchored,
            not is_massless(part),
            part.root_priority and legal_priority(part.root_priority),
            scores[index],
            index,
        )
        for index in indices
    ]


def deciding_rule(winner: Standing, loser: Standing) -> Rule:
    """The first rule on which two parts differ."""
    return next(rule for rule, a, b in zip(_RULES, winner, loser, strict=True) if a != b)


def growth_to_overtake(part: Part, score: int) -> float:
    """By what share ``part`` must grow, on every side, to score more than ``score``."""
    points = score // multiplier(part) + 1
    return max(0.0, math.sqrt(points / POINTS_PER_AREA / largest_faces([part])[0]) - 1)


def _float32(value: float) -> float:
    return array("f", [value])[0]
