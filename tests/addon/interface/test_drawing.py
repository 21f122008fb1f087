"""Every panel, list, menu entry and operator's options draws, in real Blender layouts."""

import sys
from unittest import mock

import bpy
import drawing
import pytest
import scenes
from scenes import box, named, select

pytestmark = [
    pytest.mark.usefixtures("scene"),
    pytest.mark.skipif(sys.platform == "win32", reason="it reads the C library's console"),
]
ops = bpy.ops.rootpart


@pytest.fixture(autouse=True)
def default_settings(scene):
    yield
    bpy.context.window_manager.property_unset("rootpart")


def character():
    ops.add_rig(kind="R6")
    select(named("Head"))


def in_collection(name):
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children[name]


def nothing_selected(samples, folder):
    return {"root": "Select a mesh", "joints": "No part is active", "problems": "None found"}


def not_a_part(samples, folder):
    select(backdrop := box("Backdrop"))
    backdrop.rootpart.is_part = False
    return {"root": "Roblox Part", "mass": "No part is active"}


def lone_anchored_part(samples, folder):
    select(part := box("Slab"))
    part.rootpart.anchored, part.rootpart.class_name = True, "Part"
    bpy.context.window_manager.rootpart.lone_parts = True
    return {"joints": "It has no joint", "part": "Shape", "mass": "Yes", "assemblies": "1 part"}


def limb(samples, folder):
    character()
    in_collection("R6")
    return {
        "ranking": "and 1 more",
        "joints": "Neck",
        "frames": "Orientation",
        "tools": "Weld What Touches",
        "velocity": "Set on",
        "assemblies": "Torso",
        "overlay": "Outlines",
        "scene": "Studs per Unit",
        "collection": "HipHeight",
        "what_if": "Choose a part",
    }


def root_under_an_impulse(samples, folder):
    character()
    select(named("HumanoidRootPart"))
    bpy.context.window_manager.rootpart.show_impulse = True
    return {"velocity": "Spin", "impulse": "Velocity"}


def reversed_motor(samples, folder):
    character()
    ops.make_root()
    return {"assemblies": "reversed"}


def pivot(samples, folder):
    character()
    select(named("~Neck"))
    return {"joints": "Moves Head"}


def pivot_handle(samples, folder):
    character()
    ops.edit_pivot()
    return {"joints": "Apply Pivot"}


def disabled_joint(samples, folder):
    character()
    ops.enable_joint(enabled=False)
    return {"joints": "disabled"}


def joint_that_will_snap(samples, folder):
    disabled_joint(samples, folder)
    named("Head").location.z += 3
    ops.enable_joint(enabled=True)
    return {"joints": "Snap to Joint"}


def joint_without_part0(samples, folder):
    scenes.join(base := box("Base", 2), box("Arm"))
    bpy.data.collections.new("Elsewhere").objects.link(base)
    bpy.context.scene.collection.objects.unlink(base)
    select(named("Arm"))
    return {"joints": "Not in this scene"}


def mesh_of_estimated_mass(samples, folder):
    bpy.ops.mesh.primitive_monkey_add()
    return {"mass": "Estimated"}


def mechanism(samples, folder):
    ops.import_file(filepath=str(samples / "car.rbxm"))
    select(scenes.meshes()[0])
    return {"mass": "Mechanism"}


def animated_armature(samples, folder):
    character()
    scenes.key(named("~Neck"), "rotation_euler", {1: (0, 0, 0), 5: (1, 0, 0)})
    ops.build_armature()
    return {"animation": "Priority"}


def tool(samples, folder):
    character()
    select(sword := box("Sword", (0.2, 0.2, 3), (9, 9, 9)), named("Head"))
    ops.equip()
    select(named("Head"))
    bpy.context.window_manager.rootpart.item = sword
    in_collection(sword.users_collection[0].name)
    return {"what_if": "Grip", "collection": "Grip"}


