"""What people already built reads as joints, and Sync and Restore keep it safe."""

import math

import bpy
import numpy as np
import pytest
import scenes
from models import chain, cube
from scenes import box, named

from rootpart.addon.data import fcurves
from rootpart.addon.rigging.add_model import build
from rootpart.core.assemblies import pose

pytestmark = pytest.mark.usefixtures("scene")
ops = bpy.ops.rootpart


def test_native_joints_sync_and_restore_undoes_it(tmp_path):
    a, b, c, d = (
        box(name, side, (3 * side, 0, 0), (0.2, 0, side)) for side, name in enumerate("ABCD", 1)
    )
    scenes.parent(b, a)
    constraint, fixed = scenes.child_of(c, b), scenes.rigid_body_constraint(c, d).name
    assert sorted(scenes.joints()) == [
        ("Weld", "A", "B", None),
        ("Weld", "B", "C", None),
        ("WeldConstraint", "C", "D", None),
    ]
    before = scenes.vertices()
    ops.sync()
    assert (
        scenes.hierarchy() == {"A": "B", "B": "C", "C": "D", "D": None} and not constraint.enabled
    )
    scenes.reopen(tmp_path)
    ops.restore()
    assert (
        scenes.hierarchy() == {"A": None, "B": "A", "C": None, "D": None} and not scenes.helpers()
    )
    assert named("C").constraints[0].enabled and named("C").constraints[0].target == named("B")
    assert named(fixed).rigid_body_constraint.enabled
    assert not scenes.moved(before, scenes.vertices())


def test_reading_changes_nothing_and_knows_links_and_passive_bodies():
    door, post = box("Door"), box("Post")
    scenes.rigid_body(post, "PASSIVE")
    scenes.rigid_body_constraint(post, door, "HINGE")
    before, found = scenes.state(), scenes.reading()
    assert [link.class_name for link in found.model.links] == [
        "HingeConstraint"
    ] and not found.model.joints
    assert scenes.state() == before and post.rootpart.anchored
    post.rootpart.anchored = False
    assert not any(part.anchored for part in scenes.reading().model.parts)


def test_what_is_no_part():
    body = box("Body_Geo.001")
    for name in ("Hat_Att", "Body_InnerCage", "Body_OuterCage"):
        box(name)
    body.modifiers.new("Cut", "BOOLEAN").object = box("Cutter", at=(9, 0, 0))
    box("Backdrop").rootpart.is_part = False
    scenes.armature({"Bone": ((0, 0, 0), (0, 0, 1), None)}).pose.bones[0].custom_shape = box(
        "Shape"
    )
    assert [part.name for part in scenes.reading().model.parts] == ["Body"]


def keyed_hub():
    hub, wheel = box("Hub"), box("Wheel", 4, (3, 0, 0))
    scenes.parent(wheel, hub)
    scenes.key(hub, "rotation_euler", {1: (0, 0, 0), 10: (0, 0, 2)})
    return hub, wheel


def test_keyed_hub_with_a_larger_child_plays_the_same_and_can_be_converted():
    keyed_hub()
    bpy.context.scene.frame_end, before = 11, scenes.film()
    ops.sync()
    assert scenes.hierarchy() == {"Hub": None, "Wheel": "Hub"} and not scenes.moved(
        before, scenes.film()
    )
    ops.convert_motion(part="Hub")
    assert scenes.hierarchy() == {"Hub": "Wheel", "Wheel": None} and not scenes.moved(
        before, scenes.film()
    )


def test_cup_whose_child_of_is_keyed_plays_the_same():
    (hand, _), cup = keyed_hub(), box("Cup", 0.5, (0, 2, 0))
    hand.rootpart.root_priority = 1
    scenes.key(scenes.child_of(cup, hand), "influence", {1: 0, 4: 0, 5: 1})
    before = scenes.film()
    ops.sync()
    assert cup.parent is None and not scenes.moved(before, scenes.film())


def test_animated_empty_between_parts_is_a_motor_at_that_pivot():
    body, hinge, lid = box("Body", 3), scenes.add("Hinge", at=(0, 1, 2)), box("Lid", at=(0, 0, 2))
    scenes.parent(hinge, body)
    scenes.parent(lid, hinge)
    scenes.key(hinge, "rotation_euler", {1: (0, 0, 0), 9: (1, 0, 0)})
    (joint,) = scenes.reading().model.joints
    assert (joint.class_name, joint.c0.position) == ("Motor6D", pytest.approx((0, 2, 1)))


