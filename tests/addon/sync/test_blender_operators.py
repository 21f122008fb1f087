"""Joints, attachments and pivots keep to their parts' geometry under Blender's own operators.

The editing matrix starts from rigs at rest. These start from posed, scaled, far and hidden ones.
"""

import shutil
from pathlib import Path

import blender_edits as edits
import bpy
import corpus
import edited_rigs
import engine
import laws
import numpy as np
import pytest
import scenes
from blender_edits import EDITS
from scenes import box, named, select

import rootpart

pytestmark = pytest.mark.usefixtures("scene")
ops = bpy.ops.rootpart
FORMAT_1 = Path(__file__).parents[2] / "stored" / "format_1.blend"
REWRITES = ["apply_transforms", "apply_rotation", "apply_scale", "origin_to_cursor"]


def select_all():
    select(*bpy.context.view_layer.objects, scenes.meshes()[0])


def facts(folder):
    return laws.facts(engine.Engine(laws.export(folder)))


def written(folder, class_name):
    return [own for own in engine.read(laws.export(folder)) if own.cls == class_name]


def pull_of(folder, class_name="Weld"):
    """How far the engine would have to move a part to make the one joint of this class hold."""
    (found,) = (own for own in engine.joints(engine.read(laws.export(folder))) if own.enabled)
    assert found.instance.cls == class_name
    ends = (engine.matrix(part.props["CFrame"]) for part in (found.part0, found.part1))
    return abs(next(ends) @ found.c0 - next(ends) @ found.c1).max()


def scaled_and_far(state):
    edited_rigs.build(edited_rigs.RIGS["r15"], state)
    select_all()
    edits.double()
    edits.turn()
    bpy.ops.transform.translate(value=(150, -40, 20))


@pytest.mark.parametrize("rewrite", REWRITES)
@pytest.mark.parametrize("target", ["UpperTorso", "~Waist", "all"])
@pytest.mark.parametrize("state", ["plain", "keyed", "boned"])
def test_rewriting_origins_of_a_posed_rig_moves_nothing(rewrite, target, state, tmp_path):
    scaled_and_far(state)
    if state == "plain":
        named("~Waist").rotation_euler = named("~Neck").rotation_euler = (0.5, 0.2, 0)
    bpy.context.scene.frame_set(8)
    expected, film, shown = facts(tmp_path), scenes.film(laws.FRAMES), scenes.vertices()
    for _ in range(2):
        select_all() if target == "all" else select(named(target))
        EDITS[rewrite].do()
        assert not scenes.moved(shown, scenes.vertices(), 1e-3)
    assert not scenes.moved(film, scenes.film(laws.FRAMES), 1e-3)
    assert not laws.changed_facts(expected, facts(tmp_path))


def test_pose_that_is_not_keyed_yet_survives_apply():
    edited_rigs.build(edited_rigs.RIGS["r6"], "keyed")
    named("~Neck").rotation_euler = (1, 0, 0)
    select_all()
    shown = scenes.vertices()
    edits.apply_all()
    assert not scenes.moved(shown, scenes.vertices())


def test_apply_puts_back_what_is_disabled_in_viewports():
    edited_rigs.build(edited_rigs.RIGS["r6"], "keyed")
    film = scenes.film()
    named("~Neck").hide_viewport = named("Head").hide_viewport = True
    select(named("Torso"))
    EDITS["origin_to_cursor"].do()
    named("~Neck").hide_viewport = named("Head").hide_viewport = False
    assert not scenes.moved(film, scenes.film())


def test_apply_keeps_what_rides_on_a_pivot():
    edited_rigs.build(edited_rigs.RIGS["r6"], "keyed")
    lamp = scenes.add("Lamp", bpy.data.cameras.new("Lamp"), at=(1, 2, 5), turn=(1, 0, 0))
    scenes.parent(lamp, named("~Neck"))
    bpy.context.scene.frame_set(8)
    before = np.array(lamp.matrix_world)
    select(named("~Neck"), named("Torso"))
    edits.apply_all()
    assert np.allclose(lamp.matrix_world, before, atol=1e-4)


def test_edits_made_with_the_add_on_off_are_followed_on_loading(tmp_path):
    scaled_and_far("keyed")
    expected, film = facts(tmp_path), scenes.film(laws.FRAMES)
    rootpart.unregister()
    try:
        edits.apply_all()
    finally:
        rootpart.register()
    scenes.reopen(tmp_path)
    assert not scenes.moved(film, scenes.film(laws.FRAMES), 1e-3)
    assert not laws.changed_facts(expected, facts(tmp_path))


