"""Real files come into Blender with the engine's tree."""

import math

import bpy
import corpus
import numpy as np
import pytest
import scenes
from models import cube
from scenes import named

from rootpart.addon.read import part_details
from rootpart.core import CFrame, Joint, Model, Part, load, solve
from rootpart.core.assemblies import pose

pytestmark = pytest.mark.usefixtures("scene")
ops = bpy.ops.rootpart


@corpus.each("*.rbxm*", "place_a*", "place_mech*", "place_slime*")
def test_nearest_part_ancestor_is_the_tree_parent(path):
    wanted = solve(load(path))
    ops.import_file(filepath=str(path))
    objects = {obj.rootpart.source: obj for obj in scenes.meshes()}
    assert len(objects) == len(wanted.model.parts)
    for part, parent in zip(wanted.model.parts, wanted.parent, strict=True):
        above = None if parent is None else objects[wanted.model.parts[parent].source]
        assert scenes.part_above(objects[part.source]) == above
    found = scenes.reading()
    assert (found.forest.parent, found.forest.score) == (wanted.parent, wanted.score)
    assert np.allclose([part.cframe for part in found.model.parts], pose.posed(wanted), atol=5e-3)


@corpus.needed
def test_raising_a_hands_priority_turns_the_tree_over():
    ops.import_file(filepath=str(corpus.FILES / "char_r15_adonis.rbxmx"))
    before, hand = scenes.vertices(), named("RightHand")
    hand.rootpart.root_priority = 1
    ops.sync()
    assert hand.parent is None and scenes.part_above(named("UpperTorso")) == named("RightUpperArm")
    assert not scenes.moved(before, scenes.vertices())

    named("~RightElbow").rotation_euler.x += 0.5
    assert set(before) - scenes.moved(before, scenes.vertices()) == {"RightHand", "RightLowerArm"}


def test_shapes_colours_and_collections(samples):
    ops.import_file(filepath=str(samples / "car.rbxm"))
    assert {obj.users_collection[0].name for obj in scenes.meshes()} == {"Car"}
    assert len(named("Bonnet").data.vertices) == 6
    assert named("FrontLeftWheel").dimensions[:] == pytest.approx((1, 3, 3))
    assert named("Shell").active_material.diffuse_color[3] == 0.5
    # Blender's (x, y, z) is Roblox's (-x, z, y).
    assert named("FrontLeftWheel").matrix_world.translation[:] == pytest.approx((3.3, -3.5, 1.5))
    ours, saved = part_details.detailed(scenes.reading()).parts, load(samples / "car.rbxm").parts
    assert [(own.color, own.shape, own.material) for own in ours] == [
        (own.color, own.shape, own.material) for own in saved
    ]


@corpus.needed
def test_mesh_part_shows_its_hulls_and_keeps_its_size():
    ops.import_file(filepath=str(path := corpus.FILES / "prop_roomba_massless.rbxm"))
    assert any(len(obj.data.vertices) > 8 for obj in scenes.meshes())
    assert [part.size for part in scenes.reading().model.parts] == [
        part.size for part in load(path).parts
    ]


def test_unanchored_part_is_placed_by_its_joint_and_an_anchored_one_never(tmp_path):
    parts = [
        cube("A", anchored=True),
        cube("B", at=(9, 9, 9)),
        cube("C", at=(0, 7, 0), anchored=True),
    ]
    scenes.import_model(
        Model(parts, [Joint("Weld", 0, 1, CFrame(0, 2, 0)), Joint("Weld", 0, 2)]), tmp_path
    )
    assert [obj.matrix_world.translation[:] for obj in named("B", "C")] == [(0, 0, 2), (0, 0, 7)]


def test_odd_names_sizes_and_frames(tmp_path):
    names = ["頭", "a.b", "Torso.001", "x" * 300, "Arm_Geo", "Hat_Att", "Same", "Same"]
    parts = [cube(name, 1 + at) for at, name in enumerate(names)]
    parts += [Part("Lost", (1, 1, 1), CFrame(math.nan)), Part("Flat", (0, 0, 0))]
    scenes.import_model(Model(parts, [Joint("Weld", n, n + 1) for n in range(9)]), tmp_path)
    found = scenes.reading()
    assert [part.name for part in found.model.parts] == [*names, "Lost", "Flat"]
    assert set(found.forest.root) == {7}
    assert all(np.isfinite(points).all() for points in scenes.vertices().values())


def test_several_dropped_files_come_in_together(samples):
    ops.import_file(
        "INVOKE_DEFAULT", directory=str(samples), files=[{"name": "r6.rbxm"}, {"name": "r15.rbxm"}]
    )
    assert len(scenes.meshes()) == 7 + 16
    assert "rbxm" in bpy.types.ROOTPART_FH_roblox.bl_file_extensions


def test_damaged_file_leaves_the_scene_unchanged(samples, tmp_path):
    (tmp_path / "a.rbxm").write_bytes((samples / "r6.rbxm").read_bytes())
    (tmp_path / "cut.rbxm").write_bytes((samples / "r6.rbxm").read_bytes()[:900])
    before = scenes.state()
    with pytest.raises(RuntimeError, match=r"^Error: .*cut\.rbxm: it is cut short"):
        ops.import_file(directory=str(tmp_path), files=[{"name": "a.rbxm"}, {"name": "cut.rbxm"}])
    assert scenes.state() == before and not bpy.data.texts
