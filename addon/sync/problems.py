"""The checks, run on an open scene, and what they need to know that its model does not say."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import bpy
import numpy as np

from ...core.checks import Finding, SceneFacts, pipeline
from ...core.checks.settings import Settings
from ...core.model.sizes import MAX_SIDE, MIN_SIDE, NOISE
from ..data import matrix_math
from ..objects import motion_sources
from ..objects.hierarchy import NONE
from ..read.reading import Reading
from .plan import Plan
from .refusals import refusals_of


def find(reading: Reading) -> list[Finding]:
    """What the checks find, under the rootpart.toml that is nearest to the open file."""
    file = bpy.data.filepath
    settings = Settings.find(Path(file).parent) if file else Settings()
    _, findings = pipeline.run(reading.forest, scene_facts(reading), settings, file)
    return findings


def scene_facts(reading: Reading, *, with_hierarchy: bool = True) -> SceneFacts:
    """``with_hierarchy`` is for scenes that someone edits, not for those of exported files."""
    facts = SceneFacts(
        distorted=dict(_distorted(reading)),
        out_of_size=dict(_out_of_size(reading)),
        loose_constraints=list(_loose_constraints(reading)),
    )
    if not with_hierarchy:
        return facts
    plan, part_index, forest = Plan(reading), reading.part_index, reading.forest
    causes, wrong, refusals = refusals_of(plan), {}, {}
    for part in sorted(plan.changed):
        parent, actual = forest.parent[part], part_index.part_above[part_index.nodes[part]]
        if actual == (NONE if parent is None else parent):
            continue
        if refusal := causes.get(forest.root[part]):
            refusals[refusal.part] = refusal
        else:
            now = "no part" if actual == NONE else part_index.parts[actual].label
            wanted = (
                "it is a root" if parent is None else f"{part_index.parts[parent].label} carries it"
            )
            wrong[part] = f"is parented to {now} here, but in Roblox {wanted}"
    return facts._replace(
        out_of_sync=wrong,
        refused={part: refusal.cause for part, refusal in refusals.items()},
        convertible=frozenset(part for part, refusal in refusals.items() if refusal.is_convertible),
    )


def _distorted(reading: Reading) -> Iterator[tuple[int, str]]:
    matrices = reading.part_index.hierarchy.world[reading.part_index.nodes]
    sound = matrix_math.is_sound(matrices)
    for phrase, is_so in (
        ("is mirrored", sound & (matrix_math.scales(matrices)[:, 0] < 0)),
        ("is sheared", sound & matrix_math.is_sheared(matrices)),
        ("is at a place that is not a number", ~np.isfinite(matrices).all(axis=(1, 2))),
    ):
        yield from ((part, phrase) for part in np.flatnonzero(is_so).tolist())


def _out_of_size(reading: Reading) -> Iterator[tuple[int, str]]:
    part_index = reading.part_index
    for index, part in enumerate(part_index.parts):
        if max(part.size) > MAX_SIDE * (1 + NOISE):
            yield index, f"is {max(part.size):,.0f} studs long"
        elif (
            min(part.size) <= MIN_SIDE * (1 + NOISE) and part_index.boxes.sides[index].min() < 1e-7
        ):
            yield index, "is flat or empty"


def _loose_constraints(reading: Reading) -> Iterator[tuple[int, str]]:
    part_index = reading.part_index
    for node, motion in part_index.hierarchy.motions.items():
        part, obj = int(part_index.part_at[node]), part_index.hierarchy.objects[node]
        if part != NONE and motion == "constraints":
            for constraint in motion_sources.live_constraints(obj):
                if why := motion_sources.why_not_rigid(obj, constraint):
                    yield part, f"The constraint {constraint.name} moves {obj.name}, but {why}"
