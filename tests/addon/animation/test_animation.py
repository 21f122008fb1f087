"""Blender plays a clip as the core does, and exports what the viewport shows."""

import bpy
import corpus
import numpy as np
import pytest
import scenes
from documents import Instance, assert_as_roblox_declares
from scenes import box, key, named, select

from rootpart.addon.armature import rig_controls
from rootpart.addon.data import importers
from rootpart.cli.commands import main
from rootpart.core import CFrame
from rootpart.core.animation import playback
from rootpart.core.animation.channels import bind, channels_of, scale_of
from rootpart.core.animation.clip import EasingDirection, EasingStyle
from rootpart.core.assemblies import pose
from rootpart.core.convert import keyframes
from rootpart.core.dom import roblox_files
from rootpart.core.dom.draft import Draft

ops = bpy.ops.rootpart


@pytest.fixture
def export(scene, tmp_path):
    def write(**options):
        ops.export_animation(filepath=str(tmp_path / "clip.rbxm"), **options)
        clips = keyframes.read_clips(roblox_files.read_document(tmp_path / "clip.rbxm"))
        return clips if options.get("all_actions") else clips[0]

    return write


def worst_gap(clip, part, *, keys=True, frames=True, start=1):
    """How far Blender puts any part of a rig from where the pose equation does."""
    scene, rest = bpy.context.scene, scenes.reading(at_rest=True)
    forest, index, rate = rest.forest, rest.part_index.part_of[part], scene.render.fps
    channels, members = channels_of(forest, index), forest.members[forest.root[index]]
    times = [
        *(clip.times if keys else ()),
        *(np.arange(int(clip.times[-1] * rate) + 1) / rate if frames else ()),
    ]
    # A key that all but falls on a frame is put on it, which matters where the clip jumps.
    times = [
        min(clip.times, key=lambda key: abs(key - t))
        if min(abs(key - t) for key in clip.times) < 1e-6
        else t
        for t in times
    ]
    played, scale, worst = playback.play(clip, times), scale_of(forest, index), 0
    motors = {
        channels[at].joint: played[track]
        for at, track in bind(clip, channels).items()
        if channels[at].joint is not None
    }
    for row, time in enumerate(times):
        frame = round(start + time * rate, 5)
        scene.frame_set(int(frame), subframe=frame % 1)
        wanted = pose.posed(
            forest,
            {
                joint: CFrame(*rows[row, :3] * scale, *rows[row, 3:])
                for joint, rows in motors.items()
            },
        )
        shown = rest.part_index.units.cframes(
            np.array([rest.objects[at].matrix_world for at in members])
        )
        worst = max(worst, abs(np.subtract(shown, [wanted[at] for at in members])).max())
    return worst


def same_poses(a, b, tolerance=1e-4):
    times = np.union1d(a.times, b.times)
    first, second = (
        {
            track.path: rows
            for track, rows in zip(own.tracks, playback.play(own, times), strict=True)
        }
        for own in (a, b)
    )
    return first.keys() == second.keys() and all(
        np.allclose(first[path], second[path], atol=tolerance) for path in first
    )


def waving(kind="R15"):
    """A rig with an armature, and Bezier keys that turn and slide."""
    ops.add_rig(kind=kind)
    ops.build_armature()
    armature = bpy.context.view_layer.objects.active
    for number, bone in enumerate(armature.pose.bones):
        key(
            bone,
            "rotation_quaternion",
            {1: (1, 0, 0, 0), 6: (1, 0.3, 0.02 * number, -0.1), 11: (1, 0, 0.2, 0)},
        )
    key(armature.pose.bones[0], "location", {1: (0, 0, 0), 8: (0.2, 0.5, -0.1)})
    assert {bone.rotation_mode for bone in armature.pose.bones} == {"QUATERNION"}
    return armature


