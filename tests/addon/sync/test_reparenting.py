"""Sync works out the whole hierarchy before it writes any of it."""

import bpy
import numpy as np
import pytest
import scenes
from scenes import box, named

from rootpart.addon.actions import inversion
from rootpart.addon.data.transaction import transaction, trial
from rootpart.addon.sync.plan import Plan
from rootpart.addon.sync.refusals import refusals_of
from rootpart.addon.sync.reparenting.passes import plan_hierarchy
from rootpart.addon.sync.synchronise import sync

pytestmark = pytest.mark.usefixtures("scene")
ops = bpy.ops.rootpart


def test_planning_changes_nothing():
    ops.add_rig(kind="R6")
    head, arm, leg = named("Head", "Left Arm", "Left Leg")
    scenes.key(named("~Neck"), "rotation_euler", {1: (0.5, 0, 0), 9: (1, 0, 0)})
    scenes.parent(scenes.add("Halo"), named("~Neck"))
    scenes.join(arm, box("Glove", 0.2))
    copy = named("Right Leg").copy()
    bpy.context.scene.collection.objects.link(copy)
    # By key, so that no callback syncs.
    head.rootpart["root_priority"] = 1
    leg.rootpart.joints[0]["enabled"] = False
    head.scale, arm.scale = (1, 2, 3), (3, 2, 1)
    arm.modifiers.new("Bevel", "BEVEL")
    before = scenes.state(), scenes.keys(named("~Neck")), bpy.data.meshes.keys()

    plan = Plan(scenes.reading())
    slots = {joint: source.slot for joint, source in enumerate(plan.reading.joint_sources)}
    assert not refusals_of(plan)
    wanted = plan_hierarchy(plan, plan.parts, slots)

    assert (scenes.state(), scenes.keys(named("~Neck")), bpy.data.meshes.keys()) == before
    assert list(wanted.resized) == [head] and list(wanted.inverses) == [named("Halo")]
    assert {(new.role, new.original) for new in wanted.new_helpers} == {
        ("SPACER", None),
        ("PIVOT", named("~Right Hip")),
    }
    assert named("~Neck") in {claim.pivot for claim in wanted.claims if claim.is_inverted}
    assert {root.obj for root in wanted.roots} == {head, leg}
    assert wanted.retirement.removed == [named("~Left Hip")]


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION", "AXIS_ANGLE"])
def test_the_foreseen_basis_of_an_inverted_pivot_is_the_one_that_it_gets(mode):
    pivot = scenes.add("Pivot", None, (1, 2, 3), (0.3, 0.5, 0.7), (2, -2, 2))
    pivot.delta_location, pivot.delta_rotation_euler = (0, 1, 0), (0.2, 0, 0)
    pivot.rotation_mode = mode
    foreseen = inversion.inverted_basis(pivot)
    with transaction() as changes:
        inversion.invert(changes, pivot, [])
    assert np.allclose(foreseen, pivot.matrix_basis, atol=1e-5)


def test_an_object_under_a_retiring_spacer_stays_put_though_the_part_loses_its_scale():
    ops.add_rig(kind="R6")
    torso = named("Torso")
    bevel = torso.modifiers.new("Bevel", "BEVEL")
    torso.scale = (1, 2, 3)
    ops.sync()
    scenes.parent(lamp := scenes.add("Lamp", None, (1, 1, 1)), named("~Torso spacer"))
    torso.modifiers.remove(bevel)
    scenes.update()
    before = np.array(lamp.matrix_world)
    ops.sync()
    scenes.update()
    assert torso.scale[:] == (1, 1, 1) and lamp.parent == torso
    assert np.allclose(lamp.matrix_world, before, atol=1e-5)


def test_a_root_that_took_over_a_vertex_parent_is_rolled_back_whole():
    scenes.join(big := box("Big", 2), small := box("Small"))
    (cloth := box("Cloth")).rootpart.is_part = False
    big.parent, big.parent_type, big.parent_vertices = cloth, "VERTEX", (3, 0, 0)
    small.rootpart["root_priority"] = 1
    before = scenes.state()
    with trial():
        sync(bpy.context.scene)
        assert small.parent == cloth and small.parent_vertices[0] == 3
    assert scenes.state() == before
    assert (small.parent_type, small.parent_vertices[0]) == ("OBJECT", 0)
