"""Any object that shows geometry is a part."""

import bpy
import exported
import numpy as np
import pytest
import scenes
from exported import assert_fills, kind
from scenes import box, named, select

from rootpart.addon import auto_sync
from rootpart.addon.meshes import staging
from rootpart.addon.read import eligibility

pytestmark = pytest.mark.usefixtures("scene")
ops = bpy.ops


@pytest.fixture
def export(tmp_path):
    return lambda: exported.parts(tmp_path)


def shown(name):
    """The vertices of all that Blender draws for an object."""
    found = []
    for entry in bpy.context.evaluated_depsgraph_get().object_instances:
        owner = entry.parent if entry.is_instance else entry.object
        if owner.name == name and entry.object.type == "MESH":
            found += [entry.matrix_world @ vertex.co for vertex in entry.object.data.vertices]
    return np.array(found)


def added(operator, **options):
    operator(location=(1, 2, 3), rotation=(0.3, 0, 0.5), **options)
    bpy.context.object.name = "It"
    return bpy.context.object


def text():
    obj = added(ops.object.text_add)
    obj.data.extrude = 0.1
    return lambda: setattr(obj.data, "body", "Longer text")


def bevelled_curve():
    ops.curve.primitive_bezier_circle_add(radius=0.2)
    profile, obj = bpy.context.object, added(ops.curve.primitive_bezier_curve_add)
    obj.data.bevel_mode, obj.data.bevel_object = "OBJECT", profile
    return lambda: setattr(profile, "scale", (2, 2, 2))


def surface():
    obj = added(ops.surface.primitive_nurbs_surface_torus_add)
    return lambda: setattr(obj.data.splines[0].points[0], "co", (4, 4, 4, 1))


def metaballs():
    added(ops.object.metaball_add)
    ops.object.metaball_add(location=(2, 2, 3))
    other = bpy.context.object
    other.name = "It.001"
    return lambda: setattr(other, "location", (3, 2, 3))


def instancer(kind="VERTS"):
    obj, source = added(ops.mesh.primitive_grid_add), box("Source", 0.3, (1, 2, 4))
    scenes.parent(source, obj)
    obj.instance_type = kind
    source.hide_set(True)
    return lambda: setattr(source, "scale", (1, 1, 2))


def face_instancer():
    return instancer("FACES")


def hidden_source():
    source = box("Source", 0.3, in_mesh=True)
    bpy.context.scene.collection.objects.unlink(source)
    bpy.context.scene.collection.children.link(kit := bpy.data.collections.new("Kit"))
    kit.objects.link(source)
    bpy.context.view_layer.layer_collection.children["Kit"].exclude = True
    return source


def particles():
    obj = added(ops.mesh.primitive_grid_add)
    ops.object.particle_system_add()
    settings = obj.particle_systems[0].settings
    settings.type, settings.count, settings.render_type = "HAIR", 5, "OBJECT"
    settings.instance_object = hidden_source()
    return lambda: setattr(settings, "particle_size", 0.5)


def geometry_nodes():
    obj, tree = added(ops.mesh.primitive_grid_add), bpy.data.node_groups.new("", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints")
    start, info, scatter, end = map(tree.nodes.new, ("NodeGroupInput", *kinds, "NodeGroupOutput"))
    info.inputs["Object"].default_value = hidden_source()
    tree.links.new(start.outputs[0], scatter.inputs["Points"])
    tree.links.new(info.outputs["Geometry"], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], end.inputs[0])
    obj.modifiers.new("Scatter", "NODES").node_group = tree
    return lambda: setattr(scatter.inputs["Scale"], "default_value", (1, 2, 3))


KINDS = [
    text, bevelled_curve, surface, metaballs, instancer, face_instancer, particles, geometry_nodes
]  # fmt: skip


@pytest.mark.parametrize("make", KINDS)
def test_object_with_faces_is_one_mesh_part_that_follows_its_edits(make, export):
    edit, sizes = make(), set()
    for _ in range(2):
        (part,) = export().values()
        assert (part.name, kind(part)) == ("It", "MeshPart")
        assert_fills(part, shown("It"))
        sizes.add(part.props["size"])
        edit()
    assert len(sizes) == 2


def boolean():
    box("It").modifiers.new("Cut", "BOOLEAN").object = box("Cutter", 0.5, (0.5, 0, 0))


@pytest.mark.parametrize("make", [*KINDS, boolean])
def test_unchanged_object_is_not_evaluated_again(make, monkeypatch):
    make()
    scenes.reading()
    monkeypatch.setattr(staging, "staged", None)
    auto_sync.tick()
    assert [part.label for part in scenes.reading().model.parts] == ["It"]


def test_text_can_be_joined_and_synced(export):
    text()
    before = shown("It")
    scenes.join(box("Board", (4, 4, 1)), named("It"))
    ops.rootpart.sync()
    assert scenes.part_above(named("It")) == named("Board")
    assert np.allclose(shown("It"), before, atol=1e-4)
    assert_fills(export()["It"], before)


def test_source_that_is_shown_is_a_part_and_sync_leaves_its_instances(export):
    instancer()
    named("Source").hide_set(False)
    named("Source").rootpart.anchored = True
    scenes.join(named("It"), box("Other"))
    before = shown("It")
    ops.rootpart.sync()
    assert np.allclose(shown("It"), before)
    assert set(export()) == {"It", "Source", "Other"}


def test_excluded_collection_goes_out_only_where_it_is_instanced(export):
    hidden_source()
    ops.object.collection_instance_add(collection="Kit", location=(5, 0, 0))
    export()
    assert [part.label for part in scenes.reading().model.parts] == ["Kit.Source"]
    assert export()["Source"].props["CFrame"][:3] == (-5, 0, 0)


def test_boolean_operand_is_a_part_only_if_it_is_imported_or_jointed(export, samples):
    ops.rootpart.import_file(filepath=str(samples / "r6.rbxm"))
    wall = box("Wall", (9, 0.2, 9))
    for operand in (named("Head"), box("Cutter")):
        wall.modifiers.new("Cut", "BOOLEAN").object = operand
    assert {"Head", "Cutter"} & set(export()) == {"Head"}


def test_geometry_that_is_no_part_has_a_reason():
    box("Backdrop").rootpart.is_part = False
    box("Wall").modifiers.new("Cut", "BOOLEAN").object = box("Cutter")
    box("Hat_Att")
    ops.curve.primitive_bezier_curve_add()
    select()
    reasons = eligibility.left_out(scenes.reading().part_index.hierarchy)
    assert {obj.name: reason.split()[-1] for obj, reason in reasons.items()} == {
        "Backdrop": "off",
        "Cutter": "shape",
        "Hat_Att": "cage",
    }
