"""A part's class and shape are those of its geometry as it is now."""

import math

import bpy
import corpus
import exported
import numpy as np
import pytest
import scenes
from exported import assert_fills, has_upload, kind
from mathutils import Euler
from pytest import approx
from scenes import box, named, select

from rootpart.addon.read import part_details
from rootpart.core import CFrame, Model, Part

pytestmark = [
    pytest.mark.usefixtures("scene"),
    pytest.mark.filterwarnings("ignore:.*use_nodes:DeprecationWarning"),
]
ops = bpy.ops


@pytest.fixture
def export(tmp_path):
    return lambda: exported.parts(tmp_path)


@pytest.fixture
def stock(tmp_path):
    def imported(**fields):
        part = Part("It", (2, 3, 4), CFrame(1, 2, 3), color=(10, 200, 30))._replace(**fields)
        scenes.import_model(Model([part]), tmp_path)
        select(named("It"))
        return named("It")

    return imported


def in_edit_mode(obj, act, vertices=None):
    select(obj)
    for item in (*obj.data.edges, *obj.data.polygons):
        item.select = vertices is None
    for vertex in obj.data.vertices:
        vertex.select = vertices is None or vertex.index in vertices
    ops.object.mode_set(mode="EDIT")
    act()
    ops.object.mode_set(mode="OBJECT")


def material(obj, color=(1, 0, 0, 1)):
    made = bpy.data.materials.new("Mine")
    made.use_nodes = True
    made.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = color
    obj.data.materials.append(made)
    return made


def bevel(obj):
    obj.modifiers.new("Bevel", "BEVEL").width = 0.002


def dent(obj):
    in_edit_mode(obj, lambda: ops.transform.translate(value=(0.01, 0.01, 0.01)), [0])


def open_up(obj):
    face = set(obj.data.polygons[0].vertices)
    in_edit_mode(obj, lambda: ops.mesh.delete(type="ONLY_FACE"), face)


def shape_key(obj):
    obj.shape_key_add()
    key = obj.shape_key_add()
    key.data[0].co *= 1.5
    key.value = 1


def shear(obj):
    holder = scenes.add("Holder", scale=(1, 2, 1))
    obj.parent, obj.rotation_euler = holder, (0, 0, 0.5)


def texture(obj):
    obj.data.materials.clear()
    obj.data.uv_layers.new()
    tree = material(obj).node_tree
    image = tree.nodes.new("ShaderNodeTexImage")
    image.image = bpy.data.images.new("Skin", 4, 4)
    tree.links.new(image.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])


def vertex_colors(obj):
    obj.data.color_attributes.new("Tint", "FLOAT_COLOR", "POINT").data[0].color = (1, 0, 0, 1)
    obj.data.materials.clear()


def two_materials(obj):
    material(obj), material(obj, (0, 0, 1, 1))
    obj.data.polygons[0].material_index = len(obj.data.materials) - 1


def two_bones(obj):
    bones = {"A": ((0, 0, 0), (0, 0, 1), None), "B": ((0, 0, 1), (0, 0, 2), "A")}
    count = len(obj.data.vertices)
    scenes.skin(obj, scenes.armature(bones), {"A": range(4), "B": range(4, count)})


def monkey(obj):
    ops.mesh.primitive_monkey_add()
    obj.data = bpy.context.object.data
    ops.object.delete()


def mirror(obj):
    obj.scale.x *= -1


def triangulate(obj):
    in_edit_mode(obj, ops.mesh.quads_convert_to_tris)


def apply_all(obj):
    obj.rotation_euler = (0.3, 0.5, math.pi / 2)
    ops.object.transform_apply()


def set_origin(obj):
    bpy.context.scene.cursor.location = (30, -7, 2)
    ops.object.origin_set(type="ORIGIN_CURSOR")


def stretch(obj):
    obj.scale.y *= 3


def double(obj):
    in_edit_mode(obj, lambda: ops.transform.resize(value=(2, 2, 2)))


REMODELLINGS = [bevel, dent, open_up, shape_key, shear, monkey]
DRESSINGS = [texture, vertex_colors, two_materials, two_bones]
MOVES = [triangulate, apply_all, set_origin, stretch, double]