def test_pieces_on_bones_are_motors_and_convert_with_their_motion():
    skeleton = scenes.armature(
        {"Hip": ((0, 0, 0), (0, 0, 2), None), "Arm": ((1, 0, 2), (3, 0, 2), "Hip")}
    )
    scenes.on_bone(box("Hip", 2, (0, 0, 1)), skeleton, "Hip")
    scenes.skin(box("Arm", 1, (2, 0, 2)), skeleton, {"Arm": range(8)})
    scenes.on_bone(box("Watch", 0.5, (2, 0, 3)), skeleton, "Arm")
    scenes.skin(cape := box("Cape"), skeleton, {"Hip": range(4), "Arm": range(4, 8)})
    scenes.key(skeleton.pose.bones["Arm"], "rotation_euler", {1: (0, 0, 0), 9: (1, 0.5, 0)})
    assert sorted(scenes.joints()) == [
        ("Motor6D", "Hip", "Arm", None),
        ("Weld", "Arm", "Watch", None),
    ]
    bpy.context.scene.frame_end, before = 11, scenes.film()
    ops.sync()
    assert not scenes.moved(before, scenes.film())
    scenes.select(skeleton)
    ops.convert_armature()
    assert scenes.hierarchy() == {"Hip": None, "Arm": "Hip", "Watch": "Arm", "Cape": None}
    assert cape.modifiers[0].show_viewport and not scenes.moved(before, scenes.film())


@pytest.mark.parametrize("slides", [False, True])
@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
def test_change_of_root_keeps_a_motors_animation_and_changing_back_restores_its_curves(
    slides, mode
):
    body, arm = box("Body", 3), box("Arm", at=(2, 0, 0), turn=(0.3, 0, 0))
    scenes.join(body, arm, "MOTOR6D")
    ops.sync()
    pivot = arm.parent
    pivot.rotation_mode = mode
    turns = (
        {1: (0, 0, 0), 9: (1, 0.5, 0.2)}
        if mode == "XYZ"
        else {1: (1, 0, 0, 0), 9: (0.5, 0.5, 0.5, 0.5)}
    )
    scenes.key(pivot, fcurves.rotation_path(pivot), turns)
    scenes.key(pivot, "location", {1: (0, 0, 0), 7: (0, slides, 0)})
    bpy.context.scene.frame_set(4)
    relative, keys, now = scenes.relative(arm, body), scenes.keys(pivot), scenes.vertices()

    arm.rootpart.root_priority = 1
    assert scenes.part_above(body) == arm and not scenes.moved(now, scenes.vertices())
    assert np.allclose(scenes.relative(arm, body), relative, atol=1e-4)
    assert all(
        np.allclose(points, now["Arm"], atol=1e-4)
        for (name, _), points in scenes.film().items()
        if name == "Arm"
    )
    arm.rootpart.root_priority = 0
    assert scenes.keys(pivot) == keys


def test_inactive_motor_keeps_its_keys(tmp_path):
    ops.add_rig(kind="R6")
    scenes.key(named("~Neck"), "rotation_euler", {1: (0, 0, 0), 9: (1, 0, 0)})
    before = scenes.film()
    named("Head").rootpart.joints[0].enabled = False
    assert named("Head").parent is None
    scenes.reopen(tmp_path)
    named("Head").rootpart.joints[0].enabled = True
    assert not scenes.moved(before, scenes.film())


def test_moving_a_part_by_hand_rewrites_its_side():
    ops.add_rig(kind="R6")
    named("Head").location.z += 1
    found = scenes.reading()
    neck = next(joint for joint in found.model.joints if joint.name == "Neck")
    assert neck.c0.position == (0, 1, 0) and neck.c1.position == pytest.approx((0, -1.5, 0))
    assert pose.is_small(pose.gap(found.model, neck))


def test_size_has_no_float_noise_and_ignores_hiding_and_the_frame(tmp_path):
    for n in range(40):
        box(f"P{n}", (2, 3, 1), (n, 0, 0), (n, 2 * n, 0.1 * n)).hide_viewport = n % 2
    scenes.key(named("P0"), "scale", {1: (2, 3, 1), 9: (9, 9, 9)})
    scenes.reopen(tmp_path).frame_set(9)
    assert set(scenes.sizes().values()) == {(2, 1, 3)}


