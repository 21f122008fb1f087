"""The solver's invariants, and a second implementation that is as plain as can be."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from models import cframes, parts, random_models

from rootpart.core import solve
from rootpart.core.assemblies import pose
from rootpart.core.assemblies.incremental import with_part
from rootpart.core.errors import RootPartError
from rootpart.core.rigging import edits
from rootpart.core.rigging.rooting import make_root

CLASS_ORDER = [
    {"Weld", "ManualWeld"},
    {"Snap", "Glue", "ManualGlue"},
    {"WeldConstraint", "RigidConstraint"},
    {"Motor6D", "Motor", "AnimationConstraint"},
]


def naive_score(part):
    _, b, c = sorted(np.float32(side) for side in part.size)
    bonus = (
        20 if "Seat" in part.class_name else {"HumanoidRootPart": 10, "Torso": 5}.get(part.name, 1)
    )
    return math.floor(b * c * np.float32(50)) * bonus


def naive(model):
    """The active joints, and each part's root and parent."""
    found, active = model.parts, []

    def reach(start):
        parents, pending = {start: None}, [start]
        for part in pending:
            for joint in (model.joints[at] for at in active):
                if part in (joint.part0, joint.part1) and joint.other(part) not in parents:
                    parents[joint.other(part)] = part
                    pending.append(joint.other(part))
        return parents

    def claim(at):
        joint = model.joints[at]
        turn = next(turn for turn, names in enumerate(CLASS_ORDER) if joint.class_name in names)
        return (turn, -max(naive_score(found[joint.part0]), naive_score(found[joint.part1])), -at)

    def standing(at):
        part = found[at]
        has_mass = not part.massless and part.container is None
        return (part.anchored, has_mass, min(part.root_priority, 127), naive_score(part), at)

    usable = [
        at for at, j in enumerate(model.joints) if j.enabled and None not in (j.part0, j.part1)
    ]
    for at in sorted(usable, key=claim):
        first, second = reach(model.joints[at].part0), reach(model.joints[at].part1)
        anchors = sum(found[part].anchored for part in first | second)
        if first.keys() != second.keys() and anchors < 2:
            active.append(at)
    roots = [max(reach(part), key=standing) for part in range(len(found))]
    return set(active), roots, [reach(root)[part] for part, root in enumerate(roots)]


def answer(forest):
    active = {at for at, reason in enumerate(forest.reason) if reason is None}
    return active, list(forest.root), list(forest.parent)


@given(random_models())
def test_solver_agrees_with_the_naive_one(model):
    assert answer(solve(model)) == naive(model)


@given(random_models(), st.randoms())
def test_swapping_part0_and_part1_never_changes_the_tree(model, random):
    joints = [pose.swapped(joint) if random.random() < 0.5 else joint for joint in model.joints]
    before, after = solve(model), solve(replace(model, joints=joints))
    assert (answer(after), after.reason, after.joint) == (
        answer(before),
        before.reason,
        before.joint,
    )


@given(random_models())
def test_no_tree_has_two_anchors_and_parents_come_first(model):
    forest = solve(model)
    assert all(forest.root[at] == at for at, part in enumerate(model.parts) if part.anchored)
    assert sorted(forest.order) == list(range(len(model.parts)))
    for part, parent in enumerate(forest.parent):
        assert parent is None or forest.order.index(parent) < forest.order.index(part)


@given(random_models())
def test_massless_and_priority_never_change_which_joints_are_active(model):
    plain = replace(
        model, parts=[part._replace(massless=False, root_priority=0) for part in model.parts]
    )
    assert answer(solve(plain))[0] == answer(solve(model))[0]


@given(random_models(), cframes, cframes)
def test_the_root_never_moves_when_a_joint_changes(model, c0, transform):
    forest = solve(model)
    changed = {
        at: joint._replace(c0=c0, transform=transform) for at, joint in enumerate(model.joints)
    }
    after = edits.apply(model, edits.reshaped(forest, changed))
    assert all(after.parts[root].cframe == model.parts[root].cframe for root in forest.members)
    assert all(max(pose.gap(after, after.joints[at])) < 1e-6 for at in answer(forest)[0])
    assert np.allclose(pose.posed(solve(after)), [part.cframe for part in after.parts])


@given(random_models(), parts, st.integers(0, 8), st.sampled_from([0, 60]))
def test_update_of_one_part_equals_a_full_solve(model, part, index, bystanders):
    index %= len(model.parts)
    model = replace(model, parts=[*model.parts, *[part] * bystanders])
    old = model.parts[index]
    for new in (
        part,
        old._replace(anchored=not old.anchored),
        old._replace(massless=part.massless, root_priority=part.root_priority),
    ):
        updated = with_part(solve(model), index, new)
        whole = solve(updated.model)
        assert updated.model.parts[index] == new
        assert sorted(updated.order) == sorted(whole.order)
        for at, own in enumerate(updated.order):
            assert updated.parent[own] in (None, *updated.order[:at])
        assert (answer(updated), updated.reason, updated.joint) == (
            answer(whole),
            whole.reason,
            whole.joint,
        )
        assert [set(own.parts) for own in updated.assemblies] == [
            set(own.parts) for own in whole.assemblies
        ]


@given(random_models(), st.integers(0, 8))
def test_make_root_works_or_says_what_prevents_it(model, index):
    index %= len(model.parts)
    forest, after = solve(model), None
    with suppress(RootPartError):
        after = solve(edits.apply(model, make_root(forest, index).edits))
    if after is None:
        assert forest.assembly_of(index).anchored or model.parts[index].container is not None
    else:
        assert after.root[index] == index
