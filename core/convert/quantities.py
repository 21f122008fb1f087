"""The properties that change when a model is moved, rotated or scaled, and that only a file holds.

Roblox's manual says that `Model:ScaleTo` scales lengths, velocities, forces and visual sizes. It
gives neither a list nor the powers. Those here keep a model's weight and its forces in proportion.
"""

from __future__ import annotations

from typing import Any

from ..cframe import ZERO, CFrame
from ..dom import types
from ..dom.draft import Draft
from ..model.classes import JOINT_INSTANCES, SURFACE_LINKS
from ..model.growth import grown

_PER_LENGTH, _LENGTH, _STIFFNESS, _FORCE, _TORQUE = -1, 1, 2, 3, 4

_SLIDER = {
    _LENGTH: "LowerLimit UpperLimit TargetPosition Speed Velocity MotorMaxAcceleration Size",
    _FORCE: "MotorMaxForce ServoMaxForce",
}
_MOTOR = {_TORQUE: "MotorMaxTorque ServoMaxTorque"}

#: By class and power of the scale, the names that are saved.
_SCALED: dict[str, dict[int, str]] = {
    **{name: {_LENGTH: "Range"} for name in ("PointLight", "SpotLight", "SurfaceLight")},
    **{name: {_LENGTH: "Offset"} for name in ("BlockMesh", "CylinderMesh", "SpecialMesh")},
    "Model": {_LENGTH: "ScaleFactor"},
    "FileMesh": {_LENGTH: "Offset Scale"},
    "Texture": {_LENGTH: "StudsPerTileU StudsPerTileV OffsetStudsU OffsetStudsV"},
    "Sound": {_LENGTH: "EmitterSize xmlRead_MaxDistance_3 MinDistance"},
    "ParticleEmitter": {_LENGTH: "Size Speed Acceleration ZOffset"},
    "Beam": {_LENGTH: "Width0 Width1 CurveSize0 CurveSize1 ZOffset"},
    "Trail": {_LENGTH: "MinLength MaxLength"},
    "Fire": {_LENGTH: "size_xml heat_xml"},
    "Smoke": {_LENGTH: "size_xml riseVelocity_xml"},
    "Explosion": {_LENGTH: "BlastRadius"},
    "BillboardGui": {_LENGTH: "Size StudsOffset StudsOffsetWorldSpace"},
    "SurfaceGui": {_PER_LENGTH: "PixelsPerStud"},
    "RopeConstraint": {_LENGTH: "Length Thickness WinchTarget WinchSpeed", _FORCE: "WinchForce"},
    "RodConstraint": {_LENGTH: "Length Thickness"},
    "SpringConstraint": {
        _LENGTH: "FreeLength MinLength MaxLength Radius Thickness",
        _STIFFNESS: "Stiffness Damping",
        _FORCE: "MaxForce",
    },
    "TorsionSpringConstraint": {_LENGTH: "Radius", _TORQUE: "Stiffness Damping MaxTorque"},
    "PrismaticConstraint": _SLIDER,
    "CylindricalConstraint": _SLIDER | _MOTOR,
    "HingeConstraint": {_LENGTH: "Radius"} | _MOTOR,
    "BallSocketConstraint": {_LENGTH: "Radius", _TORQUE: "MaxFrictionTorqueXml"},
    "UniversalConstraint": {_LENGTH: "Radius"},
    "AnimationConstraint": {_LENGTH: "Transform", _FORCE: "MaxForce", _TORQUE: "MaxTorque"},
    "AlignPosition": {_LENGTH: "MaxVelocity", _FORCE: "MaxForce MaxAxesForce"},
    "AlignOrientation": {_TORQUE: "MaxTorque"},
    "LinearVelocity": {
        _LENGTH: "VectorVelocity LineVelocity PlaneVelocity",
        _FORCE: "MaxForce MaxAxesForce MaxPlanarAxesForce",
    },
    "AngularVelocity": {_TORQUE: "MaxTorque"},
    "VectorForce": {_FORCE: "Force"},
    "LineForce": {_FORCE: "Magnitude MaxForce"},
    "Torque": {_TORQUE: "Torque"},
    "BodyPosition": {_FORCE: "MaxForce"},
    "BodyVelocity": {_LENGTH: "Velocity", _FORCE: "MaxForce"},
    "BodyForce": {_FORCE: "Force"},
    "BodyThrust": {_LENGTH: "Location", _FORCE: "Force"},
    "BodyGyro": {_TORQUE: "MaxTorque"},
    "BodyAngularVelocity": {_TORQUE: "MaxTorque"},
}
_FILE_MESH = 5  # MeshType. Every other type is as large as its part, times its Scale.