def test_undo_and_redo_of_apply_move_nothing(tmp_path):
    scaled_and_far("boned")
    expected, film = facts(tmp_path), scenes.film(laws.FRAMES)
    bpy.ops.ed.undo_push()
    edits.apply_all()
    bpy.ops.ed.undo_push()
    for step in (bpy.ops.ed.undo, bpy.ops.ed.redo):
        step()
        assert not scenes.moved(film, scenes.film(laws.FRAMES), 1e-3)
        assert not laws.changed_facts(expected, facts(tmp_path))


def test_long_thin_part_keeps_its_size_through_apply(tmp_path):
    hub = box("Hub", 3, (90, 40, 10), (0.3, 0.7, 0.2))
    scenes.join(hub, box("Blade", (60, 0.05, 2), (95, 40, 10), (1, 0.4, 2)), "MOTOR6D")
    ops.sync()
    select_all()
    edits.apply_all()
    sizes = {part.name: engine.size_of(part) for part in written(tmp_path, "Part")}
    assert np.array_equal(np.float32(sizes["Blade"]), np.float32([60, 2, 0.05]))


def test_affect_only_parents_moves_a_part_and_leaves_its_joints(tmp_path):
    ops.add_rig(kind="R6")
    expected = {key: own for key, own in facts(tmp_path).items() if key[1].startswith("end")}
    bpy.context.scene.tool_settings.use_transform_skip_children = True
    select(named("Torso"))
    shown = scenes.vertices()
    edits.nudge()
    assert scenes.moved(shown, scenes.vertices()) == {"Torso"}
    found = facts(tmp_path)
    assert not laws.changed_facts(expected, {key: found[key] for key in expected})


@pytest.mark.parametrize("state", ["keyed", "boned"])
def test_affect_only_origins_moves_nothing(state, tmp_path):
    edited_rigs.build(edited_rigs.RIGS["r6"], state)
    expected, film = facts(tmp_path), scenes.film(laws.FRAMES)
    bpy.context.scene.tool_settings.use_transform_data_origin = True
    select(named("Torso"))
    edits.nudge()
    edits.turn()
    assert not scenes.moved(film, scenes.film(laws.FRAMES))
    assert not laws.changed_facts(expected, facts(tmp_path))


def anchored_pair():
    wall, sign = box("Wall", (6, 1, 4)), box("Sign", 1, (0, -1, 1))
    scenes.join(wall, sign)
    wall.rootpart.anchored = sign.rootpart.anchored = True
    ops.sync()
    return wall, sign


@pytest.mark.parametrize("moved", ["Wall", "Sign"])
def test_waiting_weld_follows_either_part(moved, tmp_path):
    _, sign = anchored_pair()
    select(named(moved))
    edits.move()
    edits.turn()
    assert pull_of(tmp_path) < 1e-4
    shown = scenes.vertices()
    sign.rootpart.anchored = False
    assert pull_of(tmp_path) < 1e-4 and not scenes.moved(shown, scenes.vertices())


def test_posing_does_not_move_a_weld_that_closes_a_loop(tmp_path):
    ops.add_rig(kind="R6")
    scenes.join(named("Left Arm"), named("Right Arm"), "MOTOR6D")
    expected = facts(tmp_path)
    for pivot in scenes.helpers():
        pivot.rotation_euler = (0.4, 0, 0.3)
    ops.sync()
    assert not laws.changed_facts(expected, facts(tmp_path))


def test_joint_that_became_active_out_of_place_exports_as_shown(tmp_path):
    base, lid = box("Base", 3), box("Lid", 1, (0, 0, 2))
    scenes.join(base, lid)
    ops.sync()
    record = lid.rootpart.joints[0]
    record.enabled = False
    lid.location.z += 4
    record.enabled = True
    stored = record.c0[:], record.c1[:]
    assert pull_of(tmp_path) < 1e-4
    assert (record.c0[:], record.c1[:]) == stored


def test_changing_the_root_twice_keeps_the_scale_of_a_keyed_rig():
    edited_rigs.build(edited_rigs.RIGS["r6"], "keyed")
    select_all()
    edits.double()
    select()
    film = scenes.film()
    named("Head").rootpart.root_priority = 5
    named("Head").rootpart.root_priority = 0
    assert not scenes.moved(film, scenes.film())


