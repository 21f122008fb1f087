"""A clip is what the viewport shows, and export proves it before it writes."""

import math

import bpy
import corpus
import engine
import numpy as np
import playing
import pytest
import scenes
from playing import exported, gap, shelve, swing
from scenes import box, key, named, select

from rootpart.addon.actions import frame_stepping
from rootpart.addon.animation import export_clips, sampling
from rootpart.core import CFrame
from rootpart.core.animation import playback, rotations
from rootpart.core.animation.clip import Clip, Track
from rootpart.core.convert import keyframes
from rootpart.core.dom import roblox_files

ops = bpy.ops.rootpart


@pytest.fixture
def model(scene, tmp_path):
    ops.add_rig(kind="R6")
    return playing.Model(tmp_path)


def spin(start, end, last):
    key(pivot := named("~Neck"), "rotation_euler", {1: (0, 0, start), last: (0, 0, end)})
    playing.interpolate(pivot, "LINEAR")


def worst_between_frames(model, clip, last):
    scene, gaps = bpy.context.scene, []
    for frame in np.arange(1, last, 0.25):
        scene.frame_set(int(frame), subframe=frame % 1)
        wanted = model.vertices(clip, (frame - 1) / scene.render.fps)["Head"]
        gaps.append(abs(wanted - scenes.vertices()["Head"]).max())
    return max(gaps)


@pytest.mark.parametrize(
    ("start", "end", "last"),
    [(0, 360, 25), (0, 360, 24), (-120, 120, 25), (0, 180, 13), (10, -1070, 30), (0, 1440, 5)],
)
def test_steady_turn_goes_the_way_that_the_viewport_does(start, end, last, model, tmp_path):
    spin(math.radians(start), math.radians(end), last)
    assert worst_between_frames(model, exported(tmp_path), last) < 0.02


def test_angle_that_wraps_between_two_frames_is_no_spin(model, tmp_path):
    spin(3.1, -3.1, 2)
    clip = exported(tmp_path)
    first, middle = (model.vertices(clip, time)["Head"] for time in (0, 0.5 / 24))
    assert abs(middle - first).max() < 0.1


def blend_without_the_other_form(monkeypatch):
    def vectors(a, b):
        return rotations.to_vectors(a), rotations.to_vectors(b)

    monkeypatch.setattr(playback, "_closest_vectors", vectors)
    spin(0, math.tau, 24)
    bpy.context.scene.timeline_markers.new("Uneven", frame=3)


def sample_in_rest_position(monkeypatch):
    armature = playing.built()
    swing(armature.pose.bones["Head"])
    armature.pose.bones["Head"].constraints.new("LIMIT_SCALE")
    real = sampling.from_blender

    def frozen(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(frame_stepping, "_switches", lambda *_: ())
            return real(*arguments)

    monkeypatch.setattr(sampling, "from_blender", frozen)
    armature.data.pose_position = "REST"


def lose_poses_in_writing(monkeypatch):
    swing(named("~Neck"))
    monkeypatch.setattr(keyframes, "_add_poses", lambda *_: None)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (blend_without_the_other_form, "Head would turn the long way round"),
        (sample_in_rest_position, r"Roblox would play Head [\d.]+ studs from where Blender"),
        (lose_poses_in_writing, r"Roblox would play Head [\d.]+ studs from where Blender"),
    ],
)
def test_faulty_clip_is_refused_and_the_old_file_stays(
    spoil, message, scene, monkeypatch, tmp_path
):
    ops.add_rig(kind="R6")
    spoil(monkeypatch)
    (tmp_path / "clip.rbxm").write_bytes(b"old")
    with pytest.raises(RuntimeError, match=message):
        exported(tmp_path)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_export_leaves_a_pose_that_is_not_keyed_yet(model, tmp_path):
    bone = playing.built().pose.bones["Head"]
    swing(bone)
    bone["switch"] = 0.0
    bone.keyframe_insert('["switch"]', frame=1)
    bpy.context.scene.frame_set(3)
    bone.rotation_euler, bone["switch"] = (1, 1, 1), 0.5
    before = scenes.vertices()
    exported(tmp_path)
    exported(tmp_path, all_actions=True)
    assert not scenes.moved(before, scenes.vertices()) and bone["switch"] == 0.5


