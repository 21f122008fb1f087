"""What goes in the .glb or .fbx for Studio's importer, and what stays out."""

import struct
import zlib

import bpy
import corpus
import gltf
import numpy as np
import pytest
import scenes
from custom_meshes import apart, material, monkey, picture, two_tone, worm
from scenes import box, named

from rootpart.addon.data import importers
from rootpart.addon.exporting import export_meshes, export_model, mesh_geometry, new_meshes
from rootpart.addon.read import part_details
from rootpart.core import load, physics, solve
from rootpart.core.errors import RootPartError
from rootpart.core.mesh_files import glb
from rootpart.core.rigging.block_rigs import stock_rig

pytestmark = pytest.mark.usefixtures("scene")
either_format = pytest.mark.parametrize("suffix", [".glb", ".fbx"])


def export(path):
    before = scenes.state(), bpy.context.scene.frame_current, len(bpy.data.images)
    notes = export_model.export(bpy.context.scene, str(path)).notes
    assert (scenes.state(), bpy.context.scene.frame_current, len(bpy.data.images)) == before
    return " ".join(notes)


def reopened(path):
    """The file's meshes, as Blender's own importer sees them."""
    scenes.empty()
    found = importers.import_scene(str(path))
    shapes = {bone.custom_shape for obj in found if obj.pose for bone in obj.pose.bones}
    return {obj.name: obj for obj in found if obj.type == "MESH" and obj not in shapes}


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@either_format
def test_mesh_file_has_one_unit_to_the_stud(suffix, tmp_path):
    bpy.context.scene.rootpart.studs_per_unit = 2
    bpy.context.scene.unit_settings.scale_length = 0.28
    monkey("Head", (1, 2, 3), (0, 0, 1), (1, 2, 3))
    (part,) = scenes.reading().model.parts
    export(path := tmp_path / f"head{suffix}")
    assert [obj.data.name for obj in reopened(path).values()] == ["Head_Geo"]
    (back,) = scenes.reading().model.parts
    assert (back.name, back.size, back.cframe.position) == (
        "Head",
        pytest.approx(part.size, rel=1e-4),
        pytest.approx(part.cframe.position),
    )


@either_format
@pytest.mark.parametrize("by_envelopes", [False, True])
def test_skin_bends_in_the_file_as_in_blender(by_envelopes, suffix, tmp_path):
    def bent(name):
        bone = named("Armature").pose.bones["Tip"]
        bone.rotation_mode, bone.rotation_euler = "XYZ", (1, 0, 0)
        return scenes.vertices()[name]

    obj, skeleton = worm(turn=(0.2, 0, 1))
    skeleton.scale = (2, 2, 2)
    obj.modifiers.move(obj.modifiers.find(obj.modifiers.new("Cut", "SUBSURF").name), 0)
    if by_envelopes:
        obj.vertex_groups.clear()
        obj.modifiers["Armature"].use_bone_envelopes = True
        for bone in skeleton.data.bones:
            bone.envelope_distance = 2
    wanted = bent("Worm")
    export(path := tmp_path / f"worm{suffix}")
    reopened(path)
    assert apart(bent("Worm_Geo"), wanted) < 1e-3


@either_format
@pytest.mark.parametrize("wiring", ["straight", "through a node", "no principled"])
def test_unsaved_texture_goes_out_with_its_uvs(suffix, wiring, tmp_path):
    obj = monkey("Head")
    obj.data.materials.append(paint := material("Paint", image=picture(color=(0, 1, 0.2, 1))))
    nodes, link = paint.node_tree.nodes, paint.node_tree.links.new
    color = nodes["Image Texture"].outputs["Color"]
    if wiring == "through a node":
        link(color, (gamma := nodes.new("ShaderNodeGamma")).inputs[0])
        link(gamma.outputs[0], nodes["Principled BSDF"].inputs["Base Color"])
    elif wiring == "no principled":
        link(color, (diffuse := nodes.new("ShaderNodeBsdfDiffuse")).inputs[0])
        link(diffuse.outputs[0], nodes["Material Output"].inputs[0])
    uvs = [own.vector[:] for own in obj.data.uv_layers[0].uv]
    export(path := tmp_path / f"head{suffix}")
    mesh = reopened(path)["Head_Geo"].data
    (image,) = {
        node.image for node in mesh.materials[0].node_tree.nodes if node.type == "TEX_IMAGE"
    }
    assert image.pixels[:4] == pytest.approx((0, 1, 0.2, 1), abs=0.01)
    assert apart([own.vector[:] for own in mesh.uv_layers[0].uv], uvs) < 1e-5


