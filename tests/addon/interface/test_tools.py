"""The rigging tools, from loose meshes to a character with a tool."""

import math

import bpy
import corpus
import pytest
import scenes
from pytest import approx
from scenes import box, named, select

from rootpart.addon.data import importers
from rootpart.addon.read import part_details
from rootpart.addon.sync import problems
from rootpart.core import physics, solve
from rootpart.core.rigging import equipping
from rootpart.core.rigging.block_rigs import stock_rig

pytestmark = pytest.mark.usefixtures("scene")
ops = bpy.ops.rootpart


def joint(name):
    return next(own for own in scenes.reading().model.joints if own.name == name)


def rules():
    return [found.rule for found in problems.find(scenes.reading())]


def root():
    found = scenes.reading()
    return found.model.parts[found.forest.root[0]].label


def test_make_root_makes_the_smallest_change_or_says_what_prevents_it():
    ops.add_rig(kind="R6")
    select(head := named("Head"))
    ops.make_root()
    assert (root(), head.rootpart.root_priority) == ("Head", 1)
    named("Torso").rootpart.anchored = True
    with pytest.raises(RuntimeError, match="Torso is anchored"):
        ops.make_root()


def test_weld_touching_joins_only_what_touches():
    select(
        box("A", 2),
        box("B", 1, (1.5, 0, 0)),
        box("C", 1, (2.6, 0, 0), (0, 0, math.pi / 4)),
        box("Far", 1, (0, 1.6, 0)),
    )
    ops.weld_touching()
    assert scenes.tree() == {"A": None, "B": "A", "C": "B", "Far": None}


def test_proxy_takes_the_root_and_the_mesh_goes_massless():
    bpy.ops.mesh.primitive_monkey_add()
    ops.add_proxy()
    assert scenes.hierarchy() == {"Suzanne": "SuzanneProxy", "SuzanneProxy": None}
    assert named("Suzanne").rootpart.massless


def test_mirror_gives_the_other_side_the_same_joint():
    body, left, _ = box("Body", 2), box("Arm.L", 1, (1.5, 0, 0)), box("Arm.R", 1, (-1.5, 0, 0))
    scenes.join(body, left, "MOTOR6D")
    select(left)
    bpy.context.scene.cursor.location = (1, 0.2, 0.4)
    ops.set_pivot(to="CURSOR")
    ops.mirror_joints()
    assert joint("Arm.L").c0.position == approx((-1, 0.4, 0.2))
    assert joint("Arm.R").c0.position == approx((1, 0.4, 0.2))


def test_editing_a_pivot_moves_no_part_and_updates_the_rig_attachments():
    ops.add_rig(kind="R15")
    before = scenes.vertices()
    select(named("Head"))
    ops.edit_pivot()
    bpy.context.view_layer.objects.active.location.z += 0.25
    ops.apply_pivot()
    assert joint("Neck").c0.y == approx(1.05) and not scenes.moved(before, scenes.vertices())
    assert named("UpperTorso").rootpart.attachments["NeckRigAttachment"].cframe[1] == approx(1.05)
    assert rules() == []


def test_editing_size_resizes_that_part_alone():
    ops.add_rig(kind="R15")
    before, torso = scenes.vertices(), named("UpperTorso")
    torso.rootpart_fields.size[0] = 3
    assert torso.rootpart_fields.size[:] == approx((3, 1.6, 1))
    assert scenes.moved(before, scenes.vertices()) == {"UpperTorso"} and rules() == []


def test_editing_c0_moves_the_side_away_from_the_root():
    ops.add_rig(kind="R15")
    before, fields = scenes.vertices(), named("RightLowerArm").rootpart_fields
    fields.c0_position[2] = 0.5
    fields.c0_orientation = (0.2, 0.3, 0.4)
    assert fields.c0_orientation[:] == approx((0.2, 0.3, 0.4), abs=1e-5) and joint(
        "RightElbow"
    ).c0.z == approx(0.5)
    assert (
        scenes.moved(before, scenes.vertices()) == {"RightLowerArm", "RightHand"} and rules() == []
    )


