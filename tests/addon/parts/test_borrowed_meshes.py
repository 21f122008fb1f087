"""Use My Meshes geometry needs no upload where Roblox has that mesh, until it is edited."""

import bpy
import corpus
import exported
import pytest
import scenes
from exported import assert_fills, has_upload, kind
from scenes import named

from rootpart.core import Model, Part

pytestmark = [
    pytest.mark.usefixtures("scene"),
    pytest.mark.filterwarnings("ignore:.*use_nodes:DeprecationWarning"),
]
ops = bpy.ops
GREEN = (10, 200, 30)


def mesh_file(folder, add, name="It"):
    """A glTF file with one mesh, in a grey material."""
    add()
    bpy.context.object.name = name
    bpy.context.object.data.materials.append(bpy.data.materials.new("Grey"))
    ops.export_scene.gltf(filepath=(path := str(folder / "mine.glb")))
    scenes.empty()
    return path


@pytest.fixture
def borrowed(tmp_path):
    def onto(add, **fields):
        path = mesh_file(tmp_path, add)
        scenes.import_model(Model([Part("It", (2, 2, 2), color=GREEN, **fields)]), tmp_path)
        ops.rootpart.use_meshes(filepath=path)
        return named("It")

    return onto


def test_mesh_part_keeps_its_mesh_size_and_colour_until_they_are_edited(borrowed, tmp_path):
    obj = borrowed(ops.mesh.primitive_monkey_add, class_name="MeshPart", shape="Mesh")
    part = exported.parts(tmp_path)["It"]
    assert (part.props["size"], part.props["Color3uint8"]) == ((2, 2, 2), GREEN)

    red = bpy.data.materials.new("Red")
    red.diffuse_color, obj.active_material = (1, 0, 0, 1), red
    assert exported.parts(tmp_path)["It"].props["Color3uint8"] == (255, 0, 0)
    assert not has_upload(tmp_path)

    obj.data.vertices[0].co.z += 0.01
    assert_fills(exported.parts(tmp_path)["It"], scenes.vertices()["It"])
    assert has_upload(tmp_path)


def test_block_with_another_shape_is_a_new_mesh_in_its_colour(borrowed, tmp_path):
    borrowed(ops.mesh.primitive_monkey_add)
    part = exported.parts(tmp_path)["It"]
    assert (kind(part), part.props["Color3uint8"]) == ("MeshPart", GREEN)
    assert has_upload(tmp_path)
    assert_fills(part, scenes.vertices()["It"])


def test_block_with_a_box_stays_a_block(borrowed, tmp_path):
    borrowed(ops.mesh.primitive_cube_add)
    assert (kind(exported.parts(tmp_path)["It"]), has_upload(tmp_path)) == ("Block", False)


@corpus.each("char_r6_adonis.rbxmx")
def test_part_with_a_special_mesh_stays_as_it_was(path, tmp_path):
    mine = mesh_file(tmp_path, ops.mesh.primitive_monkey_add, "Head")
    ops.rootpart.import_file(filepath=str(path))
    scenes.select(named("Head"))
    ops.rootpart.use_meshes(filepath=mine)
    head = exported.parts(tmp_path)["Head"]
    assert len(named("Head").data.vertices) > 8
    assert (kind(head), head.props["size"], has_upload(tmp_path)) == ("Block", (2, 1, 1), False)
