"""Export refuses a file that differs from the scene, and only such a file."""

from dataclasses import replace

import bpy
import corpus
import engine
import looking
import numpy as np
import pytest
import scenes
from blender_edits import bevel, double, in_edit_mode, other_mesh, text
from scenes import box, named, select

from rootpart.addon.data import mesh_cache
from rootpart.addon.exporting import roblox_document
from rootpart.addon.read import eligibility, part_details, part_shapes
from rootpart.core.cframe import CFrame
from rootpart.core.dom import roblox_files, types
from rootpart.core.dom.draft import Draft
from rootpart.core.model.combine import turned

ops = bpy.ops.rootpart


@pytest.fixture
def export(scene, tmp_path):
    def write(name="out.rbxm"):
        ops.export_file(filepath=str(tmp_path / name))
        return tmp_path / name

    return write


@pytest.fixture
def refuses(export, tmp_path):
    def check(words):
        (tmp_path / "out.rbxm").write_bytes(b"old")
        before, state = {path: path.read_bytes() for path in tmp_path.iterdir()}, scenes.state()
        with pytest.raises(RuntimeError, match=f"Nothing was written.*{words}"):
            export()
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
        assert scenes.state() == state

    return check


@pytest.fixture
def misread(monkeypatch):
    """Have export work from a changed model of the scene."""

    def patch(change):
        detailed = part_details.detailed
        monkeypatch.setattr(part_details, "detailed", lambda *given: change(detailed(*given)))

    return patch


@pytest.fixture
def miswrite(monkeypatch):
    """Have export change its document as it turns that into bytes."""

    def patch(change):
        serialised = roblox_files.serialised

        def changed(document, path):
            draft = Draft()
            copy = draft.graft(document)
            names = {document.name_of(own): copy[own] for own in range(len(document.parents))}
            change(draft, names)
            return serialised(draft.finish()[0], path)

        monkeypatch.setattr(roblox_files, "serialised", changed)

    return patch


def with_part(name, **fields):
    def change(model):
        parts = [part._replace(**fields) if part.label == name else part for part in model.parts]
        return replace(model, parts=parts)

    return change


def assert_as_shown(path):
    assert not looking.differences(looking.shown().values(), looking.Written(path, []).shapes())


def import_file(name):
    ops.import_file(filepath=str(corpus.FILES / name))


def test_size_from_a_stale_cache_is_refused(export, refuses, monkeypatch):
    ops.add_rig(kind="R6")
    export()
    monkeypatch.setattr(mesh_cache, "forget", lambda *_: None)
    select(named("Torso"))
    in_edit_mode(double)()
    refuses("Torso would have the Size 2 x 2 x 1, not 4 x 4 x 2")


def test_place_from_a_stale_cache_is_refused(export, refuses, monkeypatch):
    select(box("Crate", at=(0, 0, 3)))
    export()
    monkeypatch.setattr(mesh_cache, "forget", lambda *_: None)
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")
    refuses("Crate would be 3 studs out of place")


def test_bevelled_cube_as_a_block_is_refused(refuses, misread):
    select(box("Crate", 2))
    bevel()
    misread(with_part("Crate", class_name="Part", shape="Block", has_new_mesh=False))
    refuses("Crate would have another shape")


@corpus.needed
def test_kept_mesh_with_swapped_axes_is_refused(refuses, misread):
    import_file("gun_multiblaster.rbxm")
    misread(lambda model: turned(model, {0: CFrame(0, 0, 0, 0, 0, 1, 0, 1, 0, -1, 0, 0)}))
    refuses("BlasterTips would have another shape")


@corpus.needed
def test_old_mesh_id_on_another_mesh_is_refused(refuses, monkeypatch):
    import_file("char_r15_anchored_root.rbxm")
    select(named("LeftHand"))
    other_mesh()
    monkeypatch.setattr(part_shapes.Judge, "_is_in_roblox", lambda *_, **__: True)
    refuses("LeftHand would have another shape")


def test_new_mesh_with_a_mesh_id_is_refused(refuses, miswrite):
    bpy.ops.mesh.primitive_monkey_add()
    miswrite(
        lambda draft, own: draft.set(own["Suzanne"], types.STRING, "MeshId", b"rbxassetid://1")
    )
    refuses("Suzanne has a new mesh, but would keep its old one")


@corpus.needed
def test_lost_transparency_is_refused(refuses, misread):
    import_file("vehicle_bus_weld_loops.rbxmx")
    misread(lambda own: replace(own, parts=[part._replace(transparency=0) for part in own.parts]))
    refuses("would have Transparency 0.0, not 0.8")


def test_reset_colour_is_refused(refuses, misread):
    ops.add_rig(kind="R6")
    misread(with_part("Head", color=(1, 2, 3)))
    refuses(r"Head would have the colour \(1, 2, 3\)")


def test_pivots_at_the_origin_are_refused(refuses, misread):
    def at_origin(model):
        back = [part.cframe.inverse() for part in model.parts]
        joints = [own._replace(c0=back[own.part0], c1=back[own.part1]) for own in model.joints]
        return replace(model, joints=joints)

    ops.add_rig(kind="R15")
    misread(at_origin)
    refuses("would turn about a point .* studs from ~")


def test_text_that_is_left_out_in_silence_is_refused(refuses, monkeypatch):
    select(box("Sign"))
    text()
    monkeypatch.setattr(eligibility, "_SURFACES", frozenset())
    refuses("Text is not in the file")


