"""Everything that RootPart stores in a .blend, and the properties that users set.

Names and enum numbers here are a file format: see `scene.stored.FORMAT_VERSION`.
"""

import zlib
from collections.abc import Iterable
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Object, PropertyGroup, Text

from ..core.animation.clip import PRIORITIES
from ..core.cframe import IDENTITY
from ..core.classes import PARTS
from ..core.materials import MATERIALS
from ..core.ranking import MAX_PRIORITY
from . import live
from .scene import meshes, parts, records, transaction


def _items(names: Iterable[str], **labels: tuple[str, str]) -> list[Any]:
    """Enum items whose stored numbers come from their names, so lists can grow and be reordered."""
    return [
        (name, *labels.get(name, (name, "")), zlib.crc32(name.encode()) & 0xFFFFF) for name in names
    ]


def _cframe() -> Any:
    return FloatVectorProperty(size=12, default=IDENTITY)


def _part_changed(data: Any, _: Context) -> None:
    live.part_changed(data.id_data)


def _scene_changed(data: Any, _: Context) -> None:
    live.scene_changed()


def _shape_changed(data: Any, context: Context) -> None:
    if not transaction.is_open():
        meshes.redraw_shape(data.id_data)
    _part_changed(data, context)


def _get_anchored(data: Any) -> bool:
    return parts.is_anchored(data.id_data, data.anchoring)


def _set_anchored(data: Any, value: bool) -> None:
    data.anchoring = "ON" if value else "OFF"


_FIXED: Any = {"options": set()}  # The forest must not change with the frame.
_RANKED: Any = {**_FIXED, "update": _part_changed}
_STRUCTURAL: Any = {**_FIXED, "update": _scene_changed}


class JointRecord(PropertyGroup):
    """A joint or link whose Part1 is the object that holds this."""

    class_name: StringProperty(default="Weld")
    part0: PointerProperty(type=Object)
    c0: _cframe()
    c1: _cframe()
    enabled: BoolProperty(
        name="Enabled", description="Whether the joint may act", default=True, **_STRUCTURAL
    )
    is_link: BoolProperty()
    order: IntProperty()
    #: Its instance in the imported file, and whether that was outside Workspace while Part1 was in.
    source: IntProperty(default=-1)
    in_storage: BoolProperty()

    #: A motor's Transform, while no pivot in the scene holds it.
    pose: _cframe()
    pivot: PointerProperty(type=Object)

    #: The joint as last seen: see `scene.records`.
    moving_side: IntProperty(default=records.IDLE)
    is_mirrored: BoolProperty()
    has_slack: BoolProperty()
    slack: _cframe()
    part1_position: FloatVectorProperty()

    #: What Sync made it from. Restore removes it, unless the user has edited it since.
    made_from: EnumProperty(
        items=_items(["RECORD", "PARENT", "CONSTRAINT", "RIGID_BODY"]), default="RECORD"
    )


class AttachmentRecord(PropertyGroup):
    """An Attachment or Bone of the object that holds this."""

    cframe: _cframe()
    is_bone: BoolProperty()
    parent: IntProperty(default=-1)
    source: IntProperty(default=-1)


class MutedConstraint(PropertyGroup):
    """A constraint that Sync muted, by name, and its target."""

    target: PointerProperty(type=Object)


