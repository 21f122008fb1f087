"""Parts and joints as the rows that builder.luau reads. Indices count from one, as Luau's do."""

from __future__ import annotations

from typing import Any

from ..assemblies.ranking import legal_priority
from ..model.classes import JOINT_INSTANCES, PARTS, SURFACE_LINKS
from ..model.instances import Joint, Link, Part
from ..model.part_properties import Property, Step, taking
from ..model.sizes import legal_size
from .luau import EnumItem, Vector

Row = dict[str, Any]

_SCRIPTED = taking(Step.SCRIPT)


def counted_from_one(index: int | None) -> int | None:
    return None if index is None else index + 1


def part_row(part: Part) -> Row:
    return {
        "name": part.name,
        "class": part.class_name,
        "shape": None if PARTS[part.class_name] else part.shape,
        "size": legal_size(part.size),
        "cframe": part.cframe,
        "density": part.density,
        "color": part.color,
        "properties": {row.name: _for_script(row, row.of(part)) for row in _SCRIPTED},
    }


def _for_script(row: Property, value: Any) -> Any:
    if value is None:
        return None
    if row.type == "Enum":
        return EnumItem(row.name, value)
    if row.type == "Vector3":
        return Vector(*value)
    return legal_priority(value) if row.field == "root_priority" else value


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
