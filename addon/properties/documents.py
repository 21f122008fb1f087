"""What is stored of imported files, and on the collections that stand for containers."""

from bpy.props import (
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Object, PropertyGroup, Text

from .. import live
from .fields import STRUCTURAL, cframe_property, enum_items, pointer


class PackedFile(PropertyGroup):
    """An imported file, under its name. See `data.packed_files`."""

    number: IntProperty()
    #: Compressed by zlib.
    content: StringProperty(subtype="BYTE_STRING")


class Imported:
    """The fields that tie a part or a collection to its file."""

    #: The number of the file that it came from, and its instance there. A collection that has a
    #: file but no instance stands for the whole file.
    file: IntProperty()
    source: IntProperty(default=-1)
    #: That instance, and what it alone holds: see `core.formats.shares`.
    share: StringProperty(subtype="BYTE_STRING")
    #: In place of `file`, in format 1.
    document: PointerProperty(type=Text)


class ImportedPart(Imported):
    #: The Size that it came with, from which its Model's scale is told. Zero if it is hand-made.
    first_size: FloatVectorProperty()


class HoldsFiles:
    files: CollectionProperty(type=PackedFile)


class CollectionData(Imported, HoldsFiles, PropertyGroup):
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
    primary_part: pointer(
        Object, name="PrimaryPart", description="The part that scripts move the model by"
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
        name="HipHeight",
        description="Studs from the ground to the bottom of the root part",
        update=lambda data, _: live.hip_height_changed(data),
    )
    grip: cframe_property()
    scale: FloatProperty(default=1)


class TextData(PropertyGroup):
    #: An imported file, byte for byte, in format 1.
    source_file: StringProperty(subtype="BYTE_STRING")


CLASSES = (PackedFile,)
