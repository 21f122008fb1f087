"""Whatever was done in Blender, export keeps its three laws. See tests/support/laws.py.

A case is named edit-target-rig-state-history-timer, so `-k "apply_scale and r6"` picks some.
The usual run has every edit with every rig, and every pair of other factors. MATRIX=full has all.
"""

import itertools
import os
import random
import re
import time
from functools import cache
from typing import NamedTuple
from unittest import mock

import bpy
import edited_rigs
import laws
import looking
import numpy as np
import pytest
from blender_edits import EDITS, SAME, STILL, TOGETHER
from edited_rigs import PROPS, RIGS
from hypothesis import given, note, settings
from hypothesis import strategies as st

from rootpart.addon import auto_sync

pytestmark = pytest.mark.usefixtures("addon")
EVERY_RIG = RIGS | PROPS

#: The refusals that are right: a pattern for the case, one for the message, and the reason.
REFUSALS = [
    (
        r"(duplicate|duplicate_linked|mesh_separate)-part-\w+-(keyed|boned)",
        "an animation cannot tell them apart",
        "A Pose finds its part by name, and the copy has the name of the original",
    ),
    (
        r"(delete|unparent\w*)-(root|part)-\w+-(keyed|boned)",
        "it is the root, and an animation cannot move that|has no motor or bone to animate",
        "The keyed joint is gone, so what it moved is a root, which no Pose moves",
    ),
    (
        r"\w+-\w+-parented-keyed",
        "Arm moves, but it is the root",
        "The arm has outgrown its base, and the user's own keys are not ours to turn over",
    ),
    (
        r"(stretch|dimensions)-(root|part)-(skinned|parented)-keyed",
        "changes scale, which no Roblox joint can do",
        "What turns under the user's own unevenly scaled parent changes shape as it goes",
    ),
]
#: Here Blender itself moves vertices, by rewriting the transform under the user's own keys: those
#: of an Empty in a rig that was never synced, or of bones. Only the first law is left to hold.
MOVED_BY_BLENDER = re.compile(
    r"(apply_(location|rotation|scale|transforms)|origin_to_\w+|\w+_and_apply)"
    r"-(root|all)-parented-keyed|double_and_apply-all-skinned-keyed"
)


class Case(NamedTuple):
    edit: str
    target: str
    rig: str
    state: str
    history: str
    timer: str

    def __str__(self):
        return "-".join(self)


def cases_of(edit, rig):
    is_prop = rig in PROPS
    if is_prop and EDITS[edit].law == SAME:
        return []
    return [
        Case(edit, target, rig, state, history, timer)
        for target in EDITS[edit].targets
        for state in EVERY_RIG[rig].states
        for history in ("first", "again")
        for timer in ("idle", "live")
        if target == "all" or not is_prop
        if target != "armature" or state == "boned" or rig == "skinned"
    ]


def covering(groups):
    """One case of each group, and more until every pair of factors has met."""

    def pairs(case):
        return set(itertools.combinations(enumerate(case), 2))

    chosen, met = [], set()
    for is_first_round in (True, False):
        for group in groups:
            shuffled = random.Random(str(group[0])).sample(group, len(group))
            case = max(shuffled, key=lambda case: len(pairs(case) - met))
            while pairs(case) - met:
                chosen.append(case)
                met |= pairs(case)
                if is_first_round:
                    break
                case = max(shuffled, key=lambda case: len(pairs(case) - met))
    return sorted(chosen)


GROUPS = list(filter(None, itertools.starmap(cases_of, itertools.product(EDITS, EVERY_RIG))))
IS_FULL = os.environ.get("MATRIX") == "full"
CASES = list(itertools.chain(*GROUPS)) if IS_FULL else covering(GROUPS)


@pytest.fixture(scope="module")
def unedited(tmp_path_factory):
    """How a rig exports, found in another file so that a case can start with no export."""

    @cache
    def state_of(rig, state):
        assets = edited_rigs.build(EVERY_RIG[rig], state)
        return laws.check_model(laws.export(tmp_path_factory.mktemp("unedited")), assets)

    return state_of


def let_timer_run():
    """As in a window with the sidebar open, once the scene has settled."""
    with mock.patch("time.monotonic", return_value=time.monotonic() + 60):
        auto_sync.tick()
    bpy.context.view_layer.update()