@pytest.mark.parametrize("edit", REMODELLINGS + DRESSINGS)
def test_block_that_no_part_can_show_becomes_a_new_mesh(edit, stock, export, tmp_path):
    obj = stock()
    assert kind(export()["It"]) == "Block"
    edit(obj)
    shown = [part for part in export().values() if part.props["Transparency"] < 1]
    assert {kind(part) for part in shown} == {"MeshPart"}
    assert has_upload(tmp_path)


@pytest.mark.parametrize("shape", ["Block", "Wedge", "CornerWedge"])
@pytest.mark.parametrize("edit", [*MOVES, mirror])
def test_primitive_that_is_only_moved_stays_one(edit, shape, stock, export, tmp_path):
    edit(stock(shape=shape))
    part = export()["It"]
    assert (kind(part), has_upload(tmp_path)) == (shape, False)
    assert_fills(part, scenes.vertices()["It"])


def test_subdivided_cube_is_a_block(export):
    in_edit_mode(box("It"), ops.mesh.subdivide)
    assert kind(export()["It"]) == "Block"


def test_two_half_height_boxes_in_one_place_and_a_pole_are_no_block(export):
    select(box("A", (1, 1, 0.5)), box("B", (1e-3, 1e-3, 1), (0, 0, 0.25)), box("It", (1, 1, 0.5)))
    ops.object.join()
    assert kind(export()["It"]) == "MeshPart"


@pytest.fixture
def gun():
    """An imported MeshPart with collision hulls, alone."""
    if not corpus.FILES.is_dir():
        pytest.skip("the test corpus is absent")
    ops.rootpart.import_file(filepath=str(path := corpus.FILES / "gun_multiblaster.rbxm"))
    obj = max(scenes.meshes(), key=lambda own: len(own.data.vertices))
    bpy.data.batch_remove([own for own in bpy.data.objects if own != obj])
    select(obj)
    return obj, corpus.second_reader().read(path)[obj.rootpart.source]


@pytest.mark.parametrize("edit", MOVES)
def test_imported_mesh_that_is_only_moved_keeps_its_mesh_id(edit, gun, export, tmp_path):
    obj, saved = gun
    edit(obj)
    (part,) = export().values()
    assert (part.props["MeshId"], has_upload(tmp_path)) == (saved.props["MeshId"], False)
    x, y, z = saved.props["size"]
    sizes = {stretch: (x, y, 3 * z), double: (2 * x, 2 * y, 2 * z)}
    assert part.props["size"] == approx(sizes.get(edit, (x, y, z)), rel=1e-4)


@pytest.mark.parametrize("edit", [dent, shear, monkey, mirror, vertex_colors])
def test_imported_mesh_that_is_remodelled_is_new_and_keeps_its_colour(edit, gun, export, tmp_path):
    obj, saved = gun
    edit(obj)
    (part,) = export().values()
    assert has_upload(tmp_path)
    assert part.props["Color3uint8"] == saved.props["Color3uint8"]
    assert_fills(part, scenes.vertices()[obj.name])


def test_imported_mesh_survives_the_rounding_of_an_apply_far_away(gun, export, tmp_path):
    obj, saved = gun
    obj.location = (3000, -2000, 100)
    apply_all(obj)
    ops.object.origin_set(type="ORIGIN_GEOMETRY")
    obj.location = (0, 0, 0)
    (part,) = export().values()
    assert (part.props["MeshId"], has_upload(tmp_path)) == (saved.props["MeshId"], False)


def test_size_follows_what_a_modifier_reads():
    obj = box("It", 1.1, in_mesh=True)
    obj.modifiers.new("Rough", "DISPLACE").texture = noise = bpy.data.textures.new("", "CLOUDS")
    for noise.noise_scale in (0.25, 2):
        x, y, z = np.ptp(scenes.vertices()["It"], axis=0)
        assert scenes.sizes()["It"] == approx((x, z, y), abs=1e-4)


def test_cube_given_to_a_mesh_part_that_was_drawn_as_a_box_is_new(stock, export, tmp_path):
    obj, cube = stock(class_name="MeshPart", shape="Mesh"), box("Cube")
    export()
    assert not has_upload(tmp_path)
    obj.data = cube.data
    assert (kind(export()["It"]), has_upload(tmp_path)) == ("MeshPart", True)


@pytest.mark.parametrize("class_name", ["Seat", "VehicleSeat", "SpawnLocation"])
def test_remodelled_part_that_does_something_keeps_its_class(class_name, stock):
    bevel(stock(class_name=class_name))
    (part,) = part_details.detailed(scenes.reading()).parts
    assert (part.class_name, part.has_new_mesh) == (class_name, True)


