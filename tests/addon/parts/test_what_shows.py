"""What goes out is what Blender shows, and export names what is not."""

import bpy
import corpus
import exported
import gltf
import numpy as np
import pytest
import scenes
from custom_meshes import material, monkey, picture
from exported import has_upload, kind
from scenes import box, named, select

from rootpart.addon.exporting import export_model

pytestmark = pytest.mark.usefixtures("scene")
ops = bpy.ops


def notes(folder):
    return " ".join(export_model.export(bpy.context.scene, str(folder / "out.rbxm")).notes)


def column(folder, name):
    file = gltf.File(folder / "out.meshes.glb")
    index = file.meshes[0].primitives[0]["attributes"].get(name)
    return None if index is None else file.column(index)


def plug(paint, node_type, socket, output=0):
    """Feed a socket, or the shader's input of that name, from a new node."""
    tree = paint.node_tree
    if isinstance(socket, str):
        socket = tree.nodes["Principled BSDF"].inputs[socket]
    node = tree.nodes.new(f"ShaderNode{node_type}")
    tree.links.new(node.outputs[output], socket)
    return node


def painted(obj, **colors):
    for name, color in colors.items():
        for corner in obj.data.color_attributes.new(name, "FLOAT_COLOR", "CORNER").data:
            corner.color = color
    obj.data.materials.append(paint := material("Paint", (1, 0, 0, 1)))
    return paint


@pytest.mark.parametrize("use", ["none", "unplugged", "Roughness", "factor"])
def test_colour_attribute_that_is_not_shown_stays_behind(use, tmp_path):
    for obj in (box("Box"), monkey("Head")):
        paint = painted(obj, Mask=(0, 0, 0, 1))
        if use == "unplugged":
            paint.node_tree.nodes.new("ShaderNodeVertexColor")
        elif use == "factor":
            plug(paint, "VertexColor", plug(paint, "MixRGB", "Base Color").inputs[0])
        elif use != "none":
            plug(paint, "VertexColor", use)
    assert kind(exported.parts(tmp_path)["Box"]) == "Block"
    assert column(tmp_path, "COLOR_0") is None


@pytest.mark.parametrize("node", [("VertexColor", "layer_name"), ("Attribute", "attribute_name")])
def test_colour_attribute_that_the_material_reads_goes_out(node, tmp_path):
    paint = painted(box("Box"), Mask=(0, 0, 0, 1), Tint=(0, 1, 0, 1))
    setattr(plug(paint, node[0], "Base Color"), node[1], "Tint")
    assert "bake" not in notes(tmp_path)
    colors = column(tmp_path, "COLOR_0")[:, :3]
    assert np.allclose(colors / colors.max(), (0, 1, 0))


def edit(*steps):
    select(*scenes.meshes())
    for step in steps:
        if step == "apply":
            ops.object.transform_apply()
            continue
        ops.object.mode_set(mode="EDIT")
        ops.mesh.select_all(action="SELECT")
        step()
        ops.object.mode_set(mode="OBJECT")


def shuffle():
    ops.mesh.sort_elements(type="RANDOMIZE", elements={"VERT", "FACE"})


def delete_a_face():
    ops.object.mode_set(mode="OBJECT")
    for obj in scenes.meshes():
        mesh = obj.data
        largest = max(mesh.polygons, key=lambda face: face.area).vertices[:]
        for item in (*mesh.edges, *mesh.polygons, *mesh.vertices):
            item.select = False
        for index in largest:
            mesh.vertices[index].select = True
    ops.object.mode_set(mode="EDIT")
    ops.mesh.select_mode(type="VERT")
    ops.mesh.delete(type="ONLY_FACE")


merge, quads = ops.mesh.remove_doubles, ops.mesh.tris_convert_to_quads
TIDYING = {
    "merge": [merge],
    "quads": [quads, ops.mesh.normals_make_consistent],
    "sort": [shuffle],
    "all": [merge, quads, shuffle, ops.mesh.quads_convert_to_tris],
    "subdivide": [ops.mesh.subdivide],
    "apply first": ["apply", merge],
    "apply last": [merge, "apply"],
}


def meshes_kept(folder):
    parts = exported.parts(folder).values()
    return sorted(
        (own.name, own.props["MeshId"], *np.round(own.props["size"], 2))
        for own in parts
        if own.props.get("MeshId")
    )


@corpus.each("gun_multiblaster.rbxm")
@pytest.mark.parametrize("steps", TIDYING)
def test_edit_that_moves_no_surface_keeps_the_mesh(steps, path, tmp_path):
    ops.rootpart.import_file(filepath=str(path))
    before = meshes_kept(tmp_path)
    edit(*TIDYING[steps])
    assert meshes_kept(tmp_path) == before != []
    assert not has_upload(tmp_path)


@corpus.each("gun_multiblaster.rbxm")
@pytest.mark.parametrize("change", [lambda: ops.mesh.vertices_smooth(factor=0.5), delete_a_face])
def test_tidying_hides_no_real_edit(change, path, tmp_path):
    ops.rootpart.import_file(filepath=str(path))
    edit(merge, change)
    assert meshes_kept(tmp_path) == []