@corpus.each(
    "anim_*",
    "place_mech*",
    "place_tower*",
    "gun_*",
)
def test_real_clips_play_as_in_the_core_also_after_export_and_import(path, export, tmp_path):
    clips = keyframes.read_clips(roblox_files.read_document(path))
    ops.import_file(filepath=str(path))
    found = scenes.reading()
    offers = {found.objects[root]: channels_of(found.forest, root) for root in found.forest.members}
    played = 0
    for clip in clips:
        part = max(offers, key=lambda part: len(bind(clip, offers[part])))
        if not bind(clip, offers[part]):
            continue
        played += 1
        select(part)
        roblox_files.write(scenes.clip_alone(path, clip), one := tmp_path / "one.rbxmx")
        ops.import_file(filepath=str(one))
        assert worst_gap(clip, part) < 1e-3, clip.name
        back = export()
        assert (back.name, back.loop, back.priority) == (
            rig_controls.around(bpy.context.scene, part).armature.animation_data.action.name,
            clip.loop,
            clip.priority,
        )
        assert sorted(own[1:] for own in back.markers) == sorted(own[1:] for own in clip.markers)
        ops.import_animation(filepath=str(tmp_path / "clip.rbxm"))
        assert worst_gap(clip, part) < 1e-3, clip.name
    assert played == len(clips)


@corpus.needed
def test_clips_saved_in_a_rig_become_actions(scene):
    ops.import_file(filepath=str(path := corpus.FILES / "anim_r6_boss.rbxm"))
    select(named("Torso"))
    ops.load_animations()
    assert len(bpy.data.actions) == len(keyframes.read_clips(roblox_files.read_document(path)))


@corpus.needed
def test_clip_on_the_bones_of_a_custom_rig_survives(export, tmp_path):
    ops.import_file(filepath=str(corpus.FILES / "place_animconstraint_bones.rbxlx"))
    select(
        next(
            obj
            for obj in scenes.meshes()
            if sum(own.is_bone for own in obj.rootpart.attachments) == 17
        )
    )
    ops.build_armature()
    armature = bpy.context.view_layer.objects.active
    bones = [bone for bone in armature.pose.bones if bone.rootpart.roblox_name]
    for number, bone in enumerate(bones):
        key(bone, "rotation_quaternion", {1: (1, 0, 0, 0), 9: (1, 0.02 * number, 0.2, -0.1)})
        key(bone, "location", {1: (0, 0, 0), 9: (0.1, 0, 0.01 * number)})

    def film():
        return [
            [np.array(bone.matrix) for bone in bones]
            for frame in range(1, 10)
            if not bpy.context.scene.frame_set(frame)
        ]

    before, clip = film(), export()
    assert len(clip.tracks) == 17 and {track.path[0] for track in clip.tracks} == {"RootPart"}
    ops.import_animation(filepath=str(tmp_path / "clip.rbxm"))
    assert np.allclose(film(), before, atol=1e-3) and same_poses(export(), clip, 1e-3)


def test_armature_has_a_bone_for_each_motor_and_welded_parts_ride_along(export):
    armature = waving()
    scenes.join(named("RightHand"), sword := box("Sword"))
    assert len(armature.pose.bones) == 15
    assert np.ptp(scenes.relative(sword, named("RightHand")), axis=0).max() < 1e-5
    assert worst_gap(export(), sword) < 1e-3


def test_building_and_removing_keeps_the_animation_and_its_keys(scene):
    ops.add_rig(kind="R6")
    key(pivot := named("~Right Shoulder"), "rotation_euler", {1: (0, 0, 0), 9: (1, 0.4, -0.3)})
    key(pivot, "location", {1: (0, 0, 0), 5: (0.1, 0.2, 0.3)})
    before, keys = scenes.film(), scenes.keys(pivot)
    for operator in (ops.build_armature, ops.build_armature, ops.remove_armature):
        operator()
        assert not scenes.moved(before, scenes.film())
    assert scenes.keys(pivot) == keys and not bpy.data.armatures


def test_with_a_foot_made_root_the_foot_stays_and_the_same_poses_export(export):
    armature, foot = waving(), named("LeftFoot")
    clip, keys, before = export(), scenes.keys(armature), scenes.film()
    select(foot)
    ops.make_root()
    assert foot.parent is None and scenes.hierarchy() == scenes.tree()
    assert (
        np.ptp(
            [points for (name, _), points in scenes.film().items() if name == "LeftFoot"], axis=0
        ).max()
        < 1e-5
    )
    assert worst_gap(clip, foot, keys=False) < 1e-3 and same_poses(export(), clip, 1e-3)
    bpy.context.scene.frame_set(1)
    foot.rootpart.root_priority = 0
    assert scenes.keys(armature) == keys and not scenes.moved(before, scenes.film())