def test_renaming_never_changes_a_tie():
    scenes.join(box("First"), second := box("Second"))
    second.name = "Aardvark"
    assert scenes.tree()["Aardvark"] is None


def test_studs_per_unit():
    box("A", 2)
    bpy.context.scene.rootpart.studs_per_unit = 3
    assert scenes.sizes() == {"A": (6, 6, 6)}


@pytest.mark.parametrize("root", [0, 1000])
def test_chain_of_a_thousand_motors_syncs_with_the_root_at_either_end(root):
    build(
        bpy.context.scene,
        chain(*(cube(f"P{n}", 1, (n / 10, 0, 0)) for n in range(1001)), class_name="Motor6D"),
        "Chain",
    )
    before = scenes.vertices()
    named(f"P{root}").rootpart.root_priority = 1
    assert scenes.hierarchy() == scenes.tree() and named(f"P{root}").parent is None
    assert not scenes.moved(before, scenes.vertices(), 2.4e-7 * 100 * 2000)


def test_assembly_too_deep_for_blender_is_left_alone():
    built = build(
        bpy.context.scene,
        chain(*(cube(f"P{n}") for n in range(2100)), class_name="Motor6D"),
        "Chain",
    )
    assert "4,000 objects deep" in built.refusals[0].cause
    assert not any(obj.parent for obj in bpy.data.objects) and not scenes.helpers()


@pytest.mark.parametrize("scale", [0, math.nan])
def test_part_that_is_no_solid_is_named_and_the_rest_sync(scale, capfd):
    scenes.join(box("A", 2), odd := box("Odd"))
    scenes.join(box("B", 2), box("C"))
    scenes.add("Empty", bpy.data.meshes.new("Empty"))
    odd.scale.x = scale
    ops.sync()
    assert scenes.hierarchy()["C"] == "B" and odd.parent is None
    assert "Odd has a zero scale, or a transform that is not a number" in capfd.readouterr().out


@pytest.mark.parametrize("how", ["append", "link", "instance"])
def test_rig_from_another_file_has_its_joints(how, samples):
    with bpy.data.libraries.load(str(samples / "r6.blend"), link=how != "append") as (_, wanted):
        wanted.collections = ["R6"]
    if how == "instance":
        holder = scenes.add("Guard", at=(5, 0, 0))
        holder.instance_type, holder.instance_collection = "COLLECTION", wanted.collections[0]
    else:
        bpy.context.scene.collection.children.link(wanted.collections[0])
    found, before = scenes.reading(), scenes.state()
    assert (
        found.forest.reason == (None,) * 6
        and found.model.parts[found.forest.root[3]].name == "HumanoidRootPart"
    )
    ops.sync()
    assert scenes.state() == before


@pytest.mark.parametrize("kind", ["fbx", "gltf"])
def test_synced_rig_with_stretched_parts_survives_blenders_own_exporters(kind, tmp_path):
    parts = [
        box(name, (1 + n, 2, 0.5), (3 * n, 0, 1), (0.4 * n, 0.2, n)) for n, name in enumerate("ABC")
    ]
    scenes.join(parts[2], parts[1], "MOTOR6D")
    scenes.join(parts[1], parts[0], "WELD")
    ops.add_rig(kind="R6")
    ops.sync()
    for obj in (parts[1], named("Torso")):
        scenes.select(obj)
        obj.scale.y *= 1.7
    parts[1].parent.rotation_euler = named("~Neck").rotation_euler = (0.3, 0.6, 0)
    before, path = scenes.vertices(), str(tmp_path / ("rig.fbx" if kind == "fbx" else "rig.glb"))
    getattr(bpy.ops.export_scene, kind)(filepath=path)
    scenes.empty()
    getattr(bpy.ops.import_scene, kind)(filepath=path)
    after = scenes.vertices()
    for name, points in before.items():
        assert np.linalg.norm(points[:, None] - after[name], axis=2).min(axis=1).max() < 1e-4


def test_restore_of_many_motors_leaves_no_helper(tmp_path):
    build(
        bpy.context.scene,
        chain(*(cube(f"P{n}", 1, (n, 0, 0)) for n in range(300)), class_name="Motor6D"),
        "Chain",
    )
    scenes.add("Watcher").constraints.new("TRACK_TO").target = named("P7").parent
    before = scenes.vertices()
    ops.restore()
    assert len(bpy.data.objects) == 301 and named("Watcher").constraints[0].target is None
    scenes.reopen(tmp_path)
    assert not scenes.moved(before, scenes.vertices())
