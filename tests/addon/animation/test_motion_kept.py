"""An operator that bakes or moves keys keeps the motion, or changes nothing."""

import bpy
import numpy as np
import playing
import pytest
import scenes
from playing import exported, gap, swing
from scenes import box, key, named, select

from rootpart.addon.data import fcurves
from rootpart.addon.objects import timing
from rootpart.core.rigging.block_rigs import stock_rig

ops = bpy.ops.rootpart
pytestmark = pytest.mark.usefixtures("scene")
FAR = (-20, 1, 100, 250, 300, 400)


def far_keys(owner):
    key(owner, "rotation_euler", {-20: (0.5, 0, 0), 200: (0, 1, 0), 400: (1, 0, 1)})


def keyed_part():
    playing.crane()
    far_keys(named("Hook"))
    return lambda: ops.convert_motion(part="Hook")


def keyed_skeleton():
    select(skeleton := playing.skeleton_with_pieces(scenes.on_bone))
    far_keys(skeleton.pose.bones["Arm"])
    return ops.convert_armature


def constrained_bone():
    playing.crane()
    constraint = playing.built().pose.bones[0].constraints.new("COPY_ROTATION")
    constraint.target = scenes.add("Target")
    far_keys(constraint.target)
    return ops.remove_armature


@pytest.mark.parametrize("make", [keyed_part, keyed_skeleton, constrained_bone])
def test_keys_outside_the_scenes_frames_are_baked_too(make):
    run = make()
    before = scenes.film(FAR)
    run()
    assert not scenes.moved(before, scenes.film(FAR), 1e-3)


def test_baking_keeps_steps_and_the_length_of_the_clip(tmp_path):
    playing.crane()
    swing(named("Hook"))
    playing.interpolate(named("Hook"), "CONSTANT")
    ops.convert_motion(part="Hook")
    assert np.array(exported(tmp_path).times) * 24 == pytest.approx([0, 3, 8], abs=1e-4)


def bake_the_scene_only(monkeypatch):
    real = timing.Timeline.keys
    monkeypatch.setattr(timing.Timeline, "keys", lambda *own: [row[:270] for row in real(*own)])


def forget_modifiers(monkeypatch):
    monkeypatch.setattr(fcurves, "_negate_modifier", lambda _: None)


def generator(make_owner, run):
    def make():
        playing.crane()
        swing(owner := make_owner())
        for curve in playing.curves_of(owner):
            curve.modifiers.new("FNGENERATOR").use_additive = True
        bpy.context.scene.frame_end = 12
        bpy.context.scene.frame_set(2)
        select(named("Hook"))
        return run

    return make


@pytest.mark.parametrize(
    ("make", "spoil"),
    [
        (keyed_part, bake_the_scene_only),
        (keyed_skeleton, bake_the_scene_only),
        (constrained_bone, bake_the_scene_only),
        (generator(lambda: named("Jib").parent, ops.build_armature), forget_modifiers),
        (generator(lambda: named("Jib").parent, ops.make_root), forget_modifiers),
        (generator(lambda: playing.built().pose.bones[1], ops.make_root), forget_modifiers),
        (generator(lambda: playing.built().pose.bones[1], ops.remove_armature), forget_modifiers),
    ],
)
def test_operator_that_would_change_the_motion_changes_nothing(make, spoil, monkeypatch):
    run = make()
    film, keys, names = scenes.film(FAR), playing.every_curve(), bpy.data.objects.keys()
    spoil(monkeypatch)
    with pytest.raises(RuntimeError, match=r"Nothing was changed, because \w+ would move"):
        run()
    assert (playing.every_curve(), bpy.data.objects.keys()) == (keys, names)
    assert not scenes.moved(film, scenes.film(FAR))


@pytest.mark.parametrize("mode", ["BEZIER", "ELASTIC"])
def test_changing_the_root_back_restores_every_curve(mode):
    playing.crane()
    swing(pivot := named("Jib").parent)
    playing.interpolate(pivot, mode)
    playing.curves_of(pivot)[-1].mute = True
    pivot.location.z = 0
    playing.curves_of(pivot)[0].modifiers.new("NOISE")
    keys = playing.every_curve()
    for priority in (1, 0):
        named("Hook").rootpart.root_priority = priority
        assert scenes.hierarchy() == scenes.tree()
    assert playing.every_curve() == keys


