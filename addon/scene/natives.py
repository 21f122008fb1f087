"""Blender's own parenting and constraints, read as joints without changing anything."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...core.assemblies import pose
from ...core.cframe import IDENTITY, CFrame
from ...core.model.instances import Joint, Link
from . import curves, names, timing
from .bindings import Binding, Origin
from .layout import Layout
from .stored import data_of
from .survey import NONE

_LINK_CLASSES = {
    "HINGE": "HingeConstraint",
    "MOTOR": "HingeConstraint",
    "POINT": "BallSocketConstraint",
    "SLIDER": "PrismaticConstraint",
    "PISTON": "CylindricalConstraint",
    "GENERIC": "UniversalConstraint",
    "GENERIC_SPRING": "SpringConstraint",
}
#: Blender's hinges turn about their Z, which is Roblox's Y. Roblox's turn about X.
_HINGE_TURN = CFrame(r00=0, r01=-1, r10=1, r11=0)


def joined(
    layout: Layout,
    origin: Origin,
    part0: int,
    part1: int,
    *,
    class_name: str = "Weld",
    name: str = "",
    via: Any = None,
    pivot: tuple[CFrame, CFrame] | None = None,
) -> Binding:
    """A joint that holds as its parts stand. A motor's ``pivot`` is where it rests, and is now."""
    first, second = layout.parts[part0], layout.parts[part1]
    inverse = first.cframe.inverse()
    label = f"{second.label}.{name or class_name}"
    c0 = inverse @ (pivot[0] if pivot else second.cframe)
    joint = Joint(
        class_name, part0, part1, c0, IDENTITY, True, name or class_name, IDENTITY, 0.0,
        second.container, label,
    )  # fmt: skip
    if pivot:
        joint = joint._replace(transform=pivot[0].inverse() @ pivot[1])
        joint = pose.fitted(joint, first.cframe, second.cframe, side=1)
    return Binding(joint, origin, layout.orders[part1], part1, via=via)


def parenting(layout: Layout, riders: dict[int, int], on_bones: set[int]) -> Iterator[Binding]:
    """Parts that the user parented to parts. ``riders`` is the part that each pivot moves."""
    survey = layout.survey
    parents = survey.parents.tolist()
    for part, node in enumerate(layout.nodes):
        above = layout.part_above[node]
        if above == NONE or layout.is_hung[part]:
            continue
        empty = None
        step = node
        while step != layout.nodes[above]:
            if survey.motions.get(step) == "armature" or (
                part in on_bones and survey.objects[step].pose
            ):
                break  # The bone it hangs from makes the joint.
            if step != node and riders.get(step, part) != part:
                above = riders[step]
                step = layout.nodes[above]
                continue
            if step != node and empty is None and step in survey.motions:
                empty = step
            step = parents[step]
        else:
            if empty is None or survey.roles[empty] != "NONE":
                yield joined(layout, "PARENT", above, part)
            else:
                yield _motor_at(layout, above, part, empty)


def _motor_at(layout: Layout, part0: int, part1: int, node: int) -> Binding:
    survey = layout.survey
    empty = survey.objects[node]
    rest = survey.frame[node] @ curves.basis_at(empty, timing.scene_span(survey.scene)[0])
    pivot = (layout.units.cframe(rest), layout.units.cframe(survey.world[node]))
    name = names.stem(empty.name)
    return joined(
        layout, "EMPTY", part0, part1, class_name="Motor6D", name=name, via=empty, pivot=pivot
    )


def constraints(layout: Layout) -> Iterator[Binding]:
    """Child Of and Copy Transforms between parts."""
    for node, holds in layout.survey.holds.items():
        part = int(layout.part_at[node])
        for constraint, target, bone in holds:
            other = layout.part_of.get(target)
            if part != NONE and other is not None and not bone:
                yield joined(layout, "CONSTRAINT", other, part, via=constraint.name)


def rigid_bodies(layout: Layout) -> Iterator[Binding | Link]:
    """Rigid body constraints between parts, except those that records stand for."""
    survey = layout.survey
    for obj in survey.objects[: survey.member_count]:
        constraint = obj.rigid_body_constraint
        if constraint is None or data_of(obj).is_replaced:
            continue
        part0 = layout.part_of.get(constraint.object1)  # type: ignore[arg-type]
        part1 = layout.part_of.get(constraint.object2)  # type: ignore[arg-type]
        if part0 is None or part1 is None:
            continue
        name, enabled = names.stem(obj.name), constraint.enabled
        if "rigid_body_constraint.enabled" in curves.animated_paths(obj):
            enabled = True  # The forest must not change with the frame.
        if constraint.type != "FIXED":
            class_name = _LINK_CLASSES[constraint.type]
            container = layout.parts[part1].container
            frame = layout.units.cframe(survey.world[survey.nodes[obj]])
            frame @= _HINGE_TURN if constraint.type == "HINGE" else IDENTITY
            c0, c1 = (layout.parts[part].cframe.inverse() @ frame for part in (part0, part1))
            yield Link(class_name, part0, part1, enabled, name, container, obj.name, None, c0, c1)
            continue
        found = joined(
            layout, "RIGID_BODY", part0, part1, class_name="WeldConstraint", name=name, via=obj
        )
        yield found._replace(joint=found.joint._replace(enabled=enabled))
