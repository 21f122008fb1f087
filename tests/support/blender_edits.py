"""What people do to a rig with Blender's own operators and settings. Each acts on the selection."""

import math
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import bpy
import scenes

ops = bpy.ops
SAME, STILL, TOGETHER = "Same", "Still", "Together"
ONE, PARTS = ("part",), ("part", "root")
MESHES, ANY = (*PARTS, "all"), (*PARTS, "all", "armature")


class Edit(NamedTuple):
    #: If it hides something, it returns a function that shows it again.
    do: Callable
    targets: tuple
    #: The law that holds besides the first.
    law: str = SAME
    #: The targets for which it holds, if not all.
    whole: tuple = ANY


def single_user():
    """Blender applies no transform to a mesh that objects share."""
    ops.object.make_single_user(obdata=True)


def active():
    return bpy.context.view_layer.objects.active


def steps(*functions):
    def do():
        for function in functions:
            function()

    return do


def setting(name, value):
    def do():
        for obj in bpy.context.selected_objects:
            setattr(obj, name, value)

    return do


def apply(location=False, rotation=False, scale=False):
    options = {"location": location, "rotation": rotation, "scale": scale}
    return steps(single_user, partial(ops.object.transform_apply, **options))


def origin(kind, **options):
    return steps(single_user, partial(ops.object.origin_set, type=kind, **options))


def in_edit_mode(*functions, leave=True):
    def do():
        ops.object.mode_set(mode="EDIT")
        ops.mesh.select_all(action="SELECT")
        steps(*functions)()
        if leave:
            ops.object.mode_set(mode="OBJECT")

    return do


def first_face():
    ops.mesh.select_all(action="DESELECT")
    ops.object.mode_set(mode="OBJECT")
    for index in active().data.polygons[0].vertices:
        active().data.vertices[index].select = True
    ops.object.mode_set(mode="EDIT")
    ops.mesh.select_mode(type="VERT")


def modifier(kind, **settings):
    def do():
        ops.object.modifier_add(type=kind)
        added = active().modifiers.active
        for name, value in settings.items():
            setattr(added, name, value)
        # Roblox skins a finished mesh, so an Armature modifier stays last.
        ops.object.modifier_move_to_index(modifier=added.name, index=0)

    return do


def apply_modifier():
    ops.object.modifier_apply(modifier=active().modifiers[0].name, single_user=True)


def beside(add, **options):
    """Add an object by the active one, which stays the only one selected."""
    obj = active()
    add(location=obj.matrix_world @ obj.data.vertices[0].co, **options)
    added = active()
    scenes.select(obj)
    return added


def cut():
    # Askew, because rounding decides what Blender 4.3 cuts where faces are parallel.
    cutter = beside(ops.mesh.primitive_cube_add, size=0.4, rotation=(0.3, 0.5, 0.7))
    modifier("BOOLEAN", object=cutter)()
    cutter.parent, cutter.matrix_parent_inverse = active(), active().matrix_world.inverted()
    cutter.hide_viewport = True


def hook():
    """Pull one vertex aside with an Empty."""
    handle = beside(ops.object.empty_add)
    scenes.parent(handle, active())
    modifier("HOOK", object=handle)()
    active().modifiers[0].vertex_indices_set([0])
    active().update_tag()
    handle.location.z += 0.3


def scatter():
    """Geometry nodes that put a small cube on each vertex, as instances."""
    ops.node.new_geometry_nodes_modifier()
    tree = active().modifiers.active.node_group
    given, result = tree.nodes["Group Input"], tree.nodes["Group Output"]
    cube, spread, join = (
        tree.nodes.new(f"GeometryNode{kind}")
        for kind in ("MeshCube", "InstanceOnPoints", "JoinGeometry")
    )
    cube.inputs["Size"].default_value = (0.1, 0.1, 0.1)
    for source, socket in (
        (given, spread.inputs["Points"]),
        (cube, spread.inputs["Instance"]),
        (given, join.inputs[0]),
        (spread, join.inputs[0]),
        (join, result.inputs[0]),
    ):
        tree.links.new(source.outputs[0], socket)


def second_material():
    paint()
    ops.object.material_slot_add()
    active().active_material = bpy.data.materials.new("Trim")
    ops.object.mode_set(mode="EDIT")
    first_face()
    ops.object.material_slot_assign()
    ops.object.mode_set(mode="OBJECT")