@either_format
def test_vertex_colours_go_out(suffix, tmp_path):
    for corner in monkey("Head").data.color_attributes.new("Tint", "BYTE_COLOR", "POINT").data:
        corner.color = (0, 1, 0, 1)
    export(path := tmp_path / f"head{suffix}")
    colors = reopened(path)["Head_Geo"].data.color_attributes[0].data
    assert {own.color[:] for own in colors} == {(0, 1, 0, 1)}


def with_note(path, note):
    data = path.read_bytes()
    if path.suffix == ".jpg":
        return path.write_bytes(
            data[:2] + b"\xff\xfe" + struct.pack(">H", len(note) + 2) + note + data[2:]
        )
    chunk = b"tEXtFile\0" + note
    chunk = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return path.write_bytes(data[:33] + chunk + data[33:])


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".rbxmx"])
def test_no_file_holds_a_local_path(suffix, tmp_path):
    (folder := tmp_path / "private_folder").mkdir()
    for at, kind in enumerate(("png", "jpg")):
        image = picture()
        image.file_format = "PNG" if kind == "png" else "JPEG"
        image.save(filepath=str(path := folder / f"skin.{kind}"))
        with_note(path, bytes(folder))
        obj = monkey(kind, (4 * at, 0, 0))
        obj.data.materials.append(material(kind, image=bpy.data.images.load(str(path))))
        obj["source"] = obj.active_material["source"] = str(folder)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "scene.blend"))
    (out := folder / "out").mkdir()
    export(out / f"rig{suffix}")
    assert [path.name for path in out.iterdir() if b"private_folder" in path.read_bytes()] == []
    reopened(out / ("rig.meshes.glb" if suffix == ".rbxmx" else f"rig{suffix}"))
    assert [image.pixels[:3] for image in bpy.data.images] == [
        pytest.approx((1, 0, 0), abs=0.02)
    ] * 2


@either_format
def test_missing_texture_is_named(suffix, tmp_path):
    image = bpy.data.images.new("Lost", 4, 4)
    image.source, image.filepath = "FILE", str(tmp_path / "gone" / "lost.png")
    monkey("Head").data.materials.append(material("Paint", image=image))
    assert "A missing image cannot go out: Lost" in export(path := tmp_path / f"head{suffix}")
    assert bytes(tmp_path) not in path.read_bytes()


def dense():
    bpy.ops.mesh.primitive_torus_add(major_segments=160, minor_segments=100)
    bpy.context.object.name = "Body"
    return bpy.context.object


@pytest.mark.parametrize(
    ("make", "is_massless"), [(dense, False), (lambda: two_tone(monkey("Body")), False),
                              (lambda: two_tone(monkey("Body")), True)],
)  # fmt: skip
def test_split_mesh_keeps_its_triangles_its_root_and_its_mass(make, is_massless, tmp_path):
    body, rival = make(), box("Rival", (2, 2, 0.1), (0, 0, 2))
    scenes.join(body, rival)
    body.rootpart.massless = rival.rootpart.massless = is_massless
    count = len(body.data.loop_triangles)
    before = solve(part_details.detailed(scenes.reading()))
    assert "welded pieces: Body" in export(tmp_path / "rig.rbxm")
    meshes = gltf.File(tmp_path / "rig.meshes.glb").meshes
    assert [len(mesh.primitives) for mesh in meshes] == [1, 1]
    counts = [len(mesh.triangles) for mesh in meshes]
    assert sum(counts) == count and max(counts) <= 20_000
    after = solve(load(tmp_path / "rig.rbxm"))
    assert [after.model.parts[root].name for root in after.root] == ["Body"] * 4
    assert physics.body_of(after, 0).mass == pytest.approx(physics.body_of(before, 0).mass)


def test_root_stays_when_a_skinned_mesh_takes_the_files_axes(tmp_path):
    obj, _ = worm(turn=(0.7, 0.7, 0.7))
    obj.scale = (4, 0.2, 0.2)
    scenes.join(obj, box("Core", 2.5))
    assert scenes.tree() == {"Core": None, "Worm": "Core"}
    assert "RootPriority to 1 on Core" in export(tmp_path / "rig.rbxm")
    forest = solve(load(tmp_path / "rig.rbxm"))
    assert {forest.model.parts[root].name for root in forest.root} == {"Core"}


def test_skinned_handle_is_gripped_where_it_was(tmp_path):
    def grip():
        export(path := tmp_path / "rig.rbxm")
        model = load(path)
        return model.parts[0].cframe @ model.containers[model.parts[0].container].grip

    obj, _ = worm("Handle", (0.7, 0.2, 1))
    bpy.context.scene.collection.children.link(tool := bpy.data.collections.new("Whip"))
    bpy.context.scene.collection.objects.unlink(obj)
    tool.objects.link(obj)
    tool.rootpart.class_name = "Tool"
    skinned = grip()
    obj.modifiers.clear()
    assert skinned == pytest.approx(grip(), abs=1e-4)


