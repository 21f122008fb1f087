"""A clip and its model agree on joints and on scale, and export names what neither can hold."""

import blender_edits
import bpy
import corpus
import edited_rigs
import laws
import numpy as np
import playing
import pytest
import scenes
from custom_meshes import worm
from playing import exported, gap, swing
from scenes import box, key, named, select
from studio import Studio

from rootpart.addon.animation import export_clips

pytestmark = pytest.mark.usefixtures("scene")
ops = bpy.ops.rootpart
ARM = "Right Arm"


@pytest.fixture
def armature(scene):
    ops.add_rig(kind="R6")
    return playing.built()


def by_parent(obj, armature, bone):
    select(obj, armature)
    bpy.context.view_layer.objects.active = armature
    armature.data.bones.active = armature.data.bones[bone]
    bpy.ops.object.parent_set(type="BONE")


def by_constraint(obj, armature, bone, kind="CHILD_OF"):
    constraint = obj.constraints.new(kind)
    constraint.target, constraint.subtarget = armature, bone
    scenes.update()
    return constraint


def by_copying(obj, armature, bone):
    by_constraint(obj, armature, bone, "COPY_TRANSFORMS")


def by_weights(obj, armature, bone):
    scenes.skin(obj, armature, {bone: range(8)})


def by_empty(obj, armature, bone):
    by_parent(grip := scenes.add("Grip"), armature, bone)
    scenes.parent(obj, grip)


def sword():
    return box("Sword", (0.2, 3, 0.2), (-1.5, -1, 2), in_mesh=True)


def joints_of_sword(folder):
    ops.export_file(filepath=str(folder / "model.rbxm"))
    joints = (
        own for own in corpus.second_reader().read(folder / "model.rbxm") if own.props.get("Part1")
    )
    return [(j.cls, j.props["Part0"].name) for j in joints if j.props["Part1"].name == "Sword"]


@pytest.mark.parametrize("ride", [by_parent, by_constraint, by_copying, by_weights, by_empty])
def test_part_on_a_built_bone_is_welded_to_the_part_that_the_bone_moves(ride, armature, tmp_path):
    ride(sword(), armature, ARM)
    model = playing.Model(tmp_path)
    swing(armature.pose.bones[ARM])
    swing(armature.pose.bones["Torso"])
    bpy.context.scene.frame_set(4)
    before = scenes.film()
    for step in (scenes.update, ops.sync, ops.sync):
        select(armature)
        step()
        assert joints_of_sword(tmp_path) == [("Weld", ARM)]
        assert not scenes.moved(before, scenes.film())
        assert gap(model, exported(tmp_path)) < 1e-3
    assert (scenes.part_above(named("Sword")) == named(ARM)) == (ride in (by_parent, by_constraint))
    assert ops.import_animation(filepath=str(tmp_path / "clip.rbxm")) == {"FINISHED"}
    assert not scenes.moved(before, scenes.film(), 1e-3)


@pytest.mark.parametrize("ride", [by_parent, by_constraint])
def test_restore_gives_a_part_back_to_its_built_bone(ride, armature):
    ride(sword(), armature, ARM)
    swing(armature.pose.bones[ARM])
    before = scenes.film()
    ops.sync()
    select(named("Sword"))
    ops.restore()
    assert "Sword" not in {name for name, _ in scenes.moved(before, scenes.film())}
    assert named("Sword").parent == (armature if ride is by_parent else None)


def test_part_on_a_bone_added_to_a_built_armature_has_a_motor_from_the_limb(armature, tmp_path):
    select(armature)
    bpy.ops.object.mode_set(mode="EDIT")
    bone = armature.data.edit_bones.new("Grip")
    bone.tail, bone.parent = (0, 1, 0), armature.data.edit_bones[ARM]
    bpy.ops.object.mode_set(mode="OBJECT")
    by_parent(sword(), armature, "Grip")
    assert joints_of_sword(tmp_path) == [("Motor6D", ARM)]
    model = playing.Model(tmp_path)
    swing(armature.pose.bones[ARM])
    swing(armature.pose.bones["Grip"])
    select(armature)
    assert gap(model, exported(tmp_path)) < 1e-3
    with pytest.raises(RuntimeError, match=r"Sword.*Convert Motion|an armature moves Sword"):
        ops.import_animation(filepath=str(tmp_path / "clip.rbxm"))


@pytest.mark.parametrize("ride", [by_parent, by_constraint, by_weights])
def test_part_on_a_built_bone_that_outweighs_the_root_moves_no_joint(ride):
    playing.crane()
    armature = playing.built()
    swing(bone := armature.pose.bones[1])
    ride(load := box("Load", 9, (3, 3, 3), in_mesh=True), armature, bone.name)
    before = scenes.relative(*named("Jib", "Arm"))
    ops.sync()
    assert np.allclose(scenes.relative(*named("Jib", "Arm")), before, atol=1e-3)
    assert (scenes.part_above(named("Jib")) == load) == (ride is not by_weights)


def double_size():
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.transform.resize(value=(2, 2, 2))


def double_studs_per_unit():
    bpy.context.scene.rootpart.studs_per_unit *= 2


def slide_in_clip(folder):
    exported(folder)
    poses = (own for own in corpus.second_reader().read(folder / "clip.rbxm") if own.cls == "Pose")
    return max(np.linalg.norm(own.props["CFrame"][:3]) for own in poses)