def other_mesh():
    donor = beside(ops.mesh.primitive_cone_add, vertices=5)
    obj = active()
    scenes.select(obj, donor)
    ops.object.make_links_data(type="OBDATA")
    scenes.select(donor)
    ops.object.delete()


def join_cube():
    scenes.select(beside(ops.mesh.primitive_cube_add, size=0.5), active())
    ops.object.join()


def hang(add, **options):
    """Ctrl-P a new object to the active one."""

    def do():
        scenes.select(beside(add, **options), active())
        ops.object.parent_set(type="OBJECT", keep_transform=True)

    return do


def under_empty():
    tops = [obj for obj in bpy.context.selected_objects if not obj.parent]
    ops.object.empty_add(location=(1, 1, 1), rotation=(0, 0, 0.5))
    scenes.select(*tops, active())
    ops.object.parent_set(type="OBJECT", keep_transform=True)


def to_root():
    root = active()
    while root.parent:
        root = root.parent
    if root != active():
        scenes.select(active(), root)
        ops.object.parent_set(type="OBJECT", keep_transform=True)


def shape_key():
    single_user()
    ops.object.shape_key_add()
    ops.object.shape_key_add()
    key = active().active_shape_key
    key.data[0].co *= 1.5
    key.value = 1


def paint():
    single_user()
    material = bpy.data.materials.new("Paint")
    material.diffuse_color = (0.8, 0.1, 0.2, 0.5)
    active().active_material = material


def bevelled_curve():
    curve = beside(ops.curve.primitive_bezier_curve_add).data
    curve.bevel_depth, curve.resolution_u, curve.bevel_resolution = 0.1, 3, 0


def text():
    letters = beside(ops.object.text_add).data
    letters.body, letters.extrude, letters.resolution_u = "L", 0.1, 1


def instance_on(kind):
    def do():
        ops.mesh.primitive_plane_add(location=(8, 0, 0))
        plane = active()
        ops.mesh.primitive_cube_add(size=0.5, location=(8, 0, 1))
        active().name = "Stud"
        scenes.select(active(), plane)
        ops.object.parent_set(type="OBJECT")
        plane.instance_type = kind

    return do


def instance_collection():
    collection = next(iter(bpy.context.scene.collection.children), None)
    if collection is None:
        collection = bpy.data.collections.new("Original")
        for obj in bpy.context.selected_objects:
            collection.objects.link(obj)
    ops.object.collection_instance_add(
        collection=collection.name, location=(20, 0, 0), rotation=(0, 0, 1)
    )


def to_new_collection():
    collection = bpy.data.collections.new("Sorted")
    bpy.context.scene.collection.children.link(collection)
    for obj in bpy.context.selected_objects:
        for old in obj.users_collection:
            old.objects.unlink(obj)
        collection.objects.link(obj)


def hide():
    in_viewport(ops.object.hide_view_set)
    return partial(in_viewport, ops.object.hide_view_clear)


def in_viewport(operator, **options):
    area = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D")
    with bpy.context.temp_override(area=area, region=area.regions[-1]):
        operator(**options)


def exclude():
    tops = bpy.context.view_layer.layer_collection.children

    def switch(is_off):
        for own in tops:
            own.exclude = is_off

    switch(True)
    return partial(switch, False)


def disable():
    objects = bpy.context.selected_objects

    def switch(is_off):
        for obj in objects:
            obj.hide_viewport = is_off

    switch(True)
    return partial(switch, False)


def sync_in_second_scene():
    window, first, chosen = bpy.context.window, bpy.context.scene, bpy.context.selected_objects
    ops.scene.new(type="EMPTY")
    for obj in chosen:
        window.scene.collection.objects.link(obj)
    ops.rootpart.sync()
    window.scene = first


def undo_delete():
    ops.ed.undo_push()
    ops.object.delete()
    ops.ed.undo_push()
    ops.ed.undo()


def reopen():
    with tempfile.TemporaryDirectory() as folder:
        scenes.reopen(Path(folder))


def move_bones():
    ops.object.mode_set(mode="EDIT")
    bone = active().data.edit_bones[-1]
    bone.head.z += 0.3
    bone.tail.z += 0.3
    ops.object.mode_set(mode="OBJECT")


def rigid_body():
    ops.rigidbody.objects_add(type="PASSIVE")