def seat(samples, folder):
    character()
    bpy.context.window_manager.rootpart.situation = "SEAT"
    return {"what_if": "stock seat"}


def problem_with_a_fix(samples, folder):
    character()
    scenes.join(named("Right Arm"), box("Sword", (0.5, 15, 3)))
    return {"problems": "wrong-root"}


def faulty_settings_file(samples, folder):
    (folder / "rootpart.toml").write_text("[")
    scenes.reopen(folder)
    return {"problems": "Correct the file"}


def linked_rig(samples, folder):
    with bpy.data.libraries.load(str(samples / "r6.blend"), link=True) as (_, wanted):
        wanted.collections = ["R6"]
    bpy.context.scene.collection.children.link(wanted.collections[0])
    select(named("Head"))
    return {"root": "HumanoidRootPart"}


#: Each makes a scene, and returns some words that panels must then show.
STATES = [
    nothing_selected,
    not_a_part,
    lone_anchored_part,
    limb,
    root_under_an_impulse,
    reversed_motor,
    pivot,
    pivot_handle,
    disabled_joint,
    joint_that_will_snap,
    joint_without_part0,
    mesh_of_estimated_mass,
    mechanism,
    animated_armature,
    tool,
    seat,
    problem_with_a_fix,
    faulty_settings_file,
    linked_rig,
]


@pytest.mark.parametrize("prepare", STATES)
def test_every_panel_draws_and_changes_nothing(prepare, samples, tmp_path, capfd):
    expected = prepare(samples, tmp_path)
    before = scenes.state()
    drawing.complaints(capfd)
    shown = {
        cls.__name__.removeprefix("ROOTPART_PT_"): " ".join(drawing.panel(cls))
        for cls in drawing.registered(bpy.types.Panel)
    }
    assert drawing.complaints(capfd) == []
    for name, words in expected.items():
        assert words in shown[name]
    assert scenes.state() == before


def test_every_entry_in_blenders_menus_draws(capfd):
    entries = [
        (menu, entry)
        for menu in bpy.types.Menu.__subclasses__()
        for entry in getattr(getattr(menu, "draw", None), "_draw_funcs", ())
        if entry.__module__.startswith("rootpart.")
    ]

    def draw(layout):
        for menu, entry in entries:
            entry(drawing.Host(menu, layout), bpy.context)

    drawing.complaints(capfd)
    assert sorted(drawing.drawn(draw)) == [
        *["Roblox (.rbxm, .rbxl)"] * 2,
        *["Roblox Animation (.rbxm)"] * 2,
        "Roblox Rig",
    ]
    assert drawing.complaints(capfd) == []


@pytest.mark.parametrize("area_type", ["FILE_BROWSER", "PROPERTIES"])
def test_every_operator_draws_its_options(area_type, capfd):
    def draw(layout):
        for cls in drawing.registered(bpy.types.Operator):
            if hasattr(cls, "draw"):
                options = bpy.context.window_manager.operator_properties_last(cls.bl_idname)
                with mock.patch.object(type(options), "layout", layout, create=True):
                    cls.draw(options, bpy.context)

    drawing.complaints(capfd)
    shown = " ".join(drawing.drawn(draw, area_type))
    assert drawing.complaints(capfd) == []
    assert "Format" in shown
    assert ("Selected Only" in shown) == (area_type == "FILE_BROWSER")


def test_unknown_property_operator_or_icon_is_noticed(capfd):
    drawing.drawn(lambda layout: layout.prop(bpy.context.scene, "misspelt"))
    assert "misspelt" in " ".join(drawing.complaints(capfd))
    drawing.drawn(lambda layout: layout.operator("rootpart.misspelt"))
    assert "misspelt" in " ".join(drawing.complaints(capfd))
    with pytest.raises(TypeError, match="MISSPELT"):
        drawing.drawn(lambda layout: layout.label(icon="MISSPELT"))