def test_pieces_have_their_materials_colours_and_do_the_colliding(tmp_path):
    two_tone(monkey("Body"))
    export(path := tmp_path / "rig.rbxm")
    found = [own.props for own in corpus.second_reader().read(path) if own.cls == "MeshPart"]
    assert [own["Color3uint8"] for own in found] == [(255, 0, 0), (0, 0, 255)]
    assert [part.can_collide for part in load(path).parts] == [False, True, True]


@pytest.mark.parametrize("class_name", ["Seat", "VehicleSeat", "SpawnLocation"])
def test_class_that_cannot_be_a_mesh_is_kept_and_wears_one(class_name, tmp_path):
    worm("Chair", (0, 0, 1))[0].rootpart.class_name = class_name
    (wanted,) = scenes.reading().model.parts
    export(path := tmp_path / "rig.rbxm")
    forest = solve(load(path))
    assert [(part.class_name, part.transparency) for part in forest.model.parts] == [
        (class_name, 1),
        ("MeshPart", 0),
    ]
    assert list(forest.root) == [0, 0]
    assert forest.model.parts[0].cframe == pytest.approx(wanted.cframe, abs=1e-6)


def test_mesh_with_no_faces_is_an_invisible_part(tmp_path):
    bpy.ops.mesh.primitive_circle_add()
    scenes.join(bpy.context.object, monkey("Head"))
    assert "no faces goes out as an invisible part: Circle" in export(path := tmp_path / "rig.rbxm")
    assert [(part.class_name, part.transparency) for part in load(path).parts] == [
        ("Part", 1),
        ("MeshPart", 0),
    ]


@corpus.needed
@either_format
def test_imported_meshes_are_not_uploaded_again(suffix, tmp_path):
    bpy.ops.rootpart.import_file(filepath=str(corpus.FILES / "char_r15_anchored_root.rbxm"))
    assert "Roblox has every shape already" in export(path := tmp_path / f"rig{suffix}")
    assert reopened(path) == {}


def avatar():
    """Boxes on an R15 skeleton, each with a cage, and a head whose jaw drops on frame 1."""
    model = stock_rig("R15")
    places = {
        part.name: np.multiply(part.cframe.position, (-1, 1, 1))[[0, 2, 1]] for part in model.parts
    }
    above = {model.parts[own.part1].name: model.parts[own.part0].name for own in model.joints}
    bones = {name: (at, at + (0, 0, 0.2), above.get(name)) for name, at in places.items()}
    head = places["Head"]
    bones["DynamicHead"] = (head, head + (0, 0, 0.1), "Head")
    bones["Jaw"] = (head - (0, 0.2, 0), head - (0, 0.4, 0), "DynamicHead")
    skeleton = scenes.armature(bones)
    for name in above:
        weights = {"Head": range(4), "Jaw": range(4, 8)} if name == "Head" else {name: range(8)}
        scenes.skin(box(f"{name}_Geo", 0.5, places[name], (np.pi / 2, 0, 0)), skeleton, weights)
        box(f"{name}_OuterCage", 0.6, places[name]).data.uv_layers.new()
    scenes.on_bone(box("Hat_Att", 0.1, head + (0, 0, 0.3)), skeleton, "Head")
    for key, value in {
        "RootFaceJoint": "DynamicHead",
        "Frame0": "Neutral",
        "Frame1": "JawDrop",
    }.items():
        named("Head_Geo")[key] = value
    scenes.key(skeleton.pose.bones["Jaw"], "rotation_euler", {0: (0, 0, 0), 1: (0.5, 0, 0)})
    scenes.key(skeleton.pose.bones["Jaw"], "location", {0: (0, 0, 0), 1: (0, 0.1, 0)})
    skeleton.scale = (2, 2, 2)
    for cage in (obj for obj in scenes.meshes() if obj.name.endswith("Cage")):
        cage.parent = skeleton
    return skeleton