def test_reset_pose_and_select():
    ops.add_rig(kind="R15")
    before = scenes.vertices()
    select(named("LeftLowerLeg"))
    ops.select(what="SUBTREE")
    assert {obj.name for obj in bpy.context.selected_objects} == {"LeftLowerLeg", "LeftFoot"}
    ops.select(what="PIVOT")
    bpy.context.view_layer.objects.active.rotation_euler.x = 1
    ops.reset_pose()
    assert not scenes.moved(before, scenes.vertices())


@pytest.mark.parametrize(
    ("situation", "item", "wanted"),
    [
        ("TOOL", "Sword", "Sword"),
        ("TOOL", "Knife", "HumanoidRootPart"),
        ("ACCESSORY", "Sword", "HumanoidRootPart"),
        ("SEAT", None, "A stock seat"),
    ],
)
def test_what_if(situation, item, wanted):
    ops.add_rig(kind="R15")
    box("Sword", (0.5, 15, 3))
    box("Knife")
    found = scenes.reading()
    assert (
        equipping.what_if(
            found.forest, 3, situation, item and found.part_index.part_of[named(item)]
        ).root
        == wanted
    )


@pytest.mark.parametrize(("kind", "class_name"), [("WELD", "Weld"), ("MOTOR6D", "Motor6D")])
def test_equip_attaches_a_tool_whose_grip_can_be_adjusted(kind, class_name):
    ops.add_rig(kind="R6")
    sword = box("Sword", (0.2, 0.2, 3), (9, 9, 9))
    select(sword, named("Head"))
    ops.equip(kind=kind)
    assert joint("RightGrip").class_name == class_name and scenes.part_above(sword) == named(
        "Right Arm"
    )
    assert sword.matrix_world.translation[:] == approx((-1.5, 0, 2), abs=1e-5)
    tool = sword.users_collection[0]
    tool.rootpart_fields.grip_position = (0, -1, 0)
    scenes.update()
    assert sword.matrix_world.translation[:] == approx((-1.5, -1, 2), abs=1e-5)
    sword.location.x += 1
    ops.sync()
    assert (
        tool.rootpart.grip[:] == approx(joint("RightGrip").c1, abs=1e-5) and tool.rootpart.grip[0]
    )


@pytest.mark.parametrize("kind", ["R6", "R15"])
def test_rig_as_gives_named_meshes_the_standard_joints(kind):
    stock = stock_rig(kind)
    for part in stock.parts[1:]:
        (x, y, z), (u, v, w) = part.cframe.position, part.size
        box(f"{part.name}_Geo", (u, w, v), (-x, z, y), in_mesh=True)
    before = scenes.vertices()
    ops.rig_as(kind=kind)
    found = scenes.reading().model
    assert not scenes.moved(before, scenes.vertices()) and rules() == []
    assert scenes.hierarchy() == scenes.tree() and named("HumanoidRootPart").parent is None
    assert (found.containers[0].rig, found.containers[0].hip_height) == (
        kind,
        approx(stock.containers[0].hip_height, abs=2e-3),
    )
    for wanted in stock.joints:
        assert joint(wanted.name).c1 == approx(wanted.c1, abs=2e-3)


def test_rig_as_names_what_is_missing():
    box("Torso")
    with pytest.raises(RuntimeError, match="also needs parts named Head"):
        ops.rig_as(kind="R6")


@corpus.needed
def test_rig_as_on_a_real_skeleton():
    (skeleton,) = importers.import_scene(str(corpus.FILES / "fbx_r15_walk.fbx"))
    for part in stock_rig("R15").parts[1:]:
        head = skeleton.matrix_world @ skeleton.data.bones[part.name].head_local
        scenes.skin(
            box(f"{part.name}_Geo", 0.8, head), skeleton, {part.name: range(6), "Root": (6, 7)}
        )
    select(skeleton)
    ops.rig_as(kind="R15")
    assert scenes.hierarchy() == scenes.tree()
    assert [reason for *_, reason in scenes.joints()] == [None] * 15
    assert (
        joint("Neck").c1.position == approx((0, 0, 0), abs=1e-4)
        and named("Head_Geo").modifiers[0].show_viewport
    )


