"""What is stored on objects, meshes and scenes."""

from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)
from bpy.types import Object, PropertyGroup

from ...core.assemblies.ranking import MAX_PRIORITY
from ...core.model.classes import PARTS
from ...core.model.materials import MATERIALS
from ..data import transaction
from ..meshes import redraw
from ..read import joint_records, parts
from .actions import BoneData
from .documents import HoldsFiles, ImportedPart
from .fields import (
    FIXED,
    RANKED,
    STRUCTURAL,
    cframe_property,
    enum_items,
    part_changed,
    pointer,
    records_of,
)


def _shape_changed(data: Any, context: Any) -> None:
    if not transaction.is_open():
        redraw.redraw(context.scene, [data.id_data])
    part_changed(data, context)


def _get_anchored(data: Any) -> bool:
    return parts.is_anchored(data.id_data, data.anchoring)


def _set_anchored(data: Any, value: bool) -> None:
    data.anchoring = "ON" if value else "OFF"


class JointRecord(PropertyGroup):
    """A joint or link whose Part1 is the object that holds this."""

    class_name: StringProperty(default="Weld")
    part0: pointer(Object)
    c0: cframe_property()
    c1: cframe_property()
    enabled: BoolProperty(
        name="Enabled", description="Whether the joint may act", default=True, **STRUCTURAL
    )
    is_link: BoolProperty()
    order: IntProperty()
    #: Its instance in the imported file, and whether that was outside Workspace while Part1 was in.
    source: IntProperty(default=-1)
    in_storage: BoolProperty()

    #: A motor's Transform, while no pivot in the scene holds it.
    pose: cframe_property()
    pivot: pointer(Object)

    #: The joint as last seen: see `read.joint_records`.
    moving_side: IntProperty(default=joint_records.IDLE)
    is_mirrored: BoolProperty()
    is_waiting: BoolProperty()
    has_slack: BoolProperty()
    slack: cframe_property()
    part1_position: FloatVectorProperty()

    #: What Sync made it from. Restore removes it, unless the user has edited it since.
    made_from: EnumProperty(
        items=enum_items(["RECORD", "PARENT", "CONSTRAINT", "RIGID_BODY"]), default="RECORD"
    )


class AttachmentRecord(PropertyGroup):
    """An Attachment or Bone of the object that holds this."""

    cframe: cframe_property()
    is_bone: BoolProperty()
    parent: IntProperty(default=-1)
    source: IntProperty(default=-1)


class MutedConstraint(PropertyGroup):
    """A constraint that Sync muted, by name, and its target."""

    target: pointer(Object)
    #: Blender forgets the subtarget when the target is cleared.
    bone: StringProperty()


