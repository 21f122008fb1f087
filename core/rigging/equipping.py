"""A character with a tool, an accessory or a seat: what would happen, and making it so."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal, NamedTuple

from ..assemblies import explain
from ..assemblies.forest import Forest
from ..assemblies.solver import solve
from ..cframe import IDENTITY, CFrame
from ..errors import RootPartError
from ..model.classes import SEATS
from ..model.combine import combined, excerpt
from ..model.instances import Joint, Model, Part
from ..model.rig_names import ROOT_PART
from .block_rigs import GRIP_ROTATION, R6_GRIP
from .edits import AddJoint, Edit, MoveParts, RemoveJoint, reshaped
from .rig_index import HANDLE, RIGHT_GRIP, RigIndex

Situation = Literal["TOOL", "ACCESSORY", "SEAT"]

_STOCK_SEAT = Part("A stock seat", (4, 1, 2), class_name="Seat")


class Preview(NamedTuple):
    root: str
    #: Whether the character keeps its root.
    is_kept: bool
    text: str


def what_if(forest: Forest, character: int, situation: Situation, item: int | None) -> Preview:
    """The root once the assembly of ``item`` is welded to that of ``character``.

    Only a seat can do without an ``item``.
    """
    if item is not None and forest.root[item] == forest.root[character]:
        raise RootPartError("That is attached to the character already")
    if item is None and situation != "SEAT":
        raise RootPartError(f"Choose a part of the {situation.lower()}")
    body = sorted(forest.members[forest.root[character]])
    other = Model([_STOCK_SEAT])
    if item is not None:
        other = excerpt(forest.model, sorted(forest.members[forest.root[item]]))
    if situation == "ACCESSORY":
        other = replace(other, parts=[part._replace(massless=True) for part in other.parts])
    elif situation == "SEAT" and not any(part.class_name in SEATS for part in other.parts):
        raise RootPartError("That assembly has no Seat or VehicleSeat")

    # The root of an assembly does not depend on which two of its parts the weld is between.
    model = combined([excerpt(forest.model, body), other])
    model = replace(model, joints=[*model.joints, Joint("Weld", 0, len(body))])
    after = solve(
        replace(
            model,
            containers=[c._replace(class_name=_plain(c.class_name)) for c in model.containers],
        )
    )
    before = body.index(forest.root[character])
    assembly = after.assembly_of(before)
    text = explain.why_root(after, assembly)
    if after.root[len(body)] != assembly.root:
        text = "Both are anchored, so the weld does nothing and each keeps its root."
    return Preview(explain.name_of(model.parts[assembly.root]), assembly.root == before, text)


def _plain(class_name: str) -> str:
    """Once together, the two are in the same world."""
    return "Model" if class_name == "WorldModel" else class_name


def named_in(forest: Forest, part: int, *names: str) -> int | None:
    """A part of the same assembly with one of these names."""
    parts = forest.model.parts
    return next(
        (member for member in forest.members[forest.root[part]] if parts[member].name in names),
        None,
    )


def hand_of(forest: Forest, character: int) -> tuple[int, CFrame]:
    """The part that holds a tool, and where."""
    hand = named_in(forest, character, "RightHand", "Right Arm")
    if hand is None or named_in(forest, character, ROOT_PART, "Torso") is None:
        raise RootPartError("The character needs a RightHand or a Right Arm, joined to its body")
    part = forest.model.parts[hand]
    if part.name == "Right Arm":
        return hand, R6_GRIP
    point = RigIndex(forest.model).attachments.get((hand, "RightGripAttachment"))
    if point is None:
        return hand, GRIP_ROTATION.at((0, -part.size[1] / 2, 0))
    return hand, forest.model.attachments[point].cframe


def equipped(forest: Forest, character: int, item: int, class_name: str) -> list[Edit]:
    """Put the tool that has the part ``item`` in a character's right hand, as the engine does.

    An ``item`` that is in no tool has no Grip.
    """
    model = forest.model
    hand, c0 = hand_of(forest, character)
    held = [
        index
        for index in forest.joints_at.get(hand, ())
        if model.joints[index].name == RIGHT_GRIP and model.joints[index].part0 == hand
    ]
    loose = solve(
        replace(
            model,
            joints=[
                j._replace(enabled=j.enabled and i not in held) for i, j in enumerate(model.joints)
            ],
        )
    )
    if loose.root[item] == loose.root[hand]:
        raise RootPartError(f"{explain.name_of(model.parts[item])} is part of the character")
    handle = named_in(loose, item, HANDLE)
    handle = loose.root[item] if handle is None else handle
    gear_of = RigIndex(model).gear_of
    is_gear = model.parts[item].container in gear_of
    tool = gear_of.get(model.parts[handle].container) if is_gear else None
    grip = IDENTITY if tool is None else model.containers[tool].grip
    motion = model.parts[hand].cframe @ c0 @ grip.inverse() @ model.parts[handle].cframe.inverse()
    joint = Joint(
        class_name, hand, handle, c0, grip, name=RIGHT_GRIP, container=model.parts[hand].container
    )
    moved = {part: motion @ model.parts[part].cframe for part in loose.members[loose.root[handle]]}
    return [*map(RemoveJoint, held), AddJoint(joint), MoveParts(moved)]


def regripped(forest: Forest, tool: int, grip: CFrame) -> list[Edit]:
    """Move a tool that is in a hand to where a new Grip puts it."""
    handle, joints = RigIndex(forest.model).handle_of(tool), forest.model.joints
    if handle is None:
        return []
    grips = {
        index: joints[index]._replace(c1=grip)
        for index in forest.joints_at.get(handle, ())
        if joints[index].name == RIGHT_GRIP and joints[index].part1 == handle
    }
    return reshaped(forest, grips) if grips else []