def test_parts_that_go_out_unseen_are_named(tmp_path):
    box("Shown")
    assert notes(tmp_path) == ""
    box("Hidden").hide_set(True)
    box("Disabled").hide_viewport = True
    bpy.context.scene.collection.children.link(backup := bpy.data.collections.new("Backup"))
    backup.objects.link(old := box("Excluded"))
    bpy.context.scene.collection.objects.unlink(old)
    bpy.context.view_layer.layer_collection.children["Backup"].exclude = True
    said = notes(tmp_path)
    assert all(word in said for word in ("Hidden", "Disabled", "Excluded", "Roblox Part"))
    assert "Shown" not in said


@pytest.mark.parametrize("name", ["Head.001", "Cut"])
def test_only_the_original_of_an_imported_operand_is_a_part(name, samples, tmp_path):
    ops.rootpart.import_file(filepath=str(samples / "r6.rbxm"))
    select(head := named("Head"))
    ops.object.duplicate()
    cutter = bpy.context.object
    cutter.name, cutter.location.x = name, cutter.location.x + 5
    wall = box("Wall", (20, 0.2, 20))
    for operand in (head, cutter):
        wall.modifiers.new("Cut", "BOOLEAN").object = operand
    notes(tmp_path)
    found = corpus.second_reader().read(tmp_path / "out.rbxm")
    (part,) = (own for own in found if own.name in ("Head", "Cut") and "size" in own.props)
    assert part.props["CFrame"][0] == pytest.approx(0, abs=1e-3)


def textured(output, vector_type=None):
    obj = monkey("Head", (1, 2, 3), (0.2, 0, 0.4), (1, 2, 1))
    obj.data.materials.append(paint := material("Paint", image=picture()))
    socket = paint.node_tree.nodes["Image Texture"].inputs["Vector"]
    if vector_type:
        node = plug(paint, "Mapping", socket)
        node.vector_type, socket = vector_type, node.inputs[0]
        for own, value in zip(node.inputs[1:], [(1, 2, 3), (0.3, 0.2, 1), (2, 3, 4)], strict=True):
            own.default_value = value
    plug(paint, "TexCoord", socket, output)
    return obj, paint


def rendered_coordinates(obj, paint):
    """What Cycles feeds the image at each corner, baked into a colour attribute."""
    tree, scene = paint.node_tree, bpy.context.scene
    lift = plug(paint, "VectorMath", tree.nodes["Material Output"].inputs[0])
    lift.inputs[1].default_value = (20, 20, 20)
    tree.links.new(tree.nodes["Image Texture"].inputs[0].links[0].from_socket, lift.inputs[0])
    obj.data.color_attributes.new("Baked", "FLOAT_COLOR", "CORNER")
    obj.data.color_attributes.active_color_index = 0
    scene.render.engine, scene.cycles.samples = "CYCLES", 1
    select(obj)
    ops.object.bake(type="EMIT", target="VERTEX_COLORS")
    return np.array([own.color[:2] for own in obj.data.color_attributes[0].data]) - 20


@pytest.mark.parametrize(
    ("output", "vector_type"),
    [("Generated", None), ("Object", "TEXTURE"), ("UV", "POINT"), ("Generated", "VECTOR")],
)
def test_flat_image_gets_uvs_that_show_the_same(output, vector_type, tmp_path):
    obj, paint = textured(output, vector_type)
    if output != "UV":
        obj.data.uv_layers.remove(obj.data.uv_layers[0])
    assert "bake" not in notes(tmp_path)
    assert b"KHR_texture_transform" not in (tmp_path / "out.meshes.glb").read_bytes()
    ours = column(tmp_path, "TEXCOORD_0") * (1, -1) + (0, 1)
    theirs = rendered_coordinates(obj, paint)
    assert np.linalg.norm(ours[:, None] - theirs, axis=2).min(axis=1).max() < 5e-3


@pytest.mark.parametrize("cause", ["box", "Normal", "modifier"])
def test_image_that_no_uvs_can_place_is_named(cause, tmp_path):
    obj, paint = textured("Normal" if cause == "Normal" else "Generated")
    if cause == "box":
        paint.node_tree.nodes["Image Texture"].projection = "BOX"
    elif cause == "modifier":
        obj.modifiers.new("Twist", "SIMPLE_DEFORM")
    assert "unwrap and bake these: Head." in notes(tmp_path)


def test_procedural_colour_is_named(tmp_path):
    plug(paint := material("Marble"), "TexNoise", "Base Color")
    plug(rough := material("Rough"), "TexNoise", "Roughness")
    box("A").data.materials.append(paint)
    box("B").data.materials.append(rough)
    assert notes(tmp_path).endswith("to images: Marble.")


@pytest.mark.parametrize("is_in_scene", [False, True])
@pytest.mark.parametrize("instance_type", ["VERTS", "FACES"])
def test_instancer_in_a_collection_instance_is_one_part(instance_type, is_in_scene, tmp_path):
    scene, kit = bpy.context.scene, bpy.data.collections.new("Kit")
    frame, stud = box("Frame", (4, 4, 4), in_mesh=True), box("Stud", in_mesh=True)
    stud.parent, frame.instance_type = frame, instance_type
    for obj in (frame, stud):
        kit.objects.link(obj)
        scene.collection.objects.unlink(obj)
    if is_in_scene:
        scene.collection.children.link(kit)
    ops.object.collection_instance_add(collection="Kit", location=(9, 0, 0))
    notes(tmp_path)
    found = [own.props for own in corpus.second_reader().read(tmp_path / "out.rbxm")]
    (part,) = (own for own in found if "size" in own and own["CFrame"][0] < -5)
    assert part["size"] == pytest.approx((5, 5, 5), abs=1e-3)