def test_other_actions_outlast_removal_and_a_change_of_root(export):
    armature = waving()
    clip, action = export(), armature.animation_data.action
    action.use_fake_user, armature.animation_data.action = True, None
    named("LeftFoot").rootpart.root_priority = 1
    ops.remove_armature()
    named("RightHand").rootpart.root_priority = 2
    ops.build_armature()
    assert same_poses(export(all_actions=True)[0], clip, 1e-3)


def ik_walk():
    ops.add_rig(kind="R15")
    ops.build_armature()
    armature = bpy.context.view_layer.objects.active
    key(
        armature.pose.bones["LowerTorso"],
        "location",
        {1: (0, -0.3, 0), 6: (0, -0.15, 0), 11: (0, -0.3, 0)},
    )
    for side, x in (("Left", 0.5), ("Right", -0.5)):
        constraint = armature.pose.bones[f"{side}LowerLeg"].constraints.new("IK")
        constraint.target, constraint.chain_count = scenes.add(f"{side} target"), 2
        armature.pose.bones[f"{side}LowerLeg"].rotation_quaternion = (1, 0.2, 0, 0)
        key(
            constraint.target,
            "location",
            {1: (x, x, 0.3), 6: (x, 0, 0.5 + x / 2), 11: (x, -x, 0.3)},
        )
    return armature


def test_ik_walk_replays_as_the_viewport_shows_it(export):
    ik_walk()
    clip = export()
    assert {"LeftUpperLeg", "RightLowerLeg"} <= {track.path[-1] for track in clip.tracks}
    assert worst_gap(clip, named("Head"), frames=False) < 1e-4
    bpy.context.scene.frame_end, before = 11, scenes.film()
    ops.remove_armature()
    assert not scenes.moved(before, scenes.film())


def test_hand_that_follows_a_bone_outside_the_arm(export):
    armature = waving()
    bpy.ops.object.mode_set(mode="EDIT")
    control = armature.data.edit_bones.new("Hand control")
    control.head, control.tail = (-2, -1, 0), (-2, -1, -1)
    bpy.ops.object.mode_set(mode="POSE")
    constraint = armature.pose.bones["RightHand"].constraints.new("COPY_TRANSFORMS")
    constraint.target, constraint.subtarget = armature, "Hand control"
    key(armature.pose.bones["Hand control"], "location", {1: (0, 0, 0), 11: (1, 1, 0)})
    assert worst_gap(export(), named("Head"), frames=False) < 1e-4
    ops.build_armature()
    assert (
        armature.mode == "POSE"
        and "Hand control" in armature.pose.bones
        and armature.pose.bones["RightHand"].constraints
    )


def test_one_key_on_the_r6_root_joint_moves_the_body(export, tmp_path):
    ops.add_rig(kind="R6")
    bpy.data.collections["R6"].rootpart.primary_part = named("Head")
    before = scenes.vertices()
    key(named("~RootJoint"), "rotation_euler", {1: (0.3, 0.2, 0.9)})
    key(named("~RootJoint"), "location", {1: (1, 2, 3)})
    assert set(before) - scenes.moved(before, scenes.vertices()) == {"HumanoidRootPart"}
    assert worst_gap(export(), named("Head")) < 1e-4
    top = Instance(tmp_path / "clip.rbxm")["HumanoidRootPart"]
    assert (top.Weight, [own.name for own in top.descendants()]) == (0, ["Torso"])
    assert_as_roblox_declares(tmp_path / "clip.rbxm")


