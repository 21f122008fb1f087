"""What the checks need to know of a scene that its model does not say."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...core.checks import SceneFacts
from ...core.model.sizes import MAX_SIDE, MIN_SIDE, NOISE
from ..data import matrix_math
from ..objects import motion_sources
from ..objects.hierarchy import NONE
from ..read.reading import Reading
from .plan import Plan


def of(reading: Reading, *, with_hierarchy: bool = True) -> SceneFacts:
    """``with_hierarchy`` is for scenes that someone edits, not for those of exported files."""
    facts = SceneFacts(
        distorted=dict(_distorted(reading)),
        out_of_size=dict(_out_of_size(reading)),
        loose_constraints=list(_loose_constraints(reading)),
    )
    if not with_hierarchy:
        return facts
    plan, part_index, forest = Plan(reading), reading.part_index, reading.forest
    wrong, refusals = {}, {}
    for part in sorted(plan.changed):
        parent, actual = forest.parent[part], part_index.part_above[part_index.nodes[part]]
        if actual == (NONE if parent is None else parent):
            continue
        if refusal := plan.refusals.get(forest.root[part]):
            refusals[refusal.part] = refusal
        else:
            now = "no part" if actual == NONE else part_index.parts[actual].label
            wanted = (
                "it is a root" if parent is None else f"{part_index.parts[parent].label} carries it"
            )
            wrong[part] = f"hangs from {now} here, but in Roblox {wanted}"
    return facts._replace(
        out_of_sync=wrong,
        refused={part: refusal.cause for part, refusal in refusals.items()},
        convertible=frozenset(part for part, refusal in refusals.items() if refusal.is_convertible),
    )


def _distorted(reading: Reading) -> Iterator[tuple[int, str]]:
    matrices = reading.part_index.hierarchy.world[reading.part_index.nodes]
    sound = matrix_math.is_sound(matrices)
    for phrase, found in (
        ("is mirrored", sound & (matrix_math.scales(matrices)[:, 0] < 0)),
        ("is sheared", sound & matrix_math.is_sheared(matrices)),
        ("is at a place that is not a number", ~np.isfinite(matrices).all(axis=(1, 2))),
    ):
        yield from ((part, phrase) for part in np.flatnonzero(found).tolist())


def _out_of_size(reading: Reading) -> Iterator[tuple[int, str]]:
    part_index = reading.part_index
    for part, own in enumerate(part_index.parts):
        if max(own.size) > MAX_SIDE * (1 + NOISE):
            yield part, f"is {max(own.size):,.0f} studs long"
        elif min(own.size) <= MIN_SIDE * (1 + NOISE) and part_index.boxes.sides[part].min() < 1e-7:
            yield part, "is flat or empty"


def _loose_constraints(reading: Reading) -> Iterator[tuple[int, str]]:
    part_index = reading.part_index
    for node, motion in part_index.hierarchy.motions.items():
        part, obj = int(part_index.part_at[node]), part_index.hierarchy.objects[node]
        if part != NONE and motion == "constraints":
            for constraint in motion_sources.live_constraints(obj):
                if why := motion_sources.why_not_rigid(obj, constraint):
                    yield part, f"The constraint {constraint.name} moves {obj.name}, but {why}"
