"""The root rule, against values read from Studio."""

import math

import pytest
from models import chain, cube, model, root_name

from rootpart.core import CFrame, Container, Joint, Model, Part, solve
from rootpart.core.assemblies import explain, pose
from rootpart.core.assemblies.ranking import size_scores
from rootpart.core.errors import RootPartError
from rootpart.core.rigging.block_rigs import stock_rig

BAR = Part("bar", (4, 1, 1))
ROOT_PART = Part("HumanoidRootPart", (2, 2, 1))


@pytest.mark.parametrize(
    ("parts", "root", "rule"),
    [
        ([cube("one", 1), BAR, cube("two", 2)], "two", "tie"),
        ([cube("one", 1, root_priority=1), BAR, cube("two", 2)], "one", "priority"),
        ([cube("a", 2), cube("four", 4), cube("b", 2)], "four", "size"),
        ([cube("a", 2, anchored=True), cube("four", 4), cube("b", 2)], "a", "anchored"),
        ([cube("two", 2), Part("rod", (1, 1, 6))], "rod", "size"),
        ([cube("two", 2), Part("rod", (1, 1, 3))], "two", "size"),
        ([ROOT_PART, cube("cube", 6.2)], "HumanoidRootPart", "size"),
        ([ROOT_PART, cube("cube", 6.4)], "cube", "size"),
        ([Part("thick", (2, 2, 1)), Part("thin", (2, 2, 0.5))], "thin", "tie"),
    ],
)
def test_the_root_is_the_one_that_studio_picks(parts, root, rule):
    found = chain(*parts)
    assert root_name(found) == root
    assert solve(found).assembly_of(0).decided_by == rule


def test_massless_part_loses_to_a_smaller_solid_one_whatever_its_priority():
    found = chain(cube("shell", 9, massless=True, root_priority=127), cube("core", 1))
    assert root_name(found) == "core"
    assert solve(found).assembly_of(0).decided_by == "massless"


def test_part_of_an_accessory_counts_as_massless():
    holders = [Container("Hat", "Accessory"), Container("Inner", "Folder", 0)]
    assert root_name(chain(cube("hat", 9, container=1), cube("head"), containers=holders)) == "head"


@pytest.mark.parametrize(
    ("part", "score"),
    [
        (ROOT_PART, 2000),
        (Part("Torso", (2, 2, 1)), 1000),
        (Part("UpperTorso", (2, 2, 1)), 200),
        (Part(size=(4, 1, 2), class_name="Seat"), 8000),
        (Part(size=(4, 1, 2), class_name="VehicleSeat"), 8000),
        (Part("Torso", (0.1, 0.1, 0.1)), 0),
        (Part(size=(0.7, 1, 0.1)), 35),
        (Part(size=(-5, 2, 3)), 300),
        (Part(size=(0, 0, 0)), 0),
        (Part(size=(math.nan, 1, 1)), 400),
        (Part(size=(math.inf, 1, 1)), 400),
        (Part(size=(1e9, 1, 1)), 102_400),
    ],
)
def test_size_score(part, score):
    assert size_scores([part]) == [score]


def test_part_between_two_anchors_goes_with_the_later_joint():
    forest = solve(chain(cube("Q", anchored=True), cube("R"), cube("T", anchored=True)))
    assert forest.root == (0, 2, 2)
    assert forest.reason == ("between-anchors", None)


def test_each_inactive_joint_has_its_one_reason():
    parts = [
        cube("a", 3),
        cube("b", 2),
        cube("c"),
        cube("x", anchored=True),
        cube("y", anchored=True),
    ]
    found = model(
        parts,
        Joint("Weld", 0, 1, enabled=False), Joint("Weld", 0, None), Joint("Weld", 1, 1),
        ("Weld", "x", "y"), ("Motor6D", "a", "b"), ("Weld", "a", "b"),
        ("Weld", "a", "c"), ("Weld", "b", "c"),
    )  # fmt: skip
    forest = solve(found)
    assert forest.reason == (
        "disabled",
        "missing-part",
        "self",
        "both-anchored",
        "duplicate",
        None,
        None,
        "loop",
    )
    assert all(
        bool(explain.why_inactive(forest, at)) == bool(why) for at, why in enumerate(forest.reason)
    )


@pytest.mark.parametrize(
    ("holder", "as_saved", "reason"),
    [
        ("Workspace", True, None),
        ("WorldModel", True, None),
        ("ServerStorage", True, "outside-world"),
        ("ServerStorage", False, None),
    ],
)
def test_joints_work_in_workspace_or_a_world_model(holder, as_saved, reason):
    holders = [Container("game", "DataModel"), Container(holder, holder, 0)]
    found = chain(cube("a", container=1), cube("b", container=1), containers=holders)
    assert solve(found, as_saved=as_saved).reason == (reason,)


def test_motor_angle_places_part1_as_studio_does():
    motor = Joint("Motor", 0, 1, CFrame(4, 0, 0), CFrame(0, 1, 0), current_angle=1)
    _, placed = pose.posed(solve(Model([cube("a", 2), cube("b")], [motor])))
    assert placed.position == pytest.approx((4.84, -0.54, 0), abs=0.005)
    assert placed.orientation == pytest.approx((0, 0, 1))


def test_with_the_root_on_part1_the_same_transform_moves_part0():
    motor = Joint(
        "Motor6D", 0, 1, CFrame(4, 0, 0), CFrame(0, 1, 0), transform=CFrame.angles(0.3, 1, 0)
    )
    first, second = pose.posed(solve(Model([cube("a"), cube("b", 2, (5, 5, 5))], [motor])))
    assert second == CFrame(5, 5, 5)
    assert first @ motor.c0 @ motor.transform == pytest.approx(second @ motor.c1)


def test_explanation_says_how_close_the_runner_up_is():
    forest = solve(chain(cube("Torso", 1), cube("Head", 2)))
    assembly = forest.assembly_of(0)
    assert "250 (x5 for its name), against 200 for Head" in explain.why_root(forest, assembly)
    assert explain.how_close(forest, assembly) == "Head takes the root if it grows 13%."


def test_result_says_where_it_rests_on_an_unpublished_rule():
    def topics(found):
        forest = solve(found)
        return {caveat.topic for caveat in explain.caveats(forest, forest.assembly_of(0))}

    assert topics(stock_rig("R15")) == set()
    assert topics(chain(cube("a"), cube("b"))) == {"tie"}
    assert "rounding" in topics(chain(Part("a", (0.7, 1, 0.1)), Part("b", (0.69, 1, 0.1))))
    assert topics(chain(cube("a", 2), cube("b"), class_name="Glue")) == {"class"}


def test_any_depth_is_solved_and_posed():
    count = 30_000
    found = Model(
        [cube("p")] * count, [Joint("Motor6D", n, n + 1, CFrame(1)) for n in range(count - 1)]
    )
    assert pose.posed(solve(found))[0].x == 1 - count


@pytest.mark.parametrize("joint", [Joint("Weld", 0, 7), Joint("Hinge", 0, 1)])
def test_impossible_joint_is_a_clear_error(joint):
    with pytest.raises(RootPartError, match=r"joins parts 0 and 7|not a rigid joint"):
        solve(Model([cube("a"), cube("b")], [joint]))