def test_taking_a_scaled_parent_away_keeps_every_size():
    ops.add_rig(kind="R6")
    holder = scenes.add("Holder")
    scenes.parent(named("HumanoidRootPart"), holder)
    holder.scale = (2, 2, 2)
    select(named("HumanoidRootPart"))
    shown = scenes.vertices()
    bpy.ops.object.parent_clear(type="CLEAR_KEEP_TRANSFORM")
    assert not scenes.moved(shown, scenes.vertices())


def test_rig_that_is_made_wider_as_a_whole_still_turns_rigidly(tmp_path):
    edited_rigs.build(edited_rigs.RIGS["r6"], "keyed")
    select_all()
    shown = scenes.vertices()
    bpy.ops.transform.resize(value=(1.5, 1, 1))
    wider = {name: points * (1.5, 1, 1) for name, points in shown.items()}
    assert not scenes.moved(wider, scenes.vertices())
    path = laws.export(tmp_path)
    laws.check_clip(path, [], laws.check_model(path, []))


def hip_heights(folder):
    return sorted(round(own.props["HipHeight"], 4) for own in written(folder, "Humanoid"))


def test_hip_height_grows_once_and_can_then_be_set(tmp_path):
    ops.add_rig(kind="R15")
    (before,) = hip_heights(tmp_path)
    select_all()
    edits.double()
    assert hip_heights(tmp_path) == [2 * before]
    ops.sync()
    assert hip_heights(tmp_path) == [2 * before]
    edits.double()
    bpy.data.collections["R15"].rootpart.hip_height = 3
    assert hip_heights(tmp_path) == [3]


@pytest.mark.parametrize("run", ["convert_motion", "restore", "build_armature", "make_root"])
def test_scale_counts_once_whatever_stores_it(run, tmp_path):
    edited_rigs.build(edited_rigs.RIGS["r15"], "keyed")
    select_all()
    edits.double()
    expected = facts(tmp_path)
    select(named("HumanoidRootPart"))
    getattr(ops, run)()
    assert not laws.changed_facts(expected, facts(tmp_path))


def test_rig_as_after_scaling_gives_the_attachments_and_height_of_the_new_size(tmp_path):
    ops.add_rig(kind="R15")
    select_all()
    edits.double()
    expected = facts(tmp_path)
    ops.rig_as(kind="R15")
    assert not laws.changed_facts(expected, facts(tmp_path))


def test_scaled_copy_of_a_character_has_a_hip_height_of_its_own(tmp_path):
    ops.add_rig(kind="R15")
    (before,) = hip_heights(tmp_path)
    select_all()
    EDITS["duplicate"].do()
    edits.double()
    for _ in range(2):
        assert hip_heights(tmp_path) == [before, 2 * before]
        ops.sync()


def test_stretching_one_part_leaves_the_ends_of_its_hinges_together(samples, tmp_path):
    ops.import_file(filepath=str(samples / "car.rbxm"))
    expected = {key: own for key, own in facts(tmp_path).items() if "Attachment" in key[1]}
    select(named("Chassis"))
    bpy.ops.transform.resize(value=(1, 1.4, 1))
    found = facts(tmp_path)
    assert expected and not laws.changed_facts(expected, {key: found[key] for key in expected})


@pytest.mark.parametrize("scale", [(2, 2, 2), (1, 1, 2), (-1, 1, 1)])
def test_scaled_collection_instance_exports_as_shown(scale, tmp_path):
    ops.add_rig(kind="R6")
    select_all()
    edits.instance_collection()
    bpy.context.object.scale = scale
    assert len(laws.check_model(laws.export(tmp_path), []).film[0]) == 14


def test_sync_hangs_nothing_from_a_part_that_would_show_copies_of_it():
    floor, lamp = box("Floor", (8, 8, 1)), box("Lamp", 1, (0, 0, 2))
    floor.instance_type = "VERTS"
    scenes.join(floor, lamp)
    ops.sync()
    assert lamp.parent is None and len(lamp.rootpart.joints) == 1


def armature():
    (found,) = edited_rigs.armatures()
    return found


