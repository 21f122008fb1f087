"""What only a Roblox file holds agrees with the edits made in Blender."""

import math

import bpy
import corpus
import numpy as np
import pytest
import scenes
from documents import Instance
from mathutils import Matrix
from scenes import box, named, select
from small_files import IDENTITY, Seen, exported, imported, item, part, pivot, script

pytestmark = pytest.mark.usefixtures("scene")
ops = bpy.ops.rootpart
approx = pytest.approx


def transform(matrix, objects=None):
    for obj in objects or bpy.context.scene.objects:
        if obj.parent is None:
            obj.matrix_world = matrix @ obj.matrix_world
    scenes.update()


def double_everything():
    select(*bpy.context.scene.objects)
    bpy.ops.transform.resize(value=(2, 2, 2), center_override=(0, 0, 0))


def duplicate(objects, offset):
    select(*objects)
    bpy.ops.object.duplicate()
    transform(Matrix.Translation(offset), copies := bpy.context.selected_objects)
    return copies


def paint(obj, color):
    obj.data = obj.data.copy()
    obj.active_material = material = bpy.data.materials.new("Paint")
    material.diffuse_color = (*color, 1)
    for node in material.node_tree.nodes if material.node_tree else ():
        if node.type == "BSDF_PRINCIPLED":
            node.inputs["Base Color"].default_value = (*color, 1)


@pytest.fixture
def machine(tmp_path):
    base = part(
        "Base",
        item("Attachment", "A", item("PointLight", "Light", Range=8.0), ref="a"),
        item("SpecialMesh", "File", MeshType=5, Scale=(1, 2, 3), Offset=(0, 1, 0)),
        item("BodyPosition", "Hold", Position=(1, 2, 3)),
        item("VectorForce", "World", Force=(0, 0, -1), RelativeTo=2),
        item("VectorForce", "Local", Force=(0, 0, -1), RelativeTo=0),
        PivotOffset=(0, -1, 0, *IDENTITY),
        Velocity=(5, 0, 0),
    )
    arm = part(
        "Arm",
        item("Attachment", "B", ref="b"),
        item("BlockMesh", "Block", Scale=(1, 2, 3), Offset=(0, 1, 0)),
        item("ParticleEmitter", "Sparks", Size=("NumberSequence", "0 1 0.5 1 2 0 ")),
        at=(4, 0, 0),
    )
    rope = item(
        "RopeConstraint", "Rope", Attachment0=("Ref", "a"), Attachment1=("Ref", "b"), Length=7.0
    )
    inner = item("Model", "Inner", part("Tip", at=(0, 6, 0)), WorldPivotData=pivot(0, 7, 0))
    model = item(
        "Model",
        "Machine",
        base,
        arm,
        rope,
        inner,
        script("Run"),
        WorldPivotData=pivot(1, 2, 3),
        ScaleFactor=1.5,
    )
    imported(tmp_path / "machine.rbxmx", model)


def test_places_and_directions_follow_a_moved_and_turned_model(machine, tmp_path):
    # A quarter turn about Roblox's Y takes (x, y, z) to (z, y, -x). Then 100 studs along Z.
    transform(Matrix.Translation((0, 100, 0)) @ Matrix.Rotation(math.pi / 2, 4, "Z"))
    out = exported(tmp_path / "out.rbxmx")
    turned = (0, 0, 1, 0, 1, 0, -1, 0, 0)
    for name, key, value in (
        ("Machine", "WorldPivotData", (3, 2, 99, *turned)),
        ("Inner", "WorldPivotData", (0, 7, 100, *turned)),
        ("Hold", "Position", (3, 2, 99)),
        ("World", "Force", (-1, 0, 0)),
        ("Local", "Force", (0, 0, -1)),
        ("Base", "Velocity", (0, 0, -5)),
        ("Machine", "ScaleFactor", 1.5),
    ):
        assert out.named(name).props[key] == approx(value, abs=1e-4), name


def test_pivot_stays_when_one_part_of_several_moves(machine, tmp_path):
    named("Tip").location.z += 10
    out = exported(tmp_path / "out.rbxmx")
    assert out.named("Machine").props["WorldPivotData"][:3] == (1, 2, 3)
    assert out.named("Inner").props["WorldPivotData"][:3] == approx((0, 17, 0))


@pytest.mark.parametrize("is_applied", [False, True])
def test_scaling_a_model_scales_what_only_the_file_holds(is_applied, machine, tmp_path):
    double_everything()
    if is_applied:
        select(*bpy.context.scene.objects)
        bpy.ops.object.make_single_user(obdata=True)
        bpy.ops.object.transform_apply()
    out = exported(tmp_path / "out.rbxm")
    for name, key, value in (
        ("Machine", "WorldPivotData", (2, 4, 6, *IDENTITY)),
        ("Machine", "ScaleFactor", 3),
        ("Inner", "ScaleFactor", 2),
        ("Base", "PivotOffset", (0, -2, 0, *IDENTITY)),
        ("File", "Scale", (2, 4, 6)),
        ("File", "Offset", (0, 2, 0)),
        ("Block", "Scale", (1, 2, 3)),
        ("Block", "Offset", (0, 2, 0)),
        ("Light", "Range", 16),
        ("Rope", "Length", 14),
        ("World", "Force", (0, 0, -8)),
        ("Hold", "Position", (2, 4, 6)),
    ):
        assert out.named(name).props[key] == approx(value, abs=1e-4), name
    assert Instance(out.path)["Sparks"].Size == (0, 2, 1, 1, 4, 0)