def test_markers_and_settings_go_with_the_keys(tmp_path):
    playing.crane()
    swing(pivot := named("Arm").parent)
    action = pivot.animation_data.action
    action.pose_markers.new("Hit").frame, action.rootpart.loop = 4, False
    action.frame_range = (2, 6)
    for operator in (ops.build_armature, ops.remove_armature):
        operator()
        clip = exported(tmp_path)
        assert (clip.markers[0][1], clip.instance.props["Loop"]) == ("Hit", False)
        assert clip.times[-1] == pytest.approx(4 / 24)


@pytest.mark.parametrize(("frame", "limb"), [(1, "Right Arm"), (4, "Right Arm"), (4, "Torso")])
def test_motor_that_is_made_again_gets_its_keys_back(frame, limb, scene):
    ops.add_rig(kind="R6")
    armature = playing.built()
    for bone in armature.pose.bones:
        swing(bone)
    scene.frame_set(frame)
    before, holder = scenes.film(), scenes.part_above(named(limb))
    select(holder, named(limb))
    ops.remove_joint()
    scenes.join(holder, named(limb), "MOTOR6D")
    assert not scenes.moved(before, scenes.film(), 1e-3)
    assert [bone.hide for bone in armature.data.bones] == [False] * 6


def test_refused_join_leaves_the_action_as_it_was():
    playing.crane()
    for bone in playing.built().pose.bones:
        bone.rotation_mode, bone.location = "XYZ", (0.1, 0.2, 0)
        key(bone, "rotation_euler", {1: (0, 0, 0), 9: (1, 0.3, 0)})
    ship = box("Ship", 20, (0, 0, 20))
    scenes.join(ship, box("Radar", 1, (0, 0, 31)), "MOTOR6D")
    ops.sync()
    named("Radar").parent.constraints.new("LIMIT_ROTATION")
    state, keys = scenes.state(), playing.every_curve()
    with pytest.raises(RuntimeError, match="use Convert Motion first"):
        scenes.join(ship, named("Hook"))
    assert playing.every_curve() == keys and scenes.state() == state


def test_converting_a_keyed_tool_keeps_the_armatures_own_keys(tmp_path):
    ops.add_rig(kind="R6")
    armature = playing.built()
    swing(armature.pose.bones["Right Arm"])
    scenes.join(named("Right Arm"), gun := box("Gun", at=(-1.5, -1, 2)))
    key(gun, "rotation_euler", {1: (0, 0, 0), 9: (1, 0, 0)})
    before, keys = scenes.film(), scenes.keys(armature)
    ops.convert_motion(part="Gun")
    assert not scenes.moved(before, scenes.film(), 1e-3)
    assert keys.items() < scenes.keys(armature).items() and len(armature.pose.bones) == 7


def body(ride):
    """An R15's boxes on a skeleton of the user's own, which has a jaw under the head."""
    rig, bones = stock_rig("R15"), {"Root": ((0, 0, 0), (0, 1, 0), None)}
    for joint in rig.joints:
        above, part = rig.parts[joint.part0], rig.parts[joint.part1]
        x, y, z = (above.cframe @ joint.c0).position
        parent = above.name if above.name in bones else "Root"
        bones[part.name] = ((-x, z, y), (-x, z + 0.1, y - 0.3), parent)
    skeleton = scenes.armature(bones | {"Jaw": ((0, 0, 5), (0, -1, 5), "Head")})
    for part in rig.parts[1:]:
        (x, y, z), (u, v, w) = part.cframe.position, part.size
        ride(box(f"{part.name}_Geo", (u, w, v), (-x, z, y), in_mesh=True), skeleton, part.name)
    return skeleton


def weighted(piece, skeleton, name):
    scenes.skin(piece, skeleton, {name: range(8)})


def with_a_face(piece, skeleton, name):
    weights = {name: range(6), "Jaw": (6, 7)} if name == "Head" else {name: range(8)}
    scenes.skin(piece, skeleton, weights)


def with_a_face_alone(piece, skeleton, name):
    (with_a_face if name == "Head" else scenes.on_bone)(piece, skeleton, name)


@pytest.mark.parametrize("ride", [scenes.on_bone, weighted, with_a_face, with_a_face_alone])
def test_rig_as_keeps_the_animation_of_a_skeleton(ride, scene, tmp_path):
    skeleton, rest = body(ride), scenes.vertices()
    for name in ("Root", "UpperTorso", "LeftLowerArm", "Head"):
        swing(skeleton.pose.bones[name])
    scene.frame_end = 5
    scene.frame_set(3)
    before = scenes.film()
    select(skeleton)
    ops.rig_as(kind="R15")
    assert not scenes.moved(before, scenes.film(), 1e-3)
    assert scenes.hierarchy() == scenes.tree()
    model = playing.Model(tmp_path)
    model.rest |= rest
    assert gap(model, exported(tmp_path)) < 1e-3


