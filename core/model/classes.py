"""What the engine's classes mean to an assembly."""

from typing import Literal

Shape = Literal["Block", "Ball", "Cylinder", "Wedge", "CornerWedge", "Truss", "Mesh"]

#: Every BasePart class, with its shape. None means that the part's `Shape` property decides.
PARTS: dict[str, Shape | None] = {
    "Part": None,
    "Seat": None,
    "SpawnLocation": None,
    "FlagStand": None,
    "Platform": None,
    "SkateboardPlatform": None,
    "VehicleSeat": "Block",
    "WedgePart": "Wedge",
    "CornerWedgePart": "CornerWedge",
    "TrussPart": "Truss",
    "MeshPart": "Mesh",
    "UnionOperation": "Mesh",
    "IntersectOperation": "Mesh",
    "NegateOperation": "Mesh",
    "PartOperation": "Mesh",
    "Terrain": "Block",
}

SEATS = frozenset({"Seat", "VehicleSeat"})

#: Every rigid joint class, with its precedence in the spanning tree: on a loop, the lowest is kept.
#: Roblox has not published this order; it is fitted to part positions in saved places.
JOINT_PRECEDENCE = {
    "Weld": 0,
    "ManualWeld": 0,
    "Snap": 1,
    "Glue": 1,
    "ManualGlue": 1,
    "WeldConstraint": 2,
    "RigidConstraint": 2,
    "Motor6D": 3,
    "Motor": 3,
    "AnimationConstraint": 3,  # Only while IsKinematic; otherwise it is a link.
}

#: Rigid joints that can be posed.
MOTORS = frozenset({"Motor6D", "Motor", "AnimationConstraint"})

#: Rigid joints whose C0 and C1 are the frames of two Attachments.
ATTACHMENT_JOINTS = frozenset({"RigidConstraint", "AnimationConstraint"})

#: Rigid joints that descend from JointInstance, which also works from JointsService.
JOINT_INSTANCES = frozenset(JOINT_PRECEDENCE) - ATTACHMENT_JOINTS - {"WeldConstraint"}

#: Joints that hold parts together, but are missing from Roblox's list of rigid ones.
UNCONFIRMED_JOINTS = frozenset({"Glue", "ManualGlue", "RigidConstraint"})

#: Hinges from before constraints existed. They name Part0 and Part1, not Attachments.
SURFACE_LINKS = frozenset({"Rotate", "RotateP", "RotateV"})

#: Everything that ties two assemblies into a mechanism without making them one body.
LINKS = SURFACE_LINKS | {
    "AnimationConstraint",
    "BallSocketConstraint",
    "CylindricalConstraint",
    "HingeConstraint",
    "Plane",
    "PlaneConstraint",
    "PrismaticConstraint",
    "RodConstraint",
    "RopeConstraint",
    "SpringConstraint",
    "TorsionSpringConstraint",
    "UniversalConstraint",
}

ACCESSORIES = frozenset({"Accessory", "Accoutrement", "Hat"})
TOOLS = frozenset({"Tool", "Flag"})
MODELS = TOOLS | {"Model", "Actor", "WorldModel", "ProceduralModel"}