def test_keyed_gun_on_a_weld_needs_a_motor_and_can_be_converted(export):
    ops.add_rig(kind="R6")
    scenes.join(named("Right Arm"), gun := box("Gun", at=(-1.5, -1, 2)))
    key(gun, "rotation_euler", {1: (0, 0, 0), 9: (1, 0, 0)})
    with pytest.raises(
        RuntimeError, match=r"Gun moves against its Weld.*needs a Motor6D.*Convert Motion"
    ):
        export()
    bpy.context.scene.frame_end, before = 11, scenes.film()
    ops.convert_motion(part="Gun")
    assert not scenes.moved(before, scenes.film()) and worst_gap(export(), gun) < 1e-3


def test_keys_on_a_part_or_on_the_invisible_root_are_exported(export):
    ops.add_rig(kind="R6")
    key(named("Head"), "rotation_euler", {1: (0, 0, 0), 9: (1, 0, 0)})
    assert worst_gap(export(), named("Head")) < 1e-3
    key(named("HumanoidRootPart"), "location", {1: (0, 0, 3), 9: (0, 0, 5)})
    torso = next(track for track in export().tracks if track.path[-1] == "Torso")
    assert torso.cframes[-1, :3] == pytest.approx((0, 0, 2), abs=1e-5)


def _visible_root(armature):
    named("Head").rootpart.root_priority = 1
    key(named("Head"), "location", {1: (0, 0, 0), 9: (0, 0, 1)})


def _same_names(armature):
    for name in ("LeftUpperArm", "RightUpperArm"):
        named(name).rootpart.roblox_name = "Arm"


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda armature: key(armature, "location", {1: (0, 0, 0), 9: (0, 0, 1)}),
            "R15 Armature itself is animated",
        ),
        (
            lambda armature: key(
                armature.pose.bones["Head"], "scale", {1: (1, 1, 1), 9: (2, 2, 2)}
            ),
            "Head changes scale",
        ),
        (
            lambda armature: key(named("Head"), "scale", {1: (1, 1, 1), 9: (2, 2, 2)}),
            "Head changes scale",
        ),
        (_visible_root, "Head moves, but it is the root"),
        (_same_names, "2 parts that motors move are named Arm"),
    ],
)
def test_what_roblox_cannot_play_is_refused_by_name(spoil, message, export, tmp_path):
    spoil(waving())
    with pytest.raises(RuntimeError, match=message):
        export()
    assert not list(tmp_path.iterdir())


def test_constant_keys_hold_and_markers_carry_values(export):
    ops.add_rig(kind="R6")
    key(pivot := named("~Neck"), "rotation_euler", {1: (0, 0, 0), 5: (1, 0, 0), 9: (0, 0, 0)})
    for curve in scenes.fcurves.all_curves(pivot):
        for point in curve.keyframe_points:
            point.interpolation = "CONSTANT"
    pivot.animation_data.action.pose_markers.new("Step=left").frame = 9
    clip = export()
    assert clip.times == pytest.approx([0, 4 / 24, 8 / 24]) and clip.markers[0][1:3] == (
        "Step",
        "left",
    )
    assert (clip.tracks[0].styles[0], clip.tracks[0].directions[0]) == (
        EasingStyle.CONSTANT,
        EasingDirection.OUT,
    )


def test_rig_that_is_hidden_exports_the_same(export):
    ik_walk()
    clip = export()
    named("Left target").hide_viewport = bpy.data.collections["R15"].hide_viewport = True
    assert same_poses(export(), clip) and bpy.data.collections["R15"].hide_viewport


def test_skinned_meshs_own_armature_exports_as_poses_for_its_bones(export):
    skeleton = scenes.armature(
        {"Base": ((0, 0, 0), (0, 0, 1), None), "Tip": ((0, 0, 1), (0, 0, 2), "Base")}
    )
    scenes.skin(box("Worm"), skeleton, {"Base": range(4), "Tip": range(4, 8)})
    key(skeleton.pose.bones["Tip"], "location", {1: (0, 0, 0), 9: (0.1, 0.5, 0.3)})
    select(named("Worm"))
    (track,) = export().tracks
    assert track.path == ("RootPart", "Base", "Tip") and track.cframes[-1, :3] == pytest.approx(
        (-0.1, 0.5, -0.3)
    )
    key(skeleton, "location", {1: (0, 0, 0), 9: (0, 0, 2)})
    base, tip = export().tracks
    assert base.cframes[-1, :3] == pytest.approx((0, 2, 0), abs=1e-5) and tip.cframes[
        -1
    ] == pytest.approx(track.cframes[-1], abs=1e-5)


