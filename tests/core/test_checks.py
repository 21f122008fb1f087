"""Each rule fires on its case, not on the near miss, and its fix clears it."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import corpus
import pytest
from models import chain, cube, index, model

from rootpart.core import CFrame, Container, Joint, Model, Part, checks, load, solve
from rootpart.core.checks import Subject
from rootpart.core.checks.settings import pinned
from rootpart.core.model.combine import combined
from rootpart.core.model.instances import ClipSummary
from rootpart.core.rigging import edits
from rootpart.core.rigging.block_rigs import stock_rig
from rootpart.core.rigging.joining import new_joint

R6, R15 = stock_rig("R6"), stock_rig("R15")
A, B, C = cube("A", 3), cube("B", 2), cube("C")
SCENE_RULES = {"out-of-sync", "shear-or-mirror", "size-limit", "loose-constraint"}


def findings(found, rule=None, as_saved=False):
    every = checks.check(Subject(solve(found, as_saved=as_saved)))
    return [own for own in every if rule in (None, own.rule)]


def changed(found, *names, **fields):
    parts = [p._replace(**fields) if not names or p.name in names else p for p in found.parts]
    return replace(found, parts=parts)


def holding(rig, part, class_name="Weld", holder=None, to="HumanoidRootPart"):
    """``rig`` with a part in it, joined unless ``class_name`` is None."""
    holders = [*rig.containers, *([Container(holder, holder, 0)] if holder else [])]
    rig = replace(
        rig, parts=[*rig.parts, part._replace(container=len(holders) - 1)], containers=holders
    )
    added = [new_joint(rig, class_name, index(rig, to), len(rig.parts) - 1)] if class_name else []
    return replace(rig, joints=[*rig.joints, *added])


def tool(size, **fields):
    return Model(
        [Part("Handle", size, container=0, **fields)], containers=[Container("Sword", "Tool")]
    )


def with_primary(rig, name):
    return replace(rig, containers=[rig.containers[0]._replace(primary_part=index(rig, name))])


def with_joint(rig, at, **fields):
    return replace(
        rig, joints=[j._replace(**fields) if n == at else j for n, j in enumerate(rig.joints)]
    )


def in_service(name):
    holders = [Container("game", "DataModel"), Container(name, name, 0)]
    return chain(A._replace(container=1), B._replace(container=1), containers=holders)


ANCHOR = {"anchored": True}
CASES = {
    "wrong-root": (
        holding(R6, Part("Sword", (0.5, 15, 3))),
        holding(R6, Part("Sword", (0.5, 13, 3))),
    ),
    "seat-root": (
        holding(R6, Part(class_name="Seat")),
        holding(R6, cube("Stool", class_name="Seat")),
    ),
    "root-tie": (chain(B, cube("Twin", 2)), chain(B, cube("Twin", 2, root_priority=1))),
    "root-rounding": (
        chain(Part("A", (0.7, 1, 0.1)), Part("B", (0.69, 1, 0.1))),
        chain(Part("A", (0.71, 1, 0.1)), Part("B", (0.69, 1, 0.1))),
    ),
    "root-margin": (chain(B, cube("Near", 1.95)), chain(B, cube("Far", 1.8))),
    "all-massless": (changed(R6, massless=True), changed(R6, "Head", "Torso", massless=True)),
    "primary-part": (with_primary(R6, "Head"), R6),
    "priority-range": (
        changed(R6, "HumanoidRootPart", root_priority=128),
        changed(R6, "HumanoidRootPart", root_priority=127),
    ),
    "priority-overruled": (
        chain(A, B._replace(massless=True, root_priority=5)),
        chain(A, B._replace(root_priority=5)),
    ),
    "tool-root": (tool((0.5, 15, 3)), tool((0.5, 15, 3), massless=True)),
    "frozen-motor": (
        model([A, B], ("Motor6D", "A", "B"), ("Weld", "A", "B")),
        model([A, B, C], ("Motor6D", "A", "B"), ("Weld", "A", "C")),
    ),
    "missing-part": (
        model([A], Joint("Motor6D", 0, None)),
        model([A], Joint("Motor6D", 0, None, enabled=False)),
    ),
    "self-joint": (model([A], Joint("Motor6D", 0, 0)), chain(A, B)),
    "duplicate-joint": (model([A, B], ("Weld", "A", "B"), ("Weld", "B", "A")), chain(A, B, C)),
    "weld-loop": (
        model([A, B, C], ("Weld", "A", "B"), ("Weld", "B", "C"), ("Weld", "C", "A")),
        chain(A, B, C),
    ),
    "joint-offset": (
        model([A, B], Joint("Weld", 0, 1, CFrame(0.1))),
        model([A, B], Joint("Weld", 0, 1, CFrame(0.001))),
    ),
    "split-assembly": (
        chain(A._replace(**ANCHOR), B, C._replace(**ANCHOR)),
        chain(A._replace(**ANCHOR), B, C),
    ),
    "anchored-joint": (changed(chain(A, B), **ANCHOR), changed(chain(A, B), "A", **ANCHOR)),
    "outside-world": (in_service("ServerStorage"), in_service("Workspace")),
    "reversed-motor": (holding(R6, cube("Gun"), None), R6),
    "loose-part": (holding(R6, cube("Tail"), None), holding(R6, cube("Tail"))),
    "unwelded-accessory": (
        holding(R6, cube("Handle"), None, "Accessory"),
        holding(R6, cube("Handle"), holder="Accessory"),
    ),
    "anchored-rig": (changed(R6, **ANCHOR), changed(R6, "HumanoidRootPart", **ANCHOR)),
    "duplicate-name": (changed(R6, "Left Arm", "Right Arm", name="Arm"), holding(R6, cube("Head"))),
    "rig-attachment": (with_joint(R15, 2, c0=CFrame(0, 0.9), c1=CFrame(0, -0.4)), R15),
}
_ARMED = CASES["reversed-motor"][0]
CASES["reversed-motor"] = tuple(
    replace(_ARMED, joints=[*_ARMED.joints, new_joint(_ARMED, "Motor6D", *ends)])
    for ends in ((7, 3), (3, 7))
)


def test_every_rule_has_a_case_and_an_entry_in_the_manual():
    assert {*CASES, *SCENE_RULES, "missing-root"} == set(checks.RULES)
    manual = (Path(__file__).parents[2] / "docs" / "rules.md").read_text("utf-8")
    documented = dict(re.findall(r"^\| `([a-z-]+)` \| (\w+)", manual, re.MULTILINE))
    assert documented == {rule.id: rule.severity for rule in checks.RULES.values()}


@pytest.mark.parametrize("rule", CASES)
def test_rule_fires_on_its_case_and_its_fix_clears_it(rule):
    case, near_miss = CASES[rule]
    (found,) = findings(case, rule, as_saved=True)
    assert not findings(near_miss, rule, as_saved=True)
    # These three are put right by moving instances, or by nothing.
    assert bool(found.edits) == (rule not in ("seat-root", "outside-world", "unwelded-accessory"))
    if found.edits:
        assert not findings(edits.apply(case, found.edits), rule)


def test_anchored_tool_is_told_to_unanchor_even_if_it_is_massless():
    handle = cube("Handle", container=0, anchored=True, massless=True)
    (finding,) = findings(Model([handle], containers=[Container("Torch", "Tool")]), "tool-root")
    assert finding.fix == "Unanchor Handle."


def test_pinned_path_must_exist_and_be_a_root():
    found, missing = pinned(R6, ["R6.Head", "R6.Hed"])
    wrong, absent = checks.check(Subject(solve(found), missing_roots=missing))[:2]
    assert (wrong.rule, wrong.path, absent.rule) == ("wrong-root", "R6.Head", "missing-root")
    assert "Did you mean 'R6.Head'" in absent.message


@pytest.mark.parametrize("rig", [R6, R15])
def test_stock_rig_has_no_finding_even_with_a_large_hat(rig):
    assert not findings(rig)
    assert not findings(holding(rig, cube("Handle", 20), holder="Accessory", to="Head"))


def test_wrong_root_hides_the_reversed_motors_that_it_makes():
    (found,) = findings(holding(R15, Part("Sword", (0.5, 15, 3)), to="RightHand"))
    assert found.rule == "wrong-root"
    assert "2,250" in found.message and "2,000" in found.message
    assert "RootPriority" in found.fix


def test_primary_part_has_no_say_in_the_root():
    found = with_primary(R6, "Head")
    assert solve(found).root[0] == index(R6, "HumanoidRootPart")
    assert [(own.rule, own.severity) for own in findings(found)] == [("primary-part", "note")]


def test_loop_of_motors_is_named():
    ring = model([A, B, C], ("Motor6D", "A", "B"), ("Motor6D", "B", "C"), ("Motor6D", "C", "A"))
    assert Counter(solve(ring).reason) == {None: 2, "loop": 1}
    assert "closes a loop" in findings(ring, "frozen-motor")[0].message


def test_ordinary_tool_would_take_the_root_of_a_massless_character():
    character, sword = changed(R6, massless=True), tool((1, 1, 4))
    (found,) = findings(combined([character, sword]), "tool-root")
    assert "wholly massless" in found.message
    held = holding(character, sword.parts[0], holder="Tool", to="Right Arm")
    assert held.parts[solve(held).root[0]].name == "Handle"


def test_frozen_motor_names_the_weld():
    found = with_joint(CASES["frozen-motor"][0], 1, name="RightGrip")
    assert "RightGrip" in findings(found, "frozen-motor")[0].message


def test_swapping_a_motor_says_which_clips_it_affects():
    clips = [
        ClipSummary("Reload", frozenset({("Right Arm", "Gun")})),
        ClipSummary("Walk", frozenset()),
    ]
    (found,) = findings(replace(CASES["reversed-motor"][0], clips=clips), "reversed-motor")
    assert "Reload" in found.fix and "Walk" not in found.fix


def test_loose_limb_is_offered_its_own_motor():
    broken = replace(R6, joints=[joint for joint in R6.joints if joint.name != "Right Shoulder"])
    (found,) = findings(broken)
    mended = edits.apply(broken, found.edits).joints[-1]
    assert (mended.class_name, mended.name, mended.part0) == ("Motor6D", "Right Shoulder", 1)


def test_repeats_are_grouped():
    found = Model([cube("P", **ANCHOR)] * 1993, [Joint("Snap", n, n + 1) for n in range(1992)])
    (only,) = findings(found)
    assert only.message.startswith("1,992 Snaps between anchored parts")


PINE = [("root-tie", "Workspace.Pine Tree.Leaves")]
PINNED = {
    "creature_monsters.rbxmx": [("loose-part", "Monsters.Swamp Wolf.Right Arm")],
    "place_allclasses_cars_bin.rbxl": PINE,
    "place_allclasses_cars_xml.rbxlx": PINE,
    "place_animconstraint_zstd.rbxl": [("duplicate-joint", "Workspace.Guard.RightHand")],
    "weld_minimal_bin.rbxm": [("root-tie", "Folder.B")],
    "weld_minimal_xml.rbxmx": [("root-tie", "Folder.B")],
}


@corpus.each("*.rbx*")
def test_warnings_on_real_files_are_those_that_were_read_and_kept(path):
    grave = [(own.rule, own.path) for own in findings(load(path)) if own.severity != "note"]
    assert grave == PINNED.get(path.name, [])