@corpus.each(
    "char_r15_adonis.rbxmx",
    "mech_catapult.rbxm",
    "vehicle_bus_weld_loops.rbxmx",
    "gun_multiblaster.rbxm",
)
def test_scaling_a_real_model_doubles_every_offset(path, tmp_path):
    imported(path)
    double_everything()
    for old, new in zip(Seen(path), exported(tmp_path / f"out{path.suffix}"), strict=True):
        keys = {"Attachment": "CFrame", "Humanoid": "HipHeight", "Tool": "Grip", "Motor6D": "C0"}
        if (key := keys.get(old.cls, "size")) in old.props:
            before, after = (np.ravel(own.props[key])[:3] for own in (old, new))
            assert after == approx(2 * before, abs=2e-3), old


def test_resizing_one_part_leaves_the_models_scale(machine, tmp_path):
    named("Arm").scale *= 2
    out = exported(tmp_path / "out.rbxmx")
    assert (out.named("Machine").props["ScaleFactor"], out.named("Rope").props["Length"]) == (
        1.5,
        7,
    )


def test_scaled_stock_rig_has_that_scale_factor(tmp_path):
    ops.add_rig(kind="R15")
    double_everything()
    assert exported(tmp_path / "out.rbxm").named("R15").props["ScaleFactor"] == approx(2)


def test_each_copy_of_a_model_has_its_own_pivot_scripts_and_references(machine, tmp_path):
    duplicate(list(bpy.context.scene.objects), (0, 0, 50))
    out = exported(tmp_path / "out.rbxm")
    pivots = [own.props["WorldPivotData"][1] for own in out.of("Model")]
    assert pivots == approx([2, 7, 52, 57]) and len(out.of("Script")) == 2
    assert all(
        own.props["Attachment1"].parent.parent is own.parent for own in out.of("RopeConstraint")
    )


def test_copying_one_part_adds_to_its_model(machine, tmp_path):
    duplicate([named("Arm")], (0, 0, 50))
    out = exported(tmp_path / "out.rbxm")
    assert len(out.of("Model")) == 2 and out.paths("Part").count("Machine.Arm") == 2


@pytest.mark.parametrize(("then", "tools"), [("nothing", 2), ("rename", 1), ("join", 1)])
def test_copy_of_a_handle_is_another_tool_until_it_is_made_a_part_of_the_first(
    then, tools, tmp_path
):
    imported(tmp_path / "tool.rbxmx", item("Tool", "Sword", part("Handle"), script("Swing")))
    (copy,) = duplicate([named("Handle")], (0, 0, 2))
    if then == "rename":
        copy.name = "Blade"
    elif then == "join":
        scenes.join(named("Handle"), copy)
    out = exported(tmp_path / "out.rbxm")
    assert (len(out.of("Tool")), len(out.of("Script")), len(out.of("Part"))) == (tools, tools, 2)


def test_copy_of_an_armed_character_with_an_armature_has_its_own_tool(tmp_path):
    ops.add_rig(kind="R6")
    select(box("Torch"), named("Head"))
    ops.equip(kind="WELD")
    bpy.context.scene.collection.children.unlink(tool := bpy.data.collections["Torch"])
    bpy.data.collections["R6"].children.link(tool)
    select(named("Head"))
    ops.build_armature()
    one = exported(tmp_path / "one.rbxm")
    duplicate(list(bpy.context.scene.objects), (0, 0, 0))
    two = exported(tmp_path / "two.rbxm")
    assert two.paths() == sorted(one.paths() * 2)
    assert all(
        own.props["Part0"].parent is own.props["Part1"].parent.parent for own in two.of("Weld")
    )


@pytest.mark.parametrize("is_synced", [False, True])
@pytest.mark.parametrize("source", ["R6", "R15", "char_r6_adonis.rbxmx", "char_r15_adonis.rbxmx"])
def test_duplicating_a_character_gives_two_characters(source, is_synced, tmp_path, capfd):
    corpus.second_reader()
    ops.add_rig(kind=source) if len(source) < 4 else imported(corpus.FILES / source)
    one = exported(tmp_path / "one.rbxm")
    copies = duplicate(list(bpy.context.scene.objects), (20, 0, 0))
    if is_synced:
        ops.sync()
    two = exported(tmp_path / "two.rbxm")
    assert two.paths() == sorted(one.paths() * 2)
    assert "Exported with an error" not in capfd.readouterr().out

    def top(own):
        return [own, *own.ancestors()][-1]

    for own in two:
        assert all(top(ref) is top(own) for ref in own.props.values() if hasattr(ref, "cls"))
    places = [own.props["CFrame"][0] for own in two if own.name == "HumanoidRootPart"]
    select(next(obj for obj in copies if obj.name.startswith("Head")))
    picked = exported(tmp_path / "picked.rbxm", selected_only=True)
    assert picked.paths() == one.paths()
    assert picked.named("HumanoidRootPart").props["CFrame"][0] == approx(min(places))
    assert bool(picked[0].props["PrimaryPart"]) == bool(one[0].props["PrimaryPart"])


