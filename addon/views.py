"""What the panels show of the active part, worked out ahead of drawing, with no Blender data."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..core import physics
from ..core.assemblies import explain, pose
from ..core.assemblies.explain import name_of
from ..core.assemblies.forest import Forest
from ..core.assemblies.ranking import Standing
from ..core.cframe import CFrame, Vector3
from ..core.errors import RootPartError
from ..core.physics.mass import adds_mass
from ..core.rigging import equipping
from . import live
from .armature import built_armatures
from .live import Analysis
from .objects import selection
from .read import part_details

MOST_ROWS = 12


class JointView(NamedTuple):
    #: Its place among the part's joints.
    position: int
    name: str
    class_name: str
    #: The object names of Part0 and Part1.
    ends: tuple[str | None, str | None]
    c0: CFrame
    c1: CFrame
    enabled: bool
    is_active: bool
    #: What it moves, or why it does nothing.
    effect: str
    #: How far it is from holding, if that matters.
    gap: str


class PartView(NamedTuple):
    name: str
    size: Vector3
    root: str
    is_root: bool
    part_count: int
    is_stored: bool
    why: list[str]
    caveats: list[str]
    ranking: list[tuple[str, Standing]]
    joints: list[JointView]
    joint_count: int
    #: The joint that the Joints panel has open.
    joint: JointView | None
    has_armature: bool


class MassView(NamedTuple):
    body: physics.Body
    #: Each part's object name, its mass, and whether that is an estimate. The heaviest come first.
    parts: list[tuple[str, float, bool]]
    part_count: int
    ownership: str
    #: How many assemblies its mechanism has.
    mechanism_size: int


def active_uid(context: Any) -> int:
    """The `session_uid` of the active part. Zero, which no object has, if nothing is active."""
    obj = selection.part_object(context.view_layer.objects.active)
    return int(obj.session_uid) if obj else 0


def active(context: Any) -> PartView | None:
    obj = context.view_layer.objects.active
    position = selection.chosen_joint(obj) if obj else -1
    return live.derived(context.scene, part_view, active_uid(context), position)


def part_view(analysis: Analysis, uid: int, position: int) -> PartView | None:
    part = analysis.part_of.get(uid)
    if part is None:
        return None
    forest, objects = analysis.forest, analysis.reading.objects
    assembly, instance = forest.assembly_of(part), forest.model.parts[part]
    joints = forest.joints_at.get(part, [])
    shown = selection.joint_of(forest, part, position)
    return PartView(
        instance.name,
        instance.size,
        objects[assembly.root].name,
        assembly.root == part,
        len(assembly.parts),
        assembly.stored,
        [*filter(None, (explain.why_root(forest, assembly), explain.how_close(forest, assembly)))],
        [f"{caveat.basis.title()}: {caveat.text}" for caveat in explain.caveats(forest, assembly)],
        [(objects[standing[-1]].name, standing) for standing in forest.ranking(part, MOST_ROWS)],
        [_joint_view(analysis, *numbered) for numbered in enumerate(joints[: 4 * MOST_ROWS])],
        len(joints),
        None if shown is None else _joint_view(analysis, joints.index(shown), shown),
        assembly.root in built_armatures.find(analysis.reading),
    )


def _joint_view(analysis: Analysis, position: int, index: int) -> JointView:
    forest, objects = analysis.forest, analysis.reading.objects
    joint, moving = forest.model.joints[index], forest.moving_side(index)
    part0, part1 = (
        None if end is None else objects[end].name for end in (joint.part0, joint.part1)
    )
    effect, gap = explain.why_inactive(forest, index), pose.gap(forest.model, joint)
    if moving is not None:
        side = "Part0" if forest.is_reversed(index) else "Part1"
        effect = f"Moves {name_of(forest.model.parts[moving])}, its {side}."
    return JointView(
        position, joint.name or joint.class_name, joint.class_name, (part0, part1),
        joint.c0, joint.c1, joint.enabled, moving is not None, effect or "",
        "" if moving is None or pose.is_small(gap) else explain.amount(gap),
    )  # fmt: skip


def weighed(analysis: Analysis, part: int) -> Forest:
    """The forest, with what mass depends on filled in for one assembly."""
    forest = analysis.forest
    key = (weighed, forest.root[part])
    if key not in analysis.answers:
        model = part_details.detailed(analysis.reading, forest.members[forest.root[part]])
        analysis.answers[key] = forest.over(model)
    detailed: Forest = analysis.answers[key]
    return detailed


def mass_view(analysis: Analysis, uid: int) -> MassView | None:
    part = analysis.part_of.get(uid)
    if part is None:
        return None
    forest, objects = weighed(analysis, part), analysis.reading.objects
    members, owners = forest.members[forest.root[part]], physics.Owners(forest)
    masses = (
        (member, physics.part_mass(forest.model.parts[member]))
        for member in members
        if adds_mass(forest, member)
    )
    heaviest = sorted(masses, key=lambda pair: -pair[1].mass)
    return MassView(
        physics.body_of(forest, part),
        [
            (objects[member].name, mass.mass, mass.estimated)
            for member, mass in heaviest[:MOST_ROWS]
        ],
        len(heaviest),
        owners.of(part).text,
        len(owners.mechanisms.get(forest.root[part], ())),
    )


def struck(analysis: Analysis, uid: int, impulse: Vector3, cursor: Vector3) -> physics.Body | None:
    """The active assembly just after an impulse, in Roblox's axes, at a point in Blender's."""
    part = analysis.part_of.get(uid)
    if part is None:
        return None
    x, y, z = analysis.reading.part_index.units.to_studs(cursor).tolist()
    return physics.body_of(weighed(analysis, part), part).apply_impulse_at_position(
        impulse, (x, y, z)
    )


def preview(
    analysis: Analysis, uid: int, situation: equipping.Situation, item: int
) -> equipping.Preview | str:
    """What would happen, or why that cannot be said."""
    if uid not in analysis.part_of:
        return "Select a part of the character"
    try:
        return equipping.what_if(
            analysis.forest, analysis.part_of[uid], situation, analysis.part_of.get(item)
        )
    except RootPartError as error:
        return str(error)