def reaching(names, in_slots=False):
    """Two actions of the armature, each with its own motion of an IK target."""
    armature, target, pairs = playing.built(), scenes.add("Target"), []
    constraint = armature.pose.bones["Right Arm"].constraints.new("IK")
    constraint.target, constraint.chain_count = target, 1
    for size, (clip, helper) in zip((1, -1), names, strict=True):
        swing(armature.pose.bones["Head"], size=size)
        if in_slots:
            playing.require_slots()
            action = armature.animation_data.action
            target.animation_data_create().action = action
            target.animation_data.action_slot = action.slots.new("OBJECT", "Target")
        key(target, "location", {1: (-2, 0, 2), 9: (-3, 2 * size, 4)})
        slot = scenes.HAS_SLOTS and target.animation_data.action_slot
        pairs.append((shelve(target, helper), slot, shelve(armature, clip)))

    def show(index):
        helper, slot, clip = pairs[index]
        playing.play(armature, clip)
        target.animation_data.action = helper
        if slot:
            target.animation_data.action_slot = slot

    show(1)
    return show


@pytest.mark.parametrize(
    ("names", "in_slots"),
    [
        ((("Walk", "Walk target"), ("Run", "Run target")), False),
        ((("Walk", "TargetWalk"), ("WalkFast", "TargetWalkFast")), False),
        ((("Rig_Walk", "ik_walk"), ("Rig_Run", "ik_run")), False),
        ((("Walk", "Walk"), ("Run", "Run")), True),
    ],
)
def test_all_actions_gives_each_clip_its_own_action_of_a_target(names, in_slots, model, tmp_path):
    show = reaching(names, in_slots)
    named("Target").name = "Renamed"
    before = scenes.film()
    exported(tmp_path, all_actions=True)
    assert not scenes.moved(before, scenes.film())
    for index, (name, _) in enumerate(names):
        show(index)
        assert gap(model, engine.Clip(tmp_path / "clip.rbxm", name)) < 1e-3


def test_all_actions_names_a_target_whose_actions_cannot_be_told_apart(model, tmp_path):
    reaching((("Walk", "TargetAction"), ("Run", "TargetAction.001")))
    with pytest.raises(RuntimeError, match="In Walk: Target moves the rig, and nothing tells"):
        exported(tmp_path, all_actions=True)
    assert not (tmp_path / "clip.rbxm").exists()


def test_all_actions_takes_no_pose_from_another_action(model, tmp_path):
    armature = playing.built()
    swing(armature.pose.bones["Head"])
    bpy.context.scene.frame_set(5)
    shelve(armature, "Nod")
    swing(armature.pose.bones["Left Arm"])
    armature.animation_data.action.name = "Wave"
    armature.pose.bones["Left Leg"].location = (1, 0, 0)
    for name, part in (("Nod", "Head"), ("Wave", "Left Arm")):
        assert set(exported(tmp_path, name, all_actions=True).by_name) == {part}


def test_markers_of_the_timeline_and_of_strips_go_out(model, scene, tmp_path):
    swing(pivot := named("~Neck"))
    animation = pivot.animation_data
    animation.action.pose_markers.new("Blink").frame = 3
    scene.timeline_markers.new("Step=left", frame=5)
    scene.timeline_markers.new("Late", frame=300)
    notes = export_clips.export(scene, pivot, str(tmp_path / "clip.rbxm"))
    assert len(notes) == 1 and "Late" in notes[0]

    def marks():
        return [(round(time * 24) + 1, *rest) for time, *rest in exported(tmp_path).markers]

    assert marks() == [(3, "Blink", ""), (5, "Step", "left")]
    animation.nla_tracks.new().strips.new("Strip", 11, animation.action).repeat = 2
    animation.action, scene.frame_end = None, 30
    assert marks() == [(5, "Step", "left"), (13, "Blink", ""), (21, "Blink", "")]


