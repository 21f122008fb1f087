"""Scripts stay with parts that are moved or copied, and export names what is lost."""

import bpy
import pytest
from scenes import named, select
from small_files import exported, imported, item, part, script

from rootpart.addon.exporting import export_model

pytestmark = pytest.mark.usefixtures("scene")
TORCH = ("Handle", "Fuel", "Cap", "Ring", "Tip")


@pytest.fixture(autouse=True)
def place(scene, tmp_path):
    torch = item(
        "Tool",
        "Torch",
        script("Burn"),
        part("Handle", item("SpecialMesh", "Mesh")),
        part("Fuel", script("Flicker"), item("PointLight", "Glow"), at=(0, 2, 0)),
        part("Cap", at=(0, 4, 0)),
        item(
            "Folder", "Bits", script("Bit"), part("Ring", at=(0, 6, 0)), part("Tip", at=(0, 8, 0))
        ),
    )
    cart = item("Model", "Cart", script("Roll"), part("Bed", at=(20, 0, 0)))
    imported(
        tmp_path / "town.rbxlx",
        item("Workspace", "Workspace", cart),
        item("StarterPack", "StarterPack", torch),
    )


def duplicate(*names):
    select(*map(named, names))
    bpy.ops.object.duplicate_move(TRANSFORM_OT_translate={"value": (9, 0, 0)})
    return list(bpy.context.selected_objects)


def move(objects, name):
    if name not in bpy.data.collections:
        bpy.context.scene.collection.children.link(bpy.data.collections.new(name))
    for obj in objects:
        obj.users_collection[0].objects.unlink(obj)
        bpy.data.collections[name].objects.link(obj)


def tools(out):
    """What is in each Tool, at any depth."""
    return sorted(
        sorted(own.name for own in out if tool in own.ancestors()) for tool in out.of("Tool")
    )


def message(folder):
    bpy.context.view_layer.update()
    return " ".join(export_model.export(bpy.context.scene, str(folder / "out.rbxl")).notes)


@pytest.mark.parametrize("target", ["Plain", "Workspace", "Cart"])
@pytest.mark.parametrize("count", [1, 2])
def test_copies_moved_to_another_collection_are_whole_tools(target, count, tmp_path):
    before = tools(exported(tmp_path / "a.rbxl"))
    move([obj for _ in range(count) for obj in duplicate(*TORCH)], target)
    assert tools(exported(tmp_path / "b.rbxl")) == before * (count + 1)
    assert not message(tmp_path)


def test_moved_copy_is_a_tool_when_it_alone_is_exported(tmp_path):
    before = tools(exported(tmp_path / "a.rbxl"))
    move(copy := duplicate(*TORCH), "Plain")
    select(*copy)
    assert tools(exported(tmp_path / "b.rbxm", selected_only=True)) == before


def test_instance_made_real_is_a_whole_tool(tmp_path):
    before = tools(exported(tmp_path / "a.rbxl"))
    bpy.ops.object.collection_instance_add(collection="Torch", location=(50, 0, 0))
    bpy.ops.object.duplicates_make_real()
    assert tools(exported(tmp_path / "b.rbxl")) == before * 2


@pytest.mark.parametrize("target", ["Torch", "Plain"])
@pytest.mark.parametrize(("names", "count"), [(("Handle", "Cap"), 2), (("Fuel", "Cap"), 1)])
def test_few_copied_parts_are_a_tool_only_with_a_handle(names, count, target, tmp_path):
    move(duplicate(*names), target)
    found = tools(exported(tmp_path / "out.rbxl"))
    assert [(own.count("Handle"), own.count("Burn")) for own in found] == [(1, 1)] * count


@pytest.mark.parametrize(
    ("target", "path"),
    [("Plain", "StarterPack"), ("Workspace", "Workspace"), ("Cart", "Workspace.Cart")],
)
def test_tool_stays_around_its_parts_in_any_collection(target, path, tmp_path):
    before = tools(exported(tmp_path / "a.rbxl"))
    move(named(*TORCH), target)
    out = exported(tmp_path / "b.rbxl")
    assert tools(out) == before and out.paths("Tool") == [f"{path}.Torch"]
    assert f"{path}.Torch.Bits.Ring" in out.paths("Part")


@pytest.mark.parametrize("operator", ["join", "delete"])
def test_export_names_what_went_with_a_part(operator, tmp_path):
    select(*named("Fuel", "Cap"))
    bpy.context.view_layer.objects.active = named("Cap")
    getattr(bpy.ops.object, operator)()
    assert "Fuel: the script Flicker; PointLight." in message(tmp_path)


def test_wholly_deleted_tool_needs_no_message(tmp_path):
    select(*named(*TORCH))
    bpy.ops.object.delete()
    assert not message(tmp_path)


def test_export_names_parts_whose_stand_in_replaces_a_real_mesh(tmp_path):
    for obj in named("Handle", "Cap"):
        obj.modifiers.new("Bevel", "BEVEL")
    said = message(tmp_path)
    assert "real mesh and textures on Handle." in said and "Use My Meshes" in said


def test_part_that_goes_out_in_pieces_is_named_for_its_real_mesh_too(tmp_path):
    mesh = named("Handle").data
    mesh.materials.append(bpy.data.materials.new("Second"))
    mesh.polygons[0].material_index = 1
    assert "real mesh and textures on Handle." in message(tmp_path)


def test_tool_without_scripts_stays_around_its_parts(tmp_path):
    imported(tmp_path / "stick.rbxmx", item("Tool", "Stick", part("Shaft", at=(40, 0, 0))))
    move([named("Shaft")], "Plain")
    assert "Workspace.Stick.Shaft" in exported(tmp_path / "out.rbxl").paths("Part")
