"""What is stored of imported files, and on the collections that stand for containers."""

from bpy.props import (
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Object, PropertyGroup, Text

from .fields import STRUCTURAL, cframe_property, enum_items


class ImportedPart:
    """The fields of `ObjectData` that tie a part to its file."""

    #: Which imported file it came from, and its instance there.
    document: PointerProperty(type=Text)
    source: IntProperty(default=-1)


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
        **STRUCTURAL,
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
        items=enum_items(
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
    grip: cframe_property()
    scale: FloatProperty(default=1)
    #: As for a part. With a document but no source, it stands for the whole file.
    document: PointerProperty(type=Text)
    source: IntProperty(default=-1)


class TextData(PropertyGroup):
    #: An imported file, byte for byte.
    source_file: StringProperty(subtype="BYTE_STRING")


CLASSES = ()