@pytest.mark.parametrize("suffix", ["fbx", "glb", "obj"])
def test_use_my_meshes_keeps_size_and_joints(suffix, samples, tmp_path):
    for part in stock_rig("R6").parts[1:]:
        (x, y, z), (u, v, w) = part.cframe.position, part.size
        bpy.ops.mesh.primitive_uv_sphere_add(radius=0.5, location=(9 - x, z, y), scale=(u, w, v))
        bpy.context.object.name = "Unnamed" if part.name == "Head" else part.name
    path = str(tmp_path / f"mine.{suffix}")
    {
        "fbx": bpy.ops.export_scene.fbx,
        "glb": bpy.ops.export_scene.gltf,
        "obj": bpy.ops.wm.obj_export,
    }[suffix](filepath=path)
    scenes.empty()
    ops.import_file(filepath=str(samples / "r6.rbxm"))
    before = (scenes.sizes(), scenes.joints(), len(bpy.data.objects))
    ops.use_meshes(filepath=path)
    assert (scenes.sizes(), scenes.joints(), len(bpy.data.objects)) == before
    assert {obj.name for obj in scenes.meshes() if len(obj.data.vertices) == 8} == {
        "HumanoidRootPart"
    }


def mass_of_active():
    model = part_details.detailed(scenes.reading())
    return physics.body_of(solve(model), 0), model.parts[0]


def test_blender_primitives_weigh_what_robloxs_do():
    bpy.ops.mesh.primitive_cylinder_add(radius=2, depth=2)
    body, part = mass_of_active()
    assert (part.shape, body.mass, body.estimated_share) == ("Cylinder", approx(17.592918), 0)


def test_closed_mesh_weighs_its_volume_and_an_open_one_its_hull():
    bpy.ops.mesh.primitive_torus_add(major_segments=96, minor_segments=48)
    body, _ = mass_of_active()
    assert (body.mass, body.estimated_share) == (approx(0.7 * 2 * math.pi**2 / 16, rel=0.01), 1)
    scenes.empty()
    bpy.ops.mesh.primitive_cone_add(vertices=128, end_fill_type="NOTHING")
    body, _ = mass_of_active()
    assert (body.mass, body.center_of_mass[1]) == approx((0.7 * 2 * math.pi / 3, -0.5), rel=0.01)


SCENE_CASES = {
    "out-of-sync": lambda a, b, bad: scenes.parent(*((a, b) if bad else (b, a))),
    "shear-or-mirror": lambda a, b, bad: setattr(a, "scale", (-2 if bad else 2, 2, 2)),
    "size-limit": lambda a, b, bad: setattr(a, "scale", (2049 if bad else 2048, 2, 2)),
    "loose-constraint": lambda a, b, bad: setattr(
        scenes.child_of(b, a), "influence", 0.5 if bad else 1
    ),
}


@pytest.mark.parametrize("rule", SCENE_CASES)
@pytest.mark.parametrize("is_bad", [True, False])
def test_scene_rule_fires_on_its_case_alone(rule, is_bad):
    a, b = box("A", 2), box("B")
    SCENE_CASES[rule](a, b, is_bad)
    assert (rule in rules()) == is_bad
    if is_bad and rule == "out-of-sync":
        ops.fix(rule=rule)
    elif is_bad:
        b.constraints.clear()
        SCENE_CASES[rule](a, b, False)
    assert rule not in rules()


def test_fix_button_applies_the_fix():
    ops.add_rig(kind="R6")
    scenes.join(named("Right Arm"), box("Sword", (0.5, 15, 3)))
    assert (rules(), root()) == (["wrong-root"], "Sword")
    ops.fix(rule="wrong-root")
    assert rules() == [] and named("HumanoidRootPart").parent is None