def test_moving_a_bone_moves_its_pivot_and_no_part(tmp_path):
    edited_rigs.build(edited_rigs.RIGS["r6"], "boned")
    shown, label = scenes.vertices(), "Motor6D from Torso to Head"
    before = facts(tmp_path)
    select(armature())
    bpy.ops.object.mode_set(mode="EDIT")
    bone = armature().data.edit_bones["Head"]
    bone.head.z += 0.5
    bone.tail.z += 0.5
    bpy.ops.object.mode_set(mode="OBJECT")
    assert not scenes.moved(shown, scenes.vertices())
    found = facts(tmp_path)
    assert [fault.split(" is ")[0] for fault in laws.changed_facts(before, found)] == [
        f"end {end} of the {label}" for end in (0, 1)
    ]
    key = ("frame", f"end 0 of the {label}", 1)
    assert np.allclose(found[key][:3, 3] - before[key][:3, 3], (0, 0.5, 0), atol=1e-4)
    bpy.context.scene.frame_set(12)
    head = armature().matrix_world @ armature().pose.bones["Head"].head
    assert np.allclose(named("~Neck").matrix_world.translation, head, atol=1e-4)


@pytest.mark.parametrize("part", ["Torso", "Head"])
def test_bones_keep_to_their_joints_when_a_part_is_moved(part):
    edited_rigs.build(edited_rigs.RIGS["r6"], "boned")
    select(named(part))
    edits.nudge()
    ops.sync()
    for frame in (1, 12):
        bpy.context.scene.frame_set(frame)
        head = armature().matrix_world @ armature().pose.bones["Head"].head
        assert np.allclose(named("~Neck").matrix_world.translation, head, atol=1e-4)


@pytest.mark.parametrize("edit", ["quarter_turn", "double"])
def test_armature_whose_one_bone_is_at_its_origin_moves_the_rig_and_can_be_applied(edit):
    scenes.join(box("Base", (4, 2, 1)), box("Mast", (1, 1, 2)), "MOTOR6D")
    ops.build_armature()
    shown = scenes.vertices()
    select(armature())
    EDITS[edit].do()
    assert scenes.moved(shown, shown := scenes.vertices()) == {"Base", "Mast"}
    edits.apply_all()
    assert not scenes.moved(shown, scenes.vertices())


def test_set_origin_on_the_armature_of_a_scaled_rig_moves_nothing():
    scaled_and_far("boned")
    ops.sync()
    film = scenes.film(laws.FRAMES)
    select(armature())
    EDITS["origin_to_cursor"].do()
    assert not scenes.moved(film, scenes.film(laws.FRAMES), 1e-3)


def test_rig_in_an_excluded_collection_exports_after_a_part_was_moved(tmp_path):
    edited_rigs.build(edited_rigs.RIGS["r6"], "boned")
    select(named("Torso"))
    edits.nudge()
    bpy.context.view_layer.layer_collection.children["R6"].exclude = True
    assert len(written(tmp_path, "Motor6D")) == 6


def test_sync_in_a_scene_with_one_welded_part_leaves_its_weld(tmp_path):
    scenes.join(box("Base", 3, in_mesh=True), box("Lid", 1, (0, 0, 2)))
    ops.sync()
    expected = facts(tmp_path)
    select(named("Lid"))
    edits.sync_in_second_scene()
    assert not laws.changed_facts(expected, facts(tmp_path))
    assert named("Lid").rootpart.link == named("Base")


def in_pose_mode():
    select(armature())
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.select_all(action="SELECT")


@pytest.mark.parametrize("rig", ["r6", "r15"])
def test_pasting_a_flipped_pose_changes_no_joint(rig, tmp_path):
    edited_rigs.build(edited_rigs.RIGS[rig], "boned")
    expected, film = facts(tmp_path), scenes.film(laws.FRAMES)
    in_pose_mode()
    bpy.ops.pose.copy()
    bpy.ops.pose.paste(flipped=True)
    bpy.ops.object.mode_set(mode="OBJECT")
    ops.sync()
    assert not laws.changed_facts(expected, facts(tmp_path))
    assert not scenes.moved(film, scenes.film(laws.FRAMES))
    path = laws.export(tmp_path)
    laws.check_clip(path, [], laws.check_model(path, []))


def test_duplicate_of_a_built_bone_is_the_users_own():
    edited_rigs.build(edited_rigs.RIGS["r6"], "boned")
    select(armature())
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.armature.select_all(action="SELECT")
    bpy.ops.armature.duplicate()
    bpy.ops.object.mode_set(mode="OBJECT")
    named("Head").rootpart.root_priority = 1
    assert len(armature().data.bones) == 12
    assert not any(bone.hide for bone in armature().data.bones)


def test_apply_pose_as_rest_pose_keeps_the_parts_as_posed(tmp_path):
    ops.add_rig(kind="R15")
    select(named("Head"))
    ops.build_armature()
    in_pose_mode()
    for name in ("UpperTorso", "RightUpperArm"):
        armature().pose.bones[name].rotation_quaternion = (0.9, 0.3, 0.3, 0.1)
    shown = scenes.vertices()
    bpy.ops.pose.armature_apply()
    assert not scenes.moved(shown, scenes.vertices())
    laws.check_model(laws.export(tmp_path), [])