def test_piece_that_is_out_of_place_is_refused(refuses, miswrite):
    select(crate := box("Crate"))
    for name in ("Wood", "Iron"):
        crate.data.materials.append(bpy.data.materials.new(name))
    crate.data.polygons[0].material_index = 1
    miswrite(lambda draft, own: draft.set(own["Crate_2"], types.VECTOR3, "size", (3, 3, 3)))
    refuses("the pieces of Crate do not add up")


def test_part_that_has_no_object_is_refused(refuses, miswrite):
    box("Crate")
    miswrite(lambda draft, own: draft.add("Part", "Ghost", own["Crate"]))
    refuses("Ghost is not in the scene")


def test_another_root_is_refused(refuses, miswrite):
    ops.add_rig(kind="R6")
    miswrite(lambda draft, own: draft.set(own["Head"], types.INT, "RootPriority", 127))
    refuses("would have Head as its root")


def test_motor_written_as_a_weld_is_refused(refuses, monkeypatch):
    def composed(package):
        model = package.forest.model
        joints = [own._replace(class_name="Weld") for own in model.joints]
        return real(package._replace(forest=package.forest.over(replace(model, joints=joints))))

    ops.add_rig(kind="R6")
    real = roblox_document.Package.composed
    monkeypatch.setattr(roblox_document.Package, "composed", composed)
    refuses("would be held by another joint")


def test_part_too_long_for_roblox_is_refused_by_name(refuses):
    box("Runway", (3000, 10, 1))
    refuses("Runway is over 2,048 studs long")


@corpus.each("place_[bvw]*", "place_tow*", "place_too*", "anim_*.rbxl")
def test_real_place_exports_with_no_refusal(path, export):
    """test_exporting.py has the models and the other places."""
    ops.import_file(filepath=str(path))
    assert len(engine.posed(export(path.name))) == len(engine.posed(path))


def test_visible_object_that_is_left_out_is_named_with_the_reason(export, capfd):
    box("Crate")
    box("Backdrop").rootpart.is_part = False
    (unseen := box("Guide")).rootpart.is_part = False
    unseen.hide_set(True)
    export()
    assert "because it has Roblox Part turned off: Backdrop." in capfd.readouterr().out
    assert unseen.hide_get()


def test_value_set_over_keys_gives_way_to_them_and_is_kept(export):
    crate = box("Crate")
    scenes.key(crate, "location", {1: (0, 0, 1), 9: (0, 0, 5)})
    crate.location.z = 7
    (frame,) = engine.posed(export()).values()
    assert (frame[1, 3], crate.location.z) == (1, 7)


def test_simulation_moves_no_part_and_goes_on_afterwards(scene, export):
    scenes.rigid_body(crate := box("Crate", at=(0, 0, 9)), "ACTIVE")
    bpy.ops.mesh.primitive_grid_add(location=(4, 0, 9), x_subdivisions=2, y_subdivisions=2)
    bpy.ops.object.modifier_add(type="CLOTH")
    fallen = scenes.film(range(1, 21))
    scene.frame_start = 10
    scene.frame_set(20)
    heights = [frame[1, 3] for frame in engine.posed(export()).values()]
    assert heights == pytest.approx([9, 9]) and crate.matrix_world.translation.z < 8
    assert np.allclose(scenes.vertices()["Crate"], fallen["Crate", 20])


@pytest.mark.parametrize("hidden", ["object", "collection", "instance"])
def test_hidden_parts_of_a_collection_instance_go_out(hidden, scene, export):
    outer, inner = (bpy.data.collections.new(name) for name in ("Shed", "Roof"))
    outer.children.link(inner)
    for obj, collection in ((box("Wall"), outer), (roof := box("Roof", at=(0, 0, 2)), inner)):
        scene.collection.objects.unlink(obj)
        collection.objects.link(obj)
    bpy.ops.object.collection_instance_add(collection="Shed", location=(5, 0, 0))
    instance, shown = bpy.context.object, looking.shown()
    roof.hide_viewport, inner.hide_viewport = hidden == "object", hidden == "collection"
    instance.hide_set(hidden == "instance")
    visible = looking.shown()
    parts = looking.Written(export(), []).shapes()
    assert not looking.differences(shown.values(), parts)
    assert looking.shown().keys() == visible.keys() != shown.keys()


def test_disabled_child_of_an_instancer_adds_nothing(export):
    plane, shown, disabled = box("Plane", 4), box("Stud", 0.5), box("Draft", 2)
    shown.parent = disabled.parent = plane
    plane.instance_type, disabled.hide_viewport = "VERTS", True
    assert_as_shown(export())


@pytest.mark.parametrize("kind", ["WAVE", "HOOK"])
def test_still_deformation_goes_out_as_shown(kind, export):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=4, y_subdivisions=4)
    modifier = bpy.context.object.modifiers.new("Bend", kind)
    if kind == "HOOK":
        modifier.object = handle = scenes.add("Handle")
        modifier.vertex_indices_set([0])
        handle.location.z = 1
    assert np.ptp(scenes.vertices()["Grid"][:, 2]) > 0.01
    assert_as_shown(export())


def test_part_that_still_hangs_from_a_deleted_joint_exports(export):
    ops.add_rig(kind="R15")
    select(leg := named("LeftUpperLeg"))
    leg.rootpart.anchored = True
    bpy.ops.object.delete()
    assert_as_shown(export())


def test_joint_that_is_switched_on_with_its_offset_unmet_exports_as_shown(export):
    scenes.join(box("Base", 2), lid := box("Lid", at=(0, 0, 2)))
    select(lid)
    ops.enable_joint(enabled=False)
    lid.location.x += 3
    ops.enable_joint(enabled=True)
    assert_as_shown(export())