def test_rig_as_again_keeps_the_built_armature_and_its_keys():
    ops.add_rig(kind="R6")
    armature = playing.built()
    swing(armature.pose.bones["Right Arm"])
    before, keys = scenes.film(), scenes.keys(armature)
    select()
    ops.rig_as(kind="R6")
    assert not scenes.moved(before, scenes.film(), 1e-3)
    assert scenes.keys(armature) == keys and len(armature.pose.bones) == 6


def test_rig_as_keeps_an_avatars_cages_and_face_poses(scene):
    skeleton, head = body(with_a_face), named("Head_Geo")
    for name, side in (("Head", "Outer"), ("Head", "Inner"), ("LeftFoot", "Outer")):
        weighted(box(f"{name}_{side}Cage", 1.3, named(f"{name}_Geo").location), skeleton, name)
    properties = {"RootFaceJoint": "Jaw", "Frame0": "Neutral", "Frame1": "JawDrop"}
    head.id_properties_ensure().update(properties)
    key(skeleton.pose.bones["Jaw"], "rotation_euler", {0: (0, 0, 0), 1: (0.5, 0, 0)})
    before, keys = scenes.film((0, 1)), playing.every_curve()
    select(skeleton)
    ops.rig_as(kind="R15")
    assert not scenes.moved(before, scenes.film((0, 1))) and playing.every_curve() == keys
    assert {name: head[name] for name in properties} == properties
    assert set(head.users_collection[0].objects.keys()) >= {name for name, _ in before}
    skinned = (obj for obj in scenes.meshes() if obj.name != "HumanoidRootPart")
    assert all(obj.modifiers[0].show_viewport for obj in skinned)


@pytest.mark.parametrize("run", [lambda: ops.rig_as(kind="R15"), ops.convert_armature])
def test_every_action_of_a_skeleton_outlasts_its_conversion(run, scene, tmp_path):
    skeleton, rest, films = body(scenes.on_bone), scenes.vertices(), {}
    scene.frame_end = 9
    for name, bone in (("Nod", "Head"), ("Wave", "LeftUpperArm")):
        swing(skeleton.pose.bones[bone])
        films[name], action = scenes.film(), playing.shelve(skeleton, name)
    playing.play(skeleton, action)
    select(skeleton)
    run()
    assert not scenes.moved(films["Wave"], scenes.film(), 1e-3)
    model = playing.Model(tmp_path)
    model.rest |= rest
    select(named("Head_Geo"))
    for name, film in films.items():
        played = model.vertices(exported(tmp_path, name, all_actions=True), 5 / 24)
        assert not scenes.moved({part: film[part, 6] for part in rest}, played, 1e-3)


def swap_the_neck():
    select(*named("Torso", "Head"))
    ops.swap_ends()


def make_the_neck_again():
    bpy.context.scene.frame_set(4)
    select(*named("Torso", "Head"))
    ops.remove_joint()
    scenes.join(*named("Torso", "Head"), "MOTOR6D")


@pytest.mark.parametrize("size", [(2, 2, 2), (-1, 1, 1)])
@pytest.mark.parametrize("is_built", [False, True])
def test_rig_that_was_scaled_or_mirrored_keeps_its_motion(size, is_built, scene, tmp_path):
    ops.add_rig(kind="R6")
    scene.frame_end = 11
    for pivot in named("~Neck", "~RootJoint"):
        swing(pivot)
    if is_built:
        playing.built()
    select(*scene.objects)
    bpy.ops.transform.resize(value=size)
    before = scenes.film()
    steps = (ops.build_armature, make_the_neck_again, ops.convert_motion, ops.remove_armature)
    for step in (swap_the_neck, swap_the_neck, *steps, ops.convert_motion, ops.build_armature):
        select(named("Head"))
        step()
        assert not scenes.moved(before, scenes.film(), 1e-3)
    armature = bpy.context.view_layer.objects.active
    head = armature.matrix_world @ armature.pose.bones["Head"].head
    assert head[:] == pytest.approx(named("Head").parent.matrix_world.translation[:], abs=1e-3)
