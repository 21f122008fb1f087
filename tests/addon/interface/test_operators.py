"""Each operator succeeds, and has its effect, in a plain case. A test is named for its operator."""

from xml.etree import ElementTree

import bpy
import numpy as np
import playing
import pytest
import scenes
from pytest import approx
from scenes import box, key, named, select

from rootpart.core import Model, Part, load
from rootpart.core.rigging.block_rigs import stock_rig

pytestmark = pytest.mark.usefixtures("scene")
ops = bpy.ops.rootpart


def test_every_operator_has_a_test_here():
    tested = {name.removeprefix("test_").split("__")[0] for name in globals() if "__" in name[1:-1]}
    assert set(dir(ops)) - tested == set()


def pair(kind=None):
    """A large box and a small one that touch. The small one is active."""
    base, arm = box("Base", 2), box("Arm", 1, (1.5, 0, 0))
    if kind:
        scenes.join(base, arm, kind)
        ops.sync()
    select(arm)
    return base, arm


def nodding_character():
    ops.add_rig(kind="R6")
    key(named("~Neck"), "rotation_euler", {1: (0, 0, 0), 9: (1, 0, 0)})
    select(named("Head"))


def place(obj):
    scenes.update()
    return obj.matrix_world.translation[:]


def selected():
    return {obj.name for obj in bpy.context.selected_objects}


def armatures():
    return [obj for obj in bpy.context.scene.objects if obj.pose]


def moving():
    """The parts that are elsewhere on frame 9 than on frame 1."""
    first, last = (
        {name: points for (name, _), points in scenes.film([frame]).items()} for frame in (1, 9)
    )
    return scenes.moved(first, last)


def test_sync__parents_the_smaller_part_to_the_larger():
    base, arm = pair()
    scenes.parent(base, arm)
    ops.sync()
    assert scenes.hierarchy() == {"Base": None, "Arm": "Base"}


def test_restore__brings_back_the_original_parent():
    base, arm = pair()
    scenes.parent(base, arm)
    ops.sync()
    ops.restore()
    assert (base.parent, arm.parent) == (arm, None)


def test_fix__applies_the_fix_of_a_rule():
    base, arm = pair()
    scenes.parent(base, arm)
    ops.fix(rule="out-of-sync")
    assert scenes.hierarchy() == {"Base": None, "Arm": "Base"}


def test_join__makes_the_active_part_part0():
    base, arm = pair()
    select(base, arm)
    ops.join(kind="WELD")
    assert scenes.joints() == [("Weld", "Arm", "Base", None)]


def test_weld_touching__leaves_out_what_is_apart():
    select(*pair(), box("Far", 1, (9, 0, 0)))
    ops.weld_touching()
    assert scenes.tree() == {"Base": None, "Arm": "Base", "Far": None}


def test_mirror_joints__joins_the_other_side():
    _, arm = pair("WELD")
    arm.name = "Arm.L"
    box("Arm.R", 1, (-1.5, 0, 0))
    ops.mirror_joints()
    assert ("Weld", "Base", "Arm.R", None) in scenes.joints()


def test_change_class__keeps_the_ends():
    pair("WELD")
    ops.change_class(kind="MOTOR6D")
    assert scenes.joints() == [("Motor6D", "Base", "Arm", None)]


def test_swap_ends__exchanges_part0_and_part1():
    pair("WELD")
    ops.swap_ends()
    assert scenes.joints() == [("Weld", "Arm", "Base", None)]


def test_enable_joint__frees_the_part_and_holds_it_again():
    pair("WELD")
    ops.enable_joint(enabled=False)
    assert scenes.hierarchy()["Arm"] is None and len(scenes.joints()) == 1
    ops.enable_joint(enabled=True)
    assert scenes.hierarchy()["Arm"] == "Base"


def test_remove_joint__frees_the_part():
    _, arm = pair("WELD")
    ops.remove_joint()
    assert (scenes.joints(), arm.parent) == ([], None)