def test_keys_that_roblox_cannot_play_are_named(model, scene, tmp_path):
    swing(named("~Neck"))
    scenes.join(named("Head"), hat := box("Hat"))
    hat.shape_key_add(name="Basis")
    key(hat.shape_key_add(name="Squash"), "value", {1: 0, 9: 1})
    key(hat, "hide_render", {1: False, 5: True})
    (note,) = export_clips.export(scene, named("Head"), str(tmp_path / "clip.rbxm"))
    assert "shape key Squash of Hat" in note and "hide_render of Hat" in note


def nod(name, times, turn=1.0):
    cframes = np.array([CFrame.angles(x=turn * at) for at in range(len(times))])
    zeros = np.zeros(len(times), int)
    track = Track(("HumanoidRootPart", "Torso", "Head"), np.array(times), cframes, zeros, zeros)
    return Clip(name, [track], times)


def test_keyframe_before_the_start_counts_towards_the_first_pose(model, tmp_path):
    clips = [nod("Early", [-1 / 60, 0.25]), nod("Sound", [0, 0.25])]
    roblox_files.write(keyframes.document_of(clips), path := tmp_path / "in.rbxm")
    ops.import_animation(filepath=str(path))
    assert bpy.data.actions.keys() == ["Early", "Sound"]
    assert gap(model, engine.Clip(path, "Early")) < 1e-3


@pytest.mark.parametrize("bad", [nod("Bad", [0, math.inf]), nod("Bad", [0, 1e6])])
def test_one_clip_that_cannot_play_leaves_the_others(bad, model, tmp_path, capfd):
    roblox_files.write(
        keyframes.document_of([bad, nod("Sound", [0, 1])]), path := tmp_path / "in.rbxm"
    )
    ops.import_animation(filepath=str(path))
    assert bpy.data.actions.keys() == ["Sound"] and "Bad" in "".join(capfd.readouterr())


def test_keys_either_side_of_half_a_turn_are_previewed_the_short_way(model, scene, tmp_path):
    clip = nod("Swing", [0, 0.25, 1.0], turn=2.0)
    roblox_files.write(keyframes.document_of([clip]), path := tmp_path / "in.rbxm")
    scene.render.frame_map_new = 200
    select(named("Head"))
    ops.import_animation(filepath=str(path))
    assert gap(model, engine.Clip(path)) < 1e-3


@corpus.needed
def test_real_swing_past_half_a_turn_is_previewed_as_the_engine_plays_it(scene, tmp_path):
    ops.import_file(filepath=str(path := corpus.FILES / "anim_animconstraint_rig.rbxl"))
    select(hand := named("RightHand"))
    rest = hand.matrix_world.copy()
    ops.load_animations(clip="AxeSwing")
    place, clip = engine.Engine(path), engine.Clip(path, "AxeSwing")
    part, still = next(own for own in place.parts().items() if own[0].name == "RightHand")
    for step in range(int(clip.times[-1] * 24)):
        scene.frame_set(1 + step)
        moved = playing.SWAP @ place.parts(clip, step / 24)[part] @ np.linalg.inv(still)
        assert np.allclose(hand.matrix_world, moved @ playing.SWAP @ rest, atol=1e-3)


def test_all_actions_names_a_leftover_setting_and_an_action_that_moves_nothing(
    model, tmp_path, capfd
):
    armature = playing.built()
    swing(bone := armature.pose.bones["Head"])
    shelve(armature, "Nod")
    key(bone.constraints.new("LIMIT_ROTATION"), "influence", {1: 0, 9: 1})
    exported(tmp_path, all_actions=True)
    said = "".join(capfd.readouterr())
    assert "Nod has no keys for" in said and "moves no motor or bone: R6 Armature" in said
