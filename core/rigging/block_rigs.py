"""The standard R6 and R15 block rigs, standing on the origin.

Roblox does not document these figures. They are those of Studio-saved rigs, to 0.001.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

from ..assemblies import pose
from ..assemblies.solver import solve
from ..cframe import IDENTITY, ZERO, CFrame, Vector3
from ..model.instances import Attachment, Container, Joint, Model, Part
from ..model.rig_names import ROOT_PART

Standard = Literal["R6", "R15"]

#: Where a hand holds a tool: at its end, pointing forwards.
GRIP_ROTATION = CFrame(r11=0, r12=1, r21=-1, r22=0)
R6_GRIP = GRIP_ROTATION.at((0, -1, 0))

#: The head that Studio's rigs show, and fit hats to, whatever the Size of their Head.
_ROUND_HEAD = (1.2, 1.2, 1.2)

_SKIN, _SHIRT, _TROUSERS = (245, 205, 48), (13, 105, 172), (164, 189, 71)


class Limb(NamedTuple):
    """A body part, and the motor that holds it to its parent."""

    joint: str
    parent: str
    name: str
    size: Vector3
    c0: CFrame
    c1: CFrame


def _r6() -> Iterator[Limb]:
    upright = CFrame(r00=-1, r11=0, r12=1, r21=1, r22=0)
    yield Limb("RootJoint", ROOT_PART, "Torso", (2, 2, 1), upright, upright)
    yield Limb("Neck", "Torso", "Head", (2, 1, 1), upright.at((0, 1, 0)), upright.at((0, -0.5, 0)))
    for side, x in (("Right", 1), ("Left", -1)):
        axes = CFrame(r00=0, r02=x, r20=-x, r22=0)
        for joint, limb, c0, c1 in (
            ("Shoulder", "Arm", (x, 0.5, 0), (-0.5 * x, 0.5, 0)),
            ("Hip", "Leg", (x, -1, 0), (0.5 * x, 1, 0)),
        ):
            yield Limb(
                f"{side} {joint}", "Torso", f"{side} {limb}", (1, 2, 1), axes.at(c0), axes.at(c1)
            )


def _r15() -> Iterator[Limb]:
    yield Limb("Root", ROOT_PART, "LowerTorso", (2, 0.4, 1), CFrame(0, -1), CFrame(0, -0.2))
    yield Limb("Waist", "LowerTorso", "UpperTorso", (2, 1.6, 1), CFrame(0, 0.2), CFrame(0, -0.8))
    yield Limb("Neck", "UpperTorso", "Head", (1.198, 1.202, 1.198), CFrame(0, 0.8), CFrame(0, -0.5))
    for side, x in (("Right", 1), ("Left", -1)):
        for joint, parent, limb, height, c0, c1 in (
            ("Shoulder", "UpperTorso", "UpperArm", 1.169, (x, 0.563), (-0.5 * x, 0.394)),
            ("Elbow", f"{side}UpperArm", "LowerArm", 1.052, (0, -0.334), (0, 0.259)),
            ("Wrist", f"{side}LowerArm", "Hand", 0.3, (0, -0.501), (0, 0.125)),
            ("Hip", "LowerTorso", "UpperLeg", 1.217, (0.5 * x, -0.2), (0, 0.421)),
            ("Knee", f"{side}UpperLeg", "LowerLeg", 1.193, (0, -0.401), (0, 0.379)),
            ("Ankle", f"{side}LowerLeg", "Foot", 0.3, (0, -0.547), (0, 0.102)),
        ):
            yield Limb(side + joint, parent, side + limb, (1, height, 1), CFrame(*c0), CFrame(*c1))


LIMBS: dict[Standard, list[Limb]] = {"R6": list(_r6()), "R15": list(_r15())}


def _fittings(kind: Standard) -> Iterator[tuple[str, str, Vector3]]:
    """Each accessory attachment's part, name, and place as shares of that part's sides."""
    is_r6 = kind == "R6"
    chest, hips = ("Torso", "Torso") if is_r6 else ("UpperTorso", "LowerTorso")
    arm, hand, foot = (" Arm", " Arm", " Leg") if is_r6 else ("UpperArm", "Hand", "Foot")
    yield ROOT_PART, "Root", ZERO
    yield "Head", "Hat", (0, 0.5, 0)
    yield "Head", "Hair", (0, 0.5, 0)
    yield "Head", "FaceFront", (0, 0, -0.5)
    yield "Head", "FaceCenter", ZERO
    yield chest, "Neck", (0, 0.5, 0)
    yield hips, "WaistCenter", (0, -0.5, 0)
    for face, z in (("Front", -0.5), ("Back", 0.5)):
        yield chest, f"Body{face}", (0, 0 if is_r6 else -0.125, z)
        yield hips, f"Waist{face}", (0, -0.5, z)
    for side, x in (("Right", 0.5), ("Left", -0.5)):
        yield chest, f"{side}Collar", (x, 0.5, 0)
        yield side + arm, f"{side}Shoulder", (0, 0.5, 0)
        yield side + hand, f"{side}Grip", (0, -0.5, 0)
        yield side + foot, f"{side}Foot", (0, -0.5, 0)


def root_part(cframe: CFrame = IDENTITY, size: Vector3 = (2, 2, 1)) -> Part:
    return Part(ROOT_PART, size, cframe, container=0, transparency=1.0)


def fittings(kind: Standard, body: Mapping[str, tuple[int, Part]]) -> Iterator[Attachment]:
    """Where accessories and tools go on a character, whose parts are given by name."""
    upright = body[ROOT_PART][1].cframe.at(ZERO)
    for name, place, shares in _fittings(kind):
        index, part = body[name]
        # A user's mesh can have any axes, so measure it in the character's.
        axes = part.cframe.at(ZERO).inverse() @ upright
        x, y, z = (
            share * sum(abs(a * b) for a, b in zip(axes[3 + axis :: 3], part.size, strict=True))
            for axis, share in enumerate(shares)
        )
        rotation = GRIP_ROTATION if kind == "R15" and "Grip" in place else CFrame()
        yield Attachment(f"{place}Attachment", index, axes @ rotation.at((x, y, z)))


def rig_attachments(joints: list[Joint]) -> Iterator[Attachment]:
    """The pairs from which a Humanoid rebuilds these R15 joints."""
    for joint in joints:
        for part, cframe in zip(joint.ends, (joint.c0, joint.c1), strict=True):
            yield Attachment(f"{joint.name}RigAttachment", part, cframe)


def stock_rig(kind: Standard) -> Model:
    parts = [root_part(CFrame(0, 3, 0))]
    joints = []
    for limb in LIMBS[kind]:
        parent = [part.name for part in parts].index(limb.parent)
        joints.append(
            Joint("Motor6D", parent, len(parts), limb.c0, limb.c1, name=limb.joint, container=0)
        )
        is_leg = any(word in limb.name for word in ("Leg", "Foot"))
        color = _SHIRT if "Torso" in limb.name else _TROUSERS if is_leg else _SKIN
        parts.append(Part(limb.name, limb.size, container=0, color=color))
    body = {part.name: (index, part) for index, part in enumerate(parts)}
    head, part = body["Head"]
    body["Head"] = (head, part._replace(size=_ROUND_HEAD))
    points = [*fittings(kind, body), *(rig_attachments(joints) if kind == "R15" else ())]
    character = Container(kind, primary_part=0, rig=kind, hip_height=2.0 if kind == "R15" else 0.0)
    model = Model(parts, joints, [character], attachments=sorted(points, key=lambda a: a.part))
    placed = zip(parts, pose.posed(solve(model)), strict=True)
    return replace(model, parts=[part._replace(cframe=cframe) for part, cframe in placed])
