"""What is stored on actions and pose bones."""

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

from ...core.animation.clip import PRIORITIES
from .fields import FIXED, enum_items, pointer


class BoneData(PropertyGroup):
    """A bone that Build Armature made, for a motor or for one of Roblox's Bones."""

    is_built: BoolProperty()
    #: Which of `data.matrix_math.QUARTER_TURNS` takes the joint's axes to the bone's, unless reversed.
    twist: IntProperty()
    #: Its matrix at rest and its length, as last seen.
    rest: FloatVectorProperty(size=16)
    length: FloatProperty()
    #: The pivot that it last drove, so that a motor which was idle for a while gets its keys back.
    pivot: pointer(Object)
    #: The part and the name of the Bone that it stands for.
    part: pointer(Object)
    roblox_name: StringProperty()
    # As for a pivot.
    is_reversed: BoolProperty()
    kept_location: FloatVectorProperty()
    kept_rotation: FloatVectorProperty(size=4)
    has_made_locations: BoolProperty()


class MarkerRecord(PropertyGroup):
    """What an imported marker had that Blender's marker of this name cannot hold."""

    frame: FloatProperty()
    roblox_name: StringProperty()
    value: StringProperty()
    is_keyframe: BoolProperty()


class ActionData(PropertyGroup):
    loop: BoolProperty(name="Loop", description="Play it again and again", default=True, **FIXED)
    priority: EnumProperty(
        name="Priority",
        description="Which animation wins where two move the same joint",
        items=enum_items(PRIORITIES),
        default="Action",
        **FIXED,
    )
    hip_height: FloatProperty(default=-1)
    markers: CollectionProperty(type=MarkerRecord)
    #: The name of the armature that it was imported for.
    armature: StringProperty()


CLASSES = (BoneData, MarkerRecord)