#: By class, what is a place in the world, and what is a direction there.
_PLACES = {
    "AlignPosition": "Position",
    "BodyPosition": "Position",
    "Camera": "CFrame Focus",
    "Explosion": "Position",
}
_DIRECTIONS = {
    "AlignOrientation": "CFrame",
    "AngularVelocity": "AngularVelocity",
    "BodyAngularVelocity": "AngularVelocity",
    "BodyForce": "Force",
    "BodyGyro": "CFrame",
    "BodyVelocity": "Velocity",
    "LinearVelocity": "VectorVelocity LineDirection PrimaryTangentAxis SecondaryTangentAxis",
    "Torque": "Torque",
    "VectorForce": "Force",
}
_WORLD = 2  # RelativeTo.


def scale(draft: Draft, instance: int, factor: float) -> None:
    class_name = draft.class_of(instance)
    if class_name == "SpecialMesh" and draft.get(instance, types.ENUM, "MeshType") == _FILE_MESH:
        class_name = "FileMesh"
    for power, names in _SCALED.get(class_name, {}).items():
        multiply(draft, instance, names, factor**power)


def scale_frames(draft: Draft, instance: int, factor: float) -> None:
    """For a joint that lacks a part, and so is not in the scene."""
    if draft.class_of(instance) in {*JOINT_INSTANCES, *SURFACE_LINKS, "WeldConstraint"}:
        multiply(draft, instance, "C0 C1 CFrame0 CFrame1", factor)


def multiply(draft: Draft, instance: int, names: str, factor: float) -> None:
    """Multiply the lengths in those of these properties that the instance has."""
    for name in names.split():
        kind = draft.kind_of(instance, name)
        value = draft.get(instance, kind, name) if kind else None
        if kind in (types.FLOAT, types.DOUBLE):
            value *= factor  # type: ignore[operator]
        elif kind is types.CFRAME:
            value = tuple(grown(CFrame(*value), factor))  # type: ignore[misc]
        elif kind is types.NUMBER_SEQUENCE:  # Time, value and envelope.
            value = tuple(
                number * factor if index % 3 else number
                for index, number in enumerate(value)  # type: ignore[arg-type]
            )
        elif kind in (types.VECTOR2, types.VECTOR3, types.NUMBER_RANGE, types.UDIM2):
            pairs = zip(value, kind.numbers, strict=True)  # type: ignore[arg-type]
            value = tuple(number * factor if code == "f" else number for number, code in pairs)
        else:
            continue
        draft.set(instance, kind, name, value)


def carry(draft: Draft, instance: int, motion: CFrame, factor: float) -> None:
    """Scale an instance's places about the origin, then move them, and rotate directions."""
    class_name = draft.class_of(instance)
    carry_places(draft, instance, _PLACES.get(class_name, ""), motion, factor)
    if class_name in _DIRECTIONS and (
        draft.kind_of(instance, "RelativeTo") is None
        or draft.get(instance, types.ENUM, "RelativeTo") == _WORLD
    ):
        rotate(draft, instance, _DIRECTIONS[class_name], motion)


def rotate(draft: Draft, instance: int, names: str, motion: CFrame) -> None:
    carry_places(draft, instance, names, motion.at(ZERO), 1.0)


def carry_places(draft: Draft, instance: int, names: str, motion: CFrame, factor: float) -> None:
    for name in names.split():
        kind = draft.kind_of(instance, name)
        if kind not in (types.VECTOR3, types.CFRAME, types.OPTIONAL_CFRAME):
            continue
        value: Any = draft.get(instance, kind, name)
        if kind is not types.OPTIONAL_CFRAME or value[12]:
            moved = motion @ grown(CFrame(*value[:12]), factor)
            draft.set(instance, kind, name, (*moved[: len(value)], *value[12:]))