@pytest.mark.parametrize(
    ("target", "file"), [("rig.fbx", "rig.fbx"), ("rig.rbxm", "rig.meshes.fbx")]
)
def test_avatar_keeps_its_cages_face_properties_and_face_poses(target, file, tmp_path):
    scenes.select(avatar())
    wanted = scenes.film([0, 1])
    bpy.ops.rootpart.rig_as(kind="R15")
    export(tmp_path / target)
    assert (bpy.context.scene.frame_start, bpy.context.scene.frame_end) == (1, 250)
    scenes.empty()
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / file), anim_offset=0)
    found = scenes.film([0, 1])
    assert sorted(found) == sorted(wanted)
    assert [key for key in wanted if apart(found[key], wanted[key]) > 1e-3] == []
    head, cage = named("Head_Geo", "Head_OuterCage")
    assert [head[key] for key in ("RootFaceJoint", "Frame0", "Frame1")] == [
        "DynamicHead",
        "Neutral",
        "JawDrop",
    ]
    assert (len(cage.data.polygons), len(cage.data.uv_layers)) == (6, 1)
    assert named("LeftHand_Geo").vertex_groups.keys() == ["LeftHand"]


def test_cage_of_another_model_stays_behind(tmp_path):
    for at in (0, 9):
        monkey("Head", (at, 0, 0))
    box("Head_OuterCage", 2, (9, 0, 0))
    for head, wanted in (("Head", ["Head_Geo"]), ("Head.001", ["Head_Geo", "Head_OuterCage"])):
        scenes.select(named(head))
        bpy.ops.rootpart.export_file(filepath=str(path := tmp_path / "rig.glb"), selected_only=True)
        assert [mesh.name for mesh in gltf.File(path).meshes] == wanted


def test_only_our_own_side_files_are_replaced(tmp_path):
    monkey("Head")
    export(tmp_path / "rig.meshes.glb")
    (tmp_path / "rig.meshes.rig.luau").unlink()
    (tmp_path / "rig.rig.luau").write_text("print('mine')")
    theirs = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for _ in range(2):
        assert "import rig.meshes-2.glb, select it, and run rig.rig-2.luau" in export(
            tmp_path / "rig.rbxm"
        )
    assert {path: path.read_bytes() for path in theirs} == theirs and len(names_in(tmp_path)) == 5


def unnamed_data(monkeypatch):
    made = export_meshes._Stage._object

    def rename(stage, name, data):
        obj = made(stage, name, data)
        data.name = "Suzanne.001"
        return obj

    monkeypatch.setattr(export_meshes._Stage, "_object", rename)


def left_turned(monkeypatch):
    boxed = new_meshes._box

    def turn(units, part, mesh):
        found = boxed(units, part, mesh)
        mesh.to_file = np.eye(4)
        return found

    monkeypatch.setattr(new_meshes, "_box", turn)


def inside_out(monkeypatch):
    cornered = mesh_geometry.Patch._with_corners
    monkeypatch.setattr(
        mesh_geometry.Patch,
        "_with_corners",
        lambda patch, index: patch if isinstance(index, tuple) else cornered(patch, index),
    )


def unsplit(monkeypatch):
    monkeypatch.setattr(new_meshes.importer, "MAX_TRIANGLES", 900)


def piece_lost(monkeypatch):
    importable = mesh_geometry.importable
    monkeypatch.setattr(mesh_geometry, "importable", lambda patches: [next(importable(patches))])


def skin_lost(monkeypatch):
    monkeypatch.setattr(new_meshes, "_skeleton", lambda *_: None)


def bones_unscaled(monkeypatch):
    monkeypatch.setattr(new_meshes.NewMesh, "skeleton_world", np.eye(4))


@either_format
@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (unnamed_data, "Head cannot be found by the name Head_Geo"),
        (left_turned, "Tail does not have the shape"),
        (inside_out, "Head does not have the shape"),
        (piece_lost, "Head does not have the shape"),
        (unsplit, "Worm has more triangles"),
        (skin_lost, "Worm does not have the weights"),
        (bones_unscaled, "Worm has the bone Tip out of place"),
    ],
)
def test_fault_in_the_mesh_file_is_refused_and_nothing_is_written(
    fault, said, suffix, tmp_path, monkeypatch
):
    two_tone(monkey("Head", (5, 0, 0), (0, 0, 1), (-1, 1, 1)))
    monkey("Tail", (9, 0, 0), (0, 0, 1)).modifiers.new("Fewer", "DECIMATE").ratio = 0.5
    worm()[1].scale = (2, 2, 2)
    (path := tmp_path / f"rig{suffix}").write_text("old")
    before = scenes.state()
    fault(monkeypatch)
    with pytest.raises(RootPartError, match=said):
        export(path)
    assert (names_in(tmp_path), path.read_text(), scenes.state()) == ([path.name], "old", before)


def test_failure_of_the_mesh_file_leaves_the_old_model(tmp_path, monkeypatch):
    monkey("Head")
    export(tmp_path / "rig.rbxm")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    named("Head").location.z = 5
    monkeypatch.setattr(glb, "meshes", lambda _: [])
    with pytest.raises(RootPartError, match="Head"):
        export(tmp_path / "rig.rbxm")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
