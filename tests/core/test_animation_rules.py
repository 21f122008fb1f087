"""What motors can play, how a clip poses a rig, what the importer makes, and retargeting."""

import math

import numpy as np
import pytest
from pytest import approx

from rootpart.core import CFrame, solve
from rootpart.core.animation import motors, posing, retarget
from rootpart.core.animation.channels import channels_of
from rootpart.core.animation.clip import Clip, Track
from rootpart.core.errors import RootPartError
from rootpart.core.model.instances import Attachment, Joint, Model, Part
from rootpart.core.rigging.block_rigs import stock_rig
from rootpart.core.studio.imported_bones import FileBone, imported

STILL, QUARTER = CFrame(), CFrame.angles(z=math.pi / 2)
#: Where the arm is after a quarter turn about its joint, which is at (1, 0, 0).
RAISED = QUARTER.at((1, 1, 0))


def arm(kind="Motor6D", root="Base", *, is_reversed=False, hand="Hand", wrist="Weld"):
    """Three parts in a row along X, two studs apart, with a Bone in the second."""
    parts = [
        Part(root, root_priority=1),
        Part("Arm", cframe=CFrame(2)),
        Part(hand, cframe=CFrame(4)),
    ]
    ends = (1, 0, CFrame(-1), CFrame(1)) if is_reversed else (0, 1, CFrame(1), CFrame(-1))
    joints = [Joint(kind, *ends), Joint(wrist, 1, 2, CFrame(1), CFrame(-1))]
    return solve(Model(parts, joints, attachments=[Attachment("Tip", 1, CFrame(1), True)]))


def paths(*cframes):
    return {part: np.array([cframe]) for part, cframe in enumerate(cframes)}


def clip_of(poses):
    zero = np.zeros(1, int)
    tracks = [Track(path, zero, np.array([cframe]), zero, zero) for path, cframe in poses.items()]
    return Clip("Clip", tracks, [0])


@pytest.mark.parametrize(("is_reversed", "wanted"), [(False, QUARTER), (True, QUARTER.inverse())])
def test_transform_is_part1_against_part0_whichever_is_the_root(is_reversed, wanted):
    forest = arm(is_reversed=is_reversed)
    solved = motors.transforms(forest, 0, paths(STILL, RAISED, QUARTER.at((1, 3, 0))))
    assert (list(solved.by_motor), solved.has_root_motion) == ([0], False)
    assert solved.by_motor[0][0] == approx(wanted)


def test_part_cannot_move_against_its_weld():
    with pytest.raises(RootPartError, match="Hand moves against its Weld"):
        motors.transforms(arm(), 0, paths(STILL, RAISED, CFrame(4)))


@pytest.mark.parametrize("name", ["HumanoidRootPart", "RootPart"])
def test_motion_of_an_unseen_root_goes_into_its_motors(name):
    solved = motors.transforms(arm(root=name), 0, paths(*(CFrame(x, 5) for x in (0, 2, 4))))
    assert solved.has_root_motion
    assert solved.by_motor[0][0] == approx(CFrame(0, 5))


@pytest.mark.parametrize("forest", [arm(), arm("Weld", "HumanoidRootPart")])
def test_root_cannot_move_if_something_would_be_seen_to_stay(forest):
    with pytest.raises(RootPartError, match="it is the root"):
        motors.transforms(forest, 0, paths(*(CFrame(x, 5) for x in (0, 2, 4))))


@pytest.mark.parametrize(
    ("forest", "refusal"),
    [(arm(hand="Arm", wrist="Motor6D"), "2 parts .* named Arm"), (arm("Motor"), "is a Motor,")],
)
def test_namesakes_and_motors_are_refused_only_where_they_are_posed(forest, refusal):
    channels = channels_of(forest, 0)
    motors.check_posable(forest.model, channels, channels[-1:])
    with pytest.raises(RootPartError, match=refusal):
        motors.check_posable(forest.model, channels, channels[:1])


@pytest.mark.parametrize(
    ("is_reversed", "poses"),
    [(False, {("Base", "Arm"): QUARTER}), (True, {("Arm", "Base"): QUARTER.inverse()})],
)
def test_motor_carries_the_parts_and_bones_beyond_it(is_reversed, poses):
    forest = arm(is_reversed=is_reversed)
    channels, clip = channels_of(forest, 0), clip_of(poses | {("Tip",): CFrame(1)})
    transforms = posing.transforms(clip, channels, np.zeros(1), scale=2)
    parts, bones = posing.motions(forest, 0, channels, transforms, {1: CFrame(3)})
    assert parts[0][0] == approx(STILL)
    assert CFrame(*parts[2][0]) @ CFrame(4) == approx(QUARTER.at((1, 3, 0)))
    assert CFrame(*bones[1][0]) @ CFrame(3) == approx(QUARTER.at((1, 4, 0)))


def test_importer_keeps_the_bones_that_deform_and_those_above_them():
    bones = [("Top", None, False), ("Target", 0, False), ("Tail", 0, True)]
    made = imported([FileBone(*bone, QUARTER) for bone in bones])
    assert {index: bone.path for index, bone in made.items()} == {
        0: ("RootPart", "Top"),
        2: ("RootPart", "Top", "Tail"),
    }
    assert made[2].twist == approx(CFrame.angles(y=math.pi))


def test_importer_gives_a_character_upright_motors_below_its_root_part():
    bones = [("Root", None, True), ("HumanoidRootNode", 0, True), ("LowerTorso", 1, True)]
    made = imported([FileBone(*bone, RAISED) for bone in bones])
    assert made == {2: (("HumanoidRootPart", "LowerTorso"), QUARTER)}


def retargeted(place=STILL, size=1.0, heads=None, motion=STILL):
    """A stock rig's CFrames for a skeleton like it, all of which has made ``motion``."""
    forest = solve(stock_rig("R15"))
    model, bones = forest.model, {}
    world = place @ motion.at(np.multiply(motion.position, size)) @ place.inverse()
    matrix = np.eye(4)
    matrix[:3, 3], matrix[:3, :3] = world.position, np.reshape(world[3:], (3, 3))
    for joint in model.joints:
        name = model.parts[joint.part1].name
        head = (heads or {}).get(name, (model.parts[joint.part0].cframe @ joint.c0).position)
        head = np.array(place.point_to_world(np.multiply(head, size)))
        bones[name] = retarget.BoneMotion(head, matrix[None])
    tracks = retarget.tracks(model, channels_of(forest, 0), bones, np.zeros(1))
    return {track.path[-1]: CFrame(*track.cframes[0]) for track in tracks}


def test_retargeting_does_not_depend_on_the_skeletons_place_facing_or_size():
    poses = retargeted(CFrame.angles(y=2).at((5, 1, -3)), 0.01, motion=CFrame(0, 1, -2))
    assert poses.pop("LowerTorso") == approx(CFrame(0, 1, -2))
    assert np.array(list(poses.values())) == approx(np.array([STILL] * 14))


def test_skeleton_in_a_t_pose_lifts_the_arm_at_the_shoulder_alone():
    poses = retargeted(heads={"RightLowerArm": (2, 4, 0), "RightHand": (3, 4, 0)})
    assert poses["RightUpperArm"].vector_to_world((0, -1, 0)) == approx((1, 0, 0), abs=1e-3)
    assert np.array([poses["RightLowerArm"], poses["LeftUpperArm"]]) == approx(
        np.array([STILL] * 2)
    )


def test_retargeting_needs_r15_on_both_sides():
    with pytest.raises(RootPartError, match="one has no RightUpperArm"):
        retarget.matched(channels_of(arm(), 0), ["Arm"])