class ObjectData(PropertyGroup):
    version: IntProperty()
    role: EnumProperty(items=_items(["NONE", "PIVOT", "SPACER"]), default="NONE")
    #: An armature that Build Armature made.
    is_built: BoolProperty()

    # A part, as the user sets it.
    is_part: BoolProperty(
        name="Roblox Part",
        description="Treat this object as a part. Turn off for backdrops and modelling aids",
        default=True,
        **_STRUCTURAL,
    )
    anchored: BoolProperty(
        name="Anchored",
        description="Fixed in place. An anchored part is always the root of its own assembly",
        get=_get_anchored,
        set=_set_anchored,
        **_RANKED,
    )
    anchoring: EnumProperty(items=_items(["AUTO", "ON", "OFF"]), default="AUTO")
    massless: BoolProperty(
        name="Massless",
        description="Adds no mass, and is the root only where every other part is massless too",
        **_RANKED,
    )
    root_priority: IntProperty(
        name="RootPriority",
        description="The highest takes the root, after Anchored and Massless and before size",
        min=-MAX_PRIORITY,
        max=MAX_PRIORITY,
        **_RANKED,
    )
    pinned: BoolProperty(
        name="Expected Root",
        description="Report a problem whenever another part is the root of this part's assembly",
        **_RANKED,
    )
    roblox_name: StringProperty(
        name="Roblox Name",
        description="Leave empty to use the object's name without its number and _Geo",
        **_RANKED,
    )
    class_name: EnumProperty(
        name="Class",
        description="What the part is in Roblox",
        items=_items(
            ["AUTO", *PARTS],
            AUTO=("Automatic", "A Part if the mesh is a primitive, else a MeshPart"),
        ),
        default="AUTO",
        update=_shape_changed,
        **_FIXED,
    )
    shape: EnumProperty(
        name="Shape",
        description="The shape of a Part or Seat",
        items=_items(["Block", "Ball", "Cylinder", "Wedge", "CornerWedge"]),
        default="Block",
        update=_shape_changed,
        **_FIXED,
    )
    material: EnumProperty(
        name="Material",
        description="Roblox's material, which gives the density",
        items=_items(sorted(MATERIALS)),
        default="Plastic",
        **_FIXED,
    )
    has_density: BoolProperty(
        name="Custom Density", description="Override the material's density", **_FIXED
    )
    density: FloatProperty(
        name="Density",
        description="Mass per cubic stud. Water is 1",
        default=0.7,
        soft_min=0.0001,
        soft_max=100,
        precision=3,
        **_FIXED,
    )
    can_collide: BoolProperty(
        name="CanCollide", description="Whether other parts bump into it", default=True, **_FIXED
    )
    velocity: FloatVectorProperty(
        name="Velocity", description="Studs a second, in Roblox's axes", subtype="XYZ", **_FIXED
    )
    angular_velocity: FloatVectorProperty(
        name="Spin", description="Radians a second, in Roblox's axes", subtype="XYZ", **_FIXED
    )
    joints: CollectionProperty(type=JointRecord)
    attachments: CollectionProperty(type=AttachmentRecord)

    # A part, as the add-on knows it.
    order: IntProperty()
    known_size: FloatVectorProperty()
    #: A `core.model.Solid`, flattened. Its volume is zero where there is none.
    solid: FloatVectorProperty(size=14)
    #: Which imported file it came from, and its instance there.
    document: PointerProperty(type=Text)
    source: IntProperty(default=-1)
    is_jointed: BoolProperty()
    is_synced: BoolProperty()
    #: The parent that Sync wrote, and the scale that the children were hung for.
    link: PointerProperty(type=Object)
    carried_scale: FloatVectorProperty()
    #: The parent from before the first Sync.
    home: PointerProperty(type=Object)
    home_type: StringProperty(default="OBJECT")
    home_bone: StringProperty()
    home_inverse: FloatVectorProperty(size=16)
    muted: CollectionProperty(type=MutedConstraint)
    #: Its motors are records, so the bones that it is weighted to make no joints.
    is_off_bones: BoolProperty()
    #: Which of its joints the panel shows. -1 is the one towards the root.
    active_joint: IntProperty(default=-1)

    # The object of a rigid body constraint that a record stands for, and whether Sync muted it.
    is_replaced: BoolProperty()
    is_muted: BoolProperty()

    # The handle that stands in for a pivot while the user places it: the part, and its joint.
    handle_of: PointerProperty(type=Object)
    handle_joint: IntProperty()

    # A pivot.
    owner: PointerProperty(type=Object)
    #: It holds the inverse of the Transform, because it moves Part0.
    is_reversed: BoolProperty()
    #: The parent inverse that Sync wrote.
    seat: FloatVectorProperty(size=16)
    #: See `scene.inversion`.
    kept_location: FloatVectorProperty()
    has_made_locations: BoolProperty()


class BoneData(PropertyGroup):
    """A bone that Build Armature made, for a motor or for one of Roblox's Bones."""

    is_built: BoolProperty()
    #: Which of `scene.space.QUARTER_TURNS` takes the joint's axes to the bone's, unless reversed.
    twist: IntProperty()
    #: The pivot that it last drove, so that a motor which was idle for a while gets its keys back.
    pivot: PointerProperty(type=Object)
    #: The part and the name of the Bone that it stands for.
    part: PointerProperty(type=Object)
    roblox_name: StringProperty()
    # As for a pivot.
    is_reversed: BoolProperty()
    kept_location: FloatVectorProperty()
    has_made_locations: BoolProperty()


