"""A part's Color and Transparency are those that its material shows."""

import bpy
import corpus
import pytest
import scenes
from pytest import approx
from scenes import box, named

from rootpart.core import Model, Part

pytestmark = [
    pytest.mark.usefixtures("scene"),
    pytest.mark.filterwarnings("ignore:.*use_nodes:DeprecationWarning"),
]
RED, GREEN = (1, 0, 0, 1), (0, 1, 0, 1)


@pytest.fixture
def look(tmp_path):
    def of_export():
        bpy.ops.rootpart.export_file(filepath=str(path := tmp_path / "out.rbxm"))
        (part,) = (own for own in corpus.second_reader().read(path) if "size" in own.props)
        return (*part.props["Color3uint8"], part.props["Transparency"])

    return of_export


def painted(obj):
    """A new material's node tree, its shader and its output's socket."""
    material = bpy.data.materials.new("Mine")
    material.use_nodes = True
    obj.data.materials.append(material)
    tree = material.node_tree
    return tree, tree.nodes["Principled BSDF"], tree.nodes["Material Output"].inputs["Surface"]


def test_transparent_part_renders_transparent(tmp_path, look):
    scenes.import_model(Model([Part("Glass", color=(255, 0, 0), transparency=0.8)]), tmp_path)
    material = named("Glass").active_material
    assert material.use_nodes
    assert material.surface_render_method == "BLENDED"
    assert material.node_tree.nodes["Principled BSDF"].inputs["Alpha"].default_value == approx(0.2)
    assert look() == approx((255, 0, 0, 0.8))


def test_alpha_survives_the_nodes_that_blender_5_gives_to_an_older_material(look):
    _, shader, _ = painted(obj := box("Glass"))
    obj.active_material.diffuse_color = shader.inputs["Base Color"].default_value = (1, 0, 0, 0.2)
    assert look() == approx((255, 0, 0, 0.8))


@pytest.mark.skipif(bpy.app.version >= (5, 0), reason="Blender 5 cannot turn nodes off")
def test_nodes_that_are_turned_off_have_no_say(look):
    _, shader, _ = painted(obj := box("Box"))
    shader.inputs["Base Color"].default_value = GREEN
    obj.active_material.diffuse_color, obj.active_material.use_nodes = RED, False
    assert look() == (255, 0, 0, 0)


@pytest.mark.parametrize("kind", ["BsdfPrincipled", "BsdfDiffuse", "Emission"])
def test_colour_is_that_of_the_shader_which_feeds_the_output(kind, look):
    tree, unused, surface = painted(box("Box"))
    unused.inputs["Base Color"].default_value = GREEN
    used = tree.nodes.new(f"ShaderNode{kind}")
    used.inputs[0].default_value = RED
    tree.links.new(used.outputs[0], surface)
    assert look() == (255, 0, 0, 0)


def test_colour_is_followed_through_reroutes_and_groups(look):
    tree, _, surface = painted(box("Box"))
    inner = bpy.data.node_groups.new("Paint", "ShaderNodeTree")
    inner.interface.new_socket("Tint", in_out="INPUT", socket_type="NodeSocketColor")
    inner.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    start, shader, end = map(
        inner.nodes.new, ("NodeGroupInput", "ShaderNodeBsdfPrincipled", "NodeGroupOutput")
    )
    inner.links.new(start.outputs[0], shader.inputs["Base Color"])
    inner.links.new(shader.outputs[0], end.inputs[0])
    color, reroute, group = map(tree.nodes.new, ("ShaderNodeRGB", "NodeReroute", "ShaderNodeGroup"))
    group.node_tree, color.outputs[0].default_value = inner, RED
    tree.links.new(color.outputs[0], reroute.inputs[0])
    tree.links.new(reroute.outputs[0], group.inputs[0])
    tree.links.new(group.outputs[0], surface)
    assert look() == (255, 0, 0, 0)


def test_mix_with_a_transparent_shader_is_a_transparency(look):
    tree, shader, surface = painted(box("Box"))
    shader.inputs["Base Color"].default_value = RED
    mix, clear = map(tree.nodes.new, ("ShaderNodeMixShader", "ShaderNodeBsdfTransparent"))
    mix.inputs[0].default_value = 0.25
    tree.links.new(shader.outputs[0], mix.inputs[1])
    tree.links.new(clear.outputs[0], mix.inputs[2])
    tree.links.new(mix.outputs[0], surface)
    assert look() == (255, 0, 0, 0.25)
