"""An operator that fails at its very end leaves every curve, driver and bone as it was."""

import bpy
import playing
import pytest
import scenes
from playing import swing
from scenes import named, select

from rootpart.core.errors import RootPartError

ops = bpy.ops.rootpart
pytestmark = pytest.mark.usefixtures("scene")
#: What Blender works out from the rest, or keeps for its own use, and a key's selection.
DERIVED = {
    "rna_type", "original", "session_uid", "tag", "is_valid", "last_slot_handle", "active",
    "select_control_point", "select_left_handle", "select_right_handle",
}  # fmt: skip
#: Pointers that lead to something which is described elsewhere.
BY_NAME = bpy.types.ID | bpy.types.Bone | bpy.types.PoseBone | bpy.types.FCurve


def described(value, path, into, *, is_pointer=False):
    """Every property that Blender lists for a struct, and for all that the struct owns."""
    if isinstance(value, bpy.types.bpy_prop_collection):
        into[path] = len(value)
        for index, entry in enumerate(value):
            described(entry, f"{path}[{index}]", into)
    elif is_pointer and isinstance(value, BY_NAME | bpy.types.ActionGroup):
        into[path] = getattr(value, "name", None)
    elif isinstance(value, bpy.types.bpy_struct):
        for field in value.bl_rna.properties:
            name = field.identifier
            if name not in DERIVED and not name.startswith(("matrix", "head", "tail", "length")):
                is_named = field.type == "POINTER"
                described(getattr(value, name), f"{path}.{name}", into, is_pointer=is_named)
    else:
        is_array = hasattr(value, "__len__") and not isinstance(value, str | bytes | set)
        into[path] = tuple(value) if is_array else value


def animation_state():
    scenes.update()
    state = {"frame_end": bpy.context.scene.frame_end}
    for block in (*bpy.data.actions, *bpy.data.armatures):
        described(block, repr(block), state)
    for armature in bpy.data.armatures:
        for bone in armature.bones:
            state[armature.name, bone.name] = bone.matrix_local.copy(), bone.length
    for obj in bpy.data.objects:
        for name in ("animation_data", "pose", "constraints", "rotation_mode", "location", "scale"):
            described(getattr(obj, name), f"{obj.name}.{name}", state)
        state[obj.name] = obj.parent, obj.rotation_euler[:], obj.rotation_quaternion[:]
    return state


def keyed_pivots():
    playing.crane()
    swing(named("Arm").parent)
    swing(named("Jib").parent, mode="QUATERNION")
    curve = playing.curves_of(named("Jib").parent)[1]
    curve.modifiers.new("NOISE")
    curve.color_mode, curve.color = "CUSTOM", (0.5, 0.25, 1)
    bpy.context.scene.frame_set(3)
    select(named("Hook"))


def posed_pivots():
    playing.crane()
    named("Arm").parent.location.x = 0.25


def keyed_bones():
    playing.crane()
    armature = playing.built()
    swing(armature.pose.bones[0])
    playing.shelve(armature, "Other")
    swing(armature.pose.bones[1], mode="AXIS_ANGLE")
    playing.curves_of(armature.pose.bones[1])[0].group.lock = True
    armature.pose.bones[0].rotation_euler = (7, 0.1, 0)
    armature.data.bones[0].hide = True
    bpy.context.scene.frame_set(3)
    select(named("Hook"))
    return armature


def edited_drivers():
    keyed_bones()
    curve = named("Arm").parent.animation_data.drivers.find("location", index=1)
    curve.lock, curve.driver.use_self = True, True
    target = curve.driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "SCENE", bpy.context.scene, "frame_end"


def pose_over_keys():
    keyed_bones().pose.bones[1].location = (0.5, 0.25, 0)


def deleted_armature():
    bpy.data.objects.remove(keyed_bones())


def deleted_bones():
    select(armature := keyed_bones())
    armature.data.bones[0].hide = False
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in list(armature.data.edit_bones):
        armature.data.edit_bones.remove(bone)
    bpy.ops.object.mode_set(mode="OBJECT")
    ops.sync()
    select(named("Hook"))


def keyed_part_on_bones():
    keyed_bones()
    swing(named("Hook"))


def own_armature():
    armature = playing.skeleton_with_pieces(scenes.on_bone)
    swing(armature.pose.bones["Arm"])
    playing.shelve(armature, "Other")
    swing(armature.pose.bones["Jib"])


@pytest.fixture
def clip(scene, tmp_path):
    """The path of a clip for the crane, which is longer than the scene."""
    playing.crane()
    swing(named("Arm").parent, last=260)
    ops.export_animation(filepath=(path := str(tmp_path / "clip.rbxm")), tolerance=0.1)
    scenes.empty()
    return path


def assert_rolls_back(operator, monkeypatch, **options):
    def fail(self, context):
        run(self, context)
        raise RootPartError("The very end")

    command = getattr(bpy.types, f"ROOTPART_OT_{operator}")
    run = command.run
    monkeypatch.setattr(command, "run", fail)
    before = animation_state()
    with pytest.raises(RuntimeError, match="The very end"):
        getattr(ops, operator)(**options)
    after = animation_state()
    keys = before.keys() | after.keys()
    assert not {k: (before.get(k), after.get(k)) for k in keys if before.get(k) != after.get(k)}


@pytest.mark.parametrize(
    ("operator", "make"),
    [
        *(("build_armature", make) for make in (keyed_pivots, posed_pivots, edited_drivers)),
        *(("build_armature", make) for make in (deleted_armature, deleted_bones, pose_over_keys)),
        *(("remove_armature", make) for make in (keyed_bones, edited_drivers, pose_over_keys)),
        *(("convert_motion", make) for make in (keyed_pivots, keyed_part_on_bones, own_armature)),
        ("convert_motion", pose_over_keys),
        *(("make_root", make) for make in (keyed_pivots, keyed_bones, pose_over_keys)),
    ],
)
def test_failed_operator_leaves_the_animation_as_it_was(operator, make, monkeypatch):
    make()
    assert_rolls_back(operator, monkeypatch)


@pytest.mark.parametrize("make", [keyed_pivots, keyed_bones, pose_over_keys])
def test_failed_import_leaves_the_animation_as_it_was(make, clip, monkeypatch):
    make()
    assert_rolls_back("import_animation", monkeypatch, filepath=clip)
