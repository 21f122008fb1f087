"""Parts and joints as the rows that builder.luau reads. Indices count from one, as Luau's do."""

from __future__ import annotations

from typing import Any

from ..assemblies.ranking import legal_priority
from ..model.classes import JOINT_INSTANCES, PARTS, SURFACE_LINKS
from ..model.instances import Joint, Link, Part
from ..model.sizes import legal_size

Row = dict[str, Any]


def counted_from_one(index: int | None) -> int | None:
    return None if index is None else index + 1


def part_row(part: Part) -> Row:
    return {
        "name": part.name,
        "class": part.class_name,
        "shape": None if PARTS[part.class_name] else part.shape,
        "size": legal_size(part.size),
        "cframe": part.cframe,
        "anchored": part.anchored,
        "massless": part.massless,
        "priority": legal_priority(part.root_priority),
        "material": part.material,
        "density": part.density,
        "collides": part.can_collide,
        "color": part.color,
        "transparency": part.transparency,
    }


def joint_row(joint: Joint | Link) -> Row:
    form = "attachments"
    if joint.class_name in JOINT_INSTANCES | SURFACE_LINKS:
        form = "frames"
    elif joint.class_name == "WeldConstraint":
        form = "parts"
    return {
        "name": joint.name or joint.class_name,
        "class": joint.class_name,
        "form": form,
        "part0": counted_from_one(joint.part0),
        "part1": counted_from_one(joint.part1),
        "c0": joint.c0,
        "c1": joint.c1,
        "enabled": joint.enabled,
        "kinematic": isinstance(joint, Joint)
        if joint.class_name == "AnimationConstraint"
        else None,
    }
