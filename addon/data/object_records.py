"""What is stored on objects, with a record for each role. See `stored.FORMAT_VERSION`."""

from typing import Any

from bpy.types import Object

from ...core.assemblies.ranking import MAX_PRIORITY
from ...core.model.classes import PARTS
from ...core.model.materials import MATERIALS
from .block_records import BoneData, Imported, Invertible, Versioned
from .fields import (
    Field,
    Record,
    blob,
    cframe,
    choice,
    flag,
    integer,
    number,
    numbers,
    pointer,
    records,
    text,
)

#: A joint record's `moving_side` while the joint is inactive.
INACTIVE = -1


class Identified(Record):
    #: See `uids`.
    uid = text()


class JointRecord(Identified):
    """A joint or link whose Part1 is the object that holds this."""

    class_name = text(default="Weld")
    part0 = pointer(Object)
    c0 = cframe()
    c1 = cframe()
    enabled = flag(
        name="Enabled", description="Whether the joint may act", default=True, effect="structure"
    )
    is_link = flag()
    order = integer()
    #: Its instance in the imported file, and whether that was outside Workspace while Part1 was in.
    source = integer(default=-1)
    in_storage = flag()

    #: A motor's Transform, while no pivot in the scene holds it.
    pose = cframe()
    pivot = pointer(Object)

    #: The joint as last seen: see `read.joint_records`.
    moving_side = integer(default=INACTIVE)
    is_mirrored = flag()
    is_waiting = flag()
    has_slack = flag()
    slack = cframe()
    part1_position = numbers()

    #: What Sync made it from. Restore removes it, unless the user has edited it since.
    made_from = choice(["RECORD", "PARENT", "CONSTRAINT", "RIGID_BODY"], default="RECORD")


class AttachmentRecord(Identified):
    """An Attachment or Bone of the object that holds this."""

    cframe = cframe()
    is_bone = flag()
    parent = integer(default=-1)
    source = integer(default=-1)


class MutedConstraint(Record):
    """A constraint that Sync muted, by name, and its target."""

    target = pointer(Object)
    #: Blender forgets the subtarget when the target is cleared.
    bone = text()


class ObjectData(Versioned):
    """What an object has in any role."""

    role = choice(["NONE", "PIVOT", "SPACER"], default="NONE")
    #: The parent that Sync wrote.
    link = pointer(Object)
    #: See `last_transforms`.
    last_transform = numbers(26)


class PartData(ObjectData, Imported, Identified):
    # As the user sets it.
    is_part = flag(
        name="Roblox Part",
        description="Treat this object as a part. Turn off for backdrops and modelling aids",
        default=True,
        effect="structure",
    )
    #: It is not stored, but stands for `anchoring`.
    anchored = flag(
        name="Anchored",
        description="Fixed in place. An anchored part is always the root of its own assembly",
        effect="ranking",
    )
    anchoring = choice(["AUTO", "ON", "OFF"], default="AUTO")
    massless = flag(
        name="Massless",
        description="Adds no mass, and is the root only where every other part is massless too",
        effect="ranking",
    )
    root_priority = integer(
        name="RootPriority",
        description="The highest takes the root, after Anchored and Massless and before size",
        min=-MAX_PRIORITY,
        max=MAX_PRIORITY,
        effect="ranking",
    )
    pinned = flag(
        name="Expected Root",
        description="Report a problem whenever another part is the root of this part's assembly",
        effect="ranking",
    )
    roblox_name = text(
        name="Roblox Name",
        description="Leave empty to use the object's name without its number and _Geo",
        effect="ranking",
    )
    class_name = choice(
        ["AUTO", *PARTS],
        {"AUTO": ("Automatic", "A Part if the mesh is a primitive, else a MeshPart")},
        name="Class",
        description="What the part is in Roblox",
        default="AUTO",
        effect="shape",
    )
    shape = choice(
        ["Block", "Ball", "Cylinder", "Wedge", "CornerWedge"],
        name="Shape",
        description="The shape of a Part or Seat",
        default="Block",
        effect="shape",
    )
    material = choice(
        sorted(MATERIALS),
        name="Material",
        description="Roblox's material, which gives the density",
        default="Plastic",
    )
    has_density = flag(name="Custom Density", description="Override the material's density")
    density = number(
        name="Density",
        description="Mass per cubic stud. Water is 1",
        default=0.7,
        soft_min=0.0001,
        soft_max=100,
        precision=3,
    )
    can_collide = flag(
        name="CanCollide", description="Whether other parts bump into it", default=True
    )
    cast_shadow = flag(name="CastShadow", description="Whether it casts a shadow", default=True)
    velocity = numbers(
        name="Velocity", description="Studs a second, in Roblox's axes", subtype="XYZ"
    )
    angular_velocity = numbers(
        name="Spin", description="Radians a second, in Roblox's axes", subtype="XYZ"
    )
    joints = records(JointRecord)
    attachments = records(AttachmentRecord)
    #: Which of its joints the panel shows. -1 is the one towards the root.
    active_joint = integer(default=-1)

    # As it was made or last measured.
    #: Its creation number, which settles ties.
    order = integer()
    known_size = numbers()
    #: The Size that it came with, from which its Model's scale is told. Zero if it is hand-made.
    first_size = numbers()
    #: See `meshes.offset_space`.
    offset_space = numbers(12)
    landmarks = blob()
    #: How much larger its copy of a Model is than the HipHeight and Grip that the copies share.
    copy_scale = number(default=1)
    #: A `Solid`, flattened. Its volume is zero where there is none.
    solid = numbers(14)
    #: The `MeshData.drawing` that stands for a mesh which Roblox has, and what has it there.
    drawing = text()
    drawn_class = text()
    drawn_shape: Field[Any, str] = text()
    #: The colour and transparency that it was drawn with, for when it has no material.
    look = numbers(4, default=(-1, -1, -1, 0))

    # As Sync left it.
    is_jointed = flag()
    is_synced = flag()
    #: The scale that it had when its children were parented to it.
    carried_scale = numbers()
    #: Its parent from before the first Sync.
    home = pointer(Object)
    home_type = text(default="OBJECT")
    home_bone = text()
    home_inverse = numbers(16)
    muted = records(MutedConstraint)
    #: Its motors are records, so the bones that it is weighted to make no joints.
    is_off_bones = flag()


class PivotData(ObjectData, Invertible):
    #: The part that has the record of its motor.
    owner = pointer(Object)


class ArmatureData(ObjectData):
    #: Build Armature made it.
    is_built = flag()
    #: Its bones' data as last seen, by name, and whether it has been in Edit Mode since.
    built_bones = records(BoneData)
    is_edited = flag()


class RigidBodyConstraintData(ObjectData):
    #: A joint record stands for it, and Sync muted it.
    is_replaced = flag()
    is_muted = flag()


class HandleData(ObjectData):
    """The Empty that stands in for a pivot while the user places it."""

    #: The part, and which of its joints.
    handle_of = pointer(Object)
    handle_joint = integer()


class AllRoles(PartData, PivotData, ArmatureData, RigidBodyConstraintData, HandleData):
    """Blender registers one group for all objects. It stores only the fields that were set."""
