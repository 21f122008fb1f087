"""Export writes the user's edits, and nothing else changes."""

import bpy
import corpus
import numpy as np
import pytest
import scenes
from documents import Instance, assert_as_roblox_declares, differences, second_opinion
from hypothesis import given
from models import shape
from random_scenes import NATIVE, RECORDS, build, layouts
from scenes import assert_as_previewed, box, named, select

from rootpart.core import load, solve
from rootpart.core.convert.read_model import extract
from rootpart.core.dom import roblox_files

ops = bpy.ops.rootpart
ADONIS, ANCHORED = (
    corpus.FILES / "char_r15_adonis.rbxmx",
    corpus.FILES / "char_r15_anchored_root.rbxm",
)


@pytest.fixture
def export(scene, tmp_path):
    def write(suffix=".rbxm", **options):
        ops.export_file(filepath=str(path := tmp_path / f"out{suffix}"), **options)
        return path

    return write


def imported(path):
    ops.import_file(filepath=str(path))
    return path


@corpus.each(
    "files/*.rbxm*",
    "files/place_[amst]*",
    "format-tests/models/*/*.rbxm*",
    folder=corpus.SHARED / "corpus",
)
def test_real_file_survives_import_save_reopen_and_export(path, export, tmp_path):
    imported(path)
    scenes.reopen(tmp_path)
    assert not differences(path, export(path.suffix))


@corpus.each(
    "char_r15_adonis.rbxmx", "char_r15_anchored_root.rbxm", "place_animconstraint_zstd.rbxl"
)
def test_changing_one_root_priority_changes_exactly_one_value(path, export):
    imported(path)
    named("LeftHand").rootpart.root_priority = 5
    assert differences(path, export(path.suffix)) == {
        (named("LeftHand").rootpart.source, "RootPriority"): ("0", "5")
    }


@corpus.each(
    "char_r15_adonis.rbxmx",
    "char_r15_anchored_root.rbxm",
    "place_animconstraint_zstd.rbxl",
    "place_all_instances_415_bin.rbxl",
)
@pytest.mark.parametrize("is_xml", [False, True])
def test_every_kind_of_edit_goes_out_and_the_rest_stays(path, is_xml, export):
    imported(path)
    if "415" in path.name:
        ops.add_rig(kind="R15")
    hand, head, foot = named("LeftHand", "Head", "LeftFoot")
    hand.location.z -= 0.5
    hand.rootpart.material, hand.rootpart.roblox_name = "Wood", "Hook"
    hand.rootpart.has_density = True
    named("RightHand").rootpart_fields.size = (1, 2, 3)
    scenes.join(hand, box("Lamp", at=(4, 4, 4)), "WELD_CONSTRAINT")
    select(head)
    ops.change_class(kind="WELD")
    select(named("RightFoot"))
    ops.swap_ends()
    select(named("RightLowerLeg"))
    ops.enable_joint(enabled=False)
    select(foot)
    bpy.ops.object.delete()
    ops.sync()
    out = export(path.suffix[:5] + "x" * is_xml)
    assert_as_previewed(out)
    assert second_opinion(out)
    before, after = Instance(path), Instance(out)
    assert (after["Hook"].Material, after["Hook"].CustomPhysicalProperties[1]) == (
        512,
        pytest.approx(0.7),
    )
    for kind in ("Script", "LocalScript", "Decal", "BodyColors"):
        assert [own.name for own in after.descendants(kind)] == [
            own.name for own in before.descendants(kind)
        ]


@corpus.needed
def test_duplicate_takes_its_contents_along(export):
    imported(ADONIS)
    select(*bpy.context.scene.objects)
    bpy.ops.object.duplicate()
    ops.sync()
    next(obj for obj in bpy.context.selected_objects if not obj.parent).location.x += 20
    assert_as_previewed(out := export(".rbxmx"))
    assert len(Instance(out).descendants("Attachment")) == 2 * len(
        Instance(ADONIS).descendants("Attachment")
    )


@corpus.needed
def test_two_files_and_a_new_rig_go_out_together(export):
    imported(ADONIS)
    imported(ANCHORED)
    ops.add_rig(kind="R6")
    for suffix in (".rbxm", ".rbxmx", ".rbxl"):
        assert_as_previewed(out := export(suffix))
        assert len(Instance(out).descendants("Humanoid")) == 3


