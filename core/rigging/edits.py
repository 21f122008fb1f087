"""Changes to a model, as data.

Fixes and rigging tools return these. `apply` carries them out on a model, and the add-on carries
out the same ones on a scene. Indices are those of the model before any of the edits.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from ..assemblies import pose
from ..assemblies.forest import Forest
from ..cframe import IDENTITY, CFrame
from ..model.instances import Joint, Model


class SetPart(NamedTuple):
    part: int
    field: str
    value: Any


class MoveParts(NamedTuple):
    cframes: Mapping[int, CFrame]


class SetJoint(NamedTuple):
    """By itself it moves no part."""

    joint: int
    new: Joint


class AddJoint(NamedTuple):
    new: Joint


class RemoveJoint(NamedTuple):
    joint: int


class SetAttachment(NamedTuple):
    attachment: int
    cframe: CFrame


class SetContainer(NamedTuple):
    container: int
    field: str
    value: Any


Edit = SetPart | MoveParts | SetJoint | AddJoint | RemoveJoint | SetAttachment | SetContainer


def apply(model: Model, edits: Iterable[Edit]) -> Model:
    parts, containers = list(model.parts), list(model.containers)
    joints: list[Joint | None] = list(model.joints)
    points = list(model.attachments)
    for edit in edits:
        match edit:
            case SetPart(part, field, value):
                parts[part] = parts[part]._replace(**{field: value})
            case MoveParts(cframes):
                for part, cframe in cframes.items():
                    parts[part] = parts[part]._replace(cframe=cframe)
            case SetJoint(joint, new):
                joints[joint] = new
            case AddJoint(new):
                joints.append(new)
            case RemoveJoint(joint):
                joints[joint] = None
            case SetAttachment(point, cframe):
                points[point] = points[point]._replace(cframe=cframe)
            case SetContainer(container, field, value):
                containers[container] = containers[container]._replace(**{field: value})
    kept = [joint for joint in joints if joint is not None]
    return replace(model, parts=parts, joints=kept, containers=containers, attachments=points)


def reshaped(forest: Forest, joints: Mapping[int, Joint]) -> list[Edit]:
    """Give joints a new C0, C1 or pose, and move the side away from the root to match."""
    parts = forest.model.parts
    motions: dict[int | None, CFrame] = {}
    for part in forest.order:
        index, parent = forest.joint[part], forest.parent[part]
        if index is not None and index in joints and parent is not None:
            new = joints[index]
            step = pose.offset(new) if part == new.part1 else pose.offset(new).inverse()
            holder = motions.get(parent, IDENTITY) @ parts[parent].cframe
            motions[part] = holder @ step @ parts[part].cframe.inverse()
        elif parent in motions:
            motions[part] = motions[parent]
    moved = {
        part: motion @ parts[part].cframe for part, motion in motions.items() if part is not None
    }
    return [*(SetJoint(index, new) for index, new in joints.items()), MoveParts(moved)]