def test_moving_a_bone_and_going_straight_to_pose_mode_moves_no_part():
    edited_rigs.build(edited_rigs.RIGS["r6"], "boned")
    in_pose_mode()
    shown = scenes.vertices()
    bpy.ops.object.mode_set(mode="EDIT")
    armature().data.edit_bones["Head"].head.z -= 0.3
    bpy.ops.object.mode_set(mode="POSE")
    assert not scenes.moved(shown, scenes.vertices())


@pytest.mark.parametrize("target", ["armature", "all"])
@pytest.mark.parametrize("is_applied", [False, True])
def test_rig_with_an_armature_can_be_made_taller(target, is_applied, tmp_path):
    edited_rigs.build(edited_rigs.RIGS["r15"], "boned")
    edited_rigs.aim(edited_rigs.RIGS["r15"], target)
    height = np.ptp(np.concatenate(list(scenes.vertices().values()))[:, 2])
    bpy.ops.transform.resize(value=(1, 1, 1.2))
    if is_applied:
        edits.apply_all()
    assert np.isclose(np.ptp(np.concatenate(list(scenes.vertices().values()))[:, 2]), 1.2 * height)
    path = laws.export(tmp_path)
    laws.check_clip(path, [], laws.check_model(path, []))


@pytest.mark.parametrize("state", ["keyed", "boned"])
def test_library_override_keeps_its_joints_when_it_is_opened_again(state, tmp_path):
    edited_rigs.build(edited_rigs.RIGS["r15"], state)
    expected = facts(tmp_path)
    bpy.ops.wm.save_as_mainfile(filepath=(library := str(tmp_path / "library.blend")))
    scenes.empty().frame_end = laws.FRAMES[-1]
    bpy.ops.wm.link(directory=f"{library}/Collection/", filename="R15", instance_collections=True)
    bpy.ops.object.make_override_library()
    scenes.reopen(tmp_path)
    path = laws.export(tmp_path)
    state = laws.check_model(path, [])
    assert not laws.changed_facts(expected, state.facts)
    laws.check_clip(path, [], state)


def test_size_can_be_typed_after_apply_rotation(tmp_path):
    plank = box("Plank", (4, 2, 1), turn=(0, 0, np.pi / 2))
    scenes.join(plank, box("Nail", 0.2, (0, 0, 0.6)))
    ops.sync()
    select(plank)
    EDITS["apply_transforms"].do()
    plank.rootpart_fields.size = (6, 1, 2)
    assert np.allclose(np.ptp(scenes.vertices()["Plank"], axis=0), (2, 6, 1), atol=1e-4)
    laws.check_model(laws.export(tmp_path), [])


@pytest.mark.parametrize("run", ["sync", "restore", "export_file", "export_animation", "make_root"])
@pytest.mark.parametrize("holder", ["Head", "~Neck", "collection"])
def test_data_of_a_newer_format_is_refused(run, holder, tmp_path):
    edited_rigs.build(edited_rigs.RIGS["r6"], "keyed")
    select(named("Head"))
    block = bpy.data.collections["R6"] if holder == "collection" else named(holder)
    block.rootpart.version = 99
    before = scenes.state()
    options = {"filepath": str(tmp_path / "out.rbxm")} if "export" in run else {}
    with pytest.raises(RuntimeError, match="newer RootPart"):
        getattr(ops, run)(**options)
    assert scenes.state() == before and not list(tmp_path.iterdir())


@pytest.mark.parametrize("edit", ["apply_transforms", "origin_to_cursor", "double_and_apply"])
def test_format_1_keeps_the_laws_once_it_is_open(edit, tmp_path):
    corpus.second_reader()
    bpy.ops.wm.open_mainfile(filepath=shutil.copy(FORMAT_1, tmp_path))
    assert {obj.rootpart.version for obj in scenes.meshes()} == {2}
    named("Torch").name = "Handle"  # The oracle pairs by name.
    expected = laws.check_model(laws.export(tmp_path), [])
    select_all()
    bpy.ops.object.select_all(action="SELECT")
    EDITS[edit].do()
    matrix = laws.motion_between(expected.film[0], laws.film()[0])
    laws.check_model(laws.export(tmp_path), [], expected.moved(matrix))