class Session:
    """One rig under a run of edits, and what the second and third laws expect of it."""

    def __init__(self, rig, state, unedited, folder, *, has_timer):
        self.expected, self.law = unedited(rig, state), STILL
        self.rig, self.folder, self.has_timer = EVERY_RIG[rig], folder, has_timer
        self.assets = edited_rigs.build(self.rig, state)
        self.is_one_tree = self.rig.is_one_tree
        #: An armature that the user made moves only what hangs from it.
        self.has_own_armature = state != "boned"
        self.reveal = None
        self._settle()

    def edit(self, case):
        edit, target = EDITS[case.edit], case.target
        if not edited_rigs.aim(self.rig, target):
            return
        is_whole = self.is_one_tree and not (target == "armature" and self.has_own_armature)
        law = edit.law if target in edit.whole and not MOVED_BY_BLENDER.match(str(case)) else SAME
        if law == TOGETHER and target != "all" and not is_whole:
            law = SAME
        if edited_rigs.depends_on_axes():
            law = SAME
        before = looking.shown() if law == TOGETHER else None
        outcome = edit.do()
        self.reveal = outcome if callable(outcome) else None
        self._settle()
        if law == SAME:
            self.expected, self.is_one_tree = None, False
        elif law == TOGETHER and self.expected:
            matrix = laws.motion_between(before, looking.shown())
            assert not np.allclose(matrix, np.eye(4), atol=0.01), "Together: the rig stays behind"
            self.expected, self.law = self.expected.moved(matrix), TOGETHER

    def check(self):
        path = laws.export(self.folder)
        self._show()
        self.expected = laws.check_model(path, self.assets, self.expected, self.law)
        self.law = STILL
        laws.check_clip(path, self.assets, self.expected)

    def resume(self):
        """Go back to where edits start: Object Mode on the first frame, with nothing hidden."""
        self._show()
        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        if bpy.context.scene.frame_current != laws.FRAMES[0]:
            bpy.context.scene.frame_set(laws.FRAMES[0])

    def _show(self):
        if self.reveal:
            self.reveal()
        self.reveal = None

    def _settle(self):
        bpy.context.view_layer.update()
        if self.has_timer:
            let_timer_run()


def is_listed(refusal, cases):
    return any(
        re.search(message, str(refusal)) and re.match(pattern, str(case))
        for pattern, message, _ in REFUSALS
        for case in cases
    )


@pytest.mark.parametrize(
    ("rig", "state"), [(name, state) for name, rig in EVERY_RIG.items() for state in rig.states]
)
def test_unedited_rig_exports_as_shown(rig, state, unedited, tmp_path):
    session = Session(rig, state, unedited, tmp_path, has_timer=False)
    session.check()
    assert bool(laws.moved_shapes(*session.expected.film[:2])) == (state != "plain")


@pytest.mark.parametrize("case", CASES, ids=str)
def test_export_keeps_its_laws_after(case, unedited, tmp_path):
    session = Session(case.rig, case.state, unedited, tmp_path, has_timer=case.timer == "live")
    if case.history == "again":
        laws.export(tmp_path)
    session.edit(case)
    try:
        session.check()
    except laws.RefusedError as refusal:
        if not is_listed(refusal, [case]):
            raise


@st.composite
def chains(draw):
    """Cases for one rig. Each one's history says whether an export comes before it."""
    rig = draw(st.sampled_from(list(RIGS)))
    state = draw(st.sampled_from(RIGS[rig].states))
    timer = draw(st.sampled_from(["idle", "live"]))
    fitting = [c for edit in EDITS for c in cases_of(edit, rig) if c[3::2] == (state, timer)]
    return draw(st.lists(st.sampled_from(fitting), min_size=2, max_size=4))


@settings(max_examples=settings().max_examples // 2)
@given(chain=chains())
def test_export_keeps_its_laws_along_a_chain_of_edits(chain, unedited, tmp_path_factory):
    note(", ".join(map(str, chain)))
    first, folder = chain[0], tmp_path_factory.mktemp("chain")
    session = Session(first.rig, first.state, unedited, folder, has_timer=first.timer == "live")
    try:
        for case in chain:
            if case.history == "again":
                session.check()
            session.resume()
            session.edit(case)
        session.check()
    except laws.RefusedError as refusal:
        if not is_listed(refusal, chain):
            raise