class MarkerRecord(PropertyGroup):
    """What an imported marker had that Blender's marker of this name cannot hold."""

    frame: FloatProperty()
    roblox_name: StringProperty()
    value: StringProperty()
    is_keyframe: BoolProperty()


class ActionData(PropertyGroup):
    loop: BoolProperty(name="Loop", description="Play it again and again", default=True, **_FIXED)
    priority: EnumProperty(
        name="Priority",
        description="Which animation wins where two move the same joint",
        items=_items(PRIORITIES),
        default="Action",
        **_FIXED,
    )
    hip_height: FloatProperty(default=-1)
    markers: CollectionProperty(type=MarkerRecord)
    #: The name of the armature that it was imported for.
    armature: StringProperty()


class MeshData(PropertyGroup):
    #: RootPart made it, so it may be swapped for a copy of another size.
    is_stock: BoolProperty()
    #: Use My Meshes brought it in, in place of a mesh of this colour and transparency.
    is_borrowed: BoolProperty()
    look: FloatVectorProperty(size=4)
    #: See `scene.bounds.fit`.
    is_fitted: BoolProperty()
    fit_shift: FloatVectorProperty()
    fit_scale: FloatVectorProperty(default=(1, 1, 1))


class CollectionData(PropertyGroup):
    version: IntProperty()
    class_name: StringProperty(
        name="Class",
        description="What the collection is in Roblox. Leave empty if it only orders the scene",
        search=lambda _data, _context, _text: (
            "Model",
            "Tool",
            "Accessory",
            "Folder",
            "WorldModel",
        ),
        **_STRUCTURAL,
    )
    roblox_name: StringProperty(
        name="Roblox Name", description="Leave empty to use the collection's name"
    )
    primary_part: PointerProperty(
        name="PrimaryPart", description="The part that scripts move the model by", type=Object
    )
    rig: EnumProperty(
        name="Rig",
        description="What animates the model",
        items=_items(
            ["NONE", "R6", "R15", "Custom"],
            NONE=("None", "Export adds an AnimationController if the model has motors"),
            R6=("R6", "A Humanoid with six body parts"),
            R15=("R15", "A Humanoid with fifteen body parts"),
            Custom=("Custom", "An AnimationController"),
        ),
        default="NONE",
    )
    hip_height: FloatProperty(
        name="HipHeight", description="Studs from the ground to the bottom of the root part"
    )
    grip: _cframe()
    scale: FloatProperty(default=1)
    #: As for a part. With a document but no source, it stands for the whole file.
    document: PointerProperty(type=Text)
    source: IntProperty(default=-1)


class TextData(PropertyGroup):
    #: An imported file, byte for byte.
    source_file: StringProperty(subtype="BYTE_STRING")


class SceneData(PropertyGroup):
    version: IntProperty()
    studs_per_unit: FloatProperty(
        name="Studs per Unit",
        description="How many studs one Blender unit is. Set it before rigging",
        default=1,
        min=1e-4,
        max=1e4,
        **_STRUCTURAL,
    )
    as_saved: BoolProperty(
        name="As Saved",
        description="Give no joints to rigs that a place keeps in storage, as the engine does, "
        "instead of previewing them as if inserted into Workspace",
        **_STRUCTURAL,
    )
    last_order: IntProperty()


_OWNERS: dict[Any, Any] = {
    bpy.types.Object: ObjectData,
    bpy.types.PoseBone: BoneData,
    bpy.types.Action: ActionData,
    bpy.types.Mesh: MeshData,
    bpy.types.Collection: CollectionData,
    bpy.types.Scene: SceneData,
    bpy.types.Text: TextData,
}
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (JointRecord, AttachmentRecord, MutedConstraint, MarkerRecord, *_OWNERS.values())
)


def register() -> None:
    _register_classes()
    for owner, group in _OWNERS.items():
        owner.rootpart = PointerProperty(type=group)


def unregister() -> None:
    for owner in _OWNERS:
        del owner.rootpart
    _unregister_classes()
