"""What the engine gives a property that a file does not mention.

A binary file stores every property for every instance of a class. Adding an instance, or joining
two files, therefore means filling gaps, and a wrong filler is a silent change. So only the classes
listed here are filled in, and the `newer_properties` of others. Whatever is not listed of a class
that is starts at its type's zero.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any

from ..errors import FormatError
from ..model.classes import ACCESSORIES, JOINT_INSTANCES, MODELS, PARTS, TOOLS
from ..model.instances import Part
from ..model.part_properties import PROPERTIES
from . import newer_properties, spellings
from .types import COLOR3, Kind

_Values = dict[str, Any]

FACES = ("Back", "Bottom", "Front", "Left", "Right", "Top")


def _each(names: str, value: Any = None) -> _Values:
    return dict.fromkeys(names.split(), value)


#: What every instance has.
INSTANCE = (
    _each("Name AttributesSerialize Capabilities DefinesCapabilities HistoryId Tags")
    | {"archivable": True}
    | {"SourceAssetId": -1, "UniqueId": None}
)

#: What every BasePart has.
PART = (
    _each("CFrame CollisionGroupId CustomPhysicalProperties Locked PivotOffset")
    | _each("MaterialVariantSerialized Reflectance")
    | dict.fromkeys(face + name for face in FACES for name in ("Surface", "SurfaceInput"))
    | _each("AudioCanCollide CanQuery CanTouch EnableFluidForces", True)
    | {f"{face}ParamA": -0.5 for face in FACES}
    | {f"{face}ParamB": 0.5 for face in FACES}
    | {"CollisionGroup": b"Default", "Elasticity": 0.5, "Friction": 0.3}
    | {row.name: row.saved(row.default) for row in PROPERTIES}
)

_WHITE = (1, 1, 1)
_STUDDED = {"TopSurface": 3, "BottomSurface": 4}
_SIZED = _STUDDED | _each("shape formFactorRaw", 1)
# With these the engine works the figures out itself. Its own defaults would weigh nothing.
_MESH = {"UnscaledVolume": math.nan} | dict.fromkeys(
    ("UnscaledCofm", "UnscaledVolInertiaDiags", "UnscaledVolInertiaOffDiags"), (math.nan,) * 3
)
_OPERATION = _MESH | {
    "Color3uint8": (255, 255, 255), "InitialSize": (1, 1, 1), "ComponentIndex": -1, "FormFactor": 3
}  # fmt: skip
_CONSTRAINT = {"Enabled": True, "Color": 1009}
_HINGE = {"AngularResponsiveness": 45, "LowerAngle": -45, "UpperAngle": 45}
_SLIDER = {
    "LinearResponsiveness": 45,
    "Size": 0.15,
    "UpperLimit": 5,
    "MotorMaxAcceleration": math.inf,
}
_PLAIN = (
    "Animation AnimationController Attachment Bone BoolValue Configuration Folder IntValue "
    "Keyframe KeyframeMarker ModuleScript NumberValue ObjectValue StringValue "
    "Vector3Value WrapTarget"
)

_CLASSES: dict[str, _Values] = {
    **{name: {} for name in (*_PLAIN.split(), *ACCESSORIES)},
    **{name: {"ScaleFactor": 1} for name in MODELS - TOOLS - {"ProceduralModel"}},
    **{name: {"Enabled": True} for name in JOINT_INSTANCES},
    **dict.fromkeys(("Part", "Seat"), PART | _SIZED),
    "WedgePart": PART | _SIZED | {"TopSurface": 0},
    "CornerWedgePart": PART | {"size": (2, 2, 2)},
    "MeshPart": PART | _MESH,
    **dict.fromkeys(("IntersectOperation", "PartOperation", "UnionOperation"), PART | _OPERATION),
    "NegateOperation": PART
    | _OPERATION
    | {"Anchored": True, "CanCollide": False, "Transparency": 0.1},
    "TrussPart": PART | {f"{face}Surface": 5 for face in FACES} | {"size": (2, 2, 2)},
    "SpawnLocation": PART
    | _SIZED
    | {"Duration": 10, "Enabled": True, "Neutral": True, "TeamColor": 194},
    "VehicleSeat": PART
    | _STUDDED
    | {"HeadsUpDisplay": True, "MaxSpeed": 25, "Torque": 10, "TurnSpeed": 1},
    "Tool": {"ScaleFactor": 1} | dict.fromkeys(("CanBeDropped", "Enabled", "RequiresHandle"), True),
    "WeldConstraint": {"State": 3, "Enabled": True},
    "RigidConstraint": _CONSTRAINT | {"Color": 194},
    "AnimationConstraint": _CONSTRAINT
    | {"Color": 23, "MaxForce": 10_000, "MaxTorque": 10_000}
    | {axis + name: 1 for axis in ("Angular", "Linear") for name in ("Damping", "Strength")},
    "BallSocketConstraint": _CONSTRAINT
    | {"Radius": 0.15, "TwistLowerAngle": -45, "TwistUpperAngle": 45, "UpperAngle": 45},
    "HingeConstraint": _CONSTRAINT | _HINGE | {"MotorMaxAcceleration": 500_000, "Radius": 0.15},
    "PrismaticConstraint": _CONSTRAINT | _SLIDER,
    "CylindricalConstraint": _CONSTRAINT
    | _HINGE
    | _SLIDER
    | {"MotorMaxAngularAcceleration": 500_000},
    "UniversalConstraint": _CONSTRAINT | {"MaxAngle": 45, "Radius": 0.2},
    "SpringConstraint": _CONSTRAINT
    | {"Color": 200, "Coils": 3, "FreeLength": 1, "MaxForce": math.inf, "MaxLength": 5}
    | {"Radius": 0.4, "Thickness": 0.1},
    "Humanoid": _each("AutoJumpEnabled AutoRotate AutomaticScalingEnabled BreakJointsOnDeath", True)
    | _each("EvaluateStateMachine RequiresNeck UseJumpPower", True)
    | _each("HealthDisplayDistance Health_XML MaxHealth NameDisplayDistance", 100)
    | {"InternalBodyScale": (1, 1, 1), "InternalHeadScale": 1, "JumpHeight": 7.2, "JumpPower": 50}
    | {"MaxSlopeAngle": 89, "NameOcclusion": 2, "WalkSpeed": 16},
    "Animator": {"PreferLodEnabled": True},
    "KeyframeSequence": {
        "AuthoredHipHeight": 2,
        "GuidBinaryString": bytes(16),
        "Loop": True,
        "Priority": 2,
    },
    **{name: {"Disabled": False, "Enabled": True} for name in ("LocalScript", "Script")},
    "Pose": {"Weight": 1},
    "Decal": {"AutoLocalize": True, "Color3": _WHITE, "Face": 5, "UVScale": (1, 1), "ZIndex": 1},
    "SpecialMesh": {"Scale": (1, 1, 1), "VertexColor": (1, 1, 1)},
    "Shirt": {"Color3": _WHITE},
    "Pants": {"Color3": _WHITE},
}

CLASSES = frozenset(_CLASSES)

# Other programs save these, which are views of a frame that is saved too. A default would move it.
_VIEWS = frozenset(
    """
    Axis GripForward GripPos GripRight GripUp Orientation Position Rotation SecondaryAxis WorldAxis
    WorldCFrame WorldOrientation WorldPivot WorldPosition WorldSecondaryAxis AttachmentForward
    AttachmentPos AttachmentRight AttachmentUp
    """.split()
)
_FRAMED = frozenset({*PARTS, *MODELS, *ACCESSORIES, "Attachment", "Bone"})


def is_known(class_name: str, name: str) -> bool:
    if name in _VIEWS and class_name in _FRAMED:
        return False
    listed = _listed(class_name)
    return class_name in _CLASSES or any(
        spelling in listed for spelling in spellings.of(class_name, name)
    )


def default(class_name: str, name: str, kind: Kind) -> Any:
    """The value of a property that `is_known`."""
    if name == "Name":
        return class_name.encode()
    if class_name in PARTS and kind is COLOR3:
        return tuple(channel / 255 for channel in Part().color)
    listed = _listed(class_name)
    others = (listed.get(spelling) for spelling in spellings.of(class_name, name))
    value = listed[name] if name in listed else next(filter(kind.holds, others), None)
    if value is not None and not kind.holds(value):
        raise FormatError(f"{class_name}.{name} has the wrong type, {kind.name}")
    return kind.zero if value is None else value


@lru_cache(1024)
def _listed(class_name: str) -> _Values:
    return INSTANCE | _CLASSES.get(class_name, {}) | newer_properties.of(class_name)
