"""Making a standard R6 or R15 rig from a user's own body parts."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..cframe import CFrame, Vector3
from ..errors import RootPartError
from ..model.instances import Joint, Model, Part
from ..model.rig_names import ROOT_PART
from ..wording import listed
from . import contact
from .block_rigs import LIMBS, Standard, root_part
from .joining import new_joint
from .rig_index import RigIndex

#: What armatures call the bone that stands for the HumanoidRootPart.
ROOT_BONES = ("HumanoidRootNode", ROOT_PART)


class Body(NamedTuple):
    kind: Standard
    #: The part that has each standard name. The HumanoidRootPart is there only if it was given.
    parts: dict[str, int]
    #: The way the character faces, as a rotation.
    facing: CFrame


def recognise(model: Model, kind: Standard, candidates: Iterable[int]) -> Body:
    """Pick out the body parts by name. Case, spaces and underscores do not matter."""
    wanted = {_loosely(name): name for name in (ROOT_PART, *(limb.name for limb in LIMBS[kind]))}
    parts: dict[str, int] = {}
    for index in candidates:
        if name := wanted.get(_loosely(model.parts[index].name)):
            if name in parts:
                raise RootPartError(f"Two parts are named {name}; select one character at a time")
            parts[name] = index
    if missing := [limb.name for limb in LIMBS[kind] if limb.name not in parts]:
        raise RootPartError(f"An {kind} rig also needs parts named {listed(missing, most=16)}")
    arms = ("Right Arm", "Left Arm") if kind == "R6" else ("RightUpperArm", "LeftUpperArm")
    right, left = (model.parts[parts[name]].cframe for name in arms)
    return Body(kind, parts, CFrame.angles(y=math.atan2(left.z - right.z, right.x - left.x)))


def root_part_for(model: Model, body: Body, bones: Mapping[str, Vector3]) -> Part:
    """An invisible box around the torso, in line with the armature's root bone if there is one."""
    low, high = _extent(model, body, [name for name in body.parts if "Torso" in name])
    x, y, z = ((a + b) / 2 for a, b in zip(low, high, strict=True))
    if bone := next((bones[name] for name in ROOT_BONES if name in bones), None):
        x, _, z = body.facing.inverse().point_to_world(bone)
    width, height, depth = (round(b - a, 3) for a, b in zip(low, high, strict=True))
    return root_part(body.facing @ CFrame(x, y, z), (width, height, depth))


def hip_height(model: Model, body: Body) -> float:
    """From the soles to the bottom of the HumanoidRootPart. R6 counts its legs by itself."""
    if body.kind == "R6":
        return 0.0
    return round(
        _extent(model, body, [ROOT_PART])[0][1] - _extent(model, body, body.parts)[0][1], 3
    )


def motors(model: Model, body: Body, bones: Mapping[str, Vector3]) -> list[Joint]:
    """The standard motors, in the standard axes so that catalogue animations play on them.

    Each pivots at its RigAttachment, else at its bone's head, else where a stock rig's would.
    """
    rig_index = RigIndex(model)
    joints = []
    for limb in LIMBS[body.kind]:
        ends = (body.parts[limb.parent], body.parts[limb.name])
        marks = (rig_index.attachments.get((end, f"{limb.joint}RigAttachment")) for end in ends)
        if mark := next((model.attachments[index] for index in marks if index is not None), None):
            position = (model.parts[mark.part].cframe @ mark.cframe).position
        elif limb.name in bones:
            position = bones[limb.name]
        else:
            position = _usual_place(
                model, body, limb.name, limb.parent, limb.c1.position, limb.size
            )
        pivot = (body.facing @ limb.c0).at(position)
        joints.append(new_joint(model, "Motor6D", *ends, pivot)._replace(name=limb.joint))
    return joints


def _usual_place(
    model: Model, body: Body, name: str, parent: str, offset: Vector3, size: Vector3
) -> Vector3:
    low, high = _extent(model, body, [name])
    sides = [b - a for a, b in zip(low, high, strict=True)]
    x, y, z = (
        a + side * (0.5 + along / stock)
        for a, side, along, stock in zip(low, sides, offset, size, strict=True)
    )
    place = body.facing.point_to_world((x, y, z))
    # An arm that is held out, as in a T-pose, meets its parent at the side and not at the top.
    limb, holder = model.parts[body.parts[name]], model.parts[body.parts[parent]]
    out = body.facing.inverse().vector_to_world(
        (
            limb.cframe.x - holder.cframe.x,
            limb.cframe.y - holder.cframe.y,
            limb.cframe.z - holder.cframe.z,
        )
    )
    is_arm = "Arm" in name or "Hand" in name
    is_held_out = sides[0] > 1.2 * sides[1] if "Torso" in parent else abs(out[0]) > abs(out[1]) / 2
    return contact.meeting_point(holder, limb) if is_arm and is_held_out else place


def _extent(model: Model, body: Body, names: Iterable[str]) -> tuple[list[float], list[float]]:
    """The box around some body parts, in the character's own axes."""
    corners = []
    for part in (model.parts[body.parts[name]] for name in names):
        local = body.facing.inverse() @ part.cframe
        halves = [(-side / 2, side / 2) for side in part.size]
        corners += [local.point_to_world((x, y, z)) for x, y, z in itertools.product(*halves)]
    axes = list(zip(*corners, strict=True))
    return [*map(min, axes)], [*map(max, axes)]


def _loosely(name: str) -> str:
    return name.replace(" ", "").replace("_", "").lower()
