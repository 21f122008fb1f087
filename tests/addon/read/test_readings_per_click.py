"""One click reads the scene at most twice: before its change, and after it."""

import traceback

import bpy
import pytest
import scenes
from scenes import box, named, select

from rootpart.addon import live
from rootpart.addon.data.block_records import CollectionData, SceneData
from rootpart.addon.data.fields import Field
from rootpart.addon.data.object_records import JointRecord, PartData
from rootpart.addon.fields import PartFields, ToolFields
from rootpart.addon.read import reading
from rootpart.core.dom import roblox_files
from rootpart.core.dom.draft import Draft

ops = bpy.ops.rootpart

#: The clicks that take more, and how many. Each changes the scene in steps, and reads in between.
EXCEPTIONS = {
    "fix by converting": 3,
    "rig_as": 3,
}


@pytest.fixture(scope="module")
def folder(addon, tmp_path_factory):
    """It has a scene of a keyed R15 with an armature among other parts, and files made from it."""
    folder, scene = tmp_path_factory.mktemp("clicks"), scenes.empty()
    ops.add_rig(kind="R15")
    ops.build_armature()
    armature = bpy.context.view_layer.objects.active
    armature.name = "Rig"
    bone = armature.pose.bones["LeftUpperArm"]
    bone.rotation_mode = "XYZ"
    scenes.key(bone, "rotation_euler", {1: (0, 0, 0), 5: (1, 0, 0)})
    ops.export_animation(filepath=str(folder / "clip.rbxm"))
    ops.export_file(filepath=str(folder / "rig.rbxm"))
    bpy.ops.wm.obj_export(filepath=str(folder / "rig.obj"), export_materials=False)

    scene.collection.children.link(tool := bpy.data.collections.new("Sword"))
    tool.rootpart.class_name = "Tool"
    tool.objects.link(box("Handle", at=(6, 0, 0)))
    box("Crate", 2, at=(10, 0, 0))
    box("Lid", at=(10, 0, 1.5))
    scenes.parent(door := box("Door", at=(15, 0, 0)), box("Wall", 3, at=(13, 0, 0)))
    scenes.key(door, "rotation_euler", {1: (0, 0, 0), 5: (0, 0, 1)})
    scenes.parent(box("Shelf", at=(10, 5, 2)), box("Cupboard", 3, at=(10, 5, 0)))
    bones = {
        "LowerTorso": ((20, 0, 0), (20, 0, 1), None),
        "UpperTorso": ((20, 0, 1), (20, 0, 2), "LowerTorso"),
    }
    robot = scenes.armature(bones, "Robot")
    for height, name in enumerate(bones):
        scenes.on_bone(box(f"Piece{height}", at=(20, 0, height + 0.5)), robot, name)
    scenes.key(robot.pose.bones["UpperTorso"], "rotation_euler", {1: (0, 0, 0), 5: (1, 0, 0)})
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "scene.blend"))
    return folder


@pytest.fixture
def readings(folder, monkeypatch):
    """The callers of each reading since the scene was opened, but for those of instances."""
    bpy.ops.wm.open_mainfile(filepath=str(folder / "scene.blend"))
    callers, read = [], reading._read

    def counted(hierarchy, *arguments):
        if not hierarchy.is_instanced:
            stack = (frame.name for frame in traceback.extract_stack() if "addon" in frame.filename)
            callers.append(" > ".join(list(stack)[1:-2]))
        return read(hierarchy, *arguments)

    monkeypatch.setattr(reading, "_read", counted)
    return callers


def assert_within_limit(name, callers):
    scenes.update()  # The handlers' work is part of the click.
    if name in EXCEPTIONS:
        assert len(callers) == EXCEPTIONS[name], "\n".join(callers)
    else:
        assert len(callers) <= 2, "\n".join(callers)


def edit_pivot(_):
    ops.edit_pivot()
    bpy.context.view_layer.objects.active.location.z += 0.25


def remove_armature(_):
    ops.remove_armature()


def reverse_a_motor(_):
    ops.swap_ends()


def add_keyed_skeleton(_):
    bones = {
        bone.name: (bone.head_local[:], bone.tail_local[:], bone.parent and bone.parent.name)
        for bone in named("Rig").data.bones
    }
    skeleton = scenes.armature(bones, "Skeleton")
    scenes.key(skeleton.pose.bones["Head"], "rotation_euler", {1: (0, 0, 0), 5: (1, 0, 0)})
    select(skeleton, named("Head"))


def import_rig_with_clip(folder):
    """A rig whose file also holds a clip, as the Animation Editor saves one."""
    draft = Draft()
    for name in ("rig.rbxm", "clip.rbxm"):
        draft.graft(roblox_files.read_document(folder / name), 0)
    roblox_files.write(draft.finish()[0], folder / "both.rbxm")
    before = set(bpy.data.objects)
    ops.import_file(filepath=str(folder / "both.rbxm"))
    select(next(obj for obj in scenes.meshes() if obj not in before))


def click(operator, selected, prepare=None, *, label="", **properties):
    name = f"{operator} {label}".strip()
    return pytest.param(name, operator, selected.split(), prepare, properties, id=name)