def test_snap_joint__moves_the_part_to_where_the_joint_wants_it():
    _, arm = pair("WELD")
    ops.enable_joint(enabled=False)
    arm.location.z += 3
    ops.enable_joint(enabled=True)
    assert place(arm) == approx((1.5, 0, 3), abs=1e-5)
    ops.snap_joint()
    assert place(arm) == approx((1.5, 0, 0), abs=1e-5)


def test_point_motors__puts_the_root_on_the_part0_side():
    base, arm = pair()
    scenes.join(arm, base, "MOTOR6D")
    ops.point_motors()
    assert scenes.joints() == [("Motor6D", "Base", "Arm", None)]


def test_reset_pose__puts_the_part_back():
    _, arm = pair("MOTOR6D")
    arm.parent.location.z += 1
    assert place(arm) != approx((1.5, 0, 0), abs=1e-5)
    ops.reset_pose()
    assert place(arm) == approx((1.5, 0, 0), abs=1e-5)


def test_set_pivot__puts_it_at_the_cursor(scene):
    _, arm = pair("MOTOR6D")
    scene.cursor.location = (1, 2, 3)
    ops.set_pivot(to="CURSOR")
    assert place(arm.parent) == approx((1, 2, 3), abs=1e-5)


def test_edit_pivot__makes_a_handle_at_the_pivot():
    _, arm = pair("MOTOR6D")
    ops.edit_pivot()
    handle = bpy.context.view_layer.objects.active
    assert handle not in (arm, arm.parent) and place(handle) == approx(place(arm.parent), abs=1e-5)


def test_apply_pivot__moves_the_pivot_to_the_handle_and_removes_that(scene):
    _, arm = pair("MOTOR6D")
    count = len(scene.objects)
    ops.edit_pivot()
    bpy.context.view_layer.objects.active.location = (1, 2, 3)
    ops.apply_pivot()
    assert place(arm.parent) == approx((1, 2, 3), abs=1e-5) and len(scene.objects) == count


def test_make_root__reverses_the_hierarchy():
    pair("WELD")
    ops.make_root()
    assert scenes.hierarchy() == {"Arm": None, "Base": "Arm"}


def test_add_proxy__parents_the_mesh_to_a_new_box():
    select(box("Rock"))
    ops.add_proxy()
    assert scenes.hierarchy() == {"Rock": "RockProxy", "RockProxy": None}


def test_copy_to_selected__leaves_the_unselected_alone():
    (base, arm), other = pair(), box("Other")
    arm.rootpart.root_priority = 7
    select(base, arm)
    ops.copy_to_selected(field="root_priority")
    assert (base.rootpart.root_priority, other.rootpart.root_priority) == (7, 0)


def test_select__finds_the_root():
    pair("WELD")
    ops.select(what="ROOT")
    assert selected() == {"Base"}


def test_pick__selects_by_name():
    pair()
    ops.pick(name="Base")
    assert selected() == {"Base"}


def test_pick_joint__chooses_the_joint_that_operators_act_on():
    base, _ = pair("WELD")
    scenes.join(base, box("Leg", 1, (0, 0, -1.5)))
    select(base)
    ops.pick_joint(joint=1)
    ops.remove_joint()
    assert scenes.joints() == [("Weld", "Base", "Arm", None)]


def test_add_rig__adds_a_jointed_character():
    ops.add_rig(kind="R6")
    assert len(scenes.meshes()) == 7 and scenes.hierarchy()["Head"] == "Torso"


def test_rig_as__joins_meshes_by_their_names():
    for part in stock_rig("R6").parts[1:]:
        (x, y, z), (width, height, depth) = part.cframe.position, part.size
        box(part.name, (width, depth, height), (-x, z, y))
    ops.rig_as(kind="R6")
    assert ("Motor6D", "HumanoidRootPart", "Torso", None) in scenes.joints()


def test_equip__puts_the_tool_in_the_right_hand():
    ops.add_rig(kind="R6")
    select(sword := box("Sword", 0.5, (9, 9, 9)), named("Head"))
    ops.equip()
    assert scenes.part_above(sword) == named("Right Arm")