move = partial(ops.transform.translate, value=(3, -1, 2))
nudge = partial(ops.transform.translate, value=(0.2, 0.1, 0.3))
turn = partial(ops.transform.rotate, value=0.6, orient_axis="X")
quarter_turn = partial(ops.transform.rotate, value=math.pi / 2, orient_axis="Z")
double = partial(ops.transform.resize, value=(2, 2, 2))
aside = partial(ops.transform.translate, value=(12, 0, 0))
bevel = modifier("BEVEL", width=0.05)
apply_all = apply(location=True, rotation=True, scale=True)
#: With these selected, a move or a turn takes the whole of a rig that is one tree.
TOPS = ("root", "all", "armature")

EDITS = {
    # Object > Transform, Mirror, Clear and Snap
    "move": Edit(move, ANY, TOGETHER, TOPS),
    "turn": Edit(turn, ANY, TOGETHER, TOPS),
    "quarter_turn": Edit(quarter_turn, ANY, TOGETHER, TOPS),
    "double": Edit(double, ANY, TOGETHER, ("all",)),
    "shrink": Edit(partial(ops.transform.resize, value=[0.6] * 3), MESHES, TOGETHER, ("all",)),
    "stretch": Edit(partial(ops.transform.resize, value=(1, 1.5, 1), orient_type="LOCAL"), PARTS),
    "flip": Edit(partial(ops.transform.mirror, constraint_axis=(True, False, False)), MESHES),
    "randomize": Edit(partial(ops.object.randomize_transform, loc=[1] * 3, rot=[1] * 3), PARTS),
    "clear_location": Edit(ops.object.location_clear, ANY),
    "clear_rotation": Edit(ops.object.rotation_clear, ANY),
    "clear_scale": Edit(ops.object.scale_clear, ANY),
    "snap_to_cursor": Edit(partial(in_viewport, ops.view3d.snap_selected_to_cursor), PARTS),
    "dimensions": Edit(setting("dimensions", (1, 2, 3)), PARTS),
    "delta_location": Edit(setting("delta_location", (0, 0.5, 1)), PARTS, TOGETHER, ("root",)),
    "quaternion_mode": Edit(setting("rotation_mode", "QUATERNION"), PARTS, STILL),
    # Object > Apply
    "apply_location": Edit(apply(location=True), ANY, STILL),
    "apply_rotation": Edit(apply(rotation=True), ANY, STILL),
    "apply_scale": Edit(apply(scale=True), ANY, STILL),
    "apply_transforms": Edit(apply_all, ANY, STILL),
    "apply_to_deltas": Edit(partial(ops.object.transforms_to_deltas, mode="ALL"), ANY, STILL),
    "apply_visual": Edit(ops.object.visual_transform_apply, ANY, STILL),
    "apply_parent_inverse": Edit(ops.object.parent_inverse_apply, PARTS, STILL),
    "turn_and_apply": Edit(steps(turn, apply(rotation=True)), ("all",), TOGETHER),
    "quarter_and_apply": Edit(steps(quarter_turn, apply(rotation=True)), ("all",), TOGETHER),
    "double_and_apply": Edit(steps(double, apply(scale=True)), ("all",), TOGETHER),
    "move_and_apply": Edit(steps(move, apply_all), ("all",), TOGETHER),
    # Object > Set Origin
    "origin_to_cursor": Edit(origin("ORIGIN_CURSOR"), ANY, STILL),
    "origin_to_geometry": Edit(origin("ORIGIN_GEOMETRY", center="MEDIAN"), ANY, STILL),
    "origin_to_mass": Edit(origin("ORIGIN_CENTER_OF_VOLUME"), MESHES, STILL),
    "geometry_to_origin": Edit(origin("GEOMETRY_ORIGIN"), MESHES),
    # Object > Parent
    "parent_to_empty": Edit(under_empty, ("all",), STILL),
    "parent_to_root": Edit(to_root, ONE),
    "parent_new_cube": Edit(hang(ops.mesh.primitive_cube_add, size=0.5), PARTS),
    "unparent": Edit(partial(ops.object.parent_clear, type="CLEAR"), ONE),
    "unparent_in_place": Edit(partial(ops.object.parent_clear, type="CLEAR_KEEP_TRANSFORM"), ONE),
    "clear_parent_inverse": Edit(partial(ops.object.parent_clear, type="CLEAR_INVERSE"), ONE),
    # Edit Mode
    "mesh_untouched": Edit(in_edit_mode(), MESHES, STILL),
    "mesh_triangulate": Edit(in_edit_mode(ops.mesh.quads_convert_to_tris), PARTS),
    "mesh_double": Edit(in_edit_mode(double), MESHES),
    "mesh_double_and_stay": Edit(in_edit_mode(double, leave=False), PARTS),
    "mesh_move": Edit(in_edit_mode(nudge), MESHES),
    "mesh_turn": Edit(in_edit_mode(turn), PARTS),
    "mesh_move_face": Edit(in_edit_mode(first_face, nudge), PARTS),
    "mesh_extrude": Edit(in_edit_mode(first_face, ops.mesh.extrude_region, nudge), PARTS),
    "mesh_bevel": Edit(in_edit_mode(partial(ops.mesh.bevel, offset=0.05, clamp_overlap=True)), ONE),
    "mesh_subdivide": Edit(in_edit_mode(ops.mesh.subdivide), PARTS),
    "mesh_delete_face": Edit(in_edit_mode(first_face, partial(ops.mesh.delete, type="FACE")), ONE),
    "mesh_separate": Edit(in_edit_mode(ops.mesh.duplicate, move, ops.mesh.separate), ONE),
    "bone_move": Edit(move_bones, ("armature",)),
    # Modifiers and mesh data
    "bevel_modifier": Edit(bevel, PARTS),
    "subsurf_modifier": Edit(modifier("SUBSURF", levels=1), ONE),
    "array_modifier": Edit(modifier("ARRAY"), PARTS),
    "mirror_modifier": Edit(modifier("MIRROR"), ONE),
    "solidify_modifier": Edit(modifier("SOLIDIFY", thickness=-0.1), ONE),
    "boolean_modifier": Edit(cut, ONE),
    "twist_modifier": Edit(modifier("SIMPLE_DEFORM"), ONE),
    "hook_modifier": Edit(hook, ONE),
    "geometry_nodes": Edit(scatter, ("root",)),
    "applied_modifier": Edit(steps(bevel, apply_modifier), PARTS),
    "convert_to_mesh": Edit(steps(bevel, partial(ops.object.convert, target="MESH")), ONE),
    "shape_key": Edit(shape_key, PARTS),
    "other_mesh": Edit(other_mesh, PARTS),
    "join_cube": Edit(join_cube, PARTS),
    "single_user": Edit(single_user, MESHES, STILL),
    "shade_smooth": Edit(ops.object.shade_smooth, MESHES, STILL),
    "material": Edit(paint, PARTS),
    "second_material": Edit(second_material, PARTS),
    # Other geometry, and instancing
    "add_text": Edit(text, ONE),
    "add_curve": Edit(bevelled_curve, ONE),
    "add_metaball": Edit(partial(beside, ops.object.metaball_add, radius=1), ONE),
    "instance_on_vertices": Edit(instance_on("VERTS"), ONE),
    "instance_on_faces": Edit(instance_on("FACES"), ONE),
    "instance_collection": Edit(instance_collection, ("all",)),
    "instances_made_real": Edit(steps(instance_on("VERTS"), ops.object.duplicates_make_real), ONE),
    # Duplication and deletion
    "duplicate": Edit(steps(ops.object.duplicate, aside), MESHES),
    "duplicate_linked": Edit(steps(partial(ops.object.duplicate, linked=True), aside), MESHES),
    "delete": Edit(ops.object.delete, (*PARTS, "armature")),
    "undo_delete": Edit(undo_delete, ANY, STILL),
    # Visibility, collections, scenes and files
    "hide": Edit(hide, ANY, STILL),
    "disable_in_viewports": Edit(disable, ANY, STILL),
    "exclude_collection": Edit(exclude, ("all",), STILL),
    "new_collection": Edit(to_new_collection, MESHES),
    "passive_rigid_body": Edit(rigid_body, ("root",)),
    "change_frame": Edit(lambda: bpy.context.scene.frame_set(7), ("all",), STILL),
    "linked_scene": Edit(partial(ops.scene.new, type="LINK_COPY"), ("all",), STILL),
    "copied_scene": Edit(partial(ops.scene.new, type="FULL_COPY"), ("all",)),
    "second_scene": Edit(sync_in_second_scene, PARTS, STILL),
    "reopen": Edit(reopen, ("all",), STILL),
    # RootPart's own
    "sync": Edit(ops.rootpart.sync, ("all",), STILL),
}
