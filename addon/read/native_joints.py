"""Blender's own parenting and constraints, read as joints without changing anything."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...core.assemblies import pose
from ...core.cframe import IDENTITY, CFrame
from ...core.model.instances import Joint, Link
from ..data import fcurves, names
from ..data.stored import rigid_body_constraint_data
from ..objects import timing
from ..objects.hierarchy import NONE
from .joint_source import JointSource, Origin
from .part_index import PartIndex

_LINK_CLASSES = {
    "HINGE": "HingeConstraint",
    "MOTOR": "HingeConstraint",
    "POINT": "BallSocketConstraint",
    "SLIDER": "PrismaticConstraint",
    "PISTON": "CylindricalConstraint",
    "GENERIC": "UniversalConstraint",
    "GENERIC_SPRING": "SpringConstraint",
}
#: Blender's hinges rotate about their Z, which is Roblox's Y. Roblox's rotate about X.
_HINGE_ROTATION = CFrame(r00=0, r01=-1, r10=1, r11=0)


def joined(
    part_index: PartIndex,
    origin: Origin,
    part0: int,
    part1: int,
    *,
    class_name: str = "Weld",
    name: str = "",
    via: Any = None,
    pivot: tuple[CFrame, CFrame] | None = None,
) -> JointSource:
    """A joint that holds as its parts stand. A motor's ``pivot`` is where it rests, and is now."""
    first, second = part_index.parts[part0], part_index.parts[part1]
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
    return JointSource(joint, origin, part_index.orders[part1], part1, via=via)


def parenting(
    part_index: PartIndex, riders: dict[int, int], on_bones: set[int]
) -> Iterator[JointSource]:
    """Parts that the user parented to parts. ``riders`` is the part that each pivot moves."""
    hierarchy = part_index.hierarchy
    parents = hierarchy.parents.tolist()
    for part, node in enumerate(part_index.nodes):
        above = part_index.part_above[node]
        if above == NONE or part_index.is_parented_by_sync[part]:
            continue
        empty = None
        step = node
        while step != part_index.nodes[above]:
            if hierarchy.motions.get(step) == "armature" or (
                part in on_bones and hierarchy.objects[step].pose
            ):
                break  # The bone that carries it makes the joint.
            if step != node and riders.get(step, part) != part:
                above = riders[step]
                step = part_index.nodes[above]
                continue
            if step != node and empty is None and step in hierarchy.motions:
                empty = step
            step = parents[step]
        else:
            if empty is None or hierarchy.roles[empty] != "NONE":
                yield joined(part_index, "PARENT", above, part)
            else:
                yield _motor_at(part_index, above, part, empty)


def _motor_at(part_index: PartIndex, part0: int, part1: int, node: int) -> JointSource:
    """The Motor6D that an animated Empty between two parts stands for."""
    hierarchy = part_index.hierarchy
    empty = hierarchy.objects[node]
    rest = hierarchy.frame[node] @ fcurves.basis_at(empty, timing.scene_span(hierarchy.scene)[0])
    pivot = (part_index.units.cframe(rest), part_index.units.cframe(hierarchy.world[node]))
    name = names.stem(empty.name)
    return joined(
        part_index, "EMPTY", part0, part1, class_name="Motor6D", name=name, via=empty, pivot=pivot
    )


def constraints(part_index: PartIndex) -> Iterator[JointSource]:
    """Child Of and Copy Transforms between parts."""
    for node, holds in part_index.hierarchy.holds.items():
        part = int(part_index.part_at[node])
        for constraint, target, bone in holds:
            other = part_index.part_of.get(target)
            if part != NONE and other is not None and not bone:
                yield joined(part_index, "CONSTRAINT", other, part, via=constraint.name)


def rigid_bodies(part_index: PartIndex) -> Iterator[JointSource | Link]:
    """Rigid body constraints between parts, except those that records stand for."""
    hierarchy = part_index.hierarchy
    for obj in hierarchy.objects[: hierarchy.member_count]:
        constraint = obj.rigid_body_constraint
        if constraint is None or rigid_body_constraint_data(obj).is_replaced:
            continue
        part0 = part_index.part_of.get(constraint.object1)
        part1 = part_index.part_of.get(constraint.object2)
        if part0 is None or part1 is None:
            continue
        name, enabled = names.stem(obj.name), constraint.enabled
        if "rigid_body_constraint.enabled" in fcurves.animated_paths(obj):
            enabled = True  # The forest must not change with the frame.
        if constraint.type != "FIXED":
            class_name = _LINK_CLASSES[constraint.type]
            container = part_index.parts[part1].container
            frame = part_index.units.cframe(hierarchy.world[hierarchy.nodes[obj]])
            frame @= _HINGE_ROTATION if constraint.type == "HINGE" else IDENTITY
            c0, c1 = (part_index.parts[part].cframe.inverse() @ frame for part in (part0, part1))
            yield Link(class_name, part0, part1, enabled, name, container, obj.name, None, c0, c1)
            continue
        source = joined(
            part_index, "RIGID_BODY", part0, part1, class_name="WeldConstraint", name=name, via=obj
        )
        yield source._replace(joint=source.joint._replace(enabled=enabled))
