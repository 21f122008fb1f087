"""Changes to a model, as data.

Fixes and rigging tools return these. `apply` carries them out on a model, and the add-on carries
out the same ones on a scene. Indices are those of the model before any of the edits.

A property has an edit only if a rule or a tool in the core changes it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple, assert_never

from ..assemblies import pose
from ..assemblies.forest import Forest
from ..cframe import IDENTITY, CFrame, Vector3
from ..model.instances import Joint, Model


class RenamePart(NamedTuple):
    part: int
    name: str


class ResizePart(NamedTuple):
    part: int
    size: Vector3


class SetAnchored(NamedTuple):
    part: int
    anchored: bool


class SetMassless(NamedTuple):
    part: int
    massless: bool


class SetRootPriority(NamedTuple):
    part: int
    priority: int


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


class SetGrip(NamedTuple):
    tool: int
    grip: CFrame


class SetPrimaryPart(NamedTuple):
    container: int
    part: int


PartEdit = RenamePart | ResizePart | SetAnchored | SetMassless | SetRootPriority
#: What keeps the RigAttachments or the Grip that a joint is rebuilt from in step with that joint.
FollowUp = SetAttachment | SetGrip
Edit = PartEdit | MoveParts | SetJoint | AddJoint | RemoveJoint | FollowUp | SetPrimaryPart


def apply(model: Model, edits: Iterable[Edit]) -> Model:
    parts, containers = list(model.parts), list(model.containers)
    joints: list[Joint | None] = list(model.joints)
    attachments = list(model.attachments)
    for edit in edits:
        match edit:
            case RenamePart(part, name):
                parts[part] = parts[part]._replace(name=name)
            case ResizePart(part, size):
                parts[part] = parts[part]._replace(size=size)
            case SetAnchored(part, anchored):
                parts[part] = parts[part]._replace(anchored=anchored)
            case SetMassless(part, massless):
                parts[part] = parts[part]._replace(massless=massless)
            case SetRootPriority(part, priority):
                parts[part] = parts[part]._replace(root_priority=priority)
            case MoveParts(cframes):
                for part, cframe in cframes.items():
                    parts[part] = parts[part]._replace(cframe=cframe)
            case SetJoint(joint, new):
                joints[joint] = new
            case AddJoint(new):
                joints.append(new)
            case RemoveJoint(joint):
                joints[joint] = None
            case SetAttachment(attachment, cframe):
                attachments[attachment] = attachments[attachment]._replace(cframe=cframe)
            case SetGrip(tool, grip):
                containers[tool] = containers[tool]._replace(grip=grip)
            case SetPrimaryPart(container, part):
                containers[container] = containers[container]._replace(primary_part=part)
            case _:
                assert_never(edit)
    kept = [joint for joint in joints if joint is not None]
    return replace(model, parts=parts, joints=kept, containers=containers, attachments=attachments)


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