class ObjectData(ImportedPart, PropertyGroup):
    version: IntProperty()
    role: EnumProperty(items=enum_items(["NONE", "PIVOT", "SPACER"]), default="NONE")
    #: An armature that Build Armature made.
    is_built: BoolProperty()
    #: Its bones' data as last seen, by name, and whether it has been in Edit Mode since.
    built_bones: records_of(BoneData)
    is_edited: BoolProperty()

    # A part, as the user sets it.
    is_part: BoolProperty(
        name="Roblox Part",
        description="Treat this object as a part. Turn off for backdrops and modelling aids",
        default=True,
        **STRUCTURAL,
    )
    anchored: BoolProperty(
        name="Anchored",
        description="Fixed in place. An anchored part is always the root of its own assembly",
        get=_get_anchored,
        set=_set_anchored,
        **RANKED,
    )
    anchoring: EnumProperty(items=enum_items(["AUTO", "ON", "OFF"]), default="AUTO")
    massless: BoolProperty(
        name="Massless",
        description="Adds no mass, and is the root only where every other part is massless too",
        **RANKED,
    )
    root_priority: IntProperty(
        name="RootPriority",
        description="The highest takes the root, after Anchored and Massless and before size",
        min=-MAX_PRIORITY,
        max=MAX_PRIORITY,
        **RANKED,
    )
    pinned: BoolProperty(
        name="Expected Root",
        description="Report a problem whenever another part is the root of this part's assembly",
        **RANKED,
    )
    roblox_name: StringProperty(
        name="Roblox Name",
        description="Leave empty to use the object's name without its number and _Geo",
        **RANKED,
    )
    class_name: EnumProperty(
        name="Class",
        description="What the part is in Roblox",
        items=enum_items(
            ["AUTO", *PARTS],
            AUTO=("Automatic", "A Part if the mesh is a primitive, else a MeshPart"),
        ),
        default="AUTO",
        update=_shape_changed,
        **FIXED,
    )
    shape: EnumProperty(
        name="Shape",
        description="The shape of a Part or Seat",
        items=enum_items(["Block", "Ball", "Cylinder", "Wedge", "CornerWedge"]),
        default="Block",
        update=_shape_changed,
        **FIXED,
    )
    material: EnumProperty(
        name="Material",
        description="Roblox's material, which gives the density",
        items=enum_items(sorted(MATERIALS)),
        default="Plastic",
        **FIXED,
    )
    has_density: BoolProperty(
        name="Custom Density", description="Override the material's density", **FIXED
    )
    density: FloatProperty(
        name="Density",
        description="Mass per cubic stud. Water is 1",
        default=0.7,
        soft_min=0.0001,
        soft_max=100,
        precision=3,
        **FIXED,
    )
    can_collide: BoolProperty(
        name="CanCollide", description="Whether other parts bump into it", default=True, **FIXED
    )
    velocity: FloatVectorProperty(
        name="Velocity", description="Studs a second, in Roblox's axes", subtype="XYZ", **FIXED
    )
    angular_velocity: FloatVectorProperty(
        name="Spin", description="Radians a second, in Roblox's axes", subtype="XYZ", **FIXED
    )
    joints: records_of(JointRecord)
    attachments: CollectionProperty(type=AttachmentRecord)

    # A part, as the add-on knows it.
    order: IntProperty()
    known_size: FloatVectorProperty()
    #: See `meshes.offset_space`.
    origin: FloatVectorProperty(size=12)
    landmarks: StringProperty(subtype="BYTE_STRING")
    #: How much larger its copy of a Model is than the HipHeight and Grip that the copies share.
    copy_scale: FloatProperty(default=1)
    #: See `data.last_transforms`.
    sighting: FloatVectorProperty(size=26)
    #: A `core.model.Solid`, flattened. Its volume is zero where there is none.
    solid: FloatVectorProperty(size=14)
    #: The `MeshData.drawing` that stands for a mesh which Roblox has, and what has it there.
    drawing: StringProperty()
    drawn_class: StringProperty()
    drawn_shape: StringProperty()
    #: The colour and transparency that it was drawn with, for when it has no material.
    look: FloatVectorProperty(size=4, default=(-1, -1, -1, 0))
    is_jointed: BoolProperty()
    is_synced: BoolProperty()
    #: The parent that Sync wrote, and the scale that the children were hung for.
    link: pointer(Object)
    carried_scale: FloatVectorProperty()
    #: The parent from before the first Sync.
    home: pointer(Object)
    home_type: StringProperty(default="OBJECT")
    home_bone: StringProperty()
    home_inverse: FloatVectorProperty(size=16)
    muted: records_of(MutedConstraint)
    #: Its motors are records, so the bones that it is weighted to make no joints.
    is_off_bones: BoolProperty()
    #: Which of its joints the panel shows. -1 is the one towards the root.
    active_joint: IntProperty(default=-1)

    # The object of a rigid body constraint that a record stands for, and whether Sync muted it.
    is_replaced: BoolProperty()
    is_muted: BoolProperty()

    # The handle that stands in for a pivot while the user places it: the part, and its joint.
    handle_of: pointer(Object)
    handle_joint: IntProperty()

    # A pivot.
    owner: pointer(Object)
    #: It holds the inverse of the Transform, because it moves Part0.
    is_reversed: BoolProperty()
    #: See `actions.inversion`.
    kept_location: FloatVectorProperty()
    kept_rotation: FloatVectorProperty(size=4)
    has_made_locations: BoolProperty()


class MeshData(PropertyGroup):
    #: RootPart made it, so it may be swapped for a copy of another size.
    is_stock: BoolProperty()
    #: Use My Meshes brought it in: with textures or the like, and for a SpecialMesh or the like.
    is_borrowed: BoolProperty()
    is_dressed: BoolProperty()
    is_special: BoolProperty()
    #: In format 1, the colour and transparency of the mesh that a borrowed one replaced.
    look: FloatVectorProperty(size=4)
    #: See `meshes.fingerprints`.
    drawing: StringProperty()
    fingerprint: StringProperty(subtype="BYTE_STRING")
    triangle_count: IntProperty()
    triangles: StringProperty(subtype="BYTE_STRING")
    #: See `meshes.bounds.fit`.
    is_fitted: BoolProperty()
    fit_shift: FloatVectorProperty()
    fit_scale: FloatVectorProperty(default=(1, 1, 1))


class SceneData(HoldsFiles, PropertyGroup):
    version: IntProperty()
    studs_per_unit: FloatProperty(
        name="Studs per Unit",
        description="How many studs one Blender unit is. Set it before rigging",
        default=1,
        min=1e-4,
        max=1e4,
        **STRUCTURAL,
    )
    as_saved: BoolProperty(
        name="As Saved",
        description="Give no joints to rigs that a place keeps in storage, as the engine does, "
        "instead of previewing them as if inserted into Workspace",
        **STRUCTURAL,
    )
    last_order: IntProperty()


CLASSES = (JointRecord, AttachmentRecord, MutedConstraint)
