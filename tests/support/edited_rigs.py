"""The rigs that the editing matrix starts from. On its first frame each is at rest."""

from collections.abc import Callable
from typing import NamedTuple

import bpy
import corpus
import looking
import scenes
from laws import FRAMES
from scenes import box, named, select

ops = bpy.ops.rootpart
STATES = ("plain", "keyed", "boned")


class Rig(NamedTuple):
    #: Makes it, and returns `looking.stand_ins` if it has any.
    make: Callable
    #: The objects that edits are aimed at.
    part: str
    root: str
    states: tuple = STATES
    #: Whether all of it hangs from its root.
    is_one_tree: bool = True


def _stock(kind):
    def make():
        ops.add_rig(kind=kind)

    return make


def _imported(name):
    def make():
        corpus.second_reader()
        ops.import_file(filepath=str(corpus.FILES / name))
        return looking.stand_ins(corpus.FILES / name)

    return make


def _crane():
    """Turned and unevenly scaled primitives, a mesh, and an origin that is off centre."""
    base = box("Base", (4, 3, 1), (1, 2, 0.5), (0, 0, 0.4))
    arm = box("Arm", (0.6, 0.8, 3), (1, 2, 1), (0.3, 0, 0.4), origin=(0, 0, -0.5))
    bpy.ops.mesh.primitive_cone_add(vertices=5, location=(1, 1, 4.5), rotation=(0.5, 0.2, 0))
    hook = bpy.context.object
    hook.name, hook.scale = "Hook", (0.5, 0.7, 0.6)
    bpy.ops.mesh.primitive_cylinder_add(vertices=16, radius=0.5, depth=1, location=(2, 2, 1.5))
    drum = bpy.context.object
    drum.name = "Drum"
    return base, arm, hook, drum


def _joined():
    base, arm, hook, drum = _crane()
    scenes.join(base, arm, "MOTOR6D")
    scenes.join(arm, hook, "MOTOR6D")
    scenes.join(base, drum, "WELD_CONSTRAINT")
    ops.sync()


def _parented():
    """Never synced: its joints are Blender's own parenting."""
    base, arm, hook, drum = _crane()
    base.data.transform(base.matrix_basis.Diagonal((*base.scale, 1)))
    base.scale = (1, 1, 1)
    hinge = scenes.add("Hinge")
    hinge.parent, hinge.matrix_parent_inverse.translation = base, (0, 0, 0.5)
    for child, holder in ((arm, hinge), (hook, arm), (drum, base)):
        scenes.parent(child, holder)


def _skinned():
    skeleton = scenes.armature(
        {
            "Lower": ((0, 0, 0), (0, 0, 2), None),
            "Upper": ((0, 0, 2), (0, 0.5, 4), "Lower"),
        }
    )
    bpy.ops.mesh.primitive_cone_add(vertices=6, radius2=0.5, depth=4, location=(0, 0, 2))
    body = bpy.context.object
    body.name = "Body"
    heights = [vertex.co.z for vertex in body.data.vertices]
    top = [index for index, height in enumerate(heights) if height > 0]
    scenes.skin(body, skeleton, {"Lower": set(range(len(heights))) - set(top), "Upper": top})
    skeleton.location, skeleton.rotation_euler = (1, 2, 0.5), (0, 0, 0.4)
    base = box("Base", (5, 4, 1), (1, 2, 0), in_mesh=True)
    scenes.parent(skeleton, base)


RIGS = {
    "r6": Rig(_stock("R6"), "Torso", "HumanoidRootPart"),
    "r15": Rig(_stock("R15"), "Head", "HumanoidRootPart"),
    "dummy": Rig(_imported("char_r15_anchored_root.rbxm"), "RightUpperArm", "HumanoidRootPart"),
    "gun": Rig(_imported("gun_multiblaster.rbxm"), "BlasterBody", "Root", is_one_tree=False),
    "joined": Rig(_joined, "Arm", "Base"),
    "parented": Rig(_parented, "Arm", "Base"),
    "skinned": Rig(_skinned, "Body", "Base", ("plain", "keyed")),
}
#: These have no motor. One has constraints and models with pivots, and one has waiting welds.
PROPS = {
    "catapult": Rig(_imported("mech_catapult.rbxm"), "", "", ("plain",), is_one_tree=False),
    "bus": Rig(_imported("vehicle_bus_weld_loops.rbxmx"), "", "", ("plain",), is_one_tree=False),
}


def armatures():
    return [obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE"]


def depends_on_axes():
    """Whether a modifier or an instancer shows something else once an origin or axis is changed."""
    return any(
        obj.instance_type != "NONE" or any(own.type != "ARMATURE" for own in obj.modifiers)
        for obj in bpy.context.scene.objects
    )


def build(rig, state):
    """Start a new file with this rig. Returns its stand-ins."""
    scene = scenes.empty()
    scene.frame_start, scene.frame_end = FRAMES[0], FRAMES[-1]
    assets = rig.make() or []
    if state != "plain":
        pivots = [o for o in scene.objects if o.rootpart.role == "PIVOT" or o.name == "Hinge"]
        for own in pivots or armatures()[0].pose.bones:
            _key(own, "rotation_euler", (0.3, -0.2, 0.4))
            _key(own, "location", (0.1, 0.2, -0.1))
        scene.frame_set(FRAMES[0])
    if state == "boned":
        select(named(rig.part))
        if "Hinge" in scene.objects:
            ops.convert_motion()
        ops.build_armature()
    scene.cursor.location = (3, -2, 1)
    select()
    return assets


def _key(owner, path, last):
    for frame, value in ((FRAMES[0], (0, 0, 0)), (FRAMES[-1], last)):
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)


def aim(rig, target):
    """Select what an edit is aimed at. Returns whether the scene still has it."""
    objects = bpy.context.view_layer.objects
    if target == "armature":
        chosen = armatures()[:1]
    else:
        chosen = [obj for obj in objects if obj.name == getattr(rig, target, rig.part)]
    if target == "all":
        chosen = [*objects, *(chosen or scenes.meshes()[:1])]
    select(*chosen)
    return bool(chosen)