def test_copies_keep_their_parts_when_one_loses_some(tmp_path):
    ops.add_rig(kind="R6")
    duplicate(duplicate(list(bpy.context.scene.objects), (20, 0, 0)), (20, 0, 0))
    select(named("Left Leg"))
    bpy.ops.object.delete()
    for model, count in zip(exported(tmp_path / "out.rbxm").of("Model"), (6, 7, 7), strict=True):
        across = [own.props["CFrame"][0] for own in model.children if own.cls == "Part"]
        assert len(across) == count and np.ptp(across) < 4


@corpus.needed
@pytest.mark.parametrize("kind", ["R6", "R15"])
def test_motors_of_a_new_rig_sit_where_studios_do(kind, tmp_path):
    def homes(seen):
        return {own.name: own.parent.name for own in seen.of("Motor6D")}

    ops.add_rig(kind=kind)
    studios = Seen(corpus.FILES / f"char_{kind.lower()}_adonis.rbxmx")
    assert homes(exported(tmp_path / "out.rbxm")) == homes(studios)


@pytest.mark.parametrize(
    ("material", "surface"), [("Rubber", (1.5, 0.95, 3, 2)), ("Ice", (0.02, 0.15, 3, 1))]
)
def test_custom_density_keeps_the_materials_friction_and_elasticity(material, surface, tmp_path):
    data = box("Ball").rootpart
    data.material, data.has_density, data.density = "Wood", True, 5
    bpy.ops.rootpart.export_file(filepath=str(wooden := tmp_path / "wooden.rbxm"))
    data.material = material
    new = exported(tmp_path / "new.rbxm")
    scenes.empty()
    imported(wooden)
    named("Ball").rootpart.material = material
    for out in (new, exported(tmp_path / "edited.rbxm")):
        assert out.named("Ball").props["CustomPhysicalProperties"][:5] == approx((5, *surface))


@pytest.mark.parametrize("suffix", [".rbxm", ".rbxmx"])
@pytest.mark.parametrize("class_name", ["MeshPart", "UnionOperation", "Part"])
def test_new_mesh_leaves_nothing_of_the_old_one_but_its_colour(class_name, suffix, tmp_path):
    old = ("Content", "<url>rbxassetid://123</url>")
    saved = {"MeshPart": {"MeshId": old, "TextureID": old}, "UnionOperation": {"AssetId": old}}
    head = part(
        "Head",
        item("SpecialMesh", "Mesh", MeshType=5, MeshId=old),
        item("SurfaceAppearance", "Skin", ColorMap=old),
        script("Blink"),
        class_name=class_name,
        Color3uint8=("Color3uint8", 0xFF102030),
        **saved.get(class_name, {}),
    )
    imported(tmp_path / "head.rbxmx", head)
    select(named("Head"))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.primitive_monkey_add()
    bpy.ops.object.mode_set(mode="OBJECT")
    out = exported(tmp_path / f"out{suffix}")
    assert [own.cls for own in out] == ["MeshPart", "Script"]
    assert tuple(out[0].props["Color3uint8"]) == (16, 32, 48)
    assert "rbxassetid" not in repr(out[0].props)


@pytest.mark.parametrize("suffix", [".rbxm", ".rbxmx"])
def test_colour_edit_shows_on_a_union_and_in_an_old_file(suffix, tmp_path):
    union = part("Union", class_name="UnionOperation", UsePartColor=False)
    bricks = [part(name, BrickColor=("int", 23)) for name in ("Painted", "Blue")]
    imported(tmp_path / "old.rbxmx", union, *bricks)
    for obj in named("Union", "Painted"):
        paint(obj, (1, 0, 0))
    out = exported(tmp_path / f"out{suffix}")
    assert out.named("Union").props["UsePartColor"]
    assert [tuple(own.props["Color3uint8"]) for own in out.of("Part")] == [
        (255, 0, 0),
        (13, 105, 172),
    ]
    assert "BrickColor" not in out.named("Painted").props


@corpus.needed
def test_body_colors_do_not_paint_over_an_edit(tmp_path):
    imported(corpus.FILES / "char_r15_8_accessories.rbxmx")
    for obj in named("UpperTorso", "LowerTorso"):
        paint(obj, (1, 0, 0))
    (colors,) = exported(tmp_path / "torso.rbxm").of("BodyColors")
    assert colors.props["TorsoColor3"] == (1, 0, 0)
    paint(named("LeftHand"), (0, 1, 0))
    assert not exported(tmp_path / "hand.rbxm").of("BodyColors")