def test_all_actions_export_headless(scene, tmp_path):
    armature = waving("R6")
    armature.animation_data.action.name = "Wave"
    armature.animation_data.action.use_fake_user, armature.animation_data.action = True, None
    key(armature.pose.bones["Head"], "location", {1: (0, 0, 0), 3: (0, 1, 0)})
    armature.animation_data.action.name = "Nod"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "rig.blend"))
    assert (
        main(["convert", "--animations", str(tmp_path / "rig.blend"), str(tmp_path / "all.rbxmx")])
        == 0
    )
    assert sorted(
        own.name for own in Instance(tmp_path / "all.rbxmx").children("KeyframeSequence")
    ) == ["Nod", "Wave"]


@corpus.needed
def test_action_of_a_standard_skeleton_applies_by_bone_name(export):
    path = str(corpus.FILES / "fbx_r15_walk.fbx")
    ops.add_rig(kind="R15")
    count = len(bpy.data.objects)
    ops.import_animation(filepath=path)
    assert len(bpy.data.objects) == count + 1 and len(export().tracks) == 15
    skeleton = next(obj for obj in importers.import_scene(path) if obj.pose)
    select(skeleton, named("Head"))
    ops.apply_action()
    scene, swing = bpy.context.scene, []
    for frame in (1, 5, 9, 13):
        scene.frame_set(frame)
        for name in ("LeftUpperLeg", "RightLowerLeg", "LeftLowerArm", "Head"):
            bone = skeleton.pose.bones[name]
            theirs = (
                (skeleton.matrix_world @ bone.matrix)
                @ (skeleton.matrix_world @ bone.bone.matrix_local).inverted()
            ).to_3x3()
            assert np.allclose(named(name).matrix_world.to_3x3().normalized(), theirs, atol=1e-3), (
                name,
                frame,
            )
        swing.append(named("LeftFoot").matrix_world.translation.y)
    assert np.ptp(swing) > 0.5


def test_curve_animation_is_named(scene, tmp_path):
    draft = Draft()
    draft.add("CurveAnimation", "Dance")
    roblox_files.write(draft.finish()[0], tmp_path / "dance.rbxm")
    ops.add_rig(kind="R6")
    before = scenes.state()
    with pytest.raises(RuntimeError, match="A CurveAnimation cannot be read yet: Dance"):
        ops.import_file(filepath=str(tmp_path / "dance.rbxm"))
    assert scenes.state() == before


@pytest.mark.parametrize("name", ["R15 Armature", "HumanoidRootPart"])
def test_deleting_the_armature_or_its_root_leaves_a_rig_that_works(name, export):
    waving()
    select(named(name))
    bpy.ops.object.delete()
    ops.sync()
    named("Head").rootpart.root_priority = 1
    assert scenes.hierarchy() == scenes.tree()
    select(named("Head"))
    ops.build_armature()
    key(
        bpy.context.view_layer.objects.active.pose.bones["Head"],
        "rotation_quaternion",
        {3: (1, 1, 0, 0), 1: (1, 0, 0, 0)},
    )
    assert worst_gap(export(), named("Head"), keys=False) < 1e-3


def test_new_motor_leaves_the_keys_of_an_idle_one_that_has_the_same_pose_name(scene):
    ops.add_rig(kind="R6")
    key(named("~Neck"), "rotation_euler", {1: (0.2, 0, 0), 5: (1, 0.5, 0)})
    ops.build_armature()
    film, before = scenes.film(range(1, 6)), scenes.vertices()
    named("Head").rootpart.anchored = True
    scenes.join(named("HumanoidRootPart"), named("Head"), "MOTOR6D")
    assert not scenes.moved(before, scenes.vertices())
    select(*named("HumanoidRootPart", "Head"))
    ops.remove_joint()
    named("Head").rootpart.anchored = False
    assert not scenes.moved(film, scenes.film(range(1, 6)))