@pytest.mark.parametrize("shape", ["Ball", "Cylinder"])
def test_round_part_keeps_a_size_that_is_not_round_until_it_is_stretched(shape, stock, export):
    obj = stock(shape=shape)
    obj.scale *= 2
    part = export()["It"]
    assert (kind(part), part.props["size"]) == (shape, (4, 6, 8))
    obj.scale.y *= 1.01
    part = export()["It"]
    assert kind(part) == "MeshPart"
    assert_fills(part, scenes.vertices()["It"])


@pytest.mark.parametrize(
    ("add", "shape"),
    [
        (lambda: ops.mesh.primitive_cube_add(scale=(1, 2, 3)), "Block"),
        (lambda: ops.mesh.primitive_cylinder_add(), "Cylinder"),
        (lambda: ops.mesh.primitive_uv_sphere_add(), "Ball"),
    ],
)
@pytest.mark.parametrize("turn", [(0, 0, math.radians(30)), (0.4, 1.9, -0.7)])
def test_primitive_whose_rotation_was_applied_is_that_primitive(add, shape, turn, export):
    add()
    points = [vertex.co.copy() for vertex in bpy.context.object.data.vertices]
    faces = [face.vertices[:] for face in bpy.context.object.data.polygons]
    ops.object.delete()
    for point in points:
        point.rotate(Euler(turn))
    mesh = bpy.data.meshes.new("It")
    mesh.from_pydata(points, [], faces)
    scenes.add("It", mesh)
    part = export()["It"]
    assert kind(part) == shape
    assert_fills(part, scenes.vertices()["It"])


def test_stretched_box_is_still_a_block_after_apply_rotation_alone(export):
    scenes.select(box("It", (1, 2, 3), turn=(0.4, 1.9, -0.7)))
    ops.object.transform_apply(location=False, rotation=True, scale=False)
    part = export()["It"]
    assert kind(part) == "Block"
    assert_fills(part, scenes.vertices()["It"])


def test_colour_is_that_of_the_material_which_the_faces_use(export):
    obj = box("It")
    material(obj), material(obj, (0, 0, 1, 1))
    obj.data.polygons.foreach_set("material_index", [1] * 6)
    part = export()["It"]
    assert (kind(part), part.props["Color3uint8"]) == ("Block", (0, 0, 255))


def test_change_of_shape_redraws_our_mesh_and_keeps_the_users_material(stock, export):
    obj = stock()
    obj.data.materials.clear()
    mine = material(obj)
    apply_all(obj)
    obj.rootpart.class_name = "WedgePart"
    part = export()["It"]
    assert (part.cls, len(obj.data.vertices), obj.active_material) == ("WedgePart", 6, mine)
    assert part.props["size"] == approx((2, 3, 4))
    assert_fills(part, scenes.vertices()["It"])


def test_change_of_shape_never_redraws_an_edited_mesh(stock, export):
    dent(obj := stock())
    before = scenes.vertices()
    obj.rootpart.shape = "Ball"
    assert not scenes.moved(before, scenes.vertices())
    assert kind(export()["It"]) == "MeshPart"


def test_shape_set_by_hand_on_the_users_mesh_exports_what_is_drawn(export):
    data = box("It").rootpart
    data.class_name, data.shape = "Seat", "Ball"
    part = export()["It"]
    assert (part.cls, part.props["shape"]) == ("Seat", 1)


def test_mesh_part_made_a_block_and_back_has_its_mesh_again(gun, export, tmp_path):
    obj, saved = gun
    obj.rootpart.class_name = "Part"
    assert [kind(part) for part in export().values()] == ["Block"]
    obj.rootpart.class_name = "MeshPart"
    (part,) = export().values()
    assert (part.props["MeshId"], has_upload(tmp_path)) == (saved.props["MeshId"], False)


def test_editing_one_arm_leaves_its_twin(export):
    ops.rootpart.add_rig(kind="R6")
    dent(named("Left Arm"))
    assert [name for name, part in export().items() if kind(part) != "Block"] == ["Left Arm"]


def test_equal_parts_of_a_large_model_share_a_mesh(tmp_path):
    scenes.import_model(Model([Part(cframe=CFrame(x, 0, 0)) for x in range(300)]), tmp_path)
    assert len({obj.data for obj in scenes.meshes()}) == 1