def scale_in_file(folder):
    ops.export_file(filepath=str(folder / "model.rbxm"))
    found = corpus.second_reader().read(folder / "model.rbxm")
    return next(own.props.get("ScaleFactor", 1) for own in found if own.cls == "Model")


@pytest.mark.parametrize("grow", [double_size, double_studs_per_unit])
def test_clip_slides_as_far_on_the_scripts_model_as_on_the_files(grow, armature, tmp_path):
    key(armature.pose.bones["Torso"], "location", {1: (0, 0, 0), 10: (0, 1, 0)})
    grow()
    select(armature)
    slide = slide_in_clip(tmp_path)
    assert slide * scale_in_file(tmp_path) == pytest.approx(2, abs=1e-3)
    ops.export_file(filepath=str(tmp_path / "rig.glb"))
    studio = Studio()
    studio.import_meshes(tmp_path / "rig.glb")
    for _ in range(2):
        studio.run((tmp_path / "rig.rig.luau").read_text())
        built = 'workspace:FindFirstChild("R6")'
        assert slide * float(studio.text(f"tostring({built}:GetScale())")) == pytest.approx(
            2, abs=1e-3
        )
        width = studio.text(f'tostring({built}:FindFirstChild("Torso").Size.X)')
        assert float(width) == pytest.approx(4, abs=1e-3)


def skinned():
    worm()
    return next(obj for obj in bpy.context.scene.objects if obj.pose)


def test_bones_of_a_skinned_mesh_slide_by_its_models_scale(tmp_path):
    skeleton = skinned()
    model = bpy.data.collections.new("Worm")
    model.rootpart.class_name = "Model"
    bpy.context.scene.collection.children.link(model)
    for obj in scenes.meshes():
        obj.users_collection[0].objects.unlink(obj)
        model.objects.link(obj)
        obj.rootpart.first_size = scenes.reading().model.parts[0].size
    key(skeleton.pose.bones[0], "location", {1: (0, 0, 0), 10: (0, 1, 0)})
    double_size()
    select(skeleton)
    assert scale_in_file(tmp_path) == pytest.approx(2)
    assert slide_in_clip(tmp_path) == pytest.approx(1, abs=1e-3)


def hook(armature):
    modifier = named("Head").modifiers.new("Pull", "HOOK")
    modifier.object = scenes.add("Handle")
    modifier.vertex_indices_set([0, 1])
    key(modifier.object, "location", {1: (0, 0, 0), 10: (0, 0, 2)})


def mirror(armature, about=ARM):
    named("Head").modifiers.new("Twin", "MIRROR").mirror_object = named(about)


def wave(armature):
    named("Head").modifiers.new("Ripple", "WAVE")


def throw(armature):
    key(by_constraint(box("Ball"), armature, ARM), "influence", {5: 1, 8: 0})


def trail(armature):
    box("Ball").constraints.new("COPY_LOCATION").target = named(ARM)


def notes(armature, folder):
    swing(armature.pose.bones[ARM])
    return " ".join(export_clips.export(bpy.context.scene, armature, str(folder / "clip.rbxm")))


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (hook, "the modifier Pull of Head"),
        (mirror, "the modifier Twin of Head"),
        (wave, "the modifier Ripple of Head"),
        (throw, "the motion of Ball"),
        (trail, "the motion of Ball"),
    ],
)
def test_motion_that_no_clip_can_hold_is_named(edit, words, armature, tmp_path):
    edit(armature)
    assert words in notes(armature, tmp_path)


def test_what_moves_as_the_clip_says_is_not_named(armature, tmp_path):
    mirror(armature, about="Torso")
    swing(armature.pose.bones["Torso"])
    by_constraint(sword(), armature, ARM)
    assert not notes(armature, tmp_path)


def test_turning_under_an_uneven_scale_is_refused_with_a_way_out(tmp_path):
    skeleton, base = skinned(), box("Base", (1, 1, 1), in_mesh=True)
    scenes.parent(skeleton, base)
    swing(skeleton.pose.bones[-1])
    base.scale.z = 2
    select(skeleton)
    with pytest.raises(RuntimeError, match=r"uneven scale of Base.*Apply > Scale"):
        exported(tmp_path)
    select(base, *base.children_recursive)
    bpy.ops.object.transform_apply(location=False, rotation=False)
    select(skeleton)
    assert len(exported(tmp_path).times) > 1


def test_clip_of_a_mirrored_skinned_mesh_plays_as_shown(tmp_path):
    edited_rigs.build(edited_rigs.RIGS["skinned"], "keyed")
    edited_rigs.aim(edited_rigs.RIGS["skinned"], "all")
    blender_edits.EDITS["flip"].do()
    path = laws.export(tmp_path)
    laws.check_clip(path, [], laws.check_model(path, []))


@pytest.mark.parametrize("growth", [1, 2])
def test_clip_suits_a_scaled_model_whose_parts_have_left_its_collection(growth, tmp_path):
    assets = edited_rigs.build(edited_rigs.RIGS["gun"], "keyed")
    edited_rigs.aim(edited_rigs.RIGS["gun"], "all")
    blender_edits.to_new_collection()
    bpy.ops.transform.resize(value=[growth] * 3)
    path = laws.export(tmp_path)
    laws.check_clip(path, assets, laws.check_model(path, assets))
