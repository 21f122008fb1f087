"""The Animator's easing and blending, and dropping keys under them."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from rootpart.core import CFrame
from rootpart.core.animation import playback, rotations
from rootpart.core.animation.clip import Clip, EasingDirection, EasingStyle, Marker, Track
from rootpart.core.animation.reduction import Samples, reduced
from rootpart.core.convert import keyframes
from rootpart.core.dom import roblox_files, types
from rootpart.core.dom.draft import Draft


def clip_of(keys, style=EasingStyle.LINEAR, direction=EasingDirection.IN, times=None):
    count = len(keys)
    track = Track(
        ("A", "B"),
        np.array(list(keys), float),
        np.array(list(keys.values())),
        np.full(count, style),
        np.full(count, direction),
    )
    return Clip("Clip", [track], times or list(keys))


def at(clip, time):
    return CFrame(*playback.play(clip, [time])[0][0])


@pytest.mark.parametrize(
    ("style", "direction", "share", "wanted"),
    [
        (EasingStyle.LINEAR, EasingDirection.OUT, 0.25, 0.25),
        (EasingStyle.CONSTANT, EasingDirection.IN, 0.01, 1),
        (EasingStyle.CONSTANT, EasingDirection.OUT, 0.99, 0),
        (EasingStyle.CONSTANT, EasingDirection.IN_OUT, 0.49, 0),
        (EasingStyle.CONSTANT, EasingDirection.IN_OUT, 0.51, 1),
        (EasingStyle.CUBIC_V2, EasingDirection.IN, 0.5, 0.125),
        (EasingStyle.CUBIC_V2, EasingDirection.OUT, 0.5, 0.875),
        (EasingStyle.CUBIC_V2, EasingDirection.IN_OUT, 0.25, 0.0625),
        (EasingStyle.CUBIC, EasingDirection.IN, 0.5, 0.875),
        (EasingStyle.CUBIC, EasingDirection.OUT, 0.5, 0.125),
        (
            EasingStyle.ELASTIC,
            EasingDirection.OUT,
            0.2,
            2**-2 * math.sin((0.2 - 0.075) * 2 * math.pi / 0.3) + 1,
        ),
        (
            EasingStyle.ELASTIC,
            EasingDirection.IN,
            0.9,
            -(2**-1) * math.sin((-0.1 - 0.075) * 2 * math.pi / 0.3),
        ),
        (
            EasingStyle.ELASTIC,
            EasingDirection.IN_OUT,
            0.4,
            -0.5 * 2**-2 * math.sin((-0.2 - 0.1125) * 2 * math.pi / 0.45),
        ),
        (EasingStyle.BOUNCE, EasingDirection.OUT, 0.2, 7.5625 * 0.2**2),
        (EasingStyle.BOUNCE, EasingDirection.OUT, 0.5, 7.5625 * (0.5 - 1.5 / 2.75) ** 2 + 0.75),
        (
            EasingStyle.BOUNCE,
            EasingDirection.IN,
            0.05,
            1 - 7.5625 * (0.95 - 2.625 / 2.75) ** 2 - 0.984375,
        ),
    ],
)
def test_easing(style, direction, share, wanted):
    clip = clip_of({0: CFrame(), 1: CFrame(1)}, style, direction)
    assert [at(clip, time).x for time in (-1, 0, share, 1, 2)] == approx([0, 0, wanted, 1, 1])


def test_even_linear_keys_blend_quaternions_and_others_rotation_vectors():
    keys = {0: CFrame(), 1: CFrame.angles(y=2)}
    by_quaternion = 2 * math.atan2(0.25 * math.sin(1), 0.75 + 0.25 * math.cos(1))
    assert at(clip_of(keys), 0.25).orientation[1] == approx(by_quaternion)
    assert at(clip_of(keys, times=[0, 0.1, 1]), 0.25).orientation[1] == approx(0.5)


@given(st.tuples(*[st.sampled_from([0, 1, -2, math.pi / 2, math.pi])] * 3))
def test_quaternions_stand_for_the_same_rotation(angles):
    matrix = np.reshape(CFrame.angles(*angles)[3:], (3, 3))
    turn = rotations.from_vectors(rotations.to_vectors(rotations.quaternions(matrix)))
    assert rotations.matrices(turn) == approx(matrix)


def test_top_level_and_weightless_poses_are_no_keys():
    draft = Draft()
    sequence = draft.add("KeyframeSequence", "Wave")
    for time, weight in ((0, 1), (1, 0), (2, 1)):
        keyframe = draft.add("Keyframe", "Keyframe", sequence)
        draft.set(keyframe, types.FLOAT, "Time", time)
        draft.set(
            draft.add("Pose", "Arm", draft.add("Pose", "Torso", keyframe)),
            types.FLOAT,
            "Weight",
            weight,
        )
    ((track,),) = (clip.tracks for clip in keyframes.read_clips(draft.finish()[0]))
    assert (track.path, track.times.tolist()) == (("Torso", "Arm"), [0, 2])


def test_clip_survives_a_file(tmp_path):
    markers = (Marker(1.0, "Done", is_keyframe=True), Marker(1.0, "Step", "left"))
    clip = clip_of(
        {0.0: CFrame(), 1.0: CFrame(1, 2, 3)}, EasingStyle.BOUNCE, EasingDirection.OUT
    )._replace(markers=markers, loop=False, priority="Core")
    roblox_files.write(keyframes.document_of([clip]), tmp_path / "clip.rbxmx")
    (back,) = keyframes.read_clips(roblox_files.read_document(tmp_path / "clip.rbxmx"))
    assert back._replace(tracks=[], source=None) == clip._replace(tracks=[])
    assert all(np.array_equal(a, b) for a, b in zip(back.tracks[0], clip.tracks[0], strict=True))


@given(st.floats(0, 3), st.floats(0, 2), st.sampled_from([1e-4, 1e-2, 0.3]), st.integers(1, 60))
def test_dropped_keys_stay_within_the_tolerance(speed, sway, tolerance, count):
    times = np.arange(count) / 30
    cframes = [CFrame.angles(speed * t, sway * math.sin(3 * t)).at((t, 0, 0)) for t in times]
    joint = Samples(("A", "B"), np.array(cframes), np.zeros(count, bool), 2.0)
    clip = reduced(Clip("Clip", [], []), times, [joint], tolerance)
    for played, wanted in zip(playback.play(clip, times)[0], cframes, strict=True):
        for tip in ((2, 0, 0), (0, 2, 0), (0, 0, 2)):
            assert (
                math.dist(CFrame(*played).point_to_world(tip), wanted.point_to_world(tip))
                <= tolerance * 1.01
            )


def test_steady_motion_needs_two_keys():
    times = np.arange(50) / 30
    joint = Samples(("A", "B"), np.array([CFrame(t) for t in times]), np.zeros(50, bool), 2.0)
    assert reduced(Clip("Clip", [], []), times, [joint], 1e-4).times == [0, times[-1]]


@pytest.mark.parametrize(("start", "end", "middle"), [(2, -2, math.pi), (1, -1, 0), (3, 1, 2)])
def test_of_each_keys_two_rotation_vectors_the_closest_pair_is_blended(start, end, middle):
    clip = clip_of({0: CFrame.angles(y=start), 1: CFrame.angles(y=end)}, times=[0, 0.1, 1])
    assert at(clip, 0.5) == approx(CFrame.angles(y=middle))
    assert not playback.detours(clip)


def test_keys_are_never_left_half_a_turn_apart():
    times = np.arange(13) / 30
    cframes = np.array([CFrame.angles(y=math.pi * step / 12) for step in range(13)])
    joint = Samples(("A", "B"), cframes, np.zeros(13, bool), 2.0)
    assert reduced(Clip("Clip", [], []), times, [joint], 100).times == [0, 0.2, 0.4]