@corpus.needed
def test_place_is_no_model_but_a_collection_of_it_is(export):
    path = imported(corpus.FILES / "place_animconstraint_zstd.rbxl")
    with pytest.raises(RuntimeError, match="services of a place"):
        export(".rbxm")
    (guard,) = Instance(export(collection="Guard")).children()
    assert [own.name for own in guard.descendants()] == [
        own.name for own in Instance(path)["Guard"].descendants()
    ]


@pytest.mark.parametrize("name", ["r6", "r15", "car", "no_anchor", "one_anchor", "two_anchors"])
def test_sample_solves_the_same_after_export(name, samples, export):
    bpy.ops.wm.open_mainfile(filepath=str(samples / f"{name}.blend"))
    assert_as_previewed(out := export())
    assert shape(solve(load(out))) == shape(solve(load(samples / f"{name}.rbxm")))


@given(layouts(NATIVE + RECORDS))
def test_random_scene_solves_the_same_after_export(addon, tmp_path_factory, layout):
    build(layout)
    ops.export_file(filepath=str(path := tmp_path_factory.mktemp("out") / "out.rbxm"))
    assert_as_previewed(path)


def test_rig_made_in_blender_gets_a_model_a_primary_part_and_a_controller(export):
    body, lid = box("Body", 3), box("Lid", (2, 2, 0.5), (0, 0, 1.75))
    scenes.join(body, lid, "MOTOR6D")
    bpy.ops.mesh.primitive_cylinder_add(location=(4, 0, 0))
    scenes.rigid_body_constraint(body, bpy.context.object, "HINGE")
    (top,) = Instance(out := export()).children()
    assert (top.class_name, top.name, top.PrimaryPart.name) == ("Model", "out", "Body")
    assert top["AnimationController"]["Animator"] and top["Cylinder"].shape == 2
    # The cylinder stands upright, and so does the axis of its hinge.
    assert (
        abs(top["Cylinder"].CFrame[6]) == 1
        and abs(top.descendants("HingeConstraint")[0].Attachment0.CFrame[6]) == 1
    )
    assert_as_roblox_declares(out)


def test_export_writes_the_rest_pose_whatever_the_frame(export):
    ops.add_rig(kind="R15")
    at_rest = roblox_files.read_document(export())
    scenes.key(named("~Waist"), "rotation_euler", {1: (0.5, 0, 0), 9: (1, 1, 0)})
    bpy.context.scene.frame_set(5)
    posed = load(export())
    assert np.allclose(
        [part.cframe for part in posed.parts],
        [part.cframe for part in extract(at_rest).parts],
        atol=1e-5,
    )
    assert Instance(at_rest)["Humanoid"].HipHeight == 2


def test_tool_exports_alone_with_its_grip(export):
    ops.add_rig(kind="R15")
    select(sword := box("Sword"), named("Head"))
    ops.equip(kind="MOTOR6D")
    sword.users_collection[0].rootpart_fields.grip_position = (0, -1, 0)
    select(sword)
    (tool,) = Instance(export(selected_only=True)).children()
    assert (tool.class_name, tool.Grip[1], [own.name for own in tool.descendants()]) == (
        "Tool",
        -1,
        ["Handle"],
    )


def test_collection_exporter(scene, tmp_path):
    ops.add_rig(kind="R6")
    box("Elsewhere")
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children["R6"]
    bpy.ops.collection.exporter_add(name="ROOTPART_FH_roblox")
    bpy.data.collections["R6"].exporters[0].export_properties.filepath = str(tmp_path / "rig.rbxmx")
    bpy.ops.collection.export_all()
    assert len(load(tmp_path / "rig.rbxmx").parts) == 7


def test_errors_are_shown_and_a_failed_write_says_why(export, capfd, tmp_path):
    ops.add_rig(kind="R6")
    scenes.join(named("Right Arm"), box("Sword", (0.5, 15, 3)))
    export()
    assert "Sword is the root, not HumanoidRootPart" in capfd.readouterr().out
    with pytest.raises(RuntimeError, match="cannot write it: no such file or directory"):
        ops.export_file(filepath=str(tmp_path / "missing" / "out.rbxm"))
