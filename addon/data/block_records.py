"""What is stored on bones, actions, meshes, collections and scenes. See `stored.FORMAT_VERSION`."""

from bpy.types import Object, Text

from ...core.animation.clip import PRIORITIES
from .fields import (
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


class Versioned(Record):
    #: The format that it was stored in. Zero where nothing is stored.
    version = integer()


class Imported(Record):
    """What ties a part or a collection to the file that it came from."""

    #: The number of that file, and the instance in it. A collection that has a file but no
    #: instance stands for the whole file.
    file = integer()
    source = integer(default=-1)
    #: That instance, and what it alone holds: see `core.dom.shares`.
    share = blob()
    #: In place of `file`, in format 1.
    document = pointer(Text)


class Invertible(Record):
    """A pivot or a bone. See `actions.inversion`."""

    #: It holds the inverse of the Transform, because it moves Part0.
    is_reversed = flag()
    kept_location = numbers()
    kept_rotation = numbers(4)
    has_made_locations = flag()


class BoneData(Invertible):
    """A pose bone that Build Armature made, for a motor or for one of Roblox's Bones."""

    is_built = flag()
    #: Which of `matrix_math.QUARTER_TURNS` takes the joint's axes to the bone's, unless reversed.
    twist = integer()
    #: Its matrix at rest and its length, as last seen.
    rest = numbers(16)
    length = number()
    #: The pivot that it last drove, so that a motor which was inactive gets its keys back.
    pivot = pointer(Object)
    #: The part and the name of the Bone that it stands for.
    part = pointer(Object)
    roblox_name = text()


class MarkerRecord(Record):
    """What an imported marker had that Blender's marker of this name cannot hold."""

    frame = number()
    roblox_name = text()
    value = text()
    is_keyframe = flag()


class ActionData(Record):
    loop = flag(name="Loop", description="Play it again and again", default=True)
    priority = choice(
        PRIORITIES,
        name="Priority",
        description="Which animation wins where two move the same joint",
        default="Action",
    )
    hip_height = number(default=-1)
    markers = records(MarkerRecord)
    #: The name of the armature that it was imported for.
    armature = text()


class MeshData(Record):
    #: RootPart made it, so it may be swapped for a copy of another size.
    is_stock = flag()
    #: Use My Meshes brought it in: with textures or the like, and for a SpecialMesh or the like.
    is_borrowed = flag()
    is_dressed = flag()
    is_special = flag()
    #: In format 1, the colour and transparency of the mesh that a borrowed one replaced.
    look = numbers(4)
    #: See `meshes.fingerprints`.
    drawing = text()
    fingerprint = blob()
    triangle_count = integer()
    triangles = blob()
    #: See `meshes.bounds.fit`.
    is_fitted = flag()
    fit_shift = numbers()
    fit_scale = numbers(default=(1, 1, 1))


class PackedFile(Record):
    """An imported file, under its name. See `packed_files`."""

    number = integer()
    #: Compressed by zlib.
    content = blob()


class FileHolder(Versioned):
    files = records(PackedFile)


class CollectionData(Imported, FileHolder):
    class_name = text(
        name="Class",
        description="What the collection is in Roblox. Leave empty if it only orders the scene",
        search=lambda _data, _context, _text: (
            "Model",
            "Tool",
            "Accessory",
            "Folder",
            "WorldModel",
        ),
        effect="structure",
    )
    roblox_name = text(name="Roblox Name", description="Leave empty to use the collection's name")
    primary_part = pointer(
        Object, name="PrimaryPart", description="The part that scripts move the model by"
    )
    rig = choice(
        ["NONE", "R6", "R15", "Custom"],
        {
            "NONE": ("None", "Export adds an AnimationController if the model has motors"),
            "R6": ("R6", "A Humanoid with six body parts"),
            "R15": ("R15", "A Humanoid with fifteen body parts"),
            "Custom": ("Custom", "An AnimationController"),
        },
        name="Rig",
        description="What animates the model",
        default="NONE",
    )
    hip_height = number(
        name="HipHeight",
        description="Studs from the ground to the bottom of the root part",
        effect="hip_height",
    )
    grip = cframe()
    scale = number(default=1)


class SceneData(FileHolder):
    studs_per_unit = number(
        name="Studs per Unit",
        description="How many studs one Blender unit is. Set it before rigging",
        default=1,
        min=1e-4,
        max=1e4,
        effect="structure",
    )
    as_saved = flag(
        name="As Saved",
        description="Give no joints to rigs that a place keeps in storage, as the engine does, "
        "instead of previewing them as if inserted into Workspace",
        effect="structure",
    )
    #: The highest creation number that has been given out.
    last_order = integer()


class TextData(Record):
    #: An imported file, byte for byte, in format 1.
    source_file = blob()