def test_use_meshes__gives_a_part_the_geometry_of_its_name(tmp_path):
    bpy.ops.mesh.primitive_monkey_add()
    bpy.ops.wm.obj_export(filepath=(path := str(tmp_path / "mine.obj")))
    scenes.empty()
    scenes.import_model(Model([Part("Suzanne", (2, 2, 2))]), tmp_path)
    ops.use_meshes(filepath=path)
    assert len(named("Suzanne").data.polygons) == 500


def test_convert_motion__makes_a_motor_of_a_keyed_child():
    base, arm = pair()
    scenes.parent(arm, base)
    key(arm, "rotation_euler", {1: (0, 0, 0), 9: (1, 0, 0)})
    ops.convert_motion()
    assert (scenes.joints(), moving()) == ([("Motor6D", "Base", "Arm", None)], {"Arm"})


def test_convert_armature__parents_the_pieces_through_pivots():
    select(playing.skeleton_with_pieces())
    ops.convert_armature()
    assert scenes.hierarchy() == {"Base": None, "Arm": "Base", "Jib": "Arm"}
    assert named("Jib").parent.rootpart.role == "PIVOT"


def test_build_armature__gives_a_motor_a_bone_that_moves_its_part():
    _, arm = pair("MOTOR6D")
    ops.build_armature()
    armatures()[0].pose.bones["Arm"].location.x = 1
    assert np.linalg.norm(np.subtract(place(arm), (1.5, 0, 0))) == approx(1, abs=1e-5)


def test_remove_armature__keeps_the_motion():
    nodding_character()
    ops.build_armature()
    ops.remove_armature()
    assert (armatures(), moving()) == ([], {"Head"})


def test_export_animation__writes_what_moves(tmp_path):
    nodding_character()
    ops.export_animation(filepath=str(path := tmp_path / "clip.rbxmx"))
    poses = ElementTree.parse(path).iterfind(".//Item[@class='Pose']/Properties/*[@name='Name']")
    assert {name.text for name in poses} == {"HumanoidRootPart", "Torso", "Head"}


def test_import_animation__plays_the_clip_on_the_rig(tmp_path):
    nodding_character()
    ops.export_animation(filepath=(path := str(tmp_path / "clip.rbxm")))
    scenes.empty()
    ops.add_rig(kind="R6")
    ops.import_animation(filepath=path)
    assert moving() == {"Head"}


def test_load_animations__plays_the_clip_that_the_models_file_holds(tmp_path):
    nodding_character()
    ops.export_file(filepath=str(model := tmp_path / "model.rbxmx"))
    ops.export_animation(filepath=str(clip := tmp_path / "clip.rbxmx"))
    # The KeyframeSequence goes beside the Model, under referents of its own.
    items = clip.read_text().replace('referent="', 'referent="clip')
    items = items[items.index("<Item") : items.rindex("</Item>")] + "</Item>"
    model.write_text(model.read_text().replace("</roblox>", f"{items}</roblox>"))
    scenes.empty()
    ops.import_file(filepath=str(model))
    select(named("Head"))
    assert not moving()
    ops.load_animations()
    assert moving() == {"Head"}


def test_apply_action__moves_the_part_that_is_named_as_the_bone():
    bones = {}
    for part in stock_rig("R15").parts[1:]:
        x, y, z = part.cframe.position
        bones[part.name] = ((-x, z, y), (-x, z, y + 0.3), None)
    skeleton = scenes.armature(bones)
    key(skeleton.pose.bones["Head"], "rotation_euler", {1: (0, 0, 0), 9: (1, 0, 0)})
    ops.add_rig(kind="R15")
    select(skeleton, named("Head"))
    ops.apply_action()
    assert moving() == {"Head"}


def test_import_file__parents_the_parts_as_their_joints_do(samples):
    ops.import_file(filepath=str(samples / "r6.rbxm"))
    assert len(scenes.meshes()) == 7 and scenes.hierarchy()["Head"] == "Torso"


def test_export_file__writes_the_parts_and_their_joint(tmp_path):
    pair("WELD")
    ops.export_file(filepath=str(path := tmp_path / "out.rbxm"))
    model = load(path)
    assert {part.name for part in model.parts} == {"Base", "Arm"}
    assert [joint.class_name for joint in model.joints] == ["Weld"]
