"""Meshes that Roblox does not have: shaped, textured and skinned."""

import bpy
import numpy as np
import scenes

SPINE = {"Base": ((0, 0, 0), (0, 0, 1), None), "Tip": ((0, 0, 1), (0, 0, 2), "Base")}


def monkey(name, at=(0, 0, 0), turn=(0, 0, 0), scale=(1, 1, 1)):
    bpy.ops.mesh.primitive_monkey_add(location=at, rotation=turn)
    obj = bpy.context.object
    obj.name, obj.scale = name, scale
    return obj


def picture(name="Picture", color=(1, 0, 0, 1)):
    """An image that was painted and never saved."""
    image = bpy.data.images.new(name, 4, 4)
    image.pixels = color * 16
    return image


def material(name, color=(0.8, 0.8, 0.8, 1), image=None, bumps=None):
    made = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        made.use_nodes = True
    tree, made.diffuse_color = made.node_tree, color
    shader = tree.nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value = color

    def plug(shown, socket):
        texture = tree.nodes.new("ShaderNodeTexImage")
        texture.image = shown
        tree.links.new(texture.outputs["Color"], socket)

    if image:
        plug(image, shader.inputs["Base Color"])
    if bumps:
        normals = tree.nodes.new("ShaderNodeNormalMap")
        tree.links.new(normals.outputs[0], shader.inputs["Normal"])
        plug(bumps, normals.inputs["Color"])
    return made


def two_tone(obj):
    for name, color in (("Red", (1, 0, 0, 1)), ("Blue", (0, 0, 1, 1))):
        obj.data.materials.append(material(name, color))
    for face in obj.data.polygons:
        face.material_index = int(face.center.x > 0)
    return obj


def studded(obj):
    """Geometry nodes that show a small cube at each vertex, as instances."""
    tree = bpy.data.node_groups.new("Studs", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeMeshCube", "GeometryNodeInstanceOnPoints")
    given, cube, spread = map(tree.nodes.new, kinds)
    tree.links.new(given.outputs[0], spread.inputs["Points"])
    tree.links.new(cube.outputs[0], spread.inputs["Instance"])
    tree.links.new(spread.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    obj.modifiers.new("Studs", "NODES").node_group = tree


def worm(name="Worm", turn=(0, 0, 0), skeleton=None):
    """A mesh that two bones bend, and its armature."""
    skeleton = skeleton or scenes.armature(SPINE)
    obj = monkey(name, (0, 0, 1), turn)
    scenes.skin(obj, skeleton, {"Base": range(300), "Tip": range(200, 507)})
    return obj, skeleton


def in_roblox(points):
    return np.asarray(points)[..., [0, 2, 1]] * (-1, 1, 1)


def apart(ours, theirs):
    """How far the furthest point of either is from the other's."""
    distances = np.linalg.norm(np.asarray(ours)[:, None] - theirs, axis=2)
    return max(distances.min(axis=0).max(), distances.min(axis=1).max())