CLICKS = [
    click("add_proxy", "Head"),
    click("add_rig", "Crate"),
    click("apply_action", "Head", add_keyed_skeleton),
    click("apply_pivot", "Head", edit_pivot),
    click("build_armature", "Head", remove_armature),
    click("build_armature", "Head", label="again"),
    click("change_class", "Head", kind="WELD"),
    click("change_class", "Shelf", label="of a parent", kind="MOTOR6D"),
    click("convert_armature", "Robot"),
    click("convert_motion", "Door"),
    click("copy_to_selected", "Crate Head", field="massless"),
    click("edit_pivot", "Head"),
    click("enable_joint", "Head", enabled=False),
    click("equip", "Handle Head"),
    click("equip", "Crate Head", label="loose part"),
    click("export_animation", "Head", filepath="out.rbxm"),
    click("export_file", "Head", filepath="out.rbxm"),
    click("export_file", "Head", label="selected", filepath="out.rbxm", selected_only=True),
    click("fix", "Head", reverse_a_motor, rule="reversed-motor"),
    click("fix", "Head", label="by converting", rule="out-of-sync"),
    click("import_animation", "Head", filepath="clip.rbxm"),
    click("import_file", "Head", filepath="rig.rbxm"),
    click("join", "Crate Head"),
    click("join", "Crate Head", label="motor", kind="MOTOR6D"),
    click("load_animations", "Head", import_rig_with_clip),
    click("make_root", "Head"),
    click("mirror_joints", "LeftHand"),
    click("pick", "Head", name="Crate"),
    click("pick_joint", "Head", joint=0),
    click("point_motors", "Head", reverse_a_motor),
    click("remove_armature", "Head"),
    click("remove_joint", "Head"),
    click("reset_pose", "Head"),
    click("restore", "Head"),
    click("rig_as", "", kind="R15"),
    click("select", "Head", what="ROOT"),
    click("set_pivot", "Head", to="PART1"),
    click("snap_joint", "Head"),
    click("swap_ends", "Head"),
    click("sync", "Head"),
    click("use_meshes", "Head", filepath="rig.obj"),
    click("weld_touching", "Crate Lid"),
]


def test_every_operator_is_counted(addon):
    assert {case.values[1] for case in CLICKS} == set(dir(ops))


@pytest.mark.parametrize(("name", "operator", "selected", "prepare", "properties"), CLICKS)
def test_an_operator_reads_at_most_twice(
    name, operator, selected, prepare, properties, readings, folder
):
    select(*map(named, selected))
    if prepare:
        prepare(folder)
    if "filepath" in properties:
        properties = properties | {"filepath": str(folder / properties["filepath"])}
    scenes.update()
    readings.clear()
    assert getattr(ops, operator)(**properties) == {"FINISHED"}
    assert_within_limit(name, readings)


def part():
    return named("Head").rootpart


def joint():
    return part().joints[0]


def part_fields():
    return named("Head").rootpart_fields


def model():
    return bpy.data.collections["R15"].rootpart


def tool_fields():
    return bpy.data.collections["Sword"].rootpart_fields


def scene_fields():
    return bpy.context.scene.rootpart


FIELDS = [
    (part, "anchored", True),
    (part, "angular_velocity", (1, 0, 0)),
    (part, "can_collide", False),
    (part, "class_name", "Seat"),
    (part, "density", 2),
    (part, "has_density", True),
    (part, "is_part", False),
    (part, "massless", True),
    (part, "material", "Wood"),
    (part, "pinned", True),
    (part, "roblox_name", "Skull"),
    (part, "root_priority", 127),
    (part, "shape", "Ball"),
    (part, "velocity", (1, 0, 0)),
    (joint, "enabled", False),
    (part_fields, "size", (2, 2, 2)),
    (part_fields, "c0_position", (0, 2, 0)),
    (part_fields, "c0_orientation", (0, 1, 0)),
    (part_fields, "c1_position", (0, 2, 0)),
    (part_fields, "c1_orientation", (0, 1, 0)),
    (model, "class_name", "Folder"),
    (model, "hip_height", 3),
    (model, "primary_part", None),
    (model, "rig", "Custom"),
    (model, "roblox_name", "Knight"),
    (tool_fields, "grip_position", (0, 1, 0)),
    (tool_fields, "grip_orientation", (0, 1, 0)),
    (scene_fields, "as_saved", True),
    (scene_fields, "studs_per_unit", 2),
]


def test_every_field_that_runs_code_is_counted():
    stored = (JointRecord, PartData, CollectionData, SceneData)
    fields = (value for record in stored for value in vars(record).values())
    wanted = {field.name for field in fields if isinstance(field, Field) and field.effect}
    for group in (PartFields, ToolFields):
        wanted.update(group.__annotations__)
    assert wanted <= {field for _, field, _ in FIELDS}


@pytest.mark.parametrize(
    ("owner", "field", "value"), FIELDS, ids=[f"{row[0].__name__}.{row[1]}" for row in FIELDS]
)
def test_setting_a_field_reads_at_most_twice(owner, field, value, readings):
    select(named("Head"))
    live.current(bpy.context.scene)  # The panel that shows the field has been drawn.
    readings.clear()
    setattr(owner(), field, value)
    assert_within_limit(f"{owner.__name__}.{field}", readings)
